//! Values of a type, as source code, with the constants of a function and their neighbours among them.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::verify::renames::words;

const MOST_EXAMPLES: usize = 32;
const LONGEST_LIST: f64 = 12.0;

/// What a parameter takes. Two that print alike give corresponding examples.
#[derive(Clone, Debug)]
pub(super) enum Kind {
    Integer,
    Float,
    Text,
    /// Exactly this code.
    Code(String),
    OneOf(Vec<Kind>),
    /// Any number of items, between two pieces of code.
    Many(&'static str, Box<Kind>, &'static str),
    /// One item of each kind between two pieces of code. Each item has a label, which goes before it.
    Each(String, Vec<(String, Kind)>, &'static str),
    /// No example can be made.
    Unknown,
}

/// The literals in a function.
#[derive(Clone, Default)]
pub(super) struct Constants {
    pub(super) numbers: Vec<f64>,
    pub(super) texts: Vec<String>,
}

impl Kind {
    pub(super) fn one_of(options: &[&str]) -> Self {
        Self::OneOf(options.iter().map(|&it| Self::Code(it.to_owned())).collect())
    }

    pub(super) fn list(item: Self) -> Self {
        Self::Many("[", item.into(), "]")
    }

    pub(super) fn tuple(open: &str, items: impl IntoIterator<Item = Self>, close: &'static str) -> Self {
        Self::Each(open.to_owned(), items.into_iter().map(|it| (String::new(), it)).collect(), close)
    }

    pub(super) fn mentions(&self, name: &str) -> bool {
        words(&format!("{self:?}")).any(|it| it == name)
    }

    pub(super) fn examples(&self, constants: &Constants) -> Vec<String> {
        let all = match self {
            Self::Integer => constants.integers().map(|it| it.to_string()).collect(),
            Self::Float => {
                let own = constants.numbers.iter().flat_map(|it| [*it, it - 0.25, it + 0.25]);
                interleaved(vec![constants.integers().collect(), own.chain([0.5, -2.5]).collect()])
                    .iter()
                    .map(|it| format!("{it:?}"))
                    .collect()
            }
            Self::Text => {
                let own = constants.texts.iter().flat_map(|it| [it.clone(), format!("a{it}b")]);
                let usual = ["", "a", " Ab c ", "12"]
                    .map(str::to_owned)
                    .into_iter()
                    .chain(constants.lengths().map(|it| "x".repeat(it)));
                interleaved(vec![usual.collect(), own.collect()])
                    .into_iter()
                    .map(|it| serde_json::Value::from(it).to_string())
                    .collect()
            }
            Self::Code(code) => vec![code.clone()],
            Self::OneOf(options) => interleaved(options.iter().map(|it| it.examples(constants)).collect()),
            Self::Many(open, item, close) => {
                let items = item.examples(constants);
                let window = |start: usize, length| {
                    items.iter().cycle().skip(start).take(length).cloned().collect::<Vec<_>>().join(", ")
                };
                let several = [0, 2, 3]
                    .into_iter()
                    .chain(constants.lengths())
                    .enumerate()
                    .map(|(start, length)| window(start, length));
                let lists =
                    interleaved(vec![several.collect(), (0..items.len()).map(|it| window(it, 1)).collect()]);
                lists.iter().map(|it| format!("{open}{it}{close}")).collect()
            }
            Self::Each(open, items, close) => {
                let options: Vec<_> = items.iter().map(|it| it.1.examples(constants)).collect();
                let written = |picks: Vec<usize>| {
                    let parts = items
                        .iter()
                        .zip(&options)
                        .zip(picks)
                        .map(|((item, options), pick)| format!("{}{}", item.0, options[pick]));
                    format!("{open}{}{close}", parts.collect::<Vec<_>>().join(", "))
                };
                combinations(&options.iter().map(Vec::len).collect::<Vec<_>>(), MOST_EXAMPLES)
                    .into_iter()
                    .map(written)
                    .collect()
            }
            Self::Unknown => Vec::new(),
        };
        distinct(all).into_iter().take(MOST_EXAMPLES).collect()
    }
}

impl Constants {
    fn integers(&self) -> impl Iterator<Item = f64> {
        let near = self
            .numbers
            .iter()
            .filter(|it| it.abs() < 1e15)
            .map(|it| it.round())
            .flat_map(|it| [it, it - 1.0, it + 1.0]);
        // The sum turns a negative zero into zero.
        [1.0, 0.0, -1.0].into_iter().chain(near).chain([2.0, 7.0, 100.0]).map(|it| it + 0.0)
    }

    fn lengths(&self) -> impl Iterator<Item = usize> {
        self.integers().filter(|it| (1.0..=LONGEST_LIST).contains(it)).map(|it| it as usize)
    }
}

/// At most `most` ways to pick one index below each of `counts`: all of them, if there are no more.
pub(super) fn combinations(counts: &[usize], most: usize) -> Vec<Vec<usize>> {
    let total = counts.iter().fold(1, |all: usize, it| all.saturating_mul(*it));
    if total <= most {
        let digits = |number: usize| {
            counts
                .iter()
                .scan(number, |rest, count| Some(std::mem::replace(rest, *rest / count) % count))
                .collect()
        };
        return (0..total).map(digits).collect();
    }
    // Each round has every pick of every place. In the first they are equal, which tells `<` from `<=` between two places.
    let longest = counts.iter().copied().max().unwrap_or(1);
    let picks = |number: usize| {
        let round = (number / longest) as u64;
        let shift =
            |place: usize| if round == 0 { 0 } else { xxh3_64_with_seed(&[place as u8], round) as u16 };
        counts
            .iter()
            .enumerate()
            .map(|(place, count)| (number % longest + usize::from(shift(place))) % count)
            .collect()
    };
    distinct((0..most).map(picks).collect())
}

fn interleaved<T: Clone>(lists: Vec<Vec<T>>) -> Vec<T> {
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    (0..longest).flat_map(|index| lists.iter().filter_map(move |it| it.get(index).cloned())).collect()
}

fn distinct<T: Clone + Ord>(mut items: Vec<T>) -> Vec<T> {
    let mut seen = std::collections::BTreeSet::new();
    items.retain(|it| seen.insert(it.clone()));
    items
}
