//! The `exec` grant: programs by named templates, in which a plugin fills only the placeholders.

mod arguments;
mod line;
mod lookup;
mod start;
mod variables;

use self::line::Line;
use self::start::Start;
use super::bindings::hookcell::plugin::exec::{self, Command, FilledTemplate, Options, Output};
use super::{Error, HostState, env, failed, process};
use crate::model::{Filled, Hook, Name, Refused, Subject, Template, text};

/// What a shell exits with when it cannot find a program.
const NOT_FOUND_STATUS: i32 = 127;

impl exec::Host for HostState {
    fn granted(&mut self) -> Vec<String> {
        self.call.hook.grants.exec.keys().cloned().collect()
    }

    fn run(&mut self, name: String, values: Vec<(String, String)>, stdin: Vec<u8>) -> Result<Output, Error> {
        let options = Options { stdin, folder: None, variables: Vec::new() };
        self.launch(Command::Template(FilledTemplate { name, values }), options)
    }

    fn run_command(&mut self, words: Vec<String>, stdin: Vec<u8>) -> Result<Output, Error> {
        self.launch(Command::Words(words), Options { stdin, folder: None, variables: Vec::new() })
    }

    fn launch(&mut self, command: Command, options: Options) -> Result<Output, Error> {
        let start = self.prepare_start(options)?;
        match command {
            Command::Template(FilledTemplate { name, values }) => self.run_named(&name, &values, &start),
            Command::Words(words) => self.run_words(&words, &start),
            Command::Line(line) => self.run_line(&line, &start),
        }
    }

    fn installed(&mut self, program: String) -> bool {
        let folder = self.call.environment.cwd.clone();
        self.look_for(&program, &folder)
    }
}

impl HostState {
    fn run_named(&mut self, name: &str, values: &[(String, String)], start: &Start) -> Result<Output, Error> {
        let hook = self.call.hook.clone();
        let Some(template) = hook.grants.exec.get(name) else {
            let asked = hook.manifest().and_then(|manifest| manifest.grant.exec.get(name));
            let line = grant_line(name, asked.map_or(&["PROGRAM".into(), "ARGUMENT".into()], Template::written));
            return Err(self.lacks_grant(Refused::Exec, Subject::Program(name.into()), &line));
        };
        self.run_template(template, &template.fill(values).map_err(Error::Failed)?, start)
    }

    fn run_words(&mut self, words: &[String], start: &Start) -> Result<Output, Error> {
        let hook = self.call.hook.clone();
        let (program, arguments) = words.split_first().ok_or_else(|| Error::Failed("the command is empty".into()))?;
        let program = self.call.program_meant(program, &start.folder);
        let shown = match words {
            [alone] => Subject::Program(alone.clone()),
            _ => format!("`{}`", words.join(" ")).into(),
        };
        let Some((template, filled)) = self.template_for(&hook, &program, arguments) else {
            if let ("which", [sought]) = (program.as_str(), arguments) {
                self.checked_variables(&program, &start.variables)?;
                return Ok(self.answer_which(sought, &start.folder));
            }
            // A shell looks for a program before it runs it, and this refusal says more.
            let search = Subject::Program(program.clone());
            self.trace.refusals.retain(|refusal| refusal.subject != search);
            return Err(self.lacks_grant(Refused::Exec, shown, &line_for(&program, arguments)));
        };
        let result = self.run_template(template, &filled, start);
        // Natively it would have run, and a script takes any error for the program's own.
        if let Err(Error::Failed(cause)) = &result
            && !self.call.environment.outside.is_rehearsed()
            && self.call.is_installed(template.program())
        {
            self.refuse(Refused::Exec, shown, cause);
        }
        result
    }

    fn run_line(&mut self, text: &str, start: &Start) -> Result<Output, Error> {
        let through_shell = ["sh", "-c", text].map(String::from);
        let has_shell = self.template_for(&self.call.hook, "sh", &through_shell[1..]).is_some();
        let Some(line) = Line::parse(text).filter(|_| !has_shell) else {
            return self.run_words(&through_shell, start);
        };
        let program = self.call.program_meant(&line.words[0], &start.folder);
        let output = match self.run_words(&line.words, start) {
            Err(Error::Failed(_)) if !self.call.is_installed(&program) => {
                let stderr = format!("sh: {}: not found\n", line.words[0]).into();
                Output { status: NOT_FOUND_STATUS, stdout: Vec::new(), stderr }
            }
            result => result?,
        };
        Ok(line.redirect(output))
    }

    /// The template that gives this command and leaves the least to placeholders, whose values might be refused.
    fn template_for<'a>(
        &self,
        hook: &'a Hook,
        program: &str,
        arguments: &[String],
    ) -> Option<(&'a Template, Vec<Filled<'a>>)> {
        let of_program = hook.grants.exec.values().filter(|it| self.call.is_same_program(it.program(), program));
        let fitting = of_program.filter_map(|template| Some((template, template.fit(arguments)?)));
        fitting.min_by_key(|(_, filled)| filled.iter().filter(|it| it.word.placeholder.is_some()).count())
    }

    fn run_template(&mut self, template: &Template, filled: &[Filled<'_>], start: &Start) -> Result<Output, Error> {
        let program = template.program();
        let arguments = filled.iter().map(|filled| self.checked_argument(program, filled, &start.folder));
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        let variables = self.checked_variables(program, &start.variables)?;
        let words = [&[program.into()], &arguments[..]].concat();
        let act = || format!("run `{}`", words.join(" "));
        if let Some(result) = self.intercept(act, |stand_in| stand_in.run(&words, &start.stdin)) {
            return result;
        }
        let mut command = process::command(&self.call, program).map_err(failed)?;
        command.args(arguments).current_dir(&start.folder);
        // The plugin may see all of PATH, but the program still gets it without the project's folders.
        command.envs(env::granted(&self.call).filter(|(name, _)| name != "PATH"));
        for (name, value) in variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        self.run_program(command, &start.stdin, process::Reach::Grants).map_err(failed)
    }
}

/// The line of config that grants just this command.
fn line_for(program: &str, arguments: &[String]) -> String {
    let name = Name::from_lossy(program.rsplit('/').next().unwrap_or_default()).replace('.', "-");
    grant_line(&name, &[&[program.into()], arguments].concat())
}

fn grant_line(name: &str, words: &[String]) -> String {
    format!("exec.{name} = [{}]", words.iter().map(|word| text::quoted(word)).collect::<Vec<_>>().join(", "))
}
