//! The layers of `hookcell.toml`, resolved into hooks.

mod editor;
mod entry;
mod root;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

pub use editor::Editor;
pub use entry::Entry;
pub use root::project_root;

use crate::hook::{Hook, Layer, Name, Source, text};
use crate::plugin::{Plugins, bundled};
use crate::store::{CONFIG_FILE, files};

/// The bundled plugins that apply until the user's or the managed file names them.
pub const DEFAULT_GUARDS: [&str; 2] = ["command-guard", "secret-guard"];

/// What a `hookcell.toml` holds.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Content {
    pub hooks: IndexMap<Name, Spanned<Entry>>,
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
            Some(text) => Self::parse(layer, path, &text),
            None => Ok(Self { layer, path, content: Content::default() }),
        }
    }

    pub fn parse(layer: Layer, path: PathBuf, text: &str) -> Result<Self> {
        let content: Content = text::parse_toml(text).map_err(|error| anyhow!("{}, {error}", path.display()))?;
        for (name, entry) in &content.hooks {
            if let Err(error) = entry.get_ref().check(name) {
                bail!("{}, line {}: [hooks.{name}] {error}", path.display(), text::line_of(text, entry.span().start));
            }
        }
        Ok(Self { layer, path, content })
    }

    pub fn hooks(self, plugins: &Plugins) -> Vec<Hook> {
        let base = self.path.parent().unwrap_or(&self.path);
        let resolve = |(name, entry): (Name, Spanned<Entry>)| {
            let entry = entry.into_inner();
            let source = match &entry.plugin {
                Some(written) => Source::parse(written, base, &plugins.folders.home),
                None => Source::Builtin(name.to_string()),
            };
            entry.into_hook(name, self.layer, source, plugins)
        };
        self.content.hooks.into_iter().map(resolve).collect()
    }

    fn names(&self, hook: &str) -> bool {
        self.content.hooks.keys().any(|name| **name == *hook)
    }
}

/// The hooks of every layer, highest layer first and each in file order. Hooks `named` on the command line take the
/// place of all but the managed ones.
pub fn hooks(plugins: &Plugins, named: Vec<Hook>) -> Result<Vec<Hook>> {
    let managed = ConfigFile::read(Layer::Managed, plugins.folders.managed())?;
    if !named.is_empty() {
        return Ok(managed.hooks(plugins).into_iter().chain(named).collect());
    }
    let user = ConfigFile::read(Layer::User, &plugins.folders.config())?;
    let defaults: Vec<_> = (DEFAULT_GUARDS.into_iter())
        .filter(|name| !managed.names(name) && !user.names(name) && bundled::named(name).is_ok())
        .map(|name| {
            Entry::default().into_hook(Name::from_lossy(name), Layer::User, Source::Builtin(name.into()), plugins)
        })
        .collect();
    Ok([managed.hooks(plugins), defaults, user.hooks(plugins)].into_iter().flatten().collect())
}
