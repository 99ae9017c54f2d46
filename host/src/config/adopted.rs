use schemars::JsonSchema;
use serde::Deserialize;

use super::Entry;
use crate::model::{Digest, Grants, Hook, Layer, Limits, Name, Plugin, Source};

/// One `[adopted.NAME]` table: what an agent's own hook gets beside the standard grants.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AdoptedEntry {
    pub grant: Grants,
    /// What it is refused without a word, even under the standard grants.
    pub refuse: Grants,
    pub limits: Limits,
}

impl AdoptedEntry {
    /// The hook that runs the shell line `command`.
    pub fn into_hook(self, name: Name, command: &str) -> Hook {
        let entry = Entry { grant: self.grant, refuse: self.refuse, limits: self.limits, ..Entry::default() };
        let plugin = Plugin { digest: Digest::of(command.as_bytes()), manifest: None };
        entry.with_plugin(name, Layer::Adopted, Source::Command(command.into()), Ok(plugin))
    }
}
