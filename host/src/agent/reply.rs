//! Fits an answer to what its agent can do. What the agent cannot do becomes something safer, and is never dropped
//! in silence.

use serde::Serialize;

use super::fields::Fields;
use super::{Agent, Caller, Reply, claude, codex, copilot, cursor, gemini};
use crate::hook::{Answer, EventKind, Role, Verdict, text};

/// What an agent can do with an answer, by Claude Code's names for the events.
pub(super) struct Abilities {
    pub asks: bool,
    /// The events on which it ends its turn when told to.
    pub halts_on: &'static [&'static str],
    /// The events on which added context reaches the model.
    pub context_on: &'static [&'static str],
    pub blocks_compaction: bool,
}

impl Caller {
    pub fn kind(&self) -> Option<EventKind> {
        self.event.as_ref().map(|event| event.kind()).or_else(|| EventKind::named(&self.event_name))
    }

    pub fn reply(&self, answer: &Answer) -> Reply {
        let (name, event) = (self.event_name.as_str(), self.event.as_ref());
        let fit = |agent, abilities| self.fit(agent, abilities, answer.clone());
        match self.agent.filter(|_| !name.is_empty()) {
            None => for_any_agent(claude::reply(name, event, answer), &answer.verdict),
            Some(Agent::Claude) => claude::reply(name, event, answer),
            Some(agent @ Agent::Codex) => codex::reply(name, fit(agent, &codex::ABILITIES)),
            Some(agent @ Agent::Gemini) => gemini::reply(fit(agent, &gemini::ABILITIES)),
            Some(agent @ Agent::Copilot) => copilot::reply(name, fit(agent, &copilot::ABILITIES)),
            Some(agent @ Agent::Cursor) => cursor::reply(name, event, fit(agent, &cursor::ABILITIES)),
        }
    }

    fn fit(&self, agent: Agent, can: &Abilities, mut answer: Answer) -> Answer {
        let (name, role) = (self.event_name.as_str(), self.kind().map_or(Role::Guarded, |kind| kind.role));
        let cannot = |what: &str| text::labelled("hookcell", &format!("{} cannot {what}", agent.title()));

        if let Some(input) = answer.input.take().filter(|_| !answer.verdict.is_deny()) {
            answer.input = self.in_own_keys(&input);
            if answer.input.is_none() {
                answer.verdict =
                    Verdict::Deny(cannot("take the new input that a hook gave this call, so it is blocked."));
            }
        }
        if let Verdict::Ask(reason) = &answer.verdict
            && !(can.asks && name == "PreToolUse")
        {
            let blocked = cannot("ask the user here, so this is blocked. If it is wanted, the user can do it by hand.");
            answer.verdict = Verdict::Deny(format!("{reason}\n{blocked}"));
        }
        // These agents hide a tool's output when it is objected to, which only a rewrite may do.
        if name.starts_with("PostToolUse") || name == "PreCompact" && !can.blocks_compaction {
            answer.context.extend(std::mem::take(&mut answer.verdict).reason().map(String::from));
        }
        if role == Role::Stop {
            // Context holds the agent as a deny does, and was counted as one.
            let held = std::mem::take(&mut answer.context).into_iter().map(Verdict::Deny);
            let verdict = held.fold(answer.verdict, Verdict::merge);
            answer.verdict = if answer.halt.is_some() { Verdict::Pass } else { verdict };
        }
        if let Some(reason) = answer.halt.take_if(|_| !can.halts_on.contains(&name)) {
            // A stop that is let through and a prompt that is denied both end the turn anyway.
            if role != Role::Stop && name != "UserPromptSubmit" {
                let order = format!("{reason}\nStop now, and wait for the user.");
                match &mut answer.verdict {
                    Verdict::Deny(denial) => *denial = format!("{denial}\n{order}"),
                    _ => answer.context.push(order),
                }
                answer.messages.push(cannot(&format!("be halted on {name}, so the model was only told to stop.")));
            }
            answer.messages.push(reason);
        }
        if !answer.context.is_empty() && !can.context_on.contains(&name) {
            answer.messages.push(cannot(&format!("act on this on {name}:")));
            answer.messages.push(text::clean(&std::mem::take(&mut answer.context).join("\n"), text::MAX_MESSAGE_BYTES));
        }
        answer
    }

    fn in_own_keys(&self, input: &str) -> Option<String> {
        let mut input = Fields::parse(input).ok()?;
        input.rename(self.keys?.iter().map(|&(own, claudes)| (claudes, own)));
        Some(input.json())
    }
}

/// Copilot and Cursor call Claude Code's entries too, so a deny for an unknown caller or event has all their keys.
/// Claude Code ignores the others, and Codex reads only stderr after exit code 2.
fn for_any_agent(reply: Reply, verdict: &Verdict) -> Reply {
    let (Verdict::Deny(reason), Ok(json)) = (verdict, Fields::parse(&reply.stdout)) else { return reply };
    let json = match reply.exit_code {
        0 => json.with("behavior", "deny").with("message", reason),
        _ => json
            .with("decision", "block")
            .with("reason", reason)
            .with("permissionDecision", "deny")
            .with("permissionDecisionReason", reason)
            .with("permission", "deny")
            .with("user_message", reason)
            .with("agent_message", reason),
    };
    Reply { stdout: json.json() + "\n", ..reply }
}

/// An object of the members that have a value. A null would void the answer in some agents.
#[derive(Default, Serialize)]
pub(super) struct Printed(Fields);

impl Printed {
    pub fn with(self, key: &str, value: Option<impl Serialize>) -> Self {
        value.into_iter().fold(self, |printed, value| Self(printed.0.with(key, value)))
    }

    /// Adds lines as one text, if there are any.
    pub fn with_lines(self, key: &str, lines: &[String]) -> Self {
        self.with(key, (!lines.is_empty()).then(|| lines.join("\n")))
    }

    pub fn with_json(self, key: &str, json: Option<&str>) -> Self {
        self.with(key, json.and_then(|json| Fields::parse(json).ok()))
    }

    pub fn with_block(self, reason: Option<&str>) -> Self {
        self.with("decision", reason.and(Some("block"))).with("reason", reason)
    }

    pub fn with_halt(self, reason: Option<&str>) -> Self {
        self.with("continue", reason.and(Some(false))).with("stopReason", reason)
    }

    pub fn unless_empty(self) -> Option<Self> {
        (!self.0.is_empty()).then_some(self)
    }

    /// Exit code 0: after any other, some agents skip the JSON.
    pub fn reply(self) -> Reply {
        Reply { stdout: self.unless_empty().map(|it| it.0.json() + "\n").unwrap_or_default(), ..Reply::default() }
    }
}
