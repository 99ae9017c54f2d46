//! Taking in plugins for `add`, `update`, `trust` and `install`, within the policy and from the signers it names.

use std::path::Path;
use std::slice;

use anyhow::{Context, Result, bail};

use super::{ConfigFile, Entry, Policy};
use crate::model::{Hook, Layer, Name, Source, Unusable};
use crate::plugin::remote::Revision;
use crate::plugin::signature::{PublicKey, RequiredKeys};
use crate::plugin::{Candidate, Plugins, Shelf};
use crate::store::CONFIG_FILE;

pub struct Intake<'a> {
    plugins: &'a Plugins<'a>,
    policy: Policy,
    /// The project against which the policy judges paths.
    root: &'a Path,
}

/// A hook that may run once its plugin is kept.
pub struct Admitted {
    pub hook: Hook,
    /// The keys whose signatures were required and found.
    pub signers: Vec<PublicKey>,
}

impl<'a> Intake<'a> {
    pub fn new(plugins: &'a Plugins<'a>, root: &'a Path) -> Result<Self> {
        Ok(Self { plugins, policy: Policy::read(plugins.folders)?, root })
    }

    /// Fetches a plugin for a hook in `layer`. A source that the policy forbids is never contacted.
    pub fn fetch(&self, layer: Layer, source: &Source, revision: Revision) -> Result<Candidate> {
        self.ensure_allowed(layer, source)?;
        let mut candidate = Candidate::fetch(source, revision)?;
        // The same bytes may have other manifests than the one that the address leads to.
        candidate
            .find_manifests(&self.policy.revoked)
            .context("cannot tell whether it is revoked (`policy.revoked`)")?;
        Ok(candidate)
    }

    /// The keys that must have signed a plugin from `source`, for a hook in `layer` that names `own`.
    pub fn keys(&self, layer: Layer, source: &Source, own: Vec<PublicKey>) -> Result<RequiredKeys> {
        Ok(RequiredKeys { own, policy: self.policy.keys_for(layer, source, self.plugins.folders)? })
    }

    /// Fails, naming the rule, unless `candidate` may be the plugin of this hook of `file`.
    pub fn admit(&self, file: &ConfigFile, name: &Name, candidate: &Candidate) -> Result<Admitted> {
        let entry = file.entry(name)?;
        let source = &candidate.source;
        let hook = entry.clone().with_plugin(name.clone(), file.layer, source.clone(), Ok(candidate.plugin.clone()));
        self.policy.check(&hook, self.root, self.plugins)?;
        self.policy.check_candidate(candidate)?;
        let RequiredKeys { own, policy } = self.required_keys(file, entry, source)?;
        let signers = [
            candidate.signer(&own).with_context(|| format!("cannot use {source}"))?,
            candidate.signer(&policy).context(Policy::UNSIGNED)?,
        ];
        let mut signers: Vec<_> = signers.into_iter().flatten().cloned().collect();
        signers.dedup_by_key(|key| key.fingerprint());
        Ok(Admitted { hook, signers })
    }

    /// The plugin that a hook of `file` names, admitted. Pinned bytes that are here are not fetched again.
    pub fn obtain(&self, file: &ConfigFile, name: &Name) -> Result<(Hook, Candidate)> {
        let entry = file.entry(name)?;
        let source = file.source_of(name, entry, self.plugins.folders);
        let keys = self.required_keys(file, entry, &source)?;
        let fetch = |revision| self.fetch(file.layer, &source, revision);
        let candidate = match (&source, &entry.sha256) {
            (Source::Remote(_), None) => bail!("{source} is not pinned; `hookcell update {name}` pins it"),
            (_, None) => fetch(Revision::Current)?,
            (_, Some(pin)) => match self.plugins.kept(&source, pin) {
                Ok(kept) if matches!(source, Source::File(_)) => kept,
                Ok(kept) if keys.are_met(&kept.evidence, &kept.bytes, pin) => {
                    self.with_revocations(file.layer, kept)?
                }
                _ => fetch(Revision::Pinned(pin, &keys))?,
            },
        };
        Ok((self.admit(file, name, &candidate)?.hook, candidate))
    }

    /// Puts all that `file` pins on this machine, after which its hooks work offline.
    pub fn fetch_pinned(&self, file: &ConfigFile, shelf: Shelf) -> Result<()> {
        let keep = |name: &Name| {
            let (_, candidate) = self.obtain(file, name)?;
            if shelf == Shelf::Staged || !self.plugins.has(&candidate) {
                self.plugins.keep(slice::from_ref(&candidate), shelf, || Ok(()))?;
            }
            anyhow::Ok(())
        };
        file.pinned().try_for_each(|name| keep(name).with_context(|| format!("the hook `{name}` cannot run")))
    }

    /// Stages what a managed file pins, under its own policy. Returns its hooks as they will be once it is in force.
    pub fn stage(plugins: &Plugins, mut file: ConfigFile) -> Result<Vec<Hook>> {
        let root = plugins.folders.managed();
        let intake = Intake { plugins, policy: file.take_policy(), root };
        intake.policy.keys(plugins.folders).context("cannot use `policy.signers`")?;
        intake.fetch_pinned(&file, Shelf::Staged)?;
        file.path = root.join(CONFIG_FILE);
        let mut hooks = file.hooks(plugins);
        hooks.iter_mut().for_each(|hook| intake.policy.bind(hook, root, plugins));
        Ok(hooks)
    }

    fn ensure_allowed(&self, layer: Layer, source: &Source) -> Result<()> {
        let unfetched = Err(Unusable::Broken("it is not fetched yet".into()));
        let hook = Entry::default().with_plugin(Name::from_lossy(""), layer, source.clone(), unfetched);
        self.policy.check(&hook, self.root, self.plugins)
    }

    /// Finds and keeps the revoked manifests of a plugin that is here already, so that calls refuse it too. Such a plugin
    /// needs no registry, so one that cannot be reached is no error.
    fn with_revocations(&self, layer: Layer, mut kept: Candidate) -> Result<Candidate> {
        self.ensure_allowed(layer, &kept.source)?;
        if kept.find_manifests(&self.policy.revoked).unwrap_or(false) {
            self.plugins.keep_manifests(&kept)?;
        }
        Ok(kept)
    }

    fn required_keys(&self, file: &ConfigFile, entry: &Entry, source: &Source) -> Result<RequiredKeys> {
        self.keys(file.layer, source, file.keys_of(entry, self.plugins.folders)?)
    }
}
