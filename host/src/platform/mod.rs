//! This process and its signals, and what differs between Linux and macOS.

pub mod absence;
pub mod account;
pub mod audit;
pub mod keeper;
pub mod last_resort;
mod memory;
pub mod notifier;
pub mod orphans;
pub mod peek;
mod process;
pub mod start;

use std::os::fd::OwnedFd;
use std::path::Path;

pub use self::memory::prefer_huge_pages;
pub use self::process::{
    Killed, become_program, installed_path, limit_this_process, parent_process, start_apart, this_program,
};

/// Where the managed `hookcell.toml` lies. No variable moves it.
pub const MANAGED_FOLDER: &str = "/etc/hookcell";

/// Folders whose files are views of the kernel. One of them holds this process's environment.
pub const KERNEL_FOLDERS: [&str; 3] = ["/proc", "/sys", "/dev"];

/// What holds on this system, of a value for Linux and one for macOS.
pub const fn linux_or_macos<T: Copy>(linux: T, macos: T) -> T {
    if cfg!(target_os = "macos") { macos } else { linux }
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

/// Must come before any HTTP client is built.
#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but the other provider is a large C library")]
pub fn prepare_network() {
    // A second install fails, and changes nothing.
    let _ = rustls::crypto::ring::default_provider().install_default();
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    look_names_up_without_modules();
}

/// A static glibc still loads the modules that `/etc/nsswitch.conf` names, and crashes in those of another version.
#[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
fn look_names_up_without_modules() {
    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const libc::c_char, services: *const libc::c_char) -> libc::c_int;
    }
    static CONFIGURED: std::sync::Once = std::sync::Once::new();
    // SAFETY: both are C strings, and no lookup has begun.
    CONFIGURED.call_once(|| _ = unsafe { __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr()) });
}
