//! The names by which a file may get at other objects than a method's own `self`.
//!
//! What a method does to `self` concerns only the kin of its class, and that is most of what any file does.

use rustc_hash::FxHashSet;

use super::tokens::{Token, for_each_statement, is_word_byte};
use super::{Word, word};

#[derive(Default)]
pub(in crate::python) struct Uses {
    /// Sorted.
    all: Vec<(Word, Use)>,
    /// Whether half-typed code, or quotes in the field of an f-string, may have misled the scan.
    is_unsure: bool,
    has_star_import: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::python) enum Use {
    /// An attribute is assigned or deleted, also by `setattr`.
    Store,
    /// An attribute is read, and not called on the spot.
    Read,
    /// It may be the last name of a module: in an import, after an imported name, or at the end of a dotted string.
    Module,
}

#[derive(Default)]
struct Scanner<'t> {
    found: Uses,
    /// The indentation of the `def`s and `class`es around the statement.
    blocks: Vec<(usize, Block)>,
    /// The uses on `self` in the outermost open method. They count only if `self` may be something else there.
    own: Vec<(&'t [u8], Use)>,
    is_self_rebound: bool,
    /// Whether the coming `def` is marked as a static method.
    is_static: bool,
    /// Each attribute that is read, after the last plain name before it. Its path starts with that, if with any.
    paths: Vec<[&'t [u8]; 2]>,
    imported: FxHashSet<&'t [u8]>,
}

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Class,
    /// Its receiver is `self`, without an annotation.
    Method,
    Function,
}

pub(in crate::python) fn of(text: &str) -> Uses {
    let mut scanner = Scanner::default();
    for_each_statement(text, |indentation, statement| scanner.statement(indentation, statement));
    scanner.leave_method();
    let Scanner { mut found, paths, imported, .. } = scanner;
    let on_imports = paths.into_iter().filter(|[start, _]| imported.contains(start));
    let modules = on_imports.map(|[_, name]| name).chain(imported.iter().copied());
    found.all.extend(modules.map(|name| (word(name), Use::Module)));
    found.all.sort_unstable();
    found.all.dedup();
    found.all.shrink_to_fit();
    found
}

impl Uses {
    pub(in crate::python) fn may_have(&self, name: &str, kind: Use) -> bool {
        self.is_unsure
            || kind == Use::Module && self.has_star_import
            || self.all.binary_search(&(word(name.as_bytes()), kind)).is_ok()
    }

    fn add(&mut self, name: &[u8], kind: Use) {
        self.all.push((word(name), kind));
    }

    fn add_string(&mut self, string: &[u8], prefix: &[u8], may_be_set: bool) {
        let words = || string.split(|&byte| !is_word_byte(byte)).filter(|name| !name.is_empty());
        let last = words().next_back().filter(|_| !string.contains(&b' '));
        last.into_iter().for_each(|name| self.add(name, Use::Module));
        if may_be_set {
            words().for_each(|name| self.add(name, Use::Store));
        }
        if prefix.len() <= 2 && prefix.iter().any(|letter| matches!(letter | 0x20, b'f' | b't')) {
            words()
                .for_each(|name| [Use::Read, Use::Module].into_iter().for_each(|kind| self.add(name, kind)));
            let open_fields = string.iter().fold(0_usize, |depth, byte| match byte {
                b'{' => depth + 1,
                b'}' => depth.saturating_sub(1),
                _ => depth,
            });
            self.is_unsure |= open_fields > 0;
        }
    }
}

