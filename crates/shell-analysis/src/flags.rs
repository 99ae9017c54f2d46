//! Tells an option from an operand or a value that only looks like one.

use crate::git;
use crate::options::is_option;
use crate::text::any_matches;

/// The arguments that the program may take for options: none after `--`, and none that is a known option's value.
pub fn before_operands<'a>(program: &str, args: &'a [String]) -> Vec<&'a str> {
    // These hand what follows `--` to a script, which takes it for options.
    let forwards = any_matches("npm|pnpm|yarn|bun|cargo", program) && args.iter().any(|arg| arg.starts_with("run"));
    let text_option = text_option(program, args);
    let mut args = args.iter().map(String::as_str).take_while(|arg| forwards || *arg != "--");
    let mut kept = Vec::new();
    while let Some(mut arg) = args.next() {
        if let Some((letter, long)) = text_option {
            let in_cluster = arg.find(letter).filter(|_| is_option(arg) && !arg.starts_with("--"));
            if arg == long || in_cluster == Some(arg.len().wrapping_sub(1)) {
                args.next();
            }
            arg = in_cluster.map_or(arg, |at| &arg[..=at]);
        }
        kept.push(arg);
    }
    kept
}

/// The letter and the long name of the option that takes free text, in a git subcommand that has a dry run.
fn text_option(program: &str, args: &[String]) -> Option<(char, &'static str)> {
    match git::split(program, args).1.first()?.as_str() {
        "clean" if program == "git" => Some(('e', "--exclude")),
        "push" if program == "git" => Some(('o', "--push-option")),
        _ => None,
    }
}
