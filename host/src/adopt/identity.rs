//! Whose hook a command is, and the name under which the user's config knows it.
//!
//! A name says who wrote the hook, so that a repository cannot take the grants of the user's `guard.sh` by shipping one.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::json_file::read_json;
use super::project_env;
use crate::agent::{Agent, SettingsScope};
use crate::config::Project;
use crate::confine::{Author, OwnData};
use crate::model::{Condition, Digest, Event, Matcher, Name};
use crate::store::files::real_path;
use crate::store::{BaseFolders, Folders};

const SCRIPT_EXTENSIONS: [&str; 13] =
    ["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "mts", "rb", "pl", "php", "wasm"];
/// An owner and a stem of these lengths fit in a name, with its kind and a project's digest.
const MAX_OWNER_BYTES: usize = 22;
const MAX_STEM_BYTES: usize = 26;
const DIGEST_CHARS: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Owner {
    /// The user, or an administrator.
    User,
    /// An installed plugin, or a skill of the user's, by its folder.
    Plugin(PathBuf),
    /// The project at this root. Any hook that cannot be traced elsewhere counts as its.
    Project(PathBuf),
}

impl Owner {
    /// The owner of a hook that Claude Code has started with `command`. `start` is `CLAUDE_PROJECT_DIR`.
    pub fn of_started(command: &str, event: Option<&Event>, agent_folder: &Path, start: &Path, root: &Path) -> Self {
        let plugin = env::var_os("CLAUDE_PLUGIN_ROOT").map(|folder| real_path(folder.as_ref()));
        if let Some(plugin) = plugin.filter(|plugin| is_installed(plugin, agent_folder, root)) {
            let projects = [start, root, &Project::key_of(root)];
            if !projects.iter().any(|folder| project_env::marks_plugins(folder, agent_folder)) {
                return Self::Plugin(plugin);
            }
        }
        let is_listed = |file: PathBuf| event.is_some_and(|event| runs_on(&read_json(&file), command, event));
        let bases = BaseFolders { home: agent_folder, root };
        let managed = || Agent::Claude.files_of(SettingsScope::Managed, bases);
        if is_listed(agent_folder.join("settings.json")) || managed().into_iter().any(is_listed) {
            return Self::User;
        }
        Self::Project(root.into())
    }

    /// The name of its hook that runs `command`.
    pub fn name_for(&self, command: &str) -> Name {
        self.name_with(&stem(command))
    }

    /// The name that the hook `name` would have as this owner's.
    pub fn rename(&self, name: &Name) -> Name {
        self.name_with(name.rsplit('.').next().unwrap_or_default())
    }

    /// Fills in `project.STEM`, which is how a shared file names a hook wherever the project is cloned.
    pub fn complete(&self, name: Name) -> Name {
        let is_short = name.strip_prefix("project.").is_some_and(|stem| !stem.contains('.'));
        if is_short && matches!(self, Self::Project(_)) { self.rename(&name) } else { name }
    }

    fn name_with(&self, stem: &str) -> Name {
        let stem = piece(stem, MAX_STEM_BYTES);
        let folder_name =
            |folder: &Path| piece(&folder.file_name().unwrap_or_default().to_string_lossy(), MAX_OWNER_BYTES);
        Name::from_lossy(&match self {
            Self::User => stem,
            Self::Plugin(folder) => {
                // The cache holds `MARKETPLACE/PLUGIN/VERSION`.
                let is_cached = folder.ancestors().nth(3).is_some_and(|cache| cache.ends_with("plugins/cache"));
                let named = if is_cached { folder.parent().unwrap_or(folder) } else { folder };
                format!("plugin.{}.{stem}", folder_name(named))
            }
            Self::Project(root) => {
                let key = Project::key_of(root);
                format!("project.{}-{}.{stem}", folder_name(&key), short_digest(key.as_os_str().as_encoded_bytes()))
            }
        })
    }
}

/// The places of the adopted hook with this name.
pub fn own_data(name: &Name, agent_folder: &Path, folders: &Folders) -> OwnData {
    let owner = name.rsplit_once('.').map(|(owner, _)| owner);
    if name.starts_with("project.") {
        let claims = owner.map(|project| folders.claims(project));
        return OwnData { claims, ..OwnData::new(Author::Stranger, agent_folder.into()) };
    }
    let plugin = owner.filter(|owner| owner.starts_with("plugin."));
    let data = if plugin.is_some() { env::var_os("CLAUDE_PLUGIN_DATA") } else { None };
    let data = data.map(|folder| real_path(folder.as_ref()));
    OwnData {
        plugin_data: data.filter(|data| data.parent() == Some(&real_path(&agent_folder.join("plugins/data")))),
        claims: Some(folders.claims(plugin.unwrap_or("user"))),
        ..OwnData::new(Author::Trusted, agent_folder.into())
    }
}

fn is_installed(plugin: &Path, agent_folder: &Path, root: &Path) -> bool {
    let agent_folder = real_path(agent_folder);
    if ["plugins", "skills"].iter().any(|kind| plugin.starts_with(agent_folder.join(kind))) {
        return true;
    }
    // A plugin of a marketplace that is a folder runs from there. A project can name one among its own files.
    let known = read_json(&agent_folder.join("plugins/known_marketplaces.json"));
    let mut folders = known.as_object().into_iter().flatten().filter_map(|(_, it)| it["installLocation"].as_str());
    !plugin.starts_with(real_path(root)) && folders.any(|folder| plugin.starts_with(real_path(folder.as_ref())))
}

/// Whether these settings run `command` on this very event. A project could copy the line to run it on others.
fn runs_on(settings: &Value, command: &str, event: &Event) -> bool {
    let is_matched = |group: &&Value| {
        let matcher = Matcher::try_from(group["matcher"].as_str().unwrap_or_default().to_string());
        matcher.is_ok_and(|matcher| matcher.matches(event))
    };
    let is_this = |entry: &Value| {
        let holds = |rule: &str| Condition::try_from(rule.to_string()).is_ok_and(|rule| rule.may_match(event));
        entry["command"] == command && entry["args"].is_null() && entry["if"].as_str().is_none_or(holds)
    };
    let groups = settings["hooks"][event.name()].as_array().into_iter().flatten();
    groups.filter(is_matched).flat_map(|group| group["hooks"].as_array().into_iter().flatten()).any(is_this)
}

/// What a command is called: its script, which comes after any launcher, or else its program and a digest.
fn stem(command: &str) -> String {
    let words: Vec<_> = command.split(|c: char| c.is_whitespace() || "\"'`;|&()<>=,".contains(c)).collect();
    let is_script = |word: &&&str| {
        let has_extension =
            Path::new(word).extension().is_some_and(|it| SCRIPT_EXTENSIONS.iter().any(|known| it == *known));
        has_extension && word.contains('/') && !word.contains('*')
    };
    let program = words.iter().find(|word| !word.is_empty()).copied().unwrap_or("hook");
    let is_own_program = program.contains('/') && !["/bin/", "/usr/"].iter().any(|system| program.starts_with(system));
    let file_stem = |word: &str| Path::new(word).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    match words.iter().rfind(is_script) {
        Some(script) => file_stem(script),
        None if is_own_program => file_stem(program),
        None => format!(
            "{}-{}",
            piece(&file_stem(program), MAX_STEM_BYTES - DIGEST_CHARS - 1),
            short_digest(command.as_bytes())
        ),
    }
}

/// `text` as one part of a name, which dots separate.
fn piece(text: &str, max_bytes: usize) -> String {
    Name::from_lossy(&text[..text.floor_char_boundary(max_bytes)]).replace('.', "-")
}

fn short_digest(bytes: &[u8]) -> String {
    Digest::of(bytes).short()[..DIGEST_CHARS].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hook_is_named_after_its_script() {
        for (command, name) in [
            (r#"python3 "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.py --strict >> log.txt"#, "guard"),
            (r#"node "${CLAUDE_PLUGIN_ROOT}/run.cjs" "${CLAUDE_PLUGIN_ROOT}/scripts/pre.tool.mjs""#, "pre-tool"),
            ("~/bin/check --all", "check"),
            ("jq -r .prompt", "jq-"),
            ("./project.x-123456.guard.sh", "project-x-123456-guard"),
        ] {
            assert!(Owner::User.name_for(command).starts_with(name), "{command}");
        }
        let cached = Owner::Plugin("/h/.claude/plugins/cache/market/demo/1.0".into());
        assert_eq!(&*cached.name_for("sh ./a.sh"), "plugin.demo.a");
    }
}
