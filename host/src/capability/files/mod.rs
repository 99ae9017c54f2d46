//! The `read`, `write` and `state` grants.
//!
//! A plugin sees one tree in which granted folders lie at their real paths. Every operation names a path, which
//! `layout` resolves, the shared `Protection` judges, and `view` then opens without following any link. `wasi` and
//! `handle` put WASI's calls in those terms.

mod for_scripts;
mod handle;
mod layout;
mod metadata;
mod open_file;
mod quota;
mod refusals;
mod view;
mod wasi;

use std::fs::File;
use std::io;

pub use view::View;

use self::layout::Location;
use super::{Error, HostState, failed};
use crate::model::Refusal;

/// Refused is kept apart from broken: only a refusal is reported with its remedy.
#[derive(Debug)]
pub enum FileError {
    Refused(Refusal),
    Io(io::Error),
}

type Result<T, E = FileError> = std::result::Result<T, E>;

impl<E: Into<io::Error>> From<E> for FileError {
    fn from(error: E) -> Self {
        Self::Io(error.into())
    }
}

impl HostState {
    fn view(&mut self) -> &mut View {
        self.view.get_or_insert_with(|| View::new(self.call.clone()))
    }

    /// Makes the folders of the write grant, as the plugin's own first use of a file does.
    pub(super) fn make_write_folders(&mut self) {
        if !self.call.hook.grants.write.is_empty() {
            self.view();
        }
    }

    /// Opens a file for another capability, under the same rules as for the plugin itself.
    pub(super) fn open_to_read(&mut self, path: &str) -> Result<(String, File)> {
        let view = self.view();
        let location = view.layout.resolve_from_cwd(path)?;
        let file = view.open_to_read(&location)?;
        Ok((location.host.unwrap_or_default().to_string_lossy().into(), file))
    }

    /// The real path of a file that the hook may read. A folder is none, as it may have secrets in it.
    pub(super) fn readable_file(&mut self, path: &str) -> Result<String, Error> {
        match self.open_to_read(path) {
            Ok((real_path, _)) => Ok(real_path),
            Err(FileError::Io(error)) => Err(Error::Failed(format!("cannot read {path}: {error}"))),
            Err(refused) => Err(self.report(refused)),
        }
    }

    pub(super) fn report(&mut self, error: FileError) -> Error {
        match error {
            FileError::Refused(refusal) => Error::Refused(self.trace.refuse(refusal)),
            FileError::Io(error) => failed(error),
        }
    }
}
