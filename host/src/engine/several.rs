//! One call that comes to several events, as a patch does: each is judged in turn, and the agent gets one answer.

use std::sync::Arc;
use std::time::Instant;

use indexmap::IndexSet;

use super::{Chain, Judgement};
use crate::model::{Answer, Event, Hook, Output, Role, Verdict, text};

/// However many files there are, the agent gets no more text of one kind.
const MAX_TEXT_BYTES: usize = 32 << 10;

#[derive(Debug)]
pub struct Judgements {
    pub answer: Answer,
    /// In the order of the events. They end at the one that blocks the call.
    pub each: Vec<Judgement>,
}

impl Chain<'_> {
    pub fn judge_each(&mut self, hooks: &[Arc<Hook>], events: &[Event]) -> Judgements {
        let mut each = Vec::with_capacity(events.len());
        let mut is_masked = false;
        let started = Instant::now();
        for (index, event) in events.iter().enumerate() {
            // What the agent sent still holds the output that an earlier hook has masked.
            let event = if is_masked { event.clone().without_original() } else { event.clone() };
            let judgement = self.judge(hooks.to_vec(), event, started, index + 1 < events.len());
            is_masked |= judgement.answer.output.is_some();
            let is_blocked = judgement.answer.verdict.is_deny() && judgement.event.kind().role == Role::Guarded;
            each.push(judgement);
            if is_blocked {
                break;
            }
        }
        let answer = if let [only] = &each[..] { only.answer.clone() } else { merge(&each) };
        Judgements { answer, each }
    }
}

fn merge(each: &[Judgement]) -> Answer {
    let answers = || each.iter().map(|judgement| &judgement.answer);
    let reasons = |name| {
        let verdicts = answers().map(|answer| &answer.verdict).filter(|verdict| verdict.name() == name);
        distinct(verdicts.filter_map(Verdict::reason))
    };
    // An approval of some files is none of the call.
    let approval = reasons("approve").filter(|_| answers().all(|answer| answer.verdict != Verdict::Pass));
    let objection = reasons("deny").map(Verdict::Deny).or_else(|| reasons("ask").map(Verdict::Ask));
    let outputs = || answers().filter_map(|answer| answer.output.as_ref());
    Answer {
        verdict: objection.or(approval.map(Verdict::Approve)).unwrap_or_default(),
        messages: distinct(answers().flat_map(|answer| &answer.messages).map(String::as_str)).into_iter().collect(),
        context: distinct(answers().flat_map(|answer| &answer.context).map(String::as_str)).into_iter().collect(),
        input: answers().find_map(|answer| answer.input.clone()),
        output: outputs().find(|output| **output == Output::Withheld).or(outputs().next()).cloned(),
        halt: answers().find_map(|answer| answer.halt.clone()),
    }
}

/// Each text once, on a line of its own.
fn distinct<'a>(texts: impl Iterator<Item = &'a str>) -> Option<String> {
    let texts = Vec::from_iter(texts.collect::<IndexSet<_>>());
    (!texts.is_empty()).then(|| text::clean(&texts.join("\n"), MAX_TEXT_BYTES))
}
