//! Remembers that a settings file was blank before `install`. With the entries taken out, it would hold `{}`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::agent::SettingsFile;
use crate::model::Digest;
use crate::store::{Folders, files};

/// The record for one settings file, which holds its white space.
pub struct BlankRecord(PathBuf);

impl BlankRecord {
    pub fn of(settings: &Path, folders: &Folders) -> Self {
        Self(folders.data().join("blank").join(Digest::of(settings.as_os_str().as_encoded_bytes()).short()))
    }

    /// For settings that are about to get hookcell's entries.
    pub fn note(&self, settings: &SettingsFile) -> Result<()> {
        if !settings.existed {
            self.forget();
        } else if settings.was_blank() {
            files::write_private(&self.0, settings.before.as_bytes())?;
        }
        Ok(())
    }

    pub fn text(&self) -> Option<String> {
        files::read_text(&self.0).ok().flatten()
    }

    pub fn forget(&self) {
        let _ = fs::remove_file(&self.0);
    }
}
