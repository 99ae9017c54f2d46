//! Gets the hooks of every trusted project ready, as an upgrade leaves none of them compiled.

use std::collections::HashSet;

use anyhow::{Context, Error, Result};

use super::precompile;
use crate::config::{Approval, Intake, Policy};
use crate::model::{Digest, Source};
use crate::plugin::Shelf;
use crate::store::{Installation, files};

/// Returns what could not be done. One project's fault keeps no other hook from being compiled.
pub fn prepare_all(installation: &Installation) -> Vec<Error> {
    let mut faults = Vec::from_iter(files::ensure_not_dangling(&installation.folders.trust()).err());
    let mut compiled = HashSet::new();
    for approval in Approval::all(&installation.folders) {
        let prepared = approval.and_then(|approval| {
            let prepared = prepare(installation, &approval, &mut compiled);
            prepared.with_context(|| format!("in the project {}", approval.project.display()))
        });
        faults.extend(prepared.err());
    }
    faults
}

/// Tries every hook, and returns the first fault.
fn prepare(installation: &Installation, approval: &Approval, compiled: &mut HashSet<Digest>) -> Result<()> {
    if approval.is_project_gone() {
        return Ok(());
    }
    let (plugins, root) = (installation.plugins(), &approval.project);
    let file = approval.file(root)?;
    let mut outcome = Intake::new(&plugins, root)?.fetch_pinned(&file, Shelf::Own);
    let policy = Policy::read(plugins.folders)?;
    for mut hook in approval.hooks(file, &plugins) {
        policy.bind(&mut hook, root, &plugins);
        let digest = hook.plugin.as_ref().ok().map(|plugin| plugin.digest.clone());
        if matches!(hook.source, Source::Command(_)) || digest.as_ref().is_some_and(|it| compiled.contains(it)) {
            continue;
        }
        match precompile(installation, &[hook]) {
            Ok(()) => compiled.extend(digest),
            Err(fault) => outcome = outcome.and(Err(fault)),
        }
    }
    outcome
}
