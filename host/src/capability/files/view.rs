//! The operations on a resolved path: each is checked, and then done without following any link.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::Arc;

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt};
use cap_std::fs::{Dir, Metadata, MetadataExt, OpenOptions, OpenOptionsExt, ReadDir};
use rustix::io::Errno;

use super::layout::{Layout, Zone};
use super::open_file::OpenFile;
use super::policy::Policy;
use super::quota::{ENTRY_BYTES, Quota};
use super::{FileError, Location, Result};
use crate::capability::Call;
use crate::hook::{Refusal, Refused, Size, text};
use crate::platform;
use crate::store::Lock;

/// How a file is opened to write.
#[derive(Clone, Copy)]
pub struct Writing {
    pub create: bool,
    pub exclusive: bool,
    pub truncate: bool,
}

/// One hook's view of the filesystem, for one call.
pub struct View {
    pub(super) layout: Layout,
    call: Arc<Call>,
    policy: Option<Policy>,
    /// Held from the first use of anything writable to the end of the call, so concurrent calls take turns.
    lock: Option<Lock>,
    granted_quota: Arc<Quota>,
    private_quota: Arc<Quota>,
}

impl View {
    pub fn new(call: Arc<Call>) -> Self {
        let layout = Layout::new(&call);
        let private_folders = layout.private.iter().map(|(_, folder)| folder.clone()).collect();
        let mut view = Self {
            granted_quota: Quota::new(call.budget.disk, Vec::new()).into(),
            private_quota: Quota::new(call.budget.disk, private_folders).into(),
            layout,
            call,
            policy: None,
            lock: None,
        };
        view.make_write_folders();
        view
    }

    fn make_write_folders(&mut self) {
        let missing = self.layout.mounts.iter().filter(|mount| mount.writable && !mount.path.exists());
        for path in missing.map(|mount| mount.path.clone()).collect::<Vec<_>>() {
            let location = Location { path, zone: Zone::Granted, host: None, other_names: Vec::new() };
            if self.call.scene.live && self.check_write(&location).is_ok() {
                // If it cannot be made, each use of it fails with the cause.
                let _ = fs::create_dir_all(&location.path);
            }
        }
    }

    /// Whether changing this is allowed but only listed, because the call is not live.
    pub(super) fn only_rehearses(&mut self, location: &Location) -> Result<bool> {
        self.check_write(location)?;
        Ok(location.zone == Zone::Granted && !self.call.scene.live)
    }

    /// Even a secret can be seen to exist. `None` is a folder of which nothing else is known.
    pub(super) fn stat(&mut self, location: &Location) -> Result<Option<Metadata>> {
        if location.zone == Zone::Above {
            return Ok(None);
        }
        if location.zone == Zone::Outside && self.is_missing_dotenv(&location.path) {
            // The error that a refusal gives, so the plugin learns nothing.
            return Err(Errno::ACCESS.into());
        }
        let (folder, name) = self.enter(location)?;
        Ok(Some(folder.symlink_metadata(name)?))
    }

    /// Many scripts look for a `.env` in each folder above them. Where there is none, they have lacked nothing.
    fn is_missing_dotenv(&self, path: &Path) -> bool {
        let (Some(script), Some(folder)) = (self.call.hook.script(), path.parent()) else { return false };
        let is_above_script = script.path.starts_with(folder) && folder.starts_with(&self.layout.home);
        path.ends_with(".env")
            && (is_above_script || self.layout.root.starts_with(folder) || self.layout.home.starts_with(folder))
            && path.symlink_metadata().is_err()
    }

    pub(super) fn list(&mut self, location: &Location) -> Result<ReadDir> {
        let (folder, name) = self.enter(location)?;
        Ok(folder.open_dir_nofollow(name)?.entries()?)
    }

    pub(super) fn read_link(&mut self, location: &Location) -> Result<String> {
        if location.zone == Zone::Above {
            return Err(Errno::INVAL.into());
        }
        let (folder, name) = self.enter(location)?;
        Ok(folder.read_link_contents(name)?.to_string_lossy().into())
    }

