//! The layers of `hookcell.toml`, resolved into hooks.

mod adopted;
mod approval;
mod editor;
mod entry;
mod file;
mod intake;
mod layer_file;
mod layers;
mod policy;
mod project;
pub mod proposal;
mod schema;

pub use adopted::AdoptedEntry;
pub use approval::Approval;
pub use editor::{Editor, Section};
pub use entry::{DEFAULT_GUARDS, Entry};
pub use file::{ConfigFile, Content};
pub use intake::{Admitted, Intake};
pub use layer_file::{ConfigScope, LayerFile, Saved};
pub use layers::Layers;
pub use policy::{Policy, Untrusted};
pub use project::{Drift, Project};
pub use schema::schema;
