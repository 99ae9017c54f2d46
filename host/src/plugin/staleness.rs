//! Notices when a script was edited after its plugin was built.

use std::fs;
use std::path::Path;

use super::{MAX_PLUGIN_BYTES, Plugins, is_settled};
use crate::model::{Digest, Hook, Script, ScriptLanguage, Source};
use crate::store::files;

impl Plugins<'_> {
    /// What to tell the user, if the hook runs an older version of its script.
    pub fn staleness(&self, hook: &Hook) -> Option<String> {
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
        } else if self.pinned_path(&built.digest).is_some() {
            format!("run `{build} && hookcell update {}`", hook.name)
        } else {
            format!("run `{build}`")
        };
        Some(format!("{} has changed, and the hook still runs the old version; {remedy}", edited.display()))
    }

    /// A file of the script that is not what the plugin holds. A warm call reads none of them.
    fn edited_file<'a>(&self, script: &'a Script, plugin: &Digest) -> Option<&'a Path> {
        let found: Vec<_> = script.files.keys().map(|path| fs::metadata(path).ok()).collect();
        // With no script here, the plugin is all that there is.
        found.first()?.as_ref()?;
        let stamps: String = found.iter().map(|file| file.as_ref().map_or("\n".into(), files::stamp)).collect();
        let entry = format!("{}.sources", plugin.short());
        if self.cache.and_then(|cache| fs::read_to_string(cache.get(&entry)?).ok()).is_some_and(|it| it == stamps) {
            return None;
        }
        let settled = found.iter().flatten().all(is_settled);
        let is_same = |path, built| files::read(path, MAX_PLUGIN_BYTES).is_ok_and(|bytes| Digest::of(&bytes) == built);
        let edited = script.files.iter().find(|(path, built)| !is_same(path, (*built).clone()));
        if let Some(cache) = self.cache.filter(|_| settled && edited.is_none()) {
            // Without the record, the next call only reads the files again.
            let _ = cache.put(&entry, stamps.as_bytes());
        }
        edited.map(|(path, _)| path.as_path())
    }
}
