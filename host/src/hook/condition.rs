use std::iter;

use serde::{Deserialize, Serialize};

use super::{Event, text};

pub(super) const BUILT_IN_TOOLS: [&str; 11] =
    ["Bash", "Monitor", "PowerShell", "Read", "Write", "Edit", "NotebookEdit", "Glob", "Grep", "WebFetch", "Agent"];

/// A hook's `if`: a permission rule such as `Bash(git commit*)`.
///
/// It may match too much but must never miss, so it parses no shell. It asks only that each literal word of the
/// rule occurs somewhere in the tool's input, whatever wraps, quotes or separates the words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Condition {
    tool: String,
    pattern: Option<String>,
}

impl Condition {
    pub fn may_match(&self, event: &Event) -> bool {
        let Some(tool) = event.tool_name().filter(|tool| self.covers(tool)) else { return false };
        let Some(pattern) = &self.pattern else { return true };
        // Copilot's editor has a `command` too, which only names the kind of edit.
        let command = event.command().filter(|_| !matches!(&*tool, "Read" | "Write" | "Edit"));
        match (command, event.file_path()) {
            // The escapes of `$'…'` can spell any word.
            (Some(command), _) if command.contains("$'") => true,
            (Some(command), _) => {
                let unquoted = |text: &str| text.replace("\\\n", "").replace(['"', '\'', '\\'], "");
                has_words(&unquoted(&command), &unquoted(pattern.strip_suffix(":*").unwrap_or(pattern)))
            }
            // A search of a folder reaches files that the event does not name.
            _ if tool == "Grep" || tool == "Glob" => true,
            (_, Some(path)) => {
                let before_sets = pattern.split(['[', '{']).next().unwrap_or_default();
                let pattern = if before_sets.len() < pattern.len() { &format!("{before_sets}*") } else { pattern };
                let names = pattern.split('/').filter(|name| !matches!(*name, "~" | "." | ".."));
                let path = format!("{}/{path}", event.text(&["cwd"]).unwrap_or_default());
                has_words(&path.replace('\\', ""), &names.collect::<Vec<_>>().join(" ").replace('\\', ""))
            }
            _ => has_words(&event.field(&["tool_input"]).unwrap_or_default(), pattern.trim_start_matches("domain:")),
        }
    }

    fn covers(&self, tool: &str) -> bool {
        match self.tool.as_str() {
            "Bash" => matches!(tool, "Bash" | "Monitor"),
            "Edit" => matches!(tool, "Edit" | "Write" | "NotebookEdit"),
            "Read" => matches!(tool, "Read" | "Grep" | "Glob"),
            "Task" => tool == "Agent",
            name => match name.strip_suffix('*') {
                Some(prefix) => tool.starts_with(prefix),
                None => tool.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with("__")),
            },
        }
    }
}

/// Whether each literal piece of `pattern` is in `text`, at a word's edge wherever no wildcard touches it.
fn has_words(text: &str, pattern: &str) -> bool {
    // Which small form Σ takes would depend on where a wildcard cuts the word.
    let [text, pattern] = [text, pattern].map(|it| it.to_lowercase().replace('ς', "σ"));
    pattern.split_whitespace().all(|word| {
        let last = word.matches(['*', '?']).count();
        word.split(['*', '?']).enumerate().filter(|(_, piece)| !piece.is_empty()).all(|(place, piece)| {
            let starts_word = place == 0 && piece.starts_with(char::is_alphanumeric);
            let ends_word = place == last && piece.ends_with(char::is_alphanumeric);
            // Not `match_indices`, which would skip the `00` that ends `1000`.
            let find_from = |from: usize| Some(from + text[from..].find(piece)?);
            iter::successors(find_from(0), |&at| find_from(text.ceil_char_boundary(at + 1))).any(|at| {
                let runs_on = starts_word && text[..at].ends_with(char::is_alphanumeric)
                    || ends_word && text[at + piece.len()..].starts_with(char::is_alphanumeric);
                !runs_on
            })
        })
    })
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(rule: String) -> Result<Self, String> {
        let malformed = || format!("`{rule}` is not a rule; write a tool and a pattern, as in `Bash(git commit*)`");
        let (tool, pattern) = match rule.trim().split_once('(') {
            Some((tool, rest)) => (tool, Some(rest.strip_suffix(')').ok_or_else(malformed)?)),
            None => (rule.trim(), None),
        };
        if tool.is_empty() || !tool.chars().all(|c| c.is_ascii_alphanumeric() || "_-*".contains(c)) {
            return Err(malformed());
        }
        if BUILT_IN_TOOLS.iter().any(|next| rule.replace(' ', "").contains(&format!(")|{next}("))) {
            return Err(format!("`{rule}` is several rules; `if` takes one, so give each its own hook"));
        }
        match text::closest(tool, BUILT_IN_TOOLS) {
            Some(known) if known != tool && tool != "Task" => {
                Err(format!("unknown tool `{tool}`; did you mean `{known}`?"))
            }
            _ => Ok(Self { tool: tool.into(), pattern: pattern.map(String::from) }),
        }
    }
}

