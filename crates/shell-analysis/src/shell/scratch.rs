//! Inherited variables that name a folder for temporary files, such as `$RUNNER_TEMP` or `$XDG_CACHE_HOME`.
//!
//! If such a variable is unset, the rest of the path starts at the root. So it counts as a temporary folder only
//! where that would do no harm: in `$RUNNER_TEMP/build`, and not in `$RUNNER_TEMP/usr` or `$RUNNER_TEMP/*`.

use crate::syntax::Part;
use crate::text::{UNKNOWN, any_matches, pieces};

/// `/tmp/` and [`SOME_NAME`](crate::text::SOME_NAME).
const SOME_FOLDER: &str = "/tmp/\u{FDD1}";
const IN_ROOT: &str = "bin|boot|data|dev|etc|home|lib*|media|mnt|nix|opt|private|proc|root|run|sbin|snap|srv|sys|tmp|\
    usr|var|work*|app|Applications|Library|System|Users|Volumes|.";

/// What stands for the variable's `value`, if something else does. `after` is the rest of its word.
pub fn folder(name: &str, modifier: &[Part], value: &str, after: &[Part]) -> Option<&'static str> {
    let has_temporary_name = || pieces(name, b'_').any(|word| any_matches("TMP|TEMP|TMPDIR|TEMPDIR|CACHE", word));
    match value {
        "/tmp" if name == "TMPDIR" && modifier.is_empty() && next_name(after)? == "*" => Some(UNKNOWN),
        UNKNOWN if has_temporary_name() && keeps_value(modifier) => {
            let next = next_name(after)?;
            (!next.contains(['*', '?', '[', '{']) && !any_matches(IN_ROOT, &next)).then_some(SOME_FOLDER)
        }
        _ => None,
    }
}

/// Whether the modifier leaves the value as it is, as in `${NAME:?}`. A default or a cut may give any folder.
fn keeps_value(modifier: &[Part]) -> bool {
    literal_start(modifier).trim_start_matches(':').starts_with('?') || modifier.is_empty()
}

fn next_name(parts: &[Part]) -> Option<String> {
    let path = literal_start(parts);
    if !path.starts_with('/') || path.contains("..") {
        return None;
    }
    pieces(&path, b'/').next().map(String::from)
}

/// The text before the first expansion, however it is quoted.
fn literal_start(parts: &[Part]) -> String {
    let texts = parts.iter().map_while(|part| match part {
        Part::Bare(text) | Part::Quoted(text) | Part::Approximate(text) => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}
