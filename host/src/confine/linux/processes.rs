//! Decides the calls that name a process. Their arguments are numbers, which cannot change after the check.

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process, test_kill_process_group};

use super::broker::Broker;
use super::filter;
use super::listener::Response;
use super::outcome::{Outcome, look_outside};
use super::procfs;
use super::requester::Requester;

const IOPRIO_WHO_PROCESS: i32 = 1;

impl Broker<'_> {
    pub(super) fn process_call(&mut self, requester: &Requester) -> Option<Outcome> {
        let (first, second) = (requester.int(0), requester.int(1));
        Some(match requester.number {
            libc::SYS_kill => self.kill(first, second),
            libc::SYS_tkill | libc::SYS_tgkill | libc::SYS_rt_sigqueueinfo | libc::SYS_rt_tgsigqueueinfo => {
                self.if_inside(first)
            }
            libc::SYS_setpriority if first == libc::PRIO_PROCESS as i32 => self.if_inside(second),
            libc::SYS_ioprio_set if first == IOPRIO_WHO_PROCESS => self.if_inside(second),
            libc::SYS_setpriority | libc::SYS_ioprio_set => Err(look_outside().into()),
            libc::SYS_getppid => Ok(self.parent_of(requester)),
            libc::SYS_setsid => self.join_group(requester, 0, 0),
            libc::SYS_setpgid => self.join_group(requester, first, second),
            number if filter::TUNING.contains(&number) => self.if_inside(first),
            _ => return None,
        })
    }

    /// The program's real parent is hookcell, which has a new number on every call. It is told the agent's instead.
    fn parent_of(&self, requester: &Requester) -> Response {
        match self.policy.starter.filter(|_| requester.process() == Ok(self.groups.program)) {
            Some(starter) => Response::Number(procfs::parent_of_wrapper(starter).unwrap_or(starter).as_raw_pid()),
            None => Response::Proceed,
        }
    }

    fn kill(&self, number: i32, signal: i32) -> Outcome {
        let target = number.checked_abs().and_then(Pid::from_raw);
        match (number, target) {
            (-1, _) | (i32::MIN, _) => Err(look_outside().into()),
            // Signal 0 only asks whether a process is there, as a script does of the one in its lock file.
            (1.., Some(process)) if signal == 0 => {
                self.groups.reap_orphan(process);
                Ok(test_kill_process(process).map(|()| Response::Done)?)
            }
            (..=-1, Some(group)) if self.groups.has(group) => Ok(Response::Proceed),
            (..=-1, Some(group)) => {
                Err(test_kill_process_group(group).map_or_else(Into::into, |()| look_outside().into()))
            }
            _ => self.if_inside(number),
        }
    }

    /// Lets a call go on that acts on this process, where 0 is the requester.
    fn if_inside(&self, number: i32) -> Outcome {
        match process(number)? {
            Some(process) if self.groups.holds(process) => Ok(Response::Proceed),
            Some(process) => Err(test_kill_process(process).map_or_else(Into::into, |()| look_outside().into())),
            None => Ok(Response::Proceed),
        }
    }

    /// Ties the group that a process is about to enter, so that leaving its old one is no escape.
    fn join_group(&mut self, requester: &Requester, member: i32, group: i32) -> Outcome {
        let group = match process(group)?.or(process(member)?) {
            Some(group) => group,
            None => requester.process()?,
        };
        // A new group gets the number of its first member.
        if !self.groups.has(group) && !self.groups.holds(group) {
            return Err(Errno::PERM.into());
        }
        self.groups.tie(group)?;
        Ok(Response::Proceed)
    }
}

/// `None` for 0.
fn process(number: i32) -> Result<Option<Pid>, Errno> {
    if number < 0 { Err(Errno::INVAL) } else { Ok(Pid::from_raw(number)) }
}
