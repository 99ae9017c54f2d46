//! What well-known programs do with their arguments.

mod dispatch;
mod file_table;
mod files;
mod interpreters;
mod launch;
mod output;
mod search;
mod usage;
mod wrappers;

pub use dispatch::{does_own_work, launches, name};
pub use files::{File, files};
pub use launch::{Code, Inner, Language, Launch, Place};
pub use output::{output, printf};
