//! Binds a file again without parsing it, after an edit that only swaps words.

use ruff_python_ast::name::Name;

use super::{Import, Scopes, TYPING_MODULES};
use crate::python::syntax::names;
use crate::text::{Ranged, Source, TextRange, TextSize, is_word_char};

/// The words by whose spelling the parser or the collector decides what other code is.
const TELLING_WORDS: [&str; 21] = [
    "_",
    "case",
    "lazy",
    "match",
    "type",
    "dict",
    "frozenset",
    "list",
    "set",
    "tuple",
    "Annotated",
    "ForwardRef",
    "Literal",
    "NewType",
    "ParamSpec",
    "TYPE_CHECKING",
    "TypeAlias",
    "TypeAliasType",
    "TypeVar",
    "assert_type",
    "cast",
];

/// Each replaced range with the range of what replaces it, in order.
#[derive(Clone, Copy)]
struct Swaps<'a>(&'a [(TextRange, TextRange)]);

impl Scopes {
    /// The scopes of `after`, given that these are the scopes of `before`. `None` unless it is certain that
    /// both texts have the same tree but for the spelling of names.
    pub(crate) fn with_swaps(
        &self,
        before: &Source,
        after: &Source,
        replaced: &[(TextRange, TextRange)],
    ) -> Option<Self> {
        let keeps_shape = |&(old, new): &(TextRange, TextRange)| {
            is_whole_word(before, old)
                && [&before[old], &after[new]].iter().all(|word| self.is_neutral(before, word))
                && self.spares_module_names(old)
                && !self.names_private_class(before, old)
        };
        if !self.damage.is_empty() || !replaced.iter().all(keeps_shape) {
            return None;
        }
        let mut scopes = self.clone();
        scopes.shift(Swaps(replaced));
        for &(_, new) in replaced {
            if let Ok(index) = scopes.occurrences.binary_search_by_key(&new.start(), Ranged::start) {
                // An entry of `__all__` may be more than a word.
                if scopes.occurrences[index].range != new {
                    return None;
                }
                scopes.occurrences[index].name = scopes.intern(&after[new]);
            }
            if let Some(import) = scopes.imports.iter_mut().find(|it| it.imported == new) {
                import.member = Some(Name::new(&after[new]));
            }
        }
        scopes.resolve();
        Some(scopes)
    }

    fn is_neutral(&self, source: &Source, word: &str) -> bool {
        let is_telling = |import: &Import| {
            TYPING_MODULES.contains(&&*import.module)
                || import.member.as_deref().is_some_and(|it| TELLING_WORDS.contains(&it))
        };
        word.is_ascii()
            && names::is_identifier(word)
            && !names::is_keyword(word)
            && !word.starts_with("__")
            && !TELLING_WORDS.contains(&word)
            && !self
                .imports
                .iter()
                .any(|it| source[it.alias.unwrap_or(it.imported)] == *word && is_telling(it))
    }

    /// In an import statement, only members and aliases may be swapped.
    fn spares_module_names(&self, word: TextRange) -> bool {
        let mut around = self.imports.iter().filter(|it| it.statement.contains_range(word)).peekable();
        around.peek().is_none()
            || around.any(|it| it.alias == Some(word) || it.imported == word && it.member.is_some())
    }

    /// A class's name is part of the private names in it.
    fn names_private_class(&self, source: &Source, word: TextRange) -> bool {
        self.scopes.iter().filter(|scope| scope.name == Some(word)).any(|scope| {
            self.occurrences_in(scope.range).iter().any(|it| names::is_class_private(&source[it.range]))
        })
    }

    fn shift(&mut self, swaps: Swaps<'_>) {
        let scopes = self.scopes.iter_mut().flat_map(|it| {
            [&mut it.range, &mut it.body].into_iter().chain(&mut it.name).chain(&mut it.outside)
        });
        let imports = self
            .imports
            .iter_mut()
            .flat_map(|it| [&mut it.statement, &mut it.imported].into_iter().chain(&mut it.alias));
        let occurrences = self.occurrences.iter_mut().map(|it| &mut it.range);
        let ranges = occurrences
            .chain(scopes)
            .chain(imports)
            .chain(&mut self.statements)
            .chain(&mut self.comments)
            .chain(&mut self.docstrings)
            .chain(&mut self.spreads)
            .chain(&mut self.main_blocks);
        ranges.for_each(|range| {
            *range = TextRange::new(swaps.follow(range.start()), swaps.follow(range.end()))
        });
    }
}

