//! Runs an unchanged bash script inside hookcell's sandbox, on the `bashkit` shell.

mod bundle;
mod commands;
mod files;
mod jq;
mod programs;
mod quirks;
mod shell;
mod tools;
mod zone;

use std::io::{self, Write};

use bashkit::ExecOptions;
use bashkit::parser::Parser;

use self::hookcell::plugin::program;

wit_bindgen::generate!({ world: "host" });

fn main() {
    let code = run().unwrap_or_else(|error| {
        eprintln!("the sandbox's shell gave up: {error}");
        1
    });
    program::exit(code);
}

/// How the edits to bashkit report that it gave up.
#[unsafe(no_mangle)]
fn hookcell_lacks(feature: &str) {
    program::unsupported(feature);
}

fn run() -> bashkit::Result<u8> {
    let bundled = bundle::files();
    for (path, text) in &bundled {
        // A script carries on after a `source` that fails, and its own syntax error would look like a deny.
        Parser::new(text).parse().map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
    }
    let event = io::read_to_string(io::stdin())?;
    let options = ExecOptions::new().arg0(bundled[0].0.to_string_lossy()).positional(std::env::args().skip(1));
    let error_trap = quirks::ErrorTrap::default();
    let mut shell = error_trap.watch(shell::for_script(bundled)).build();

    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let result = runtime.block_on(shell.exec_with_options(r#"bash "$0" "$@""#, options.stdin(event)))?;
    io::stderr().write_all(result.stderr.as_bytes())?;
    io::stdout().write_all(result.stdout.as_bytes())?;
    io::stdout().flush()?;
    // Nothing needs freeing: the instance ends here.
    std::mem::forget((shell, runtime));
    Ok(error_trap.exit_code(result.exit_code) as u8)
}
