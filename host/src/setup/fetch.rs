//! Fetches what a config pins: for this user, or as root for every user.

use std::path::Path;

use anyhow::{Context, Result};

use super::precompile;
use crate::config::{ConfigFile, Intake};
use crate::model::Layer;
use crate::plugin::Shelf;
use crate::store::{Folders, Installation, files};

/// Fetches what the managed config and the user's pin, and is not on this machine.
pub fn for_this_user(installation: &Installation, root: &Path) -> Result<()> {
    let folders = &installation.folders;
    let plugins = installation.plugins();
    let intake = Intake::new(&plugins, root)?;
    intake.fetch_pinned(&managed_file(folders, None)?, Shelf::Own)?;
    intake.fetch_pinned(&ConfigFile::read(Layer::User, &folders.config())?, Shelf::Own)
}

/// Stages what the managed config pins.
pub fn for_every_user(installation: &Installation) -> Result<()> {
    Intake::stage(&installation.plugins(), managed_file(&installation.folders, None)?).map(drop)
}

/// Stages what a managed `file` pins, and shows that its hooks can run.
pub fn stage(installation: &Installation, file: ConfigFile) -> Result<()> {
    precompile(installation, &Intake::stage(&installation.plugins(), file)?)
}

/// The managed config that is not yet in place at `path`, or else the one in force.
pub fn managed_file(folders: &Folders, path: Option<&Path>) -> Result<ConfigFile> {
    let Some(path) = path else { return ConfigFile::read(Layer::Managed, folders.managed()) };
    let text = files::read_text(path)?.with_context(|| format!("there is no {}", path.display()))?;
    ConfigFile::parse(Layer::Managed, std::path::absolute(path)?, &text)
}
