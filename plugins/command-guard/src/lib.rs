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
use hookcell_sdk::{Event, Result, Verdict};

hookcell_sdk::hook!(check);

fn check(event: &Event) -> Result<Verdict> {
    let mut review = Review::open(event, rules::ALL)?;
    let analysis = review.analyse();
    if analysis.runs_download {
        review.flag(&rules::system::RUN_DOWNLOAD, "The command");
    }
    if analysis.forks_forever {
        review.flag(&rules::system::FORK_BOMB, "The command");
    }
    queries::check(&mut review, &analysis.runs);
    files::check(&mut review, &analysis.accesses);
    Ok(review.verdict())
}
