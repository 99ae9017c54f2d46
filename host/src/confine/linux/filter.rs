//! The seccomp filter: which system calls go to the supervisor, and which fail at once.
//!
//! It is assembled here because `seccompiler` has no action for a listener, and `libseccomp` is a C library.

use libc::*;

use crate::confine::policy::Confinement;

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: u32 = 0xC000_003E;
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: u32 = 0xC000_00B7;

/// The calls up to this one have been reviewed. Later ones, and x32's, look as if the kernel lacked them.
const LAST_KNOWN: c_long = SYS_mseal;

#[rustfmt::skip]
const SUPERVISED: &[c_long] = &[
    SYS_mkdirat, SYS_mknodat, SYS_unlinkat, SYS_renameat, SYS_renameat2, SYS_linkat, SYS_symlinkat, SYS_truncate,
    SYS_fchmod, SYS_fchmodat, SYS_fchmodat2, SYS_fchown, SYS_fchownat, SYS_utimensat,
    SYS_socket, SYS_connect, SYS_bind, SYS_listen,
    SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo, SYS_setsid, SYS_setpgid,
    SYS_setpriority, SYS_ioprio_set,
];

/// The older forms, which only some processors have.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const SUPERVISED_OLDER: &[c_long] = &[
    SYS_open, SYS_creat, SYS_mkdir, SYS_mknod, SYS_unlink, SYS_rmdir, SYS_rename, SYS_link, SYS_symlink,
    SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const SUPERVISED_OLDER: &[c_long] = &[];

/// Calls whose first argument is a process, or 0 for the requester.
pub const TUNING: [c_long; 5] =
    [SYS_prlimit64, SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr];

/// Ways around the supervisor, to which programs have a fallback.
const ABSENT: [c_long; 6] =
    [SYS_openat2, SYS_io_uring_setup, SYS_clone3, SYS_pidfd_send_signal, SYS_pidfd_getfd, SYS_userfaultfd];

/// An extended attribute can be an access list. Programs do without them, as many filesystems have none.
const ATTRIBUTES: [c_long; 6] =
    [SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr];

/// What reaches outside and needs no capability. These are refused, and the user is told.
#[rustfmt::skip]
const FORBIDDEN: &[(&str, &[c_long])] = &[
    ("namespaces", &[SYS_unshare, SYS_setns]),
    ("the kernel's keyrings", &[SYS_keyctl, SYS_add_key, SYS_request_key]),
    ("System V or POSIX message passing", &[
        SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
        SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink,
    ]),
    ("the kernel's tracing", &[SYS_bpf, SYS_perf_event_open, SYS_fanotify_init, SYS_syslog]),
    ("file handles", &[SYS_open_by_handle_at]),
];

const F_SETOWN_EX: u32 = 15;
/// Aiming SIGIO at a process, and a lease, which would stall the supervisor's own open past the time limit.
const REFUSED_FCNTLS: [u32; 3] = [F_SETOWN as u32, F_SETOWN_EX, F_SETLEASE as u32];
/// Typing into a terminal, aiming SIGIO at a process, and changing a file that is open only to read.
const REFUSED_IOCTLS: [u32; 9] = [
    TIOCSTI as u32,
    TIOCLINUX as u32,
    0x8901,      // FIOSETOWN
    0x8902,      // SIOCSPGRP
    0x4008_6602, // FS_IOC_SETFLAGS
    0x4004_6602, // FS_IOC32_SETFLAGS
    0x401C_5820, // FS_IOC_FSSETXATTR
    0x4080_6685, // FS_IOC_ENABLE_VERITY
    0x800C_6613, // FS_IOC_SET_ENCRYPTION_POLICY
];

const ALLOW: u32 = SECCOMP_RET_ALLOW;
const SUPERVISE: u32 = SECCOMP_RET_USER_NOTIF;

const fn fail(error: c_int) -> u32 {
    SECCOMP_RET_ERRNO | error as u32
}

/// What a forbidden call is for, to follow "may not use".
pub fn forbidden_name(number: c_long) -> &'static str {
    let listed = FORBIDDEN.iter().find(|(_, numbers)| numbers.contains(&number));
    // `clone` comes here only to make a namespace.
    listed.map_or("namespaces", |(name, _)| name)
}

