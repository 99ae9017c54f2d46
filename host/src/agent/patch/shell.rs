//! Patches in a shell command. Codex puts `apply_patch` on the shell's path, where it edits files unannounced.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::{BEGIN, add_changes, parse};
use crate::agent::draft::{Draft, absolute};

const PROGRAMS: [&str; 2] = ["apply_patch", "applypatch"];
const SEPARATORS: [char; 7] = [';', '&', '|', '\n', '(', '{', '`'];
const MAX_PATH_BYTES: usize = 4096;
const ADVICE: &str = "use the apply_patch tool, or `apply_patch <<'EOF'` with the patch in the same command";

/// Adds a Bash call, and then the calls for each patch that it applies.
pub fn add_from_command(draft: &mut Draft) -> Result<()> {
    draft.add_own()?;
    let command = draft.input.text("command").unwrap_or_default();
    if !PROGRAMS.iter().any(|program| command.contains(program)) {
        return Ok(());
    }
    let (mut rest, mut folder) = (command.as_str(), draft.cwd());
    let (mut patches, mut runs) = (0, 0);
    while let Some(start) = rest.find(BEGIN) {
        let (before, from_start) = rest.split_at(start);
        let (changes, after) = parse(from_start)?;
        let patch = &from_start[..from_start.len() - after.len()];
        ensure!(is_literal(before, patch), "the patch cannot be judged, since the shell would change it; {ADVICE}");
        follow_cd(before, &mut folder)?;
        add_changes(draft, &changes, &folder)?;
        (rest, patches, runs) = (after, patches + 1, runs + count_runs(before));
    }
    ensure!(runs + count_runs(rest) <= patches, "the patch cannot be judged, since it is not in the command; {ADVICE}");
    Ok(())
}

fn count_runs(script: &str) -> usize {
    let is_run = |command: &&str| {
        let mut words = command.split(|c: char| c.is_whitespace() || c == '<').filter(|word| !word.is_empty());
        let leads = |word: &&str| word.contains('=') || ["env", "command", "exec", "then", "do"].contains(word);
        words
            .find(|word| !leads(word))
            .and_then(|word| word.rsplit('/').next())
            .is_some_and(|it| PROGRAMS.contains(&it))
    };
    script.split(SEPARATORS).filter(is_run).count()
}

/// Whether the program gets the patch as it is written.
fn is_literal(before: &str, patch: &str) -> bool {
    let line = before.trim_end().rsplit('\n').next().unwrap_or_default();
    match line.rsplit_once("<<").filter(|_| before.trim_end_matches([' ', '\t']).ends_with('\n')) {
        Some((_, delimiter)) if delimiter.trim_start_matches(['-', ' ']).starts_with(['\'', '"', '\\']) => true,
        Some(_) => !patch.contains(['$', '`', '\\']),
        None if before.ends_with('\'') && !before.ends_with("$'") => !patch.contains('\''),
        None => !patch.contains(['$', '`', '\\', '"', '\'']),
    }
}

fn follow_cd(script: &str, folder: &mut PathBuf) -> Result<()> {
    // A `cd` in a subshell or an alternative may not hold where the patch is applied.
    let is_straight = !script.contains(['(', '`']) && !script.contains("||");
    let is_cd = |command: &&str| matches!(command.split_whitespace().next(), Some("cd" | "pushd" | "popd"));
    for command in script.split(SEPARATORS).filter(is_cd) {
        let is_plain = is_straight && !command.contains(['$', '*', '?']) && folder.as_os_str().len() <= MAX_PATH_BYTES;
        match shlex::split(command).as_deref() {
            Some([_, target]) if is_plain && !target.starts_with('-') => *folder = absolute(target, folder).into(),
            _ => bail!("the patch cannot be judged, since its folder is not plain to see; {ADVICE}"),
        }
    }
    Ok(())
}
