//! The references to a member of a class that a framework reads: which strings and keywords name it, and which do not.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};

use super::{Lineage, call_around, call_model, calls_in, django, mapped, model_of};
use crate::libraries::python::{Grammar, Model};
use crate::python::Module;
use crate::python::references::{self, Family, Form, Mention, Quoted, References};
use crate::python::types::{Class, SourceClass, Type, Types, Value};
use crate::report::Grade;
use crate::text::{Ranged, TextRange, fits, offset};

/// Starts the reason for a doubt about a key that is unpacked into a call.
pub(crate) const UNPACKED_KEY: &str = "this may name the field at";

/// Grades a receiver by whether it has the member.
pub(crate) type Grading<'a, 'p> = &'a dyn Fn(&Type<'p>) -> Option<Grade>;

/// The statement by which a class body gives a name a value or a type.
#[derive(Clone, Copy)]
pub(crate) struct ClassVariable<'p> {
    pub(crate) owner: SourceClass<'p>,
    pub(crate) name: &'p ast::ExprName,
    pub(crate) annotation: Option<&'p Expr>,
    pub(crate) value: Option<&'p Expr>,
    pub(crate) statement: &'p Stmt,
}

impl<'p> ClassVariable<'p> {
    pub(crate) fn all(owner: SourceClass<'p>) -> impl Iterator<Item = Self> {
        owner.node.body.iter().filter_map(move |statement| {
            let (target, annotation, value) = match statement {
                Stmt::Assign(plain) => (plain.targets.first()?, None, Some(&*plain.value)),
                Stmt::AnnAssign(typed) => (&*typed.target, Some(&*typed.annotation), typed.value.as_deref()),
                _ => return None,
            };
            Some(Self { owner, name: target.as_name_expr()?, annotation, value, statement })
        })
    }

    pub(crate) fn own(owner: SourceClass<'p>, name: &str) -> Option<Self> {
        owner.member_variable(name)?;
        Self::all(owner).filter(|variable| variable.name.id == name).last()
    }

    /// In the nearest ancestor that binds the name.
    pub(crate) fn inherited(types: &Types<'p>, class: SourceClass<'p>, name: &str) -> Option<Self> {
        Self::own(types.hierarchy(class).sources().find(|base| base.member_variable(name).is_some())?, name)
    }

    /// The one whose value holds `range`.
    pub(crate) fn around(module: &'p Module, range: TextRange) -> Option<Self> {
        let holds = |variable: &Self| variable.value.is_some_and(|value| value.range().contains_range(range));
        Self::all(SourceClass::around(module, range)?).find(holds)
    }

    pub(crate) fn call(self) -> Option<&'p ast::ExprCall> {
        self.value?.as_call_expr()
    }

    pub(crate) fn grammar(self, types: &Types<'p>) -> Option<Grammar> {
        call_model(types, self.owner.module, self.call()?)?.grammar
    }
}

/// Adds what the frameworks tell of the member to `found`, and takes out the doubts that they settle.
pub(crate) fn refine_member<'p>(
    types: &Types<'p>,
    family: &Family<'p>,
    grade: Grading<'_, 'p>,
    found: &mut References<'p>,
) {
    let lineages: Vec<_> = family.heirs.iter().map(|&heir| Lineage::of(types, heir)).collect();
    let with = |grammar| lineages.iter().find_map(|lineage| lineage.with(grammar));
    let is_variable = family.definers.iter().any(|&class| ClassVariable::own(class, &family.name).is_some());
    let takes_fields = [Grammar::DjangoModel, Grammar::Mapped, Grammar::Schema].into_iter().find_map(with);
    if is_variable && takes_fields.is_some() {
        settle_keywords(types, family, with(Grammar::DjangoModel).or(with(Grammar::Mapped)).is_some(), found);
        add_unpacked(types, family, found);
    }
    if is_variable && with(Grammar::Schema).is_some() {
        add_computed_options(types, family, found);
    }
    if takes_fields.or(with(Grammar::Form)).or(with(Grammar::Serializer)).is_some() {
        add_strings(types, family, grade, found);
    }
    if with(Grammar::DjangoModel).or(with(Grammar::Admin)).is_some() {
        django::add_member_references(types, family, found);
    }
    if with(Grammar::Mapped).is_some() {
        mapped::add_member_references(types, family, found);
        if is_variable {
            mapped::add_keys(types, family, found);
        }
    }
    if let Some(model) =
        lineages.iter().find_map(|lineage| lineage.find(|model| !model.companions.is_empty()))
    {
        model
            .companions
            .iter()
            .filter(|_| is_variable)
            .for_each(|pattern| add_companion(types, family, pattern, grade, found));
    }
    django::leave_history(found);
}

