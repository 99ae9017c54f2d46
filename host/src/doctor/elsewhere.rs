//! Finds the native hooks that are no command in an agent's settings, and that `adopt` cannot wrap.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Level::Warning;
use super::native::Silenced;
use super::{Findings, native};
use crate::adopt::Survey;
use crate::agent::{Agent, LoadedFile, SettingsScope};
use crate::model::text;
use crate::store::{BaseFolders, files};

/// The folders in which Claude Code finds Markdown files that can have hooks.
const MARKDOWN_FOLDERS: [&str; 3] = ["skills", "agents", "commands"];
/// Subagents and commands may be sorted into folders. Links could make the search endless.
const MAX_DEPTH: usize = 4;

pub struct Search<'a> {
    pub agent: Agent,
    pub bases: BaseFolders<'a>,
    pub survey: &'a Survey,
    pub silenced: Silenced,
}

impl Search<'_> {
    /// `loaded` has the agent's settings and its other files.
    pub fn check(&self, loaded: &[LoadedFile], findings: &mut Findings) {
        for file in loaded.iter().filter(|file| self.silenced.spares(Some(file.scope))) {
            self.check_requests(&file.path, &file.json, findings);
        }
        for file in self.agent.load_other_files(self.bases) {
            self.check_other_file(&file, findings);
        }
        if self.silenced.spares(None) {
            self.check_plugins(findings);
        }
        if self.agent == Agent::Claude && self.silenced.spares(Some(SettingsScope::User)) {
            self.check_markdown(&self.agent.folder(self.bases.home), findings);
            self.check_markdown(&self.bases.root.join(".claude"), findings);
        }
    }

    /// An address may hold a secret, so it is not shown.
    fn check_requests(&self, file: &Path, json: &Value, findings: &mut Findings) {
        for entry in self.agent.profile().entries_in(json) {
            let kind = json.pointer(&entry.pointer).and_then(|written| written["type"].as_str());
            if let Some(kind @ ("http" | "mcp_tool")) = kind {
                let (file, event) = (file.display(), entry.event);
                let finding = format_args!("{file} sends each {event} to an `{kind}` hook, which no policy binds");
                findings.add(Warning, "native-hook", finding, "Remove it, or let a plugin with a grant do its work");
            }
        }
    }

    fn check_other_file(&self, file: &LoadedFile, findings: &mut Findings) {
        for entry in self.agent.profile().entries_in(&file.json) {
            if entry.command.is_empty() || Survey::confines(&entry, file.scope, self.bases) {
                continue;
            }
            let finding = format_args!("{} runs `{}` with all of your rights", file.path.display(), entry.shown());
            findings.add(Warning, "native-hook", finding, native::way_to_wrap(file.scope));
            native::check_program(&file.path, &entry, self.bases, None, findings);
        }
    }

    fn check_plugins(&self, findings: &mut Findings) {
        for plugin in &self.survey.plugins {
            for (file, json) in &plugin.hook_files {
                self.check_requests(file, json, findings);
                if json["modules"].as_array().is_some_and(|modules| !modules.is_empty()) {
                    let finding = format_args!(
                        "{} loads a mod, which has all of your rights and can overrule a deny unless hookcell's \
                         install is managed",
                        file.display()
                    );
                    let fix = "Disable that plugin, or run `sudo hookcell install --scope managed --managed-only`";
                    findings.add(Warning, "mod", finding, fix);
                }
            }
            self.check_markdown(&plugin.folder, findings);
        }
    }

    fn check_markdown(&self, folder: &Path, findings: &mut Findings) {
        let is_adopted = self.survey.prefix.as_ref().is_some_and(|prefix| prefix.is_ours);
        for file in MARKDOWN_FOLDERS.iter().flat_map(|name| markdown_in(&folder.join(name), MAX_DEPTH)) {
            let text = files::read_text(&file).ok().flatten().unwrap_or_default();
            let Some(hooks) = hooks_in_front_matter(&text) else { continue };
            let evades_prefix = ["args:", "url:", "mcp_tool", "powershell"].iter().any(|sign| hooks.contains(sign));
            if evades_prefix || !is_adopted {
                let finding = format_args!("{} has hooks that run with all of your rights", file.display());
                let fix =
                    if evades_prefix { "Make each a `command` without `args`, and adopt it" } else { "hookcell adopt" };
                findings.add(Warning, "native-hook", finding, fix);
            }
        }
    }
}

fn markdown_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path()) {
        if path.extension().is_some_and(|extension| extension == "md") {
            found.push(path);
        } else if depth > 1 {
            found.extend(markdown_in(&path, depth - 1));
        }
    }
    found.sort();
    found
}

/// The YAML from the `hooks` key to the next key.
fn hooks_in_front_matter(markdown: &str) -> Option<String> {
    let mut lines = text::without_bom(markdown).lines();
    lines.next().filter(|line| line.trim_end() == "---")?;
    let mut lines = lines.take_while(|line| line.trim_end() != "---");
    let is_hooks =
        |line: &&str| line.split_once(':').is_some_and(|(key, _)| key.trim_end().trim_matches(['"', '\'']) == "hooks");
    let first = lines.find(is_hooks)?;
    Some(
        lines
            .take_while(|line| !line.starts_with(char::is_alphabetic))
            .fold(first.into(), |yaml: String, line| yaml + line),
    )
}
