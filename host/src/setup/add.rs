//! Adds a hook: fetches its plugin, drafts its table, and then pins, compiles and saves.

use std::path::Path;
use std::{env, slice};

use anyhow::{Result, ensure};
use toml::{Table, Value};

use super::default_guard::is_default_guard;
use super::{copies, precompile, typed_source};
use crate::config::{Admitted, DEFAULT_GUARDS, Editor, Entry, Intake, LayerFile, Saved, proposal};
use crate::model::{Digest, EventName, Layer, Matcher, Name, Source};
use crate::plugin::remote::Revision;
use crate::plugin::signature::{self, PublicKey};
use crate::plugin::{Candidate, Shelf};

/// Which plugin to add, and under what name.
pub struct PluginRequest<'a> {
    /// As it was typed.
    pub source: &'a str,
    pub name: Option<&'a Name>,
    pub sha256: Option<&'a Digest>,
    /// The files of the keys, one of which must have signed it.
    pub keys: &'a [String],
    /// A signature that does not lie beside it.
    pub signature: Option<&'a Path>,
}

/// What the user sets for the hook, over what its plugin asks for.
pub struct HookOptions<'a> {
    pub events: &'a [EventName],
    pub matcher: Option<&'a Matcher>,
    pub monitor: bool,
    /// Its limits, config and grants are used.
    pub entry: Entry,
    /// Whether the grants that the plugin asks for are left out.
    pub only_granted: bool,
}

/// A plugin in hand, with the name that its hook is to have.
pub struct FetchedPlugin<'a> {
    file: &'a LayerFile<'a>,
    draft: Editor,
    name: Name,
    candidate: Candidate,
    signers: Vec<PublicKey>,
}

/// A hook that the policy admits, and that is not saved yet.
pub struct Addition<'a> {
    pub admitted: Admitted,
    /// False if the file has just this hook already.
    pub is_new: bool,
    plugin: FetchedPlugin<'a>,
    keys: Table,
}

impl<'a> FetchedPlugin<'a> {
    pub fn fetch(file: &'a LayerFile<'a>, request: PluginRequest) -> Result<Self> {
        let installation = file.installation;
        let draft = file.draft()?;
        // Nothing is fetched for a file that is broken.
        draft.config()?;
        let signers = PublicKey::all_named(request.keys, &env::current_dir()?, &installation.folders.home)?;
        let plugins = installation.plugins();
        let intake = Intake::new(&plugins, &file.root)?;
        let source = typed_source(installation, request.source)?;
        let keys = intake.keys(file.layer, &source, signers.clone())?;
        let revision = request.sha256.map_or(Revision::Current, |pin| Revision::Pinned(pin, &keys));
        let mut candidate = intake.fetch(file.layer, &source, revision)?;
        if let Some(path) = request.signature {
            candidate.evidence.signatures.push(signature::read(path)?);
        }

        let name = request.name.cloned().unwrap_or_else(|| candidate.name());
        let fetched = Self { file, draft, name, candidate, signers };
        let is_builtin = fetched.candidate.source == Source::Builtin(fetched.name.to_string());
        ensure!(
            !fetched.has_guards_name() || is_builtin || request.name.is_some(),
            "this plugin would take the place of the default guard `{}`; choose its name with --name",
            fetched.name
        );
        Ok(fetched)
    }

    pub fn into_addition(mut self, options: HookOptions) -> Result<Addition<'a>> {
        let keys = self.table(options)?;
        write(&mut self.draft, &self.name, &keys)?;
        let plugins = self.file.installation.plugins();
        let intake = Intake::new(&plugins, &self.file.root)?;
        let admitted = intake.admit(&self.draft.config()?, &self.name, &self.candidate)?;
        Ok(Addition { admitted, is_new: self.draft.is_changed(), plugin: self, keys })
    }

    fn has_guards_name(&self) -> bool {
        DEFAULT_GUARDS.contains(&&*self.name) && self.file.layer != Layer::Project
    }

    /// The hook's table: what the plugin asks for, under what the user has set.
    fn table(&self, options: HookOptions) -> Result<Table> {
        let mut keys = Table::new();
        keys.insert("plugin".into(), self.file.written(&self.candidate.source)?.into());
        if let Some(digest) = self.candidate.pin() {
            keys.insert("sha256".into(), digest.to_string().into());
        }
        let mut asked = proposal::asked(self.candidate.plugin.manifest.as_ref())?;
        // A default guard follows the binary, to new events too.
        let follows_binary = self.has_guards_name() && self.candidate.pin().is_none();
        asked.retain(|key, _| if key == "grant" { !options.only_granted } else { !follows_binary });
        keys.extend(asked);
        proposal::overlay(&mut keys, self.set_by_user(options)?);
        keys.retain(|_, value| !value.as_table().is_some_and(Table::is_empty));
        Ok(keys)
    }

    fn set_by_user(&self, options: HookOptions) -> Result<Table> {
        let mut keys = Table::new();
        if !options.events.is_empty() {
            keys.insert("events".into(), Value::try_from(options.events)?);
        }
        if let Some(matcher) = options.matcher {
            keys.insert("matcher".into(), Value::try_from(matcher)?);
        }
        if options.monitor {
            keys.insert("mode".into(), "monitor".into());
        }
        if !self.signers.is_empty() {
            // Written out, a key needs no file on other machines, and a project's approval covers it.
            keys.insert("signers".into(), self.signers.iter().map(PublicKey::pem).collect::<Vec<_>>().into());
        }
        keys.insert("limits".into(), Value::try_from(options.entry.limits)?);
        keys.insert("config".into(), options.entry.config.into());
        keys.insert("grant".into(), Value::try_from(options.entry.grant)?);
        Ok(keys)
    }
}

impl Addition<'_> {
    pub fn carry_out(&self) -> Result<Saved> {
        let FetchedPlugin { file, name, candidate, .. } = &self.plugin;
        file.installation.plugins().keep(slice::from_ref(candidate), Shelf::of(file.layer), || {
            precompile(file.installation, slice::from_ref(&self.admitted.hook))?;
            copies::edit_pins(file, |editor| write(editor, name, &self.keys))
        })
    }
}

/// Adding the same again changes nothing, and adding a default guard that is off turns it on.
fn write(editor: &mut Editor, name: &str, keys: &Table) -> Result<()> {
    let Some(old) = editor.keys(name) else { return editor.add(name, keys) };
    if is_default_guard(name, &old) && is_default_guard(name, keys) {
        let mut merged = old;
        merged.remove("mode");
        proposal::overlay(&mut merged, keys.clone());
        editor.set(name, "mode", merged.get("mode"))?;
        return merged.iter().try_for_each(|(key, value)| editor.set(name, key, Some(value)));
    }
    ensure!(
        old == *keys,
        "{} has a hook `{name}` already; run `hookcell update {name}`, remove it first, or choose another --name",
        editor.path.display()
    );
    Ok(())
}