impl Swaps<'_> {
    /// `at` is never inside a word.
    fn follow(self, at: TextSize) -> TextSize {
        let earlier = &self.0[..self.0.partition_point(|(old, _)| old.end() <= at)];
        earlier.last().map_or(at, |(old, new)| new.end() + (at - old.end()))
    }
}

/// A string's prefix, an escape, a conversion such as `!r` and the tail of `1.e3` only look like words.
fn is_whole_word(source: &Source, word: TextRange) -> bool {
    let (head, tail) = (&source.text()[..word.start().to_usize()], &source.text()[word.end().to_usize()..]);
    let is_prefix = tail.starts_with(['"', '\''])
        && word.len().to_usize() <= 2
        && source[word].chars().all(|it| "bfrtu".contains(it.to_ascii_lowercase()));
    let is_fraction = head.strip_suffix('.').is_some_and(|it| {
        it.rsplit(|it| !is_word_char(it))
            .next()
            .is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit()))
    });
    !head.ends_with(|it| is_word_char(it) || it == '\\' || it == '!')
        && !tail.starts_with(is_word_char)
        && !is_prefix
        && !is_fraction
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::python::Module;
    use crate::text::{Change, FilePath, word_ranges};

    const PROGRAM: &str = r#"
from typing import Optional as Maybe, cast
from shop import price, tax as duty
import os.path, json as codec
__all__ = ["total", "Cart"]
rate = 1.e3  # total
class Cart[T](Base):
    rate = rate
    __secret: "Maybe[Cart]" = f"{rate!r}\n"
    def add(self, item: T, r=price):
        global rate
        rate += [item for item in duty(r) if (last := item)]
        return lambda n: cast("Cart", last), (os).path
def total(cart):
    match cart:
        case Cart(rate=item): return codec.dumps(item)
"#;

    fn described(scopes: &Scopes) -> String {
        let occurrences = scopes.occurrences().iter().map(|it| {
            let meaning = (scopes.name(it.symbol), scopes.symbol(it.symbol).scope, it.may_fall_through);
            format!("{:?}", (it.range, it.scope, it.role, it.setting, meaning))
        });
        let occurrences: Vec<_> = occurrences.collect();
        format!(
            "{:#?}",
            (
                occurrences,
                &scopes.scopes,
                &scopes.imports,
                &scopes.statements,
                &scopes.comments,
                &scopes.docstrings,
                &scopes.spreads
            )
        )
    }

    #[test]
    fn swapping_gives_what_parsing_gives() {
        let module = Module::parse(Arc::new(Source::new(FilePath::new("a.py"), PROGRAM.to_owned())));
        let words: std::collections::BTreeSet<_> = PROGRAM.split(|it| !is_word_char(it)).collect();
        let mut swapped = 0;
        for (old, new) in
            words.iter().flat_map(|old| ["x", "rate", "list", "much_longer"].map(|new| (old, new)))
        {
            let all: Vec<_> = word_ranges(PROGRAM, old).collect();
            for ranges in all.chunks(1).chain([&all[..]]).filter(|it| !it.is_empty()) {
                let mut change = Change::default();
                ranges.iter().for_each(|&range| change.replace(&module.source, range, new));
                let file = change.apply().unwrap().files.remove(0);
                let after = file.after.unwrap();
                if let Some(scopes) = module.scopes.with_swaps(&module.source, &after, &file.replaced) {
                    let parsed = Module::parse(after);
                    assert!(parsed.scopes.damage.is_empty(), "{old} to {new} at {ranges:?}");
                    assert_eq!(described(&scopes), described(&parsed.scopes), "{old} to {new} at {ranges:?}");
                    swapped += 1;
                }
            }
        }
        assert!(swapped > 150, "only {swapped} edits took the short way");
    }
}
