//! Scripts, pipelines, redirections and compound commands.

use std::rc::Rc;

use super::state::{Context, Shell};
use crate::access::Action;
use crate::analysis::{Analysis, Obstacle, Setting};
use crate::programs::Place;
use crate::syntax::{self, Command, Form, Pipeline, Redirect, Script, Stream, Word};
use crate::text::{Text, UNKNOWN};

/// What `command` would run and touch.
pub fn analyse(command: &str, setting: Setting) -> Analysis {
    let mut shell = Shell::new(setting, command.len());
    shell.subshell(Context::default(), &mut |shell| {
        shell.source(command.trim_start_matches('\u{FEFF}'), &UNKNOWN.into())
    });
    shell.analysis
}

// The methods that run something take its standard input and return its standard output.
impl Shell<'_> {
    pub(super) fn source(&mut self, source: &str, input: &Text) -> Text {
        if !self.spend(1, source.len()) {
            return UNKNOWN.into();
        }
        match syntax::parse(source) {
            Ok(script) => self.script(&script, input),
            Err(Obstacle::Syntax) if self.context.place == Place::Transfer => UNKNOWN.into(),
            Err(obstacle) => self.give_up(obstacle),
        }
    }

    pub(super) fn script(&mut self, script: &Script, input: &Text) -> Text {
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
        if let [command] = pipeline.commands.as_slice()
            && !pipeline.in_background
        {
            return self.command(command, input);
        }
        let mut piped = Text::clone(input);
        for (index, command) in pipeline.commands.iter().enumerate() {
            let is_captured = self.context.is_captured || index + 1 < pipeline.commands.len();
            let context = Context { is_captured, forks: self.context.forks + 1, ..self.context };
            piped = self.subshell(context, &mut |shell| shell.command(command, &piped));
        }
        piped
    }

    pub(super) fn command(&mut self, command: &Command, input: &Text) -> Text {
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
            Redirect::Write { target, appends, stream } => {
                let file = self.expand_whole(target);
                self.touch(if *appends { Action::Edit } else { Action::Overwrite }, &file);
                if matches!(stream, Stream::Stdout | Stream::Both) {
                    *output_file = Some(self.resolve(&file));
                }
            }
            Redirect::Text(text) => *input = text.get().map(|text| self.expand_whole(text)).unwrap_or_default().into(),
            Redirect::Duplicate { .. } => {}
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
            let is_last = self.has_spent_half();
            self.variables.set(name, if is_last { UNKNOWN } else { &item });
            outputs.push(self.script(body, input));
            if is_last {
                break;
            }
        }
        self.concat(&outputs)
    }

    /// Runs `body`, then the traps that it set, and undoes its changes to variables and the working folder.
    pub(super) fn subshell(&mut self, context: Context, body: &mut dyn FnMut(&mut Self) -> Text) -> Text {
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
}
