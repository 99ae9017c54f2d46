//! `new`, `build` and capturing, as far as they need no toolchain.

use crate::harness::{World, assert_contains, events, feed};

#[test]
fn a_new_project_has_its_name_and_overwrites_nothing() {
    let world = World::new();
    world.hookcell(&["new", "tools/my_guard", "--lang", "rust"]).assert_success();
    for file in ["plugin.toml", "Cargo.toml"] {
        assert_contains(&world.read(&format!("tools/my_guard/{file}")), "name = \"my_guard\"");
    }
    assert_contains(&world.read("tools/my_guard/.gitignore"), "*.wasm");
    world.hookcell(&["new", "tools/my_guard", "--lang", "c"]).assert_error("is not empty");
    world.hookcell(&["new", "two words"]).assert_error("cannot name a project");
    assert!(!world.path("tools/my_guard/main.c").exists() && !world.path("two words").exists());
}

#[test]
fn a_missing_tool_comes_with_the_command_that_installs_it() {
    let world = World::new();
    for (language, command) in [
        ("rust", "rustup target add"),
        ("python", "apt install python3-pip"),
        ("typescript", "apt install nodejs npm"),
        ("go", "apt install golang-go"),
        ("c", "apt install clang"),
    ] {
        world.hookcell(&["new", language, "--lang", language]).assert_success();
        feed(world.hookcell_command(&["build", language]).env("PATH", "/nowhere"), b"").assert_error(command);
    }
}

#[test]
fn a_build_names_what_is_wrong_and_loses_nothing() {
    let world = World::new();
    world.hookcell(&["build"]).assert_error("has no plugin.toml");
    world.write("plugin.toml", "name = 'a'\nversion = '1'\nevent = ['Stop']");
    world.hookcell(&["build"]).assert_error("line 3: unknown key `event`");
    world.write("hook.rb", "exit 2");
    world.hookcell(&["build", "hook.rb"]).assert_error("cannot tell the language");
    world.write("hook.sh", "exit 2");
    for in_its_place in [r#"`command = "bash $PROJECT/hook.sh"`"#, "`hookcell adopt`"] {
        world.hookcell(&["build", "hook.sh"]).assert_error(&world.expand(in_its_place));
    }
    world.hookcell(&["build", "missing.py"]).assert_error("cannot read");
    world.write("hook.py", "pass");
    world.hookcell(&["build", "hook.py", "-o", "hook.py"]).assert_error("is not replaced");
    assert_eq!(world.read("hook.py"), "pass");
}

#[test]
fn a_captured_event_becomes_a_case_without_its_credentials() {
    let world = World::new();
    world.hookcell(&["new", "guard"]).assert_success();
    let token = ["ghp_", "Zx81kQw7Lm3Np0Rt5Vb9Yc2Df6Gh4Js8Ka1E"].concat();
    let event = events::bash(&format!("echo {token} /home/dev/project/notes"));
    let capture = || world.hookcell(&["test", "guard", "--capture", "an echo"]);
    world.configure("hooks.secret-guard.mode = 'off'").run(&event).assert_pass();
    capture().assert_error("HOOK_CAPTURE=1");

    for event in [event, events::named("Stop")] {
        feed(world.hookcell_command(&["run"]).env("HOOK_CAPTURE", "1"), &world.payload(&event)).assert_pass();
    }
    capture().assert_success();
    let saved = world.read("guard/events/an-echo.json");
    assert_eq!(saved, world.read("~/.local/share/hookcell/captured/PreToolUse.Bash.json"));
    assert!(saved.contains(" {project}/notes") && !saved.contains(&token), "{saved}");
    capture().assert_error("cannot save the event");
    let test = ["test", "guard", "--plugin", "builtin:command-guard", "--only", "an echo"];
    assert_contains(&world.hookcell(&test).assert_success().stdout, "1 passed");
}
