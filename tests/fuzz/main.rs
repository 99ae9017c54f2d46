//! Gives libFuzzer the target that `FUZZ_TARGET` names, after putting its seeds in the folder `FUZZ_CORPUS`.

#![no_main]

#[path = "targets/shell.rs"]
mod shell;
mod targets;

use std::ffi::{c_int, c_void};
use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, slice};

use targets::{event, manifest, output, paths};

type Target = (fn(&[u8]), fn(&Path) -> Vec<Vec<u8>>);

static TARGET: LazyLock<Target> = LazyLock::new(|| match env::var("FUZZ_TARGET").unwrap_or_default().as_str() {
    "event" => (event::check, event::seeds),
    "manifest" => (manifest::check, manifest::seeds),
    "output" => (output::check, output::seeds),
    "paths" => (paths::check, paths::seeds),
    "shell" => (shell::check, shell::seeds),
    other => panic!("there is no target called {other:?}"),
});

#[unsafe(export_name = "LLVMFuzzerInitialize")]
extern "C" fn plant_seeds(_argc: *mut c_int, _argv: *mut c_void) -> c_int {
    let corpus = env::var_os("FUZZ_CORPUS").expect("FUZZ_CORPUS is set");
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for (index, seed) in TARGET.1(&repository).iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("seed-{index}")), seed).unwrap();
    }
    0
}

/// A panic cannot leave this function, so it aborts, which libFuzzer takes for a finding.
#[unsafe(export_name = "LLVMFuzzerTestOneInput")]
unsafe extern "C" fn try_input(bytes: *const u8, length: usize) -> c_int {
    // SAFETY: libFuzzer passes a buffer of that length, which outlives the call and is never null.
    TARGET.0(unsafe { slice::from_raw_parts(bytes, length) });
    0
}
