//! A judgement in full, for a person or as JSON.

use std::fmt::Write;

use anstyle::Style;
use serde_json::{Value, json};

use super::terminal::{BAD, BOLD, DIM, GOOD, WARN};
use crate::engine::{Judgement, Judgements, Outcome, Step};
use crate::model::{Answer, Mode, Output, Size, Verdict, text};
use crate::sandbox::Run;

const DROPPED: &str = "ran, but an earlier hook then denied";

const MAX_DETAIL_BYTES: usize = 4 << 10;

pub fn text(Judgements { answer, each }: &Judgements) -> String {
    let steps = |judgement: &Judgement| {
        // Several events of one call are told apart by their subjects.
        let subject =
            if each.len() > 1 { judgement.event.file_path().or_else(|| judgement.event.command()) } else { None };
        steps_text(judgement, &subject.unwrap_or_default())
    };
    each.iter().map(steps).chain([verdict_text(answer)]).collect()
}

fn steps_text(judgement: &Judgement, subject: &str) -> String {
    let event = &judgement.event;
    let title = text::clean(&format!("{} {} {subject}", event.name(), event.tool_name().unwrap_or_default()), 200);
    let mut report = format!("{BOLD}{title}{BOLD:#}\n");
    let width = judgement.steps.iter().map(|step| step.hook.name.chars().count()).max().unwrap_or_default();
    for Step { hook, outcome } in &judgement.steps {
        let _ = write!(report, "  {:width$}  ", &*hook.name);
        let _ = match outcome {
            Outcome::Skipped(reason) => writeln!(report, "{DIM}skipped: {reason}{DIM:#}"),
            Outcome::Deferred => writeln!(report, "{DIM}runs in the background{DIM:#}"),
            Outcome::Dropped(run) => write!(report, "{DIM}{DROPPED}{DIM:#}\n{}", details(run, &Answer::default())),
            Outcome::Ran { run, answer } => {
                let (style, verdict) = if run.answer.is_err() { (BAD, "failed") } else { styled(&answer.verdict) };
                let aside = match hook.mode {
                    Mode::Monitor => " (only monitored)",
                    _ if hook.background => " (in the background)",
                    _ => "",
                };
                let cost = format!("{:.1?}, {} fuel, {}", run.time, run.fuel, Size(run.memory));
                write!(
                    report,
                    "{style}{verdict}{style:#}{aside}  {DIM}{cost}{DIM:#}\n{}",
                    details(run, &answer.clone().said_by(&hook.name))
                )
            }
        };
    }
    report
}

fn verdict_text(answer: &Answer) -> String {
    let (style, verdict) = styled(&answer.verdict);
    format!("Verdict: {style}{verdict}{style:#}\n")
}

fn styled(verdict: &Verdict) -> (Style, &'static str) {
    let style = match verdict {
        Verdict::Pass | Verdict::Approve(_) => GOOD,
        Verdict::Ask(_) => WARN,
        Verdict::Deny(_) => BAD,
    };
    (style, verdict.name())
}

fn details(run: &Run, answer: &Answer) -> String {
    let output =
        answer.output.as_ref().map(|output| if let Output::Replaced(json) = output { json } else { "withheld" });
    let printed = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let (reason, messages) = (answer.verdict.reason().unwrap_or_default(), answer.messages.join("\n"));
    // The message of a failure quotes the end of stderr and the first refusals.
    let is_news = |detail: &String| {
        let detail = text::clean(detail, MAX_DETAIL_BYTES);
        run.answer.is_ok() || !reason.contains(&detail) && !messages.contains(&detail)
    };
    let refusals = run.trace.refusals.iter().map(ToString::to_string).filter(is_news);
    let details = [
        ("reason", reason.into()),
        ("to user", messages.clone()),
        ("to model", answer.context.join("\n")),
        ("new input", answer.input.clone().unwrap_or_default()),
        ("new output", output.unwrap_or_default().into()),
        ("halt", answer.halt.clone().unwrap_or_default()),
        ("stdout", printed(&run.printed.stdout)),
        ("stderr", Some(printed(&run.printed.stderr)).filter(is_news).unwrap_or_default()),
        ("refused", refusals.collect::<Vec<_>>().join("\n")),
        ("would", run.trace.rehearsed.join("\n")),
    ];
    let mut lines = String::new();
    for (label, detail) in details.into_iter().filter(|(_, detail)| !detail.trim().is_empty()) {
        let detail = text::clean(&detail, MAX_DETAIL_BYTES).replace('\n', &format!("\n{:15}", ""));
        let _ = writeln!(lines, "    {DIM}{label:10}{DIM:#} {detail}");
    }
    lines
}

/// Where the call came to several events, each hook's item says which one it judged.
pub fn json(Judgements { answer, each }: &Judgements) -> Value {
    let mut hooks = Vec::new();
    for Judgement { event, steps, .. } in each {
        let call = (each.len() > 1).then(|| json!({ "tool": event.tool_name(), "file": event.file_path() }));
        hooks.extend(steps.iter().map(|step| merged([step_json(step), json!(call)])));
    }
    merged([json!({ "event": each.first().map(|it| it.event.name()) }), json!(answer), json!({ "hooks": hooks })])
}

fn step_json(Step { hook, outcome }: &Step) -> Value {
    let identity =
        json!({ "name": hook.name, "layer": hook.layer, "plugin": hook.source.to_string(), "mode": hook.mode });
    match outcome {
        Outcome::Skipped(reason) => merged([identity, json!({ "skipped": reason })]),
        Outcome::Deferred => merged([identity, json!({ "skipped": "it runs in the background" })]),
        Outcome::Dropped(run) => merged([identity, json!({ "skipped": DROPPED }), json!(run.trace)]),
        Outcome::Ran { run, answer } => {
            let measured = json!({
                "failure": run.answer.as_ref().err().map(|failure| &failure.cause),
                "time_ms": run.time.as_secs_f64() * 1e3,
                "fuel": run.fuel,
                "memory": run.memory,
                "stdout": String::from_utf8_lossy(&run.printed.stdout),
                "stderr": String::from_utf8_lossy(&run.printed.stderr),
            });
            merged([identity, json!(answer.clone().said_by(&hook.name)), measured, json!(run.trace)])
        }
    }
}

fn merged<const N: usize>(objects: [Value; N]) -> Value {
    objects.iter().filter_map(Value::as_object).flatten().map(|(key, value)| (key.clone(), value.clone())).collect()
}
