//! Where FastAPI and typer take a parameter's value from, as its annotation and its default say.

use ruff_python_ast::{self as ast, Expr};

use super::{Lineage, Sighting, keyword_text, model_of};
use crate::libraries::Spelling;
use crate::libraries::python::{Grammar, Model};
use crate::python::Module;
use crate::python::modules::{Meaning, Variable};
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, Types, Value};

/// The key or the option that a parameter is filled from.
pub(crate) struct Key<'p> {
    pub(crate) kind: &'p str,
    spelling: Spelling,
    prefix: &'static str,
    pub(crate) pin: Pin<'p>,
}

pub(crate) enum Pin<'p> {
    /// The code gives the key already.
    Given(String),
    /// It can be given to this call, which is the parameter's default unless it stands in the annotation.
    InMarker(&'p ast::ExprCall),
    /// It can be given to a new call of this.
    ByWrapper(&'p str),
    Impossible,
}

/// What an annotation says, with `Annotated` and aliases taken apart.
#[derive(Default)]
struct Declared<'p> {
    types: Vec<(&'p Module, &'p Expr)>,
    /// Each with whether only this parameter has it.
    metadata: Vec<(&'p Module, &'p ast::ExprCall, bool)>,
}

impl<'p> Key<'p> {
    /// `None` if the parameter's name is nothing to the outside.
    pub(crate) fn of(
        types: &Types<'p>,
        seen: &Sighting<'p>,
        function: Function<'p>,
        parameter: &'p ast::ParameterWithDefault,
    ) -> Option<Self> {
        let (naming, declared) =
            (seen.model.parameters.as_ref()?, Declared::of(types, function.module, parameter));
        let is_option = seen.is(Grammar::Typer);
        let key = |kind, spelling, pin| {
            Some(Self { kind, spelling, prefix: if is_option { "--" } else { "" }, pin })
        };
        if let Some((call, model, is_own)) = declared.marker(types) {
            let naming = model.fields.as_ref()?;
            let flag = || {
                call.arguments
                    .args
                    .iter()
                    .filter_map(nodes::string_value)
                    .filter(|text| text.starts_with('-'))
                    .max_by_key(|text| text.len())
            };
            let alias =
                ["alias", "validation_alias"].iter().find_map(|keyword| call.arguments.find_keyword(keyword));
            let given = if is_option {
                flag()
            } else {
                alias.map(|given| nodes::string_value(&given.value).unwrap_or_default())
            };
            let is_open = call.arguments.keywords.iter().any(|keyword| keyword.arg.is_none())
                || call.arguments.args.iter().any(Expr::is_starred_expr);
            let spelling = if call.arguments.find_keyword("convert_underscores").is_some() {
                Spelling::Same
            } else {
                naming.spelling
            };
            return match given {
                Some(name) => key(&naming.outside, spelling, Pin::Given(name.to_owned())),
                None => key(
                    &naming.outside,
                    spelling,
                    if is_own && !is_open { Pin::InMarker(call) } else { Pin::Impossible },
                ),
            };
        }
        let mut models = declared.types.iter().filter_map(|&(module, named)| model_of(types, module, named));
        match models.find(|model| model.grammar == Some(Grammar::Injected) || model.parameters.is_some()) {
            Some(Model { parameters: Some(own), .. }) => {
                return key(&own.outside, own.spelling, Pin::ByWrapper(own.wrapper.as_ref()?));
            }
            Some(_) => return None,
            None if is_option => {
                return parameter.default().and(key(
                    &naming.outside,
                    naming.spelling,
                    Pin::ByWrapper(naming.wrapper.as_ref()?),
                ));
            }
            None => {}
        }
        let hole = |text: &str| {
            [format!("{{{}}}", parameter.name()), format!("{{{}:", parameter.name())]
                .iter()
                .any(|hole| text.contains(hole))
        };
        let has_prefix = |module: &&'p Module| {
            super::calls_in(module.tree().root()).into_iter().any(|call| match seen.is(Grammar::Dependency) {
                true => call
                    .arguments
                    .iter_source_order()
                    .filter_map(|argument| nodes::string_value(argument.value()))
                    .any(|text| text.starts_with('/') && hole(text)),
                false => keyword_text(call, "prefix").is_some_and(hole),
            })
        };
        let is_body = |parameter| Declared::of(types, function.module, parameter).is_body(types);
        match declared.is_body(types) {
            _ if seen.first_string().is_some_and(|path| hole(path.value.to_str())) => {
                key("path parameter", Spelling::Same, Pin::ByWrapper("fastapi.Path"))
            }
            Some(true)
                if function
                    .node
                    .parameters
                    .iter_non_variadic_params()
                    .filter(|&other| is_body(other) == Some(true))
                    .count()
                    == 1 =>
            {
                None
            }
            Some(true) => key("JSON key", Spelling::Same, Pin::ByWrapper("fastapi.Body")),
            // Which routes get here decides whether it is a part of the path.
            _ if seen.is(Grammar::Request) && seen.first_string().is_none()
                || types
                    .program
                    .modules_where(&[parameter.name()], |text, _| hole(text))
                    .iter()
                    .any(has_prefix) =>
            {
                key("path parameter or query key", Spelling::Same, Pin::Impossible)
            }
            Some(false) => key(&naming.outside, naming.spelling, Pin::ByWrapper(naming.wrapper.as_ref()?)),
            None => key("query key or JSON key", Spelling::Same, Pin::Impossible),
        }
    }

    /// For a parameter of this name.
    pub(crate) fn spelled(&self, name: &str) -> String {
        match &self.pin {
            Pin::Given(key) => key.clone(),
            _ => format!("{}{}", self.prefix, self.spelling.of(name)),
        }
    }
}

