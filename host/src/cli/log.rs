use std::io::{self, BufWriter, Write};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use clap::Args;

use super::terminal::{self, BAD, BOLD, DIM, GOOD, WARN, outside};
use crate::model::Mode;
use crate::model::text::inert_json;
use crate::store::Folders;
use crate::store::log::{Damage, Decision, Log, Query, Reader, Record, Tally};

const FOLLOW_PAUSE: Duration = Duration::from_millis(200);
const NOTHING: &str = "Nothing is logged that matches. A pass is never logged.";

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
    #[arg(long, value_name = "TIME", value_parser = time_ago)]
    since: Option<SystemTime>,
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

fn time_ago(text: &str) -> Result<SystemTime, &'static str> {
    let ago = humantime::parse_duration(text).map_err(|_| "write a number and a unit, as in 30m, 12h or 7d")?;
    Ok(SystemTime::now().checked_sub(ago).unwrap_or(SystemTime::UNIX_EPOCH))
}

impl ShowLog {
    pub fn execute(self) -> Result<()> {
        let reader = Log::of(&Folders::of_this_user()?).reader()?;
        let mut damage = Damage::default();
        if self.summary {
            self.summarise(reader, &mut damage)?
        } else {
            self.list(reader, &mut damage)?
        }
        if damage.lines > 0 {
            terminal::warning(format_args!("{} damaged lines of the log were skipped", damage.lines));
        }
        Ok(())
    }

    fn list(&self, mut reader: Reader, damage: &mut Damage) -> Result<()> {
        let mut wanted = |line: &[u8]| self.query().record(line, damage);
        let mut recent = Vec::new();
        if let Some(last) = self.last.or((!self.json).then_some(50)) {
            reader.read_back(|line| {
                recent.extend(wanted(line));
                recent.len() <= last
            })?;
            if !self.json && recent.len() > last {
                terminal::say(format_args!("{DIM}There are earlier ones; --last N shows more{DIM:#}"));
            } else if !self.json && recent.is_empty() && !self.follow {
                terminal::say(NOTHING);
            }
            recent.truncate(last);
        }
        let mut out = BufWriter::new(anstream::stdout());
        if !terminal::is_printed(recent.iter().rev().try_for_each(|record| self.print(record, &mut out))) {
            return Ok(());
        }
        loop {
            if let Some(line) = reader.next_line()? {
                if let Some(record) = wanted(line)
                    && !terminal::is_printed(self.print(&record, &mut out))
                {
                    return Ok(());
                }
            } else if terminal::is_printed(out.flush()) && self.follow {
                std::thread::sleep(FOLLOW_PAUSE);
            } else {
                return Ok(());
            }
        }
    }

    fn query(&self) -> Query<'_> {
        Query {
            hooks: &self.hooks,
            decisions: &self.decisions,
            session: self.session.as_deref(),
            since: self.since,
            would_block: self.would_block,
        }
    }

    fn print(&self, record: &Record, out: &mut impl Write) -> io::Result<()> {
        let text = if self.json { inert_json(&serde_json::to_string(record)?) } else { describe(record) };
        out.write_all((text + "\n").as_bytes())
    }

    fn summarise(&self, reader: Reader, damage: &mut Damage) -> Result<()> {
        let tallies = self.query().tally(reader, damage)?;
        if self.json {
            return terminal::say_json(&tallies);
        }
        let width = tallies.iter().map(|tally| tally.hook.chars().count()).max();
        for Tally { hook, mode, decisions, blocks } in &tallies {
            let counts: Vec<_> = decisions.iter().map(|(decision, count)| format!("{decision} {count}")).collect();
            let blocked = if *mode == Mode::Monitor { "would have blocked" } else { "blocked" };
            let hook = format!("{:1$}", one_line(hook), width.unwrap_or_default());
            terminal::say(format_args!("{BOLD}{hook}{BOLD:#}  {blocked} {blocks}  {DIM}{}{DIM:#}", counts.join(", ")));
        }
        if tallies.is_empty() {
            terminal::say(NOTHING);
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
