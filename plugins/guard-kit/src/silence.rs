//! Keeps WASI out of the guards.
//!
//! They print nothing, but `std` would print a panic's message, and for that alone import a dozen interfaces that
//! the host must link on every call. This takes the place of the C library's `write`. A panic still traps, and the
//! native tests show its message.

#[unsafe(no_mangle)]
extern "C" fn write(_descriptor: i32, _bytes: *const u8, length: usize) -> usize {
    length
}
