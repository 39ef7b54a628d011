//! References to an attribute or a method, graded by what each receiver may be.

use ruff_python_ast::{Arguments, Expr};

use super::blind::OnClasses;
use super::family::Family;
use super::mention::{IN_DAMAGE, Mention, mentions};
use super::rivals::{self, Rival, Rivals};
use super::strings::{Quoted, path_owner, quoted_type_owner};
use super::{Concern, Form, References, bases, computed, fields, globals, instances, keys, locals, usage};
use crate::python::Module;
use crate::python::frameworks;
use crate::python::glance::Glance;
use crate::python::modules::Variable;
use crate::python::syntax::names;
use crate::python::types::{Class, Definition, SourceClass, Type, Types, Value, spellings};
use crate::report::{Grade, Refusal};
use crate::text::TextRange;

pub(super) struct Search<'t, 'p> {
    pub(super) types: &'t Types<'p>,
    pub(super) family: &'t Family<'p>,
    rivals: Rivals<'t, 'p>,
    usage: usage::Usage<'p>,
    lookups: OnClasses<'p>,
}

/// What a site tells about its receiver, besides the receiver's type.
#[derive(Default)]
struct Clues<'p> {
    arguments: Option<&'p Arguments>,
    receiver: Option<(&'p Module, &'p Expr)>,
}

pub(super) fn find<'p>(
    types: &Types<'p>,
    family: &Family<'p>,
    concern: Concern,
    found: &mut References<'p>,
) -> Result<(), Refusal> {
    let (rivals, lookups) = (Rivals::new(types, family), OnClasses::find(types, &family.heirs));
    let search = Search { types, family, rivals, usage: usage::Usage::default(), lookups };
    search.add_definitions(found);

    let mut bare_strings = Vec::new();
    for &module in &family.modules {
        types.program.snapshot.check_cancelled()?;
        for (word, mention) in spellings(&family.name).into_iter().flat_map(|it| mentions(module, it)) {
            let scopes = &module.scopes;
            let is_literal = matches!(mention, Mention::Quoted(ref it) if !matches!(it, Quoted::Slot));
            let scope =
                if is_literal { crate::python::scopes::ScopeId::MODULE } else { scopes.scope_at(word) };
            if names::is_class_private(module.text(word))
                && scopes.mangled(&module.source, scope, module.text(word)) != family.name
            {
                continue;
            }
            if !search.add_mention(module, word, &mention, found)
                && let Mention::Quoted(quoted) = mention
            {
                bare_strings.push((module, word, quoted));
            }
        }
    }
    keys::add(&search, &bare_strings, found);
    computed::add_matches(types, &family.builders, &family.name, &|owner| search.may_own(owner), found);
    fields::add_indirect_uses(&search, found)?;
    let grade = |receiver: &Type<'p>| search.grade(receiver);
    found.outside_python.extend(frameworks::templates::member_reads(types, &family.name, &grade));
    bases::add_uses(types, family, found);
    instances::add_library_uses(types, family, found);
    instances::add_stand_ins(types, family, found);
    instances::add_models(types, family, found);
    instances::add_loaded_by_path(types, family, found);
    search.add_wrappers(found);
    search.lookups.add(types, family, concern, found);
    frameworks::refine_member(types, family, &grade, found);
    Ok(())
}

