use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use indexmap::IndexSet;

use super::describe::{self, shown};
use super::prompt::Consent;
use super::terminal::{self, BOLD, DIM, GOOD, WARN, outside};
use super::warnings;
use crate::adopt::{self, Choice, Effect, NativeHook, Progress, ReturningHook, Selection, Step, prefix};
use crate::confine;
use crate::model::paths;
use crate::setup::Adoption;
use crate::store::Installation;

/// Confine the hooks that your agents already have, where they stand
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Adopt {
    /// One of Claude Code's settings files. A project's confines the hooks in that project alone [default: every agent's]
    settings: Option<PathBuf>,
    /// Give the settings files back as they were
    #[arg(long)]
    undo: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    consent: Consent,
}

const EXAMPLES: &str = "\
Examples:
  hookcell adopt --dry-run
  hookcell adopt
  hookcell adopt --undo";

impl Adopt {
    pub fn execute(self) -> Result<()> {
        let installation = Installation::open()?;
        let choice = match &self.settings {
            Some(file) => Choice::of_file(&installation.folders, file)?,
            None => Choice::all_agents(&installation.folders)?,
        };
        let effect = if self.dry_run { Effect::DryRun } else { Effect::Real };
        if self.undo {
            if undo(&installation, &choice.selection, effect)? == 0 {
                terminal::say("Nothing here was adopted");
            }
            return Ok(());
        }

        let adoption = Adoption::new(&installation, &choice, effect)?;
        terminal::say(describe_adoption(&adoption, &installation.folders.home).trim_end());
        if !adoption.changes_anything() {
            terminal::say("Nothing to change");
            return Ok(());
        }
        if self.dry_run {
            return Ok(());
        }
        self.consent.ask("Confine these hooks?")?;
        if adoption.plan.install_file.is_some() {
            warnings::about_cache(&installation);
        }
        let done = adoption.carry_out(&|progress| print(progress, effect))?;
        terminal::say("Adopted. `hookcell allow` answers a refusal, and `hookcell adopt --undo` takes all this back.");
        done.review_reminders().into_iter().for_each(terminal::warning);
        Ok(())
    }
}

/// Gives back the selected settings files, and returns how many changes that undid.
pub fn undo(installation: &Installation, selection: &Selection, effect: Effect) -> Result<usize> {
    adopt::undo(installation, selection, effect, &|progress| print(progress, effect))
}

fn print(progress: Progress, effect: Effect) {
    let verb = if effect == Effect::DryRun { "Would restore" } else { "Restored" };
    match progress {
        Progress::NeedsReview(reminder) => terminal::warning(reminder),
        Progress::RestoredFile(file) => terminal::say(outside(format_args!("{verb} {}", file.display()))),
        Progress::RestoredHook(hook) => {
            terminal::say(outside(format_args!("{verb} `{}` in {}", hook.name, hook.settings.display())))
        }
        Progress::ProjectIsGone { hook, root } => {
            let root = root.display();
            terminal::warning(format_args!("{root} is gone, so `{}` can be restored only once it is back", hook.name))
        }
        Progress::NeedsTrust => terminal::warning(warnings::NOT_AS_APPROVED),
    }
}

fn describe_adoption(Adoption { plan, migration, .. }: &Adoption, home: &Path) -> String {
    let place = |file: &Path| shown(&paths::written(file, Path::new("none"), home));
    let mut lines = IndexSet::new();
    for (hook, step) in &plan.hooks {
        lines.insert(describe_hook(hook, *step, &place(&hook.file)));
    }
    lines.extend(migration.hooks.iter().map(|it| describe_return(it, &place(&it.hook.settings))));
    let mut text: String = lines.into_iter().map(|line| line + "\n").collect();
    if let Some(file) = &plan.prefix_file {
        text += &format!(
            "This sets Claude Code's shell prefix in {}, which also confines hooks that come later.\n",
            place(file)
        );
    }
    if let Some(file) = &plan.install_file {
        text += &format!("This installs hookcell, with its default guards, in {}.\n", place(file));
    }
    let mut cautions = Vec::new();
    if let Some(file) = &plan.overrider {
        let local = file.with_file_name("settings.local.json");
        let remedy = if file.ends_with(".claude/settings.json") || *file == local {
            format!(
                "`hookcell adopt {}` sets hookcell's for this project",
                shown(&prefix::quoted(&local.to_string_lossy()))
            )
        } else {
            format!("Only the administrator can take {} out of it", prefix::VARIABLE)
        };
        cautions.push(format!("{} sets another shell prefix, so no hook is confined here. {remedy}.", place(file)));
    }
    cautions.extend(plan.review_reminders().iter().map(|reminder| format!("{reminder}.")));
    if !confine::REPORTS_REFUSALS {
        cautions
            .push("This system does not report what it refuses a hook, so try each guard once it is confined.".into());
    }
    text + &describe::warnings(cautions)
}

fn describe_hook(hook: &NativeHook, step: Step, file: &str) -> String {
    let (name, event, command) = (&hook.name, shown(&hook.entry.event), hook.command());
    let what = format!("{BOLD}{name}{BOLD:#}  {DIM}{event} in {file}: {command}{DIM:#}");
    match step {
        Step::Covered => format!("{GOOD}Confined{GOOD:#}    {what}"),
        Step::Wrap => format!("{GOOD}Wrapped{GOOD:#}     {what}"),
        Step::Leave(reason) => {
            format!("{WARN}Unconfined{WARN:#}  {what}\n            With {}, {reason}.", hook.agent.title())
        }
    }
}

fn describe_return(returning: &ReturningHook, file: &str) -> String {
    let name = format!("{BOLD}{}{BOLD:#}", returning.hook.name);
    match returning.stays {
        None => format!("{GOOD}Returns{GOOD:#}     {name}  {DIM}from a plugin to its entry in {file}, confined{DIM:#}"),
        Some(reason) => format!("{WARN}Stays{WARN:#}       {name}  {DIM}as a plugin, since {reason}{DIM:#}"),
    }
}
