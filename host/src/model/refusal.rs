//! What a hook tried and was not allowed, and how the user could allow it.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use super::{GrantPlace, Hook, Layer, Name, Power, text};

const MAX_SUBJECT_BYTES: usize = 500;
const MAX_EXPLANATION_BYTES: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub access: Refused,
    pub subject: Subject,
    /// Why it was refused, where a missing grant does not say it all.
    pub cause: Option<String>,
    pub remedy: Option<Remedy>,
}

impl Refusal {
    /// One that no line of config answers.
    pub fn new(access: Refused, subject: impl Into<Subject>, cause: impl Into<String>) -> Self {
        Self { access, subject: subject.into(), cause: Some(cause.into()), remedy: None }
    }

    /// One that the grant `line` would have spared the hook.
    pub fn for_want_of(line: &str, hook: &Hook, access: Refused, subject: impl Into<Subject>) -> Self {
        Self { access, subject: subject.into(), cause: None, remedy: Some(Remedy::grant(hook, line)) }
    }

    pub fn because(self, cause: &str) -> Self {
        Self { cause: Some(cause.into()), ..self }
    }

    pub fn path(&self) -> Option<&Path> {
        if let Subject::Path(path) = &self.subject { Some(path) } else { None }
    }

    /// The cause and the remedy, on one line.
    pub fn explanation(&self) -> String {
        let parts = [self.cause.clone(), self.remedy.as_ref().map(Remedy::to_string)];
        text::one_line(&Vec::from_iter(parts.into_iter().flatten()).join("; "), MAX_EXPLANATION_BYTES)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "may not {} {}: {}", self.access.verb(), self.subject, self.explanation())
    }
}

/// As `explain --json` prints it.
impl Serialize for Refusal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("Refusal", 3)?;
        object.serialize_field("access", &self.access)?;
        object.serialize_field("target", &self.subject.to_string())?;
        object.serialize_field("remedy", &self.explanation())?;
        object.end()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Refused {
    Read,
    Write,
    Env,
    Transcript,
    Exec,
    Http,
    Socket,
    Notify,
    Network,
    /// Leaving a process running.
    Detach,
    /// An adopted hook's approval or rewrite.
    Power,
    /// A feature that a script's runtime lacks, or that no confined program has.
    Unsupported,
}

impl Refused {
    fn verb(self) -> &'static str {
        match self {
            Self::Read | Self::Env | Self::Transcript => "read",
            Self::Write => "write",
            Self::Exec => "run",
            Self::Http | Self::Socket => "connect to",
            Self::Notify => "show",
            Self::Detach => "leave",
            Self::Network | Self::Power | Self::Unsupported => "use",
        }
    }
}

/// What a hook reached for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    Path(PathBuf),
    /// A program or a template, by its name alone.
    Program(String),
    /// Anything else, as it follows a verb: "the transcript".
    Other(String),
}

impl From<&Path> for Subject {
    fn from(path: &Path) -> Self {
        Self::Path(path.into())
    }
}

impl From<&str> for Subject {
    fn from(words: &str) -> Self {
        Self::Other(text::one_line(words, MAX_SUBJECT_BYTES))
    }
}

impl From<String> for Subject {
    fn from(words: String) -> Self {
        words.as_str().into()
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let words = match self {
            Self::Path(path) => path.to_string_lossy(),
            Self::Program(name) => format!("`{name}`").into(),
            Self::Other(words) => words.into(),
        };
        text::one_line(&words, MAX_SUBJECT_BYTES).fmt(formatter)
    }
}

/// A line of config that answers a refusal, and the way to get it there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remedy {
    hook: Name,
    line: String,
    layer: Layer,
    way: Way,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Way {
    ByHand(GrantPlace),
    ByAllow,
    /// No grant reaches it, so the user can only accept the refusal or free the hook.
    Accept,
}

impl Remedy {
    /// For a `line` of the hook's `grant` table, which may have parts for the user to fill in.
    pub fn grant(hook: &Hook, line: &str) -> Self {
        let way = if hook.is_adopted() { Way::ByAllow } else { Way::ByHand(hook.grant_place) };
        Self { hook: hook.name.clone(), line: line.into(), layer: hook.layer, way }
    }

    /// For a `line` that is right as it stands, so that `hookcell allow` can write it to any file of the user's.
    pub fn exact_grant(hook: &Hook, line: &str) -> Self {
        match hook.layer {
            Layer::Managed | Layer::CommandLine => Self::grant(hook, line),
            Layer::User | Layer::Project | Layer::Adopted => Self { way: Way::ByAllow, ..Self::grant(hook, line) },
        }
    }

    pub fn power(hook: &Hook, power: Power) -> Self {
        Self::grant(hook, &format!("powers = [\"{power}\"]"))
    }

    /// For a `line` that can only go in the hook's `refuse` table.
    pub fn acceptance(hook: &Hook, line: &str) -> Self {
        Self { way: Way::Accept, ..Self::grant(hook, line) }
    }

    pub fn wanted(&self) -> Wanted {
        Wanted { line: self.line.clone(), is_grantable: self.way != Way::Accept }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { hook, line, layer, way } = self;
        match way {
            Way::ByHand(GrantPlace::Config) => {
                write!(formatter, "to allow it, add `{line}` under [hooks.{hook}.grant] {}", layer.where_to_edit())
            }
            Way::ByHand(GrantPlace::Manifest) => {
                write!(formatter, "to allow it, add `{line}` under [grant] in plugin.toml")
            }
            Way::ByHand(GrantPlace::Case) => write!(formatter, "to allow it, add `{line}` to the case's `grant`"),
            Way::ByHand(GrantPlace::CommandLine) => {
                let flag = line.replacen(" = ", "=", 1).replace('\'', r"'\''");
                write!(formatter, "to allow it, add `--grant '{flag}'` to its command line")
            }
            Way::ByAllow => write!(formatter, "`hookcell allow {hook}` grants `{line}`"),
            Way::Accept => {
                write!(formatter, "`hookcell allow {hook} --refuse` accepts that, and `--unconfined` frees the hook")
            }
        }
    }
}

/// A remedy as the log keeps it for `hookcell allow`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wanted {
    /// A line of a hook's `grant` or `refuse` table, such as `read = [".env"]`.
    pub line: String,
    /// If not, the line can only go under `refuse`.
    #[serde(rename = "grantable")]
    pub is_grantable: bool,
}
