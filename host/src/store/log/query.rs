//! Picks and counts the log's records.

use std::borrow::Cow;
use std::time::SystemTime;

use anyhow::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Damage, Decision, Reader, Record};
use crate::model::Mode;

/// Which records are wanted. What is empty or `None` rules nothing out.
pub struct Query<'a> {
    pub hooks: &'a [String],
    pub decisions: &'a [Decision],
    /// The start of a session's id.
    pub session: Option<&'a str>,
    pub since: Option<SystemTime>,
    /// Only what hooks in monitor mode would have blocked.
    pub would_block: bool,
}

/// As much of a [`Record`] as it takes to pick and count it, which is far quicker to read.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Outline<'a> {
    #[serde(borrow)]
    time: Cow<'a, str>,
    #[serde(borrow)]
    hook: Cow<'a, str>,
    #[serde(borrow)]
    session: Cow<'a, str>,
    decision: Decision,
    mode: Mode,
    blocks: bool,
}

/// What one hook has decided in one mode.
#[derive(Default, Serialize)]
pub struct Tally {
    pub hook: String,
    pub mode: Mode,
    pub decisions: IndexMap<Decision, u64>,
    /// How often it has blocked, or in monitor mode would have.
    pub blocks: u64,
}

impl Query<'_> {
    /// The record in `line`, if it is wanted.
    pub fn record(&self, line: &[u8], damage: &mut Damage) -> Option<Record> {
        self.outline(line, damage)?;
        damage.parse(line)
    }

    /// Counts the wanted records, by the hook's name.
    pub fn tally(&self, mut reader: Reader, damage: &mut Damage) -> Result<Vec<Tally>> {
        let mut tallies = IndexMap::<_, Tally>::new();
        while let Some(line) = reader.next_line()? {
            let Some(Outline { hook, mode, decision, blocks, .. }) = self.outline(line, damage) else { continue };
            let new = || Tally { hook: hook.to_string(), mode, ..Tally::default() };
            let tally = tallies.entry((hook.to_string(), mode == Mode::Monitor)).or_insert_with(new);
            *tally.decisions.entry(decision).or_default() += 1;
            tally.blocks += u64::from(blocks);
        }
        tallies.sort_keys();
        Ok(tallies.into_values().collect())
    }

    fn outline<'a>(&self, line: &'a [u8], damage: &mut Damage) -> Option<Outline<'a>> {
        damage.parse(line).filter(|it: &Outline| {
            (self.hooks.is_empty() || self.hooks.iter().any(|hook| *hook == it.hook))
                && (self.decisions.is_empty() || self.decisions.contains(&it.decision))
                && self.session.is_none_or(|session| it.session.starts_with(session))
                && self.since.is_none_or(|since| humantime::parse_rfc3339(&it.time).is_ok_and(|time| time >= since))
                && (!self.would_block || it.blocks && it.mode == Mode::Monitor)
        })
    }
}
