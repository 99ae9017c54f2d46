//! Reads the event with the fewest copies and page faults for its size.

use std::io::{self, Read};

use anyhow::{Context, Result};

use crate::model::MAX_EVENT_BYTES;
use crate::platform;

/// Up to this size the heap has room, and a mapping of its own would cost more than the event.
const SMALL_EVENT_BYTES: usize = 8 << 10;
/// From this size on, faulting in small pages costs more than clearing a huge one.
const LARGE_EVENT_BYTES: usize = 256 << 10;

pub fn read_event() -> Result<Vec<u8>> {
    read_event_from(io::stdin()).context("cannot read the event on stdin")
}

/// Reads no more than it takes to know that the event is too large.
pub fn read_event_from(mut source: impl Read) -> io::Result<Vec<u8>> {
    let mut payload = Vec::with_capacity(SMALL_EVENT_BYTES);
    if fills(&mut source, &mut payload, SMALL_EVENT_BYTES)? {
        // Only the pages that are written cost anything, and a buffer that never grows again is never copied.
        payload.reserve_exact(MAX_EVENT_BYTES);
        if fills(&mut source, &mut payload, LARGE_EVENT_BYTES)? {
            platform::prefer_huge_pages(payload.spare_capacity_mut());
            fills(&mut source, &mut payload, MAX_EVENT_BYTES + 1)?;
        }
    }
    Ok(payload)
}

/// Whether `source` had enough to bring `payload` to `length`.
fn fills(source: impl Read, payload: &mut Vec<u8>, length: usize) -> io::Result<bool> {
    source.take((length - payload.len()) as u64).read_to_end(payload)?;
    Ok(payload.len() == length)
}
