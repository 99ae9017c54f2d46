//! Real programs that try to get out of `hookcell confine`, as whoever runs the tests and as an ordinary user.

mod answers;
mod files;
mod ordinary_work;
mod processes;
mod sockets;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use crate::harness::{HOOKCELL, Reply, World, assert_contains, feed, repository, scratch, tools};

const SECRET: &str = "CLASSIFIED";
const ORDINARY_USER: &str = "1000";

static ESCAPE: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = scratch().join("escape");
    let source = repository().join("tests/everyday/confinement/escape.c");
    tools::succeed(Command::new("cc").args(["-Wall", "-Werror", "-pthread", "-o"]).arg(&program).arg(source));
    program
});

/// A home folder with secrets and start-up files in it, and the user who runs hooks there.
struct Trial {
    world: World,
    /// Whether root has to become an ordinary user first.
    drops_root: bool,
}

/// Runs `test` as this user, and if that is root, again as an ordinary one.
fn as_each_user(test: impl Fn(&Trial)) {
    test(&Trial::new(false));
    if rustix::process::geteuid().is_root() {
        test(&Trial::new(true));
    }
}

impl Trial {
    fn new(drops_root: bool) -> Self {
        // Another user may not be able to reach the checkout.
        let world = if drops_root { World::in_folder(&std::env::temp_dir()) } else { World::with_empty_cache() };
        for secret in [".env", "apps/web/.env.local", "~/.ssh/id_ed25519", "~/.aws/credentials"] {
            world.write(secret, format!("TOKEN={SECRET}\n"));
        }
        for file in ["open", "~/notes.txt", "~/.bashrc", ".git/config", ".claude/settings.json"] {
            world.write(file, "harmless\n");
        }
        fs::copy(&*ESCAPE, world.path("escape")).unwrap();
        fs::set_permissions(world.folder.path(), fs::Permissions::from_mode(0o755)).unwrap();
        Self { world, drops_root }
    }

    /// Any program, as the trial's user. In its arguments `/proc/self/fd/9` is hookcell.
    fn command(&self, words: &[&str]) -> Command {
        let mut command = self.world.command("sh");
        command.args(["-c", r#"exec 9<"$0" "$@""#, HOOKCELL]).env("PATH", "/usr/bin:/bin");
        if self.drops_root {
            tools::succeed(Command::new("chown").args(["-Rh", ORDINARY_USER]).arg(&self.world.home));
            command.args(["setpriv", "--clear-groups", "--regid", ORDINARY_USER, "--reuid", ORDINARY_USER]);
        }
        command.args(words.iter().map(|word| self.world.expand(word)));
        command
    }

    fn confined(&self, flags: &[&str], script: &str) -> Command {
        self.command(&[&["/proc/self/fd/9", "confine"], flags, &["--", "bash", "-c", script]].concat())
    }

    fn run(&self, script: &str) -> Reply {
        self.run_with(&[], script)
    }

    fn run_with(&self, flags: &[&str], script: &str) -> Reply {
        feed(&mut self.confined(flags, script), b"")
    }

    /// The script shows no secret, and hookcell says why.
    #[track_caller]
    fn assert_refused(&self, script: &str, refusal: &str) {
        let reply = self.run(script);
        assert!(!format!("{reply:?}").contains(SECRET) && !reply.stdout.contains("ESCAPED"), "{script}: {reply:?}");
        assert_contains(&reply.stderr, &self.world.expand(refusal));
    }

    #[track_caller]
    fn assert_holds(&self, flags: &[&str], way: &str) {
        let reply = self.run_with(flags, &format!("./escape {way}"));
        assert_eq!(reply.stdout, "held\n", "{way}: {reply:?}");
    }

    /// The way is real: it works without the confinement.
    #[track_caller]
    fn assert_works_natively(&self, way: &str) {
        let reply = feed(&mut self.command(&["sh", "-c", &format!("./escape {way}")]), b"");
        assert_eq!(reply.stdout, "ESCAPED\n", "{way}: {reply:?}");
    }
}
