//! A judgement in full, for a person or as JSON.

use std::fmt::Write;

use anstyle::Style;
use serde_json::{Value, json};

use super::terminal::{BAD, BOLD, DIM, GOOD, WARN};
use crate::chain::{Judgement, Outcome, Step};
use crate::hook::{Answer, Mode, Output, Size, Verdict, text};
use crate::sandbox::Run;

const MAX_DETAIL_BYTES: usize = 4 << 10;

pub fn text(judgement: &Judgement) -> String {
    let event = &judgement.event;
    let title = text::clean(&format!("{} {}", event.name(), event.tool_name().unwrap_or_default()), 200);
    let mut report = format!("{BOLD}{title}{BOLD:#}\n");
    let width = judgement.steps.iter().map(|step| step.hook.name.chars().count()).max().unwrap_or_default();
    for Step { hook, outcome } in &judgement.steps {
        let _ = write!(report, "  {:width$}  ", &*hook.name);
        let _ = match outcome {
            Outcome::Skipped(reason) => writeln!(report, "{DIM}skipped: {reason}{DIM:#}"),
            Outcome::Deferred => writeln!(report, "{DIM}runs in the background{DIM:#}"),
            Outcome::Ran { run, answer } => {
                let (style, verdict) = if run.answer.is_err() { (BAD, "failed") } else { styled(&answer.verdict) };
                let aside = match hook.mode {
                    Mode::Monitor => " (only monitored)",
                    _ if hook.background => " (in the background)",
                    _ => "",
                };
                let cost = format!("{:.1?}, {} fuel, {}", run.time, run.fuel, Size(run.memory));
                write!(report, "{style}{verdict}{style:#}{aside}  {DIM}{cost}{DIM:#}\n{}", details(run, answer))
            }
        };
    }
    let (style, verdict) = styled(&judgement.answer.verdict);
    let _ = writeln!(report, "Verdict: {style}{verdict}{style:#}");
    report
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
    let refusals = run.trace.refusals.iter().map(ToString::to_string);
    let details = [
        ("reason", answer.verdict.reason().unwrap_or_default().into()),
        ("to user", answer.messages.join("\n")),
        ("to model", answer.context.join("\n")),
        ("new input", answer.input.clone().unwrap_or_default()),
        ("new output", output.unwrap_or_default().into()),
        ("halt", answer.halt.clone().unwrap_or_default()),
        ("stdout", printed(&run.printed.stdout)),
        ("stderr", printed(&run.printed.stderr)),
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

pub fn json(judgement: &Judgement) -> Value {
    let hooks: Vec<_> = judgement.steps.iter().map(step_json).collect();
    merged([json!({ "event": judgement.event.name() }), json!(judgement.answer), json!({ "hooks": hooks })])
}

fn step_json(Step { hook, outcome }: &Step) -> Value {
    let identity =
        json!({ "name": hook.name, "layer": hook.layer, "plugin": hook.source.to_string(), "mode": hook.mode });
    match outcome {
        Outcome::Skipped(reason) => merged([identity, json!({ "skipped": reason })]),
        Outcome::Deferred => merged([identity, json!({ "skipped": "it runs in the background" })]),
        Outcome::Ran { run, answer } => {
            let measured = json!({
                "failure": run.answer.as_ref().err().map(|failure| &failure.cause),
                "time_ms": run.time.as_secs_f64() * 1e3,
                "fuel": run.fuel,
                "memory": run.memory,
                "stdout": String::from_utf8_lossy(&run.printed.stdout),
                "stderr": String::from_utf8_lossy(&run.printed.stderr),
            });
            merged([identity, json!(answer), measured, json!(run.trace)])
        }
    }
}

fn merged<const N: usize>(objects: [Value; N]) -> Value {
    objects.iter().filter_map(Value::as_object).flatten().map(|(key, value)| (key.clone(), value.clone())).collect()
}
