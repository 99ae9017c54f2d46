//! Collects what a hook component does beside its verdict. The engine decides which of it counts.

use wasmtime::{Result, ensure};

use super::HostState;
use super::bindings::hookcell::plugin::effects;
use crate::model::{Answer, Output, Size};

impl HostState {
    fn keep(&mut self, text: &str) -> Result<&mut Answer> {
        let limit = self.call.budget.output;
        self.effects_bytes += text.len() + size_of::<String>();
        ensure!(self.effects_bytes <= limit, "gave more than its {} of output (`limits.output`)", Size(limit as u64));
        Ok(&mut self.effects)
    }
}

impl effects::Host for HostState {
    fn tell_user(&mut self, text: String) -> Result<()> {
        self.keep(&text).map(|answer| answer.messages.push(text))
    }

    fn add_context(&mut self, text: String) -> Result<()> {
        self.keep(&text).map(|answer| answer.context.push(text))
    }

    fn rewrite_input(&mut self, json: String) -> Result<()> {
        self.keep(&json).map(|answer| answer.input = Some(json))
    }

    fn rewrite_output(&mut self, json: String) -> Result<()> {
        self.keep(&json).map(|answer| answer.output = Some(Output::Replaced(json)))
    }

    fn halt(&mut self, reason: String) -> Result<()> {
        self.keep(&reason).map(|answer| answer.halt = Some(reason))
    }
}
