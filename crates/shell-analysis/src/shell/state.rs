//! What the shell knows as it follows a script, and the limits on its work.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::variables::Variables;
use crate::analysis::{Analysis, Obstacle, Setting};
use crate::programs::Place;
use crate::syntax::Command;
use crate::text::{Text, UNKNOWN};

/// Commands within commands, through functions, `eval` and wrappers too.
const MAX_DEPTH: usize = 48;

// The allowance of steps keeps the work linear in the input, and within a hook's default fuel. A word is one step,
// and each other kind of work counts for what it costs beside that, here and in the guard that judges it.
const BASE_STEPS: usize = 85_000;
const SOURCE_BYTES_PER_STEP: usize = 6;
const BYTES_PER_STEP: usize = 48;
pub const STEPS_PER_RUN: usize = 7;
pub const STEPS_PER_ACCESS: usize = 2;

pub struct Shell<'a> {
    pub setting: Setting<'a>,
    pub analysis: Analysis,
    pub variables: Variables,
    pub functions: BTreeMap<String, Rc<Command>>,
    pub aliases: BTreeMap<String, String>,
    /// What the script itself has written, since it may go on to run it.
    pub files: BTreeMap<String, Text>,
    /// The functions being run, outermost first.
    pub calls: Vec<FunctionCall>,
    pub traps: Vec<String>,
    pub context: Context,
    depth: usize,
    steps: usize,
    allowance: usize,
}

pub struct FunctionCall {
    pub name: String,
    /// The [`Context::forks`] at its start.
    pub forks: usize,
}

/// What a command inherits from those around it.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub place: Place,
    pub is_captured: bool,
    /// The pipes and background jobs that it is part of.
    pub forks: usize,
}

impl<'a> Shell<'a> {
    pub fn new(setting: Setting<'a>, source_bytes: usize) -> Self {
        Self {
            setting,
            analysis: Analysis::default(),
            variables: Variables::new(setting),
            functions: BTreeMap::new(),
            aliases: BTreeMap::new(),
            files: BTreeMap::new(),
            calls: Vec::new(),
            traps: Vec::new(),
            context: Context::default(),
            depth: 0,
            steps: 0,
            allowance: BASE_STEPS + source_bytes / SOURCE_BYTES_PER_STEP,
        }
    }

    pub fn steps_left(&self) -> usize {
        self.allowance.saturating_sub(self.steps)
    }

    pub fn has_spent_half(&self) -> bool {
        self.steps > self.allowance / 2
    }

    /// Every cycle of calls passes through here.
    pub fn nested(&mut self, body: &mut dyn FnMut(&mut Self) -> Text) -> Text {
        if self.depth == MAX_DEPTH || !self.spend(1, 0) {
            return self.give_up(Obstacle::Size);
        }
        self.depth += 1;
        let output = body(self);
        self.depth -= 1;
        output
    }

    /// Whether the allowance still covers this work.
    pub fn spend(&mut self, steps: usize, bytes: usize) -> bool {
        self.steps = self.steps.saturating_add(steps + bytes / BYTES_PER_STEP);
        if self.steps > self.allowance {
            self.give_up(Obstacle::Size);
        }
        self.steps <= self.allowance
    }

    pub fn give_up(&mut self, obstacle: Obstacle) -> Text {
        self.analysis.obstacle = Some(obstacle);
        UNKNOWN.into()
    }

    pub fn concat(&mut self, texts: &[Text]) -> Text {
        if let [only] = texts {
            return Text::clone(only);
        }
        let bytes = texts.iter().fold(0, |sum, text| text.len().saturating_add(sum));
        if self.spend(0, bytes) { texts.concat().into() } else { UNKNOWN.into() }
    }
}
