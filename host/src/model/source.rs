use std::fmt;
use std::path::{Path, PathBuf};

use super::{paths, sensitive, urls};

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
