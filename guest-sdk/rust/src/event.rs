use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::literal;
use crate::source::Source;
use crate::tool::{Fields, Tool};
use crate::verdict::Verdict;

/// The event that a hook is judging, and what the hook may know of its surroundings.
///
/// Each method fetches only the field that it names, so a large event costs nothing until it is read.
#[derive(Debug, Default)]
pub struct Event {
    pub(crate) source: Source,
}

impl Event {
    /// `PreToolUse`, `Stop` and so on. Agents add events, so expect unknown names.
    pub fn name(&self) -> String {
        self.text(&["hook_event_name"]).unwrap_or_default()
    }

    pub fn session_id(&self) -> String {
        self.text(&["session_id"]).unwrap_or_default()
    }

    /// The agent's working folder, which follows its `cd`.
    pub fn cwd(&self) -> String {
        self.text(&["cwd"]).unwrap_or_else(|| self.project_root())
    }

    pub fn tool_name(&self) -> Option<String> {
        self.text(&["tool_name"])
    }

    /// The tool call with its typed input, on the events that have one.
    pub fn tool(&self) -> Result<Option<Tool>> {
        if let Some(command) = self.command() {
            return Ok(Some(Tool::Shell { command }));
        }
        self.tool_name().map(|name| Tool::read(name, self)).transpose()
    }

    /// The command line of any tool that runs a shell.
    pub fn command(&self) -> Option<String> {
        if hookcell_tools::is_shell(&self.tool_name()?) { self.text(&["tool_input", "command"]) } else { None }
    }

    /// The file or folder that a file tool names, as the agent wrote it.
    pub fn file_path(&self) -> Option<String> {
        ["file_path", "notebook_path", "path"].iter().find_map(|key| self.text(&["tool_input", key]))
    }

    pub fn prompt(&self) -> Option<String> {
        self.text(&["prompt"])
    }

    /// What the tool returned, on PostToolUse.
    pub fn tool_response(&self) -> Result<Option<Value>> {
        self.get(&["tool_response"])
    }

    /// Any field, by its path of keys. A missing or null field is `None`, and one of another type is an error.
    pub fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<Option<T>> {
        let Some(json) = self.raw(path) else { return Ok(None) };
        parse(&json).map_err(|error| format!("the event's `{}` is not as expected: {error}", path.join(".")).into())
    }

    /// A field's JSON text. The empty path gives the whole event.
    pub fn raw(&self, path: &[&str]) -> Option<String> {
        self.source.field(path)
    }

    /// The whole event.
    pub fn json(&self) -> Result<Value> {
        Ok(self.get(&[])?.unwrap_or_default())
    }

    /// The agent that sent the event, such as `claude`. Events have Claude Code's shape whichever it is.
    pub fn agent(&self) -> String {
        self.source.agent()
    }

    /// The event as its agent sent it.
    pub fn original(&self) -> Result<Value> {
        Ok(parse(&self.source.original())?)
    }

    /// The hook's `config` table, which is empty if the user set none.
    pub fn config<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.source.config()).map_err(|error| {
            // The position is in JSON that the user never saw.
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            self.config_error(cause)
        })
    }

    /// The error for a mistake in the hook's `config`, which says where that is written.
    pub fn config_error(&self, cause: &str) -> Error {
        match self.config_file() {
            Some(file) => format!("in `config` of [hooks.{}]: {cause} (in {file})", self.hook_name()).into(),
            None => format!("in `--config`: {cause}").into(),
        }
    }

    /// Where the hook is configured: `managed`, `user`, `project` or `command-line`. Expect other names too.
    pub fn hook_layer(&self) -> String {
        self.source.hook_layer()
    }

    /// The file that holds the hook's table. A hook on the command line has none.
    pub fn config_file(&self) -> Option<String> {
        self.source.config_file()
    }

    /// Whether writes, programs, requests and notifications are only listed, as under `hookcell explain`.
    pub fn is_dry_run(&self) -> bool {
        self.source.is_dry_run()
    }

    /// `outcome`, but in a dry run an error becomes a pass with a message. Work that is only listed has no result,
    /// and hookcell takes an error in a dry run for a mistake in the config.
    pub fn excuse_dry_run(&self, outcome: Result<Verdict>) -> Result<Verdict> {
        match outcome {
            Err(error) if self.is_dry_run() => Ok(Verdict::pass().tell_user(format!("In this dry run: {error}"))),
            outcome => outcome,
        }
    }

    /// The hook's name in `hookcell.toml`.
    pub fn hook_name(&self) -> String {
        self.source.hook_name()
    }

    pub fn project_root(&self) -> String {
        self.source.project_root()
    }

    /// A path from the hook's config, read as a grant's is: from the project root, or with `~/` from the home folder.
    /// Left as it is, a relative path would start at [`Event::cwd`].
    pub fn project_path(&self, path: &str) -> String {
        match path.strip_prefix("~/") {
            Some(rest) => format!("{}/{rest}", self.home()),
            None if path.starts_with('/') => path.into(),
            None => format!("{}/{path}", self.project_root()),
        }
    }

    /// The name of the user's home folder. Its content needs a grant.
    pub fn home(&self) -> String {
        self.source.home()
    }

    /// Where `path` leads once `~`, the working folder and symbolic links are resolved. The host answers only for
    /// [`Event::home`], [`Event::project_root`] and a path that the event names: a file tool's, or a word of a shell
    /// command or prompt.
    pub fn real_path(&self, path: &str) -> Option<String> {
        self.source.real_path(path)
    }

    /// Seconds east of UTC in the user's time zone, at that moment.
    pub fn utc_offset(&self, unix_seconds: i64) -> i32 {
        self.source.utc_offset(unix_seconds)
    }

    fn text(&self, path: &[&str]) -> Option<String> {
        literal::decode(&self.raw(path)?).map(String::from)
    }
}

impl Fields for Event {
    fn field<T: DeserializeOwned>(&self, path: &[&str]) -> Result<Option<T>> {
        self.get(path)
    }
}

/// The model chooses how deep a tool's input nests, so only the sandbox's stack limits it.
fn parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    let mut deserializer = serde_json::Deserializer::from_str(json);
    deserializer.disable_recursion_limit();
    T::deserialize(&mut deserializer)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json;

    #[test]
    fn only_shell_tools_have_a_command() {
        let input = json!({ "command": "ls" });
        assert_eq!(Event::pre_tool_use("Monitor", input.clone()).command().as_deref(), Some("ls"));
        assert_eq!(Event::pre_tool_use("mcp__editor__run", input).command(), None);
    }

    #[test]
    fn a_field_of_another_type_is_an_error_that_names_it() {
        let error = Event::bash("ls").get::<u32>(&["tool_input", "command"]).unwrap_err();
        assert!(error.to_string().contains("`tool_input.command`"), "{error}");
    }

    #[test]
    fn a_config_error_names_the_hook_and_no_json_position() {
        #[derive(Debug, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Config {}

        let error = Event::bash("ls").with_config(json!({ "typo": 1 })).config::<Config>().unwrap_err();
        let expected = "in `config` of [hooks.test]: unknown field `typo`, there are no fields \
            (in /home/dev/.config/hookcell/hookcell.toml)";
        assert_eq!(error.to_string(), expected);
    }
}
