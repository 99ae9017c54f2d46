//! One program from its start to the end of all that it started: its streams, its limits and its supervisor.

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, mem};

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::kernel::{self, Supervisor};
use super::policy::Confinement;
use super::record::Observed;
use crate::model::{Hook, Size, Time};
use crate::platform::last_resort::{Doomed, Starting};
use crate::platform::orphans::Orphans;

/// How often the memory is measured, and where the kernel gives no sign of it, whether the program has ended.
const TICK: Duration = crate::platform::linux_or_macos(Duration::from_millis(100), Duration::from_millis(2));
/// Compilers and test runners need far more than a plugin does.
const DEFAULT_MEMORY: u64 = 4 << 30;
const MAX_PROCESSES: usize = 1000;

/// The limits of a program together with its children.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub time: Duration,
    pub deadline: Instant,
    pub memory: u64,
    /// For each of stdout and stderr.
    pub output: usize,
}

impl Bounds {
    /// A hook's limits, for a run of `time` that ends at `deadline`.
    pub fn of(hook: &Hook, event_bytes: usize, time: Duration, deadline: Instant) -> Self {
        let highest = hook.highest_limits.memory.map_or(u64::MAX, |size| size.0);
        let memory = hook.limits.memory.map_or(DEFAULT_MEMORY, |size| size.0).min(highest);
        Self { time, deadline, memory, output: hook.budget(event_bytes).output }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The exit code, or 128 plus the signal that ended it.
    Exited(i32),
    OutOfTime(Duration),
    OutOfMemory(u64),
    TooManyProcesses,
    TooMuchOutput(usize),
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Exited(code) => write!(formatter, "exited with code {code}"),
            Self::OutOfTime(time) => write!(formatter, "ran out of time after {} (`limits.time`)", Time(time)),
            Self::OutOfMemory(limit) => write!(formatter, "used more than its {} (`limits.memory`)", Size(limit)),
            Self::TooManyProcesses => write!(formatter, "ran more than {MAX_PROCESSES} processes at once"),
            Self::TooMuchOutput(limit) => {
                write!(formatter, "printed more than its {} of output (`limits.output`)", Size(limit as u64))
            }
        }
    }
}

#[derive(Debug, Default)]
pub struct Streams {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// Dropping it kills the program and what that has started.
pub struct Running<'a> {
    child: Child,
    status: Option<i32>,
    /// Becomes readable when the program ends.
    exit_sign: Option<OwnedFd>,
    stdin: Option<ChildStdin>,
    unsent: &'a [u8],
    /// Its stdout and stderr, until each is closed.
    streams: [Option<std::fs::File>; 2],
    pub output: Streams,
    bounds: Bounds,
    next_tick: Instant,
    group: Option<Doomed>,
    /// `None` for an unconfined program, whose descendants only `orphans` can find.
    supervisor: Option<Supervisor<'a>>,
    orphans: Option<Orphans>,
}

