//! The places where a library that has a model gets to see a function or a class.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::{call_around, model_of};
use crate::libraries::Naming;
use crate::libraries::python::{Grammar, Model};
use crate::python::Module;
use crate::python::modules::{Meaning, Variable};
use crate::python::syntax::nodes;
use crate::python::types::{Function, Types};
use crate::text::{Ranged, TextRange, word_ranges};

/// A decorator, or a call that is handed the definition.
#[derive(Clone, Copy)]
pub(crate) struct Sighting<'p> {
    pub(crate) module: &'p Module,
    pub(crate) model: &'p Model,
    pub(crate) range: TextRange,
    pub(crate) callee: &'p Expr,
    /// `None` for a decorator without parentheses.
    pub(crate) call: Option<&'p ast::ExprCall>,
    /// The argument that is the definition.
    handed: Option<TextRange>,
}

impl<'p> Sighting<'p> {
    pub(crate) fn decorators(types: &Types<'p>, function: Function<'p>) -> Vec<Self> {
        let module = function.module;
        let sighting = |decorator: &'p ast::Decorator| {
            let (callee, call) = (nodes::decorator_callee(decorator), decorator.expression.as_call_expr());
            let model = model_of(types, module, callee)?;
            Some(Self { module, model, range: decorator.range, callee, call, handed: None })
        };
        function.node.decorator_list.iter().filter_map(sighting).collect()
    }

    /// The calls that have a top-level definition as an argument, under its own name.
    pub(crate) fn handovers(types: &Types<'p>, definition: Variable<'p>) -> Vec<Self> {
        let (program, name) = (types.program, definition.name());
        let is_listed = |text: &str, hit: TextRange| !text[hit.end().to_usize()..].starts_with('(');
        let mut found = Vec::new();
        for module in program.modules_where(&[name], is_listed) {
            for word in
                word_ranges(module.source.text(), name).filter(|&hit| is_listed(module.source.text(), hit))
            {
                if module.scopes.imports.iter().any(|import| import.statement.contains_range(word)) {
                    continue;
                }
                let is_it = |value: &&Expr| {
                    value.end() == word.end()
                        && program.meaning_of(module, value) == Some(Meaning::Variable(definition))
                };
                let sighting = call_around(module, word).and_then(|call| {
                    let values = call.arguments.iter_source_order().map(|argument| argument.value());
                    let handed = values
                        .map(|value| value.as_subscript_expr().map_or(value, |generic| &generic.slice))
                        .find(is_it)?;
                    Self::of_call(types, module, call, Some(handed.range()))
                });
                found.extend(sighting.or_else(|| Self::by_annotation(types, module, word)));
            }
        }
        found
    }

    /// What gives the name explicitly.
    pub(crate) fn pin(&self, naming: &Naming) -> Option<&'p Expr> {
        let arguments = &self.call?.arguments;
        let by_keyword =
            naming.pin.as_ref().and_then(|keyword| Some(&arguments.find_keyword(keyword)?.value));
        let by_position = || arguments.find_positional(naming.position?);
        by_keyword
            .or_else(by_position)
            .filter(|value| !value.is_none_literal_expr() && Some(value.range()) != self.handed)
    }

    /// Its first argument, which for a route is the URL.
    pub(crate) fn first_string(&self) -> Option<&'p ast::ExprStringLiteral> {
        let arguments = &self.call?.arguments;
        let named =
            || ["path", "rule", "route"].iter().find_map(|key| Some(&arguments.find_keyword(key)?.value));
        arguments.args.first().or_else(named)?.as_string_literal_expr()
    }

    /// Whether `name` is in the argument that is the definition.
    pub(crate) fn is_given(&self, name: TextRange) -> bool {
        self.handed.is_some_and(|argument| argument.contains_range(name))
    }

    pub(crate) fn is(&self, grammar: Grammar) -> bool {
        self.model.grammar == Some(grammar)
    }

    fn of_call(
        types: &Types<'p>,
        module: &'p Module,
        call: &'p ast::ExprCall,
        handed: Option<TextRange>,
    ) -> Option<Self> {
        let model = model_of(types, module, &call.func)?;
        Some(Self { module, model, range: call.range(), callee: &call.func, call: Some(call), handed })
    }

    /// `Depends()` without an argument takes the class of the annotation beside it.
    fn by_annotation(types: &Types<'p>, module: &'p Module, class: TextRange) -> Option<Self> {
        let beside = module.tree().path_to(class).into_iter().rev().find_map(|node| match node {
            AnyNodeRef::ExprTuple(metadata) if metadata.elts.first()?.end() == class.end() => {
                metadata.elts.last()
            }
            AnyNodeRef::ParameterWithDefault(parameter) if parameter.annotation()?.end() == class.end() => {
                parameter.default()
            }
            _ => None,
        });
        let call = beside?.as_call_expr().filter(|call| call.arguments.args.is_empty())?;
        Self::of_call(types, module, call, None).filter(|sighting| sighting.is(Grammar::Dependency))
    }
}
