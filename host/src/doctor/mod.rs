//! Finds what leaves a user unguarded without knowing it.

mod command;
mod elsewhere;
mod findings;
mod hooks;
mod native;
mod program;
mod settings;

use std::path::Path;

pub use self::findings::{Finding, Findings, Level};
use crate::agent::Agent;
use crate::config::Project;
use crate::store::Installation;

/// Makes every check for the folder `cwd`: of `only` one agent, or else of each that is in use.
pub fn examine(installation: &Installation, cwd: &Path, only: Option<Agent>) -> Findings {
    let folders = &installation.folders;
    let root = Project::find(folders, cwd).root;
    let mut findings = Findings::default();
    hooks::check(installation, cwd, &mut findings);
    settings::check(only, folders, &root, &mut findings);
    native::check_confinement(installation, cwd, &mut findings);
    findings
}
