//! The `transcript` grant: this session's file and no other. Plain programs open it at its real path.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek, SeekFrom};

use super::bindings::hookcell::plugin::transcript;
use super::files::FileError;
use super::{Error, HostState, failed};
use crate::model::Refused;

impl HostState {
    fn transcript(&mut self) -> Result<Option<File>, Error> {
        if !self.call.hook.grants.transcript {
            return Err(self.lacks_grant(Refused::Transcript, "the transcript", "transcript = true"));
        }
        let Some(path) = self.call.granted_transcript() else { return Ok(None) };
        match self.open_to_read(&path) {
            Ok((_, file)) => Ok(Some(file)),
            Err(FileError::Io(error)) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(self.report(error)),
        }
    }
}

impl transcript::Host for HostState {
    fn size(&mut self) -> Result<u64, Error> {
        self.transcript()?.map_or(Ok(0), |file| file.metadata().map(|metadata| metadata.len()).map_err(failed))
    }

    fn read(&mut self, offset: u64, length: u32) -> Result<Vec<u8>, Error> {
        let Some(mut file) = self.transcript()? else { return Ok(Vec::new()) };
        let mut bytes = vec![0; self.call.budget.output.min(length as usize)];
        let count = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read(&mut bytes)).map_err(failed)?;
        bytes.truncate(count);
        Ok(bytes)
    }
}
