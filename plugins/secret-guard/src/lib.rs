//! Keeps the agent from reading, changing or sending secrets.

mod mentions;
mod rules;
mod secrets;
#[cfg(test)]
mod tests;

use guard_kit::Review;
use hookcell_sdk::{Event, Result, Verdict, sensitive};
use secrets::Secrets;
use shell_analysis::{Action, FileAccess};

hookcell_sdk::hook!(check);

fn check(event: &Event) -> Result<Verdict> {
    let mut review = Review::open(event, rules::ALL)?;
    let custom = review.custom_paths(sensitive::list_line)?;
    let prompt = if event.name() == "UserPromptSubmit" { event.prompt() } else { None };
    let accesses = match &prompt {
        Some(prompt) => mentions::files(prompt).map(|file| review.access(Action::Read, file)).collect(),
        None => tool_accesses(&mut review)?,
    };
    if accesses.is_empty() {
        return Ok(review.verdict());
    }
    let secrets = Secrets::new(&custom);
    for access in &accesses {
        if review.is_denied() {
            break;
        }
        let Some(rule) = rules::for_action(access.action) else { continue };
        let is_secret = |path: &str| secrets.are_at_stake(path, access, &review.places);
        // Deleting a link leaves its target alone.
        let leads_to_secret =
            || !access.action.removes() && review.link_target(access).is_some_and(|target| is_secret(&target));
        if is_secret(&access.path) || leads_to_secret() {
            review.flag_file(if prompt.is_some() { &rules::ATTACH } else { rule }, access);
        }
    }
    Ok(review.verdict())
}

fn tool_accesses(review: &mut Review) -> Result<Vec<FileAccess>> {
    let mut accesses = review.analyse(|action| rules::for_action(action).is_some()).accesses;
    if review.event.tool_name().is_some_and(|tool| tool == "Grep")
        && let Some(glob) = review.event.get::<String>(&["tool_input", "glob"])?
    {
        let folder = review.event.file_path().unwrap_or_else(|| ".".into());
        accesses.extend(
            mentions::glob_alternatives(&glob)
                .iter()
                .map(|glob| review.access(Action::Read, &format!("{folder}/{glob}"))),
        );
    }
    Ok(accesses)
}
