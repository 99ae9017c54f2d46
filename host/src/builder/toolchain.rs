//! Runs the tools that build plugins, and keeps the ones that hookcell fetches or builds.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::model::text;
use crate::store::{Folders, Lock, files};

/// How long to wait for another build that is making the same tool.
const LOCK_WAIT: Duration = Duration::from_secs(30 * 60);

/// What a language's tools make of a script.
pub struct CompiledScript {
    pub wasm: Vec<u8>,
    /// The user's other files that are now inside it, by absolute path.
    pub siblings: Vec<PathBuf>,
}

/// The tools and runtimes that were fetched or built for this user.
pub struct Toolchain {
    folder: PathBuf,
}

impl Toolchain {
    pub fn new(folders: &Folders) -> Self {
        Self { folder: folders.data().join("tools") }
    }

    /// The folder that `make` has filled, now or in an earlier build. `name` must change whenever its content would.
    pub fn get_or_make(&self, name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
        let folder = self.folder.join(&name);
        if folder.is_dir() {
            return Ok(folder);
        }
        let _lock = Lock::acquire(&self.folder.join(format!("{name}.lock")), Instant::now() + LOCK_WAIT)
            .with_context(|| format!("cannot lock {}", folder.display()))?;
        if !folder.is_dir() {
            // It gets its name only when whole, so an interrupted build leaves nothing that is taken for the tool.
            let draft = self.folder.join(format!("{name}.draft"));
            let _ = fs::remove_dir_all(&draft);
            files::make_private_folder(&draft)?;
            make(&draft)?;
            fs::rename(&draft, &folder)?;
        }
        Ok(folder)
    }
}

/// Says what a build is doing. All of a build's talk goes to stderr, as stdout may be a JSON report.
pub fn progress(verb: &str, subject: impl AsRef<str>) {
    let style = anstyle::AnsiColor::Green.on_default().bold();
    let _ = writeln!(anstream::stderr(), "{style}{verb:>12}{style:#} {}", text::clean(subject.as_ref(), 500));
}

/// Runs a tool where the user sees all that it prints.
pub fn run(command: &mut Command) -> Result<()> {
    output(command.stdout(io::stderr())).map(drop)
}

/// Runs a tool and returns its stdout. The user sees its stderr.
pub fn output(command: &mut Command) -> Result<String> {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let output = match command.stdin(Stdio::null()).stderr(Stdio::inherit()).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => bail!(missing(&program, &program)),
        output => output.with_context(|| format!("cannot start `{program}`"))?,
    };
    ensure!(output.status.success(), "`{program}` failed ({}); its own words are above", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// Says that `what` is missing, and how to install `program`, which brings it.
pub fn missing(what: &str, program: &str) -> String {
    let hint = match program {
        "cargo" | "rustc" => "install Rust from https://rustup.rs, then run `rustup target add wasm32-wasip2`",
        "clang" => "run `apt install clang lld wasi-libc libclang-rt-dev-wasm32`, or set WASI_SDK_PATH to a wasi-sdk",
        "go" => "run `apt install golang-go` or `brew install go`; it must be Go 1.21 or later",
        "node" | "npm" => "run `apt install nodejs npm` or `brew install node`; it must be Node 20 or later",
        "python3" => "run `apt install python3-pip` or `brew install python`",
        _ => "put it on your PATH",
    };
    format!("`{what}` is not installed; {hint}")
}

/// A folder for one build's own files.
pub fn scratch_folder() -> Result<TempDir> {
    TempDir::with_prefix("hookcell-").context("cannot make a temporary folder")
}

/// Reads the file that a tool has made.
pub fn read_product(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("the build did not make {}", path.display()))
}

/// Writes a file, and makes its folder if need be.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::write(path, bytes))
        .with_context(|| format!("cannot write {}", path.display()))
}
