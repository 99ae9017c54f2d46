//! Entries that an agent loads and then leaves out, by what it keeps beside its hooks.

use std::path::Path;

use serde_json::Value;

use super::{Agent, Registered, SettingsScope};
use crate::model::text;
use crate::store::files;

/// Why an entry does not run, and what the user can do.
pub struct Skip {
    pub cause: &'static str,
    pub fix: &'static str,
}

impl Agent {
    /// `entry` is in `file`, and `settings` are all that the agent loads.
    pub fn skips(
        self,
        home: &Path,
        file: (SettingsScope, &Path),
        entry: &Registered,
        settings: &[&Value],
    ) -> Option<Skip> {
        match self {
            Self::Codex => codex_skips(&self.folder(home).join("config.toml"), file, entry),
            Self::Gemini if self.has_disabled(entry, settings) => Some(Skip {
                cause: "`hooksConfig.disabled` lists it",
                fix: "Start Gemini CLI and enter /hooks enable-all",
            }),
            _ => None,
        }
    }

    /// Whether one of `settings` lists the entry's command as switched off.
    pub fn has_disabled(self, entry: &Registered, settings: &[&Value]) -> bool {
        let mut listed = settings.iter().filter_map(|json| json["hooksConfig"]["disabled"].as_array()).flatten();
        self == Self::Gemini && listed.any(|command| *command == *entry.command)
    }

    /// What Codex noted when the user last reviewed the entry at this place. A new review of a changed entry differs.
    pub fn review_of(self, home: &Path, file: &Path, entry: &Registered) -> Option<String> {
        if self != Self::Codex {
            return None;
        }
        let config = read_codex_config(&self.folder(home).join("config.toml"))?;
        codex_state(&config, file, entry)?["trusted_hash"].as_str().map(String::from)
    }
}

/// A review is tied to a hash of Codex's own making, so an entry that has changed since is not found here.
fn codex_skips(config: &Path, (scope, path): (SettingsScope, &Path), entry: &Registered) -> Option<Skip> {
    let config = read_codex_config(config)?;
    if config["features"]["hooks"] == false {
        return Some(Skip { cause: "its hooks feature is off", fix: "codex features enable hooks" });
    }
    let state = codex_state(&config, path, entry)?;
    let runs = scope == SettingsScope::Managed || state["trusted_hash"].is_string() && state["enabled"] != false;
    (!runs).then_some(Skip {
        cause: "it is not reviewed, or is switched off",
        fix: "Start Codex, enter /hooks and trust hookcell's entries",
    })
}

fn read_codex_config(path: &Path) -> Option<Value> {
    let config = files::read_text(path).ok()?.unwrap_or_default();
    toml::from_str(text::without_bom(&config)).ok()
}

fn codex_state<'a>(config: &'a Value, file: &Path, entry: &Registered) -> Option<&'a Value> {
    // From `/hooks/PreToolUse/0/hooks/1` to `pre_tool_use:0:1`.
    let place = entry.pointer.strip_prefix("/hooks/")?.replace("/hooks/", ":").replace('/', ":");
    let words: String = place.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c])).collect();
    Some(&config["hooks"]["state"][format!("{}:{}", file.display(), words.trim_start_matches('_').to_lowercase())])
}
