//! One call of one plugin, from a fresh instance to its answer or the cause of its failure.
//!
//! The guest runs on a fiber of this thread and yields as it burns fuel or waits, so its time limit needs no second
//! thread.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use wasmtime::component::{InstancePre, ResourceTableError};
use wasmtime::{Store, Trap, WasmBacktrace};
use wasmtime_wasi::p2::bindings::{Command, CommandIndices};

use super::Sandbox;
use super::limiter::Limiter;
use crate::capability::{Call, Environment, Exit, HostState, MAX_HANDLES, Printed, Trace, bindings};
use crate::confine::{self, NativeRun};
use crate::model::{Answer, Budget, Event, Hook, Size, Time, Verdict, plain};

/// How much fuel burns between looks at the clock: about a millisecond's worth.
const FUEL_BETWEEN_CHECKS: u64 = 5_000_000;

/// What came of a call.
#[derive(Debug)]
pub struct Run {
    /// As the plugin gave it, before its powers are checked.
    pub answer: Result<Answer, Failure>,
    pub time: Duration,
    pub fuel: u64,
    pub memory: u64,
    pub printed: Printed,
    pub trace: Trace,
}

#[derive(Clone, Debug, Default)]
pub struct Failure {
    pub cause: String,
    /// A program that can only say "failed" may have meant exit code 2.
    pub may_be_deny: bool,
    /// The guest's functions at a crash, innermost first, if it has their names.
    pub frames: Vec<String>,
}

impl From<String> for Failure {
    fn from(cause: String) -> Self {
        Self { cause, ..Self::default() }
    }
}

impl Run {
    pub fn failed(cause: String) -> Self {
        let (time, printed, trace) = Default::default();
        Self { answer: Err(cause.into()), time, fuel: 0, memory: 0, printed, trace }
    }

    /// A native hook's run, whose output is read as a plain program's is.
    pub fn of_native(ran: NativeRun, event_name: &str) -> Self {
        let printed = Printed { stdout: ran.output.stdout.into(), stderr: ran.output.stderr.into() };
        let answer = match ran.ending {
            confine::Ending::Exited(code) => {
                plain::read(event_name, code as u8, &printed.stdout, &String::from_utf8_lossy(&printed.stderr))
            }
            overrun => Err(overrun.to_string()),
        };
        let mut trace = Trace::default();
        ran.refusals.into_iter().for_each(|refusal| trace.refuse_program(refusal));
        ran.rehearsed.iter().for_each(|act| trace.rehearse(act));
        Self { answer: answer.map_err(Failure::from), time: ran.time, fuel: 0, memory: 0, printed, trace }
    }
}

/// Which kind of plugin a component is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Entry {
    Hook,
    PlainProgram,
}

impl Entry {
    pub fn of(linked: &InstancePre<State>) -> anyhow::Result<Self> {
        let hook = bindings::HookIndices::new(linked).map(|_| Self::Hook);
        hook.or_else(|_| CommandIndices::new(linked).map(|_| Self::PlainProgram)).ok().context(
            "it is a component of another world; a plugin exports `handle` of hookcell:plugin/hook, or wasi:cli/run",
        )
    }
}

pub(super) struct State {
    access: HostState,
    limiter: Limiter,
}

impl AsMut<HostState> for State {
    fn as_mut(&mut self) -> &mut HostState {
        &mut self.access
    }
}

/// How a guest ended, short of a crash.
enum Ending {
    Returned(Result<bindings::Verdict, String>),
    Exited(Exit),
}

impl Sandbox<'_> {
    /// Runs a hook's plugin. It ends by `deadline`, or sooner by its own time limit, which compiling does not use up.
    pub fn run(&mut self, hook: &Arc<Hook>, event: &Event, environment: &Arc<Environment>, deadline: Instant) -> Run {
        self.finished = None;
        let plugin = hook.plugin.as_ref().map_err(|cause| anyhow!("{cause}"));
        let loaded = plugin.and_then(|plugin| {
            self.load(&hook.source, &plugin.digest, deadline)
                .with_context(|| format!("cannot use the plugin {}", hook.source))
        });
        let called = loaded.and_then(|(linked, entry)| {
            let mut budget = hook.budget(event.json().len());
            let left = deadline.saturating_duration_since(Instant::now());
            budget.time = budget.time.min(Duration::from_millis(left.as_millis() as u64));
            let deadline = Instant::now() + budget.time;
            let details =
                Call { hook: hook.clone(), event: event.clone(), environment: environment.clone(), budget, deadline };
            let (run, store) = call(&linked, entry, details)?;
            self.finished = Some(store);
            Ok(run)
        });
        called.unwrap_or_else(|error| Run::failed(format!("{error:#}")))
    }
}

