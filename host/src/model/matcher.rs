use hookcell_tools::{self as tools, Likeness};
use serde::{Deserialize, Serialize};

use super::event::Event;

/// Picks events by their tool or other subject, with the same syntax and meaning as in Claude Code's settings.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Matcher {
    text: String,
    pattern: Pattern,
}

#[derive(Clone, Debug)]
enum Pattern {
    Names,
    Regex(regex_lite::Regex),
    /// For look-around, as in `^(?!Bash)`. This engine is too slow to start for the rest.
    FancyRegex(Box<fancy_regex::Regex>),
}

impl Matcher {
    pub fn matches(&self, event: &Event) -> bool {
        let Some(field) = event.kind().subject else { return true };
        let Some(subject) = event.text(&[field]) else { return true };
        match field {
            "tool_name" => tools::names_for(&subject, Likeness::SameTool).any(|name| self.matches_name(name)),
            "file_path" => {
                let file_name = subject.rsplit('/').next().unwrap_or_default();
                self.matches_name(&subject) || self.matches_name(file_name)
            }
            _ => self.matches_name(&subject),
        }
    }

    fn matches_name(&self, name: &str) -> bool {
        match &self.pattern {
            Pattern::Regex(regex) => regex.is_match(name),
            // If it gives up backtracking, the hook runs.
            Pattern::FancyRegex(regex) => regex.is_match(name).unwrap_or(true),
            Pattern::Names => {
                matches!(self.text.trim(), "" | "*") || self.text.split(['|', ',']).any(|one| one.trim() == name)
            }
        }
    }
}

impl TryFrom<String> for Matcher {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        // The agent accepts a tool's name in the wrong case, and the hook then quietly guards nothing.
        for name in text.split(['|', ',']).map(|name| name.trim_matches(' ')) {
            if let Some(tool) = tools::BUILT_IN.iter().find(|&&it| it != name && it.eq_ignore_ascii_case(name.trim())) {
                return Err(format!("{name:?} matches no tool; write `{tool}`, or `^{name}$` if just that is meant"));
            }
        }
        if text == "*" || text.chars().all(|c| c.is_ascii_alphanumeric() || "_- ,|".contains(c)) {
            return Ok(Self { text, pattern: Pattern::Names });
        }
        // A permission rule such as `Bash(rm *)` is a valid regular expression, but would never match what its author meant.
        if let Some((tool, rest)) = text.split_once('(')
            && ["Bash", "Read", "Write", "Edit", "WebFetch"].contains(&tool)
            && !rest.ends_with('?')
        {
            return Err(format!("a matcher sees only the tool's name; write `if = {text:?}` instead"));
        }
        if let Ok(regex) = regex_lite::Regex::new(&text) {
            return Ok(Self { text, pattern: Pattern::Regex(regex) });
        }
        match fancy_regex::Regex::new(&text) {
            Ok(regex) => Ok(Self { text, pattern: Pattern::FancyRegex(regex.into()) }),
            Err(error) => {
                Err(format!("`{text}` is neither names, as in `Write|Edit`, nor a regular expression: {error}"))
            }
        }
    }
}

impl From<Matcher> for String {
    fn from(matcher: Matcher) -> Self {
        matcher.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(matcher: &str, tool: &str) -> bool {
        let event = Event::parse(format!(r#"{{"hook_event_name":"PreToolUse","tool_name":"{tool}"}}"#).into()).unwrap();
        Matcher::try_from(matcher.to_string()).unwrap().matches(&event)
    }

    #[test]
    fn agrees_with_the_agent() {
        for matcher in ["", "*", "Bash", "Edit|Bash", "Edit, Bash", "as+h", "^(?!Read)"] {
            assert!(matches(matcher, "Bash"), "{matcher}");
        }
        for matcher in ["^bash$", "Bas", "Edit|Write", "^(?!Bash)"] {
            assert!(!matches(matcher, "Bash"), "{matcher}");
        }
        assert!(matches("Bash", "Monitor") && matches("Task", "Agent"));
        assert!(!matches("Bash", "PowerShell") && !matches("Edit", "MultiEdit") && !matches("Read", "Grep"));
        assert!(matches("mcp__notes__.*", "mcp__notes__add") && !matches("mcp__notes", "mcp__notes__add"));
    }

    #[test]
    fn refuses_what_could_never_match() {
        assert!(Matcher::try_from("Bash(touch *)".to_string()).unwrap_err().contains("if = "));
        for slip in ["bash", "Edit | BASH", "Edit|\u{a0}Bash"] {
            assert!(Matcher::try_from(slip.to_string()).unwrap_err().contains("write `Bash`"), "{slip}");
        }
        assert!(Matcher::try_from("Edit|(".to_string()).is_err());
    }
}
