//! Compiling has no limits of its own, and a hostile plugin can make it hang or swell, so a child process does it.

use std::io::{self, Read, Write};
use std::process::Stdio;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use wasmtime::Engine;

use super::{preview1, settings};
use crate::platform::{self, Killed};

/// The hidden command that runs [`serve`].
pub const COMMAND: &str = "compile";
const MAX_MEMORY_BYTES: u64 = 4 << 30;

pub(super) fn in_child(wasm: &[u8], deadline: Instant) -> Result<Vec<u8>> {
    // Each compiler uses every processor. In turn, some finish and are cached even if the time does not do for all.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let seconds = deadline.saturating_duration_since(Instant::now()).as_secs_f64().ceil() as u64;
    let mut command = platform::this_program()?;
    command.args([COMMAND, &seconds.to_string()]).env_clear();
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.context("cannot start the compiler")?;
    // The child reads all before it writes, and its exit status explains a broken pipe.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(wasm));
    let output = child.wait_with_output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    match Killed::of(output.status) {
        None if output.status.success() => Ok(output.stdout),
        None => bail!("it cannot be compiled: {}", complaint.trim().trim_start_matches("error: ")),
        Some(Killed::ByAlarm) => bail!("compiling it took over {seconds}s; `hookcell install` compiles it ahead"),
        Some(Killed::BySignal(signal)) => bail!("the compiler was ended by signal {signal}. {}", complaint.trim()),
    }
}

/// The child's side: WebAssembly on stdin, native code on stdout.
pub fn serve(time: Duration) -> Result<()> {
    platform::limit_this_process(time, MAX_MEMORY_BYTES);
    let mut wasm = Vec::new();
    io::stdin().read_to_end(&mut wasm)?;
    if wasmparser::Parser::is_core_wasm(&wasm) {
        wasm = preview1::into_component(&wasm)?;
    }
    let code = Engine::new(&settings::config())?.precompile_component(&wasm)?;
    let mut stdout = io::stdout();
    stdout.write_all(&code)?;
    Ok(stdout.flush()?)
}
