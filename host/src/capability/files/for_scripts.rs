//! What programs and scripts need of the file view beside WASI's calls.

use std::path::{Path, PathBuf};

use cap_std::fs::MetadataExt;
use rustix::fs::Access as Use;

use super::error::Result;
use super::layout::{Location, Zone};
use super::metadata;
use super::view::Writing;
use crate::capability::HostState;
use crate::capability::bindings::hookcell::plugin::posix::FileFacts;
use crate::model::{Refusal, Refused, text};

const TEMPORARY: &str = "/tmp";

impl HostState {
    /// The real path of something in a `read` or `write` grant.
    pub(in crate::capability) fn granted_path(&mut self, path: &str) -> Option<PathBuf> {
        let location = self.view().layout.resolve_from_cwd(path).ok()?;
        location.host.filter(|_| location.zone == Zone::Granted)
    }

    /// Records no refusal, as the script's own `stat` of the same path does that.
    pub(in crate::capability) fn file_facts(&mut self, path: &str, follow_link: bool) -> Option<FileFacts> {
        let view = self.view();
        let location = view.layout.resolve(Path::new("/"), path, follow_link).ok()?;
        let (found, host) = (view.stat(&location).ok()??, location.host.as_ref()?);
        let uses = [(4, Use::READ_OK), (2, Use::WRITE_OK), (1, Use::EXEC_OK)];
        // Asking of a link would follow it, perhaps out of the grant.
        let may = |what| found.is_symlink() || rustix::fs::access(host, what).is_ok();
        Some(FileFacts {
            mode: found.mode() & 0o7777,
            owner: found.uid(),
            group: found.gid(),
            usable: uses.into_iter().filter(|(_, what)| may(*what)).map(|(bit, _)| bit).sum(),
            inode: metadata::identity(&location.path, Some(found)).lower,
        })
    }

    /// Makes a new file or folder. It has its mode from the start, so nobody else can open a private one meanwhile.
    pub(in crate::capability) fn make_with_mode(&mut self, path: &str, mode: u32, is_folder: bool) -> Result<()> {
        let view = self.view();
        let location = view.layout.resolve(Path::new("/"), path, false)?;
        if view.only_rehearses(&location)? {
            self.trace.rehearse(&format!("make {}", location.path.display()));
            return Ok(());
        }
        // No set-user-id bit, and nothing that the host could not measure or clear away.
        let mode = mode & 0o777;
        if is_folder {
            return view.make_folder(&location, mode | 0o700);
        }
        let writing = Writing { read: false, create: true, exclusive: true, truncate: false, mode: mode | 0o600 };
        view.open_to_write(&location, writing).map(drop)
    }

    /// A script takes its private `/tmp` for the real one. Missing a file that the real one has is a refusal, though
    /// the script is not told.
    pub(super) fn note_hidden_file(&mut self, location: &Location) {
        let is_missing = || location.host.as_ref().is_some_and(|private| private.symlink_metadata().is_err());
        if self.is_scripts_temporary(location) && is_missing() && location.path.symlink_metadata().is_ok() {
            self.refuse_real_temporary(&location.path);
        }
    }

    /// The same for a script that searches all of `/tmp`.
    pub(super) fn note_hidden_listing(&mut self, location: &Location) {
        if self.is_scripts_temporary(location) && location.path == Path::new(TEMPORARY) {
            self.refuse_real_temporary(&location.path);
        }
    }

    fn is_scripts_temporary(&self, location: &Location) -> bool {
        location.zone == Zone::Private && location.path.starts_with(TEMPORARY) && self.call.hook.script().is_some()
    }

    fn refuse_real_temporary(&mut self, path: &Path) {
        let line = format!("read = [{}]", text::quoted(&path.to_string_lossy()));
        let refusal = Refusal::for_want_of(&line, &self.call.hook, Refused::Read, path);
        self.trace.refuse(refusal.because("the hook's private /tmp hides it"));
    }
}
