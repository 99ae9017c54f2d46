//! The config's `commands` and `wrappers`.

use shell_analysis::{Setting, path};

/// The patterns that together match what `written` says. It is an error if not even that very command would match.
pub fn patterns(written: &str, home: &str) -> Result<Vec<String>, String> {
    let mistake = |fault: &str| Err(format!("the command `{written}` {fault}"));
    let words: Vec<_> = written.split_ascii_whitespace().collect();
    let Some((programs, arguments)) = words.split_first() else { return mistake("is an empty entry; remove it") };
    if programs.contains('=') || words.iter().any(|word| is_shell_syntax(word)) {
        return mistake("has quotes, a variable or an operator; name one program, and write `?` for a space in a word");
    }
    // The guards know a program without its folder, and see arguments after the shell has expanded `~`.
    let mut words = vec![programs.split('|').map(path::file_name).collect::<Vec<_>>().join("|")];
    for word in arguments {
        let (sign, choices) = word.split_at(usize::from(word.starts_with('!')));
        let choices: Vec<_> = choices.split('|').map(|choice| path::expand_home(choice, home)).collect();
        words.push([sign, &choices.join("|").replace(' ', "?")].concat());
    }
    let mut patterns = vec![words.join(" ")];
    if written.contains('[') {
        patterns.push(hookcell_glob::without_sets(&patterns[0]));
    }
    let runs = shell_analysis::analyse(&example(&words), Setting { cwd: "/", home, project: "/", wrappers: &[] }).runs;
    if !runs.iter().any(|run| patterns.iter().any(|pattern| run.matches(pattern))) {
        return mistake("can never match; a shell's builtins, and values of git's own options, are not compared");
    }
    Ok(patterns)
}

fn is_shell_syntax(word: &str) -> bool {
    matches!(word, "|" | "||" | "&&" | ">" | ">>") || word.starts_with(['"', '\''])
}

/// A command line that a pattern of these words should match.
fn example(words: &[String]) -> String {
    let wanted = words.iter().filter(|word| *word != ".." && !word.starts_with('!'));
    let first_choices = wanted.filter_map(|word| word.split('|').find(|choice| !choice.is_empty()));
    first_choices.map(|word| ["'", &word.replace('\'', r"'\''"), "' "].concat()).collect()
}
