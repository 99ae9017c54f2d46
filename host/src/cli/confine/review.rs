//! An adopted hook's answer passes through as it is, unless it would undo the confinement or rests on a refusal.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use super::Call;
use crate::agent::{NativeAnswer, NativeReply};
use crate::chain::{self, Outcome, Phase, Step, refusals};
use crate::cli::journal::{self, Journal};
use crate::cli::pipeline::CALL_TIME;
use crate::cli::selection::Flags;
use crate::confine::{Author, Ending, NativeRun};
use crate::hook::{Answer, Event, Hook, Power, Refusal, Refused, Verdict, text};
use crate::sandbox::Run;

pub struct Review<'a> {
    pub call: &'a Call,
    pub hook: &'a Arc<Hook>,
    pub author: Author,
    pub syslog: bool,
}

impl Review<'_> {
    pub fn reply(&self, mut ran: NativeRun) -> Result<NativeReply> {
        let caller = &self.call.caller;
        let (rewrite_lacked, new_inputs, objects) = self.hold_to_powers(&mut ran);
        let exit_code = if let Ending::Exited(code) = ran.ending { Some(code as u8) } else { None };
        let mut run = Run::of_native(ran, &caller.event_name);
        let (stdout, stderr) = (run.printed.stdout.to_vec(), run.printed.stderr.to_vec());
        let mut reply = NativeReply { stdout, stderr, exit_code: exit_code.unwrap_or(1) };
        let Some(event) = self.call.event() else {
            let failure = run.answer.as_ref().err().filter(|_| exit_code.is_none()).map(|it| it.cause.clone());
            for line in run.trace.refusals.iter().map(ToString::to_string).chain(failure) {
                caller.add_message(&mut reply, &text::labelled(&self.hook.name, &line));
            }
            // Without an event there is no verdict, and so only the refusals are logged.
            self.log(Run { answer: Ok(Answer::default()), ..run }, Answer::default());
            return Ok(reply);
        };

        // What hookcell has to say of the hook's answer.
        let mut ours = match &run.answer {
            Err(failure) if exit_code.is_none() => chain::of_hook(self.hook, event, failure, &run),
            _ => self.judge_rewrites(&new_inputs)?,
        };
        let (memory, lacked) = (self.call.installation.memory(), &run.trace.of_programs);
        if objects || exit_code == Some(2) {
            refusals::tell(self.hook, event, &memory, lacked, &mut ours);
        } else {
            refusals::weigh(self.hook, event, &memory, lacked, &mut ours);
        }
        if let Some(refusal) = rewrite_lacked.filter(|_| !objects && exit_code != Some(2)) {
            // Going on would run the very input that the hook wanted changed.
            let reason = text::labelled(&self.hook.name, &format!("It {refusal}."));
            ours.verdict = ours.verdict.merge(if new_inputs.is_empty() && event.name() == "PreToolUse" {
                Verdict::Ask(reason)
            } else {
                Verdict::Pass
            });
        }

        let mut answer = run.answer.clone().unwrap_or_default();
        if ours.verdict != Verdict::Pass {
            answer.input = new_inputs.into_iter().next();
            answer.merge(ours);
            reply = caller.reply(&answer).into();
        } else if !ours.messages.is_empty() {
            caller.add_message(&mut reply, &ours.messages.join("\n"));
        }
        // An exit code that the agent takes for an error is the agent's to report.
        if exit_code.is_some() {
            run.answer = Ok(Answer::default());
        }
        self.log(run, answer);
        Ok(reply)
    }

    /// Logs what a hook's leftover processes were refused, and keeps it for a later reply.
    pub fn report_later(&self, lacked: Vec<Refusal>) {
        let mut run = Run { answer: Ok(Answer::default()), ..Run::failed(String::new()) };
        lacked.into_iter().for_each(|refusal| run.trace.refuse_program(refusal));
        if let Some(event) = self.call.event().filter(|event| event.kind().shows_messages()) {
            let (memory, mut answer) = (self.call.installation.memory(), Answer::default());
            refusals::tell(self.hook, event, &memory, &run.trace.of_programs, &mut answer);
            answer.messages.iter().for_each(|message| _ = memory.leave_notice(message));
        }
        self.log(run, Answer::default());
    }

    /// Takes out of the answer what the hook may not say.
    fn hold_to_powers(&self, ran: &mut NativeRun) -> (Option<Refusal>, Vec<String>, bool) {
        let Some(mut answer) = NativeAnswer::parse(&ran.output.stdout) else { return (None, Vec::new(), false) };
        let may = |power| {
            self.hook.may(power) || self.author == Author::Trusted && !self.hook.refused.powers.contains(&power)
        };
        let lost_rewrite = !may(Power::Rewrite) && answer.drop_rewrites();
        let lost_approval = !may(Power::Approve) && answer.drop_approval();
        let mut lack = |power: Power, what: &str| {
            let refusal = Refusal::for_want_of(&format!("powers = [\"{power}\"]"), self.hook, Refused::Power, what);
            let is_news = !self.hook.refused.powers.contains(&power);
            ran.refusals.extend(is_news.then(|| refusal.clone()));
            is_news.then_some(refusal)
        };
        let rewrite_lacked = lost_rewrite.then(|| lack(Power::Rewrite, "its rewrite")).flatten();
        // Off a guarded action, `"decision": "approve"` only says that the hook has no objection.
        if lost_approval && self.call.event().is_none_or(|event| event.kind().takes_approval()) {
            lack(Power::Approve, "its approval");
        }
        let (new_inputs, objects) = (answer.new_inputs(), answer.objects());
        if lost_rewrite || lost_approval {
            ran.output.stdout = answer.json();
        }
        (rewrite_lacked, new_inputs, objects)
    }

    /// What the guards make of the call as the hook has rewritten it, which the agent would not show them.
    fn judge_rewrites(&self, new_inputs: &[String]) -> Result<Answer> {
        let (Call { installation, caller, payload, .. }, mut verdict) = (self.call, Verdict::Pass);
        for input in new_inputs.iter().filter(|_| self.call.event().and_then(Event::tool_name).is_some()) {
            let events = caller.calls_with_input(payload, input)?;
            let mut plan = installation.plan(&events[0], &[], &Flags::default())?;
            plan.hooks.retain(|hook| !hook.may(Power::Rewrite) && !hook.background && !hook.once);
            let judged = installation.decide(plan, &events, Phase::Reply, Instant::now() + CALL_TIME).answer.verdict;
            let rewrote = |reason| format!("{}\n{reason}", text::labelled(&self.hook.name, "rewrote this call."));
            verdict = verdict.merge(match judged {
                Verdict::Deny(reason) => Verdict::Deny(rewrote(reason)),
                Verdict::Ask(reason) => Verdict::Ask(rewrote(reason)),
                Verdict::Pass | Verdict::Approve(_) => Verdict::Pass,
            });
        }
        Ok(Answer { verdict, ..Answer::default() })
    }

    fn log(&self, run: Run, answer: Answer) {
        let Call { installation, caller, root, .. } = self.call;
        let step = Step { hook: self.hook.clone(), outcome: Outcome::Ran { run: run.into(), answer } };
        let (folders, event) = (&installation.folders, caller.event.as_ref());
        Journal { folders, syslog: self.syslog, event_name: &caller.event_name, event, root: Some(root) }
            .write(journal::of_step(&step));
    }
}
