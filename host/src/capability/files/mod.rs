//! The `read`, `write` and `state` grants.
//!
//! A plugin sees one tree in which granted folders lie at their real paths. Every operation names a path, which
//! `layout` resolves, the shared `Protection` judges, and `view` then opens without following any link. `wasi` and
//! `handle` put WASI's calls in those terms.

mod error;
mod for_capabilities;
mod for_scripts;
mod handle;
mod layout;
mod leftovers;
mod metadata;
mod open_file;
mod quota;
mod refusals;
mod view;
mod wasi;

pub use error::FileError;
pub use view::View;
