//! References to a parameter from outside its function: keywords, `**kwargs`, overrides and documentation.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::calls::{Call, calls};
use super::literals::{self, Literal};
use super::mention::{IN_DAMAGE, Mention, call_at, mentions};
use super::strings::Quoted;
use super::{Form, Reference, References, computed, locals};
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Role, ScopeKind};
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, Type, Types, Value};
use crate::python::{Module, pytest};
use crate::report::{Grade, Refusal};
use crate::text::{Ranged, TextRange, word_ranges};

struct Search<'t, 'p> {
    types: &'t Types<'p>,
    name: &'p str,
    /// The functions that take the keyword: those with the parameter, then those that pass it on.
    takers: Vec<Function<'p>>,
    /// Whether one of them can be called in a way that cannot be seen.
    escapes: Vec<&'p Module>,
    /// Whether a wrapper may take keywords of its own.
    is_decorated: bool,
}

/// Does nothing unless `variable` is a parameter.
pub(super) fn find<'p>(
    types: &Types<'p>,
    variable: Variable<'p>,
    found: &mut References<'p>,
) -> Result<(), Refusal> {
    let Some(binding) = variable.bindings().find(|it| it.role == Role::Bind(Binder::Parameter)) else {
        return Ok(());
    };
    let (module, name) = (variable.module, variable.module.text(binding));
    let mut search = Search { types, name, takers: Vec::new(), escapes: Vec::new(), is_decorated: false };
    let Some(function) =
        Function::around(module, binding.range).filter(|_| variable.scope_kind() == ScopeKind::Function)
    else {
        add_calls_of_lambda(module, binding.range, found);
        search.add_unplaced_keywords(&[module], found);
        return Ok(());
    };
    add_documentation(function, name, found);
    if !function.has_keyword(name) || function.receiver().is_some_and(|it| it.name.range == binding.range) {
        return Ok(());
    }
    search.follow(function, &Grade::Resolved, found)?;
    if !search.escapes.is_empty() {
        search.add_unplaced_keywords(&types.program.modules_mentioning(&[name])?, found);
    }
    Ok(())
}

/// Where the docstring of `function`, or for a constructor that of its class, has an entry for the parameter.
pub(crate) fn documented_parameter(function: Function<'_>, name: &str) -> Vec<TextRange> {
    let module = function.module;
    let class = function.owner().filter(|_| function.name() == "__init__");
    let docstrings = [&function.node.body]
        .into_iter()
        .chain(class.map(|it| &it.node.body))
        .filter_map(|it| nodes::docstring(it));
    let hits = docstrings
        .flat_map(|it| word_ranges(module.text(it), name).map(move |hit| (it.start(), hit + it.start())));
    let entries = hits.filter(|&(start, hit)| {
        let before = module.text(TextRange::new(module.source.line_start(hit.start()), hit.start()));
        let before = before.trim_start().trim_start_matches(['"', '\'']).trim_end_matches(['*', '\\']);
        let after = module.text(TextRange::new(hit.end(), module.source.line_end(hit.end())));
        let tag = before.strip_prefix([':', '@']).and_then(|it| it.split(' ').next());
        let is_field =
            matches!(tag, Some("param" | "parameter" | "arg" | "argument" | "key" | "keyword" | "type"))
                && !before[1..].contains(':')
                && after.starts_with(':');
        let headings = module.text(TextRange::new(start, hit.start())).lines().rev().map(str::trim);
        let heading = headings
            .filter(|it| !it.contains(' ') || it.starts_with("Keyword A"))
            .find(|it| it.starts_with(char::is_uppercase));
        let is_listed = before.is_empty()
            && [":", " (", " :"].iter().any(|it| after.starts_with(it))
            && heading.is_some_and(|it| ["Arg", "Param", "Keyword"].iter().any(|word| it.starts_with(word)));
        is_field || is_listed
    });
    entries.map(|(_, hit)| hit).collect()
}

fn add_documentation<'p>(function: Function<'p>, name: &str, found: &mut References<'p>) {
    let module = function.module;
    documented_parameter(function, name)
        .into_iter()
        .for_each(|it| found.add(module, it, Form::Documentation, Grade::Resolved));
    let marks = pytest::parametrized(module, &function.node.decorator_list, name);
    marks.into_iter().for_each(|it| found.add(module, it, Form::String, Grade::Resolved));
}

