//! Makes a captured event into a case.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::model::{Event, Name, text};
use crate::store::files;

/// Saves an event beside the cases and adds a case for it. Returns the event's file.
pub fn add_case(cases: &Path, name: &str, event: &Event) -> Result<PathBuf> {
    let mut written = files::read_text(cases)?.unwrap_or_default();
    let relative = format!("events/{}.json", Name::from_lossy(name));
    let path = cases.with_file_name(&relative);
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    File::create_new(&path)
        .and_then(|mut file| file.write_all(event.json().as_bytes()))
        .with_context(|| format!("cannot save the event as {}", path.display()))?;
    let (name, relative) = (text::quoted(name), text::quoted(&relative));
    written += &format!("\n[[case]]\nname = {name}\nevent = {relative}\nexpect.verdict = \"pass\"\n");
    files::write_users(cases, written.as_bytes()).map(|()| path)
}
