//! Where a new parameter gets its value if a step works that out, and no plan gives it.

use ruff_python_ast::ArgOrKeyword;

use super::Definition;
use super::site::Site;
use crate::atoms::change_signature::SUPPLIED;
use crate::atoms::python::Context;
use crate::python::Module;
use crate::python::imports::Importer;
use crate::python::references::Call;
use crate::python::signature::Feed;
use crate::python::types::Function;
use crate::report::Refusal;
use crate::rewrite::{Item, Piece};
use crate::text::TextRange;

/// It is asked wherever the new parameter has [`SUPPLIED`].
pub(in crate::atoms) trait Supplier<'p> {
    /// Whether the value owes nothing to the other arguments of a call.
    fn is_alike_everywhere(&self) -> bool {
        true
    }

    /// Whether the parameters that go live on in the new one.
    fn takes_what_goes(&self) -> bool {
        false
    }

    /// The value as the code at `at` has to write it, if it is alike everywhere.
    fn value(&self, _: &mut Importer<'p>, _: &'p Module, _at: TextRange) -> Result<Option<String>, Refusal> {
        Ok(None)
    }

    /// Otherwise, the value for one call. If it is empty, the default does as well.
    fn argument(
        &self,
        _: &Context<'p>,
        _: &mut Importer<'p>,
        _: &Passed<'_, 'p>,
    ) -> Result<Vec<Piece>, Refusal> {
        Ok(Vec::new())
    }

    fn annotation(&self, _: &mut Importer<'p>, _: Function<'p>) -> Result<Option<String>, Refusal> {
        Ok(None)
    }

    fn default(&self, importer: &mut Importer<'p>, function: Function<'p>) -> Result<String, Refusal> {
        self.value(importer, function.module, function.node.name.range).map(Option::unwrap_or_default)
    }
}

/// For a plan that gives each value itself.
pub(super) struct Planned;

impl Supplier<'_> for Planned {}

/// What one call passes.
pub(in crate::atoms) struct Passed<'a, 'p> {
    pub(in crate::atoms) call: &'a Call<'p>,
    /// Each argument with the parameter that gets it, in the order of evaluation. Unpacked ones are left out.
    pub(in crate::atoms) arguments: Vec<(&'a str, ArgOrKeyword<'p>)>,
    /// The parameters that go, as the callee names them.
    pub(in crate::atoms) lost: Vec<&'a str>,
    /// Whether it unpacks arguments.
    pub(in crate::atoms) is_open: bool,
}

impl<'a, 'p> Passed<'a, 'p> {
    /// `None` if an unpacked sequence feeds a parameter that goes.
    pub(super) fn of(call: &'a Call<'p>, site: &Site<'p>, callee: &'a Definition<'p>) -> Option<Self> {
        let (feeds, lost) = (
            callee.change.old.bind(&site.forms)?,
            callee.change.removed().map(|parameter| parameter.name.as_str()).collect::<Vec<_>>(),
        );
        if feeds
            .iter()
            .any(|feed| matches!(feed, Feed::Tail(names) if names.iter().any(|name| lost.contains(name))))
        {
            return None;
        }
        let named = |(feed, &argument): (&Feed<'a>, &ArgOrKeyword<'p>)| {
            if let Feed::Parameter(name) = feed { Some((*name, argument)) } else { None }
        };
        let arguments: Vec<_> = feeds.iter().zip(&site.arguments).filter_map(named).collect();
        Some(Self { call, is_open: arguments.len() < feeds.len(), arguments, lost })
    }
}

/// Puts `value` in the place of [`SUPPLIED`].
pub(super) fn fill(items: &mut Vec<Item>, value: Vec<Piece>) {
    let keyword = |item: &Item| match &item.pieces[..] {
        [Piece::Text(text)] => text.strip_suffix(SUPPLIED).map(str::to_owned),
        _ => None,
    };
    let Some((index, keyword)) =
        items.iter().enumerate().find_map(|(index, item)| Some((index, keyword(item)?)))
    else {
        return;
    };
    match value.is_empty() {
        true => drop(items.remove(index)),
        false => items[index].pieces = [Piece::Text(keyword)].into_iter().chain(value).collect(),
    }
}
