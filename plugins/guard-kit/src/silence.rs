//! Keeps WASI out of the guards.
//!
//! The guards print nothing, but `std` would print a panic's message, and for that alone import a dozen interfaces
//! that the host must link on every call. A panic still traps, and the native tests show its message.

const STDERR: i32 = 2;

/// Takes the place of the C library's `write`, and drops what is printed. It traps on a file, so that a guard which
/// starts to write one finds out at once.
#[unsafe(no_mangle)]
extern "C" fn write(descriptor: i32, _bytes: *const u8, length: usize) -> usize {
    if descriptor > STDERR {
        std::arch::wasm32::unreachable();
    }
    length
}
