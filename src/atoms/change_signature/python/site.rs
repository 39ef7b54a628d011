//! One call's arguments as they are written, and their text after the change.

use ruff_python_ast::token::{Tokens, parenthesized_range};
use ruff_python_ast::{self as ast, AnyNodeRef, ArgOrKeyword, Expr};

use super::arrangement::{Arrangement, Origin};
use crate::python::Module;
use crate::python::signature::{self, Form};
use crate::rewrite::python::list_edits::Relisting;
use crate::rewrite::{Item, Piece};
use crate::text::{Ranged, TextRange};

pub(super) struct Site<'a> {
    list: &'a ast::Arguments,
    tokens: &'a Tokens,
    /// How many arguments stay in front: one if the call passes the receiver itself.
    receivers: usize,
    /// Without the receiver, in the order of evaluation.
    pub(super) arguments: Vec<ArgOrKeyword<'a>>,
    pub(super) forms: Vec<Form>,
}

impl<'a> Site<'a> {
    /// `None` if the call passes the receiver, but not as a plain first argument.
    pub(super) fn new(list: &'a ast::Arguments, tokens: &'a Tokens, passes_receiver: bool) -> Option<Self> {
        if passes_receiver && list.args.first().is_none_or(Expr::is_starred_expr) {
            return None;
        }
        let receivers = usize::from(passes_receiver);
        let arguments: Vec<_> = signature::in_order(list).skip(receivers).collect();
        Some(Self {
            list,
            tokens,
            receivers,
            forms: arguments.iter().copied().map(Form::of).collect(),
            arguments,
        })
    }

    pub(super) fn node(&self, index: usize) -> AnyNodeRef<'a> {
        match self.arguments[index] {
            ArgOrKeyword::Arg(it) => it.into(),
            ArgOrKeyword::Keyword(it) => it.into(),
        }
    }

    /// The arguments with `*` or `**`, without the stars.
    pub(super) fn unpacked(&self) -> impl Iterator<Item = &'a Expr> {
        self.arguments.iter().filter_map(|argument| match argument {
            ArgOrKeyword::Arg(it) => it.as_starred_expr().map(|it| &*it.value),
            ArgOrKeyword::Keyword(it) => it.arg.is_none().then_some(&it.value),
        })
    }

    pub(super) fn relisted<'p>(&self, module: &'p Module, arrangement: &Arrangement) -> Relisting<'p> {
        let items: Vec<_> = self.list.iter_source_order().map(|it| self.extent(it)).collect();
        let mut new: Vec<_> = (0..self.receivers).map(|index| Item::kept(index, items[index])).collect();
        for (origin, form) in &arrangement.0 {
            let keyword = if let Form::Keyword(name) = form { format!("{name}=") } else { String::new() };
            new.push(match origin {
                Origin::Literal(text) => Item::written(keyword + text),
                Origin::Argument(index) => {
                    let argument = self.arguments[*index];
                    let was = items.partition_point(|item| item.end() <= argument.start());
                    let is_alone = self.receivers + arrangement.0.len() == 1;
                    let keyword = (*form != self.forms[*index]).then_some(keyword);
                    Item { was: Some(was), pieces: self.in_form(argument, keyword, is_alone) }
                }
            });
        }
        Relisting { module, range: self.list.range, old: items, new }
    }

    /// `keyword` is what now stands before the value, if that changes.
    fn in_form(&self, argument: ArgOrKeyword<'a>, keyword: Option<String>, is_alone: bool) -> Vec<Piece> {
        let whole = self.extent(argument);
        let needs_parentheses = match argument {
            ArgOrKeyword::Keyword(it) if keyword.is_some() => {
                let value = parenthesized_range((&it.value).into(), it.into(), self.tokens);
                return vec![Piece::Copy(value.unwrap_or(it.value.range()))];
            }
            ArgOrKeyword::Arg(Expr::Generator(it)) => !it.parenthesized && (keyword.is_some() || !is_alone),
            ArgOrKeyword::Arg(Expr::Named(it)) => keyword.is_some() && whole == it.range,
            _ => false,
        };
        let (open, after) = if needs_parentheses { ("(", ")") } else { ("", "") };
        let pieces = [
            Piece::Text(keyword.unwrap_or_default() + open),
            Piece::Copy(whole),
            Piece::Text(after.to_owned()),
        ];
        pieces.into_iter().filter(|piece| *piece != Piece::Text(String::new())).collect()
    }

    fn extent(&self, argument: ArgOrKeyword<'a>) -> TextRange {
        match argument {
            ArgOrKeyword::Arg(it) => {
                parenthesized_range(it.into(), self.list.into(), self.tokens).unwrap_or(it.range())
            }
            ArgOrKeyword::Keyword(it) => it.range,
        }
    }
}
