use std::path::Path;

use super::MovedHook;

/// Whether a change is made, or only reported.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Real,
    DryRun,
}

/// What has happened in giving files and hooks back. It is handed over at once, since a later step may fail.
pub enum Progress<'a> {
    /// An agent will skip its entries until they are reviewed, and this is what to tell the user.
    NeedsReview(&'static str),
    RestoredFile(&'a Path),
    RestoredHook(&'a MovedHook),
    /// The hook stays a plugin for as long as its project's folder is missing.
    ProjectIsGone {
        hook: &'a MovedHook,
        root: &'a Path,
    },
    /// A project's `hookcell.toml` was changed, and was not as approved.
    NeedsTrust,
}
