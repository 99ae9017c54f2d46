//! Cuts a plugin's answer down to what its hook may do on this event, and makes its texts safe to show.

use serde_json::value::RawValue;

use crate::model::{Answer, Event, Hook, Output, Power, Remedy, Role, Verdict, shape, text};

/// More than the agent passes on whole.
const MAX_CONTEXT_BYTES: usize = 256 << 10;

/// The part of an answer that counts.
pub struct Allowed {
    pub answer: Answer,
    /// The event with the answer's new input or output in it.
    pub rewritten: Option<Event>,
}

/// An error is a failure of the hook.
pub fn allow(hook: &Hook, event: &Event, given: Answer) -> Result<Allowed, String> {
    let mut check = PowerCheck { hook, event, notices: Vec::new() };
    let mut allowed = check.rewrites(given.input, given.output)?;
    let answer = &mut allowed.answer;
    answer.verdict = check.verdict(given.verdict);
    if let Some(reason) = given.halt {
        if event.kind().role == Role::Guarded && !answer.verdict.is_deny() {
            // The agent would still run the tool.
            answer.verdict = Verdict::Deny(check.reason(&reason, "halted the agent"));
        }
        if check.has_power(Power::Halt, "its halt") {
            answer.halt = Some(text::message(&reason));
        }
    }
    let context = text::clean(&given.context.join("\n"), MAX_CONTEXT_BYTES);
    if !context.is_empty()
        && check.has_power(Power::Context, "its context")
        && check.event_takes(event.kind().takes_context, "its context")
    {
        answer.context.push(context);
    }
    let messages = [given.messages.join("\n")].into_iter().chain(check.notices);
    answer.messages =
        messages.filter(|message| !message.trim().is_empty()).map(|message| text::message(&message)).collect();
    Ok(allowed)
}

struct PowerCheck<'a> {
    hook: &'a Hook,
    event: &'a Event,
    /// What the user is told of the parts that were dropped.
    notices: Vec<String>,
}

impl PowerCheck<'_> {
    fn verdict(&mut self, verdict: Verdict) -> Verdict {
        let role = self.event.kind().role;
        match verdict {
            Verdict::Pass => Verdict::Pass,
            Verdict::Deny(reason) if role != Role::Report => Verdict::Deny(self.reason(&reason, "denied this")),
            Verdict::Ask(reason) if role == Role::Guarded => {
                Verdict::Ask(self.reason(&reason, "wants the user to decide"))
            }
            // Nothing here waits for a verdict, so the reason goes to the user.
            Verdict::Deny(reason) | Verdict::Ask(reason) => {
                self.notices.push(self.hook.reason.clone().unwrap_or(reason));
                Verdict::Pass
            }
            Verdict::Approve(reason) => {
                // On PermissionRequest an approval would get past the guards.
                let counts = self.event_takes(self.event.name() == "PreToolUse", "its approval")
                    && self.has_power(Power::Approve, "its approval");
                if counts { Verdict::Approve(text::message(&reason)) } else { Verdict::Pass }
            }
        }
    }

    fn reason(&self, given: &str, default: &str) -> String {
        let reason = self.hook.reason.as_deref().unwrap_or(given);
        text::message(if reason.trim().is_empty() { default } else { reason })
    }

    fn rewrites(&mut self, input: Option<String>, output: Option<Output>) -> Result<Allowed, String> {
        // Dropping a rewrite would run or show the very thing that the hook wanted changed.
        if (input.is_some() || output.is_some()) && !self.hook.may(Power::Rewrite) {
            return Err(format!("it may not rewrite; {}", Remedy::power(self.hook, Power::Rewrite)));
        }
        let input = input.filter(|_| self.event_takes(self.event.name() == "PreToolUse", "its new input"));
        let output = output.filter(|_| self.event_takes(self.event.name() == "PostToolUse", "its new output"));
        match (input, output) {
            (Some(input), _) => self.with_input(&input),
            (_, Some(Output::Replaced(output))) => self.with_output(&output),
            _ => Ok(Allowed { answer: Answer::default(), rewritten: None }),
        }
    }

    fn with_input(&self, json: &str) -> Result<Allowed, String> {
        let json = one_value(json).filter(|json| json.starts_with('{')).ok_or("its new input is not a JSON object")?;
        let event = self.event.with_field("tool_input", &json).map_err(|error| format!("{error:#}"))?;
        // The agent gets the very text that the later hooks see, in which lone surrogates are mended.
        let input = event.field(&["tool_input"]).map(String::from);
        Ok(Allowed { answer: Answer { input, ..Answer::default() }, rewritten: Some(event) })
    }

    fn with_output(&self, json: &str) -> Result<Allowed, String> {
        let json = one_value(json).ok_or("its new output is not JSON")?;
        let json = shape::conform(self.event, json)
            .map_err(|error| format!("its new output is not in the tool's shape: {error}"))?;
        let event = self.event.with_field("tool_response", &json).map_err(|error| format!("{error:#}"))?;
        Ok(Allowed {
            answer: Answer { output: Some(Output::Replaced(json)), ..Answer::default() },
            rewritten: Some(event),
        })
    }

    /// If not, the user is told that `part` was dropped.
    fn has_power(&mut self, power: Power, part: &str) -> bool {
        if !self.hook.may(power) {
            self.notices.push(format!("{part} was dropped; {}", Remedy::power(self.hook, power)));
        }
        self.hook.may(power)
    }

    /// Gives `takes_it` back. If that is false, the user is told that `part` was dropped.
    fn event_takes(&mut self, takes_it: bool, part: &str) -> bool {
        if !takes_it {
            self.notices.push(format!("{part} was dropped, as {} takes none", self.event.name()));
        }
        takes_it
    }
}

/// `json` on one line, if it is exactly one value other than null: a null would void the whole reply.
fn one_value(json: &str) -> Option<String> {
    let value = serde_json::from_str::<&RawValue>(json).ok()?.get();
    (value != "null").then(|| value.replace(['\n', '\r'], " "))
}
