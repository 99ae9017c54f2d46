//! The checks on what a plugin puts in a placeholder.

use std::path::Path;

use crate::capability::{Error, HostState};
use crate::model::{Filled, Refused, text};

impl HostState {
    /// The argument that a filled word makes. A relative path starts in `folder`, as it would for the program.
    pub(super) fn checked_argument(&mut self, program: &str, filled: &Filled, folder: &Path) -> Result<String, Error> {
        let Filled { word, value: given } = filled;
        let Some(placeholder) = &word.placeholder else { return Ok(word.before.clone()) };
        let value =
            if word.takes_files() { self.readable_file(&folder.join(given).to_string_lossy())? } else { given.clone() };
        let argument = [&word.before, &value, &word.after].map(String::as_str).concat();
        if chooses_option(&word.before, &value, &argument) {
            let target = format!("`{program}` with {} as {placeholder}", text::quoted(given));
            return Err(self.refuse(Refused::Exec, target, "a placeholder cannot become an option"));
        }
        Ok(argument)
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
