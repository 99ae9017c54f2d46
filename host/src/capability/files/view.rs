//! The operations on a resolved path: each is checked, and then done without following any link.

use std::cell::OnceCell;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::Arc;

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt};
use cap_std::fs::{Dir, DirBuilder, DirBuilderExt, Metadata, MetadataExt, OpenOptions, OpenOptionsExt, ReadDir};
use rustix::fs::{AtFlags, Timestamps};
use rustix::io::Errno;

use super::error::{Result, refusal};
use super::layout::{Layout, Location, NULL_DEVICE, Zone};
use super::open_file::OpenFile;
use super::quota::{ENTRY_BYTES, Quota};
use crate::capability::Call;
use crate::confine::{Git, Protection};
use crate::model::Refused;
use crate::model::paths::Tail;
use crate::platform;
use crate::store::{Lock, files, ownership};

/// How a file is opened to write.
#[derive(Clone, Copy)]
pub struct Writing {
    pub read: bool,
    pub create: bool,
    pub exclusive: bool,
    pub truncate: bool,
    /// That of a new file, before the umask.
    pub mode: u32,
}

/// One hook's view of the filesystem, for one call.
pub struct View {
    pub(super) layout: Layout,
    pub(super) call: Arc<Call>,
    protection: OnceCell<Protection>,
    /// Held from the first use of anything writable to the end of the call, so concurrent calls take turns.
    lock: Option<Lock>,
    pub(super) granted_quota: Arc<Quota>,
    pub(super) private_quota: Arc<Quota>,
}

impl View {
    pub fn new(call: Arc<Call>) -> Self {
        let layout = Layout::new(&call);
        let private_folders = layout.private.iter().map(|(_, folder)| folder.clone()).collect();
        let temporary = layout.private.iter().find(|(seen, _)| *seen == Path::new("/tmp"));
        let scripts_temporary = temporary.filter(|_| call.hook.script().is_some()).map(|(_, folder)| folder.clone());
        let mut view = Self {
            granted_quota: Quota::new(call.budget.disk, Vec::new()).into(),
            private_quota: Quota::new(call.budget.disk, private_folders).clearing(scripts_temporary).into(),
            layout,
            call,
            protection: OnceCell::new(),
            lock: None,
        };
        view.make_write_folders();
        view
    }

    fn make_write_folders(&mut self) {
        let missing = self.layout.mounts.iter().filter(|mount| mount.writable && !mount.path.exists());
        for path in missing.map(|mount| mount.path.clone()).collect::<Vec<_>>() {
            let location =
                Location { path, zone: Zone::Granted, host: None, other_names: Vec::new(), tail: Tail::Name };
            if !self.call.environment.outside.is_rehearsed() && self.check_write(&location).is_ok() {
                // If it cannot be made, each use of it fails with the cause.
                let _ = files::make_users_folder(&location.path);
            }
        }
    }

    /// Whether changing this is allowed but only listed, because the call is not live.
    pub(super) fn only_rehearses(&mut self, location: &Location) -> Result<bool> {
        self.check_write(location)?;
        Ok(location.zone == Zone::Granted && self.call.environment.outside.is_rehearsed())
    }

    /// Even a secret can be seen to exist. `None` is a folder of which nothing else is known.
    pub(super) fn stat(&mut self, location: &Location) -> Result<Option<Metadata>> {
        if location.zone == Zone::Above {
            return Ok(None);
        }
        if location.path == Path::new(NULL_DEVICE) {
            return Ok(Some(Metadata::from_just_metadata(fs::metadata(NULL_DEVICE)?)));
        }
        if location.zone == Zone::Outside && self.is_missing_dotenv(&location.path) {
            // The error that a refusal gives, so the plugin learns nothing.
            return Err(Errno::ACCESS.into());
        }
        let (folder, name) = self.enter(location)?;
        Ok(Some(folder.symlink_metadata(name)?))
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
        if location.zone == Zone::Granted && self.protection().withholds(location.names(), &self.layout.vouched) {
            return Err(self.withheld(location));
        }
        self.check_file(Refused::Read, location, &metadata)?;
        self.open(Refused::Read, location, &folder, &name, OpenOptions::new().read(true))
    }

    pub(super) fn open_to_write(&mut self, location: &Location, writing: Writing) -> Result<OpenFile> {
        self.check_write(location)?;
        let quota = self.quota(location).clone();
        let (folder, name) = self.enter(location)?;
        let found = folder.symlink_metadata(&name);
        let is_new = found.is_err();
        match found {
            Ok(_) if writing.exclusive => return Err(Errno::EXIST.into()),
            Ok(metadata) => self.check_file(Refused::Write, location, &metadata)?,
            Err(error) if !writing.create => return Err(error.into()),
            Err(_) if location.tail != Tail::Name => return Err(Errno::ISDIR.into()),
            Err(_) => quota.charge(ENTRY_BYTES)?,
        }
        let mut options = OpenOptions::new();
        options.read(writing.read).write(true).create(writing.create).create_new(writing.exclusive);
        options.mode(writing.mode);
        let file = self.open(Refused::Write, location, &folder, &name, &mut options)?;
        // One with anything in it has taken the name meanwhile.
        if is_new && file.metadata()?.len() == 0 {
            ownership::settle_in(&folder, &name, &file);
        }
        if writing.truncate {
            file.set_len(0)?;
        }
        Ok(OpenFile { file: file.into(), quota: Some(quota) })
    }

