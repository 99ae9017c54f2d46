//! The files that the shell sees: the bundled ones, stand-ins for programs, and the real ones under the hook's grants.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use bashkit::{DirEntry, FileSystem, FileSystemExt, FileType, Metadata, Result, async_trait};

use crate::hookcell::plugin::program;
use crate::{programs, quirks};

const NULL: &str = "/dev/null";
/// WASI has no permissions. Calling these runnable makes a script try, which the host then judges.
const RUNNABLE: [&str; 8] = ["", "bash", "cjs", "js", "mjs", "py", "sh", "ts"];

static HELD: Mutex<Vec<(String, Vec<u8>)>> = Mutex::new(Vec::new());

/// Makes a file in memory, and returns its path.
pub fn hold(content: Vec<u8>) -> String {
    let mut held = HELD.lock().unwrap();
    let path = format!("/dev/pipe/{}", held.len());
    held.push((path.clone(), content));
    path
}

pub struct Files {
    pub bundled: Vec<(&'static Path, &'static str)>,
}

impl Files {
    /// The text of a file that is not looked for on disk.
    fn made_up(&self, path: &Path) -> Option<io::Result<Vec<u8>>> {
        if let Some((_, text)) = self.bundled.iter().find(|(bundled, _)| *bundled == path) {
            return Some(Ok(quirks::mend(text).into()));
        }
        if let Some((_, text)) = HELD.lock().unwrap().iter().find(|(held, _)| path == held) {
            return Some(Ok(text.clone()));
        }
        if path.starts_with(NULL) {
            return Some(if path == NULL { Ok("".into()) } else { Err(ErrorKind::NotADirectory.into()) });
        }
        programs::is_program(path).then(|| programs::stand_in(path).map(Vec::from).ok_or(ErrorKind::NotFound.into()))
    }

    fn describe(&self, path: &Path, on_disk: fn(&Path) -> io::Result<fs::Metadata>) -> Result<Metadata> {
        let made_up = Metadata { mode: 0o755, ..Metadata::default() };
        match self.made_up(path) {
            Some(text) => Ok(Metadata { size: text?.len() as u64, ..made_up }),
            // A script finds its siblings by `cd "$(dirname "$0")"`.
            None if self.bundled.iter().any(|(file, _)| file.starts_with(path)) || path == programs::FOLDER => {
                Ok(Metadata { file_type: FileType::Directory, ..made_up })
            }
            None => Ok(convert(path, &on_disk(path)?)),
        }
    }
}

fn convert(path: &Path, real: &fs::Metadata) -> Metadata {
    let file_type = match real.file_type() {
        kind if kind.is_dir() => FileType::Directory,
        kind if kind.is_symlink() => FileType::Symlink,
        _ => FileType::File,
    };
    let runs = real.is_dir() || RUNNABLE.iter().any(|known| path.extension().unwrap_or_default() == *known);
    let modified = real.modified().unwrap_or(SystemTime::UNIX_EPOCH);
    Metadata { file_type, size: real.len(), mode: if runs { 0o755 } else { 0o644 }, modified, created: modified }
}

fn write(path: &Path, content: &[u8], append: bool) -> Result<()> {
    if path != NULL {
        File::options().create(true).write(true).append(append).truncate(!append).open(path)?.write_all(content)?;
    }
    Ok(())
}

impl FileSystemExt for Files {}

#[async_trait]
impl FileSystem for Files {
    async fn read_file(&self, path: &Path) -> Result<Vec<u8>> {
        Ok(self.made_up(path).unwrap_or_else(|| fs::read(path))?)
    }

    async fn write_file(&self, path: &Path, content: &[u8]) -> Result<()> {
        write(path, content, false)
    }

    async fn append_file(&self, path: &Path, content: &[u8]) -> Result<()> {
        write(path, content, true)
    }

    async fn mkdir(&self, path: &Path, recursive: bool) -> Result<()> {
        Ok(fs::DirBuilder::new().recursive(recursive).create(path)?)
    }

    async fn remove(&self, path: &Path, recursive: bool) -> Result<()> {
        Ok(match fs::symlink_metadata(path)?.is_dir() {
            true if recursive => fs::remove_dir_all(path),
            true => fs::remove_dir(path),
            false => fs::remove_file(path),
        }?)
    }

    async fn stat(&self, path: &Path) -> Result<Metadata> {
        self.describe(path, |path| fs::metadata(path))
    }

    async fn lstat(&self, path: &Path) -> Result<Metadata> {
        self.describe(path, |path| fs::symlink_metadata(path))
    }

    async fn read_dir(&self, path: &Path) -> Result<Vec<DirEntry>> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            let metadata = convert(&entry.path(), &entry.metadata()?);
            Ok(DirEntry { name: entry.file_name().to_string_lossy().into(), metadata })
        };
        fs::read_dir(path)?.map(describe).collect()
    }

    async fn exists(&self, path: &Path) -> Result<bool> {
        Ok(self.stat(path).await.is_ok())
    }

    async fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        match fs::rename(from, to) {
            // As from `mktemp` to a granted folder.
            Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {
                self.copy(from, to).await?;
                self.remove(from, false).await
            }
            renamed => Ok(renamed?),
        }
    }

    async fn copy(&self, from: &Path, to: &Path) -> Result<()> {
        write(to, &self.read_file(from).await?, false)
    }

    async fn symlink(&self, _: &Path, _: &Path) -> Result<()> {
        program::unsupported("`ln`");
        Err(io::Error::from(ErrorKind::Unsupported).into())
    }

    async fn read_link(&self, path: &Path) -> Result<PathBuf> {
        match self.lstat(path).await?.file_type {
            FileType::Symlink => Ok(fs::read_link(path)?),
            _ => Err(io::Error::from(ErrorKind::InvalidInput).into()),
        }
    }

    /// `mktemp` and `sed -i` set a mode too, so it cannot be an error that WASI has none.
    async fn chmod(&self, _: &Path, _: u32) -> Result<()> {
        Ok(())
    }

    async fn set_modified_time(&self, path: &Path, time: SystemTime) -> Result<()> {
        Ok(File::options().write(true).open(path)?.set_modified(time)?)
    }
}
