//! Every call of a function, and the places where it escapes as a value.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::mention::{call_at, surroundings};
use super::strings::Owner;
use super::{Concern, Family, Form, Reach, Reference, References, Subject, constructions, members, search};
use crate::python::Module;
use crate::python::glance::Glance;
use crate::python::modules::Variable;
use crate::python::scopes::ScopeKind;
use crate::python::syntax::names;
use crate::python::syntax::nodes::{self, MethodKind};
use crate::python::types::{Class, Function, SourceClass, Types, Value};
use crate::report::{Grade, Place, Refusal};
use crate::text::{Ranged, TextRange, all_words, word_ranges};

/// Attributes through which a function can be called, or its parameters read.
const REVEALING: [&str; 9] = [
    "__annotations__",
    "__call__",
    "__code__",
    "__defaults__",
    "__func__",
    "__get__",
    "__kwdefaults__",
    "__wrapped__",
    "register",
];

const MOCK_CHECKS: [&str; 9] = [
    "assert_any_",
    "assert_awaited_once_with",
    "assert_awaited_with",
    "assert_called_once_with",
    "assert_called_with",
    "assert_has_",
    "await_args",
    "call_args",
    "mock_calls",
];

#[derive(Default)]
pub(crate) struct Calls<'p> {
    /// The `def`s that share one signature: overloads, overrides and stubs. A constructor has no overrides.
    pub(crate) definitions: Vec<Function<'p>>,
    /// The classes of libraries whose method it overrides.
    pub(crate) overridden: Vec<Class<'p>>,
    pub(crate) calls: Vec<Call<'p>>,
    /// Its name in doctests, which the parser does not see.
    pub(crate) examples: Vec<Reference<'p>>,
    /// Where it may be called in a way that cannot be seen. Each is uncertain, with the reason.
    pub(crate) escapes: Vec<Reference<'p>>,
    pub(crate) outside_python: Vec<(Place, String)>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Call<'p> {
    pub(crate) module: &'p Module,
    pub(crate) node: &'p ast::ExprCall,
    /// The name that is called.
    pub(crate) name: TextRange,
    /// Whether the first parameter is supplied without an argument, as by `cart.total()` and `Cart()`.
    pub(crate) bound: bool,
    pub(crate) grade: Grade,
}

pub(crate) fn calls<'p>(types: &Types<'p>, function: Function<'p>) -> Result<Calls<'p>, Refusal> {
    let mut found = Calls::default();
    let Some(variable) = function.variable() else { return Ok(found) };
    let references = match function.owner() {
        Some(class) if matches!(function.name(), "__init__" | "__new__") => {
            return constructions::find(types, class, function);
        }
        Some(class) => {
            let family = Family::of(types, class, variable.name())?;
            let mut references = References::default();
            members::find(types, &family, Concern::Calls, &mut references)?;
            super::exposure::class_body::add(types, &family, &mut references);
            references.sort();
            found.definitions = family.functions().collect();
            found.overridden = family.library_definers;
            references
        }
        None => {
            let twin = types.program.twin(function.module).and_then(|module| {
                let id = module
                    .scopes
                    .bound_in(variable.scope(), variable.name())
                    .filter(|_| variable.scope_kind() == ScopeKind::Module)?;
                Some(Variable { module, id })
            });
            found.definitions = [variable].into_iter().chain(twin).flat_map(Function::all_of).collect();
            search(types, &Subject::Variable(variable), Reach::ThroughAliases, Concern::Calls)?
        }
    };
    if names::is_dunder(function.name()) {
        found.escape(function.module, function.node.name.range, "Python itself calls this method");
    }
    found.add(types, function, references, None)?;
    if function.owner().is_some() {
        found.add_mocks(types, function.name());
    }
    Ok(found)
}