pub fn program(policy: &Confinement) -> Vec<sock_filter> {
    let mut filter = Filter(vec![
        load(4),
        jump(BPF_JEQ, ARCHITECTURE, 1, 0),
        give(SECCOMP_RET_KILL_PROCESS),
        load(0),
        jump(BPF_JGT, LAST_KNOWN as u32, 0, 1),
        give(fail(ENOSYS)),
    ]);
    if policy.may_list_every_folder() {
        filter.allow_opening_folders();
    }
    // A path handle can be neither read nor written, and the kernel cannot hand one over.
    filter.by_argument(SYS_openat, 2, BPF_JSET, &[O_PATH as u32], ALLOW, SUPERVISE);
    #[cfg(target_arch = "x86_64")]
    filter.by_argument(SYS_open, 1, BPF_JSET, &[O_PATH as u32], ALLOW, SUPERVISE);
    filter.by_argument(SYS_fcntl, 1, BPF_JEQ, &REFUSED_FCNTLS, fail(EPERM), ALLOW);
    filter.by_argument(SYS_ioctl, 1, BPF_JEQ, &REFUSED_IOCTLS, fail(EPERM), ALLOW);
    filter.by_argument(SYS_clone, 0, BPF_JSET, &[CLONE_NEWUSER as u32], SUPERVISE, ALLOW);
    // The supervisor could no longer read the process's calls.
    filter.by_argument(SYS_prctl, 0, BPF_JEQ, &[PR_SET_DUMPABLE as u32], fail(0), ALLOW);
    // A pair of datagram sockets, which is what these two bits select, can send to any address.
    filter.by_argument(SYS_socketpair, 1, BPF_JSET, &[(SOCK_DGRAM & SOCK_RAW) as u32], SUPERVISE, ALLOW);
    for number in TUNING {
        filter.by_argument(number, 0, BPF_JEQ, &[0], ALLOW, SUPERVISE);
    }
    if !policy.reaches_network() {
        // This flag connects without `connect`.
        for (number, flags) in [(SYS_sendto, 3), (SYS_sendmsg, 2), (SYS_sendmmsg, 3)] {
            filter.by_argument(number, flags, BPF_JSET, &[MSG_FASTOPEN as u32], fail(EOPNOTSUPP), ALLOW);
        }
    }
    if policy.starter.is_some() {
        filter.always(&[SYS_getppid], SUPERVISE);
    }
    let forbidden = FORBIDDEN.iter().flat_map(|(_, numbers)| *numbers);
    filter.always(&SUPERVISED.iter().chain(SUPERVISED_OLDER).chain(forbidden).copied().collect::<Vec<_>>(), SUPERVISE);
    filter.always(&ABSENT, fail(ENOSYS));
    filter.always(&ATTRIBUTES, fail(EOPNOTSUPP));
    filter.0.push(give(ALLOW));
    filter.0
}

/// Between its rules, the call's number is loaded.
struct Filter(Vec<sock_filter>);

impl Filter {
    fn always(&mut self, numbers: &[c_long], action: u32) {
        let numbers: Vec<_> = numbers.iter().map(|&number| number as u32).collect();
        self.0.extend(if_any(BPF_JEQ, &numbers, action));
    }

    /// Spares the supervisor a program's walk through a tree. These flags can open nothing but a folder, to read it.
    fn allow_opening_folders(&mut self) {
        let deciding_flags = O_TMPFILE | O_DIRECTORY | O_CREAT | O_TRUNC | O_ACCMODE;
        self.0.extend([
            jump(BPF_JEQ, SYS_openat as u32, 0, 5),
            load_argument(2),
            keep_bits(deciding_flags as u32),
            jump(BPF_JEQ, O_DIRECTORY as u32, 0, 1),
            give(ALLOW),
            load(0),
        ]);
    }

    /// Decides a call by whether the low half of one argument, which is all that the kernel reads, passes a test.
    fn by_argument(&mut self, number: c_long, argument: u32, test: u32, values: &[u32], then: u32, otherwise: u32) {
        let body = [vec![load_argument(argument)], if_any(test, values, then), vec![give(otherwise)]].concat();
        self.0.push(jump(BPF_JEQ, number as u32, 0, body.len() as u8));
        self.0.extend(body);
    }
}

/// Gives `action` if what is loaded passes the test with any of the values, and else goes on.
fn if_any(test: u32, values: &[u32], action: u32) -> Vec<sock_filter> {
    let tests = values.iter().enumerate().map(|(index, &value)| {
        let later = (values.len() - 1 - index) as u8;
        jump(test, value, later, u8::from(later == 0))
    });
    tests.chain([give(action)]).collect()
}

fn load(offset: u32) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset }
}

fn load_argument(index: u32) -> sock_filter {
    load(16 + 8 * index)
}

fn keep_bits(mask: u32) -> sock_filter {
    sock_filter { code: (BPF_ALU | BPF_AND | BPF_K) as u16, jt: 0, jf: 0, k: mask }
}

fn jump(test: u32, value: u32, if_true: u8, if_false: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | test | BPF_K) as u16, jt: if_true, jf: if_false, k: value }
}

fn give(action: u32) -> sock_filter {
    sock_filter { code: (BPF_RET | BPF_K) as u16, jt: 0, jf: 0, k: action }
}
