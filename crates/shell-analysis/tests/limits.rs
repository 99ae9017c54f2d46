//! The parser against bash itself, and the analysis against input that is deep, long or explosive.

use std::process::Command;

use shell_analysis::{Analysis, Obstacle, Setting, analyse};

fn follow(command: &str) -> Analysis {
    analyse(
        command,
        Setting { cwd: "/home/dev/project", home: "/home/dev", project: "/home/dev/project", wrappers: &[] },
    )
}

#[test]
fn accepts_what_bash_accepts() {
    for line in include_str!("syntax.txt").lines() {
        let line = line.replace('⏎', "\n");
        // `-n` only parses.
        let bash = Command::new("bash").args(["-O", "extglob", "-nc", &line]).output().expect("bash is installed");
        assert_eq!(follow(&line).obstacle.is_none(), bash.status.success(), "{line}");
    }
}

#[test]
fn finds_a_command_wherever_it_is_substituted() {
    for line in [
        "a $(b $(c $(d $(marker))))",
        "a ${x:-${y:-$(marker)}}",
        "a <<E\n$(marker)\nE",
        "a \"`marker`\"",
        "a $((1 + $(marker)))",
        "[[ $(marker) ]]",
        "case $(marker) in *) ;; esac",
        "export $(marker)",
        "x=(a $(marker))",
        "a > >(marker)",
    ] {
        assert!(follow(line).runs.iter().any(|run| run.program == "marker"), "{line}");
    }
}

#[test]
fn deep_nesting_is_an_obstacle() {
    for opener in
        ["( ", "{ ", "$(", "${a:-", "\"$(", "$((", "<(", "if ", "while ", "f() { ", "eval ", "sudo ", "a <<E\n$("]
    {
        assert_eq!(follow(&opener.repeat(5000)).obstacle, Some(Obstacle::Size), "{opener}");
    }
}

#[test]
fn explosive_expansion_is_an_obstacle() {
    let doubling_calls: String = (0..40).map(|n| format!("f{n}() {{ f{0}; f{0}; }}\n", n + 1)).collect();
    for line in ["{a,b}".repeat(60), format!("a=x;{}", "a=$a$a;".repeat(60)), doubling_calls + "f0"] {
        assert_eq!(follow(&line).obstacle, Some(Obstacle::Size), "{line}");
    }
}

#[test]
fn a_long_script_or_document_is_followed_to_its_end() {
    let script = "grep -rn \"$(date +%F)\" src/a.rs | sort -u > out/a.txt 2>&1\n".repeat(2000);
    let document = format!("cat > a.js <<E\n{}E\n", "if (a) { f('$HOME', \"x\"); } // it's \\` fine\n".repeat(25_000));
    for start in [script, document] {
        let analysis = follow(&(start + "marker"));
        assert_eq!((analysis.obstacle, analysis.runs.last().map(|run| &*run.program)), (None, Some("marker")));
    }
}

#[test]
fn a_call_is_found_wherever_it_stands_in_long_code() {
    for length in 1450..1600 {
        let code = format!("{}\nPath('marker').read_text(); os.remove('marker')", ",".repeat(length));
        let accesses = follow(&format!("python3 <<'E'\n{code}\nE")).accesses;
        assert_eq!(accesses.iter().filter(|access| access.word == "marker").count(), 2, "{length}");
    }
}
