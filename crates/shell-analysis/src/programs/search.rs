//! `find`, `fd`, `xargs` and `parallel`: programs that run a command on each of many names.

use super::launch::{Code, Inner, Launch};
use crate::options::Arguments;
use crate::pattern::Pattern;
use crate::run::Run;
use crate::text::{SOME_NAME, UNKNOWN, any_matches};

// Names multiply a command's length, so past these limits they count as unknown.
const MAX_NAMES: usize = 16;
const MAX_NAME_LENGTH: usize = 512;
const MAX_TEMPLATE_LENGTH: usize = 2048;

const FIND_RUNS: &str = "-exec|-execdir|-ok|-okdir";
/// Tests that leave most files alone.
const FIND_NARROWS: &str =
    "-*path|-*regex|-*wholename|-?time|-?min|-newer*|-size|-empty|-user|-group|-perm|-xtype|-inum";
const FD_RUNS: &str = "-x|-X|--exec|--exec-batch";
const XARGS_OPTIONS: &str = "-a|-d|-E|-I|-J|-L|-n|-P|-s|-j|--max-args|--max-procs|--delimiter|--jobs";

pub fn launches(run: &Run) -> Option<Vec<Launch>> {
    let commands = match run.program.as_str() {
        "find" => find_commands(&run.args),
        "fd" | "fdfind" => {
            let start = run.args.iter().position(|arg| any_matches(FD_RUNS, arg))?;
            apply(&run.args[start + 1..], "{}", &fd_results(&run.args[..start]))
        }
        "xargs" | "parallel" => {
            let mut options = Arguments::default();
            let command = options.take_options(&run.args, &[XARGS_OPTIONS]).rest;
            let placeholder = options.values("-I|-J").last().unwrap_or("{}");
            match command.iter().position(|arg| arg == ":::") {
                Some(end) => apply(&command[..end], placeholder, &bounded(command[end + 1..].iter().cloned())),
                None => apply(command, placeholder, &input_names(&run.input)),
            }
        }
        _ => return None,
    };
    let inner = |argv: Vec<String>| match run.program.as_str() {
        "parallel" => Inner::shell(Code::Given(argv.join(" "))),
        _ => Inner::Command(argv),
    };
    Some(commands.into_iter().map(|argv| inner(argv).into()).collect())
}

fn input_names(input: &str) -> Vec<String> {
    let known = input.get(..input.len().min(MAX_NAMES * MAX_NAME_LENGTH)).unwrap_or(UNKNOWN);
    bounded(known.split_ascii_whitespace().map(String::from))
}

fn bounded(mut names: impl Iterator<Item = String>) -> Vec<String> {
    let shorten = |name: String| if name.len() > MAX_NAME_LENGTH { UNKNOWN.into() } else { name };
    let mut kept: Vec<_> = names.by_ref().take(MAX_NAMES).map(shorten).collect();
    if names.next().is_some() {
        kept.push(UNKNOWN.into());
    }
    kept
}

/// The template with each name in place of `placeholder`, or else with all of them at its end.
fn apply(template: &[String], placeholder: &str, names: &[String]) -> Vec<Vec<String>> {
    let fill = |name: &str| template.iter().map(|arg| arg.replace(placeholder, name)).collect();
    if template.is_empty() {
        Vec::new()
    } else if placeholder.is_empty() || !template.iter().any(|arg| arg.contains(placeholder)) {
        vec![[template, names].concat()]
    } else if template.iter().map(String::len).sum::<usize>() > MAX_TEMPLATE_LENGTH {
        vec![fill(UNKNOWN)]
    } else {
        names.iter().map(|name| fill(name)).collect()
    }
}

fn find_commands(args: &[String]) -> Vec<Vec<String>> {
    let results = find_results(args);
    let mut commands = Vec::new();
    let mut args = args.iter();
    while let Some(arg) = args.next()
        && commands.len() < 4 * MAX_NAMES
    {
        if arg == "-delete" {
            commands.extend(apply(&["rm".into(), "-r".into(), "--".into()], "", &results));
        } else if any_matches(FIND_RUNS, arg) {
            let template: Vec<_> = args.by_ref().take_while(|arg| *arg != ";" && *arg != "+").cloned().collect();
            commands.extend(apply(&template, "{}", &results));
        }
    }
    commands
}

/// Patterns that stand for what `find` would list: each starting point, with each name sought.
pub fn find_results(args: &[String]) -> Vec<String> {
    let args = &args[args.iter().take_while(|arg| any_matches("-H|-L|-P|-E", arg)).count()..];
    let (roots, tests) = args.split_at(args.iter().take_while(|arg| !any_matches("-*|(|!", arg)).count());
    let (mut sought, mut names, mut is_narrowed) = (Vec::new(), Vec::new(), false);
    for (index, test) in tests.iter().enumerate() {
        let is_negated = index > 0 && any_matches("!|-not", &tests[index - 1]);
        let value = tests.get(index + 1).map_or("", String::as_str);
        match test.as_str() {
            _ if is_negated => {}
            "-name" | "-iname" => names.push(value),
            "-type" => is_narrowed |= value == "l",
            // What is pruned is skipped, unless an action follows at once.
            "-prune" if value == "-o" => (names, is_narrowed) = (Vec::new(), false),
            "-exec" | "-execdir" | "-delete" => sought.append(&mut names),
            _ => is_narrowed |= any_matches(FIND_NARROWS, test),
        }
    }
    sought.append(&mut names);
    if sought.is_empty() || sought == ["*"] {
        sought = vec![if is_narrowed { SOME_NAME } else { "*" }];
    }
    beneath(roots.iter().map(String::as_str).collect(), &sought)
}

pub fn fd_results(args: &[String]) -> Vec<String> {
    let split = Arguments::split(args, &["-e|-t|-d|-E|--extension|--type|--max-depth|--exclude"]);
    let is_narrowed = split.operands.first().is_some_and(|pattern| !matches!(*pattern, "." | ""))
        || Pattern::new("fd -e|--extension|--changed-*").matches("fd", args);
    beneath(split.operands.into_iter().skip(1).collect(), &[if is_narrowed { SOME_NAME } else { "*" }])
}

fn beneath(roots: Vec<&str>, names: &[&str]) -> Vec<String> {
    let roots = if roots.is_empty() { vec!["."] } else { roots };
    bounded(roots.into_iter().flat_map(|root| names.iter().map(move |name| [root, "/", name].concat())))
}
