use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use super::AllowedSource;
use super::ceiling::{self, ExcessLimit};
use crate::model::{Digest, Grants, Hook, Layer, Limits, Mode, Source, Unusable, paths};
use crate::plugin::signature::PublicKey;
use crate::plugin::{Candidate, Plugins};
use crate::store::{BaseFolders, Folders, permissions};

const REFUSED: &str = "the managed policy refuses it";

/// What the administrator allows. A key that is left out restricts nothing.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Policy {
    /// Where plugins may come from: `oci://` and `https://` prefixes, and folders. Builtins are always allowed.
    pub sources: Option<Vec<AllowedSource>>,
    /// Public keys, as PEM text or files, one of which must have signed each plugin but the builtins.
    pub signers: Vec<String>,
    /// Plugins that may not run in any layer, by the digest of the `.wasm` file or of its manifest in a registry.
    pub revoked: Vec<Digest>,
    /// The most that may be granted. If this table is present, what it leaves out is refused.
    pub grant: Option<Grants>,
    /// Allows hooks with a `command` in spite of `sources`, `signers` or `grant`.
    pub native: bool,
    /// `false` refuses every hook that is granted `unconfined`.
    pub unconfined: Option<bool>,
    /// The highest limits. A default above one of them is lowered to it.
    pub limits: Limits,
    /// What a project's `hookcell.toml` does to guarded actions while it is untrusted or changed.
    pub untrusted_project: Untrusted,
    /// Copy the decision log to syslog.
    pub syslog: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Untrusted {
    /// The user is told once a session.
    #[default]
    Warn,
    Block,
}

impl Policy {
    pub(in crate::config) const UNSIGNED: &str = "the managed policy refuses it (`policy.signers`)";

    /// Whether it limits what hooks may be or do.
    pub fn restricts(&self) -> bool {
        self.sources.is_some() || self.grant.is_some() || !self.signers.is_empty()
    }

    /// Fails, naming the rule, if this hook may not run in the project at `root`.
    pub fn check(&self, hook: &Hook, root: &Path, plugins: &Plugins) -> Result<()> {
        self.find_breach(hook, root, plugins).context(REFUSED)
    }

    /// Fails if a manifest of a plugin that is in hand is revoked.
    pub(in crate::config) fn check_candidate(&self, candidate: &Candidate) -> Result<()> {
        self.check_manifests(|| Ok(candidate.manifests()))
    }

    /// Caps a hook's default limits, and makes one that breaks the policy fail wherever it would have run.
    pub fn bind(&self, hook: &mut Hook, root: &Path, plugins: &Plugins) {
        if hook.layer != Layer::Managed {
            hook.highest_limits = self.limits;
        }
        if hook.mode != Mode::Off
            && let Err(breach) = self.check(hook, root, plugins).and_then(|()| self.check_origin(hook, plugins))
        {
            hook.plugin = Err(Unusable::Refused(format!("{breach:#}")));
        }
    }

    /// The keys of which one must have signed a plugin from `source` in `layer`.
    pub(in crate::config) fn keys_for(
        &self,
        layer: Layer,
        source: &Source,
        folders: &Folders,
    ) -> Result<Vec<PublicKey>> {
        let is_exempt = layer == Layer::Managed || !source.can_be_pinned();
        if is_exempt { Ok(Vec::new()) } else { self.keys(folders).context(Self::UNSIGNED) }
    }

    pub(in crate::config) fn keys(&self, folders: &Folders) -> Result<Vec<PublicKey>> {
        // `~` must not lead to a key of the user's own.
        let managed = folders.managed();
        let keys = PublicKey::all_named(&self.signers, managed, managed)?;
        let mut key_files = self.signers.iter().filter(|written| !PublicKey::is_inline(written));
        key_files.try_for_each(|written| permissions::ensure_roots(&paths::absolute(written, managed, managed)))?;
        Ok(keys)
    }

    /// Checks what is kept beside a plugin on this machine: its manifests and its signatures.
    fn check_origin(&self, hook: &Hook, plugins: &Plugins) -> Result<()> {
        let Ok(plugin) = &hook.plugin else { return Ok(()) };
        self.check_manifests(|| plugins.manifests(&hook.source, plugin))?;
        let keys = self.keys_for(hook.layer, &hook.source, plugins.folders)?;
        plugins.ensure_signed(&hook.source, &plugin.digest, &keys).context(Self::UNSIGNED)
    }

    /// `manifests` is not called if nothing is revoked.
    fn check_manifests(&self, manifests: impl FnOnce() -> Result<Vec<Digest>>) -> Result<()> {
        if self.revoked.is_empty() {
            return Ok(());
        }
        manifests()?.iter().try_for_each(|manifest| self.ensure_unrevoked("manifest", manifest)).context(REFUSED)
    }

    fn ensure_unrevoked(&self, what: &str, digest: &Digest) -> Result<()> {
        ensure!(!self.revoked.contains(digest), "its {what} {digest} is revoked (`policy.revoked`)");
        Ok(())
    }

    fn find_breach(&self, hook: &Hook, root: &Path, plugins: &Plugins) -> Result<()> {
        if let Some(digest) = hook.digest() {
            self.ensure_unrevoked("sha256", digest)?;
        }
        if let Some(manifest) = hook.source.manifest() {
            self.ensure_unrevoked("manifest", &manifest)?;
        }
        if hook.layer == Layer::Managed {
            return Ok(());
        }
        let bases = BaseFolders { root, home: &plugins.folders.home };
        if let Some(allowed) = &self.sources
            && hook.source.can_be_pinned()
            && !allowed.iter().any(|allowed| allowed.covers(&hook.source, &bases))
        {
            let listed: Vec<_> =
                ["builtins".into()].into_iter().chain(allowed.iter().map(AllowedSource::shown)).collect();
            bail!("{} is not from an allowed source (`policy.sources`: {})", hook.source, listed.join(", "));
        }
        if let Some(excess) = self.grant.as_ref().and_then(|most| ceiling::excess_grant(&hook.grants, most, &bases)) {
            bail!("the grant `{excess}` is more than may be granted (`policy.grant`)");
        }
        if hook.grants.unconfined && self.unconfined == Some(false) {
            bail!("no hook may be granted `unconfined` (`policy.unconfined`)");
        }
        // An adopted hook would run whatever hookcell said, and then with all of the user's rights.
        if matches!(hook.source, Source::Command(_)) && !hook.is_adopted() && self.restricts() && !self.native {
            bail!("it runs a native command, which has no source or signature and reads widely (`policy.native`)");
        }
        if let Some(ExcessLimit { name, set, highest }) = ceiling::excess_limit(&hook.limits, &self.limits) {
            bail!("its `limits.{name}` of {set} is above the highest, {highest} (`policy.limits`)");
        }
        Ok(())
    }
}
