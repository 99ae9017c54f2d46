//! Times whole processes, from spawn to exit, taking turns so that all feel the same noise.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::harness::{HOOKCELL, feed, repository, scratch, tools};

/// A table runs until it has this many rounds, or has the fewest and its time is up.
const ROUNDS: std::ops::RangeInclusive<usize> = 9..=1000;
const TABLE_TIME: Duration = Duration::from_secs(5);

/// A copy, as `cargo install` makes one. The kernel caches the linker's own output in smaller pieces.
pub static INSTALLED: LazyLock<PathBuf> = LazyLock::new(|| copy_of_hookcell("installed"));

static EVICTED: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = copy_of_hookcell("evicted");
    File::open(&program).unwrap().sync_all().unwrap();
    tools::succeed(Command::new("dd").args(["iflag=nocache", "count=0"]).arg(format!("if={}", program.display())));
    program
});

pub struct Row {
    label: String,
    command: Command,
    folder: PathBuf,
    payload: Vec<u8>,
    /// Runs before each call, outside its time.
    setup: Box<dyn Fn()>,
    times: Vec<Duration>,
}

impl Row {
    pub fn new(label: &str, command: Command, payload: &[u8]) -> Self {
        let program = if command.get_program() == HOOKCELL { INSTALLED.as_os_str() } else { command.get_program() };
        let (folder, command) = (command.get_current_dir().unwrap().into(), with_program(&command, [program]));
        Self {
            label: label.into(),
            command,
            folder,
            payload: payload.into(),
            setup: Box::new(|| {}),
            times: Vec::new(),
        }
    }

    pub fn after(self, setup: impl Fn() + 'static) -> Self {
        Self { setup: Box::new(setup), ..self }
    }

    /// The same call, with a binary that the kernel must first read from disk, as after a reboot.
    pub fn read_from_disk(self) -> Self {
        Self { command: with_program(&self.command, [EVICTED.as_os_str()]), ..self }
    }

    /// The same call from a shell, which starts `count` of them at once and waits for all.
    pub fn at_once(self, count: usize) -> Self {
        let event = self.folder.join("event.json");
        fs::write(&event, &self.payload).unwrap();
        let script = format!(r#"for _ in {}; do "$@" <"$0" & done; wait"#, "x ".repeat(count));
        let words = ["sh".as_ref(), "-c".as_ref(), script.as_ref(), event.as_ref(), self.command.get_program()];
        Self { command: with_program(&self.command, words), ..self }
    }

    /// The event arrives on a socket, as from the real client.
    fn time_once(&mut self) -> Duration {
        env::set_current_dir(&self.folder).unwrap();
        let (mut ours, theirs) = UnixStream::pair().unwrap();
        self.command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null());
        let started = Instant::now();
        let mut child = self.command.spawn().unwrap();
        self.command.stdin(Stdio::null());
        // `guard.c` reads only the first megabyte.
        let _ = ours.write_all(&self.payload);
        drop(ours);
        let status = child.wait().unwrap();
        let time = started.elapsed();
        assert!(matches!(status.code(), Some(0 | 2)), "{}: {status}", self.label);
        time
    }

    /// One call with no compiled code in the cache, as after an upgrade.
    fn time_cold(&mut self) -> Duration {
        (self.setup)();
        let home = self.command.get_envs().find_map(|(name, value)| value.filter(|_| name == "HOME"));
        let _ = fs::remove_dir_all(Path::new(home.unwrap()).join(".cache/hookcell"));
        self.time_once()
    }

    /// A hook that fails is quick, so that is checked for.
    fn peak_megabytes(&self) -> f64 {
        let measurer = compiled("tests/bench/peak.c");
        let mut measured = with_program(&self.command, [measurer.as_os_str(), self.command.get_program()]);
        let [_, warm] = [(); 2].map(|()| {
            (self.setup)();
            feed(measured.current_dir(&self.folder), &self.payload)
        });
        let has_failed = ["] failed", "[hookcell]"].iter().any(|sign| warm.stdout.contains(sign));
        assert!(matches!(warm.code, 0 | 2) && !has_failed, "{}: {warm:?}", self.label);
        warm.stderr.lines().last().unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
    }

    fn milliseconds_at(&self, share: f64) -> f64 {
        self.times[((self.times.len() - 1) as f64 * share).round() as usize].as_secs_f64() * 1e3
    }
}

/// Prints a Markdown table, in which each ratio is to the first row.
pub fn table(title: &str, mut rows: Vec<Row>) {
    let colds: Vec<_> = rows.iter_mut().map(Row::time_cold).collect();
    let peaks: Vec<_> = rows.iter().map(Row::peak_megabytes).collect();
    let started = Instant::now();
    let mut rounds = 0;
    while rounds < *ROUNDS.start() || rounds < *ROUNDS.end() && started.elapsed() < TABLE_TIME {
        // A row's time depends a little on which ran before it.
        let mut order: Vec<_> = rows.iter_mut().collect();
        fastrand::shuffle(&mut order);
        for row in order {
            (row.setup)();
            let time = row.time_once();
            row.times.push(time);
        }
        rounds += 1;
    }
    env::set_current_dir(scratch()).unwrap();
    rows.iter_mut().for_each(|row| row.times.sort());
    println!("\n| {title} ({rounds} rounds) | Ratio | Median, ms | p99, ms | Cold, ms | Peak, MB |");
    println!("|---|--:|--:|--:|--:|--:|");
    for ((row, cold), peak) in rows.iter().zip(colds).zip(peaks) {
        let (median, p99, cold) = (row.milliseconds_at(0.5), row.milliseconds_at(0.99), cold.as_secs_f64() * 1e3);
        let ratio = median / rows[0].milliseconds_at(0.5);
        println!("| {} | {ratio:.2} | {median:.2} | {p99:.2} | {cold:.0} | {peak:.0} |", row.label);
    }
}

/// `command` with `words` in place of its program.
///
/// It has a full path and no folder. Otherwise Rust would fork to start it, and add our own size to its time.
fn with_program<const N: usize>(command: &Command, words: [&OsStr; N]) -> Command {
    let path = env::var_os("PATH").unwrap();
    let program = env::split_paths(&path).map(|folder| folder.join(words[0])).find(|program| program.is_file());
    let mut changed = Command::new(program.unwrap());
    changed.args(&words[1..]).args(command.get_args()).env_clear();
    changed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    changed
}

fn copy_of_hookcell(folder: &str) -> PathBuf {
    let copy = scratch().join(folder).join("hookcell");
    fs::create_dir_all(copy.parent().unwrap()).unwrap();
    let _ = fs::remove_file(&copy);
    fs::copy(HOOKCELL, &copy).unwrap();
    copy
}

/// A C program of the repository, built as anyone would build it.
pub fn compiled(source: &str) -> PathBuf {
    let program = scratch().join(Path::new(source).file_stem().unwrap());
    if !program.exists() {
        tools::succeed(Command::new("cc").args(["-O2", "-w", "-o"]).arg(&program).arg(repository().join(source)));
    }
    program
}
