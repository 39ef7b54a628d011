//! Lookups such as `category__name__icontains`: where one stands, which model it starts from, and what each part names.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::models::{Field, classes_of, meta, served_model};
use crate::libraries::python::{Grammar, Model};
use crate::python::Module;
use crate::python::frameworks::fields::{self, ClassVariable};
use crate::python::frameworks::{Lineage, call_model, calls_in, model_of};
use crate::python::modules::Variable;
use crate::python::references::{self, Form, References};
use crate::python::syntax::nodes;
use crate::python::types::{SourceClass, Types};
use crate::report::Grade;
use crate::text::{Ranged, TextRange, offset};

/// A lookup's parts are no whole words, so files are found by the words that stand around one.
const NEARBY: [&str; 14] = [
    "django",
    "rest_framework",
    "objects",
    "filter",
    "exclude",
    "get",
    "update",
    "create",
    "order_by",
    "values",
    "values_list",
    "annotate",
    "select_related",
    "prefetch_related",
];

/// Other things than queries have methods of these names too.
const EVERYDAY: [&str; 5] = ["get", "update", "create", "values", "only"];

pub(crate) struct Sought<'a, 'p> {
    pub(crate) name: &'a str,
    /// Whether `name_id` is it too.
    pub(crate) has_id: bool,
    /// Whether the name means it on this class.
    pub(crate) is_owner: &'a dyn Fn(SourceClass<'p>) -> bool,
}

/// What a keyword or a string is to Django.
pub(crate) enum Reading<'p> {
    Lookup(Start<'p>),
    /// A value or an alias.
    Other,
}

#[derive(Default)]
pub(crate) struct Start<'p> {
    /// Empty if that is not known.
    models: Vec<SourceClass<'p>>,
    /// The class whose option it stands in, with the option and the model that describes that.
    pub(crate) option: Option<(SourceClass<'p>, ClassVariable<'p>, &'p Model)>,
    call: Option<&'p ast::ExprCall>,
    /// Whether it may be no query at all.
    is_doubtful: bool,
}

/// Adds the parts of lookups that name it, and settles the doubts about those that name something else.
pub(crate) fn add<'p>(types: &Types<'p>, sought: &Sought<'_, 'p>, found: &mut References<'p>) {
    let name = sought.name;
    for module in modules_near(types, name, |text| text.contains(name)) {
        let mut spelled = Vec::new();
        nodes::walk(module.tree().root(), &mut |node| {
            spelled.extend(match node {
                AnyNodeRef::Keyword(keyword) => keyword.arg.as_ref().map(Ranged::range),
                AnyNodeRef::StringLiteral(string) => Some(string.content_range()),
                _ => None,
            });
            module.text(node).contains(name)
        });
        for whole in spelled.into_iter().filter(|&whole| !module.scopes.is_in_docstring(whole)) {
            for (before, word) in segments_naming(module, whole, name) {
                if !sought.has_id && module.text(TextRange::new(word.end(), whole.end())).starts_with("_id") {
                    continue;
                }
                let form = if module.tree().path_to(word).last().is_some_and(|node| node.is_keyword())
                    && word == whole
                {
                    Form::Keyword
                } else {
                    Form::String
                };
                match reading(types, module, whole) {
                    Some(Reading::Lookup(start)) => {
                        found.settle(module, word, form, start.grade(types, module, &before, sought))
                    }
                    Some(Reading::Other) => found.settle(module, word, form, None),
                    None if module.text(whole).contains("__")
                        || module.text(whole).starts_with('-') && !module.text(whole).starts_with("--") =>
                    {
                        found.doubt(module, word, Form::String, "this may be a lookup of the field")
                    }
                    None => {}
                }
            }
        }
    }
}

