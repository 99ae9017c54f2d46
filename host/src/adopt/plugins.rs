//! Finds Claude Code's installed plugins, and their files of hooks.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::json_file::read_json;
use crate::store::files::real_path;

/// The folders of the plugins that `settings`, from the highest rank down, have enabled.
pub fn enabled(agent_folder: &Path, settings: &[&Value]) -> Vec<PathBuf> {
    let installed = read_json(&agent_folder.join("plugins/installed_plugins.json"));
    let mut folders = Vec::new();
    for (id, copies) in installed["plugins"].as_object().into_iter().flatten() {
        let setting = settings.iter().map(|json| &json["enabledPlugins"][id]).find(|setting| !setting.is_null());
        if setting.is_some_and(|setting| *setting != false) {
            let copies = copies.as_array().map_or(std::slice::from_ref(copies), Vec::as_slice);
            match in_own_marketplace(agent_folder, id, copies) {
                Some(folder) => folders.push(folder),
                None => folders.extend(copies.iter().filter_map(|it| it["installPath"].as_str()).map(PathBuf::from)),
            }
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
pub fn hook_files(plugin: &Path) -> Vec<PathBuf> {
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
