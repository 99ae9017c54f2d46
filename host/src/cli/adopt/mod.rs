//! Confines the agents' own hooks where they stand.

mod migration;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::describe::{self, shown};
use super::install::precompile;
use super::prompt::Consent;
use super::terminal::{self, BOLD, DIM, GOOD, WARN, outside};
use crate::adopt::{self, Found, Ledger, Plan, Step};
use crate::agent::{Agent, Places, SettingsScope};
use crate::config::{ConfigFile, Layers, Project};
use crate::confine;
use crate::model::{Layer, paths};
use crate::store::Installation;
use crate::store::{CONFIG_FILE, files};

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

const CODEX_REVIEW: &str = "Codex skips a changed hook until you have reviewed it: start Codex and enter /hooks";

/// The agents and the settings that one `adopt` is about.
struct Choice {
    agents: Vec<Agent>,
    scope: SettingsScope,
    root: PathBuf,
}

impl Adopt {
    pub fn execute(self) -> Result<()> {
        let installation = Installation::open()?;
        let choice = self.choice(&installation)?;
        let places = Places { home: &installation.folders.home, root: &choice.root };
        let folder = Agent::Claude.settings_file(choice.scope, places).and_then(|file| Some(file.parent()?.to_owned()));
        let is_chosen = |_: Agent, file: &Path| self.settings.is_none() || file.parent() == folder.as_deref();
        if self.undo {
            if undo(&installation, &is_chosen, self.dry_run)? == 0 {
                terminal::say("Nothing here was adopted");
            }
            return Ok(());
        }
        confine::prove().context("nothing was adopted")?;
        let _lock = (!self.dry_run).then(|| Ledger::lock(&installation.folders)).transpose()?;
        let mut ledger = Ledger::read(&installation.folders)?;
        let plan = Plan::new(&choice.agents, choice.scope, places)?;
        let moved = migration::plan(&installation, &ledger, &is_chosen);
        terminal::say(describe_plan(&plan, &moved, &installation.folders.home).trim_end());
        if !plan.changes_anything() && moved.iter().all(|it| it.stays.is_some()) {
            terminal::say("Nothing to change");
            return Ok(());
        }
        if self.dry_run {
            return Ok(());
        }
        self.consent.ask("Confine these hooks?")?;
        if plan.install_file.is_some() {
            precompile(&installation, &Layers::here(&installation.plugins())?.hooks).context("nothing was adopted")?;
        }
        migration::carry_out(&installation, &mut ledger, &moved)?;
        // The hooks that came back are in no plan yet.
        let plan = Plan::new(&choice.agents, choice.scope, places)?;
        plan.carry_out(&mut ledger, &installation.folders)?;
        terminal::say("Adopted. `hookcell allow` answers a refusal, and `hookcell adopt --undo` takes all this back.");
        if plan.wrapped().any(|found| found.agent == Agent::Codex) {
            terminal::warning(CODEX_REVIEW);
        }
        Ok(())
    }

    fn choice(&self, installation: &Installation) -> Result<Choice> {
        let home = &installation.folders.home;
        let root = Project::find(&installation.folders, &env::current_dir()?).root;
        let Some(named) = &self.settings else {
            let is_here = |agent: &Agent| agent.is_in_use(Places { home, root: &root });
            let mut agents: Vec<_> = Agent::ALL.into_iter().filter(is_here).collect();
            if !agents.contains(&Agent::Claude) && (agents.is_empty() || root.join(".claude").exists()) {
                agents.insert(0, Agent::Claude);
            }
            return Ok(Choice { agents, scope: SettingsScope::User, root });
        };
        let named = paths::normal(&std::path::absolute(named)?);
        let is_file_of = |scope, root: &Path| {
            let file = Agent::Claude.settings_file(scope, Places { home, root });
            file.is_some_and(|file| files::real_path(&file) == files::real_path(&named))
        };
        let project = named.ancestors().nth(2).unwrap_or(&root);
        let (scope, root) = if is_file_of(SettingsScope::User, home) {
            (SettingsScope::User, root.clone())
        } else if is_file_of(SettingsScope::Local, project) || is_file_of(SettingsScope::Project, project) {
            (SettingsScope::Local, project.into())
        } else {
            bail!("{} is neither your Claude Code settings nor a project's", named.display());
        };
        ensure!(self.undo || named.parent().is_some_and(Path::exists), "{} does not exist", named.display());
        Ok(Choice { agents: vec![Agent::Claude], scope, root })
    }
}

