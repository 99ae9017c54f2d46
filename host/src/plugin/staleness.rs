//! Notices when a file is no longer the one that a plugin was built from, or that was approved.

use std::fs;
use std::path::Path;

use super::{MAX_PLUGIN_BYTES, Plugins, shelf};
use crate::model::{Digest, Hook, Script, ScriptLanguage, Source};
use crate::store::{Stamp, files};

/// That a hook runs an older version of its script.
pub struct Staleness {
    pub finding: String,
    pub remedy: String,
}

impl Plugins<'_> {
    pub fn staleness(&self, hook: &Hook) -> Option<Staleness> {
        // A plugin from elsewhere names its author's files.
        let (Source::File(plugin), Ok(built), Some(script)) = (&hook.source, &hook.plugin, hook.script()) else {
            return None;
        };
        let edited = self.edited_file(script, &built.digest)?;
        let quoted = |path: &Path| shlex::try_quote(&path.to_string_lossy()).unwrap_or_default().into_owned();
        let build = format!("hookcell build {} -o {}", quoted(&script.path), quoted(plugin));
        let remedy = if plugin.starts_with(self.folders.adopted()) {
            "run `hookcell adopt`".into()
        } else if script.language == ScriptLanguage::Bash {
            format!("put `{}` in place of its `plugin`", Script::bash_command(&script.path))
        } else if shelf::find(self.folders, &built.digest).is_some() {
            format!("run `{build} && hookcell update {}`", hook.name)
        } else {
            format!("run `{build}`")
        };
        Some(Staleness {
            finding: format!("{} has changed, and the hook still runs the old version", edited.display()),
            remedy,
        })
    }

    /// Whether the file has other bytes than those `approved`. One that is missing, as a build's output in a new
    /// worktree is, has not changed: it leaves nothing to approve.
    pub fn has_changed(&self, path: &Path, approved: &Digest) -> bool {
        let Ok(metadata) = fs::metadata(path) else { return false };
        Stamp::of([Some(&metadata)]).cached_difference(self.cache, approved, || !has_digest(path, approved))
    }

    /// A file of the script that is not what the plugin holds.
    fn edited_file<'a>(&self, script: &'a Script, plugin: &Digest) -> Option<&'a Path> {
        let found: Vec<_> = script.files.keys().map(|path| fs::metadata(path).ok()).collect();
        // The first file is the script itself. Without it, the plugin is all that there is.
        if found.first().is_none_or(Option::is_none) {
            return None;
        }
        let ensure_unedited = || match script.files.iter().find(|(path, built)| !has_digest(path, built)) {
            Some((edited, _)) => Err(edited.as_path()),
            None => Ok(String::new()),
        };
        let stamp = Stamp::of(found.iter().map(Option::as_ref));
        stamp.cached_text(self.cache, &format!("{}.sources", plugin.short()), ensure_unedited).err()
    }
}

fn has_digest(path: &Path, digest: &Digest) -> bool {
    files::read(path, MAX_PLUGIN_BYTES).is_ok_and(|bytes| Digest::of(&bytes) == *digest)
}
