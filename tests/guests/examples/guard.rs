//! The smallest useful plugin, and the benchmark's counterpart of `guard.c`.

use hookcell_sdk::{Event, Result, Verdict};

hookcell_sdk::hook!(check);

fn check(event: &Event) -> Result<Verdict> {
    Ok(match event.command() {
        Some(command) if command.contains("git reset --hard") => Verdict::deny("refused"),
        _ => Verdict::pass(),
    })
}
