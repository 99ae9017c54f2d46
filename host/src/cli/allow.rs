//! Answers a hook's latest refusals, by a grant or by accepting them.

use std::env;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use indexmap::IndexSet;
use toml::Table;

use super::describe::{self, shown};
use super::manage::{Target, checked};
use super::prompt::Consent;
use super::terminal::{self, BOLD, DIM, outside};
use crate::config::{Editor, Policy, Section, proposal};
use crate::model::{Grants, Layer, Name, Wanted};
use crate::store::Installation;
use crate::store::log::{Damage, Decision, Log, Record};

/// What agents set for the commands that their model runs.
const AGENT_VARIABLES: [&str; 6] =
    ["CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "GEMINI_CLI", "COPILOT_CLI", "CURSOR_AGENT"];

const UNCONFINED: &str = "unconfined = true";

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
        let is_agents = AGENT_VARIABLES.iter().any(|name| env::var_os(name).is_some()) && !io::stdin().is_terminal();
        ensure!(!is_agents, "only the user can allow this, in a terminal of their own");
        let installation = Installation::open()?;
        let mut runs = self.refused_runs(&installation)?;
        if runs.is_empty() {
            terminal::say("No refusal is logged");
            return Ok(());
        }
        let is_open = |refusals: &Vec<Record>| !is_answered(refusals, &installation);
        let chosen = runs.remove(runs.iter().position(is_open).unwrap_or(0));
        let answered = self.answer(&chosen, &installation);
        for other in runs.iter().filter(|refusals| is_open(refusals)) {
            terminal::say(format_args!("Another hook was refused too: hookcell allow {}", shown(&other[0].hook)));
        }
        answered
    }

    fn answer(&self, refusals: &[Record], installation: &Installation) -> Result<()> {
        let name = Name::try_from(refusals[0].hook.clone()).map_err(anyhow::Error::msg)?;
        terminal::say(describe_refusals(refusals));

        let (target, section) = target_of(&refusals[0], installation)?;
        let (key, lines) = (if self.refuse { "refuse" } else { "grant" }, self.lines(refusals)?);
        let write = |editor: &mut Editor| {
            editor.section = section;
            lines.iter().try_for_each(|line| editor.extend(&name, key, line.parse::<Table>()?))
        };
        let mut draft = target.draft()?;
        write(&mut draft)?;
        if draft.text() == draft.before {
            terminal::say(format_args!("{} has that already", outside(draft.path.display())));
            return Ok(());
        }
        check_policy(&draft, &name, &target)?;

        let (file, table) = (outside(draft.path.display()), format!("[{}.{name}.{key}]", section.key()));
        terminal::say(format_args!("\nThis adds to {table} in {file}:"));
        lines.iter().for_each(|line| terminal::say(format_args!("  {}", shown(line))));
        let grants = lines.iter().filter_map(|line| toml::from_str::<Grants>(line).ok());
        let cautions: Vec<_> = grants.flat_map(|grants| describe::cautions(&grants)).collect();
        if !self.refuse && !cautions.is_empty() {
            terminal::say(describe::warnings(cautions).trim_end());
        }
        self.consent.ask(if self.refuse { "Refuse this for good?" } else { "Allow this?" })?;
        target.edit(write)?;
        terminal::say(if self.refuse { "Refused for good" } else { "Allowed" });
        Ok(())
    }

    /// The refusals of each hook's last refused run, newest run first, in the session that had the last refusal.
    fn refused_runs(&self, installation: &Installation) -> Result<Vec<Vec<Record>>> {
        let (mut runs, mut damage) = (Vec::<Vec<Record>>::new(), Damage::default());
        Log::of(&installation.folders).reader()?.read_back(|line| {
            let Some(record) = damage.parse::<Record>(line) else { return true };
            let is_asked_for = self.hook.as_ref().is_none_or(|hook| **hook == record.hook);
            if record.decision != Decision::Refusal || !is_asked_for {
                return true;
            }
            if runs.first().is_some_and(|latest| latest[0].session != record.session) {
                return false;
            }
            match runs.iter_mut().find(|run| run[0].hook == record.hook && run[0].layer == record.layer) {
                Some(run) if run[0].time == record.time => run.insert(0, record),
                Some(_) => {}
                None => runs.push(vec![record]),
            }
            true
        })?;
        Ok(runs)
    }

    /// The lines of config that answer these refusals.
    fn lines(&self, refusals: &[Record]) -> Result<IndexSet<String>> {
        if self.unconfined {
            return Ok([UNCONFINED.into()].into());
        }
        let wanted = refusals.iter().filter_map(|refusal| refusal.wanted.clone());
        let lines: IndexSet<_> =
            wanted.filter(|it| it.is_grantable || self.refuse).map(|Wanted { line, .. }| line).collect();
        // Only its author knows the program or socket that a plugin meant.
        let is_template = |line: &String| line.contains("\"ARGUMENT\"") || line.ends_with("= \"PATH\"");
        ensure!(!lines.iter().any(is_template), "hookcell cannot tell what to grant; add the line by hand");
        ensure!(!lines.is_empty(), "no grant allows that, so nothing was changed");
        Ok(lines)
    }
}

