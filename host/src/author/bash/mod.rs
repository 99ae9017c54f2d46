//! A bash script and those that it sources, written into the sandbox's shell.

mod runtime;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;

use super::{CompiledScript, Toolchain, script_language};
use crate::hook::{ScriptLanguage, Size, paths, sensitive, text};
use crate::store::files;

/// `guest-sdk/bash/src/bundle.rs` has the room that this marks, and reads what is put there.
const MARK: &[u8] = b"hookcell: the script goes here";
const ROOM_BYTES: usize = 1 << 20;
const COMMANDS: &str = include_str!("../../../bash/src/commands.txt");

pub fn compile(script: &Path, toolchain: &Toolchain) -> Result<CompiledScript> {
    let bundled = with_siblings(script)?;
    let mut bundle: String = bundled.iter().map(|(path, text)| format!("{}\0{text}\0", path.display())).collect();
    ensure!(bundle.len() < ROOM_BYTES, "a script and the files that it sources may have {}", Size(ROOM_BYTES as u64));
    bundle.extend(std::iter::repeat_n('\0', MARK.len().saturating_sub(bundle.len())));

    let mut wasm = runtime::wasm(toolchain)?;
    let room = memchr::memmem::find(&wasm, MARK).and_then(|start| wasm.get_mut(start..start + bundle.len()));
    room.context("the built shell has no room for a script")?.copy_from_slice(bundle.as_bytes());
    Ok(CompiledScript { wasm, siblings: bundled.into_keys().collect() })
}

/// Whether the sandbox's shell has this command inside, so that it needs no grant.
pub fn has_command(name: &str) -> bool {
    let lists = COMMANDS.lines().filter(|line| !line.starts_with('#'));
    lists.flat_map(|line| line.split(' ').skip(1)).any(|command| command == name)
}

/// The text of a script, and then of each shell script that it names, and that those name.
pub fn with_siblings(script: &Path) -> Result<IndexMap<PathBuf, String>> {
    let mut found = IndexMap::from([(script.to_path_buf(), read(script)?)]);
    let mut next = 0;
    while let Some((path, text)) = found.get_index(next) {
        for sibling in named_scripts(path, text) {
            if !found.contains_key(&sibling) {
                found.insert(sibling.clone(), read(&sibling)?);
            }
        }
        next += 1;
    }
    Ok(found)
}

fn read(path: &Path) -> Result<String> {
    let source = files::read_text(path)?.with_context(|| format!("{} does not exist", path.display()))?;
    ensure!(!source.contains('\0'), "{} is not a text file", path.display());
    Ok(text::without_bom(&source).replace("\r\n", "\n"))
}

/// Only running could tell what `$DIR` is in `$DIR/lib.sh`, so each folder from the script's own upward is tried.
fn named_scripts(script: &Path, source: &str) -> Vec<PathBuf> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words = code.flat_map(|line| line.split(|c: char| c.is_whitespace() || "\"'`;|&<>(){}=".contains(c)));
    let locate = |word: &str| {
        let fixed = if word.starts_with(['$', '~']) { word.split_once('/')?.1 } else { word };
        let folders = script.ancestors().skip(1);
        let mut places = folders.map(|folder| paths::normal(&folder.join(fixed.trim_start_matches('/'))));
        places.find(|path| path.is_file())
    };
    let is_shell = |path: &PathBuf| script_language(path) == Some(ScriptLanguage::Bash);
    // A secret would leave with the plugin, and a program is the business of an `exec` grant.
    let is_ours = |path: &PathBuf| {
        sensitive::secret_paths().find(&path.to_string_lossy()).is_none()
            && !["/bin", "/etc", "/opt", "/sbin", "/usr"]
                .iter()
                .any(|system| path.starts_with(system) && !script.starts_with(system))
    };
    words.filter(|word| word.contains(['/', '.'])).filter_map(locate).filter(is_ours).filter(is_shell).collect()
}
