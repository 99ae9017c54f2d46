//! Finds the files to copy.

use std::fs;
use std::path::{Path, PathBuf};

use hookcell_sdk::sensitive::{PathList, list_line};
use hookcell_sdk::{Error, Event, Result};

/// A file or folder that has no copy.
pub struct Failure {
    /// Relative to the project's root.
    pub path: PathBuf,
    pub error: Error,
}

/// The config's `patterns` and `skip`, as the lines of path lists.
pub struct Search {
    wanted: Vec<String>,
    skipped: Vec<String>,
}

impl Search {
    pub fn new(event: &Event, patterns: &[String], skip: &[String]) -> Result<Self> {
        let root = format!("{}/", event.project_root());
        let line = |written: &String| {
            let path = if written.starts_with("~/") { event.project_path(written) } else { written.clone() };
            match path.strip_prefix(&root) {
                Some(inside) => list_line(inside),
                None if written.starts_with("~/") => Err(format!("the pattern `{written}` is outside the project")),
                None => list_line(written),
            }
            .map_err(|cause| event.config_error(&cause))
        };
        Ok(Self {
            wanted: patterns.iter().map(line).collect::<Result<_>>()?,
            skipped: skip.iter().map(line).collect::<Result<_>>()?,
        })
    }

    /// The matching files, relative to `root`, and the folders that could not be searched. Links are not followed.
    pub fn run(&self, root: &Path, backups: &Path) -> (Vec<PathBuf>, Vec<Failure>) {
        let [wanted, skipped] =
            [&self.wanted, &self.skipped].map(|lines| lines.iter().map(String::as_str).collect::<PathList>());
        let (mut files, mut failures, mut pending) = (Vec::new(), Vec::new(), vec![String::new()]);
        while let Some(folder) = pending.pop() {
            // A project may have many files, so only the last name of each is compared.
            let takes_all = wanted.find(&folder).is_some();
            let mut path = if folder.is_empty() { String::new() } else { format!("{folder}/") };
            let name_start = path.len();
            let searched = fs::read_dir(root.join(&folder)).and_then(|mut entries| {
                entries.try_for_each(|entry| {
                    let entry = entry?;
                    let kind = entry.file_type()?;
                    path.truncate(name_start);
                    path.push_str(&entry.file_name().to_string_lossy());
                    if kind.is_dir() && skipped.find_below(&folder, &path).is_none() && root.join(&path) != backups {
                        pending.push(path.clone());
                    } else if kind.is_file() && (takes_all || wanted.find_below(&folder, &path).is_some()) {
                        files.push(PathBuf::from(&path));
                    }
                    Ok(())
                })
            });
            if let Err(error) = searched {
                failures.push(Failure { path: Path::new(".").join(folder), error: error.into() });
            }
        }
        (files, failures)
    }
}