/// Where `module` may ask a mock about its arguments, or have it pass them on.
pub(crate) fn mock_checks(module: &Module) -> impl Iterator<Item = TextRange> {
    let telling = || MOCK_CHECKS.iter().chain(&["side_effect", "configure_mock"]);
    all_words(module.source.text())
        .filter(move |&word| telling().any(|start| module.text(word).starts_with(start)))
}

impl<'p> Calls<'p> {
    /// `mock.method.assert_called_with(...)` repeats the arguments of a call, though the mock is of no known class.
    fn add_mocks(&mut self, types: &Types<'p>, method: &str) {
        let is_checked = |text: &str, hit: TextRange| {
            let mut tokens = Glance::at(text, hit).following();
            tokens.take_if(".")
                && tokens.next().is_some_and(|check| MOCK_CHECKS.iter().any(|it| check.starts_with(it)))
        };
        for module in types.program.modules_passing(&[method], is_checked) {
            let text = module.source.text();
            for hit in word_ranges(text, method).filter(|it| is_checked(text, *it)) {
                if self.escapes.iter().all(|it| it.module != module || it.range != hit) {
                    self.escape(
                        module,
                        hit,
                        "this mock may stand in for the method, and checks its arguments",
                    );
                }
            }
        }
    }

    /// `references` are those of the function, or of an `alias`.
    fn add(
        &mut self,
        types: &Types<'p>,
        function: Function<'p>,
        references: References<'p>,
        alias: Option<&Alias<'p>>,
    ) -> Result<(), Refusal> {
        self.outside_python.extend(references.obstacles());
        self.warnings.extend(references.warnings);
        references.sites.into_iter().try_for_each(|site| self.sort_in(types, function, site, alias))
    }

    fn sort_in(
        &mut self,
        types: &Types<'p>,
        function: Function<'p>,
        site: Reference<'p>,
        alias: Option<&Alias<'p>>,
    ) -> Result<(), Refusal> {
        let module = site.module;
        let occurrence = module.scopes.occurrence_at(site.start());
        let call = match site.form {
            Form::Documentation => {
                self.examples.push(site);
                return Ok(());
            }
            Form::AliasedImport => {
                if module.scopes.scope(module.scopes.scope_at(site.range)).kind == ScopeKind::Class {
                    self.escape(
                        module,
                        site.range,
                        "the function becomes a member of this class, so its calls cannot be seen",
                    );
                }
                return Ok(());
            }
            Form::Name if let Some(it) = occurrence.filter(|it| !it.role.reads()) => {
                let is_definition =
                    |it: &Function<'p>| it.module == module && it.node.name.range == site.range;
                let is_ours = alias.is_some_and(|alias| alias.variable == Variable { module, id: it.symbol })
                    || module.scopes.import_of(it).is_some()
                    || self.definitions.iter().any(is_definition);
                if it.role.binds() && !is_ours {
                    self.escape(module, site.range, "another value takes the function's place here");
                }
                return Ok(());
            }
            Form::Name | Form::Attribute if is_only_inspected(module, site.range) => return Ok(()),
            Form::Name | Form::Attribute => call_at(module, site.range),
            Form::String => match looked_up(module, site.range) {
                Use::Called(call) => Some(call),
                Use::Harmless => return Ok(()),
                Use::Escapes => None,
            },
            Form::Keyword | Form::Indirect => None,
        };
        let grade = alias.map_or(Grade::Resolved, |it| it.grade.clone()).max(site.grade.clone());
        if let Some(node) = call {
            let bound = alias
                .and_then(|it| it.bound)
                .unwrap_or_else(|| is_bound(types, function, module, &node.func));
            self.calls.push(Call { module, node, name: site.range, bound, grade });
        } else if let Some(alias) = Alias::at(types, function, &site).filter(|_| alias.is_none()) {
            let references = search(
                types,
                &Subject::of_variable(types, alias.variable),
                Reach::ThroughAliases,
                Concern::Calls,
            )?;
            self.add(types, function, references, Some(&alias))?;
        } else if let Grade::Uncertain(reason) = grade {
            self.escape(module, site.range, &reason);
        } else {
            self.escape(
                module,
                site.range,
                "the function is used as a value here, so its calls cannot be seen",
            );
        }
        Ok(())
    }

