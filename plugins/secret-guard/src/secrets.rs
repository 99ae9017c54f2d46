//! Whether an access reaches a secret.

use guard_kit::{Places, Zone};
use hookcell_sdk::sensitive::{self, PathList, folded};
use shell_analysis::text::{UNKNOWN, any_matches, has_unknown};
use shell_analysis::{Action, FileAccess, path};

/// Folders in the home folder that are mostly credentials, so that searching or copying one takes them along.
const CREDENTIAL_FOLDERS: [&str; 6] = [".ssh", ".aws", ".azure", ".kube", ".docker", ".config/gh"];
/// In a project, `.git*` or `.docker*` is not after these.
const KEPT_AT_HOME: &str = "*/*|.git-credentials|.pypirc|.terraformrc";
/// A Python environment is often called `.env`, and `!pattern` leaves files out of a search.
const LOOK_ALIKES: &str = "*/!*|*/.env/bin/*|*/.env/lib/*|*/.env/Scripts/*|*/.env/pyvenv.cfg";

pub struct Secrets<'a> {
    built_in: PathList<'a>,
    /// The config's own list, which the built-in exemptions do not narrow.
    custom: PathList<'a>,
}

impl<'a> Secrets<'a> {
    pub fn new(custom: &'a [String]) -> Self {
        let lines = || custom.iter().map(String::as_str);
        let mut built_in: PathList = sensitive::secret_paths();
        built_in.extend(lines().filter(|line| line.starts_with('!')));
        Self { built_in, custom: lines().collect() }
    }

    /// `path` is the access's own path, or where a link takes it.
    pub fn are_at_stake(&self, path: &str, access: &FileAccess, places: &Places) -> bool {
        let is_harmless = match access.action {
            // A key that is made in a temporary folder is a test's.
            action if action.changes() => places.zone(path) == Zone::Temporary,
            Action::Pass => path == access.path && !looks_like_file(&access.word),
            _ => false,
        };
        !is_harmless
            && (self.is_named_by(path, places) || holds_credentials(path, access.action, places))
            && !any_matches(LOOK_ALIKES, path)
    }

    /// A shell pattern counts if it spells out a secret's name, as `.env*` does and `*` does not.
    fn is_named_by(&self, path: &str, places: &Places) -> bool {
        let is_listed = |path: &str| {
            places.find(&self.built_in, path).is_some()
                || (!self.custom.patterns().is_empty() && places.find(&self.custom, path).is_some())
        };
        if !path.bytes().any(hookcell_glob::is_wildcard) && !has_unknown(path) {
            return is_listed(path);
        }
        let name = &*folded(path::file_name(path));
        let mut patterns = self.built_in.patterns().iter().chain(self.custom.patterns());
        let spells = |listed: &&str| {
            hookcell_glob::matches_ignoring_case(name, listed)
                && !(places.zone(path) == Zone::Project && any_matches(KEPT_AT_HOME, listed))
        };
        is_listed(path)
            || is_listed(&path.replace(|char| char == '*' || UNKNOWN.starts_with(char), ""))
            || (name.starts_with('.') && name.len() > 2 && patterns.any(spells))
    }
}

fn holds_credentials(path: &str, action: Action, places: &Places) -> bool {
    let Some(rest) = path::below(places.home(), path::whole_folder(path)) else { return false };
    let rest = &*folded(rest);
    match action {
        Action::Copy => CREDENTIAL_FOLDERS.iter().any(|folder| path::covers(rest, folder)),
        Action::Pass | Action::Read | Action::Move | Action::DeleteTree => CREDENTIAL_FOLDERS.contains(&rest),
        _ => false,
    }
}

/// To an unknown program, `app.key` or `process.env` is more likely a setting's name, and a sentence is text.
fn looks_like_file(word: &str) -> bool {
    let is_dotted_name = !word.contains('/') && any_matches("?*.key|?*.env", word.trim_end_matches('*'));
    !is_dotted_name && !word.contains([' ', '\n', '='])
}
