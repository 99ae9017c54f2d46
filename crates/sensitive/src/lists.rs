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

#[cfg(test)]
mod tests {
    use super::*;

    /// The host also writes these lists into a Seatbelt profile, and translates only `*`.
    #[test]
    fn the_only_wildcard_in_a_built_in_list_is_a_star() {
        for list in [secret_paths(), hook_settings_paths(), start_up_paths()] {
            assert_eq!(list.patterns().iter().chain(list.exemptions()).find(|line| line.contains(['?', '['])), None);
        }
    }
}
