//! Mends two places where bashkit quietly differs from bash in a way that would change a verdict.

use std::sync::{Arc, Mutex};

use bashkit::hooks::{HookAction, ToolEvent};
use bashkit::{BashBuilder, Builtin, BuiltinContext, ExecResult, async_trait};

use crate::hookcell::plugin::program;

/// Marks where an `ERR` trap starts, with the status to keep, and where it ends.
const TRAP_MARK: &str = "hookcell-trap";

/// bashkit reads `$(</dev/stdin)` as empty.
pub fn mend(script: &str) -> String {
    // Its input is a live pipe, which the watched tools cannot read.
    if script.lines().any(|line| line.trim_start().starts_with("coproc ")) {
        program::unsupported("`coproc`");
    }
    script.replace("$(</dev/stdin)", "$(cat)").replace("$(< /dev/stdin)", "$(cat)")
}

/// bashkit ignores an `exit` in an `ERR` trap, so its code is noted here, and `set -e` ends the script.
#[derive(Clone, Default)]
pub struct ErrorTrap(Arc<Mutex<Progress>>);

#[derive(Default)]
struct Progress {
    /// The status of the command that failed, while the trap runs.
    running: Option<i32>,
    exit_code: Option<i32>,
    /// Commands ran after that `exit`. Only those of an `EXIT` trap should.
    ran_on: bool,
    has_exit_trap: bool,
}

impl ErrorTrap {
    pub fn watch(&self, builder: BashBuilder) -> BashBuilder {
        let trap = self.clone();
        builder.builtin(TRAP_MARK, Box::new(self.clone())).before_tool(Box::new(move |mut command| {
            trap.0.lock().unwrap().see(&mut command);
            HookAction::Continue(command)
        }))
    }

    /// The script's exit code, given the shell's.
    pub fn exit_code(&self, of_shell: i32) -> i32 {
        let progress = self.0.lock().unwrap();
        if progress.ran_on && !progress.has_exit_trap {
            program::unsupported("`exit` in an `ERR` trap without `set -e`");
        }
        progress.exit_code.filter(|_| !(progress.ran_on && of_shell == 2)).unwrap_or(of_shell)
    }
}

impl Progress {
    fn see(&mut self, command: &mut ToolEvent) {
        self.ran_on |= self.exit_code.is_some();
        match (command.name.as_str(), &mut command.args[..]) {
            ("exit", arguments) if let Some(failed) = self.running.take() => {
                self.exit_code = Some(arguments.first().and_then(|code| code.parse().ok()).unwrap_or(failed));
            }
            ("trap", [handler, signals @ ..]) if !handler.is_empty() && !handler.starts_with('-') => {
                self.has_exit_trap |= signals.iter().any(|signal| signal == "EXIT" || signal == "0");
                if signals.iter().any(|signal| signal == "ERR") {
                    *handler = marked(handler);
                }
            }
            _ => {}
        }
    }
}

fn marked(handler: &str) -> String {
    let (first, last) = handler.split_at(handler.rfind([';', '\n']).map_or(0, |end| end + 1));
    let always_exits = last.trim().strip_prefix("exit ").is_some_and(|code| code.parse::<u8>().is_ok());
    format!("{TRAP_MARK} $? && :\n{first}{}{last}\n{TRAP_MARK}", if always_exits { "set -e;" } else { "" })
}

#[async_trait]
impl Builtin for ErrorTrap {
    async fn execute(&self, call: BuiltinContext<'_>) -> bashkit::Result<ExecResult> {
        let status = call.args.first().and_then(|status| status.parse().ok());
        self.0.lock().unwrap().running = status;
        Ok(ExecResult::with_code("", status.unwrap_or_default()))
    }
}
