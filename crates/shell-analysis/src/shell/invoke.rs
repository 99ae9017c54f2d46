//! Simple commands, and the commands and code that they hand on.

use super::expand::BREAK;
use super::state::{Context, STEPS_PER_RUN, Shell};
use crate::analysis::Obstacle;
use crate::code::{self, Effect};
use crate::programs::{self, Code, Inner, Language, Launch, Place};
use crate::run::Run;
use crate::syntax::{self, Assignment, Value, Word};
use crate::text::{DOWNLOADED, Text, UNKNOWN};

/// Searching a byte of code costs this many times what copying it does.
const CODE_WEIGHT: usize = 4;
const STEPS_PER_EFFECT: usize = 3;
/// How far a script is read for its `#!` line.
const MAX_FIRST_LINE: usize = 80;

impl Shell<'_> {
    pub(super) fn simple_command(&mut self, assignments: &[Assignment], words: &[Word], input: &Text) -> Text {
        let mut argv = self.expand_all(words);
        if argv.is_empty() {
            assignments.iter().for_each(|assignment| self.assign(assignment));
            syntax::exported(assignments).into_iter().for_each(|name| self.export(name));
            return Text::default();
        }
        // Assignments last only for the command, but what `IFS= read line` sets must last.
        if assignments.is_empty() || argv[0] == "read" {
            return self.invoke(argv, input);
        }
        self.subshell(self.context, &mut |shell| {
            for assignment in assignments {
                shell.assign(assignment);
                shell.export(&assignment.name);
            }
            shell.invoke(std::mem::take(&mut argv), input)
        })
    }

    fn export(&mut self, name: &str) {
        if self.spend(1, name.len()) {
            self.variables.export(name);
        }
    }

    fn assign(&mut self, Assignment { name, appends, value }: &Assignment) {
        let (mut value, joint) = match value {
            Value::Scalar(word) => (self.expand_whole(word), ""),
            Value::Array(items) => (self.expand_all(items).join(BREAK), BREAK),
        };
        if *appends {
            value = [&self.variables.get(name), joint, &value].concat();
        }
        if !self.spend(1, value.len()) {
            value = UNKNOWN.into();
        }
        self.variables.set(name, &value);
    }

    fn invoke(&mut self, mut args: Vec<String>, input: &Text) -> Text {
        if args.is_empty() {
            return Text::default();
        }
        let name = &args.remove(0);
        self.analysis.runs_download |= name == DOWNLOADED;
        self.follow_alias(name, &args, input);
        if let Some(output) = self.builtin(name, &args, input) {
            return output;
        }
        let run = Run {
            program: programs::name(name).into(),
            environment: self.variables.exported.clone(),
            cwd: self.variables.cwd(),
            input: self.own_input_file(&args).unwrap_or_else(|| Text::clone(input)),
            args,
            is_captured: self.context.is_captured,
        };
        // Whatever judges the run may read its input.
        if !self.spend(STEPS_PER_RUN, run.input.len()) {
            return UNKNOWN.into();
        }
        let launches = programs::launches(&run, self.setting.wrappers);
        let mut outputs: Vec<_> = launches.iter().map(|launch| self.launch(launch, &run)).collect();
        if let Some(script) = self.own_script(name) {
            self.run_code(Language::Shell, &script, &run.args, input);
        }
        if launches.is_empty() || programs::does_own_work(&run) {
            outputs = vec![self.run_program(&run)];
        }
        self.analysis.runs.push(run);
        self.concat(&outputs)
    }

    /// Only some shells expand aliases, and none on the line that sets them, so the plain command counts too.
    fn follow_alias(&mut self, name: &str, args: &[String], input: &Text) {
        if let Some((name, line)) = self.aliases.remove_entry(name) {
            // No word may follow a compound command.
            let code = [line.as_str(), if args.is_empty() { "" } else { r#" "$@""# }].concat();
            self.nested(&mut |shell| shell.run_code(Language::Shell, &code, args, input));
            self.aliases.insert(name, line);
        }
    }

    /// The text of `psql -f FILE` or `sftp -b FILE`, if the line itself wrote it.
    fn own_input_file(&self, args: &[String]) -> Option<Text> {
        let after = |option| self.written(args.iter().skip_while(|arg| *arg != option).nth(1)?);
        ["-f", "--file", "-b"].into_iter().find_map(after)
    }

    /// The text of `./name`, if the line itself wrote a shell script there.
    fn own_script(&self, name: &str) -> Option<Text> {
        if !name.contains('/') {
            return None;
        }
        let script = self.written(name)?;
        let line_end = script.bytes().take(MAX_FIRST_LINE).position(|byte| byte == b'\n')?;
        let first_line = &script[..line_end];
        (first_line.ends_with("sh") || !first_line.starts_with("#!")).then_some(script)
    }

    fn run_program(&mut self, run: &Run) -> Text {
        programs::files(run).into_iter().for_each(|file| self.touch_file(file));
        if run.program == "tee" {
            for file in &run.args {
                self.remember(self.resolve(file), &run.input);
            }
        }
        match run.args.as_slice() {
            _ if !run.is_captured => Text::default(),
            [file] if run.program == "cat" && !file.starts_with('-') => self.content(file),
            _ => {
                let output = programs::output(run, self.setting);
                if self.spend(0, output.len()) { output } else { UNKNOWN.into() }
            }
        }
    }

    fn launch(&mut self, launch: &Launch, outer: &Run) -> Text {
        let place = if launch.place == Place::Here { self.context.place } else { launch.place };
        self.subshell(Context { place, ..self.context }, &mut |shell| {
            if let Some(folder) = &launch.folder {
                shell.change_folder(folder);
            }
            if launch.starts_afresh {
                shell.variables.exported = Default::default();
            }
            for word in &launch.environment {
                match word.split_once('=') {
                    Some((name, value)) => {
                        shell.variables.set(name, value);
                        shell.export(name);
                    }
                    None => shell.export(word),
                }
            }
            shell.nested(&mut |shell| match &launch.inner {
                Inner::Command(argv) if shell.spend(argv.len(), argv.iter().map(String::len).sum()) => {
                    shell.invoke(argv.clone(), &outer.input)
                }
                Inner::Command(_) => UNKNOWN.into(),
                Inner::Code { language, code, args } => {
                    let (code, input) = match code {
                        Code::Given(code) => (code.as_str().into(), Text::clone(&outer.input)),
                        Code::File(file) => (shell.content(file), Text::clone(&outer.input)),
                        Code::Input => (Text::clone(&outer.input), UNKNOWN.into()),
                    };
                    shell.run_code(*language, &code, args, &input)
                }
            })
        })
    }

    fn run_code(&mut self, language: Language, code: &str, args: &[String], input: &Text) -> Text {
        if language == Language::Shell {
            return self.subshell(self.context, &mut |shell| {
                shell.set_parameters(args);
                shell.source(code, input)
            });
        }
        self.analysis.runs_download |= code.starts_with(DOWNLOADED);
        if self.spend(1, code.len().saturating_mul(CODE_WEIGHT)) {
            let limit = self.steps_left() / STEPS_PER_EFFECT;
            for effect in code::effects(code, language, self.setting.home, limit) {
                if !self.spend(STEPS_PER_EFFECT, 0) {
                    break;
                }
                match effect {
                    Effect::File(action, word) => self.touch(action, &word),
                    Effect::Command(argv) => _ = self.nested(&mut |shell| shell.invoke(argv.clone(), input)),
                    Effect::Shell(line) => self.guessed_source(&line, input),
                }
            }
        }
        UNKNOWN.into()
    }

    /// Follows text that may not be meant for a shell, so a syntax error in it is no obstacle.
    fn guessed_source(&mut self, source: &str, input: &Text) {
        let obstacle = self.analysis.obstacle;
        self.subshell(self.context, &mut |shell| shell.source(source, input));
        if self.analysis.obstacle == Some(Obstacle::Syntax) {
            self.analysis.obstacle = obstacle;
        }
    }
}
