//! Which variables a plugin may set for a program. None may change what the program loads or runs.

use crate::capability::{Error, HostState, env};
use crate::model::Refused;

/// A variable's name, and its new value or `None` to unset it.
pub type VariableChange = (String, Option<String>);

/// These change only how a program talks, or what it leaves undone. Any plugin may set them to a plain word.
const HARMLESS: &str = "CI CLICOLOR CLICOLOR_FORCE COLUMNS FORCE_COLOR GIT_NO_LAZY_FETCH GIT_OPTIONAL_LOCKS \
    GIT_TERMINAL_PROMPT LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_NUMERIC LC_TIME LINES NODE_NO_WARNINGS \
    NO_COLOR PYTHONDONTWRITEBYTECODE PYTHONIOENCODING PYTHONUNBUFFERED PYTHONUTF8 TERM TZ";

/// The variables of loaders, shells, interpreters and git start with one of these.
const LOADER_PREFIXES: &str = "BASH BUN_ BUNDLE_ CARGO_ CGO_ DENO_ DOTNET_ DYLD_ GCONV_ GEM_ GIT_ GLIBC_ GO JAVA_ JDK_ \
    LD_ LESS LUA_ MALLOC_ NODE_ NPM_ OPENSSL_ PERL PHP PIP_ PYTHON RUBY RUST SSH_ SSL_ UV_ XDG_ YARN_";

/// A name with one of these in it may say where code or settings are, or which program to start.
const LOADER_PARTS: &str = "ASKPASS BROWSER CMD COMMAND CONF DIR EDITOR EXEC FILE FLAGS HOME LIB OPT PAGER PATH PLUGIN \
    PREFIX PRELOAD PROXY ROOT SHELL VIRTUAL_ENV VISUAL";

/// Short names that the two lists above cannot hold.
const LOADER_NAMES: &str = "AR CC CXX ENV IFS LD PS4";

impl HostState {
    /// The changes to make to a program's environment, which starts with the granted variables.
    pub(super) fn checked_variables(
        &mut self,
        program: &str,
        wanted: &[VariableChange],
    ) -> Result<Vec<VariableChange>, Error> {
        let call = self.call.clone();
        let seen = env::variables(&call, self.kind);
        let mut changes = Vec::new();
        for (name, value) in wanted {
            let is_granted = call.hook.grants.env.contains(name);
            let is_unchanged = seen.iter().any(|(other, old)| other == name && Some(old) == value.as_ref());
            let is_needless = match value {
                // A script hands on its whole environment, and the program has its own of these.
                Some(_) => is_unchanged && (is_granted || name == "PWD"),
                None => !is_granted || name == "PATH" || name == "HOME",
            };
            if is_needless {
                continue;
            }
            let is_in_vars = call.hook.vars.contains_key(name);
            let is_our_fact = is_unchanged && !is_in_vars;
            if !is_our_fact && !is_harmless(name, value.as_deref()) {
                let target = format!("`{program}` with ${name} {}", if value.is_some() { "set" } else { "unset" });
                if chooses_code(name) {
                    return Err(self.refuse(Refused::Exec, target, "that could change what the program loads"));
                }
                if !is_granted && !is_in_vars {
                    return Err(self.lacks_grant(Refused::Exec, target, &env::grant_line(name)));
                }
            }
            changes.push((name.clone(), value.clone()));
        }
        Ok(changes)
    }
}

fn is_harmless(name: &str, value: Option<&str>) -> bool {
    // The C library takes a locale or a zone that is a path for the file to load.
    let is_path = |value: &str| value.starts_with(['/', '.', ':']) || value.contains("..") || value.contains(":/");
    HARMLESS.split_whitespace().any(|harmless| harmless == name) && !value.is_some_and(is_path)
}

fn chooses_code(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    // One of the harmless ones gets here only with a path for its value.
    !is_name
        || LOADER_NAMES.split_whitespace().chain(HARMLESS.split_whitespace()).any(|loader| loader == name)
        || LOADER_PREFIXES.split_whitespace().any(|prefix| name.starts_with(prefix))
        || LOADER_PARTS.split_whitespace().any(|part| name.contains(part))
}