/// A keyword of the class itself is the field, and one of a library's function that takes no fields is not.
fn settle_keywords<'p>(types: &Types<'p>, family: &Family<'p>, is_queried: bool, found: &mut References<'p>) {
    found.sites.retain_mut(|site| {
        let call = (site.form == Form::Keyword).then(|| call_around(site.module, site.range)).flatten();
        let Some(call) = call.filter(|_| site.grade != Grade::Resolved) else { return true };
        if makes_one(types, family, site.module, call) {
            site.grade = Grade::Resolved;
            return true;
        }
        let is_on_class = call
            .func
            .as_attribute_expr()
            .is_some_and(|method| is_heir(family, &types.of(site.module, &method.value)));
        is_on_class
            || model_of(types, site.module, &call.func).is_none_or(|model| is_queried && model.keywords)
    });
}

fn makes_one<'p>(
    types: &Types<'p>,
    family: &Family<'p>,
    module: &'p Module,
    call: &'p ast::ExprCall,
) -> bool {
    let callee = types.of(module, &call.func);
    matches!(callee.values(), [Value::Class(_)]) && is_heir(family, &callee)
}

fn is_heir<'p>(family: &Family<'p>, found: &Type<'p>) -> bool {
    found
        .values()
        .iter()
        .filter_map(Value::class)
        .filter_map(Class::source)
        .any(|class| family.heirs.contains(&class))
}

/// `Model(**data)`.
fn add_unpacked<'p>(types: &Types<'p>, family: &Family<'p>, found: &mut References<'p>) {
    let names: Vec<_> = family.heirs.iter().map(|heir| heir.name()).collect();
    for module in types.program.modules_where(&names, |text, _| text.contains("**")) {
        for call in calls_in(module.tree().root()) {
            let unpacked = call.arguments.keywords.iter().filter(|keyword| keyword.arg.is_none());
            for keyword in unpacked.filter(|_| makes_one(types, family, module, call)) {
                add_keys(types, module, &keyword.value, &family.name, found);
            }
        }
    }
}

/// `model_copy(update=changes)` and `model_dump(exclude=hidden)` go by the fields' own names, whatever their aliases.
fn add_computed_options<'p>(types: &Types<'p>, family: &Family<'p>, found: &mut References<'p>) {
    let is_keyword = |text: &str, hit: TextRange| text[hit.end().to_usize()..].trim_start().starts_with('=');
    let keywords = ["update", "include", "exclude", "response_model_include", "response_model_exclude"];
    for module in types.program.modules_where(&keywords, is_keyword) {
        for call in calls_in(module.tree().root()) {
            let Some(method) = call.func.as_attribute_expr() else { continue };
            for given in keywords.iter().filter_map(|keyword| call.arguments.find_keyword(keyword)) {
                let is_spelled_out = match &given.value {
                    Expr::Dict(all) => all.iter_keys().all(|key| key.is_some_and(Expr::is_literal_expr)),
                    Expr::Set(all) => all.iter().all(Expr::is_literal_expr),
                    Expr::List(all) => all.iter().all(Expr::is_literal_expr),
                    other => other.is_literal_expr(),
                };
                let is_option =
                    |model: &&Model| model.options.iter().any(|it| given.arg.as_deref() == Some(it));
                let may_be_ours = || {
                    let (model, receiver) =
                        (model_of(types, module, &call.func), types.of(module, &method.value));
                    let is_above =
                        |class| family.heirs.iter().any(|&heir| types.hierarchy(heir).includes(class));
                    match model.filter(is_option) {
                        Some(route) if route.grammar == Some(Grammar::Request) => true,
                        Some(_) if receiver.values().iter().filter_map(Value::class).any(is_above) => true,
                        model => {
                            (model.is_some() || method.attr.starts_with("model_")) && !receiver.is_known()
                        }
                    }
                };
                if !is_spelled_out && may_be_ours() {
                    let keys = references::literal_keys(types, module, &given.value);
                    let spells_it = |key: &references::Literal<'p>| fits(&key.pattern, &family.name);
                    let keys = keys.filter(|all| !all.iter().any(spells_it));
                    add_computed(keys, (module, given.value.range()), &family.name, found);
                }
            }
        }
    }
}

/// Asks about the keys of a dictionary that may spell `name`, or about the dictionary if they cannot be told.
pub(super) fn add_keys<'p>(
    types: &Types<'p>,
    module: &'p Module,
    dictionary: &'p Expr,
    name: &str,
    found: &mut References<'p>,
) {
    add_computed(
        references::literal_keys(types, module, dictionary),
        (module, dictionary.range()),
        name,
        found,
    );
}

pub(super) fn add_computed<'p>(
    literals: Option<Vec<references::Literal<'p>>>,
    (module, value): (&'p Module, TextRange),
    name: &str,
    found: &mut References<'p>,
) {
    let is_built = |pattern: &str| {
        pattern.split("__").any(|part| part != name && fits(part.trim_start_matches('-'), name))
    };
    let Some(literals) = literals.filter(|all| !all.iter().any(|literal| is_built(&literal.pattern))) else {
        return found.doubt(
            module,
            value,
            Form::Indirect,
            format!("the names that are computed here may include `{name}`"),
        );
    };
    for literal in literals {
        for (_, word) in django::segments_naming(literal.module, literal.range, name) {
            found.doubt(
                literal.module,
                word,
                Form::String,
                format!("{UNPACKED_KEY} {}", module.place(value)),
            );
        }
    }
}

