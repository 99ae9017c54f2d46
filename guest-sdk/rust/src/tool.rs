use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::Result;

/// A tool call and its input.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Tool {
    /// Bash, Monitor or PowerShell.
    Shell {
        command: String,
    },
    Read {
        file_path: String,
    },
    Write {
        file_path: String,
        content: String,
    },
    Edit {
        file_path: String,
        old_string: String,
        new_string: String,
    },
    NotebookEdit {
        notebook_path: String,
        new_source: String,
    },
    Glob {
        pattern: String,
        path: Option<String>,
    },
    Grep {
        pattern: String,
        path: Option<String>,
    },
    WebFetch {
        url: String,
    },
    Agent {
        prompt: String,
        subagent_type: Option<String>,
    },
    Mcp {
        server: String,
        tool: String,
        input: Value,
    },
    Other {
        name: String,
        input: Value,
    },
}

/// An event's fields, by their path of keys.
pub(crate) trait Fields {
    fn field<T: DeserializeOwned>(&self, path: &[&str]) -> Result<Option<T>>;
}

impl Tool {
    /// Any tool but a shell.
    pub(crate) fn read(name: String, event: &impl Fields) -> Result<Self> {
        let optional = |key| event.field::<String>(&["tool_input", key]);
        let text = |key| optional(key).map(Option::unwrap_or_default);
        let input = || event.field::<Value>(&["tool_input"]).map(Option::unwrap_or_default);
        Ok(match name.as_str() {
            "Read" => Self::Read { file_path: text("file_path")? },
            "Write" => Self::Write { file_path: text("file_path")?, content: text("content")? },
            "Edit" => Self::Edit {
                file_path: text("file_path")?,
                old_string: text("old_string")?,
                new_string: text("new_string")?,
            },
            "NotebookEdit" => {
                Self::NotebookEdit { notebook_path: text("notebook_path")?, new_source: text("new_source")? }
            }
            "Glob" => Self::Glob { pattern: text("pattern")?, path: optional("path")? },
            "Grep" => Self::Grep { pattern: text("pattern")?, path: optional("path")? },
            "WebFetch" => Self::WebFetch { url: text("url")? },
            "Agent" => Self::Agent { prompt: text("prompt")?, subagent_type: optional("subagent_type")? },
            _ => match name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
                Some((server, tool)) => Self::Mcp { server: server.into(), tool: tool.into(), input: input()? },
                None => Self::Other { name, input: input()? },
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Event, json};

    #[test]
    fn reads_known_mcp_and_unknown_tools() -> Result<()> {
        let tool = |name| Event::pre_tool_use(name, json!({ "file_path": "/a" })).tool();
        let input = json!({ "file_path": "/a" });
        assert_eq!(tool("Read")?, Some(Tool::Read { file_path: "/a".into() }));
        assert_eq!(
            tool("mcp__notes__add")?,
            Some(Tool::Mcp { server: "notes".into(), tool: "add".into(), input: input.clone() })
        );
        assert_eq!(tool("New")?, Some(Tool::Other { name: "New".into(), input }));
        assert_eq!(Event::new(json!({ "hook_event_name": "Stop" })).tool()?, None);
        Ok(())
    }
}
