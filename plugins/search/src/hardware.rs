//! Hints that make a large table faster, and change nothing else.

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch has no visible effect.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast());
    }
}

#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn prefer_huge_pages<T>(list: &Vec<T>) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let bytes = list.capacity() * size_of::<T>();
        if bytes >= HUGE_PAGE {
            // Advice on just a part of a mapping would split it, and the list could no longer grow
            // without being copied.
            let before = list.as_ptr().addr() % rustix::param::page_size();
            let start = list.as_ptr().wrapping_byte_sub(before).cast_mut().cast();
            let advice = rustix::mm::Advice::LinuxHugepage;
            // SAFETY: the pages are mapped, and this advice leaves their contents alone.
            let _ = unsafe { rustix::mm::madvise(start, before + bytes, advice) };
        }
    }
}
