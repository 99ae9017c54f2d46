//! What a command does to a file.

#[derive(Debug)]
pub struct FileAccess {
    pub action: Action,
    /// See [`crate::path::resolve`].
    pub path: String,
    /// The word that named it.
    pub word: String,
    /// Where a move takes it.
    pub destination: Option<String>,
}

/// What happens to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// It is an argument of a program that the tables do not know, and may not be a file at all.
    Pass,
    Read,
    /// It is copied, archived or sent, with all that it holds.
    Copy,
    /// It is added to or changed in place.
    Edit,
    Overwrite,
    Move,
    Delete,
    DeleteTree,
    SetPermissions,
    SetTreePermissions,
}

impl Action {
    /// Whether the content at that path is different afterwards.
    pub fn changes(self) -> bool {
        matches!(self, Self::Edit | Self::Overwrite) || self.removes()
    }

    pub fn removes(self) -> bool {
        matches!(self, Self::Move | Self::Delete | Self::DeleteTree)
    }
}
