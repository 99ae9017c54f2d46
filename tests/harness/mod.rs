//! Drives the built binary as its users do, in a throwaway home folder.

#![allow(dead_code, unused_imports, reason = "each test program uses a part of the harness")]

pub mod capabilities;
pub mod events;
pub mod guests;
pub mod manifests;
pub mod manual;
pub mod native;
mod packages;
mod reply;
pub mod scripts;
pub mod servers;
pub mod tools;

use std::fs;
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub use reply::{Reply, assert_contains};

pub const HOOKCELL: &str = env!("CARGO_BIN_EXE_hookcell");

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Lasts between test runs. It is not under `/tmp`, which the guards treat as disposable.
pub fn scratch() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
}

/// A user's home folder with one project in it.
pub struct World {
    pub folder: TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
}

impl World {
    /// All of these share one cache, so that each guest is compiled once.
    pub fn new() -> Self {
        let world = Self::with_empty_cache();
        let shared = scratch().join("cache");
        fs::DirBuilder::new().recursive(true).mode(0o700).create(&shared).unwrap();
        fs::create_dir(world.home.join(".cache")).unwrap();
        symlink(shared, world.cache()).unwrap();
        world
    }

    pub fn with_empty_cache() -> Self {
        Self::in_folder(scratch())
    }

    pub fn in_folder(parent: &Path) -> Self {
        let folder = TempDir::with_prefix_in("w", parent).unwrap();
        let home = folder.path().canonicalize().unwrap().join("home");
        let project = home.join("project");
        fs::create_dir_all(project.join(".git")).unwrap();
        Self { folder, home, project }
    }

    pub fn cache(&self) -> PathBuf {
        self.home.join(".cache/hookcell")
    }

    /// A path in the project, or with `~/` in the home folder.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/").map_or_else(|| self.project.join(path), |rest| self.home.join(rest))
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Sets the user's config, in which [`World::expand`] applies.
    pub fn configure(&self, config: &str) -> &Self {
        self.write("~/.config/hookcell/hookcell.toml", self.expand(config));
        self
    }

    /// Sets the managed config, which this world's commands then see in a mount namespace of their own.
    pub fn manage(&self, config: &str) -> &Self {
        self.write("~/../etc/hookcell/hookcell.toml", self.expand(config));
        self
    }

    /// Sets the project's config, and trusts it.
    #[track_caller]
    pub fn trust(&self, config: &str) -> &Self {
        self.write("hookcell.toml", self.expand(config));
        self.hookcell(&["trust", "--yes"]).assert_success();
        self
    }

    /// What this world's commands see laid over `/etc`, once it exists.
    pub fn etc(&self) -> PathBuf {
        self.folder.path().join("etc")
    }

    /// Fills in `$HOME`, `$PROJECT`, and `$GUESTS`, the folder of the test plugins.
    pub fn expand(&self, text: &str) -> String {
        let text =
            text.replace("$HOME", self.home.to_str().unwrap()).replace("$PROJECT", self.project.to_str().unwrap());
        if text.contains("$GUESTS") { text.replace("$GUESTS", guests::folder().to_str().unwrap()) } else { text }
    }

    /// Any program, in the project, with nothing of the developer's environment but `PATH`.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        if self.etc().exists() {
            let mount =
                r#"mkdir -p "$0.work" && mount -t overlay overlay -o "lowerdir=/etc,upperdir=$0,workdir=$0.work" /etc"#;
            command = Command::new("unshare");
            command.args(["--mount", "--map-root-user", "sh", "-c", &format!(r#"{mount} && exec "$@""#)]);
            command.arg(self.etc()).arg(program.as_ref());
        }
        command
            .current_dir(&self.project)
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", std::env::var_os("PATH").unwrap());
        command
    }

    pub fn hookcell_command(&self, arguments: &[&str]) -> Command {
        let may_change_etc = arguments.iter().any(|argument| argument.ends_with("managed") || *argument == "stage");
        assert!(!may_change_etc || self.etc().exists(), "{arguments:?} needs a private /etc: call `manage` first");
        let mut command = self.command(HOOKCELL);
        command.args(arguments.iter().map(|argument| self.expand(argument)));
        command
    }

    pub fn hookcell(&self, arguments: &[&str]) -> Reply {
        feed(&mut self.hookcell_command(arguments), b"")
    }

    /// A command that must succeed, run as an administrator would: from where every user can reach the binary, which
    /// a checkout may not be, and with a strict umask.
    #[track_caller]
    pub fn administer(&self, arguments: &str) -> Reply {
        let program = self.etc().join("hookcell-bin/hookcell");
        if !program.exists() {
            fs::create_dir_all(program.parent().unwrap()).unwrap();
            fs::hard_link(HOOKCELL, program).unwrap();
        }
        tools::succeed(self.command("sh").args(["-c", &format!("umask 077; /etc/hookcell-bin/hookcell {arguments}")]))
    }

    /// `hookcell run` with the configured hooks.
    pub fn run(&self, event: &Value) -> Reply {
        self.run_with(&[], event)
    }

    pub fn run_with(&self, arguments: &[&str], event: &Value) -> Reply {
        feed(&mut self.hookcell_command(&[&["run"], arguments].concat()), &self.payload(event))
    }

    /// A captured event, moved into this world.
    pub fn payload(&self, event: &Value) -> Vec<u8> {
        (event.to_string().replace("/home/dev", self.home.to_str().unwrap()) + "\n").into()
    }
}

/// Runs a command to its end with `input` on stdin.
pub fn feed(command: &mut Command, input: &[u8]) -> Reply {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        // The program may answer without reading all of it.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap().into()
    })
}

/// Calls `call` from `count` threads at once.
pub fn concurrently<T: Send>(count: usize, call: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let call = &call;
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|index| scope.spawn(move || call(index))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