impl<'a> Running<'a> {
    /// Starts `command`, whose environment is all in it. Without a policy it has all of the user's rights.
    pub fn start(
        mut command: Command,
        policy: Option<&'a Confinement>,
        input: &'a [u8],
        bounds: Bounds,
    ) -> Result<Self> {
        let piped = |command: &mut Command| {
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        };
        let starting = Starting::begin().context("the call was cut short")?;
        let (mut child, supervisor, orphans) = match policy {
            Some(policy) => {
                let (child, supervisor) = Supervisor::spawn(command, policy, piped)?;
                (child, Some(supervisor), None)
            }
            None => {
                let orphans = Orphans::adopt();
                piped(&mut command);
                (command.process_group(0).spawn().context("cannot start the program")?, None, Some(orphans))
            }
        };
        let group = Some(Doomed::group_of(child.id()));
        drop(starting);
        let stdin = child.stdin.take();
        let streams = [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
        if let Some(stdin) = &stdin {
            rustix::io::ioctl_fionbio(stdin, true)?;
        }
        Ok(Self {
            exit_sign: kernel::exit_sign(&child),
            status: None,
            unsent: input,
            streams: streams.map(|stream| stream.map(Into::into)),
            output: Streams::default(),
            next_tick: Instant::now() + TICK,
            child,
            stdin,
            bounds,
            group,
            supervisor,
            orphans,
        })
    }

    /// Waits for the program itself to end. `watch` sees its stdout each time that has grown.
    pub fn wait(&mut self, mut watch: impl FnMut(&mut Vec<u8>)) -> Result<Ending> {
        loop {
            if let Some(status) = self.status {
                // What it printed is in the pipes by now, though its children may hold them open.
                while self.step(Duration::ZERO)? && self.overrun().is_none() {}
                return Ok(self.overrun().unwrap_or(Ending::Exited(status)));
            }
            let printed = self.output.stdout.len();
            self.step(self.next_tick.min(self.bounds.deadline).saturating_duration_since(Instant::now()))?;
            if self.output.stdout.len() > printed {
                watch(&mut self.output.stdout);
            }
            if let Some(overrun) = self.overrun() {
                return Ok(overrun);
            }
        }
    }

    /// Gives what the program has left running up to `time` more, within its limits. Returns whether all has ended.
    pub fn linger(&mut self, time: Duration) -> Result<bool> {
        let until = Instant::now() + time;
        while self.supervisor.as_mut().is_some_and(Supervisor::has_processes) {
            if Instant::now() >= until || self.overrun().is_some() {
                return Ok(false);
            }
            let wake = until.min(self.next_tick).min(self.bounds.deadline);
            self.step(wake.saturating_duration_since(Instant::now()))?;
        }
        while self.step(Duration::ZERO)? && self.overrun().is_none() {}
        Ok(true)
    }

    /// Lets those of an unconfined program's descendants stay that have left its process group.
    pub fn spare_daemons(&mut self) {
        if let Some(orphans) = self.orphans.take() {
            orphans.spare();
        }
    }

    /// Lets all that an unconfined program has started stay.
    pub fn spare_all(&mut self) {
        if let Some(group) = self.group.take_if(|_| self.supervisor.is_none()) {
            group.spare();
        }
        self.spare_daemons();
    }

    pub fn take_record(&mut self) -> Observed {
        self.supervisor.as_mut().map(Supervisor::take_record).unwrap_or_default()
    }

    /// Waits up to `time` for something to do, and does it. Returns whether a stream had news.
    fn step(&mut self, time: Duration) -> io::Result<bool> {
        let sources = [
            self.streams[0].as_ref().map(|stream| (stream.as_fd(), PollFlags::IN)),
            self.streams[1].as_ref().map(|stream| (stream.as_fd(), PollFlags::IN)),
            self.stdin.as_ref().map(|stdin| (stdin.as_fd(), PollFlags::OUT)),
            self.supervisor.as_ref().and_then(Supervisor::requests).map(|requests| (requests, PollFlags::IN)),
            self.exit_sign.as_ref().map(|sign| (sign.as_fd(), PollFlags::IN)),
        ];
        let mut polled: Vec<_> = sources.iter().flatten().map(|&(fd, it)| PollFd::from_borrowed_fd(fd, it)).collect();
        match poll(&mut polled, Timespec::try_from(time).ok().as_ref()) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let mut events = polled.iter().map(PollFd::revents);
        let [stdout, stderr, stdin, requests, exit] =
            sources.map(|source| source.and_then(|_| events.next()).unwrap_or(PollFlags::empty()));

        if let Some(supervisor) = self.supervisor.as_mut().filter(|_| !requests.is_empty()) {
            supervisor.serve(requests);
        }
        if !stdin.is_empty() {
            self.feed();
        }
        if !stdout.is_empty() {
            read_some(&mut self.streams[0], &mut self.output.stdout)?;
        }
        if !stderr.is_empty() {
            read_some(&mut self.streams[1], &mut self.output.stderr)?;
        }
        if self.status.is_none() && (!exit.is_empty() || self.exit_sign.is_none()) {
            let ended = self.child.try_wait()?;
            self.status = ended.map(|status| status.code().unwrap_or(128 + status.signal().unwrap_or_default()));
            self.exit_sign.take_if(|_| ended.is_some());
        }
        Ok(!(stdout | stderr).is_empty())
    }

    fn feed(&mut self) {
        match self.stdin.as_mut().map(|stdin| stdin.write(self.unsent)) {
            Some(Ok(sent)) if sent < self.unsent.len() => self.unsent = &self.unsent[sent..],
            Some(Err(error)) if error.kind() == io::ErrorKind::WouldBlock => {}
            // All is sent, or the program does not read it.
            _ => self.stdin = None,
        }
    }

    fn overrun(&mut self) -> Option<Ending> {
        let (bounds, now) = (self.bounds, Instant::now());
        if self.output.stdout.len().max(self.output.stderr.len()) > bounds.output {
            return Some(Ending::TooMuchOutput(bounds.output));
        }
        if now >= bounds.deadline {
            return Some(Ending::OutOfTime(bounds.time));
        }
        if now < self.next_tick {
            return None;
        }
        self.next_tick = now + TICK;
        let usage = self.supervisor.as_ref()?.usage();
        if usage.processes > MAX_PROCESSES {
            return Some(Ending::TooManyProcesses);
        }
        (usage.memory > bounds.memory).then_some(Ending::OutOfMemory(bounds.memory))
    }

    pub fn take_output(&mut self) -> Streams {
        mem::take(&mut self.output)
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.group = None;
        if self.status.is_none() {
            let _ = self.child.kill().and_then(|()| self.child.wait());
        }
    }
}

fn read_some(stream: &mut Option<std::fs::File>, printed: &mut Vec<u8>) -> io::Result<()> {
    let mut chunk = [0; 16 << 10];
    match stream.as_mut().map_or(Ok(0), |stream| stream.read(&mut chunk))? {
        0 => *stream = None,
        count => printed.extend(&chunk[..count]),
    }
    Ok(())
}
