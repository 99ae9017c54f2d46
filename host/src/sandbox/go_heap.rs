//! Keeps Go's heap off the pages of the preview1 adapter.
//!
//! The adapter takes its two pages by growing the memory. Go, since 1.24, takes everything after its static data for
//! heap, whoever grew it. So its note of where that data ends is moved past the adapter's pages.

use anyhow::{Result, bail};
use wasmparser::{Parser, Payload};

/// The name of Go's entry point. Its runtime keeps names among the data, where no stripping reaches them.
const ENTRY_POINT: &[u8] = b"_rt0_wasm_wasip1\0";
const PAGE_BYTES: u64 = 64 << 10;
/// Its stack and its state.
const ADAPTER_PAGES: u64 = 2;
/// In Go's `moduledata`, the start and end of five kinds of data, and then the end of them all.
const BOUNDS: usize = 11;
const WORD_BYTES: usize = size_of::<u64>();

/// Leaves any module but Go's as it is. One in a layout that is not known is refused: with its heap on the adapter,
/// or the wrong word changed, it could give any verdict.
pub fn move_past_adapter(module: &mut [u8]) -> Result<()> {
    let (mut pages, mut data) = (0, 0..0);
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::MemorySection(memories) => {
                pages = memories.into_iter().flatten().next().map_or(0, |it| it.initial)
            }
            Payload::DataSection(segments) => data = segments.range(),
            _ => {}
        }
    }
    let is_go = |data: &&mut [u8]| memchr::memmem::find(data, ENTRY_POINT).is_some();
    let Some(data) = module.get_mut(data).filter(is_go) else { return Ok(()) };
    let memory_bytes = pages.saturating_mul(PAGE_BYTES);
    let windows = data.windows((BOUNDS + 1) * WORD_BYTES).enumerate();
    let found = windows.filter(|(_, bytes)| holds_bounds(bytes.as_chunks().0, memory_bytes));
    let [(start, _)] = found.take(2).collect::<Vec<_>>()[..] else {
        bail!("it is a Go program whose memory layout hookcell does not know; build it with Go 1.21 to 1.26")
    };
    let end = memory_bytes.saturating_add(ADAPTER_PAGES * PAGE_BYTES);
    data[start + (BOUNDS - 1) * WORD_BYTES..][..WORD_BYTES].copy_from_slice(&end.to_le_bytes());
    Ok(())
}

fn holds_bounds(words: &[[u8; WORD_BYTES]], memory_bytes: u64) -> bool {
    let word = |index: usize| u64::from_le_bytes(words[index]);
    let end = word(BOUNDS - 1);
    // The word after them points back into the read-only data, which comes first.
    (1..word(0)).contains(&word(BOUNDS))
        && end <= memory_bytes
        && (0..BOUNDS).map(word).is_sorted()
        // The last kind is empty, so four bounds in a row are that end.
        && word(BOUNDS - 5) < end
        && word(BOUNDS - 4) == end
}
