//! Grants that add up to more than they seem.

use std::path::{Component, Path};

use super::shown;
use crate::hook::{Grants, Power, Template, paths, sensitive};

/// Words that mark a variable's name as that of a secret.
const SECRET_WORDS: [&str; 9] = ["KEY", "TOKEN", "SECRET", "PASS", "CREDENTIAL", "AUTH", "COOKIE", "WEBHOOK", "DSN"];

pub fn cautions(grants: &Grants) -> Vec<String> {
    let mut lines = Vec::new();
    if !grants.http.is_empty() || !grants.socket.is_empty() {
        lines.push(format!("It can send out whatever it sees: {}.", seen(grants)));
    }
    for grant in &grants.http {
        let texts = [&grant.url].into_iter().chain(grant.headers.values());
        let variables = texts.flat_map(|text| text.split("${").skip(1)).filter_map(|rest| rest.split('}').next());
        lines.extend(variables.map(|name| format!("Its requests carry the value of your variable {}.", shown(name))));
    }
    if !grants.exec.is_empty() {
        lines.push(
            "A program that it runs is not sandboxed: it has your rights, and may load the project's code.".into(),
        );
    }
    lines.extend(grants.exec.values().filter_map(about_program));
    if !grants.exec.is_empty() && !grants.write.is_empty() {
        lines.push("It can write files that such a program loads, which can amount to running anything.".into());
    }
    lines.extend(grants.read.iter().chain(&grants.write).filter_map(|path| about_path(path)));
    let secrets = grants.env.iter().filter(|name| SECRET_WORDS.iter().any(|word| name.to_uppercase().contains(word)));
    lines.extend(secrets.map(|name| format!("The variable {} looks like a secret.", shown(name))));
    if grants.transcript {
        lines.push("The transcript holds all that was said and read in the session, secrets included.".into());
    }
    lines.extend(grants.powers.iter().filter_map(|&power| about_power(power)).map(String::from));
    lines.dedup();
    lines
}

fn seen(grants: &Grants) -> String {
    let sources = [
        (true, "your prompts and tool calls in its events"),
        (!grants.read.is_empty() || !grants.write.is_empty(), "the files that it reads"),
        (grants.transcript, "the transcript"),
        (!grants.env.is_empty(), "its variables"),
        (!grants.exec.is_empty(), "its programs' output"),
    ];
    sources.into_iter().filter_map(|(granted, what)| granted.then_some(what)).collect::<Vec<_>>().join(", ")
}

fn about_program(template: &Template) -> Option<String> {
    let program = template.program();
    if template.runs_other_code() {
        Some(format!("`{}` runs other code, so this can amount to running anything.", shown(program)))
    } else if program.contains('/') && !program.starts_with(['/', '~']) {
        Some(format!("`{}` comes from the project, so whoever can change the project chooses it.", shown(program)))
    } else {
        None
    }
}

fn about_path(written: &str) -> Option<String> {
    let path = Path::new(written);
    let normal = paths::normal(path);
    // A folder counts if whatever is in it does, as with `.ssh`.
    let is_secret = sensitive::secret_paths().find(&normal.join("file").to_string_lossy()).is_some()
        || normal.iter().any(|name| name == ".git");
    if is_secret {
        Some(format!("{} holds secrets, which a grant that names it can give away.", shown(written)))
    } else if path.is_absolute() || path.starts_with("~") || path.components().any(|it| it == Component::ParentDir) {
        Some(format!("{} lies outside the project.", shown(written)))
    } else {
        None
    }
}

fn about_power(power: Power) -> Option<&'static str> {
    match power {
        Power::Context => Some("The model may take its text for instructions."),
        Power::Approve => Some("A call that it approves runs without your permission prompt."),
        Power::Rewrite => Some("It can turn a command into any other, and change what the model learns from a tool."),
        Power::Halt => None,
    }
}
