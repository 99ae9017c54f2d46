//! Pins what a hook's source holds now, and follows the changes in what its plugin asks for.

use std::slice;

use anyhow::{Context, Result, ensure};
use toml::Table;

use super::{copies, precompile, typed_source};
use crate::config::{Admitted, ConfigScope, Editor, Intake, LayerFile, Saved, proposal};
use crate::model::{Hook, Layer, Name, Source, Unusable};
use crate::plugin::remote::Revision;
use crate::plugin::{Candidate, Plugins, Shelf};
use crate::store::Installation;

/// What updating one hook comes to.
pub enum UpdatePlan<'a> {
    /// It runs a command, which has no pin.
    Command,
    /// It is a default guard, which follows the binary.
    DefaultGuard,
    Pending(Box<PendingUpdate<'a>>),
}

/// A hook's new version, which the policy admits and which is not saved yet.
pub struct PendingUpdate<'a> {
    pub old: Hook,
    pub new: Admitted,
    /// False if the hook's table stays as it is.
    pub is_new: bool,
    /// Bytes that were never pinned were never approved either, and trust in a project covers only its pins.
    pub is_unapproved: bool,
    file: &'a LayerFile<'a>,
    candidate: Candidate,
    change: TableChange,
}

/// The keys of a hook before and after its update.
struct TableChange {
    name: Name,
    before: Table,
    after: Table,
}

/// Each of the hooks that are `named` with its file. If none is, all that are pinned or remote.
pub fn hooks_to_update<'a>(
    installation: &'a Installation,
    named: &[Name],
    scope: Option<ConfigScope>,
) -> Result<Vec<(LayerFile<'a>, Name)>> {
    if !named.is_empty() {
        return named.iter().map(|name| Ok((LayerFile::holding(installation, name, scope)?, name.clone()))).collect();
    }
    let mut hooks = Vec::new();
    for each in ConfigScope::or_all_unmanaged(scope) {
        let file = LayerFile::new(installation, each)?;
        // Nobody has agreed to contact what an untrusted file names.
        if scope.is_none() && file.layer == Layer::Project && !file.is_trusted()? {
            continue;
        }
        hooks.extend(file.draft()?.config()?.pinned().map(|name| (file.clone(), name.clone())));
    }
    Ok(hooks)
}

impl<'a> UpdatePlan<'a> {
    /// Fetches the plugin of the hook `name`, from the source that was typed as `moved_to` or else from its own.
    pub fn new(file: &'a LayerFile<'a>, name: &Name, moved_to: Option<&str>) -> Result<Self> {
        let plugins = file.installation.plugins();
        let mut draft = file.draft()?;
        let config = draft.config()?;
        let Some(before) = draft.keys(name).filter(|keys| keys.contains_key("plugin")) else {
            let is_command = config.entry(name).is_ok_and(|entry| entry.command.is_some());
            return Ok(if is_command { Self::Command } else { Self::DefaultGuard });
        };
        let entry = config.entry(name)?;
        let mut source = config.source_of(name, entry, plugins.folders);
        // A builtin's earlier manifest went with the earlier binary, and an unpinned plugin's is not kept.
        let uncached = Plugins { cache: None, ..plugins };
        let old = entry.sha256.as_ref().and_then(|pin| uncached.find(&source, Some(pin)).ok());
        let old = old.ok_or_else(|| Unusable::Broken("it is not on this machine".into()));
        let old = entry.clone().with_plugin(name.clone(), file.layer, source.clone(), old);

        let intake = Intake::new(&plugins, &file.root)?;
        if let Some(typed) = moved_to {
            source = typed_source(file.installation, typed)?;
        }
        let candidate = intake.fetch(file.layer, &source, Revision::Current)?;
        let mut after = before.clone();
        if moved_to.is_some() {
            after.insert("plugin".into(), file.written(&candidate.source)?.into());
        }
        repin(&mut after, &old, &candidate)?;
        let change = TableChange { name: name.clone(), before, after };
        change.write(&mut draft)?;

        Ok(Self::Pending(Box::new(PendingUpdate {
            old,
            new: intake.admit(&draft.config()?, name, &candidate)?,
            is_new: draft.keys(name).as_ref() != Some(&change.before),
            is_unapproved: entry.sha256.is_none() || file.layer == Layer::Project,
            file,
            candidate,
            change,
        })))
    }
}

impl PendingUpdate<'_> {
    pub fn carry_out(&self) -> Result<Saved> {
        let installation = self.file.installation;
        installation.plugins().keep(slice::from_ref(&self.candidate), Shelf::of(self.file.layer), || {
            precompile(installation, slice::from_ref(&self.new.hook))?;
            copies::edit_pins(self.file, |editor| self.change.write(editor))
        })
    }
}

impl TableChange {
    fn write(&self, editor: &mut Editor) -> Result<()> {
        let Self { name, before, after } = self;
        ensure!(editor.keys(name).as_ref() == Some(before), "its entry was changed meanwhile; run this again");
        ["plugin", "sha256"].iter().chain(&proposal::KEYS).try_for_each(|key| editor.set(name, key, after.get(*key)))
    }
}

/// Makes a hook's `keys` pin the `new` plugin, and ask for what that does.
fn repin(keys: &mut Table, old: &Hook, new: &Candidate) -> Result<()> {
    match new.pin().map(|digest| digest.to_string().into()) {
        Some(pin) if keys.get("sha256") == Some(&pin) => return Ok(()),
        Some(pin) => keys.insert("sha256".into(), pin),
        None => keys.remove("sha256"),
    };
    // What a builtin asked for before is not known, so an event that is missing is taken to be new.
    let is_builtin = matches!(new.source, Source::Builtin(_));
    let old = proposal::asked(old.manifest())?;
    let new = proposal::asked(new.plugin.manifest.as_ref()).context("cannot use its manifest")?;
    proposal::follow(keys, &old, &new);
    if is_builtin {
        proposal::add_events(keys, &new);
    }
    Ok(())
}
