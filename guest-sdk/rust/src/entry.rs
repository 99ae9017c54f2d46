//! How the host's call reaches an author's function.

use crate::bindings;
use crate::error::Result;
use crate::event::Event;
use crate::verdict::Verdict;

pub fn handle(hook: fn(&Event) -> Result<Verdict>) -> std::result::Result<bindings::Verdict, String> {
    hook(&Event::default()).map(Verdict::deliver).map_err(|error| error.to_string())
}

/// Makes a `fn(&Event) -> Result<Verdict>` the plugin's entry point.
#[macro_export]
macro_rules! hook {
    ($hook:path) => {
        const _: () = {
            struct Plugin;

            impl $crate::bindings::Guest for Plugin {
                fn handle() -> ::std::result::Result<$crate::bindings::Verdict, ::std::string::String> {
                    $crate::handle($hook)
                }
            }

            #[cfg(target_family = "wasm")]
            $crate::bindings::export!(Plugin);
            // Natively nothing is exported, and the hook would count as dead code.
            let _ = (Plugin, <Plugin as $crate::bindings::Guest>::handle);
        };
    };
}
