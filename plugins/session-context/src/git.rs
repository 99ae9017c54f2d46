//! The project's git status, without running any program that the repository names.

use hookcell_sdk::exec::{self, Program};
use hookcell_sdk::strings::first_lines;
use hookcell_sdk::{Event, Result};

const FILTERS: &str = "git-filters";
const CHANGES: &str = "git-changes";
/// What `git config` exits with when no key matches.
const NO_MATCH: i32 = 1;

/// `None` outside a repository.
pub fn status(event: &Event, max_changes: usize) -> Result<Option<String>> {
    let granted = exec::granted()?;
    if ![FILTERS, CHANGES].iter().all(|name| granted.iter().any(|it| it == name)) {
        let update = format!("hookcell update {}", event.hook_name());
        let remedy = match event.hook_layer().as_str() {
            "command-line" => "`hookcell inspect builtin:session-context` shows what to give with `--grant`".into(),
            "managed" => format!("ask this machine's administrator to run `{update} --scope managed`"),
            layer => format!("run `{update} --scope {layer}`"),
        };
        return Err(
            format!("the model got no git status, as the grant lacks `{FILTERS}` or `{CHANGES}`; {remedy}").into()
        );
    }
    let root = event.project_root();
    let changes = Program::named(CHANGES)
        .folder(&root)
        .values("settings", filter_settings(&root)?)
        // The template gives each setting this variable's value. Any would do that a plugin may set to nothing.
        .variable("NO_COLOR", "")
        // A partial clone would fetch what it lacks, through a program that its config names.
        .variable("GIT_NO_LAZY_FETCH", "1");
    let status = match changes.run()?.text() {
        Err(error) if error.to_string().contains("not a git repository") => return Ok(None),
        status => status?,
    };
    let (branch, changes) = status.split_once('\n').unwrap_or((&status, ""));
    let branch = branch.trim_start_matches("## ").replacen("...", ", tracking ", 1);
    Ok(Some(match changes {
        "" => format!("Git branch: {branch}\nNothing is uncommitted."),
        _ => format!("Git branch: {branch}\nUncommitted:\n{}", first_lines(changes, max_changes)),
    }))
}

/// Each setting below `filter.`, such as `lfs.clean`. Whichever attributes choose a filter, only these give its program.
fn filter_settings(root: &str) -> Result<Vec<String>> {
    let listed = Program::named(FILTERS).folder(root).run()?;
    let keys = if listed.status == NO_MATCH && listed.stderr.is_empty() { String::new() } else { listed.text()? };
    // Such a name cannot be handed back to git, so its filter would stay on.
    if keys.contains(char::REPLACEMENT_CHARACTER) {
        return Err("the model got no git status, as the repository has a filter whose name is not UTF-8".into());
    }
    let settings = keys.split('\0').filter_map(|key| key.strip_prefix("filter."));
    // A list needs one value at least.
    Ok(settings.chain(["none.clean"]).map(String::from).collect())
}
