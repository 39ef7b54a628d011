//! Shows on a terminal that long work goes on.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use crate::text::{printable, shortened};

/// Work that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

static SPINNER: Mutex<Option<ProgressBar>> = Mutex::new(None);

pub(super) fn during<T>(title: &str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (title, started) = (shortened(&printable(title), 60), Instant::now());
    std::thread::scope(|scope| {
        let (_until_done, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            while done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if started.elapsed() >= PATIENCE {
                    let mut spinner = spinner();
                    let bar = spinner.get_or_insert_with(ProgressBar::new_spinner);
                    bar.set_message(format!("{title} ({} s)", started.elapsed().as_secs()));
                    bar.tick();
                }
            }
            spinner().take().inspect(ProgressBar::finish_and_clear);
        });
        work()
    })
}

/// Lets `write` put lines above the spinner.
pub(super) fn aside(write: impl FnOnce()) {
    match &*spinner() {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

fn spinner() -> MutexGuard<'static, Option<ProgressBar>> {
    SPINNER.lock().unwrap_or_else(PoisonError::into_inner)
}
