use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::files::{make_private_folder, open_private};
use super::{Lock, ownership};
use crate::model::Digest;

/// A session's files go when nothing was added to them for this long.
const SESSION_LIFE: Duration = Duration::from_secs(14 * 24 * 60 * 60);
/// These locks are held for one small read and write.
const LOCK_WAIT: Duration = Duration::from_secs(2);
const MAX_NOTICE_BYTES: u64 = 64 << 10;

/// What is remembered between calls: plugins' state, and what has happened in each session.
#[derive(Clone, Debug)]
pub struct StateStore {
    /// The data folder, or a throwaway one.
    pub folder: PathBuf,
}

/// A hook's one turn in a session. It is free again if this is dropped unused, or the process is killed.
pub struct Turn(Lock);

impl Turn {
    pub fn use_up(self) {
        // If this fails, the turn is only taken once more.
        let _ = self.0.file().set_len(1);
    }
}

impl StateStore {
    pub fn lasting(&self, id: &str) -> PathBuf {
        self.folder.join("state").join(id)
    }

    /// A folder that lasts as long as the session does.
    pub fn for_session(&self, session: &str, id: &str) -> PathBuf {
        self.session(session).join(format!("{id}.tmp"))
    }

    /// Held while a hook uses its state or its write grant.
    pub fn lock(&self, id: &str, deadline: Instant) -> io::Result<Lock> {
        Lock::acquire(&self.folder.join("locks").join(id), deadline)
    }

    /// Whether this is the first time in the session that `name` is marked. Of concurrent calls one is first.
    pub fn mark(&self, session: &str, name: &str) -> io::Result<bool> {
        let path = self.open_session(session)?.join(name);
        match File::create_new(&path).inspect(|file| ownership::settle(&path, file)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            created => created.map(|_| true),
        }
    }

    /// The one turn that `name` has in a session, unless it is used. A call that holds it may yet give it back.
    pub fn turn(&self, session: &str, name: &str, deadline: Instant) -> io::Result<Option<Turn>> {
        let lock = Lock::acquire(&self.open_session(session)?.join(name), deadline)?;
        Ok((lock.file().metadata()?.len() == 0).then_some(Turn(lock)))
    }

    pub fn unmark(&self, session: &str, name: &str) -> io::Result<()> {
        fs::remove_file(self.session(session).join(name))
    }

    /// Adds one to a session's counter and returns it.
    pub fn count(&self, session: &str, name: &str) -> io::Result<u64> {
        // The count is the file's length, which nothing can tear or make unreadable.
        let mut file = open_private(&self.open_session(session)?.join(name), File::options().append(true))?;
        file.write_all(b".")?;
        file.stream_position()
    }

    /// Keeps a message for the user until a later call can show it.
    pub fn leave_notice(&self, notice: &str) -> io::Result<()> {
        let lock = Lock::acquire(&self.notices(), Instant::now() + LOCK_WAIT)?;
        let mut file = lock.file();
        if file.seek(io::SeekFrom::End(0))? < MAX_NOTICE_BYTES { writeln!(file, "{notice}") } else { Ok(()) }
    }

    /// The same place, for a process that may have to leave its last words without waiting for a lock.
    pub fn open_notices(&self) -> io::Result<File> {
        open_private(&self.notices(), File::options().append(true))
    }

    pub fn take_notices(&self) -> Option<String> {
        if fs::metadata(self.notices()).ok()?.len() == 0 {
            return None;
        }
        let lock = Lock::acquire(&self.notices(), Instant::now() + LOCK_WAIT).ok()?;
        let mut notices = Vec::new();
        lock.file().take(2 * MAX_NOTICE_BYTES).read_to_end(&mut notices).ok()?;
        lock.file().set_len(0).ok()?;
        Some(String::from_utf8_lossy(&notices).trim().to_string()).filter(|notices| !notices.is_empty())
    }

    /// A session's folder. Making a new one is the moment to clear away old ones.
    pub fn open_session(&self, session: &str) -> io::Result<PathBuf> {
        let folder = self.session(session);
        if !folder.is_dir() {
            make_private_folder(&folder)?;
            for entry in fs::read_dir(self.folder.join("sessions"))?.flatten() {
                if let Ok(modified) = entry.metadata().and_then(|metadata| metadata.modified())
                    && modified.elapsed().is_ok_and(|age| age > SESSION_LIFE)
                {
                    let _ = fs::remove_dir_all(entry.path());
                }
            }
        }
        Ok(folder)
    }

    /// The id is outside text, so only its digest goes into a path.
    fn session(&self, session: &str) -> PathBuf {
        self.folder.join("sessions").join(Digest::of(session.as_bytes()).short())
    }

    fn notices(&self) -> PathBuf {
        self.folder.join("notices")
    }
}
