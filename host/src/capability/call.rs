//! One call of one hook, and where it takes place.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::Outside;
use crate::confine::Site;
use crate::model::{Budget, Event, Hook, paths};
use crate::store::files::real_path;
use crate::store::{Folders, StateStore};

/// Where the hooks of one event run.
#[derive(Debug)]
pub struct Environment {
    pub folders: Folders,
    pub root: PathBuf,
    pub cwd: PathBuf,
    pub state: StateStore,
    /// The files of all configured plugins, which no hook may replace.
    pub plugin_files: Vec<PathBuf>,
    pub outside: Outside,
}

impl Environment {
    pub fn site(&self) -> Site<'_> {
        Site { folders: &self.folders, root: &self.root, cwd: &self.cwd, plugin_files: &self.plugin_files }
    }
}

/// What to do, once, when a hook first waits for something outside: a program, a server or the clock.
#[derive(Clone, Default)]
pub struct OnWait(Arc<Mutex<Option<Reaction>>>);

type Reaction = Box<dyn FnOnce() + Send>;

impl OnWait {
    pub fn new(reaction: impl FnOnce() + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(Some(Box::new(reaction)))))
    }

    pub fn tell(&self) {
        if let Some(reaction) = self.0.lock().ok().and_then(|mut reaction| reaction.take()) {
            reaction();
        }
    }
}

pub struct Call {
    pub hook: Arc<Hook>,
    pub event: Event,
    pub environment: Arc<Environment>,
    pub budget: Budget,
    pub deadline: Instant,
    pub on_wait: OnWait,
}

impl Call {
    /// Starts the hook's time, which ends at `latest` if its own limit has not run out by then.
    pub fn start(
        hook: &Arc<Hook>,
        event: &Event,
        environment: &Arc<Environment>,
        latest: Instant,
        on_wait: OnWait,
    ) -> Self {
        let mut budget = hook.budget(event.json().len());
        let now = Instant::now();
        // A failure names this time, so it is cut to whole milliseconds.
        let left = Duration::from_millis(latest.saturating_duration_since(now).as_millis() as u64);
        budget.time = budget.time.min(left);
        Self {
            hook: hook.clone(),
            event: event.clone(),
            environment: environment.clone(),
            budget,
            deadline: now + budget.time,
            on_wait,
        }
    }

    /// The most that passes between plugin and host at once. A small output limit must not stop it from writing files.
    pub fn max_transfer(&self) -> usize {
        self.budget.output.max(1 << 20)
    }

    pub(super) fn real_path(&self, written: &str) -> PathBuf {
        real_path(&paths::absolute(written, &self.environment.cwd, &self.environment.folders.home))
    }

    /// The path of the transcript, if the hook may read it.
    pub(super) fn granted_transcript(&self) -> Option<String> {
        if !self.hook.grants.transcript {
            return None;
        }
        let path = self.event.text(&["transcript_path"])?;
        (path.starts_with('/') && (path.ends_with(".jsonl") || path.ends_with(".json"))).then_some(path)
    }
}
