//! What each grant allows.

use std::path::Path;

use super::shown;
use crate::model::{Grants, HttpGrant, Power, StateGrant, Template, sensitive};

pub const NOTHING: &str = "see the event, and pass, ask, deny or tell you; it reaches no file, program or network";

pub const STANDARD: [&str; 3] = [
    "run any program, and read any file but secrets",
    "change the project and temporary and cache folders, but no protected file",
    "read the variables that are not credentials",
];

/// A phrase for each thing granted, to follow "it may".
pub fn allows(grants: &Grants) -> Vec<String> {
    let Grants {
        read,
        write,
        state,
        transcript,
        env,
        exec,
        http,
        socket,
        notify,
        network,
        detach,
        env_file,
        unconfined,
        powers,
    } = grants;
    let mut lines = Vec::new();
    lines.extend(read.iter().map(|path| format!("read {}", place(path))));
    lines.extend(write.iter().map(|path| format!("read, change and delete files in {}", place(path))));
    lines.extend(match state {
        StateGrant::None => None,
        StateGrant::Private => Some("keep files of its own between calls".into()),
        StateGrant::Shared(name) => Some(format!("keep files between calls, shared with the hooks that name `{name}`")),
    });
    lines.extend(transcript.then(|| "read this session's transcript".into()));
    let also_set = if exec.is_empty() { "" } else { ", and set it for its programs" };
    lines.extend(env.iter().map(|name| format!("read the variable {}{also_set}", shown(name))));
    lines.extend(exec.values().map(|template| format!("run `{}`{}", command(template), list_in(template))));
    lines.extend(http.iter().map(request));
    lines.extend(socket.values().map(|path| format!("talk to the socket {}", shown(path))));
    lines.extend(notify.then(|| "show desktop notifications".into()));
    lines.extend(network.then(|| "let its programs use the network".into()));
    lines.extend(detach.then(|| "leave processes running until its time limit".into()));
    lines.extend(env_file.then(|| "write CLAUDE_ENV_FILE, whose lines the Bash tool runs".into()));
    lines.extend(unconfined.then(|| "run its programs unconfined, with all of your rights".into()));
    lines.extend(powers.iter().map(|power| {
        String::from(match power {
            Power::Context => "give text to the model",
            Power::Approve => "approve tool calls",
            Power::Rewrite => "replace a tool's input or output",
            Power::Halt => "end the agent's turn",
        })
    }));
    lines
}

fn place(path: &str) -> String {
    match Path::new(path).components().as_path().to_str() {
        Some("" | ".") => "the whole project, except its secrets".into(),
        Some("~") => "your whole home folder, except its secrets".into(),
        _ => shown(path),
    }
}

fn command(template: &Template) -> String {
    let is_plain = |word: &str| !word.is_empty() && !word.contains([' ', '"', '\'', '`']);
    let words = template.written().iter().map(|word| if is_plain(word) { shown(word) } else { format!("{word:?}") });
    words.collect::<Vec<_>>().join(" ")
}

fn list_in(template: &Template) -> &'static str {
    match template.arguments().iter().find(|word| word.is_list()) {
        Some(list) if list.takes_files() => ", with any number of the files that it may read",
        Some(_) => ", with any number of values",
        None => "",
    }
}

fn request(grant: &HttpGrant) -> String {
    let headers = grant.headers.iter().map(|(name, value)| format!(", with the header `{name}: {value}`"));
    let private = if grant.private { ", even on this machine or its network" } else { "" };
    shown(&sensitive::mask(&format!("send requests to {}{}{private}", grant.url, headers.collect::<String>())))
}
