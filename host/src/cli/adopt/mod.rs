//! Puts adopted hooks back in the agent's settings.

pub mod undo;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::manage::Target;
use super::pipeline::Installation;
use super::terminal;
use crate::adopt::Record;
use crate::agent::{Agent, Places, Scope};
use crate::hook::Layer;
use crate::store::files;

/// Put the hooks that were adopted back in Claude Code's settings
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Adopt {
    /// One settings file [default: yours and this project's]
    settings: Option<PathBuf>,
    /// Put the native hooks back
    #[arg(long, required = true)]
    undo: bool,
    /// Show what would be done, without changing anything
    #[arg(long)]
    dry_run: bool,
}

const EXAMPLES: &str = "\
Examples:
  hookcell adopt --undo";

impl Adopt {
    pub fn execute(self) -> Result<()> {
        let installation = Installation::open()?;
        let chosen = self.chosen_files(&installation.folders.home)?;
        let is_chosen = |record: &Record| chosen.iter().any(|(path, _)| *path == record.settings);
        if undo::restore(&installation, &is_chosen, self.dry_run)? == 0 {
            terminal::say("Nothing here was adopted");
        }
        Ok(())
    }

    /// Each settings file, with its project unless it is the user's own.
    fn chosen_files(&self, home: &Path) -> Result<Vec<(PathBuf, Option<PathBuf>)>> {
        let named =
            self.settings.as_deref().map(std::path::absolute).transpose()?.map(|it| crate::hook::paths::normal(&it));
        let start = named.as_deref().and_then(Path::parent).map_or_else(env::current_dir, |it| Ok(it.into()))?;
        let files_of = |root: &Path| [Scope::Project, Scope::Local].map(|scope| settings_file(scope, home, root));
        // Hooks of the home folder, as a project, would run in every project below it.
        let real_home = files::real_path(home);
        let mut roots = start.ancestors().take_while(|folder| !real_home.starts_with(files::real_path(folder)));
        let root = roots.find(|root| root.join(".git").exists() || files_of(root).iter().any(|file| file.exists()));
        let own = settings_file(Scope::User, home, home);
        let of_project = root.into_iter().flat_map(|root| files_of(root).map(|file| (file, Some(root.to_path_buf()))));
        let mut chosen: Vec<_> = [(own, None)].into_iter().chain(of_project).collect();
        if let Some(named) = named {
            chosen.retain(|(path, _)| files::real_path(path) == files::real_path(&named));
            chosen.truncate(1);
            ensure!(!chosen.is_empty(), "{} is neither your Claude Code settings nor a project's", named.display());
            ensure!(self.undo || named.exists(), "{} does not exist", named.display());
        }
        Ok(chosen)
    }
}

fn settings_file(scope: Scope, home: &Path, root: &Path) -> PathBuf {
    Agent::Claude.settings_file(scope, Places { home, root }).unwrap_or_default()
}

/// The `hookcell.toml` for the user's hooks or a project's.
fn target<'a>(installation: &'a Installation, project: Option<&Path>) -> Target<'a> {
    let (layer, folder) =
        project.map_or((Layer::User, installation.folders.config()), |it| (Layer::Project, it.into()));
    Target { installation, layer, folder, root: project.unwrap_or(&installation.folders.home).into() }
}
