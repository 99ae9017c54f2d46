//! Reads the text of a patch.

use anyhow::{Result, bail, ensure};

pub const BEGIN: &str = "*** Begin Patch";
pub const END: &str = "*** End Patch";

#[derive(Debug, Default, PartialEq)]
pub struct FileChange<'a> {
    pub action: Action,
    pub path: &'a str,
    pub moved_to: Option<&'a str>,
    /// The lines of all hunks, with their context, before and after.
    pub old: String,
    pub new: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Action {
    Add,
    Delete,
    #[default]
    Update,
}

/// Reads the patch that `text` starts with, and gives the text after it.
pub fn parse(text: &str) -> Result<(Vec<FileChange<'_>>, &str)> {
    let mut changes: Vec<FileChange> = Vec::new();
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
        if let Some(change) = FileChange::from_header(header) {
            changes.push(change);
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

impl<'a> FileChange<'a> {
    fn from_header(header: &'a str) -> Option<Self> {
        let (mark, path) = header.split_once(':')?;
        let action = match mark {
            "*** Add File" => Action::Add,
            "*** Delete File" => Action::Delete,
            "*** Update File" => Action::Update,
            _ => return None,
        };
        Some(Self { action, path: path.trim(), ..Self::default() })
    }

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_indented_header_is_context_in_an_update_and_a_header_elsewhere() {
        let text = "*** Begin Patch\r\n*** Add File: a\n+é\n  *** Update File: b \n@@\n *** Delete File: c\n-x\n*** End Patch'";
        let added = FileChange { action: Action::Add, path: "a", new: "é\n".into(), ..FileChange::default() };
        let context = "*** Delete File: c\n";
        let updated =
            FileChange { path: "b", old: format!("{context}x\n"), new: context.into(), ..FileChange::default() };
        assert_eq!(parse(text).unwrap(), (vec![added, updated], "'"));
    }
}