fn call(linked: &InstancePre<State>, entry: Entry, call: Call) -> anyhow::Result<(Run, Store<State>)> {
    let started = Instant::now();
    let (budget, deadline, event_name) = (call.budget, call.deadline, call.event.name().to_string());
    let runtime = runtime_for(&call.hook)?;
    let max_transfer = call.max_transfer();
    let access = HostState::new(call, entry == Entry::PlainProgram);
    let mut store = Store::new(linked.engine(), State { access, limiter: Limiter { limit: budget.memory, used: 0 } });
    set_limits(&mut store, budget.fuel, max_transfer, deadline)?;

    let ending =
        runtime.block_on(async { tokio::time::timeout_at(deadline.into(), enter(&mut store, linked, entry)).await });
    let ending = ending.unwrap_or_else(|_| Err(Trap::Interrupt.into()));
    // A name lookup that hangs must not be waited for.
    runtime.shutdown_background();

    let fuel = budget.fuel.saturating_sub(store.get_fuel()?);
    let (effects, printed, trace) = store.data_mut().access.finish();
    let answer = match ending.or_else(|error| error.downcast().map(Ending::Exited)) {
        _ if printed.stdout.len().max(printed.stderr.len()) > budget.output => {
            Err(format!("printed more than its {} of output (`limits.output`)", Size(budget.output as u64)).into())
        }
        Ok(ending) => answer(ending, entry, effects, &printed, &event_name),
        Err(error) => Err(crash(&error, &budget)),
    };
    Ok((Run { answer, time: started.elapsed(), fuel, memory: store.data().limiter.used, printed, trace }, store))
}

/// Starts no thread, and opens no poller unless a grant can use one.
fn runtime_for(hook: &Hook) -> std::io::Result<tokio::runtime::Runtime> {
    let grants = &hook.grants;
    let mut builder = tokio::runtime::Builder::new_current_thread();
    if !grants.http.is_empty() || !grants.socket.is_empty() {
        builder.enable_io();
    }
    builder.enable_time().thread_stack_size(2 << 20).build()
}

/// Instantiating already runs guest code, so every limit is set before it.
fn set_limits(store: &mut Store<State>, fuel: u64, max_transfer: usize, deadline: Instant) -> wasmtime::Result<()> {
    store.limiter(|state| &mut state.limiter);
    store.set_max_component_handles(2 * MAX_HANDLES);
    store.set_hostcall_fuel(max_transfer);
    // A host call can do much for little fuel.
    store.call_hook(move |_, transition| match transition.exiting_host() && Instant::now() >= deadline {
        true => Err(Trap::Interrupt.into()),
        false => Ok(()),
    });
    store.fuel_async_yield_interval(Some(FUEL_BETWEEN_CHECKS))?;
    store.set_fuel(fuel)
}

async fn enter(store: &mut Store<State>, linked: &InstancePre<State>, entry: Entry) -> wasmtime::Result<Ending> {
    let instance = linked.instantiate_async(&mut *store).await?;
    Ok(match entry {
        Entry::Hook => Ending::Returned(bindings::Hook::new(&mut *store, &instance)?.call_handle(store).await?),
        Entry::PlainProgram => {
            Ending::Exited(Command::new(&mut *store, &instance)?.wasi_cli_run().call_run(store).await?.into())
        }
    })
}

fn answer(
    ending: Ending,
    entry: Entry,
    mut effects: Answer,
    printed: &Printed,
    event_name: &str,
) -> Result<Answer, Failure> {
    match ending {
        Ending::Returned(verdict) => {
            let verdict = match verdict? {
                bindings::Verdict::Pass => Verdict::Pass,
                bindings::Verdict::Ask(reason) => Verdict::Ask(reason),
                bindings::Verdict::Deny(reason) => Verdict::Deny(reason),
                bindings::Verdict::Approve(reason) => Verdict::Approve(reason),
            };
            Ok(Answer { verdict, ..effects })
        }
        Ending::Exited(exit) if entry == Entry::Hook => Err(format!("{exit} before it gave a verdict").into()),
        Ending::Exited(Exit::Failed) => Err(Failure { may_be_deny: true, ..Exit::Failed.to_string().into() }),
        Ending::Exited(Exit::Code(code)) => {
            effects.merge(plain::read(event_name, code, &printed.stdout, &String::from_utf8_lossy(&printed.stderr))?);
            Ok(effects)
        }
    }
}

fn crash(error: &wasmtime::Error, budget: &Budget) -> Failure {
    let cause = match error.downcast_ref::<Trap>() {
        Some(Trap::OutOfFuel) => return format!("ran out of its {} units of fuel (`limits.fuel`)", budget.fuel).into(),
        Some(Trap::Interrupt) => return format!("ran out of time after {} (`limits.time`)", Time(budget.time)).into(),
        Some(Trap::StackOverflow) => "overflowed its stack".into(),
        Some(trap) => format!("crashed ({trap})"),
        None if matches!(error.downcast_ref(), Some(ResourceTableError::Full)) => {
            format!("held more than {MAX_HANDLES} files and other handles open")
        }
        // Wasmtime keeps the type of this error to itself.
        None if error.root_cause().to_string().contains("fuel allocated for hostcalls") => {
            format!("handed over more than its {} of output at once (`limits.output`)", Size(budget.output as u64))
        }
        None => error.root_cause().to_string(),
    };
    let frames = error.downcast_ref::<WasmBacktrace>().into_iter().flat_map(WasmBacktrace::frames);
    let frames = frames.filter_map(|frame| {
        let mut name = String::new();
        wasmtime_environ::demangle_function_name(&mut name, frame.func_name()?).ok().map(|()| name)
    });
    Failure { frames: frames.collect(), ..cause.into() }
}
