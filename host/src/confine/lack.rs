//! What a program was refused, and the line of config that answers it.

use std::path::{Path, PathBuf};

use super::Confinement;
use crate::model::{Hook, Layer, Name, Refusal, Refused, Remedy, Subject, paths, text};

/// Something that exists, and that a program reached for in vain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lack {
    Read(PathBuf),
    Secret(PathBuf),
    HardLink(PathBuf),
    /// `grant` is the narrowest path under which this write, and others like it, would work.
    Write {
        path: PathBuf,
        grant: PathBuf,
    },
    Protected(PathBuf),
    /// What it did, to follow "may not use".
    Network(String),
    /// A path, or `@` and an abstract name.
    Socket(PathBuf),
    Variable(String),
    EnvFile,
    /// It left a process running.
    Detach,
    /// What only an unconfined program can do, to follow "may not use".
    Forbidden(String),
}

impl Lack {
    pub fn refusal(&self, hook: &Hook, policy: &Confinement) -> Refusal {
        let line = self.line(hook, policy);
        let remedy =
            if self.is_grantable(hook) { Remedy::exact_grant(hook, &line) } else { Remedy::acceptance(hook, &line) };
        let (access, subject): (_, Subject) = match self {
            Self::Read(path) | Self::Secret(path) | Self::HardLink(path) => (Refused::Read, path.as_path().into()),
            Self::Write { path, .. } | Self::Protected(path) => (Refused::Write, path.as_path().into()),
            Self::Network(what) => (Refused::Network, what.as_str().into()),
            Self::Socket(path) => (Refused::Socket, path.as_path().into()),
            Self::Variable(name) => (Refused::Env, format!("${name}").into()),
            Self::EnvFile => (Refused::Write, "$CLAUDE_ENV_FILE".into()),
            Self::Detach => (Refused::Detach, "a process running".into()),
            Self::Forbidden(what) => (Refused::Unsupported, what.as_str().into()),
        };
        Refusal { access, subject, cause: self.cause(hook).map(String::from), remedy: Some(remedy) }
    }

    /// Its line in a `grant` or `refuse` table.
    fn line(&self, hook: &Hook, policy: &Confinement) -> String {
        let written = |path: &Path| text::quoted(&paths::written(path, &policy.root, &policy.home));
        let is_for_all_projects = hook.layer != Layer::Project && !hook.name.starts_with("project.");
        match self {
            // A path from the root would open that secret in every project.
            Self::Secret(path) if is_for_all_projects => {
                format!("read = [{}]", text::quoted(&paths::written_from_home(path, &policy.home)))
            }
            Self::Read(path) | Self::Secret(path) | Self::HardLink(path) => format!("read = [{}]", written(path)),
            Self::Write { grant: path, .. } | Self::Protected(path) => format!("write = [{}]", written(path)),
            Self::Network(_) => "network = true".into(),
            Self::Socket(path) => {
                let name = Name::from_lossy(&path.file_name().unwrap_or_default().to_string_lossy());
                format!("socket.{} = {}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "-"), written(path))
            }
            Self::Variable(name) => format!("env = [{}]", text::quoted(name)),
            Self::EnvFile => "env-file = true".into(),
            Self::Detach => "detach = true".into(),
            Self::Forbidden(_) => "unconfined = true".into(),
        }
    }

    fn is_grantable(&self, hook: &Hook) -> bool {
        match self {
            Self::Protected(_) | Self::Forbidden(_) => false,
            Self::Detach => hook.is_adopted(),
            _ => true,
        }
    }

    fn cause(&self, hook: &Hook) -> Option<&'static str> {
        match self {
            Self::Secret(_) => Some("it is withheld as a secret"),
            Self::HardLink(_) => Some("it is a hard link, whose other name may be a secret's"),
            Self::Variable(_) => Some("it is withheld as a credential"),
            Self::Protected(_) => Some("it is protected, and no grant reaches it"),
            Self::Detach if !hook.is_adopted() => Some("it was ended, so wait for it and set `background = true`"),
            Self::Forbidden(_) => Some("no confined program can"),
            _ => None,
        }
    }
}
