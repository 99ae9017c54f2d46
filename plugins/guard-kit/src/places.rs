use hookcell_sdk::sensitive::PathList;
use shell_analysis::path;
use shell_analysis::text::{SOME_NAME, UNKNOWN};

const TEMPORARY: [&str; 7] =
    ["/tmp", "/var/tmp", "/dev/shm", "/var/folders", "/private/tmp", "/private/var/tmp", "/private/var/folders"];

/// The folders by which a path is judged.
pub struct Places {
    pub home: String,
    pub project: String,
    /// The user's own additions to the temporary folders.
    pub(crate) scratch: Vec<String>,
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

impl Places {
    /// The project and the home folder keep their standing even when they lie in a temporary folder.
    pub fn zone(&self, path: &str) -> Zone {
        let is_in = |folder: &str| path::below(folder, path).is_some();
        let is_temporary =
            |path: &str| TEMPORARY.iter().any(|folder| path::below(folder, path).is_some_and(|rest| !rest.is_empty()));
        if path.starts_with(UNKNOWN) {
            Zone::Unknown
        } else if path.starts_with(SOME_NAME) {
            Zone::Elsewhere
        } else if self.scratch.iter().any(|folder| is_in(folder)) {
            Zone::Temporary
        // An agent that was started in the home folder has not made all of it a project.
        } else if is_in(&self.project) && path::below(&self.project, &self.home).is_none() {
            Zone::Project
        } else if is_in(&self.home) && self.home != "/" {
            Zone::Home
        } else if is_in(&self.project) && is_temporary(&self.project) {
            Zone::Project
        } else if is_temporary(path) {
            Zone::Temporary
        } else {
            Zone::System
        }
    }

    /// The pattern that covers `path`. The names of the project's own folder and those above it do not count.
    pub fn find<'a>(&self, list: &PathList<'a>, path: &str) -> Option<&'a str> {
        let base = [&self.project, &self.home].into_iter().find(|base| path::below(base, path).is_some());
        list.find_below(base.map_or("", |base| base.trim_end_matches('/')), path)
    }

    /// A path from the config, which may start at `~` or at the project.
    pub fn resolve(&self, written: &str) -> String {
        path::resolve(&self.project, &path::expand_home(written, &self.home))
    }

    /// The path with `~` for the home folder.
    pub fn abbreviate(&self, path: &str) -> String {
        match path::below(&self.home, path) {
            Some("") => "~".into(),
            Some(rest) if self.home != "/" => ["~/", rest].concat(),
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
            let places = Places { home: "/tmp/job/home".into(), project: project.into(), scratch: Vec::new() };
            ["/tmp/job/src", "/tmp/job/home/notes", "/tmp/other"].map(|path| places.zone(path))
        };
        assert_eq!(zones("/tmp/job"), [Zone::Project, Zone::Home, Zone::Temporary]);
        assert_eq!(zones("/"), [Zone::Temporary, Zone::Home, Zone::Temporary]);
    }
}
