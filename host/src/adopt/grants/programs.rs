//! An `exec` template for each outside program that a script runs, and never one for an interpreter.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use fancy_regex::Regex;

use super::{FILE_TEST, PROJECT, found, is_unknown};
use crate::adopt::Surroundings;
use crate::author::{bash, script_language};
use crate::capability::find_program;
use crate::hook::{Grants, Name, Template};
use crate::shell_analysis::text::UNKNOWN;
use crate::shell_analysis::{Analysis, Run};

/// The names under which the analysis is given a script in these languages. No script would call them so.
pub const PYTHON: &str = "pypy-hookcell";
pub const NODE: &str = "nodejs";

pub fn propose(
    grants: &mut Grants,
    analysis: &Analysis,
    sources: &[(PathBuf, String)],
    code: &str,
    around: Surroundings,
) -> Result<()> {
    let is_shell = !analysis.runs.iter().any(|run| [PYTHON, NODE].contains(&run.program.as_str()));
    let is_inside = |program: &str| {
        [FILE_TEST, PYTHON, NODE, ""].contains(&program)
            || is_shell && bash::has_command(program)
            || sources.iter().any(|(path, _)| path.ends_with(program))
            || code.contains(&format!("{program}()"))
    };
    // A launcher comes after what it launches, and is the better one to blame.
    for run in analysis.runs.iter().rev().filter(|run| !is_inside(&run.program)) {
        let program = run.program.as_str();
        ensure!(!program.contains(is_unknown), "it picks a program or script only as it runs");
        let template = template(run, code)?;
        if template.runs_other_code() {
            let root = around.project.unwrap_or(around.home);
            if find_program(program, root, around.home).is_none() || is_fallback_for_jq(program, code) {
                continue;
            }
            bail!("it runs `{program}`, which runs other code, so a grant of it would undo the sandbox");
        }
        let is_script = program.contains('.') && script_language(Path::new(program)).is_some();
        ensure!(!is_script, "it runs another script, {program}, that cannot be built into it");
        ensure!(*run.cwd == *PROJECT || run.cwd.starts_with(UNKNOWN), "it runs `{program}` outside the project's root");
        if !grants.exec.values().any(|known| *known == template) {
            let stem = Name::from_lossy(program).replace('.', "-");
            let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
            let name = names.find(|name| !grants.exec.contains_key(name)).unwrap_or(stem);
            if template.arguments().iter().any(|word| word.placeholder.as_deref() == Some("path")) {
                grants.read = vec![".".into()];
            }
            grants.exec.insert(name, template);
        }
    }
    Ok(())
}

/// Many scripts turn to an interpreter only where jq is missing, which here it never is.
fn is_fallback_for_jq(program: &str, code: &str) -> bool {
    let probe = ["command -v jq", "which jq", "type jq"].iter().filter_map(|probe| code.find(probe)).min();
    let first_use = code.find(program);
    probe.zip(first_use).is_some_and(|(probe, used)| {
        probe < used
            && !found(r"\belse\b|\belif\b", &code[probe..used]).is_empty()
            && found(r"\bfi\b", &code[probe..used]).is_empty()
    })
}

fn template(run: &Run, code: &str) -> Result<Template> {
    let folders = ["node_modules/.bin", ".venv/bin"];
    let local = folders.iter().map(|folder| format!("{folder}/{}", run.program)).find(|path| code.contains(path));
    let mut words = vec![local.map_or(run.program.clone(), |path| format!("./{path}"))];
    for (word, letter) in run.args.iter().zip(('a'..='z').cycle()) {
        // It is another folder in each project and worktree.
        let word = word.replace(PROJECT, UNKNOWN);
        let is_last = words.len() == run.args.len();
        let is_events_file = word == UNKNOWN && is_last && run.program != "git" && code.contains("file_path");
        words.push(match word.find(is_unknown).zip(word.rsplit_once(is_unknown)) {
            _ if is_events_file => "{path}".into(),
            Some((start, (_, end))) => format!("{}{{value-{letter}}}{}", fixed(&word[..start]), fixed(end)),
            None => fixed(&word),
        });
    }
    let picks_action = run.program == "git" && run.args.first().is_some_and(|first| first.starts_with(is_unknown));
    ensure!(!picks_action, "it picks what `git` does only as it runs");
    Template::try_from(words).map_err(|cause| anyhow!(cause))
}

/// Text in which nothing is taken for a placeholder.
fn fixed(text: &str) -> String {
    Regex::new(r"\{[a-z_-]+\}").map_or(text.into(), |placeholder| placeholder.replace_all(text, "{${0}}").into())
}
