//! SQLAlchemy's grammar: the strings of a relationship, and the keywords of a query.

use std::cell::LazyCell;

use ruff_python_ast::{self as ast, Expr};

use super::{ClassVariable, Lineage, call_around, call_model, calls_in, model_of, names, string_around};
use crate::libraries::python::Grammar;
use crate::python::Module;
use crate::python::references::{self, Family, Form, Mention, References};
use crate::python::syntax::nodes;
use crate::python::types::{SourceClass, Types};
use crate::report::{Grade, Place};
use crate::text::{Ranged, TextRange, mentions, word_ranges};

/// They make rows of the columns that they are given.
const SELECTORS: [&str; 5] = ["select", "query", "with_entities", "add_columns", "returning"];
/// What turns the names of a row's columns into data.
const ROW_KEYS: [&str; 6] = ["mappings", "_mapping", "_asdict", "_fields", "read_sql", "DataFrame"];

pub(super) fn add_member_references<'p>(types: &Types<'p>, family: &Family<'p>, found: &mut References<'p>) {
    let is_heir = |name: &str| family.heirs.iter().any(|heir| heir.name() == name);
    for module in family.modules.iter().copied() {
        for (word, mention) in references::mentions(module, &family.name) {
            let Some(call) = call_around(module, word) else { continue };
            let Some(model) = call_model(types, module, call) else { continue };
            let (form, is_ours) = match mention {
                Mention::Keyword(_) if model.keywords => {
                    let query = call.func.as_attribute_expr().map(|method| types.of(module, &method.value));
                    let rows = types.row_classes(&query.unwrap_or_default());
                    if rows.is_empty() {
                        continue;
                    }
                    (Form::Keyword, rows.iter().any(|class| family.heirs.contains(class)))
                }
                Mention::Quoted(_) if model.grammar == Some(Grammar::Relationship) => {
                    let before = module.text(TextRange::up_to(word.start()));
                    let owner = before
                        .strip_suffix('.')
                        .and_then(|path| path.rsplit(|letter| !crate::text::is_word_char(letter)).next());
                    let is_way_back = call
                        .arguments
                        .find_keyword("back_populates")
                        .is_some_and(|keyword| keyword.range.contains_range(word));
                    let variable = ClassVariable::around(module, word).filter(|_| is_way_back);
                    match (owner, variable) {
                        (Some(owner), _) => (Form::String, is_heir(owner)),
                        (None, Some(variable)) => {
                            let targets = variable.annotation.into_iter().chain(call.arguments.args.first());
                            let texts: Vec<_> = targets.map(|target| module.text(target)).collect();
                            (
                                Form::String,
                                family
                                    .heirs
                                    .iter()
                                    .any(|heir| texts.iter().any(|text| mentions(text, heir.name()))),
                            )
                        }
                        (None, None) => continue,
                    }
                }
                _ => continue,
            };
            found.settle(module, word, form, is_ours.then_some(Grade::Resolved));
        }
    }
}

/// Asks where the attribute's name is a key: of the dictionaries that a statement takes, or of the rows that it gives.
pub(super) fn add_keys<'p>(types: &Types<'p>, family: &Family<'p>, found: &mut References<'p>) {
    let (program, heirs) = (types.program, family.heirs.iter().map(|heir| heir.name()).collect::<Vec<_>>());
    let shows_keys = LazyCell::new(|| super::uses(program, &ROW_KEYS));
    for module in program.modules_where(&heirs, |_, _| true) {
        let is_about_it = |value: &'p Expr| {
            nodes::names_any(value, &heirs)
                || types.row_classes(&types.of(module, value)).iter().any(|row| family.heirs.contains(row))
        };
        for call in calls_in(module.tree().root()) {
            let (arguments, name) = (&call.arguments.args, nodes::last_name(&call.func).unwrap_or_default());
            let is_column = |value: &&Expr| {
                value.as_attribute_expr().is_some_and(|read| found.has(module, read.attr.range))
            };
            if SELECTORS.contains(&name)
                && let Some(column) = arguments.iter().find(is_column).filter(|_| *shows_keys)
            {
                let reason = format!("`{}` is a key of these rows, which would change", family.name);
                found.doubt(module, TextRange::empty(column.end()), Form::Indirect, reason);
            }
            let Some(method) = call.func.as_attribute_expr() else { continue };
            let mut models = ["Session", "Query"].iter().filter_map(|owner| {
                program.environment().libraries.find(&format!("sqlalchemy.orm.{owner}.{name}"))
            });
            let Some(position) = models.find_map(|model| model.records) else { continue };
            let records = arguments.get(position).into_iter().flat_map(|given| {
                given.as_list_expr().map_or(std::slice::from_ref(given), |list| &list.elts)
            });
            let unpacked =
                call.arguments.keywords.iter().filter(|keyword| position == 0 && keyword.arg.is_none());
            let subject = if position == 0 { Some(&*method.value) } else { arguments.first() };
            for record in records.chain(unpacked.map(|keyword| &keyword.value)) {
                // `{Hero.name: value}` spells its attributes as code.
                let is_code = record.as_dict_expr().is_some_and(|table| {
                    table.iter_keys().all(|key| key.is_some_and(|key| nodes::names_any(key, &heirs)))
                });
                if !is_code && subject.is_some_and(is_about_it) {
                    super::fields::add_keys(types, module, record, &family.name, found);
                }
            }
        }
    }
}

