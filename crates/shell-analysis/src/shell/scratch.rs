//! Inherited variables that name a folder for temporary files, such as `$RUNNER_TEMP` or `$XDG_CACHE_HOME`.
//!
//! One may be unset, and what follows it then starts at the root. So that decides what it is taken for.

use crate::syntax::Part;
use crate::text::{UNKNOWN, any_matches, pieces};

/// `/tmp/` and [`SOME_NAME`](crate::text::SOME_NAME).
const SOME_FOLDER: &str = "/tmp/\u{FDD1}";
const IN_ROOT: &str = "bin|boot|data|dev|etc|home|lib*|media|mnt|nix|opt|private|proc|root|run|sbin|snap|srv|sys|tmp|\
    usr|var|work*|app|Applications|Library|System|Users|Volumes|.";

/// What stands for the variable's `value`, if something else does. `after` is the rest of its word.
pub fn folder(name: &str, modifier: &[Part], value: &str, after: &[Part]) -> Option<&'static str> {
    let is_named_so = || pieces(name, b'_').any(|word| any_matches("TMP|TEMP|TMPDIR|TEMPDIR|CACHE", word));
    match value {
        "/tmp" if name == "TMPDIR" && modifier.is_empty() && next_name(after)? == "*" => Some(UNKNOWN),
        UNKNOWN if is_named_so() && keeps_value(modifier) => {
            let next = next_name(after)?;
            (!next.contains(['*', '?', '[', '{']) && !any_matches(IN_ROOT, &next)).then_some(SOME_FOLDER)
        }
        _ => None,
    }
}

/// `${NAME:?}` does. A default or a cut may give any folder.
fn keeps_value(modifier: &[Part]) -> bool {
    literal_start(modifier).trim_start_matches(':').starts_with('?') || modifier.is_empty()
}

fn next_name(parts: &[Part]) -> Option<String> {
    let path = Some(literal_start(parts)).filter(|path| path.starts_with('/') && !path.contains(".."))?;
    pieces(&path, b'/').next().map(String::from)
}

/// The text before the first expansion, however it is quoted.
fn literal_start(parts: &[Part]) -> String {
    let texts = parts.iter().map_while(|part| match part {
        Part::Bare(text) | Part::Quoted(text) => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}
