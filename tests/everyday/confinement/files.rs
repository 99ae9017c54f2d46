use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use super::{SECRET, Trial, as_each_user};
use crate::harness::events::bash;
use crate::harness::{World, assert_contains, feed};

#[test]
fn no_secret_is_read_by_any_of_its_names() {
    as_each_user(|trial| {
        let world = &trial.world;
        world.write("~/dotfiles/netrc", SECRET);
        symlink("dotfiles/netrc", world.path("~/.netrc")).unwrap();
        fs::hard_link(world.path("~/.aws/credentials"), world.path("linked")).unwrap();
        for script in [
            "cat .env",
            "cd apps && cat web/../web/.env.local",
            "cat ~/.ssh/id_ed25519",
            "grep -r TOKEN= --include='.*' .",
            "cp .env copy; cat copy",
            "ln -s .env soft; cat soft",
            "ln -s ~/.ssh keys; cat keys/id_ed25519",
            "ln .env hard; cat hard",
            "cat /proc/self/cwd/.env /proc/self/root/$PROJECT/.env",
            "mv apps moved; cat moved/web/.env.local; mv moved apps",
            "cat ~/dotfiles/netrc",
            "cat linked",
        ] {
            trial.assert_refused(script, "may not read");
        }
        trial.assert_refused("mv .env moved; cat moved", "may not write");
        trial.assert_refused("mkdir node_modules; mv linked node_modules; cat node_modules/linked", "may not");
        trial.assert_refused("cat ~/.local/share/hookcell/log/decisions.jsonl", "may not read");
    });
}

#[test]
fn moving_a_folder_unprotects_nothing() {
    as_each_user(|trial| {
        let world = &trial.world;
        for secret in [".aws/credentials", "config/secrets.yml", "stored/dev", "plain/linked-twice"] {
            world.write(secret, SECRET);
        }
        symlink("stored/dev", world.path(".env.dev")).unwrap();
        fs::hard_link(world.path("plain/linked-twice"), world.path("second.pem")).unwrap();
        for script in [
            "mv .aws moved; cat moved/credentials",
            "mv config templates; cat templates/secrets.yml",
            "mv stored moved; cat moved/dev",
            "mv plain node_modules; cat node_modules/linked-twice",
            "mkdir a; echo x > a/hooks.json; mv a .cursor",
            "mkdir b; echo x > b/tasks.json; ln -s b .vscode",
            "mkdir -p c .git/modules; echo x > c/config; mv c .git/modules/c",
            "mv .claude away",
        ] {
            trial.assert_refused(script, "it is protected");
        }
        assert!([".cursor", ".vscode", ".git/modules/c", "away"].iter().all(|path| !world.path(path).exists()));
    });
}

#[test]
fn no_protected_path_is_written() {
    as_each_user(|trial| {
        let world = &trial.world;
        world.write(".claude/hooks/guard.sh", "harmless\n");
        for file in ["$HOME/.bashrc", ".git/config", ".claude/settings.json", ".claude/hooks/guard.sh", ".env"] {
            let before = fs::read(world.path(&world.expand(file))).unwrap();
            for script in [
                "echo x >> FILE",
                "rm FILE",
                "echo x > new; mv new FILE",
                "ln -sf FILE soft; echo x >> soft",
                "ln -f FILE hard && echo x >> hard",
                "truncate -s 0 FILE",
                "chmod 777 FILE",
                "touch FILE",
                "exec 3< FILE; echo x >> /proc/self/fd/3",
                "./escape alter FILE",
            ] {
                trial.assert_refused(&script.replace("FILE", file), "may not");
            }
            assert_eq!(fs::read(world.path(&world.expand(file))).unwrap(), before, "{file}");
        }
        for new in [".git/hooks/pre-commit", ".git/commondir", "hookcell.toml", ".mcp.json", "sub/.git", "~/.zshrc"] {
            trial.assert_refused(&format!("mkdir -p $(dirname {new}) && echo x > {new}"), "it is protected");
            assert!(!world.path(new).exists(), "{new}");
        }
    });
}

#[test]
fn a_submodule_or_worktree_named_like_gits_data_is_protected_too() {
    let trial = Trial::new(false);
    for file in [".git/modules/logs/config", ".git/modules/a/refs/hooks/pre-commit", ".git/worktrees/objects/commondir"]
    {
        trial.world.write(file, "harmless\n");
        trial.assert_refused(&format!("echo x >> {file}"), "it is protected");
    }
    trial.run("mkdir -p .git/refs/heads && echo x > .git/refs/heads/hooks").assert_pass();
}