impl<'t> Scanner<'t> {
    fn statement(&mut self, indentation: usize, tokens: &[Token<'t>]) {
        while self.blocks.pop_if(|block| block.0 >= indentation).is_some() {}
        let is_in_method = self.blocks.iter().any(|block| block.1 == Block::Method);
        if !is_in_method {
            self.leave_method();
        }
        let tokens = &tokens[usize::from(tokens.first().is_some_and(|first| first.text == b"async"))..];
        let Some(first) = tokens.first() else { return };
        self.add_uses(tokens, is_in_method);
        let has = |is_sought: fn(&[u8]) -> bool| tokens.iter().any(|token| is_sought(token.text));
        match first.text {
            b"@" => return self.is_static |= has(|name| name.ends_with(b"staticmethod")),
            b"class" => self.blocks.push((indentation, Block::Class)),
            b"def" => {
                let is_method = self.blocks.last().is_some_and(|block| block.1 == Block::Class)
                    && !self.is_static
                    && matches!(tokens, [_, _, opener, first, next, ..]
                        if opener.text == b"(" && first.text == b"self" && matches!(next.text, b"," | b")"));
                self.is_self_rebound |= is_in_method && !is_method && has(|name| name == b"self");
                self.blocks.push((indentation, if is_method { Block::Method } else { Block::Function }));
            }
            _ if let Some(keyword) = tokens.iter().position(|token| token.text == b"import") => {
                self.imported.extend(tokens[keyword..].iter().map(|token| token.text));
                self.found.has_star_import |= has(|mark| mark == b"*");
            }
            _ => {}
        }
        self.is_static = false;
    }

    fn leave_method(&mut self) {
        if std::mem::take(&mut self.is_self_rebound) {
            self.own.iter().for_each(|&(name, kind)| self.found.add(name, kind));
        }
        self.own.clear();
    }

    fn add_uses(&mut self, tokens: &[Token<'t>], is_in_method: bool) {
        let text_at =
            |index: Option<usize>| index.and_then(|at| tokens.get(at)).map_or(&b""[..], |token| token.text);
        let (mut targets_end, mut depth, mut open_loop) = (end_of_targets(tokens), 0, None);
        let (mut may_bind, mut sets_by_name, mut path_start) = (false, false, &b""[..]);
        for (index, token) in tokens.iter().enumerate() {
            depth += token.nesting();
            let before = |distance| text_at(index.checked_sub(distance));
            let (next, is_target) = (text_at(Some(index + 1)), index < targets_end || open_loop.is_some());
            let is_last_part = !matches!(next, b"." | b"(" | b"[");
            if token.is_word() && before(1) != b"." {
                path_start = token.text;
            }
            match token.text {
                [b'"' | b'\'', ..] => self.found.add_string(token.text, before(1), sets_by_name),
                _ if !token.is_word() => {}
                name if before(1) == b"." => {
                    sets_by_name |= matches!(name, b"setattr" | b"__setattr__");
                    let (is_stored, is_read) = (is_target && is_last_part, next != b"(");
                    let kinds =
                        is_stored.then_some(Use::Store).into_iter().chain(is_read.then_some(Use::Read));
                    if is_in_method && before(2) == b"self" && before(3) != b"." {
                        self.own.extend(kinds.map(|kind| (name, kind)));
                    } else {
                        kinds.for_each(|kind| self.found.add(name, kind));
                        self.paths.extend(is_read.then_some([path_start, name]));
                    }
                }
                b"self" if is_last_part && is_in_method => {
                    let is_narrowed = matches!(before(2), b"isinstance" | b"type");
                    self.is_self_rebound |= is_target || may_bind || is_narrowed || next == b":";
                }
                b"for" => open_loop = Some(depth),
                b"in" if open_loop == Some(depth) => open_loop = None,
                b"as" | b"del" => targets_end = tokens.len(),
                b"lambda" | b"import" | b"case" | b"match" | b"global" | b"nonlocal" => may_bind = true,
                b"setattr" | b"__setattr__" => sets_by_name = true,
                _ => {}
            }
        }
        self.found.is_unsure |= depth != 0;
    }
}

/// The index of the statement's last sign of assignment or annotation. Zero if it has none.
fn end_of_targets(tokens: &[Token<'_>]) -> usize {
    let mut depth = 0;
    let is_sign = |&index: &usize| {
        depth -= tokens[index].nesting();
        let is_shift = matches!((tokens[index - 1].text, tokens[index].text), (b">", b">=") | (b"<", b"<="));
        depth == 0 && (is_shift || matches!(tokens[index].text, b"=" | b":"))
    };
    (1..tokens.len()).rev().find(is_sign).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_method(code: &str) -> String {
        format!(
            "class A:\n    def f(self, a):\n        {}\n    def g(self): self.other = 1\n",
            code.replace('\n', "\n        ")
        )
    }

    #[test]
    fn a_store_on_another_object_is_found_in_any_form() {
        for code in [
            "a.size = 1",
            "(a\n .size) >>= 1",
            "b = a.self.size = 1",
            "[b, (a.size, c)], d = e",
            "a.size: int = 1",
            "for b[c in d], a.size in e: pass",
            "[b for a.size in c]",
            "with b as (c, a.size): pass",
            "if b: del c, a.size",
            "builtins.setattr(a, 'size', 1)",
            "b(\na.size, c = d",
            "b = f'{c['(']}'\nb, a.size = c\nb = f'{c[')']}'",
            "self.size = 1\nfor self in a: pass",
            "self = a\nself.size = 1",
            "(self := a)\nself.size = 1",
            "def inner(self): self.size = 1",
            "if isinstance(self, B): self.size = 1",
        ] {
            let found = of(&in_method(code));
            assert!(
                found.may_have("size", Use::Store)
                    && (found.is_unsure || !found.may_have("other", Use::Store)),
                "{code}"
            );
        }
        for code in [
            "def f(self): self.size = 1",
            "class A:\n  @staticmethod\n  @b\n  def f(self): self.size = 1",
            "class A:\n  def f(self: B): self.size = 1",
            "class A:\n  def f(self): pass\nself.size = 1",
        ] {
            assert!(of(code).may_have("size", Use::Store), "{code}");
        }
    }

    #[test]
    fn a_read_is_found_where_the_value_may_be_filled() {
        for code in
            ["a.size.append(1)", "fill(a.size)", "rf'{fill(a.size)}'", "lambda self: self.size.add(1)"]
        {
            let found = of(&in_method(code));
            assert!(found.may_have("size", Use::Read) && !found.may_have("size", Use::Store), "{code}");
        }
    }

    #[test]
    fn a_module_is_named_only_by_way_of_an_import_or_a_string() {
        for code in [
            "import a.size",
            "from a import (b,\n size as c)",
            "from a import *",
            "f(a.b.size)\nimport a",
            "import a\n(a).size",
            "load('a.size')",
        ] {
            assert!(of(code).may_have("size", Use::Module), "{code}");
        }
        for code in ["from a.size import b", "import a\nb.size, a.size(), size"] {
            assert!(!of(code).may_have("size", Use::Module), "{code}");
        }
    }

    #[test]
    fn what_a_method_does_to_its_receiver_is_left_out() {
        for code in
            ["self.size = a.size()", "size = fill(self.size, self)\nreturn self", "def g(): self.size += 1"]
        {
            let found = of(&in_method(code));
            assert!(!found.may_have("size", Use::Read) && !found.may_have("size", Use::Store), "{code}");
        }
    }
}