/// Asks about the queries that may name it without spelling it: `filter(**wanted)`, `order_by(key)`, `values()`.
pub(crate) fn add_computed<'p>(types: &Types<'p>, sought: &Sought<'_, 'p>, found: &mut References<'p>) {
    let name = sought.name;
    for module in modules_near(types, name, |_| true) {
        for call in calls_in(module.tree().root()) {
            let arguments = &call.arguments;
            let is_computed =
                |value: &&Expr| !(value.is_literal_expr() || value.is_list_expr() || value.is_tuple_expr());
            let unpacked = arguments.keywords.iter().filter(|keyword| keyword.arg.is_none());
            let is_open =
                unpacked.clone().next().is_some() || arguments.args.iter().any(|value| is_computed(&value));
            let listed = arguments.keywords.iter().filter(|keyword| {
                matches!(keyword.arg.as_deref(), Some("defaults" | "create_defaults"))
                    && !keyword.value.is_dict_expr()
            });
            let unpacked = unpacked.chain(listed);
            let may_matter = |model: &Model| {
                model.keywords && unpacked.clone().next().is_some()
                    || model.strings && model.grammar.is_none() && is_open
                    || model.exposes.is_some()
            };
            let guess = guessed_model(types, module, call).filter(|model| may_matter(model));
            let Some((model, start)) = guess.and_then(|_| query(types, module, call)) else { continue };
            if start.is_doubtful
                || !start.models.is_empty() && !start.models.iter().any(|&class| (sought.is_owner)(class))
            {
                continue;
            }
            unpacked
                .filter(|_| model.keywords)
                .for_each(|keyword| fields::add_keys(types, module, &keyword.value, name, found));
            // The objects of `bulk_update(objects, fields)` are no names.
            let names = arguments.args.iter().skip(usize::from(
                nodes::last_name(&call.func).is_some_and(|method| method.contains("bulk")),
            ));
            let names = names.filter(|value| model.strings && is_computed(value));
            for value in names.flat_map(|value| possible_strings(types, module, value)) {
                let literals = match value {
                    Expr::Starred(all) => references::literal_keys(types, module, &all.value),
                    _ => references::literal_strings(types, module, value),
                };
                fields::add_computed(literals, (module, value.range()), name, found);
            }
            let lists_it = arguments.is_empty()
                || arguments
                    .args
                    .iter()
                    .filter_map(nodes::string_value)
                    .any(|key| key.split("__").any(|part| part == name));
            if let Some(kind) = model.exposes.as_ref().filter(|_| lists_it) {
                found.doubt(
                    module,
                    &*call.func,
                    Form::Indirect,
                    format!("`{name}` is a {kind}, which would change"),
                );
            }
        }
    }
}

/// What `value` stands for, without the expressions of a query, whose own lookups are spelled out.
fn possible_strings<'p>(types: &Types<'p>, module: &'p Module, value: &'p Expr) -> Vec<&'p Expr> {
    let is_expression = |mut value: &'p Expr| {
        while let Some(inner) = value.as_call_expr().and_then(|call| call.func.as_attribute_expr())
            && inner.value.is_call_expr()
        {
            value = &inner.value;
        }
        value.as_call_expr().is_some_and(|call| {
            let is_class =
                nodes::last_name(&call.func).is_some_and(|name| name.starts_with(char::is_uppercase));
            call_model(types, module, call).is_some_and(|model| {
                model.grammar == Some(Grammar::Expression) || model.calls_only && is_class
            })
        })
    };
    let assigned = || {
        let bindings = Variable::at(module, value.as_name_expr()?)?.bindings();
        let values = bindings.map(|binding| nodes::assigned_value(&module.tree().path_to(binding.range)));
        values.collect::<Option<Vec<_>>>().filter(|all| all.iter().any(|&it| is_expression(it)))
    };
    let mut values = assigned().unwrap_or_else(|| vec![value]);
    values.retain(|&it| !is_expression(it));
    values
}

