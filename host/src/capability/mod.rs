//! Everything that a running plugin can reach: a module for each capability, with its checks.

pub mod bindings;
mod call;
mod codec;
mod context;
mod effects;
mod env;
mod exec;
mod exit;
mod files;
mod host_state;
mod http;
mod link;
mod named_paths;
mod notify;
mod outside;
mod pipes;
mod posix;
mod process;
mod socket;
pub mod stand_in;
mod trace;
mod transcript;
mod wasi_context;

pub use call::{Call, Environment, OnWait};
pub use env::facts;
pub use exit::Exit;
pub use host_state::{HostState, MAX_HANDLES, PluginKind};
pub use link::Linker;
pub use outside::Outside;
pub use pipes::Printed;
pub use process::find_program;
pub use trace::Trace;

pub(crate) use self::bindings::failed;
pub(crate) use self::bindings::hookcell::plugin::types::Error;
