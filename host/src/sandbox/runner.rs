//! Loads plugins into one engine, and calls them.

use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use wasmtime::component::InstancePre;
use wasmtime::{Engine, Store};

use super::call::{self, State};
use super::settings::config;
use super::{Run, native_code};
use crate::capability::{Call, Linker, PluginKind};
use crate::model::{Digest, Hook, Source};
use crate::plugin::Plugins;

pub struct Sandbox<'a> {
    pub plugins: &'a Plugins<'a>,
    /// Why compiled code could not be cached, if so.
    pub unsaved: Option<anyhow::Error>,
    /// Started by the first plugin that runs.
    started: Option<(Engine, Linker<State>)>,
    /// The last plugin's memory and code. The end of the process frees them sooner than we could.
    finished: Option<Store<State>>,
}

impl<'a> Sandbox<'a> {
    pub fn new(plugins: &'a Plugins<'a>) -> Self {
        Self { plugins, unsaved: None, started: None, finished: None }
    }

    /// Compiles a plugin unless that is done, and checks that it can run here.
    pub fn prepare(&mut self, source: &Source, digest: &Digest, deadline: Instant) -> Result<()> {
        self.load(source, digest, deadline).map(drop)
    }

    /// Runs a hook's plugin, which must be compiled by `deadline`. Its own time begins only then, with `start`.
    pub fn run(&mut self, hook: &Hook, deadline: Instant, start: impl FnOnce() -> Call) -> Result<Run> {
        self.finished = None;
        let plugin = hook.plugin.as_ref().map_err(|cause| anyhow!("{cause}"))?;
        let loaded = self.load(&hook.source, &plugin.digest, deadline);
        let (linked, kind) = loaded.with_context(|| format!("cannot use the plugin {}", hook.source))?;
        let (run, store) = call::run(&linked, kind, start())?;
        self.finished = Some(store);
        Ok(run)
    }

    fn load(
        &mut self,
        source: &Source,
        digest: &Digest,
        deadline: Instant,
    ) -> Result<(InstancePre<State>, PluginKind)> {
        let (engine, linker) = match &mut self.started {
            Some(started) => started,
            unstarted => {
                let engine = Engine::new(config().enable_compiler(false))?;
                unstarted.insert((engine.clone(), Linker::new(&engine)))
            }
        };
        let component = native_code::load(engine, self.plugins, source, digest, deadline, &mut self.unsaved)?;
        let linked = linker
            .link(&component)
            .map_err(|error| error.context("it needs something that hookcell does not offer"))?;
        call::kind_of(&linked).map(|kind| (linked, kind))
    }
}
