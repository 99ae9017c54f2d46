//! What a hook's new version changes.

use super::cautions::cautions;
use super::grants::allows;
use super::layout::{field, warnings};
use super::summary::{limits, on_failure, when};
use crate::model::Hook;

pub struct Difference {
    pub text: String,
    /// Whether it may do more, or runs at other times, under other limits or with another outcome of a failure.
    pub needs_consent: bool,
}

pub fn difference(old: &Hook, new: &Hook) -> Difference {
    let changed = |label, words: &dyn Fn(&Hook) -> String| {
        let (old, new) = (words(old), words(new));
        field(label, (old != new).then(|| format!("{new} (before: {old})")))
    };
    let asks = [
        changed("Runs", &when),
        changed("Failure", &|hook| on_failure(hook.on_error).into()),
        changed("Limits", &|hook| limits(&hook.limits).unwrap_or("the defaults".into())),
        field("May now", gained(old, new)),
    ]
    .concat();
    let dropped = field("Gives up", gained(new, old));
    let cautions = warnings(beyond(cautions(&new.grants), cautions(&old.grants)));
    Difference { needs_consent: !asks.is_empty(), text: asks + &dropped + &cautions }
}

/// What `new` may do and `old` may not.
pub fn gained(old: &Hook, new: &Hook) -> Vec<String> {
    beyond(allows(&new.grants), allows(&old.grants))
}

fn beyond(lines: Vec<String>, others: Vec<String>) -> Vec<String> {
    lines.into_iter().filter(|line| !others.contains(line)).collect()
}
