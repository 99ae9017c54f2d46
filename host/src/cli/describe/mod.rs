//! A hook in plain words, for the person who is to approve it. Text from a manifest or a config cannot act on the
//! terminal or pose as a line of ours.

mod cautions;
mod difference;
mod grants;
mod layout;
mod summary;

pub use self::cautions::cautions;
pub use self::difference::{difference, gained};
pub use self::layout::{field, prose, shown, warnings};
pub use self::summary::{hook, json, signers, when};