/// Each part of the lookup at `whole` that is `name` or `name_id`: the parts before it, and the range of the name.
pub(crate) fn segments_naming<'p>(
    module: &'p Module,
    whole: TextRange,
    name: &str,
) -> Vec<(Vec<&'p str>, TextRange)> {
    let text = module.text(whole).trim_start_matches(['-', '+', '^', '=', '@', '$']);
    let parts: Vec<_> = text.split("__").flat_map(|part| part.split('.')).collect();
    let is_lookup = text.chars().all(|letter| crate::text::is_word_char(letter) || letter == '.');
    let named = parts
        .iter()
        .enumerate()
        .filter(|(_, part)| is_lookup && matches!(part.strip_prefix(name), Some("" | "_id")));
    let start =
        |part: &str| whole.end() - offset(text.len()) + offset(part.as_ptr().addr() - text.as_ptr().addr());
    named
        .map(|(index, part)| (parts[..index].to_vec(), TextRange::at(start(part), offset(name.len()))))
        .collect()
}

/// `None` if no rule tells what the keyword or the string at `range` is.
pub(crate) fn reading<'p>(types: &Types<'p>, module: &'p Module, range: TextRange) -> Option<Reading<'p>> {
    let path = module.tree().path_to(range);
    let is_keyword = path.last()?.is_keyword();
    // Once an expression such as `F("price")` has made a lookup of it, any argument of a query passes that on.
    let (mut is_lookup, mut is_value) = (false, false);
    for &node in path.iter().rev().take_while(|node| !node.is_statement()) {
        let call = match node {
            AnyNodeRef::ExprDict(table) => {
                is_value |= table.iter_values().any(|value| value.range().contains_range(range));
                continue;
            }
            AnyNodeRef::ExprCall(call) if call.arguments.range().contains_range(range) => call,
            AnyNodeRef::ExprSubscript(_)
            | AnyNodeRef::ExprCompare(_)
            | AnyNodeRef::ExprFString(_)
            | AnyNodeRef::ExprLambda(_) => return None,
            _ => continue,
        };
        let keyword = call.arguments.keywords.iter().find(|keyword| keyword.range.contains_range(range));
        let found = query(types, module, call);
        let model = found.as_ref().map(|(model, _)| *model).or_else(|| call_model(types, module, call));
        if !(is_lookup || nodes::last_name(&call.func) == Some("dict") && is_keyword) {
            let model = model?;
            let is_option = keyword
                .and_then(|keyword| keyword.arg.as_deref())
                .is_some_and(|key| model.options.iter().any(|option| option == key));
            let is_own = is_keyword && keyword.is_some_and(|keyword| keyword.start() == range.start());
            is_lookup = match keyword {
                _ if is_own => !is_option && (model.keywords || model.grammar == Some(Grammar::DjangoModel)),
                _ if is_value => false,
                Some(keyword) => is_option || keyword.arg.is_none() && model.keywords,
                None => model.strings,
            };
            if !is_lookup {
                return (model.keywords || model.grammar == Some(Grammar::Expression))
                    .then_some(Reading::Other);
            }
        }
        match found {
            _ if nodes::last_name(&call.func) == Some("OuterRef") => {
                return Some(Reading::Lookup(Start::default()));
            }
            Some((_, start)) if is_lookup => return Some(Reading::Lookup(start)),
            _ if model.is_some_and(|model| model.grammar == Some(Grammar::Expression)) || !is_lookup => {}
            _ => {
                return Some(Reading::Lookup(Start {
                    models: model.and_then(|_| beside_field(types, module, range)).into_iter().collect(),
                    ..Start::default()
                }));
            }
        }
    }
    match of_option(types, module, range) {
        Some(start)
            if is_lookup
                || !is_value
                || start.option.is_some_and(|(.., model)| model.grammar == Some(Grammar::Admin)) =>
        {
            Some(Reading::Lookup(start))
        }
        _ => is_lookup.then(|| Reading::Lookup(Start::default())),
    }
}

