//! A thread that waits in a supervised call: its arguments, its memory and what `/proc` says of it.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::Mutex;

use rustix::fs::Mode;
use rustix::io::Errno;
use rustix::process::Pid;

use super::procfs::labelled_number;
use crate::store::files::MAX_PATH_BYTES;

/// No page is smaller, so a read that stays within this much is mapped whole or not at all.
const PAGE_BYTES: u64 = 4096;
/// Most paths fit, and copying less is quicker.
const CHUNK_BYTES: u64 = 256;

/// Held while this process has a requester's umask, and while it starts a program, which would inherit that.
pub static UMASK: Mutex<()> = Mutex::new(());

#[derive(Clone)]
pub struct Requester {
    pub id: u64,
    pub thread: Pid,
    pub number: libc::c_long,
    pub arguments: [u64; 6],
}

impl Requester {
    /// An argument of C's type `int`, whose upper half the kernel ignores.
    pub fn int(&self, index: usize) -> i32 {
        self.arguments[index] as i32
    }

    /// The path that an argument points to.
    pub fn path(&self, index: usize) -> Result<PathBuf, Errno> {
        let mut bytes = Vec::new();
        while bytes.len() < MAX_PATH_BYTES {
            let address = self.arguments[index].wrapping_add(bytes.len() as u64);
            let chunk = self.read(address, CHUNK_BYTES.min(PAGE_BYTES - address % PAGE_BYTES) as usize)?;
            let end = chunk.iter().position(|&byte| byte == 0);
            bytes.extend(&chunk[..end.unwrap_or(chunk.len())]);
            if end.is_some() {
                return Ok(OsString::from_vec(bytes).into());
            }
        }
        Err(Errno::NAMETOOLONG)
    }

    pub fn read(&self, address: u64, length: usize) -> Result<Vec<u8>, Errno> {
        let mut bytes = vec![0u8; length];
        let local = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
        let remote = libc::iovec { iov_base: address as *mut _, iov_len: length };
        // SAFETY: the kernel writes at most `length` bytes to `bytes`, and checks the other address itself.
        let count = unsafe { libc::process_vm_readv(self.thread.as_raw_pid(), &local, 1, &remote, 1, 0) };
        if count == length as isize { Ok(bytes) } else { Err(Errno::FAULT) }
    }

    /// One of its files in `/proc`.
    pub fn proc_path(&self, name: impl std::fmt::Display) -> PathBuf {
        format!("/proc/{}/{name}", self.thread.as_raw_pid()).into()
    }

    /// The process that the thread belongs to.
    pub fn process(&self) -> Result<Pid, Errno> {
        Pid::from_raw(self.number_in("status", "Tgid:", 10)? as i32).ok_or(Errno::SRCH)
    }

    /// Runs `make`, which makes a file, under the requester's umask.
    pub fn with_umask<T>(&self, make: impl FnOnce() -> Result<T, Errno>) -> Result<T, Errno> {
        let theirs = Mode::from_raw_mode(self.number_in("status", "Umask:", 8)?);
        let _borrowed = UMASK.lock();
        let ours = rustix::process::umask(theirs);
        let made = make();
        rustix::process::umask(ours);
        made
    }

    /// The flags of one of its descriptors, as `open` takes them.
    pub fn flags_of(&self, descriptor: i32) -> Result<i32, Errno> {
        self.number_in(&format!("fdinfo/{descriptor}"), "flags:", 8).map(|flags| flags as i32).or(Err(Errno::BADF))
    }

    /// The file name of the program that it runs.
    pub fn program(&self) -> String {
        let path = self.proc_path("exe").read_link().unwrap_or_default();
        path.file_name().unwrap_or_default().to_string_lossy().into()
    }

    fn number_in(&self, file: &str, label: &str, radix: u32) -> Result<u32, Errno> {
        let text = fs::read(self.proc_path(file)).or(Err(Errno::SRCH))?;
        labelled_number(&String::from_utf8_lossy(&text), label, radix).map(|number| number as u32).ok_or(Errno::SRCH)
    }
}
