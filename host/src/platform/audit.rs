//! Who and where this process is, and the way to the system's log.

use std::os::unix::net::UnixDatagram;
use std::{env, fs, io};

const SYSLOG_SOCKET: &str = super::linux_or_macos("/dev/log", "/var/run/syslog");
/// The facility `authpriv`, since the lines hold commands, and the severity `notice`.
const SYSLOG_PRIORITY: u8 = 10 * 8 + 5;

/// This user's name and id. A static binary cannot ask a directory service, so `USER` names the accounts of one.
pub fn user() -> (String, u32) {
    let uid = rustix::process::getuid().as_raw();
    let accounts = fs::read_to_string("/etc/passwd").unwrap_or_default();
    let account = accounts.lines().find(|line| line.split(':').nth(2).is_some_and(|id| id.parse() == Ok(uid)));
    let name = account.and_then(|line| line.split(':').next()).map(String::from);
    (name.or_else(|| env::var("USER").ok()).unwrap_or_default(), uid)
}

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into()
}

/// Sends each line as a message, and does not wait for a daemon that has fallen behind.
pub fn send_to_syslog(lines: &str) -> io::Result<()> {
    let socket = UnixDatagram::unbound()?;
    socket.set_nonblocking(true)?;
    socket.connect(SYSLOG_SOCKET)?;
    let send = |line| socket.send(format!("<{SYSLOG_PRIORITY}>hookcell[{}]: {line}", std::process::id()).as_bytes());
    lines.lines().try_for_each(|line| send(line).map(drop))
}