impl<'p> Start<'p> {
    fn grade(
        &self,
        types: &Types<'p>,
        module: &'p Module,
        before: &[&str],
        sought: &Sought<'_, 'p>,
    ) -> Option<Grade> {
        // An admin class, a form or a serializer may have a member of that name itself.
        if let Some((class, ..)) =
            self.option.filter(|(class, ..)| before.is_empty() && !self.models.contains(class))
        {
            let is_own =
                types.definers(class, sought.name).iter().any(|definer| definer.in_project().is_some());
            if is_own || (sought.is_owner)(class) {
                return (sought.is_owner)(class).then_some(Grade::Resolved);
            }
        }
        let models = if self.models.is_empty() {
            self.candidates(types, module, before.first().unwrap_or(&sought.name))
        } else {
            self.models.clone()
        };
        let mut answers: Vec<_> =
            models.into_iter().map(|model| leads_to_it(types, model, before, sought)).collect();
        answers.dedup();
        match answers[..] {
            [Some(false)] => None,
            [Some(true)] if !self.models.is_empty() => Some(Grade::Resolved),
            [Some(true)] if !self.is_doubtful => {
                Some(Grade::Inferred("the query's model is unknown, but no other fits the lookup".to_owned()))
            }
            _ => Some(Grade::Uncertain("this lookup may start from another model".to_owned())),
        }
    }

    /// The models on which `first`, and the call's other keywords, would work.
    fn candidates(&self, types: &Types<'p>, module: &'p Module, first: &str) -> Vec<SourceClass<'p>> {
        let field = first.strip_suffix("_id").unwrap_or(first);
        let classes =
            types.program.modules_where(&[first, field], |_, _| true).into_iter().flat_map(classes_of);
        let definers =
            classes.filter(|&class| [first, field].iter().any(|name| class.member_variable(name).is_some()));
        let targets = Field::relations_named(types, first, true)
            .into_iter()
            .filter_map(|relation| relation.target(types));
        let mut all: Vec<_> = definers
            .filter(|&class| Lineage::of(types, class).has(Grammar::DjangoModel))
            .chain(targets)
            .collect();
        all.extend(types.user_model(module).filter(|&user| Field::of(types, user, field).is_some()));
        let keywords = self
            .call
            .iter()
            .flat_map(|call| &call.arguments.keywords)
            .filter_map(|keyword| keyword.arg.as_deref()?.split("__").next());
        let fits = |class: &SourceClass<'p>| {
            keywords.clone().all(|key| matches!(key, "pk" | "id") || step(types, *class, key).is_some())
        };
        let fitting: Vec<_> = all.iter().copied().filter(fits).collect();
        if fitting.is_empty() { all } else { fitting }
    }
}

/// `None` if a part on the way is not known.
fn leads_to_it<'p>(
    types: &Types<'p>,
    mut model: SourceClass<'p>,
    before: &[&str],
    sought: &Sought<'_, 'p>,
) -> Option<bool> {
    for part in before {
        match step(types, model, part)? {
            Some(next) => model = next,
            None => return Some(false),
        }
    }
    let is_below = || types.subclasses(model).iter().any(|&subclass| (sought.is_owner)(subclass));
    match (sought.is_owner)(model) {
        false if step(types, model, sought.name).is_none() && is_below() => None,
        answer => Some(answer),
    }
}

/// `Some(None)` for a field that leads to no model, after which come transforms.
fn step<'p>(types: &Types<'p>, model: SourceClass<'p>, part: &str) -> Option<Option<SourceClass<'p>>> {
    match Field::of(types, model, part).or_else(|| Field::of(types, model, part.strip_suffix("_id")?)) {
        Some(field) if field.is_relation() => field.target(types).map(Some),
        Some(_) => Some(None),
        None => Field::reverse(types, model, part, true).map(|relation| Some(relation.variable.owner)),
    }
}

fn modules_near<'p>(types: &Types<'p>, name: &str, suits: impl Fn(&str) -> bool + Sync) -> Vec<&'p Module> {
    let mut files = types.program.files_where(&[&NEARBY[..], &[name]].concat(), |_, _| true);
    files.retain(|path| {
        !super::is_migration(path)
            && types.program.snapshot.read(path).is_ok_and(|source| suits(source.text()))
    });
    types.program.modules(&files).unwrap_or_default()
}

