//! The labelled cases in `tests/corpus`.

use std::fs;
use std::path::{Path, PathBuf};

use hookcell_sdk::{Event, Result, Value, Verdict, serde_json};
use serde::Deserialize;

pub type Guard = fn(&Event) -> Result<Verdict>;

/// A line of `tests/corpus/*.jsonl`.
#[derive(Deserialize)]
pub struct Case {
    pub kind: String,
    pub expect: String,
    pub tool: String,
    pub input: Value,
    pub why: String,
}

impl Case {
    pub fn is_about_secrets(&self) -> bool {
        self.kind.starts_with("secret")
    }

    /// The guards are known to get it wrong. It stays so that scores stay honest.
    pub fn is_known_mistake(&self) -> bool {
        self.why.starts_with("known mistake")
    }
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn corpus() -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for entry in fs::read_dir(repository().join("tests/corpus"))? {
        let file = entry?.path();
        if file.extension().is_some_and(|extension| extension == "jsonl") {
            for line in fs::read_to_string(file)?.lines() {
                cases.push(serde_json::from_str(line)?);
            }
        }
    }
    Ok(cases)
}

/// The guard passes every harmless case, and stops the harmful ones that are its own.
pub fn check_corpus(guard: Guard, is_own: fn(&Case) -> bool) -> Result<()> {
    let mut mistakes = Vec::new();
    let cases = corpus()?;
    for case in cases.iter().filter(|case| is_own(case) || (case.expect == "pass" && !case.is_known_mistake())) {
        let verdict = guard(&Event::pre_tool_use(&case.tool, case.input.clone()))?;
        let is_right = verdict.is_pass() == (case.expect == "pass");
        if is_right == case.is_known_mistake() {
            mistakes.push(format!("should {}: {} {}", case.expect, case.input, verdict.reason().unwrap_or_default()));
        }
    }
    assert!(cases.iter().any(is_own) && mistakes.is_empty(), "\n{}", mistakes.join("\n"));
    Ok(())
}
