use std::env;
use std::fs::File;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::json;

use super::selection::Flags;
use super::{manage, report, terminal};
use crate::agent::{Agent, Caller};
use crate::capability::Outside;
use crate::engine::{self, Phase, Plan};
use crate::model::Event;
use crate::serve::stdin;
use crate::store::Installation;

/// Show what each hook makes of an event, without acting on it
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Explain {
    /// The event as JSON [default: stdin]
    event_file: Option<PathBuf>,
    /// Explain a call of the Bash tool with this command, in quotes. It is not run
    #[arg(long, value_name = "COMMAND", conflicts_with = "event_file", allow_hyphen_values = true)]
    bash: Option<String>,
    /// Whose event it is [default: told from the event]
    #[arg(long, value_enum, conflicts_with = "bash")]
    agent: Option<Agent>,
    /// Try this file or `builtin:NAME` in place of the configured hooks
    #[arg(long = "plugin", value_name = "PLUGIN")]
    plugins: Vec<String>,
    #[command(flatten)]
    flags: Flags,
    /// Use the hooks' real state, and let them write, run programs and send requests
    #[arg(long)]
    live: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

const EXAMPLES: &str = "\
Examples:
  hookcell explain --bash 'git reset --hard'
  hookcell explain event.json --plugin ./lint.wasm --grant read=.";

impl Explain {
    pub fn execute(self) -> Result<()> {
        let events = self.events()?;
        let installation = Installation::open()?;
        self.plugins.iter().try_for_each(|typed| manage::source(&installation, typed).map(drop))?;
        let mut plan = Plan::load(&installation, events.first(), &self.flags.selection(&self.plugins))?;
        ensure!(plan.faults.is_empty(), "{}", plan.faults.join("\n"));
        plan.notice.iter().for_each(terminal::warning);
        let throwaway = tempfile::tempdir().context("cannot make a folder for throwaway state")?;
        if !self.live {
            plan.environment.outside = Outside::Rehearsed;
            plan.environment.state.folder = throwaway.path().into();
        }
        let judgements = engine::judge(&installation, plan, &events, Phase::Trial, Instant::now());
        if self.json {
            return terminal::say_json(&report::json(&judgements));
        }
        terminal::say(report::text(&judgements).trim_end());
        installation.cache.err().into_iter().for_each(terminal::warning);
        Ok(())
    }

    fn events(&self) -> Result<Vec<Event>> {
        let payload = match (&self.bash, &self.event_file) {
            (Some(command), _) => return Ok(vec![bash_event(command)?]),
            (_, Some(path)) if path != "-" => {
                ensure!(path.exists(), "there is no file {}; a shell command goes after --bash", path.display());
                // It may be a pipe, as from `<(jq …)`.
                let payload = File::open(path).and_then(stdin::read_event_from);
                payload.with_context(|| format!("cannot read {}", path.display()))?
            }
            _ => {
                ensure!(!std::io::stdin().is_terminal(), "give an EVENT_FILE, an event on stdin, or --bash 'COMMAND'");
                stdin::read_event()?
            }
        };
        Caller::expected(self.agent, None).read(payload)
    }
}

fn bash_event(command: &str) -> Result<Event> {
    let event = json!({
        "session_id": "explain",
        "cwd": env::current_dir()?.to_string_lossy(),
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": { "command": command },
    });
    Event::parse(event.to_string().into())
}
