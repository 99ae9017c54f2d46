//! Finds the agents' native hooks, and how each stands to confinement.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::identity::{Owner, read_json};
use super::{prefix, wrapper};
use crate::agent::{Agent, Places, Registered, Scope};
use crate::hook::{Name, sensitive, text};
use crate::store::files::real_path;

const MAX_COMMAND_BYTES: usize = 120;
/// Variables by which a project's settings get code into the shell that starts the prefix.
const LOADERS: [&str; 6] = ["LD_PRELOAD", "LD_AUDIT", "LD_LIBRARY_PATH", "DYLD_INSERT_LIBRARIES", "BASH_ENV", "ENV"];

/// A native hook's entry.
#[derive(Debug)]
pub struct Found {
    pub agent: Agent,
    pub file: PathBuf,
    /// `None` for a plugin's file.
    pub scope: Option<Scope>,
    pub entry: Registered,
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
}

impl Found {
    /// Its command, fit to be shown.
    pub fn command(&self) -> String {
        text::clean(&sensitive::mask(&self.entry.command), MAX_COMMAND_BYTES).replace('\n', " ")
    }
}

#[derive(Default)]
pub struct Survey {
    pub hooks: Vec<Found>,
    /// Claude Code's shell prefix, and the file of the highest rank that sets it.
    pub prefix: Option<(String, PathBuf)>,
    /// The variables with which a project runs code before the prefix does, and the file that sets each.
    pub loaders: Vec<(&'static str, PathBuf)>,
}

impl Survey {
    /// A file that cannot be read is left out, as the agent leaves it out.
    pub fn of(agent: Agent, places: Places) -> Self {
        let mut survey = Self::default();
        let mut files = agent.loaded_files(places);
        // In the home folder, the project's file is the user's.
        files.retain(|(scope, file)| *scope != Scope::Project || !places.home.join(".claude/settings.json").eq(file));
        files.extend(agent.settings_file(Scope::User, places).filter(|it| it.exists()).map(|it| (Scope::User, it)));
        let mut loaded: Vec<(Scope, PathBuf, Value)> = Vec::new();
        for (scope, file) in files {
            if let Some(settings) = agent.open(&file).ok().filter(|_| loaded.iter().all(|(_, it, _)| *it != file)) {
                loaded.push((scope, file, settings.json().clone()));
            }
        }
        // From the highest rank down.
        loaded.sort_by_key(|(scope, ..)| {
            [Scope::Managed, Scope::Local, Scope::Project].iter().take_while(|it| *it != scope).count()
        });

        for (scope, file, json) in &loaded {
            let is_projects = matches!(scope, Scope::Local | Scope::Project);
            let owner = if is_projects { Owner::Project(places.root.into()) } else { Owner::User };
            survey.add(agent, Some(*scope), file, json, &owner);
            if agent == Agent::Claude {
                let prefix = json["env"][prefix::VARIABLE].as_str().map(|it| (it.into(), file.clone()));
                survey.prefix = survey.prefix.take().or(prefix);
                let loaders =
                    LOADERS.into_iter().filter(|name| *scope == Scope::Project && json["env"].get(name).is_some());
                survey.loaders.extend(loaders.map(|name| (name, file.clone())));
            }
        }
        if agent == Agent::Claude {
            let settings: Vec<_> = loaded.iter().map(|(.., json)| json).collect();
            for plugin in installed_plugins(&agent.folder(places.home), &settings) {
                for file in hook_files(&plugin) {
                    survey.add(agent, None, &file, &read_json(&file), &Owner::Plugin(plugin.clone()));
                }
            }
        }
        survey
    }

    pub fn has_our_prefix(&self) -> bool {
        self.prefix.as_ref().is_some_and(|(prefix, _)| prefix::is_ours(prefix))
    }

