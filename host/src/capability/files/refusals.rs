//! What the user is told of an access that was refused, with the line of config that would allow it.

use std::path::Path;

use super::error::{FileError, refusal};
use super::layout::Location;
use super::view::View;
use crate::model::{Refusal, Refused, Size, paths, text};

impl View {
    pub(super) fn lacks_grant(&self, access: Refused, location: &Location) -> FileError {
        let path = &location.path;
        let is_known = path.starts_with(&self.layout.root) || path.starts_with(&self.layout.home);
        if self.layout.escaping.iter().any(|granted| path.starts_with(granted)) {
            return refusal(access, location, "it is granted, but is a link that leads out of the project");
        }
        let line = if path.starts_with("/state") || path.starts_with("/tmp") && !is_known {
            "state = true".into()
        } else if self.call.event.text(&["transcript_path"]).is_some_and(|transcript| *path == *transcript) {
            "transcript = true".into()
        } else if access == Refused::Write {
            // A name with an extension is taken for a file, whose folder is what can be granted.
            self.grant_line("write", path.extension().and(path.parent()).unwrap_or(path))
        } else {
            self.grant_line("read", path)
        };
        FileError::Refused(Refusal::for_want_of(&line, &self.call.hook, access, path.as_path()))
    }

    pub(super) fn withheld(&self, location: &Location) -> FileError {
        let line = self.grant_line("read", &location.path);
        let refusal = Refusal::for_want_of(&line, &self.call.hook, Refused::Read, location.path.as_path());
        FileError::Refused(refusal.because("it is withheld as a secret"))
    }

    /// Why a write found no room.
    pub fn quota_refusal(&self) -> Option<Refusal> {
        let quotas = [&self.granted_quota, &self.private_quota];
        if quotas.iter().any(|quota| quota.was_exceeded()) {
            let advice = format!("to allow it, raise `limits.disk` of [hooks.{}]", self.call.hook.name);
            return Some(Refusal::new(Refused::Write, format!("more than {}", Size(self.call.budget.disk)), advice));
        }
        let fault = quotas.iter().find_map(|quota| quota.disk_fault())?;
        Some(Refusal::new(Refused::Write, "to the disk", fault))
    }

    /// Many scripts look for a `.env` in each folder above them. Where there is none, they have lacked nothing.
    pub(super) fn is_missing_dotenv(&self, path: &Path) -> bool {
        let (Some(script), Some(folder)) = (self.call.hook.script(), path.parent()) else { return false };
        let is_above_script = script.path.starts_with(folder) && folder.starts_with(&self.layout.home);
        path.ends_with(".env")
            && (is_above_script || self.layout.root.starts_with(folder) || self.layout.home.starts_with(folder))
            && path.symlink_metadata().is_err()
    }

    fn grant_line(&self, key: &str, path: &Path) -> String {
        format!("{key} = [{}]", text::quoted(&paths::written(path, &self.layout.root, &self.layout.home)))
    }
}
