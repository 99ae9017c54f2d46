//! One call, from the plan of its hooks to their one answer. [`judge`] is the way in.

pub mod background;
mod chain;
pub mod failure;
pub mod journal;
mod judge;
mod judgement;
mod merge;
pub mod native;
mod order;
mod output;
mod plan;
mod powers;
pub mod refusals;
mod round;
mod script;
mod stops;

pub use judge::judge;
pub use judgement::{Judgement, Judgements, Outcome, Phase, Step};
pub use output::OutputPolicy;
pub use plan::{Plan, Selection};