impl<'p> Search<'_, 'p> {
    /// Whether `receiver.name` is the member.
    pub(super) fn grade(&self, receiver: &Type<'p>) -> Option<Grade> {
        self.grade_with(receiver, &Clues::default())
    }

    fn add_definitions(&self, found: &mut References<'p>) {
        for &class in &self.family.definers {
            let first = found.sites.len();
            for definition in self.types.definitions(class, &self.family.name).iter() {
                match *definition {
                    Definition::InBody(variable) => locals::add_occurrences(variable, found),
                    Definition::Assigned(target) => {
                        found.add(class.module, &target.attr, Form::Attribute, Grade::Resolved)
                    }
                    Definition::Named(range) => found.add(class.module, range, Form::String, Grade::Resolved),
                }
            }
            if let Some((_, reason)) = self.family.by_structure.iter().find(|(it, _)| *it == class) {
                found.sites[first..]
                    .iter_mut()
                    .for_each(|site| site.grade = site.grade.clone().max(Grade::Inferred(reason.clone())));
            }
        }
    }

    /// A wrapper's own member of the name hides the one that it would forward to, and has to go on doing so.
    fn add_wrappers(&self, found: &mut References<'p>) {
        for &wrapper in self.family.outsiders.iter().filter(|&&it| self.lookups.is_wrapper(self.types, it)) {
            let reason =
                format!("`{}` forwards other names to this class, and so stands in for it", wrapper.name());
            for definition in self.types.definitions(wrapper, &self.family.name).iter() {
                let form =
                    if matches!(definition, Definition::InBody(_)) { Form::Name } else { Form::Attribute };
                definition
                    .range()
                    .into_iter()
                    .for_each(|name| found.doubt(wrapper.module, name, form, &reason));
            }
        }
    }

    /// Returns whether the mention has been judged.
    fn add_mention(
        &self,
        module: &'p Module,
        word: TextRange,
        mention: &Mention<'p>,
        found: &mut References<'p>,
    ) -> bool {
        let types = self.types;
        let doubt = |reason: &str| Some(Grade::Uncertain(reason.to_owned()));
        let (form, grade) = match mention {
            Mention::Attribute(attribute, _) if is_imported_module(module, &attribute.value) => return true,
            Mention::Attribute(attribute, arguments) => {
                let clues = Clues { arguments: *arguments, receiver: Some((module, &attribute.value)) };
                (Form::Attribute, self.grade_with(&types.of(module, &attribute.value), &clues))
            }
            Mention::PatternKeyword(class) => (Form::Keyword, self.grade(&types.of(module, class))),
            Mention::Keyword(call) => (
                Form::Keyword,
                match globals::patched_by_keyword(call) {
                    Some(owner) => self.grade(&types.of(module, owner)),
                    None if instances::makes_a_double(call) => {
                        doubt("this object may stand in for the class")
                    }
                    None => fields::grade_keyword(self, module, call),
                },
            ),
            Mention::Quoted(_) if let Some(owner) = quoted_type_owner(types, module, word) => {
                (Form::Attribute, self.grade(&owner))
            }
            Mention::Quoted(_) if instances::describes_a_double(module, word) => {
                (Form::String, doubt("this object may stand in for the class"))
            }
            Mention::Quoted(Quoted::AttributeOf(owner)) => {
                let owner = owner.infer(types, module);
                let grade = self.grade(&owner).map(|grade| match grade {
                    Grade::Inferred(_) => {
                        Grade::Uncertain("this string is looked up on a receiver of unknown type".to_owned())
                    }
                    other => other,
                });
                (Form::String, grade)
            }
            Mention::Quoted(Quoted::Path { before, is_target }) => {
                let owner = path_owner(types, module, before, word);
                if !*is_target && !owner.is_known() {
                    let is_of_heir = self
                        .family
                        .heirs
                        .iter()
                        .any(|it| before.rsplit(['.', ':']).next() == Some(it.name()));
                    if is_of_heir {
                        found.doubt(
                            module,
                            word,
                            Form::String,
                            "this string may be the member's dotted path",
                        );
                    }
                    return is_of_heir;
                }
                let grade = self.grade(&owner).filter(|_| !owner.values().is_empty());
                (
                    Form::String,
                    if *is_target {
                        grade
                    } else {
                        grade.and(doubt("this string is the member's dotted path"))
                    },
                )
            }
            Mention::Quoted(Quoted::Slot) => {
                let class = SourceClass::around(module, word).filter(|it| self.family.heirs.contains(it));
                (Form::String, class.map(|_| Grade::Resolved))
            }
            Mention::Quoted(Quoted::KeyOf(members))
                if let Some(bases) = bases::of_made_class(module, *members) =>
            {
                let grade = self.grade(&types.element(&types.of(module, bases)));
                (Form::String, grade.and(doubt("this may override it, in a class that `type` makes")))
            }
            Mention::Quoted(Quoted::Code)
                if Glance::at(module.source.text(), word).may_follow(&[".", "\"", "'"]) =>
            {
                (Form::String, doubt("this string is run as code"))
            }
            Mention::Quoted(Quoted::Example { after_dot: true }) => {
                let is_at_home = self
                    .family
                    .definers
                    .iter()
                    .any(|it| it.module == module && it.node.range.contains_range(word));
                let is_sure = is_at_home || self.rivals.find(|_| true).is_none();
                (Form::Documentation, is_sure.then(|| Grade::Inferred("it is in an example".to_owned())))
            }
            Mention::Quoted(quoted) if let Some(grade) = fields::grade_key(self, module, word, quoted) => {
                (Form::String, grade)
            }
            Mention::Damaged => (Form::Attribute, doubt(IN_DAMAGE)),
            _ => return false,
        };
        grade.into_iter().for_each(|grade| found.add(module, word, form, grade));
        true
    }

    fn grade_with(&self, receiver: &Type<'p>, clues: &Clues<'p>) -> Option<Grade> {
        let (types, name) = (self.types, &self.family.name);
        let (mut is_ours, mut other, mut is_unknown, mut is_foreign) = (false, None, false, false);
        for value in receiver.values() {
            let class = match value {
                Value::Instance(class, _) | Value::Class(class) => *class,
                Value::Super(class) => (*class).into(),
                Value::None => continue,
                Value::Unknown | Value::Placeholder(..) => {
                    is_unknown = true;
                    continue;
                }
                Value::Foreign => {
                    is_foreign = true;
                    continue;
                }
                Value::Module(_) | Value::Function(..) | Value::Standard(..) | Value::Caught(_) => {
                    other = Some("something else".to_owned());
                    continue;
                }
            };
            let definers = types.definers(class, name);
            let is_heir = |it: Class<'p>| self.family.is_had_by(it);
            let has_heir_as_metaclass = || {
                matches!(value, Value::Class(_))
                    && types
                        .metaclass(class)
                        .is_some_and(|it| it.values().iter().filter_map(Value::class).any(is_heir))
            };
            if definers.iter().any(|&it| is_heir(it)) || definers.is_empty() && has_heir_as_metaclass() {
                is_ours = true;
                // Anything with the right members fits a protocol.
                is_unknown |= types.hierarchy(class).is_protocol();
            } else if class.source().is_some_and(|it| self.lookups.is_wrapper(types, it)) {
                is_foreign = true;
            } else if !definers.is_empty() {
                other = Some(format!("a `{}`", class.name()));
            } else if self.family.may_be_had_by(class) {
                is_ours = true;
                let sibling = self.family.outsiders.iter().find(|&&it| types.hierarchy(it).includes(class));
                other = sibling.map(|it| format!("a `{}`", it.name())).or(other);
            } else if types.is_dynamic(class) {
                is_foreign = true;
            } else if types.hierarchy(class).hidden_base.is_some() {
                other = Some(format!("a `{}`", class.name()));
            } else {
                // It has no such member, so the receiver is something that inference did not see.
                is_unknown |= class.source().is_some() && receiver.values().len() == 1;
            }
        }
        match other {
            _ if is_ours && !is_unknown && !is_foreign && other.is_none() => Some(Grade::Resolved),
            Some(_) if !is_ours && !is_unknown && !is_foreign => None,
            _ if !is_ours && !self.family.definers.iter().any(|&it| self.suits(it.into(), clues)) => None,
            Some(other) if is_ours => Some(Grade::Uncertain(format!("the receiver may also be {other}"))),
            _ if is_foreign => Some(Grade::Uncertain(
                "the receiver comes from a library, from data or from `__getattr__`".to_owned(),
            )),
            _ => Some(self.grade_unknown(clues)),
        }
    }

    fn grade_unknown(&self, clues: &Clues<'p>) -> Grade {
        let rival = self.rivals.find(|rival| match rival {
            Rival::Class(class) => self.suits(*class, clues),
            Rival::Other(_) => true,
        });
        match rival {
            Some(rival) => Grade::Uncertain(format!(
                "the receiver's type is unknown, and {} has a `{}` too",
                rival.describe(),
                self.family.name
            )),
            None if clues
                .receiver
                .is_some_and(|(module, receiver)| self.rivals.may_be_inventor(module, receiver)) =>
            {
                Grade::Uncertain(
                    "the receiver may be an object whose `__getattr__` answers to any name".to_owned(),
                )
            }
            None => Grade::Inferred(format!(
                "the receiver's type is unknown, but nothing else with a `{}` fits here",
                self.family.name
            )),
        }
    }

    /// Whether the site can work with a receiver of `class`, which defines the member.
    fn suits(&self, class: Class<'p>, clues: &Clues<'p>) -> bool {
        clues.arguments.is_none_or(|arguments| rivals::accepts(class, &self.family.name, arguments))
            && clues
                .receiver
                .is_none_or(|(module, receiver)| self.usage.allows(self.types, module, receiver, class))
    }

    fn may_own(&self, owner: &Type<'p>) -> bool {
        !owner.is_known() || self.surely_may_own(owner)
    }

    pub(super) fn surely_may_own(&self, owner: &Type<'p>) -> bool {
        let classes = owner.values().iter().filter_map(Value::class_or_super);
        classes.filter(|it| it.source().is_some()).any(|class| self.family.may_be_had_by(class))
    }
}

/// Whether it is a name that `import` binds. What is not found is a module all the same, and no instance.
fn is_imported_module(module: &Module, receiver: &Expr) -> bool {
    let is_plain_import =
        |binding| module.scopes.import_of(binding).is_some_and(|import| import.member.is_none());
    let variable = receiver.as_name_expr().and_then(|name| Variable::at(module, name));
    variable.is_some_and(|variable| {
        variable.bindings().next().is_some() && variable.bindings().all(is_plain_import)
    })
}
