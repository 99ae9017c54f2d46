//! Write a hookcell plugin as one function from an [`Event`] to a [`Verdict`].
//!
//! ```
//! use hookcell_sdk::{Event, Result, Verdict};
//!
//! hookcell_sdk::hook!(check);
//!
//! fn check(event: &Event) -> Result<Verdict> {
//!     Ok(match event.command() {
//!         Some(command) if command.contains("npm publish") => Verdict::ask("Publishing cannot be undone."),
//!         _ => Verdict::pass(),
//!     })
//! }
//!
//! # fn main() -> Result<()> {
//! assert!(check(&Event::bash("npm publish"))?.is_ask());
//! # Ok(()) }
//! ```
//!
//! Build it as a `cdylib` for `wasm32-wasip2`. On any other target an [`Event`] is made from JSON, so that
//! `cargo test` needs no sandbox. Granted files are reached through `std::fs`, and each other grant through the
//! module of its name: [`env`](mod@env), [`exec`], [`http`], [`notify`], [`socket`], [`state`] and [`transcript`].

mod capability;
mod event;
mod literal;
mod source;
pub mod strings;
mod tool;
mod verdict;

pub use capability::{CapabilityError, env, exec, http, notify, socket, state, transcript};
pub use event::Event;
pub use hookcell_sensitive as sensitive;
pub use serde_json::{self, Value, json};
pub use tool::Tool;
pub use verdict::{Decision, Verdict};

/// Any error. One that a hook returns is a failure of that hook, handled by its `on-error`.
pub type Error = Box<dyn std::error::Error>;
pub type Result<T> = std::result::Result<T, Error>;

#[doc(hidden)]
pub mod bindings {
    wit_bindgen::generate!({
        world: "hook",
        pub_export_macro: true,
        default_bindings_module: "::hookcell_sdk::bindings",
    });

    pub fn handle(hook: fn(&crate::Event) -> crate::Result<crate::Verdict>) -> Result<Verdict, String> {
        hook(&crate::Event::default()).map(crate::Verdict::deliver).map_err(|error| error.to_string())
    }
}

/// Makes a `fn(&Event) -> Result<Verdict>` the plugin's entry point.
#[macro_export]
macro_rules! hook {
    ($hook:path) => {
        const _: () = {
            struct Plugin;

            impl $crate::bindings::Guest for Plugin {
                fn handle() -> ::std::result::Result<$crate::bindings::Verdict, ::std::string::String> {
                    $crate::bindings::handle($hook)
                }
            }

            #[cfg(target_family = "wasm")]
            $crate::bindings::export!(Plugin);
            // Natively nothing is exported, and the hook would count as dead code.
            let _ = (Plugin, <Plugin as $crate::bindings::Guest>::handle);
        };
    };
}
