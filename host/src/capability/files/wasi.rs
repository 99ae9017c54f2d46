//! `wasi:filesystem`, answered from the [`View`](super::View). A folder's handle holds only its path, so each use of it
//! is checked afresh.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use cap_std::fs::{Metadata, MetadataExt, ReadDir};
use wasmtime::component::Resource;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode as IoCode;
use wasmtime_wasi::p2::bindings::sync::filesystem::preopens;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{
    self, Advice, Descriptor, DescriptorFlags, DescriptorStat, DescriptorType, DirectoryEntry, DirectoryEntryStream,
    ErrorCode, MetadataHashValue, NewTimestamp, OpenFlags, PathFlags,
};
use wasmtime_wasi::p2::{DynInputStream, DynOutputStream, FsError, FsResult};

use super::layout::Zone;
use super::metadata::{identity, set_times, stat, type_of};
use super::open_file::{OpenFile, Stream};
use super::view::{View, Writing, refusal};
use super::{FileError, Location, Result};
use crate::capability::Access;
use crate::capability::lack::Purpose;
use crate::hook::Refused;

type Fd = Resource<Descriptor>;
type Listing = Mutex<ReadDir>;

#[derive(Clone)]
enum Handle {
    /// The one preopened folder.
    Top,
    Folder(PathBuf),
    File(OpenFile),
}

/// The table holds our types under the resource types of Wasmtime's bindings.
fn cast<From: 'static, To: 'static>(resource: &Resource<From>) -> Resource<To> {
    Resource::new_own(resource.rep())
}

impl Access {
    fn handle(&self, fd: &Fd) -> FsResult<Handle> {
        Ok(self.table.get::<Handle>(&cast(fd))?.clone())
    }

    fn file(&self, fd: Fd) -> FsResult<OpenFile> {
        match self.handle(&fd)? {
            Handle::File(file) => Ok(file),
            _ => Err(IoCode::IsDirectory.into()),
        }
    }

    fn locate(&mut self, fd: Fd, path: &str, flags: PathFlags) -> FsResult<Location> {
        let handle = self.handle(&fd)?;
        let layout = &self.view().layout;
        let start = match &handle {
            Handle::Top => layout.start_of(path),
            Handle::Folder(folder) => folder,
            Handle::File(_) => return Err(IoCode::NotDirectory.into()),
        };
        Ok(layout.resolve(start, path, flags.contains(PathFlags::SYMLINK_FOLLOW))?)
    }

    /// Runs an operation, and records it if it is refused.
    fn checked<T>(&mut self, operation: impl FnOnce(&mut View) -> Result<T>) -> FsResult<T> {
        operation(self.view()).map_err(|error| match error {
            FileError::Io(error) => {
                self.view().note(&error);
                error.into()
            }
            FileError::Refused(refusal) => {
                self.trace.refuse(refusal);
                IoCode::Access.into()
            }
        })
    }

    fn for_content<T>(&mut self, location: &Location, read: fn(&mut View, &Location) -> Result<T>) -> FsResult<T> {
        self.checked(|view| read(view, location))
            .inspect_err(|_| self.trace.note_purpose(&location.path, Purpose::Content))
    }

    /// Makes a change, or gives `None` where changes are only listed.
    fn change<T>(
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

    fn open_to_write(&mut self, location: &Location, writing: Writing) -> FsResult<OpenFile> {
        match self.change("write", location, |view| view.open_to_write(location, writing))? {
            Some(file) => Ok(file),
            None => {
                Ok(OpenFile { file: tempfile::tempfile()?.into(), quota: Some(self.view().quota(location).clone()) })
            }
        }
    }

    fn metadata(&mut self, fd: Fd) -> FsResult<Option<Metadata>> {
        match self.handle(&fd)? {
            Handle::Top => Ok(None),
            Handle::Folder(_) => self.metadata_at(fd, PathFlags::empty(), "."),
            Handle::File(file) => Ok(Some(Metadata::from_file(&file.file)?)),
        }
    }

    fn metadata_at(&mut self, fd: Fd, flags: PathFlags, path: &str) -> FsResult<Option<Metadata>> {
        let location = self.locate(fd, path, flags)?;
        self.checked(|view| view.stat(&location))
    }

    fn refuse_link(&mut self, fd: Fd, path: &str) -> FsResult<()> {
        let location = self.locate(fd, path, PathFlags::empty())?;
        self.checked(|_| Err(refusal(Refused::Write, &location, "a plugin cannot make links")))
    }

    fn output_stream(&mut self, fd: Fd, offset: Option<u64>) -> FsResult<Resource<DynOutputStream>> {
        let file = self.file(fd)?;
        file.quota()?;
        Ok(self.table.push::<DynOutputStream>(Box::new(Stream { file, offset }))?)
    }
}

impl preopens::Host for Access {
    fn get_directories(&mut self) -> wasmtime::Result<Vec<(Fd, String)>> {
        Ok(vec![(cast(&self.table.push(Handle::Top)?), "/".into())])
    }
}

impl types::Host for Access {
    fn convert_error_code(&mut self, error: FsError) -> wasmtime::Result<ErrorCode> {
        Ok(error.downcast()?.into())
    }

