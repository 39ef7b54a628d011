//! Sets the process up for work: logs, threads, and a net under panics.

use std::num::NonZeroUsize;
use std::str::FromStr;
use std::{env, io, thread};

use tracing::level_filters::LevelFilter;

use super::bad_call;
use crate::engine::STACK_BYTES;
use crate::report::Refusal;

pub(super) fn run<T: Send>(work: impl FnOnce() -> Result<T, Refusal> + Send) -> Result<T, Refusal> {
    let level = setting("RESECT_LOG", "off, error, warn, info, debug or trace")?.unwrap_or(LevelFilter::WARN);
    tracing_subscriber::fmt().with_max_level(level).with_writer(io::stderr).log_internal_errors(false).init();

    let workers = setting("RESECT_MAX_WORKERS", "a number from 1 up")?.map_or(0, NonZeroUsize::get);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(workers).stack_size(STACK_BYTES);
    pool.build_global().map_err(cannot_start)?;
    tracing::debug!(workers = rayon::current_num_threads(), "started");
    on_large_stack(work)
}

/// An empty variable counts as unset.
pub(super) fn setting<T: FromStr>(name: &str, expected: &str) -> Result<Option<T>, Refusal> {
    let Some(value) = env::var_os(name).filter(|value| !value.is_empty()) else { return Ok(None) };
    let parsed = value.to_str().and_then(|value| value.parse().ok());
    parsed.map(Some).ok_or_else(|| bad_call(format!("{name} must be {expected}, not {value:?}")))
}

/// A panic becomes a refusal.
pub(super) fn on_large_stack<T: Send>(
    work: impl FnOnce() -> Result<T, Refusal> + Send,
) -> Result<T, Refusal> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread.map_err(cannot_start)?.join().unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("unknown cause");
            Err(Refusal::bug(cause))
        })
    })
}

fn cannot_start(error: impl std::error::Error) -> Refusal {
    bad_call(format!("cannot start a thread: {error}; set RESECT_MAX_WORKERS lower"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Code;

    #[test]
    fn a_panic_becomes_a_refusal() {
        let refusal = on_large_stack::<()>(|| panic!("no node at {}", std::hint::black_box(7))).unwrap_err();
        assert_eq!(refusal.code, Code::Internal);
        assert!(refusal.message.contains("no node at 7"), "{refusal}");
    }
}
