/// Patterns for paths, one a line.
///
/// A pattern is one or more names joined by `/`, in which `*` stands for any characters. It matches those names
/// anywhere in a path, whatever their case, and so covers everything below them too. A line that starts with `!`
/// exempts the name that it matches, and one that starts with `#` is a comment.
#[derive(Clone, Debug, Default)]
pub struct PathList<'a> {
    patterns: Vec<&'a str>,
    exemptions: Vec<&'a str>,
}

impl<'a> PathList<'a> {
    pub fn parse(text: &'a str) -> Self {
        text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect()
    }

    /// Its patterns, without the exemptions.
    pub fn patterns(&self) -> &[&'a str] {
        &self.patterns
    }

    /// The pattern that covers `path`, which has no `..` in it.
    pub fn find(&self, path: &str) -> Option<&'a str> {
        self.find_below("", path)
    }

    /// The pattern that covers `path` by a name below `base`, a leading part of it.
    pub fn find_below(&self, base: &str, path: &str) -> Option<&'a str> {
        let name_ends = path.match_indices('/').map(|(index, _)| index).chain([path.len()]);
        name_ends.filter(|&end| end > base.len()).find_map(|end| {
            let found = first_ending(&self.patterns, &path[..end])?;
            first_ending(&self.exemptions, &path[..end]).is_none().then_some(found)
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
        for line in lines {
            match line.strip_prefix('!') {
                Some(exemption) => self.exemptions.push(exemption),
                None => self.patterns.push(line),
            }
        }
    }
}

fn first_ending<'a>(patterns: &[&'a str], path: &str) -> Option<&'a str> {
    // Most patterns differ in their last letter, and a guard asks about every path in a command.
    let last = path.as_bytes().last()?;
    let may_end =
        |pattern: &str| matches!(pattern.as_bytes(), [.., end] if *end == b'*' || end.eq_ignore_ascii_case(last));
    patterns.iter().copied().find(|pattern| may_end(pattern) && ends_with(path, pattern))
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
    fn names_in_the_base_do_not_count() {
        let list = PathList::parse(".ssh\nid_rsa");
        assert_eq!(list.find_below("/h/.ssh", "/h/.ssh/config"), None);
        assert_eq!(list.find_below("/h/.ssh", "/h/.ssh/id_rsa"), Some("id_rsa"));
    }
}
