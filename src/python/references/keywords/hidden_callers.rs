//! Code that may pass the keyword without a call that could be edited: decorators, libraries, introspection.

use ruff_python_ast::{AnyNodeRef, ExprCall, ParameterWithDefault};

use super::Search;
use crate::libraries::python::Model;
use crate::python::frameworks::{self, Aspect, Lineage};
use crate::python::libraries::{self, Observer};
use crate::python::references::mention::{Mention, mentions};
use crate::python::references::strings::Quoted;
use crate::python::references::{Calls, Form, Reference, References};
use crate::python::scopes::{Binder, Role};
use crate::python::syntax::{names, nodes};
use crate::python::types::{Class, Function, Value};
use crate::python::{Module, glance};
use crate::report::Grade;
use crate::text::{Ranged, word_ranges};

/// What gives the names of a function's parameters.
const INTROSPECTION: [&str; 8] = [
    "co_argcount",
    "signature",
    "co_varnames",
    "argspec",
    "getcallargs",
    "__annotations__",
    "get_type_hints",
    "__kwdefaults__",
];

impl<'p> Search<'_, 'p> {
    /// A decorator may call the function by keyword, or know its parameters by name.
    pub(super) fn add_decorators(
        &mut self,
        function: Function<'p>,
        is_passed: bool,
        found: &mut References<'p>,
    ) {
        let (types, module) = (self.types, function.module);
        for decorator in function.node.decorator_list.iter().filter(|it| !types.is_transparent(module, it)) {
            // A model tells all the callers that it adds.
            let is_described = frameworks::decorator_model(types, module, decorator)
                .is_some_and(|model| !(model.standard || model.wraps && is_passed));
            if !is_described {
                self.escapes.push(Reference {
                    module,
                    range: decorator.range,
                    form: Form::Indirect,
                    grade: Grade::Resolved,
                });
                self.is_decorated = true;
            }
            let decorating = types.of(module, nodes::decorator_callee(decorator));
            let is_unknown = Observer::of_decorators(
                types,
                module,
                std::slice::from_ref(decorator),
                Aspect::ParameterNames,
            )
            .is_some();
            let is_given = word_ranges(module.text(decorator), self.name).any(|word| {
                let word = word + decorator.start();
                matches!(Mention::at(module, word), Mention::Quoted(_)) && !found.has(module, word)
            });
            let knows_it =
                |it: &Value<'p>| matches!(it, Value::Function(it, _) if self.knows_name(*it, is_passed));
            if function.has_keyword(self.name)
                && (is_unknown || is_given || !is_described && decorating.values().iter().any(knows_it))
            {
                let reason = format!("this decorator may know the parameter `{}` by its name", self.name);
                found.doubt(module, decorator, Form::Indirect, reason);
            }
        }
    }

    /// A library calls the methods that override its own, and the functions that it is handed.
    pub(super) fn add_library_callers(
        &self,
        function: Function<'p>,
        calls: &Calls<'p>,
        found: &mut References<'p>,
    ) {
        let Some(parameter) = function.node.parameters.find(self.name) else { return };
        let is_optional =
            parameter.default.is_some() || function.node.parameters.kwonlyargs.contains(parameter);
        // Python passes the arguments of its other special methods by position.
        let is_special = names::is_dunder(function.name());
        let is_constructor = matches!(function.name(), "__init__" | "__new__" | "__init_subclass__");
        let passes_it = |base: &&Class<'p>| match base {
            Class::Standard(_) => is_optional && (!is_special || is_constructor),
            Class::Source(base) => {
                // What the base leaves to `**options` can only get to the override's parameter by its name.
                let position = nodes::positional(&function.node.parameters).position(|it| it == parameter);
                let mut overridden =
                    base.member_variable(function.name()).into_iter().flat_map(Function::all_of);
                overridden.any(|it| {
                    it.node.parameters.kwarg.is_some()
                        && position.is_none_or(|at| at >= nodes::positional(&it.node.parameters).count())
                }) || mentions(base.module, self.name).any(|(_, it)| matches!(it, Mention::Keyword(_)))
            }
        };
        if let Some(base) = calls.overridden.iter().find(passes_it) {
            let reason = format!("`{}` may pass `{}` by its name", base.name(), self.name);
            found.doubt(function.module, &function.node.name, Form::Indirect, reason);
        }
        self.add_framework_callers(function, parameter, found);
        // An installed base shows which methods it calls, but not what it does with the class.
        let may_be_called = |class| {
            let is_listed_in_full = |home: &Module| {
                let lineage = Lineage::of(self.types, class);
                !home.path().is_in_project() && lineage.is_plain() && !lineage.uses_member(function.name())
            };
            self.types.hierarchy(class).hidden_base.is_some_and(|(home, _)| !is_listed_in_full(home))
        };
        let owner = function
            .owner()
            .filter(|&class| is_constructor || !function.name().starts_with('_') && may_be_called(class));
        if let Some(observer) =
            owner.and_then(|class| Observer::of_class(self.types, class, Aspect::ParameterNames))
        {
            let reason = observer.reason(&format!("the parameter `{}`", self.name));
            found.doubt(observer.module, observer.range, Form::Indirect, reason);
        }
        for escape in &calls.escapes {
            if let Some(taker) = self.taker_that_goes_by_name(escape) {
                let reason = format!("`{taker}` may know the parameter `{}` by its name", self.name);
                found.doubt(escape.module, escape, Form::Indirect, reason);
            }
        }
        let ancestors =
            function.owner().filter(|_| function.name() == "__init__").map(|it| self.types.hierarchy(it));
        for ancestor in ancestors.iter().flat_map(|it| it.sources()) {
            let code = ancestor.module.text(ancestor.node);
            if glance::spells(code, &["cls.__init__"])
                || is_introspective(code) && glance::spells(code, &["self.__init__"])
            {
                let reason =
                    format!("`{}` may read the names of the constructor's parameters", ancestor.name());
                found.doubt(function.module, &function.node.name, Form::Indirect, reason);
            }
        }
    }

    /// A view's `get` is passed the parts of its URL, though no base has such a method.
    fn add_framework_callers(
        &self,
        function: Function<'p>,
        parameter: &ParameterWithDefault,
        found: &mut References<'p>,
    ) {
        let Some(owner) = function.owner() else { return };
        let position = nodes::positional(&function.node.parameters).position(|other| other == parameter);
        let method = frameworks::member_model(self.types, owner.into(), function.name());
        let passes_it = |model: &Model| {
            let by_position = model.by_position.max(method.map_or(0, |own| own.by_position));
            model.parameters.is_some()
                && model.uses_member(function.name())
                && position.is_none_or(|at| at > by_position)
        };
        let subclasses = self.types.subclasses(owner);
        let model = subclasses
            .iter()
            .chain([&owner])
            .find_map(|&class| Lineage::of(self.types, class).find(passes_it));
        if let Some(naming) = model.and_then(|model| model.parameters.as_ref()) {
            let reason =
                format!("the library of its base passes the {} `{}` by its name", naming.outside, self.name);
            found.doubt(function.module, &function.node.name, Form::Indirect, reason);
        }
    }

    /// Whether the function is an argument of a call whose model says what it does with the parameters.
    pub(super) fn is_described_handover(&self, escape: &Reference<'p>) -> bool {
        let model =
            taking_call(escape).and_then(|call| frameworks::model_of(self.types, escape.module, &call.func));
        model.is_some_and(|model| model.invokes && model.parameters.is_some())
    }

    fn taker_that_goes_by_name(&self, escape: &Reference<'p>) -> Option<String> {
        let module = escape.module;
        let call = taking_call(escape)?;
        let name = module.text(&*call.func);
        let knows_it = |it: &Value<'p>| matches!(it, Value::Function(it, _) if is_introspective(it.module.text(it.node)));
        let is_by_name = libraries::behind(self.types, module, &call.func, Aspect::ParameterNames).is_some()
            || match self.types.program.library_name(module, &call.func) {
                Some(library) => is_introspective(&library),
                None => self.types.of(module, &call.func).values().iter().any(knows_it),
            };
        is_by_name.then(|| name.to_owned())
    }

    fn knows_name(&self, decorator: Function<'p>, is_passed: bool) -> bool {
        let module = decorator.module;
        let mut inside =
            mentions(module, self.name).filter(|(word, _)| decorator.node.range.contains_range(*word));
        is_introspective(module.text(decorator.node))
            || inside.any(|(_, mention)| match mention {
                // The wrapper takes the keyword in the function's place.
                Mention::Name(it) => is_passed && it.role == Role::Bind(Binder::Parameter),
                Mention::Keyword(_) => true,
                Mention::Quoted(it) => !matches!(it, Quoted::Prose | Quoted::Example { .. }),
                _ => false,
            })
    }
}

fn taking_call<'p>(escape: &Reference<'p>) -> Option<&'p ExprCall> {
    let path = escape.module.tree().path_to(escape.range);
    match path[..path.len() - 1] {
        [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_)]
        | [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), AnyNodeRef::Keyword(_)] => Some(call),
        _ => None,
    }
}

pub(crate) fn is_introspective(code: &str) -> bool {
    INTROSPECTION.iter().any(|word| code.contains(word))
}
