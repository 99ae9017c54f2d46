//! hookcell as package managers lay it out.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use super::{HOOKCELL, World};

impl World {
    /// Puts the binary at `path`.
    pub fn place_binary(&self, path: &str) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::hard_link(HOOKCELL, &path).unwrap();
        path
    }

    /// Makes a link, in place of any that is there. [`World::expand`] applies to `target`.
    pub fn link(&self, link: &str, target: &str) -> PathBuf {
        let link = self.path(link);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        let _ = fs::remove_file(&link);
        symlink(self.expand(target), &link).unwrap();
        link
    }

    /// Installs a version as Homebrew does, removes any other, and returns the link that users start.
    pub fn brew(&self, version: &str) -> PathBuf {
        let _ = fs::remove_dir_all(self.path("~/brew/Cellar"));
        self.write("~/brew/.git/HEAD", "");
        self.place_binary(&format!("~/brew/Cellar/hookcell/{version}/bin/hookcell"));
        self.link("~/brew/bin/hookcell", &format!("../Cellar/hookcell/{version}/bin/hookcell"))
    }

    pub fn move_home(&mut self, name: &str) {
        let home = self.home.with_file_name(name);
        fs::rename(&self.home, &home).unwrap();
        (self.project, self.home) = (home.join("project"), home);
    }
}
