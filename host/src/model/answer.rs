use serde::Serialize;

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

    /// Whether it keeps the action from simply going ahead.
    pub fn objects(&self) -> bool {
        matches!(self, Self::Ask(_) | Self::Deny(_))
    }

    pub fn map_reason(self, change: impl FnOnce(String) -> String) -> Self {
        match self {
            Self::Pass => Self::Pass,
            Self::Approve(reason) => Self::Approve(change(reason)),
            Self::Ask(reason) => Self::Ask(change(reason)),
            Self::Deny(reason) => Self::Deny(change(reason)),
        }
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

    /// Puts the speaker's name before each text that a person reads.
    pub fn said_by(self, name: &str) -> Self {
        let label = |text: String| format!("[{name}] {text}");
        Self {
            verdict: self.verdict.map_reason(label),
            messages: self.messages.into_iter().map(label).collect(),
            halt: self.halt.map(label),
            ..self
        }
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
