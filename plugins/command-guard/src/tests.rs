use guard_kit::testing::{self, Case};
use hookcell_sdk::json;

use super::*;

fn is_own(case: &Case) -> bool {
    !case.is_about_secrets()
}

#[test]
fn judges_the_corpus() -> Result<()> {
    testing::check_corpus(check, is_own)
}

#[test]
fn tells_code_from_data() -> Result<()> {
    testing::check_quoting_and_wrapping(check, is_own)
}

#[test]
fn answers_for_damaged_commands() -> Result<()> {
    testing::check_damaged_commands(check)
}

#[test]
fn the_docs_list_its_rules() -> Result<()> {
    testing::check_docs("command-guard", rules::ALL)
}

fn configured(command: &str, config: hookcell_sdk::Value) -> Result<Verdict> {
    check(&Event::bash(command).with_config(config))
}

#[test]
fn a_denial_tells_the_model_the_safer_way_and_only_the_user_how_to_relax_it() -> Result<()> {
    let verdict = check(&Event::bash("git push -f https://me:hunter2@example.com/repo"))?;
    let reason = verdict.reason().unwrap_or_default();
    assert!(verdict.is_deny() && reason.contains("git-force-push") && reason.contains("--force-with-lease"));
    assert!(!reason.contains("hunter2") && !reason.contains("hookcell.toml"), "{reason}");
    assert!(verdict.messages[0].contains(r#"rules.git-force-push = "ask""#));
    Ok(())
}

#[test]
fn what_cannot_be_read_or_resolved_gets_ask_unless_something_else_is_denied() -> Result<()> {
    for command in ["echo 'open", "rm -rf \"$DIR\"/*", "cat list | xargs rm -rf", "hookcell trust", "rm -r .claude"] {
        assert!(check(&Event::bash(command))?.is_ask(), "{command}");
    }
    assert!(check(&Event::bash("rm -rf $DIR; git reset --hard"))?.is_deny());
    Ok(())
}

#[test]
fn the_agent_cannot_allow_things_for_itself() -> Result<()> {
    for command in [
        "hookcell allow",
        "hookcell allow --once --yes",
        "yes | ~/.cargo/bin/hookcell allow",
        "sudo -u me env A=1 ./target/release/hookcell 'allow' -y",
        "bash -c 'cd x && hookcell allow --yes'",
        "script -qc 'hookcell allow' /dev/null",
        "H=hookcell; $H allow --yes",
        "$(which hookcell) allow --yes",
        "\"$(command -v hookcell)\" allow --yes",
        "echo --yes | xargs hookcell allow",
        "hookcell confine --grant unconfined=true -- hookcell allow --yes",
        "python3 -c 'import os; os.system(\"hookcell allow --yes\")'",
    ] {
        let verdict = check(&Event::bash(command))?;
        assert!(verdict.is_deny() && verdict.reason().is_some_and(|it| it.contains("self-allow")), "{command}");
    }
    assert!(check(&Event::bash("hookcell $(cat next) --yes"))?.is_ask());
    for command in ["hookcell allow --help", "echo hookcell allow", "hookcell explain --bash 'hookcell allow'"] {
        assert!(check(&Event::bash(command))?.is_pass(), "{command}");
    }
    Ok(())
}

#[test]
fn config_sets_each_rule_apart_from_the_others() -> Result<()> {
    assert!(configured("git reset --hard", json!({ "rules": { "git-discard": "ask" } }))?.is_ask());
    assert!(configured("git reset --hard", json!({ "rules": { "git-discard": "off" } }))?.is_pass());
    assert!(configured("reboot", json!({ "rules": { "halt-machine": "deny" } }))?.is_deny());
    assert!(configured("rm -rf ~/.claude", json!({ "rules": { "delete-outside": "off" } }))?.is_ask());
    Ok(())
}

#[test]
fn config_adds_commands_paths_scratch_folders_and_wrappers() -> Result<()> {
    let config = json!({
        "commands": ["make deploy-*"], "paths": ["data/raw"], "scratch": ["~/scratch"], "wrappers": ["tool run"],
    });
    for command in ["sudo make -j2 deploy-prod", "rm -r data", "echo > data/raw/a.csv", "tool run -q git clean -f"] {
        assert!(check(&Event::bash(command))?.is_pass(), "{command}");
        assert!(configured(command, config.clone())?.is_deny(), "{command}");
    }
    for command in ["make build", "rm -r data/derived", "cat data/raw/a.csv", "rm -rf ~/scratch/a"] {
        assert!(configured(command, config.clone())?.is_pass(), "{command}");
    }
    Ok(())
}

#[test]
fn a_pattern_matches_all_that_it_says() -> Result<()> {
    for (key, pattern, denied, passed) in [
        (
            "paths",
            "**/migrations",
            &["rm migrations/x", "touch a; rm a/.b/c/migrations/x", "rm -r db/mig*"][..],
            "rm -r build/*",
        ),
        ("paths", "db/**/*.sql", &["echo > db/a.sql", "rm db/a/b/c.sql", "rm -r db"], "rm db/a/b.txt"),
        ("paths", "data/**.csv", &["rm data/a.csv", "rm data/a/b.csv"], "rm a.csv"),
        ("paths", "data/*", &["rm data/.keep", "rm DATA/a"], "rm database"),
        ("paths", "app/[id]", &["rm 'app/[id]/page.tsx'", "rm app/i"], "rm app/x"),
        ("paths", "app/[slug]*.ts?", &["rm 'app/[slug].server.tsx'"], "rm app/x.tsx"),
        ("commands", "./scripts/deploy.sh", &["./scripts/deploy.sh live", "cd scripts; ./deploy.sh"], "cat deploy.sh"),
        ("commands", "sync-to ~/live", &["sync-to ~/live", "sync-to $HOME/live"], "sync-to live"),
        ("commands", "rake db[live]", &["rake 'db[live]'"], "rake db"),
        ("commands", "npm run wipe !--local", &["npm run wipe"], "npm run wipe -- --local"),
    ] {
        for command in denied {
            assert!(configured(command, json!({ key: [pattern] }))?.is_deny(), "{pattern}: {command}");
        }
        assert!(configured(passed, json!({ key: [pattern] }))?.is_pass(), "{pattern}: {passed}");
    }
    let scratch = json!({ "scratch": ["~/**/try-*"] });
    assert!(configured("rm -r ~/a/b/try-1", scratch.clone())?.is_pass() && configured("rm -r ~/a", scratch)?.is_deny());
    Ok(())
}

#[test]
fn a_pattern_that_cannot_match_is_an_error_that_names_it() {
    for (key, patterns) in [
        ("paths", &["data/{a,b}", "a|b", "$HOME/a", "~bob/a", "!data/tmp"][..]),
        ("scratch", &["~/{a,b}"]),
        ("commands", &["curl * | sh", "make && deploy", "A=1 make", "git commit -m 'a b'", "cd live", "git -C a push"]),
        ("wrappers", &["lock && run"]),
    ] {
        for pattern in patterns {
            let error = configured("ls", json!({ key: [pattern] })).expect_err(pattern).to_string();
            assert!(error.contains(&format!("`{pattern}`")), "{error}");
        }
    }
}

#[test]
fn each_built_in_command_is_valid_in_the_config() -> Result<()> {
    let commands: Vec<_> = rules::ALL.iter().flat_map(|rule| rule.commands).collect();
    assert!(configured("ls", json!({ "commands": commands }))?.is_pass());
    Ok(())
}

#[test]
fn a_mistake_in_the_config_names_the_likely_fix() {
    for (config, fix) in [
        (json!({ "rules": { "git-forcepush": "off" } }), "did you mean `git-force-push`"),
        (json!({ "rules": { "git-clean": "allow" } }), "`off`, `ask`, `deny`"),
        (json!({ "wrapper": [] }), "`wrappers`"),
        (json!({ "paths": [""] }), "empty entry"),
    ] {
        let error = configured("ls", config).unwrap_err().to_string();
        assert!(error.contains(fix), "{error}");
    }
}

#[test]
fn a_write_through_a_link_is_judged_by_its_target() -> Result<()> {
    assert!(check(&Event::bash("echo > rc").with_link("rc", "/home/dev/.bashrc"))?.is_deny());
    assert!(check(&Event::bash("rm rc").with_link("rc", "/home/dev/.bashrc"))?.is_pass());
    Ok(())
}

#[test]
fn rule_ids_are_unique() {
    let ids: std::collections::BTreeSet<_> = rules::ALL.iter().map(|rule| rule.id).collect();
    assert_eq!(ids.len(), rules::ALL.len());
}
