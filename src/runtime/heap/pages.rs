//! What the heap tells the system's allocator and the kernel. Only speed depends on it.

/// From this size on, memory is worth the coarser grain of huge pages.
pub const HUGE_PAGES_FROM: usize = 16 << 20;

/// By default glibc hands a swept array's pages back at once, and the next array faults them in again.
pub fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these two settings only change when the allocator talks to the kernel.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, HUGE_PAGES_FROM as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 32 << 20);
    }
}

/// With small pages, nearly every access to a large map misses the TLB, and each new page is a fault.
pub fn prefer_huge_pages(start: *mut u8, size: usize) {
    #[cfg(target_os = "linux")]
    // SAFETY: the advice changes no content. It covers whole pages, so that the allocator's mapping stays in
    // one piece and can still be moved without a copy.
    unsafe {
        let before = start.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::madvise(start.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE);
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (start, size);
}
