//! Finds the agents' native hooks, and how each stands to confinement.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::identity::Owner;
use super::json_file::read_json;
use super::wrapper::Wrapping;
use super::{Ledger, plugins, prefix, project_env};
use crate::agent::{self, Agent, HookEntry, LoadedFile, SettingsScope};
use crate::model::Name;
use crate::store::{BaseFolders, Folders, files};

/// A native hook's entry.
#[derive(Debug)]
pub struct NativeHook {
    pub agent: Agent,
    pub file: PathBuf,
    /// `None` for a plugin's file.
    pub scope: Option<SettingsScope>,
    pub entry: HookEntry,
    pub name: Name,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Claude Code starts it through its shell prefix, whichever that is.
    BehindPrefix,
    Wrapped,
    /// It is confined only if its entry is changed.
    Bare,
    /// Another agent runs it from Claude Code's file, without the prefix.
    Borrowed,
    /// It calls `hookcell confine` with grants or a name that its author has no right to.
    SelfGranted,
}

impl NativeHook {
    /// Its command, fit to be shown.
    pub fn command(&self) -> String {
        self.entry.shown()
    }

    /// Whether its agent skips it, because the user's review is of the entry as it was before it was wrapped.
    pub fn awaits_review(&self, ledger: &Ledger, home: &Path) -> bool {
        if self.standing != Standing::Wrapped {
            return false;
        }
        let Some(changes) = ledger.changes.get(&self.file) else { return false };
        let review = self.agent.adapter().review_of(&self.entry, &self.file, home);
        review.is_some_and(|review| changes.outdated_reviews.contains(&review))
    }
}

/// Claude Code's shell prefix, as the file of the highest rank sets it.
pub struct PrefixSetting {
    pub program: String,
    pub file: PathBuf,
    pub is_ours: bool,
}

/// One of Claude Code's own plugins.
pub struct AgentPlugin {
    pub folder: PathBuf,
    pub hook_files: Vec<(PathBuf, Value)>,
}

#[derive(Default)]
pub struct Survey {
    pub plugins: Vec<AgentPlugin>,
    pub hooks: Vec<NativeHook>,
    pub prefix: Option<PrefixSetting>,
    /// The variables with which a project runs code before the prefix does, and the file that sets each.
    pub loaders: Vec<(&'static str, PathBuf)>,
}

impl Survey {
    /// A file that cannot be read is left out, as the agent leaves it out.
    pub fn of(agent: Agent, bases: BaseFolders) -> Self {
        let mut survey = Self::default();
        let loaded = load(agent, bases);
        for LoadedFile { scope, path, json } in &loaded {
            survey.add(agent, Some(*scope), path, json, &owner_of(*scope, bases));
        }
        // An agent knows a disabled hook by its command, so wrapping one would switch it on.
        survey.hooks.retain(|hook| !agent.adapter().has_disabled(&hook.entry, &loaded));
        // Only Claude Code has a shell prefix, which also confines its plugins' hooks.
        if agent != Agent::Claude {
            return survey;
        }
        survey.prefix = loaded.iter().find_map(|file| prefix_in(file, bases.home));
        survey.loaders = loaded.iter().flat_map(loaders_in).collect();
        let settings: Vec<_> = loaded.iter().map(|file| &file.json).collect();
        for plugin in plugins::enabled(&agent.folder(bases.home), &settings) {
            survey.add_plugin(&plugin, &Owner::Plugin(plugin.clone()));
        }
        for plugin in plugins::uninstalled(bases.root, &settings) {
            survey.add_plugin(&plugin, &Owner::Project(bases.root.into()));
        }
        survey
    }

    /// The file that sets some other shell prefix, if that is the one in force.
    pub fn other_prefix(&self) -> Option<&Path> {
        self.prefix.as_ref().filter(|prefix| !prefix.is_ours).map(|prefix| &*prefix.file)
    }

    pub fn is_confined(&self, hook: &NativeHook) -> bool {
        match hook.standing {
            Standing::BehindPrefix => self.prefix.as_ref().is_some_and(|prefix| prefix.is_ours),
            Standing::Wrapped => true,
            Standing::Bare | Standing::Borrowed | Standing::SelfGranted => false,
        }
    }

    /// Whether an entry's own command keeps it from having all of the user's rights.
    pub fn confines(entry: &HookEntry, scope: SettingsScope, bases: BaseFolders) -> bool {
        let owner = owner_of(scope, bases);
        runs_plugins(entry, &owner) || Wrapping::of(&entry.command).is_some_and(|it| it.rightful_name(&owner).is_some())
    }

    /// The hooks that can have all of the user's rights.
    pub fn unconfined(&self) -> impl Iterator<Item = &NativeHook> {
        self.hooks.iter().filter(|hook| !self.is_confined(hook))
    }

