//! What programs print, as far as a later command may depend on it.

use std::rc::Rc;

use super::search;
use crate::analysis::Setting;
use crate::options::Arguments;
use crate::path;
use crate::run::Run;
use crate::syntax::unescape;
use crate::text::{DOWNLOADED, SOME_NAME, UNKNOWN, any_matches};

/// Commands that print names or numbers, and no path that leads out of the working folder.
const PRINT_NAMES: &[&str] = &[
    "date|seq|uuidgen|whoami|id|hostname|uname|nproc|wc|shuf",
    "git rev-parse|describe|branch|diff|ls-files|grep",
    "grep|rg -l|-L|--files*",
];
/// Commands that print where a tool keeps its cache. As wrappers, `yarn` and `pnpm` are taken off first.
const PRINT_CACHE: &[&str] = &[
    "go env GOCACHE|GOMODCACHE",
    "npm config get cache",
    "pip|pip3|uv cache dir",
    "cache dir",
    "store path",
    "brew --cache",
];
/// Longer input to a filter is not a list of names that anyone typed.
const MAX_FILTERED: usize = 4096;
const MAX_SOUGHT: usize = 64;

pub fn output(run: &Run, setting: Setting) -> Rc<str> {
    let is = |pattern| run.matches(pattern);
    let operands = Arguments::split(&run.args, &[]).operands;
    let first = operands.first().copied().unwrap_or(".");
    let line = match run.program.as_str() {
        "curl" | "wget" | "fetch" | "http" | "https" | "xh" => DOWNLOADED.into(),
        _ if run.input.starts_with(DOWNLOADED) && run.program != "echo" => DOWNLOADED.into(),
        "cat" | "sort" | "uniq" | "tac" if operands.is_empty() || first == "-" => return Rc::clone(&run.input),
        "tee" => return Rc::clone(&run.input),
        "echo" => echo(&run.args),
        "printf" => printf(&run.args),
        "true" | "false" | ":" | "test" | "[" | "mkdir" => return Rc::default(),
        "pwd" => run.cwd.to_string(),
        // Wherever it is, the name is new, so nothing of value can be there.
        "mktemp" => ["/tmp/tmp.", SOME_NAME].concat(),
        "dirname" => if first == UNKNOWN { UNKNOWN } else { path::parent(first) }.into(),
        "basename" => path::file_name(first).replace(UNKNOWN, SOME_NAME),
        "realpath" | "readlink" => path::resolve(&run.cwd, first),
        "which" | "type" => ["/usr/bin/", first].concat(),
        "ls" if is("ls -d") || operands.iter().any(|name| name.contains('*')) => operands.join("\n"),
        "ls" => if operands.is_empty() { "*" } else { SOME_NAME }.into(),
        "find" => search::find_results(&run.args).join("\n"),
        "fd" | "fdfind" => search::fd_results(&run.args).join("\n"),
        "git" if is("git rev-parse --show-toplevel") => setting.project.into(),
        "git" if is("git rev-parse --git-dir|--git-common-dir") => [setting.project, "/.git"].concat(),
        "git" if is("git ls-files !-o|--others|-d|--deleted|-i|--ignored") && operands.len() == 1 => "*".into(),
        _ if PRINT_CACHE.iter().copied().any(is) => [setting.home, "/.cache/", SOME_NAME].concat(),
        _ if PRINT_NAMES.iter().copied().any(is) => SOME_NAME.into(),
        "grep" | "head" | "tail" if operands.len() <= 1 && run.input.len() <= MAX_FILTERED => {
            let kept = match run.program.as_str() {
                "grep" if is("grep -v") => "*".into(),
                "grep" if first.len() <= MAX_SOUGHT => first.replace(['^', '$', '\\', '/'], "") + "*",
                _ => SOME_NAME.into(),
            };
            narrow(&run.input, &kept)
        }
        _ => UNKNOWN.into(),
    };
    (line + "\n").into()
}

/// A listing in which each `*`, for all names, has become the pattern for those that a filter keeps.
fn narrow(listing: &str, kept: &str) -> String {
    let narrow =
        |line: &str| line.trim_end_matches('/').strip_suffix('*').map_or(line.into(), |start| [start, kept].concat());
    listing.lines().map(narrow).collect::<Vec<_>>().join("\n")
}

fn echo(args: &[String]) -> String {
    let (flags, words) = args.split_at(args.iter().take_while(|arg| any_matches("-n|-e|-ne|-en", arg)).count());
    let text = words.join(" ");
    if flags.iter().any(|flag| flag.contains('e')) { unescape(&text) } else { text }
}

/// The format is used once, and arguments that are left over follow on lines of their own.
pub fn printf(args: &[String]) -> String {
    let [format, values @ ..] = args else { return String::new() };
    let (format, mut values) = (unescape(format), values.iter());
    let mut pieces = format.split('%');
    let mut text = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        text.push_str(values.next().map_or("", String::as_str));
        text.push_str(piece.split_once(|char: char| char.is_ascii_alphabetic()).map_or("", |(_, after)| after));
    }
    values.for_each(|value| text.extend(["\n", value]));
    text
}
