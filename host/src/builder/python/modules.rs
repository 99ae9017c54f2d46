//! Finds the author's own modules that a Python file may import, by reading it. Finding one too many does no harm.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexSet;

use crate::builder::toolchain;
use crate::model::text;
use crate::plugin::MAX_PLUGIN_BYTES;
use crate::store::files;

const MAX_FILES: usize = 5_000;
/// How far above a script its additions to `sys.path` are looked for.
const MAX_CLIMB: usize = 3;

/// Prints those of its arguments that this Python could import, and imports none.
const FIND_INSTALLED: &str = "\
import sys; sys.path = [it for it in sys.path if it]
from importlib.machinery import PathFinder
print(*(name for name in sys.argv[1:] if PathFinder.find_spec(name)))";

/// Prints, as JSON, the public names in each of its arguments that is a module of the standard library. Importing
/// the two that it leaves out does something.
const LIST_NAMES: &str = "\
import contextlib, json, sys
names = {}
for module in set(sys.argv[1:]) & set(getattr(sys, 'stdlib_module_names', ())) - {'antigravity', 'this'}:
    with contextlib.suppress(Exception):
        names[module] = [name for name in dir(__import__(module)) if not name.startswith('_')]
print(json.dumps(names, sort_keys=True))";

pub struct Modules {
    /// The main file first.
    pub files: IndexSet<PathBuf>,
    /// The top-level names that they import.
    names: BTreeSet<String>,
}

impl Modules {
    pub fn of(main: &Path, folder: &Path) -> Result<Self> {
        let mut modules = Self { files: IndexSet::from([main.into()]), names: BTreeSet::new() };
        let mut roots = IndexSet::from([folder.to_path_buf()]);
        let mut tried = BTreeSet::new();
        let mut next = 0;
        while let Some(file) = modules.files.get_index(next).cloned() {
            next += 1;
            let source = read_source(&file)?;
            modules.names.extend(imported_names(&source));
            if source.contains("sys.path") {
                roots.extend(likely_roots(&file, &source));
            }
            for base in roots.iter().flat_map(|root| modules.names.iter().map(|name| root.join(name))) {
                if tried.insert(base.clone()) {
                    modules.files.extend(module_files(&base)?);
                }
            }
            ensure!(modules.files.len() <= MAX_FILES, "{} imports more than {MAX_FILES} files", main.display());
        }
        Ok(modules)
    }

    /// The names that would be found natively, by this machine's Python or in a virtual environment above `folder`.
    pub fn installed(&self, folder: &Path) -> Result<Vec<String>> {
        let found =
            toolchain::output(Command::new("python3").args(["-c", FIND_INSTALLED]).args(&self.names).current_dir("/"))?;
        let libraries = folder.ancestors().flat_map(|above| [".venv/lib", "venv/lib"].map(|it| above.join(it)));
        let sites: Vec<_> =
            libraries.flat_map(|it| entries(&it)).map(|version| version.join("site-packages")).collect();
        let is_installed = |name: &&String| {
            found.split_whitespace().any(|it| it == *name)
                || sites.iter().any(|site| site.join(name).is_dir() || site.join(format!("{name}.py")).is_file())
        };
        Ok(self.names.iter().filter(is_installed).cloned().collect())
    }

    /// What this machine's Python has in each imported module of the standard library.
    pub fn native_names(&self) -> Result<serde_json::Value> {
        let mut python = Command::new("python3");
        python.args(["-I", "-S", "-W", "ignore", "-c", LIST_NAMES]).args(&self.names);
        Ok(serde_json::from_str(&toolchain::output(&mut python)?)?)
    }
}

pub fn read_source(file: &Path) -> Result<String> {
    let bytes = files::read(file, MAX_PLUGIN_BYTES).with_context(|| format!("cannot read {}", file.display()))?;
    Ok(text::without_bom(&String::from_utf8_lossy(&bytes)).into())
}

/// The top-level names in `import a.b, c`, `from a import b` and `import_module("a")`.
fn imported_names(source: &str) -> Vec<String> {
    let top = |text: &str| text.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    let joined = source.replace("\\\r\n", " ").replace("\\\n", " ");
    let statements = joined.split(['\n', ';', ':']).filter_map(|it| it.trim().split_once(char::is_whitespace));
    let stated = statements.flat_map(|(keyword, rest)| match keyword {
        "import" => rest.split('#').take(1).flat_map(|names| names.split(',')).collect(),
        "from" if rest.contains("import") => vec![rest],
        _ => Vec::new(),
    });
    let called = ["import_module(", "__import__("].into_iter().flat_map(|call| source.split(call).skip(1));
    let called = called.map(|argument| argument.trim_start().trim_start_matches('f'));
    let called = called.filter_map(|argument| argument.strip_prefix(['"', '\'']));
    stated.chain(called).map(top).filter(|name: &String| !name.is_empty()).collect()
}

/// What a file may add to `sys.path`: the folders above it, and any below those that its strings name.
fn likely_roots(file: &Path, source: &str) -> Vec<PathBuf> {
    let words = source.split(['"', '\'', '/']).filter(|word| (1..100).contains(&word.len()) && !word.ends_with('.'));
    let words: BTreeSet<_> = words.filter(|word| !word.contains(char::is_whitespace)).collect();
    let below = |folders: &[PathBuf]| -> Vec<_> {
        folders.iter().flat_map(|it| words.iter().map(|word| it.join(word))).filter(|it| it.is_dir()).collect()
    };
    let above = file.ancestors().skip(1).take(MAX_CLIMB + 1).filter(|folder| folder.parent().is_some());
    let above: Vec<_> = above.map(PathBuf::from).collect();
    let children = below(&above);
    [below(&children), children, above].concat()
}

/// The files of the module or package at `base`.
fn module_files(base: &Path) -> Result<Vec<PathBuf>> {
    let mut found = tree(base);
    let beside = entries(base.parent().unwrap_or(base)).into_iter();
    found.extend(beside.filter(|path| path.file_prefix() == base.file_name() && path.is_file()));
    // A folder that only shares the name of a module may hold anything.
    let is_module = |path: &Path| !path.starts_with(base) || base.join("__init__.py").exists();
    if let Some(native) = found.iter().find(|path| is_native(path) && is_module(path)) {
        bail!("{} is a native module, and only pure Python runs in the sandbox", native.display());
    }
    found.retain(|path| is_python(path));
    Ok(found)
}

/// The files below a folder, in the subfolders that Python could import.
pub fn tree(folder: &Path) -> Vec<PathBuf> {
    let is_package = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.chars().all(|c| c.is_alphanumeric() || c == '_')
            && !["__pycache__", "node_modules", "venv"].contains(&&*name)
            && !path.is_symlink()
    };
    let mut files = Vec::new();
    for path in entries(folder) {
        if path.is_file() {
            files.push(path);
        } else if path.is_dir() && is_package(&path) {
            files.extend(tree(&path));
        }
    }
    files
}

pub fn is_python(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "py")
}

pub fn is_native(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "so" || extension == "pyd")
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_are_found_however_they_are_written() {
        let source = "import a.x, b as y  # c, d\r\ntry: from e.f import g; import \\\n h\nfrom . import i\n\
                      m = importlib.import_module(f'j.{k}')\n";
        assert_eq!(imported_names(source), ["a", "b", "e", "h", "j"]);
    }
}