/// Gives back the chosen settings files, and returns how many changes that undid.
pub fn undo(installation: &Installation, is_chosen: &dyn Fn(Agent, &Path) -> bool, dry_run: bool) -> Result<usize> {
    let folders = &installation.folders;
    let ledger = Ledger::read(folders)?;
    if ledger.changes.is_empty() && ledger.moved.is_empty() {
        return Ok(0);
    }
    let _lock = (!dry_run).then(|| Ledger::lock(folders)).transpose()?;
    let mut ledger = Ledger::read(folders)?;
    let chosen = ledger.changes.iter().filter(|(file, changes)| is_chosen(changes.agent, file));
    let chosen: Vec<_> = chosen.map(|(file, _)| file.clone()).collect();
    if !dry_run && chosen.iter().any(|file| ledger.changes[file].agent == Agent::Codex) {
        terminal::warning(CODEX_REVIEW);
    }
    for file in &chosen {
        if !dry_run {
            adopt::restore(file, &mut ledger, folders, is_install_unused(installation))?;
        }
        let verb = if dry_run { "Would restore" } else { "Restored" };
        terminal::say(outside(format_args!("{verb} {}", file.display())));
    }
    Ok(chosen.len() + migration::undo(installation, &mut ledger, is_chosen, dry_run)?)
}

/// Whether no configured hook would be lost if the entries that call hookcell went.
fn is_install_unused(installation: &Installation) -> bool {
    let folders = &installation.folders;
    ConfigFile::read(Layer::User, &folders.config()).is_ok_and(|file| file.content.hooks.is_empty())
        && !folders.managed().join(CONFIG_FILE).exists()
        && fs::read_dir(folders.trust()).into_iter().flatten().next().is_none()
}

fn describe_plan(plan: &Plan, moved: &[migration::Return], home: &Path) -> String {
    let place = |file: &Path| shown(&paths::written(file, Path::new("none"), home));
    let mut lines = indexmap::IndexSet::new();
    for (found, step) in &plan.hooks {
        lines.insert(describe_hook(found, *step, &place(&found.file)));
    }
    lines.extend(moved.iter().map(|it| it.describe(&place(&it.hook.settings))));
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
        let remedy = "`hookcell adopt .claude/settings.local.json` outranks a project's";
        cautions.push(format!("{} sets another shell prefix, so no hook is confined here. {remedy}.", place(file)));
    }
    if plan.wrapped().any(|found| found.agent == Agent::Codex) {
        cautions.push(format!("{CODEX_REVIEW}."));
    }
    if !confine::REPORTS_REFUSALS {
        cautions
            .push("This system does not report what it refuses a hook, so try each guard once it is confined.".into());
    }
    text + &describe::warnings(cautions)
}

fn describe_hook(found: &Found, step: Step, file: &str) -> String {
    let (name, event, command) = (&found.name, shown(&found.entry.event), found.command());
    let what = format!("{BOLD}{name}{BOLD:#}  {DIM}{event} in {file}: {command}{DIM:#}");
    match step {
        Step::Covered => format!("{GOOD}Confined{GOOD:#}    {what}"),
        Step::Wrap => format!("{GOOD}Wrapped{GOOD:#}     {what}"),
        Step::Leave(reason) => {
            format!("{WARN}Unconfined{WARN:#}  {what}\n            With {}, {reason}.", found.agent.title())
        }
    }
}
