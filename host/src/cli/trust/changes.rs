//! What a project's hooks would become, for the person who is to approve them.

use std::fmt::Write;
use std::path::Path;

use similar::{ChangeTag, TextDiff};

use super::secrets::hidden;
use crate::cli::describe::{self, shown};
use crate::cli::terminal::{BAD, BOLD, DIM, GOOD, WARN};
use crate::model::{Hook, text};

pub fn in_words(old: &[Hook], new: &[Hook]) -> String {
    let mut words = String::new();
    for hook in new {
        let _ = match old.iter().find(|before| before.name == hook.name) {
            None => writeln!(words, "{GOOD}New:{GOOD:#} {}\n", describe::hook(hook)),
            Some(before) if all_about(before) == all_about(hook) => continue,
            Some(before) => {
                let newly = describe::field("Newly", describe::gained(before, hook));
                writeln!(words, "{WARN}Changed:{WARN:#} {}\n{newly}", describe::hook(hook))
            }
        };
    }
    for hook in old.iter().filter(|before| new.iter().all(|hook| hook.name != before.name)) {
        let _ = writeln!(words, "{BAD}Removed:{BAD:#} {} no longer runs", hook.name);
    }
    if words.is_empty() { "No hook changes.".into() } else { hidden(&words) }
}

fn all_about(hook: &Hook) -> impl PartialEq {
    (describe::json(hook), &hook.source, &hook.config, &hook.args, &hook.vars, &hook.reason, hook.once, hook.background)
}

/// A unified diff in which nothing can hide or act on the terminal. A line whose credential changed shows as changed.
pub fn diff(path: &Path, old: &str, new: &str) -> String {
    let files = [old, new].map(text::without_bom);
    let [old, new] = files.map(|file| file.lines().collect::<Vec<_>>());
    let [old_shown, new_shown] = files.map(|file| hidden(file).lines().map(shown).collect::<Vec<_>>());
    let mut lines = format!("{BOLD}{}{BOLD:#}\n", shown(&path.to_string_lossy()));
    let diff = TextDiff::from_slices(&old, &new);
    for hunk in diff.unified_diff().iter_hunks() {
        let _ = writeln!(lines, "{DIM}{}{DIM:#}", hunk.header());
        for change in hunk.iter_changes() {
            let style = match change.tag() {
                ChangeTag::Insert => GOOD,
                ChangeTag::Delete => BAD,
                ChangeTag::Equal => DIM,
            };
            let line = match change.new_index() {
                Some(index) => &new_shown[index],
                None => &old_shown[change.old_index().unwrap_or_default()],
            };
            let _ = writeln!(lines, "{style}{}{line}{style:#}", change.tag());
        }
    }
    lines
}
