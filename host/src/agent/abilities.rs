//! Fits an answer to what its agent can do. What the agent cannot do becomes something safer, and is never dropped
//! in silence.

use std::mem;

use super::question::Question;
use super::raw_object::RawObject;
use crate::model::{Answer, Verdict, text};

/// What an agent can do with an answer, by Claude Code's names for the events.
pub struct Abilities {
    pub asks: bool,
    /// The events on which it ends its turn when told to.
    pub halts_on: &'static [&'static str],
    /// The events on which added context reaches the model.
    pub context_on: &'static [&'static str],
    pub blocks_compaction: bool,
    /// For an agent that may keep some or all of the old input: whether more than the new one would reach the tool.
    pub would_keep_more: Option<fn(old: &RawObject, new: &RawObject) -> bool>,
}

impl Abilities {
    pub fn fit(&self, question: &Question, mut answer: Answer) -> Answer {
        let name = question.event_name;
        if let Some(input) = answer.input.take()
            && !answer.verdict.is_deny()
        {
            answer.input = self.in_own_keys(question, &input);
            if answer.input.is_none() {
                let reason = cannot(question, "take the new input that a hook gave this call, so it is blocked.");
                answer.verdict = Verdict::Deny(reason);
            }
        }
        if let Verdict::Ask(reason) = &answer.verdict
            && !(self.asks && name == "PreToolUse")
        {
            let what = "ask the user here, so this is blocked. If it is wanted, the user can do it by hand.";
            answer.verdict = Verdict::Deny(format!("{reason}\n{}", cannot(question, what)));
        }
        // These agents hide a tool's output when it is objected to, which only a rewrite may do.
        if name.starts_with("PostToolUse") || name == "PreCompact" && !self.blocks_compaction {
            answer.context.extend(mem::take(&mut answer.verdict).reason().map(String::from));
        }
        if question.is_stop() {
            // Context holds the agent as a deny does, and was counted as one.
            let held = mem::take(&mut answer.context).into_iter().map(Verdict::Deny);
            let verdict = held.fold(answer.verdict, Verdict::merge);
            answer.verdict = if answer.halt.is_some() { Verdict::Pass } else { verdict };
        }
        if !self.halts_on.contains(&name) {
            answer = without_halt(question, answer);
        }
        if !answer.context.is_empty() && !self.context_on.contains(&name) {
            answer.messages.push(cannot(question, &format!("act on this on {name}:")));
            answer.messages.push(text::clean(&mem::take(&mut answer.context).join("\n"), text::MAX_MESSAGE_BYTES));
        }
        answer
    }

    /// `None` if the agent would not run the tool on just this input.
    fn in_own_keys(&self, question: &Question, input: &str) -> Option<String> {
        let mut input = RawObject::parse(input).ok()?;
        if let Some(would_keep_more) = self.would_keep_more {
            let old = RawObject::parse(&question.event?.field(&["tool_input"])?).ok()?;
            if would_keep_more(&old, &input) {
                return None;
            }
        }
        input.rename(question.input_keys?.iter().map(|&(own, claudes)| (claudes, own)));
        Some(input.json())
    }
}

/// Turns a halt into an order to the model, for an event on which the agent ignores a halt.
pub fn without_halt(question: &Question, mut answer: Answer) -> Answer {
    let Some(reason) = answer.halt.take() else { return answer };
    let name = question.event_name;
    // A stop that is let through and a prompt that is denied both end the turn anyway.
    if !question.is_stop() && name != "UserPromptSubmit" {
        let order = format!("{reason}\nStop now, and wait for the user.");
        match &mut answer.verdict {
            Verdict::Deny(denial) => *denial = format!("{denial}\n{order}"),
            _ => answer.context.push(order),
        }
        answer.messages.push(cannot(question, &format!("be halted on {name}, so the model was only told to stop.")));
    }
    answer.messages.push(reason);
    answer
}

/// Turns a replaced output into warnings, for an agent that shows the model the output whatever a hook says.
pub fn without_output(question: &Question, mut answer: Answer) -> Answer {
    if answer.output.take().is_some() {
        answer.messages.push(cannot(question, "change this output as a hook wanted, so the model gets it as it is."));
        answer.context.push(text::labelled("hookcell", "A hook wanted this output hidden. Do not use or repeat it."));
    }
    answer
}

/// Whether `new` lacks a member of `old`. The `incidental` keys do not count.
pub fn drops_a_key(old: &RawObject, new: &RawObject, incidental: &[&str]) -> bool {
    old.keys().any(|key| !incidental.contains(&key) && old.has(key) && !new.has(key))
}

fn cannot(question: &Question, what: &str) -> String {
    text::labelled("hookcell", &format!("{} cannot {what}", question.agent_title.unwrap_or("The agent")))
}
