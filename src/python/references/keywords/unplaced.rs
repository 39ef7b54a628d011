//! Keywords in calls that may reach a function after it has been used as a value.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::Search;
use crate::python::Module;
use crate::python::glance::Glance;
use crate::python::modules::Variable;
use crate::python::references::mention::{IN_DAMAGE, Mention, mentions};
use crate::python::references::strings::Quoted;
use crate::python::references::{Form, References};
use crate::python::scopes::{Binder, Occurrence, Role};
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, Value};
use crate::report::Grade;
use crate::text::{self, Ranged, TextRange};

impl<'p> Search<'_, 'p> {
    /// The keywords in calls that do not name one of the takers, which may reach them all the same.
    pub(super) fn add_unplaced_keywords(&self, modules: &[&'p Module], found: &mut References<'p>) {
        let is_passed = found.sites.iter().any(|it| it.form == Form::Keyword);
        for &module in modules {
            for (word, mention) in mentions(module, self.name) {
                let grade = match mention {
                    _ if found.has(module, word) => None,
                    Mention::Name(_) if !is_passed => None,
                    _ if let Some(reason) = self.may_feed_escaped(module, word, &mention) => {
                        Some(Grade::Uncertain(reason.to_owned()))
                    }
                    Mention::Keyword(call) => self.grade_keyword(module, call),
                    Mention::Damaged => Some(Grade::Uncertain(IN_DAMAGE.to_owned())),
                    _ => None,
                };
                let form = if matches!(mention, Mention::Quoted(_)) { Form::String } else { Form::Keyword };
                grade.into_iter().for_each(|grade| found.add(module, word, form, grade));
            }
        }
    }

    /// `**options` in a call of something unknown, in a file where the function is a value or is looked up.
    pub(super) fn add_unplaced_dictionaries(&self, found: &mut References<'p>) {
        let values = self.escapes.iter().filter(|it| it.grade != Grade::Resolved);
        let mut modules: Vec<_> =
            values.map(|it| it.module).filter(|it| it.source.text().contains("**")).collect();
        modules.sort_by_key(|it| it.path());
        modules.dedup();
        let grade = Grade::Uncertain(
            "the function is used as a value, and may be what gets these keywords".to_owned(),
        );
        for module in modules {
            nodes::walk(module.tree().root(), &mut |node| {
                let Some(call) = node.expr_call() else { return true };
                let unpacked =
                    call.arguments.keywords.iter().filter(|it| it.arg.is_none()).map(|it| &it.value);
                for dictionary in unpacked.filter(|it| super::forwarder(module, it).is_none()) {
                    if self
                        .callees(&self.types.of(module, &call.func))
                        .iter()
                        .any(|it| it.is_none_or(|it| self.takers.contains(&it)))
                        && self.may_be_escaped_function(module, call)
                        && call.arguments.find_keyword(self.name).is_none()
                    {
                        self.add_dictionary(module, dictionary, &grade, found);
                    }
                }
                true
            });
        }
    }

    /// `**kwargs` may be stored, and then read as in `job.kwargs["name"]` or `job.kwargs == {"name": 1}`.
    pub(super) fn add_kept_keywords(&self, found: &mut References<'p>) {
        if found.sites.iter().all(|it| it.form != Form::Keyword) {
            return;
        }
        let is_quoted = |text: &str, hit: TextRange| text[hit.end().to_usize()..].starts_with(['"', '\'']);
        for module in self.types.program.modules_where(&[self.name], is_quoted) {
            for (word, mention) in mentions(module, self.name) {
                let is_key = match mention {
                    Mention::Quoted(Quoted::KeyInto(container)) => holds_keywords(container),
                    Mention::Quoted(Quoted::KeyOf(dictionary)) => {
                        neighbors(module, dictionary).any(holds_keywords)
                    }
                    _ => false,
                };
                if is_key && !found.has(module, word) {
                    found.doubt(module, word, Form::String, "these may be the stored keywords of a call");
                }
            }
        }
    }

    /// Why a mention matters in a file where the function is a value, if it does.
    fn may_feed_escaped(
        &self,
        module: &'p Module,
        word: TextRange,
        mention: &Mention<'p>,
    ) -> Option<&'static str> {
        const AS_KEY: &str = "the function is a value in this file, and may be called with this key";
        self.escapes.iter().find(|it| it.module == module)?;
        let (before, after) =
            (module.text(TextRange::up_to(word.start())), &module.source.text()[word.end().to_usize()..]);
        match mention {
            Mention::Quoted(Quoted::KeyOf(dictionary)) => {
                (!is_never_unpacked(module, *dictionary)).then_some(AS_KEY)
            }
            // A route such as `/users/<int:key>`.
            Mention::Quoted(_) if before.ends_with(['<', ':']) && after.starts_with('>') => Some(AS_KEY),
            Mention::Name(it) if it.role == Role::Bind(Binder::Parameter) => self
                .is_of_stand_in(module, word)
                .then_some("this function may take its place, and be passed the keyword"),
            Mention::Keyword(call) if self.may_reach_through_wrapper(module, call) => {
                Some("the function is wrapped or looked up here, and may be passed this keyword")
            }
            Mention::Keyword(call) => match nodes::last_name(&call.func)? {
                "dict" => (!is_never_unpacked(module, call.range())).then_some(AS_KEY),
                name if name == "call"
                    || ["assert_called", "assert_any", "assert_awaited"]
                        .iter()
                        .any(|it| name.starts_with(it)) =>
                {
                    Some("a mock may stand in for the function here")
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether `parameter` is that of a function which a patch of ours names, or holds as a lambda.
    fn is_of_stand_in(&self, module: &'p Module, parameter: TextRange) -> bool {
        let function = Function::around(module, parameter);
        let mut escapes = self.escapes.iter().filter(|it| it.module == module && it.form == Form::Indirect);
        escapes.any(|escape| {
            let path = module.tree().path_to(escape.range);
            let is_string = path.last().is_some_and(|it| it.is_string_literal());
            let patch = path.into_iter().rev().find_map(|it| match it {
                AnyNodeRef::ExprCall(call) if is_string => Some(call.arguments.range),
                AnyNodeRef::StmtAssign(it) if escape.end() <= it.value.start() => Some(it.value.range()),
                _ => None,
            });
            patch.is_some_and(|patch| {
                patch.contains_range(parameter)
                    || function.is_some_and(|it| {
                        it.node.parameters.range.contains_range(parameter)
                            && text::mentions(module.text(patch), it.name())
                    })
            })
        })
    }

    /// `methodcaller("name", key=1)`, and `cached(key=1)` after `cached = lru_cache(name)`.
    fn may_reach_through_wrapper(&self, module: &'p Module, call: &'p ast::ExprCall) -> bool {
        let holds_escape = |range: TextRange| {
            self.escapes.iter().any(|it| it.module == module && range.contains_range(it.range))
        };
        let wraps = |binding: &Occurrence| match module.tree().path_to(binding.range)[..] {
            [.., AnyNodeRef::StmtAssign(it), _] => it.value.as_call_expr().is_some_and(|it| {
                holds_escape(it.arguments.range) && !matches!(nodes::last_name(&it.func), Some("partial"))
            }),
            _ => false,
        };
        let variable = call.func.as_name_expr().and_then(|it| Variable::at(module, it));
        nodes::last_name(&call.func) == Some("methodcaller") && holds_escape(call.arguments.range)
            || variable.is_some_and(|it| it.bindings().any(wraps))
    }

    fn grade_keyword(&self, module: &'p Module, call: &'p ast::ExprCall) -> Option<Grade> {
        let is_ours = |it: &Option<Function<'p>>| it.is_some_and(|it| self.takers.contains(&it));
        let wrapped = call.arguments.args.iter().chain(call.arguments.keywords.iter().map(|it| &it.value));
        let is_handed_over = wrapped
            .into_iter()
            .filter(|it| nodes::last_name(it).is_some())
            .any(|it| self.callees(&self.types.of(module, it)).iter().any(is_ours));
        let callees = self.callees(&self.types.of(module, &call.func));
        if is_handed_over && matches!(nodes::last_name(&call.func), Some("partial" | "partialmethod"))
            || !callees.is_empty() && callees.iter().all(is_ours)
        {
            return Some(Grade::Resolved);
        }
        let takes_fields = || {
            crate::python::frameworks::model_of(self.types, module, &call.func)
                .is_some_and(|model| model.keywords)
        };
        if !is_handed_over && !callees.iter().any(is_ours) && takes_fields() {
            return None;
        }
        let is_own_keyword = callees
            .iter()
            .all(|it| it.is_some_and(|it| it.has_keyword(self.name) && !self.takers.contains(&it)));
        let is_direct = !is_handed_over && !self.is_decorated && callees.iter().all(Option::is_none);
        let rejects_a_keyword = |it: &Function<'p>| {
            let mut keywords = call.arguments.keywords.iter().filter_map(|it| it.arg.as_ref());
            it.node.parameters.kwarg.is_none() && keywords.any(|name| !it.has_keyword(name))
        };
        if is_direct && !self.takers.is_empty() && self.takers.iter().all(rejects_a_keyword) {
            return None;
        }
        let is_possible = is_handed_over && (!is_own_keyword || callees.is_empty())
            || callees
                .iter()
                .any(|it| is_ours(it) || it.is_none() && self.may_be_escaped_function(module, call))
            || callees.iter().flatten().any(|&it| self.may_pass_it_on(it, &mut Vec::new()));
        is_possible.then(|| {
            Grade::Uncertain("the function is used as a value, and may be what is called here".to_owned())
        })
    }

    /// Whether it is like `def run(task, **options): task(**options)`, perhaps by way of other functions.
    fn may_pass_it_on(&self, function: Function<'p>, visited: &mut Vec<Function<'p>>) -> bool {
        if function.has_keyword(self.name) || visited.contains(&function) {
            return false;
        }
        visited.push(function);
        let module = function.module;
        let kwargs = function.node.parameters.kwarg.as_ref().and_then(|it| Variable::at(module, &it.name));
        let mut calls = kwargs.into_iter().flat_map(Variable::occurrences).filter_map(|read| {
            match module.tree().path_to(read.range)[..] {
                [.., AnyNodeRef::ExprCall(call), _, AnyNodeRef::Keyword(_), _] => Some(call),
                _ => None,
            }
        });
        calls.any(|call| {
            self.callees(&self.types.of(module, &call.func)).into_iter().any(|callee| match callee {
                Some(callee) => self.takers.contains(&callee) || self.may_pass_it_on(callee, visited),
                None => self.may_be_escaped_function(module, call),
            })
        })
    }

    /// A method that the project defines is called for itself; a variable or a field may hold any function.
    fn may_be_escaped_function(&self, module: &'p Module, call: &'p ast::ExprCall) -> bool {
        let Expr::Attribute(method) = &*call.func else {
            return self.types.program.library_name(module, &call.func).is_none();
        };
        let is_stored =
            |text: &str, hit: TextRange| matches!(Glance::at(text, hit).following().next(), Some("=" | ":"));
        let is_standard = |it: &Value<'p>| matches!(it.class(), Some(Class::Standard(_)));
        self.types.program.library_name(module, &call.func).is_none()
            && !self.types.of(module, &method.value).values().iter().all(is_standard)
            && !self.types.program.files_where(&[&method.attr], is_stored).is_empty()
    }
}

/// Whether the dictionary is only compared, or fills a template.
fn is_never_unpacked(module: &Module, dictionary: TextRange) -> bool {
    match module.tree().path_to(dictionary)[..] {
        [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), _] => {
            nodes::last_name(&call.func).is_some_and(|it| it.starts_with("assert") && it.ends_with("Equal"))
        }
        [.., AnyNodeRef::ExprBinOp(it), _] => it.op == ast::Operator::Mod,
        [.., outer, _] => outer.is_expr_compare(),
        _ => false,
    }
}

fn holds_keywords(value: &Expr) -> bool {
    let is_named_so = |name: &str| name.ends_with("kwargs") || matches!(name, "kw" | "kwds" | "keywords");
    value.as_attribute_expr().is_some_and(|it| is_named_so(&it.attr))
}

/// What the dictionary is compared with, by an operator or in an assertion.
fn neighbors(module: &Module, dictionary: TextRange) -> impl Iterator<Item = &Expr> {
    let operands: Vec<&Expr> = match module.tree().path_to(dictionary)[..] {
        [.., AnyNodeRef::ExprCompare(it), _] => it.comparators.iter().chain([&*it.left]).collect(),
        [.., AnyNodeRef::Arguments(it), _] => it.args.iter().collect(),
        _ => Vec::new(),
    };
    operands.into_iter()
}
