mod changes;

use std::env;
use std::path::Path;

use anyhow::{Context, Result};
use clap::Args;

use super::describe::{self, shown};
use super::install::precompile;
use super::prompt::Consent;
use super::terminal;
use crate::config::{Approval, ConfigFile, Intake, Project};
use crate::model::{Hook, Layer, Mode};
use crate::plugin::{Candidate, Plugins, Shelf};
use crate::store::Installation;
use crate::store::{CONFIG_FILE, Folders, files};

/// Approve this project's hookcell.toml and its plugins, after seeing what changed
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Trust {
    #[command(flatten)]
    consent: Consent,
    /// Stop running this project's hooks
    #[arg(long)]
    revoke: bool,
}

const EXAMPLES: &str = "\
Examples:
  hookcell trust
  hookcell trust --yes      On a CI runner, for a commit that has been reviewed
  hookcell trust --revoke";

impl Trust {
    pub fn execute(self) -> Result<()> {
        let installation = Installation::open()?;
        let project = Project::find(&installation.folders, &env::current_dir()?);
        if self.revoke { revoke(&installation.folders, &project) } else { self.approve(&installation, &project) }
    }

    fn approve(&self, installation: &Installation, project: &Project) -> Result<()> {
        let (folders, plugins) = (&installation.folders, installation.plugins());
        let root = project.untrusted_file.as_deref().and_then(Path::parent).unwrap_or(&project.root);
        let trust = project.trust.as_ref().filter(|_| root == project.root);
        let path = root.join(CONFIG_FILE);
        // It is read once, so what is shown is what is kept.
        let text = files::read_text(&path)?.with_context(|| match trust {
            Some(_) => format!("{} is gone; `hookcell trust --revoke` drops its hooks", path.display()),
            None => format!("there is no {}; `hookcell add --scope project` starts one", path.display()),
        })?;
        let file = ConfigFile::parse(Layer::Project, path.clone(), &text)?;
        let (hooks, candidates) = resolve(file, root, &plugins).context("nothing was trusted")?;
        let pins = hooks.iter().zip(&candidates).filter_map(|(hook, it)| Some((hook.name.clone(), it.pin()?.clone())));
        let key = trust.map_or_else(|| Project::key_of(root), |trust| trust.key.clone());
        let approval = Approval::new(key, text, pins.collect());

        let before = trust.and_then(|trust| trust.approval.as_ref().ok());
        let is_new = !before.is_some_and(|it| it.has_text(&approval.config) && it.plugins == approval.plugins);
        if is_new {
            let old_hooks = before.and_then(|before| Some(before.hooks(before.file(root).ok()?, &plugins)));
            terminal::say(changes::diff(&path, before.map_or("", |before| &before.config), &approval.config));
            terminal::say(changes::in_words(&old_hooks.unwrap_or_default(), &hooks).trim_end());
            if project.trust.is_some() && trust.is_none() {
                let outer = shown(&project.root.to_string_lossy());
                let caution =
                    format!("the hooks of {outer} will no longer run for an agent that starts in this folder");
                terminal::say(describe::warnings(vec![caution]).trim_end());
            }
            self.consent.ask("Trust this project's hooks?")?;
        }
        let save = || precompile(installation, &hooks).and_then(|()| approval.save(folders));
        keep_all(&candidates, &plugins, &save).context("nothing was trusted")?;
        let done = if is_new { "Trusted" } else { "Already trusted:" };
        terminal::say(format_args!("{done} {}", shown(&path.to_string_lossy())));
        Ok(())
    }
}

fn revoke(folders: &Folders, project: &Project) -> Result<()> {
    let root = shown(&project.root.to_string_lossy());
    match &project.trust {
        Some(trust) => {
            Approval::revoke(folders, &trust.key)?;
            terminal::say(format_args!("The hooks of {root} no longer run"));
        }
        None => terminal::say(format_args!("{root} is not trusted")),
    }
    Ok(())
}

/// The file's hooks that are not off, each with its plugin in hand and within the policy.
fn resolve(file: ConfigFile, root: &Path, plugins: &Plugins) -> Result<(Vec<Hook>, Vec<Candidate>)> {
    let intake = Intake::new(plugins, root)?;
    let mut resolved = Vec::new();
    for (name, entry) in &file.content.hooks {
        if entry.get_ref().plugin.is_none() && entry.get_ref().command.is_none() {
            terminal::warning(format_args!("[hooks.{name}] in a project does not change your own `{name}`"));
        }
        if entry.get_ref().mode != Mode::Off {
            resolved.push(intake.obtain(&file, name).with_context(|| format!("the hook `{name}` cannot run"))?);
        }
    }
    Ok(resolved.into_iter().unzip())
}

/// Pins them all, and takes that back if `then` fails.
fn keep_all(candidates: &[Candidate], plugins: &Plugins, then: &dyn Fn() -> Result<()>) -> Result<()> {
    match candidates {
        [] => then(),
        [first, rest @ ..] => first.keep(plugins, Shelf::Own, || keep_all(rest, plugins, then)),
    }
}
