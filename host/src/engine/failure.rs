//! What a failure comes to: a guard never fails silently, and a failure never keeps the agent from stopping.

use std::any::Any;
use std::fmt::Write;

use super::output::{self, Fate, OutputPolicy};
use super::refusals::MAX_SHOWN;
use crate::model::{Answer, Event, EventKind, Hook, Layer, OnError, Output, Role, Unusable, text};
use crate::sandbox::{Blame, Failure, Run};

/// The end of stderr is where a traceback names its cause.
const STDERR_TAIL_BYTES: usize = 2 << 10;
const SHOWN_FRAMES: usize = 16;

/// `run` still has the answer that the plugin gave, if it gave one.
pub fn of_hook(hook: &Hook, event: &Event, failure: &Failure, run: &Run) -> Answer {
    let (message, way_out) = (describe(failure, run), way_out(hook, failure));
    if hook.guards(event) && (hook.on_error == OnError::Block || failure.blame != Blame::Hook) {
        return Answer::deny(format!("{message}\nSo this action is blocked. {way_out}"));
    }
    match output::fate_after_failure(hook, event, failure, run) {
        Fate::Unaffected => Answer::notice(message),
        Fate::WithheldUnchecked => withheld(format!("{message}\nSo the tool's output was withheld. {way_out}")),
        Fate::WithheldUnmasked => withheld(format!("{message}\nSo the tool's output was withheld.")),
        Fate::ShownUnmasked => Answer::notice(format!("{message}\nSo the model gets the tool's output unchanged.")),
    }
}

/// The answer when hookcell itself cannot go on. `kind` is `None` if not even the event's name is known.
pub fn of_host(kind: Option<EventKind>, cause: &str, output: OutputPolicy) -> Answer {
    let message = text::labelled("hookcell", cause);
    match kind {
        Some(EventKind { role: Role::Guarded, .. }) | None => Answer::deny(format!(
            "{message}\nSo this action is blocked. If the fault is not in this call, `hookcell doctor` finds it."
        )),
        Some(kind) if output.withholds_on(kind.name) => {
            withheld(format!("{message}\nSo the model does not get the tool's output, which a hook may have to mask."))
        }
        Some(_) => Answer::notice(message),
    }
}

pub fn panic_message(panic: &Box<dyn Any + Send>) -> String {
    let message = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    format!("hookcell has a bug, and panicked: {}", message.unwrap_or("no message"))
}

fn describe(failure: &Failure, run: &Run) -> String {
    let mut detail = format!("failed: {}", text::clean(&failure.cause, text::MAX_MESSAGE_BYTES / 4));
    let stderr = &run.printed.stderr[run.printed.stderr.len().saturating_sub(STDERR_TAIL_BYTES)..];
    if !stderr.trim_ascii().is_empty() {
        let _ = write!(detail, "\n{}", String::from_utf8_lossy(stderr).trim());
    }
    for frame in failure.frames.iter().take(SHOWN_FRAMES) {
        let _ = write!(detail, "\n  in {}", text::clean(frame, 150));
    }
    // A plugin often fails with the very error that it was refused with, which is then not said twice.
    let refusals = run.trace.refusals.iter().filter(|refusal| !failure.cause.contains(&refusal.explanation()));
    for refusal in refusals.take(MAX_SHOWN) {
        let _ = write!(detail, "\nIt {refusal}");
    }
    text::message(&detail)
}

fn withheld(notice: String) -> Answer {
    Answer { output: Some(Output::Withheld), ..Answer::notice(notice) }
}

fn way_out(hook: &Hook, failure: &Failure) -> String {
    if failure.blame == Blame::CallsTime {
        return "The user can run `hookcell install`, which compiles the plugins ahead, or give slow hooks less time."
            .into();
    }
    let setting = if failure.blame == Blame::UnclearExit { "mode = \"off\"" } else { "on-error = \"warn\"" };
    let remedy = match hook.plugin {
        Err(Unusable::Refused(_)) => {
            format!("ask the administrator to allow it, or change or remove [hooks.{}]", hook.name)
        }
        _ => format!("look into it with `hookcell explain`, or set `{setting}` under [hooks.{}]", hook.name),
    };
    match hook.layer {
        Layer::Managed => "The administrator who set this hook can mend it.".into(),
        Layer::CommandLine => {
            "The user can mend the plugin, or its `hookcell run` line in the agent's settings.".into()
        }
        Layer::Project | Layer::User => format!("The user can {remedy} {}.", hook.layer.where_to_edit()),
        Layer::Adopted => {
            format!("The user can change that under [adopted.{}] {}.", hook.name, hook.layer.where_to_edit())
        }
    }
}
