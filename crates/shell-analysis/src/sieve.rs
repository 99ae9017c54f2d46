/// A set of programs, known only by how their names start.
///
/// Every command meets hundreds of patterns. A sieve, made when the tables are compiled, dismisses most at once.
#[derive(Clone, Copy, Debug)]
pub struct Sieve([u64; 4]);

impl Sieve {
    /// The programs that these [`Pattern`](super::Pattern)s name.
    pub const fn of(mut patterns: &[&str]) -> Self {
        let mut sieve = Self([0; 4]);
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

    const fn add(&mut self, pattern: &[u8]) {
        match pattern {
            [b'*' | b'?' | b'[', ..] | [_, b'*' | b'?' | b'[', ..] => self.0 = [u64::MAX; 4],
            [_, b'|' | b' ', ..] => self.0[0] |= 1,
            _ => self.0[slot(pattern) / 64] |= 1 << (slot(pattern) % 64),
        }
    }

    /// False only for a program that is not in the set.
    #[inline(always)]
    pub fn admits(&self, program: &str) -> bool {
        let slot = slot(program.as_bytes());
        self.0[slot / 64] >> (slot % 64) & 1 == 1
    }
}

#[inline(always)]
const fn slot(name: &[u8]) -> usize {
    if let [first, second, ..] = *name { (first as usize * 27 + second as usize) % 256 } else { 0 }
}
