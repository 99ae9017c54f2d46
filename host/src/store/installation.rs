use anyhow::Result;

use super::{Cache, Folders, StateStore};

/// This user's folders and cache.
pub struct Installation {
    pub folders: Folders,
    /// Why the cache cannot be trusted, if so. Plugins are then compiled on every call.
    pub cache: Result<Cache>,
}

impl Installation {
    pub fn open() -> Result<Self> {
        let folders = Folders::of_this_user()?;
        Ok(Self { cache: Cache::open(&folders), folders })
    }

    pub fn state(&self) -> StateStore {
        StateStore { folder: self.folders.data() }
    }
}
