//! Asking a person for a yes.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};
use clap::Args;

use super::terminal::BOLD;

#[derive(Args, Clone, Copy)]
pub struct Consent {
    /// Agree without being asked
    #[arg(long, short)]
    pub yes: bool,
}

impl Consent {
    /// Fails on anything but a yes. Piped input is no answer: nobody has read the question.
    pub fn ask(self, question: &str) -> Result<()> {
        if self.yes {
            return Ok(());
        }
        ensure!(io::stdin().is_terminal(), "there is no terminal to ask on, so nothing was changed; agree with --yes");
        write!(anstream::stderr(), "{BOLD}{question}{BOLD:#} [y/N] ")?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), "declined, so nothing was changed");
        Ok(())
    }
}
