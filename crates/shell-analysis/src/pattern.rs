//! The syntax in which rules and tables name a kind of command.

use crate::flags::before_operands;
use crate::git;
use crate::options::{is_option, letters};
use crate::sieve::Sieve;
use crate::text::{any_matches, pieces};

/// A kind of command, written much as it is typed: `git push --force|-f !--dry-run`.
///
/// | Word | Matches |
/// |---|---|
/// | the first | the program |
/// | `name` | the next operand |
/// | `..` | any number of operands |
/// | `-f`, `--force` | that option anywhere, also in `-rf` or with `=value` |
/// | `!word` | only if no argument matches `word`; for an option, none before `--` |
///
/// Each word is a glob, or several that `|` joins. An operand right after an option may be
/// that option's value, so it may be passed over: `helm delete` matches `helm -n app delete`. The options
/// before git's subcommand are known, so they and their values are never taken for that or for its options.
#[derive(Clone, Copy, Debug)]
pub struct Pattern<'a> {
    text: &'a str,
    programs: Sieve,
}

/// Subcommands come early. Looking no further keeps the cost of a long command linear.
const MAX_LEADING_ARGS: usize = 64;

impl<'p> Pattern<'p> {
    pub const fn new(text: &'p str) -> Self {
        Self { text, programs: Sieve::of(&[text]) }
    }

    pub fn matches(&self, program: &str, args: &[String]) -> bool {
        self.strip(program, args).is_some()
    }

    /// The arguments after the last operand that the pattern names, if it matches.
    #[inline(always)]
    pub fn strip<'a>(&self, program: &str, args: &'a [String]) -> Option<&'a [String]> {
        if self.programs.admits(program) { strip(self.text, program, args) } else { None }
    }
}

/// [`Pattern::strip`] for a pattern that is used once.
pub fn strip<'a>(pattern: &str, program: &str, args: &'a [String]) -> Option<&'a [String]> {
    let mut words = pieces(pattern, b' ');
    if !any_matches(words.next()?, program) {
        return None;
    }
    let is_condition = |word: &&str| word.starts_with(['-', '!']);
    let operands = words.clone().filter(|word| !is_condition(word));
    let (_, own) = git::split(program, args);
    let end = match_operands(operands, &own[..own.len().min(MAX_LEADING_ARGS)], 0)?;
    let holds = |word: &str| match word.strip_prefix('!') {
        Some(unwanted) if unwanted.starts_with('-') && unwanted != "--" => {
            !has(&before_operands(program, own), unwanted)
        }
        Some(unwanted) => !has(own, unwanted),
        None => has(args, word),
    };
    words.filter(is_condition).all(holds).then(|| &own[end..])
}

/// The index after the argument that matches the last of `wanted`, starting at `start`.
fn match_operands<'a>(
    mut wanted: impl Iterator<Item = &'a str> + Clone,
    args: &[String],
    start: usize,
) -> Option<usize> {
    let first = wanted.next();
    let anywhere = first == Some("..");
    let Some(next) = (if anywhere { wanted.next() } else { first }) else { return Some(start) };
    let mut after_option = false;
    for (index, arg) in args.iter().enumerate().skip(start) {
        if !is_option(arg) {
            if any_matches(next, arg)
                && let Some(end) = match_operands(wanted.clone(), args, index + 1)
            {
                return Some(end);
            }
            if !anywhere && !after_option {
                break;
            }
        }
        after_option = is_option(arg) && !arg.contains('=') && !arg.starts_with("--no-");
    }
    None
}

fn has(args: &[impl AsRef<str>], alternatives: &str) -> bool {
    pieces(alternatives, b'|').any(|wanted| {
        args.iter().map(AsRef::as_ref).any(|arg| match (wanted.as_bytes(), arg.strip_prefix(wanted)) {
            (&[b'-', letter], _) if letter.is_ascii_alphanumeric() => letters(arg).any(|found| found == letter),
            ([b'-', ..], Some(value)) if value.starts_with('=') => !matches!(value, "=false" | "=none"),
            _ => hookcell_glob::matches(wanted, arg),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, command: &str) -> bool {
        let words: Vec<_> = command.split(' ').map(String::from).collect();
        Pattern::new(pattern).matches(&words[0], &words[1..])
    }

    #[test]
    fn operands_match_in_order_past_options_and_their_values() {
        assert!(matches("git push", "git -C app --no-pager push origin"));
        assert!(matches("helm delete", "helm -n app delete web"));
        assert!(!matches("git push", "git stash push") && !matches("git push", "git -C push -P grep push"));
        assert!(matches("gcloud .. delete", "gcloud sql instances delete db"));
    }

    #[test]
    fn options_match_anywhere_and_in_clusters() {
        let pattern = "git clean -f|--force !-n|--dry-run";
        assert!(matches(pattern, "git clean -xdf") && matches(pattern, "git clean . --force --dry-run=false"));
        assert!(!matches(pattern, "git clean -fn") && !matches(pattern, "git clean --force-not"));
    }
}
