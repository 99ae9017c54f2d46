//! From an event to a judgement: the path that every command which runs hooks shares.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::selection::Flags;
use crate::agent::TIMEOUT_SECONDS;
use crate::capability::Scene;
use crate::chain::{Chain, Judgement, Phase};
use crate::config;
use crate::hook::{Event, Hook, Source, text};
use crate::plugin::Plugins;
use crate::sandbox::Sandbox;
use crate::store::{Cache, Folders, Memory};

/// All hooks of a call end within this, compiling included, which is before the agent would give up on us.
pub const CALL_TIME: Duration = Duration::from_secs(TIMEOUT_SECONDS - 8);

/// This user's folders and cache.
pub struct Installation {
    pub folders: Folders,
    /// Why the cache cannot be trusted, if so. Plugins are then compiled on every call.
    pub cache: Result<Cache>,
}

/// The hooks for an event, and where they run.
pub struct Plan {
    pub hooks: Vec<Arc<Hook>>,
    pub scene: Scene,
}

impl Installation {
    pub fn open() -> Result<Self> {
        let folders = Folders::of_this_user()?;
        Ok(Self { cache: Cache::open(&folders), folders })
    }

    pub fn plugins(&self) -> Plugins<'_> {
        Plugins { folders: &self.folders, cache: self.cache.as_ref().ok() }
    }

    pub fn memory(&self) -> Memory {
        Memory { folder: self.folders.data() }
    }

    /// A live plan for the configured hooks, or for the plugins that are `named`.
    pub fn plan(&self, event: &Event, named: &[String], flags: &Flags) -> Result<Plan> {
        let absolute = |path: PathBuf| path.is_absolute().then_some(path);
        let cwd = event.text(&["cwd"]).and_then(|cwd| absolute(cwd.into())).map_or_else(env::current_dir, Ok)?;
        // The event's `cwd` follows the model's `cd`, and this variable does not.
        let start = env::var_os("CLAUDE_PROJECT_DIR").and_then(|folder| absolute(folder.into()));
        let root = config::project_root(start.as_deref().unwrap_or(&cwd));
        let plugins = self.plugins();
        let hooks = config::hooks(&plugins, flags.hooks(named, &plugins)?)?;
        Ok(self.plan_for(hooks, &root, &cwd))
    }

    pub fn plan_for(&self, hooks: Vec<Hook>, root: &Path, cwd: &Path) -> Plan {
        let file = |hook: &Hook| if let Source::File(path) = &hook.source { Some(path.clone()) } else { None };
        let scene = Scene {
            folders: self.folders.clone(),
            root: root.into(),
            cwd: cwd.into(),
            memory: self.memory(),
            plugin_files: hooks.iter().filter_map(file).collect(),
            live: true,
            stand_in: None,
        };
        Plan { hooks: hooks.into_iter().map(Arc::new).collect(), scene }
    }

    pub fn judge(&self, plan: Plan, event: Event, phase: Phase, deadline: Instant) -> Judgement {
        let plugins = self.plugins();
        let mut chain = Chain { sandbox: Sandbox::new(&plugins), scene: plan.scene.into(), phase, deadline };
        let mut judgement = chain.judge(plan.hooks, event);
        if let Err(error) = &self.cache {
            judgement.answer.messages.push(text::labelled("hookcell", &error.to_string()));
        }
        // Unmapping each plugin's code would only add to the call's time.
        std::mem::forget(chain);
        judgement
    }
}
