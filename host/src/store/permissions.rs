//! Who may read, change or run a file.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rustix::fs::{Access, Mode};

/// Fails unless only root can change this file or folder, since every user obeys it.
pub fn ensure_roots(path: &Path) -> Result<()> {
    let metadata = fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (root, roots_group) = if (metadata.uid(), metadata.gid()) == (0, 0) { (0, 0) } else { root_as_shown() };
    let others_write = if [0, roots_group].contains(&metadata.gid()) { 0o002 } else { 0o022 };
    ensure!(
        [0, root].contains(&metadata.uid()) && metadata.mode() & others_write == 0,
        "{0} can be changed by others than root, so it is not used; as root, run: chown root {0} && chmod go-w {0}",
        path.display()
    );
    Ok(())
}

/// The ids that the machine's root has here. The kernel gives `/proc` to root, so they are 0 outside a user namespace.
/// A namespace shows all whom it does not map under one id, and so cannot tell root from them.
fn root_as_shown() -> (u32, u32) {
    fs::metadata("/proc").map_or((0, 0), |proc| (proc.uid(), proc.gid()))
}

/// Whether `path` belongs to root, or to the owner of `other`.
pub fn is_owned_by_root_or_like(path: &Path, other: &Path) -> bool {
    let owner = |path| fs::metadata(path).ok().map(|metadata| metadata.uid());
    owner(path).is_some_and(|uid| uid == 0 || Some(uid) == owner(other))
}

/// Whether root owns the file, and neither its group nor others can write it.
pub fn only_root_can_write(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.uid() == 0 && metadata.mode() & 0o022 == 0)
}

pub fn anyone_can_write(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.mode() & 0o002 != 0)
}

/// Whether `path` exists, and only its owner or group can read it.
pub fn others_cannot_read(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.mode() & 0o004 == 0)
}

/// Whether `path` exists, and only its owner or group can run or enter it.
pub fn others_cannot_execute(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.mode() & 0o001 == 0)
}

/// Whether this process may run or enter `path`.
pub fn may_execute(path: &Path) -> bool {
    rustix::fs::access(path, Access::EXEC_OK).is_ok()
}

/// Makes a folder that every user can read, whatever the umask.
pub fn make_public_folder(path: &Path) -> io::Result<()> {
    fs::create_dir(path)?;
    fs::set_permissions(path, Permissions::from_mode(0o755))
}

/// Sets the umask, so that every user can read what this process makes from now on.
pub fn make_new_files_public() {
    rustix::process::umask(Mode::from_raw_mode(0o022));
}
