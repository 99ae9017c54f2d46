//! No text hides a command from the shell analysis, or turns quoted data into one. Nothing here is run.

use std::fs;
use std::path::Path;

use shell_analysis::{Analysis, Setting, analyse, path};

const MARKER: &str = "marker-program";

pub fn seeds(repository: &Path) -> Vec<Vec<u8>> {
    let read = |path| fs::read_to_string(repository.join(path)).unwrap();
    let (syntax, cases) = (read("crates/shell-analysis/tests/syntax.txt"), read("tests/corpus/guard-cases.jsonl"));
    let command =
        |case| Some(serde_json::from_str::<serde_json::Value>(case).ok()?["input"]["command"].as_str()?.into());
    syntax.lines().map(|line| line.replace('⏎', "\n").into()).chain(cases.lines().filter_map(command)).collect()
}

pub fn check(input: &[u8]) {
    let Ok(line) = str::from_utf8(input) else { return };
    let direct = follow(line);
    for access in &direct.accesses {
        assert!(!path::names(&access.path).any(|name| name == "." || name == ".."), "{access:?} is not resolved");
    }
    if line.contains(MARKER) {
        return;
    }
    let quoted = format!("'{}'", line.replace('\'', r"'\''"));
    assert!(follow(&format!("echo {quoted}")).runs.iter().all(|run| run.program == "echo"), "data is taken for code");
    assert!(is_noticed(&format!("{MARKER}\n{line}")), "it hides the command before it");
    assert!(is_noticed(&format!("bash -c {quoted}; {MARKER}")), "it hides the command after its shell");
    // An open here-document does take the rest.
    if direct.obstacle.is_none() && !line.contains('<') {
        assert!(is_noticed(&format!("{line}\n\n{MARKER}")), "it hides the command after it");
    }
}

/// The guards stop at an obstacle, so that hides nothing.
fn is_noticed(line: &str) -> bool {
    let analysis = follow(line);
    analysis.obstacle.is_some() || analysis.runs.iter().any(|run| run.program == MARKER)
}

fn follow(line: &str) -> Analysis {
    analyse(line, Setting { cwd: "/home/dev/project", home: "/home/dev", project: "/home/dev/project", wrappers: &[] })
}
