//! Lists of path patterns.

use crate::letters::Letters;
use crate::spelling::folded;

/// Patterns for paths, one a line.
///
/// A pattern is one or more names joined by `/`, each a [glob](hookcell_glob). It matches those names anywhere in a
/// path, however they are [spelled](folded), and so covers everything below them too. `**` is any number of names,
/// and a name such as `[id]` also matches itself.
/// A line that starts with `!` exempts the name that it matches, and one that starts with `#` is a comment.
#[derive(Clone, Debug, Default)]
pub struct PathList<'a> {
    patterns: Patterns<'a>,
    exemptions: Patterns<'a>,
}

#[derive(Clone, Debug, Default)]
struct Patterns<'a> {
    texts: Vec<&'a str>,
    /// For each text, the letters that a path's last name needs in order to match it. A guard asks about every path
    /// in a command, and these rule out nearly every pattern at once.
    needed: Vec<Letters>,
}

impl<'a> PathList<'a> {
    pub fn parse(text: &'a str) -> Self {
        text.lines().filter(|line| !matches!(line.as_bytes(), [b'#', ..])).collect()
    }

    /// Its patterns, without the exemptions.
    pub fn patterns(&self) -> &[&'a str] {
        &self.patterns.texts
    }

    /// Its exemptions, without their `!`.
    pub fn exemptions(&self) -> &[&'a str] {
        &self.exemptions.texts
    }

    /// Whether `path` ends in the first names of a longer pattern or exemption, as `.config` and `.config/gh` do for
    /// `.config/gh/hosts.yml`. Renaming such a folder changes what the list says of the files below it.
    pub fn leads_to(&self, path: &str) -> bool {
        let path = &*folded(path);
        let mut lines = self.patterns().iter().chain(self.exemptions());
        lines.any(|line| line.match_indices('/').any(|(end, _)| ends_with(path, &line[..end])))
    }

    /// The pattern that covers `path`, which has no `..` in it.
    pub fn find(&self, path: &str) -> Option<&'a str> {
        self.find_below("", path)
    }

    /// The pattern that covers `path` by a name below `base`, a leading part of it.
    pub fn find_below(&self, base: &str, path: &str) -> Option<&'a str> {
        let found = self.find_as_spelled(base, path);
        // A pattern may have such characters itself, so the path's own spelling is tried first.
        if found.is_some() || path.is_ascii() { found } else { self.find_as_spelled(&folded(base), &folded(path)) }
    }

    fn find_as_spelled(&self, base: &str, path: &str) -> Option<&'a str> {
        for end in base.len() + 1..path.len() + 1 {
            let is_end_of_name = matches!(path.as_bytes().get(end), None | Some(b'/'));
            if is_end_of_name
                && let Some(pattern) = self.patterns.first_ending(&path[..end])
                && self.exemptions.first_ending(&path[..end]).is_none()
            {
                return Some(pattern);
            }
        }
        None
    }
}

impl<'a> FromIterator<&'a str> for PathList<'a> {
    fn from_iter<I: IntoIterator<Item = &'a str>>(lines: I) -> Self {
        let mut list = Self::default();
        list.extend(lines);
        list
    }
}

impl<'a> Extend<&'a str> for PathList<'a> {
    fn extend<I: IntoIterator<Item = &'a str>>(&mut self, lines: I) {
        for line in lines.into_iter().filter(|line| !matches!(*line, "" | "!")) {
            match line.strip_prefix('!') {
                Some(exemption) => self.exemptions.push(exemption),
                None => self.patterns.push(line),
            }
        }
    }
}

impl<'a> Patterns<'a> {
    fn push(&mut self, text: &'a str) {
        let letters = Letters::of_last_name(text);
        // Of the letters in a set such as `[a-z]`, a name needs no particular one.
        let needed = if letters.has(b'[') { Letters::NONE } else { letters.without(b'*').without(b'?') };
        self.texts.push(text);
        self.needed.push(needed);
    }

    /// The first pattern that matches the last names of `path`.
    fn first_ending(&self, path: &str) -> Option<&'a str> {
        let present = Letters::of_last_name(path);
        for (needed, text) in self.needed.iter().zip(&self.texts) {
            if present.has_all(*needed) && ends_with(path, text) {
                return Some(text);
            }
        }
        None
    }
}

