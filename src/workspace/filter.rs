//! A Bloom filter of a file's words: a few bytes a word that say which names the file surely lacks.
//!
//! A word here is a run of ASCII letters, digits and underscores. Any name is made of such runs, whatever
//! the encoding. All bits of a word lie in one 64-bit slot, so a question costs one memory access.

use xxhash_rust::xxh3::xxh3_64;

use super::{embedded, encoding};
use crate::index::{Facts, Recipe};
use crate::text::FilePath;

pub(super) const RECIPE: Recipe = Recipe { version: 2, compute: of_file };

/// With at most one bit in this many set, about one file in 8,000 is taken to hold a word that it lacks.
const SPARSENESS: usize = 8;

/// Stands for all characters beyond ASCII. No word has this spelling.
const BEYOND_ASCII: &[u8] = b"?";

/// A name to look for in filters.
pub(super) struct Needle(Vec<Key>);

#[derive(Clone, Copy)]
struct Key {
    slot: usize,
    bits: u64,
}

impl Needle {
    pub(super) fn new(name: &str) -> Self {
        let words = words_of(name).chain((!name.is_ascii()).then_some(BEYOND_ASCII));
        Self(words.map(Key::of).collect())
    }

    pub(super) fn may_be_in(&self, filter: &[u8]) -> bool {
        let slots = filter.as_chunks::<8>().0;
        self.0.iter().all(|key| {
            let slot = slots.get(key.slot & slots.len().wrapping_sub(1));
            slot.is_none_or(|slot| u64::from_le_bytes(*slot) & key.bits == key.bits)
        })
    }
}

pub(super) fn words_of(name: &str) -> impl Iterator<Item = &[u8]> {
    name.as_bytes().split(|&byte| !is_word_byte(byte)).filter(|word| !word.is_empty())
}

/// Written without branches, so that it compiles to vector instructions.
pub(super) fn is_word_byte(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_')
}

fn of_file(path: &FilePath, bytes: &[u8]) -> Facts {
    let code = path.embeds_code().then(|| embedded::code_of(encoding::decode(path, bytes)?.into()));
    let text = match &code {
        Some(Ok(code)) => code.text().as_bytes().into(),
        // Its escapes may hide any word, and an empty filter lets all through.
        Some(Err(_)) => return Facts::default(),
        None => encoding::searchable(path, bytes),
    };
    of_text(&text)
}

pub(super) fn of_text(text: &[u8]) -> Facts {
    let mut slots = vec![0u64; (text.len() / 24).next_power_of_two()];
    let last = slots.len() - 1;
    let mut insert = |key: Key| slots[key.slot & last] |= key.bits;
    for_each_word(text, &mut insert);
    if !text.is_ascii() {
        insert(Key::of(BEYOND_ASCII));
    }
    folded(slots)
}

/// The number of distinct words is known only afterwards, so the filter starts large and is folded to fit.
fn folded(mut slots: Vec<u64>) -> Facts {
    let ones: usize = slots.iter().map(|slot| slot.count_ones() as usize).sum();
    let size = (ones * SPARSENESS).div_ceil(64).next_power_of_two().min(slots.len());
    let (kept, rest) = slots.split_at_mut(size);
    for part in rest.chunks_exact(size) {
        kept.iter_mut().zip(part).for_each(|(slot, more)| *slot |= more);
    }
    kept.iter().map(|slot| slot.to_le_bytes()).collect::<Vec<_>>().as_flattened().into()
}

/// A cold start spends much of its time here. Words are found 64 bytes at a time, as runs in a bit mask.
fn for_each_word(text: &[u8], mut found: impl FnMut(Key)) {
    let (mut previous, mut current) = (0, word_mask(text));
    for base in (0..text.len()).step_by(64) {
        let next = word_mask(text.get(base + 64..).unwrap_or_default());
        let window = u128::from(next) << 64 | u128::from(current);
        let mut starts = current & !(current << 1 | previous >> 63);
        while starts != 0 {
            let at = starts.trailing_zeros() % 64;
            starts &= starts - 1;
            let rest = &text[base + at as usize..];
            let length = ((window >> at) as u64).trailing_ones() as usize;
            found(match rest.first_chunk::<16>() {
                Some(head) if length <= 16 => Key::of_short(u128::from_le_bytes(*head) & FIRST_BYTES[length]),
                _ if length < 64 => Key::of(&rest[..length]),
                _ => Key::of(rest.split(|&byte| !is_word_byte(byte)).next().unwrap_or(rest)),
            });
        }
        (previous, current) = (current, next);
    }
}

/// Masks that keep the first 0 to 16 bytes of a number.
const FIRST_BYTES: [u128; 17] = {
    let (mut masks, mut length) = ([0; 17], 1);
    while length <= 16 {
        masks[length] = u128::MAX >> (128 - 8 * length);
        length += 1;
    }
    masks
};

/// A bit for each of the first 64 bytes, set if it belongs to a word.
fn word_mask(text: &[u8]) -> u64 {
    let block = text.first_chunk::<64>().copied().unwrap_or_else(|| padded(text));
    let mut flags = [0u8; 64];
    flags.iter_mut().zip(block).for_each(|(flag, byte)| *flag = u8::from(is_word_byte(byte)));
    // The multiplication gathers the lowest bits of eight bytes in the highest byte.
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks::<8>().0.iter().rev().fold(0, |mask, eight| mask << 8 | gather(eight))
}

fn padded<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let mut block = [0; N];
    block[..bytes.len()].copy_from_slice(bytes);
    block
}

impl Key {
    fn of(word: &[u8]) -> Self {
        match word.len() {
            ..=16 => Self::of_short(u128::from_le_bytes(padded(word))),
            _ => Self::of_hash(xxh3_64(word)),
        }
    }

    fn of_short(word: u128) -> Self {
        let (low, high) = (word as u64 ^ 0x9E37_79B9_7F4A_7C15, (word >> 64) as u64 ^ 0xD6E8_FEB8_6659_FD93);
        let product = u128::from(low) * u128::from(high);
        Self::of_hash(product as u64 ^ (product >> 64) as u64)
    }

    fn of_hash(hash: u64) -> Self {
        let bits = (0..5).fold(0, |bits, part| bits | 1 << (hash >> (34 + 6 * part) & 63));
        Self { slot: (hash >> 8) as usize, bits }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn filter_of(text: &str) -> Facts {
        of_file(&FilePath::new("a.py"), text.as_bytes())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn no_word_is_lost(names in prop::collection::vec(("[a-zA-Z0-9_é]{1,18}|[a-z_]{60,140}", "[ .\n→]{1,9}"), 1..60)) {
            let text: String = names.iter().map(|(name, gap)| format!("{gap}{name}")).collect();
            let filter = filter_of(&text);
            for (name, _) in &names {
                prop_assert!(Needle::new(name).may_be_in(&filter), "{name}");
            }
        }
    }

    #[test]
    fn absent_words_rarely_pass() {
        let filter =
            filter_of(&(0..800).map(|n| format!("value_{n} = value_{n}\n").repeat(3)).collect::<String>());
        let passed = (800..20_800).filter(|n| Needle::new(&format!("value_{n}")).may_be_in(&filter)).count();
        assert!(passed < 20, "{passed}");
        assert!(filter.len() <= 800 * 11);
        assert!(!Needle::new("数据").may_be_in(&filter));
    }

    #[test]
    fn a_trailing_byte_of_shift_jis_is_no_letter() {
        let filter = of_file(&FilePath::new("a.py"), b"# coding: sjis\nx = '\x81\x75total\x81\x76'\n");
        assert!(Needle::new("total").may_be_in(&filter));
    }
}
