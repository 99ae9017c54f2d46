use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::platform;

/// The name of each layer's config file.
pub const CONFIG_FILE: &str = "hookcell.toml";

/// Where hookcell keeps things. They follow from the home folder alone: a project can set variables such as
/// `XDG_CACHE_HOME` for its user's hooks, and so could otherwise supply native code.
#[derive(Clone, Debug)]
pub struct Folders {
    pub home: PathBuf,
}

impl Folders {
    pub fn of_this_user() -> Result<Self> {
        let home = platform::account::home_folder().filter(|home| home.is_absolute());
        Ok(Self { home: home.context("the home folder is unknown; set HOME to its absolute path")? })
    }

    pub fn config(&self) -> PathBuf {
        self.home.join(".config/hookcell")
    }

    /// What can always be made again.
    pub fn cache(&self) -> PathBuf {
        self.home.join(".cache/hookcell")
    }

    /// What must last: pinned plugins, trust, state and the log.
    pub fn data(&self) -> PathBuf {
        self.home.join(".local/share/hookcell")
    }

    /// What the user approved in each project.
    pub fn trust(&self) -> PathBuf {
        self.data().join("trust")
    }

    /// Which folders in the home folder the native hooks of one owner have made for themselves.
    pub fn claims(&self, owner: &str) -> PathBuf {
        self.data().join("claims").join(owner)
    }

    /// The links of `hookcell adopt`, and its record of what it has changed.
    pub fn adopted(&self) -> PathBuf {
        self.data().join("adopted")
    }

    pub fn managed(&self) -> &'static Path {
        Path::new(platform::MANAGED_FOLDER)
    }

    pub fn all(&self) -> [PathBuf; 4] {
        [self.config(), self.cache(), self.data(), self.managed().into()]
    }
}

/// The folders that paths in settings and grants start from: what `~` and `.` stand for.
#[derive(Clone, Copy)]
pub struct BaseFolders<'a> {
    pub home: &'a Path,
    /// The project's root.
    pub root: &'a Path,
}
