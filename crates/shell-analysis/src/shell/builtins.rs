//! Functions, and the commands that change the shell itself.

use super::expand::BREAK;
use super::state::{FunctionCall, Shell};
use crate::access::Action;
use crate::options::Arguments;
use crate::programs;
use crate::text::{Text, UNKNOWN};

impl Shell<'_> {
    /// Runs `name` if the shell itself would.
    pub(super) fn builtin(&mut self, name: &str, args: &[String], input: &Text) -> Option<Text> {
        let operands = |valued| Arguments::split(args, &[valued]).operands;
        match name {
            "pushd" => {
                let stack = [&self.variables.cwd(), BREAK, &self.variables.get("DIRSTACK")].concat();
                if self.spend(0, stack.len()) {
                    self.variables.set("DIRSTACK", &stack);
                }
                return self.builtin("cd", args, input);
            }
            "cd" => match operands("").first() {
                None => self.change_folder(&self.variables.get("HOME")),
                Some(&"-") => self.change_folder(&self.variables.get("OLDPWD")),
                Some(folder) => self.change_folder(folder),
            },
            "popd" => {
                let stack = self.variables.get("DIRSTACK");
                if let Some((folder, rest)) = stack.split_once(BREAK)
                    && self.spend(0, stack.len())
                {
                    self.variables.set("DIRSTACK", rest);
                    self.change_folder(folder);
                }
            }
            "printf"
                if let [option, name, rest @ ..] = args
                    && option == "-v" =>
            {
                self.variables.set(name, &programs::printf(rest));
            }
            "unset" => {
                for name in operands("") {
                    self.variables.withhold(name);
                    self.variables.set(name, "");
                }
            }
            "alias" => {
                let definitions = args.iter().filter_map(|arg| arg.split_once('='));
                self.aliases.extend(definitions.map(|(name, line)| (name.into(), line.into())));
            }
            "unalias" => args.iter().for_each(|name| _ = self.aliases.remove(name)),
            "set" if args.first().is_some_and(|first| first == "--") => self.set_parameters(&args[1..]),
            "shift" => {
                let parameters = self.variables.get("@");
                self.spend(0, parameters.len());
                self.set_parameters(&parameters.split(BREAK).skip(1).map(String::from).collect::<Vec<_>>());
            }
            // A loop's body is followed once, so the variable holds every line, as an array would.
            "read" | "mapfile" | "readarray" => {
                let names = operands("-d|-n|-N|-p|-u");
                let is_whole = names.len() == 1 && self.spend(0, input.len());
                let lines = if is_whole { input.trim_end().replace('\n', BREAK) } else { UNKNOWN.into() };
                names.iter().for_each(|name| self.variables.set(name, &lines));
            }
            "command" if args.first().is_some_and(|first| first == "-v" || first == "-V") => {
                return Some(["/usr/bin/", args.last()?].concat().into());
            }
            "trap" => self.traps.extend(args.first().cloned()),
            "eval" => return Some(self.source(&args.join(" "), input)),
            "source" | "." => {
                let file = args.first()?;
                self.touch(Action::Read, file);
                let script = if file == "/dev/stdin" { Text::clone(input) } else { self.content(file) };
                return Some(self.source(&script, &UNKNOWN.into()));
            }
            _ => return self.call(name, args, input),
        }
        Some(Text::default())
    }

    pub(super) fn change_folder(&mut self, folder: &str) {
        let (old, new) = (self.variables.cwd(), self.resolve(folder));
        self.variables.set("OLDPWD", &old);
        self.variables.set("PWD", &new);
    }

    pub(super) fn set_parameters(&mut self, args: &[String]) {
        self.variables.set("@", &args.join(BREAK));
        for (index, name) in ["1", "2", "3", "4"].into_iter().enumerate() {
            self.variables.set(name, args.get(index).map_or("", String::as_str));
        }
    }

    fn call(&mut self, name: &str, args: &[String], input: &Text) -> Option<Text> {
        let body = self.functions.get(name)?.clone();
        if let Some(running) = self.calls.iter().find(|call| call.name == name) {
            self.analysis.forks_forever |= args.is_empty() && self.context.forks > running.forks;
            // A function that names itself may mean the program, through `command`.
            return None;
        }
        let outer = self.variables.get("@");
        self.spend(0, outer.len());
        self.calls.push(FunctionCall { name: name.into(), forks: self.context.forks });
        self.set_parameters(args);
        let output = self.command(&body, input);
        self.set_parameters(&outer.split(BREAK).map(String::from).collect::<Vec<_>>());
        self.calls.pop();
        Some(output)
    }
}
