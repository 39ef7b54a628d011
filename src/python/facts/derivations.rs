//! What a file's tokens say about deriving classes: which names are bases, and which stand for other names.

use rustc_hash::FxHashSet;

use super::tokens::{Token, for_each_statement};
use super::{Word, word};
use crate::text::{TextSize, offset};

/// `target` is a class with `source` among its bases, or may be given the value of `source`.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::python) struct Derivation {
    pub(in crate::python) source: Word,
    /// Whether another file may have bound the source: it is imported, or stands after a dot.
    pub(in crate::python) is_source_shared: bool,
    pub(in crate::python) target: Word,
    /// Whether another file may get at the target: it is no variable of a function.
    pub(in crate::python) is_target_shared: bool,
    /// For a class, where its name starts.
    pub(in crate::python) class: Option<TextSize>,
}

#[derive(Default)]
struct Scanner {
    found: Vec<Derivation>,
    /// The `def`s and `class`es around the line: the indentation of each, and for a function its name.
    blocks: Vec<(usize, Option<Word>)>,
    classes: FxHashSet<Word>,
    imported: FxHashSet<Word>,
    /// Whether it has a star import.
    imports_all: bool,
    /// Whether it has a `global` statement.
    shares_all: bool,
}

pub(in crate::python) fn of(text: &str) -> Vec<Derivation> {
    let mut scanner = Scanner::default();
    for_each_statement(text, |indentation, statement| scanner.statement(indentation, statement));
    let Scanner { mut found, mut classes, imported, imports_all, shares_all, .. } = scanner;
    classes.extend(found.iter().map(|derivation| derivation.target));
    for derivation in &mut found {
        derivation.is_source_shared |= imports_all || imported.contains(&derivation.source);
        derivation.is_target_shared |= shares_all;
    }
    // Most assignments pass on a parameter or a result, which no name leads to.
    found.retain(|derivation| derivation.is_source_shared || classes.contains(&derivation.source));
    let sources: FxHashSet<_> = found.iter().map(|derivation| derivation.source).collect();
    found.retain(|it| it.class.is_some() || it.is_target_shared || sources.contains(&it.target));
    found.shrink_to_fit();
    found
}

impl Derivation {
    /// Without its place, which most edits shift.
    pub(in crate::python) fn edge(&self) -> Self {
        Self { class: self.class.map(|_| TextSize::default()), ..*self }
    }
}

impl Scanner {
    fn statement(&mut self, indentation: usize, tokens: &[Token<'_>]) {
        while self.blocks.pop_if(|block| block.0 >= indentation).is_some() {}
        let is_shared = self.blocks.iter().all(|block| block.1.is_none());
        let [first, second, rest @ ..] = tokens else { return };
        match first.text {
            b"async" => self.statement(indentation, &tokens[1..]),
            b"def" => self.blocks.push((indentation, Some(word(second.text)))),
            b"class" => {
                self.blocks.push((indentation, None));
                self.classes.insert(word(second.text));
                for index in (0..rest.len()).filter(|&index| rest[index].is_word()) {
                    self.add(rest, index, word(second.text), is_shared, Some(offset(second.start)));
                }
            }
            b"from" => self.import(tokens, is_shared),
            b"global" => self.shares_all = true,
            b"return" => {
                let function = self.blocks.iter().rev().find_map(|block| block.1);
                function.into_iter().for_each(|name| self.pass_on(&tokens[1..], name, true));
            }
            _ => self.assignment(tokens, is_shared),
        }
    }

    fn import(&mut self, tokens: &[Token<'_>], is_shared: bool) {
        let names =
            tokens.iter().position(|token| token.text == b"import").map_or(&[][..], |at| &tokens[at + 1..]);
        for (index, name) in names.iter().enumerate() {
            self.imports_all |= name.text == b"*";
            self.imported.insert(word(name.text));
            if let (b"as", Some(original), Some(alias)) =
                (name.text, index.checked_sub(1), names.get(index + 1))
            {
                self.add(names, original, word(alias.text), is_shared, None);
            }
        }
    }

    fn assignment(&mut self, tokens: &[Token<'_>], is_shared: bool) {
        let (mut depth, mut last_sign) = (0, None);
        for (index, token) in tokens.iter().enumerate() {
            depth += token.nesting();
            if depth == 0 && token.text == b"=" {
                last_sign = Some(index);
            }
        }
        let Some(sign) = last_sign else { return };
        for (index, target) in tokens[..sign].iter().enumerate().filter(|(_, token)| token.is_word()) {
            if matches!(tokens[index + 1].text, b"=" | b":" | b"," | b")") {
                let is_attribute = index > 0 && tokens[index - 1].text == b".";
                self.pass_on(&tokens[sign + 1..], word(target.text), is_shared || is_attribute);
            }
        }
    }

    /// For each name whose value may be that of the expression: it is not called, passed or used as an index.
    fn pass_on(&mut self, value: &[Token<'_>], target: Word, is_shared: bool) {
        let mut hidden_depth = 0;
        for (index, token) in value.iter().enumerate() {
            let follows_operand = || index > 0 && value[index - 1].ends_operand();
            let only_groups = token.text == b"(" && !follows_operand();
            if hidden_depth > 0 || token.nesting() > 0 && !only_groups {
                hidden_depth += token.nesting();
            } else if token.is_word()
                && !value.get(index + 1).is_some_and(|next| matches!(next.text, b"(" | b"."))
            {
                self.add(value, index, target, is_shared, None);
            }
        }
    }

    fn add(
        &mut self,
        tokens: &[Token<'_>],
        source: usize,
        target: Word,
        is_target_shared: bool,
        class: Option<TextSize>,
    ) {
        let is_source_shared = source > 0 && tokens[source - 1].text == b".";
        let source = word(tokens[source].text);
        self.found.push(Derivation { source, is_source_shared, target, is_target_shared, class });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn leads(text: &str, source: &str, target: &str) -> bool {
        of(text).iter().any(|it| (it.source, it.target) == (word(source.as_bytes()), word(target.as_bytes())))
    }

    #[test]
    fn bases_and_aliases_are_found_in_any_layout() {
        for code in [
            "class B(A): pass",
            "class \\\r\n B[T](  # class C(D):\n  Mixin, m.A[T],\n): pass",
            "if x: y = 1; B = (\n A\n)",
            "B: TypeAlias = other if x == 1 else (A)",
            "holder.B = C = None or m.A[int]",
            "from m import (C, A as B)",
            "async def B():\n  if x:\n    return A",
            "call(1,\nclass B(A): pass",
            "def f():\n  global B\n  B = A",
        ] {
            assert!(leads(&format!("from m import A\n{code}\n"), "A", "B"), "{code}");
        }
    }

    #[test]
    fn what_cannot_hand_the_class_on_is_left_out() {
        for code in [
            "B = A()",
            "B = f(A)",
            "B = A.x",
            "f(B=A)",
            "B == A",
            "'''\nclass B(A): pass'''",
            "def f():\n  B = A",
        ] {
            assert!(!leads(&format!("from m import A\n{code}\n"), "A", "B"), "{code}");
        }
        assert!(!leads("def f(self, A):\n  self.B = A\n", "A", "B"));
    }
}