/// `@field_validator("name")`, `model_dump(exclude={"name"})`, and in a form or a serializer each string of its class.
fn add_strings<'p>(
    types: &Types<'p>,
    family: &Family<'p>,
    grade: Grading<'_, 'p>,
    found: &mut References<'p>,
) {
    for module in family.modules.iter().copied() {
        for (word, mention) in references::mentions(module, &family.name) {
            let Mention::Quoted(quoted @ (Quoted::Alone | Quoted::KeyOf(_) | Quoted::KeyInto(_))) = mention
            else {
                continue;
            };
            let owner = match quoted {
                Quoted::KeyInto(Expr::Attribute(table))
                    if matches!(&*table.attr.id, "cleaned_data" | "fields" | "model_fields") =>
                {
                    Some(types.of(module, &table.value))
                }
                _ => owner_of_string(types, module, word),
            };
            if let Some(owner) = owner.filter(Type::is_known) {
                found.settle(module, word, Form::String, grade(&owner));
            }
        }
    }
}

fn owner_of_string<'p>(types: &Types<'p>, module: &'p Module, word: TextRange) -> Option<Type<'p>> {
    let call = call_around(module, word)?;
    let model = model_of(types, module, &call.func)?;
    let keyword = call.arguments.keywords.iter().find(|keyword| keyword.range.contains_range(word));
    let depth = module
        .tree()
        .path_to(word)
        .iter()
        .filter(|node| call.arguments.range().contains_range(node.range()))
        .filter(|node| {
            matches!(
                node,
                AnyNodeRef::ExprDict(_)
                    | AnyNodeRef::ExprSet(_)
                    | AnyNodeRef::ExprList(_)
                    | AnyNodeRef::ExprTuple(_)
            )
        })
        .count();
    match (keyword, &*call.func) {
        (None, _)
            if model.strings
                && model.gives.is_none()
                && model.grammar.is_none()
                && model.options.is_empty()
                && model.exposes.is_none() =>
        {
            Some(Value::Class(SourceClass::around(module, word)?.into()).into())
        }
        (Some(keyword), Expr::Attribute(method))
            if depth == 1 && model.options.iter().any(|option| keyword.arg.as_deref() == Some(option)) =>
        {
            let is_value = keyword
                .value
                .as_dict_expr()
                .is_some_and(|all| all.iter_values().any(|value| value.range().contains_range(word)));
            let receiver = types.of(module, &method.value);
            let is_object =
                receiver.values().iter().filter_map(Value::class).any(|class| class.in_project().is_some());
            (is_object && !is_value && model.gives.is_none() && !model.strings).then_some(receiver)
        }
        _ => None,
    }
}

/// `get_status_display` for `status`, and the like: the part of the word is the site.
fn add_companion<'p>(
    types: &Types<'p>,
    family: &Family<'p>,
    pattern: &str,
    grade: Grading<'_, 'p>,
    found: &mut References<'p>,
) {
    let (name, start) = (pattern.replace('*', &family.name), offset(pattern.find('*').unwrap_or(0)));
    let part = |word: TextRange| TextRange::at(word.start() + start, offset(family.name.len()));
    // Only a relation has an id beside it, and a variable of that name is a field of its own.
    let is_relation = |&class: &SourceClass<'p>| {
        django::Field::of(types, class, &family.name).is_some_and(|field| field.is_to_one())
    };
    let is_taken = family
        .heirs
        .iter()
        .any(|&heir| ClassVariable::inherited(types, heir, &name).is_some_and(|own| own.value.is_some()));
    if is_taken || pattern.ends_with("_id") && !family.definers.iter().any(is_relation) {
        return;
    }
    let graded = |receiver: &Type<'p>| match grade(receiver) {
        Some(Grade::Inferred(_)) if pattern.ends_with("_id") => {
            Some(Grade::Uncertain("the receiver's type is unknown".to_owned()))
        }
        other => other,
    };
    for module in types.program.modules_where(&[&name], |_, _| true) {
        for (word, mention) in references::mentions(module, &name) {
            let own = SourceClass::around(module, word).filter(|class| family.heirs.contains(class));
            let grade = match mention {
                Mention::Attribute(read, _) => graded(&types.of(module, &read.value)),
                Mention::Name(bound) if own.is_some_and(|class| class.scope == bound.scope) => {
                    Some(Grade::Resolved)
                }
                Mention::Keyword(call) if makes_one(types, family, module, call) => Some(Grade::Resolved),
                Mention::Quoted(Quoted::AttributeOf(_)) => {
                    Some(Grade::Uncertain(format!("this may look `{name}` up")))
                }
                _ => None,
            };
            grade.into_iter().for_each(|grade| found.add(module, part(word), Form::String, grade));
        }
    }
    for (mut place, grade) in super::templates::member_reads(types, &name, &graded) {
        place.range = part(place.range);
        found.add_outside(place, grade);
    }
}
