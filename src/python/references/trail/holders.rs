//! The variables, attributes and functions that come to hold a value, and where those are read.

use ruff_python_ast::{self as ast, Expr};

use super::{Hold, Layer, Trail};
use crate::python::glance::Glance;
use crate::python::imports::computed::is_module_table;
use crate::python::modules::{Meaning, Variable};
use crate::python::references::mention::{Mention, mentions};
use crate::python::scopes::{Binder, Role, ScopeKind};
use crate::python::syntax::names;
use crate::python::types::{Class, Function, SourceClass, Type, Value};
use crate::python::{Module, pytest};
use crate::text::Ranged;
use crate::workspace::Test;

impl<'t, 'p> Trail<'t, 'p> {
    pub(super) fn bind(&mut self, module: &'p Module, target: &'p Expr, hold: Hold) {
        match target {
            Expr::Name(name) => self.add_name(module, name, hold),
            Expr::Attribute(attribute) => {
                let owner = self.types.of(module, &attribute.value);
                let class =
                    if let [only] = owner.values() { only.class().and_then(Class::source) } else { None };
                self.add_member(class, &attribute.attr, hold);
            }
            Expr::Subscript(entry) if is_module_table(self.types.program, module, &entry.value) => {
                self.registration.get_or_insert((module, entry.range));
            }
            Expr::Subscript(item) => {
                let is_list = self
                    .types
                    .of(module, &item.value)
                    .values()
                    .iter()
                    .any(|it| it.class().is_some_and(|it| it.is(":list")));
                self.bind(
                    module,
                    &item.value,
                    hold.inside(if is_list { Layer::Element } else { Layer::Entry }),
                );
            }
            Expr::Starred(rest) => self.bind(module, &rest.value, hold.contained()),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. })
                if elts.iter().any(Expr::is_starred_expr) =>
            {
                hold.elements().for_each(|hold| elts.iter().for_each(|part| self.bind(module, part, hold)));
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                for (position, part) in elts.iter().enumerate() {
                    hold.at(position).for_each(|hold| self.bind(module, part, hold));
                }
            }
            _ => {}
        }
    }

    pub(super) fn add_name(&mut self, module: &'p Module, name: impl Ranged, hold: Hold) {
        let Some(variable) = Variable::at(module, name) else { return };
        if let Meaning::Variable(original) = self.types.program.meaning(variable)
            && !hold.is_bare()
        {
            self.add_variable(original, hold);
        }
        self.add_variable(variable, hold);
    }

    pub(super) fn add_variable(&mut self, variable: Variable<'p>, hold: Hold) {
        if !variable.module.path().is_in_project() || !self.variables.insert((variable, hold)) {
            return;
        }
        if hold.is_bare() && is_declared_plain(variable) {
            return;
        }
        let name = variable.name();
        variable
            .occurrences()
            .filter(|it| it.role == Role::Read)
            .for_each(|read| self.add(variable.module, read, hold));
        match variable.scope_kind() {
            ScopeKind::Class => {
                self.add_member(SourceClass::of_scope(variable.module, variable.scope()), name, hold)
            }
            ScopeKind::Module
                if variable.imports().all(|it| it.alias.is_some())
                    && variable.bindings().next().is_some() =>
            {
                self.open(
                    &[name],
                    |_, _| true,
                    move |trail, module| trail.add_global(module, variable, hold),
                );
            }
            _ => {}
        }
    }

    /// The names under which `module` has the global.
    fn add_global(&mut self, module: &'p Module, global: Variable<'p>, hold: Hold) {
        let (program, name) = (self.types.program, global.name());
        let is_it = |meaning| program.follow(meaning) == program.meaning(global);
        for (word, mention) in mentions(module, name) {
            match mention {
                Mention::Name(it) if is_it(Meaning::Variable(Variable { module, id: it.symbol })) => {
                    self.add_name(module, word, hold)
                }
                Mention::AliasedImport(import) if is_it(program.imported(module, import)) => {
                    import.alias.into_iter().for_each(|alias| self.add_name(module, alias, hold));
                }
                Mention::Attribute(it, _)
                    if let Some(Meaning::Module(owner)) = program.meaning_of(module, &it.value)
                        && is_it(program.module_attribute(&owner, name)) =>
                {
                    self.add(module, it, hold)
                }
                _ => {}
            }
        }
    }

    /// The reads of the attribute on what may be of `class`, or on anything.
    pub(super) fn add_member(&mut self, class: Option<SourceClass<'p>>, name: &'p str, hold: Hold) {
        if !names::is_dunder(name) && self.members.insert((class, name, hold)) {
            self.add_reads(name, hold, move |trail, module, owner| {
                class.is_none_or(|class| trail.may_be_of(&trail.types.of(module, owner), class))
            });
        }
    }

    /// An exception keeps its arguments, for whoever catches it.
    pub(super) fn add_error_arguments(&mut self, hold: Hold) {
        if self.members.insert((None, "BaseException.args", hold)) {
            self.add_reads("args", hold, |trail, module, owner| {
                let owner = trail.types.of(module, owner);
                let mut classes = owner.values().iter().filter_map(Value::class);
                !owner.is_known()
                    || classes.any(|class| trail.types.hierarchy(class).includes_standard(":BaseException"))
            });
        }
    }

    fn add_reads(
        &mut self,
        name: &'p str,
        hold: Hold,
        may_own: impl Fn(&Self, &'p Module, &'p Expr) -> bool + 't,
    ) {
        // Of the value itself, a read of one of its own members leads no further.
        let goes_on: Test = match hold.is_bare() {
            false => |text, hit| Glance::at(text, hit).may_follow(&["."]),
            true => |text, hit| {
                let word = Glance::at(text, hit);
                word.may_follow(&["."])
                    && (!word.may_precede(".") || word.following().nth(1).is_some_and(names::is_dunder))
            },
        };
        self.open(&[name], goes_on, move |trail, module| {
            for (_, mention) in mentions(module, name) {
                if let Mention::Attribute(read, _) = mention
                    && read.ctx.is_load()
                    && may_own(trail, module, &read.value)
                {
                    trail.add(module, read, hold);
                }
            }
        });
    }

    fn may_be_of(&self, receiver: &Type<'p>, class: SourceClass<'p>) -> bool {
        let is_related = |other| {
            self.types.hierarchy(other).includes(class) || self.types.hierarchy(class).includes(other)
        };
        let mut classes = receiver.values().iter().filter_map(Value::class_or_super);
        !receiver.is_known() || classes.any(is_related)
    }

    /// A test gets the result of a fixture by a parameter of the fixture's name.
    pub(super) fn add_result(&mut self, function: Function<'p>, result: Hold) {
        let hold = if function.is_property() { result } else { result.inside(Layer::Result) };
        self.add_name(function.module, &function.node.name, hold);
        if pytest::is_fixture(function.module, function.node) {
            self.open(
                &[function.name()],
                |_, _| true,
                move |trail, module| {
                    let named = mentions(module, function.name());
                    let parameters = named.filter(
                        |(_, it)| matches!(it, Mention::Name(it) if it.role == Role::Bind(Binder::Parameter)),
                    );
                    for (word, _) in parameters {
                        result.elements().chain([result]).for_each(|hold| trail.add_name(module, word, hold));
                    }
                },
            );
        }
    }
}

/// Whether it is a parameter whose annotation only admits text or numbers.
fn is_declared_plain(variable: Variable<'_>) -> bool {
    let (module, first) = (variable.module, variable.bindings().next());
    let parameter = first
        .filter(|it| it.role == Role::Bind(Binder::Parameter))
        .and_then(|it| module.tree().path_to(it.range).pop()?.parameter());
    parameter.and_then(ast::Parameter::annotation).is_some_and(|annotation| {
        let mut names = module.scopes.occurrences_in(annotation.range()).iter().peekable();
        names.peek().is_some()
            && names.all(|it| matches!(module.text(it), "str" | "bytes" | "int" | "float" | "bool"))
    })
}
