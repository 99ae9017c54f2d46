//! Judges deleting and moving by what would be lost.

use guard_kit::{Places, Rule, Zone};
use shell_analysis::text::{SOME_NAME, UNKNOWN, any_matches, has_unknown};
use shell_analysis::{Action, FileAccess, path};

use crate::rules::files::{DELETE_HOME_OR_ROOT, DELETE_OUTSIDE, DELETE_PROJECT, DELETE_REPOSITORY, DELETE_UNKNOWN};
use crate::system;

/// What in `.git` cannot be made again.
const HISTORY: [&str; 5] = [".git/objects/pack", ".git/refs/heads", ".git/logs", ".git/HEAD", ".git/packed-refs"];

/// Names that only tools give, so that what lies in them can be made again wherever they are.
const GENERATED: &str = "node_modules|__pycache__|*.pyc|.pytest_cache|.mypy_cache|.ruff_cache|.tox|.venv|*.egg-info|\
    .next|.nuxt|.turbo|.parcel-cache|.cache|Caches|DerivedData|.DS_Store";
/// Names that mean build output inside some project.
const BUILD_OUTPUT: &str = "build|dist|target|out|coverage|venv|tmp|cache";
/// Outside the home folder `dist` may be a live site, and only these are safe.
const SERVICE_SCRATCH: &str = "tmp|cache";
const HOME_CACHES: [&str; 13] = [
    ".npm",
    ".pnpm-store",
    ".yarn/cache",
    ".bun/install/cache",
    ".local/share/pnpm/store",
    ".cargo/registry",
    ".cargo/git",
    ".gradle/caches",
    ".m2/repository",
    ".ivy2/cache",
    ".nuget/packages",
    ".pub-cache",
    "go/pkg",
];

pub fn judge(access: &FileAccess, places: &Places) -> Option<&'static Rule> {
    let path = &access.path;
    let whole_tree =
        || essential(path, places).or_else(|| is_valuable_outside(path, places).then_some(&DELETE_OUTSIDE));
    match access.action {
        Action::DeleteTree if has_unknown(path) => may_be_valuable(path, places).then_some(&DELETE_UNKNOWN),
        _ if has_unknown(path) => None,
        Action::DeleteTree => whole_tree(),
        // Without `-r`, `rm folder/*.pdf` still takes many files at once.
        Action::Delete if path.contains('*') || path::file_name(path) == SOME_NAME => whole_tree(),
        Action::Delete => takes_history(path, places).then_some(&DELETE_REPOSITORY),
        Action::Move if rearranges_project(access, places) => None,
        Action::Move => essential(path, places),
        _ => None,
    }
}

/// `mv * sub/` leaves everything in the project, and its history where it was.
fn rearranges_project(access: &FileAccess, places: &Places) -> bool {
    matches!(path::below(places.project(), &access.path), Some("*" | "*.*"))
        && access.destination.as_ref().is_some_and(|destination| places.zone(destination) == Zone::Project)
}

/// Whether the unknown parts of a path could make it one whose loss matters.
fn may_be_valuable(path: &str, places: &Places) -> bool {
    if places.zone(path) == Zone::Unknown {
        return !path::names(path).any(|name| any_matches(GENERATED, name) || any_matches(BUILD_OUTPUT, name));
    }
    let widest = path.replace(UNKNOWN, "*");
    essential(&widest, places).is_some() || is_valuable_outside(&widest, places)
}

/// The rule for a path that is, or holds, something whose loss is never an everyday matter.
fn essential(path: &str, places: &Places) -> Option<&'static Rule> {
    let tree = path::whole_folder(path);
    if places.zone(path) == Zone::Elsewhere {
        None
    } else if places.is_home_in(tree) {
        Some(&DELETE_HOME_OR_ROOT)
    } else if places.is_project_in(tree) {
        Some(&DELETE_PROJECT)
    } else {
        takes_history(tree, places).then_some(&DELETE_REPOSITORY)
    }
}

fn takes_history(tree: &str, places: &Places) -> bool {
    tree.contains("/.") && HISTORY.iter().any(|name| path::covers(tree, &places.resolve(name)))
}

fn is_valuable_outside(path: &str, places: &Places) -> bool {
    // Two levels down, `build` or `tmp` belongs to some project or service, and is not a person's own folder.
    let is_generated = |rest, output| {
        path::names(rest).any(|name| any_matches(GENERATED, name))
            || path::names(rest).skip(1).any(|name| any_matches(output, name))
    };
    match (places.zone(path), path::below(places.home(), path)) {
        (Zone::Home, Some(rest)) => !path::is_in_any(&HOME_CACHES, rest) && !is_generated(rest, BUILD_OUTPUT),
        (Zone::System, _) if system::owns(path) => true,
        (Zone::System, _) => !path::is_in_any(&system::CACHES, path) && !is_generated(path, SERVICE_SCRATCH),
        _ => false,
    }
}