/// What runs to fill a parameter.
#[derive(PartialEq)]
pub(crate) enum Dependency<'p> {
    /// It runs once for a request, however often it is asked for.
    Shared(Variable<'p>),
    /// Whatever fills this parameter.
    Unseen(*const ast::ParameterWithDefault),
}

/// The dependencies of `function` in the order in which they run, if its parameters stand as in `names`.
pub(crate) fn dependencies<'p, 'n>(
    types: &Types<'p>,
    function: Function<'p>,
    names: impl Iterator<Item = &'n str>,
) -> Vec<Dependency<'p>> {
    let (mut order, mut entered) = (Vec::new(), Vec::new());
    for parameter in names.filter_map(|name| function.node.parameters.find(name)) {
        add_dependency(types, function.module, parameter, &mut entered, &mut order);
    }
    order
}

fn add_dependency<'p>(
    types: &Types<'p>,
    module: &'p Module,
    parameter: &'p ast::ParameterWithDefault,
    entered: &mut Vec<Variable<'p>>,
    order: &mut Vec<Dependency<'p>>,
) {
    let declared = Declared::of(types, module, parameter);
    let is_dependency = |&&(home, call, _): &&(&'p Module, &'p ast::ExprCall, bool)| {
        model_of(types, home, &call.func).is_some_and(|model| model.grammar == Some(Grammar::Dependency))
    };
    let markers: Vec<_> = declared.metadata.iter().filter(is_dependency).collect();
    // An alias that cannot be read may hold one.
    let is_unread = |&(home, named): &(&'p Module, &'p Expr)| !types.annotation(home, named).is_known();
    // A keyword may have it run again.
    let meaning = match markers[..] {
        [] if !declared.types.iter().any(is_unread) => return,
        [&(home, call, _)] if call.arguments.keywords.is_empty() => {
            call.arguments.args.first().and_then(|given| types.program.meaning_of(home, given))
        }
        _ => None,
    };
    let Some(Meaning::Variable(shared)) = meaning else {
        return order.push(Dependency::Unseen(parameter));
    };
    if entered.contains(&shared) {
        return;
    }
    entered.push(shared);
    let is_plain = |own: &Function<'p>| own.node.decorator_list.is_empty() && shared.bindings().count() == 1;
    for own in Function::all_of(shared).filter(is_plain) {
        for inner in own.node.parameters.iter_non_variadic_params() {
            add_dependency(types, own.module, inner, entered, order);
        }
    }
    order.push(Dependency::Shared(shared));
}

