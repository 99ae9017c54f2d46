//! How a supervised call ends.

use rustix::io::Errno;

use super::listener::Response;
use crate::confine::lack::Lack;

/// Why a call does not succeed.
pub enum Fault {
    /// As it would have failed natively.
    Error(Errno),
    Refused(Lack),
}

impl From<Errno> for Fault {
    fn from(error: Errno) -> Self {
        Self::Error(error)
    }
}

impl From<Lack> for Fault {
    fn from(lack: Lack) -> Self {
        Self::Refused(lack)
    }
}

pub type Outcome<T = Response> = Result<T, Fault>;

pub fn look_outside() -> Lack {
    Lack::Forbidden("a process outside the hook".into())
}
