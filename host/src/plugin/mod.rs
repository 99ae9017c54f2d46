//! A plugin's bytes and manifest, wherever they come from.

mod artifact;
pub mod bundled;
mod candidate;
mod facts;
mod finder;
mod manifests;
mod pinned;
pub mod remote;
pub mod section;
mod shelf;
pub mod signature;
mod signed;
mod staleness;

pub use self::candidate::Candidate;
pub use self::facts::{MAX_PLUGIN_BYTES, describe};
pub use self::finder::Plugins;
pub use self::shelf::Shelf;
