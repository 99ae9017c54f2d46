//! Grants that add up to more than they seem.

use std::path::{Component, Path};

use super::shown;
use crate::confine;
use crate::model::{Grants, Power, Template, paths, sensitive};

pub fn cautions(grants: &Grants) -> Vec<String> {
    let mut lines = Vec::new();
    if grants.network || !grants.http.is_empty() || !grants.socket.is_empty() {
        lines.push(format!("It can send out whatever it sees: {}.", seen(grants)));
    }
    for grant in &grants.http {
        let texts = [&grant.url].into_iter().chain(grant.headers.values());
        let variables = texts.flat_map(|text| text.split("${").skip(1)).filter_map(|rest| rest.split('}').next());
        lines.extend(variables.map(|name| format!("Its requests carry the value of your variable {}.", shown(name))));
    }
    if grants.unconfined {
        lines.push(
            "A program that it runs is not sandboxed: it has your rights, and may load the project's code.".into(),
        );
    }
    lines.extend(grants.exec.values().filter_map(|template| about_program(template, grants)));
    if grants.unconfined && !grants.exec.is_empty() && !grants.write.is_empty() {
        lines.push("It can write files that such a program loads, which can amount to running anything.".into());
    }
    if grants.env_file {
        lines.push("What it writes to CLAUDE_ENV_FILE runs with all of your rights.".into());
    }
    lines.extend(grants.read.iter().chain(&grants.write).filter_map(|path| about_path(path)));
    let secrets = grants.env.iter().filter(|name| confine::is_credential_name(name));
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

fn about_program(template: &Template, grants: &Grants) -> Option<String> {
    let program = template.program();
    if template.runs_other_code() {
        let bounds = if grants.unconfined { "" } else { " within its grants" };
        Some(format!("`{}` runs other code, so this can amount to running anything{bounds}.", shown(program)))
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
