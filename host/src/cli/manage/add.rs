use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::checked;
use crate::cli::prompt::Consent;
use crate::cli::selection::Flags;
use crate::cli::terminal::{self, outside};
use crate::cli::{describe, warnings};
use crate::config::{Admitted, ConfigScope, LayerFile};
use crate::model::{Digest, EventName, Matcher, Name};
use crate::setup::{FetchedPlugin, HookOptions, PluginRequest};
use crate::store::Installation;

/// Add a hook: show what its plugin asks for, ask, then pin and compile it
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Add {
    /// `builtin:NAME`, a file, `oci://REGISTRY/NAME:TAG` or `https://…`
    source: String,
    /// The hook's name [default: the plugin's]
    #[arg(long, value_parser = checked::<Name>)]
    name: Option<Name>,
    /// Which hookcell.toml to add it to
    #[arg(long, value_enum, default_value_t = ConfigScope::User)]
    scope: ConfigScope,
    /// Accept only the bytes with this digest
    #[arg(long, value_name = "DIGEST", value_parser = checked::<Digest>)]
    sha256: Option<Digest>,
    /// Require a cosign signature by this public key, now and at each update; of several, by any one
    #[arg(long = "key", value_name = "FILE")]
    keys: Vec<String>,
    /// The output of `cosign sign-blob` [default: SOURCE with .sigstore.json, .bundle or .sig after it]
    #[arg(long, value_name = "FILE")]
    signature: Option<PathBuf>,
    /// Run it on this event, in place of those that the plugin names
    #[arg(long = "event", value_name = "NAME", value_parser = checked::<EventName>)]
    events: Vec<EventName>,
    /// Run it for these tools, as in 'Write|Edit'
    #[arg(long, value_parser = checked::<Matcher>)]
    matcher: Option<Matcher>,
    /// Only log what it would decide
    #[arg(long)]
    monitor: bool,
    #[command(flatten)]
    flags: Flags,
    /// Grant only what --grant names, and not what the plugin asks for
    #[arg(long)]
    only_granted: bool,
    #[command(flatten)]
    consent: Consent,
}

const EXAMPLES: &str = "\
Examples:
  hookcell add builtin:rate-limit --config calls=30
  hookcell add ./check.wasm --scope project --event PostToolUse --grant read=src
  hookcell add oci://registry.example.com/hooks/lint:1.2 --key cosign.pub --yes";

impl Add {
    pub fn execute(self) -> Result<()> {
        let installation = Installation::open()?;
        let file = LayerFile::new(&installation, self.scope)?;
        let request = PluginRequest {
            source: &self.source,
            name: self.name.as_ref(),
            sha256: self.sha256.as_ref(),
            keys: &self.keys,
            signature: self.signature.as_deref(),
        };
        let addition = FetchedPlugin::fetch(&file, request)?.into_addition(HookOptions {
            events: &self.events,
            matcher: self.matcher.as_ref(),
            monitor: self.monitor,
            entry: self.flags.entry()?,
            only_granted: self.only_granted,
        })?;

        let Admitted { hook, signers } = &addition.admitted;
        if addition.is_new {
            terminal::say(format!("{}\n{}", describe::hook(hook), describe::signers(signers)).trim_end());
            self.consent.ask(&format!("Add `{}` to the {} hooks?", hook.name, file.layer))?;
        }
        warnings::about_cache(&installation);
        let saved = addition.carry_out()?;
        warnings::about_trust(&saved);
        let done = if addition.is_new { "Added" } else { "Already added:" };
        terminal::say(format_args!("{done} `{}` in {}", hook.name, outside(saved.editor.path.display())));
        Ok(())
    }
}
