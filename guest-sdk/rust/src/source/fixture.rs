use std::collections::BTreeMap;

use serde_json::Value;

#[derive(Debug, Default)]
pub(crate) struct Source {
    pub event: Value,
    pub config: serde_json::Map<String, Value>,
    pub links: BTreeMap<String, String>,
}

impl Source {
    const HOME: &str = "/home/dev";
    pub const PROJECT_ROOT: &str = "/home/dev/project";

    pub fn field(&self, path: &[&str]) -> Option<String> {
        path.iter().try_fold(&self.event, |value, key| value.get(key)).map(Value::to_string)
    }

    pub fn agent(&self) -> String {
        "claude".into()
    }

    pub fn original(&self) -> String {
        self.event.to_string()
    }

    pub fn hook_name(&self) -> String {
        "test".into()
    }

    pub fn config(&self) -> String {
        Value::Object(self.config.clone()).to_string()
    }

    pub fn hook_layer(&self) -> String {
        "user".into()
    }

    pub fn config_file(&self) -> Option<String> {
        Some(format!("{}/.config/hookcell/hookcell.toml", Self::HOME))
    }

    pub fn is_dry_run(&self) -> bool {
        false
    }

    pub fn project_root(&self) -> String {
        Self::PROJECT_ROOT.into()
    }

    pub fn home(&self) -> String {
        Self::HOME.into()
    }

    pub fn real_path(&self, path: &str) -> Option<String> {
        self.links.get(path).cloned()
    }

    pub fn utc_offset(&self, _unix_seconds: i64) -> i32 {
        0
    }
}
