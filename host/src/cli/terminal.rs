//! Printing for a person. Colour appears only on a terminal, and outside text never acts on it.

use std::fmt::Display;
use std::io::Write;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use serde::Serialize;

use crate::hook::text;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// Prints a line. A reader that has gone, as `head` does, is no error.
pub fn say(line: impl Display) {
    let _ = writeln!(anstream::stdout(), "{line}");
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
