//! Each client's payloads, replies and settings files.

pub mod claude;
mod codex;
mod copilot;
mod cursor;
mod draft;
mod entries;
mod fields;
mod gemini;
mod json_text;
mod native_answer;
mod output;
mod overlap;
mod patch;
mod printed;
mod reply;
mod request;
pub mod settings;
mod setup;
mod skipped;
mod whereabouts;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::model::Reply;
pub use entries::{Registered, arguments_of, command_line, is_ours, is_this_program, program, starts_this_program};
pub use native_answer::{NativeAnswer, NativeReply};
pub use request::Caller;
use setup::Setup;
pub use setup::{Places, SettingsScope, Switch};
pub use whereabouts::Whereabouts;

/// The timeout that `install` registers: the most that Claude Code allows on every event.
pub const TIMEOUT_SECONDS: u64 = 60;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Agent {
    #[default]
    Claude,
    Codex,
    Gemini,
    Copilot,
    Cursor,
}

impl Agent {
    pub const ALL: [Self; 5] = [Self::Claude, Self::Codex, Self::Gemini, Self::Copilot, Self::Cursor];

    /// As `--agent` takes it and plugins see it.
    pub fn name(self) -> &'static str {
        self.setup().name
    }

    /// As its makers write it.
    pub fn title(self) -> &'static str {
        self.setup().title
    }

    fn setup(self) -> &'static Setup {
        match self {
            Self::Claude => &claude::SETUP,
            Self::Codex => &codex::SETUP,
            Self::Gemini => &gemini::SETUP,
            Self::Copilot => &copilot::SETUP,
            Self::Cursor => &cursor::SETUP,
        }
    }
}
