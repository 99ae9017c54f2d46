use anyhow::Result;
use clap::Args;
use serde_json::json;

use crate::cli::terminal::{self, DIM, outside};
use crate::plugin::Candidate;
use crate::setup;
use crate::store::Installation;

/// Publish a plugin to an OCI registry, with Docker's login for it
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Push {
    /// The plugin: a file, or any other source
    plugin: String,
    /// Where to, as oci://REGISTRY/NAME:TAG
    address: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

const EXAMPLES: &str = "\
Examples:
  hookcell push lint.wasm oci://registry.example.com/hooks/lint:1.2
  cosign sign --key cosign.key $(hookcell push lint.wasm oci://localhost:5000/lint:1 --json | jq -r .reference)";

impl Push {
    pub fn execute(self) -> Result<()> {
        let candidate = Candidate::obtain(&setup::typed_source(&Installation::open()?, &self.plugin)?)?;
        let reference = candidate.push(&self.address)?;
        let digest = &candidate.plugin.digest;
        if self.json {
            return terminal::say_json(&json!({ "plugin": self.address, "sha256": digest, "reference": reference }));
        }
        terminal::say(format_args!("Pushed {}, whose sha256 is {digest}", outside(&self.address)));
        terminal::say(format_args!("{DIM}To sign it:{DIM:#} cosign sign --key cosign.key {reference}"));
        Ok(())
    }
}
