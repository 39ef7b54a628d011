//! What a file's tokens say to searches of the whole project, so that those parse few files.
//!
//! Invariant: it depends on the text alone and only errs towards more. A tree then decides.

pub(super) mod derivations;
mod tokens;
pub(super) mod uses;

/// The hash of a name. Two names with one hash only make another candidate.
pub(super) type Word = u32;

pub(super) fn word(name: &[u8]) -> Word {
    xxhash_rust::xxh3::xxh3_64(name) as Word
}
