//! Where a native hook keeps its own logs and data: among an agent's files, and in a folder that it has made itself.
//!
//! Beside such data lies much that is run or obeyed, so there a hook may write only what is plainly data.

use std::env;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::model::Digest;
use crate::store::files::{self, real_path};

/// The folders of the agents, in the home folder and in a project.
pub const AGENT_FOLDERS: [&str; 6] = [".claude", ".codex", ".gemini", ".cursor", ".copilot", ".devin"];

/// What Claude Code itself keeps in its folder, and later reads back as the user's or its own word.
pub const AGENTS_OWN: &str = "projects history.jsonl todos tasks teams plans file-history paste-cache backups ide \
    agent-memory jobs daemon workflows chrome rm-guard keybindings.json launch.json remote-settings.json \
    policy-limits.json scheduled_tasks.json loop.md";

/// In Claude Code's folder. Many hooks keep a folder for each project or session there.
const SESSIONS: &str = "sessions";

/// The folders in the home folder that have one folder for each program.
pub const DATA_HOMES: [&str; 2] = [".local/share", ".local/state"];

pub const LOG_EXTENSIONS: [&str; 3] = ["log", "jsonl", "ndjson"];
#[rustfmt::skip]
pub const DATA_EXTENSIONS: &[&str] = &[
    "json", "txt", "csv", "tsv", "db", "db-wal", "db-shm", "db-journal", "sqlite", "sqlite-wal", "sqlite-shm",
    "sqlite-journal", "lock", "pid", "tmp", "bak", "old", "prev", "last", "state", "cache", "list", "count", "flag",
    "marker", "stamp", "done",
];
/// A name that ends so is no draft, whatever comes before.
const CODE_EXTENSIONS: [&str; 12] = ["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "md", "toml", "yaml"];

/// Whose word a hook has, which decides how much is its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    /// The user, an administrator or an installed plugin.
    Trusted,
    /// A repository.
    Stranger,
}

/// The places of one native hook.
#[derive(Clone, Debug)]
pub struct OwnData {
    pub author: Author,
    /// Claude Code's folder for this user.
    pub agent_folder: PathBuf,
    /// An installed plugin's `CLAUDE_PLUGIN_DATA`.
    pub plugin_data: Option<PathBuf>,
    /// An installed plugin's `CLAUDE_PLUGIN_ROOT`, which holds its code.
    pub plugin_root: Option<PathBuf>,
    /// This call's `CLAUDE_ENV_FILE`, whose lines the Bash tool runs.
    pub env_file: Option<PathBuf>,
    /// Our record of the folders that the hooks of its owner have made in the home folder.
    pub claims: Option<PathBuf>,
}

impl OwnData {
    pub fn new(author: Author, agent_folder: PathBuf) -> Self {
        let agent_folder = real_path(&agent_folder);
        // A project can set this variable too, and must not name a file of its choice by it.
        let is_agents = |file: &PathBuf| file.starts_with(real_path(&agent_folder.join("session-env")));
        let env_file = env::var_os("CLAUDE_ENV_FILE").map(|file| real_path(file.as_ref())).filter(is_agents);
        Self { author, agent_folder, plugin_data: None, plugin_root: None, env_file, claims: None }
    }

    /// Takes the folder that the agent has named for the plugin's, if it is one among the agent's plugins.
    pub fn find_plugin_root(&mut self) {
        let is_installed =
            |root: &PathBuf| root.parent().is_some_and(|it| it.starts_with(self.agent_folder.join("plugins")));
        self.plugin_root = env::var_os("CLAUDE_PLUGIN_ROOT").map(|root| real_path(root.as_ref())).filter(is_installed);
    }

    pub(super) fn plugin_root_around(&self, path: &Path) -> Option<&Path> {
        self.plugin_root.as_deref().filter(|root| path.starts_with(root))
    }

    /// The folder of hook scripts, or the hook's own plugin, in which `path` is only data.
    pub(super) fn code_around<'a>(&'a self, path: &'a Path) -> Option<&'a Path> {
        // A plugin also has code that runs unconfined. JSON registers that, and Node loads a file with no extension.
        let is_inert =
            || is_named_as_data(path) && ![path, &original_of(path)].iter().any(|it| has_extension(it, &["json"]));
        match scripts_folder(path) {
            Some(folder) => is_data(path).then_some(folder),
            None => self.plugin_root_around(path).filter(|_| is_inert()),
        }
    }

    /// Whether this is the hook's own data, unless it is protected.
    pub(super) fn holds(&self, path: &Path, home: &Path) -> bool {
        match path.strip_prefix(&self.agent_folder) {
            Ok(inside) => self.holds_in_agent_folder(path, inside) || self.holds_in_claimed_folder(path, home),
            Err(_) => self.holds_in_claimed_folder(path, home),
        }
    }

    /// Makes a new folder the hook's own, if it is one in which a program would keep its data.
    pub(super) fn claim(&self, folder: &Path, home: &Path) -> bool {
        let record = self.claim_record(folder).filter(|_| self.claimable_around(folder, home) == Some(folder));
        record.is_some_and(|record| files::write_private(&record, b"").is_ok())
    }

    fn holds_in_agent_folder(&self, path: &Path, inside: &Path) -> bool {
        let is_session = inside.strip_prefix(SESSIONS).is_ok_and(is_agents_session);
        let is_agents = is_session || AGENTS_OWN.split_whitespace().any(|name| inside.starts_with(name));
        // A note at the top may be one that CLAUDE.md imports.
        let is_note = inside.iter().count() > 1 && has_extension(&original_of(path), &["md"]);
        !is_agents && (is_log(path, inside) || self.author == Author::Trusted && (is_data(path) || is_note))
    }

