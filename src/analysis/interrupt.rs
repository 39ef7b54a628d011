//! Stops cancelled work at once, by unwinding out of it.
//!
//! So no search has to hand an error up, and none can answer with a part of its result. The functions that long
//! loops pass call [`check`]. It does nothing outside [`run`], where work may write and must end in order.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};

use crate::report::Refusal;
use crate::workspace::Cancel;

thread_local! {
    static CURRENT: RefCell<Option<Cancel>> = const { RefCell::new(None) };
    /// A measure of work that does not depend on the machine.
    #[cfg(test)]
    pub(crate) static CHECKS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

/// What unwinds.
struct Interrupted;

/// Runs `work`, which must write nothing, until it ends or meets a [`check`] after being cancelled.
pub(crate) fn run<T>(cancel: &Cancel, work: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    let outer = CURRENT.replace(Some(cancel.clone()));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    CURRENT.set(outer);
    match result {
        Ok(result) => result,
        Err(cause) if cause.is::<Interrupted>() => Err(Cancel::refusal()),
        Err(cause) => panic::resume_unwind(cause),
    }
}

#[inline]
pub(crate) fn check() {
    #[cfg(test)]
    CHECKS.set(CHECKS.get() + 1);
    CURRENT.with_borrow(|cancel| stop_if_cancelled(cancel.as_ref()));
}

/// A [`check`] of this thread's work, for the parts of it that run on other threads.
pub(crate) fn checker() -> impl Fn() + Sync {
    let cancel = CURRENT.with_borrow(Clone::clone);
    move || stop_if_cancelled(cancel.as_ref())
}

fn stop_if_cancelled(cancel: Option<&Cancel>) {
    if cancel.is_some_and(Cancel::is_cancelled) {
        // Unlike a panic, this prints nothing.
        panic::resume_unwind(Box::new(Interrupted));
    }
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;
    use crate::report::Code;

    #[test]
    fn work_stops_at_the_first_check_after_it_is_cancelled() {
        let (cancel, mut turns) = (Cancel::default(), 0);
        let result = run(&cancel, || {
            while turns < 100 {
                check();
                turns += 1;
                if turns == 3 {
                    cancel.cancel();
                }
            }
            Ok(())
        });
        assert_eq!((result.map_err(|refusal| refusal.code), turns), (Err(Code::Cancelled), 3));
        // The thread is free for other work.
        check();
    }

    #[test]
    fn parallel_parts_stop_too() {
        let cancel = Cancel::default();
        cancel.cancel();
        let result = run(&cancel, || {
            let check = checker();
            Ok((0..100).into_par_iter().inspect(|_| check()).count())
        });
        assert_eq!(result.map_err(|refusal| refusal.code), Err(Code::Cancelled));
    }
}
