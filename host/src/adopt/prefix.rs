//! The program that Claude Code starts its shell commands through.
//!
//! The agent gives the prefix of an MCP server no arguments, so it is a link whose name tells hookcell what it is for.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::model::Digest;
use crate::store::{Folders, Program, files};

pub const VARIABLE: &str = "CLAUDE_CODE_SHELL_PREFIX";
/// Where a settings file has it.
pub const POINTER: &str = "/env/CLAUDE_CODE_SHELL_PREFIX";
pub const PROGRAM: &str = "hookcell-prefix";
const SETUP_FILE: &str = "setup.json";

/// What lies beside the link. A project can set variables for its hooks, so none of this is taken from one.
#[derive(Debug, Serialize, Deserialize)]
pub struct Setup {
    /// Claude Code's folder for this user.
    pub agent_folder: PathBuf,
    /// The prefix that the user had, which still runs.
    pub earlier: Option<String>,
}

impl Setup {
    pub fn beside(link: &Path) -> Result<Self> {
        let path = link.with_file_name(SETUP_FILE);
        let text = files::read_text(&path)?.with_context(|| format!("{} is gone", path.display()))?;
        serde_json::from_str(&text).with_context(|| format!("{} is damaged", path.display()))
    }

    /// Makes `link` lead to this program, in one step.
    pub fn save(&self, link: &Path, program: &Program) -> Result<()> {
        files::write_private(&link.with_file_name(SETUP_FILE), &serde_json::to_vec_pretty(self)?)?;
        aim(link, program)
    }
}

/// The link that one settings file names. Claude Code fills in neither `~` nor `$HOME` there.
pub fn link_for(settings: &Path, folders: &Folders) -> Result<String> {
    let id = Digest::of(settings.as_os_str().as_encoded_bytes());
    let link = folders.adopted().join(&id.short()[..8]).join(PROGRAM);
    let link = link.to_str().context("the home folder's path is not UTF-8")?;
    ensure!(!link.contains(" -"), "Claude Code would take the ` -` in {link} for the start of an option");
    Ok(link.into())
}

/// Whether `prefix` looks like one of our links, also one that came with the settings from another machine.
pub fn is_ours(prefix: &str) -> bool {
    Path::new(prefix).ends_with(PROGRAM) && prefix.contains("/hookcell/adopted/")
}

/// Whether `prefix` is where this user's links are.
pub fn lies_in(prefix: &str, folders: &Folders) -> bool {
    let folder = Path::new(prefix).parent().filter(|folder| folder.file_name().is_some());
    folder.and_then(Path::parent) == Some(&folders.adopted())
}

/// Points a link at this program.
pub fn aim(link: &Path, program: &Program) -> Result<()> {
    let draft = link.with_extension("new");
    let _ = fs::remove_file(&draft);
    let made = files::make_link(&program.path, &draft).and_then(|()| fs::rename(&draft, link));
    made.with_context(|| format!("cannot make the link {}", link.display()))
}

/// The shell line by which Claude Code would run `command` through `prefix`.
pub fn line_through(prefix: &str, command: &str) -> String {
    let (program, options) = prefix.rfind(" -").filter(|&at| at > 0).map_or((prefix, ""), |at| prefix.split_at(at));
    format!("{}{options} {}", quoted(program), quoted(command))
}

/// `word` for any POSIX shell.
pub fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
