//! Turns the way in which a guest ended into its answer, or the cause of its failure.

use wasmtime::component::ResourceTableError;
use wasmtime::{Trap, WasmBacktrace};

use super::{Blame, Failure};
use crate::capability::{Exit, MAX_HANDLES, PluginKind, Printed, bindings};
use crate::model::{Answer, Budget, Size, Time, Verdict, plain};

/// How a guest ended, short of a crash.
pub enum GuestEnding {
    Returned(Result<bindings::Verdict, String>),
    Exited(Exit),
}

pub fn answer(
    ending: GuestEnding,
    kind: PluginKind,
    mut effects: Answer,
    printed: &Printed,
    event_name: &str,
) -> Result<Answer, Failure> {
    match ending {
        GuestEnding::Returned(verdict) => {
            let verdict = match verdict? {
                bindings::Verdict::Pass => Verdict::Pass,
                bindings::Verdict::Ask(reason) => Verdict::Ask(reason),
                bindings::Verdict::Deny(reason) => Verdict::Deny(reason),
                bindings::Verdict::Approve(reason) => Verdict::Approve(reason),
            };
            Ok(Answer { verdict, ..effects })
        }
        GuestEnding::Exited(exit) if kind == PluginKind::Hook => Err(format!("{exit} before it gave a verdict").into()),
        GuestEnding::Exited(Exit::Failed) => {
            Err(Failure { blame: Blame::UnclearExit, ..Exit::Failed.to_string().into() })
        }
        GuestEnding::Exited(Exit::Code(code)) => {
            effects.merge(plain::read(event_name, code, &printed.stdout, &String::from_utf8_lossy(&printed.stderr))?);
            Ok(effects)
        }
    }
}

pub fn crash(error: &wasmtime::Error, budget: &Budget) -> Failure {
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
