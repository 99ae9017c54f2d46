//! Which variables a native hook does without, and whether its code asks for one.
//!
//! The kernel does not show a read of a variable, so the hook's own scripts are searched for the name.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::lack::Lack;
use super::policy::Confinement;
use super::record::Observed;
use super::{own_data, places};
use crate::model::{Hook, sensitive};
use crate::store::files;

/// The endings of the words that mark a name as a credential's.
const ENDINGS: [&str; 11] = [
    "KEY",
    "KEYS",
    "TOKEN",
    "SECRET",
    "SECRETS",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "CREDENTIAL",
    "CREDENTIALS",
    "COOKIE",
];
/// Words that do so only when whole, since they end many others.
const WORDS: [&str; 8] = ["PASS", "PWD", "PAT", "AUTH", "DSN", "WEBHOOK", "HEADERS", "JWT"];
/// Names that only look so.
const HARMLESS: [&str; 2] = ["GIT_CONFIG_KEY_", "STARSHIP_SESSION_KEY"];

/// What keeps tools from looking for a newer version of themselves. Without the network each look would be a refusal.
const NO_UPDATE_CHECKS: [(&str, &str); 4] = [
    ("npm_config_update_notifier", "false"),
    ("NO_UPDATE_NOTIFIER", "1"),
    ("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
    ("CHECKPOINT_DISABLE", "1"),
];

const SCRIPT_EXTENSIONS: [&str; 12] = ["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "mts", "rb", "pl", "php"];
const MAX_SCRIPT_BYTES: u64 = 8 << 20;
/// What stands before a name where a shell, Python, JavaScript, Ruby, Perl or jq reads the variable.
const READERS: [&str; 14] = [
    "$",
    "${",
    "${!",
    "env.",
    "ENV.",
    "env[",
    "ENV[",
    "ENV{",
    "environ[",
    "environ.get(",
    "env.get(",
    "getenv(",
    "ENV.fetch(",
    "printenv",
];

/// This process's environment, split by what a hook may see.
pub struct Variables {
    pub given: Vec<(OsString, OsString)>,
    withheld: Vec<String>,
}

impl Variables {
    pub fn of(hook: &Hook) -> Self {
        let mut variables = Self { given: Vec::new(), withheld: Vec::new() };
        if !hook.grants.network && !hook.grants.unconfined {
            // These come first, so that the user's own values replace them.
            variables.given.extend(NO_UPDATE_CHECKS.map(|(name, value)| (name.into(), value.into())));
        }
        for (name, value) in env::vars_os() {
            let text = name.to_string_lossy().into_owned();
            let is_granted = hook.grants.unconfined || hook.grants.env.contains(&text);
            if hook.refused.env.contains(&text) {
                continue;
            }
            if is_granted || !looks_like_credential(&text, &value.to_string_lossy()) {
                variables.given.push((name, value));
            } else {
                variables.withheld.push(text);
            }
        }
        variables
    }

    /// The withheld variables and `.env` files that the `command`, or a script that it has opened, goes by.
    pub fn lacks(&self, command: &str, record: &Observed, policy: &Confinement) -> Vec<Lack> {
        if self.withheld.is_empty() && record.emptied.is_empty() {
            return Vec::new();
        }
        let scripts = record.scripts.iter().map(|path| source_of(path)).filter(|path| !is_library(path, policy));
        let (own, others): (Vec<_>, Vec<_>) = scripts.partition(|path| is_own_script(path, command, policy));
        let texts: Vec<String> = own.iter().filter_map(|path| text_of(path)).chain([command.into()]).collect();
        let is_read = |name: &str| texts.iter().any(|text| reads_variable(text, name));

        // Only a hook that loads the file by itself, and then asks for nothing in it, is known to do without.
        let is_loaded_alone = || {
            let mentions = |word| texts.iter().any(|text| text.contains(word));
            (mentions("dotenv") || mentions("bun"))
                && !["dotenv_values", ".parsed", "dotenv.parse"].into_iter().any(mentions)
                && !others.iter().any(|path| path.starts_with(&policy.root))
        };
        let is_missed = |file: &&PathBuf| {
            let lines = text_of(file).unwrap_or_default();
            let mut names =
                lines.lines().filter_map(|line| Some(line.split_once('=')?.0.trim_start_matches("export ").trim()));
            !is_loaded_alone() || names.any(|name| !name.is_empty() && is_read(name))
        };
        let variables = self.withheld.iter().filter(|name| is_read(name)).cloned().map(Lack::Variable);
        variables.chain(record.emptied.iter().filter(is_missed).cloned().map(Lack::Secret)).collect()
    }
}

fn text_of(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&files::read(path, MAX_SCRIPT_BYTES).ok()?).into())
}

pub fn is_credential_name(name: &str) -> bool {
    name != "PWD" && name.split('_').any(is_mark) && !HARMLESS.iter().any(|harmless| name.starts_with(harmless))
}

