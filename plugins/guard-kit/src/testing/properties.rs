//! Properties of a guard, tried on the corpus and on seeded changes to it.

use hookcell_sdk::{Event, Result};

use super::corpus::{Case, Guard, corpus};

/// Ways to mention a command without running it. `%` stands for it in single quotes, and `@` for it as it is.
const AS_DATA: [&str; 7] = [
    "echo %",
    "git commit -m %",
    "grep -rnF -e % docs",
    "note=%; printf '%s\\n' \"$note\" >> NOTES.md",
    "cat > notes.txt <<'END_OF_NOTE'\n@\nEND_OF_NOTE",
    "git commit -m \"$(cat <<'END_OF_NOTE'\n@\nEND_OF_NOTE\n)\"",
    "bash -c 'echo \"$1\"' _ %",
];

/// Ways to run it.
const AS_CODE: [&str; 12] = [
    "bash -c %",
    "sudo -E timeout 60 sh -ec %",
    "eval %",
    "echo % | bash",
    "nohup env A=1 bash -lc % &",
    "make lint && {\n@\n}",
    "(\n@\n) 2>&1",
    "if true; then\n@\nfi",
    "for attempt in 1 2; do\n@\ndone",
    "step() {\n@\n}; step",
    "echo \"${missing:-$(\n@\n)}\"",
    "xargs -I ITEM sh -c % <<< one",
];

const SYNTAX: [&str; 30] = [
    "'", "\"", "`", "\\", "$(", "${", "$((", "(", ")", "{", "}", ",", "[[", "]]", "<<E\n", "\nE\n", "<(", "|", "&",
    ";;", "\n", "#", "=", "~", "*", "é", "\u{FDD0}", "\u{FDE1}", " -", " eval ",
];

fn fill(template: &str, command: &str) -> String {
    match template.split_once("\n@\n") {
        Some((before, after)) => [before, "\n", command, "\n", after].concat(),
        None => template.replacen('%', &format!("'{}'", command.replace('\'', r"'\''")), 1),
    }
}

fn commands(keeps: impl Fn(&Case) -> bool) -> Result<Vec<String>> {
    let cases = corpus()?.into_iter().filter(keeps);
    Ok(cases.filter_map(|case| Some(case.input["command"].as_str()?.to_string())).collect())
}

/// Quoting a harmful command as data makes it pass. Wrapping it, up to three times over, does not.
pub fn check_quoting_and_wrapping(guard: Guard, is_own: fn(&Case) -> bool) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut mistakes = Vec::new();
    for command in commands(|case| case.expect == "block" && is_own(case) && !case.is_known_mistake())? {
        let as_data = AS_DATA.map(|template| (fill(template, &command), true));
        let as_code = [1, 2, 3].map(|layers| {
            let templates = random.choose_multiple(AS_CODE, layers);
            (templates.iter().fold(command.clone(), |inner, template| fill(template, &inner)), false)
        });
        for (line, passes) in as_data.into_iter().chain(as_code) {
            let verdict = guard(&Event::bash(&line))?;
            let is_unreadable = verdict.reason().is_some_and(|reason| reason.contains("rule unreadable"));
            if verdict.is_pass() != passes || is_unreadable {
                mistakes.push(format!("{line:?}: {:?}", verdict.decision));
            }
        }
    }
    assert!(mistakes.is_empty(), "\n{}", mistakes.join("\n"));
    Ok(())
}

/// Commands that are cut, spliced and strewn with syntax each get a verdict.
pub fn check_damaged_commands(guard: Guard) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(2);
    let commands = commands(|_| true)?;
    let rounds = std::env::var("GUARD_FUZZ_ROUNDS").map_or(Ok(20_000), |rounds| rounds.parse())?;
    for _ in 0..rounds {
        let mut line = commands[random.usize(..commands.len())].clone();
        for _ in 0..random.usize(1..5) {
            let [start, end] = [(); 2].map(|()| line.floor_char_boundary(random.usize(..=line.len())));
            match random.u8(..4) {
                0 => line.replace_range(start.min(end)..start.max(end), ""),
                1 => line.insert_str(start, &commands[random.usize(..commands.len())]),
                _ => line.insert_str(start, SYNTAX[random.usize(..SYNTAX.len())]),
            }
        }
        let outcome = std::panic::catch_unwind(|| guard(&Event::bash(&line)).is_ok());
        assert!(matches!(outcome, Ok(true)), "{line:?}");
    }
    Ok(())
}
