//! Moves native hooks into the sandbox. A hook's native entry is the last thing to go and the first to come back, so
//! being killed at any point leaves one of the two in force, and running again finishes the job.

mod plan;
pub mod undo;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use self::plan::{Move, Planner};
use super::describe::{self, shown};
use super::install::precompile;
use super::manage::Target;
use super::pipeline::Installation;
use super::prompt::Consent;
use super::terminal::{self, BOLD, WARN};
use crate::adopt::{Ledger, NativeHook, Record};
use crate::agent::settings::SettingsFile;
use crate::agent::{self, Agent, Places, Scope};
use crate::config::Layers;
use crate::hook::{Layer, Mode};
use crate::plugin::Shelf;
use crate::store::files;

/// Move the scripts in Claude Code's settings into the sandbox, and rebuild those that were edited since
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Adopt {
    /// One settings file [default: yours and this project's]
    settings: Option<PathBuf>,
    /// Put the native hooks back
    #[arg(long)]
    undo: bool,
    /// Show what would be moved, without building or changing anything
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    consent: Consent,
}

const EXAMPLES: &str = "\
Examples:
  hookcell adopt --dry-run
  hookcell adopt .claude/settings.local.json
  hookcell adopt --undo";

impl Adopt {
    pub fn execute(self) -> Result<()> {
        let installation = Installation::open()?;
        let chosen = self.chosen_files(&installation.folders.home)?;
        if self.undo {
            let is_chosen = |record: &Record| chosen.iter().any(|(path, _)| *path == record.settings);
            if undo::restore(&installation, &is_chosen, self.dry_run)? == 0 {
                terminal::say("Nothing here was adopted");
            }
            return Ok(());
        }
        let _lock = (!self.dry_run).then(|| Ledger::lock(&installation.folders)).transpose()?;
        let mut ledger = Ledger::read(&installation.folders)?;
        let mut planner = Planner::new(&installation, &ledger, self.dry_run);
        let (mut moves, mut any_stays) = (Vec::new(), false);
        for (path, project) in &chosen {
            let mut natives = NativeHook::all_in(path)?;
            let edited = planner.edited(path).into_iter().filter(|it| !natives.contains(it)).collect::<Vec<_>>();
            natives.extend(edited);
            for native in natives {
                let planned = planner.plan(&native, path, project.as_deref());
                terminal::say(format_args!("{}\n", describe_plan(&native, path, &planned)));
                any_stays |= planned.is_err();
                moves.extend(planned);
            }
        }
        if moves.is_empty() {
            terminal::say(if any_stays { "No hook can move" } else { "Nothing to adopt" });
            return Ok(());
        }
        terminal::say(describe::warnings(side_effects(&installation, &moves)).trim_end());
        if !self.dry_run {
            self.consent.ask("Run these hooks in the sandbox?")?;
            moves.iter().try_for_each(|planned| carry_out(&installation, &mut ledger, planned))?;
            terminal::say("`hookcell adopt --undo` puts the native hooks back.");
        }
        Ok(())
    }

    /// Each settings file, with its project unless it is the user's own.
    fn chosen_files(&self, home: &Path) -> Result<Vec<(PathBuf, Option<PathBuf>)>> {
        let named =
            self.settings.as_deref().map(std::path::absolute).transpose()?.map(|it| crate::hook::paths::normal(&it));
        let start = named.as_deref().and_then(Path::parent).map_or_else(env::current_dir, |it| Ok(it.into()))?;
        let files_of = |root: &Path| [Scope::Project, Scope::Local].map(|scope| settings_file(scope, home, root));
        // Hooks of the home folder, as a project, would run in every project below it.
        let real_home = files::real_path(home);
        let mut roots = start.ancestors().take_while(|folder| !real_home.starts_with(files::real_path(folder)));
        let root = roots.find(|root| root.join(".git").exists() || files_of(root).iter().any(|file| file.exists()));
        let own = settings_file(Scope::User, home, home);
        let of_project = root.into_iter().flat_map(|root| files_of(root).map(|file| (file, Some(root.to_path_buf()))));
        let mut chosen: Vec<_> = [(own, None)].into_iter().chain(of_project).collect();
        if let Some(named) = named {
            chosen.retain(|(path, _)| files::real_path(path) == files::real_path(&named));
            chosen.truncate(1);
            ensure!(!chosen.is_empty(), "{} is neither your Claude Code settings nor a project's", named.display());
            ensure!(self.undo || named.exists(), "{} does not exist", named.display());
        }
        Ok(chosen)
    }
}

fn settings_file(scope: Scope, home: &Path, root: &Path) -> PathBuf {
    Agent::Claude.settings_file(scope, Places { home, root }).unwrap_or_default()
}

