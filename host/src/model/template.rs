use std::collections::HashMap;
use std::{fmt, iter};

use serde::{Deserialize, Serialize};

const LIST_MARK: &str = "...";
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
    pub placeholder: Option<Placeholder>,
    pub after: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placeholder {
    pub name: String,
    /// Written `{name...}`, it takes one value or more, and its word is repeated for each.
    pub is_list: bool,
}

/// A template's word, and the value for its placeholder if it has one.
#[derive(Debug)]
pub struct Filled<'a> {
    pub word: &'a Word,
    pub value: String,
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

    /// The word that each of `count` arguments comes from, if the template can give that many.
    pub fn words_for(&self, count: usize) -> Option<Vec<&Word>> {
        let repeats = count.checked_sub(self.arguments.len())?;
        let times = |word: &Word| if word.is_list() { 1 + repeats } else { 1 };
        let words: Vec<_> = self.arguments.iter().flat_map(|word| iter::repeat_n(word, times(word))).collect();
        (words.len() == count).then_some(words)
    }

    /// Its arguments, with these values by name. A list's name comes once for each of its values.
    pub fn fill(&self, values: &[(String, String)]) -> Result<Vec<Filled<'_>>, String> {
        let mut filled = Vec::new();
        for word in &self.arguments {
            let Some(placeholder) = &word.placeholder else {
                filled.push(Filled { word, value: String::new() });
                continue;
            };
            let given: Vec<_> = values.iter().filter(|(name, _)| *name == placeholder.name).collect();
            match given.len() {
                0 => return Err(format!("no value was given for {placeholder}")),
                2.. if !placeholder.is_list => return Err(format!("{placeholder} takes one value, and is no list")),
                _ => filled.extend(given.into_iter().map(|(_, value)| Filled { word, value: value.clone() })),
            }
        }
        Ok(filled)
    }

    /// Its arguments, filled so that they are exactly these, if they can be.
    pub fn fit(&self, arguments: &[String]) -> Option<Vec<Filled<'_>>> {
        let mut singles = HashMap::new();
        let mut filled = Vec::new();
        for (word, argument) in self.words_for(arguments.len())?.into_iter().zip(arguments) {
            let value = argument.strip_prefix(&word.before)?.strip_suffix(&word.after)?;
            let fits = match &word.placeholder {
                None => value.is_empty(),
                Some(placeholder) => placeholder.is_list || *singles.entry(&placeholder.name).or_insert(value) == value,
            };
            if !fits {
                return None;
            }
            filled.push(Filled { word, value: value.into() });
        }
        Some(filled)
    }
}

impl Word {
    pub fn is_list(&self) -> bool {
        self.placeholder.as_ref().is_some_and(|placeholder| placeholder.is_list)
    }

    /// Whether each of its values must be a file that the hook may read.
    pub fn takes_files(&self) -> bool {
        self.placeholder.as_ref().is_some_and(|it| it.name == "path" || it.name == "paths" && it.is_list)
    }

    fn parse(written: &str) -> Result<Self, String> {
        let mut word = Self::default();
        let mut rest = written;
        while let Some(first) = rest.chars().next() {
            let between = |open, close| {
                let (inside, after) = rest.strip_prefix(open)?.split_once(close)?;
                Some((Placeholder::parse(inside)?, after))
            };
            let fixed = if word.placeholder.is_some() { &mut word.after } else { &mut word.before };
            if let Some((escaped, after)) = between("{{", "}}") {
                fixed.push_str(&escaped.to_string());
                rest = after;
            } else if let Some((placeholder, after)) = between("{", "}") {
                if word.placeholder.replace(placeholder).is_some() {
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

impl Placeholder {
    fn parse(inside_braces: &str) -> Option<Self> {
        let name = inside_braces.strip_suffix(LIST_MARK).unwrap_or(inside_braces);
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || "_-".contains(c));
        is_name.then(|| Self { name: name.into(), is_list: name != inside_braces })
    }
}

impl fmt::Display for Placeholder {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{{{}{}}}", self.name, if self.is_list { LIST_MARK } else { "" })
    }
}

impl TryFrom<Vec<String>> for Template {
    type Error = String;

    fn try_from(written: Vec<String>) -> Result<Self, String> {
        match written.split_first() {
            Some((program, arguments)) if !program.is_empty() && !program.contains('{') => {
                let arguments = arguments.iter().map(|word| Word::parse(word)).collect::<Result<Vec<_>, _>>()?;
                // With two, a command would not show where the first ends.
                if arguments.iter().filter(|word| word.is_list()).count() > 1 {
                    return Err(format!("`{}` has two lists; a template can have one", written.join(" ")));
                }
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

    fn values(template: &str, arguments: &str) -> Option<Vec<String>> {
        let template = Template::try_from(words(template)).unwrap();
        let filled = template.fit(&words(arguments))?;
        Some(filled.into_iter().filter(|it| it.word.placeholder.is_some()).map(|it| it.value).collect())
    }

    #[test]
    fn a_command_matches_word_for_word() {
        let template = "git log -n{count} @{{u}} {} {{a...}}";
        assert_eq!(values(template, "log -n5 @{u} {} {a...}"), Some(words("5")));
        for other in ["log -n5 @{u} {}", "log -n5 @{u} {} {a...} x", "logs -n5 @{u} {} {a...}"] {
            assert_eq!(values(template, other), None, "{other}");
        }
        assert_eq!(
            [values("cp {x} {x}.old", "a a.old"), values("cp {x} {x}.old", "a b.old")],
            [Some(words("a a")), None]
        );
    }

    #[test]
    fn a_list_takes_one_value_or_more_wherever_it_stands() {
        let template = "tar --exclude={names...} -c {folder}";
        assert_eq!(values(template, "--exclude=a -c d"), Some(words("a d")));
        assert_eq!(values(template, "--exclude=a --exclude=b -c d"), Some(words("a b d")));
        for other in ["-c d", "--exclude=a --delete -c d", "--exclude=a -c d e"] {
            assert_eq!(values(template, other), None, "{other}");
        }
        assert!(Template::try_from(words("cp {a...} {b...}")).is_err());
    }

    #[test]
    fn the_program_is_never_a_placeholder() {
        assert!(Template::try_from(words("{tool} x")).is_err() && Template::try_from(Vec::new()).is_err());
    }
}
