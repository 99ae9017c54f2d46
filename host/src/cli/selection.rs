//! Plugins named on the command line, with the flags that stand in for their config.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use toml::{Table, Value};

use crate::config::Entry;
use crate::model::{Grants, Hook, Layer, Limits, Name, Size, Source, Time, text};
use crate::plugin::Plugins;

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

    pub fn hooks(&self, named: &[String], plugins: &Plugins) -> Result<Vec<Hook>> {
        if named.is_empty() {
            ensure!(*self == Self::default(), "grants, config and limits on the command line need a PLUGIN there too");
            return Ok(Vec::new());
        }
        let entry = self.entry()?;
        let cwd = std::env::current_dir().unwrap_or_default();
        let hook = |written: &String| {
            let source = Source::parse(written, &cwd, &plugins.folders.home);
            let origin = source.to_string();
            let stem = Path::new(origin.trim_start_matches("builtin:")).file_stem().unwrap_or_default();
            let name = Name::from_lossy(&stem.to_string_lossy());
            Hook { origin, ..entry.clone().into_hook(name, Layer::CommandLine, source, plugins) }
        };
        Ok(named.iter().map(hook).collect())
    }
}

/// Builds the table that a config file would have, so that both are checked by the same code.
pub fn parse_grants(flags: &[String]) -> Result<Grants> {
    let mut table = Table::new();
    for flag in flags {
        let (key, value) = flag.split_once('=').map_or((flag.as_str(), None), |(key, value)| (key, Some(value)));
        let items = match (key, value.zip(value.map(parse_value))) {
            ("read" | "write" | "http" | "env" | "powers", Some((_, Value::Array(items)))) => items,
            ("env" | "powers", Some((names, _))) => names.split(',').map(Value::from).collect(),
            ("read" | "write" | "http", Some((item, _))) => vec![item.into()],
            ("read" | "write" | "http" | "env" | "powers", None) => bail!("--grant {key} needs a value: {key}=…"),
            (_, Some((line, _))) if key.starts_with("exec.") && !line.starts_with('[') => {
                set(
                    &mut table,
                    key,
                    shlex::split(line).with_context(|| format!("--grant {key} has an open quote"))?.into(),
                )?;
                continue;
            }
            _ => {
                set(&mut table, key, value.map_or(true.into(), parse_value))?;
                continue;
            }
        };
        if let Value::Array(list) = table.entry(key).or_insert(Value::Array(Vec::new())) {
            list.extend(items);
        }
    }
    table.try_into().map_err(|error: toml::de::Error| anyhow!("--grant: {}", text::with_suggestion(error.message())))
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
