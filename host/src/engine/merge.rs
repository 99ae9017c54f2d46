//! Makes one answer of those to the several events of a call.

use indexmap::IndexSet;

use super::{Judgement, output};
use crate::model::{Answer, Verdict, text};

/// However many files there are, the agent gets no more text of one kind.
const MAX_TEXT_BYTES: usize = 32 << 10;

pub fn answers(each: &[Judgement]) -> Answer {
    if let [only] = each {
        return only.answer.clone();
    }
    let answers = || each.iter().map(|judgement| &judgement.answer);
    Answer {
        verdict: verdict(&answers().map(|answer| &answer.verdict).collect::<Vec<_>>()),
        messages: distinct(answers().flat_map(|answer| &answer.messages).map(String::as_str)).into_iter().collect(),
        context: distinct(answers().flat_map(|answer| &answer.context).map(String::as_str)).into_iter().collect(),
        input: answers().find_map(|answer| answer.input.clone()),
        output: output::of_call(each),
        halt: answers().find_map(|answer| answer.halt.clone()),
    }
}

fn verdict(verdicts: &[&Verdict]) -> Verdict {
    let reasons = |is_wanted: fn(&Verdict) -> bool| {
        distinct(verdicts.iter().filter(|it| is_wanted(it)).filter_map(|it| it.reason()))
    };
    if let Some(reasons) = reasons(Verdict::is_deny) {
        Verdict::Deny(reasons)
    } else if let Some(reasons) = reasons(Verdict::objects) {
        Verdict::Ask(reasons)
    } else if verdicts.contains(&&Verdict::Pass) {
        // An approval of some files is none of the call.
        Verdict::Pass
    } else {
        reasons(|_| true).map_or(Verdict::Pass, Verdict::Approve)
    }
}

/// Each text once, on a line of its own.
fn distinct<'a>(texts: impl Iterator<Item = &'a str>) -> Option<String> {
    let texts = Vec::from_iter(texts.collect::<IndexSet<_>>());
    (!texts.is_empty()).then(|| text::clean(&texts.join("\n"), MAX_TEXT_BYTES))
}
