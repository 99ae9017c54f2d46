//! The built-in lists of paths.

use crate::paths::PathList;

/// Files and folders that hold credentials. Read grants withhold them.
pub fn secret_paths() -> PathList<'static> {
    PathList::parse(include_str!("secret-paths.txt"))
}

/// The settings of agents and of hookcell, which decide what hooks run. Write grants never reach them.
pub fn hook_settings_paths() -> PathList<'static> {
    PathList::parse(include_str!("hook-settings-paths.txt"))
}

/// Other files that a shell, git or an agent runs or obeys. Write grants never reach them.
pub fn start_up_paths() -> PathList<'static> {
    PathList::parse(include_str!("start-up-paths.txt"))
}
