use wasmtime::{ResourceLimiter, Result, ensure};

use crate::model::Size;

/// Limits all of a plugin's memories and tables together. Wasmtime's own limiter would allow that much for each.
#[derive(Debug)]
pub struct Limiter {
    pub limit: u64,
    /// Nothing shrinks, so this is also the peak.
    pub used: u64,
}

impl Limiter {
    /// Traps, where a refusal would let a guard carry on without the memory that it needed. Growth past the plugin's
    /// own `maximum` never happens, so it is not counted.
    fn grow(&mut self, current: usize, desired: usize, maximum: Option<usize>, unit_bytes: usize) -> Result<bool> {
        if maximum.is_some_and(|maximum| desired > maximum) {
            return Ok(false);
        }
        let used = self.used.saturating_add(desired.saturating_sub(current).saturating_mul(unit_bytes) as u64);
        ensure!(used <= self.limit, "needed more than its {} of memory (`limits.memory`)", Size(self.limit));
        self.used = used;
        Ok(true)
    }
}

impl ResourceLimiter for Limiter {
    fn memory_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> Result<bool> {
        self.grow(current, desired, maximum, 1)
    }

    fn table_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> Result<bool> {
        self.grow(current, desired, maximum, size_of::<usize>())
    }

    // Python links a module for each of its native libraries.
    fn instances(&self) -> usize {
        256
    }

    fn tables(&self) -> usize {
        64
    }

    fn memories(&self) -> usize {
        16
    }
}
