//! Holds the result of a plan to the encodings that its files declare.

use super::Outcome;
use crate::report::{Code, Refusal};
use crate::text::{FileUpdate, Source};
use crate::workspace::character_outside_codec;

/// The bytes that a source has on disk.
pub(crate) fn file_content(source: &Source) -> Result<Vec<u8>, Refusal> {
    source.storage.encode(&source.marked_text()).map_err(|character| unencodable(source, character))
}

/// Refuses an outcome that Python could not read back once it is saved.
pub(super) fn checked(mut outcome: Outcome) -> Outcome {
    let fault = |FileUpdate { before, after, .. }: &FileUpdate| {
        let (before, after) = (before.as_deref().map_or("", Source::text), after.as_ref()?);
        Some(unencodable(after, character_outside_codec(before, after)?))
    };
    if let Some(refusal) = outcome.updates.iter().find_map(fault) {
        outcome.refuse(refusal);
    }
    outcome
}

fn unencodable(source: &Source, character: char) -> Refusal {
    let message = format!(
        "the encoding that {} declares cannot hold `{character}`; avoid that character, or save the file as \
         UTF-8",
        source.path
    );
    Refusal::new(Code::UnencodableText, message)
}
