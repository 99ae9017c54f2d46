//! The layers of `hookcell.toml`, resolved into hooks.

mod adopted;
mod approval;
mod editor;
mod entry;
mod file;
mod intake;
mod layers;
mod policy;
mod project;
pub mod proposal;
mod schema;

pub use adopted::AdoptedEntry;
pub use approval::Approval;
pub use editor::{Editor, Section};
pub use entry::Entry;
pub use file::{ConfigFile, Content};
pub use intake::{Admitted, Intake};
pub use layers::Layers;
pub use policy::{Policy, Untrusted};
pub use project::{Drift, Project};
pub use schema::schema;

/// The bundled plugins that apply until the user's or the managed file names them.
pub const DEFAULT_GUARDS: [&str; 2] = ["command-guard", "secret-guard"];
