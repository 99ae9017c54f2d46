//! Confinement on Linux, with no root, namespace or helper.
//!
//! Landlock cannot say "this folder but not its `.env`", and reports no refusal. So it is only the fence: the program
//! can change no file itself, and can neither trace nor read a process outside. A seccomp filter hands each call that
//! opens or changes a file to the [`Supervisor`], which checks it and then makes the call in the program's place. It
//! never lets such a call go on, since another thread could change the path after the check.

mod broker;
mod changes;
mod fence;
mod filter;
mod groups;
mod listener;
mod open;
mod outcome;
mod processes;
mod processor;
mod procfs;
mod requester;
mod resolve;
mod sockets;
mod supervisor;
mod target;

pub use supervisor::{REPORTS_REFUSALS, Supervisor, exit_sign};
