//! What a failure comes to: a guard never fails silently, and a failure never keeps the agent from stopping.

use std::any::Any;
use std::fmt::Write;

use crate::model::{Answer, Event, EventKind, Hook, Layer, Mode, OnError, Output, Power, Role, Unusable, text};
use crate::sandbox::{Failure, Run};

/// The end of stderr is where a traceback names its cause.
const STDERR_TAIL_BYTES: usize = 2 << 10;
pub(super) const SHOWN_REFUSALS: usize = 3;
const SHOWN_FRAMES: usize = 16;

/// Whether this event's output must not reach the model unless the hook has seen it.
pub fn withholds_on_failure(hook: &Hook, event: &Event) -> bool {
    hook.may(Power::Rewrite) && hook.on_error == OnError::Block && stands_before_model(hook, event)
}

fn stands_before_model(hook: &Hook, event: &Event) -> bool {
    event.name() == "PostToolUse" && hook.mode == Mode::Enforce && !hook.background
}

/// Whether its word can keep an output from the model. A bundled plugin that lacks the power it asks for is set up
/// wrong, and is no stranger whom this would give a power.
fn masks(hook: &Hook) -> bool {
    let manifest = hook.manifest();
    let asks = || manifest.is_some_and(|manifest| manifest.grant.powers.contains(&Power::Rewrite));
    hook.may(Power::Rewrite) || hook.source.is_builtin() && asks()
}

/// A deny after a tool does not hide its output, so whatever masks that must still run.
pub(super) fn outlasts_deny(hook: &Hook, event: &Event) -> bool {
    hook.on_error == OnError::Warn || stands_before_model(hook, event) && masks(hook)
}

/// `run` still has the answer that the plugin gave, if it gave one.
pub fn of_hook(hook: &Hook, event: &Event, failure: &Failure, run: &Run) -> Answer {
    let mut detail = format!("failed: {}", text::clean(&failure.cause, text::MAX_MESSAGE_BYTES / 4));
    let stderr = &run.printed.stderr[run.printed.stderr.len().saturating_sub(STDERR_TAIL_BYTES)..];
    if !stderr.trim_ascii().is_empty() {
        let _ = write!(detail, "\n{}", String::from_utf8_lossy(stderr).trim());
    }
    for frame in failure.frames.iter().take(SHOWN_FRAMES) {
        let _ = write!(detail, "\n  in {}", text::clean(frame, 150));
    }
    // One that the plugin has passed on as its cause is not said twice.
    let refusals = run.trace.refusals.iter().filter(|refusal| !failure.cause.contains(&refusal.remedy));
    for refusal in refusals.take(SHOWN_REFUSALS) {
        let _ = write!(detail, "\nIt {refusal}");
    }
    let message = text::labelled(&hook.name, &detail);

    let is_awaited = event.kind().role == Role::Guarded && !hook.background;
    if is_awaited && (hook.on_error == OnError::Block || failure.may_be_deny) {
        Answer::deny(format!("{message}\nSo this action is blocked. {}", way_out(hook, failure)))
    } else if withholds_on_failure(hook, event) {
        withheld(format!("{message}\nSo the tool's output was withheld. {}", way_out(hook, failure)))
    } else if !found_something_to_mask(hook, event, run) {
        Answer::notice(message)
    } else if masks(hook) {
        // Whatever `on-error` says: this output is known to hold what the model must not see.
        withheld(format!("{message}\nSo the tool's output was withheld."))
    } else {
        Answer::notice(format!("{message}\nSo the model gets the tool's output unchanged."))
    }
}

fn withheld(notice: String) -> Answer {
    Answer { output: Some(Output::Withheld), ..Answer::notice(notice) }
}

fn found_something_to_mask(hook: &Hook, event: &Event, run: &Run) -> bool {
    stands_before_model(hook, event) && run.answer.as_ref().is_ok_and(|given| given.output.is_some())
}

fn way_out(hook: &Hook, failure: &Failure) -> String {
    let setting = if failure.may_be_deny { "mode = \"off\"" } else { "on-error = \"warn\"" };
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
        Layer::Project => format!("The user can {remedy} in the project's hookcell.toml and run `hookcell trust`."),
        Layer::Adopted => format!("The user can change that under [adopted.{}].", hook.name),
        Layer::User => format!("The user can {remedy}."),
    }
}

/// The answer when hookcell itself cannot go on. `kind` is `None` if not even the event's name is known.
/// `may_mask` is whether a hook that masks output may be among those that it kept from running.
pub fn of_host(kind: Option<EventKind>, cause: &str, may_mask: bool) -> Answer {
    let message = text::labelled("hookcell", cause);
    match kind {
        Some(EventKind { role: Role::Guarded, .. }) | None => Answer::deny(format!(
            "{message}\nSo this action is blocked until the user mends that. `hookcell doctor` checks the set-up."
        )),
        Some(EventKind { name: "PostToolUse", .. }) if may_mask => {
            withheld(format!("{message}\nSo the model does not get the tool's output, which a hook may have to mask."))
        }
        Some(_) => Answer::notice(message),
    }
}

pub fn panic_message(panic: &Box<dyn Any + Send>) -> String {
    let message = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    format!("hookcell has a bug, and panicked: {}", message.unwrap_or("no message"))
}