/// Whether the config has since granted or accepted each of these refusals.
fn is_answered(refusals: &[Record], installation: &Installation) -> bool {
    let Ok((target, section)) = target_of(&refusals[0], installation) else { return false };
    let Ok(mut draft) = target.draft() else { return false };
    draft.section = section;
    let keys = draft.keys(&refusals[0].hook).unwrap_or_default();
    let has = |key: &str, line: &str| {
        let (Some(table), Ok(line)) = (keys.get(key).and_then(toml::Value::as_table), line.parse()) else {
            return false;
        };
        let mut extended = table.clone();
        proposal::overlay(&mut extended, line, true);
        extended == *table
    };
    let mut wanted = refusals.iter().filter_map(|refusal| refusal.wanted.as_ref());
    has("grant", UNCONFINED) || wanted.all(|wanted| has("grant", &wanted.line) || has("refuse", &wanted.line))
}

fn describe_refusals(refusals: &[Record]) -> String {
    let Record { hook, event, time, project, .. } = &refusals[0];
    let place = project.as_ref().map(|project| format!(" in {}", shown(project))).unwrap_or_default();
    let heading = format!("{BOLD}{}{BOLD:#}  {DIM}on {}{place}, at {}{DIM:#}", shown(hook), shown(event), shown(time));
    let plugin = describe::field("Runs", refusals[0].plugin.iter().map(|plugin| describe::prose(plugin)));
    let reasons = describe::field("Refused", refusals.iter().map(|refusal| shown(&refusal.reason)));
    format!("{heading}\n{plugin}{}", reasons.trim_end())
}

/// The file, and the table in it, that has the hook of this record.
fn target_of<'a>(record: &Record, installation: &'a Installation) -> Result<(Target<'a>, Section)> {
    let root = record.project.as_ref().map_or_else(env::current_dir, |project| Ok(PathBuf::from(project)))?;
    let target = |layer, folder| Target { installation, layer, folder, root: root.clone() };
    Ok(match record.layer {
        Some(Layer::Adopted) => (target(Layer::User, installation.folders.config()), Section::Adopted),
        Some(Layer::User) => (target(Layer::User, installation.folders.config()), Section::Hooks),
        Some(Layer::Project) => (target(Layer::Project, root.clone()), Section::Hooks),
        Some(Layer::Managed) => {
            bail!("`{}` is a managed hook, whose grants only the administrator can change", record.hook)
        }
        Some(Layer::CommandLine) | None => {
            bail!("`{}` has its grants on its command line; add a --grant there", record.hook)
        }
    })
}

/// A hook that the policy refuses would block where it only lacked something before.
fn check_policy(draft: &Editor, name: &Name, target: &Target) -> Result<()> {
    let (plugins, config) = (target.installation.plugins(), draft.config().context("nothing was changed")?);
    let hook = match draft.section {
        Section::Adopted => config.adopted(name).into_hook(name.clone(), ""),
        Section::Hooks => {
            config.hooks(&plugins).into_iter().find(|hook| hook.name == *name).context("its hook is gone")?
        }
    };
    Policy::read(plugins.folders)?.check(&hook, &target.root, &plugins).context("nothing was changed")
}
