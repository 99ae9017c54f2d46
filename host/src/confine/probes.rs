//! What every run of some common tool reaches for, and does well without. Refusing these is no news to the user.

use std::path::Path;

use super::{Lack, Policy};

/// Name services that the C library asks before it reads its own files.
const NAME_SERVICES: [&str; 5] =
    ["/run/nscd", "/var/run/nscd", "/run/systemd/userdb", "/run/systemd/resolve", "/var/lib/sss"];

/// Logins that package managers and HTTP clients load as they start. They matter only with the network.
const LOGINS: [&str; 3] = [".npmrc", ".netrc", ".pypirc"];

/// Where tools keep notes that they can do without, in the home folder.
const NOTES: [&str; 5] = [".config/go/telemetry", ".config/configstore", ".local/share/uv", ".pyenv/shims", ".rustup"];

/// `program` gives the file name of the program that was refused.
pub fn is_probe(lack: &Lack, policy: &Policy, program: impl Fn() -> String) -> bool {
    let is_named = |path: &Path, names: &[&str]| names.iter().any(|name| path.ends_with(name));
    match lack {
        Lack::Socket(path) => NAME_SERVICES.iter().any(|service| path.starts_with(service)),
        Lack::Secret(path) if is_named(path, &LOGINS) => !policy.network && !is_reader(&program()),
        // Bun loads these for every script, whether or not the script wants them.
        Lack::Secret(path) => {
            path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b".env")) && program() == "bun"
        }
        Lack::Write { path, .. } | Lack::Protected(path) => {
            path.iter().any(|name| name == "__pycache__")
                || path.starts_with("/proc")
                || NOTES.iter().any(|notes| path.starts_with(policy.home.join(notes)))
        }
        // Tools look for their settings and their project in each folder above, and Python lists its working folder.
        Lack::Read(path) => {
            path.is_dir() && policy.root.starts_with(path) && program() != "git" && !is_reader(&program())
        }
        _ => false,
    }
}

/// Whether a program opens only what it was told to.
fn is_reader(program: &str) -> bool {
    let clients = ["node", "bun", "deno", "python", "uv", "curl", "git", "pnpm", "ruff", "cargo", "go"];
    !clients.iter().any(|client| program.starts_with(client))
}
