//! Turns each change of a patch into a tool call.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::format::{Action, BEGIN, END, FileChange, parse};
use crate::agent::draft::{Draft, absolute};
use crate::agent::raw_object::RawObject;

/// Adds the calls for a tool's input that is a patch.
pub fn add(draft: &mut Draft, text: &str) -> Result<()> {
    let start = text.find(BEGIN).with_context(|| format!("the patch cannot be judged: it has no `{BEGIN}`"))?;
    let (changes, rest) = parse(&text[start..])?;
    ensure!(!rest.contains("*** "), "the patch cannot be judged: it goes on after `{END}`");
    add_changes(draft, &changes, &draft.cwd())
}

pub fn add_changes(draft: &mut Draft, changes: &[FileChange], folder: &Path) -> Result<()> {
    draft.keys = None;
    for FileChange { action, path, moved_to, old, new } in changes {
        let (path, moved_to) = (absolute(path, folder), moved_to.map(|path| absolute(path, folder)));
        let file = RawObject::default().with("file_path", moved_to.as_ref().unwrap_or(&path));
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
        draft.add("Write", RawObject::default().with("file_path", path).with("content", ""))?;
    }
    let words = [if moved_to.is_some() { "mv" } else { "rm" }, path].into_iter().chain(moved_to);
    draft.add("Bash", RawObject::default().with("command", shlex::try_join(words)?))
}
