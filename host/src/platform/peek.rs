//! Looks at stdin and leaves it for the next program.

use std::io;

use rustix::fs::{FileType, fstat};
use rustix::net::RecvFlags;
use rustix::stdio::{stdin, stdout};

const MAX_BYTES: usize = 64 << 10;

/// What has arrived on stdin, once anything has. It is empty where stdin cannot be looked at.
pub fn stdin_so_far() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(MAX_BYTES);
    let room = rustix::buffer::spare_capacity(&mut bytes);
    match FileType::from_raw_mode(fstat(stdin())?.st_mode) {
        FileType::Socket => _ = rustix::net::recv(stdin(), room, RecvFlags::PEEK)?,
        FileType::RegularFile => _ = rustix::io::pread(stdin(), room, 0)?,
        #[cfg(target_os = "linux")]
        FileType::Fifo => {
            let (copy, writer) = io::pipe()?;
            rustix::pipe::tee(stdin(), writer, MAX_BYTES, rustix::pipe::SpliceFlags::empty())?;
            rustix::io::read(copy, room)?;
        }
        _ => {}
    }
    Ok(bytes)
}

/// Whether stdin is a socket and stdout a file on a disk.
pub fn is_from_socket_to_file() -> bool {
    let kind = |stream| fstat(stream).map(|stat| FileType::from_raw_mode(stat.st_mode));
    kind(stdin()) == Ok(FileType::Socket) && kind(stdout()) == Ok(FileType::RegularFile)
}
