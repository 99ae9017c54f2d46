//! Builds plugins as an author does, and compares a script in the sandbox with the same script run natively.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use hookcell::model::plain;
use serde_json::{Value, json};

use super::{HOOKCELL, Reply, World, events, feed, repository, scratch};

/// The sizes that a large event is tried at.
pub const LARGE: [usize; 2] = [2 << 20, 8 << 20];

impl World {
    /// A program with the developer's environment, which toolchains need, and with tools that outlast the world.
    pub fn with_toolchains(&self, program: &str) -> Command {
        let (shared, data) = (repository().join("target/tools/hookcell"), self.path("~/.local/share/hookcell"));
        if !data.join("tools").exists() {
            fs::create_dir_all(&shared).unwrap();
            hookcell::store::files::make_private_folder(&data).unwrap();
            let _ = symlink(shared, data.join("tools"));
        }
        let mut command = Command::new(program);
        command.current_dir(&self.project).env("HOME", &self.home).env("CARGO_TARGET_DIR", scratch().join("authored"));
        let home = env::home_dir().unwrap();
        let settings = [
            ("CARGO_HOME", home.join(".cargo")),
            ("RUSTUP_HOME", home.join(".rustup")),
            ("PYENV_ROOT", home.join(".pyenv")),
            ("NPM_CONFIG_USERCONFIG", home.join(".npmrc")),
            ("GOCACHE", scratch().join("go")),
        ];
        command.envs(settings.into_iter().filter(|(name, _)| env::var_os(name).is_none()));
        command
    }

    pub fn authoring(&self, arguments: &[&str]) -> Command {
        let mut command = self.with_toolchains(HOOKCELL);
        command.args(arguments);
        command
    }

    pub fn author(&self, arguments: &[&str]) -> Reply {
        feed(&mut self.authoring(arguments), b"")
    }

    /// Builds the script at `path`, which `interpreter` runs natively.
    #[track_caller]
    pub fn script(&self, interpreter: impl Into<PathBuf>, path: &str) -> Script<'_> {
        let (path, wasm) = (self.path(path), self.folder.path().join(format!("{}.wasm", path.replace('/', "-"))));
        self.author(&["build", path.to_str().unwrap(), "-o", wasm.to_str().unwrap()]).assert_success();
        Script { world: self, interpreter: interpreter.into(), path, wasm, env: Vec::new() }
    }

    /// Builds one of `tests/native-hooks`, from the project's `hooks` folder.
    #[track_caller]
    pub fn native_hook(&self, interpreter: impl Into<PathBuf>, name: &str) -> Script<'_> {
        let path = format!("hooks/{name}");
        self.write(&path, fs::read(repository().join("tests/native-hooks").join(name)).unwrap());
        self.script(interpreter, &path)
    }
}

pub struct Script<'a> {
    world: &'a World,
    interpreter: PathBuf,
    path: PathBuf,
    pub wasm: PathBuf,
    /// More variables for the native script and for hookcell.
    pub env: Vec<(&'static str, String)>,
}

impl Script<'_> {
    /// The hook's part of a live `explain --json`. `lines` are added to its config.
    #[track_caller]
    pub fn sandboxed(&self, lines: &str, arguments: &[&str], event: &Value) -> Value {
        self.world.configure(&format!(
            "[hooks]\ncommand-guard.mode = 'off'\nsecret-guard.mode = 'off'\n\
             [hooks.script]\nplugin = {:?}\nargs = {arguments:?}\n{lines}",
            self.wasm
        ));
        let mut explain = self.world.hookcell_command(&["explain", "--live", "--json"]);
        let report = feed(explain.envs(self.env.clone()), &self.world.payload(event)).assert_success().json();
        report["hooks"].as_array().unwrap().iter().find(|hook| hook["name"] == "script").unwrap().clone()
    }

    pub fn native(&self, arguments: &[&str], event: &Value) -> Reply {
        let mut command = self.world.command(&self.interpreter);
        command.arg(&self.path).args(arguments).envs(self.env.clone());
        // An agent starts its hooks where it is itself.
        let event_as_sent: Value = serde_json::from_slice(&self.world.payload(event)).unwrap();
        command.current_dir(event_as_sent["cwd"].as_str().unwrap());
        command.env("CLAUDE_PROJECT_DIR", &self.world.project).env("LANG", "C.UTF-8");
        feed(command.env("PYTHONDONTWRITEBYTECODE", "1"), &self.world.payload(event))
    }

    /// Both runs print the same, come to the same verdict and leave the same files, and nothing is refused.
    #[track_caller]
    pub fn assert_same(&self, lines: &str, arguments: &[&str], event: &Value) -> Reply {
        let before = files_in(&self.world.project);
        let native = self.native(arguments, event);
        let native_files = files_in(&self.world.project);
        native_files.keys().for_each(|path| {
            if !before.contains_key(path) {
                fs::remove_file(path).unwrap()
            }
        });
        before.iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());

        let hook = self.sandboxed(lines, arguments, event);
        let name = event["hook_event_name"].as_str().unwrap();
        let answer = plain::read(name, native.code as u8, native.stdout.as_bytes(), &native.stderr);
        let mut expected = json!({ "stderr": native.stderr, "stdout": native.stdout, "refusals": [] });
        expected["failure"] = json!(answer.as_ref().err());
        if let Ok(answer) = answer {
            expected["verdict"] = answer.verdict.name().into();
        }
        for (key, value) in expected.as_object().unwrap() {
            assert!(
                hook[key] == *value,
                "{arguments:?}: {key} differs\nnative:  {:.3000}\nsandbox: {:.3000}",
                value.to_string(),
                hook[key].to_string()
            );
        }
        assert!(files_in(&self.world.project) == native_files, "{arguments:?}: the files differ");
        native
    }

    /// The native run succeeds and prints something. The sandbox's fails, and names what it lacked.
    #[track_caller]
    pub fn assert_loud(&self, lines: &str, arguments: &[&str], event: &Value, lack: &str) -> Value {
        let native = self.native(arguments, event);
        assert!(native.code == 0 && !native.stdout.is_empty(), "{arguments:?}: {native:?}");
        let hook = self.sandboxed(lines, arguments, event);
        let failure = hook["failure"].as_str().unwrap_or_default();
        assert!(failure.contains("no objection") && failure.contains(lack), "{arguments:?}: no {lack:?} in {hook:#}");
        hook
    }
}

/// A Bash event of about `bytes`, whose command ends in `command`.
pub fn large_bash(bytes: usize, command: &str) -> Value {
    let line = "echo \"line é\"\n";
    events::bash(&(line.repeat(bytes / line.len()) + command))
}

fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| !path.ends_with(".git"));
    paths
        .flat_map(|path| if path.is_dir() { files_in(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() })
        .collect()
}