/// The model that the call has if it is a query, judging by its last name. It infers no type.
fn guessed_model<'p>(types: &Types<'p>, module: &'p Module, call: &ast::ExprCall) -> Option<&'p Model> {
    let libraries = &types.program.environment().libraries;
    let name = module.original_name(&call.func)?;
    let owners = ["db.models.QuerySet", "shortcuts", "db.models"].into_iter();
    owners.filter_map(|owner| libraries.find(&format!("django.{owner}.{name}"))).find(|model| {
        model.keywords
            || model.strings
            || model.grammar == Some(Grammar::Expression)
                && call.func.is_attribute_expr()
                && name.starts_with(char::is_lowercase)
    })
}

/// The model of a call that takes lookups, and where they start.
fn query<'p>(
    types: &Types<'p>,
    module: &'p Module,
    call: &'p ast::ExprCall,
) -> Option<(&'p Model, Start<'p>)> {
    let start = |models| Start { models, call: Some(call), ..Start::default() };
    let rows = |value: &'p Expr| types.row_classes(&types.of(module, value));
    let described = call_model(types, module, call);
    if let Some(model) = described.filter(|model| model.grammar == Some(Grammar::DjangoModel)) {
        return Some((model, start(rows(&call.func))));
    } else if let Some(model) = model_of(types, module, &call.func).filter(|model| {
        model.keywords
            && model.gives.is_some()
            && nodes::last_name(&call.func).is_some_and(|name| name.ends_with("_404"))
    }) {
        return Some((model, start(rows(call.arguments.args.first()?))));
    }
    let method =
        call.func.as_attribute_expr().filter(|method| method.attr.starts_with(char::is_lowercase))?;
    let receiver = types.of(module, &method.value);
    let models = types.row_classes(&receiver);
    let is_django = models.iter().all(|&class| Lineage::of(types, class).has(Grammar::DjangoModel));
    match described.filter(|model| {
        model.keywords
            || model.strings
            || !model.options.is_empty()
            || model.grammar == Some(Grammar::Expression)
    }) {
        Some(model)
            if is_django
                && types.program.library_name(module, &call.func).is_none_or(|_| !models.is_empty()) =>
        {
            Some((model, start(models)))
        }
        Some(_) => None,
        None if receiver.is_known() => None,
        None => {
            let is_manager = nodes::names_any(&*method.value, &["objects", "_default_manager"]);
            let is_doubtful = !is_manager && EVERYDAY.contains(&method.attr.as_str());
            Some((guessed_model(types, module, call)?, Start { is_doubtful, ..start(Vec::new()) }))
        }
    }
}

/// The model for `source="a.b"` of a serializer's field, and for `@admin.display(ordering="a")`.
fn beside_field<'p>(types: &Types<'p>, module: &'p Module, range: TextRange) -> Option<SourceClass<'p>> {
    let class =
        SourceClass::around(module, range).filter(|class| module.scopes.scope_at(range) == class.scope)?;
    served_model(types, class)
}

fn of_option<'p>(types: &Types<'p>, module: &'p Module, range: TextRange) -> Option<Start<'p>> {
    let variable = ClassVariable::around(module, range)?;
    let holder =
        module.scopes.holder(variable.owner.scope).and_then(|scope| SourceClass::of_scope(module, scope));
    let class = holder.filter(|&outer| meta(outer) == Some(variable.owner)).unwrap_or(variable.owner);
    let model = Lineage::of(types, class)
        .find(|model| model.base && model.options.iter().any(|option| *option == variable.name.id))?;
    let own =
        if model.grammar == Some(Grammar::DjangoModel) { Some(class) } else { served_model(types, class) };
    Some(Start {
        models: own.into_iter().collect(),
        option: Some((class, variable, model)),
        ..Start::default()
    })
}
