use std::env;
use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};
use clap::Args;

use super::describe::{self, shown};
use super::manage::checked;
use super::prompt::Consent;
use super::terminal::{self, BOLD, DIM, outside};
use super::warnings;
use crate::agent::Agent;
use crate::model::Name;
use crate::setup::{RefusedRun, Remedy};
use crate::store::Installation;
use crate::store::log::Record;

/// Show what a hook was last refused, ask, and grant just that
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Allow {
    /// The hook [default: the one that was refused last]
    #[arg(value_parser = checked::<Name>)]
    hook: Option<Name>,
    /// Go on refusing it, and say no more of it
    #[arg(long)]
    refuse: bool,
    /// Let the hook's programs run with all of your rights
    #[arg(long, conflicts_with = "refuse")]
    unconfined: bool,
    #[command(flatten)]
    consent: Consent,
}

const EXAMPLES: &str = "\
Examples:
  hookcell allow
  hookcell allow plugin.notify.slack --refuse";

impl Allow {
    pub fn execute(self) -> Result<()> {
        ensure!(!is_run_by_model(), "only the user can allow this, in a terminal of their own");
        let installation = Installation::open()?;
        let mut runs = RefusedRun::latest(&installation, self.hook.as_ref())?;
        if runs.is_empty() {
            terminal::say("No refusal is logged");
            return Ok(());
        }
        let is_open = |run: &RefusedRun| !run.is_answered(&installation);
        let chosen = runs.remove(runs.iter().position(is_open).unwrap_or(0));
        let answered = self.answer(&chosen, &installation);
        for other in runs.iter().filter(|run| is_open(run)) {
            terminal::say(format_args!("Another hook was refused too: hookcell allow {}", shown(&other.first().hook)));
        }
        answered
    }

    fn answer(&self, run: &RefusedRun, installation: &Installation) -> Result<()> {
        let name = run.hook_name()?;
        terminal::say(describe_refusals(run));
        let allowance = run.allowance(installation, name, self.remedy())?;
        let draft = allowance.draft()?;
        let file = outside(draft.path.display());
        if !draft.is_changed() {
            terminal::say(format_args!("{file} has that already"));
            return Ok(());
        }

        terminal::say(format_args!("\nThis adds to {} in {file}:", allowance.table()));
        for line in &allowance.lines {
            terminal::say(format_args!("  {}", shown(line)));
        }
        let cautions: Vec<_> = allowance.grants().flat_map(|grants| describe::cautions(&grants)).collect();
        if !self.refuse && !cautions.is_empty() {
            terminal::say(describe::warnings(cautions).trim_end());
        }
        self.consent.ask(if self.refuse { "Refuse this for good?" } else { "Allow this?" })?;
        warnings::about_trust(&allowance.carry_out()?);
        terminal::say(if self.refuse { "Refused for good" } else { "Allowed" });
        Ok(())
    }

    fn remedy(&self) -> Remedy {
        if self.refuse {
            Remedy::Refuse
        } else if self.unconfined {
            Remedy::Unconfine
        } else {
            Remedy::Grant
        }
    }
}

fn is_run_by_model() -> bool {
    let mut variables = Agent::ALL.into_iter().flat_map(|agent| agent.profile().command_variables);
    variables.any(|name| env::var_os(name).is_some()) && !io::stdin().is_terminal()
}

fn describe_refusals(run: &RefusedRun) -> String {
    let Record { hook, event, time, project, plugin, .. } = run.first();
    let place = project.as_ref().map(|project| format!(" in {}", shown(project))).unwrap_or_default();
    let heading = format!("{BOLD}{}{BOLD:#}  {DIM}on {}{place}, at {}{DIM:#}", shown(hook), shown(event), shown(time));
    let plugin = describe::field("Runs", plugin.iter().map(|plugin| describe::prose(plugin)));
    let reasons = describe::field("Refused", run.refusals.iter().map(|refusal| shown(&refusal.reason)));
    format!("{heading}\n{plugin}{}", reasons.trim_end())
}
