//! Copies data files to a dated folder before each `git commit`. The manifest's `if` picks the commands.

mod search;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use hookcell_sdk::strings::first_lines;
use hookcell_sdk::{Event, Result, Verdict, modes};
use serde::Deserialize;

use crate::search::{Failure, Search};

hookcell_sdk::hook!(back_up);

/// Marks a copy until it is whole, and a dated folder until all of its copies are.
const UNFINISHED: &str = ".unfinished";
/// The line of a `.gitignore` for the dated folders beside it.
const DATED_FOLDERS: &str = "/????-??-??T??-??-??.???/";

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    /// Globs for names at any depth. A folder's name takes all that is in it.
    patterns: Vec<String>,
    /// Folders that are not searched.
    skip: Vec<String>,
    /// It must be under the `write` grant.
    folder: String,
    /// How many dated folders are kept.
    keep: NonZeroUsize,
}

impl Default for Config {
    fn default() -> Self {
        let list = |names: &str| names.split(' ').map(String::from).collect();
        Self {
            // SQLite keeps its latest changes in the `-wal` file.
            patterns: list("*.db *.db-wal *.sqlite *.sqlite-wal *.sqlite3 *.sqlite3-wal *.csv"),
            skip: list(".git node_modules target .venv venv .tox .mypy_cache"),
            folder: ".backups".into(),
            keep: const { NonZeroUsize::new(20).unwrap() },
        }
    }
}

fn back_up(event: &Event) -> Result<Verdict> {
    let config: Config = event.config()?;
    let search = Search::new(event, &config.patterns, &config.skip)?;
    event.excuse_dry_run(copy_all(event, &config, &search))
}

fn copy_all(event: &Event, config: &Config, search: &Search) -> Result<Verdict> {
    let (root, folder) = (PathBuf::from(event.project_root()), PathBuf::from(event.project_path(&config.folder)));
    let (files, mut failures) = search.run(&root, &folder);
    if !files.is_empty() {
        let dated = start(&folder, event).map_err(|error| format!("cannot write {}: {error}", folder.display()))?;
        let mut copier = Copier { root: &root, dated: &dated, folders: BTreeSet::new() };
        for file in &files {
            if let Err(error) = copier.copy(file) {
                failures.push(Failure { path: file.clone(), error });
            }
        }
        if failures.is_empty() {
            fs::remove_file(dated.join(UNFINISHED))?;
        }
        prune(&folder, &dated, config.keep.get(), &failures)?;
    }
    let failures: Vec<_> =
        failures.iter().map(|Failure { path, error }| format!("{}: {error}", path.display())).collect();
    match failures[..] {
        [] => Ok(Verdict::pass()),
        _ => Err(format!("these have no backup:\n{}", first_lines(&failures.join("\n"), 10)).into()),
    }
}

/// Makes a new folder that is named after the local time, such as `2027-01-02T09-30-00.123`.
fn start(backups: &Path, event: &Event) -> Result<PathBuf> {
    fs::create_dir_all(backups)?;
    hide_from_git(backups)?;
    let now = UNIX_EPOCH.elapsed()?;
    let offset = event.utc_offset(now.as_secs() as i64).into();
    let local = UNIX_EPOCH + Duration::new(now.as_secs().saturating_add_signed(offset), now.subsec_nanos());
    let dated = backups.join(humantime::format_rfc3339_millis(local).to_string().replace(':', "-").replace('Z', ""));
    // A file may be private only by its group, or by a folder above the project. Its copy has neither.
    modes::make_folder(&dated.to_string_lossy(), 0o700)?;
    File::create(dated.join(UNFINISHED))?;
    Ok(dated)
}

/// Or else `git add -A && git commit` would commit the copies. Other files in the folder stay as git saw them.
fn hide_from_git(backups: &Path) -> io::Result<()> {
    let file = backups.join(".gitignore");
    let lines = match fs::read(&file) {
        // A later line could take it back.
        Ok(text) if matches!(String::from_utf8_lossy(&text).lines().last(), Some("*" | DATED_FOLDERS)) => return Ok(()),
        Ok(_) => format!("\n{DATED_FOLDERS}\n"),
        Err(error) if error.kind() == ErrorKind::NotFound => format!("/.gitignore\n{DATED_FOLDERS}\n"),
        Err(error) => return Err(error),
    };
    File::options().append(true).create(true).open(file)?.write_all(lines.as_bytes())
}

/// Copies files from the project to one dated folder, each with its mode.
struct Copier<'a> {
    root: &'a Path,
    dated: &'a Path,
    /// Those that it has made.
    folders: BTreeSet<&'a Path>,
}

impl<'a> Copier<'a> {
    fn copy(&mut self, file: &'a Path) -> Result<()> {
        let mut original = BufReader::with_capacity(256 << 10, File::open(self.root.join(file))?);
        self.make_folders_above(file)?;
        let copy = self.dated.join(file);
        let draft = format!("{}{UNFINISHED}", copy.display());
        modes::make_file(&draft, self.mode_of(file)?)?;
        if let Err(error) = io::copy(&mut original, &mut File::create(&draft)?) {
            let _ = fs::remove_file(&draft);
            return Err(error.into());
        }
        Ok(fs::rename(&draft, copy)?)
    }

    fn make_folders_above(&mut self, path: &'a Path) -> Result<()> {
        let Some(folder) = path.parent().filter(|it| !it.as_os_str().is_empty() && !self.folders.contains(it)) else {
            return Ok(());
        };
        self.make_folders_above(folder)?;
        modes::make_folder(&self.dated.join(folder).to_string_lossy(), self.mode_of(folder)?)?;
        self.folders.insert(folder);
        Ok(())
    }

    fn mode_of(&self, path: &Path) -> Result<u32> {
        Ok(modes::of(&self.root.join(path).to_string_lossy())?.ok_or("it is gone")?)
    }
}

/// Removes the oldest of our own folders, and never the newest, whatever the clock has done.
fn prune(backups: &Path, newest: &Path, keep: usize, failures: &[Failure]) -> io::Result<()> {
    let is_dated = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "0") == "0000-00-00T00-00-00.000";
    let mut older = fs::read_dir(backups)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    older.retain(|path| path != newest && is_dated(&path.file_name().unwrap_or_default().to_string_lossy()));
    older.sort();
    // The last copy of what the newest lacks may be the only one.
    let last_copy = |Failure { path, .. }: &Failure| older.iter().rfind(|backup| backup.join(path).exists());
    let spared: Vec<_> = failures.iter().filter_map(last_copy).collect();
    older.iter().rev().skip(keep - 1).filter(|backup| !spared.contains(backup)).try_for_each(fs::remove_dir_all)
}
