//! Passes over the words that cannot start a credential, which are nearly all, 64 bytes at a time.

use super::formats::MIN_TOKEN_BYTES;
use super::named;

/// A place at or after `at` that is not within a word, and before which the scanner would find nothing.
pub fn pass_plain_words(text: &[u8], mut at: usize) -> usize {
    while let Some(block) = text[at..].first_chunk() {
        let words = word_bits(block);
        let long_start = long_starts(words).trailing_zeros();
        let mut ends = !words & words << 1;
        while ends.trailing_zeros() < long_start {
            let end = ends.trailing_zeros();
            if may_lead_on(text, at + end as usize) {
                return at + (end - (words << (64 - end)).leading_ones()) as usize;
            }
            ends &= ends - 1;
        }
        if long_start < 64 {
            return at + long_start as usize;
        }
        // The last word may go on in the next block.
        at += 64 - words.leading_ones() as usize;
    }
    at
}

/// Whether the word that ends here may be a URL's scheme, a name, `-----BEGIN`, `Bearer`, `--user` or `-u`.
#[inline(always)]
fn may_lead_on(text: &[u8], end: usize) -> bool {
    let word = &text[..end];
    named::may_be_name(word)
        || matches!(word, [.., b'G', b'I', b'N'] | [.., b'r' | b's', b'e', b'r'] | [.., b'-', b'u'])
        || matches!(text[end..], [b':', b'/', ..])
}

/// The bits at which a run of [`MIN_TOKEN_BYTES`] starts.
fn long_starts(words: u64) -> u64 {
    [1, 2, 4, 8, MIN_TOKEN_BYTES - 16].into_iter().fold(words, |starts, shift| starts & starts >> shift)
}

/// A bit for each byte that can be part of a word.
#[cfg(not(target_feature = "simd128"))]
fn word_bits(block: &[u8; 64]) -> u64 {
    block.iter().rfold(0, |bits, &byte| bits << 1 | u64::from(super::IN_WORD[usize::from(byte)]))
}

#[cfg(target_feature = "simd128")]
fn word_bits(block: &[u8; 64]) -> u64 {
    use std::arch::wasm32::{u8x16_bitmask, u8x16_le, u8x16_splat, u8x16_sub, u64x2, v128_or};

    block.as_chunks::<16>().0.iter().rfold(0, |bits, chunk| {
        let chunk = u128::from_le_bytes(*chunk);
        let bytes = u64x2(chunk as u64, (chunk >> 64) as u64);
        let within = |first, last| u8x16_le(u8x16_sub(bytes, u8x16_splat(first)), u8x16_splat(last - first));
        let letters = v128_or(within(b'a', b'z'), within(b'A', b'Z'));
        let others = v128_or(within(b'0', b'9'), v128_or(within(b'-', b'.'), within(b'_', b'_')));
        bits << 16 | u64::from(u8x16_bitmask(v128_or(letters, others)))
    })
}
