//! `wasi:filesystem`, answered from the [`View`].
//!
//! It departs from the specification in one way: the grants bound a path, and not the descriptor that it starts at. So
//! `..`, absolute paths and links to them work wherever they stay inside a grant.

use std::io;
use std::sync::Mutex;

use cap_std::fs::ReadDir;
use rustix::fs::OFlags;
use wasmtime::component::Resource;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode as IoCode;
use wasmtime_wasi::p2::bindings::sync::filesystem::preopens;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{
    self, Advice, DescriptorFlags, DescriptorStat, DescriptorType, DirectoryEntry, DirectoryEntryStream, ErrorCode,
    MetadataHashValue, NewTimestamp, OpenFlags, PathFlags,
};
use wasmtime_wasi::p2::{DynInputStream, DynOutputStream, FsError, FsResult};

use super::error::refusal;
use super::handle::{Fd, Handle, cast, error_code};
use super::layout::{NULL_DEVICE, Zone};
use super::metadata::{identity, stat, timestamps, type_of};
use super::open_file::Stream;
use super::view::{View, Writing};
use crate::capability::HostState;
use crate::model::Refused;

type Listing = Mutex<ReadDir>;

impl HostState {
    fn refuse_link(&mut self, fd: Fd, path: &str) -> FsResult<()> {
        let location = self.locate_entry(fd, path)?;
        self.checked(|_| Err(refusal(Refused::Write, &location, "a plugin cannot make links")))
    }

    fn output_stream(&mut self, fd: Fd, offset: Option<u64>) -> FsResult<Resource<DynOutputStream>> {
        let file = self.file(fd, IoCode::BadDescriptor)?;
        file.quota()?;
        Ok(self.table.push::<DynOutputStream>(Box::new(Stream { file, offset }))?)
    }
}

impl preopens::Host for HostState {
    fn get_directories(&mut self) -> wasmtime::Result<Vec<(Fd, String)>> {
        Ok(vec![(cast(&self.table.push(Handle::Top)?), "/".into())])
    }
}

impl types::Host for HostState {
    fn convert_error_code(&mut self, error: FsError) -> wasmtime::Result<ErrorCode> {
        Ok(error.downcast()?.into())
    }

    fn filesystem_error_code(&mut self, error: Resource<wasmtime::Error>) -> wasmtime::Result<Option<ErrorCode>> {
        Ok(self.table.get(&error)?.downcast_ref::<io::Error>().map(|error| error_code(error).into()))
    }
}

impl types::HostDescriptor for HostState {
    fn open_at(
        &mut self,
        fd: Fd,
        flags: PathFlags,
        path: String,
        how: OpenFlags,
        mode: DescriptorFlags,
    ) -> FsResult<Fd> {
        let wants_folder = how.contains(OpenFlags::DIRECTORY);
        if wants_folder && how != OpenFlags::DIRECTORY {
            return Err(IoCode::Invalid.into());
        }
        let writing = Writing {
            read: mode.contains(DescriptorFlags::READ) || !mode.contains(DescriptorFlags::WRITE),
            create: how.contains(OpenFlags::CREATE),
            exclusive: how.contains(OpenFlags::CREATE | OpenFlags::EXCLUSIVE),
            truncate: how.contains(OpenFlags::TRUNCATE),
            mode: 0o666,
        };
        let writes = writing.create || writing.truncate || mode.contains(DescriptorFlags::WRITE);
        let location = if writing.exclusive { self.locate_entry(fd, &path) } else { self.locate(fd, &path, flags) }?;
        let handle = self.open(location, writes.then_some(writing), wants_folder)?;
        Ok(cast(&self.table.push(handle)?))
    }

    fn drop(&mut self, fd: Fd) -> wasmtime::Result<()> {
        Ok(self.table.delete::<Handle>(cast(&fd)).map(drop)?)
    }

    fn stat_at(&mut self, fd: Fd, flags: PathFlags, path: String) -> FsResult<DescriptorStat> {
        self.metadata_at(fd, flags, &path).map(|(_, metadata)| stat(metadata))
    }

    fn stat(&mut self, fd: Fd) -> FsResult<DescriptorStat> {
        self.metadata(fd).map(|(_, metadata)| stat(metadata))
    }

    fn metadata_hash_at(&mut self, fd: Fd, flags: PathFlags, path: String) -> FsResult<MetadataHashValue> {
        self.metadata_at(fd, flags, &path).map(|(path, metadata)| identity(&path, metadata))
    }

    fn metadata_hash(&mut self, fd: Fd) -> FsResult<MetadataHashValue> {
        self.metadata(fd).map(|(path, metadata)| identity(&path, metadata))
    }

    fn is_same_object(&mut self, a: Fd, b: Fd) -> wasmtime::Result<bool> {
        let [a, b] = [a, b].map(|fd| self.metadata_hash(fd).ok().map(|hash| hash.lower));
        Ok(a.is_some() && a == b)
    }

    fn get_type(&mut self, fd: Fd) -> FsResult<DescriptorType> {
        let Handle::File(..) = self.handle(&fd)? else { return Ok(DescriptorType::Directory) };
        self.stat(fd).map(|stat| stat.type_)
    }

