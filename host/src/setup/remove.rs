//! Takes a hook out of a config file.

use anyhow::Result;

use super::default_guard::is_default_guard;
use crate::config::{LayerFile, Saved};
use crate::model::{Layer, Mode};

pub enum Removal {
    Removed(Saved),
    /// The hook is a default guard, which would be back without its entry.
    TurnedOff(Saved),
}

pub fn remove(file: &LayerFile, name: &str) -> Result<Removal> {
    if file.layer != Layer::Project && is_default_guard(name, &file.draft()?.keys(name).unwrap_or_default()) {
        return file.edit(|editor| editor.set(name, "mode", Some(Mode::Off))).map(Removal::TurnedOff);
    }
    let saved = file.edit(|editor| {
        editor.remove(name);
        Ok(())
    })?;
    Ok(Removal::Removed(saved))
}
