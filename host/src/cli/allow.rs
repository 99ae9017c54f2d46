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
use super::pipeline::Installation;
use super::prompt::Consent;
use super::terminal::{self, BOLD, DIM, outside};
use crate::config::{Editor, Policy, Section};
use crate::hook::{Grants, Layer, Name, Wanted};
use crate::store::log::{Damage, Decision, Log, Record};

/// What agents set for the commands that their model runs.
const AGENT_VARIABLES: [&str; 6] =
    ["CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "GEMINI_CLI", "COPILOT_CLI", "CURSOR_AGENT"];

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
        let refusals = self.latest_refusals(&installation)?;
        let Some(first) = refusals.first() else {
            terminal::say("No refusal is logged");
            return Ok(());
        };
        let name = Name::try_from(first.hook.clone()).map_err(anyhow::Error::msg)?;
        terminal::say(describe_refusals(&refusals));

        let (key, lines) = (if self.refuse { "refuse" } else { "grant" }, self.lines(&refusals)?);
        let (target, section) = target_of(first, &installation)?;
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
        if !self.refuse {
            let cautions = lines.iter().filter_map(|line| toml::from_str::<Grants>(line).ok());
            let cautions = describe::warnings(cautions.flat_map(|grants| describe::cautions(&grants)).collect());
            (!cautions.is_empty()).then(|| terminal::say(cautions.trim_end()));
        }
        self.consent.ask(if self.refuse { "Refuse this for good?" } else { "Allow this?" })?;
        target.edit(write)?;
        terminal::say(if self.refuse { "Refused for good" } else { "Allowed" });
        Ok(())
    }

    /// Those of one run of one hook, in the order in which it met them.
    fn latest_refusals(&self, installation: &Installation) -> Result<Vec<Record>> {
        let (mut refusals, mut damage) = (Vec::<Record>::new(), Damage::default());
        Log::of(&installation.folders).reader()?.read_back(|line| {
            let Some(record) = damage.parse::<Record>(line) else { return true };
            let is_wanted = match refusals.first() {
                Some(latest) if latest.time != record.time => return false,
                Some(latest) => (&latest.hook, latest.layer) == (&record.hook, record.layer),
                None => self.hook.as_ref().is_none_or(|hook| **hook == record.hook),
            };
            refusals.extend((is_wanted && record.decision == Decision::Refusal).then_some(record));
            true
        })?;
        refusals.reverse();
        Ok(refusals)
    }

    /// The lines of config that answer these refusals.
    fn lines(&self, refusals: &[Record]) -> Result<IndexSet<String>> {
        if self.unconfined {
            return Ok(["unconfined = true".into()].into());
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
