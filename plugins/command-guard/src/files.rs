//! Judges each change to a file.

use guard_kit::{ListedPath, Places, Review, Rule, Zone};
use hookcell_sdk::sensitive::{self, PathList, folded};
use shell_analysis::text::any_matches;
use shell_analysis::{Action, FileAccess, path};

use crate::rules::files::{CUSTOM_PATH, HOOK_SETTINGS};
use crate::rules::system::{EDIT_START_UP, REPLACE_START_UP, SSH_ACCESS};
use crate::{deletion, settings, system};

/// Of the start-up paths, those that are a person's own settings. The rest hold tools, which agents rightly add to.
const PERSONAL_SETTINGS: &str = ".ssh/config|.ssh/rc|.config/fish/config.fish|.config/git/config";

pub fn check(review: &mut Review, accesses: &[FileAccess], custom_paths: &[String]) {
    if accesses.is_empty() {
        return;
    }
    let lists = Lists {
        hook_settings: sensitive::hook_settings_paths(),
        start_up: sensitive::start_up_paths(),
        custom: custom_paths.iter().map(|pattern| review.places.listed(pattern)).collect(),
    };
    for access in accesses {
        if review.is_denied() {
            break;
        }
        lists.check(review, access);
        // Writing follows a link. Deleting takes only the link itself.
        if matches!(access.action, Action::Edit | Action::Overwrite)
            && let Some(path) = review.link_target(access)
        {
            lists.check(review, &FileAccess { action: access.action, path, word: String::new(), destination: None });
        }
    }
}

struct Lists {
    hook_settings: PathList<'static>,
    start_up: PathList<'static>,
    custom: Vec<ListedPath>,
}

impl Lists {
    /// Flags every rule that applies, since config may have turned any of them off.
    fn check(&self, review: &mut Review, access: &FileAccess) {
        let places = &review.places;
        let mut broken = Vec::new();
        if access.action.changes() {
            broken.extend(deletion::judge(access, places));
            broken.extend(system::judge_change(access, places));
            broken.extend(self.personal_settings(access, places));
        } else {
            broken.extend(system::judge_permissions(access, places));
        }
        if settings::are_changed_by(access, &self.hook_settings, places) {
            broken.push(&HOOK_SETTINGS);
        }
        if access.action.changes() && self.custom.iter().any(|listed| listed.is_reached_by(access)) {
            broken.push(&CUSTOM_PATH);
        }
        for rule in broken {
            review.flag_file(rule, access);
        }
    }

    fn personal_settings(&self, access: &FileAccess, places: &Places) -> Option<&'static Rule> {
        if !matches!(places.zone(&access.path), Zone::Home | Zone::System | Zone::Unknown) {
            return None;
        }
        if any_matches("*/.ssh/authorized_keys|*/.ssh/authorized_keys2", &folded(&access.path)) {
            return Some(&SSH_ACCESS);
        }
        let rest = path::below(places.home(), &access.path).or_else(|| in_any_home(&access.path))?;
        let rest = &*folded(rest);
        let is_personal = any_matches(PERSONAL_SETTINGS, rest)
            || (!rest.contains('/') && rest != ".ssh" && self.start_up.find(rest).is_some());
        is_personal.then_some(if access.action == Action::Edit { &EDIT_START_UP } else { &REPLACE_START_UP })
    }
}

fn in_any_home(path: &str) -> Option<&str> {
    let below_users = ["/home", "/Users"].into_iter().find_map(|users| path::below(users, path)?.split_once('/'));
    below_users.map(|(_user, rest)| rest).or_else(|| path::below("/root", path))
}
