//! Checks the native programs' side: which hooks are confined, and whether this machine can confine.

use std::path::Path;

use super::Findings;
use super::Level::{Problem, Warning};
use crate::adopt::{Ledger, Standing, Survey, prefix};
use crate::agent::{self, Agent, Places, Scope};
use crate::cli::pipeline::Installation;
use crate::config::{ConfigFile, Layers};
use crate::confine;
use crate::hook::{Hook, Layer, Mode, Source};
use crate::store::Folders;

/// `only_managed` if a switch silences the hooks of every other file.
pub fn check(agent: Agent, places: Places, only_managed: bool, findings: &mut Findings) {
    let (survey, folders) = (Survey::of(agent, places), Folders { home: places.home.into() });
    let is_adopted = Ledger::read(&folders).is_ok_and(|ledger| ledger.links().next().is_some());
    for found in survey.unconfined().filter(|found| found.scope == Some(Scope::Managed) || !only_managed) {
        let (file, command) = (found.file.display(), found.command());
        let finding = format_args!("{file} runs `{command}` with all of your rights");
        let fix = match (found.standing, found.scope) {
            (Standing::Borrowed, _) | (Standing::Bare, Some(Scope::Project | Scope::Managed)) => {
                "Start that entry's command with `hookcell confine --`"
            }
            _ => "hookcell adopt",
        };
        findings.add(Warning, "native-hook", finding, fix);
    }
    match &survey.prefix {
        Some((link, file)) if prefix::is_ours(link) => check_link(link.as_ref(), file, &survey, findings),
        Some((_, file)) if is_adopted => {
            let finding = format_args!("{} sets another shell prefix, so no hook is confined here", file.display());
            findings.add(Problem, "prefix-overridden", finding, "hookcell adopt .claude/settings.local.json");
        }
        _ => {}
    }
    for (name, file) in survey.loaders.iter().filter(|_| is_adopted) {
        let finding = format_args!("{} sets {name}, which can run code before a hook is confined", file.display());
        findings.add(Problem, "prefix-overridden", finding, "Take it out of that file's `env`");
    }
}

fn check_link(link: &Path, file: &Path, survey: &Survey, findings: &mut Findings) {
    if !link.exists() || prefix::Setup::beside(link).is_err() {
        let finding = format_args!("{} names the shell prefix {}, which is gone", file.display(), link.display());
        findings.add(Problem, "moved-binary", finding, "hookcell adopt");
    } else if !agent::is_this_program(link) {
        let finding = format_args!("the shell prefix in {} is not this hookcell", file.display());
        findings.add(Warning, "other-binary", finding, "hookcell adopt");
    }
    let mut names: Vec<_> =
        survey.hooks.iter().filter(|it| it.standing != Standing::Bare).map(|it| &*it.name).collect();
    names.sort_unstable();
    names.dedup();
    if !names.is_empty() {
        findings.ok("adopted", format_args!("These native hooks are adopted: {}", names.join(", ")));
    }
}

pub fn check_confinement(installation: &Installation, cwd: &Path, findings: &mut Findings) {
    let folders = &installation.folders;
    let hooks = Layers::load(&installation.plugins(), cwd, Ok(Vec::new())).map(|it| it.hooks).unwrap_or_default();
    let hooks: Vec<_> = hooks.into_iter().filter(|hook| hook.mode != Mode::Off).collect();
    let adopted = ConfigFile::read(Layer::User, &folders.config()).map(|it| it.content.adopted).unwrap_or_default();
    let freed = adopted.iter().filter(|(_, entry)| entry.get_ref().grant.unconfined).map(|(name, _)| name);
    for name in freed.chain(hooks.iter().filter(|hook| hook.grants.unconfined).map(|hook| &hook.name)) {
        let finding = format_args!("the hook `{name}` runs its programs with all of your rights");
        findings.add(Warning, "unconfined", finding, "Take `unconfined` out of its grants");
    }

    let ledger = Ledger::read(folders).unwrap_or_else(|error| {
        findings.add(Problem, "adopted", format_args!("{error:#}"), "Remove it, and run `hookcell adopt`");
        Ledger::default()
    });
    let runs_programs = |hook: &Hook| {
        let has_any = matches!(hook.source, Source::Command(_)) || !hook.grants.exec.is_empty() || hook.grants.notify;
        has_any && !hook.grants.unconfined
    };
    match confine::prove() {
        Ok(()) if confine::REPORTS_REFUSALS => findings.ok("confinement", "A confined program could not get out"),
        Ok(()) => {
            findings.ok("confinement", "A confined program could not get out, but refusals are not reported here")
        }
        Err(error) if !ledger.changes.is_empty() || hooks.iter().any(runs_programs) => {
            let fix = "Mend that, or run `hookcell adopt --undo` and grant `unconfined` to the hooks that run programs";
            findings.add(Problem, "confinement", format_args!("native programs do not run: {error:#}"), fix);
        }
        Err(error) => {
            let fix = "Mend that before you adopt hooks or grant `exec`";
            findings.add(Warning, "confinement", format_args!("{error:#}"), fix);
        }
    }
}
