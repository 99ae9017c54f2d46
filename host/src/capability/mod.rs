//! Everything that a running plugin can reach: a module for each capability, with its checks.

mod codec;
mod context;
mod effects;
mod env;
mod exec;
mod files;
mod http;
mod link;
mod notify;
mod posix;
mod process;
mod socket;
pub mod stand_in;
mod stdio;
mod trace;
mod transcript;

use std::mem;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use wasmtime::component::ResourceTable;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

pub use env::facts;
pub use link::Linker;
pub use process::find_program;
pub use stdio::{Exit, Printed};
pub use trace::Trace;

use self::bindings::hookcell::plugin::types::{self, Error};
use crate::confine::Site;
use crate::model::{Answer, Budget, Event, Hook, Refusal, Refused, text};
use crate::store::{Folders, StateStore};

pub mod bindings {
    wasmtime::component::bindgen!({
        world: "hook",
        imports: {
            "hookcell:plugin/effects": trappable,
            "hookcell:plugin/program": trappable,
            "hookcell:plugin/http": async,
            "hookcell:plugin/socket": async,
        },
        exports: { default: async },
    });
}

/// Below the usual limit on open files, which is 256 on macOS.
pub const MAX_HANDLES: usize = 240;

/// Where the hooks of one event run.
#[derive(Debug)]
pub struct Environment {
    pub folders: Folders,
    pub root: PathBuf,
    pub cwd: PathBuf,
    pub state: StateStore,
    /// The files of all configured plugins, which no hook may replace.
    pub plugin_files: Vec<PathBuf>,
    /// If not, what would act outside the sandbox is only listed.
    pub live: bool,
    /// Answers in place of the environment, programs, servers and the desktop.
    pub stand_in: Option<Arc<stand_in::StandIn>>,
}

impl Environment {
    pub fn site(&self) -> Site<'_> {
        Site { folders: &self.folders, root: &self.root, cwd: &self.cwd, plugin_files: &self.plugin_files }
    }
}

/// One call of one hook.
#[derive(Debug)]
pub struct Call {
    pub hook: Arc<Hook>,
    pub event: Event,
    pub environment: Arc<Environment>,
    pub budget: Budget,
    pub deadline: Instant,
}

impl Call {
    /// The most that passes between plugin and host at once. A small output limit must not stop it from writing files.
    pub fn max_transfer(&self) -> usize {
        self.budget.output.max(1 << 20)
    }
}

/// The host's side of a running plugin.
pub struct HostState {
    call: Arc<Call>,
    table: ResourceTable,
    /// Built when the plugin first needs it, since seeding its random numbers is slow and most hooks use none of it.
    wasi: Option<WasiCtx>,
    is_plain_program: bool,
    stdio: stdio::Pipes,
    /// Built when the plugin first names a path.
    view: Option<files::View>,
    named_paths: Option<context::NamedPaths>,
    effects: effects::Effects,
    notifications: u32,
    file_locks: posix::FileLocks,
    trace: Trace,
}

impl HostState {
    pub fn new(call: Call, is_plain_program: bool) -> Self {
        let stdio = stdio::Pipes::new(&call);
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_HANDLES);
        Self {
            call: Arc::new(call),
            table,
            wasi: None,
            is_plain_program,
            stdio,
            view: None,
            named_paths: None,
            effects: effects::Effects::default(),
            notifications: 0,
            file_locks: posix::FileLocks::default(),
            trace: Trace::default(),
        }
    }

    /// Ends the call, and with it any lock on the hook's files.
    pub fn finish(&mut self) -> (Answer, Printed, Trace) {
        self.table = ResourceTable::new();
        self.file_locks.clear();
        if let Some(refusal) = self.view.take().and_then(|view| view.quota_refusal()) {
            self.trace.refuse(refusal);
        }
        (mem::take(&mut self.effects.answer), self.stdio.printed(), mem::take(&mut self.trace))
    }

    /// Refuses what is not granted, naming the line that would grant it.
    fn lacks_grant(&mut self, access: Refused, target: &str, line: &str) -> Error {
        Error::Refused(self.trace.refuse(Refusal::for_want_of(line, &self.call.hook, access, target)))
    }

    fn refuse(&mut self, access: Refused, target: &str, remedy: impl Into<String>) -> Error {
        Error::Refused(self.trace.refuse(Refusal::new(access, target, remedy)))
    }

    /// Lets an act outside the sandbox go ahead, or only lists it.
    fn act(&mut self, describe: impl FnOnce() -> String) -> Result<(), Error> {
        if self.call.environment.live {
            return Ok(());
        }
        let act = describe();
        self.trace.rehearse(&act);
        Err(Error::Failed(format!("did not {act}; that needs `hookcell explain --live`")))
    }
}

fn one_line(text: &str, max_bytes: usize) -> String {
    text::clean(text, max_bytes).replace('\n', " ")
}

fn failed(cause: impl Into<anyhow::Error>) -> Error {
    Error::Failed(format!("{:#}", cause.into()))
}

impl types::Host for HostState {}

impl WasiView for HostState {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let ctx = self.wasi.get_or_insert_with(|| {
            let (call, mut wasi) = (&self.call, WasiCtx::builder());
            wasi.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
            wasi.max_random_size(call.max_transfer() as u64);
            wasi.initial_cwd(call.environment.cwd.to_string_lossy()).arg(&*call.hook.name).args(&call.hook.args);
            wasi.envs(&env::variables(call, self.is_plain_program));
            self.stdio.connect(&mut wasi, call, self.is_plain_program);
            wasi.build()
        });
        WasiCtxView { ctx, table: &mut self.table }
    }
}
