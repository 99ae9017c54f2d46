//! Which hooks a call has, and where they run.

use std::env;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};

use super::OutputPolicy;
use crate::agent::Whereabouts;
use crate::capability::{Environment, Outside};
use crate::config::{Drift, Entry, Layers, Untrusted};
use crate::model::{Event, Hook, Layer, Name, Role, Source};
use crate::plugin::Plugins;
use crate::store::Installation;

/// Which hooks run beside the managed ones.
pub enum Selection {
    /// The user's and the project's.
    Configured,
    /// These plugins from the command line, each with the settings in `entry`.
    Named { plugins: Vec<String>, entry: Box<Entry> },
    /// The command line is wrong in this way, which must not keep the managed hooks from running.
    Invalid(String),
}

impl Selection {
    fn named_hooks(&self, store: &Plugins) -> Result<Vec<Hook>> {
        match self {
            Self::Configured => Ok(Vec::new()),
            Self::Named { plugins, entry } => {
                Ok(plugins.iter().map(|written| named_hook(written, entry, store)).collect())
            }
            Self::Invalid(cause) => bail!("{cause}"),
        }
    }
}

fn named_hook(written: &str, entry: &Entry, plugins: &Plugins) -> Hook {
    let source = Source::parse(written, &env::current_dir().unwrap_or_default(), &plugins.folders.home);
    let origin = source.to_string();
    let stem = Path::new(origin.trim_start_matches("builtin:")).file_stem().unwrap_or_default();
    let name = Name::from_lossy(&stem.to_string_lossy());
    Hook { origin, ..entry.clone().into_hook(name, Layer::CommandLine, source, plugins) }
}

pub struct Plan {
    /// In file order within each layer.
    pub hooks: Vec<Arc<Hook>>,
    pub environment: Environment,
    /// What fails the call whatever the hooks say, though they still run: a broken layer, for one.
    pub faults: Vec<String>,
    /// What the user should hear once in a session.
    pub notice: Option<String>,
    pub(super) syslog: bool,
}

impl Plan {
    /// The plan for the project in which `event` happened. It is `None` if it could not be read.
    pub fn load(installation: &Installation, event: Option<&Event>, selection: &Selection) -> Result<Self> {
        let Whereabouts { start, cwd } = Whereabouts::of(event)?;
        let plugins = installation.plugins();
        let Layers { hooks, policy, project, drift, broken } =
            Layers::load(&plugins, &start, selection.named_hooks(&plugins))?;
        let mut plan = Self::of_hooks(installation, hooks, &project.root, &cwd);
        plan.syslog = policy.syslog;
        plan.faults = broken.iter().map(|error| format!("{error:#}")).collect();
        if let Some(drift) = drift {
            let notice = format!("{}. {}.", drift.describe(), drift.remedy());
            let is_guarded = event.is_some_and(|event| event.kind().role == Role::Guarded);
            if is_guarded && policy.untrusted_project == Untrusted::Block && !matches!(drift, Drift::Deleted(_)) {
                plan.faults.push(format!("{notice} The managed policy requires that (`untrusted-project`)."));
            } else {
                plan.notice = Some(notice);
            }
        }
        Ok(plan)
    }

    /// The plan for just these hooks, whatever is configured.
    pub fn of_hooks(installation: &Installation, hooks: Vec<Hook>, root: &Path, cwd: &Path) -> Self {
        let file = |hook: &Hook| if let Source::File(path) = &hook.source { Some(path.clone()) } else { None };
        let environment = Environment {
            folders: installation.folders.clone(),
            root: root.into(),
            cwd: cwd.into(),
            state: installation.state(),
            plugin_files: hooks.iter().filter_map(file).collect(),
            outside: Outside::Real,
        };
        let hooks = hooks.into_iter().map(Arc::new).collect();
        Self { hooks, environment, faults: Vec::new(), notice: None, syslog: false }
    }

    /// What becomes of the tool's output if hookcell fails from here on. `events` is `None` if they could not be read.
    pub fn output_policy(&self, events: Option<&[Event]>) -> OutputPolicy {
        if self.faults.is_empty() { OutputPolicy::of(&self.hooks, events) } else { OutputPolicy::UNKNOWN_HOOKS }
    }
}
