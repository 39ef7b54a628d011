//! References to a parameter from outside its function: keywords, `**kwargs`, overrides and documentation.

mod class_keywords;
mod documentation;
mod hidden_callers;
mod templates;
mod unplaced;

pub(crate) use documentation::documented_parameter;
pub(crate) use hidden_callers::is_introspective;
use ruff_python_ast::{AnyNodeRef, Expr};

use super::calls::{Call, calls};
use super::literals::{self, Literal};
use super::mention::{Mention, call_at, mentions};
use super::strings::Quoted;
use super::{Form, Reference, References, locals};
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Role, ScopeKind};
use crate::python::types::{Function, Type, Types, Value};
use crate::report::{Grade, Refusal};
use crate::text::{Ranged, TextRange};

struct Search<'t, 'p> {
    types: &'t Types<'p>,
    name: &'p str,
    /// The functions that take the keyword: those with the parameter, then those that pass it on.
    takers: Vec<Function<'p>>,
    /// Where one of them can be called in a way that cannot be seen.
    escapes: Vec<Reference<'p>>,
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
    documentation::add(function, name, found);
    if !function.has_keyword(name) || function.receiver().is_some_and(|it| it.name.range == binding.range) {
        return Ok(());
    }
    search.follow(function, &Grade::Resolved, found)?;
    search.add_kept_keywords(found);
    if !search.escapes.is_empty() {
        let modules = types.program.modules_mentioning(&[name])?;
        search.add_unplaced_keywords(&modules, found);
        search.add_calls_in_templates(&modules, found);
        search.add_unplaced_dictionaries(found);
    }
    Ok(())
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
        let open = all
            .escapes
            .iter()
            .filter(|escape| !(is_implicit(escape) || is_first && self.is_described_handover(escape)));
        let open: Vec<_> = open.cloned().collect();
        self.escapes.extend(open);
        let is_passed = all.calls.iter().any(|it| it.node.arguments.find_keyword(self.name).is_some());
        for &definition in &all.definitions {
            let parameter =
                definition.scope().and_then(|it| definition.module.scopes.bound_in(it, self.name));
            match parameter.filter(|_| definition.has_keyword(self.name)) {
                // An override that names the keyword itself shares it.
                Some(id) if is_first || is_passed => {
                    locals::find(Variable { module: definition.module, id }, found);
                    documentation::add(definition, self.name, found);
                }
                Some(_) => {}
                None => self.add_keys_of_kwargs(definition, found),
            }
            self.add_decorators(definition, is_passed, found);
        }
        if is_first {
            documentation::add_examples(&all.examples, self.name, found);
            self.add_library_callers(function, &all, found);
        }
        self.add_class_keywords(function, found)?;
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
            |key: &Literal<'p>| key.pattern != self.name && crate::text::fits(&key.pattern, self.name);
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
