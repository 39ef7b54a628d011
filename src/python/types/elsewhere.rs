//! What code elsewhere puts into a member, or into a module's variable, that has no annotation.

use std::cell::OnceCell;

use ruff_python_ast::AnyNodeRef;

use super::containers::{Changes, Contents};
use super::members::{attribute_at, mentions_within};
use super::{Class, Function, SourceClass, Type, Types, Value, spellings};
use crate::python::Module;
use crate::python::facts::uses::Use;
use crate::python::glance::{self, Glance};
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::ScopeId;
use crate::python::syntax::nodes;
use crate::text::{FilePath, Ranged, TextLen, TextRange, mentions};
use crate::workspace::Test;

const SETTERS: [&str; 2] = ["setattr", "__setattr__"];

/// A file that may change what a name holds.
pub(super) struct Suspect<'p> {
    path: FilePath,
    /// Otherwise it changes only its own variables, and the instances of its own classes.
    reaches_out: bool,
    mentions: OnceCell<Vec<(&'p Module, TextRange)>>,
}

/// What a search for changes is about, and whether that holds a container whose elements are known.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sought {
    Member { may_grow: bool },
    Global { may_grow: bool },
}

impl Sought {
    fn test(self) -> Test {
        match self {
            Self::Member { may_grow: false } => may_set_member,
            Self::Member { may_grow: true } => |text, hit| {
                let word = Glance::at(text, hit);
                word.may_follow(&["."]) && !word.may_precede("(") || may_set_member(text, hit)
            },
            Self::Global { may_grow: false } => |text, hit| {
                let word = Glance::at(text, hit);
                word.may_follow(&["."]) && word.may_be_stored() || may_be_set_by_name(text, hit)
            },
            Self::Global { may_grow: true } => |_, _| true,
        }
    }
}

fn may_set_member(text: &str, hit: TextRange) -> bool {
    let word = Glance::at(text, hit);
    word.may_follow(&["def", "class"]) || word.may_be_stored() || may_be_set_by_name(text, hit)
}

