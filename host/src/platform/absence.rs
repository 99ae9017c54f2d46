use std::path::Path;

/// Whether one system call shows that there is nothing at `path`, and no link on the way to it. `false` shows nothing.
pub fn is_plainly_absent(path: &Path) -> bool {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
        let opened = openat2(CWD, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS);
        matches!(opened, Err(rustix::io::Errno::NOENT))
    }
    #[cfg(not(target_os = "linux"))]
    {
        let _ = path;
        false
    }
}
