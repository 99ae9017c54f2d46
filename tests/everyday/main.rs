//! The built binary, driven as its users drive it. These need no tool but Rust's.

#[path = "../harness/mod.rs"]
mod harness;

mod adopting;
mod agents;
mod allowing;
mod architecture;
mod authoring;
mod bad_input;
mod bundled;
mod cache;
mod capabilities;
mod cases;
mod commands;
mod config;
#[cfg(target_os = "linux")]
mod confinement;
mod docs;
mod doctor;
mod explain;
#[cfg(target_os = "linux")]
mod faults;
mod filesystem;
mod guards;
mod install;
mod limits;
mod linked_folders;
mod log;
mod managing;
mod order;
mod outside_text;
mod overlap;
mod pinned_copies;
mod plain_programs;
mod policy;
mod properties;
mod reading;
mod saved_files;
mod schema;
mod script_rules;
mod settings_checked;
mod signals;
mod trust;
mod updating;
mod upgrading;
mod verdicts;
mod writing;