    fn get_flags(&mut self, fd: Fd) -> FsResult<DescriptorFlags> {
        let Handle::File(_, file) = self.handle(&fd)? else {
            return Ok(DescriptorFlags::READ | DescriptorFlags::MUTATE_DIRECTORY);
        };
        Ok(match rustix::fs::fcntl_getfl(&file.file).map_err(io::Error::from)? & OFlags::RWMODE {
            OFlags::RDONLY => DescriptorFlags::READ,
            OFlags::WRONLY => DescriptorFlags::WRITE,
            _ => DescriptorFlags::READ | DescriptorFlags::WRITE,
        })
    }

    fn readlink_at(&mut self, fd: Fd, path: String) -> FsResult<String> {
        let location = self.locate(fd, &path, PathFlags::empty())?;
        self.checked(|view| view.read_link(&location))
    }

    fn read_directory(&mut self, fd: Fd) -> FsResult<Resource<DirectoryEntryStream>> {
        let location = self.locate(fd, ".", PathFlags::empty())?;
        self.note_hidden_listing(&location);
        let listing = self.for_content(&location, View::list)?;
        Ok(cast(&self.table.push(Listing::new(listing))?))
    }

    fn create_directory_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        let location = self.locate_entry(fd, &path)?;
        // `mkdir -p` tries each folder on the way, and those that exist are no refusal.
        if location.zone != Zone::Outside && self.view().stat(&location).is_ok() {
            return Err(IoCode::Exist.into());
        }
        self.change("make", &location, |view| view.make_folder(&location, 0o777)).map(drop)
    }

    fn remove_directory_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        let location = self.locate_entry(fd, &path)?;
        self.change("remove", &location, |view| view.remove(&location, true)).map(drop)
    }

    fn unlink_file_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        let location = self.locate_entry(fd, &path)?;
        self.change("remove", &location, |view| view.remove(&location, false)).map(drop)
    }

    fn rename_at(&mut self, fd: Fd, path: String, new_fd: Fd, new_path: String) -> FsResult<()> {
        let (from, to) = (self.locate_entry(fd, &path)?, self.locate_entry(new_fd, &new_path)?);
        // Both ends are checked, even where the move is only listed.
        self.checked(|view| view.only_rehearses(&from))?;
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
        let (location, times) = (self.locate(fd, &path, flags)?, timestamps(read, written)?);
        self.change("write", &location, |view| view.set_times(&location, &times)).map(drop)
    }

    fn set_times(&mut self, fd: Fd, read: NewTimestamp, written: NewTimestamp) -> FsResult<()> {
        let times = timestamps(read, written)?;
        let location = match self.handle(&fd)?.clone() {
            Handle::File(path, file) if file.quota.is_some() && path.as_os_str() != NULL_DEVICE => {
                return self.checked(|_| Ok(rustix::fs::futimens(&file.file, &times)?));
            }
            // Opening it took no write grant.
            Handle::File(path, _) => self.view().layout.resolve("/".as_ref(), path, false)?,
            _ => self.locate(fd, ".", PathFlags::empty())?,
        };
        self.change("write", &location, |view| view.set_times(&location, &times)).map(drop)
    }

    fn read(&mut self, fd: Fd, length: u64, offset: u64) -> FsResult<(Vec<u8>, bool)> {
        let bytes = self.file(fd, IoCode::IsDirectory)?.read(offset, length.try_into().unwrap_or(usize::MAX))?;
        let at_end = bytes.is_empty() && length > 0;
        Ok((bytes, at_end))
    }

    fn write(&mut self, fd: Fd, bytes: Vec<u8>, offset: u64) -> FsResult<u64> {
        let file = self.file(fd, IoCode::BadDescriptor)?;
        self.checked(|_| Ok(file.write(offset, &bytes)?)).map(|()| bytes.len() as u64)
    }

    fn set_size(&mut self, fd: Fd, size: u64) -> FsResult<()> {
        let file = self.file(fd, IoCode::BadDescriptor)?;
        self.checked(|_| Ok(file.set_size(size)?))
    }

    fn read_via_stream(&mut self, fd: Fd, offset: u64) -> FsResult<Resource<DynInputStream>> {
        let file = self.file(fd, IoCode::IsDirectory)?;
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
            Handle::File(_, file) => Ok(file.file.sync_all()?),
            _ => Ok(()),
        }
    }

    fn sync_data(&mut self, fd: Fd) -> FsResult<()> {
        self.sync(fd)
    }

    /// Advice may be ignored.
    fn advise(&mut self, fd: Fd, _offset: u64, _length: u64, _advice: Advice) -> FsResult<()> {
        self.file(fd, IoCode::BadDescriptor).map(drop)
    }
}

impl types::HostDirectoryEntryStream for HostState {
    fn read_directory_entry(&mut self, stream: Resource<DirectoryEntryStream>) -> FsResult<Option<DirectoryEntry>> {
        let listing = self.table.get_mut::<Listing>(&cast(&stream))?.get_mut().map_err(|_| IoCode::Io)?;
        for entry in listing {
            let entry = entry?;
            // No path can name it, and a C library ends the listing at an entry that it cannot look up.
            let Ok(name) = entry.file_name().into_string() else { continue };
            let type_ = match type_of(entry.file_type()?) {
                // Some filesystems list no types.
                DescriptorType::Unknown => type_of(entry.metadata()?.file_type()),
                listed => listed,
            };
            return Ok(Some(DirectoryEntry { type_, name }));
        }
        Ok(None)
    }

    fn drop(&mut self, stream: Resource<DirectoryEntryStream>) -> wasmtime::Result<()> {
        Ok(self.table.delete::<Listing>(cast(&stream)).map(drop)?)
    }
}
