//! `hookcell adopt`, and the hooks that it confines.

mod answers;
mod files;
pub mod migration;
mod posing;
mod reports;

use crate::harness::World;
use crate::harness::native::{USER_SETTINGS, settings};

const GUARD: &str = "sh ~/guard.sh";

/// A user whose own hook on PreToolUse is [`GUARD`], with this script.
fn with_guard(script: &str) -> World {
    let world = World::with_secret();
    world.write("~/guard.sh", script);
    world.write(USER_SETTINGS, settings(&[("PreToolUse", GUARD)]).to_string());
    world.adopt();
    world
}
