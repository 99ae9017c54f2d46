//! The `env` grant: named variables only. Our own environment holds the user's API key.

use indexmap::IndexMap;

use super::bindings::hookcell::plugin::env;
use super::{Call, Error, HostState, PluginKind};
use crate::model::{Refused, text};

/// The granted variables that are set.
pub fn granted(call: &Call) -> impl Iterator<Item = (String, String)> {
    call.hook.grants.env.iter().filter_map(|name| Some((name.clone(), call.environment.outside.variable(name)?)))
}

/// A plugin's WASI environment. A plain program cannot call our imports, so it finds the same facts here.
pub fn variables(call: &Call, kind: PluginKind) -> Vec<(String, String)> {
    let mut variables = IndexMap::new();
    if kind == PluginKind::PlainProgram {
        variables.extend(facts(call));
    }
    variables.extend(granted(call).chain(call.hook.vars.clone()));
    variables.into_iter().collect()
}

/// What a plain program is told of its call.
pub fn facts(call: &Call) -> impl Iterator<Item = (String, String)> {
    let text = |path: &std::path::Path| Some(path.to_string_lossy().into_owned());
    let facts = [
        ("CLAUDE_PROJECT_DIR", text(&call.environment.root)),
        ("PROJECT_ROOT", text(&call.environment.root)),
        ("PWD", text(&call.environment.cwd)),
        ("HOME", text(&call.environment.folders.home)),
        ("HOOK_NAME", Some(call.hook.name.to_string())),
        ("HOOK_CONFIG", Some(call.hook.config.clone())),
        ("EVENT_TYPE", Some(call.event.name().into())),
        ("TOOL_NAME", Some(call.event.tool_name().unwrap_or_default())),
        ("REAL_FILE_PATH", call.event.file_path().and_then(|path| text(&call.real_path(&path)))),
    ];
    facts.into_iter().filter_map(|(name, value)| Some((name.to_string(), value?)))
}

impl env::Host for HostState {
    fn get(&mut self, name: String) -> Result<Option<String>, Error> {
        if self.call.hook.grants.env.contains(&name) {
            return Ok(self.call.environment.outside.variable(&name));
        }
        Err(self.lacks_variable(&name))
    }
}

impl HostState {
    pub(super) fn lacks_variable(&mut self, name: &str) -> Error {
        self.lacks_grant(Refused::Env, format!("${name}"), &grant_line(name))
    }
}

pub fn grant_line(name: &str) -> String {
    format!("env = [{}]", text::quoted(name))
}
