//! Each client's payloads, replies and settings files.
//!
//! All that sets one agent apart is in its file in `adapters`. The rest of this module is the same for every agent.

mod abilities;
mod adapter;
mod adapters;
mod caller;
mod command;
mod draft;
mod entries;
mod json_text;
mod locations;
mod native_answer;
mod other_files;
mod output;
mod overlap;
mod patch;
mod profile;
mod question;
mod raw_object;
mod registration;
mod reply_json;
mod scope;
mod settings_file;
mod subject;
mod whereabouts;

pub use adapter::{Adapter, Skip};
pub use adapters::Agent;
pub use caller::Caller;
pub use command::{
    arguments_of, command_line, is_ours, is_this_program, program, program_word, starts_this_program, words_of,
};
pub use entries::{HookEntry, LoadedFile};
pub use native_answer::{NativeAnswer, NativeReply};
pub use profile::{Profile, Switch, SwitchForm};
pub use scope::SettingsScope;
pub use settings_file::SettingsFile;
pub use whereabouts::Whereabouts;
