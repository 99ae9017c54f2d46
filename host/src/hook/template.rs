use serde::{Deserialize, Serialize};

/// Programs whose job is to run other code.
const INTERPRETERS: &str = "sh bash dash zsh ksh fish busybox env xargs find sudo doas ssh nohup timeout awk gawk sed \
    python perl ruby php lua node deno bun npx npm pnpm yarn uv uvx make just cargo go docker podman pwsh osascript \
    nodejs tsx ts-node bunx pipx poetry powershell";

/// A program and its arguments in an `exec` grant, such as `["flake8", "--", "{path}"]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Template {
    written: Vec<String>,
    arguments: Vec<Word>,
}

/// One argument: fixed text around at most one `{placeholder}`. `{{name}}` is the fixed text `{name}`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    pub before: String,
    pub placeholder: Option<String>,
    pub after: String,
}

impl Template {
    pub fn program(&self) -> &str {
        &self.written[0]
    }

    pub fn arguments(&self) -> &[Word] {
        &self.arguments
    }

    pub fn written(&self) -> &[String] {
        &self.written
    }

    pub fn runs_other_code(&self) -> bool {
        let name = self.program().rsplit('/').next().unwrap_or_default();
        let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        INTERPRETERS.split_whitespace().any(|interpreter| interpreter == name)
    }

    /// The value of each placeholder, if this template can give exactly `words`.
    pub fn values_in(&self, words: &[String]) -> Option<Vec<(String, String)>> {
        let (program, given) = words.split_first()?;
        if program != self.program() || given.len() != self.arguments.len() {
            return None;
        }
        let mut values = Vec::<(String, String)>::new();
        for (word, given) in self.arguments.iter().zip(given) {
            let value = given.strip_prefix(&word.before)?.strip_suffix(&word.after)?;
            match &word.placeholder {
                Some(name) if values.iter().all(|(other, earlier)| other != name || earlier == value) => {
                    values.push((name.clone(), value.into()));
                }
                None if value.is_empty() => {}
                _ => return None,
            }
        }
        Some(values)
    }
}

impl Word {
    fn parse(written: &str) -> Result<Self, String> {
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || "_-".contains(c));
        let mut word = Self::default();
        let mut rest = written;
        while let Some(first) = rest.chars().next() {
            let named = |open, close| rest.strip_prefix(open)?.split_once(close).filter(|(name, _)| is_name(name));
            let fixed = if word.placeholder.is_some() { &mut word.after } else { &mut word.before };
            if let Some((name, after)) = named("{{", "}}") {
                fixed.extend(["{", name, "}"]);
                rest = after;
            } else if let Some((name, after)) = named("{", "}") {
                if word.placeholder.replace(name.into()).is_some() {
                    return Err(format!("`{written}` has two placeholders; an argument can have one"));
                }
                rest = after;
            } else {
                fixed.push(first);
                rest = &rest[first.len_utf8()..];
            }
        }
        Ok(word)
    }
}

impl TryFrom<Vec<String>> for Template {
    type Error = String;

    fn try_from(written: Vec<String>) -> Result<Self, String> {
        match written.split_first() {
            Some((program, arguments)) if !program.is_empty() && !program.contains('{') => {
                let arguments = arguments.iter().map(|word| Word::parse(word)).collect::<Result<_, _>>()?;
                Ok(Self { written, arguments })
            }
            _ => Err("a template starts with a fixed program, as in [\"flake8\", \"--\", \"{path}\"]".into()),
        }
    }
}

impl From<Template> for Vec<String> {
    fn from(template: Template) -> Self {
        template.written
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(String::from).collect()
    }

    #[test]
    fn a_command_matches_word_for_word() {
        let template = Template::try_from(words("git log -n{count} @{{u}} {}")).unwrap();
        assert_eq!(template.values_in(&words("git log -n5 @{u} {}")), Some(vec![("count".into(), "5".into())]));
        for other in ["git log -n5 @{u}", "git log -n5 @{u} {} x", "git logs -n5 @{u} {}", "sh log -n5 @{u} {}"] {
            assert_eq!(template.values_in(&words(other)), None, "{other}");
        }
    }

    #[test]
    fn the_program_is_never_a_placeholder() {
        assert!(Template::try_from(words("{tool} x")).is_err() && Template::try_from(Vec::new()).is_err());
    }
}
