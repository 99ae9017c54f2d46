//! Where a native hook keeps its own logs and data among an agent's files, most of which are protected.

use std::env;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::store::files::real_path;

/// The folders of the agents, in the home folder and in a project.
pub const AGENT_FOLDERS: [&str; 5] = [".claude", ".codex", ".gemini", ".cursor", ".copilot"];

/// What Claude Code itself keeps in its folder, and later reads back as the user's or its own word.
pub const AGENTS_OWN: &str = "projects history.jsonl todos tasks teams plans sessions file-history paste-cache backups \
    ide agent-memory jobs daemon workflows chrome keybindings.json launch.json remote-settings.json \
    policy-limits.json scheduled_tasks.json";

pub const LOG_EXTENSIONS: [&str; 3] = ["log", "jsonl", "ndjson"];
pub const DATA_EXTENSIONS: [&str; 13] =
    ["json", "txt", "csv", "tsv", "db", "db-wal", "db-shm", "db-journal", "sqlite", "lock", "pid", "tmp", "bak"];

/// Whose word a hook has, which decides how much of the agent's folder is its own.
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
    /// This call's `CLAUDE_ENV_FILE`, whose lines the Bash tool runs.
    pub env_file: Option<PathBuf>,
}

impl OwnData {
    pub fn new(author: Author, agent_folder: PathBuf) -> Self {
        // A project can set this variable too, and must not name a file of its choice by it.
        let is_agents = |file: &PathBuf| real_path(file).starts_with(real_path(&agent_folder.join("session-env")));
        let env_file = env::var_os("CLAUDE_ENV_FILE").map(PathBuf::from).filter(is_agents);
        Self { author, agent_folder, plugin_data: None, env_file }
    }

    /// Whether the hook may write this path in the agent's folder, unless it is protected.
    pub(super) fn keeps_in_agent_folder(&self, path: &Path) -> bool {
        let Ok(inside) = path.strip_prefix(&self.agent_folder) else { return false };
        let is_agents = AGENTS_OWN.split_whitespace().any(|name| inside.starts_with(name));
        !is_agents && (is_log(path, inside) || self.author == Author::Trusted && is_data(path))
    }
}

/// The folder of hook scripts, such as `.claude/hooks`, that `path` lies below.
pub fn scripts_folder(path: &Path) -> Option<&Path> {
    path.ancestors().skip(1).find(|folder| folder.ends_with(".claude/hooks"))
}

/// Whether `path` is a log, a folder of logs, or data in such a folder. `inside` is the part that the hook chose.
pub fn is_log(path: &Path, inside: &Path) -> bool {
    let is_named_so = |name: &std::ffi::OsStr| {
        name.to_string_lossy().split(['-', '_', '.']).next_back().is_some_and(|word| matches!(word, "log" | "logs"))
    };
    has_extension(path, &LOG_EXTENSIONS) || inside.iter().any(is_named_so) && is_data(path)
}

/// Whether `path` is a folder, or a file that nothing would run.
pub fn is_data(path: &Path) -> bool {
    match path.extension() {
        Some(_) => has_extension(path, &LOG_EXTENSIONS) || has_extension(path, &DATA_EXTENSIONS),
        None => !path.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0),
    }
}

/// A draft or an older copy, such as `state.json.1234`, counts as its file does.
fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut words = name.split('.').skip(1).filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
    words.by_ref().last().is_some_and(|last| extensions.contains(&last))
}
