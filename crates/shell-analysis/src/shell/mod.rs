//! Follows a script as bash would, down every branch, and notes what it would do.

mod builtins;
mod expand;
mod files;
mod invoke;
mod scratch;
mod variables;

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::programs::Place;
use crate::syntax::{self, Command, Form, Pipeline, Redirect, Script, Word};
use crate::text::UNKNOWN;
use crate::{Action, Analysis, Obstacle, Setting};
use variables::Variables;

/// What flows through a pipe or lies in a file or variable.
type Text = Rc<str>;

/// Commands within commands, through functions, `eval` and wrappers too.
const MAX_DEPTH: usize = 48;

// The allowance of steps keeps the work linear in the input, and within a hook's default fuel. A word is one step,
// and each other kind of work counts for what it costs beside that, here and in the guard that judges it.
const BASE_STEPS: usize = 85_000;
const SOURCE_BYTES_PER_STEP: usize = 6;
const BYTES_PER_STEP: usize = 48;
const STEPS_PER_RUN: usize = 7;
const STEPS_PER_ACCESS: usize = 2;

pub fn follow(source: &str, setting: Setting) -> Analysis {
    let allowance = BASE_STEPS + source.len() / SOURCE_BYTES_PER_STEP;
    let mut shell = Shell {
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
        allowance,
    };
    shell.subshell(Context::default(), &mut |shell| {
        shell.source(source.trim_start_matches('\u{FEFF}'), &UNKNOWN.into())
    });
    shell.analysis
}

struct Shell<'a> {
    setting: Setting<'a>,
    analysis: Analysis,
    variables: Variables,
    functions: BTreeMap<String, Rc<Command>>,
    aliases: BTreeMap<String, String>,
    /// What the script itself has written, since it may go on to run it.
    files: BTreeMap<String, Text>,
    /// The functions being run, each with the [`Context::forks`] at its start.
    calls: Vec<(String, usize)>,
    traps: Vec<String>,
    context: Context,
    depth: usize,
    steps: usize,
    allowance: usize,
}

/// What a command inherits from those around it.
#[derive(Clone, Copy, Default)]
struct Context {
    place: Place,
    is_captured: bool,
    /// The pipes and background jobs that it is part of.
    forks: usize,
}

