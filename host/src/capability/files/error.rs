use std::io;

use super::layout::Location;
use crate::model::{Refusal, Refused};

/// Refused is kept apart from broken: only a refusal is reported with its remedy.
#[derive(Debug)]
pub enum FileError {
    Refused(Refusal),
    Io(io::Error),
}

pub type Result<T, E = FileError> = std::result::Result<T, E>;

impl<E: Into<io::Error>> From<E> for FileError {
    fn from(error: E) -> Self {
        Self::Io(error.into())
    }
}

/// A refusal that no grant answers.
pub fn refusal(access: Refused, location: &Location, cause: &str) -> FileError {
    FileError::Refused(Refusal::new(access, location.path.as_path(), cause))
}
