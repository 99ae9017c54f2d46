use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

/// The name of a hook, a plugin or shared state. It is safe as a label and as part of a file name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

impl Name {
    const MAX_BYTES: usize = 64;

    /// The nearest valid name to any text.
    pub fn from_lossy(text: &str) -> Self {
        let kept = text[..text.floor_char_boundary(Self::MAX_BYTES)].replace(|c| !Self::allows(c), "-");
        Self(if kept.is_empty() { "plugin".into() } else { kept })
    }

    fn allows(c: char) -> bool {
        c.is_alphanumeric() || "-_.".contains(c)
    }
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if (1..=Self::MAX_BYTES).contains(&text.len()) && text.chars().all(Self::allows) {
            Ok(Self(text))
        } else {
            Err(format!("{text:?} is not a name; use up to {} letters, digits, `-`, `_` and `.`", Self::MAX_BYTES))
        }
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
