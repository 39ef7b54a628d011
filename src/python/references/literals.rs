//! The literals that a computed name, or the keys of a dictionary, can only come from.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::direct_calls;
use super::filters::loop_over_keys;
use super::mention::{Mention, mentions};
use super::strings::Quoted;
use crate::analysis::Limit;
use crate::python::glance::Glance;
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{Binder, Occurrence, Role, ScopeKind};
use crate::python::syntax::{names, nodes};
use crate::python::types::{Definition, Function, SourceClass, Type, Types, Value};
use crate::python::{Module, patterns, pytest};
use crate::text::{HOLE, Ranged, TextRange};
use crate::workspace::Test;

/// A name that takes more steps to trace may be anything.
const MOST_STEPS: Limit = Limit::new(1000);

/// A string, or a keyword that makes a key.
pub(crate) struct Literal<'p> {
    pub(crate) module: &'p Module,
    /// Inside the quotes, if it is plain.
    pub(crate) range: TextRange,
    /// With [`HOLE`] for each computed part.
    pub(crate) pattern: String,
}

/// What the string `expression` may be. `None` if it may be anything.
pub(crate) fn strings<'p>(
    types: &Types<'p>,
    module: &'p Module,
    expression: &'p Expr,
) -> Option<Vec<Literal<'p>>> {
    let mut search = Search { types, found: Vec::new(), steps: 0, pending: Vec::new() };
    search.trace(module, expression, Wanted::Value).map(|()| search.found)
}

/// What the keys of the dictionary `expression` may be. `None` if they may be anything.
pub(crate) fn keys<'p>(
    types: &Types<'p>,
    module: &'p Module,
    expression: &'p Expr,
) -> Option<Vec<Literal<'p>>> {
    let mut search = Search { types, found: Vec::new(), steps: 0, pending: Vec::new() };
    search.trace(module, expression, Wanted::Keys).map(|()| search.found)
}

