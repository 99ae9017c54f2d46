//! Stops shell commands that would destroy work.

use hookcell_sdk::{Event, Result, Verdict};

hookcell_sdk::hook!(check);

fn check(event: &Event) -> Result<Verdict> {
    Ok(match event.command() {
        Some(command) if command.contains("git reset --hard") => {
            Verdict::deny("`git reset --hard` discards uncommitted work. Use `git stash` to keep a copy.")
        }
        _ => Verdict::pass(),
    })
}
