//! Learns what changed on disk without looking at every file.
//!
//! No thread listens. The kernel queues an event before a write returns, and the queue is drained when an
//! answer is needed, so nothing written before a request can be missed and an idle server does nothing.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod platform;

use std::collections::BTreeSet;
use std::ops::Bound;

pub(super) use platform::Watcher;

/// What happened since the folders were last read.
#[derive(Default)]
pub(super) struct Changes {
    /// The files and folders that were written, made, removed or moved. `None` if it may be any.
    paths: Option<BTreeSet<String>>,
}

impl Changes {
    pub(super) fn none() -> Self {
        Self { paths: Some(BTreeSet::new()) }
    }

    pub(super) fn are_known(&self) -> bool {
        self.paths.is_some()
    }

    /// Whether the path is known to have changed.
    pub(super) fn include(&self, path: &str) -> bool {
        self.paths.as_ref().is_some_and(|paths| paths.contains(path))
    }

    /// Whether a path that starts with `prefix` may have changed.
    pub(super) fn reach_below(&self, prefix: &str) -> bool {
        self.paths.as_ref().is_none_or(|paths| {
            let mut from_there = paths.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
            from_there.next().is_some_and(|path| path.starts_with(prefix))
        })
    }
}
