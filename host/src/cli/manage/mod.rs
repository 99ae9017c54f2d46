//! The commands that add, change and show hooks.

pub mod add;
pub mod fetch;
pub mod inspect;
pub mod list;
pub mod push;
pub mod remove;
mod target;
pub mod update;

use std::env;

use anyhow::{Result, bail};

pub use self::target::{ConfigScope, Target};
use crate::config::DEFAULT_GUARDS;
use crate::model::{Source, paths};
use crate::plugin::bundled;
use crate::store::Installation;
use crate::store::files;

/// Reads an argument as the config would read that value.
pub fn checked<T: TryFrom<String, Error = String>>(text: &str) -> Result<T, String> {
    text.to_string().try_into()
}

/// Whether the hook `name`, with these keys, is the default guard of that name.
fn is_default_guard(name: &str, keys: &toml::Table) -> bool {
    let is_builtin = |plugin: &toml::Value| plugin.as_str().and_then(|it| it.strip_prefix("builtin:")) == Some(name);
    DEFAULT_GUARDS.contains(&name) && keys.get("plugin").is_none_or(is_builtin) && !keys.contains_key("command")
}

/// A source as it was typed.
pub fn source(installation: &Installation, typed: &str) -> Result<Source> {
    Ok(match Source::parse(typed, &env::current_dir()?, &installation.folders.home) {
        Source::File(path) if !path.exists() && bundled::named(typed).is_ok() => {
            bail!("there is no file {typed}; did you mean builtin:{typed}?")
        }
        Source::File(path) if !path.exists() && typed.rsplit_once('/').is_some_and(|(_, last)| last.contains(':')) => {
            bail!("there is no file {typed}; did you mean oci://{typed}?")
        }
        // `..` after a link leads elsewhere than it reads.
        Source::File(path) if paths::normal(&path) != path => Source::File(files::real_path(&path)),
        source => source,
    })
}
