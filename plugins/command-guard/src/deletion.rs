//! Judges the removal of a whole tree.

use guard_kit::{Places, Rule, Zone};
use shell_analysis::text::{SOME_NAME, UNKNOWN, any_matches};
use shell_analysis::{Access, Action, path};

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

pub fn judge(access: &Access, places: &Places) -> Option<&'static Rule> {
    let is_tree = access.action == Action::DeleteTree;
    if !access.path.contains(UNKNOWN) {
        // Without `-r`, `rm folder/*.pdf` still takes many files at once.
        let is_many = access.path.contains('*') || access.path.ends_with(&["/", SOME_NAME].concat());
        let empties = is_tree || (access.action == Action::Delete && is_many);
        let takes_folder = empties || access.action == Action::Move;
        return essential(&access.path, places)
            .filter(|rule| takes_folder || rule.id == DELETE_REPOSITORY.id)
            .or_else(|| (empties && is_valuable_outside(&access.path, places)).then_some(&DELETE_OUTSIDE));
    }
    let widest = access.path.replace(UNKNOWN, "*");
    let may_harm = match places.zone(&access.path) {
        Zone::Unknown => {
            !path::names(&access.path).any(|name| any_matches(GENERATED, name) || any_matches(BUILD_OUTPUT, name))
        }
        _ => essential(&widest, places).is_some() || is_valuable_outside(&widest, places),
    };
    (is_tree && may_harm).then_some(&DELETE_UNKNOWN)
}

/// The rule for a path that is, or holds, something whose loss is never an everyday matter.
fn essential(path: &str, places: &Places) -> Option<&'static Rule> {
    let tree = path::whole_folder(path);
    let in_project = |name: &str| [&places.project, "/", name].concat();
    if places.zone(path) == Zone::Elsewhere {
        None
    } else if path::covers(tree, &places.home) {
        Some(&DELETE_HOME_OR_ROOT)
    } else if path::covers(tree, &places.project) {
        Some(&DELETE_PROJECT)
    } else {
        let takes_history = tree.contains("/.") && HISTORY.iter().any(|name| path::covers(tree, &in_project(name)));
        takes_history.then_some(&DELETE_REPOSITORY)
    }
}

fn is_valuable_outside(path: &str, places: &Places) -> bool {
    // Two levels down, `build` or `tmp` belongs to some project or service, and is not a person's own folder.
    let is_generated = |rest, output| {
        path::names(rest).any(|name| any_matches(GENERATED, name))
            || path::names(rest).skip(1).any(|name| any_matches(output, name))
    };
    match (places.zone(path), path::below(&places.home, path)) {
        (Zone::Home, Some(rest)) => !path::is_in_any(&HOME_CACHES, rest) && !is_generated(rest, BUILD_OUTPUT),
        (Zone::System, _) if system::owns(path) => true,
        (Zone::System, _) => !path::is_in_any(&system::CACHES, path) && !is_generated(path, SERVICE_SCRATCH),
        _ => false,
    }
}
