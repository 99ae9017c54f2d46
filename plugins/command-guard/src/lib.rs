//! Stops commands and edits that would destroy work, data or the system.

mod deletion;
mod files;
mod queries;
mod rules;
mod settings;
mod system;
#[cfg(test)]
mod tests;

use guard_kit::Review;
use hookcell_sdk::{Event, Result, Verdict, sensitive};
use shell_analysis::Action;

hookcell_sdk::hook!(check);

fn check(event: &Event) -> Result<Verdict> {
    let mut review = Review::open(event, rules::ALL)?;
    let custom_paths = review.custom_paths(sensitive::path_pattern)?;
    let analysis = review.analyse(|action| !matches!(action, Action::Pass | Action::Read | Action::Copy));
    if analysis.runs.is_empty() && discards_worktree(event) {
        review.flag(&rules::git::DISCARD_WORKTREE, "Removing this worktree");
    }
    if analysis.runs_download {
        review.flag(&rules::system::RUN_DOWNLOAD, "The command");
    }
    if analysis.forks_forever {
        review.flag(&rules::system::FORK_BOMB, "The command");
    }
    queries::check(&mut review, &analysis.runs);
    files::check(&mut review, &analysis.accesses, &custom_paths);
    Ok(review.verdict())
}

/// Without `discard_changes` the tool refuses to remove a worktree that has any.
fn discards_worktree(event: &Event) -> bool {
    let input = |key| event.raw(&["tool_input", key]);
    event.tool_name().is_some_and(|tool| tool == "ExitWorktree")
        && input("action").is_none_or(|action| action != r#""keep""#)
        && input("discard_changes").is_some_and(|discards| discards != "false" && discards != "null")
}
