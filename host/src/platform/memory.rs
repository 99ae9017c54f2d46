use std::mem::MaybeUninit;

/// Advises the kernel that a large buffer is about to be filled.
#[cfg(target_os = "linux")]
pub fn prefer_huge_pages(buffer: &mut [MaybeUninit<u8>]) {
    const HUGE_PAGE_BYTES: usize = 2 << 20;
    let start = buffer.as_ptr().align_offset(HUGE_PAGE_BYTES).min(buffer.len());
    let aligned = &mut buffer[start..];
    // SAFETY: the range is ours, and this advice changes nothing in it.
    unsafe { libc::madvise(aligned.as_mut_ptr().cast(), aligned.len() & !(HUGE_PAGE_BYTES - 1), libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
pub fn prefer_huge_pages(_buffer: &mut [MaybeUninit<u8>]) {}
