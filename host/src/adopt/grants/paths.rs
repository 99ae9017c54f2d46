//! The `read` and `write` grants for the files that a script names.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{FILE_TEST, PROJECT, found, is_unknown};
use crate::adopt::Surroundings;
use crate::author::bash;
use crate::hook::{Grants, sensitive};
use crate::shell_analysis::{Action, Analysis, path};

/// Python and JavaScript build their paths in more ways than the analysis follows.
const OPENS_FILES: &str = r"\bopen\(|\.read_(?:text|bytes)\(|\.(?:exists|is_?file|is_?dir|r?glob)\(|\b(?:readFile|exists|stat|readdir)(?:Sync)?\((?!0|.\/dev)";
const LOG_FOLDER: &str = r#"["']((?:\.claude/)?(?:hooks/)?logs?)["'/]"#;
const IN_AGENTS_FOLDER: &str = r#"["']\.claude["']\s*[,/]\s*["']logs?["']"#;

/// `other_code` is that of a script that is not shell.
pub fn propose(
    grants: &mut Grants,
    analysis: &Analysis,
    sources: &[(PathBuf, String)],
    other_code: Option<&String>,
    around: Surroundings,
) -> Result<()> {
    let is_bundled = |path: &str| sources.iter().any(|(source, _)| source.starts_with(path));
    for run in analysis.runs.iter().filter(|run| run.program == FILE_TEST || run.program == "mkdir") {
        for word in run.args.iter().filter(|word| !word.starts_with('-')) {
            let path = path::resolve(&run.cwd, word);
            let known = known_part(&path);
            if run.program == "mkdir" {
                grants.write.extend(grant_for(&known, around).filter(|it| it != "~"));
            } else if !is_bundled(&path) {
                // A secret can be seen to exist without a grant of its content.
                let is_secret = |it: &&Path| {
                    it.ends_with(".git") || sensitive::secret_paths().find(&it.to_string_lossy()).is_some()
                };
                let harmless = known.ancestors().find(|it| !is_secret(it));
                grants.read.extend(harmless.and_then(|it| grant_for(it, around)).filter(|it| it != "~"));
            }
        }
    }
    // What an outside program does with a file needs no grant.
    let outside = analysis.runs.iter().filter(|run| !bash::has_command(&run.program));
    let outside_words: Vec<_> = outside.flat_map(|run| &run.args).filter(|word| !word.contains(is_unknown)).collect();
    let own = analysis.accesses.iter().filter(|it| it.action != Action::Pass && !outside_words.contains(&&it.word));
    let touched = analysis.runs.iter().filter(|run| run.program == "touch");
    let touched = touched.filter_map(|run| Some((path::resolve(&run.cwd, run.args.last()?), true)));
    let files = own.map(|access| (access.path.clone(), access.action.changes())).chain(touched);
    for (path, changes) in files.filter(|(path, _)| !is_bundled(path)) {
        let (known, is_anywhere) = (known_part(&path), path.starts_with(is_unknown));
        // In other code, what is unknown may be stdin.
        if !changes && (other_code.is_none() || !path.contains(is_unknown)) {
            grants.read.extend(grant_for(&known, around).filter(|it| it != "~"));
        } else if changes && !is_anywhere {
            // A file can be granted alone once it exists.
            let real = known.strip_prefix(PROJECT).map_or(Some(known.clone()), |it| Some(around.project?.join(it)));
            let is_missing_file = known == path && !real.is_some_and(|it| it.exists());
            let granted = known.parent().filter(|_| is_missing_file).unwrap_or(&known);
            ensure!(granted != around.home, "it makes a file in the home folder itself, which is too much to grant");
            grants.write.extend(grant_for(granted, around));
        }
    }
    if let Some(code) = other_code {
        grants.read.extend((!found(OPENS_FILES, code).is_empty()).then(|| ".".into()));
        let in_home = !found(r"Path\.home\(|homedir\(|expanduser\(", code).is_empty();
        let agents = (!found(IN_AGENTS_FOLDER, code).is_empty()).then(|| ".claude/logs".to_string());
        let logs = agents.or(found(LOG_FOLDER, code).pop());
        grants.write.extend(logs.map(|it| if in_home && it.starts_with(".claude") { format!("~/{it}") } else { it }));
    }
    grants.write = outermost(&grants.write, &[]);
    grants.read = outermost(&grants.read, &grants.write);
    Ok(())
}

/// `path` up to its first name that is unknown or a pattern. One that could be anywhere is taken for the project's.
fn known_part(path: &str) -> PathBuf {
    let is_known = |name: &&std::ffi::OsStr| !name.to_string_lossy().contains(|c| is_unknown(c) || "*?[".contains(c));
    if path.starts_with('/') { Path::new(path).iter().take_while(is_known).collect() } else { PROJECT.into() }
}

/// How a grant names `path`, if it needs one.
fn grant_for(path: &Path, around: Surroundings) -> Option<String> {
    let in_project =
        [Some(Path::new(PROJECT)), around.project].into_iter().flatten().find_map(|it| path.strip_prefix(it).ok());
    let written = match (in_project, path.strip_prefix(around.home)) {
        (Some(inside), _) if inside.as_os_str().is_empty() => ".".into(),
        (Some(inside), _) => inside.into(),
        (_, Ok(inside)) => Path::new("~").join(inside).components().collect(),
        _ if path.parent().is_none() || ["/dev", "/proc", "/tmp"].iter().any(|it| path.starts_with(it)) => return None,
        _ => PathBuf::from(path),
    };
    written.to_str().map(String::from)
}

/// The grants that neither another of them nor one of `given` covers.
fn outermost(grants: &[String], given: &[String]) -> Vec<String> {
    let covers = |outer: &String, inner: &String| {
        Path::new(inner).starts_with(outer) || outer == "." && !inner.starts_with(['/', '~'])
    };
    // A secret is withheld from a grant of its folder.
    let is_covered = |grant: &String| {
        sensitive::secret_paths().find(grant).is_none()
            && (grants.iter().any(|it| it != grant && covers(it, grant)) || given.iter().any(|it| covers(it, grant)))
    };
    let kept = grants.iter().filter(|grant| !is_covered(grant)).cloned();
    kept.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
