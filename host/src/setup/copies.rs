//! Removes the pinned copies of plugins that nothing needs. A copy may be all that is left of its plugin, so any doubt
//! keeps it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::de::IgnoredAny;

use crate::config::{ConfigFile, Editor, LayerFile, Saved};
use crate::model::{Digest, Layer};
use crate::plugin::Shelf;
use crate::store::{Folders, Installation, files};

/// Far more than any record takes.
const MAX_RECORD_BYTES: u64 = 64 << 20;
/// How long a copy stays that has lost its use in another way than by a command. Its hook may only be commented out.
const GRACE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Removes this user's copies that no config or record names, and none if one of those cannot be read. Staged copies
/// stay: what other users and the next managed config need is not known here.
pub struct Sweep<'a> {
    installation: &'a Installation,
    needed_before: Vec<Digest>,
}

impl<'a> Sweep<'a> {
    /// Before a command that drops or replaces pins, whose copies then go at once.
    pub fn before_dropping(installation: &'a Installation) -> Self {
        let mut copies = Vec::from_iter(Shelf::list_own(&installation.folders));
        let unneeded = unneeded(&installation.folders, copies.clone()).unwrap_or_else(|_| copies.clone());
        copies.retain(|copy| !unneeded.contains(copy));
        Self { installation, needed_before: copies }
    }

    pub fn of_old_copies(installation: &'a Installation) -> Self {
        Self { installation, needed_before: Vec::new() }
    }

    pub fn run(self) {
        // The command has done its work, and the next one tries this again.
        let _ = self.installation.plugins().discard(|copies| self.due(copies));
    }

    /// A mark's age tells since when its copy has been unneeded.
    fn due(&self, copies: Vec<Digest>) -> Result<Vec<Digest>> {
        let folders = &self.installation.folders;
        let unneeded = unneeded(folders, copies.clone())?;
        let mut due = Vec::new();
        for copy in copies {
            let mark = folders.data().join("unneeded").join(copy.to_string());
            let age = mark.metadata().and_then(|mark| mark.modified()).map(|time| time.elapsed().unwrap_or_default());
            if !unneeded.contains(&copy) {
                let _ = fs::remove_file(mark);
            } else if self.needed_before.contains(&copy) || age.as_ref().is_ok_and(|age| *age > GRACE) {
                let _ = fs::remove_file(mark);
                due.push(copy);
            } else if age.is_err() {
                files::write_private(&mark, b"")?;
            }
        }
        Ok(due)
    }
}

/// Changes what a file pins. No trust record names the pins of a project that is yet to be approved, so its text is
/// kept until then.
pub(super) fn edit_pins(file: &LayerFile, change: impl FnOnce(&mut Editor) -> Result<()>) -> Result<Saved> {
    let saved = file.edit(change)?;
    if saved.needs_trust {
        let record = unapproved_record(&file.installation.folders, &file.folder);
        // The file is changed by now, and an error would take back the copy that it pins.
        let _ = files::write_private(&record, &serde_json::to_vec(&saved.editor.text())?);
    }
    Ok(saved)
}

/// Drops what [`edit_pins`] has kept for a project that is now approved.
pub(super) fn forget_unapproved(folders: &Folders, project: &Path) {
    let _ = fs::remove_file(unapproved_record(folders, project));
}

fn unneeded(folders: &Folders, mut copies: Vec<Digest>) -> Result<Vec<Digest>> {
    for (layer, folder) in [(Layer::Managed, folders.managed()), (Layer::User, &folders.config())] {
        // A hook that is off counts too, as it may be turned on again.
        for entry in ConfigFile::read(layer, folder)?.content.hooks.values() {
            copies.retain(|copy| entry.get_ref().sha256.as_ref() != Some(copy));
        }
    }
    for folder in [folders.trust(), folders.adopted(), unapproved_folder(folders)] {
        for record in records_in(&folder)? {
            // Searching its text finds a digest in any field, whichever version of hookcell wrote the record.
            let text = String::from_utf8(files::read(&record, MAX_RECORD_BYTES)?)?;
            serde_json::from_str::<IgnoredAny>(&text)?;
            let text = text.to_ascii_lowercase();
            copies.retain(|copy| !text.contains(&copy.to_string()));
        }
    }
    Ok(copies)
}

fn records_in(folder: &Path) -> Result<Vec<PathBuf>> {
    // What lies behind a dangling link, as to a disk that is not mounted, is not known to be absent.
    files::ensure_not_dangling(folder)?;
    let listing = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        listing => listing?,
    };
    let mut records = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    records.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    Ok(records)
}

fn unapproved_folder(folders: &Folders) -> PathBuf {
    folders.data().join("unapproved")
}

fn unapproved_record(folders: &Folders, project: &Path) -> PathBuf {
    let id = Digest::of(files::real_path(project).as_os_str().as_encoded_bytes());
    unapproved_folder(folders).join(format!("{id}.json"))
}
