use std::path::Path;

use anyhow::{Result, bail};
use clap::Args;

use super::list;
use crate::cli::{describe, terminal};
use crate::config::{Entry, proposal};
use crate::model::{Hook, Layer, Name, text};
use crate::plugin::Candidate;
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
            None => {
                let candidate = Candidate::obtain(&super::source(&installation, &self.source)?)?;
                let entry: Entry = proposal::asked(candidate.plugin.manifest.as_ref())?.try_into()?;
                entry.with_plugin(candidate.name(), Layer::CommandLine, candidate.source, Ok(candidate.plugin))
            }
        };
        if self.json {
            return terminal::say_json(&describe::json(&hook));
        }
        terminal::say(describe::hook(&hook));
        Ok(())
    }

    /// The hook of that name in the highest layer, unless a file is meant.
    fn configured(&self, installation: &Installation) -> Result<Option<Hook>> {
        let name = Name::try_from(self.source.clone()).ok();
        let Some(name) = name.filter(|name| !Path::new(&**name).exists()) else { return Ok(None) };
        let hooks = list::configured(installation)?;
        match text::closest(&name, hooks.iter().map(|hook| &*hook.name)) {
            Some(likely) if hooks.iter().all(|hook| hook.name != name) => {
                bail!("there is no hook or file `{name}`; did you mean `{likely}`?")
            }
            _ => Ok(hooks.into_iter().find(|hook| hook.name == name)),
        }
    }
}
