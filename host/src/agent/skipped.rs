//! Entries that an agent loads and then leaves out, by what it keeps beside its hooks.

use std::path::Path;

use serde_json::Value;

use super::{Agent, Registered, Scope};
use crate::hook::text;
use crate::store::files;

/// Why an entry does not run, and what the user can do.
pub struct Skip {
    pub cause: &'static str,
    pub fix: &'static str,
}

impl Agent {
    /// `entry` is in `file`, and `settings` are all that the agent loads.
    pub fn skips(self, home: &Path, file: (Scope, &Path), entry: &Registered, settings: &[&Value]) -> Option<Skip> {
        let is_listed = |json: &&Value| {
            json["hooksConfig"]["disabled"].as_array().is_some_and(|list| list.contains(&entry.command.as_str().into()))
        };
        match self {
            Self::Codex => codex_skips(&self.folder(home).join("config.toml"), file, entry),
            Self::Gemini if settings.iter().any(is_listed) => Some(Skip {
                cause: "`hooksConfig.disabled` lists it",
                fix: "Start Gemini CLI and enter /hooks enable-all",
            }),
            _ => None,
        }
    }
}

/// A review is tied to a hash of Codex's own making, so an entry that has changed since is not found here.
fn codex_skips(config: &Path, (scope, path): (Scope, &Path), entry: &Registered) -> Option<Skip> {
    let config = files::read_text(config).ok()?.unwrap_or_default();
    let config: Value = toml::from_str(text::without_bom(&config)).ok()?;
    if config["features"]["hooks"] == false {
        return Some(Skip { cause: "its hooks feature is off", fix: "codex features enable hooks" });
    }
    // From `/hooks/PreToolUse/0/hooks/1` to `pre_tool_use:0:1`.
    let place = entry.pointer.strip_prefix("/hooks/")?.replace("/hooks/", ":").replace('/', ":");
    let words: String = place.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c])).collect();
    let key = format!("{}:{}", path.display(), words.trim_start_matches('_').to_lowercase());
    let state = &config["hooks"]["state"][key];
    let runs = scope == Scope::Managed || state["trusted_hash"].is_string() && state["enabled"] != false;
    (!runs).then_some(Skip {
        cause: "it is not reviewed, or is switched off",
        fix: "Start Codex, enter /hooks and trust hookcell's entries",
    })
}
