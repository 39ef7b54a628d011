//! One call's arguments as they are written, and their text after the change.

use ruff_python_ast::token::{Tokens, parenthesized_range};
use ruff_python_ast::{self as ast, AnyNodeRef, ArgOrKeyword, Expr};

use super::arrangement::{Arrangement, Origin};
use super::edits::{Piece, Relisting};
use crate::python::Module;
use crate::python::signature::Form;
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
        let positional = list.args[receivers..].iter().map(ArgOrKeyword::Arg);
        let arguments: Vec<_> = positional.chain(list.keywords.iter().map(ArgOrKeyword::Keyword)).collect();
        let form = |argument: &ArgOrKeyword<'_>| match argument {
            ArgOrKeyword::Arg(Expr::Starred(_)) => Form::Starred,
            ArgOrKeyword::Arg(_) => Form::Positional,
            ArgOrKeyword::Keyword(it) => {
                it.arg.as_ref().map_or(Form::Unpacked, |it| Form::Keyword(it.to_string()))
            }
        };
        Some(Self { list, tokens, receivers, forms: arguments.iter().map(form).collect(), arguments })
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
        let mut pieces: Vec<_> = (0..self.receivers).map(|index| Piece::kept(&items, index)).collect();
        for (origin, form) in &arrangement.0 {
            let keyword = if let Form::Keyword(name) = form { format!("{name}=") } else { String::new() };
            pieces.push(match origin {
                Origin::Literal(text) => Piece::fresh(keyword + text),
                Origin::Argument(index) => {
                    let argument = self.arguments[*index];
                    let kept = Piece::kept(&items, items.partition_point(|it| it.end() <= argument.start()));
                    let is_alone = self.receivers + arrangement.0.len() == 1;
                    self.in_form(argument, kept, (*form != self.forms[*index]).then_some(keyword), is_alone)
                }
            });
        }
        Relisting { module, range: self.list.range, items, pieces }
    }

    /// `keyword` is what now stands before the value, if that changes.
    fn in_form(
        &self,
        argument: ArgOrKeyword<'a>,
        kept: Piece,
        keyword: Option<String>,
        is_alone: bool,
    ) -> Piece {
        let needs_parentheses = match argument {
            ArgOrKeyword::Keyword(it) if keyword.is_some() => {
                let value = parenthesized_range((&it.value).into(), it.into(), self.tokens);
                return Piece { copied: value.unwrap_or(it.value.range()), ..kept };
            }
            ArgOrKeyword::Arg(Expr::Generator(it)) => !it.parenthesized && (keyword.is_some() || !is_alone),
            ArgOrKeyword::Arg(Expr::Named(it)) => keyword.is_some() && kept.copied == it.range,
            _ => false,
        };
        let (open, after) = if needs_parentheses { ("(", ")") } else { ("", "") };
        Piece { before: keyword.unwrap_or_default() + open, after, ..kept }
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
