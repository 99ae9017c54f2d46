//! What a case expects, and how a call differs from it.

use std::{fs, iter};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::stage::Stage;
use crate::capability::stand_in::Act;
use crate::engine::{Outcome, Step};
use crate::model::{Answer, Output};

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    verdict: Option<ExpectedVerdict>,
    reason: Option<Text>,
    messages: Option<Text>,
    context: Option<Text>,
    halt: Option<Text>,
    input: Option<Value>,
    output: Option<Value>,
    failure: Option<Text>,
    refused: Option<Text>,
    sent: Option<Text>,
    pub(super) files: IndexMap<String, Text>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ExpectedVerdict {
    Pass,
    Ask,
    Deny,
    Approve,
    Skipped,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected text, a list of texts, true, false, or a table of `has`, `lacks` and `is`"
)]
pub(super) enum Text {
    Present(bool),
    Has(Parts),
    Table { has: Option<Parts>, lacks: Option<Parts>, is: Option<String> },
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(untagged)]
pub(super) enum Parts {
    One(String),
    Several(Vec<String>),
}

#[derive(Debug, Serialize)]
pub struct Difference {
    pub subject: String,
    pub expected: String,
    pub got: String,
}

impl Difference {
    fn new(subject: &str, expected: impl Into<String>, got: Option<&str>) -> Self {
        Self { subject: subject.into(), expected: expected.into(), got: got.unwrap_or("nothing").into() }
    }
}

impl Expect {
    pub fn differences(&self, step: &Step, acts: &[Act], stage: &Stage) -> Vec<Difference> {
        let nothing = Answer::default();
        let (run, answer) = match &step.outcome {
            Outcome::Ran { run, answer } => (Some(run), answer),
            _ => (None, &nothing),
        };
        let failure = run.and_then(|run| run.answer.as_ref().err()).map(|failure| failure.cause.clone());
        let unanswered = acts.iter().filter(|act| !act.had_reply);
        let unanswered =
            unanswered.map(|act| Difference::new("sent", "only what has a reply in the case", Some(&act.title)));
        // A failure that nobody expected must not pass for the deny that it causes, and explains all else that differs.
        if failure.is_some() && matches!(self.failure, None | Some(Text::Present(false))) {
            return iter::once(Difference::new("failure", "nothing", failure.as_deref())).chain(unanswered).collect();
        }
        let joined = |texts: &[String]| (!texts.is_empty()).then(|| texts.join("\n"));
        let refused: Vec<_> = run.iter().flat_map(|run| &run.trace.refusals).map(ToString::to_string).collect();
        let sent: Vec<_> = acts.iter().map(|act| format!("{}\n{}", act.title, act.content).trim_end().into()).collect();
        let texts = [
            ("failure", self.failure.as_ref(), failure),
            ("reason", self.reason.as_ref(), joined(answer.verdict.reason().map(String::from).as_slice())),
            ("messages", self.messages.as_ref(), joined(&answer.messages)),
            ("context", self.context.as_ref(), joined(&answer.context)),
            ("halt", self.halt.as_ref(), joined(answer.halt.as_slice())),
            ("refused", self.refused.as_ref(), joined(&refused)),
            ("sent", self.sent.as_ref(), joined(&sent)),
        ];
        let files = self.files.iter().map(|(written, text)| {
            let content = stage.path(written).ok().and_then(|path| fs::read(path).ok());
            (written.as_str(), Some(text), content.map(|bytes| String::from_utf8_lossy(&bytes).into()))
        });
        let texts = texts.into_iter().chain(files).filter_map(|(subject, expected, got)| {
            Some(Difference::new(subject, expected?.unmet(got.as_deref())?, got.as_deref()))
        });
        let output = answer.output.as_ref().map(|output| match output {
            Output::Replaced(json) => json.as_str(),
            Output::Withheld => "\"withheld\"",
        });
        let rewrites =
            [rewrite("input", &self.input, answer.input.as_deref()), rewrite("output", &self.output, output)];
        let verdict = self.verdict(if run.is_some() { answer.verdict.name() } else { "skipped" });
        verdict.into_iter().chain(texts).chain(rewrites.into_iter().flatten()).chain(unanswered).collect()
    }

    fn verdict(&self, got: &str) -> Option<Difference> {
        let expected = match self.verdict {
            Some(verdict) => verdict,
            // A case that is about a failure may leave the verdict open.
            None if self.failure.is_some() => return None,
            None => ExpectedVerdict::Pass,
        };
        let name = serde_json::json!(expected);
        let is_met = name == got || expected == ExpectedVerdict::Pass && got == "skipped";
        (!is_met).then(|| Difference::new("verdict", name.as_str().unwrap_or_default(), Some(got)))
    }
}

impl Text {
    /// What was expected and is not so.
    fn unmet(&self, got: Option<&str>) -> Option<String> {
        let text = got.unwrap_or_default();
        match self {
            Self::Present(present) => {
                (*present != got.is_some()).then(|| if *present { "something" } else { "nothing" }.into())
            }
            Self::Has(parts) => {
                parts.iter().find(|part| !text.contains(*part)).map(|part| format!("text with {part:?}"))
            }
            Self::Table { has, lacks, is } => {
                if is.as_ref().is_some_and(|is| is != text) {
                    return is.clone();
                }
                if let Some(missing) = has.iter().flat_map(Parts::iter).find(|part| !text.contains(*part)) {
                    return Some(format!("text with {missing:?}"));
                }
                let unwanted = lacks.iter().flat_map(Parts::iter).find(|part| text.contains(*part))?;
                Some(format!("text without {unwanted:?}"))
            }
        }
    }
}

impl Parts {
    fn iter(&self) -> std::slice::Iter<'_, String> {
        match self {
            Self::One(part) => std::slice::from_ref(part).iter(),
            Self::Several(parts) => parts.iter(),
        }
    }
}

fn rewrite(subject: &str, expected: &Option<Value>, json: Option<&str>) -> Option<Difference> {
    let got = json.and_then(|json| serde_json::from_str::<Value>(json).ok());
    let unmet = match expected.as_ref()? {
        Value::Bool(present) => Text::Present(*present).unmet(json)?,
        expected if got.is_some_and(|got| includes(&got, expected)) => return None,
        expected => expected.to_string(),
    };
    Some(Difference::new(subject, unmet, json))
}

/// Whether `got` is `expected`, apart from keys that `expected` leaves out.
fn includes(got: &Value, expected: &Value) -> bool {
    match (got, expected) {
        (Value::Object(got), Value::Object(expected)) => {
            expected.iter().all(|(key, expected)| got.get(key).is_some_and(|got| includes(got, expected)))
        }
        _ => got == expected,
    }
}