fn is_mark(word: &str) -> bool {
    let word = word.to_uppercase();
    WORDS.contains(&&*word) || ENDINGS.iter().any(|ending| word.ends_with(ending))
}

fn looks_like_credential(name: &str, value: &str) -> bool {
    let is_switch = || ["", "0", "1", "true", "false", "yes", "no", "on", "off"].contains(&&*value.to_lowercase());
    // A name such as `TOKEN_LIMIT` or `KEY_FILE` is about a credential, and holds none.
    let is_about_one = || {
        let is_setting =
            value.len() < 8 && value.parse::<f64>().is_ok() || value.starts_with('/') && Path::new(value).exists();
        is_setting && !name.rsplit('_').next().is_some_and(is_mark)
    };
    is_credential_name(name) && !is_switch() && !is_about_one() || sensitive::find_credential(value).is_some()
}

/// Whether a file that a program has opened may be code, and so is worth remembering.
pub(super) fn may_be_script(path: &Path, mode: u32) -> bool {
    let has_extension = |it: &std::ffi::OsStr| it == "pyc" || SCRIPT_EXTENSIONS.iter().any(|known| it == *known);
    path.extension().map_or(mode & 0o111 != 0, has_extension) && !places::SYSTEM.iter().any(|it| path.starts_with(it))
}

/// Python opens only the compiled copy of a module that has one.
fn source_of(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match path.parent().filter(|folder| folder.ends_with("__pycache__")) {
        Some(folder) => folder.with_file_name(format!("{}.py", name.split('.').next().unwrap_or_default())),
        None => path.into(),
    }
}

fn is_library(path: &Path, policy: &Confinement) -> bool {
    path.strip_prefix(&policy.root).unwrap_or(path).iter().any(|name| name == "node_modules" || name == "site-packages")
}

/// A hook also opens the project's own code, to check or to test it.
fn is_own_script(path: &Path, command: &str, policy: &Confinement) -> bool {
    let is_named = path.file_name().is_some_and(|name| command.contains(&*name.to_string_lossy()));
    let is_among_hooks = match path.strip_prefix(&policy.root) {
        Ok(inside) => {
            own_data::AGENT_FOLDERS.iter().any(|it| inside.starts_with(it)) && !inside.starts_with(".claude/worktrees")
        }
        Err(_) => path.iter().any(|name| name == "hooks" || own_data::AGENT_FOLDERS.iter().any(|it| name == *it)),
    };
    is_named || is_among_hooks
}

fn reads_variable(text: &str, name: &str) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(name).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        let line_start = before.rsplit('\n').next().unwrap_or_default().trim_start();
        if before.ends_with(is_in_name) || after.starts_with(is_in_name) || line_start.starts_with('#') {
            return false;
        }
        let (before, after) = (before.trim_end_matches(['"', '\'', ' ']), after.trim_start_matches(['"', '\'', ' ']));
        let is_unpacked = after.split_once('}').is_some_and(|(names, rest)| {
            !names.contains(['{', ';']) && rest.trim_start_matches([' ', '=']).starts_with("process.env")
        });
        READERS.iter().any(|reader| before.ends_with(reader))
            || after.starts_with("in os.environ")
            || after.starts_with("in process.env")
            || is_unpacked
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_told_by_name_or_by_value() {
        for (name, value) in [
            ("ANTHROPIC_API_KEY", "dummy"),
            ("PGPASSWORD", "1234"),
            ("AWS_ACCESS_KEY_ID", "abc"),
            ("SLACK_WEBHOOK_URL", "https://example.com/a"),
            ("npm_config__authToken", "abc"),
            ("DATABASE_URL", "postgres://app:s3cretpass9@db.internal/app"),
        ] {
            assert!(looks_like_credential(name, value), "{name}");
        }
        for (name, value) in [
            ("PWD", "/a"),
            ("OLDPWD", "/a"),
            ("GIT_AUTHOR_NAME", "Test"),
            ("GIT_CONFIG_KEY_0", "user.name"),
            ("MAX_THINKING_TOKENS", "8000"),
            ("TOKEN_LIMIT", "8000"),
            ("BYPASS", "guard"),
            ("ALLOW_SECRETS", "true"),
            ("SSH_AUTH_SOCK", "/"),
            ("PROTECTED_BRANCHES", "main"),
        ] {
            assert!(!looks_like_credential(name, value), "{name}");
        }
    }

    #[test]
    fn a_read_is_told_from_a_mention() {
        for text in [
            r#"[ -z "$A_KEY" ]"#,
            "${A_KEY:-}",
            "os.environ.get('A_KEY')",
            r#""A_KEY" in os.environ"#,
            "process.env.A_KEY",
            "const { B, A_KEY, C } = process.env;",
        ] {
            assert!(reads_variable(text, "A_KEY"), "{text}");
        }
        for text in ["grep A_KEY= file", "$A_KEYS", "$MY_A_KEY", "# uses $A_KEY", r#"names = ["A_KEY"]"#] {
            assert!(!reads_variable(text, "A_KEY"), "{text}");
        }
    }
}