    pub(super) fn open_to_read(&mut self, location: &Location) -> Result<File> {
        let (folder, name) = self.enter(location)?;
        // A secret that is not there is missing, and not refused.
        let metadata = folder.symlink_metadata(&name)?;
        if location.zone == Zone::Granted {
            let policy = self.policy.get_or_insert_with(|| Policy::new(&self.call, &self.layout));
            if policy.withholds(location, &self.layout) {
                let remedy = self.call.hook.remedy(&self.grant_line("read", &location.path));
                return Err(refusal(Refused::Read, location, format!("it is withheld as a secret; {remedy}")));
            }
        }
        self.check_file(Refused::Read, location, &metadata)?;
        self.open(Refused::Read, location, &folder, name, OpenOptions::new().read(true))
    }

    pub(super) fn open_to_write(&mut self, location: &Location, writing: Writing) -> Result<OpenFile> {
        self.check_write(location)?;
        let quota = self.quota(location).clone();
        let (folder, name) = self.enter(location)?;
        match folder.symlink_metadata(&name) {
            Ok(_) if writing.create && writing.exclusive => return Err(Errno::EXIST.into()),
            Ok(metadata) => self.check_file(Refused::Write, location, &metadata)?,
            Err(_) if writing.create => quota.charge(ENTRY_BYTES)?,
            Err(error) => return Err(error.into()),
        }
        let mut options = OpenOptions::new();
        options.read(true).write(true).create(writing.create).create_new(writing.create && writing.exclusive);
        let file = self.open(Refused::Write, location, &folder, name, &mut options)?;
        if writing.truncate {
            file.set_len(0)?;
        }
        Ok(OpenFile { file: file.into(), quota: Some(quota) })
    }

    pub(super) fn make_folder(&mut self, location: &Location) -> Result<()> {
        self.check_write(location)?;
        let (folder, name) = self.enter(location)?;
        self.quota(location).charge(ENTRY_BYTES)?;
        Ok(folder.create_dir(name)?)
    }

    pub(super) fn remove(&mut self, location: &Location, is_folder: bool) -> Result<()> {
        self.check_write(location)?;
        let (folder, name) = self.enter(location)?;
        Ok(if is_folder { folder.remove_dir(name) } else { folder.remove_file(name) }?)
    }

    pub(super) fn rename(&mut self, from: &Location, to: &Location) -> Result<()> {
        self.check_write(from)?;
        self.check_write(to)?;
        // A move between the two would get around a quota.
        if from.zone != to.zone {
            return Err(Errno::XDEV.into());
        }
        let ((from_folder, from_name), (to_folder, to_name)) = (self.enter(from)?, self.enter(to)?);
        // Moving a folder renames what is in it unchecked, and moving a link can aim it somewhere new.
        if from.zone == Zone::Granted && !from_folder.symlink_metadata(&from_name)?.is_file() {
            return Err(refusal(Refused::Write, from, "only regular files can be renamed"));
        }
        Ok(from_folder.rename(from_name, &to_folder, to_name)?)
    }

    pub(super) fn note(&self, error: &io::Error) {
        self.granted_quota.note(error);
    }

    /// Why a write found no room.
    pub fn quota_refusal(&self) -> Option<Refusal> {
        let quotas = [&self.granted_quota, &self.private_quota];
        let (target, remedy) = if quotas.iter().any(|quota| quota.was_exceeded()) {
            let remedy = format!("to allow it, raise `limits.disk` of [hooks.{}]", self.call.hook.name);
            (format!("more than {}", Size(self.call.budget.disk)), remedy)
        } else {
            ("to the disk".into(), quotas.iter().find_map(|quota| quota.disk_fault())?.clone())
        };
        Some(Refusal { access: Refused::Write, target, remedy })
    }

    fn check_write(&mut self, location: &Location) -> Result<()> {
        if location.zone == Zone::Private {
            return Ok(());
        }
        if !self.is_writable(location) {
            return Err(self.lacks_grant(Refused::Write, location));
        }
        let policy = self.policy.get_or_insert_with(|| Policy::new(&self.call, &self.layout));
        if policy.protects(location, &self.call) {
            return Err(refusal(Refused::Write, location, "it is protected, and no grant reaches it"));
        }
        Ok(())
    }

