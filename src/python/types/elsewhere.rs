//! What code elsewhere puts into a member, or into a module's variable, that has no annotation.

use ruff_python_ast::AnyNodeRef;

use super::containers::{ADDING_METHODS, Changes, is_container};
use super::members::{attribute_at, mentions_within};
use super::{Class, Function, SourceClass, Type, Types, Value, spellings};
use crate::python::Module;
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::ScopeId;
use crate::python::syntax::nodes;
use crate::text::{Ranged, TextRange};

impl<'p> Types<'p> {
    /// `own` with what subclasses, and code outside the class, put into the member.
    pub(super) fn with_changes_to_member(
        &self,
        own: Type<'p>,
        class: SourceClass<'p>,
        name: &str,
    ) -> Type<'p> {
        let is_related = |value: &Value<'p>| match value.class() {
            Some(other) => self.hierarchy(other).includes(class) || self.hierarchy(class).includes(other),
            None => *value == Value::Unknown,
        };
        let may_grow = own.values().iter().any(is_container);
        let change = |(module, mention): (&'p Module, TextRange)| {
            let Some(occurrence) = module.scopes.occurrence_at(mention.start()) else {
                return self.change_at(module, mention, may_grow, &is_related);
            };
            let subclass =
                SourceClass::of_scope(module, occurrence.scope).filter(|_| occurrence.role.binds())?;
            let overrides = subclass != class && self.hierarchy(subclass).includes(class);
            overrides
                .then(|| Changes::assigning(self.held_by(&Value::instance(subclass.into()), subclass, name)))
        };
        let find = || {
            let suits = |before: &str, after: &str| {
                before.ends_with("def ") || is_assigned(before, after) || may_grow && is_added_to(after)
            };
            self.mentions_where(name, suits).into_iter().filter_map(change).collect()
        };
        let is_data = own.values().iter().any(|it| !matches!(it, Value::Function(..)));
        let given = (is_data && self.hierarchy(class).sources().any(stores_any_keyword)).then(Type::unknown);
        let changes = self.changed_members.get((class, name.to_owned(), may_grow), find).unwrap_or_default();
        changes.applied_to(own).or(given.unwrap_or_default())
    }

    /// `own` with what other modules put into the variable. Definitions and plain constants are taken to stay.
    pub(super) fn with_changes_to_global(&self, own: Type<'p>, variable: Variable<'p>) -> Type<'p> {
        let (home, may_grow) = (variable.module, own.values().iter().any(is_container));
        let is_state = |it: &Value<'p>| matches!(it, Value::None | Value::Instance(Class::Source(_), _));
        if variable.scope() != ScopeId::MODULE
            || !home.path().is_in_project()
            || !may_grow && !own.values().iter().any(is_state)
        {
            return own;
        }
        let is_home =
            |value: &Value<'p>| matches!(value, Value::Module(ModuleRef::File(it)) if it == home.path());
        let change =
            |(module, mention): (&'p Module, TextRange)| match module.scopes.occurrence_at(mention.start()) {
                Some(it) => {
                    let meaning =
                        self.program.follow(self.program.meaning(Variable { module, id: it.symbol }));
                    (may_grow && meaning == Meaning::Variable(variable))
                        .then(|| self.added_at(module, mention))?
                }
                None => self.change_at(module, mention, may_grow, &is_home),
            };
        let find = || {
            let suits = |before: &str, after: &str| {
                before.ends_with(['.', '"', '\'']) && is_assigned(before, after)
                    || may_grow && is_added_to(after)
            };
            self.mentions_where(variable.name(), suits)
                .into_iter()
                .filter(|it| it.0 != home)
                .filter_map(change)
                .collect()
        };
        self.changed_globals.get((variable, may_grow), find).unwrap_or_default().applied_to(own)
    }

    /// The mentions of a name in the files where `suits` accepts the text before and after one.
    fn mentions_where(
        &self,
        name: &str,
        suits: impl Fn(&str, &str) -> bool + Sync,
    ) -> Vec<(&'p Module, TextRange)> {
        let modules = self.program.modules_where(&spellings(name), |text, hit| {
            suits(&text[..hit.start().to_usize()], &text[hit.end().to_usize()..])
        });
        let within = |module: &'p Module| {
            mentions_within(module, module.tree().root().range(), name).map(move |it| (module, it))
        };
        modules.into_iter().flat_map(within).collect()
    }

    /// What is done at `owner.name`, or at `setattr(owner, "name", value)`.
    fn change_at(
        &self,
        module: &'p Module,
        name: TextRange,
        may_grow: bool,
        is_owner: &dyn Fn(&Value<'p>) -> bool,
    ) -> Option<Changes<'p>> {
        let concerns = |owner| self.of(module, owner).values().iter().any(is_owner);
        if let Some(target) = attribute_at(module, name) {
            return match target.ctx.is_store() {
                true => {
                    concerns(&target.value).then(|| Changes::assigning(self.assigned(module, target.range)))
                }
                false => {
                    may_grow.then(|| self.added_at(module, target.range))?.filter(|_| concerns(&target.value))
                }
            };
        }
        let [.., AnyNodeRef::ExprCall(call), _, _, AnyNodeRef::StringLiteral(string)] =
            module.tree().path_to(name)[..]
        else {
            return None;
        };
        let [owner, key, value] = &*call.arguments.args else { return None };
        let sets_it = nodes::last_name(&call.func) == Some("setattr")
            && key.range() == string.range
            && string.content_range() == name;
        (sets_it && concerns(owner)).then(|| Changes::assigning(self.of(module, value)))
    }
}

/// Judging by the text around a name.
fn is_assigned(before: &str, after: &str) -> bool {
    let line = after.lines().next().unwrap_or_default();
    line.starts_with([' ', ':']) && line.trim_start_matches(' ').starts_with(['=', ':'])
        || before.ends_with('.') && line.starts_with(',') && line.contains(" = ")
        || before.ends_with(['"', '\''])
            && before.rsplit('\n').next().is_some_and(|it| it.contains("setattr("))
}

fn is_added_to(after: &str) -> bool {
    let line = after.lines().next().unwrap_or_default();
    let method = line.strip_prefix('.').and_then(|it| it.split_once('('));
    line.starts_with('[') && line.contains("] = ") || method.is_some_and(|it| ADDING_METHODS.contains(&it.0))
}

/// Whether its `__init__` takes any keyword, and sets attributes by computed names.
fn stores_any_keyword(class: SourceClass<'_>) -> bool {
    let initializers = class.member_variable("__init__").into_iter().flat_map(Function::all_of);
    initializers.filter(|it| it.node.parameters.kwarg.is_some()).any(|it| {
        let code = it.module.text(it.node);
        ["setattr(self,", "self.__dict__.update(", "vars(self).update("].iter().any(|it| code.contains(it))
    })
}
