//! Plugins named on the command line, with the flags that stand in for their config.

use anyhow::{Context, Result, anyhow};
use clap::Args;
use toml::{Table, Value};

use crate::config::Entry;
use crate::engine::Selection;
use crate::model::{Grants, Limits, Size, Time, text};

/// The grants that are lists, to which each flag adds.
const LISTS: [&str; 5] = ["read", "write", "http", "env", "powers"];

/// What the plugins that are named on the command line get.
#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct Flags {
    /// Grant something, as in `read=.`, `state`, `powers=context` or `exec.status='git status'`
    #[arg(long, value_name = "KEY[=VALUE]")]
    grant: Vec<String>,
    /// Set one of the plugin's own settings; the value is TOML, as in `'tools=["Bash"]'`, or else text
    #[arg(long, value_name = "KEY=VALUE")]
    config: Vec<String>,
    /// Limit the fuel, about one unit an instruction
    #[arg(long, value_name = "N")]
    fuel: Option<u64>,
    /// Limit the wall time, as in 2s
    #[arg(long)]
    time: Option<Time>,
    /// Limit the memory, as in 64MiB
    #[arg(long, value_name = "SIZE")]
    memory: Option<Size>,
}

impl Flags {
    /// The config entry that these flags stand for.
    pub fn entry(&self) -> Result<Entry> {
        let limits = Limits { fuel: self.fuel, time: self.time, memory: self.memory, ..Limits::default() };
        Ok(Entry { grant: parse_grants(&self.grant)?, config: parse_config(&self.config)?, limits, ..Entry::default() })
    }

    /// Which hooks run if these flags come with the `named` plugins.
    pub fn selection(&self, named: &[String]) -> Selection {
        if named.is_empty() && *self == Self::default() {
            return Selection::Configured;
        }
        if named.is_empty() {
            return Selection::Invalid("grants, config and limits on the command line need a PLUGIN there too".into());
        }
        match self.entry() {
            Ok(entry) => Selection::Named { plugins: named.into(), entry: entry.into() },
            Err(error) => Selection::Invalid(format!("{error:#}")),
        }
    }
}

/// Builds the table that a config file would have, so that both are checked by the same code.
pub fn parse_grants(flags: &[String]) -> Result<Grants> {
    let mut table = Table::new();
    for flag in flags {
        let (key, value) = flag.split_once('=').map_or((flag.as_str(), None), |(key, value)| (key, Some(value)));
        if LISTS.contains(&key) {
            let items = list_items(key, value.with_context(|| format!("--grant {key} needs a value: {key}=…"))?);
            if let Value::Array(list) = table.entry(key).or_insert(Value::Array(Vec::new())) {
                list.extend(items);
            }
            continue;
        }
        let value = match value {
            None => true.into(),
            Some(line) if key.starts_with("exec.") && !line.starts_with('[') => {
                shlex::split(line).with_context(|| format!("--grant {key} has an open quote"))?.into()
            }
            Some(value) => parse_value(value),
        };
        set(&mut table, key, value)?;
    }
    table.try_into().map_err(|error: toml::de::Error| anyhow!("--grant: {}", text::with_suggestion(error.message())))
}

/// A TOML list, names between commas, or one path or URL.
fn list_items(key: &str, text: &str) -> Vec<Value> {
    match parse_value(text) {
        Value::Array(items) => items,
        _ if key == "env" || key == "powers" => text.split(',').map(Value::from).collect(),
        _ => vec![text.into()],
    }
}

pub fn parse_config(flags: &[String]) -> Result<Table> {
    let mut table = Table::new();
    for flag in flags {
        let (key, value) = flag.split_once('=').with_context(|| format!("--config {flag} needs a value: {flag}=…"))?;
        set(&mut table, key, parse_value(value))?;
    }
    Ok(table)
}

fn parse_value(text: &str) -> Value {
    text.parse().unwrap_or_else(|_| text.into())
}

/// Sets a key whose first dot leads into a table. The rest is one name, as a rule's id with dots in it is.
fn set(table: &mut Table, key: &str, value: Value) -> Result<()> {
    let Some((outer, inner)) = key.split_once('.') else {
        table.insert(key.into(), value);
        return Ok(());
    };
    let nested = table.entry(outer).or_insert(Table::new().into()).as_table_mut();
    nested.with_context(|| format!("`{outer}` is given both as a value and as a table"))?.insert(inner.into(), value);
    Ok(())
}
