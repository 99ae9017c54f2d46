/// Patterns for paths, one a line.
///
/// A pattern is one or more names joined by `/`, in which `*` stands for any characters. It matches those names
/// anywhere in a path, whatever their case, and so covers everything below them too. A line that starts with `!`
/// exempts the name that it matches, and one that starts with `#` is a comment.
#[derive(Clone, Debug, Default)]
pub struct PathList<'a> {
    patterns: Lines<'a>,
    exemptions: Lines<'a>,
}

#[derive(Clone, Debug, Default)]
struct Lines<'a> {
    texts: Vec<&'a str>,
    /// For each, the letters of its last name. A guard asks about every path in a command, and these rule out nearly
    /// every line at once.
    letters: Vec<u64>,
}

impl<'a> PathList<'a> {
    pub fn parse(text: &'a str) -> Self {
        text.lines().filter(|line| !line.starts_with('#')).collect()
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
        let mut lines = self.patterns().iter().chain(self.exemptions());
        lines.any(|line| line.match_indices('/').any(|(end, _)| ends_with(path, &line[..end])))
    }

    /// The pattern that covers `path`, which has no `..` in it.
    pub fn find(&self, path: &str) -> Option<&'a str> {
        self.find_below("", path)
    }

    /// The pattern that covers `path` by a name below `base`, a leading part of it.
    pub fn find_below(&self, base: &str, path: &str) -> Option<&'a str> {
        let mut ends =
            (base.len() + 1..=path.len()).filter(|&end| matches!(path.as_bytes().get(end), None | Some(b'/')));
        ends.find_map(|end| {
            let found = self.patterns.first_ending(&path[..end])?;
            self.exemptions.first_ending(&path[..end]).is_none().then_some(found)
        })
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
            let (lines, text) =
                line.strip_prefix('!').map_or((&mut self.patterns, line), |text| (&mut self.exemptions, text));
            lines.texts.push(text);
            lines.letters.push(last_letters(text) & !letter_bit(b'*'));
        }
    }
}

impl<'a> Lines<'a> {
    fn first_ending(&self, path: &str) -> Option<&'a str> {
        let absent = !last_letters(path);
        let mut lines = self.letters.iter().zip(&self.texts);
        lines.find(|&(letters, text)| letters & absent == 0 && ends_with(path, text)).map(|(_, text)| *text)
    }
}

fn last_letters(path: &str) -> u64 {
    path.bytes().rev().take_while(|&byte| byte != b'/').fold(0, |letters, byte| letters | letter_bit(byte))
}

/// The same for a letter in either case.
fn letter_bit(byte: u8) -> u64 {
    1 << (byte >> 1 & 32 | byte & 31)
}

/// Whether the last names of `path` match `pattern`. It compares from the end, where most pairs differ at once.
fn ends_with(path: &str, pattern: &str) -> bool {
    let (mut path, mut pattern) = (path.as_bytes(), pattern.as_bytes());
    let mut last_star = None;
    loop {
        match (pattern, path) {
            ([], [] | [.., b'/']) => return true,
            ([rest @ .., b'*'], _) => (pattern, last_star) = (rest, Some((rest, path))),
            ([rest @ .., wanted], [before @ .., found]) if wanted.eq_ignore_ascii_case(found) => {
                (pattern, path) = (rest, before);
            }
            _ => match last_star {
                Some((rest, [before @ .., taken])) if *taken != b'/' => {
                    (pattern, path, last_star) = (rest, before, Some((rest, before)));
                }
                _ => return false,
            },
        }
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
