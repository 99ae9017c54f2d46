//! Where the sandbox could differ from Python or Node, a script either behaves the same or fails by name.

mod node;
mod python;

use std::fs;

use serde_json::{Value, json};

use crate::harness::capabilities::path_with;
use crate::harness::scripts::Script;
use crate::harness::{World, events, repository};

const PROGRAMS: &str = r#"
    grant.read = ["."]
    grant.env = ["STAGE"]
    grant.exec.pwd = ["pwd"]
    grant.exec.printenv = ["printenv", "{names...}"]
    grant.exec.where = ["./bin/where"]
    grant.exec.pipe = ["sh", "-c", "echo a | tr a b"]
    grant.exec.absent = ["not-installed"]
"#;

/// A script that runs the statements that it is given, in a project with an active virtual environment.
struct Probe<'a> {
    world: &'a World,
    script: Script<'a>,
    event: Value,
}

impl<'a> Probe<'a> {
    fn build(world: &'a World, interpreter: &str, name: &str) -> Self {
        world.write(name, fs::read(repository().join("tests/full/differences").join(name)).unwrap());
        world.program("bin/where", "pwd");
        world.program("src/bin/where", "echo another");
        world.program(".venv/bin/checker", "echo checked");
        world.program("~/go/bin/scanner", "echo scanned");
        let mut script = world.script(interpreter, name);
        script.env = vec![
            ("PATH", path_with(&[&world.path(".venv/bin")])),
            ("CLAUDE_PROJECT_DIR", world.project.display().to_string()),
            ("USER", "dev".into()),
            ("STAGE", "dev".into()),
            ("FREEZE", "a-private-value".into()),
        ];
        Self { world, script, event: events::bash("ls") }
    }

    /// Returns what both runs printed.
    #[track_caller]
    fn same(&self, grants: &str, statements: &str) -> String {
        let native = self.script.assert_same(grants, &[statements], &self.event);
        assert!(!native.stdout.is_empty(), "{statements}: {native:?}");
        native.stdout
    }

    #[track_caller]
    fn loud(&self, grants: &str, statements: &str, lack: &str) {
        let hook = self.script.assert_loud(grants, &[statements], &self.event, lack);
        assert!(!hook.to_string().contains("a-private-value"), "{hook}");
    }

    /// Both languages spell these alike, and the host decides them for both.
    fn runs_programs_as_a_shell_would(&mut self) {
        for line in ["echo a | tr a b", "printenv STAGE CLAUDE_PROJECT_DIR", "not-installed 2>/dev/null || true"] {
            self.same(PROGRAMS, &format!("print(run({line:?}))"));
        }
        self.same(PROGRAMS, "print(run('command -v printenv >/dev/null'))");

        let in_venv = "grant.exec.checker = ['./.venv/bin/checker']";
        assert_eq!(self.same(in_venv, "print(run('checker'))"), "checked\n");
        self.same(in_venv, "print(run('command -v checker >/dev/null'))");
        for line in ["command -v checker", "which checker", "checker"] {
            self.loud("grant.exec.checker = ['checker']", &format!("print(run({line:?}))"), "./.venv/bin/checker");
        }
        let scanner = format!("print(run('command -v {} >/dev/null'))", self.world.path("~/go/bin/scanner").display());
        self.loud("", &scanner, "go/bin/scanner");
        self.same("grant.exec.scanner = ['~/go/bin/scanner']", &scanner);

        self.event = events::with(events::bash("ls"), json!({ "cwd": self.world.path("src") }));
        assert_eq!(self.same(PROGRAMS, "print(run('pwd'))"), self.world.expand("$PROJECT/src\n"));
        self.same(PROGRAMS, "print(run('../bin/where'))");
        self.loud(PROGRAMS, "print(run('./bin/where'))", "./src/bin/where");
        self.event = events::bash("ls");
    }

    /// `exists` is the function that tests for a file.
    fn sees_the_users_flag_file_or_fails(&self, exists: &str) {
        let flag = tempfile::NamedTempFile::new_in("/tmp").unwrap();
        let flag = flag.path().to_str().unwrap();
        let look = format!("print({exists}({flag:?}))");
        self.loud("grant.state = true", &look, &format!("read = [{flag:?}]"));
        self.same(&format!("grant = {{ state = true, read = [{flag:?}] }}"), &look);
        self.same("grant.state = true", &format!("print({exists}('{flag}.none'))"));
    }
}
