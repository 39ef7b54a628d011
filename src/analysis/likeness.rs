//! Whether two pieces of code are the same but for the names of their variables, their comments and their layout.

use crate::text::{Ranged, Source, TextRange, TextSize, is_word_char, offset};

/// One element of a piece of code. `V` is a variable, and `O` the meaning of a name from outside.
#[derive(PartialEq)]
pub(crate) enum Mark<'p, V, O> {
    /// A node of this kind starts.
    Open(u16),
    Close,
    Text(&'p str),
    Variable(V),
    Outer(O),
}

/// Code in a form that leaves out all that does not count.
pub(crate) struct Skeleton<'p, V, O> {
    source: &'p Source,
    comments: Vec<TextRange>,
    /// How far the text has been read.
    at: TextSize,
    marks: Vec<Mark<'p, V, O>>,
}

impl<'p, V: Copy + PartialEq, O: PartialEq> Skeleton<'p, V, O> {
    pub(crate) fn new(source: &'p Source, start: TextSize, comments: Vec<TextRange>) -> Self {
        Self { source, comments, at: start, marks: Vec::new() }
    }

    pub(crate) fn push(&mut self, mark: Mark<'p, V, O>) {
        self.marks.push(mark);
    }

    pub(crate) fn skip_to(&mut self, end: TextSize) {
        self.at = self.at.max(end);
    }

    /// Takes in the words and signs before `end`, but for the `idle` signs, which the tree tells as well.
    pub(crate) fn read_to(
        &mut self,
        end: TextSize,
        idle: &str,
        name: impl Fn(TextRange) -> Vec<Mark<'p, V, O>>,
    ) {
        let is_name = |letter: char| is_word_char(letter) || letter == '$';
        while self.at < end {
            if let Some(comment) = self.comments.iter().find(|comment| comment.contains(self.at)) {
                self.at = comment.end();
                continue;
            }
            let rest = &self.source[TextRange::new(self.at, end)];
            let first = rest.chars().next().unwrap_or_default();
            let length = if is_name(first) {
                rest.find(|it| !is_name(it)).unwrap_or(rest.len())
            } else {
                first.len_utf8()
            };
            let range = TextRange::at(self.at, offset(length));
            if is_name(first) {
                self.marks.extend(name(range));
            } else if !first.is_whitespace() && !idle.contains(first) {
                self.marks.push(Mark::Text(&rest[..length]));
            }
            self.at = range.end();
        }
    }

    /// Each variable with its counterpart, in the order of their first mention. `None` if the two differ.
    pub(crate) fn pairs(&self, other: &Self) -> Option<Vec<(V, V)>> {
        (self.marks.len() == other.marks.len()).then_some(())?;
        let mut pairs: Vec<(V, V)> = Vec::new();
        for both in self.marks.iter().zip(&other.marks) {
            match both {
                (&Mark::Variable(ours), &Mark::Variable(theirs)) => {
                    match pairs.iter().find(|pair| pair.0 == ours || pair.1 == theirs) {
                        Some(&pair) => (pair == (ours, theirs)).then_some(())?,
                        None => pairs.push((ours, theirs)),
                    }
                }
                (ours, theirs) => (ours == theirs).then_some(())?,
            }
        }
        Some(pairs)
    }
}

/// Code that is like some other code.
pub(crate) struct Repeat<N, V> {
    pub(crate) nodes: Vec<N>,
    pub(crate) range: TextRange,
    /// Each variable of the original, with the one that stands for it here.
    pub(crate) pairs: Vec<(V, V)>,
}

/// Those of the `candidates` that are like `code`, and overlap neither that nor each other.
pub(crate) fn repeats<'p, N, V: Copy + PartialEq, O: PartialEq>(
    code: &[N],
    candidates: impl Iterator<Item = Vec<N>>,
    extent: impl Fn(&[N]) -> TextRange,
    skeleton: impl Fn(&[N]) -> Option<Skeleton<'p, V, O>>,
) -> Vec<Repeat<N, V>> {
    let (original, mut found) = (std::cell::LazyCell::new(|| skeleton(code)), Vec::<Repeat<N, V>>::new());
    for nodes in candidates {
        let range = extent(&nodes);
        let is_free = found
            .last()
            .map(|last| last.range)
            .into_iter()
            .chain([extent(code)])
            .all(|taken| taken.ordering(range).is_ne());
        let pairs = is_free.then(|| original.as_ref()?.pairs(&skeleton(&nodes)?)).flatten();
        found.extend(pairs.map(|pairs| Repeat { nodes, range, pairs }));
    }
    found
}
