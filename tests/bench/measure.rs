//! Times whole processes, from spawn to exit, taking turns so that all feel the same noise.

use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::harness::{feed, repository, scratch, tools};

/// A table runs until it has this many rounds, or has the fewest and its time is up.
const ROUNDS: std::ops::RangeInclusive<usize> = 9..=1000;
const TABLE_TIME: Duration = Duration::from_secs(5);

pub struct Row {
    label: String,
    command: Command,
    payload: Vec<u8>,
    /// Runs before each call, outside its time.
    setup: Box<dyn Fn()>,
    times: Vec<Duration>,
}

impl Row {
    pub fn new(label: &str, command: Command, payload: &[u8]) -> Self {
        Self { label: label.into(), command, payload: payload.into(), setup: Box::new(|| {}), times: Vec::new() }
    }

    pub fn after(self, setup: impl Fn() + 'static) -> Self {
        Self { setup: Box::new(setup), ..self }
    }

    /// The same call from a shell, which starts `count` of them at once and waits for all.
    pub fn at_once(mut self, count: usize) -> Self {
        let event = self.command.get_current_dir().unwrap().join("event.json");
        std::fs::write(&event, &self.payload).unwrap();
        let script = format!(r#"for _ in {}; do "$@" <"$0" & done; wait"#, "x ".repeat(count));
        self.command = self.wrapped(Command::new("sh").args(["-c", &script]).arg(event));
        self
    }

    /// This row's command as the last arguments of `wrapper`.
    fn wrapped(&self, wrapper: &Command) -> Command {
        let mut wrapped = Command::new(wrapper.get_program());
        wrapped.args(wrapper.get_args()).arg(self.command.get_program()).args(self.command.get_args()).env_clear();
        wrapped.envs(self.command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        wrapped.current_dir(self.command.get_current_dir().unwrap());
        wrapped
    }

    /// The event arrives on a socket, as from the real client.
    fn time_once(&mut self) {
        (self.setup)();
        let (mut ours, theirs) = UnixStream::pair().unwrap();
        self.command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null());
        let started = Instant::now();
        let mut child = self.command.spawn().unwrap();
        self.command.stdin(Stdio::null());
        // `guard.c` reads only the first megabyte.
        let _ = ours.write_all(&self.payload);
        drop(ours);
        let status = child.wait().unwrap();
        self.times.push(started.elapsed());
        assert!(matches!(status.code(), Some(0 | 2)), "{}: {status}", self.label);
    }

    /// Also the first call, which compiles. A hook that fails is quick, so that is checked for.
    fn peak_megabytes(&self) -> f64 {
        let mut measured = self.wrapped(&Command::new(compiled("tests/bench/peak.c")));
        let [_, warm] = [(); 2].map(|()| {
            (self.setup)();
            feed(&mut measured, &self.payload)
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
    let peaks: Vec<_> = rows.iter().map(Row::peak_megabytes).collect();
    let started = Instant::now();
    let mut rounds = 0;
    while rounds < *ROUNDS.start() || rounds < *ROUNDS.end() && started.elapsed() < TABLE_TIME {
        // A row's time depends a little on which ran before it.
        let mut order: Vec<_> = rows.iter_mut().collect();
        fastrand::shuffle(&mut order);
        order.into_iter().for_each(Row::time_once);
        rounds += 1;
    }
    rows.iter_mut().for_each(|row| row.times.sort());
    println!("\n| {title} ({rounds} rounds) | Ratio | Median, ms | p99, ms | Peak, MB |\n|---|--:|--:|--:|--:|");
    for (row, peak) in rows.iter().zip(peaks) {
        let (median, p99) = (row.milliseconds_at(0.5), row.milliseconds_at(0.99));
        println!(
            "| {} | {:.2} | {median:.2} | {p99:.2} | {peak:.0} |",
            row.label,
            median / rows[0].milliseconds_at(0.5)
        );
    }
}

/// A C program of the repository, built as anyone would build it.
pub fn compiled(source: &str) -> PathBuf {
    let program = scratch().join(Path::new(source).file_stem().unwrap());
    if !program.exists() {
        tools::succeed(Command::new("cc").args(["-O2", "-w", "-o"]).arg(&program).arg(repository().join(source)));
    }
    program
}
