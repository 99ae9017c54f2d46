//! Everything that depends on the operating system, and all signal handling.

pub mod audit;
pub mod keeper;
pub mod last_resort;
mod memory;
pub mod notifier;
pub mod orphans;
pub mod peek;
pub mod start;

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, io};

use rustix::process::{Resource, Rlimit, setrlimit};

pub use self::memory::{peak_memory, prefer_huge_pages};

/// Where the managed `hookcell.toml` lies. No variable moves it.
pub const MANAGED_FOLDER: &str = "/etc/hookcell";

/// Folders whose files are views of the kernel. One of them holds this process's environment.
pub const KERNEL_FOLDERS: [&str; 3] = ["/proc", "/sys", "/dev"];

/// What holds on this system, of a value for Linux and one for macOS.
pub const fn linux_or_macos<T: Copy>(linux: T, macos: T) -> T {
    if cfg!(target_os = "macos") { macos } else { linux }
}

/// Runs this very program again, on Linux even if an upgrade has replaced its file.
pub fn this_program() -> io::Result<Command> {
    let running = PathBuf::from("/proc/self/exe");
    Ok(Command::new(if running.exists() { running } else { env::current_exe()? }))
}

/// Opens a folder in one system call, where the kernel can refuse every link on the way. `None` gives no cause.
pub fn open_folder_without_links(path: &Path) -> Option<OwnedFd> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
        let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
        openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS).ok()
    }
    #[cfg(not(target_os = "linux"))]
    {
        let _ = path;
        None
    }
}

/// Where this program is installed. Linux marks the name once an upgrade has put another file there.
pub fn installed_path() -> io::Result<PathBuf> {
    let path = env::current_exe()?;
    Ok(path.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map_or_else(|| path.clone(), PathBuf::from))
}

/// Makes the kernel end this process when it takes more time or memory, whether or not its parent is still there.
pub fn limit_this_process(time: Duration, memory_bytes: u64) {
    last_resort::set_alarm(time);
    for (resource, limit) in [(Resource::Data, memory_bytes), (Resource::Core, 0)] {
        // This fails only where the limit in force is lower already.
        let _ = setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) });
    }
}

/// Must come before any HTTP client is built.
#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but the other provider is a large C library")]
pub fn enable_tls() {
    // A second install fails, and changes nothing.
    let _ = rustls::crypto::ring::default_provider().install_default();
}