impl<'p> Declared<'p> {
    fn of(types: &Types<'p>, module: &'p Module, parameter: &'p ast::ParameterWithDefault) -> Self {
        let mut found = Self::default();
        found
            .metadata
            .extend(parameter.default().and_then(Expr::as_call_expr).map(|call| (module, call, true)));
        parameter
            .annotation()
            .into_iter()
            .for_each(|annotation| found.add(types, module, annotation, &mut Vec::new()));
        found
    }

    /// `aliases` are the values of those that have been passed on the way.
    fn add(
        &mut self,
        types: &Types<'p>,
        module: &'p Module,
        annotation: &'p Expr,
        aliases: &mut Vec<*const Expr>,
    ) {
        let aliased = || {
            let Meaning::Variable(alias) = types.program.meaning_of(module, annotation)? else { return None };
            let path = alias
                .module
                .tree()
                .path_to(alias.bindings().next().filter(|_| alias.module.path().is_in_project())?.range);
            let value =
                path.iter().find_map(|node| node.stmt_type_alias()).map(|statement| &*statement.value);
            Some((alias.module, value.or(nodes::assigned_value(&path))?))
        };
        match annotation {
            Expr::NoneLiteral(_) => {}
            Expr::BinOp(union) => [&union.left, &union.right]
                .into_iter()
                .for_each(|part| self.add(types, module, part, aliases)),
            Expr::Subscript(generic)
                if let Some(wrapper @ ("Annotated" | "Optional" | "Union")) =
                    nodes::last_name(&generic.value) =>
            {
                let parts = generic
                    .slice
                    .as_tuple_expr()
                    .map_or(std::slice::from_ref(&*generic.slice), |parts| &parts.elts);
                let (inner, metadata) =
                    parts.split_at(if wrapper == "Annotated" { parts.len().min(1) } else { parts.len() });
                self.metadata.extend(
                    metadata
                        .iter()
                        .filter_map(Expr::as_call_expr)
                        .map(|call| (module, call, aliases.is_empty())),
                );
                inner.iter().for_each(|part| self.add(types, module, part, aliases));
            }
            _ if let Some((home, value)) = aliased().filter(|(_, value)| {
                !value.is_call_expr() && !aliases.contains(&std::ptr::from_ref(*value))
            }) =>
            {
                aliases.push(value);
                self.add(types, home, value, aliases);
                aliases.pop();
            }
            _ => self.types.push((module, annotation)),
        }
    }

    fn marker(&self, types: &Types<'p>) -> Option<(&'p ast::ExprCall, &'p Model, bool)> {
        self.metadata.iter().find_map(|&(module, call, is_own)| {
            let model = model_of(types, module, &call.func)?;
            matches!(model.grammar?, Grammar::Marker | Grammar::Dependency).then_some((call, model, is_own))
        })
    }

    /// Whether it is, or is a part of, the request's body. `None` if its type cannot be told.
    fn is_body(&self, types: &Types<'p>) -> Option<bool> {
        if let Some((_, model, _)) = self.marker(types) {
            return Some(
                model
                    .fields
                    .as_ref()
                    .is_some_and(|naming| matches!(&*naming.outside, "JSON key" | "form field")),
            );
        }
        let is_compound = |value: &Value<'p>| match value.class()? {
            Class::Standard(class) => Some(
                types.hierarchy(Class::Standard(class)).includes_standard("typing:Collection")
                    && !matches!(class.name(), "str" | "bytes"),
            ),
            Class::Source(class) if types.hierarchy(class).is_enum() => Some(false),
            Class::Source(class) => {
                let lineage = Lineage::of(types, class);
                (types.is_record(class) || lineage.has(Grammar::Schema) || lineage.has(Grammar::Mapped))
                    .then_some(true)
            }
        };
        let mut answers = Vec::new();
        for &(module, named) in &self.types {
            match model_of(types, module, named).and_then(|model| model.grammar) {
                Some(Grammar::Injected) => answers.push(Some(false)),
                _ => answers.extend(
                    types
                        .annotation(module, named)
                        .values()
                        .iter()
                        .filter(|value| **value != Value::None)
                        .map(is_compound),
                ),
            }
        }
        answers.into_iter().try_fold(false, |is_body, answer| Some(is_body || answer?))
    }
}
