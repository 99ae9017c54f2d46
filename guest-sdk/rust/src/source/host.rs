use crate::bindings::hookcell::plugin::{context, event};

#[derive(Debug, Default)]
pub(crate) struct Source;

impl Source {
    pub fn field(&self, path: &[&str]) -> Option<String> {
        event::field(&path.iter().map(|key| key.to_string()).collect::<Vec<_>>())
    }

    pub fn agent(&self) -> String {
        event::agent()
    }

    pub fn original(&self) -> String {
        event::original()
    }

    pub fn hook_name(&self) -> String {
        context::hook_name()
    }

    pub fn config(&self) -> String {
        context::config()
    }

    pub fn hook_layer(&self) -> String {
        context::hook_layer()
    }

    pub fn config_file(&self) -> Option<String> {
        context::config_file()
    }

    pub fn is_dry_run(&self) -> bool {
        context::is_dry_run()
    }

    pub fn project_root(&self) -> String {
        context::project_root()
    }

    pub fn home(&self) -> String {
        context::home()
    }

    pub fn real_path(&self, path: &str) -> Option<String> {
        context::real_path(path)
    }

    pub fn utc_offset(&self, unix_seconds: i64) -> i32 {
        context::local_zone(unix_seconds).0
    }
}
