//! The pieces that descriptions are made of.

use crate::cli::terminal::{DIM, WARN};
use crate::model::text;

const MAX_DESCRIPTION_BYTES: usize = 400;

/// A value that decides something, whole and on one line: what would not show is written as an escape.
pub fn shown(value: &str) -> String {
    value.chars().map(|c| if "\"'\\".contains(c) { c.into() } else { c.escape_debug().to_string() }).collect()
}

/// Someone's sentence, on one line of a bounded length.
pub fn prose(sentence: &str) -> String {
    text::clean(sentence, MAX_DESCRIPTION_BYTES).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Lines beside a label, or nothing if there are none.
pub fn field(label: &str, lines: impl IntoIterator<Item = String>) -> String {
    let labels = [label].into_iter().chain(std::iter::repeat(""));
    labels.zip(lines).map(|(label, line)| format!("  {DIM}{label:<9}{DIM:#}{line}\n")).collect()
}

pub fn warnings(cautions: Vec<String>) -> String {
    cautions.iter().map(|caution| format!("  {WARN}Caution{WARN:#}  {caution}\n")).collect()
}
