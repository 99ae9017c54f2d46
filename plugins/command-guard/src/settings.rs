//! Self-protection: the files that decide which hooks run.

use guard_kit::{Places, Zone};
use hookcell_sdk::sensitive::{PathList, folded};
use shell_analysis::text::any_matches;
use shell_analysis::{FileAccess, path};

/// In a project these are ordinary folders, though listed paths start with the same names.
const ORDINARY_FOLDERS: &str = "bin|etc|var|.cache|.config|.local";

pub fn are_changed_by(access: &FileAccess, settings: &PathList, places: &Places) -> bool {
    let zone = places.zone(&access.path);
    if matches!(zone, Zone::Temporary | Zone::Elsewhere) {
        return false;
    }
    if places.find(settings, &access.path).is_some() {
        return true;
    }
    let base = if zone == Zone::Project { places.project() } else { places.home() };
    let Some(rest) = path::below(base, &access.path).filter(|rest| !rest.is_empty()) else { return false };
    let rest = &*folded(rest);
    let first = path::names(rest).next().unwrap_or_default();
    // `rm -r *` is a matter for the rules on deleting, and `*.toml` names no setting in particular.
    let is_ordinary = first.starts_with('*') || (zone == Zone::Project && any_matches(ORDINARY_FOLDERS, first));
    let is_pattern = first.contains(['*', '?', '[']);
    let takes = |setting: &&str| {
        (is_pattern || setting.starts_with(first))
            && path::covers(rest, setting)
            && (access.action.removes() || path::names(rest).count() == path::names(setting).count())
    };
    !is_ordinary && settings.patterns().iter().any(takes)
}
