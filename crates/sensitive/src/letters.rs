//! A cheap test that goes before a comparison of texts.

/// The bytes that a text has, in either case. Some other bytes share a bit, so it can only rule a match out.
#[derive(Clone, Copy, Debug)]
pub struct Letters(u64);

/// The bit of each byte. Letters have one each, apart from digits and the usual punctuation.
static BITS: [u64; 256] = {
    let mut bits = [0; 256];
    let mut byte = 0;
    while byte < bits.len() {
        bits[byte] = 1 << ((byte as u8).to_ascii_uppercase() % 64);
        byte += 1;
    }
    bits
};

impl Letters {
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn of(text: &[u8]) -> Self {
        text.iter().fold(Self::NONE, |letters, &byte| letters.with(byte))
    }

    pub fn of_last_name(path: &str) -> Self {
        path.bytes().rev().take_while(|&byte| byte != b'/').fold(Self::NONE, Self::with)
    }

    #[inline(always)]
    fn with(self, byte: u8) -> Self {
        Self(self.0 | BITS[usize::from(byte)])
    }

    #[inline(always)]
    pub fn without(self, byte: u8) -> Self {
        Self(self.0 & !BITS[usize::from(byte)])
    }

    #[inline(always)]
    pub fn has(self, byte: u8) -> bool {
        self.0 & BITS[usize::from(byte)] != 0
    }

    #[inline(always)]
    pub fn has_all(self, others: Self) -> bool {
        others.0 & !self.0 == 0
    }
}
