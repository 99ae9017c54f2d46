//! Which commands the shell has inside. `hookcell adopt` reads the same list.

use std::collections::HashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// One of bash's own builtins.
    Shell,
    /// A tool that streams or starts other commands, and so runs in the script's own shell.
    Direct,
    /// A tool whose failures are looked into.
    Watched,
}

pub static COMMANDS: LazyLock<HashMap<&str, Kind>> = LazyLock::new(|| {
    let lines = include_str!("commands.txt").lines().filter_map(|line| match line.split_once(": ")? {
        ("shell", names) => Some((Kind::Shell, names)),
        ("direct", names) => Some((Kind::Direct, names)),
        ("watched", names) => Some((Kind::Watched, names)),
        _ => None,
    });
    lines.flat_map(|(kind, names)| names.split_ascii_whitespace().map(move |name| (name, kind))).collect()
});
