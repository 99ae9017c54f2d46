//! Shells and interpreters: where each takes its code from.

use super::launch::Language::{JavaScript, PerlLike, Python, Shell};
use super::launch::{Code, Inner, Language, Launch};
use crate::options::Arguments;
use crate::path;
use crate::pattern::Pattern;
use crate::run::Run;
use crate::text::any_matches;

struct Interpreter {
    command: Pattern<'static>,
    language: Language,
    /// The options whose value is code.
    code: &'static str,
    /// Its other options that take a value.
    valued: &'static str,
    /// With these options it only checks syntax, or is a filter whose operands are files.
    unless: &'static str,
    /// Its first operand is code, not a script's name.
    starts_with_code: bool,
}

const fn runs(command: &'static str, language: Language, code: &'static str, valued: &'static str) -> Interpreter {
    Interpreter { command: Pattern::new(command), language, code, valued, unless: "", starts_with_code: false }
}

const INTERPRETERS: &[Interpreter] = &[
    Interpreter { unless: "-n", ..runs("sh|bash|zsh|dash|ksh|ash|fish", Shell, "", "-o|-O|--rcfile|--init-file") },
    runs("python|python2*|python3*|pypy*", Python, "-c", "-W|-X|-m"),
    runs(
        "node|nodejs|bun|tsx|ts-node",
        JavaScript,
        "-e|-p|--eval|--print",
        "-r|--require|--import|--loader|--env-file",
    ),
    Interpreter { starts_with_code: true, ..runs("deno eval", JavaScript, "", "") },
    Interpreter { unless: "-p*|-n*|-i*|-0*|-?pe|-?ne|-??ne|-?pi*", ..runs("perl|ruby", PerlLike, "-e|-E", "-I|-M|-r") },
    runs("php", PerlLike, "-r", "-d|-S"),
    Interpreter { starts_with_code: true, unless: "-f", ..runs("awk|gawk|mawk", Python, "", "-F|-v") },
];

pub fn launches(run: &Run) -> Option<Vec<Launch>> {
    let (interpreter, args) =
        INTERPRETERS.iter().find_map(|each| Some((each, each.command.strip(&run.program, &run.args)?)))?;
    let mut options = Arguments::default();
    let operands = options.take_options(args, &[interpreter.code, interpreter.valued]).rest;
    let flags = &args[..args.len() - operands.len()];
    if args == ["--version"] || flags.iter().any(|flag| any_matches(interpreter.unless, flag)) {
        return None;
    }
    let has_flags = |pattern| Pattern::new(pattern).matches(&run.program, flags);
    let given: Vec<_> = options.values(interpreter.code).collect();
    let code = |code, args: &[String]| Inner::Code { language: interpreter.language, code, args: args.to_vec() }.into();
    // A script or module is a program too, as in `python manage.py flush`.
    let program = |name: &str, args: &[String]| Inner::Command([&[path::file_name(name).into()], args].concat()).into();

    Some(match operands {
        _ if let Some(module) = options.values("-m").next() => {
            vec![program(module, &args[flags.iter().position(|flag| flag.ends_with(module))? + 1..])]
        }
        _ if !given.is_empty() => vec![code(Code::Given(given.join("\n")), operands)],
        // The word after a shell's line is its `$0`.
        [line, rest @ ..] if interpreter.starts_with_code || has_flags("*sh -c") => {
            vec![code(Code::Given(line.clone()), rest.get(1..).unwrap_or_default())]
        }
        [script, rest @ ..] if !has_flags("*sh -s") && script != "-" && script != "/dev/stdin" => {
            vec![code(Code::File(script.clone()), rest), program(script, rest)]
        }
        _ => vec![code(Code::Input, operands)],
    })
}