/// All that a string may be which is put together from literals alone.
pub(super) fn texts<'p>(types: &Types<'p>, module: &'p Module, expression: &'p Expr) -> Option<Vec<String>> {
    let of = |part: &'p Expr| texts(types, module, part);
    let pieces = match expression {
        Expr::StringLiteral(string) => return Some(vec![string.value.to_string()]),
        Expr::BinOp(sum) if sum.op == ast::Operator::Add => vec![of(&sum.left)?, of(&sum.right)?],
        Expr::FString(string) => {
            let mut pieces = Vec::new();
            for part in string.value.iter() {
                pieces.extend(part.as_literal().map(|plain| vec![plain.value.to_string()]));
                for element in part.as_f_string().into_iter().flat_map(|formatted| &formatted.elements) {
                    pieces.push(match element {
                        ast::InterpolatedStringElement::Literal(literal) => vec![literal.value.to_string()],
                        ast::InterpolatedStringElement::Interpolation(field) => of(&field.expression)?,
                    });
                }
            }
            pieces
        }
        _ => {
            let is_whole = |literal: &Literal<'p>| {
                !literal.pattern.contains(HOLE) || literal.module.text(literal.range) == literal.pattern
            };
            let all = strings(types, module, expression)?.into_iter();
            return all.map(|literal| is_whole(&literal).then_some(literal.pattern)).collect();
        }
    };
    pieces.iter().try_fold(vec![String::new()], |starts, ends| {
        let joined = starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")));
        (starts.len() * ends.len() <= MOST_STEPS.get()).then(|| joined.collect())
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Value,
    /// What iterating gives, which for a dictionary is its keys.
    Keys,
    /// The values of a dictionary.
    Values,
}

struct Search<'t, 'p> {
    types: &'t Types<'p>,
    found: Vec<Literal<'p>>,
    steps: usize,
    /// The variables that are being traced.
    pending: Vec<Variable<'p>>,
}

impl<'p> Search<'_, 'p> {
    fn trace(&mut self, module: &'p Module, expression: &'p Expr, wanted: Wanted) -> Option<()> {
        self.steps += 1;
        if self.steps > MOST_STEPS.get() {
            return None;
        }
        match (expression, wanted) {
            (Expr::NoneLiteral(_), _) => Some(()),
            (Expr::If(it), _) => {
                [&it.body, &it.orelse].iter().try_for_each(|it| self.trace(module, it, wanted))
            }
            (Expr::BoolOp(it), _) => it.values.iter().try_for_each(|it| self.trace(module, it, wanted)),
            (Expr::Name(name), _) => self.variable(Variable::at(module, name)?, wanted),
            (Expr::Attribute(it), _) => self.constant(module, it, wanted),
            (Expr::Subscript(entry), Wanted::Value) => self.trace(module, &entry.value, Wanted::Values),
            (Expr::Dict(dict), Wanted::Values) => dict.iter().try_for_each(|item| {
                self.trace(module, &item.value, if item.key.is_some() { Wanted::Value } else { wanted })
            }),
            (_, Wanted::Values) => None,
            (_, Wanted::Value) => self.string(module, expression),
            (_, Wanted::Keys) => self.container(module, expression),
        }
    }

    fn string(&mut self, module: &'p Module, expression: &'p Expr) -> Option<()> {
        if let Expr::Call(call) = expression
            && let Expr::Attribute(method) = &*call.func
            && method.attr.as_str() == "lower"
        {
            let first = self.found.len();
            self.trace(module, &method.value, Wanted::Value)?;
            self.found[first..].iter_mut().for_each(|it| it.pattern.make_ascii_lowercase());
            return Some(());
        }
        if let Expr::Call(call) = expression
            && let Expr::Attribute(method) = &*call.func
            && let ("get", [_, defaults @ ..]) = (method.attr.as_str(), &*call.arguments.args)
        {
            self.trace(module, &method.value, Wanted::Values)?;
            return defaults.iter().try_for_each(|it| self.trace(module, it, Wanted::Value));
        }
        let pattern = patterns::of(expression.into()).filter(|pattern| {
            expression.is_string_literal_expr() || pattern.contains(|letter| letter != HOLE)
        })?;
        let content = expression.as_string_literal_expr().and_then(nodes::plain_content);
        self.found.push(Literal { module, range: content.unwrap_or(expression.range()), pattern });
        Some(())
    }

    fn container(&mut self, module: &'p Module, expression: &'p Expr) -> Option<()> {
        match expression {
            Expr::Dict(dict) => dict.iter().try_for_each(|item| match &item.key {
                Some(key) => self.trace(module, key, Wanted::Value),
                None => self.trace(module, &item.value, Wanted::Keys),
            }),
            Expr::List(ast::ExprList { elts, .. })
            | Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => {
                elts.iter().try_for_each(|it| self.trace(module, it, Wanted::Value))
            }
            Expr::BinOp(sum) if sum.op == ast::Operator::Add => {
                [&sum.left, &sum.right].iter().try_for_each(|it| self.trace(module, it, Wanted::Keys))
            }
            Expr::Call(call) if matches!(module.text(&*call.func), "dict" | "frozenset") => {
                self.arguments(module, &call.arguments)
            }
            _ => None,
        }
    }

    /// Those of `dict(...)` and of `update(...)`.
    fn arguments(&mut self, module: &'p Module, arguments: &'p ast::Arguments) -> Option<()> {
        arguments.args.iter().try_for_each(|it| self.trace(module, it, Wanted::Keys))?;
        arguments.keywords.iter().try_for_each(|keyword| match &keyword.arg {
            Some(name) => {
                self.found.push(Literal { module, range: name.range, pattern: name.to_string() });
                Some(())
            }
            None => self.trace(module, &keyword.value, Wanted::Keys),
        })
    }

    fn variable(&mut self, variable: Variable<'p>, wanted: Wanted) -> Option<()> {
        let Meaning::Variable(variable) = self.types.program.meaning(variable) else { return None };
        if self.pending.contains(&variable) {
            return None;
        }
        self.pending.push(variable);
        let may_grow = wanted != Wanted::Value && !is_fixed(&self.types.of_variable(variable));
        variable.occurrences().try_for_each(|it| match it.role {
            Role::Read if may_grow => self.addition(variable.module, it.range, wanted),
            Role::Bind(Binder::Declaration) => Some(()),
            role if role.binds() => self.binding(variable.module, it, wanted),
            _ => Some(()),
        })?;
        if matches!(variable.scope_kind(), ScopeKind::Module | ScopeKind::Class)
            && !names::is_dunder(variable.name())
        {
            self.changes_elsewhere(variable, may_grow.then_some(wanted))?;
        }
        self.pending.pop().map(drop)
    }

    /// What importers, and code that has it as an attribute, do to a global or to a variable of a class.
    fn changes_elsewhere(&mut self, variable: Variable<'p>, growth: Option<Wanted>) -> Option<()> {
        let (program, name) = (self.types.program, variable.name());
        let may_change: Test = match growth {
            Some(_) => |_, _| true,
            None => {
                |text, hit| Glance::at(text, hit).may_follow(&["."]) && Glance::at(text, hit).may_be_stored()
            }
        };
        for module in program.each_passing(&[name], may_change) {
            for (_, mention) in mentions(module, name) {
                match (mention, growth) {
                    (Mention::Attribute(it, _), _) if !it.ctx.is_load() => return None,
                    (Mention::Attribute(it, _), Some(wanted)) => self.addition(module, it.range, wanted)?,
                    (Mention::AliasedImport(_), Some(_)) => return None,
                    (Mention::Name(it), Some(wanted))
                        if module != variable.module
                            && it.role.reads()
                            && program.meaning(Variable { module, id: it.symbol })
                                == Meaning::Variable(variable) =>
                    {
                        self.addition(module, it.range, wanted)?;
                    }
                    _ => {}
                }
            }
        }
        Some(())
    }

    /// What is assigned to an attribute of this name, on anything.
    fn stores(&mut self, name: &str) -> Option<()> {
        let may_store = |text: &str, hit| {
            let word = Glance::at(text, hit);
            word.may_follow(&["."]) && word.may_be_stored() || word.touches_quote()
        };
        for module in self.types.program.each_passing(&[name], may_store) {
            for (word, mention) in mentions(module, name) {
                match (mention, &module.tree().path_to(word)[..]) {
                    (Mention::Attribute(it, _), _) if it.ctx.is_load() => {}
                    (Mention::Attribute(..), [.., AnyNodeRef::StmtAssign(it), _]) => {
                        self.trace(module, &it.value, Wanted::Value)?
                    }
                    (Mention::Attribute(..), [.., AnyNodeRef::StmtAnnAssign(it), _]) => {
                        self.trace(module, it.value.as_ref()?, Wanted::Value)?
                    }
                    (Mention::Attribute(..) | Mention::Quoted(Quoted::AttributeOf(_)), _) => return None,
                    _ => {}
                }
            }
        }
        Some(())
    }

    /// What the calls in the project pass, if they are all in sight.
    fn passed(&mut self, function: Function<'p>, parameter: &str) -> Option<()> {
        let default = function.node.parameters.find(parameter)?.default();
        for (module, arguments, bound) in direct_calls::of(self.types, function)? {
            let is_spelled_out = !arguments.args.iter().any(Expr::is_starred_expr)
                && arguments.keywords.iter().all(|it| it.arg.is_some());
            match function.argument_for(parameter, arguments, bound) {
                Some(argument) => self.trace(module, argument, Wanted::Value)?,
                None => self.trace(function.module, default.filter(|_| is_spelled_out)?, Wanted::Value)?,
            }
        }
        Some(())
    }

    fn binding(&mut self, module: &'p Module, binding: &Occurrence, wanted: Wanted) -> Option<()> {
        match module.tree().path_to(binding.range)[..] {
            [.., AnyNodeRef::StmtAssign(it), _] => self.trace(module, &it.value, wanted),
            [.., AnyNodeRef::StmtAnnAssign(it), _] => self.trace(module, it.value.as_ref()?, wanted),
            [.., AnyNodeRef::Parameter(parameter)] => {
                let function = Function::around(module, parameter.range)
                    .filter(|it| it.node.parameters.range.contains_range(parameter.range))?;
                match pytest::parameter_values(&function.node.decorator_list, &parameter.name) {
                    Some(values) => values.into_iter().try_for_each(|it| self.trace(module, it, wanted)),
                    None if wanted == Wanted::Value => self.passed(function, &parameter.name),
                    None => None,
                }
            }
            _ if wanted == Wanted::Value && binding.role == Role::Bind(Binder::Loop) => {
                self.trace(module, loop_over_keys(module, binding.range)?, Wanted::Keys)
            }
            _ => None,
        }
    }

    /// What the use of a container at `read` may put into it. One that hands it on may put in anything.
    fn addition(&mut self, module: &'p Module, read: TextRange, wanted: Wanted) -> Option<()> {
        match module.tree().path_to(read)[..] {
            [.., AnyNodeRef::ExprSubscript(item), _] if item.ctx.is_store() => {
                (wanted == Wanted::Keys).then(|| self.trace(module, &item.slice, Wanted::Value))?
            }
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::ExprAttribute(method), _] => {
                match &*method.attr.id {
                    "get" | "pop" | "items" | "keys" | "values" | "copy" => Some(()),
                    _ if wanted == Wanted::Values => None,
                    "update" | "extend" => self.arguments(module, &call.arguments),
                    "setdefault" | "append" | "add" => {
                        self.trace(module, call.arguments.args.first()?, Wanted::Value)
                    }
                    _ => None,
                }
            }
            [.., AnyNodeRef::Keyword(keyword), _] => keyword.arg.is_none().then_some(()),
            [
                ..,
                AnyNodeRef::ExprSubscript(_)
                | AnyNodeRef::ExprCompare(_)
                | AnyNodeRef::StmtFor(_)
                | AnyNodeRef::StmtIf(_)
                | AnyNodeRef::Comprehension(_),
                _,
            ] => Some(()),
            _ => None,
        }
    }

    /// `module.NAME`, or `self.NAME` where the class and its subclasses define `NAME`.
    fn constant(
        &mut self,
        module: &'p Module,
        attribute: &'p ast::ExprAttribute,
        wanted: Wanted,
    ) -> Option<()> {
        let (types, name) = (self.types, attribute.attr.as_str());
        let owner = types.of(module, &attribute.value);
        let class = match owner.values() {
            [Value::Module(owner)] => {
                let Meaning::Variable(global) = types.program.module_attribute(owner, name) else {
                    return None;
                };
                return self.variable(global, wanted);
            }
            [only] => only.class()?.in_project()?,
            _ => return None,
        };
        let relatives: Vec<SourceClass<'p>> =
            types.hierarchy(class).sources().chain(types.subclasses(class).iter().copied()).collect();
        let definitions: Vec<_> =
            relatives.iter().flat_map(|&it| types.definitions(it, name).to_vec()).collect();
        definitions.first()?;
        if definitions.iter().any(|it| matches!(it, Definition::Assigned(_))) {
            (wanted == Wanted::Value).then(|| self.stores(name))??;
        }
        definitions.into_iter().try_for_each(|definition| match definition {
            Definition::InBody(variable) if !types.is_record(class) => self.variable(variable, wanted),
            Definition::Assigned(_) => Some(()),
            _ => None,
        })
    }
}

fn is_fixed(container: &Type<'_>) -> bool {
    container
        .values()
        .iter()
        .all(|it| it.class().is_some_and(|class| class.is(":tuple") || class.is(":frozenset")))
}
