//! A plugin's bytes and manifest, wherever they come from.

mod artifact;
pub mod bundled;
mod candidate;
mod pinned;
pub mod remote;
pub mod section;
pub mod signature;
mod staleness;

use std::borrow::Cow;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow, bail, ensure};

pub use self::candidate::Candidate;
pub use self::pinned::Shelf;
use crate::model::{Digest, Plugin, Source, text};
use crate::store::{Cache, Folders, Installation, files};

/// A larger plugin is refused. Python's whole runtime takes a sixth of this.
pub const MAX_PLUGIN_BYTES: u64 = 128 << 20;

/// File times are coarse, so a file this young could change again without their moving.
const SETTLING_TIME: Duration = Duration::from_millis(50);

/// Finds plugins. A warm call learns a plugin's digest and manifest from the cache, without reading its bytes.
pub struct Plugins<'a> {
    pub folders: &'a Folders,
    pub cache: Option<&'a Cache>,
}

impl Installation {
    pub fn plugins(&self) -> Plugins<'_> {
        Plugins { folders: &self.folders, cache: self.cache.as_ref().ok() }
    }
}

impl Plugins<'_> {
    /// The plugin at `source`, which must have the digest `pin` if there is one.
    pub fn find(&self, source: &Source, pin: Option<&Digest>) -> Result<Plugin> {
        match source {
            Source::Builtin(name) => return bundled::named(name).and_then(|it| describe(it.digest(), it.manifest)),
            Source::Command(line) => return describe(Digest::of(line.as_bytes()), ""),
            Source::File(_) | Source::Remote(_) => {}
        }
        self.read_from(source, pin, |path| {
            let plugin = self.read_facts(path).with_context(|| format!("cannot use the plugin {}", path.display()))?;
            if let Some(pin) = pin {
                let digest = &plugin.digest;
                ensure!(digest == pin, "{} was altered: its sha256 is {digest}, not {pin}", path.display());
            }
            Ok(plugin)
        })
    }

    /// The very bytes that have `digest`.
    pub fn bytes(&self, source: &Source, digest: &Digest) -> Result<Cow<'static, [u8]>> {
        if let Source::Builtin(name) = source {
            return Ok(bundled::named(name)?.wasm.into());
        }
        self.read_from(source, Some(digest), |path| {
            let bytes =
                files::read(path, MAX_PLUGIN_BYTES).with_context(|| format!("cannot read {}", path.display()))?;
            ensure!(Digest::of(&bytes) == *digest, "{} was altered: its sha256 is no longer {digest}", path.display());
            Ok(bytes.into())
        })
    }

    /// Reads the pinned copy, or if that is missing or damaged the plugin's own file. `read` checks the digest.
    fn read_from<T>(&self, source: &Source, pin: Option<&Digest>, read: impl Fn(&Path) -> Result<T>) -> Result<T> {
        match (pin.and_then(|pin| self.pinned_path(pin)).map(|copy| read(&copy)), source) {
            (Some(copy), Source::File(path)) => copy.or_else(|error| {
                let way_out = "put the approved file back, or approve the new one with `hookcell update` or `trust`";
                read(path).map_err(|_| anyhow!("{error:#}. {} cannot stand in for it: {way_out}", path.display()))
            }),
            (Some(copy), _) => copy.map_err(|error| anyhow!("{error:#}. To fetch it again, run `hookcell install`")),
            (None, Source::File(path)) => read(path),
            (None, _) if pin.is_some() => bail!("{source} is not on this machine; run `hookcell install`"),
            (None, _) => bail!("{source} is not pinned; run `hookcell update`"),
        }
    }

    fn read_facts(&self, path: &Path) -> Result<Plugin> {
        let metadata = fs::metadata(path)?;
        let entry = format!("{}-{}.facts", metadata.dev(), metadata.ino());
        let stamp = files::stamp(&metadata);
        let recorded = self.cache.and_then(|cache| fs::read_to_string(cache.get(&entry)?).ok());
        if let Some((digest, manifest)) = recorded.as_deref().and_then(|it| it.strip_prefix(&stamp)?.split_once('\n')) {
            return describe(Digest::try_from(digest.to_string()).map_err(|error| anyhow!(error))?, manifest);
        }

        let settled = is_settled(&metadata);
        let bytes = files::read(path, MAX_PLUGIN_BYTES)?;
        let (digest, manifest) = (Digest::of(&bytes), section::manifest(&bytes)?.unwrap_or_default());
        if let Some(cache) = self.cache.filter(|_| settled) {
            // Without the record, the next call only reads the file again.
            let _ = cache.put(&entry, format!("{stamp}{digest}\n{manifest}").as_bytes());
        }
        describe(digest, manifest)
    }
}

fn is_settled(file: &Metadata) -> bool {
    let changed = SystemTime::UNIX_EPOCH + Duration::new(file.ctime() as u64, file.ctime_nsec() as u32);
    changed.elapsed().map_or(true, |age| age > SETTLING_TIME)
}

/// `manifest` is empty if the plugin has none.
pub fn describe(digest: Digest, manifest: &str) -> Result<Plugin> {
    let manifest = (!manifest.is_empty()).then(|| text::parse_toml(manifest)).transpose();
    Ok(Plugin { digest, manifest: manifest.map_err(|error| anyhow!("its manifest is wrong at {error}"))? })
}
