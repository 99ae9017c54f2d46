//! What every plugin may know without a grant: the event, and where it happened.

use super::HostState;
use super::bindings::hookcell::plugin::{context, event};
use super::named_paths::NamedPaths;
use crate::model::Layer;
use crate::store::CONFIG_FILE;

impl event::Host for HostState {
    fn json(&mut self) -> String {
        self.call.event.json().to_string()
    }

    fn field(&mut self, path: Vec<String>) -> Option<String> {
        self.call.event.field(&path).map(String::from)
    }

    fn agent(&mut self) -> String {
        self.call.event.agent().into()
    }

    fn original(&mut self) -> String {
        self.call.event.original().into()
    }
}

impl context::Host for HostState {
    fn hook_name(&mut self) -> String {
        self.call.hook.name.to_string()
    }

    fn config(&mut self) -> String {
        self.call.hook.config.clone()
    }

    fn hook_layer(&mut self) -> String {
        self.call.hook.layer.to_string()
    }

    fn config_file(&mut self) -> Option<String> {
        let environment = &self.call.environment;
        let folder = match self.call.hook.layer {
            Layer::Managed => environment.folders.managed().into(),
            Layer::User => environment.folders.config(),
            Layer::Project => environment.root.clone(),
            Layer::CommandLine | Layer::Adopted => return None,
        };
        Some(folder.join(CONFIG_FILE).to_string_lossy().into())
    }

    fn is_dry_run(&mut self) -> bool {
        self.call.environment.outside.is_rehearsed()
    }

    fn project_root(&mut self) -> String {
        self.call.environment.root.to_string_lossy().into()
    }

    fn home(&mut self) -> String {
        self.call.environment.folders.home.to_string_lossy().into()
    }

    fn real_path(&mut self, path: String) -> Option<String> {
        let named = self.named_paths.get_or_insert_with(|| NamedPaths::of(&self.call.event));
        Some(named.real_path(&path, &self.call.environment)?.to_string_lossy().into())
    }

    fn local_zone(&mut self, unix_seconds: i64) -> (i32, String) {
        let zone = self.call.environment.outside.time_zone();
        let info = zone.to_offset_info(jiff::Timestamp::from_second(unix_seconds).unwrap_or_default());
        (info.offset().seconds(), info.abbreviation().into())
    }
}
