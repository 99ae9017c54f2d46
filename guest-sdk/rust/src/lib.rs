//! Write a hookcell plugin as one function from an [`Event`] to a [`Verdict`].
//!
//! ```
//! use hookcell_sdk::{Event, Result, Verdict};
//!
//! hookcell_sdk::hook!(check);
//!
//! fn check(event: &Event) -> Result<Verdict> {
//!     Ok(match event.command() {
//!         Some(command) if command.contains("npm publish") => Verdict::ask("Publishing cannot be undone."),
//!         _ => Verdict::pass(),
//!     })
//! }
//!
//! # fn main() -> Result<()> {
//! assert!(check(&Event::bash("npm publish"))?.is_ask());
//! # Ok(()) }
//! ```
//!
//! Build it as a `cdylib` for `wasm32-wasip2`. On any other target an [`Event`] is made from JSON, so that
//! `cargo test` needs no sandbox. Granted files are reached through `std::fs`, and each other grant through the
//! module of its name: [`env`](mod@env), [`exec`], [`http`], [`notify`], [`socket`], [`state`] and [`transcript`].

#[doc(hidden)]
pub mod bindings;
mod capability;
mod entry;
mod error;
mod event;
#[cfg(not(target_family = "wasm"))]
mod fixtures;
mod literal;
mod source;
pub mod strings;
mod tool;
mod verdict;

pub use capability::{CapabilityError, env, exec, http, modes, notify, socket, state, transcript};
#[doc(hidden)]
pub use entry::handle;
pub use error::{Error, Result};
pub use event::Event;
pub use hookcell_sensitive as sensitive;
pub use serde_json::{self, Value, json};
pub use tool::Tool;
pub use verdict::{Decision, Verdict};
