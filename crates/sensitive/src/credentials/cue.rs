//! What makes a short word worth a closer look. Both the scanner and the skim ask here, so they cannot disagree.

use super::bytes::ends_with;
use super::named;

pub const PEM_START: &[u8; 10] = b"-----BEGIN";

pub enum Cue {
    UrlScheme,
    PemStart,
    /// The name of a variable, field, flag or header whose value may be a credential.
    Name,
}

impl Cue {
    /// The cue of the word that ends at `end`. Only its ending counts, as the skim does not know where it starts.
    #[inline(always)]
    pub fn of_word_before(text: &[u8], end: usize) -> Option<Self> {
        let (before, after) = text.split_at(end);
        if matches!(after, [b':', b'/', b'/', ..]) {
            Some(Self::UrlScheme)
        } else if named::may_be_name(before) || named::ends_in_keyword(before) {
            Some(Self::Name)
        } else if ends_with(before, PEM_START) {
            Some(Self::PemStart)
        } else {
            None
        }
    }
}
