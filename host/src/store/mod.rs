//! Our folders and the careful ways to change what is in them.

mod cache;
pub mod captures;
pub mod files;
mod folders;
mod installation;
mod lock;
pub mod log;
pub mod ownership;
pub mod permissions;
mod polling;
pub mod program;
pub mod repository;
mod stamp;
mod state;
pub mod tree;

pub use cache::Cache;
pub use folders::{BaseFolders, CONFIG_FILE, Folders};
pub use installation::Installation;
pub use lock::Lock;
pub use program::Program;
pub use stamp::Stamp;
pub use state::{StateStore, Turn};
