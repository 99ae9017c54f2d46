//! What a program was refused, and the line of config that answers it.

use std::path::{Path, PathBuf};

use super::Policy;
use crate::model::{Hook, Layer, Name, Refusal, Refused, Wanted, paths, text};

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
    pub fn refusal(&self, hook: &Hook, policy: &Policy) -> Refusal {
        let shown = |path: &Path| path.to_string_lossy().into_owned();
        // A hook that runs in every project gets the secret of this one only.
        let is_for_all_projects = hook.layer != Layer::Project && !hook.name.starts_with("project.");
        let root =
            if matches!(self, Self::Secret(_)) && is_for_all_projects { Path::new("none") } else { &policy.root };
        let written = |path: &Path| text::quoted(&paths::written(path, root, &policy.home));
        let listed = |key: &str, path: &Path| format!("{key} = [{}]", written(path));
        let (access, target, line) = match self {
            Self::Read(path) | Self::Secret(path) | Self::HardLink(path) => {
                (Refused::Read, shown(path), listed("read", path))
            }
            Self::Write { path, grant } => (Refused::Write, shown(path), listed("write", grant)),
            Self::Protected(path) => (Refused::Write, shown(path), listed("write", path)),
            Self::Network(what) => (Refused::Network, what.clone(), "network = true".into()),
            Self::Socket(path) => {
                let name = Name::from_lossy(&shown(path.file_name().unwrap_or_default().as_ref()));
                let key: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
                (Refused::Socket, shown(path), format!("socket.{key} = {}", written(path)))
            }
            Self::Variable(name) => (Refused::Env, format!("${name}"), format!("env = [{}]", text::quoted(name))),
            Self::EnvFile => (Refused::Write, "$CLAUDE_ENV_FILE".into(), "env-file = true".into()),
            Self::Detach => (Refused::Detach, "a process running".into(), "detach = true".into()),
            Self::Forbidden(what) => (Refused::Unsupported, what.clone(), "unconfined = true".into()),
        };
        let (cause, is_grantable) = match self {
            Self::Secret(_) => ("it is withheld as a secret; ", true),
            Self::HardLink(_) => ("it is a hard link, whose other name may be a secret's; ", true),
            Self::Variable(_) => ("it is withheld as a credential; ", true),
            Self::Protected(_) => ("it is protected, and no grant reaches it; ", false),
            Self::Detach if !hook.is_adopted() => ("it was ended, so wait for it and set `background = true`; ", false),
            Self::Forbidden(_) => ("no confined program can; ", false),
            _ => ("", true),
        };
        let way_out = match is_grantable {
            true => hook.remedy_by_allow(&line),
            false => format!("`hookcell allow {} --refuse` accepts that, and `--unconfined` frees the hook", hook.name),
        };
        Refusal { access, target, remedy: format!("{cause}{way_out}"), wanted: Some(Wanted { line, is_grantable }) }
    }
}
