use anyhow::Result;
use clap::Args;
use serde_json::json;

use crate::cli::describe::{self, prose, shown};
use crate::cli::terminal::{self, BAD, BOLD, DIM};
use crate::config::Layers;
use crate::model::{Hook, Mode};
use crate::plugin::{self, bundled};
use crate::store::Installation;

/// List the hooks that apply here
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct List {
    /// List the plugins inside hookcell instead
    #[arg(long)]
    builtin: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

const EXAMPLES: &str = "\
Examples:
  hookcell list
  hookcell list --builtin    What `hookcell add builtin:NAME` offers";

impl List {
    pub fn execute(self) -> Result<()> {
        if self.builtin {
            return self.builtins();
        }
        let hooks = configured(&Installation::open()?)?;
        if self.json {
            return terminal::say_json(&hooks.iter().map(describe::json).collect::<Vec<_>>());
        }
        table(["HOOK", "LAYER", "MODE", "PLUGIN", "GRANTS", "RUNS"], hooks.iter().map(row).collect());
        for hook in hooks.iter().filter(|hook| hook.mode != Mode::Off) {
            if let Err(cause) = &hook.plugin {
                terminal::say(format_args!("{BAD}{} cannot run:{BAD:#} {}", hook.name, prose(&cause.to_string())));
            }
        }
        Ok(())
    }

    fn builtins(&self) -> Result<()> {
        let mut manifests = Vec::new();
        for builtin in bundled::ALL {
            manifests.extend(plugin::describe(builtin.digest(), builtin.manifest)?.manifest);
        }
        if self.json {
            return terminal::say_json(&manifests);
        }
        let rows = manifests.iter().map(|it| [format!("builtin:{}", it.name), it.description.clone()]);
        table(["PLUGIN", "JOB"], rows.collect());
        Ok(())
    }
}

/// The hooks of every layer, for the current folder. It warns if a project's file says otherwise.
pub fn configured(installation: &Installation) -> Result<Vec<Hook>> {
    let layers = Layers::here(&installation.plugins())?;
    if let Some(drift) = &layers.drift {
        terminal::warning(format_args!("{}. {}.", drift.describe(), drift.remedy()));
    }
    Ok(layers.hooks)
}

fn row(hook: &Hook) -> [String; 6] {
    let grants = json!(hook.grants);
    let kinds: Vec<_> = grants.as_object().into_iter().flatten().map(|(kind, _)| kind.as_str()).collect();
    [
        hook.name.to_string(),
        hook.layer.to_string(),
        json!(hook.mode).as_str().unwrap_or_default().into(),
        shown(&hook.source.to_string()),
        if kinds.is_empty() { "none".into() } else { kinds.join(",") },
        describe::when(hook),
    ]
}

fn table<const N: usize>(header: [&str; N], rows: Vec<[String; N]>) {
    let header = header.map(String::from);
    let width = |column: usize| rows.iter().chain([&header]).map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or_default());
    let padded = |row: &[String; N], column: usize| format!("{:1$}  ", row[column], widths[column]);
    let rest = |row: &[String; N]| (1..N).map(|column| padded(row, column)).collect::<String>();
    terminal::say(format_args!("{DIM}{}{}{DIM:#}", padded(&header, 0), rest(&header).trim_end()));
    for row in &rows {
        terminal::say(format_args!("{BOLD}{}{BOLD:#}{}", padded(row, 0), rest(row).trim_end()));
    }
}