    pub(super) fn escape(&mut self, module: &'p Module, range: TextRange, reason: &str) {
        self.escapes.push(Reference {
            module,
            range,
            form: Form::Indirect,
            grade: Grade::Uncertain(reason.to_owned()),
        });
    }
}

/// A variable that is only ever assigned the function, as by `add = cart.add`.
struct Alias<'p> {
    variable: Variable<'p>,
    /// Whether it holds a bound method. `None` in a class body, where each use decides that.
    bound: Option<bool>,
    grade: Grade,
}

impl<'p> Alias<'p> {
    fn at(types: &Types<'p>, function: Function<'p>, site: &Reference<'p>) -> Option<Self> {
        let module = site.module;
        let assignment = *surroundings(module, site.range).0.last()?.as_stmt_assign()?;
        let [Expr::Name(target)] = &assignment.targets[..] else { return None };
        let variable = Variable::at(module, target).filter(|it| it.bindings().count() == 1)?;
        let is_plain = matches!(site.form, Form::Name | Form::Attribute) && !names::is_dunder(&target.id);
        let bound = match SourceClass::of_scope(module, variable.scope()) {
            None => Some(is_bound(types, function, module, &assignment.value)),
            Some(class)
                if function.owner() == Some(class) && types.definers(class, &target.id).len() == 1 =>
            {
                None
            }
            Some(_) => return None,
        };
        is_plain.then(|| Self { variable, bound, grade: site.grade.clone() })
    }
}

pub(super) fn is_bound<'p>(
    types: &Types<'p>,
    function: Function<'p>,
    module: &'p Module,
    callee: &'p Expr,
) -> bool {
    let receiver = match callee {
        Expr::Attribute(method) => &*method.value,
        Expr::Call(lookup) if let Some(owner) = lookup.arguments.args.first() => owner,
        _ => return false,
    };
    match MethodKind::of(function.node) {
        _ if function.owner().is_none() => false,
        MethodKind::Static => false,
        MethodKind::Class => true,
        MethodKind::Instance => !types.of(module, receiver).values().iter().any(|value| match value {
            // A metaclass's method is bound to the class.
            Value::Class(class) => !types.definers(*class, function.name()).is_empty(),
            _ => false,
        }),
    }
}

enum Use<'p> {
    Called(&'p ast::ExprCall),
    Harmless,
    Escapes,
}

/// What becomes of the function that a string at `name` looks up.
fn looked_up(module: &Module, name: TextRange) -> Use<'_> {
    let path = module.tree().path_to(name);
    let mut calls = path.iter().rev().filter_map(|node| node.as_expr_call().copied());
    let Some(lookup) = calls.next() else { return Use::Escapes };
    match nodes::last_name(&lookup.func) {
        Some("getattr") => {
            calls.next().filter(|it| it.func.range() == lookup.range()).map_or(Use::Escapes, Use::Called)
        }
        Some("hasattr") => Use::Harmless,
        _ => Use::Escapes,
    }
}

/// Whether only its identity or one of its attributes is asked for.
pub(super) fn is_only_inspected(module: &Module, name: TextRange) -> bool {
    match surroundings(module, name).0[..] {
        [.., AnyNodeRef::ExprAttribute(it)] => !REVEALING.contains(&it.attr.as_str()),
        [.., AnyNodeRef::ExprCompare(_)] => true,
        [.., call @ AnyNodeRef::ExprCall(_), AnyNodeRef::Arguments(arguments)] => {
            Owner::of_lookup(call).is_some()
                && arguments.args.first().is_some_and(|it| it.range().contains_range(name))
        }
        _ => false,
    }
}
