//! Another program saves a file while a command is editing it.

use super::pause::Paused;
use super::{SETTINGS, USER_CONFIG, drafts, furnished};
use crate::harness::{Reply, World, assert_contains};

/// Stops the command when it has written its draft of `file`, and edits the file then.
fn with_edit_meanwhile(world: &World, arguments: &[&str], file: &str, (old, new): (&str, &str)) -> Reply {
    let folder = world.path(file).with_file_name("");
    let has_drafted = |call| call == libc::SYS_fsync && !drafts(&folder).is_empty();
    let paused = Paused::at(&mut world.hookcell_command(arguments), has_drafted).unwrap();
    world.write(file, world.read(file).replace(old, new));
    paused.resume()
}

#[test]
fn what_the_agent_saves_meanwhile_is_kept() {
    let world = World::new();
    world.write(SETTINGS, r#"{"model": "v0"}"#);
    let steps: [(&[&str], &str, bool); 4] = [
        (&["install"], "run --event", true),
        (&["adopt", "--yes"], "hookcell-prefix", true),
        (&["adopt", "--undo"], "hookcell-prefix", false),
        (&["uninstall"], "run --event", false),
    ];
    for (step, (arguments, part, is_there)) in steps.into_iter().enumerate() {
        let [old, new] = [step, step + 1].map(|number| format!("\"v{number}\""));
        with_edit_meanwhile(&world, arguments, SETTINGS, (&old, &new)).assert_success();
        assert_contains(&world.read(SETTINGS), &new);
        assert_eq!(world.read(SETTINGS).contains(part), is_there, "{arguments:?}");
    }
    assert_eq!(world.read(SETTINGS), r#"{"model": "v4"}"#);
}

#[test]
fn a_config_that_is_saved_meanwhile_is_left_alone() {
    let world = furnished(World::new());
    let edited = world.read(USER_CONFIG).replace("My hooks", "Mine");
    with_edit_meanwhile(&world, &["remove", "spare"], USER_CONFIG, ("My hooks", "Mine")).assert_error("meanwhile");
    assert_eq!((world.read(USER_CONFIG), drafts(&world.home)), (edited, Vec::new()));
}
