use std::path::PathBuf;
use std::{env, slice};

use anyhow::{Result, ensure};
use clap::Args;
use toml::{Table, Value};

use super::{ConfigScope, Target, checked, is_default_guard};
use crate::cli::describe;
use crate::cli::install::precompile;
use crate::cli::prompt::Consent;
use crate::cli::selection::Flags;
use crate::cli::terminal::{self, outside};
use crate::config::{Admitted, DEFAULT_GUARDS, Editor, Intake, proposal};
use crate::model::{Digest, EventName, Layer, Matcher, Name, Source};
use crate::plugin::remote::Wanted;
use crate::plugin::signature::{self, PublicKey};
use crate::plugin::{Candidate, Shelf};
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
        let (target, plugins) = (Target::new(&installation, self.scope)?, installation.plugins());
        let mut draft = target.draft()?;
        draft.config()?;
        let signers = PublicKey::all_named(&self.keys, &env::current_dir()?, &installation.folders.home)?;
        let intake = Intake::new(&plugins, &target.root)?;
        let wanted = self.sha256.as_ref().map_or(Wanted::Current, Wanted::PinnedAndSigned);
        let mut candidate = intake.fetch(target.layer, &super::source(&installation, &self.source)?, wanted)?;
        candidate.evidence.signatures.extend(self.signature.as_deref().map(signature::read).transpose()?);
        let name = self.name.clone().unwrap_or_else(|| candidate.name());
        let is_guard = DEFAULT_GUARDS.contains(&&*name) && target.layer != Layer::Project;
        ensure!(
            !is_guard || candidate.source == Source::Builtin(name.to_string()) || self.name.is_some(),
            "this plugin would take the place of the default guard `{name}`; choose its name with --name"
        );

        let keys = self.table(&target, &candidate, &signers, is_guard)?;
        write(&mut draft, &name, &keys)?;
        let Admitted { hook, signers } = intake.admit(&draft.config()?, &name, &candidate)?;
        let is_new = draft.text() != draft.before;
        if is_new {
            terminal::say(format!("{}\n{}", describe::hook(&hook), describe::signers(&signers)).trim_end());
            self.consent.ask(&format!("Add `{name}` to the {} hooks?", target.layer))?;
        }
        let saved = candidate.keep(&plugins, Shelf::of(target.layer), || {
            precompile(&installation, slice::from_ref(&hook))?;
            target.edit(|editor| write(editor, &name, &keys))
        })?;
        let done = if is_new { "Added" } else { "Already added:" };
        terminal::say(format_args!("{done} `{name}` in {}", outside(saved.path.display())));
        Ok(())
    }

    /// The hook's table: what the plugin asks for, under what the command line says.
    fn table(&self, target: &Target, candidate: &Candidate, signers: &[PublicKey], is_guard: bool) -> Result<Table> {
        let mut keys = Table::from_iter([("plugin".into(), target.written(&candidate.source)?.into())]);
        keys.extend(candidate.pin().map(|digest| ("sha256".into(), digest.to_string().into())));
        let mut asked = proposal::asked(candidate.plugin.manifest.as_ref())?;
        // A default guard follows the binary, to new events too.
        let follows_binary = is_guard && candidate.pin().is_none();
        asked.retain(|key, _| if key == "grant" { !self.only_granted } else { !follows_binary });
        keys.extend(asked);

        let entry = self.flags.entry()?;
        // Written out, a key needs no file on other machines, and a project's approval covers it.
        let pems: Vec<_> = signers.iter().map(PublicKey::pem).collect();
        let given = [
            ("events", Some(&self.events).filter(|events| !events.is_empty()).map(Value::try_from)),
            ("matcher", self.matcher.as_ref().map(Value::try_from)),
            ("mode", self.monitor.then(|| Ok("monitor".into()))),
            ("signers", (!pems.is_empty()).then(|| Ok(pems.into()))),
            ("limits", Some(Value::try_from(entry.limits))),
            ("config", Some(Ok(entry.config.into()))),
            ("grant", Some(Value::try_from(entry.grant))),
        ];
        let given = given.into_iter().filter_map(|(key, value)| Some(value?.map(|value| (key.to_string(), value))));
        proposal::overlay(&mut keys, given.collect::<Result<_, _>>()?, false);
        keys.retain(|_, value| !value.as_table().is_some_and(Table::is_empty));
        Ok(keys)
    }
}

/// Adding the same again changes nothing, and adding a default guard that is off turns it on.
fn write(editor: &mut Editor, name: &str, keys: &Table) -> Result<()> {
    let Some(old) = editor.keys(name) else { return editor.add(name, keys) };
    if is_default_guard(name, &old) && is_default_guard(name, keys) {
        let mut merged = old;
        merged.remove("mode");
        proposal::overlay(&mut merged, keys.clone(), false);
        editor.set(name, "mode", merged.get("mode"))?;
        return merged.iter().try_for_each(|(key, value)| editor.set(name, key, Some(value)));
    }
    ensure!(
        old == *keys,
        "{} has a hook `{name}` already; run `hookcell update {name}`, remove it first, or choose another --name",
        editor.path.display()
    );
    Ok(())
}
