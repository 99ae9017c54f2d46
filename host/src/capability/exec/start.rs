//! Where a program starts, and with what.

use std::path::PathBuf;

use super::variables::VariableChange;
use crate::capability::bindings::hookcell::plugin::exec::Options;
use crate::capability::{Error, HostState};
use crate::model::{Refused, paths, text};
use crate::store::files::real_path;

/// A plugin's options, with the folder checked.
pub struct Start {
    pub stdin: Vec<u8>,
    pub folder: PathBuf,
    pub variables: Vec<VariableChange>,
}

impl HostState {
    pub(super) fn prepare_start(&mut self, Options { stdin, folder, variables }: Options) -> Result<Start, Error> {
        let folder = match folder {
            Some(chosen) => self.checked_folder(&chosen)?,
            None => self.call.environment.cwd.clone(),
        };
        if self.call.environment.outside.has_real_programs() && !folder.is_dir() {
            return Err(Error::Failed(format!("cannot start a program in {}: it is no folder", folder.display())));
        }
        Ok(Start { stdin, folder, variables })
    }

    fn checked_folder(&mut self, chosen: &str) -> Result<PathBuf, Error> {
        let environment = self.call.environment.clone();
        let written = paths::absolute(chosen, &environment.cwd, &environment.folders.home);
        let (named, root, cwd) = (paths::normal(&written), real_path(&environment.root), real_path(&environment.cwd));
        if named == environment.cwd || named == cwd {
            return Ok(cwd);
        }
        // Even looking at a path can leak its text, so only one in the project has its links followed here.
        if named.starts_with(&environment.root) || named.starts_with(&root) {
            let real = real_path(&named);
            if real.starts_with(&root) {
                return Ok(real);
            }
        }
        self.granted_path(&written.to_string_lossy()).ok_or_else(|| {
            let line = format!("read = [{}]", text::quoted(&named.to_string_lossy()));
            self.lacks_grant(Refused::Exec, format!("a program in {}", named.display()), &line)
        })
    }
}