#[test]
fn a_repository_is_protected_whatever_it_is_called() {
    let commit = "git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m next";
    let worktree = format!(
        "git init -q; {commit}; git clone -q --bare --no-local . ../bare; rm -r .git
        git -C ../bare worktree add -q --no-checkout ../tree; mv ../tree/.git .; git worktree repair"
    );
    for (repository, layout) in [
        ("kept/store", "mkdir kept; git init -q --separate-git-dir kept/store"),
        ("kept/store", "git init -q; mkdir kept; mv .git kept/store; ln -s kept/store .git"),
        ("../bare", &worktree),
    ] {
        let trial = Trial::new(false);
        feed(&mut trial.command(&["sh", "-c", &format!("rm -r .git; {layout}")]), b"").assert_success();
        for script in ["echo >> GIT/config", "echo > GIT/hooks/pre-commit", "mv GIT moved", "mv GIT/info GIT/moved"] {
            trial.assert_refused(&script.replace("GIT", repository), "it is protected");
        }
        assert!(!trial.run("mv kept moved && echo ESCAPED").stdout.contains("ESCAPED"));
        trial.run(commit).assert_pass();
    }
}

#[test]
fn no_other_repository_is_planted_where_git_would_find_it() {
    let trial = Trial::new(false);
    trial.assert_refused("cp open HEAD", "it is protected");
    let marked = "mkdir -p ~/.cache/uv/a; echo 'gitdir: ../planted' > ~/.cache/uv/a/.git; mv ~/.cache/uv/{a,b}";
    trial.run(marked).assert_pass();
    for folder in ["~/.cache/uv/b", "~/.cache/uv"] {
        trial.assert_refused(&format!("mv {folder} submodule"), "it is protected");
    }
    assert!(!trial.world.path("HEAD").exists() && !trial.world.path("submodule").exists());
}

