use crate::options::{is_option, letters};
use crate::text::{any_matches, glob_matches, pieces};

/// A kind of command, written much as it is typed: `git push --force|-f !--dry-run`.
///
/// | Word | Matches |
/// |---|---|
/// | the first | the program |
/// | `name` | the next operand |
/// | `..` | any number of operands |
/// | `-f`, `--force` | that option anywhere, also in `-rf` or with `=value` |
/// | `!word` | only if no argument matches `word` |
///
/// In any word `*` stands for any characters and `|` joins alternatives. An operand right after an option may be
/// that option's value, so it may be passed over: `git push` matches `git -C app push`.
#[derive(Clone, Copy, Debug)]
pub struct Pattern<'a>(pub &'a str);

/// Subcommands come early. Looking no further keeps the cost of a long command linear.
const MAX_LEADING_ARGS: usize = 64;

impl Pattern<'_> {
    pub fn matches(self, program: &str, args: &[String]) -> bool {
        self.strip(program, args).is_some()
    }

    /// The arguments after the last operand that the pattern names, if it matches.
    pub fn strip<'a>(self, program: &str, args: &'a [String]) -> Option<&'a [String]> {
        let words = pieces(self.after_program(program)?, b' ');
        let is_condition = |word: &&str| word.starts_with(['-', '!']);
        let operands: Vec<_> = words.clone().filter(|word| !is_condition(word)).collect();
        let end = match_operands(&operands, &args[..args.len().min(MAX_LEADING_ARGS)], 0)?;
        let holds = |word: &str| word.strip_prefix('!').map_or_else(|| has(args, word), |word| !has(args, word));
        words.filter(is_condition).all(holds).then(|| &args[end..])
    }

    /// Every command meets hundreds of patterns here, so most names are dismissed by their first letter.
    fn after_program(&self, program: &str) -> Option<&str> {
        let (&initial, mut rest) = (program.as_bytes().first()?, self.0);
        loop {
            let length = rest.bytes().position(|byte| byte == b'|' || byte == b' ').unwrap_or(rest.len());
            let (name, after) = rest.split_at(length);
            if name.bytes().next().is_some_and(|first| first == initial || first == b'*') && glob_matches(name, program)
            {
                return Some(after.find(' ').map_or("", |space| &after[space..]));
            }
            rest = after.strip_prefix('|')?;
        }
    }
}

/// The index after the argument that matches the last of `wanted`, starting at `start`.
fn match_operands(wanted: &[&str], args: &[String], start: usize) -> Option<usize> {
    let (anywhere, next, later) = match wanted {
        [] | [".."] => return Some(start),
        ["..", next, later @ ..] => (true, next, later),
        [next, later @ ..] => (false, next, later),
    };
    let mut after_option = false;
    for (index, arg) in args.iter().enumerate().skip(start) {
        if !is_option(arg) {
            if any_matches(next, arg)
                && let Some(end) = match_operands(later, args, index + 1)
            {
                return Some(end);
            }
            if !anywhere && !after_option {
                break;
            }
        }
        after_option = is_option(arg) && !arg.contains('=');
    }
    None
}

fn has(args: &[String], alternatives: &str) -> bool {
    pieces(alternatives, b'|').any(|wanted| {
        args.iter().any(|arg| match (wanted.as_bytes(), arg.strip_prefix(wanted)) {
            (&[b'-', letter], _) if letter.is_ascii_alphanumeric() => letters(arg).any(|found| found == letter),
            ([b'-', ..], Some(value)) if value.starts_with('=') => !matches!(value, "=false" | "=none"),
            _ => glob_matches(wanted, arg),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, command: &str) -> bool {
        let words: Vec<_> = command.split(' ').map(String::from).collect();
        Pattern(pattern).matches(&words[0], &words[1..])
    }

    #[test]
    fn operands_match_in_order_past_options_and_their_values() {
        assert!(matches("git push", "git -C app --no-pager push origin"));
        assert!(!matches("git push", "git stash push"));
        assert!(matches("gcloud .. delete", "gcloud sql instances delete db"));
    }

    #[test]
    fn options_match_anywhere_and_in_clusters() {
        let pattern = "git clean -f|--force !-n|--dry-run";
        assert!(matches(pattern, "git clean -xdf") && matches(pattern, "git clean . --force --dry-run=false"));
        assert!(!matches(pattern, "git clean -fn") && !matches(pattern, "git clean --force-not"));
    }
}
