//! A plugin's source as a person types it.

use std::env;

use anyhow::{Result, bail};

use crate::config::{Entry, proposal};
use crate::model::{Hook, Layer, Source, paths};
use crate::plugin::{Candidate, bundled};
use crate::store::{Installation, files};

/// Fails with a suggestion if the text names a missing file, and looks like another kind of source.
pub fn typed_source(installation: &Installation, typed: &str) -> Result<Source> {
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

/// The hook that the plugin at a source would be, if it were given all that it asks for.
pub fn inspect_source(installation: &Installation, typed: &str) -> Result<Hook> {
    let candidate = Candidate::obtain(&typed_source(installation, typed)?)?;
    let entry: Entry = proposal::asked(candidate.plugin.manifest.as_ref())?.try_into()?;
    Ok(entry.with_plugin(candidate.name(), Layer::CommandLine, candidate.source, Ok(candidate.plugin)))
}