fn may_be_set_by_name(text: &str, hit: TextRange) -> bool {
    Glance::at(text, hit).touches_quote() && SETTERS.iter().any(|setter| mentions(text, setter))
}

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
            None => matches!(value, Value::Unknown | Value::Foreign),
        };
        let contents = Contents::of(&own);
        let change = |(module, mention): (&'p Module, TextRange)| {
            let Some(occurrence) = module.scopes.occurrence_at(mention.start()) else {
                return self.change_at(module, mention, contents, &is_related);
            };
            let subclass =
                SourceClass::of_scope(module, occurrence.scope).filter(|_| occurrence.role.binds())?;
            let overrides = subclass != class && self.hierarchy(subclass).includes(class);
            overrides
                .then(|| Changes::assigning(self.held_by(&Value::instance(subclass.into()), subclass, name)))
        };
        let find = || {
            let sought = Sought::Member { may_grow: contents != Contents::Open };
            self.possible_changes(name, sought, Some(class)).into_iter().filter_map(change).collect()
        };
        let is_data = own.values().iter().any(|it| !matches!(it, Value::Function(..)));
        let given = (is_data && self.hierarchy(class).sources().any(stores_any_keyword)).then(Type::unknown);
        let changes = self
            .effort
            .infer(&self.changed_members, (class, name.into(), contents), unseen, find)
            .unwrap_or_else(pending);
        changes.applied_to(own).or(given.unwrap_or_default())
    }

    /// `own` with what other modules put into the variable. Definitions and plain constants are taken to stay.
    pub(super) fn with_changes_to_global(&self, own: Type<'p>, variable: Variable<'p>) -> Type<'p> {
        let (home, contents) = (variable.module, Contents::of(&own));
        let may_grow = contents != Contents::Open;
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
                    (may_grow && it.role.reads() && meaning == Meaning::Variable(variable))
                        .then(|| self.added_at(module, mention, contents))
                }
                None if module.scopes.imports.iter().any(|it| it.imported == mention) => {
                    may_grow.then(Changes::adding_anything)
                }
                None => self.change_at(module, mention, contents, &is_home),
            };
        let find = || {
            let mentions = self.possible_changes(variable.name(), Sought::Global { may_grow }, None);
            mentions.into_iter().filter(|mention| mention.0 != home).filter_map(change).collect()
        };
        let changes = self.effort.infer(&self.changed_globals, (variable, contents), unseen, find);
        changes.unwrap_or_else(pending).applied_to(own)
    }

    /// The mentions of a name that may change what it holds, also as the string of a `setattr`. For a member of a
    /// `class`, the files of unrelated classes that merely have one of the same name are not analysed.
    pub(super) fn possible_changes(
        &self,
        name: &str,
        sought: Sought,
        class: Option<SourceClass<'p>>,
    ) -> Vec<(&'p Module, TextRange)> {
        let all = self.possible_changes.get((name.into(), sought), || self.suspects(name, sought).into());
        let all = all.unwrap_or_default();
        let matters = |file: &&Suspect<'p>| {
            file.reaches_out || class.is_some_and(|class| self.may_hold_kin(&file.path, class))
        };
        let files: Vec<_> = all.iter().filter(matters).collect();
        let unopened = files.iter().filter(|file| file.mentions.get().is_none());
        self.program.readable(&unopened.map(|file| file.path.clone()).collect::<Vec<_>>());
        let within = |module: &'p Module| {
            let text = module.source.text();
            let all = mentions_within(module, TextRange::up_to(text.text_len()), name);
            all.filter(|&hit| sought.test()(text, hit)).map(|hit| (module, hit)).collect()
        };
        let mentions = files.into_iter().flat_map(|file| {
            file.mentions.get_or_init(|| self.program.module(&file.path).map(within).unwrap_or_default())
        });
        mentions.copied().collect()
    }

    fn suspects(&self, name: &str, sought: Sought) -> Vec<Suspect<'p>> {
        let kinds: &[_] = match sought {
            Sought::Member { may_grow: true } => &[Use::Store, Use::Read],
            // An import gets at a global as it does at a module.
            Sought::Global { may_grow: true } => &[Use::Store, Use::Read, Use::Module],
            _ => &[Use::Store],
        };
        let files = self.program.files_using(&spellings(name), sought.test(), kinds).into_iter();
        files.map(|(path, reaches_out)| Suspect { path, reaches_out, mentions: OnceCell::new() }).collect()
    }

    /// What is done at `owner.name`, or at `setattr(owner, "name", value)`.
    fn change_at(
        &self,
        module: &'p Module,
        name: TextRange,
        contents: Contents,
        is_owner: &dyn Fn(&Value<'p>) -> bool,
    ) -> Option<Changes<'p>> {
        let concerns = |owner| self.of(module, owner).values().iter().any(is_owner);
        if let Some(target) = attribute_at(module, name) {
            return match target.ctx.is_store() {
                true => {
                    concerns(&target.value).then(|| Changes::assigning(self.assigned(module, target.range)))
                }
                false => (contents != Contents::Open && concerns(&target.value))
                    .then(|| self.added_at(module, target.range, contents)),
            };
        }
        let [.., AnyNodeRef::ExprCall(call), _, _, AnyNodeRef::StringLiteral(string)] =
            module.tree().path_to(name)[..]
        else {
            return None;
        };
        let [owner, key, value] = &*call.arguments.args else { return None };
        let sets_it = nodes::last_name(&call.func).is_some_and(|it| SETTERS.contains(&it))
            && key.range() == string.range
            && string.content_range() == name;
        (sets_it && concerns(owner)).then(|| Changes::assigning(self.of(module, value)))
    }
}

/// What is taken for the changes while they are being looked for. An answer that rests on it is kept.
fn pending<'p>() -> Changes<'p> {
    Changes::assigning(Type::unknown())
}

fn unseen<'p>() -> Changes<'p> {
    Changes::assigning(Type::unseen())
}

/// Whether its `__init__` takes any keyword, and sets attributes by computed names.
fn stores_any_keyword(class: SourceClass<'_>) -> bool {
    let initializers = class.member_variable("__init__").into_iter().flat_map(Function::all_of);
    initializers.filter(|it| it.node.parameters.kwarg.is_some()).any(|it| {
        glance::spells(
            it.module.text(it.node),
            &["setattr(self,", "self.__dict__.update", "vars(self).update"],
        )
    })
}
