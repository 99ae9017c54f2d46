//! The generated bindings of `wit/plugin.wit`.

wit_bindgen::generate!({
    world: "hook",
    pub_export_macro: true,
    default_bindings_module: "::hookcell_sdk::bindings",
});
