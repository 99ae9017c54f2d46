//! What the host keeps for one running plugin. Each capability implements its interface on this, in a file of its own.

use std::collections::HashMap;
use std::fs::File;
use std::mem;
use std::sync::Arc;

use wasmtime::component::ResourceTable;
use wasmtime_wasi::WasiCtx;

use super::bindings::hookcell::plugin::types;
use super::files::View;
use super::named_paths::NamedPaths;
use super::pipes::{Pipes, Printed};
use super::stand_in::StandIn;
use super::{Call, Error, Trace};
use crate::model::{Answer, Refusal, Refused, Subject};

/// Below the usual limit on open files, which is 256 on macOS.
pub const MAX_HANDLES: usize = 240;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PluginKind {
    /// It exports `handle`.
    Hook,
    /// It reads the event on stdin, and answers as a native hook does.
    PlainProgram,
}

pub struct HostState {
    pub(super) call: Arc<Call>,
    pub(super) kind: PluginKind,
    pub(super) table: ResourceTable,
    /// Built when the plugin first needs it, since seeding its random numbers is slow and most hooks use none of it.
    pub(super) wasi: Option<WasiCtx>,
    pub(super) pipes: Pipes,
    /// Built when the plugin first names a path.
    pub(super) view: Option<View>,
    pub(super) named_paths: Option<NamedPaths>,
    /// What a hook component has done beside its verdict, and the size of that.
    pub(super) effects: Answer,
    pub(super) effects_bytes: usize,
    pub(super) notifications: u32,
    /// The files that it has locked, by real path.
    pub(super) file_locks: HashMap<String, File>,
    pub(super) trace: Trace,
}

impl HostState {
    pub fn new(call: Call, kind: PluginKind) -> Self {
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_HANDLES);
        Self {
            pipes: Pipes::new(call.budget.output),
            call: Arc::new(call),
            kind,
            table,
            wasi: None,
            view: None,
            named_paths: None,
            effects: Answer::default(),
            effects_bytes: 0,
            notifications: 0,
            file_locks: HashMap::new(),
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
        (mem::take(&mut self.effects), self.pipes.printed(), mem::take(&mut self.trace))
    }

    /// Refuses what is not granted, naming the line that would grant it.
    pub(super) fn lacks_grant(&mut self, access: Refused, subject: impl Into<Subject>, line: &str) -> Error {
        self.record(Refusal::for_want_of(line, &self.call.hook, access, subject))
    }

    /// Refuses what no grant allows.
    pub(super) fn refuse(&mut self, access: Refused, subject: impl Into<Subject>, cause: impl Into<String>) -> Error {
        self.record(Refusal::new(access, subject, cause))
    }

    /// Keeps a refusal for the user, and gives the error that tells the plugin of it.
    pub(super) fn record(&mut self, refusal: Refusal) -> Error {
        let error = Error::Refused(refusal.to_string());
        self.trace.refuse(refusal);
        error
    }

    /// See [`super::Outside::intercept`].
    pub(super) fn intercept<T>(
        &mut self,
        act: impl FnOnce() -> String,
        stand_in_reply: impl FnOnce(&StandIn) -> Result<T, Error>,
    ) -> Option<Result<T, Error>> {
        self.call.environment.outside.intercept(&mut self.trace, act, stand_in_reply)
    }
}

impl types::Host for HostState {}
