//! What a variable of a template may be: what its tags bind, what includes it, and what the code that renders it passes.

use std::cell::RefCell;
use std::sync::Arc;

use ruff_python_ast::{AnyNodeRef, Expr};

use super::syntax::{self, Tag};
use crate::python::Module;
use crate::python::frameworks::{ClassVariable, Lineage, django, string_around};
use crate::python::syntax::nodes;
use crate::python::types::{Function, SourceClass, Type, Types, Value};
use crate::text::{FilePath, Ranged, Source, TextRange, TextSize, mentions, word_ranges};

pub(super) struct Contexts<'t, 'p> {
    types: &'t Types<'p>,
    /// By template and variable. `None` while it is being worked out.
    known: RefCell<rustc_hash::FxHashMap<(FilePath, String), Option<Type<'p>>>>,
}

impl<'t, 'p> Contexts<'t, 'p> {
    pub(super) fn new(types: &'t Types<'p>) -> Self {
        Self { types, known: RefCell::default() }
    }

    pub(super) fn of_chain(&self, template: &Arc<Source>, chain: &[&str], at: TextSize) -> Type<'p> {
        crate::analysis::stack::require_room();
        let Some((head, members)) = chain.split_first() else { return Type::unknown() };
        let head = self.bound_by_tag(template, head, at).unwrap_or_else(|| self.passed(template, head));
        members.iter().fold(head, |receiver, name| self.types.read_by_template(&receiver, name))
    }

    fn of_expression(&self, template: &Arc<Source>, expression: &str, tag: Tag) -> Type<'p> {
        syntax::chain(expression)
            .map_or_else(Type::unknown, |chain| self.of_chain(template, &chain, tag.inside.start()))
    }

    /// By the innermost tag around or before `at` that binds it.
    fn bound_by_tag(&self, template: &Arc<Source>, name: &str, at: TextSize) -> Option<Type<'p>> {
        let (text, mut closed) = (template.text(), 0_usize);
        for tag in syntax::tags(text).into_iter().rev().filter(|tag| tag.inside.end() < at) {
            let words: Vec<_> = tag.words(text).collect();
            let has_name = |words: &[&str]| words.iter().any(|word| mentions(word, name));
            match tag.keyword(text) {
                "endfor" | "endwith" | "endmacro" | "endcall" => closed += 1,
                "for" | "with" | "macro" | "call" if closed > 0 => closed -= 1,
                "for" => match words[1..] {
                    [target, "in", rows, ..] if target == name => {
                        return Some(self.types.element(&self.of_expression(template, rows, tag)));
                    }
                    _ if has_name(words.split(|word| *word == "in").next()?) => return Some(Type::unknown()),
                    _ => {}
                },
                "macro" | "call" if has_name(&words) => return Some(Type::unknown()),
                "with" | "set" if let Some(value) = assigned(&words, name) => {
                    // A `set` may stand in a branch.
                    let is_sure = words[0] == "with";
                    return Some(if is_sure {
                        self.of_expression(template, value, tag)
                    } else {
                        Type::unknown()
                    });
                }
                "set" if has_name(words.split(|word| word.contains('=')).next()?) => {
                    return Some(Type::unknown());
                }
                "" => {}
                _ if words.windows(2).any(|pair| pair == ["as", name]) => return Some(Type::unknown()),
                _ => {}
            }
        }
        None
    }

    /// Unknown unless all that is seen to render the template passes it.
    fn passed(&self, template: &Arc<Source>, name: &str) -> Type<'p> {
        let key = (template.path.clone(), name.to_owned());
        if let Some(known) = self.known.borrow().get(&key) {
            return known.clone().unwrap_or_default();
        }
        self.known.borrow_mut().insert(key.clone(), None);
        let own = template.path.rsplit_once("templates/").map_or(template.path.file_name(), |(_, own)| own);
        let word = template
            .path
            .stem()
            .rsplit(|letter| !crate::text::is_word_char(letter))
            .next()
            .unwrap_or_default();
        let mut all = self.by_code(own, word, name);
        all.extend(self.by_templates(own, word, name));
        all.extend(self.by_default(own, name));
        let found: Type<'p> = if all.is_empty() { Type::unknown() } else { all.into_iter().collect() };
        self.known.borrow_mut().insert(key, Some(found.clone()));
        found
    }

    fn by_templates(&self, own: &str, word: &str, name: &str) -> Vec<Type<'p>> {
        let users = super::words_in_tags(self.types.program, word).into_iter();
        let each = users.filter(|(place, tag)| tag.first_string(place.source.text()) == Some(own)).map(
            |(place, tag)| {
                let words: Vec<_> = tag.words(place.source.text()).collect();
                self.of_expression(&place.source, assigned(&words, name).unwrap_or(name), tag)
            },
        );
        each.collect()
    }

    fn by_code(&self, own: &str, word: &str, name: &str) -> Vec<Type<'p>> {
        let mut all = Vec::new();
        for module in self.types.program.modules_where(&[word], |text, _| text.contains(own)) {
            let strings =
                word_ranges(module.source.text(), word).filter_map(|hit| string_around(module, hit));
            for string in strings.filter(|&string| module.text(string) == own) {
                let class = SourceClass::around(module, string)
                    .filter(|class| module.scopes.scope_at(string) == class.scope);
                let code = match (class, Function::around(module, string)) {
                    (Some(class), _) => AnyNodeRef::from(class.node),
                    (None, Some(function)) => function.node.into(),
                    (None, None) => module.tree().root(),
                };
                // A test that names the template renders nothing with it.
                if crate::python::frameworks::call_around(module, string)
                    .and_then(|call| nodes::last_name(&call.func))
                    .is_some_and(|callee| callee.starts_with("assert"))
                {
                    continue;
                }
                all.push(
                    class
                        .and_then(|view| self.of_view(view, name))
                        .unwrap_or_else(|| self.entries(module, code, string, name)),
                );
            }
        }
        all
    }

    /// The values that `code` gives the key `name`. The call that names the template goes first.
    fn entries(&self, module: &'p Module, code: AnyNodeRef<'p>, template: TextRange, name: &str) -> Type<'p> {
        let mut values: Vec<&'p Expr> = Vec::new();
        let is_key = |key: &Expr| nodes::string_value(key) == Some(name);
        nodes::walk(code, &mut |node| {
            match node {
                AnyNodeRef::ExprDict(table) => values.extend(
                    table
                        .iter()
                        .filter(|entry| entry.key.as_ref().is_some_and(is_key))
                        .map(|entry| &entry.value),
                ),
                AnyNodeRef::ExprCall(call)
                    if call.range().contains_range(template)
                        || matches!(
                            nodes::last_name(&call.func),
                            Some("dict" | "update" | "get_context_data" | "render")
                        ) =>
                {
                    values.extend(call.arguments.find_keyword(name).map(|keyword| &keyword.value));
                }
                AnyNodeRef::StmtAssign(store)
                    if store
                        .targets
                        .iter()
                        .filter_map(Expr::as_subscript_expr)
                        .any(|item| is_key(&item.slice)) =>
                {
                    values.push(&store.value)
                }
                _ => {}
            }
            true
        });
        if values.is_empty() {
            Type::unknown()
        } else {
            values.into_iter().map(|value| self.types.of(module, value)).collect()
        }
    }

    /// For a generic view that takes its template's name from its model.
    fn by_default(&self, own: &str, name: &str) -> Vec<Type<'p>> {
        let (types, file) = (self.types, own.rsplit('/').next().unwrap_or(own));
        let may_be_default = ["_detail.html", "_list.html", "_form.html", "_confirm_delete.html"]
            .iter()
            .any(|end| own.ends_with(end));
        let modules =
            if may_be_default { types.program.modules_where(&["generic"], |_, _| true) } else { Vec::new() };
        let views = modules.into_iter().flat_map(django::classes_of).filter(|&view| {
            let pattern = Lineage::of(types, view)
                .find(|model| model.template.is_some())
                .and_then(|model| model.template.as_ref());
            pattern
                .and_then(|pattern| {
                    Some(pattern.replace('*', &django::served_model(types, view)?.name().to_lowercase()))
                })
                .is_some_and(|default| default == file)
        });
        views
            .map(|view| {
                self.of_view(view, name).unwrap_or_else(|| {
                    self.entries(view.module, view.node.into(), TextRange::default(), name)
                })
            })
            .collect()
    }

    /// The object, or the list of them, that a generic view passes.
    fn of_view(&self, view: SourceClass<'p>, name: &str) -> Option<Type<'p>> {
        let types = self.types;
        let pattern = Lineage::of(types, view).find(|model| model.variable.is_some())?.variable.as_ref()?;
        let rows = Function::all_of(view.member_variable("get_queryset").unwrap_or(view.variable()?))
            .next()
            .map(|own| types.row_classes(&types.called_if_callable(&Value::Function(own, None).into())));
        let model = django::served_model(types, view).or_else(|| rows?.first().copied())?;
        let given = ClassVariable::inherited(types, view, "context_object_name")
            .and_then(|given| nodes::string_value(given.value?));
        let own = given.map_or_else(|| pattern.replace('*', &model.name().to_lowercase()), str::to_owned);
        let one = Type::from(Value::Instance(model.into(), [].into()));
        let is_list = pattern.ends_with("_list");
        match name {
            _ if name != own
                && name != pattern.replace('*', "object")
                && !(is_list && name == "page_obj") =>
            {
                None
            }
            _ if is_list => Some(Type::list_of(one)),
            _ => Some(one),
        }
    }
}

/// The value in `name=value`, `name = value` or `value as name`.
fn assigned<'a>(words: &[&'a str], name: &str) -> Option<&'a str> {
    let joined = words.iter().find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
    let apart = || {
        words.windows(3).find_map(|three| match *three {
            [target, "=", value] | [value, "as", target] if target == name => Some(value),
            _ => None,
        })
    };
    joined.or_else(apart)
}
