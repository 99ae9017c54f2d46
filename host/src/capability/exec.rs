//! The `exec` grant: programs by named templates, in which a plugin fills only the placeholders.

use std::path::{Path, PathBuf};

use super::bindings::hookcell::plugin::exec::{self, Output};
use super::{Access, Error, env, failed, process};
use crate::hook::{Name, Refused, Template, Word, text};
use crate::store::files::real_path;

/// The placeholder that names a file, which the hook must be able to read.
const PATH: &str = "path";

impl exec::Host for Access {
    fn granted(&mut self) -> Vec<String> {
        self.call.hook.grants.exec.keys().cloned().collect()
    }

    async fn run(&mut self, name: String, values: Vec<(String, String)>, stdin: Vec<u8>) -> Result<Output, Error> {
        let hook = self.call.hook.clone();
        let Some(template) = hook.grants.exec.get(&name) else {
            let manifest = hook.plugin.as_ref().ok().and_then(|plugin| plugin.manifest.as_ref());
            let asked = manifest.and_then(|manifest| manifest.grant.exec.get(&name));
            let line = grant_line(&name, asked.map_or(&["PROGRAM".into(), "ARGUMENT".into()], Template::written));
            return Err(self.lacks_grant(Refused::Exec, &format!("`{name}`"), &line));
        };
        self.run_template(template, &values, &stdin).await
    }

    async fn run_command(&mut self, words: Vec<String>, stdin: Vec<u8>) -> Result<Output, Error> {
        let hook = self.call.hook.clone();
        let matches = hook.grants.exec.values().filter_map(|template| Some((template, template.values_in(&words)?)));
        // The template that leaves the least to placeholders, whose values might be refused.
        let Some((template, values)) = matches.min_by_key(|(_, values)| values.len()) else {
            // A shell looks for a program before it runs it, and this refusal says more.
            let search = format!("`{}`", words.first().map_or("", String::as_str));
            self.trace.refusals.retain(|refusal| refusal.target != search);
            return Err(self.lacks_grant(Refused::Exec, &format!("`{}`", words.join(" ")), &line_for(&words)));
        };
        self.check_folder(&words)?;
        let result = self.run_template(template, &values, &stdin).await;
        // Natively it would have run, and a script takes any error for the program's own.
        if let Err(Error::Failed(cause)) = &result
            && self.call.scene.live
            && self.is_installed(template.program())
        {
            self.refuse(Refused::Exec, &format!("`{}`", words.join(" ")), cause);
        }
        result
    }

    fn installed(&mut self, program: String) -> bool {
        let is_granted = self.call.hook.grants.exec.values().any(|template| template.program() == program);
        // Even looking at a path can leak its text, so outside the project only a granted one is looked at.
        let may_look = is_granted || !program.contains('/') || program.starts_with("./") && !program.contains("..");
        let is_installed = may_look && self.is_installed(&program);
        if is_installed && !is_granted {
            self.lacks_grant(Refused::Exec, &format!("`{program}`"), &line_for(&[program, "ARGUMENT".into()]));
        }
        is_installed && is_granted
    }
}

impl Access {
    /// Programs start in the project's root, and a script expects them where it is itself, which we cannot see.
    fn check_folder(&mut self, words: &[String]) -> Result<(), Error> {
        let scene = self.call.scene.clone();
        if self.call.hook.script().is_none() || scene.cwd == scene.root {
            return Ok(());
        }
        let [root, cwd] = [&scene.root, &scene.cwd].map(|folder| real_path(folder));
        let repository = |folder: &Path| folder.ancestors().find(|it| it.join(".git").exists()).map(PathBuf::from);
        let difference = format!("programs start in the project's root, and the agent is in {}", cwd.display());
        match words {
            _ if cwd == root => {}
            [_, option, folder, ..] if option == "-C" && folder.starts_with('/') => {}
            [program, ..]
                if ["git", "gh"].iter().any(|it| Path::new(program).ends_with(it))
                    && repository(&cwd) != repository(&root) =>
            {
                let cause = format!("{difference}, so it would answer for another repository");
                return Err(self.refuse(Refused::Exec, &format!("`{}`", words.join(" ")), cause));
            }
            _ => self.trace.caveat = Some(format!("its programs may have answered for the wrong folder: {difference}")),
        }
        Ok(())
    }

    fn is_installed(&self, program: &str) -> bool {
        if let Some(stand_in) = &self.call.scene.stand_in {
            return stand_in.has_program(program);
        }
        process::find_program(program, &self.call.scene.root, &self.call.scene.folders.home).is_some()
    }

    async fn run_template(
        &mut self,
        template: &Template,
        values: &[(String, String)],
        stdin: &[u8],
    ) -> Result<Output, Error> {
        let arguments = template.arguments().iter().map(|word| self.fill(template, word, values));
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        let words = [&[template.program().into()], &arguments[..]].concat();
        if let Some(stand_in) = &self.call.scene.stand_in {
            return stand_in.run(&words, stdin);
        }
        self.act(|| format!("run `{}`", words.join(" ")))?;
        let mut command = process::command(&self.call, template.program()).map_err(failed)?;
        // The plugin may see all of PATH, but the program still gets it without the project's folders.
        command.args(arguments).envs(env::granted(&self.call).filter(|(name, _)| name != "PATH"));
        self.run_program(command, stdin, process::Reach::Grants).map_err(failed)
    }

    fn fill(&mut self, template: &Template, word: &Word, values: &[(String, String)]) -> Result<String, Error> {
        let Some(placeholder) = &word.placeholder else { return Ok(word.before.clone()) };
        let given = values.iter().find(|(name, _)| name == placeholder).map(|(_, value)| value);
        let given = given.ok_or_else(|| Error::Failed(format!("no value was given for {{{placeholder}}}")))?;
        let target = || format!("`{}` with {} as {{{placeholder}}}", template.program(), text::quoted(given));
        let value = match placeholder.as_str() {
            PATH => self.readable_file(given)?,
            _ => given.clone(),
        };
        let filled = [&word.before, &value, &word.after].map(String::as_str).concat();
        if chooses_option(&word.before, &value, &filled) {
            return Err(self.refuse(Refused::Exec, &target(), "a placeholder cannot become an option"));
        }
        Ok(filled)
    }
}

/// Whether the plugin's `value`, and not the text `before` it, decides which option the argument is.
fn chooses_option(before: &str, value: &str, argument: &str) -> bool {
    match before {
        // `+` and `@` start an option or a file of options for some programs.
        "" => argument.starts_with(['-', '+', '@']),
        // A count, as in `head -{lines}`, is none.
        "-" => value.parse::<u32>().is_err(),
        _ => before.starts_with("--") && !before.contains('='),
    }
}

fn line_for(words: &[String]) -> String {
    let program = words.first().and_then(|program| program.rsplit('/').next()).unwrap_or_default();
    grant_line(&Name::from_lossy(program).replace('.', "-"), words)
}

fn grant_line(name: &str, words: &[String]) -> String {
    format!("exec.{name} = [{}]", words.iter().map(|word| text::quoted(word)).collect::<Vec<_>>().join(", "))
}
