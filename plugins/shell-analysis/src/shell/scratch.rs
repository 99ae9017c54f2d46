//! Inherited variables that name a folder for temporary files, such as `$RUNNER_TEMP` or `$XDG_CACHE_HOME`.
//!
//! One may be unset, and what follows it then starts at the root. So that decides what it is taken for.

use super::super::syntax::Part;
use super::super::text::{UNKNOWN, any_matches, pieces};

/// `/tmp/` and [`SOME_NAME`](super::super::text::SOME_NAME).
const SOME_FOLDER: &str = "/tmp/\u{FDD1}";
const IN_ROOT: &str = "bin|boot|data|dev|etc|home|lib*|media|mnt|nix|opt|private|proc|root|run|sbin|snap|srv|sys|tmp|\
    usr|var|work*|app|Applications|Library|System|Users|Volumes|.";

/// What stands for the variable's `value`, if something else does. `after` is the rest of its word.
pub fn folder(name: &str, modifier: &[Part], value: &str, after: &[Part]) -> Option<&'static str> {
    let is_named_so = || pieces(name, b'_').any(|word| any_matches("TMP|TEMP|TMPDIR|TEMPDIR|CACHE", word));
    match value {
        "/tmp" if name == "TMPDIR" && modifier.is_empty() && next_name(after)? == "*" => Some(UNKNOWN),
        UNKNOWN if is_named_so() => {
            let next = next_name(after)?;
            (!next.contains(['*', '?', '[', '{']) && !any_matches(IN_ROOT, next)).then_some(SOME_FOLDER)
        }
        _ => None,
    }
}

fn next_name(parts: &[Part]) -> Option<&str> {
    match parts.iter().find(|part| !matches!(part, Part::Quoted(text) if text.is_empty()))? {
        Part::Bare(text) | Part::Quoted(text) if text.starts_with('/') && !text.contains("..") => {
            pieces(text, b'/').next()
        }
        _ => None,
    }
}
