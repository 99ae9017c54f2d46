//! What the other capabilities need of the file view.

use std::fs::File;

use super::error::{FileError, Result};
use super::view::View;
use crate::capability::{Error, HostState, failed};

impl HostState {
    pub(super) fn view(&mut self) -> &mut View {
        self.view.get_or_insert_with(|| View::new(self.call.clone()))
    }

    /// Makes the folders of the write grant, as the plugin's own first use of a file does.
    pub(in crate::capability) fn make_write_folders(&mut self) {
        if !self.call.hook.grants.write.is_empty() {
            self.view();
        }
    }

    /// Opens a file for another capability, under the same rules as for the plugin itself.
    pub(in crate::capability) fn open_to_read(&mut self, path: &str) -> Result<(String, File)> {
        let view = self.view();
        let location = view.layout.resolve_from_cwd(path)?;
        let file = view.open_to_read(&location)?;
        Ok((location.host.unwrap_or_default().to_string_lossy().into(), file))
    }

    /// The real path of a file that the hook may read. A folder is none, as it may have secrets in it.
    pub(in crate::capability) fn readable_file(&mut self, path: &str) -> Result<String, Error> {
        match self.open_to_read(path) {
            Ok((real_path, _)) => Ok(real_path),
            Err(FileError::Io(error)) => Err(Error::Failed(format!("cannot read {path}: {error}"))),
            Err(refused) => Err(self.report(refused)),
        }
    }

    pub(in crate::capability) fn report(&mut self, error: FileError) -> Error {
        match error {
            FileError::Refused(refusal) => self.record(refusal),
            FileError::Io(error) => failed(error),
        }
    }
}
