//! Whether a plugin was signed, with cosign, by a key that the config names.

mod cosign;
mod evidence;
mod key;

pub use self::cosign::{FILE_ENDINGS, MAX_BYTES, SIGNS_SUBJECT, Signature};
pub use self::evidence::{Evidence, RequiredKeys, read};
pub use self::key::PublicKey;
