//! The kernel's channel for supervised calls, as `seccomp_unotify(2)` describes it.

use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::{io, thread};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::Pid;

use super::processor::SameProcessor;
use super::requester::Requester;

/// Has the kernel switch straight between requester and supervisor on one processor. It dates from Linux 6.6.
const SYNC_WAKE_UP: libc::c_ulong = 1;

pub enum Response {
    Done,
    /// The call returns this number.
    Number(i32),
    Error(Errno),
    /// The call returns this file as a new descriptor.
    File {
        file: OwnedFd,
        close_on_exec: bool,
    },
    /// The call succeeds, and this file takes the place of the descriptor `number`.
    Replace {
        number: i32,
        file: OwnedFd,
        close_on_exec: bool,
    },
    /// The kernel makes the call. Only for one that is safe whatever its arguments point to by then.
    Proceed,
    /// Working out the reply may block, so a thread does it.
    Later(Box<dyn FnOnce() -> Response + Send>),
}

#[derive(Clone)]
pub struct Listener(Arc<OwnedFd>);

impl Listener {
    pub fn new(file: OwnedFd) -> Self {
        // SAFETY: this request takes a number. An older kernel refuses it, and is only slower.
        unsafe { libc::ioctl(file.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
        Self(file.into())
    }

    /// `None` if the requester was interrupted or killed meanwhile.
    pub fn receive(&self) -> Option<Requester> {
        let data = libc::seccomp_data { nr: 0, arch: 0, instruction_pointer: 0, args: [0; 6] };
        let mut request = libc::seccomp_notif { id: 0, pid: 0, flags: 0, data };
        self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut request).ok()?;
        let thread = Pid::from_raw(request.pid as i32)?;
        Some(Requester { id: request.id, thread, number: request.data.nr.into(), arguments: request.data.args })
    }

    pub fn answer(&self, requester: &Requester, reply: Response) {
        let mut response = libc::seccomp_notif_resp { id: requester.id, val: 0, error: 0, flags: 0 };
        let result = match reply {
            Response::Done => Ok(0),
            Response::Number(number) => Ok(number),
            Response::Error(error) => Err(error),
            Response::Proceed => {
                response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
                Ok(0)
            }
            Response::File { file, close_on_exec } => self.hand_over(requester, file, None, close_on_exec),
            Response::Replace { number, file, close_on_exec } => {
                self.hand_over(requester, file, Some(number), close_on_exec).map(|_| 0)
            }
            Response::Later(work) => {
                let (listener, requester) = (self.clone(), requester.clone());
                match thread::Builder::new().spawn(move || listener.answer(&requester, work())) {
                    Ok(_) => return,
                    Err(_) => Err(Errno::AGAIN),
                }
            }
        };
        match result {
            Ok(value) => response.val = value.into(),
            Err(error) => response.error = -error.raw_os_error(),
        }
        // This fails only if the requester has been killed.
        let _ = self.control(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response);
    }

    /// Whether any process is still under the filter.
    pub fn has_requesters(&self) -> bool {
        let mut polled = [PollFd::new(&self.0, PollFlags::IN)];
        poll(&mut polled, Some(&Timespec::default())).is_err() || !polled[0].revents().contains(PollFlags::HUP)
    }

    /// Gives the requester `file` as its descriptor `number`, or else as its lowest free one, which this returns.
    ///
    /// Our own copy is closed before the requester goes on, or a program that it has just written could not be run.
    fn hand_over(
        &self,
        requester: &Requester,
        file: OwnedFd,
        number: Option<i32>,
        close_on_exec: bool,
    ) -> Result<i32, Errno> {
        let flags = if number.is_some() { libc::SECCOMP_ADDFD_FLAG_SETFD } else { 0 };
        let mut request = libc::seccomp_notif_addfd {
            id: requester.id,
            flags: flags as u32,
            srcfd: file.as_raw_fd() as u32,
            newfd: number.unwrap_or(0) as u32,
            newfd_flags: if close_on_exec { libc::O_CLOEXEC as u32 } else { 0 },
        };
        let _pinned = SameProcessor::with(requester.thread);
        self.control(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut request)
    }

    fn control<T>(&self, request: libc::Ioctl, argument: &mut T) -> Result<i32, Errno> {
        // SAFETY: each requester passes the type that its request reads and writes.
        match unsafe { libc::ioctl(self.0.as_raw_fd(), request, std::ptr::from_mut(argument)) } {
            result @ 0.. => Ok(result),
            _ => Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO)),
        }
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
