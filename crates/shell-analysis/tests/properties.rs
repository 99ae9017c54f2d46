//! The fuzzer's target, on its seeds and on seeded changes to them.

#[path = "../../../tests/fuzz/mutation.rs"]
mod mutation;
#[path = "../../../tests/fuzz/targets/shell.rs"]
mod shell;

use std::path::Path;

#[test]
fn no_text_hides_a_command() {
    mutation::try_changes(shell::check, &shell::seeds(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")), 3000);
}
