//! The tree that a plugin sees, and where each path in it leads.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::io::Errno;

use crate::capability::Call;
use crate::confine::Names;
use crate::model::StateGrant;
use crate::model::paths::{self, Tail};
use crate::store::files::{MAX_LINKS, MAX_PATH_BYTES, make_private_folder, real_path};

/// Every plugin may open it.
pub const NULL_DEVICE: &str = "/dev/null";

/// A granted file or folder, at its real path.
pub struct Mount {
    pub path: PathBuf,
    pub writable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    Granted,
    /// In `/state` or `/tmp`.
    Private,
    /// A folder on the way to a place that the plugin knows of. It exists, and that is all.
    Above,
    Outside,
}

/// A resolved path.
pub struct Location {
    pub path: PathBuf,
    pub zone: Zone,
    /// Where it is on disk, if the plugin may know.
    pub host: Option<PathBuf>,
    /// What it was called before each link that led here.
    pub other_names: Vec<PathBuf>,
    pub tail: Tail,
}

impl Location {
    pub fn names(&self) -> Names<'_> {
        Names { path: &self.path, aliases: &self.other_names }
    }
}

pub struct Layout {
    pub root: PathBuf,
    pub home: PathBuf,
    pub mounts: Vec<Mount>,
    /// Paths that the user chose by name, so that a secret's name in them does not count against them.
    pub vouched: Vec<PathBuf>,
    /// Granted paths that the project has made links to somewhere outside it.
    pub escaping: Vec<PathBuf>,
    /// `/state` and `/tmp`, with the folders behind them.
    pub private: Vec<(&'static Path, PathBuf)>,
    cwd: PathBuf,
    /// The links that the plugin's own facts go through. No other is followed outside a grant: even looking at a
    /// path can leak its text, to an automounter for one.
    aliases: Vec<(PathBuf, PathBuf)>,
}

impl Layout {
    pub fn new(call: &Call) -> Self {
        let (environment, grants) = (&call.environment, &call.hook.grants);
        let aliases = [&environment.root, &environment.folders.home, &environment.cwd]
            .map(|path| (paths::normal(path), real_path(path)));
        let [root, home, cwd] = aliases.clone().map(|(_, real)| real);
        let (mounts, vouched, escaping, private) = Default::default();
        let mut layout = Self { root, home, mounts, vouched, escaping, private, cwd, aliases: aliases.into() };
        for (written, writable) in
            grants.read.iter().map(|it| (it, false)).chain(grants.write.iter().map(|it| (it, true)))
        {
            layout.grant(
                &paths::normal(&paths::absolute(written, &environment.root, &environment.folders.home)),
                call,
                writable,
            );
        }
        let transcript = call.granted_transcript().map(PathBuf::from);
        if let Some((folder, name)) = transcript.as_ref().and_then(|path| path.parent().zip(path.file_name())) {
            layout.aliases.push((paths::normal(folder), real_path(folder)));
            layout.mounts.push(Mount { path: real_path(folder).join(name), writable: false });
        }
        if grants.state != StateGrant::None {
            let (id, session) = (call.hook.state_id(), call.event.session_id());
            // If these cannot be made, each use of them fails with the cause.
            let _ = environment.state.open_session(&session);
            for (seen, folder) in
                [("/state", environment.state.lasting(&id)), ("/tmp", environment.state.for_session(&session, &id))]
            {
                let _ = make_private_folder(&folder);
                layout.private.push((Path::new(seen), real_path(&folder)));
            }
        }
        layout
    }

    fn grant(&mut self, written: &Path, call: &Call, writable: bool) {
        let real = real_path(written);
        // The project, and not the user, decides where its links lead. If it is the home folder, they are the same.
        let in_project = written.strip_prefix(&call.environment.root).or_else(|_| written.strip_prefix(&self.root));
        match in_project.ok().filter(|_| !self.home.starts_with(&self.root)).map(|inside| self.root.join(inside)) {
            Some(named) if !real.starts_with(&self.root) => return self.escaping.push(named),
            Some(named) => {
                self.vouched.extend([self.root.clone(), named.clone()]);
                self.aliases.push((named, real.clone()));
            }
            None => {
                self.vouched.extend([written.into(), real.clone()]);
                self.aliases.push((written.into(), real.clone()));
            }
        }
        self.mounts.push(Mount { path: real, writable });
    }

    pub fn resolve_from_cwd(&self, path: &str) -> io::Result<Location> {
        self.resolve(&self.cwd, path, true)
    }

