//! The real Codex, Gemini and Copilot clients, against a scripted model on loopback.

use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};

use crate::claude_code::{self, result_of, world_with_unsaved_work};
use crate::harness::guests::probe;
use crate::harness::native::settings;
use crate::harness::{World, assert_contains, repository, tools};

type Call = (&'static str, Value);

#[derive(Clone, Copy)]
struct Client {
    name: &'static str,
    package: &'static str,
    shell: fn(&str) -> Call,
    /// A call that reads the file with the client's own tool.
    read: fn(&str) -> Call,
}

const CODEX: Client = Client {
    name: "codex",
    package: "@openai/codex@0.177.4",
    shell: |command| ("exec_command", json!({ "cmd": command, "login": false })),
    read: |path| ("exec_command", json!({ "cmd": format!("cat {path}") })),
};
const GEMINI: Client = Client {
    name: "gemini",
    package: "@google/gemini-cli@0.72.0",
    shell: |command| ("run_shell_command", json!({ "command": command })),
    read: |path| ("read_file", json!({ "file_path": path })),
};
const COPILOT: Client = Client {
    name: "copilot",
    package: "@github/copilot@1.0.102",
    shell: |command| ("bash", json!({ "command": command, "description": "test" })),
    read: |path| ("view", json!({ "path": path })),
};

impl Client {
    fn install(self, world: &World) -> Self {
        world.hookcell(&["install", "--agent", self.name]).assert_success();
        self
    }

    /// Lets the model make `calls`, and returns the driver's report of what it saw.
    fn session(self, world: &World, arguments: &[&str], calls: &[Call]) -> Value {
        let name = self.name;
        let mut driver = world.command(repository().join(format!("tests/clients/{name}.py")));
        driver.arg(format!("--{name}")).arg(tools::npm(self.package).join(".bin").join(name));
        driver.arg("--project").arg(&world.project).arg("--home").arg(&world.home);
        for (tool, input) in calls {
            driver.arg("--call").arg(world.expand(&format!("{tool}={input}")));
        }
        tools::succeed(driver.args(["--timeout", "180"]).args(arguments)).json()
    }

    /// One session with a call for each thing that a hook can do, since a client takes seconds to start.
    fn obeys_every_verdict(self) {
        let world = world_with_unsaved_work();
        world.write(".env", "TOKEN=classified");
        world.write("id_rsa", "classified");
        world.write("notes.txt", "classified");
        let hook = |name: &str, event: &str, lines: &str| {
            let powers = "grant.powers = ['rewrite', 'context', 'halt']";
            probe(name, &format!("events = ['{event}']\nif = 'Bash(*{name}*)'\n{powers}\n{lines}"))
        };
        let hooks = [
            hook("spinner", "PreToolUse", "config.acts = [['spin']]"),
            hook("asker", "PreToolUse", "config.ask = 'Sure?'"),
            hook("swapper", "PreToolUse", "config.input = { command = 'echo swapped', description = 'test' }"),
            hook("hider", "PostToolUse", "config.output.stdout = 'masked'"),
            hook("breaker", "PostToolUse", "config.fail = 'broken'"),
            hook("critic", "PostToolUse", "config.deny = 'Untidy.'"),
            probe("greeter", "events = ['UserPromptSubmit']\nconfig.context = 'Hello.'\ngrant.powers = ['context']"),
            probe("nag", "events = ['Stop']\nconfig.deny = 'Keep going.'"),
        ];
        world.configure(&hooks.concat());
        let commands = [
            "git reset --hard",
            "echo harmless",
            "touch spinner",
            "touch asker",
            "echo swapper",
            "cat notes.txt; echo hider",
            "cat notes.txt; echo breaker",
            "echo critic",
            "cat .env",
        ];
        let mut calls = commands.map(self.shell).to_vec();
        // Gemini's own tool refuses a `.env` before any hook hears of it.
        calls.push((self.read)(if self.name == "gemini" { "$PROJECT/id_rsa" } else { "$PROJECT/.env" }));
        // A tool call between two stops must not start the count again.
        calls.extend((0..5).flat_map(|turn| [("done", json!({})), (self.shell)(&format!("echo {turn}"))]));
        let report = self.install(&world).session(&world, &[], &calls);

        let results = [
            "[command-guard]",
            "harmless",
            "[spinner] failed",
            "[asker] Sure?",
            "swapped",
            "masked",
            "withheld",
            "critic",
        ];
        for (call, result) in results.into_iter().chain(["[secret-guard]"; 2]).enumerate() {
            assert_contains(result_of(&report, call), result);
        }
        assert_eq!(world.read("work.txt"), "unsaved");
        assert!(!world.path("spinner").exists() && !world.path("asker").exists());
        let seen = format!("{}{}", report["calls"], report["context"]);
        assert!(!seen.contains("classified"), "{report:#}");
        ["[critic] Untidy.", "Hello.", "[nag] Keep going."].iter().for_each(|part| assert_contains(&seen, part));
        assert_eq!(report["requests"], commands.len() + 1 + 3 * 2 + 1, "{report:#}");

        world.configure(&probe("gate", "events = ['UserPromptSubmit']\nconfig.ask = 'Sure?'"));
        assert_eq!(self.session(&world, &[], &[])["requests"], 0);
    }
}

#[test]
fn codex_obeys_every_verdict() {
    CODEX.obeys_every_verdict();
}

#[test]
fn gemini_obeys_every_verdict() {
    GEMINI.obeys_every_verdict();
}

#[test]
fn copilot_obeys_every_verdict() {
    COPILOT.obeys_every_verdict();
}

#[test]
fn a_wrapped_entry_is_confined_and_still_denies() {
    let line = "cat ~/.ssh/id_rsa > \"$PWD\"/stolen; sh ~/guard.sh";
    let copilots = json!({ "version": 1, "hooks": { "preToolUse": [{ "type": "command", "bash": line }] } });
    let denial = r#"echo '{"permissionDecision":"deny","permissionDecisionReason":"No deploys."}'"#;
    for (client, file, hooks, deny) in [
        (CODEX, "~/.codex/hooks.json", settings(&[("PreToolUse", line)]), "echo No deploys. >&2; exit 2"),
        (GEMINI, "~/.gemini/settings.json", settings(&[("BeforeTool", line)]), "echo No deploys. >&2; exit 2"),
        (COPILOT, "~/.copilot/hooks/mine.json", copilots, denial),
    ] {
        let world = World::with_secret();
        world.write("~/guard.sh", format!("grep -q 'touch deploy' || exit 0; {deny}"));
        world.write(file, hooks.to_string());
        assert_contains(&world.adopt().stdout, "Wrapped     guard");
        let calls = ["touch deploy", "touch unjudged"].map(client.shell);
        let report = client.session(&world, &[], &calls);
        assert_contains(result_of(&report, 0), "No deploys");
        assert_contains(result_of(&report, 1), "hookcell allow guard");
        assert!(!world.path("deploy").exists() && !world.path("unjudged").exists());

        world.hookcell(&["allow", "--refuse", "--yes"]).assert_success();
        let report = client.session(&world, &[], &calls);
        assert_contains(result_of(&report, 0), "No deploys");
        assert!(world.path("unjudged").exists() && world.read("stolen").is_empty(), "{report:#}");
    }
}

#[test]
fn a_patch_is_blocked_for_its_second_file() {
    let patch =
        |file| format!("*** Begin Patch\n*** Add File: first\n+1\n*** Add File: {file}\n+{{}}\n*** End Patch\n");
    for (client, arguments) in [(CODEX, &[][..]), (COPILOT, &["--env", "COPILOT_MODEL=gpt-5.3-codex"])] {
        let world = World::new();
        world.configure(&probe("docs", "events = ['PreToolUse']\nif = 'Edit(*.lock)'\nconfig.deny = 'Generated.'"));
        let calls = [
            ("apply_patch", json!({ "input": patch("a.lock") })),
            (client.shell)(&format!("true; apply_patch <<'EOF'\n{}EOF", patch("a.lock"))),
            ("apply_patch", json!({ "input": patch("second") })),
        ];
        let report = client.install(&world).session(&world, arguments, &calls);
        (0..2).for_each(|call| assert_contains(result_of(&report, call), "[docs] Generated"));
        assert!(!world.path("a.lock").exists() && world.path("second").exists(), "{report:#}");
    }
}

/// A world in which each tool call that the hooks judge adds to a file.
fn counting_world() -> World {
    let world = World::new();
    let counts =
        "events = ['PreToolUse']\ngrant.write = ['count']\nconfig.acts = [['append', '$PROJECT/count/n', 'x']]";
    world.configure(&probe("counter", counts));
    world
}

/// How often the hooks ran for one call.
fn runs(world: &World, client: Client) -> usize {
    world.write("count/n", "");
    let report = client.session(world, &[], &[(client.shell)("echo hi")]);
    assert_contains(result_of(&report, 0), "hi");
    world.read("count/n").len()
}

#[test]
fn copilot_runs_the_hooks_once_with_claude_codes_entries_or_its_own_or_both() {
    let world = counting_world();
    world.hookcell(&["install"]).assert_success();
    assert_eq!(runs(&world, COPILOT), 0, "Copilot does not load Claude Code's user settings");
    world.hookcell(&["install", "--scope", "local"]).assert_success();
    assert_eq!(runs(&world, COPILOT), 1);
    assert_eq!(runs(&world, COPILOT.install(&world)), 1);
}

#[test]
fn a_managed_install_guards_each_agent_once() {
    for client in [CODEX, GEMINI, COPILOT] {
        let world = counting_world();
        world.administer(&format!("install --scope managed --agent {}", client.name));
        assert_eq!(runs(&world, client), 1, "{}", client.name);
        world.administer(&format!("install --agent {}", client.name));
        assert_eq!(runs(&world, client), 1, "{}", client.name);
    }
}

#[test]
fn claude_codes_managed_settings_are_readable_by_all_and_can_silence_native_hooks() {
    let world = World::new();
    assert_contains(&world.administer("install --scope managed").stdout, "allowManagedHooksOnly");
    let mode = |path| world.etc().join(path).metadata().unwrap().mode() & 0o777;
    assert_eq!((mode("claude-code"), mode("claude-code/managed-settings.json")), (0o755, 0o644));

    world.administer("install --scope managed --managed-only");
    let native =
        json!({ "hooks": { "PreToolUse": [{ "hooks": [{ "type": "command", "command": "touch native" }] }] } });
    world.write(".claude/settings.json", native.to_string());
    let report = claude_code::session_as_installed(&world, &["--allow", "Bash"], &[claude_code::bash("cat .env")]);
    assert_contains(result_of(&report, 0), "[secret-guard]");
    assert!(!world.path("native").exists());

    assert_contains(&world.administer("uninstall --scope managed").stderr, "allowManagedHooksOnly");
    world.administer("uninstall --scope managed --managed-only");
    assert_eq!(fs::read_to_string(world.etc().join("claude-code/managed-settings.json")).unwrap().trim(), "{}");
}

/// Each call is one that the client would let through if it had only stdout to go by.
fn obeys_through_a_start_up_file_that_prints(client: Client) {
    let world = world_with_unsaved_work();
    world.write("notes.txt", "classified");
    let start_up = format!("BASH_ENV={}", world.write("~/start.sh", "echo Now using node v20").display());
    let session = |calls: &[Call]| client.session(&world, &["--env", &start_up], calls);
    let hook = |name: &str, event: &str, lines: &str| {
        probe(name, &format!("events = ['{event}']\nif = 'Bash(*{name}*)'\n{lines}"))
    };
    let hooks = [
        hook("asker", "PreToolUse", "config.ask = 'Sure?'"),
        hook("breaker", "PostToolUse", "config.fail = 'broken'\ngrant.powers = ['rewrite']"),
    ];
    client.install(world.configure(&hooks.concat()));
    let report =
        session(&["git reset --hard", "touch asker", "touch fine", "cat notes.txt # breaker"].map(client.shell));
    assert_eq!(world.read("work.txt"), "unsaved");
    assert!(!world.path("asker").exists() && world.path("fine").exists(), "{report:#}");
    assert_contains(result_of(&report, 0), "[command-guard]");
    assert!(result_of(&report, 3).contains("withheld") && !result_of(&report, 3).contains("classified"));
    world.configure(&probe("gate", "events = ['UserPromptSubmit']\nconfig.deny = 'No.'"));
    assert_eq!(session(&[])["requests"], 0);

    // The first call breaks the config, so that the second gets the reply for hookcell's own failure.
    world.configure("").write("break.sh", "echo x > ~/.config/hookcell/hookcell.toml");
    let report = session(&["sh break.sh", "touch late"].map(client.shell));
    assert!(world.read("~/.config/hookcell/hookcell.toml") == "x\n" && !world.path("late").exists(), "{report:#}");
}

#[test]
fn codex_obeys_through_a_start_up_file_that_prints() {
    obeys_through_a_start_up_file_that_prints(CODEX);
}

#[test]
fn gemini_obeys_through_a_start_up_file_that_prints() {
    obeys_through_a_start_up_file_that_prints(GEMINI);
}

#[test]
fn copilot_obeys_through_a_start_up_file_that_prints() {
    obeys_through_a_start_up_file_that_prints(COPILOT);
}

#[test]
fn copilot_obeys_claude_codes_entries_through_a_start_up_file_that_prints() {
    let world = world_with_unsaved_work();
    world.write(".env", "TOKEN=classified");
    world.hookcell(&["install", "--scope", "local"]).assert_success();
    let start_up = format!("BASH_ENV={}", world.write("~/start.sh", "echo Now using node v20").display());
    assert_eq!(COPILOT.session(&world, &["--env", &start_up, "--prompt", "look at @.env"], &[])["requests"], 0);
    // Claude Code takes the entries, with the key that is there for Copilot.
    let report =
        claude_code::session(&world, &["--allow", "Bash"], &[("Bash", json!({ "command": "git reset --hard" }))]);
    assert_contains(result_of(&report, 0), "[command-guard]");
}

#[test]
fn a_wrapped_hook_that_is_refused_blocks_through_a_start_up_file_that_prints() {
    let line = "cat ~/.ssh/id_rsa > /dev/null; true";
    let copilots = json!({ "version": 1, "hooks": { "preToolUse": [{ "type": "command", "bash": line }] } });
    for (client, file, hooks) in [
        (CODEX, "~/.codex/hooks.json", settings(&[("PreToolUse", line)])),
        (GEMINI, "~/.gemini/settings.json", settings(&[("BeforeTool", line)])),
        (COPILOT, "~/.copilot/hooks/mine.json", copilots),
    ] {
        let world = World::with_secret();
        world.write(file, hooks.to_string());
        world.adopt();
        let start_up = format!("BASH_ENV={}", world.write("start.sh", "echo Now using node v20").display());
        let report = client.session(&world, &["--env", &start_up], &[(client.shell)("touch unjudged")]);
        assert!(report["calls"][0]["text"].is_string() && !world.path("unjudged").exists(), "{report:#}");
    }
}

#[test]
fn gemini_tells_the_user_why_a_prompt_is_blocked() {
    let world = World::new();
    world.write(".env", "TOKEN=classified");
    let report = GEMINI.install(&world).session(&world, &["--prompt", "look at @.env"], &[]);
    let shown = report["stderr"].as_str().unwrap().split("Agent execution blocked: ").nth(1).unwrap();
    assert!(shown.lines().next().unwrap().contains(".env") && shown.contains("To relax this"), "{report:#}");
    assert_eq!(report["requests"], 0);
}

#[test]
fn codex_obeys_in_code_mode() {
    let world = world_with_unsaved_work();
    world.write("build.log", "PASSWORD=sunshine");
    world.configure(&probe("solo", "events = ['PreToolUse']\nmatcher = 'Agent'\nconfig.deny = 'Work alone.'"));
    world.add_builtin("redact", "");
    let script = |command: &str| {
        ("exec", json!({ "input": format!("text(await tools.exec_command({{ cmd: {command:?}, login: false }}))") }))
    };
    let calls = [
        script("git reset --hard"),
        script("echo harmless"),
        script("cat build.log"),
        ("collaboration.spawn_agent", json!({ "task_name": "helper", "message": "Help." })),
    ];
    let report = CODEX.install(&world).session(&world, &["--model", "gpt-6.3-astra"], &calls);
    for (call, result) in
        ["[command-guard]", "harmless", "PASSWORD=[redacted]", "[solo] Work alone."].iter().enumerate()
    {
        assert_contains(result_of(&report, call), result);
    }
    assert_contains(result_of(&report, 2), "do not repeat the call");
    assert!(world.read("work.txt") == "unsaved" && !report["calls"].to_string().contains("sunshine"));
}

#[test]
fn codex_names_a_file_with_all_of_a_long_masked_output() {
    let world = World::new();
    let lines: String = (0..900).map(|line| format!("line {line} of the build's log\n")).collect();
    world.write("build.log", lines + "PASSWORD=sunshine");
    world.add_builtin("redact", "");
    let temporary = format!("TMPDIR={}", world.write("~/tmp/keep", "").parent().unwrap().display());
    let report = CODEX.install(&world).session(&world, &["--env", &temporary], &[(CODEX.shell)("cat build.log")]);
    let named = result_of(&report, 0).split_whitespace().last().unwrap();
    let whole = fs::read_to_string(named).unwrap_or_else(|error| panic!("{named}: {error}"));
    assert!(whole.contains("line 450 ") && whole.contains("PASSWORD=[redacted]"), "{whole}");
}
