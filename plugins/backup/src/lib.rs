//! Copies data files to a dated folder before each `git commit`. The manifest's `if` picks the commands.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use hookcell_sdk::sensitive::PathList;
use hookcell_sdk::strings::first_lines;
use hookcell_sdk::{Event, Result, Verdict};
use serde::Deserialize;

hookcell_sdk::hook!(back_up);

/// Marks a copy until it is whole, and a dated folder until all of its copies are.
const UNFINISHED: &str = ".unfinished";

/// A file or folder that has no copy.
struct Failure {
    /// Relative to the project's root.
    path: PathBuf,
    error: io::Error,
}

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
    let (root, folder) = (PathBuf::from(event.project_root()), PathBuf::from(event.project_path(&config.folder)));
    let (files, mut failures) = find(&root, &folder, &config);
    if !files.is_empty() {
        let dated = start(&folder, event).map_err(|error| format!("cannot write {}: {error}", folder.display()))?;
        for file in &files {
            if let Err(error) = copy(&root.join(file), &dated.join(file)) {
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

/// The matching files, relative to `root`, and the folders that could not be searched. Links are not followed.
fn find(root: &Path, backups: &Path, config: &Config) -> (Vec<PathBuf>, Vec<Failure>) {
    let (wanted, skipped) = (path_list(&config.patterns), path_list(&config.skip));
    let (mut files, mut failures, mut pending) = (Vec::new(), Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = pending.pop() {
        let searched = fs::read_dir(root.join(&folder)).and_then(|mut entries| {
            entries.try_for_each(|entry| {
                let entry = entry?;
                let (kind, path) = (entry.file_type()?, folder.join(entry.file_name()));
                if kind.is_dir() && skipped.find(&path.to_string_lossy()).is_none() && root.join(&path) != backups {
                    pending.push(path);
                } else if kind.is_file() && wanted.find(&path.to_string_lossy()).is_some() {
                    files.push(path);
                }
                Ok(())
            })
        });
        if let Err(error) = searched {
            failures.push(Failure { path: Path::new(".").join(folder), error });
        }
    }
    (files, failures)
}

/// Takes patterns as people write them for git, too: `./data/`, `**/*.db`, `data/**`.
fn path_list(patterns: &[String]) -> PathList<'_> {
    let trimmed = patterns.iter().map(|pattern| pattern.trim_start_matches("./").trim_start_matches("**/"));
    trimmed.map(|pattern| pattern.trim_end_matches("/**").trim_matches('/')).collect()
}

/// Makes a new folder that is named after the local time, such as `2027-01-02T09-30-00.123`.
fn start(backups: &Path, event: &Event) -> Result<PathBuf> {
    fs::create_dir_all(backups)?;
    // Or else `git add -A && git commit` would commit the copies.
    if fs::read_dir(backups)?.next().is_none() {
        fs::write(backups.join(".gitignore"), "*\n")?;
    }
    let now = UNIX_EPOCH.elapsed()?;
    let offset = event.utc_offset(now.as_secs() as i64).into();
    let local = UNIX_EPOCH + Duration::new(now.as_secs().saturating_add_signed(offset), now.subsec_nanos());
    let dated = backups.join(humantime::format_rfc3339_millis(local).to_string().replace(':', "-").replace('Z', ""));
    fs::create_dir(&dated)?;
    File::create(dated.join(UNFINISHED))?;
    Ok(dated)
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let mut original = BufReader::with_capacity(256 << 10, File::open(from)?);
    if let Some(folder) = to.parent() {
        fs::create_dir_all(folder)?;
    }
    let draft = format!("{}{UNFINISHED}", to.display());
    if let Err(error) = io::copy(&mut original, &mut File::create(&draft)?) {
        let _ = fs::remove_file(&draft);
        return Err(error);
    }
    fs::rename(&draft, to)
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
