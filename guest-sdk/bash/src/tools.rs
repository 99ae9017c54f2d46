//! Tells a text tool that gave up from one that failed as the real one would.
//!
//! Scripts discard a tool's stderr and read its failure as "no match". bashkit shows that stderr only to whoever
//! started the shell, so these tools run in a second shell, and what they say there is read before it is passed on.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use bashkit::{Bash, Builtin, BuiltinContext, ExecOptions, ExecResult, async_trait};
use tokio::sync::Mutex;

use crate::hookcell::plugin::program;
use crate::{files, jq, shell, zone};

/// How bashkit's tools say that they lack something or have met a limit.
const GAVE_UP: [&str; 14] = [
    "unsupported",
    "not supported",
    "not implemented",
    "limit",
    "exceed",
    "too large",
    "too deep",
    "too many",
    "truncated",
    "regex",
    "invalid pattern",
    "invalid date",
    "unknown function",
    "unknown command",
];
const UNKNOWN_OPTION: [&str; 4] = ["invalid option", "unknown option", "unrecognized option", "unexpected argument"];
/// Scripts try these with BSD's options first, and fall back on GNU's.
const PROBED: [&str; 3] = ["base64", "date", "stat"];
/// These take a program, which works in the real tool or its author would not have kept it.
const PROGRAM_ERRORS: [(&str, &str); 5] = [
    ("jq", "compile error"),
    ("jq", "not defined"),
    ("awk", "syntax error"),
    ("awk", "expected"),
    ("sed", "expression"),
];

/// The second shell, with the folder and environment that it was made for.
#[derive(Default)]
pub struct Toolbox(Mutex<Option<(Bash, PathBuf, Environment)>>);

type Environment = HashMap<String, String>;

pub struct Tool {
    name: &'static str,
    toolbox: Arc<Toolbox>,
}

impl Toolbox {
    pub fn tool(self: &Arc<Self>, name: &'static str) -> Tool {
        Tool { name, toolbox: self.clone() }
    }

    async fn run(&self, name: &str, call: &BuiltinContext<'_>) -> bashkit::Result<ExecResult> {
        let mut kept = self.0.lock().await;
        let fitting = kept.take().filter(|(_, folder, env)| folder == call.cwd && env == call.env);
        let (shell, ..) = kept.insert(fitting.unwrap_or_else(|| {
            let builder = shell::unlimited(call.fs.clone()).cwd(call.cwd.clone());
            let builder = call.env.iter().fold(builder, |builder, (name, value)| builder.env(name, value));
            (builder.build(), call.cwd.clone(), call.env.clone())
        }));
        let mut arguments = call.args.to_vec();
        // The second shell has descriptors of its own, so it gets the text of `<(…)` as a file.
        for argument in arguments.iter_mut().filter(|it| it.starts_with("/dev/fd/") && it.len() > "/dev/fd/0".len()) {
            *argument = files::hold(call.fs.read_file(argument.as_ref()).await?);
        }
        let zone = if matches!(name, "date" | "touch") && !call.env.contains_key("TZ") { *zone::LOCAL } else { None };
        let zone = zone.map(|zone| format!("TZ={zone} ")).unwrap_or_default();
        let options = ExecOptions::new().positional(arguments).stdin(call.stdin.cloned().unwrap_or_default());
        shell.exec_with_options(&format!(r#"{zone}{name} "$@""#), options).await
    }
}

#[async_trait]
impl Builtin for Tool {
    async fn execute(&self, call: BuiltinContext<'_>) -> bashkit::Result<ExecResult> {
        if self.name == "jq" {
            if let Some(result) = call.stdin.and_then(|input| jq::pick(call.args, input.as_bytes())) {
                return Ok(result);
            }
            if call.args.iter().any(|word| word.contains("localtime")) && zone::LOCAL.is_some() {
                program::unsupported("local time in `jq`");
            }
        }
        let result = self.toolbox.run(self.name, &call).await?;
        if let Some(complaint) = result.stderr.lines().find(|line| gave_up(self.name, &line.to_lowercase())) {
            program::unsupported(&format!("`{}` in this way ({complaint})", self.name));
        }
        Ok(ExecResult {
            stdout: result.stdout,
            stderr: result.stderr,
            exit_code: result.exit_code,
            ..Default::default()
        })
    }
}

fn gave_up(tool: &str, complaint: &str) -> bool {
    let says = |signs: &[&str]| signs.iter().any(|sign| complaint.contains(sign));
    // The name of a missing file may hold any word, and GNU's `stat -f` fails on BSD's format too.
    !says(&["no such file", "stat: --file-system"])
        && (says(&GAVE_UP)
            || says(&UNKNOWN_OPTION) && !PROBED.contains(&tool)
            || PROGRAM_ERRORS.iter().any(|(of, sign)| *of == tool && complaint.contains(sign)))
}
