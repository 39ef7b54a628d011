//! Pairs off what two versions of a file share.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Strikes out the pairs with the same key, the earliest first.
pub(super) fn cancel<T>(gone: &mut Vec<T>, fresh: &mut Vec<T>, key: impl Fn(&T) -> u64) {
    let mut waiting: FxHashMap<u64, SmallVec<[usize; 1]>> = FxHashMap::default();
    waiting.reserve(fresh.len());
    for (index, node) in fresh.iter().enumerate().rev() {
        waiting.entry(key(node)).or_default().push(index);
    }
    let mut is_matched = vec![false; fresh.len()];
    gone.retain(|node| {
        waiting.get_mut(&key(node)).and_then(SmallVec::pop).inspect(|&it| is_matched[it] = true).is_none()
    });
    let mut is_matched = is_matched.into_iter();
    fresh.retain(|_| is_matched.next() == Some(false));
}
