use hookcell_tools::{self as tools, Likeness};
use serde::{Deserialize, Serialize};

use super::event::Event;
use super::text;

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
        let Some(tool) = event.tool_name() else { return false };
        if !tools::rule_covers(&self.tool, &tool, Likeness::SamePermission) {
            return false;
        }
        let Some(pattern) = &self.pattern else { return true };
        // Copilot's editor has a `command` too, which only names the kind of edit.
        let is_file_tool = matches!(&*tool, "Read" | "Write" | "Edit");
        if !is_file_tool && let Some(command) = event.command() {
            return may_match_command(pattern, &command);
        }
        // A search of a folder reaches files that the event does not name.
        if tool == "Grep" || tool == "Glob" {
            return true;
        }
        match event.file_path() {
            Some(path) => may_match_path(pattern, &format!("{}/{path}", event.text(&["cwd"]).unwrap_or_default())),
            None => {
                let pattern = hookcell_glob::widen(pattern.trim_start_matches("domain:"));
                has_words(&event.field(&["tool_input"]).unwrap_or_default(), &pattern)
            }
        }
    }
}

fn may_match_command(pattern: &str, command: &str) -> bool {
    // The escapes of `$'…'` can spell any word.
    if command.contains("$'") {
        return true;
    }
    let unquoted = |text: &str| text.replace("\\\n", "").replace(['"', '\'', '\\'], "");
    let pattern = unquoted(pattern.strip_suffix(":*").unwrap_or(pattern));
    has_words(&unquoted(command), &hookcell_glob::widen(&pattern))
}

fn may_match_path(pattern: &str, path: &str) -> bool {
    // The agent's rules also have escapes and `{a,b}`, which our globs lack. Both become wildcards.
    let mut pattern = hookcell_glob::widen(&pattern.replace("\\[", "?").replace("\\]", "?"));
    if let Some(brace) = pattern.find('{') {
        pattern.replace_range(brace.., "*");
    }
    let names: Vec<_> = pattern.split('/').filter(|name| !matches!(*name, "~" | "." | "..")).collect();
    has_words(&path.replace('\\', ""), &names.join(" ").replace('\\', ""))
}

/// Whether each piece between the stars and blanks of `pattern` is in `text`, in any order and case.
fn has_words(text: &str, pattern: &str) -> bool {
    // Which small form Σ takes would depend on where a wildcard cuts the word.
    let [text, pattern] = [text, pattern].map(|it| it.to_lowercase().replace('ς', "σ"));
    pattern.split_whitespace().all(|word| {
        let stars = word.matches('*').count();
        word.split('*').enumerate().all(|(index, piece)| {
            let starts_word = index == 0 && piece.starts_with(char::is_alphanumeric);
            let ends_word = index == stars && piece.ends_with(char::is_alphanumeric);
            Piece { text: piece, starts_word, ends_word }.is_in(&text)
        })
    })
}

/// Literal text of a pattern. Where no wildcard touches it, it must lie at the edge of a word.
struct Piece<'a> {
    text: &'a str,
    starts_word: bool,
    ends_word: bool,
}

impl Piece<'_> {
    fn is_in(&self, text: &str) -> bool {
        // Not `match_indices`, which skips overlapping matches, such as the `00` that ends `1000`.
        let mut from = 0;
        while let Some(offset) = text[from..].find(self.text) {
            let start = from + offset;
            let starts_inside = self.starts_word && text[..start].ends_with(char::is_alphanumeric);
            let ends_inside = self.ends_word && text[start + self.text.len()..].starts_with(char::is_alphanumeric);
            if !starts_inside && !ends_inside {
                return true;
            }
            from = text.ceil_char_boundary(start + 1);
        }
        false
    }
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
        if tools::BUILT_IN.iter().any(|next| rule.replace(' ', "").contains(&format!(")|{next}("))) {
            return Err(format!("`{rule}` is several rules; `if` takes one, so give each its own hook"));
        }
        match text::closest(tool, tools::BUILT_IN) {
            Some(known) if known != tool && !tools::is_in_table(tool) => {
                Err(format!("unknown tool `{tool}`; did you mean `{known}`?"))
            }
            _ => Ok(Self { tool: tool.into(), pattern: pattern.map(String::from) }),
        }
    }
}

impl From<Condition> for String {
    fn from(Condition { tool, pattern }: Condition) -> Self {
        match pattern {
            Some(pattern) => format!("{tool}({pattern})"),
            None => tool,
        }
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
    fn reaches_each_tool_that_does_the_same() {
        assert!(may_match("Bash(git *)", "PowerShell", "command", "git status"));
        assert!(may_match("Edit(*.ts)", "MultiEdit", "file_path", "/p/a.ts"));
        assert!(may_match("Task", "Agent", "prompt", ""));
    }

    #[test]
    fn a_set_is_a_wildcard() {
        assert!(may_match("Edit([a-c]/x.ts)", "Edit", "file_path", "/p/b/x.ts"));
        assert!(!may_match("Edit([a-c]/x.ts)", "Edit", "file_path", "/p/b/y.rs"));
        assert!(
            may_match("Bash(ls [ab])", "Bash", "command", "ls a")
                && may_match("Bash([ -f *)", "Bash", "command", "[ -f a ]")
        );
    }

    #[test]
    fn refuses_malformed_rules() {
        for rule in ["", "git commit*", "Bash(git", "bash(git *)", "(x)", "Bash(a)|Edit(b)"] {
            assert!(Condition::try_from(rule.to_string()).is_err(), "{rule}");
        }
    }
}
