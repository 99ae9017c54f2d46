//! One `hookcell.toml`, parsed and checked.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::{AdoptedEntry, Entry, Policy};
use crate::model::{Hook, Layer, Mode, Name, Source, Unusable, sensitive, text};
use crate::platform::MANAGED_FOLDER;
use crate::plugin::Plugins;
use crate::plugin::signature::PublicKey;
use crate::store::{CONFIG_FILE, Folders, files, permissions};

/// What a `hookcell.toml` holds.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "hookcell.toml")]
pub struct Content {
    /// The hooks by name. They run in this order.
    #[schemars(with = "IndexMap<String, Entry>")]
    pub hooks: IndexMap<Name, Spanned<Entry>>,
    /// The agents' own hooks, by the names that `hookcell adopt` shows. Only the user's file may have these.
    #[schemars(with = "IndexMap<String, AdoptedEntry>")]
    pub adopted: IndexMap<Name, Spanned<AdoptedEntry>>,
    /// Binds the hooks of the other layers. Only the managed file may have it.
    #[schemars(with = "Option<Policy>")]
    pub policy: Option<Spanned<Policy>>,
}

/// One layer's file.
#[derive(Debug)]
pub struct ConfigFile {
    pub layer: Layer,
    pub path: PathBuf,
    pub content: Content,
}

impl ConfigFile {
    /// A file that does not exist is an empty one.
    pub fn read(layer: Layer, folder: &Path) -> Result<Self> {
        let path = folder.join(CONFIG_FILE);
        match files::read_text(&path)? {
            Some(text) if layer == Layer::Managed => {
                permissions::ensure_roots(folder)?;
                permissions::ensure_roots(&path)?;
                Self::parse(layer, path, &text)
            }
            Some(text) => Self::parse(layer, path, &text),
            None => Ok(Self { layer, path, content: Content::default() }),
        }
    }

    pub fn parse(layer: Layer, path: PathBuf, text: &str) -> Result<Self> {
        // An error may quote a value.
        let content: Content =
            text::parse_toml(text).map_err(|error| anyhow!("{}, {}", path.display(), sensitive::mask(&error)))?;
        for (name, entry) in &content.hooks {
            if let Err(error) = entry.get_ref().check(name, layer) {
                bail!("{}, line {}: [hooks.{name}] {error}", path.display(), text::line_of(text, entry.span().start));
            }
        }
        for (name, entry) in &content.adopted {
            let fault = match layer {
                Layer::User => entry.get_ref().grant.native_fault(),
                _ => Some("counts only in the user's own file; move it to ~/.config/hookcell/hookcell.toml"),
            };
            if let Some(fault) = fault {
                bail!("{}, line {}: [adopted.{name}] {fault}", path.display(), text::line_of(text, entry.span().start));
            }
        }
        if let Some(policy) = &content.policy
            && layer != Layer::Managed
        {
            let line = text::line_of(text, policy.span().start);
            bail!("{}, line {line}: [policy] counts only in {MANAGED_FOLDER}/{CONFIG_FILE}; move it", path.display());
        }
        Ok(Self { layer, path, content })
    }

    pub fn hooks(mut self, plugins: &Plugins) -> Vec<Hook> {
        let entries = std::mem::take(&mut self.content.hooks);
        let resolve = |(name, entry): (Name, Spanned<Entry>)| {
            let source = self.source_of(&name, entry.get_ref(), plugins.folders);
            let signed = plugins.find(&source, entry.get_ref().sha256.as_ref()).and_then(|plugin| {
                let keys = self.keys_of(entry.get_ref(), plugins.folders)?;
                plugins.ensure_signed(&source, &plugin.digest, &keys).map(|()| plugin)
            });
            entry.into_inner().with_plugin(name, self.layer, source, signed.map_err(Unusable::from))
        };
        entries.into_iter().map(resolve).collect()
    }

    pub fn entry(&self, name: &Name) -> Result<&Entry> {
        let entry = self.content.hooks.get(name).map(Spanned::get_ref);
        entry.with_context(|| format!("{} has no hook `{name}`", self.path.display()))
    }

    /// What is set for an adopted hook, which may be nothing.
    pub fn adopted(&self, name: &Name) -> AdoptedEntry {
        self.content.adopted.get(name).map(|entry| entry.get_ref().clone()).unwrap_or_default()
    }

    /// The files of its plugins.
    pub fn plugin_files(&self, folders: &Folders) -> Vec<PathBuf> {
        let file = |(name, entry)| match self.source_of(name, entry, folders) {
            Source::File(path) => Some(path),
            _ => None,
        };
        self.active().filter_map(file).collect()
    }

    /// The hooks that are not off.
    pub fn active(&self) -> impl Iterator<Item = (&Name, &Entry)> {
        let entries = self.content.hooks.iter().map(|(name, entry)| (name, entry.get_ref()));
        entries.filter(|(_, entry)| entry.mode != Mode::Off)
    }

    /// The names of the active hooks that have a `sha256`, or need one.
    pub fn pinned(&self) -> impl Iterator<Item = &Name> {
        let is_remote = |entry: &Entry| entry.plugin.as_ref().is_some_and(|plugin| plugin.contains("://"));
        self.active().filter(move |(_, entry)| entry.sha256.is_some() || is_remote(entry)).map(|(name, _)| name)
    }

    pub(super) fn keys_of(&self, entry: &Entry, folders: &Folders) -> Result<Vec<PublicKey>> {
        // A managed file that is being staged lies elsewhere, but its keys must be in place.
        let folder = if self.layer == Layer::Managed { folders.managed() } else { self.folder() };
        PublicKey::all_named(&entry.signers, folder, &folders.home)
    }

    pub fn source_of(&self, name: &Name, entry: &Entry, folders: &Folders) -> Source {
        match (&entry.plugin, &entry.command) {
            (Some(written), _) => Source::parse(written, self.folder(), &folders.home),
            (None, Some(line)) => Source::Command(line.clone()),
            (None, None) => Source::Builtin(name.to_string()),
        }
    }

    pub(super) fn take_policy(&mut self) -> Policy {
        self.content.policy.take().map(Spanned::into_inner).unwrap_or_default()
    }

    pub(super) fn names(&self, hook: &str) -> bool {
        self.content.hooks.keys().any(|name| **name == *hook)
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

impl Policy {
    /// The policy in the managed file.
    pub fn read(folders: &Folders) -> Result<Self> {
        Ok(ConfigFile::read(Layer::Managed, folders.managed())?.take_policy())
    }
}