    pub(super) fn make_folder(&mut self, location: &Location, mode: u32) -> Result<()> {
        self.check_write(location)?;
        let (folder, name) = self.enter(location)?;
        self.quota(location).charge(ENTRY_BYTES)?;
        folder.create_dir_with(&name, DirBuilder::new().mode(mode))?;
        ownership::settle_folder_in(&folder, &name);
        Ok(())
    }

    pub(super) fn remove(&mut self, location: &Location, is_folder: bool) -> Result<()> {
        let (folder, name) = self.enter_to_unlink(location)?;
        Ok(if is_folder { folder.remove_dir(name) } else { folder.remove_file(name) }?)
    }

    pub(super) fn rename(&mut self, from: &Location, to: &Location) -> Result<()> {
        let ((from_folder, from_name), (to_folder, to_name)) = (self.enter_to_unlink(from)?, self.enter_to_unlink(to)?);
        // A move between the two would get around a quota.
        if from.zone != to.zone {
            return Err(Errno::XDEV.into());
        }
        let moved = from_folder.symlink_metadata(&from_name)?;
        if to.tail == Tail::Slash && !moved.is_dir() {
            return Err(Errno::NOTDIR.into());
        }
        // Moving a folder renames what is in it unchecked, and moving a link can aim it somewhere new.
        if from.zone == Zone::Granted && !moved.is_file() {
            return Err(refusal(Refused::Write, from, "only regular files can be renamed"));
        }
        Ok(from_folder.rename(from_name, &to_folder, to_name)?)
    }

    /// Of a link, these are its own times.
    pub(super) fn set_times(&mut self, location: &Location, times: &Timestamps) -> Result<()> {
        self.check_write(location)?;
        let (folder, name) = self.enter(location)?;
        let metadata = folder.symlink_metadata(&name)?;
        if metadata.is_file() {
            self.check_file(Refused::Write, location, &metadata)?;
        }
        Ok(rustix::fs::utimensat(folder, name, times, AtFlags::SYMLINK_NOFOLLOW)?)
    }

    /// Like [`Self::enter`], for a name that is to be removed or replaced.
    fn enter_to_unlink(&mut self, location: &Location) -> Result<(Dir, OsString)> {
        self.check_write(location)?;
        let (folder, name) = self.enter(location)?;
        match location.tail {
            Tail::Dots => Err(Errno::INVAL.into()),
            Tail::Slash if folder.symlink_metadata(&name).is_ok_and(|it| !it.is_dir()) => Err(Errno::NOTDIR.into()),
            _ => Ok((folder, name)),
        }
    }

    fn check_write(&mut self, location: &Location) -> Result<()> {
        if location.zone == Zone::Private {
            return Ok(());
        }
        if !self.is_writable(location) {
            return Err(self.lacks_grant(Refused::Write, location));
        }
        if self.protection().protects(location.names(), None) {
            return Err(refusal(Refused::Write, location, "it is protected, and no grant reaches it"));
        }
        Ok(())
    }

    fn protection(&self) -> &Protection {
        let (environment, layout) = (&self.call.environment, &self.layout);
        let new = || {
            Protection::new(&environment.folders, &layout.home, &layout.root, &environment.plugin_files, Git::Closed)
        };
        self.protection.get_or_init(new)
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
        name: &OsStr,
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
            self.lock = Some(self.call.environment.state.lock(&self.call.hook.state_id(), self.call.deadline)?);
        }
        Ok((open_folder(host.parent().unwrap_or(host))?, host.file_name().unwrap_or(".".as_ref()).into()))
    }

    fn is_writable(&self, location: &Location) -> bool {
        self.layout.mounts.iter().any(|mount| mount.writable && location.path.starts_with(&mount.path))
    }

    pub(super) fn quota(&self, location: &Location) -> &Arc<Quota> {
        if location.zone == Zone::Private { &self.private_quota } else { &self.granted_quota }
    }
}

/// Opens a resolved path from the top. A link on the way was put there since the path was checked, and fails.
fn open_folder(path: &Path) -> io::Result<Dir> {
    if let Some(folder) = platform::open_folder_without_links(path) {
        return Ok(folder.into());
    }
    let top = Dir::open_ambient_dir("/", cap_std::ambient_authority())?;
    path.iter().skip(1).try_fold(top, |folder, name| folder.open_dir_nofollow(name))
}
