//! Turns a recursion without end into a panic, which costs one answer. An overflow would end the process.

/// Room for the frames between two checks, and for unwinding.
const MARGIN: usize = 128 << 10;

/// For the functions that every search through names or types passes. Cancelled work stops here too.
#[inline]
pub(crate) fn require_room() {
    super::interrupt::check();
    assert!(stacker::remaining_stack().is_none_or(|it| it > MARGIN), "a search went on without end");
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    fn descend(depth: usize) -> usize {
        super::require_room();
        if black_box(true) { black_box(descend(depth + 1)) + 1 } else { depth }
    }

    #[test]
    fn an_endless_recursion_ends_only_its_thread() {
        let panic = std::thread::spawn(|| descend(0)).join().expect_err("no result");
        assert_eq!(panic.downcast_ref::<&str>(), Some(&"a search went on without end"));
    }
}
