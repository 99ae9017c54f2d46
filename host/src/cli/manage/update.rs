use std::slice;

use anyhow::{Context, Result, ensure};
use clap::Args;
use toml::Table;

use super::{ConfigScope, Target};
use crate::cli::describe::{self, prose, shown};
use crate::cli::install::precompile;
use crate::cli::prompt::Consent;
use crate::cli::terminal::{self, BOLD};
use crate::config::{Editor, Intake, proposal};
use crate::model::{Hook, Layer, Name, Plugin, Source};
use crate::plugin::remote::Wanted;
use crate::plugin::{Candidate, Plugins, Shelf};
use crate::store::Installation;

/// Pin what a hook's tag, address or file holds now; if that asks for more, or is a project's, ask first
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Update {
    /// The hooks [default: all of yours and the trusted project's that are pinned or remote]
    #[arg(value_name = "NAME", value_parser = super::checked::<Name>)]
    names: Vec<Name>,
    /// Which hookcell.toml to update
    #[arg(long, value_enum)]
    scope: Option<ConfigScope>,
    /// Move one hook to another source, such as a newer tag
    #[arg(long, value_name = "SOURCE")]
    to: Option<String>,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    consent: Consent,
}

const EXAMPLES: &str = "\
Examples:
  hookcell update --dry-run
  hookcell update lint --to oci://registry.example.com/hooks/lint:2";

impl Update {
    pub fn execute(self) -> Result<()> {
        ensure!(self.to.is_none() || self.names.len() == 1, "--to needs the name of one hook");
        let installation = Installation::open()?;
        let hooks = self.chosen(&installation)?;
        if hooks.is_empty() {
            terminal::say("Nothing to update: no hook is pinned, and builtins follow the binary");
        }
        // One registry that is down should not hold back the other hooks.
        let mut failed = 0;
        for (target, name) in &hooks {
            if let Err(error) = self.update(target, name) {
                terminal::error(&error.context(format!("`{name}` was not updated")));
                failed += 1;
            }
        }
        ensure!(failed == 0, "{failed} of {} not updated", hooks.len());
        Ok(())
    }

    fn chosen<'a>(&self, installation: &'a Installation) -> Result<Vec<(Target<'a>, Name)>> {
        let named = self.names.iter().map(|name| Ok((Target::holding(installation, name, self.scope)?, name.clone())));
        let mut hooks = named.collect::<Result<Vec<_>>>()?;
        for scope in ConfigScope::or_all_unmanaged(self.scope).into_iter().filter(|_| self.names.is_empty()) {
            let target = Target::new(installation, scope)?;
            // Nobody has agreed to contact what an untrusted file names.
            if self.scope.is_none() && target.layer == Layer::Project && !target.is_trusted()? {
                continue;
            }
            hooks.extend(target.draft()?.config()?.pinned().map(|name| (target.clone(), name.clone())));
        }
        Ok(hooks)
    }

    fn update(&self, target: &Target, name: &Name) -> Result<()> {
        let (installation, mut draft) = (target.installation, target.draft()?);
        let (plugins, file) = (installation.plugins(), draft.config()?);
        let Some(before) = draft.keys(name).filter(|keys| keys.contains_key("plugin")) else {
            let is_command = file.entry(name).is_ok_and(|entry| entry.command.is_some());
            let kind =
                if is_command { "a command, which has no pin" } else { "a default guard, which follows the binary" };
            terminal::say(format_args!("`{name}` is {kind}"));
            return Ok(());
        };
        let entry = file.entry(name)?;
        let source = file.source_of(name, entry, plugins.folders);
        // A builtin's earlier manifest went with the earlier binary, and an unpinned plugin's is not kept.
        let uncached = Plugins { cache: None, ..plugins };
        let old = entry.sha256.as_ref().and_then(|pin| uncached.find(&source, Some(pin)).ok());
        let old_hook = entry.clone().with_plugin(
            name.clone(),
            file.layer,
            source.clone(),
            old.clone().ok_or_else(|| crate::model::Unusable::Broken("it is not on this machine".into())),
        );

        let intake = Intake::new(&plugins, &target.root)?;
        let source = self.to.as_ref().map_or(Ok(source), |typed| super::source(installation, typed))?;
        let candidate = intake.fetch(target.layer, &source, Wanted::Current)?;
        let keys = self.keys(target, &before, old.as_ref(), &candidate)?;
        let write = |editor: &mut Editor| {
            ensure!(editor.keys(name).as_ref() == Some(&before), "its entry was changed meanwhile; run this again");
            ["plugin", "sha256"].iter().chain(&proposal::KEYS).try_for_each(|key| editor.set(name, key, keys.get(*key)))
        };
        write(&mut draft)?;
        let admitted = intake.admit(&draft.config()?, name, &candidate)?;

        let is_new = draft.keys(name).as_ref() != Some(&before);
        if is_new {
            let difference = describe::difference(&old_hook, &admitted.hook);
            let text = [heading(&old_hook, &admitted.hook), describe::signers(&admitted.signers), difference.text];
            terminal::say(text.concat().trim_end());
            // Bytes that were never pinned were never approved either, and trust in a project covers only its pins.
            let is_unapproved = entry.sha256.is_none() || target.layer == Layer::Project;
            if !self.dry_run && (difference.needs_consent || is_unapproved) {
                self.consent.ask(&format!("Update `{name}`?"))?;
            }
        }
        if !self.dry_run {
            candidate.keep(&plugins, Shelf::of(target.layer), || {
                precompile(installation, slice::from_ref(&admitted.hook))?;
                target.edit(write)
            })?;
        }
        match (is_new, self.dry_run) {
            (false, _) => terminal::say(format_args!("`{name}` is up to date")),
            (true, false) => terminal::say(format_args!("Updated `{name}`")),
            (true, true) => {}
        }
        Ok(())
    }

    fn keys(&self, target: &Target, before: &Table, old: Option<&Plugin>, new: &Candidate) -> Result<Table> {
        let mut keys = before.clone();
        if self.to.is_some() {
            keys.insert("plugin".into(), target.written(&new.source)?.into());
        }
        let pin = new.pin().map(|digest| digest.to_string().into());
        match pin {
            Some(pin) if keys.get("sha256") == Some(&pin) => return Ok(keys),
            Some(pin) => keys.insert("sha256".into(), pin),
            None => keys.remove("sha256"),
        };
        let old = proposal::asked(old.and_then(|old| old.manifest.as_ref()))?;
        let new = proposal::asked(new.plugin.manifest.as_ref()).context("cannot use its manifest")?;
        proposal::follow(&mut keys, &old, &new, false);
        Ok(keys)
    }
}

fn heading(old: &Hook, new: &Hook) -> String {
    let version = |hook: &Hook| {
        let manifest = hook.manifest();
        manifest.map_or("an unknown version".into(), |manifest| prose(&manifest.version))
    };
    let from = |source: &Source| describe::field("From", [shown(&source.to_string())]);
    let digest = describe::field("SHA-256", new.plugin.iter().map(|plugin| plugin.digest.to_string()));
    format!("{BOLD}{}{BOLD:#} from {} to {}\n{}{digest}", new.name, version(old), version(new), from(&new.source))
}
