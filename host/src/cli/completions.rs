use clap::{Args, Command};
use clap_complete::Shell;

use super::terminal;

/// Print a shell's completion script
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Completions {
    shell: Shell,
}

const EXAMPLES: &str = "\
Examples:
  source <(hookcell completions bash)    In ~/.bashrc; with zsh, in ~/.zshrc after compinit
  hookcell completions fish > ~/.config/fish/completions/hookcell.fish";

impl Completions {
    pub fn execute(self, mut hookcell: Command) {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut hookcell, "hookcell", &mut script);
        terminal::say(String::from_utf8_lossy(&script).trim_end());
    }
}
