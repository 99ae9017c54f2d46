//! The JSON Schema of `hookcell.toml`. The types that parse their own text are described here; the rest derive theirs.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use super::Content;
use super::policy::AllowedSource;
use crate::model::{Condition, Digest, EventKind, EventName, Matcher, Size, StateGrant, Template, Time};

/// In draft 7, which editors' TOML plugins read.
pub fn schema() -> Schema {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(without_null));
    settings.into_generator().into_root_schema_for::<Content>()
}

/// TOML has no null: an optional key is left out.
fn without_null(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
    }
    if schema.get("default").is_some_and(|default| default.is_null() || default.is_object()) {
        schema.remove("default");
    }
}

macro_rules! described {
    ($($type:ident: $schema:tt,)*) => {$(
        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

described! {
    AllowedSource: { "type": "string", "pattern": "^((oci|https?)://[^*]|[/~.])[^*]*$" },
    Condition: { "type": "string", "examples": ["Bash(git commit*)"] },
    Digest: { "type": "string", "pattern": "^(sha256:)?[0-9a-fA-F]{64}$" },
    EventName: {
        "type": "string",
        "pattern": "^[A-Za-z0-9]+$",
        "examples": EventKind::ALL.iter().map(|kind| kind.name).collect::<Vec<_>>(),
    },
    Matcher: { "type": "string", "examples": ["Write|Edit"] },
    Size: { "type": "string", "examples": ["64MiB"] },
    StateGrant: { "type": ["boolean", "string"] },
    Template: { "type": "array", "items": { "type": "string" }, "minItems": 1 },
    Time: { "type": "string", "examples": ["500ms", "2s"] },
}