/// The strings by which relationships name the class, which the registry looks up.
pub(crate) fn add_class_references<'p>(
    types: &Types<'p>,
    class: SourceClass<'p>,
    found: &mut References<'p>,
) {
    for module in types.program.modules_where(&[class.name()], |_, _| true) {
        for word in word_ranges(module.source.text(), class.name()) {
            let is_relationship = |variable: &ClassVariable<'p>| {
                variable.statement.range().contains_range(word)
                    && variable.grammar(types) == Some(Grammar::Relationship)
            };
            let is_in_one = SourceClass::around(module, word)
                .is_some_and(|owner| ClassVariable::all(owner).any(|variable| is_relationship(&variable)));
            let name = module.scopes.occurrence_at(word.start());
            match name {
                _ if !is_in_one => {}
                // An annotation needs no import, since it is the registry that looks it up.
                Some(name) if !module.scopes.is_bound(name.symbol) => {
                    found.settle(module, word, Form::String, Some(Grade::Resolved))
                }
                None if string_around(module, word).is_some() => {
                    found.settle(module, word, Form::String, Some(Grade::Resolved))
                }
                _ => {}
            }
        }
    }
}

/// Whether the callee is SQLAlchemy's, which takes many strings for the names of attributes.
pub(super) fn is_its_call<'p>(types: &Types<'p>, module: &'p Module, call: &'p ast::ExprCall) -> bool {
    let takes_columns = matches!(
        nodes::last_name(&call.func),
        Some("Column" | "mapped_column" | "Index" | "UniqueConstraint" | "PrimaryKeyConstraint" | "Table")
    );
    let name = names::resolve(types.program, module, &call.func, &mut Vec::new());
    let is_query = || model_of(types, module, &call.func).is_some_and(|model| model.gives.is_some());
    !takes_columns && (name.is_some_and(|name| name.contains("sql")) || is_query())
}

/// The column of an attribute, and whether the code gives it explicitly. `None` if the attribute is no column.
pub(crate) fn column<'p>(types: &Types<'p>, variable: ClassVariable<'p>) -> Option<(String, bool)> {
    let is_mapped = variable.annotation.is_some_and(|annotation| nodes::names_any(annotation, &["Mapped"]));
    let given = match variable.call() {
        Some(call) if variable.grammar(types) == Some(Grammar::Column) => {
            let first = call
                .arguments
                .args
                .first()
                .filter(|first| matches!(first, Expr::StringLiteral(_) | Expr::FString(_)));
            first.or_else(|| Some(&call.arguments.find_keyword("name")?.value))
        }
        _ if is_mapped && variable.value.is_none() => None,
        _ => return None,
    };
    let text = |given: &'p Expr| nodes::string_value(given).unwrap_or(variable.owner.module.text(given));
    Some((given.map_or(variable.name.id.as_str(), text).to_owned(), given.is_some()))
}

/// A column whose type is the enum: it stores the names of the members, in a type that has the enum's name.
pub(crate) fn column_of_enum<'p>(
    types: &Types<'p>,
    class: SourceClass<'p>,
    unless: &[&str],
) -> Option<Place> {
    let modules =
        types.program.modules_where(&[class.name()], |text, _| text.contains("sql") || text.contains("db."));
    modules.into_iter().find_map(|module| {
        word_ranges(module.source.text(), class.name()).find_map(|word| {
            let owner = SourceClass::around(module, word)?;
            let variable =
                ClassVariable::all(owner).find(|variable| variable.statement.range().contains_range(word))?;
            let is_type = !module.source.text()[word.end().to_usize()..].starts_with('.');
            let is_mapped =
                || Lineage::of(types, owner).has(Grammar::Mapped) || column(types, variable).is_some();
            let is_pinned = unless.iter().any(|keyword| mentions(module.text(variable.statement), keyword));
            (is_type && !is_pinned && is_mapped()).then(|| module.place(word))
        })
    })
}
