use std::path::Path;

use anyhow::{Result, bail};
use clap::Args;

use super::list;
use crate::cli::{describe, terminal};
use crate::model::{Hook, Name, text};
use crate::setup;
use crate::store::Installation;

/// Show in plain words what a plugin asks for, or what a configured hook may do
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Inspect {
    /// `builtin:NAME`, a file, `oci://REGISTRY/NAME:TAG`, `https://…`, or a hook's name
    source: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

const EXAMPLES: &str = "\
Examples:
  hookcell inspect builtin:lint
  hookcell inspect oci://registry.example.com/hooks/lint:1.2 --json
  hookcell inspect command-guard";

impl Inspect {
    pub fn execute(self) -> Result<()> {
        let installation = Installation::open()?;
        let hook = match self.configured(&installation)? {
            Some(hook) => hook,
            None => setup::inspect_source(&installation, &self.source)?,
        };
        if self.json {
            return terminal::say_json(&describe::json(&hook));
        }
        terminal::say(describe::hook(&hook));
        Ok(())
    }

    /// The hook of that name in the highest layer, unless a file is meant.
    fn configured(&self, installation: &Installation) -> Result<Option<Hook>> {
        let Ok(name) = Name::try_from(self.source.clone()) else { return Ok(None) };
        if Path::new(&*name).exists() {
            return Ok(None);
        }
        let hooks = list::configured(installation)?;
        if let Some(hook) = hooks.iter().find(|hook| hook.name == name) {
            return Ok(Some(hook.clone()));
        }
        match text::closest(&name, hooks.iter().map(|hook| &*hook.name)) {
            Some(likely) => bail!("there is no hook or file `{name}`; did you mean `{likely}`?"),
            None => Ok(None),
        }
    }
}
