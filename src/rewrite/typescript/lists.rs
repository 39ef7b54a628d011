//! Rewrites lists in parentheses, keeping their layout. One rewritten list may lie inside an item of another.

use crate::rewrite::{Item, NestedEdits, Piece};
use crate::text::{Change, TextLen, TextRange, TextSize};
use crate::typescript::imports::Importer;
use crate::typescript::syntax::Node;
use crate::typescript::{Module, Spanned};

#[derive(Default)]
pub(crate) struct Edits<'p> {
    all: Vec<(&'p Module, TextRange, Vec<Piece>)>,
    dropped: Vec<(&'p Module, TextRange)>,
}

impl<'p> Edits<'p> {
    pub(crate) fn replace(&mut self, module: &'p Module, range: TextRange, pieces: Vec<Piece>) {
        self.all.push((module, range, pieces));
    }

    /// Puts code before a statement. What it copies is taken from the statement's lists.
    pub(crate) fn prepend(&mut self, statement: Node<'p>, pieces: Vec<Piece>) {
        let at = TextRange::empty(statement.start());
        match self.all.iter_mut().find(|it| it.0 == statement.module && it.1 == at) {
            Some(known) => known.2.extend(pieces),
            None => self.replace(statement.module, at, pieces),
        }
    }

    /// Replaces the items of a list. `inside` is all between its brackets.
    pub(crate) fn relist(
        &mut self,
        module: &'p Module,
        inside: TextRange,
        old: &[TextRange],
        new: Vec<Item>,
    ) {
        let source = &module.source;
        let gone = old.iter().enumerate().filter(|(index, _)| new.iter().all(|it| it.was != Some(*index)));
        let is_copied = |range: &TextRange| {
            new.iter().flat_map(|item| &item.pieces).any(|piece| *piece == Piece::Copy(*range))
        };
        self.dropped.extend(gone.filter(|it| !is_copied(it.1)).map(|it| (module, *it.1)));
        let comments = |from: TextSize, to: TextSize| {
            let all = module.comments();
            all[all.partition_point(|it| it.span.start() < from)..]
                .iter()
                .map(|it| it.span.range())
                .take_while(move |it| it.end() <= to)
        };
        let gap_after =
            |index: usize| (old[index].end(), old.get(index + 1).map_or(inside.end(), |it| it.start()));
        let is_stacked = !old.is_empty()
            && old.iter().all(|it| {
                source.opens_line(it.start())
                    || source[TextRange::new(source.line_start(it.start()), it.start())]
                        .trim_start()
                        .starts_with("/*")
            });
        // A comment belongs to the item on whose line it ends, or else to the next one.
        let behind = |index: usize| {
            let ((from, to), line_end) = (gap_after(index), source.line_end(old[index].end()));
            let is_before_comma = |it: &TextRange| !source[TextRange::new(from, it.start())].contains(',');
            comments(from, to)
                .filter(|comment| {
                    comment.start() < line_end
                        && (is_stacked || is_before_comma(comment) || source[*comment].starts_with("//"))
                })
                .reduce(TextRange::cover)
        };
        let ahead = |index: usize| {
            let from = index.checked_sub(1).map_or(inside.start(), |it| behind(it).unwrap_or(old[it]).end());
            comments(from, old[index].start())
                .next()
                .map(|comment| TextRange::new(comment.start(), old[index].start()))
        };
        let first = old.first().map_or(inside.start(), |it| ahead(0).unwrap_or(*it).start());
        let last = old.len().checked_sub(1).map_or(inside.start(), |it| behind(it).unwrap_or(old[it]).end());
        let comma = old.last().and_then(|it| {
            let rest = TextRange::new(it.end(), inside.end());
            let commas =
                source[rest].match_indices(',').map(|found| rest.start() + crate::text::offset(found.0));
            commas.into_iter().find(|&at| !module.is_in_comment(at))
        });
        let margin = format!("\n{}", source.indentation(if is_stacked { first } else { last }));
        let (count, mut pieces) = (new.len(), Vec::new());
        for (index, item) in new.into_iter().enumerate() {
            let (is_last, comment) = (index + 1 == count, item.was.and_then(behind));
            let ends_line = comment.is_some_and(|it| source[it].contains("//"));
            let is_rest =
                matches!(item.pieces.first(), Some(Piece::Copy(it)) if source[*it].starts_with("..."));
            pieces.extend(item.was.and_then(ahead).map(Piece::Copy));
            pieces.extend(item.pieces);
            let comma =
                Piece::Text(if !is_last || comma.is_some() && !is_rest { "," } else { "" }.to_owned());
            let comment = comment.into_iter().flat_map(|it| [Piece::Text(" ".to_owned()), Piece::Copy(it)]);
            if is_stacked || ends_line {
                pieces.extend([comma].into_iter().chain(comment))
            } else {
                pieces.extend(comment.chain([comma]))
            }
            let closes_line = source[TextRange::new(last, inside.end())].contains(['\n', '\r']);
            pieces.push(Piece::Text(match is_last {
                true if ends_line && !closes_line => margin.clone(),
                true => String::new(),
                false if is_stacked || ends_line => margin.clone(),
                false => " ".to_owned(),
            }));
        }
        let end = comma.map_or(last, |it| last.max(it + TextSize::new(1)));
        let is_emptied = count == 0 && comments(end, inside.end()).next().is_none();
        self.replace(module, if is_emptied { inside } else { TextRange::new(first, end) }, pieces);
    }

    pub(crate) fn write(mut self, change: &mut Change, importer: &mut Importer<'p>) {
        self.all.sort_by_key(|(module, range, _)| (module.path(), range.start(), range.end()));
        self.all.dedup_by_key(|&mut (module, range, _)| (module, range));
        for in_file in self.all.chunk_by_mut(|a, b| a.0 == b.0) {
            let (module, mut edits) = (in_file[0].0, NestedEdits::default());
            // Each comes after the edits in the code that it copies, which for a constant lies beyond its own range.
            in_file.sort_by_key(|(_, range, pieces)| {
                let copied = pieces
                    .iter()
                    .filter_map(|piece| if let Piece::Copy(old) = piece { Some(*old) } else { None });
                copied.fold(*range, TextRange::cover).len()
            });
            for (_, range, pieces) in in_file {
                edits.replace(*range, edits.joined(pieces, |old, inner| module.copy_with(old, inner)));
            }
            for (range, code) in edits.within(TextRange::up_to(module.source.text().text_len())) {
                change.replace(&module.source, range, code);
            }
            let gone: Vec<_> =
                self.dropped.iter().filter(|(owner, _)| *owner == module).map(|&(_, item)| item).collect();
            importer.drop_unused(module, &gone);
        }
    }
}