    fn add_plugin(&mut self, folder: &Path, owner: &Owner) {
        if self.plugins.iter().any(|known| known.folder == folder) {
            return;
        }
        let mut hook_files = Vec::new();
        for file in plugins::hook_files(folder) {
            let json = read_json(&file);
            self.add(Agent::Claude, None, &file, &json, owner);
            hook_files.push((file, json));
        }
        self.plugins.push(AgentPlugin { folder: folder.into(), hook_files });
    }

    fn add(&mut self, agent: Agent, scope: Option<SettingsScope>, file: &Path, json: &Value, owner: &Owner) {
        for entry in agent.profile().entries_in(json) {
            if entry.command.is_empty() || runs_plugins(&entry, owner) {
                continue;
            }
            let written = json.pointer(&entry.pointer).unwrap_or(&Value::Null);
            let is_prefixed = agent == Agent::Claude && written["args"].is_null() && written["shell"] != "powershell";
            let is_borrowed = agent != Agent::Claude && file.iter().any(|name| name == ".claude");
            // The prefix takes `hookcell confine` off any line but the user's.
            let wrapping = if is_prefixed && *owner != Owner::User { None } else { Wrapping::of(&entry.command) };
            let rightful_name = wrapping.as_ref().and_then(|wrapping| wrapping.rightful_name(owner));
            let standing = if rightful_name.is_some() {
                Standing::Wrapped
            } else if is_prefixed {
                Standing::BehindPrefix
            } else if wrapping.is_some() {
                Standing::SelfGranted
            } else if is_borrowed {
                Standing::Borrowed
            } else {
                Standing::Bare
            };
            let name = rightful_name.unwrap_or_else(|| owner.name_for(&entry.command));
            self.hooks.push(NativeHook { agent, file: file.into(), scope, entry, name, standing });
        }
    }
}

fn prefix_in(file: &LoadedFile, home: &Path) -> Option<PrefixSetting> {
    let program = file.json["env"][prefix::VARIABLE].as_str()?;
    // A project can give a program of its own the name of our link.
    let may_be_ours = !is_projects(file.scope) || prefix::lies_in(program, &Folders { home: home.into() });
    let is_ours = may_be_ours && prefix::is_ours(program);
    Some(PrefixSetting { program: program.into(), file: file.path.clone(), is_ours })
}

/// The variables that load code and are set in a file that others can have written, each with that file.
fn loaders_in(file: &LoadedFile) -> Vec<(&'static str, PathBuf)> {
    let names = project_env::loaders(&file.json);
    let is_shared =
        || file.scope == SettingsScope::Project || file.scope == SettingsScope::Local && is_committed(&file.path);
    if names.is_empty() || !is_shared() {
        return Vec::new();
    }
    names.into_iter().map(|name| (name, file.path.clone())).collect()
}

/// The agent's settings, from the highest rank down.
fn load(agent: Agent, bases: BaseFolders) -> Vec<LoadedFile> {
    // In the home folder, the project's file is the user's, so the user's comes first and the other is a repeat.
    let users = agent.settings_file(SettingsScope::User, bases).filter(|file| file.exists());
    let mut loaded: Vec<LoadedFile> = Vec::new();
    for (scope, file) in users.map(|file| (SettingsScope::User, file)).into_iter().chain(agent.loaded_files(bases)) {
        if loaded.iter().all(|known| known.path != file)
            && let Ok(settings) = agent.open(&file)
        {
            loaded.push(LoadedFile { scope, path: file, json: settings.json().clone() });
        }
    }
    loaded.sort_by_key(|it| match it.scope {
        SettingsScope::Managed => 0,
        SettingsScope::Local => 1,
        SettingsScope::Project => 2,
        SettingsScope::User => 3,
    });
    loaded
}

fn owner_of(scope: SettingsScope, bases: BaseFolders) -> Owner {
    if is_projects(scope) { Owner::Project(bases.root.into()) } else { Owner::User }
}

fn is_projects(scope: SettingsScope) -> bool {
    matches!(scope, SettingsScope::Local | SettingsScope::Project)
}

/// Whether the entry is a call of `hookcell run` that needs no confining. Only the user may name plugins and grants.
fn runs_plugins(entry: &HookEntry, owner: &Owner) -> bool {
    match owner {
        Owner::User => !entry.is_native,
        _ => entry.is_ours && agent::starts_this_program(&entry.command),
    }
}

pub(super) fn is_committed(file: &Path) -> bool {
    let file = files::real_path(file);
    let mut git = Command::new("git");
    // Listing the index would otherwise start the repository's own file monitor.
    git.args(["-c", "core.fsmonitor=false", "--literal-pathspecs", "ls-files", "--error-unmatch", "--"]).arg(&file);
    git.current_dir(file.parent().unwrap_or(&file)).stdin(Stdio::null());
    git.output().is_ok_and(|output| output.status.success())
}
