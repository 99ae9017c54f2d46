/// A set of programs, known only by how their names start.
///
/// Every command meets hundreds of patterns. A sieve, made when the tables are compiled, dismisses most at once.
#[derive(Clone, Copy, Debug)]
pub struct Sieve(u128);

impl Sieve {
    /// The programs that these [`Pattern`](super::Pattern)s name.
    pub const fn of(mut patterns: &[&str]) -> Self {
        let mut bits = 0;
        while let [pattern, others @ ..] = patterns {
            let mut rest = pattern.as_bytes();
            bits |= bit(rest);
            while let [first, after @ ..] = rest
                && *first != b' '
            {
                bits |= if *first == b'|' { bit(after) } else { 0 };
                rest = after;
            }
            patterns = others;
        }
        Self(bits)
    }

    /// False only for a program that is not in the set.
    #[inline(always)]
    pub fn admits(&self, program: &str) -> bool {
        self.0 & bit(program.as_bytes()) != 0
    }
}

#[inline(always)]
const fn bit(name: &[u8]) -> u128 {
    match *name {
        [b'*' | b'?', ..] | [_, b'*' | b'?', ..] => u128::MAX,
        [] | [_] | [_, b'|' | b' ', ..] => 1,
        [first, second, ..] => 1 << ((first as u32 * 19 + second as u32) % u128::BITS),
    }
}