    fn filesystem_error_code(&mut self, error: Resource<wasmtime::Error>) -> wasmtime::Result<Option<ErrorCode>> {
        Ok(self.table.get(&error)?.downcast_ref::<io::Error>().map(|error| IoCode::from(error).into()))
    }
}

impl types::HostDescriptor for Access {
    fn open_at(
        &mut self,
        fd: Fd,
        flags: PathFlags,
        path: String,
        how: OpenFlags,
        mode: DescriptorFlags,
    ) -> FsResult<Fd> {
        let location = self.locate(fd, &path, flags)?;
        let writing = Writing {
            create: how.contains(OpenFlags::CREATE),
            exclusive: how.contains(OpenFlags::EXCLUSIVE),
            truncate: how.contains(OpenFlags::TRUNCATE),
        };
        let wants_folder = how.contains(OpenFlags::DIRECTORY);
        let handle = if location.path == Path::new("/dev/null") {
            let file = File::options().read(true).write(true).open(&location.path)?.into();
            Handle::File(OpenFile { file, quota: Some(super::quota::Quota::new(u64::MAX, Vec::new()).into()) })
        } else if !wants_folder && (writing.create || writing.truncate || mode.contains(DescriptorFlags::WRITE)) {
            let file = self.open_to_write(&location, writing);
            if writing.create && !writing.truncate && !writing.exclusive {
                self.trace.note_purpose(&location.path, Purpose::Append);
            }
            Handle::File(file?)
        } else if self.for_content(&location, View::stat)?.is_none_or(|metadata| metadata.is_dir()) {
            Handle::Folder(location.path)
        } else if wants_folder {
            return Err(IoCode::NotDirectory.into());
        } else {
            Handle::File(OpenFile { file: self.for_content(&location, View::open_to_read)?.into(), quota: None })
        };
        Ok(cast(&self.table.push(handle)?))
    }

    fn drop(&mut self, fd: Fd) -> wasmtime::Result<()> {
        Ok(self.table.delete::<Handle>(cast(&fd)).map(drop)?)
    }

    fn stat_at(&mut self, fd: Fd, flags: PathFlags, path: String) -> FsResult<DescriptorStat> {
        self.metadata_at(fd, flags, &path).map(stat)
    }

    fn stat(&mut self, fd: Fd) -> FsResult<DescriptorStat> {
        self.metadata(fd).map(stat)
    }

    fn metadata_hash_at(&mut self, fd: Fd, flags: PathFlags, path: String) -> FsResult<MetadataHashValue> {
        self.metadata_at(fd, flags, &path).map(identity)
    }

    fn metadata_hash(&mut self, fd: Fd) -> FsResult<MetadataHashValue> {
        self.metadata(fd).map(identity)
    }

    fn is_same_object(&mut self, a: Fd, b: Fd) -> wasmtime::Result<bool> {
        let [a, b] = [a, b].map(|fd| self.metadata(fd).ok().flatten().map(|it| (it.dev(), it.ino())));
        Ok(a.is_some() && a == b)
    }

    fn get_type(&mut self, fd: Fd) -> FsResult<DescriptorType> {
        Ok(if let Handle::File(_) = self.handle(&fd)? {
            DescriptorType::RegularFile
        } else {
            DescriptorType::Directory
        })
    }

    fn get_flags(&mut self, fd: Fd) -> FsResult<DescriptorFlags> {
        Ok(match self.handle(&fd)? {
            Handle::File(OpenFile { quota: None, .. }) => DescriptorFlags::READ,
            Handle::File(_) => DescriptorFlags::READ | DescriptorFlags::WRITE,
            _ => DescriptorFlags::READ | DescriptorFlags::MUTATE_DIRECTORY,
        })
    }

    fn readlink_at(&mut self, fd: Fd, path: String) -> FsResult<String> {
        let location = self.locate(fd, &path, PathFlags::empty())?;
        self.checked(|view| view.read_link(&location))
    }

    fn read_directory(&mut self, fd: Fd) -> FsResult<Resource<DirectoryEntryStream>> {
        let location = self.locate(fd, ".", PathFlags::empty())?;
        let listing = self.for_content(&location, View::list)?;
        Ok(cast(&self.table.push(Listing::new(listing))?))
    }

