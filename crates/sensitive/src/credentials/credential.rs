use std::ops::Range;

/// A credential that was found in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Credential {
    /// What it is, to fit in a sentence: `a GitHub token`.
    pub kind: &'static str,
    /// The bytes that are secret, without the name or URL around them.
    pub range: Range<usize>,
}
