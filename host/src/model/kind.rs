use std::ops::Deref;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::text;

/// What a deny or a failure means on an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An action that waits for our answer. A deny or a failure blocks it.
    Guarded,
    /// The agent wants to stop. A deny keeps it working.
    Stop,
    /// A deny objects to it, and a failure is only reported.
    Deniable,
    /// News of something that nothing can block.
    Report,
}

/// What is known of an event by its name.
#[derive(Clone, Copy, Debug)]
pub struct EventKind {
    pub name: &'static str,
    pub role: Role,
    /// The field that a matcher is tested on. Without one, matchers are ignored.
    pub subject: Option<&'static str>,
    /// Whether added context reaches the model.
    pub takes_context: bool,
}

const fn kind(name: &'static str, role: Role, subject: &'static str) -> EventKind {
    EventKind { name, role, subject: if subject.is_empty() { None } else { Some(subject) }, takes_context: false }
}

impl EventKind {
    pub const ALL: &[Self] = &[
        kind("PreToolUse", Role::Guarded, "tool_name").with_context(),
        kind("PermissionRequest", Role::Guarded, "tool_name"),
        kind("PreSkillShellCommand", Role::Guarded, "tool_name"),
        kind("UserPromptSubmit", Role::Guarded, "").with_context(),
        kind("UserPromptExpansion", Role::Guarded, "command_name").with_context(),
        kind("Stop", Role::Stop, "").with_context(),
        kind("SubagentStop", Role::Stop, "agent_type").with_context(),
        kind("TaskCompleted", Role::Stop, ""),
        kind("TeammateIdle", Role::Stop, ""),
        kind("PostToolUse", Role::Deniable, "tool_name").with_context(),
        kind("PostToolUseFailure", Role::Deniable, "tool_name").with_context(),
        kind("PostToolBatch", Role::Deniable, "").with_context(),
        kind("PreCompact", Role::Deniable, "trigger"),
        kind("PreModelSwitch", Role::Deniable, ""),
        kind("TaskCreated", Role::Deniable, ""),
        kind("Elicitation", Role::Deniable, "mcp_server_name"),
        kind("ElicitationResult", Role::Deniable, "mcp_server_name"),
        kind("ConfigChange", Role::Deniable, "source"),
        kind("WorktreeCreate", Role::Deniable, ""),
        kind("SessionStart", Role::Report, "source").with_context(),
        kind("SubagentStart", Role::Report, "agent_type").with_context(),
        kind("Setup", Role::Report, "trigger").with_context(),
        kind("Notification", Role::Report, "notification_type").with_context(),
        kind("PostModelSwitch", Role::Report, "").with_context(),
        kind("PermissionDenied", Role::Report, "tool_name"),
        kind("StopFailure", Role::Report, "error"),
        kind("Interrupt", Role::Report, ""),
        kind("SessionEnd", Role::Report, "reason"),
        kind("PostCompact", Role::Report, "trigger"),
        kind("MessageDisplay", Role::Report, ""),
        kind("InstructionsLoaded", Role::Report, "load_reason"),
        kind("CwdChanged", Role::Report, ""),
        kind("FileChanged", Role::Report, "file_path"),
        kind("DirectoryAdded", Role::Report, "source"),
        kind("WorktreeRemove", Role::Report, ""),
    ];

    /// An event that is newer than this table.
    pub const UNKNOWN: Self = kind("", Role::Deniable, "tool_name");

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name == name)
    }

    /// The timeout that `install` registers. A stop can wait for a test suite. On the other events a minute is the
    /// most that every agent allows.
    pub fn timeout(self) -> Duration {
        Duration::from_secs(if self.role == Role::Stop { 660 } else { 60 })
    }

    /// Whether the agent is sure to show the user a message.
    pub fn shows_messages(self) -> bool {
        self.role != Role::Report || self.name == "SessionStart"
    }

    /// Whether a hook's approval spares the user a question.
    pub fn takes_approval(self) -> bool {
        self.role == Role::Guarded && self.subject == Some("tool_name") || self.name.starts_with("Elicitation")
    }

    const fn with_context(self) -> Self {
        Self { takes_context: true, ..self }
    }
}

/// An event's name in config. New names are allowed, but not slips of known ones: those would quietly guard nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct EventName(String);

impl TryFrom<String> for EventName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if EventKind::named(&name).is_some() {
            return Ok(Self(name));
        }
        match text::closest(&name, EventKind::ALL.iter().map(|kind| kind.name)) {
            Some(known) => Err(format!("unknown event `{name}`; did you mean `{known}`?")),
            None if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric()) => {
                Err(format!("`{name}` is not an event's name; list each one, or leave `events` out for all"))
            }
            None => Ok(Self(name)),
        }
    }
}

impl Deref for EventName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}
