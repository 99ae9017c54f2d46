use crate::model::Digest;
use crate::plugin::signature::RequiredKeys;

/// Which bytes to fetch from an address.
#[derive(Clone, Copy)]
pub enum Revision<'a> {
    Current,
    /// If the tag has moved, the registry is searched for signatures by these keys.
    Pinned(&'a Digest, &'a RequiredKeys),
}

impl<'a> Revision<'a> {
    pub fn pin(self) -> Option<&'a Digest> {
        match self {
            Self::Current => None,
            Self::Pinned(pin, _) => Some(pin),
        }
    }
}
