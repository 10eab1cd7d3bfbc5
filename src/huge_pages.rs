//! Huge pages for the arrays of a large graph.
//!
//! Page faults are about a third of the time that it takes to check plain LTSs, and Linux often gives huge pages only
//! on request. `docs/performance.md` says what the request gains.

/// Makes room for exactly `additional` more items, which the caller is about to add.
pub(crate) fn reserve<T>(items: &mut Vec<T>, additional: usize) {
    items.reserve_exact(additional);
    #[cfg(target_os = "linux")]
    request_for(items.spare_capacity_mut());
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code)]
fn request_for<T>(memory: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = memory.as_mut_ptr().cast::<std::ffi::c_void>();
    let before = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
    let length = size_of_val(memory).saturating_sub(before) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        let advice = rustix::mm::Advice::LinuxHugepage;
        // SAFETY: The range lies within `memory`, and this advice changes neither its content nor its address.
        // A kernel that has no huge pages refuses, which does no harm.
        let _ = unsafe { rustix::mm::madvise(start.wrapping_byte_add(before), length, advice) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_survive_before_in_and_beyond_the_reserved_room() {
        for additional in [0, 1, 1 << 19, 3 << 19] {
            let mut items = vec![0_u32, 1];
            reserve(&mut items, additional as usize);
            assert_eq!(items.capacity(), 2 + additional as usize);
            items.extend(2..additional + 10);
            assert!(items.into_iter().eq(0..additional + 10));
        }
    }
}
