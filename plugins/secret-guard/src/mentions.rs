//! Files that are named in free text.

use std::collections::BTreeSet;

const MAX_ALTERNATIVES: usize = 64;

/// The files that a prompt attaches with `@path` or `@"some path"`. The agent reads them with no tool call.
pub fn files(prompt: &str) -> impl Iterator<Item = &str> {
    let starts_word = |&(at, _): &(usize, &str)| prompt[..at].chars().next_back().is_none_or(char::is_whitespace);
    let mut seen = BTreeSet::new();
    prompt.match_indices('@').filter(starts_word).filter_map(move |(at, _)| {
        let rest = &prompt[at + 1..];
        let mention = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next()?,
            None => rest
                .split(char::is_whitespace)
                .next()?
                .trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '\'', '"', '`']),
        };
        // `#L10-20` picks lines.
        mention.split('#').next().filter(|file| seen.insert(*file))
    })
}

/// The patterns in a search's file filter, such as `*.{pem,key}` or `.env,*.js`.
pub fn glob_alternatives(glob: &str) -> Vec<String> {
    let (start, rest) = glob.split_once('{').unwrap_or(("", glob));
    let (list, end) = rest.split_once('}').unwrap_or((rest, ""));
    list.split([',', ' ']).take(MAX_ALTERNATIVES).map(|item| [start, item, end].concat()).collect()
}