    /// The folder where a path that arrives at the preopened root starts.
    ///
    /// C libraries give `/a` and `a` both as `a`. So a path is absolute if that reaches something the plugin knows
    /// of, or if only the root has its first name; otherwise it starts at the event's `cwd`.
    pub fn start_of(&self, path: &str) -> &Path {
        let top = Path::new("/");
        let Some(first) = path.split('/').next().filter(|first| !matches!(*first, "." | "..")) else {
            return &self.cwd;
        };
        let absolute = paths::normal(&top.join(path));
        let is_known = self.zone(&absolute).0 != Zone::Outside && !self.mounts.iter().any(|mount| mount.path == top)
            || self.aliases.iter().any(|(alias, _)| alias != top && absolute.starts_with(alias))
            || absolute == Path::new(NULL_DEVICE);
        let in_cwd = self.cwd.join(first);
        let is_in_cwd = || self.zone(&in_cwd).0 != Zone::Outside && in_cwd.symlink_metadata().is_ok();
        let is_in_top = || matches!(first, "" | "state") || top.join(first).symlink_metadata().is_ok();
        if is_known || !is_in_cwd() && is_in_top() { top } else { &self.cwd }
    }

    /// Walks `path` one name at a time, following the links that lie inside a grant.
    pub fn resolve(&self, start: &Path, path: impl AsRef<Path>, follow_last: bool) -> io::Result<Location> {
        if start.as_os_str().len() + path.as_ref().as_os_str().len() > MAX_PATH_BYTES {
            return Err(Errno::NAMETOOLONG.into());
        }
        let (mut current, mut pending) = (start.to_path_buf(), names_last_first(path.as_ref()));
        let (mut other_names, mut tail) = (Vec::new(), Tail::Name);
        while let Some(name) = pending.pop() {
            tail = match name.to_str() {
                Some("") => Tail::Slash,
                Some("." | "..") => Tail::Dots,
                _ => Tail::Name,
            };
            if tail == Tail::Name {
                current.push(name);
            } else if name == ".." {
                self.check_folder(&current)?;
                current.pop();
            } else if let Err(error) = self.check_folder(&current)
                // One that is missing may be about to be made.
                && error.kind() != io::ErrorKind::NotFound
            {
                return Err(error);
            }
            let Some(target) = self.link_at(&current).filter(|_| follow_last || !pending.is_empty()) else { continue };
            if other_names.len() == MAX_LINKS {
                return Err(Errno::LOOP.into());
            }
            other_names.push(paths::normal(&current.join(pending.iter().rev().collect::<PathBuf>())));
            current.pop();
            pending.extend(names_last_first(&target));
        }
        let (zone, host) = self.zone(&current);
        Ok(Location { path: current, zone, host, other_names, tail })
    }

    /// Outside the grants nothing is looked at, so anything passes for a folder.
    fn check_folder(&self, path: &Path) -> io::Result<()> {
        match self.zone(path).1 {
            Some(host) if !host.symlink_metadata()?.is_dir() => Err(Errno::NOTDIR.into()),
            _ => Ok(()),
        }
    }

    fn link_at(&self, path: &Path) -> Option<PathBuf> {
        match self.zone(path).0 {
            Zone::Granted => path.read_link().ok(),
            _ => self.aliases.iter().find(|(alias, real)| alias == path && real != path).map(|(_, real)| real.clone()),
        }
    }

    fn zone(&self, path: &Path) -> (Zone, Option<PathBuf>) {
        if let Some(host) = self.behind_private(path) {
            (Zone::Private, Some(host))
        } else if self.mounts.iter().any(|mount| path.starts_with(&mount.path)) {
            (Zone::Granted, Some(path.into()))
        } else if self.known_places().any(|known| known.starts_with(path)) {
            (Zone::Above, None)
        } else {
            (Zone::Outside, None)
        }
    }

    /// Where a path in `/state` or `/tmp` is on disk.
    fn behind_private(&self, path: &Path) -> Option<PathBuf> {
        let (seen, host) = self.private.iter().find(|(seen, _)| path.starts_with(seen))?;
        // A project may lie in the real /tmp, and then shows through the private one.
        let shows_through = |known: &PathBuf| path.starts_with(known) || known.starts_with(path) && path != *seen;
        let is_real = self.known_places().filter(|known| known.starts_with(seen) && known != seen).any(shows_through)
            || self.mounts.iter().any(|mount| mount.path == *seen);
        if is_real { None } else { Some(host.join(path.strip_prefix(seen).ok()?).components().collect()) }
    }

    /// The paths that the plugin has been granted or told of.
    fn known_places(&self) -> impl Iterator<Item = &PathBuf> {
        self.mounts.iter().map(|mount| &mount.path).chain(self.aliases.iter().flat_map(|(alias, real)| [alias, real]))
    }
}

/// Unlike `Path::iter`, this keeps a `.`, and gives an empty name for a closing slash.
fn names_last_first(path: &Path) -> Vec<OsString> {
    let names = path.as_os_str().as_bytes().rsplit(|&byte| byte == b'/').map(|name| OsStr::from_bytes(name).into());
    let mut names: Vec<OsString> = names.collect();
    if let Some(first) = names.last_mut().filter(|_| path.has_root()) {
        *first = "/".into();
    }
    names
}
