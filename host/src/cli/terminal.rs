//! Printing for a person. Colour appears only on a terminal, and outside text never acts on it.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;

use anstyle::{AnsiColor, Style};
use anyhow::{Result, anyhow};
use serde::Serialize;

use crate::model::text;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// The first error in printing. A command still finishes its work, and then fails.
static LOST_OUTPUT: OnceLock<io::Error> = OnceLock::new();

pub fn say(line: impl Display) {
    is_printed(writeln!(anstream::stdout(), "{line}"));
}

/// Takes the result of writing to stdout. A reader that has gone, as `head` does, is no error; a full disk is.
pub fn is_printed(written: io::Result<()>) -> bool {
    let Err(error) = written else { return true };
    if error.kind() != io::ErrorKind::BrokenPipe {
        let _ = LOST_OUTPUT.set(error);
    }
    false
}

pub fn ensure_all_printed() -> Result<()> {
    LOST_OUTPUT.get().map_or(Ok(()), |error| Err(anyhow!("cannot write the output: {error}")))
}

pub fn say_json(value: &impl Serialize) -> Result<()> {
    say(text::inert_json(&serde_json::to_string_pretty(value)?));
    Ok(())
}

/// Text that we did not write, made safe for [`say`].
pub fn outside(text: impl Display) -> String {
    text::clean(&text.to_string(), usize::MAX)
}

pub fn warning(message: impl Display) {
    let _ = writeln!(anstream::stderr(), "{WARN}warning:{WARN:#} {}", outside(message));
}

pub fn error(error: &anyhow::Error) {
    let _ = writeln!(anstream::stderr(), "{BAD}error:{BAD:#} {}", outside(format_args!("{error:#}")));
}
