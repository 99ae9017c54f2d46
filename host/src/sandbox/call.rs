//! One call of one plugin, from a fresh instance to its answer or the cause of its failure.
//!
//! The guest runs on a fiber of this thread and yields as it burns fuel or waits, so its time limit needs no second
//! thread.

use std::time::Instant;

use anyhow::bail;
use wasmtime::component::InstancePre;
use wasmtime::{Store, Trap};
use wasmtime_wasi::p2::bindings::{Command, CommandIndices};

use super::Run;
use super::ending::{GuestEnding, answer, crash};
use super::limiter::Limiter;
use crate::capability::{Call, HostState, MAX_HANDLES, PluginKind, bindings};
use crate::model::Size;

/// How much fuel burns between looks at the clock: about a millisecond's worth.
const FUEL_BETWEEN_CHECKS: u64 = 5_000_000;

pub(super) fn kind_of(linked: &InstancePre<State>) -> anyhow::Result<PluginKind> {
    if bindings::HookIndices::new(linked).is_ok() {
        Ok(PluginKind::Hook)
    } else if CommandIndices::new(linked).is_ok() {
        Ok(PluginKind::PlainProgram)
    } else {
        bail!("it is a component of another world; a plugin exports `handle` of hookcell:plugin/hook, or wasi:cli/run")
    }
}

pub(super) struct State {
    host: HostState,
    limiter: Limiter,
}

impl AsMut<HostState> for State {
    fn as_mut(&mut self) -> &mut HostState {
        &mut self.host
    }
}

pub(super) fn run(linked: &InstancePre<State>, kind: PluginKind, call: Call) -> anyhow::Result<(Run, Store<State>)> {
    let started = Instant::now();
    let (budget, deadline, event_name) = (call.budget, call.deadline, call.event.name().to_string());
    let runtime = runtime_for(&call)?;
    let max_transfer = call.max_transfer();
    let host = HostState::new(call, kind);
    let mut store = Store::new(linked.engine(), State { host, limiter: Limiter { limit: budget.memory, used: 0 } });
    set_limits(&mut store, budget.fuel, max_transfer, deadline)?;

    let ending =
        runtime.block_on(async { tokio::time::timeout_at(deadline.into(), enter(&mut store, linked, kind)).await });
    let ending = ending.unwrap_or_else(|_| Err(Trap::Interrupt.into()));
    // A name lookup that hangs must not be waited for.
    runtime.shutdown_background();

    let fuel = budget.fuel.saturating_sub(store.get_fuel()?);
    let (effects, printed, trace) = store.data_mut().host.finish();
    let answer = match ending.or_else(|error| error.downcast().map(GuestEnding::Exited)) {
        _ if printed.stdout.len().max(printed.stderr.len()) > budget.output => {
            Err(format!("printed more than its {} of output (`limits.output`)", Size(budget.output as u64)).into())
        }
        Ok(ending) => answer(ending, kind, effects, &printed, &event_name),
        Err(error) => Err(crash(&error, &budget)),
    };
    Ok((Run { answer, time: started.elapsed(), fuel, memory: store.data().limiter.used, printed, trace }, store))
}

/// Starts no thread, and opens no poller unless a grant can use one.
fn runtime_for(call: &Call) -> std::io::Result<tokio::runtime::Runtime> {
    let (grants, on_wait) = (&call.hook.grants, call.on_wait.clone());
    let mut builder = tokio::runtime::Builder::new_current_thread();
    if !grants.http.is_empty() || !grants.socket.is_empty() {
        builder.enable_io();
    }
    // The thread is parked when the guest waits, and not when it only yields.
    builder.on_thread_park(move || on_wait.tell());
    builder.enable_time().thread_stack_size(2 << 20).build()
}

/// Instantiating already runs guest code, so every limit is set before it.
fn set_limits(store: &mut Store<State>, fuel: u64, max_transfer: usize, deadline: Instant) -> wasmtime::Result<()> {
    store.limiter(|state| &mut state.limiter);
    store.set_max_component_handles(2 * MAX_HANDLES);
    store.set_hostcall_fuel(max_transfer);
    // A host call can do much for little fuel.
    store.call_hook(move |_, transition| {
        let is_late = transition.exiting_host() && Instant::now() >= deadline;
        if is_late { Err(Trap::Interrupt.into()) } else { Ok(()) }
    });
    store.fuel_async_yield_interval(Some(FUEL_BETWEEN_CHECKS))?;
    store.set_fuel(fuel)
}

async fn enter(
    store: &mut Store<State>,
    linked: &InstancePre<State>,
    kind: PluginKind,
) -> wasmtime::Result<GuestEnding> {
    let instance = linked.instantiate_async(&mut *store).await?;
    Ok(match kind {
        PluginKind::Hook => {
            GuestEnding::Returned(bindings::Hook::new(&mut *store, &instance)?.call_handle(store).await?)
        }
        PluginKind::PlainProgram => {
            GuestEnding::Exited(Command::new(&mut *store, &instance)?.wasi_cli_run().call_run(store).await?.into())
        }
    })
}
