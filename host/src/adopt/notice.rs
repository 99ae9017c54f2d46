//! Tells a user who has adopted which hooks of a session are not confined after all.

use std::env;
use std::path::Path;

use indexmap::IndexSet;

use super::{Ledger, Standing, Survey, prefix};
use crate::agent::{Agent, Whereabouts};
use crate::config::ConfigFile;
use crate::model::{Event, Layer, text};
use crate::store::{BaseFolders, Installation};

pub fn session_notice(installation: &Installation, event: &Event, root: &Path) -> Option<String> {
    let folders = &installation.folders;
    let ledger = Ledger::read(folders).ok().filter(|ledger| !ledger.changes.is_empty())?;
    let agent = Agent::of_event(event);
    let start = match Whereabouts::of(Some(event)) {
        Ok(whereabouts) if agent.adapter().reads_settings_where_started() => Some(whereabouts.start),
        _ => None,
    };
    let survey = Survey::of(agent, BaseFolders { home: &folders.home, root: start.as_deref().unwrap_or(root) });

    let overridden = describe_override(&survey);
    let is_overridden = overridden.is_some();
    let mut lines = Vec::from_iter(overridden);
    for (name, file) in &survey.loaders {
        lines.push(format!("{} sets {name}, which can run code before a hook is confined.", file.display()));
    }

    let config = ConfigFile::read(Layer::User, &folders.config()).ok();
    let is_freed = |name| config.as_ref().is_some_and(|config| config.adopted(name).grant.unconfined);
    let bare = survey.unconfined().filter(|hook| !is_overridden || hook.standing != Standing::BehindPrefix);
    let names: IndexSet<_> =
        bare.chain(survey.hooks.iter().filter(|it| is_freed(&it.name))).map(|it| &*it.name).collect();
    if !names.is_empty() {
        lines.push(format!("These hooks run with all of your rights: {}.", Vec::from_iter(names).join(", ")));
    }
    let title = agent.title();
    for hook in survey.hooks.iter().filter(|hook| hook.awaits_review(&ledger, &folders.home)) {
        lines.push(format!("{title} skips {} until you have reviewed its wrapped entry with /hooks.", hook.name));
    }
    if lines.is_empty() {
        return None;
    }
    let is_first = installation.state().mark(&event.session_id(), "unconfined.told").unwrap_or(true);
    is_first.then(|| text::labelled("hookcell", &(lines.join("\n") + " `hookcell doctor` says more.")))
}

fn describe_override(survey: &Survey) -> Option<String> {
    let setting = survey.prefix.as_ref()?;
    if !setting.is_ours {
        return Some(format!("{} sets another shell prefix, so no hook is confined here.", setting.file.display()));
    }
    // `claude --settings` outranks the files.
    let is_outranked = env::var(prefix::VARIABLE).is_ok_and(|in_force| !prefix::is_ours(&in_force));
    is_outranked.then(|| "This session has another shell prefix, so no hook is confined in it.".into())
}
