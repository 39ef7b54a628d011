//! What a word in a file is, syntactically.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::strings::Quoted;
use crate::python::Module;
use crate::python::scopes::{Import, Occurrence};
use crate::text::{Ranged, TextRange, is_word_char, word_ranges};

pub(super) const IN_DAMAGE: &str = "it is in code that does not parse";

pub(crate) enum Mention<'p> {
    Name(&'p Occurrence),
    /// With the arguments, if it is called on the spot.
    Attribute(&'p ast::ExprAttribute, Option<&'p ast::Arguments>),
    /// The member in `from module import member as alias`.
    AliasedImport(&'p Import),
    Keyword(&'p ast::ExprCall),
    /// A keyword in a pattern for this class.
    PatternKeyword(&'p Expr),
    Quoted(Quoted<'p>),
    Comment,
    Damaged,
    Other,
}

/// Each place where `module` has `word`, with what it is there.
pub(crate) fn mentions<'p, 'w>(
    module: &'p Module,
    word: &'w str,
) -> impl Iterator<Item = (TextRange, Mention<'p>)> + use<'p, 'w> {
    let hits: Vec<_> = word_ranges(module.source.text(), word).collect();
    hits.into_iter().map(move |hit| (hit, Mention::at(module, hit)))
}

impl<'p> Mention<'p> {
    pub(crate) fn at(module: &'p Module, word: TextRange) -> Self {
        Self::without_tree(module, word).unwrap_or_else(|| Self::in_tree(module, word))
    }

    /// For a variable, an import, a comment or a docstring, which the scopes know.
    pub(super) fn without_tree(module: &'p Module, word: TextRange) -> Option<Self> {
        let scopes = &module.scopes;
        if let Some(occurrence) = scopes.occurrence_at(word.start()) {
            Some(Self::Name(occurrence))
        } else if scopes.is_comment(word) {
            Some(Self::Comment)
        } else if scopes.is_in_docstring(word) {
            Some(Self::Quoted(Quoted::in_docstring(module, word)))
        } else if scopes.damage_at(word).is_some() {
            Some(Self::Damaged)
        } else {
            let mut names = scopes.imports.iter().filter(|it| it.statement.contains_range(word)).peekable();
            names.peek()?;
            Some(
                names
                    .find(|it| it.imported == word && it.member.is_some())
                    .map_or(Self::Other, Self::AliasedImport),
            )
        }
    }

    fn in_tree(module: &'p Module, word: TextRange) -> Self {
        let path = module.tree().path_to(word);
        match path[..] {
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::ExprAttribute(it)] => {
                Self::Attribute(it, Some(&call.arguments))
            }
            [.., AnyNodeRef::ExprAttribute(it)] => Self::Attribute(it, None),
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), AnyNodeRef::Keyword(_)] => {
                Self::Keyword(call)
            }
            [.., AnyNodeRef::PatternMatchClass(it), _, AnyNodeRef::PatternKeyword(_)] => {
                Self::PatternKeyword(&it.cls)
            }
            _ => Quoted::at(module, word, &path).map_or(Self::Other, Self::Quoted),
        }
    }
}

/// The call whose callee ends in the name at `name`.
pub(super) fn call_at(module: &Module, name: TextRange) -> Option<&ast::ExprCall> {
    match module.tree().path_to(name)[..] {
        [.., AnyNodeRef::ExprCall(call), AnyNodeRef::ExprName(_) | AnyNodeRef::ExprAttribute(_)] => {
            Some(call)
        }
        _ => None,
    }
}

/// The nodes around the expression that ends in the name at `name`, and that expression's range.
pub(super) fn surroundings(module: &Module, name: TextRange) -> (Vec<AnyNodeRef<'_>>, TextRange) {
    let mut path = module.tree().path_to(name);
    let own = path.pop().map_or(name, |node| node.range());
    (path, own)
}

/// The name before the parenthesis that is open at the end of `before`, judging by the text.
pub(super) fn open_callee(before: &str) -> Option<&str> {
    let mut depth = 0;
    let (open, _) = before.bytes().enumerate().rev().find(|&(_, byte)| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth < 0
    })?;
    before[..open].rsplit(|it| !is_word_char(it)).next().filter(|it| !it.is_empty())
}
