//! Reads the cases, and lays each over the defaults.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::expect::Expect;
use super::stage::Stage;
use crate::capability::stand_in::{ExecReply, HttpReply, SocketReply, StandIn};
use crate::config::Entry;
use crate::model::{Event, Grants, Limits, MAX_EVENT_BYTES, Manifest, text};
use crate::store::files;

pub const CASES_FILE: &str = "cases.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CasesFile {
    defaults: Case,
    case: Vec<Case>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    pub name: String,
    bash: Option<String>,
    event: Option<Value>,
    before: Vec<Earlier>,
    files: IndexMap<String, String>,
    links: IndexMap<String, String>,
    transcript: Option<String>,
    config: toml::Table,
    pub grant: Option<Grants>,
    limits: Option<Limits>,
    args: Option<Vec<String>>,
    vars: IndexMap<String, String>,
    env: IndexMap<String, String>,
    exec: Vec<ExecReply>,
    http: Vec<HttpReply>,
    socket: Vec<SocketReply>,
    pub expect: Expect,
}

/// A call before the one that is checked.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Earlier {
    bash: Option<String>,
    event: Option<Value>,
    times: Option<u16>,
}

/// The cases in a file, with its defaults and the stage's paths filled in.
pub fn read(path: &Path, stage: &Stage) -> Result<Vec<Case>> {
    let written = files::read_text(path)?.with_context(|| format!("there is no {}", path.display()))?;
    let CasesFile { defaults, case: cases } =
        text::parse_toml(&stage.fill(&written)).map_err(|error| anyhow!("{}, {error}", path.display()))?;
    ensure!(!cases.is_empty(), "{} has no [[case]]", path.display());
    ensure!(
        defaults.name.is_empty() && defaults.before.is_empty() && defaults.expect == Expect::default(),
        "{}: `name`, `before` and `expect` belong in each [[case]], and not under [defaults]",
        path.display()
    );
    let folder = path.parent().unwrap_or(path);
    let complete = |(index, case): (usize, Case)| {
        ensure!(!case.name.is_empty(), "{}: case {} has no `name`", path.display(), index + 1);
        let name = case.name.clone();
        case.over(&defaults, folder, stage).with_context(|| format!("{}, case \"{name}\"", path.display()))
    };
    cases.into_iter().enumerate().map(complete).collect()
}

impl Case {
    /// This case laid over the defaults, with each of its events whole.
    fn over(mut self, defaults: &Self, folder: &Path, stage: &Stage) -> Result<Self> {
        let mut common = stage.event_fields();
        common.extend(fields(&defaults.bash, &defaults.event, folder, stage)?);
        let whole = |bash: &Option<String>, event: &Option<Value>| {
            let mut whole = common.clone();
            whole.extend(fields(bash, event, folder, stage)?);
            ensure!(
                whole.get("hook_event_name").is_some_and(Value::is_string),
                "it needs `bash`, or an `event` with a `hook_event_name`"
            );
            // Any other path would open a real file to the `transcript` grant.
            whole.insert("transcript_path".into(), json!(stage.transcript()));
            Ok(Some(whole.into()))
        };
        for earlier in &mut self.before {
            earlier.event = whole(&earlier.bash, &earlier.event)?;
        }
        let defaults = defaults.clone();
        Ok(Self {
            event: whole(&self.bash, &self.event)?,
            files: defaults.files.into_iter().chain(self.files).collect(),
            links: defaults.links.into_iter().chain(self.links).collect(),
            transcript: self.transcript.or(defaults.transcript),
            config: defaults.config.into_iter().chain(self.config).collect(),
            grant: self.grant.or(defaults.grant),
            limits: self.limits.or(defaults.limits),
            args: self.args.or(defaults.args),
            vars: defaults.vars.into_iter().chain(self.vars).collect(),
            env: defaults.env.into_iter().chain(self.env).collect(),
            exec: [self.exec, defaults.exec].concat(),
            http: [self.http, defaults.http].concat(),
            socket: [self.socket, defaults.socket].concat(),
            ..self
        })
    }

    /// Lays out this case's files, in place of the last one's.
    pub fn lay_out(&self, stage: &Stage, grants: &Grants) -> Result<()> {
        stage.clear()?;
        for (written, content) in &self.files {
            stage.add_file(written, content)?;
        }
        if let Some(transcript) = &self.transcript {
            stage.add_transcript(transcript)?;
        }
        for (written, target) in &self.links {
            stage.add_link(written, target)?;
        }
        // A manifest only asks for grants, so testing a plugin must not open the real disk to it.
        for granted in grants.read.iter().chain(&grants.write) {
            stage.path(granted).context("set a `grant` for the case that stays inside")?;
        }
        for written in self.expect.files.keys() {
            stage.path(written).context("in `expect.files`")?;
        }
        Ok(())
    }

    /// The events that come before the one that is checked.
    pub fn earlier_events(&self) -> Result<Vec<Event>> {
        let events = self.before.iter().flat_map(|it| std::iter::repeat_n(&it.event, it.times.unwrap_or(1).into()));
        events.map(parse).collect()
    }

    pub fn event(&self) -> Result<Event> {
        parse(&self.event)
    }

    /// The hook's entry, as a user would have it who gave what the manifest asks for.
    pub fn entry(&self, manifest: Option<&Manifest>) -> Entry {
        Entry {
            config: self.config.clone(),
            args: self.args.clone().unwrap_or_default(),
            vars: self.vars.clone(),
            grant: self.grant.clone().or_else(|| Some(manifest?.grant.clone())).unwrap_or_default(),
            limits: self.limits.or_else(|| Some(manifest?.limits)).unwrap_or_default(),
            ..Entry::default()
        }
    }

    pub fn stand_in(&self) -> StandIn {
        let Self { env, exec, http, socket, .. } = self.clone();
        StandIn { env, exec, http, socket, ..StandIn::default() }
    }
}

fn parse(event: &Option<Value>) -> Result<Event> {
    Event::parse(serde_json::to_vec(event)?)
}

/// The fields that `event` and then `bash` give.
fn fields(bash: &Option<String>, event: &Option<Value>, folder: &Path, stage: &Stage) -> Result<Map<String, Value>> {
    let mut fields = match event {
        None => Map::new(),
        Some(Value::Object(fields)) => fields.clone(),
        Some(Value::String(file)) => {
            let read = files::read(&folder.join(file), MAX_EVENT_BYTES as u64).map_err(Into::into);
            let event = read.and_then(Event::parse).with_context(|| format!("cannot read the event in {file}"))?;
            serde_json::from_str(&stage.fill(event.json()))?
        }
        Some(_) => bail!("`event` is a table, or the name of a JSON file"),
    };
    if let Some(command) = bash {
        fields.entry("hook_event_name").or_insert("PreToolUse".into());
        fields.insert("tool_name".into(), "Bash".into());
        fields.insert("tool_input".into(), json!({ "command": command }));
    }
    Ok(fields)
}
