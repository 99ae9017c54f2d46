//! Simple commands, and the commands and code that they hand on.

use super::super::code::{self, Effect};
use super::super::programs::{self, Code, Inner, Language, Launch, Place};
use super::super::syntax::{Assignment, Value, Word};
use super::super::text::{DOWNLOADED, UNKNOWN};
use super::super::{Access, Obstacle, Run, path};
use super::expand::BREAK;
use super::{Context, STEPS_PER_RUN, Shell, Text};

/// Searching a byte of code costs this many times what copying it does.
const CODE_WEIGHT: usize = 4;
const STEPS_PER_EFFECT: usize = 3;

impl Shell<'_> {
    pub(super) fn simple_command(&mut self, assignments: &[Assignment], words: &[Word], input: &Text) -> Text {
        let argv = self.expand_all(words);
        if argv.is_empty() {
            assignments.iter().for_each(|assignment| _ = self.assign(assignment));
            return Text::default();
        }
        // Assignments last only for the command, but what `IFS= read line` sets must last.
        if assignments.is_empty() || argv[0] == "read" {
            return self.invoke(&argv, &[], input);
        }
        self.subshell(self.context, &mut |shell| {
            let environment: Vec<_> = assignments.iter().map(|assignment| shell.assign(assignment)).collect();
            shell.invoke(&argv, &environment, input)
        })
    }

    /// Returns the assignment as `NAME=value`.
    fn assign(&mut self, Assignment { name, appends, value }: &Assignment) -> String {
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
        [name, "=", &value].concat()
    }

    fn invoke(&mut self, argv: &[String], environment: &[String], input: &Text) -> Text {
        let [name, args @ ..] = argv else { return Text::default() };
        self.analysis.runs_download |= name == DOWNLOADED;
        if let Some(output) = self.builtin(name, args, input) {
            return output;
        }
        let run = Run {
            program: programs::name(name).into(),
            args: args.to_vec(),
            environment: environment.to_vec(),
            cwd: self.variables.cwd(),
            input: self.own_input_file(args).unwrap_or_else(|| Text::clone(input)),
            is_captured: self.context.is_captured,
        };
        // Whatever judges the run may read its input.
        if !self.spend(STEPS_PER_RUN, run.input.len()) {
            return UNKNOWN.into();
        }
        let launches = programs::launches(&run, self.setting.wrappers);
        let mut outputs: Vec<_> = launches.iter().map(|launch| self.launch(launch, &run)).collect();
        if let Some(script) = self.own_script(name) {
            self.run_code(Language::Shell, &script, args, input);
        }
        if launches.is_empty() || programs::does_own_work(&run) {
            outputs = vec![self.run_program(&run)];
        }
        self.analysis.runs.push(run);
        self.concat(&outputs)
    }

    /// The text of `-f FILE`, as in `psql -f FILE`, if the line itself wrote it.
    fn own_input_file(&self, args: &[String]) -> Option<Text> {
        let file = args.iter().skip_while(|arg| *arg != "-f" && *arg != "--file").nth(1)?;
        self.files.get(&self.resolve(file)).cloned()
    }

    /// The text of `./name`, if the line itself wrote a shell script there.
    fn own_script(&self, name: &str) -> Option<Text> {
        let script = name.contains('/').then(|| self.content(name))?;
        let first_line = script.get(..script.bytes().take(80).position(|byte| byte == b'\n')?)?;
        (first_line.ends_with("sh") || !first_line.starts_with("#!")).then_some(script)
    }

    fn run_program(&mut self, run: &Run) -> Text {
        for file in programs::files(run) {
            if file.is_remote {
                self.note(Access { action: file.action, path: path::elsewhere(&file.word), word: file.word });
            } else {
                self.touch(file.action, &file.word);
            }
        }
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
        let environment = [outer.environment.as_slice(), &launch.environment].concat();
        self.spend(environment.len(), environment.iter().map(String::len).sum());
        self.subshell(Context { place, ..self.context }, &mut |shell| {
            launch.folder.iter().for_each(|folder| shell.change_folder(folder));
            for (name, value) in launch.environment.iter().filter_map(|word| word.split_once('=')) {
                shell.variables.set(name, value);
            }
            shell.nested(&mut |shell| match &launch.inner {
                Inner::Command(argv) if shell.spend(argv.len(), argv.iter().map(String::len).sum()) => {
                    shell.invoke(argv, &environment, &outer.input)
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
            for effect in
                code::effects(code, language, self.setting.home, (self.allowance - self.steps) / STEPS_PER_EFFECT)
            {
                match effect {
                    _ if !self.spend(STEPS_PER_EFFECT, 0) => break,
                    Effect::File(action, word) => self.touch(action, &word),
                    Effect::Command(argv) => _ = self.nested(&mut |shell| shell.invoke(&argv, &[], input)),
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
