use std::process::Output;

use serde_json::Value;

/// What a command printed, and how it ended.
#[derive(Debug)]
pub struct Reply {
    /// -1 if a signal ended it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Reply {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Reply {
    /// Null if nothing was printed.
    #[track_caller]
    pub fn json(&self) -> Value {
        let printed = if self.stdout.is_empty() { "null" } else { &self.stdout };
        serde_json::from_str(printed).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// A member of `hookSpecificOutput`.
    #[track_caller]
    pub fn specific(&self, key: &str) -> Value {
        self.json()["hookSpecificOutput"][key].take()
    }

    /// What the user is told.
    #[track_caller]
    pub fn message(&self) -> String {
        self.json()["systemMessage"].as_str().unwrap_or_default().into()
    }

    #[track_caller]
    pub fn assert_success(&self) -> &Self {
        assert_eq!(self.code, 0, "{self:?}");
        self
    }

    /// For commands other than `run`.
    #[track_caller]
    pub fn assert_error(&self, cause: &str) {
        assert_eq!(self.code, 1, "{self:?}");
        assert_contains(&self.stderr, cause);
    }

    /// A pass prints nothing at all.
    #[track_caller]
    pub fn assert_pass(&self) {
        assert!(self.code == 0 && self.stdout.is_empty() && self.stderr.is_empty(), "{self:?}");
    }

    /// Exit code 2, with the reason both on stderr and in the JSON.
    #[track_caller]
    pub fn assert_blocked(&self, reason: &str) -> &Self {
        assert_eq!(self.code, 2, "{self:?}");
        assert_contains(&self.stderr, reason);
        let json = self.json();
        let (decision, given) = match json.get("decision") {
            Some(decision) => (decision, &json["reason"]),
            None => (
                &json["hookSpecificOutput"]["permissionDecision"],
                &json["hookSpecificOutput"]["permissionDecisionReason"],
            ),
        };
        assert!(decision == "block" || decision == "deny", "{self:?}");
        assert_contains(given.as_str().unwrap(), reason);
        self
    }

    #[track_caller]
    pub fn assert_asks(&self, reason: &str) -> &Self {
        assert_eq!((self.code, self.specific("permissionDecision")), (0, "ask".into()), "{self:?}");
        assert_contains(self.specific("permissionDecisionReason").as_str().unwrap(), reason);
        self
    }

    /// The user is told, and nothing else happens.
    #[track_caller]
    pub fn assert_notice(&self, message: &str) -> &Self {
        let keys = self.json().as_object().map(|members| members.len());
        assert_eq!((self.code, keys), (0, Some(1)), "{self:?}");
        assert_contains(&self.message(), message);
        self
    }
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