/// The `hookcell.toml` for the user's hooks or a project's.
fn target<'a>(installation: &'a Installation, project: Option<&Path>) -> Target<'a> {
    let (layer, folder) =
        project.map_or((Layer::User, installation.folders.config()), |it| (Layer::Project, it.into()));
    Target { installation, layer, folder, root: project.unwrap_or(&installation.folders.home).into() }
}

/// The settings file in which hookcell must be registered for this hook to run, unless it is so already.
fn lacks_hookcell(installation: &Installation, record: &Record) -> Option<(Scope, PathBuf)> {
    let (home, project) = (&installation.folders.home, record.project.as_deref());
    let scopes = [Scope::Managed, Scope::User, Scope::Local];
    let files = scopes.map(|scope| (scope, settings_file(scope, home, project.unwrap_or(home))));
    let files = &files[..if project.is_some() { 3 } else { 2 }];
    let has_us = |(_, path): &(Scope, PathBuf)| {
        let entries = Agent::Claude.open_accepted(path).map(|file| file.entries()).unwrap_or_default();
        entries.iter().any(|it| it.is_ours && it.event == record.native.event && it.sees_all)
    };
    files.last().cloned().filter(|_| !files.iter().any(has_us))
}

fn describe_plan(native: &NativeHook, settings: &Path, planned: &Result<Move>) -> String {
    let was = format!("{} ({})", describe::prose(&native.describe()), shown(&settings.to_string_lossy()));
    match planned {
        Ok(Move { hook, .. }) => {
            let place = describe::field("As", [format!("`{}` in the {} hooks", hook.name, hook.layer)]);
            format!("{BOLD}Moves{BOLD:#} {was}\n{place}{}", describe::conduct(hook))
        }
        Err(reason) => format!("{WARN}Stays{WARN:#} {was}\n  {}", describe::prose(&format!("{reason:#}"))),
    }
}

fn side_effects(installation: &Installation, moves: &[Move]) -> Vec<String> {
    let mut lines = indexmap::IndexSet::new();
    // The user's own hooks move first, and an install for them serves the project's too.
    if let Some((_, path)) = moves.iter().find_map(|it| lacks_hookcell(installation, &it.record)) {
        lines
            .insert(format!("This installs hookcell, with its default guards, in {}.", shown(&path.to_string_lossy())));
    }
    for Move { record, .. } in moves {
        if record.project.is_some() && record.settings.ends_with("settings.json") {
            let path = shown(&record.settings.to_string_lossy());
            lines.insert(format!("If you commit the change to {path}, your teammates lose these hooks."));
        }
    }
    lines.into_iter().collect()
}

fn carry_out(installation: &Installation, ledger: &mut Ledger, planned: &Move) -> Result<()> {
    let (Move { record, hook, keys, .. }, folders) = (planned, &installation.folders);
    let candidate = planned.candidate.as_ref().context("it was not built")?;
    let (plugins, target) = (installation.plugins(), target(installation, record.project.as_deref()));
    files::write_private(&plan::plugin_path(installation, record), &candidate.bytes)?;
    // While the native entry is there, a record of it does no harm.
    let is_first = |ledger: &Ledger, path: &Path| !ledger.records.iter().any(|it| it.settings == path && it != record);
    let is_new = !ledger.records.contains(record);
    ledger.records.extend(is_new.then(|| record.clone()));
    ledger.save(folders)?;
    candidate.keep(&plugins, Shelf::Own, || {
        precompile(installation, std::slice::from_ref(hook))?;
        target.edit(|editor| plan::write(editor, &record.name, keys))
    })?;

    let layers = Layers::load(&plugins, &target.root, Ok(Vec::new()))?;
    let mut live = layers.hooks.iter().filter(|it| it.mode == Mode::Enforce && it.plugin.is_ok());
    if !live.any(|it| it.name == record.name && it.layer == target.layer) && record.is_native()? {
        bail!("`{}` would not be enforced, so its native hook stays; `hookcell list` shows why", record.name);
    }
    let mut change = |path: &Path, edit: &dyn Fn(&mut SettingsFile) -> Result<()>| {
        let mut settings = Agent::Claude.open(path)?;
        edit(&mut settings)?;
        if !settings.is_changed() {
            return Ok(());
        }
        ledger.note_change(path, &settings.before, settings.text(), is_new && is_first(ledger, path));
        ledger.save(folders).and_then(|()| settings.save())
    };
    if let Some((scope, path)) = lacks_hookcell(installation, record) {
        Agent::Claude.open_accepted(&path).context("Claude Code ignores the file that would call hookcell")?;
        change(&path, &|settings| settings.set_ours(&Agent::Claude.entries(&agent::program()?, scope)))?;
    }
    change(&record.settings, &|settings| record.native.remove_from(settings))?;
    terminal::say(format_args!("{} `{}`", if is_new { "Adopted" } else { "Rebuilt" }, record.name));
    Ok(())
}
