use std::fmt;

use serde::{Deserialize, Serialize};

use super::Hook;

/// What a hook, or all of them together, think of an event. The text is the reason.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(tag = "verdict", content = "reason", rename_all = "kebab-case")]
pub enum Verdict {
    #[default]
    Pass,
    Approve(String),
    Ask(String),
    Deny(String),
}

impl Verdict {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Approve(_) => "approve",
            Self::Ask(_) => "ask",
            Self::Deny(_) => "deny",
        }
    }

    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Pass => None,
            Self::Approve(reason) | Self::Ask(reason) | Self::Deny(reason) => Some(reason),
        }
    }

    pub fn is_deny(&self) -> bool {
        matches!(self, Self::Deny(_))
    }

    /// The reason, if this is a deny.
    pub fn denial(&self) -> Option<&str> {
        self.reason().filter(|_| self.is_deny())
    }

    /// Deny beats ask, and ask beats approve. Equal verdicts keep both reasons.
    pub fn merge(self, later: Self) -> Self {
        match (self, later) {
            (Self::Deny(first), Self::Deny(second)) => Self::Deny(format!("{first}\n{second}")),
            (Self::Ask(first), Self::Ask(second)) => Self::Ask(format!("{first}\n{second}")),
            (deny @ Self::Deny(_), _) | (_, deny @ Self::Deny(_)) => deny,
            (ask @ Self::Ask(_), _) | (_, ask @ Self::Ask(_)) => ask,
            (Self::Pass, other) | (other, _) => other,
        }
    }
}

/// A verdict and its effects.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Answer {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// For the user.
    pub messages: Vec<String>,
    /// For the model.
    pub context: Vec<String>,
    /// The JSON that replaces the tool's input.
    pub input: Option<String>,
    pub output: Option<Output>,
    /// Why the agent's turn ends.
    pub halt: Option<String>,
}

impl Answer {
    pub fn deny(reason: String) -> Self {
        Self { verdict: Verdict::Deny(reason), ..Self::default() }
    }

    pub fn notice(message: String) -> Self {
        Self { messages: vec![message], ..Self::default() }
    }

    /// Adds the answer of a hook that ran later, and so saw this one's rewrites.
    pub fn merge(&mut self, later: Self) {
        let mut verdict = std::mem::take(&mut self.verdict);
        if later.input.is_some() {
            self.input = later.input;
            // An approval covers only the input that its hook saw.
            if matches!(verdict, Verdict::Approve(_)) {
                verdict = Verdict::Pass;
            }
        }
        if later.output.is_some() && self.output != Some(Output::Withheld) {
            self.output = later.output;
        }
        self.verdict = verdict.merge(later.verdict);
        self.messages.extend(later.messages);
        self.context.extend(later.context);
        self.halt = self.halt.take().or(later.halt);
    }
}

/// What the model gets in place of a tool's output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Output {
    /// This JSON.
    Replaced(String),
    Withheld,
}

/// Something that a plugin tried and the sandbox did not allow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Refusal {
    pub access: Refused,
    pub target: String,
    /// Why, or the config line that would allow it.
    pub remedy: String,
    #[serde(skip)]
    pub wanted: Option<Wanted>,
}

/// What was refused, in the form that `hookcell allow` acts on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wanted {
    /// A line of a hook's `grant` or `refuse` table, such as `read = [".env"]`.
    pub line: String,
    /// If not, the line can only go under `refuse`.
    #[serde(rename = "grantable")]
    pub is_grantable: bool,
}

impl Refusal {
    /// One that no line of config answers.
    pub fn new(access: Refused, target: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { access, target: target.into(), remedy: cause.into(), wanted: None }
    }

    /// One that the grant `line` would have spared the hook.
    pub fn for_want_of(line: &str, hook: &Hook, access: Refused, target: impl Into<String>) -> Self {
        let wanted = Some(Wanted { line: line.into(), is_grantable: true });
        Self { wanted, ..Self::new(access, target, hook.remedy(line)) }
    }

    /// Puts why it was refused before the remedy.
    pub fn because(self, cause: &str) -> Self {
        Self { remedy: format!("{cause}; {}", self.remedy), ..self }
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

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let verb = match self.access {
            Refused::Read | Refused::Env | Refused::Transcript => "read",
            Refused::Write => "write",
            Refused::Exec => "run",
            Refused::Http | Refused::Socket => "connect to",
            Refused::Notify => "show",
            Refused::Detach => "leave",
            Refused::Network | Refused::Power | Refused::Unsupported => "use",
        };
        write!(formatter, "may not {verb} {}: {}", self.target, self.remedy)
    }
}
