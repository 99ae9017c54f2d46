//! A quick test of whether a program can be among those that some patterns name.

use hookcell_glob::is_wildcard;

const SLOTS: usize = 256;
const SLOTS_PER_WORD: usize = u64::BITS as usize;
/// The slot of all names that are shorter than two bytes.
const SHORT_NAMES: usize = 0;

/// A set of programs, known only by a hash of the first two bytes of their names. It has one bit for each hash.
///
/// Every command meets hundreds of patterns. A sieve, made when the tables are compiled, dismisses most at once.
#[derive(Clone, Copy, Debug)]
pub struct Sieve([u64; SLOTS / SLOTS_PER_WORD]);

impl Sieve {
    const EMPTY: Self = Self([0; _]);
    const FULL: Self = Self([u64::MAX; _]);

    /// The programs that these [`Pattern`](crate::Pattern)s name: the alternatives in the first word of each.
    pub const fn of(mut patterns: &[&str]) -> Self {
        let mut sieve = Self::EMPTY;
        while let [pattern, others @ ..] = patterns {
            let mut rest = pattern.as_bytes();
            sieve.add(rest);
            while let [first, after @ ..] = rest
                && *first != b' '
            {
                if *first == b'|' {
                    sieve.add(after);
                }
                rest = after;
            }
            patterns = others;
        }
        sieve
    }

    /// Adds the program that `pattern` starts with.
    const fn add(&mut self, pattern: &[u8]) {
        match *pattern {
            [first, ..] if is_wildcard(first) => *self = Self::FULL,
            [_, second, ..] if is_wildcard(second) => *self = Self::FULL,
            [_, b'|' | b' ', ..] => self.fill(SHORT_NAMES),
            _ => self.fill(slot_of(pattern)),
        }
    }

    const fn fill(&mut self, slot: usize) {
        self.0[slot / SLOTS_PER_WORD] |= 1 << (slot % SLOTS_PER_WORD);
    }

    /// False only for a program that is not in the set.
    #[inline(always)]
    pub fn admits(&self, program: &str) -> bool {
        let slot = slot_of(program.as_bytes());
        self.0[slot / SLOTS_PER_WORD] & (1 << (slot % SLOTS_PER_WORD)) != 0
    }
}

#[inline(always)]
const fn slot_of(name: &[u8]) -> usize {
    match *name {
        [first, second, ..] => (first as usize * 27 + second as usize) % SLOTS,
        _ => SHORT_NAMES,
    }
}
