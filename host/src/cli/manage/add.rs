use std::slice;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use toml::{Table, Value};

use super::{Scope, Target, proposal};
use crate::cli::describe;
use crate::cli::install::precompile;
use crate::cli::pipeline::Installation;
use crate::cli::prompt::Consent;
use crate::cli::selection::Flags;
use crate::cli::terminal::{self, outside};
use crate::config::{DEFAULT_GUARDS, Editor};
use crate::hook::{EventName, Layer, Matcher, Name, Source};
use crate::plugin::{Candidate, Shelf};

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
    #[arg(long, value_enum, default_value_t = Scope::User)]
    scope: Scope,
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
  hookcell add oci://registry.example.com/hooks/lint:1.2 --yes";

fn checked<T: TryFrom<String, Error = String>>(text: &str) -> Result<T, String> {
    text.to_string().try_into()
}

impl Add {
    pub fn execute(self) -> Result<()> {
        let installation = Installation::open()?;
        let (target, plugins) = (Target::new(&installation, self.scope)?, installation.plugins());
        let mut draft = target.draft()?;
        draft.config()?;
        let candidate = Candidate::obtain(&super::source(&installation, &self.source)?)?;
        let name = self.name.clone().unwrap_or_else(|| proposal::name(&candidate));
        let is_guard = DEFAULT_GUARDS.contains(&&*name) && target.layer != Layer::Project;
        ensure!(
            !is_guard || candidate.source == Source::Builtin(name.to_string()) || self.name.is_some(),
            "this plugin would take the place of the default guard `{name}`; choose its name with --name"
        );

        let keys = self.keys(&target, &candidate, is_guard)?;
        write(&mut draft, &name, &keys)?;
        draft.config()?;
        let hook = proposal::hook(
            &candidate,
            name.clone(),
            target.layer,
            &draft.keys(&name).unwrap_or(keys.clone()),
            &plugins,
        )?;
        let is_new = draft.text() != draft.before;
        if is_new {
            terminal::say(describe::hook(&hook));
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
    fn keys(&self, target: &Target, candidate: &Candidate, is_guard: bool) -> Result<Table> {
        let mut keys = Table::from_iter([("plugin".into(), target.written(&candidate.source)?.into())]);
        keys.extend(candidate.pin().map(|digest| ("sha256".into(), digest.to_string().into())));
        let mut asked = proposal::asked(candidate.plugin.manifest.as_ref())?;
        // A default guard follows the binary, to new events too.
        let follows_binary = is_guard && candidate.pin().is_none();
        asked.retain(|key, _| if key == "grant" { !self.only_granted } else { !follows_binary });
        keys.extend(asked);

        let entry = self.flags.entry()?;
        let given = [
            ("events", Some(&self.events).filter(|events| !events.is_empty()).map(Value::try_from)),
            ("matcher", self.matcher.as_ref().map(Value::try_from)),
            ("mode", self.monitor.then(|| Ok("monitor".into()))),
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
    let builtin = Value::from(format!("builtin:{name}"));
    let is_guard = |keys: &Table| keys.get("plugin").is_none_or(|plugin| *plugin == builtin);
    if DEFAULT_GUARDS.contains(&name) && is_guard(&old) && is_guard(keys) {
        let mut merged = old;
        merged.remove("mode");
        proposal::overlay(&mut merged, keys.clone(), false);
        editor.set(name, "mode", merged.get("mode"))?;
        return merged.iter().try_for_each(|(key, value)| editor.set(name, key, Some(value)));
    }
    (old == *keys).then_some(()).ok_or_else(|| {
        anyhow!(
            "{} has a hook `{name}` already; run `hookcell update {name}`, remove it first, or choose another --name",
            editor.path.display()
        )
    })
}
