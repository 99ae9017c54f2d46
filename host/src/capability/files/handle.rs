//! What a plugin's descriptors stand for, and the way from one to a checked operation of the [`View`].

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use cap_std::fs::Metadata;
use wasmtime::component::Resource;
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{Descriptor, PathFlags};

use super::error::{FileError, Result};
use super::layout::{Location, NULL_DEVICE};
use super::open_file::OpenFile;
use super::view::{View, Writing};
use crate::capability::HostState;
use crate::capability::trace::Purpose;
use crate::model::paths::Tail;

pub type Fd = Resource<Descriptor>;

#[derive(Clone)]
pub enum Handle {
    /// The one preopened folder.
    Top,
    /// Only its path, so each use of it is checked afresh.
    Folder(PathBuf),
    File(PathBuf, OpenFile),
}

/// The table holds our types under the resource types of Wasmtime's bindings.
pub fn cast<From: 'static, To: 'static>(resource: &Resource<From>) -> Resource<To> {
    Resource::new_own(resource.rep())
}

/// Wasmtime's own conversion makes "I/O error" of the first three.
pub fn error_code(error: &io::Error) -> ErrorCode {
    match error.kind() {
        ErrorKind::CrossesDevices => ErrorCode::CrossDevice,
        ErrorKind::QuotaExceeded => ErrorCode::Quota,
        ErrorKind::ReadOnlyFilesystem => ErrorCode::ReadOnly,
        _ => error.into(),
    }
}

impl HostState {
    pub(super) fn handle(&self, fd: &Fd) -> FsResult<&Handle> {
        Ok(self.table.get(&cast(fd))?)
    }

    /// A folder gives the error `otherwise`.
    pub(super) fn file(&self, fd: Fd, otherwise: ErrorCode) -> FsResult<OpenFile> {
        let Handle::File(_, file) = self.handle(&fd)? else { return Err(otherwise.into()) };
        Ok(file.clone())
    }

    pub(super) fn locate(&mut self, fd: Fd, path: &str, flags: PathFlags) -> FsResult<Location> {
        let handle = self.handle(&fd)?.clone();
        let layout = &self.view().layout;
        let start = match &handle {
            Handle::Top => layout.start_of(path),
            Handle::Folder(folder) => folder,
            Handle::File(..) => return Err(ErrorCode::NotDirectory.into()),
        };
        let location = layout.resolve(start, path, flags.contains(PathFlags::SYMLINK_FOLLOW))?;
        self.note_hidden_file(&location);
        Ok(location)
    }

    /// A name to make, move or remove. If it is a link, not even a closing slash follows it.
    pub(super) fn locate_entry(&mut self, fd: Fd, path: &str) -> FsResult<Location> {
        let name = Some(path.trim_end_matches('/')).filter(|name| !name.is_empty()).unwrap_or(".");
        let mut location = self.locate(fd, name, PathFlags::empty())?;
        if path.ends_with('/') && location.tail == Tail::Name {
            location.tail = Tail::Slash;
        }
        Ok(location)
    }

    /// Runs an operation, and records it if it is refused.
    pub(super) fn checked<T>(&mut self, operation: impl FnOnce(&mut View) -> Result<T>) -> FsResult<T> {
        operation(self.view()).map_err(|error| match error {
            FileError::Io(error) => {
                self.view().granted_quota.note(&error);
                error_code(&error).into()
            }
            FileError::Refused(refusal) => {
                self.trace.refuse(refusal);
                ErrorCode::Access.into()
            }
        })
    }

    pub(super) fn for_content<T>(&mut self, at: &Location, read: fn(&mut View, &Location) -> Result<T>) -> FsResult<T> {
        self.checked(|view| read(view, at)).inspect_err(|_| self.trace.note_purpose(&at.path, Purpose::Content))
    }

    /// Makes a change, or gives `None` where changes are only listed.
    pub(super) fn change<T>(
        &mut self,
        verb: &str,
        location: &Location,
        change: impl FnOnce(&mut View) -> Result<T>,
    ) -> FsResult<Option<T>> {
        if self.checked(|view| view.only_rehearses(location))? {
            self.trace.rehearse(&format!("{verb} {}", location.path.display()));
            return Ok(None);
        }
        self.checked(change).map(Some)
    }

    pub(super) fn open(&mut self, at: Location, writing: Option<Writing>, wants_folder: bool) -> FsResult<Handle> {
        let file = if at.path == Path::new(NULL_DEVICE) && !wants_folder {
            OpenFile::null_device()?
        } else if let Some(writing) = writing.filter(|_| !wants_folder) {
            self.open_to_write(&at, writing)?
        } else if self.for_content(&at, View::stat)?.is_none_or(|metadata| metadata.is_dir()) {
            return if writing.is_some() { Err(ErrorCode::IsDirectory.into()) } else { Ok(Handle::Folder(at.path)) };
        } else if wants_folder {
            return Err(ErrorCode::NotDirectory.into());
        } else {
            OpenFile { file: self.for_content(&at, View::open_to_read)?.into(), quota: None }
        };
        Ok(Handle::File(at.path, file))
    }

    fn open_to_write(&mut self, location: &Location, writing: Writing) -> FsResult<OpenFile> {
        let opened = self.change("write", location, |view| view.open_to_write(location, writing));
        if writing.create && !writing.truncate && !writing.exclusive {
            self.trace.note_purpose(&location.path, Purpose::Append);
        }
        match opened? {
            Some(file) => Ok(file),
            None => {
                Ok(OpenFile { file: tempfile::tempfile()?.into(), quota: Some(self.view().quota(location).clone()) })
            }
        }
    }

    pub(super) fn metadata(&mut self, fd: Fd) -> FsResult<(PathBuf, Option<Metadata>)> {
        match self.handle(&fd)? {
            Handle::Top => Ok(("/".into(), None)),
            Handle::Folder(_) => self.metadata_at(fd, PathFlags::empty(), "."),
            Handle::File(path, file) => Ok((path.clone(), Some(Metadata::from_file(&file.file)?))),
        }
    }

    pub(super) fn metadata_at(
        &mut self,
        fd: Fd,
        flags: PathFlags,
        path: &str,
    ) -> FsResult<(PathBuf, Option<Metadata>)> {
        let location = self.locate(fd, path, flags)?;
        let metadata = self.checked(|view| view.stat(&location))?;
        Ok((location.path, metadata))
    }
}
