//! A quick and repeatable stand-in for the fuzzer, for the everyday tests.

use std::panic::catch_unwind;

/// Checks each seed, and then `rounds` of them with pieces dropped, changed or taken from another.
pub fn try_changes(check: fn(&[u8]), seeds: &[Vec<u8>], rounds: usize) {
    let mut random = fastrand::Rng::with_seed(1);
    let changed = (0..rounds).map(|_| {
        let mut input = random.choice(seeds).unwrap().clone();
        for _ in 0..random.usize(1..4) {
            let other = random.choice(seeds).unwrap();
            let [dropped, taken] = [input.len(), other.len()].map(|length| {
                let start = random.usize(..=length);
                start..length.min(start + random.usize(..8))
            });
            let piece = if random.u8(..4) == 0 { vec![random.u8(..)] } else { other[taken].into() };
            input.splice(dropped, piece);
        }
        input
    });
    for input in seeds.iter().cloned().chain(changed) {
        assert!(catch_unwind(|| check(&input)).is_ok(), "on b\"{}\"", input.escape_ascii());
    }
}
