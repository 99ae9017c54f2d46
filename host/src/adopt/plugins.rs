//! Finds Claude Code's installed plugins, and their files of hooks.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;

use super::json_file::read_json;
use crate::store::files::real_path;

const MANIFEST: &str = ".claude-plugin/plugin.json";
const FOLDERS_VARIABLE: &str = "CLAUDE_CODE_PLUGIN_DIRS";

/// The folders of the plugins that `settings`, from the highest rank down, have enabled.
pub fn enabled(agent_folder: &Path, settings: &[&Value]) -> Vec<PathBuf> {
    let installed = read_json(&agent_folder.join("plugins/installed_plugins.json"));
    let mut folders = Vec::new();
    for (id, copies) in installed["plugins"].as_object().into_iter().flatten() {
        if is_enabled(id, settings) == Some(true) {
            let copies = copies.as_array().map_or(std::slice::from_ref(copies), Vec::as_slice);
            match in_own_marketplace(agent_folder, id, copies) {
                Some(folder) => folders.push(folder),
                None => folders.extend(copies.iter().filter_map(|it| it["installPath"].as_str()).map(PathBuf::from)),
            }
        }
    }
    folders.extend(among_skills(agent_folder, settings));
    let mut folders: Vec<_> = folders.iter().map(|folder| real_path(folder)).collect();
    folders.dedup();
    folders
}

/// The folders of the plugins that load without being installed: a project's, and those that a variable names.
pub fn uninstalled(root: &Path, settings: &[&Value]) -> Vec<PathBuf> {
    let in_settings = settings.iter().find_map(|json| json["env"][FOLDERS_VARIABLE].as_str());
    let named = in_settings.map(String::from).or_else(|| env::var(FOLDERS_VARIABLE).ok()).unwrap_or_default();
    let named = env::split_paths(&named).filter(|folder| folder.is_absolute());
    named.chain(among_skills(&root.join(".claude"), settings)).map(|folder| real_path(&folder)).collect()
}

/// A skill's folder that has a manifest is a plugin, and loads unless it is switched off.
fn among_skills(agent_folder: &Path, settings: &[&Value]) -> Vec<PathBuf> {
    let skills = fs::read_dir(agent_folder.join("skills")).into_iter().flatten().flatten().map(|skill| skill.path());
    let loads = |folder: &PathBuf| {
        let manifest = read_json(&folder.join(MANIFEST));
        manifest["name"].as_str().is_some_and(|name| is_enabled(&format!("{name}@skills-dir"), settings) != Some(false))
    };
    let mut folders: Vec<_> = skills.filter(loads).collect();
    folders.sort();
    folders
}

/// `None` if no file says.
fn is_enabled(id: &str, settings: &[&Value]) -> Option<bool> {
    let setting = settings.iter().map(|json| &json["enabledPlugins"][id]).find(|setting| !setting.is_null());
    setting.map(|setting| *setting != false)
}

/// A plugin of a marketplace that is a folder runs from there, and not from its copy.
fn in_own_marketplace(agent_folder: &Path, id: &str, copies: &[Value]) -> Option<PathBuf> {
    let known = read_json(&agent_folder.join("plugins/known_marketplaces.json"));
    let marketplace = known.get(id.rsplit_once('@')?.1).filter(|it| it["source"]["source"] == "directory")?;
    let source = copies.first()?["entryDeclarations"]["relativeSource"].as_str()?;
    Some(Path::new(marketplace["installLocation"].as_str()?).join(source))
}

/// A plugin's manifest may name more files of hooks, or hold them itself.
pub fn hook_files(plugin: &Path) -> Vec<PathBuf> {
    let manifest = plugin.join(MANIFEST);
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
