//! A file that a plugin has open. Its streams never wait, so they need no thread.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use bytes::Bytes;
use rustix::io::Errno;
use wasmtime_wasi::async_trait;
use wasmtime_wasi::p2::{InputStream, OutputStream, Pollable, StreamError, StreamResult};

use super::layout::NULL_DEVICE;
use super::quota::Quota;

/// The most that one read or write moves.
const CHUNK_BYTES: usize = 256 << 10;

#[derive(Clone)]
pub struct OpenFile {
    pub file: Arc<File>,
    /// Only a file that is open to write has one.
    pub quota: Option<Arc<Quota>>,
}

impl OpenFile {
    pub fn null_device() -> io::Result<Self> {
        let file = File::options().read(true).write(true).open(NULL_DEVICE)?.into();
        Ok(Self { file, quota: Some(Quota::new(u64::MAX, Vec::new()).into()) })
    }

    pub fn read(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length.min(CHUNK_BYTES)];
        let count = self.file.read_at(&mut bytes, offset)?;
        bytes.truncate(count);
        Ok(bytes)
    }

    pub fn write(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.grow_to(if bytes.is_empty() { 0 } else { offset.saturating_add(bytes.len() as u64) })?;
        self.file.write_all_at(bytes, offset)
    }

    /// Writes at the end as the kernel sees it, since a program outside may be appending too.
    pub fn append(&self, bytes: &[u8]) -> io::Result<()> {
        self.quota()?.charge(bytes.len() as u64)?;
        let flags = rustix::fs::fcntl_getfl(&*self.file)?;
        rustix::fs::fcntl_setfl(&*self.file, flags | rustix::fs::OFlags::APPEND)?;
        let written = io::Write::write_all(&mut &*self.file, bytes);
        rustix::fs::fcntl_setfl(&*self.file, flags)?;
        written
    }

    pub fn set_size(&self, size: u64) -> io::Result<()> {
        self.grow_to(size)?;
        self.file.set_len(size)
    }

    pub fn quota(&self) -> io::Result<&Quota> {
        self.quota.as_deref().ok_or_else(|| Errno::BADF.into())
    }

    fn grow_to(&self, size: u64) -> io::Result<()> {
        self.quota()?.charge(size.saturating_sub(self.file.metadata()?.len()))
    }
}

pub struct Stream {
    pub file: OpenFile,
    /// `None` appends.
    pub offset: Option<u64>,
}

#[async_trait]
impl Pollable for Stream {
    async fn ready(&mut self) {}
}

impl InputStream for Stream {
    fn read(&mut self, size: usize) -> StreamResult<Bytes> {
        let offset = self.offset.get_or_insert_default();
        let bytes = self.file.read(*offset, size).map_err(stream_error)?;
        *offset += bytes.len() as u64;
        if bytes.is_empty() && size > 0 { Err(StreamError::Closed) } else { Ok(bytes.into()) }
    }
}

impl OutputStream for Stream {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        match &mut self.offset {
            Some(offset) => self.file.write(*offset, &bytes).map(|()| *offset += bytes.len() as u64),
            None => self.file.append(&bytes),
        }
        .inspect_err(|error| self.file.quota.iter().for_each(|quota| quota.note(error)))
        .map_err(stream_error)
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(CHUNK_BYTES)
    }
}

fn stream_error(error: io::Error) -> StreamError {
    StreamError::LastOperationFailed(error.into())
}
