//! Limits that take too long to reach for the everyday tests.

use crate::harness::events::bash;
use crate::harness::guests::probe;
use crate::harness::{World, assert_contains};

#[test]
fn a_hook_that_is_not_given_its_time_blocks_whatever_on_error_says() {
    let hog = probe(
        "hog",
        "on-error = 'warn'\nlimits.time = '50s'\nconfig.acts = [['sleep', '3600000']]\ngrant.powers = ['rewrite']",
    );
    let world = World::new();
    world.trust(&hog);
    // The project's hook must leave the user's guard its time.
    world.configure(&probe("guard", "limits.time = '50s'\nconfig.tell = 'ran'\non-error = 'warn'"));
    let reply = world.run(&bash("ls"));
    reply.assert_blocked("[hog] failed: ran out of time after 17s, which was all that the call had left");
    assert_contains(&reply.message(), "[guard] ran");
}
