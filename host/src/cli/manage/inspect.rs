use anyhow::Result;
use clap::Args;

use super::{list, proposal};
use crate::cli::pipeline::Installation;
use crate::cli::{describe, terminal};
use crate::config::Entry;
use crate::hook::{Hook, Layer, Name};
use crate::plugin::Candidate;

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
        match Name::try_from(self.source.clone()) {
            Ok(name) if !std::path::Path::new(&*name).is_file() => {
                Ok(list::configured(installation)?.into_iter().find(|hook| hook.name == name))
            }
            _ => Ok(None),
        }
    }
}
