//! The first instructions of the process. Loading is a third of a call's cost, so they are trimmed.

use std::fs::File;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::stdio;

// The entry point that `build.rs` picks for a static PIE. It gives the kernel two pieces of advice before the C library
// has touched a page, and loses nothing where the kernel is too old for them.
#[cfg(prefaulting_entry)]
std::arch::global_asm!(
    ".globl hookcell_entry",
    ".macro advise start, end, advice",
    "lea rdi, [rip + \\start]",
    "and rdi, -4096",
    "lea rsi, [rip + \\end]",
    "sub rsi, rdi",
    "mov edx, \\advice",
    "mov eax, {madvise}",
    "syscall",
    ".endm",
    ".pushsection .text.hookcell_entry, \"ax\"",
    "hookcell_entry:",
    "mov r8, rdx",
    // Code that is read from disk in huge pages is cheaper to map, for every later call too.
    "advise __ehdr_start, etext, {huge_pages}",
    // The C library is about to relocate all constant data. One call copies it sooner than a fault for each page.
    "advise __init_array_start, __bss_start, {populate}",
    "mov rdx, r8",
    "jmp _start",
    ".popsection",
    huge_pages = const libc::MADV_HUGEPAGE,
    populate = const libc::MADV_POPULATE_WRITE,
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