impl From<Condition> for String {
    fn from(Condition { tool, pattern }: Condition) -> Self {
        pattern.map_or_else(|| tool.clone(), |pattern| format!("{tool}({pattern})"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn may_match(rule: &str, tool: &str, key: &str, value: &str) -> bool {
        let event = serde_json::json!({ "cwd": "/p", "tool_name": tool, "tool_input": { key: value } });
        Condition::try_from(rule.to_string()).unwrap().may_match(&Event::parse(event.to_string().into()).unwrap())
    }

    #[test]
    fn never_misses_a_command() {
        for command in [
            "git commit",
            "cd x && git commit -m y",
            "A=1 /usr/bin/git  -C x 'commit'",
            "echo $(g\\it com\\\nmit)",
            "bash -c \"git commit\"",
            "c=commit; git $c",
            "git $'\\x63ommit'",
        ] {
            assert!(may_match("Bash(git commit*)", "Bash", "command", command), "{command}");
            assert!(may_match("Bash(git commit:*)", "Monitor", "command", command), "{command}");
        }
    }

    #[test]
    fn a_wildcard_may_cut_a_word_anywhere() {
        assert!(may_match("Bash(kill *00)", "Bash", "command", "kill 1000"));
        assert!(may_match("Edit(ΟΔΟΣ*)", "Edit", "file_path", "ΟΔΟΣΤΡΩΜΑ.md"));
    }

    #[test]
    fn skips_other_commands_and_tools() {
        assert!(!may_match("Bash(git commit*)", "Bash", "command", "git status"));
        assert!(!may_match("Bash(rm *)", "Bash", "command", "npm run format"));
        assert!(!may_match("Bash", "Write", "file_path", "/p/a"));
    }

    #[test]
    fn matches_paths_and_domains() {
        assert!(may_match("Edit(./src/**/*.ts)", "Write", "file_path", "/p/src/a.ts"));
        assert!(may_match("Edit(*.{js,ts})", "Edit", "file_path", "/p/a.ts"));
        assert!(may_match(r"Edit(app/\(auth\)/\[id\]/*)", "Edit", "file_path", "/p/app/(auth)/[id]/page.tsx"));
        assert!(may_match(r"Edit(a\\b.ts)", "Edit", "file_path", r"/p/a\b.ts"));
        assert!(!may_match("Edit(*.ts)", "Edit", "file_path", "/p/a.tsx"));
        assert!(may_match("WebFetch(domain:example.com)", "WebFetch", "url", "https://Example.com/a"));
        assert!(may_match("mcp__notes", "mcp__notes__add", "text", ""));
    }

    #[test]
    fn refuses_malformed_rules() {
        for rule in ["", "git commit*", "Bash(git", "bash(git *)", "(x)", "Bash(a)|Edit(b)"] {
            assert!(Condition::try_from(rule.to_string()).is_err(), "{rule}");
        }
    }
}
