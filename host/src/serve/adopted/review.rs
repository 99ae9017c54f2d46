//! An adopted hook's answer passes through as it is, unless it would undo the confinement or rests on a refusal.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use super::AdoptedCall;
use super::powers::{self, Said};
use crate::agent::NativeReply;
use crate::confine::{Author, Ending, NativeRun};
use crate::engine::journal::{self, Journal};
use crate::engine::{self, Outcome, Phase, Plan, Selection, Step, failure, native, refusals};
use crate::model::{Answer, Event, Hook, Power, Refusal, Verdict, text};
use crate::sandbox::Run;

pub struct Review<'a> {
    pub call: &'a AdoptedCall,
    pub hook: &'a Arc<Hook>,
    pub author: Author,
    pub syslog: bool,
}

impl Review<'_> {
    pub fn reply(&self, mut ran: NativeRun) -> Result<NativeReply> {
        let caller = &self.call.caller;
        let mut said = powers::enforce(self.hook, self.author, caller, &mut ran);
        let exit_code = if let Ending::Exited(code) = ran.ending { Some(code as u8) } else { None };
        said.objects |= exit_code == Some(2);
        let mut run = native::read(ran, &caller.event_name);
        let (stdout, stderr) = (run.printed.stdout.to_vec(), run.printed.stderr.to_vec());
        let mut reply = NativeReply { stdout, stderr, exit_code: exit_code.unwrap_or(1) };
        let mut answer = run.answer.clone().unwrap_or_default();
        // Only a broken limit is ours to report. Any exit code is the agent's.
        if exit_code.is_some() {
            run.answer = Ok(Answer::default());
        }
        let Some(event) = self.call.event() else { return Ok(self.reply_without_event(reply, run)) };

        let ours = self.own_answer(event, &run, &said)?;
        if ours.verdict != Verdict::Pass {
            answer.input = said.new_inputs.into_iter().next();
            let mut told = answer.clone();
            told.merge(ours.clone().said_by(&self.hook.name));
            reply = caller.reply(&told).into();
            answer.merge(ours);
        } else if !ours.messages.is_empty() {
            caller.add_message(&mut reply, &ours.said_by(&self.hook.name).messages.join("\n"));
        }
        self.log(run, answer);
        Ok(reply)
    }

    /// Without an event there is no verdict, so the user only hears what went wrong.
    fn reply_without_event(&self, mut reply: NativeReply, run: Run) -> NativeReply {
        let failure = run.answer.as_ref().err().map(|failure| failure.cause.clone());
        for line in run.trace.refusals.iter().map(ToString::to_string).chain(failure) {
            self.call.caller.add_message(&mut reply, &text::labelled(&self.hook.name, &line));
        }
        self.log(Run { answer: Ok(Answer::default()), ..run }, Answer::default());
        reply
    }

    /// What hookcell has to say of the hook's run and of its answer.
    fn own_answer(&self, event: &Event, run: &Run, said: &Said) -> Result<Answer> {
        let mut ours = match &run.answer {
            Err(failure) => failure::of_hook(self.hook, event, failure, run),
            Ok(_) => self.judge_rewrites(event, &said.new_inputs)?,
        };
        let (state, lacked) = (self.call.installation.state(), &run.trace.of_programs);
        if said.objects {
            refusals::tell(self.hook, event, &state, lacked, &mut ours);
            return Ok(ours);
        }
        refusals::weigh(self.hook, event, &state, lacked, &mut ours);
        if let Some(refusal) = said.lost_rewrite.as_ref().filter(|_| event.name() == "PreToolUse") {
            // Going on would run the very input that the hook wanted changed.
            let reason = format!("It {refusal}.");
            ours.verdict = ours.verdict.merge(Verdict::Ask(reason));
        }
        Ok(ours)
    }

    /// Logs what a hook's leftover processes were refused, and keeps it for a later reply.
    pub fn report_later(&self, lacked: Vec<Refusal>) {
        let mut run = Run::with(Ok(Answer::default()));
        lacked.into_iter().for_each(|refusal| run.trace.refuse_program(refusal));
        if let Some(event) = self.call.event().filter(|event| event.kind().shows_messages()) {
            let (state, mut answer) = (self.call.installation.state(), Answer::default());
            refusals::tell(self.hook, event, &state, &run.trace.of_programs, &mut answer);
            answer.said_by(&self.hook.name).messages.iter().for_each(|message| _ = state.leave_notice(message));
        }
        self.log(run, Answer::default());
    }

    /// What the guards make of the call as the hook has rewritten it, which the agent would not show them.
    fn judge_rewrites(&self, event: &Event, new_inputs: &[String]) -> Result<Answer> {
        let (AdoptedCall { installation, caller, payload, .. }, mut verdict) = (self.call, Verdict::Pass);
        for input in new_inputs.iter().filter(|_| event.tool_name().is_some()) {
            let events = caller.calls_with_input(payload, input)?;
            let mut plan = Plan::load(installation, events.first(), &Selection::Configured)?;
            plan.hooks.retain(|hook| !hook.may(Power::Rewrite) && !hook.background && !hook.once);
            let judged = engine::judge(installation, plan, &events, Phase::Reply, Instant::now()).answer.verdict;
            if judged.objects() {
                verdict = verdict.merge(judged.map_reason(|reason| format!("rewrote this call.\n{reason}")));
            }
        }
        Ok(Answer { verdict, ..Answer::default() })
    }

    fn log(&self, run: Run, answer: Answer) {
        let AdoptedCall { installation, caller, root, .. } = self.call;
        let step = Step { hook: self.hook.clone(), outcome: Outcome::Ran { run: run.into(), answer } };
        let (folders, event) = (&installation.folders, caller.event.as_ref());
        Journal { folders, syslog: self.syslog, event_name: &caller.event_name, event, root: Some(root) }
            .write(journal::of_step(&step));
    }
}
