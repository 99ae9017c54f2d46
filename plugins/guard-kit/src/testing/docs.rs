//! The tables of rules in the manual.

use std::fs;

use hookcell_sdk::Result;

use super::corpus::repository;
use crate::rule::{Level, Rule};

/// The guard's table in docs/guards.md lists these rules. With `UPDATE_DOCS=1` it is rewritten.
pub fn check_docs(name: &str, rules: &[&Rule]) -> Result<()> {
    let file = repository().join("docs/guards.md");
    let page = fs::read_to_string(&file)?;
    let (start, end) = (format!("<!-- rules of {name} -->\n"), "<!-- end -->");
    let (before, rest) = page.split_once(&start).ok_or("the table's first marker is missing")?;
    let (_, after) = rest.split_once(end).ok_or("the table's last marker is missing")?;
    let rows: String = rules.iter().copied().map(row).collect();
    let fresh = format!(
        "{before}{start}| Rule | Default | Stops what would… | Among the commands |\n|---|---|---|---|\n{rows}{end}{after}"
    );
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return Ok(fs::write(file, fresh)?);
    }
    assert!(page == fresh, "docs/guards.md is stale: run `UPDATE_DOCS=1 cargo test -p {name}` in plugins/");
    Ok(())
}

fn row(rule: &Rule) -> String {
    let mut programs: Vec<_> = rule.commands.iter().filter_map(|command| command.split([' ', '|']).next()).collect();
    programs.sort_unstable();
    programs.dedup();
    let programs: Vec<_> = programs.iter().map(|program| format!("`{program}`")).collect();
    let level = if rule.level == Level::Deny { "deny" } else { "ask" };
    format!("| `{}` | {level} | {} | {} |\n", rule.id, rule.harm, programs.join(" "))
}
