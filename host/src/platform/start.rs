//! The first instructions of the process. Loading is a third of a call's cost, so they are trimmed.

use std::fs::File;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::stdio;

// The entry point that `build.rs` picks for a static PIE. The C library is about to relocate every page of our
// constant data; one `madvise(MADV_POPULATE_WRITE)` copies them sooner than a fault for each. If the kernel is too old
// for that, nothing is lost.
#[cfg(prefaulting_entry)]
std::arch::global_asm!(
    ".globl hookcell_entry",
    "hookcell_entry:",
    "mov r8, rdx",
    "lea rdi, [rip + __init_array_start]",
    "and rdi, -4096",
    "lea rsi, [rip + __bss_start]",
    "sub rsi, rdi",
    "mov edx, {advice}",
    "mov eax, {madvise}",
    "syscall",
    "mov rdx, r8",
    "jmp _start",
    advice = const libc::MADV_POPULATE_WRITE,
    madvise = const libc::SYS_madvise,
);

/// What Rust's runtime does before `main`, without its search of `/proc/self/maps` for the stack's bounds.
pub fn prepare_process() {
    // SAFETY: ignoring a signal runs no code.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };

    // A file that we open must not take the number of a closed stream, or the reply would be written into it.
    let mut streams =
        [stdio::stdin(), stdio::stdout(), stdio::stderr()].map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::empty()));
    let _ = poll(&mut streams, Some(&Timespec::default()));
    for _ in streams.iter().filter(|stream| stream.revents().contains(PollFlags::NVAL)) {
        // It gets the lowest free number, and keeps it.
        std::mem::forget(File::options().read(true).write(true).open("/dev/null"));
    }
}
