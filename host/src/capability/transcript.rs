//! The `transcript` grant: this session's file and no other. Plain programs open it at its real path.

use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::fs::FileExt;

use super::bindings::hookcell::plugin::transcript;
use super::files::FileError;
use super::{Call, Error, HostState, failed};
use crate::model::Refused;

/// The transcript that the hook may read.
pub fn granted_path(call: &Call) -> Option<String> {
    let path = call.hook.grants.transcript.then(|| call.event.text(&["transcript_path"]))?;
    path.filter(|path| path.starts_with('/') && (path.ends_with(".jsonl") || path.ends_with(".json")))
}

impl HostState {
    fn transcript(&mut self) -> Result<Option<File>, Error> {
        if !self.call.hook.grants.transcript {
            return Err(self.lacks_grant(Refused::Transcript, "the transcript", "transcript = true"));
        }
        let Some(path) = granted_path(&self.call) else { return Ok(None) };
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
        let Some(file) = self.transcript()? else { return Ok(Vec::new()) };
        let mut bytes = vec![0; self.call.budget.output.min(length as usize)];
        let count = file.read_at(&mut bytes, offset).map_err(failed)?;
        bytes.truncate(count);
        Ok(bytes)
    }
}
