//! Passes over the words that are short and have no [`Cue`], which are nearly all, 64 bytes at a time.
//!
//! It saves `redact` nothing on a small output, a tenth of a call on 100 KB, and a quarter on 10 MB.

use super::cue::Cue;
use super::formats::MIN_TOKEN_BYTES;

const BLOCK_BYTES: u32 = u64::BITS;

/// A place at or after `at` that is not within a word, and before which the scanner would find nothing.
pub fn pass_plain_words(text: &[u8], mut at: usize) -> usize {
    while let Some(block) = text[at..].first_chunk() {
        // In each of these sets, bit `n` stands for byte `n` of the block.
        let in_word = word_bits(block);
        let mut after_word = !in_word & (in_word << 1);
        let first_long_word = long_word_starts(in_word).trailing_zeros();
        while after_word.trailing_zeros() < first_long_word {
            let end = after_word.trailing_zeros();
            if Cue::of_word_before(text, at + end as usize).is_some() {
                let length = (in_word << (BLOCK_BYTES - end)).leading_ones();
                return at + (end - length) as usize;
            }
            after_word = without_lowest_bit(after_word);
        }
        if first_long_word < BLOCK_BYTES {
            return at + first_long_word as usize;
        }
        // The last word may go on, so the next block starts with it.
        at += (BLOCK_BYTES - in_word.leading_ones()) as usize;
    }
    at
}

#[inline(always)]
fn without_lowest_bit(bits: u64) -> u64 {
    bits & (bits - 1)
}

/// The bits at which a run of [`MIN_TOKEN_BYTES`] starts.
#[inline(always)]
fn long_word_starts(in_word: u64) -> u64 {
    // Two runs that touch or overlap make a longer one.
    let of_2 = in_word & (in_word >> 1);
    let of_4 = of_2 & (of_2 >> 2);
    let of_8 = of_4 & (of_4 >> 4);
    let of_16 = of_8 & (of_8 >> 8);
    of_16 & (of_16 >> (MIN_TOKEN_BYTES - 16))
}

/// A bit for each byte that can be part of a word.
#[cfg(not(target_feature = "simd128"))]
fn word_bits(block: &[u8; 64]) -> u64 {
    block.iter().rfold(0, |bits, &byte| bits << 1 | u64::from(super::bytes::IN_WORD[usize::from(byte)]))
}

/// The same, 16 bytes at a time. Only a plugin runs this, so an end-to-end test compares `redact` with the host.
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
