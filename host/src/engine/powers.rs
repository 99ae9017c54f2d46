//! Cuts a plugin's answer down to what its hook may do on this event, and labels its text.

use serde_json::value::RawValue;

use crate::model::{Answer, Event, Hook, Output, Power, Role, Verdict, shape, text};

/// More than the agent passes on whole.
const MAX_CONTEXT_BYTES: usize = 256 << 10;

/// The answer that counts, and the event as it has rewritten it. An error is a failure of the hook.
pub fn allow(hook: &Hook, event: &Event, given: Answer) -> Result<(Answer, Option<Event>), String> {
    let mut review = Review { hook, event, notices: Vec::new() };
    let label = |text: &str| text::labelled(&hook.name, text);
    let (input, output, rewritten) = review.rewrites(given.input, given.output)?;
    let mut verdict = review.verdict(given.verdict);
    if let Some(reason) = given.halt.as_ref().filter(|_| event.kind().role == Role::Guarded && !verdict.is_deny()) {
        // The agent would still run the tool.
        verdict = Verdict::Deny(review.reason(reason, "halted the agent"));
    }
    let halt = given.halt.filter(|_| review.may(Power::Halt, "its halt")).map(|reason| label(&reason));
    let context = text::clean(&given.context.join("\n"), MAX_CONTEXT_BYTES);
    let has_context = !context.is_empty()
        && review.may(Power::Context, "its context")
        && review.applies(event.kind().takes_context, "its context");
    let told = Some(given.messages.join("\n")).filter(|told| !told.trim().is_empty());
    let messages = told.iter().chain(&review.notices).map(|message| label(message)).collect();
    Ok((
        Answer {
            verdict,
            messages,
            context: has_context.then_some(context).into_iter().collect(),
            input,
            output,
            halt,
        },
        rewritten,
    ))
}

/// The event with only a notice for its tool's output.
pub fn without_output(event: &Event) -> Option<Event> {
    event.with_field("tool_response", &shape::withheld(event).to_string()).ok()
}

struct Review<'a> {
    hook: &'a Hook,
    event: &'a Event,
    notices: Vec<String>,
}

type Rewrites = (Option<String>, Option<Output>, Option<Event>);

impl Review<'_> {
    fn verdict(&mut self, verdict: Verdict) -> Verdict {
        let (role, is_pre_tool_use) = (self.event.kind().role, self.event.name() == "PreToolUse");
        match verdict {
            Verdict::Deny(reason) if role != Role::Report => Verdict::Deny(self.reason(&reason, "denied this")),
            Verdict::Ask(reason) if role == Role::Guarded => {
                Verdict::Ask(self.reason(&reason, "wants the user to decide"))
            }
            // Nothing here waits for a verdict, so the reason goes to the user.
            Verdict::Deny(reason) | Verdict::Ask(reason) => {
                self.notices.push(self.hook.reason.clone().unwrap_or(reason));
                self.notices.retain(|notice| !notice.trim().is_empty());
                Verdict::Pass
            }
            // On PermissionRequest an approval would get past the guards.
            Verdict::Approve(reason)
                if self.applies(is_pre_tool_use, "its approval") && self.may(Power::Approve, "its approval") =>
            {
                Verdict::Approve(text::labelled(&self.hook.name, &reason))
            }
            Verdict::Approve(_) | Verdict::Pass => Verdict::Pass,
        }
    }

    fn reason(&self, given: &str, default: &str) -> String {
        let reason = self.hook.reason.as_deref().unwrap_or(given);
        text::labelled(&self.hook.name, if reason.trim().is_empty() { default } else { reason })
    }

    fn rewrites(&mut self, input: Option<String>, output: Option<Output>) -> Result<Rewrites, String> {
        // Dropping a rewrite would run or show the very thing that the hook wanted changed.
        if (input.is_some() || output.is_some()) && !self.hook.may(Power::Rewrite) {
            return Err(format!("it may not rewrite; {}", self.remedy(Power::Rewrite)));
        }
        let input = input.filter(|_| self.applies(self.event.name() == "PreToolUse", "its new input"));
        let output = output.filter(|_| self.applies(self.event.name() == "PostToolUse", "its new output"));
        let rewrite = |field, json: &str| self.event.with_field(field, json).map_err(|error| format!("{error:#}"));
        match (input, output) {
            (Some(input), _) => {
                let input = one_value(&input)
                    .filter(|json| json.starts_with('{'))
                    .ok_or("its new input is not a JSON object")?;
                let event = rewrite("tool_input", &input)?;
                // As the later hooks see it, which is with any repeated key and lone surrogate settled.
                Ok((event.field(&["tool_input"]).map(String::from), None, Some(event)))
            }
            (_, Some(Output::Replaced(output))) => {
                let output = shape::conform(self.event, one_value(&output).ok_or("its new output is not JSON")?);
                let output = output.map_err(|error| format!("its new output is not in the tool's shape: {error}"))?;
                let event = rewrite("tool_response", &output)?;
                Ok((None, Some(Output::Replaced(output)), Some(event)))
            }
            _ => Ok((None, None, None)),
        }
    }

    fn may(&mut self, power: Power, what: &str) -> bool {
        if !self.hook.may(power) {
            self.notices.push(format!("{what} was dropped; {}", self.remedy(power)));
        }
        self.hook.may(power)
    }

    fn applies(&mut self, applies: bool, what: &str) -> bool {
        if !applies {
            self.notices.push(format!("{what} was dropped, as {} takes none", self.event.name()));
        }
        applies
    }

    fn remedy(&self, power: Power) -> String {
        self.hook.remedy(&format!("powers = [\"{power}\"]"))
    }
}

/// `json` on one line, if it is exactly one value other than null: a null would void the whole reply.
fn one_value(json: &str) -> Option<String> {
    let value = serde_json::from_str::<&RawValue>(json).ok()?.get();
    (value != "null").then(|| value.replace(['\n', '\r'], " "))
}
