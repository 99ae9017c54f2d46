//! Checks the native programs' side: which hooks are confined, and whether this machine can confine.

use std::collections::BTreeSet;
use std::path::Path;

use super::Level::{Problem, Warning};
use super::{Findings, program};
use crate::adopt::{Ledger, NativeHook, Standing, Survey, prefix};
use crate::agent::{self, Agent, HookEntry, SettingsScope, Switch, SwitchForm};
use crate::config::{ConfigFile, Layers};
use crate::confine;
use crate::model::{Hook, Layer, Mode, Source};
use crate::store::{BaseFolders, Folders, Installation};

/// Whose native hooks the agent's switches keep from running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Silenced {
    Nobody,
    AllButManagedAndPlugins,
    AllButManaged,
}

impl Silenced {
    pub fn by(switches: &[Switch]) -> Self {
        let sparing: Vec<_> = switches.iter().filter(|switch| switch.spares_managed).collect();
        if sparing.is_empty() {
            Self::Nobody
        } else if sparing.iter().all(|switch| switch.form == SwitchForm::Features) {
            Self::AllButManagedAndPlugins
        } else {
            Self::AllButManaged
        }
    }

    /// `scope` is `None` for a plugin's hooks.
    pub fn spares(self, scope: Option<SettingsScope>) -> bool {
        match scope {
            Some(SettingsScope::Managed) => true,
            Some(_) => self == Self::Nobody,
            None => self != Self::AllButManaged,
        }
    }
}

pub fn check(agent: Agent, bases: BaseFolders, survey: &Survey, silenced: Silenced, findings: &mut Findings) {
    let ledger = Ledger::read(&Folders { home: bases.home.into() }).unwrap_or_default();
    let is_adopted = ledger.links().next().is_some();
    for hook in survey.unconfined().filter(|hook| silenced.spares(hook.scope)) {
        let (file, command) = (hook.file.display(), hook.command());
        let finding = format_args!("{file} runs `{command}` with all of your rights");
        findings.add(Warning, "native-hook", finding, way_to_confine(hook));
    }
    for hook in survey.hooks.iter().filter(|hook| silenced.spares(hook.scope)) {
        let plugin = survey.plugins.iter().map(|plugin| &*plugin.folder).find(|folder| hook.file.starts_with(folder));
        check_program(&hook.file, &hook.entry, bases, plugin, findings);
    }
    for hook in survey.hooks.iter().filter(|hook| hook.awaits_review(&ledger, bases.home)) {
        let title = agent.title();
        let finding = format_args!("{title} skips `{}`, whose entry has been wrapped since its review", hook.name);
        findings.add(
            Problem,
            "skipped-entry",
            finding,
            format_args!("Start {title}, enter /hooks and trust that entry"),
        );
    }
    for hook in survey.hooks.iter().filter(|hook| hook.standing == Standing::Wrapped) {
        let program = agent::words_of(&hook.entry.command).into_iter().next().unwrap_or_default();
        let path = program::expand(&program, bases, None).filter(|path| path.starts_with('/'));
        if path.is_some_and(|path| !Path::new(&path).exists()) {
            let finding = format_args!("`{}` is wrapped in {program}, which is gone", hook.name);
            findings.add(Problem, "moved-binary", finding, "hookcell adopt --undo && hookcell adopt");
        }
    }
    if let Some(setting) = survey.prefix.as_ref().filter(|setting| setting.is_ours) {
        check_link(setting.program.as_ref(), &setting.file, findings);
    }
    if is_adopted && let Some(file) = survey.other_prefix() {
        let finding = format_args!("{} sets another shell prefix, so no hook is confined here", file.display());
        let is_users = agent.settings_file(SettingsScope::User, bases).as_deref() == Some(file);
        let fix = if is_users { "hookcell adopt" } else { "hookcell adopt .claude/settings.local.json" };
        findings.add(Problem, "prefix-overridden", finding, fix);
    }
    let confined: BTreeSet<_> = survey.hooks.iter().filter(|it| survey.is_confined(it)).map(|it| &*it.name).collect();
    if !confined.is_empty() {
        findings.ok("adopted", format_args!("These native hooks are adopted: {}", Vec::from_iter(confined).join(", ")));
    }
    if !is_adopted {
        return;
    }
    for (name, file) in &survey.loaders {
        let finding = format_args!("{} sets {name}, which can run code before a hook is confined", file.display());
        findings.add(Problem, "prefix-overridden", finding, "Take it out of that file's `env`");
    }
}

/// `plugin` is the folder of the agent's plugin that has the entry.
pub fn check_program(
    file: &Path,
    entry: &HookEntry,
    bases: BaseFolders,
    plugin: Option<&Path>,
    findings: &mut Findings,
) {
    if !entry.has_own_folder
        && let Some(missing) = program::missing(&entry.command, bases, plugin)
    {
        let finding = format_args!("a {} hook in {} needs `{missing}`, which is gone", entry.event, file.display());
        findings.add(Problem, "program", finding, "Restore it, or take that entry out");
    }
}

pub fn way_to_wrap(scope: SettingsScope) -> &'static str {
    match scope {
        SettingsScope::User | SettingsScope::Managed => "Start that entry's command with `hookcell confine --`",
        SettingsScope::Local | SettingsScope::Project => {
            "Start that entry's command with `hookcell confine --name project.NAME --`"
        }
    }
}

fn way_to_confine(hook: &NativeHook) -> &'static str {
    match (hook.standing, hook.scope) {
        (Standing::Bare, Some(scope @ (SettingsScope::Managed | SettingsScope::Project)))
        | (Standing::Borrowed, Some(scope)) => way_to_wrap(scope),
        (Standing::SelfGranted, _) => "Give its `hookcell confine` no --grant, and in a project `--name project.NAME`",
        _ => "hookcell adopt",
    }
}

fn check_link(link: &Path, file: &Path, findings: &mut Findings) {
    if !link.exists() || prefix::Setup::beside(link).is_err() {
        let finding = format_args!("{} names the shell prefix {}, which is gone", file.display(), link.display());
        findings.add(Problem, "moved-binary", finding, "hookcell adopt");
    } else if !agent::is_this_program(link) {
        let finding = format_args!("the shell prefix in {} is not this hookcell", file.display());
        findings.add(Warning, "other-binary", finding, "hookcell adopt");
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
