//! Fits an answer to what its agent can do. What the agent cannot do becomes something safer, and is never dropped
//! in silence.

use super::fields::RawObject;
use super::{Agent, Caller, Reply, claude, codex, copilot, cursor, gemini};
use crate::model::{Answer, EventKind, Role, Verdict, text};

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
            Some(agent @ Agent::Claude) if name == "SessionStart" => {
                claude::reply(name, event, &self.without_halt(agent, answer.clone()))
            }
            Some(Agent::Claude) => claude::reply(name, event, answer),
            Some(agent @ Agent::Codex) => codex::reply(name, fit(agent, &codex::ABILITIES)),
            Some(agent @ Agent::Gemini) => gemini::reply(fit(agent, &gemini::ABILITIES)),
            Some(agent @ Agent::Copilot) => copilot::reply(name, fit(agent, &copilot::ABILITIES)),
            Some(agent @ Agent::Cursor) => cursor::reply(name, event, fit(agent, &cursor::ABILITIES)),
        }
    }

    fn fit(&self, agent: Agent, can: &Abilities, mut answer: Answer) -> Answer {
        let (name, cannot) = (self.event_name.as_str(), |what: &str| cannot(agent, what));

        if let Some(input) = answer.input.take().filter(|_| !answer.verdict.is_deny()) {
            answer.input = self.in_own_keys(agent, &input);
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
        if self.is_stop() {
            // Context holds the agent as a deny does, and was counted as one.
            let held = std::mem::take(&mut answer.context).into_iter().map(Verdict::Deny);
            let verdict = held.fold(answer.verdict, Verdict::merge);
            answer.verdict = if answer.halt.is_some() { Verdict::Pass } else { verdict };
        }
        if !can.halts_on.contains(&name) {
            answer = self.without_halt(agent, answer);
        }
        if !answer.context.is_empty() && !can.context_on.contains(&name) {
            answer.messages.push(cannot(&format!("act on this on {name}:")));
            answer.messages.push(text::clean(&std::mem::take(&mut answer.context).join("\n"), text::MAX_MESSAGE_BYTES));
        }
        answer
    }

    fn is_stop(&self) -> bool {
        self.kind().is_some_and(|kind| kind.role == Role::Stop)
    }

    /// For an event on which the agent ignores a halt.
    fn without_halt(&self, agent: Agent, mut answer: Answer) -> Answer {
        let (Some(reason), name) = (answer.halt.take(), &self.event_name) else { return answer };
        // A stop that is let through and a prompt that is denied both end the turn anyway.
        if !self.is_stop() && name != "UserPromptSubmit" {
            let order = format!("{reason}\nStop now, and wait for the user.");
            match &mut answer.verdict {
                Verdict::Deny(denial) => *denial = format!("{denial}\n{order}"),
                _ => answer.context.push(order),
            }
            answer.messages.push(cannot(agent, &format!("be halted on {name}, so the model was only told to stop.")));
        }
        answer.messages.push(reason);
        answer
    }

    /// `None` if the agent would not run the tool on just this input.
    fn in_own_keys(&self, agent: Agent, input: &str) -> Option<String> {
        let mut input = RawObject::parse(input).ok()?;
        let old = || RawObject::parse(&self.event.as_ref()?.field(&["tool_input"])?).ok();
        if agent == Agent::Gemini && gemini::would_keep_more(&old()?, &input) {
            return None;
        }
        input.rename(self.keys?.iter().map(|&(own, claudes)| (claudes, own)));
        Some(input.json())
    }
}

fn cannot(agent: Agent, what: &str) -> String {
    text::labelled("hookcell", &format!("{} cannot {what}", agent.title()))
}

/// Copilot and Cursor call Claude Code's entries too, so a deny for an unknown caller or event has all their keys.
/// Claude Code ignores the others, and Codex reads only stderr after exit code 2.
fn for_any_agent(reply: Reply, verdict: &Verdict) -> Reply {
    let (Verdict::Deny(reason), Ok(json)) = (verdict, RawObject::parse(&reply.stdout)) else { return reply };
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