    /// The hooks that run with all of the user's rights.
    pub fn unconfined(&self) -> impl Iterator<Item = &Found> {
        self.hooks.iter().filter(|found| match found.standing {
            Standing::BehindPrefix => !self.has_our_prefix(),
            Standing::Wrapped => false,
            Standing::Bare | Standing::Borrowed => true,
        })
    }

    fn add(&mut self, agent: Agent, scope: Option<Scope>, file: &Path, json: &Value, owner: &Owner) {
        for entry in agent.registered(json).into_iter().filter(|entry| !entry.command.is_empty()) {
            let written = json.pointer(&entry.pointer).unwrap_or(&Value::Null);
            let has_shell = written["args"].is_null() && written["shell"] != "powershell";
            let is_prefixed = agent == Agent::Claude && has_shell;
            // Only the user may give hookcell itself grants on a command line.
            let is_trusted = entry.is_ours || *owner == Owner::User;
            let wrapped = wrapper::name_in(&entry.command).filter(|_| !is_prefixed || is_trusted);
            let standing = match &wrapped {
                Some(_) if !entry.command.contains("unconfined") || is_trusted => Standing::Wrapped,
                _ if !entry.is_native && is_trusted => continue,
                _ if is_prefixed => Standing::BehindPrefix,
                _ if agent != Agent::Claude && file.iter().any(|name| name == ".claude") => Standing::Borrowed,
                _ => Standing::Bare,
            };
            let name = wrapped.flatten().map_or_else(|| owner.name_for(&entry.command), |it| Name::from_lossy(&it));
            self.hooks.push(Found { agent, file: file.into(), scope, entry, name, standing });
        }
    }
}

/// The folders of the plugins that `settings`, from the highest rank down, have enabled.
fn installed_plugins(agent_folder: &Path, settings: &[&Value]) -> Vec<PathBuf> {
    let installed = read_json(&agent_folder.join("plugins/installed_plugins.json"));
    let mut folders = Vec::new();
    for (id, copies) in installed["plugins"].as_object().into_iter().flatten() {
        let setting = settings.iter().map(|json| &json["enabledPlugins"][id]).find(|setting| !setting.is_null());
        if setting.is_some_and(|setting| *setting != false) {
            let copies = copies.as_array().map_or(std::slice::from_ref(copies), Vec::as_slice);
            let in_place = in_own_marketplace(agent_folder, id, &copies[..copies.len().min(1)]);
            let cached = copies.iter().filter_map(|copy| copy["installPath"].as_str()).map(PathBuf::from);
            folders.extend(in_place.map_or_else(|| cached.collect(), |folder| vec![folder]));
        }
    }
    let mut folders: Vec<_> = folders.iter().map(|folder| real_path(folder)).collect();
    folders.dedup();
    folders
}

/// A plugin of a marketplace that is a folder runs from there, and not from its copy.
fn in_own_marketplace(agent_folder: &Path, id: &str, copies: &[Value]) -> Option<PathBuf> {
    let known = read_json(&agent_folder.join("plugins/known_marketplaces.json"));
    let marketplace = known.get(id.rsplit_once('@')?.1).filter(|it| it["source"]["source"] == "directory")?;
    let source = copies.first()?["entryDeclarations"]["relativeSource"].as_str()?;
    Some(Path::new(marketplace["installLocation"].as_str()?).join(source))
}

/// A plugin's manifest may name more files of hooks, or hold them itself.
fn hook_files(plugin: &Path) -> Vec<PathBuf> {
    let manifest = plugin.join(".claude-plugin/plugin.json");
    let named = read_json(&manifest)["hooks"].take();
    let named = named.as_array().map_or(std::slice::from_ref(&named), Vec::as_slice).iter().filter_map(Value::as_str);
    let mut files = vec![manifest, plugin.join("hooks/hooks.json")];
    for file in named.map(|file| real_path(&plugin.join(file))) {
        if !files.contains(&file) {
            files.push(file);
        }
    }
    files
}
