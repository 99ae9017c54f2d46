use std::collections::VecDeque;
use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use clap::Args;
use indexmap::IndexMap;
use serde::Serialize;

use super::terminal::{self, BAD, BOLD, DIM, GOOD, WARN, outside};
use crate::hook::text::inert_json;
use crate::hook::{Mode, Time};
use crate::store::Folders;
use crate::store::log::{Decision, Log, Record};

const FOLLOW_PAUSE: Duration = Duration::from_millis(200);

/// Show what the hooks decided
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ShowLog {
    /// Only this hook's lines; hookcell's own failures are under `hookcell`
    #[arg(long = "hook", value_name = "NAME")]
    hooks: Vec<String>,
    /// Only these decisions
    #[arg(long = "decision", value_name = "KIND", value_delimiter = ',')]
    decisions: Vec<Decision>,
    /// Only the session whose id starts so
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only the last 30m, 12h or 7d
    #[arg(long, value_name = "TIME")]
    since: Option<Time>,
    /// Only what hooks in monitor mode would have blocked
    #[arg(long)]
    would_block: bool,
    /// Only the last N [default: 50, or all with --json]
    #[arg(long, short = 'n', value_name = "N")]
    last: Option<usize>,
    /// Go on printing new lines
    #[arg(long, short)]
    follow: bool,
    /// Count each hook's decisions
    #[arg(long, conflicts_with_all = ["follow", "last"])]
    summary: bool,
    /// Print JSON: an object a line, or with --summary one list
    #[arg(long)]
    json: bool,
}

const EXAMPLES: &str = "\
Examples:
  hookcell log --decision deny,ask --since 1d
  hookcell log --would-block --hook new-guard    Is it ready to enforce?
  hookcell log --summary
  hookcell log --follow --json";

#[derive(Default, Serialize)]
struct Tally {
    hook: String,
    mode: Mode,
    decisions: IndexMap<Decision, u64>,
    /// In monitor mode, how often it would have.
    blocks: u64,
}

impl ShowLog {
    pub fn execute(self) -> Result<()> {
        let since = self.since.and_then(|since| SystemTime::now().checked_sub(since.0));
        let mut reader = Log::of(&Folders::of_this_user()?).reader()?;
        let mut next = || reader.by_ref().find(|it| it.as_ref().map_or(true, |it| self.wants(it, since))).transpose();
        if self.summary {
            return self.summarise(next);
        }
        let last = self.last.unwrap_or(if self.json { usize::MAX } else { 50 });
        let (mut recent, mut left_out) = (VecDeque::new(), 0);
        while let Some(record) = next()? {
            recent.push_back(record);
            left_out += recent.drain(..recent.len().saturating_sub(last)).count();
        }
        if !self.json && left_out > 0 {
            terminal::say(format_args!("{DIM}{left_out} earlier; --last N shows more{DIM:#}"));
        } else if !self.json && recent.is_empty() && !self.follow {
            terminal::say("Nothing is logged that matches. A pass is never logged.");
        }
        // A reader that has gone, as `head` does, ends the following.
        while recent.drain(..).all(|record| self.print(&record).is_ok()) && self.follow {
            match next()? {
                Some(record) => recent.push_back(record),
                None => std::thread::sleep(FOLLOW_PAUSE),
            }
        }
        if reader.damaged > 0 {
            terminal::warning(format_args!("{} damaged lines of the log were skipped", reader.damaged));
        }
        Ok(())
    }

    fn wants(&self, record: &Record, since: Option<SystemTime>) -> bool {
        (self.hooks.is_empty() || self.hooks.contains(&record.hook))
            && (self.decisions.is_empty() || self.decisions.contains(&record.decision))
            && self.session.as_ref().is_none_or(|session| record.session.starts_with(session))
            && since.is_none_or(|since| humantime::parse_rfc3339(&record.time).is_ok_and(|time| time >= since))
            && (!self.would_block || record.blocks && record.mode == Mode::Monitor)
    }

    fn print(&self, record: &Record) -> io::Result<()> {
        let text = if self.json { inert_json(&serde_json::to_string(record)?) } else { describe(record) };
        writeln!(anstream::stdout(), "{text}")
    }

    fn summarise(&self, mut next: impl FnMut() -> Result<Option<Record>>) -> Result<()> {
        let mut tallies = IndexMap::<_, Tally>::new();
        while let Some(Record { hook, mode, decision, blocks, .. }) = next()? {
            let key = (hook.clone(), mode == Mode::Monitor);
            let tally = tallies.entry(key).or_insert(Tally { hook, mode, ..Tally::default() });
            *tally.decisions.entry(decision).or_default() += 1;
            tally.blocks += u64::from(blocks);
        }
        tallies.sort_keys();
        if self.json {
            return terminal::say_json(&tallies.values().collect::<Vec<_>>());
        }
        let width = tallies.values().map(|tally| tally.hook.chars().count()).max();
        for Tally { hook, mode, decisions, blocks } in tallies.values() {
            let counts: Vec<_> = decisions.iter().map(|(decision, count)| format!("{decision} {count}")).collect();
            let blocked = if *mode == Mode::Monitor { "would have blocked" } else { "blocked" };
            let hook = format!("{:1$}", one_line(hook), width.unwrap_or_default());
            terminal::say(format_args!("{BOLD}{hook}{BOLD:#}  {blocked} {blocks}  {DIM}{}{DIM:#}", counts.join(", ")));
        }
        if tallies.is_empty() {
            terminal::say("Nothing is logged that matches. A pass is never logged.");
        }
        Ok(())
    }
}

fn describe(record: &Record) -> String {
    let style = match record.decision {
        Decision::Deny | Decision::Failure | Decision::Halt => BAD,
        Decision::Approve | Decision::Rewrite => GOOD,
        _ => WARN,
    };
    let aside = match (record.mode, record.blocks) {
        (Mode::Monitor, true) => " (would have blocked)",
        (Mode::Monitor, false) => " (only monitored)",
        _ if record.background => " (in the background)",
        (_, true) if record.decision == Decision::Failure => " (blocked)",
        _ => "",
    };
    let local =
        |time: jiff::Timestamp| time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %T").to_string();
    let time = record.time.parse().map(local).unwrap_or_default();
    let action = one_line(&format!(
        "{} {}",
        record.tool.as_ref().unwrap_or(&record.event),
        record.subject.as_deref().unwrap_or_default()
    ));
    let (decision, hook) = (record.decision, one_line(&record.hook));
    let reason = outside(&record.reason).replace('\n', "\n    ");
    format!("{DIM}{time}{DIM:#}  {style}{decision}{style:#}{aside}  {BOLD}{hook}{BOLD:#}  {action}\n    {reason}")
}

/// A line break in a command must not start what looks like another record.
fn one_line(text: &str) -> String {
    outside(text).replace('\n', "⏎")
}
