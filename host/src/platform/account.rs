//! The user's home folder.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::{env, fs};

/// `HOME`, or else what the user's account says.
pub fn home_folder() -> Option<PathBuf> {
    if let Some(home) = env::var_os("HOME").filter(|home| !home.is_empty()) {
        return Some(home.into());
    }
    // To look an account up, a static glibc loads the system's NSS libraries, and crashes in them.
    if cfg!(all(target_os = "linux", target_feature = "crt-static")) { home_in_passwd() } else { env::home_dir() }
}

fn home_in_passwd() -> Option<PathBuf> {
    let uid = rustix::process::getuid().as_raw().to_string();
    for line in fs::read("/etc/passwd").ok()?.split(|&byte| byte == b'\n') {
        let fields: Vec<_> = line.split(|&byte| byte == b':').collect();
        if let [name, _, id, _, _, home, ..] = fields[..]
            && id == uid.as_bytes()
            && !name.starts_with(b"#")
        {
            return Some(OsStr::from_bytes(home).into());
        }
    }
    None
}
