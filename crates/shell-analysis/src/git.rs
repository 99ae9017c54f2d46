//! git's own options, which come before its subcommand.

use crate::options::is_option;
use crate::path;

/// Its own options, and the subcommand with its arguments. Any other program has only the latter.
pub fn split<'a>(program: &str, args: &'a [String]) -> (&'a [String], &'a [String]) {
    let mut end = 0;
    while let Some(option) = args.get(end).filter(|arg| is_option(arg) && program == "git") {
        end += match option.as_str() {
            "-C" | "-c" | "--git-dir" | "--work-tree" | "--namespace" | "--config-env" | "--attr-source"
            | "--shallow-file" | "--super-prefix" => 2,
            _ => 1,
        };
    }
    args.split_at(end.min(args.len()))
}

/// Where `-C` sends it, from where it starts.
pub fn folder(program: &str, args: &[String]) -> Option<String> {
    let given = split(program, args).0.windows(2).filter(|pair| pair[0] == "-C" && !pair[1].is_empty());
    let folders: Vec<_> = given.map(|pair| pair[1].as_str()).collect();
    let start = folders.iter().rposition(|folder| path::is_rooted(folder)).unwrap_or(0);
    (!folders.is_empty()).then(|| folders[start..].join("/"))
}