    fn create_directory_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        let location = self.locate(fd, &path, PathFlags::empty())?;
        // `mkdir -p` tries each folder on the way, and those that exist are no refusal.
        if location.zone != Zone::Outside && self.view().stat(&location).is_ok() {
            return Err(IoCode::Exist.into());
        }
        self.change("make", &location, |view| view.make_folder(&location)).map(drop)
    }

    fn remove_directory_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        let location = self.locate(fd, &path, PathFlags::empty())?;
        self.change("remove", &location, |view| view.remove(&location, true)).map(drop)
    }

    fn unlink_file_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        let location = self.locate(fd, &path, PathFlags::empty())?;
        self.change("remove", &location, |view| view.remove(&location, false)).map(drop)
    }

    fn rename_at(&mut self, fd: Fd, path: String, new_fd: Fd, new_path: String) -> FsResult<()> {
        let (from, to) =
            (self.locate(fd, &path, PathFlags::empty())?, self.locate(new_fd, &new_path, PathFlags::empty())?);
        self.change("write", &to, |view| view.rename(&from, &to)).map(drop)
    }

    fn link_at(&mut self, _: Fd, _: PathFlags, _: String, new_fd: Fd, new_path: String) -> FsResult<()> {
        self.refuse_link(new_fd, &new_path)
    }

    fn symlink_at(&mut self, fd: Fd, _target: String, path: String) -> FsResult<()> {
        self.refuse_link(fd, &path)
    }

    fn set_times_at(
        &mut self,
        fd: Fd,
        flags: PathFlags,
        path: String,
        read: NewTimestamp,
        written: NewTimestamp,
    ) -> FsResult<()> {
        let location = self.locate(fd, &path, flags)?;
        let file = self.open_to_write(&location, Writing { create: false, exclusive: false, truncate: false })?;
        Ok(set_times(&file, read, written)?)
    }

    fn set_times(&mut self, fd: Fd, read: NewTimestamp, written: NewTimestamp) -> FsResult<()> {
        Ok(set_times(&self.file(fd)?, read, written)?)
    }

    fn read(&mut self, fd: Fd, length: u64, offset: u64) -> FsResult<(Vec<u8>, bool)> {
        let bytes = self.file(fd)?.read(offset, length.try_into().unwrap_or(usize::MAX))?;
        let at_end = bytes.is_empty() && length > 0;
        Ok((bytes, at_end))
    }

    fn write(&mut self, fd: Fd, bytes: Vec<u8>, offset: u64) -> FsResult<u64> {
        self.file(fd)?.write(offset, &bytes)?;
        Ok(bytes.len() as u64)
    }

    fn set_size(&mut self, fd: Fd, size: u64) -> FsResult<()> {
        Ok(self.file(fd)?.set_size(size)?)
    }

    fn read_via_stream(&mut self, fd: Fd, offset: u64) -> FsResult<Resource<DynInputStream>> {
        let file = self.file(fd)?;
        Ok(self.table.push::<DynInputStream>(Box::new(Stream { file, offset: Some(offset) }))?)
    }

    fn write_via_stream(&mut self, fd: Fd, offset: u64) -> FsResult<Resource<DynOutputStream>> {
        self.output_stream(fd, Some(offset))
    }

    fn append_via_stream(&mut self, fd: Fd) -> FsResult<Resource<DynOutputStream>> {
        self.output_stream(fd, None)
    }

    fn sync(&mut self, fd: Fd) -> FsResult<()> {
        match self.handle(&fd)? {
            Handle::File(file) => Ok(file.file.sync_all()?),
            _ => Ok(()),
        }
    }

    fn sync_data(&mut self, fd: Fd) -> FsResult<()> {
        self.sync(fd)
    }

    /// Advice may be ignored.
    fn advise(&mut self, fd: Fd, _offset: u64, _length: u64, _advice: Advice) -> FsResult<()> {
        self.file(fd).map(drop)
    }
}

impl types::HostDirectoryEntryStream for Access {
    fn read_directory_entry(&mut self, stream: Resource<DirectoryEntryStream>) -> FsResult<Option<DirectoryEntry>> {
        let listing = self.table.get_mut::<Listing>(&cast(&stream))?.get_mut().map_err(|_| IoCode::Io)?;
        let Some(entry) = listing.next().transpose()? else { return Ok(None) };
        Ok(Some(DirectoryEntry {
            type_: type_of(entry.file_type()?),
            name: entry.file_name().to_string_lossy().into(),
        }))
    }

    fn drop(&mut self, stream: Resource<DirectoryEntryStream>) -> wasmtime::Result<()> {
        Ok(self.table.delete::<Listing>(cast(&stream)).map(drop)?)
    }
}
