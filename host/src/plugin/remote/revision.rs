use crate::model::Digest;

/// Which bytes to fetch from an address.
#[derive(Clone, Copy)]
pub enum Revision<'a> {
    Current,
    Pinned(&'a Digest),
    /// The same, and its signatures are worth a search if its tag has moved.
    PinnedAndSigned(&'a Digest),
}

impl<'a> Revision<'a> {
    pub fn pin(self) -> Option<&'a Digest> {
        match self {
            Self::Current => None,
            Self::Pinned(pin) | Self::PinnedAndSigned(pin) => Some(pin),
        }
    }
}
