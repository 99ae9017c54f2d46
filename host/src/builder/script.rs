//! An unchanged script, made into a plain program that remembers what it was built from.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::manifest::with_manifest;
use super::toolchain::{CompiledScript, Toolchain};
use super::{javascript, python};
use crate::model::{Digest, Manifest, Name, Script, ScriptLanguage, paths, text};
use crate::plugin::MAX_PLUGIN_BYTES;
use crate::store::files;

/// Builds a script, which is never run in doing so.
pub fn build_script(path: &Path, toolchain: &Toolchain) -> Result<Vec<u8>> {
    let path = paths::normal(&std::path::absolute(path)?);
    // The digest is taken first, so that an edit during the build shows as one.
    let own = digest_of(&path)?;
    let language = script_language(&path).with_context(|| {
        format!("cannot tell the language of {}: a script ends in .py, .js, .mjs or .ts", path.display())
    })?;
    let CompiledScript { wasm, siblings } = compile(language, &path, toolchain)?;
    let mut files = vec![(path.clone(), own)];
    for sibling in siblings.into_iter().filter(|file| *file != path) {
        let digest = digest_of(&sibling)?;
        files.push((sibling, digest));
    }
    let manifest = Manifest {
        name: Name::from_lossy(&path.file_stem().unwrap_or_default().to_string_lossy()),
        version: "0.0.0".into(),
        description: format!("The script {}", path.file_name().unwrap_or_default().display()),
        events: None,
        matcher: None,
        condition: None,
        on_error: None,
        grant: Default::default(),
        limits: Default::default(),
        script: Some(Script { language, path, files: files.into_iter().collect() }),
    };
    with_manifest(wasm, &toml::to_string(&manifest)?)
}

fn compile(language: ScriptLanguage, path: &Path, toolchain: &Toolchain) -> Result<CompiledScript> {
    match language {
        ScriptLanguage::Python => python::compile_script(path, toolchain),
        ScriptLanguage::JavaScript => javascript::compile_script(path, toolchain),
        ScriptLanguage::Bash => bail!(
            "a bash script is not built, but confined as it is: put `{}` in a [hooks.NAME] table of hookcell.toml, \
             or run `hookcell adopt` if it is in an agent's settings",
            Script::bash_command(path)
        ),
    }
}

/// A script's language by its extension, or else by its `#!` line.
fn script_language(path: &Path) -> Option<ScriptLanguage> {
    let named = |word: &str| match word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "py" | "python" | "uv" => Some(ScriptLanguage::Python),
        "js" | "mjs" | "cjs" | "ts" | "mts" | "cts" | "node" | "tsx" | "ts-node" | "bun" => {
            Some(ScriptLanguage::JavaScript)
        }
        "sh" | "bash" | "dash" => Some(ScriptLanguage::Bash),
        _ => None,
    };
    if let Some(language) = named(&path.extension().unwrap_or_default().to_string_lossy()) {
        return Some(language);
    }
    let Ok(Some(source)) = files::read_text(path) else { return None };
    let line = text::without_bom(&source).lines().next()?.strip_prefix("#!")?;
    line.split_whitespace().find_map(|word| named(word.rsplit('/').next()?))
}

fn digest_of(path: &Path) -> Result<Digest> {
    Ok(Digest::of(&files::read(path, MAX_PLUGIN_BYTES).with_context(|| format!("cannot read {}", path.display()))?))
}
