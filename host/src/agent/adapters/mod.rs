//! The list of agents. A new one is a file that implements [`Adapter`], its `mod` line, and a line in the list.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod devin;
mod gemini;
mod vscode;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::adapter::Clue;
use super::{Adapter, Profile};
use crate::model::Event;

macro_rules! agents {
    ($($(#[$attribute:meta])* $agent:ident => $adapter:path,)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
        #[serde(rename_all = "kebab-case")]
        pub enum Agent {
            $($(#[$attribute])* $agent,)*
        }

        impl Agent {
            pub const ALL: [Self; [$(stringify!($agent)),*].len()] = [$(Self::$agent),*];

            pub fn adapter(self) -> &'static dyn Adapter {
                match self {
                    $(Self::$agent => &$adapter,)*
                }
            }
        }
    };
}

// Where two agents recognise a payload by equally strong clues, the earlier one is taken for its sender.
agents! {
    #[default]
    Claude => claude::Claude,
    Codex => codex::Codex,
    Gemini => gemini::Gemini,
    Copilot => copilot::Copilot,
    Cursor => cursor::Cursor,
    Vscode => vscode::Vscode,
    Devin => devin::Devin,
}

impl Agent {
    /// The agent that has sent `payload`, and how sure that is. `named` is the one that the settings entry names.
    pub(super) fn sender_of(payload: &Event, named: Option<Self>) -> (Self, Clue) {
        let recognised = |agent: Self| Some((agent, agent.adapter().recognise(payload)?));
        match named {
            // VS Code calls the entries that name Copilot.
            Some(Self::Copilot) => recognised(Self::Vscode).unwrap_or((Self::Copilot, Clue::OwnName)),
            Some(agent) => (agent, Clue::OwnName),
            None => {
                let likeliest = Self::ALL.into_iter().filter_map(recognised).min_by_key(|&(_, clue)| clue);
                likeliest.unwrap_or((Self::default(), Clue::Possible))
            }
        }
    }

    /// The agent from whose payload `event` was read.
    pub fn of_event(event: &Event) -> Self {
        Self::ALL.into_iter().find(|agent| agent.name() == event.agent()).unwrap_or_default()
    }

    pub fn profile(self) -> &'static Profile {
        self.adapter().profile()
    }

    /// As `--agent` takes it and plugins see it.
    pub fn name(self) -> &'static str {
        self.profile().name
    }

    /// As its makers write it.
    pub fn title(self) -> &'static str {
        self.profile().title
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_profile_has_the_name_of_its_variant() {
        for agent in Agent::ALL {
            assert_eq!(Agent::from_str(agent.name(), false), Ok(agent));
        }
    }
}
