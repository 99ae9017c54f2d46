use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::{Manifest, paths, sensitive, urls};

/// What is known of a plugin without its bytes.
#[derive(Clone, Debug)]
pub struct Plugin {
    pub digest: Digest,
    pub manifest: Option<Manifest>,
}

/// Why a hook's plugin cannot run.
#[derive(Clone, Debug)]
pub enum Unusable {
    /// It is missing, altered or no plugin.
    Broken(String),
    /// The managed policy does not allow it.
    Refused(String),
}

impl From<anyhow::Error> for Unusable {
    fn from(error: anyhow::Error) -> Self {
        Self::Broken(format!("{error:#}"))
    }
}

impl fmt::Display for Unusable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (Self::Broken(cause) | Self::Refused(cause)) = self;
        cause.fmt(formatter)
    }
}

/// Where a plugin comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Builtin(String),
    File(PathBuf),
    /// An `oci://` or `https://` address.
    Remote(String),
    /// A shell line, which runs as a native program in the place of a plugin.
    Command(String),
}

impl Source {
    /// A relative path starts at `base`.
    pub fn parse(written: &str, base: &Path, home: &Path) -> Self {
        match written.strip_prefix("builtin:") {
            Some(name) => Self::Builtin(name.into()),
            None if written.contains("://") => Self::Remote(written.into()),
            None => Self::File(paths::absolute(written, base, home).components().collect()),
        }
    }

    pub fn is_builtin(&self) -> bool {
        matches!(self, Self::Builtin(_))
    }

    /// Whether it names bytes from outside, which a digest or a signature can vouch for.
    pub fn can_be_pinned(&self) -> bool {
        matches!(self, Self::File(_) | Self::Remote(_))
    }
}

/// For messages and logs: it leaves out what may be secret in an address.
impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Builtin(name) => write!(formatter, "builtin:{name}"),
            Self::File(path) => path.display().fmt(formatter),
            Self::Remote(address) => urls::without_secrets(address).fmt(formatter),
            Self::Command(line) => write!(formatter, "`{}`", sensitive::mask(line)),
        }
    }
}

/// A SHA-256, in lower-case hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Digest(String);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(format!("{:x}", Sha256::digest(bytes)))
    }

    /// Enough of it to name a file.
    pub fn short(&self) -> &str {
        &self.0[..24]
    }
}

impl TryFrom<String> for Digest {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits = text.strip_prefix("sha256:").unwrap_or(&text);
        if digits.len() == 64 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            Ok(Self(digits.to_ascii_lowercase()))
        } else {
            Err(format!("`{text}` is not a SHA-256, which has 64 hexadecimal digits"))
        }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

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
