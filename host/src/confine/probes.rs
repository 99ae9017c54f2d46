//! What every run of some common tool reaches for, and does well without. Refusing these is no news to the user.

use std::path::Path;

use super::{Confinement, Lack, Observed};

/// Name services that the C library asks before it reads its own files.
const NAME_SERVICES: [&str; 5] =
    ["/run/nscd", "/var/run/nscd", "/run/systemd/userdb", "/run/systemd/resolve", "/var/lib/sss"];

/// Logins that package managers and HTTP clients load as they start. They matter only with the network.
const LOGINS: [&str; 2] = [".npmrc", ".netrc"];
const CLIENTS: [&str; 8] = ["node", "bun", "deno", "pnpm", "uv", "curl", "git", "go"];

/// Where tools count their own use and note their newest version, in the home folder.
const NOTES: [&str; 2] = [".config/go/telemetry", ".config/configstore"];

/// `program` gives the file name of the program that was refused.
pub fn is_probe(lack: &Lack, policy: &Confinement, program: impl Fn() -> String) -> bool {
    match lack {
        Lack::Socket(path) => NAME_SERVICES.iter().any(|service| path.starts_with(service)),
        Lack::Secret(path) => {
            LOGINS.iter().any(|login| path.ends_with(login)) && !policy.network && CLIENTS.contains(&&*program())
        }
        Lack::Write { path, .. } | Lack::Protected(path) => {
            path.iter().any(|name| name == "__pycache__")
                || path.starts_with("/proc")
                || NOTES.iter().any(|notes| path.starts_with(policy.home.join(notes)))
        }
        // Python lists its working folder before each import.
        Lack::Read(path) => *path == policy.root && program().starts_with("python"),
        _ => false,
    }
}

/// Whether a secret is being loaded into the environment, as Bun does for every script and `dotenv` for many.
pub fn is_dotenv_load(path: &Path, record: &Observed, program: &str) -> bool {
    let is_dotenv_file = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".env"));
    let has_library = || record.scripts.iter().any(|script| script.iter().any(|name| name == "dotenv"));
    let is_loader = program == "bun" || (program == "node" || program.starts_with("python")) && has_library();
    is_dotenv_file && is_loader && !record.emptied.contains(path)
}
