//! The processes that an agent starts. Each reads the event, and ends by giving a reply whatever goes wrong.

pub mod adopted;
mod fallback;
pub mod hooks;
pub mod prefix;
pub mod stdin;
