//! `hookcell confine`: one of an agent's own hooks, in the kernel's sandbox.

mod call;
mod native;
mod powers;
mod review;
mod run;

pub use call::AdoptedCall;
pub use native::{Native, Overrides};
pub use run::answer;
