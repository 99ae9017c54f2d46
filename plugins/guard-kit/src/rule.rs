use serde::Deserialize;
use shell_analysis::{Run, Sieve};

use crate::places::Places;

/// One kind of accident.
pub struct Rule {
    /// What config calls it. It never changes.
    pub id: &'static str,
    pub level: Level,
    /// What would happen, to follow "would".
    pub harm: &'static str,
    /// The safer way, for the model.
    pub instead: &'static str,
    /// The commands that break it, each a [`shell_analysis::Pattern`]. Rules about files have none.
    pub commands: &'static [&'static str],
    programs: Sieve,
    /// When one of those commands does no harm after all.
    pub unless: fn(&Run, &Places) -> bool,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Ask,
    Deny,
}

impl Rule {
    pub const fn deny(id: &'static str, harm: &'static str, instead: &'static str) -> Self {
        Self { id, level: Level::Deny, harm, instead, commands: &[], programs: Sieve::of(&[]), unless: |_, _| false }
    }

    pub const fn ask(id: &'static str, harm: &'static str, instead: &'static str) -> Self {
        Self { level: Level::Ask, ..Self::deny(id, harm, instead) }
    }

    pub const fn commands(self, commands: &'static [&'static str]) -> Self {
        Self { commands, programs: Sieve::of(commands), ..self }
    }

    pub const fn unless(self, unless: fn(&Run, &Places) -> bool) -> Self {
        Self { unless, ..self }
    }

    pub(crate) fn is_broken_by(&self, run: &Run, places: &Places) -> bool {
        self.programs.admits(&run.program)
            && self.commands.iter().any(|command| run.matches(command))
            && !run.is_rehearsal()
            && !(self.unless)(run, places)
    }
}

pub const UNKNOWN_INPUT: Rule = Rule::ask(
    "unknown-input",
    "run unchecked, as its command or path is missing or is not text",
    "Call the tool with its usual fields. If it has changed, hookcell needs an update.",
);

pub const UNREADABLE: Rule = Rule::ask(
    "unreadable",
    "run unchecked, being invalid bash or too large or deeply nested to follow",
    "Check its quotes, or split it into simpler commands.",
);

pub const CUSTOM_COMMAND: Rule =
    Rule::deny("custom-command", "run a command listed under `commands` in the config", "Leave it to the user.");
