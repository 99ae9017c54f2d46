use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::model::{
    Condition, Digest, EventName, GrantPlace, Grants, Hook, Layer, Limits, Matcher, Mode, Name, OnError, Plugin,
    Source, Unusable, text,
};
use crate::plugin::signature::PublicKey;
use crate::plugin::{Plugins, bundled};

/// The bundled plugins that apply until the user's or the managed file names them.
pub const DEFAULT_GUARDS: [&str; 2] = ["command-guard", "secret-guard"];

/// One `[hooks.NAME]` table.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Entry {
    /// A path relative to this file, `builtin:NAME`, `oci://…` or `https://…`.
    pub plugin: Option<String>,
    /// In place of `plugin`: a shell line, which runs confined under the standard grants and starts in the project root.
    pub command: Option<String>,
    /// The only bytes that may run.
    pub sha256: Option<Digest>,
    /// Public keys, one of which must have signed the plugin with cosign: PEM text, or outside a project its file.
    pub signers: Vec<String>,
    /// Defaults to the manifest's, else every event.
    pub events: Option<Vec<EventName>>,
    /// Tool names or a regular expression, as in the agent's settings. Defaults to the manifest's.
    pub matcher: Option<Matcher>,
    /// A permission rule, such as `Bash(git commit*)`. Defaults to the manifest's.
    #[serde(rename = "if")]
    pub condition: Option<Condition>,
    pub mode: Mode,
    /// Defaults to the manifest's, else `block`.
    pub on_error: Option<OnError>,
    /// Run once in a session.
    pub once: bool,
    /// Run after the reply, deciding nothing.
    pub background: bool,
    /// Replaces the plugin's reason for an ask or a deny.
    pub reason: Option<String>,
    /// The plugin's own settings.
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub config: toml::Table,
    /// Arguments for a plain program.
    pub args: Vec<String>,
    /// Environment variables for a plain program.
    pub vars: IndexMap<String, String>,
    pub limits: Limits,
    pub grant: Grants,
    /// What its native programs are refused without a word, even under the standard grants.
    pub refuse: Grants,
}

impl Entry {
    /// Finds the mistakes that no single key shows.
    pub(super) fn check(&self, name: &str, layer: Layer) -> Result<(), String> {
        let is_builtin = self.plugin.as_ref().is_none_or(|plugin| plugin.starts_with("builtin:"));
        if let Some(fault) = self.command_fault() {
            Err(fault.into())
        } else if self.plugin.is_none() && self.command.is_none() && !DEFAULT_GUARDS.contains(&name) {
            let likely = text::closest(name, DEFAULT_GUARDS);
            Err(match (likely, bundled::named(name)) {
                (Some(guard), _) => format!("has no `plugin`; did you mean [hooks.{guard}]?"),
                (_, Ok(_)) => format!("has no `plugin`; add plugin = \"builtin:{name}\""),
                (_, Err(_)) => format!("has no `plugin`; add one, as in plugin = \"./{name}.wasm\""),
            })
        } else if is_builtin && self.sha256.is_some() {
            Err("is a builtin, which follows the binary; remove `sha256`".into())
        } else if is_builtin && !self.signers.is_empty() {
            Err("is a builtin, which has no signature of its own; remove `signers`".into())
        } else if layer == Layer::Project && !self.signers.iter().all(|key| PublicKey::is_inline(key)) {
            Err("names a key file, which trust would not cover; put the key's own text in `signers`".into())
        } else if self.events.as_ref().is_some_and(Vec::is_empty) {
            Err("has no events; list some, or set mode = \"off\"".into())
        } else if self.grant.detach {
            Err("is granted `detach`, which is for adopted hooks; set `background = true` in its place".into())
        } else if self.background && !self.grant.powers.is_empty() {
            Err("runs in the background and so decides nothing; remove `background` or its `powers`".into())
        } else {
            Ok(())
        }
    }

    fn command_fault(&self) -> Option<&'static str> {
        let line = self.command.as_ref()?;
        if line.trim().is_empty() {
            Some("has an empty `command`")
        } else if self.plugin.is_some() {
            Some("has both `plugin` and `command`; keep one")
        } else if self.sha256.is_some() || !self.signers.is_empty() {
            Some("runs a command, which cannot be pinned or signed; remove `sha256` and `signers`")
        } else if !self.args.is_empty() {
            Some("runs a command, so put its `args` in that line")
        } else {
            self.grant.native_fault()
        }
    }

    pub fn into_hook(self, name: Name, layer: Layer, source: Source, plugins: &Plugins) -> Hook {
        let plugin = plugins.find(&source, self.sha256.as_ref()).map_err(Unusable::from);
        self.with_plugin(name, layer, source, plugin)
    }

    /// Fills in what the plugin's manifest may decide: when the hook runs, but not what it may do.
    pub fn with_plugin(self, name: Name, layer: Layer, source: Source, plugin: Result<Plugin, Unusable>) -> Hook {
        let manifest = plugin.as_ref().ok().and_then(|plugin| plugin.manifest.as_ref());
        Hook {
            name,
            layer,
            origin: String::new(),
            source,
            events: self.events.or_else(|| manifest?.events.clone()),
            matcher: self.matcher.or_else(|| manifest?.matcher.clone()),
            condition: self.condition.or_else(|| manifest?.condition.clone()),
            on_error: self.on_error.or_else(|| manifest?.on_error).unwrap_or_default(),
            plugin,
            mode: self.mode,
            once: self.once,
            background: self.background,
            reason: self.reason,
            config: to_json(toml::Value::Table(self.config)).to_string(),
            args: self.args,
            vars: self.vars,
            limits: self.limits,
            highest_limits: Limits::default(),
            grants: self.grant,
            grant_place: GrantPlace::of(layer),
            refused: self.refuse,
        }
    }
}

/// Serde alone would turn a date into an object with a private key.
fn to_json(value: toml::Value) -> serde_json::Value {
    match value {
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(to_json).collect(),
        toml::Value::Table(table) => table.into_iter().map(|(key, value)| (key, to_json(value))).collect(),
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(flag) => flag.into(),
    }
}
