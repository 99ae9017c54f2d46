//! What a user should know after an install or an uninstall.

use std::env;

use super::Installer;
use crate::agent::{Agent, SettingsFile, SettingsScope};
use crate::store::{BaseFolders, permissions};

pub enum Advice {
    /// Something keeps hooks from running.
    Warning(String),
    NextStep(String),
}

impl Installer<'_> {
    /// What stands between this install and a guarded user.
    pub fn advice_after_install(&self, settings: &SettingsFile) -> Vec<Advice> {
        let warnings = self.obstacles(settings).into_iter().map(Advice::Warning);
        warnings.chain(self.next_steps(settings).into_iter().map(Advice::NextStep)).collect()
    }

    pub fn advice_after_uninstall(&self, settings: &SettingsFile) -> Vec<Advice> {
        let left = self
            .agent
            .switches(self.scope, settings.json())
            .into_iter()
            .filter(|switch| Some(switch) == self.agent.profile().managed_only_switch());
        let warning = |key| format!("`{key}` still silences every user's hooks; --managed-only removes it");
        left.map(|switch| Advice::Warning(warning(switch.key))).collect()
    }

    fn obstacles(&self, settings: &SettingsFile) -> Vec<String> {
        let is_managed = self.scope == SettingsScope::Managed;
        let mut obstacles = Vec::new();
        for (scope, path) in self.agent.loaded_files(self.bases()) {
            let Ok(file) = self.agent.open(&path) else { continue };
            for switch in self.agent.switches(scope, file.json()) {
                if !(is_managed && switch.spares_managed) {
                    obstacles.push(format!("`{}` in {} switches hooks off", switch.key, path.display()));
                }
            }
        }
        if let Err(error) = self.agent.open_accepted(&settings.path) {
            obstacles.push(format!("{} ignores every hook in the file: {error:#}", self.agent.title()));
        }
        if is_managed && permissions::others_cannot_read(&settings.path) {
            obstacles.push(format!("{} guards only the users who may read it", settings.path.display()));
        }
        obstacles
    }

    fn next_steps(&self, settings: &SettingsFile) -> Vec<String> {
        let mut steps = Vec::from_iter(self.agent.adapter().next_step(self.scope).map(String::from));
        if self.scope == SettingsScope::Managed
            && let Some(switch) = self.agent.profile().managed_only_switch()
            && settings.json()[switch.key] != switch.value
        {
            steps.push(format!(
                "Users' native hooks and mods still run, outside the policy, though they cannot overrule its denies. \
                 To silence them, add --managed-only, which sets `{}`.",
                switch.key
            ));
        }
        // Someone who has named no agent may not know that the others need an install of their own.
        if self.agent == Agent::default() && self.scope == SettingsScope::User {
            for other in Agent::ALL.into_iter().filter(|&other| other != self.agent && lacks_us(other, self.bases())) {
                steps.push(format!("Found {}: hookcell install --agent {}", other.title(), other.name()));
            }
        }
        steps
    }
}

/// Whether the agent is on this machine, with no entry of ours in its own settings.
fn lacks_us(agent: Agent, bases: BaseFolders) -> bool {
    let search_path = env::var_os("PATH");
    let is_on_path = || search_path.iter().flat_map(env::split_paths).any(|it| it.join(agent.name()).is_file());
    let is_here = agent.folder(bases.home).is_dir() || is_on_path();
    let own_files = [SettingsScope::User, SettingsScope::Managed].map(|scope| agent.settings_file(scope, bases));
    is_here && !own_files.iter().flatten().any(|file| agent.is_installed_in(file))
}
