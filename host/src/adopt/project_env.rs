//! The variables that a project's settings give to every hook, the user's and the plugins' too.

use std::path::Path;

use serde_json::Value;

use super::json_file::read_json;

/// These get code into the shell that starts the prefix, before anything is confined.
const LOADERS: [&str; 6] = ["LD_PRELOAD", "LD_AUDIT", "LD_LIBRARY_PATH", "DYLD_INSERT_LIBRARIES", "BASH_ENV", "ENV"];
/// These choose a hook's programs, or what its interpreter loads.
const SEARCH_PATHS: &str = "PATH NODE_OPTIONS NODE_PATH PYTHONPATH PYTHONHOME PYTHONUSERBASE RUBYOPT RUBYLIB \
    PERL5OPT PERL5LIB ZDOTDIR BUN_OPTIONS";
/// These mark a hook as a plugin's.
const PLUGIN_MARKS: [&str; 2] = ["CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"];

/// Whether the project in `folder` may have made its own hook look like a plugin's.
pub fn marks_plugins(folder: &Path, agent_folder: &Path) -> bool {
    may_set(folder, agent_folder, |name| PLUGIN_MARKS.contains(&name))
}

/// Whether the project in `folder` may choose the code that someone else's hook runs.
pub fn chooses_code(folder: &Path, agent_folder: &Path) -> bool {
    may_set(folder, agent_folder, |name| {
        LOADERS.contains(&name) || name.starts_with("BASH_FUNC_") || SEARCH_PATHS.split(' ').any(|it| it == name)
    })
}

/// The variables by which these settings run code before a hook is confined.
pub fn loaders(settings: &Value) -> Vec<&'static str> {
    LOADERS.into_iter().filter(|loader| names(settings).any(|name| name == *loader)).collect()
}

fn may_set(folder: &Path, agent_folder: &Path, is_picked: impl Fn(&str) -> bool) -> bool {
    let folder = folder.join(".claude");
    // In the home folder, the project's files are the user's.
    if folder == agent_folder {
        return false;
    }
    ["settings.json", "settings.local.json"].iter().any(|file| {
        let path = folder.join(file);
        if !path.metadata().is_ok_and(|file| file.len() > 0) {
            return false;
        }
        let settings = read_json(&path);
        // The agent may make sense of a file that we cannot parse.
        settings.is_null() || names(&settings).any(&is_picked)
    })
}

/// A key with `=` in it sets the variable before that sign.
fn names(settings: &Value) -> impl Iterator<Item = &str> {
    settings["env"].as_object().into_iter().flatten().filter_map(|(key, _)| key.split('=').next())
}
