//! The host's side of `wit/plugin.wit`.

wasmtime::component::bindgen!({
    world: "hook",
    imports: {
        "hookcell:plugin/effects": trappable,
        "hookcell:plugin/program": trappable,
        "hookcell:plugin/http": async,
        "hookcell:plugin/socket": async,
    },
    exports: { default: async },
});

/// The error for a capability that was allowed, and then went wrong.
pub(crate) fn failed(cause: impl Into<anyhow::Error>) -> hookcell::plugin::types::Error {
    hookcell::plugin::types::Error::Failed(format!("{:#}", cause.into()))
}
