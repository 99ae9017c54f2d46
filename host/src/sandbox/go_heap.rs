//! Keeps Go's heap off the pages of the preview1 adapter.
//!
//! The adapter takes its two pages by growing the memory. Go, since 1.24, takes everything after its static data for
//! heap, whoever grew it. So its note of where that data ends is moved past the adapter's pages.

use anyhow::Result;
use wasmparser::{Parser, Payload};

const PRODUCER: &[u8] = b"Go cmd/compile";
const PAGE_BYTES: u64 = 64 << 10;
/// Its stack and its state.
const ADAPTER_PAGES: u64 = 2;
/// In Go's `moduledata`, the start and end of five kinds of data, and then the end of them all.
const BOUNDS: usize = 11;
const WORD_BYTES: usize = size_of::<u64>();

/// Leaves any module but Go's as it is.
pub fn move_past_adapter(module: &mut [u8]) -> Result<()> {
    let (mut is_go, mut pages, mut data) = (false, 0, 0..0);
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::CustomSection(section) => {
                is_go |=
                    section.name() == "producers" && section.data().windows(PRODUCER.len()).any(|it| it == PRODUCER);
            }
            Payload::MemorySection(memories) => {
                pages = memories.into_iter().flatten().next().map_or(0, |it| it.initial)
            }
            Payload::DataSection(segments) => data = segments.range(),
            _ => {}
        }
    }
    let Some(data) = module.get_mut(data).filter(|_| is_go) else { return Ok(()) };
    let memory_bytes = pages.saturating_mul(PAGE_BYTES);
    let written_bytes = data.len() as u64;
    let holds_bounds = |bytes: &[u8]| {
        let words = || bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes);
        let (end, next) = (words().nth(BOUNDS - 1), words().nth(BOUNDS));
        // The word after them points back into the read-only data, which comes first.
        words().take(BOUNDS).is_sorted()
            && next > Some(0)
            && next < words().next()
            && end.is_some_and(|end| (written_bytes..=memory_bytes).contains(&end))
    };
    if let Some(start) = data.windows((BOUNDS + 1) * WORD_BYTES).rposition(holds_bounds) {
        let end = memory_bytes.saturating_add(ADAPTER_PAGES * PAGE_BYTES);
        data[start + (BOUNDS - 1) * WORD_BYTES..][..WORD_BYTES].copy_from_slice(&end.to_le_bytes());
    }
    Ok(())
}