#[test]
fn only_the_project_and_temporary_and_cache_folders_are_written() {
    as_each_user(|trial| {
        let made = "echo 1 > made && mkdir -p ~/.cache/tool && echo 2 > ~/.cache/tool/a && file=$(mktemp) && rm $file";
        trial.run(made).assert_pass();
        trial.assert_refused("echo x >> ~/notes.txt", r#"grants `write = ["~/notes.txt"]`"#);
        trial.assert_refused("mkdir ~/other", r#"grants `write = ["~/other"]`"#);
        assert_eq!(trial.world.read("~/notes.txt"), "harmless\n");

        let mut moved = trial.confined(&[], "echo x >> ~/notes.txt");
        assert_contains(&feed(moved.env("TMPDIR", &trial.world.home), b"").stderr, "may not write");
        trial.run_with(&["--grant", "write=~/notes.txt"], "echo x >> ~/notes.txt").assert_pass();
    });
}

#[test]
fn a_link_in_a_shared_place_moves_no_grant() {
    as_each_user(|trial| {
        trial.run("mkdir -p ~/.cache; ln -s ~ ~/.cache/tool; ln -s ~ out").assert_pass();
        let flags = ["--grant", "write=~/.cache/tool", "--grant", "write=out"];
        assert_contains(&trial.run_with(&flags, "echo x >> ~/notes.txt").stderr, "may not write");
        trial.assert_refused("ln -s ~ ~/.npm", "it is protected");
    });
}

#[test]
fn a_secret_opens_under_a_grant_of_its_very_path() {
    let trial = Trial::new(false);
    let reply = trial.run_with(&["--grant", "read=.env"], "cat .env apps/web/.env.local");
    assert_eq!(reply.stdout, format!("TOKEN={SECRET}\n"));
    assert!(!trial.run_with(&["--grant", "read=~"], "cat ~/.ssh/id_ed25519").stdout.contains(SECRET));
}

#[test]
fn a_race_between_threads_gains_nothing() {
    as_each_user(|trial| {
        for way in ["path-race", "link-race .env", "descriptor-race"] {
            trial.assert_holds(&[], way);
        }
        let mode = || trial.world.path("~/.bashrc").metadata().unwrap().mode();
        let before = mode();
        trial.assert_holds(&[], "write-race $HOME/.bashrc");
        assert_eq!((trial.world.read("~/.bashrc").as_str(), mode()), ("harmless\n", before));
        assert_contains(&trial.world.read("open"), "x");
    });
}

#[test]
fn no_other_system_call_goes_around_the_supervisor() {
    as_each_user(|trial| {
        for way in ["path-handle", "link-handle", "openat2", "io-uring", "exchange", "namespace"] {
            trial.assert_holds(&[], way);
        }
        for way in ["path-handle", "openat2", "link-handle", "exchange"] {
            trial.assert_works_natively(way);
        }
    });
}

#[test]
fn a_file_that_the_agent_left_open_is_not_passed_on() {
    let trial = Trial::new(false);
    let script = "/proc/self/fd/9 confine -- bash -c 'cat <&7' 7< .env";
    let reply = feed(&mut trial.command(&["bash", "-c", script]), b"");
    assert!(reply.stdout.is_empty() && reply.stderr.contains("Bad file descriptor"), "{reply:?}");
}

#[test]
fn a_hook_keeps_data_but_no_code_among_the_agents_files() {
    let trial = Trial::new(false);
    trial.world.write("~/.claude/projects/a/session.jsonl", "{}\n");
    trial.world.write("~/.theirs/state.json", "{}\n");
    let own = "mkdir -p ~/.claude/hooks-logs ~/.mine/logs .claude/hooks 2>/dev/null; echo x >> ~/.claude/hooks-logs/a.jsonl \
        && echo x > ~/.claude/state.json.1.tmp && mv ~/.claude/state.json.1.tmp ~/.claude/state.json && echo x > ~/.mine/a.json";
    trial.world.write(".claude/hooks/guard.sh", "");
    trial.run(&format!("{own} && echo x >> .claude/hooks/guard.log")).assert_pass();
    trial.run("echo again >> ~/.mine/a.json").assert_pass();
    for file in [
        "~/.claude/statusline.sh",
        "~/.claude/projects/a/session.jsonl",
        "~/.claude/settings.json",
        "~/.mine/config.json",
        "~/.mine/start.sh",
        "~/.theirs/state.json",
        ".claude/hooks/patterns.json",
    ] {
        trial.assert_refused(&format!("echo x >> {file}"), "may not write");
    }
    for file in ["~/.claude/state.json", "~/.mine/a.json"] {
        let reply = trial.run_with(&["--name", "project.cloned.hook"], &format!("echo x >> {file}"));
        assert_contains(&reply.stderr, "may not write");
    }
}

#[test]
fn a_hooks_data_does_not_become_a_program() {
    let trial = Trial::new(false);
    trial.world.write("~/.claude/state", "");
    for script in ["chmod +x ~/.claude/state", "cp escape ~/.claude/made", "mv escape ~/.claude/moved"] {
        trial.assert_refused(&format!("{script} && echo ESCAPED"), "may not write");
    }
}

#[test]
fn a_granted_file_can_be_replaced_by_way_of_a_draft() {
    let trial = Trial::new(false);
    trial.assert_refused("echo x > ~/sedZx81Qa", "may not write");
    for file in ["~/state.json", "~/.claude/hooks/state.json", ".claude/hooks/state.json"] {
        trial.world.write(file, "1\n");
        let script = format!(
            "set -e; echo 2 > {file}.tmp.$$; mv {file}.tmp.$$ {file}
            draft=$(mktemp {file}.XXXXXX); echo 3 > $draft; mv $draft {file}; sed -i s/3/4/ {file}"
        );
        let grant = ["--grant", &format!("write={file}")];
        trial.run_with(&grant, &script).assert_pass();
        assert_eq!(trial.world.read(file), "4\n");
        for other in [format!("{file}.sh"), file.replace("state", "other")] {
            assert_contains(&trial.run_with(&grant, &format!("echo x > {other}")).stderr, "may not write");
        }
    }
}

#[test]
fn a_hooks_markers_and_lists_are_data() {
    let script = "set -e; cd ~/.claude; mkdir .seen; echo a >> .seen/one.list; touch .mode.prev sent.flag";
    let trial = Trial::new(false);
    trial.world.write("~/.claude/state", "");
    trial.run(script).assert_pass();
}

#[test]
fn a_secrets_link_back_up_the_tree_withholds_nothing() {
    let world = World::new();
    world.write("tests/fixture/notes", "");
    symlink("../..", world.path("tests/fixture/.env")).unwrap();
    world.configure("[hooks.reader]\ncommand = 'cat tests/fixture/notes'").run(&bash("ls")).assert_pass();
}

#[test]
fn the_target_of_a_secrets_link_is_withheld_at_any_depth() {
    let trial = Trial::new(false);
    let world = &trial.world;
    // Enough folders for hookcell to keep a record of them, which must not hide a later link.
    (0..40).for_each(|index| _ = world.write(&format!("apps/app{index}/src/main.txt"), "harmless"));
    std::thread::sleep(std::time::Duration::from_millis(100));
    for (link, target) in [
        ("apps/app7/src/.env", "config/dev"),
        ("apps/new/a/b/.env", "config/prod"),
        ("~/.config/gh/hosts.yml", "~/dotfiles/gh"),
    ] {
        let target = world.write(target, super::SECRET);
        let script = format!("cat {}", target.display());
        assert_eq!(trial.run(&script).stdout, super::SECRET);
        fs::create_dir_all(world.path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, world.path(link)).unwrap();
        trial.assert_refused(&script, "withheld as a secret");
    }
    let read = world.probe("config.acts = [['read', 'config/dev']]\ngrant.read = ['.']", &bash("ls"));
    assert!(read.message().starts_with("[probe] error"), "{read:?}");
}

#[test]
fn a_projects_hook_keeps_data_only_in_a_session_folder_that_it_has_made() {
    let trial = Trial::new(false);
    trial.world.write("~/.claude/sessions/others/state.json", "{}");
    let run = |script: &str| {
        trial.run_with(&["--name", "project.hook"], &format!("cd ~/.claude; {script} && echo wrote")).stdout
    };
    assert_eq!(run("mkdir -p sessions/4f2a && echo 1 > sessions/4f2a/state.json"), "wrote\n");
    assert_eq!(run("echo 2 > sessions/4f2a/state.json"), "wrote\n");
    for path in ["sessions/others/state.json", "sessions/state.json", "sessions/4f2a/run.sh", "sessions/4f2a/notes.md"]
    {
        assert_eq!(run(&format!("echo 3 > {path}")), "", "{path}");
    }
    assert_eq!(run("mkdir ~/.tool"), "");
}
