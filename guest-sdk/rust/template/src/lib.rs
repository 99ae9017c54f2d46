use hookcell_sdk::{Event, Result, Verdict};

hookcell_sdk::hook!(check);

fn check(event: &Event) -> Result<Verdict> {
    let command = event.command().unwrap_or_default();
    Ok(if command.contains("git reset --hard") {
        Verdict::deny("A hard reset discards uncommitted work.")
    } else if command.contains("npm publish") {
        Verdict::ask("Publishing cannot be undone.")
    } else {
        Verdict::pass()
    })
}
