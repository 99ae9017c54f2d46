//! Python, through componentize-py. It snapshots an interpreter in which our runtime has taken in the author's files.

mod componentize;
mod dependencies;
mod modules;

pub use componentize::{PLUGIN_FILE, build, compile_script};