/// Whether the last names of `path` match `pattern`.
fn ends_with(path: &str, pattern: &str) -> bool {
    let (mut path, mut pattern) = (Some(path), Some(pattern));
    // After a mismatch the latest `**` takes one more name. Earlier ones never need to.
    let mut at_stars = None;
    while let Some((pattern_above, wanted)) = pattern.map(split_last_name) {
        if wanted == "**" {
            pattern = pattern_above;
            at_stars = Some((pattern, path));
            continue;
        }
        let Some((path_above, name)) = path.map(split_last_name) else { return false };
        if hookcell_glob::matches_name(wanted, name) {
            (pattern, path) = (pattern_above, path_above);
        } else if let Some((before_stars, Some(untaken))) = at_stars {
            (pattern, path) = (before_stars, split_last_name(untaken).0);
            at_stars = Some((pattern, path));
        } else {
            return false;
        }
    }
    true
}

/// What comes before the last `/`, if there is one, and the name after it. `rsplit_once` costs more on short text.
fn split_last_name(path: &str) -> (Option<&str>, &str) {
    match path.bytes().rposition(|byte| byte == b'/') {
        Some(slash) => (Some(&path[..slash]), &path[slash + 1..]),
        None => (None, path),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_whole_names_at_any_depth_in_any_case() {
        let list = PathList::parse("# comment\n.env\n.env.*\n*.pem\n.aws/credentials\n.gnupg\n!*.example");
        for path in [".env", "/a/.ENV", "a/.env.local", "/a/b.c.pem", "/h/.aws/credentials", "/h/.gnupg/key"] {
            assert!(list.find(path).is_some(), "{path}");
        }
        for path in ["a.env", ".envoy", "/a/.env.example", "/a/pem", "/credentials", "/x.aws/credentials", "", "/"] {
            assert_eq!(list.find(path), None, "{path}");
        }
    }

    #[test]
    fn a_star_stays_within_one_name() {
        let list = PathList::parse("keys/*.json");
        assert_eq!(list.find("/keys/a.json"), Some("keys/*.json"));
        assert_eq!(list.find("/keys/old/a.json"), None);
    }

    #[test]
    fn two_stars_are_any_number_of_names() {
        let list = PathList::parse("**/keys/**/live/**/*.json\nvault/**\n!vault/open/**");
        for path in ["keys/live/a.json", "/p/keys/a/b/live/c/live/d/a.json", "vault", "/vault/a/b"] {
            assert!(list.find(path).is_some(), "{path}");
        }
        for path in ["keys/a.json", "live/keys/a.json", "keys/live/a.txt", ""] {
            assert_eq!(list.find(path), None, "{path}");
        }
        assert_eq!(list.find_below("vault", "vault/open/a/b"), None);
    }

    #[test]
    fn a_name_matches_in_each_spelling_that_a_folding_volume_takes_for_it() {
        let list = PathList::parse("secrets.json\n.ssh/*\n.kube/config\nstra\u{DF}e");
        for path in
            ["\u{17F}ecrets.json", "/h/.\u{DF}h/a", ".\u{212A}ube/con\u{FB01}g", ".s\u{200C}sh/a", "stra\u{DF}e"]
        {
            assert!(list.find(path).is_some(), "{path}");
        }
        assert!(list.find("\u{15B}ecrets.json").is_none() && list.leads_to("/h/.\u{212A}ube"));
        assert!(list.find_below("/\u{FB03}\u{200C}", "/\u{FB03}\u{200C}/\u{17F}ecrets.json").is_some());
    }

    #[test]
    fn a_set_matches_its_own_characters_or_its_own_text() {
        let list = PathList::parse("key[0-9].?em\napp/[id]\n[slug].*");
        assert!(["/KEY7.pem", "/app/i", "/app/[id]/page", "[slug].ts"].iter().all(|path| list.find(path).is_some()));
        assert!(["/keys.pem", "/app/x"].iter().all(|path| list.find(path).is_none()));
    }

    #[test]
    fn a_folder_leads_to_the_longer_lines_that_start_with_it() {
        let list = PathList::parse(".env\n.config/gh/hosts.yml\nproc/*/environ\n!templates/secrets.y*ml");
        for path in [".config", "/h/.CONFIG", "/h/.config/gh", "/proc/12", "/chart/templates"] {
            assert!(list.leads_to(path), "{path}");
        }
        for path in ["/h/.env", "/h/gh", "/h/x.config", "/h/.config/git", "/h/.config/gh/hosts.yml", "/h", "/", ""] {
            assert!(!list.leads_to(path), "{path}");
        }
        assert_eq!(list.exemptions(), ["templates/secrets.y*ml"]);
    }

    #[test]
    fn names_in_the_base_do_not_count() {
        let list = PathList::parse(".ssh\nid_rsa");
        assert_eq!(list.find_below("/h/.ssh", "/h/.ssh/config"), None);
        assert_eq!(list.find_below("/h/.ssh", "/h/.ssh/id_rsa"), Some("id_rsa"));
    }
}