/// The keyword in each call of the one variable that holds the lambda whose parameter is at `parameter`.
fn add_calls_of_lambda<'p>(module: &'p Module, parameter: TextRange, found: &mut References<'p>) {
    let path = module.tree().path_to(parameter);
    let holder = path.iter().rposition(|it| it.is_expr_lambda()).and_then(|lambda| match path[..lambda] {
        [.., AnyNodeRef::StmtAssign(it)] => Variable::at(module, it.targets.first()?.as_name_expr()?),
        _ => None,
    });
    let uses = holder.filter(|it| it.bindings().count() == 1).into_iter().flat_map(Variable::occurrences);
    let keywords =
        uses.filter_map(|it| call_at(module, it.range)?.arguments.find_keyword(module.text(parameter)));
    for name in keywords.filter_map(|it| it.arg.as_ref()) {
        found.add(module, name, Form::Keyword, Grade::Resolved);
    }
}

impl<'p> Search<'_, 'p> {
    /// Adds the keyword in each call of `function`, which has the parameter or passes it on.
    fn follow(
        &mut self,
        function: Function<'p>,
        so_far: &Grade,
        found: &mut References<'p>,
    ) -> Result<(), Refusal> {
        if self.takers.contains(&function) {
            return Ok(());
        }
        let is_first = self.takers.is_empty();
        let all = calls(self.types, function)?;
        self.takers.extend(&all.definitions);
        // Python passes the arguments of other special methods by position.
        let is_implicit =
            |it: &&Reference<'p>| it.range == function.node.name.range && function.name() != "__call__";
        self.escapes.extend(all.escapes.iter().filter(|it| !is_implicit(it)).map(|it| it.module));
        let is_passed = all.calls.iter().any(|it| it.node.arguments.find_keyword(self.name).is_some());
        for &definition in &all.definitions {
            let parameter =
                definition.scope().and_then(|it| definition.module.scopes.bound_in(it, self.name));
            match parameter.filter(|_| definition.has_keyword(self.name)) {
                // An override that names the keyword itself shares it.
                Some(id) if is_first || is_passed => {
                    locals::find(Variable { module: definition.module, id }, found);
                    add_documentation(definition, self.name, found);
                }
                Some(_) => {}
                None => self.add_keys_of_kwargs(definition, found),
            }
            self.add_decorators(definition, is_passed, found);
        }
        for call in &all.calls {
            self.add_call(function, call, so_far, found)?;
        }
        Ok(())
    }

    fn add_call(
        &mut self,
        callee: Function<'p>,
        call: &Call<'p>,
        so_far: &Grade,
        found: &mut References<'p>,
    ) -> Result<(), Refusal> {
        let (module, arguments) = (call.module, &call.node.arguments);
        let grade = call.grade.clone().max(so_far.clone());
        if let Some(keyword) = arguments.find_keyword(self.name).and_then(|it| it.arg.as_ref()) {
            found.add(module, keyword, Form::Keyword, grade);
            return Ok(());
        } else if callee.argument_for(self.name, arguments, call.bound).is_some() {
            return Ok(());
        }
        for unpacked in arguments.keywords.iter().filter(|it| it.arg.is_none()) {
            match forwarder(module, &unpacked.value) {
                Some(outer) if outer.has_keyword(self.name) => self.add_keys_of_kwargs(outer, found),
                Some(outer) => {
                    let mut uses =
                        Variable::at(module, &unpacked.value).into_iter().flat_map(Variable::occurrences);
                    let is_shared = uses.any(|it| {
                        it.range != unpacked.value.range() && self.goes_elsewhere(module, it.range)
                    });
                    let reason = format!("`{}` passes its keywords to other functions too", outer.name());
                    self.follow(
                        outer,
                        &if is_shared { Grade::Uncertain(reason) } else { grade.clone() },
                        found,
                    )?;
                }
                None => self.add_dictionary(module, &unpacked.value, &grade, found),
            }
        }
        Ok(())
    }

    /// Whether the `kwargs` at `read` is unpacked into a call of something that does not take our keyword.
    fn goes_elsewhere(&self, module: &'p Module, read: TextRange) -> bool {
        match module.tree().path_to(read)[..] {
            [.., AnyNodeRef::ExprCall(call), _, AnyNodeRef::Keyword(it), _] if it.arg.is_none() => self
                .callees(&self.types.of(module, &call.func))
                .iter()
                .any(|it| it.is_none_or(|it| !self.takers.contains(&it) && it.has_keyword(self.name))),
            _ => false,
        }
    }

    /// `**options`: its keys follow if the dictionary is written out nearby and used for nothing else.
    fn add_dictionary(
        &self,
        module: &'p Module,
        unpacked: &'p Expr,
        grade: &Grade,
        found: &mut References<'p>,
    ) {
        let keys = literals::keys(self.types, module, unpacked);
        let is_built =
            |key: &Literal<'p>| key.pattern != self.name && computed::fits(&key.pattern, self.name);
        let Some(keys) = keys.filter(|keys| !keys.iter().any(is_built)) else {
            let reason = format!("these keywords may include `{}`", self.name);
            return found.doubt(module, unpacked, Form::Indirect, reason);
        };
        for key in keys.iter().filter(|key| key.pattern == self.name) {
            let grade = match serves_only(module, unpacked, key) {
                true => grade.clone(),
                false => {
                    Grade::Uncertain(format!("this key may reach the call at {}", module.place(unpacked)))
                }
            };
            found.add(key.module, key.range, Form::String, grade);
        }
    }

    /// `kwargs["name"]`, `kwargs.setdefault("name", ...)` and `kwargs.update(...)` in a function that passes it on.
    fn add_keys_of_kwargs(&self, function: Function<'p>, found: &mut References<'p>) {
        let module = function.module;
        let Some(kwargs) =
            function.node.parameters.kwarg.as_ref().and_then(|it| Variable::at(module, &it.name))
        else {
            return;
        };
        for read in kwargs.occurrences() {
            if let [.., AnyNodeRef::ExprCall(call), AnyNodeRef::ExprAttribute(method), _] =
                module.tree().path_to(read.range)[..]
                && let ("update", [more]) = (method.attr.as_str(), &*call.arguments.args)
            {
                self.add_dictionary(module, more, &Grade::Resolved, found);
            }
        }
        let is_kwargs = |it: &Expr| it.is_name_expr() && Variable::at(module, it) == Some(kwargs);
        for (word, mention) in
            mentions(module, self.name).filter(|(word, _)| function.node.range.contains_range(*word))
        {
            match mention {
                Mention::Quoted(Quoted::KeyInto(container)) if is_kwargs(container) => {
                    found.add(module, word, Form::String, Grade::Resolved)
                }
                Mention::Keyword(call)
                    if call.func.as_attribute_expr().is_some_and(|it| is_kwargs(&it.value)) =>
                {
                    found.add(module, word, Form::Keyword, Grade::Resolved);
                }
                Mention::Quoted(Quoted::KeyInto(_) | Quoted::KeyOf(_) | Quoted::Alone) => {
                    found.doubt(
                        module,
                        word,
                        Form::String,
                        format!("this may be a key of `{}`", kwargs.name()),
                    );
                }
                _ => {}
            }
        }
    }

    /// A decorator may call the function by keyword, or know its parameters by name.
    fn add_decorators(&mut self, function: Function<'p>, is_passed: bool, found: &mut References<'p>) {
        let module = function.module;
        for decorator in
            function.node.decorator_list.iter().filter(|it| !self.types.is_transparent(module, it))
        {
            self.escapes.push(module);
            self.is_decorated = true;
            let decorating = self.types.of(module, nodes::decorator_callee(decorator));
            let library = self.types.program.library_name(module, nodes::decorator_callee(decorator));
            let knows_name = |value: &Value<'p>| match value {
                Value::Function(it, _) => {
                    let text = it.module.text(it.node);
                    let is_named = mentions(it.module, self.name).any(|(word, mention)| {
                        it.node.range.contains_range(word)
                            && match mention {
                                // The wrapper takes the keyword in the function's place.
                                Mention::Name(it) => is_passed && it.role == Role::Bind(Binder::Parameter),
                                Mention::Keyword(_) => true,
                                Mention::Quoted(it) => !matches!(it, Quoted::Prose | Quoted::Example { .. }),
                                _ => false,
                            }
                    });
                    is_named
                        || [
                            "signature",
                            "co_varnames",
                            "argspec",
                            "getcallargs",
                            "__annotations__",
                            "get_type_hints",
                        ]
                        .iter()
                        .any(|it| text.contains(it))
                }
                _ => false,
            };
            let is_framework = library.as_ref().is_some_and(|name| {
                let package = name.split('.').next().unwrap_or(name);
                !crate::python::stdlib::has_module(package) && !matches!(package, "pytest" | "mock")
            }) || decorating.values().contains(&Value::Foreign) && library.is_none();
            let is_given = word_ranges(module.text(decorator), self.name).any(|word| {
                let word = word + decorator.start();
                matches!(Mention::at(module, word), Mention::Quoted(_))
                    && !found.sites.iter().any(|it| it.module == module && it.range == word)
            });
            if function.has_keyword(self.name)
                && (is_framework || is_given || decorating.values().iter().any(knows_name))
            {
                found.doubt(
                    module,
                    decorator,
                    Form::Indirect,
                    format!("this decorator may know the parameter `{}` by its name", self.name),
                );
            }
        }
    }

    /// The keywords in calls that do not name one of the takers, which may reach them all the same.
    fn add_unplaced_keywords(&self, modules: &[&'p Module], found: &mut References<'p>) {
        for &module in modules {
            for (word, mention) in mentions(module, self.name) {
                let grade = match mention {
                    _ if found.sites.iter().any(|it| it.module == module && it.range == word) => None,
                    Mention::Keyword(call) => self.grade_keyword(module, call),
                    Mention::Quoted(Quoted::KeyOf(dictionary))
                        if self.escapes.contains(&module) && !is_only_compared(module, dictionary) =>
                    {
                        Some(Grade::Uncertain(
                            "the function escapes in this file, and may be called with this key".to_owned(),
                        ))
                    }
                    Mention::Damaged => Some(Grade::Uncertain(IN_DAMAGE.to_owned())),
                    _ => None,
                };
                grade.into_iter().for_each(|grade| found.add(module, word, Form::Keyword, grade));
            }
        }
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
        let is_possible = is_handed_over && !(is_own_keyword && !callees.is_empty())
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
            |text: &str, hit: TextRange| text[hit.end().to_usize()..].trim_start().starts_with(['=', ':']);
        let is_standard = |it: &Value<'p>| matches!(it.class(), Some(Class::Standard(_)));
        self.types.program.library_name(module, &call.func).is_none()
            && !self.types.of(module, &method.value).values().iter().all(is_standard)
            && !self.types.program.files_where(&[&method.attr], is_stored).is_empty()
    }

    /// The functions that run when a value is called; `None` stands for one that is unknown.
    fn callees(&self, callee: &Type<'p>) -> Vec<Option<Function<'p>>> {
        let special = |class, names: &[&str]| {
            let hierarchy = self.types.hierarchy(class);
            let methods =
                names.iter().filter_map(|name| hierarchy.sources().find_map(|it| it.member_variable(name)));
            methods.filter_map(|it| Function::all_of(it).last()).map(Some).collect::<Vec<_>>()
        };
        let each = callee.values().iter().flat_map(|value| match value {
            Value::Function(function, _) => vec![Some(*function)],
            Value::Class(class) => special(*class, &["__init__", "__new__"]),
            Value::Instance(class, _) => special(*class, &["__call__"]),
            Value::Unknown => vec![None],
            _ => Vec::new(),
        });
        each.collect()
    }
}

fn is_only_compared(module: &Module, dictionary: TextRange) -> bool {
    match module.tree().path_to(dictionary)[..] {
        [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), _] => {
            nodes::last_name(&call.func).is_some_and(|it| it.starts_with("assert") && it.ends_with("Equal"))
        }
        [.., outer, _] => outer.is_expr_compare(),
        _ => false,
    }
}

/// Whether `key` stands right in `dictionary`, or in the one value of a variable that only that reads.
fn serves_only(module: &Module, dictionary: &Expr, key: &Literal<'_>) -> bool {
    let holder = dictionary.as_name_expr().and_then(|it| Variable::at(module, it));
    let written = match holder.map(|it| it.occurrences().collect::<Vec<_>>()).as_deref() {
        None => dictionary.range(),
        Some([binding, _]) => {
            module.tree().path_to(binding.range).iter().rev().nth(1).map_or(binding.range, Ranged::range)
        }
        Some(_) => return false,
    };
    key.module == module && written.contains_range(key.range)
}

/// The function whose own `**kwargs` is `value`.
fn forwarder<'p>(module: &'p Module, value: &Expr) -> Option<Function<'p>> {
    let mut bindings = Variable::at(module, value.as_name_expr()?)?.bindings();
    let binding = bindings.next().filter(|_| bindings.next().is_none())?;
    Function::around(module, binding.range)
        .filter(|it| it.node.parameters.kwarg.as_ref().is_some_and(|it| it.name.range == binding.range))
}