// The methods that run something take its standard input and return its standard output.
impl Shell<'_> {
    fn source(&mut self, source: &str, input: &Text) -> Text {
        if !self.spend(1, source.len()) {
            return UNKNOWN.into();
        }
        match syntax::parse(source) {
            Ok(script) => self.script(&script, input),
            Err(Obstacle::Syntax) if self.context.place == Place::Transfer => UNKNOWN.into(),
            Err(obstacle) => self.give_up(obstacle),
        }
    }

    fn script(&mut self, script: &Script, input: &Text) -> Text {
        let mut outputs: Vec<Text> = Vec::new();
        for pipeline in script {
            let output = self.pipeline(pipeline, input);
            if self.context.is_captured && !pipeline.is_fallback {
                outputs.push(output);
            }
        }
        self.concat(&outputs)
    }

    fn pipeline(&mut self, pipeline: &Pipeline, input: &Text) -> Text {
        if let ([command], false) = (pipeline.commands.as_slice(), pipeline.in_background) {
            return self.command(command, input);
        }
        pipeline.commands.iter().enumerate().fold(Text::clone(input), |input, (index, command)| {
            let is_captured = self.context.is_captured || index + 1 < pipeline.commands.len();
            let context = Context { is_captured, forks: self.context.forks + 1, ..self.context };
            self.subshell(context, &mut |shell| shell.command(command, &input))
        })
    }

    fn command(&mut self, command: &Command, input: &Text) -> Text {
        self.nested(&mut |shell| {
            let mut input = Text::clone(input);
            let mut output_file = None;
            for redirect in &command.redirects {
                shell.redirect(redirect, &mut input, &mut output_file);
            }
            let was_captured = shell.context.is_captured;
            shell.context.is_captured |= output_file.is_some();
            let output = shell.form(&command.form, &input);
            shell.context.is_captured = was_captured;
            let Some(file) = output_file else { return output };
            shell.remember(file, &output);
            Text::default()
        })
    }

    fn redirect(&mut self, redirect: &Redirect, input: &mut Text, output_file: &mut Option<String>) {
        match redirect {
            Redirect::Read(source) => {
                let file = self.expand_whole(source);
                self.touch(Action::Read, &file);
                *input = self.content(&file);
            }
            Redirect::Write { target, appends, is_stdout } => {
                let file = self.expand_whole(target);
                self.touch(if *appends { Action::Edit } else { Action::Overwrite }, &file);
                if *is_stdout {
                    *output_file = Some(self.resolve(&file));
                }
            }
            Redirect::Text(text) => *input = text.get().map(|text| self.expand_whole(text)).unwrap_or_default().into(),
            Redirect::Duplicate => {}
        }
    }

    fn form(&mut self, form: &Form, input: &Text) -> Text {
        match form {
            Form::Simple { assignments, words } => return self.simple_command(assignments, words, input),
            Form::Group(script) => return self.script(script, input),
            Form::Subshell(script) => return self.subshell(self.context, &mut |shell| shell.script(script, input)),
            Form::For { name, items, body } => return self.for_loop(name, items, body, input),
            Form::Function { name, body } => _ = self.functions.insert(name.clone(), Rc::clone(body)),
            Form::Expansion(words) => _ = self.expand_all(words),
        }
        Text::default()
    }

    /// Runs the body for each item while steps are plenty, and then once for all the rest.
    fn for_loop(&mut self, name: &str, items: &[Word], body: &Script, input: &Text) -> Text {
        let mut outputs = Vec::new();
        for item in self.expand_all(items) {
            let is_last = self.steps > self.allowance / 2;
            self.variables.set(name, if is_last { UNKNOWN } else { &item });
            outputs.push(self.script(body, input));
            if is_last {
                break;
            }
        }
        self.concat(&outputs)
    }

    /// Runs `body`, then the traps that it set, and undoes its changes to variables and the working folder.
    fn subshell(&mut self, context: Context, body: &mut dyn FnMut(&mut Self) -> Text) -> Text {
        let outer = std::mem::replace(&mut self.context, context);
        let (mark, traps) = (self.variables.mark(), self.traps.len());
        let output = body(self);
        for trap in self.traps.split_off(traps) {
            self.source(&trap, &UNKNOWN.into());
        }
        self.traps.truncate(traps);
        self.variables.undo(mark);
        self.context = outer;
        output
    }

    /// Every cycle of calls passes through here.
    fn nested(&mut self, body: &mut dyn FnMut(&mut Self) -> Text) -> Text {
        if self.depth == MAX_DEPTH || !self.spend(1, 0) {
            return self.give_up(Obstacle::Size);
        }
        self.depth += 1;
        let output = body(self);
        self.depth -= 1;
        output
    }

    /// Whether the allowance still covers this work.
    fn spend(&mut self, steps: usize, bytes: usize) -> bool {
        self.steps = self.steps.saturating_add(steps + bytes / BYTES_PER_STEP);
        if self.steps > self.allowance {
            self.give_up(Obstacle::Size);
        }
        self.steps <= self.allowance
    }

    fn give_up(&mut self, obstacle: Obstacle) -> Text {
        self.analysis.obstacle = Some(obstacle);
        UNKNOWN.into()
    }

    fn concat(&mut self, texts: &[Text]) -> Text {
        match texts {
            [only] => Text::clone(only),
            _ if self.spend(0, texts.iter().fold(0, |sum, text| text.len().saturating_add(sum))) => {
                texts.concat().into()
            }
            _ => UNKNOWN.into(),
        }
    }
}
