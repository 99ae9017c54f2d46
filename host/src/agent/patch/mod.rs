//! The `apply_patch` format of Codex and Copilot, as the calls that Claude Code would make for each file.

mod shell;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

pub use shell::add_from_command;

use super::draft::{Draft, absolute};
use super::fields::Fields;

const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";

#[derive(Debug, Default, PartialEq)]
struct Change<'a> {
    action: Action,
    path: &'a str,
    moved_to: Option<&'a str>,
    /// The lines of all hunks, with their context, before and after.
    old: String,
    new: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Action {
    Add,
    Delete,
    #[default]
    Update,
}

/// Adds the calls for a tool's input that is a patch.
pub fn add(draft: &mut Draft, text: &str) -> Result<()> {
    let start = text.find(BEGIN).with_context(|| format!("the patch cannot be judged: it has no `{BEGIN}`"))?;
    let (changes, rest) = parse(&text[start..])?;
    ensure!(!rest.contains("*** "), "the patch cannot be judged: it goes on after `{END}`");
    add_changes(draft, &changes, &draft.cwd())
}

/// Reads the patch that `text` starts with, and gives the text after it.
fn parse(text: &str) -> Result<(Vec<Change<'_>>, &str)> {
    let mut changes: Vec<Change> = Vec::new();
    let mut offset = 0;
    for (index, whole) in text.split_inclusive('\n').enumerate() {
        let line = whole.trim_end_matches(['\n', '\r']);
        let action = changes.last().map(|change| change.action);
        // In an update a leading space marks context, and so never a header.
        let header = if action == Some(Action::Update) { line.trim_end() } else { line.trim() };
        if header.starts_with(END) {
            return Ok((changes, &text[offset + line.find(END).unwrap_or_default() + END.len()..]));
        }
        offset += whole.len();
        let actions = [
            ("*** Add File:", Action::Add),
            ("*** Delete File:", Action::Delete),
            ("*** Update File:", Action::Update),
        ];
        if let Some((path, action)) = actions.iter().find_map(|(mark, it)| Some((header.strip_prefix(mark)?, *it))) {
            changes.push(Change { action, path: path.trim(), ..Change::default() });
            continue;
        }
        let is_understood = match changes.last_mut() {
            None => [BEGIN, ""].contains(&header) || header.starts_with("*** Environment ID:"),
            Some(change) => change.take_line(line),
        };
        ensure!(is_understood, "the patch cannot be judged: its line {} is neither a header nor a change", index + 1);
    }
    bail!("the patch cannot be judged: it has no `{END}`")
}

impl<'a> Change<'a> {
    /// Whether the line belongs to this change.
    fn take_line(&mut self, line: &'a str) -> bool {
        let (mark, text) = line.split_at_checked(1).unwrap_or((" ", line));
        match (self.action, mark) {
            (Action::Add | Action::Update, "+") => self.new.extend([text, "\n"]),
            (Action::Update, "-") => self.old.extend([text, "\n"]),
            (Action::Update, " ") if line.is_empty() || line.starts_with(' ') => {
                self.old.extend([text, "\n"]);
                self.new.extend([text, "\n"]);
            }
            (Action::Update, _) => match line.strip_prefix("*** Move to:") {
                Some(path) => return self.moved_to.replace(path.trim()).is_none(),
                None => return line.starts_with("@@") || line.trim_end() == "*** End of File",
            },
            _ => return line.trim().is_empty(),
        }
        true
    }
}

fn add_changes(draft: &mut Draft, changes: &[Change], folder: &Path) -> Result<()> {
    draft.keys = None;
    for Change { action, path, moved_to, old, new } in changes {
        let (path, moved_to) = (absolute(path, folder), moved_to.map(|path| absolute(path, folder)));
        let file = Fields::default().with("file_path", moved_to.as_ref().unwrap_or(&path));
        match action {
            Action::Add => draft.add("Write", file.with("content", new))?,
            Action::Update => draft.add("Edit", file.with("old_string", old).with("new_string", new))?,
            Action::Delete => add_removal(draft, &path, None)?,
        }
        if moved_to.is_some() {
            add_removal(draft, &path, moved_to.as_deref())?;
        }
    }
    Ok(())
}

/// Claude Code deletes and moves through the shell. Beforehand a hook that guards a file's content must hear of it
/// too, so it is also a write of nothing; afterwards there is no file for such a hook to look at.
pub fn add_removal(draft: &mut Draft, path: &str, moved_to: Option<&str>) -> Result<()> {
    draft.keys = None;
    if !draft.name().starts_with("Post") {
        draft.add("Write", Fields::default().with("file_path", path).with("content", ""))?;
    }
    let words = [if moved_to.is_some() { "mv" } else { "rm" }, path].into_iter().chain(moved_to);
    draft.add("Bash", Fields::default().with("command", shlex::try_join(words)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_indented_header_is_context_in_an_update_and_a_header_elsewhere() {
        let text = "*** Begin Patch\r\n*** Add File: a\n+é\n  *** Update File: b \n@@\n *** Delete File: c\n-x\n*** End Patch'";
        let added = Change { action: Action::Add, path: "a", new: "é\n".into(), ..Change::default() };
        let context = "*** Delete File: c\n";
        let updated = Change { path: "b", old: format!("{context}x\n"), new: context.into(), ..Change::default() };
        assert_eq!(parse(text).unwrap(), (vec![added, updated], "'"));
    }
}
