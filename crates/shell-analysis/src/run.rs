//! One program that a command line would run.

use std::rc::Rc;

use crate::text::any_matches;
use crate::{flags, git, path, pattern};

/// The names and values of the variables that the line itself gives to a program, oldest first.
pub type Environment = Rc<Vec<(Rc<str>, Rc<str>)>>;

/// Programs, and their own options with which they only say what they would do. Others may ignore these.
const REHEARSALS: [(&str, &str); 6] = [
    ("*", "--help|--dry-run|--dry-run=true|--dry-run=client|--dry-run=server"),
    ("aws", "--dryrun|--generate-cli-skeleton|--generate-cli-skeleton=*"),
    ("az|azd", "--what-if|--dryrun"),
    ("pulumi", "--preview-only"),
    ("artisan|sail", "--pretend"),
    ("terraform|tofu|terragrunt|vault|goose|migrate|flyway", "-help"),
];
/// To these `-h` means "halt", or is no option at all.
const WITHOUT_SHORT_HELP: &str = "shutdown|halt|poweroff|reboot|killall5";

/// A program and its arguments, once wrappers such as `sudo` are taken off.
#[derive(Debug)]
pub struct Run {
    /// The program's name, without its folder.
    pub program: String,
    pub args: Vec<String>,
    pub environment: Environment,
    pub cwd: Rc<str>,
    pub input: Rc<str>,
    /// Its output goes to a pipe, a file or a substitution, and not to the agent.
    pub is_captured: bool,
}

impl Run {
    /// See [`crate::Pattern`].
    pub fn matches(&self, pattern: &str) -> bool {
        pattern::strip(pattern, &self.program, &self.args).is_some()
    }

    /// Whether it only prints help, or says what it would do.
    pub fn is_rehearsal(&self) -> bool {
        let args = flags::before_operands(&self.program, &self.args);
        let is_taken_back = args.contains(&"--no-dry-run") || args.windows(2).any(|it| it == ["--dry-run", "false"]);
        let has_option = |(programs, options): &(&str, &str)| {
            any_matches(programs, &self.program) && args.iter().any(|arg| any_matches(options, arg))
        };
        match (self.program.as_str(), args.as_slice()) {
            // The shell's own `kill` sends its signal before it reads the rest.
            ("kill", _) => false,
            // To any other program `help` may be a branch or a database.
            ("aws", [_, _, "help"]) => true,
            (program, [.., "-h"]) if !any_matches(WITHOUT_SHORT_HELP, program) => true,
            _ => !is_taken_back && REHEARSALS.iter().any(has_option),
        }
    }

    /// The folder that it works in, which `git -C` changes.
    pub fn folder(&self) -> String {
        path::resolve(&self.cwd, &git::folder(&self.program, &self.args).unwrap_or_default())
    }

    /// git's own options, and the arguments from the subcommand on. Any other program has only the latter.
    pub fn split_at_subcommand(&self) -> (&[String], &[String]) {
        git::split(&self.program, &self.args)
    }
}