    fn check_file(&self, access: Refused, location: &Location, metadata: &Metadata) -> Result<()> {
        let is_chosen = access == Refused::Read && self.layout.vouched.contains(&location.path);
        if metadata.is_dir() {
            Err(Errno::ISDIR.into())
        } else if metadata.is_symlink() {
            Err(Errno::LOOP.into())
        } else if !metadata.is_file() {
            Err(refusal(access, location, "it is not a regular file"))
        } else if metadata.nlink() > 1 && location.zone == Zone::Granted && !is_chosen {
            Err(refusal(access, location, "it is a hard link, whose other name may be a secret's"))
        } else {
            Ok(())
        }
    }

    /// Checks again what was opened, in case a program outside swapped the file since it was looked at.
    fn open(
        &self,
        access: Refused,
        location: &Location,
        folder: &Dir,
        name: OsString,
        options: &mut OpenOptions,
    ) -> Result<File> {
        let file = folder.open_with(name, options.follow(FollowSymlinks::No).custom_flags(libc::O_NONBLOCK))?;
        self.check_file(access, location, &file.metadata()?)?;
        Ok(file.into_std())
    }

    /// The folder that holds `location`, and its name there.
    fn enter(&mut self, location: &Location) -> Result<(Dir, OsString)> {
        let Some(host) = &location.host else { return Err(self.lacks_grant(Refused::Read, location)) };
        if self.lock.is_none() && (location.zone == Zone::Private || self.is_writable(location)) {
            self.lock = Some(self.call.scene.memory.lock(&self.call.hook.state_id(), self.call.deadline)?);
        }
        Ok((open_folder(host.parent().unwrap_or(host))?, host.file_name().unwrap_or(".".as_ref()).into()))
    }

    fn is_writable(&self, location: &Location) -> bool {
        self.layout.mounts.iter().any(|mount| mount.writable && location.path.starts_with(&mount.path))
    }

    pub(super) fn quota(&self, location: &Location) -> &Arc<Quota> {
        if location.zone == Zone::Private { &self.private_quota } else { &self.granted_quota }
    }

    fn lacks_grant(&self, access: Refused, location: &Location) -> FileError {
        let path = &location.path;
        let is_known = path.starts_with(&self.layout.root) || path.starts_with(&self.layout.home);
        let line = if self.layout.escaping.iter().any(|granted| path.starts_with(granted)) {
            return refusal(access, location, "it is granted, but is a link that leads out of the project");
        } else if path.starts_with("/state") || path.starts_with("/tmp") && !is_known {
            "state = true".into()
        } else if self.call.event.text(&["transcript_path"]).is_some_and(|transcript| *path == *transcript) {
            "transcript = true".into()
        } else if access == Refused::Write {
            // A name with an extension is taken for a file, whose folder is what can be granted.
            self.grant_line("write", path.extension().and(path.parent()).unwrap_or(path))
        } else {
            self.grant_line("read", path)
        };
        refusal(access, location, self.call.hook.remedy(&line))
    }

    fn grant_line(&self, key: &str, path: &Path) -> String {
        let written = match (path.strip_prefix(&self.layout.root), path.strip_prefix(&self.layout.home)) {
            (Ok(inside), _) if inside.as_os_str().is_empty() => ".".into(),
            (Ok(inside), _) => inside.into(),
            (_, Ok(inside)) => Path::new("~").join(inside),
            _ => path.into(),
        };
        format!("{key} = [{}]", text::quoted(&written.to_string_lossy()))
    }
}

pub(super) fn refusal(access: Refused, location: &Location, remedy: impl Into<String>) -> FileError {
    FileError::Refused(Refusal { access, target: location.path.to_string_lossy().into(), remedy: remedy.into() })
}

/// Opens a resolved path from the top. A link on the way was put there since the path was checked, and fails.
fn open_folder(path: &Path) -> io::Result<Dir> {
    if let Some(folder) = platform::open_folder_without_links(path) {
        return Ok(folder.into());
    }
    let top = Dir::open_ambient_dir("/", cap_std::ambient_authority())?;
    path.iter().skip(1).try_fold(top, |folder, name| folder.open_dir_nofollow(name))
}
