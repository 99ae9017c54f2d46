use crate::config::DEFAULT_GUARDS;

/// Whether the hook `name`, with these keys, is the default guard of that name.
pub fn is_default_guard(name: &str, keys: &toml::Table) -> bool {
    let is_builtin = |plugin: &toml::Value| plugin.as_str().and_then(|it| it.strip_prefix("builtin:")) == Some(name);
    DEFAULT_GUARDS.contains(&name) && keys.get("plugin").is_none_or(is_builtin) && !keys.contains_key("command")
}