    fn holds_in_claimed_folder(&self, path: &Path, home: &Path) -> bool {
        let record = self.claimable_around(path, home).and_then(|folder| self.claim_record(folder));
        // A tool that is installed later may take the folder for its own, and obey such a file.
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_settings = ["config", "settings", "mcp", "hooks"].iter().any(|word| name.contains(word));
        record.is_some_and(|record| record.exists()) && is_data(path) && !is_settings
    }

    /// The folder at or above `path` that would be the hook's if it had made it. A project's hooks get none that a
    /// program might take for its own, only one among the sessions.
    fn claimable_around<'a>(&self, path: &'a Path, home: &Path) -> Option<&'a Path> {
        match self.author {
            Author::Trusted => program_folder(path, home).filter(|folder| *folder != self.agent_folder),
            Author::Stranger => {
                let sessions = self.agent_folder.join(SESSIONS);
                let folder = path.ancestors().find(|folder| folder.parent() == Some(&sessions))?;
                (!is_agents_session(folder.strip_prefix(&sessions).ok()?)).then_some(folder)
            }
        }
    }

    /// Whether folders that it may claim lie below `folder`, which it may therefore make.
    pub(super) fn leads_to_claimable(&self, folder: &Path, home: &Path) -> bool {
        match self.author {
            Author::Trusted => DATA_HOMES.iter().any(|data| home.join(data).starts_with(folder)),
            Author::Stranger => folder == self.agent_folder.join(SESSIONS),
        }
    }

    fn claim_record(&self, folder: &Path) -> Option<PathBuf> {
        Some(self.claims.as_ref()?.join(Digest::of(folder.as_os_str().as_encoded_bytes()).short()))
    }
}

/// The agent lists its running sessions each under its process's number.
fn is_agents_session(name: &Path) -> bool {
    name.to_string_lossy().split('.').next().is_some_and(|stem| stem.parse::<u32>().is_ok())
}

/// The folder at or above `path` that is one program's, such as `~/.tool` or `~/.local/share/tool`.
fn program_folder<'a>(path: &'a Path, home: &Path) -> Option<&'a Path> {
    path.ancestors().find(|folder| {
        let (Some(parent), Some(name)) = (folder.parent(), folder.file_name()) else { return false };
        parent == home && name.as_encoded_bytes().starts_with(b".")
            || DATA_HOMES.iter().any(|it| parent == home.join(it))
    })
}

/// The folder of hook scripts, such as `.claude/hooks`, that `path` lies below.
pub fn scripts_folder(path: &Path) -> Option<&Path> {
    path.ancestors().skip(1).find(|folder| folder.ends_with(".claude/hooks"))
}

/// Whether `path` is a log, a folder of logs, or data in such a folder. `inside` is the part that the hook chose.
pub fn is_log(path: &Path, inside: &Path) -> bool {
    let is_named_so = |name: &Path| {
        let name = original_of(name);
        let stem = name.file_stem().unwrap_or_default().to_string_lossy();
        stem.rsplit(['-', '_', '.']).next().is_some_and(|word| matches!(word, "log" | "logs"))
    };
    let is_in_logs = inside.iter().any(|name| is_named_so(name.as_ref()));
    has_extension(&original_of(path), &LOG_EXTENSIONS) || is_in_logs && is_data(path)
}

/// Whether `path` is a folder, or a file that nothing would run.
pub fn is_data(path: &Path) -> bool {
    let is_program = || path.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0);
    is_named_as_data(path) || original_of(path).extension().is_none() && !is_program()
}

/// Whether `path` is data by its extension, whatever its mode.
pub fn is_named_as_data(path: &Path) -> bool {
    let is_named_so = |path: &Path| has_extension(path, &LOG_EXTENSIONS) || has_extension(path, DATA_EXTENSIONS);
    is_named_so(path) || is_named_so(&original_of(path))
}

/// The file that `path` is a draft, a lock or an older copy of, as `state.json.1234.tmp` is of `state.json`.
pub fn original_of(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let starts_suffix = |&(at, _): &(usize, &str)| {
        let word = name[at + 1..].split('.').next().unwrap_or_default();
        at > 0 && (word.starts_with("tmp") || word == "lock" || word.starts_with(|c: char| c.is_ascii_digit()))
    };
    match name.match_indices('.').find(starts_suffix).filter(|_| !has_extension(path, &CODE_EXTENSIONS)) {
        Some((at, _)) => path.with_file_name(&name[..at]),
        None if is_from_template(path) => path.with_extension(""),
        None => path.into(),
    }
}

/// Whether `path` is what `mktemp` makes of a template such as `state.json.XXXXXX`.
fn is_from_template(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.len() == 6) && has_extension(&path.with_extension(""), DATA_EXTENSIONS)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|extension| extensions.iter().any(|known| extension == *known))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_counts_as_its_file_does() {
        for name in ["a.json", ".active", ".active.2191.179", "a.json.tmp.12.xyz", "a.json.Zx81Qa", "a.log.1", "folder"]
        {
            assert!(is_data(name.as_ref()), "{name}");
        }
        for name in ["a.sh", "a.sh.1", "a.1.sh", "a.tmp.py", "a.toml", "a.sh.Zx81Qa", "a.txt.desktop"] {
            assert!(!is_data(name.as_ref()), "{name}");
        }
    }
}
