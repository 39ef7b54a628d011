//! Reads files, and gives the same `Arc` for an unchanged one for as long as anybody holds it.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

use rustc_hash::FxHashMap;

use super::{embedded, encoding, lock};
use crate::index::{self, Stamp};
use crate::report::{Code, Refusal};
use crate::text::{FilePath, Source};

/// How much of the text read last is kept even if nobody holds it.
const RECENT_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Sources(Mutex<Known>);

#[derive(Default)]
struct Known {
    by_path: FxHashMap<FilePath, (Option<Stamp>, Weak<Source>)>,
    recent: VecDeque<Arc<Source>>,
    recent_bytes: usize,
}

impl Sources {
    /// Always looks at the disk, so the text that gets edited does not rest on the watcher.
    pub(super) fn read(&self, path: &FilePath, native: &Path) -> Result<Arc<Source>, Refusal> {
        let metadata = native.metadata().map_err(|error| refusal(path, &error))?;
        if !metadata.is_file() {
            return Err(Refusal::new(Code::FileNotFound, format!("{path} is not a file")));
        }
        let known =
            lock(&self.0).by_path.get(path).and_then(|(stamp, source)| Some((*stamp, source.upgrade()?)));
        if let Some((Some(stamp), source)) = &known
            && Stamp::of(&metadata) == Some(*stamp)
        {
            return Ok(source.clone());
        }
        let mut bytes = Vec::new();
        let stamp = index::read_file(native, &mut bytes).map_err(|error| refusal(path, &error))?;
        let fresh = encoding::decode(path, &bytes).and_then(|file| embedded::code_of(Arc::new(file)));
        let fresh = fresh.map_err(|cause| unreadable(path, cause))?;
        let source = known.map(|it| it.1).filter(|known| known.is_same(&fresh)).unwrap_or(fresh);
        lock(&self.0).remember(stamp, &source);
        Ok(source)
    }
}

pub(super) fn read_opaque(path: &FilePath, native: &Path) -> Result<Arc<Source>, Refusal> {
    let mut bytes = Vec::new();
    index::read_file(native, &mut bytes).map_err(|error| refusal(path, &error))?;
    Ok(Arc::new(encoding::decode_opaque(path, &bytes)))
}

pub(super) fn missing(path: &FilePath) -> Refusal {
    Refusal::new(Code::FileNotFound, format!("{path} does not exist"))
}

fn refusal(path: &FilePath, error: &io::Error) -> Refusal {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => missing(path),
        _ => unreadable(path, error),
    }
}

fn unreadable(path: &FilePath, cause: impl std::fmt::Display) -> Refusal {
    Refusal::new(Code::UnreadableFile, format!("{path} cannot be read: {cause}"))
}

impl Known {
    fn remember(&mut self, stamp: Option<Stamp>, source: &Arc<Source>) {
        if self.by_path.len() == self.by_path.capacity() {
            self.by_path.retain(|_, (_, source)| source.strong_count() > 0);
            self.by_path.reserve(self.by_path.len());
        }
        self.by_path.insert(source.path.clone(), (stamp, Arc::downgrade(source)));
        let weight = |source: &Arc<Source>| source.file().text().len() + size_of::<Source>();
        self.recent_bytes += weight(source);
        self.recent.push_back(source.clone());
        while self.recent_bytes > RECENT_BYTES
            && let Some(oldest) = self.recent.pop_front()
        {
            self.recent_bytes -= weight(&oldest);
        }
    }
}
