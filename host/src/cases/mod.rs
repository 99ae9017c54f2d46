//! A plugin's `cases.toml`: events, their surroundings, and what should come of them. `docs/testing.md` has the format.

mod bench;
mod case;
mod expect;
mod record;
mod stage;

pub use bench::{Bench, Trial};
pub use case::{CASES_FILE, Case, read};
pub use expect::{Difference, Expect};
pub use record::add_case;
pub use stage::Stage;
