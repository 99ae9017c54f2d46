//! Patches in a shell command. Codex puts `apply_patch` on the shell's path, where it edits files unannounced.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{BEGIN, add_changes, parse};
use crate::agent::draft::{Draft, absolute};

const PROGRAMS: [&str; 2] = ["apply_patch", "applypatch"];
const SEPARATORS: [char; 7] = [';', '&', '|', '\n', '(', '{', '`'];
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
    for command in script.split(SEPARATORS) {
        if !matches!(command.split_whitespace().next(), Some("cd" | "pushd" | "popd")) {
            continue;
        }
        let words = shlex::split(command).unwrap_or_default();
        let target =
            words.get(1).filter(|it| words.len() == 2 && !it.starts_with('-') && !it.contains(['$', '*', '?']));
        // Longer than any real path, and a bound on the work.
        let target = target.filter(|_| folder.as_os_str().len() <= 4096);
        ensure!(target.is_some(), "the patch cannot be judged, since its folder is not plain to see; {ADVICE}");
        *folder = absolute(target.map_or("", String::as_str), folder).into();
    }
    Ok(())
}
