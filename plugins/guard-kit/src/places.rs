use std::cell::OnceCell;

use hookcell_sdk::Event;
use hookcell_sdk::sensitive::PathList;
use shell_analysis::path;
use shell_analysis::text::{SOME_NAME, UNKNOWN};

use crate::listed_path::ListedPath;

const TEMPORARY: [&str; 7] =
    ["/tmp", "/var/tmp", "/dev/shm", "/var/folders", "/private/tmp", "/private/var/tmp", "/private/var/folders"];

/// The folders by which a path is judged. Either may be named through a link, so paths are compared by real names.
pub struct Places<'a> {
    event: &'a Event,
    pub(crate) home: Folder,
    pub(crate) project: Folder,
    /// The user's own additions to the temporary folders.
    pub(crate) scratch: Vec<ListedPath>,
}

pub(crate) struct Folder {
    /// As the agent and the shell have it.
    pub named: String,
    /// Looking it up costs system calls, which a command that names no file is spared.
    real: OnceCell<String>,
}

impl Folder {
    fn new(named: &str) -> Self {
        Self { named: path::resolve("/", named), real: OnceCell::new() }
    }

    fn real(&self, event: &Event) -> &str {
        self.real.get_or_init(|| event.real_path(&self.named).unwrap_or_else(|| self.named.clone()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    Project,
    Home,
    Temporary,
    /// The rest of this machine.
    System,
    /// Another machine, or a new container.
    Elsewhere,
    Unknown,
}

impl<'a> Places<'a> {
    pub(crate) fn of(event: &'a Event) -> Self {
        Self {
            event,
            home: Folder::new(&event.home()),
            project: Folder::new(&event.project_root()),
            scratch: Vec::new(),
        }
    }

    pub fn home(&self) -> &str {
        self.home.real(self.event)
    }

    pub fn project(&self) -> &str {
        self.project.real(self.event)
    }

    /// `path` by the real name of the project or the home folder, if it starts with a link to one.
    pub fn unlinked(&self, path: String) -> String {
        let mut folders = [&self.project, &self.home];
        if self.home.named.len() > self.project.named.len() {
            folders.reverse();
        }
        for folder in folders {
            let real = folder.real(self.event);
            if real != folder.named
                && let Some(rest) = path::below(&folder.named, &path)
            {
                return path::resolve(real, rest);
            }
        }
        path
    }

    /// Whether the shell pattern `tree` is or holds the home folder, by either name.
    pub fn is_home_in(&self, tree: &str) -> bool {
        path::covers(tree, self.home()) || path::covers(tree, &self.home.named)
    }

    /// Like [`Self::is_home_in`]. A project's link may lie in a home folder that is itself linked.
    pub fn is_project_in(&self, tree: &str) -> bool {
        let named = &self.project.named;
        let link = || path::resolve(&self.unlinked(path::parent(named).into()), path::file_name(named));
        path::covers(tree, self.project()) || (named != self.project() && path::covers(tree, &link()))
    }

    /// The project and the home folder keep their standing even when they lie in a temporary folder.
    pub fn zone(&self, path: &str) -> Zone {
        let (home, project) = (self.home(), self.project());
        let is_in = |folder: &str| path::below(folder, path).is_some();
        let is_temporary =
            |path: &str| TEMPORARY.iter().any(|folder| path::below(folder, path).is_some_and(|rest| !rest.is_empty()));
        if path.starts_with(UNKNOWN) {
            Zone::Unknown
        } else if path.starts_with(SOME_NAME) {
            Zone::Elsewhere
        } else if self.scratch.iter().any(|folder| folder.holds(path)) {
            Zone::Temporary
        // An agent that was started in the home folder has not made all of it a project.
        } else if is_in(project) && path::below(project, home).is_none() {
            Zone::Project
        } else if is_in(home) && home != "/" {
            Zone::Home
        } else if is_in(project) && is_temporary(project) {
            Zone::Project
        } else if is_temporary(path) {
            Zone::Temporary
        } else {
            Zone::System
        }
    }

    /// The pattern that covers `path`. The names of the project's own folder and those above it do not count.
    pub fn find<'l>(&self, list: &PathList<'l>, path: &str) -> Option<&'l str> {
        let base = [self.project(), self.home()].into_iter().find(|base| path::below(base, path).is_some());
        list.find_below(base.map_or("", |base| base.trim_end_matches('/')), path)
    }

    /// A path from the config, which may start at `~` or at the project.
    pub fn resolve(&self, written: &str) -> String {
        self.unlinked(path::resolve(&self.project.named, &path::expand_home(written, &self.home.named)))
    }

    /// Like [`Self::resolve`], for a pattern.
    pub fn listed(&self, pattern: &str) -> ListedPath {
        ListedPath(self.resolve(pattern))
    }

    /// The path with `~` for the home folder.
    pub fn abbreviate(&self, path: &str) -> String {
        match path::below(&self.home.named, path).or_else(|| path::below(self.home(), path)) {
            Some("") => "~".into(),
            Some(rest) if self.home() != "/" => ["~/", rest].concat(),
            _ => path.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_temporary_project_that_holds_the_home_folder_is_still_a_project() {
        let zones = |project: &str| {
            let event = Event::bash("ls");
            let places =
                Places { home: Folder::new("/tmp/job/home"), project: Folder::new(project), ..Places::of(&event) };
            ["/tmp/job/src", "/tmp/job/home/notes", "/tmp/other"].map(|path| places.zone(path))
        };
        assert_eq!(zones("/tmp/job"), [Zone::Project, Zone::Home, Zone::Temporary]);
        assert_eq!(zones("/"), [Zone::Temporary, Zone::Home, Zone::Temporary]);
    }
}
