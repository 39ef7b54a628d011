//! Takes a `def` or another member to another scope or file: its names, its parameters, and its place in a class.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};

use super::lists;
use super::lists::{Entry, List};
use super::patches::Patches;
use super::transplant::Transplant;
use crate::analysis::language::{Language, require_intact};
use crate::python::imports::{Importer, Placement, load_order};
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{Role, ScopeId, Setting};
use crate::python::syntax::{layout, names, nodes};
use crate::python::types::{Function, SourceClass, Types, Value};
use crate::python::{Module, Program};
use crate::report::{Code, Refusal};
use crate::text::{Change, Ranged, Snippet, TextRange};

impl<'p> Transplant<'p> {
    /// Edits the definition at `range` so that it means the same at the destination, where it is evaluated no later
    /// than the statement around `at` ends. The variables that are `spared` go along.
    pub(crate) fn definition(
        self,
        patches: &mut Patches<'p>,
        importer: &mut Importer<'p>,
        range: TextRange,
        spared: impl Fn(Variable<'p>) -> bool,
    ) -> Result<(), Refusal> {
        let Self { home, module, at } = self;
        self.require_same_mangling(range)?;
        let (all, mut unready) = (home.scopes.occurrences_in(range), Vec::new());
        for name in all {
            let variable = Variable { module: home, id: name.symbol };
            let is_inner = variable.scope() != ScopeId::MODULE
                && range.contains_range(home.scopes.scope(variable.scope()).range);
            if is_inner || spared(variable) {
                continue;
            } else if home != module
                && variable.scope() == ScopeId::MODULE
                && (name.role != Role::Read
                    || names::is_dunder(variable.name())
                    || variable.is_rebound_by_function())
            {
                return Err(super::refusal(
                    Code::NameCapture,
                    home,
                    name,
                    "belongs to its module, which the code would leave; keep the code in this file",
                ));
            }
            let is_for_types = all
                .iter()
                .filter(|other| other.symbol == name.symbol)
                .all(|other| other.setting != Setting::Code);
            let is_own = variable.bindings().any(|binding| home.scopes.import_of(binding).is_none());
            let is_deferred =
                is_for_types && home != module && (is_own || load_order::is_for_types(variable));
            let edit = match is_deferred {
                true => Some((
                    name.range,
                    importer.spell_placed(variable, module, at, Placement::TypesOnly)?.into(),
                )),
                false => self.name(importer, name)?,
            };
            let spelled =
                edit.as_ref().map_or_else(|| variable.name().to_owned(), |(_, code)| code.to_string());
            if name.setting == Setting::Annotation
                && (is_deferred
                    || !self.is_ready(&spelled)
                    || load_order::annotation_needing_deferral(importer.program(), home, name.range)
                        .is_some())
            {
                unready.extend(annotation_around(home, name.range));
            }
            edit.into_iter().for_each(|(range, code)| patches.text(home, range, code));
        }
        unready.dedup();
        for annotation in unready.into_iter().filter(|_| !load_order::defers_annotations(module)) {
            patches.text(home, annotation, quoted(module, &patches.code(home, annotation).to_string()));
        }
        Ok(())
    }

    /// Whether the destination's module has bound the name, if it is one of its own, before the statement around `at`.
    fn is_ready(self, spelled: &str) -> bool {
        let (scopes, limit) = (&self.module.scopes, top_statement(self.module, self.at).start());
        scopes.bound_in(ScopeId::MODULE, spelled.split('.').next().unwrap_or(spelled)).is_none_or(|id| {
            let variable = Variable { module: self.module, id };
            !load_order::is_for_types(variable) && variable.bindings().any(|binding| binding.start() < limit)
        })
    }
}

/// The whole annotation that holds `range`.
pub(crate) fn annotation_around(module: &Module, range: TextRange) -> Option<TextRange> {
    module.tree().path_to(range).into_iter().rev().find_map(|node| {
        let annotation = match node {
            AnyNodeRef::Parameter(parameter) => parameter.annotation(),
            AnyNodeRef::StmtFunctionDef(function) => function.returns.as_deref(),
            AnyNodeRef::StmtAnnAssign(statement) => Some(&*statement.annotation),
            _ => None,
        };
        annotation.map(Ranged::range).filter(|whole| whole.contains_range(range))
    })
}

/// A type as a string.
pub(crate) fn quoted(module: &Module, text: &str) -> String {
    let usual = layout::usual_quote(module);
    let quote = [usual, '"', '\'']
        .into_iter()
        .find(|quote| !text.contains(*quote))
        .map_or("'''".to_owned(), String::from);
    let text = if text.contains('\n') {
        text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
    } else {
        text.to_owned()
    };
    format!("{quote}{text}{quote}")
}

/// The statement of the module that holds `range`, or its first overload: nothing may come between those.
pub(crate) fn top_statement(module: &Module, range: TextRange) -> TextRange {
    let body = module.tree().body();
    let Some(index) = body.iter().position(|statement| statement.range().contains_range(range)) else {
        return range;
    };
    let name = body[index].as_function_def_stmt().map(|function| function.name.as_str());
    let is_overload = |other: &&Stmt| {
        other
            .as_function_def_stmt()
            .is_some_and(|function| Some(function.name.as_str()) == name && nodes::is_overload(function))
    };
    body[..index].iter().rev().take_while(is_overload).last().unwrap_or(&body[index]).range()
}

pub(crate) fn is_annotated(function: &ast::StmtFunctionDef) -> bool {
    function.returns.is_some() || function.parameters.iter().any(|parameter| parameter.annotation().is_some())
}

/// Refuses a name that a new top-level definition of `module` cannot have.
pub(crate) fn require_free_global(module: &Module, name: &str) -> Result<(), Refusal> {
    Program::require_usable_name(name)?;
    let scopes = &module.scopes;
    let used = scopes
        .symbol_in(ScopeId::MODULE, name)
        .and_then(|id| scopes.bindings(id).chain(scopes.occurrences_of(id)).next());
    used.map_or(Ok(()), |used| {
        Err(super::refusal(Code::NameCollision, module, used, "is already in use here; choose another name"))
    })
}

/// Puts `new` in front of the parameters of `function`, and drops the one whose name is at `gone`.
pub(crate) fn lead_parameters<'p>(
    patches: &mut Patches<'p>,
    function: Function<'p>,
    mut new: Vec<String>,
    gone: Option<TextRange>,
) {
    let (module, parameters) = (function.module, &*function.node.parameters);
    let items = lists::parameter_items(module, parameters);
    // A call may pass a keyword of the same name for `**kwargs`.
    if parameters.kwarg.is_some()
        && parameters.posonlyargs.is_empty()
        && new.iter().any(|name| name != "self")
    {
        new.push("/".to_owned());
    }
    let dropped = items.iter().position(|item| gone.is_some_and(|name| item.contains_range(name)));
    let mut entries: Vec<_> = new.into_iter().map(|text| Entry { item: None, code: text.into() }).collect();
    entries.iter_mut().take(1).for_each(|first| first.item = dropped);
    for (index, &item) in items.iter().enumerate().filter(|(index, _)| Some(*index) != dropped) {
        let is_idle = module.text(item) == "/" && parameters.posonlyargs.len() == 1 && dropped == Some(0)
            || module.text(item) == "*"
                && index + 2 == items.len() - usize::from(parameters.kwarg.is_some())
                && dropped == Some(index + 1);
        entries.extend((!is_idle).then(|| Entry { item: Some(index), code: patches.code(module, item) }));
    }
    let list = List::new(module, parameters.range, items);
    patches.text(module, list.inside(), list.rewritten(entries));
}

/// The edited statement at `range` with its comments, at the left margin and in the indentation of `destination`.
pub(crate) fn take<'p>(
    patches: &mut Patches<'p>,
    module: &'p Module,
    range: TextRange,
    destination: &Module,
) -> Snippet {
    let extent = layout::with_comments(module, range);
    patches.take(module, extent);
    super::unindented(module, range, patches.code(module, extent))
        .with_indent_unit(layout::indent_unit(module), layout::indent_unit(destination))
}

/// Adds members, which are at the left margin: `fields` before the first method, and `methods` at the end.
pub(crate) fn add_members(
    change: &mut Change,
    class: SourceClass<'_>,
    fields: Vec<Snippet>,
    methods: Vec<Snippet>,
) {
    let (module, source, body) = (class.module, &class.module.source, &class.node.body[..]);
    let margin = layout::spread_block(change, module, body, TextRange::default());
    let indented = |code: Snippet| code.reindented("", &margin);
    let [fields, methods] = [(fields, "\n"), (methods, "\n\n")]
        .map(|(all, gap)| (!all.is_empty()).then(|| Snippet::join(all, gap)));
    let is_filler = |statement: &Stmt| {
        statement.is_pass_stmt()
            || statement.as_expr_stmt().is_some_and(|it| it.value.is_ellipsis_literal_expr())
    };
    let after = |statement: &Stmt| source.line_end(layout::with_comments(module, statement.range()).end());
    let Some(last) = body.last() else { return };
    if is_filler(last) && !body.iter().any(Stmt::is_function_def_stmt) {
        return change.replace(
            source,
            last.range(),
            indented(Snippet::join(fields.into_iter().chain(methods), "\n\n")),
        );
    }
    if let Some(fields) = fields {
        match body
            .iter()
            .take_while(|statement| !statement.is_function_def_stmt() && !statement.is_class_def_stmt())
            .last()
        {
            Some(field) => change.insert(
                source,
                after(field),
                indented(Snippet::from(if field.is_expr_stmt() { "\n\n" } else { "\n" }).then(fields)),
            ),
            None => change.insert(
                source,
                layout::with_comments(module, body[0].range()).start(),
                indented(fields).then(format!("\n\n{margin}")),
            ),
        }
    }
    if let Some(methods) = methods {
        change.insert(source, after(last), indented(Snippet::from("\n\n").then(methods)));
    }
}

/// The call of which the expression at `range` is the callee.
pub(crate) fn call_of(module: &Module, range: TextRange) -> Option<&ast::ExprCall> {
    match module.tree().path_to_expression(range)[..] {
        [.., AnyNodeRef::ExprCall(call), _] if call.func.range() == range => Some(call),
        _ => None,
    }
}

/// Whether all that the expression may be is an instance of `class`.
pub(crate) fn is_instance<'p>(
    types: &Types<'p>,
    module: &'p Module,
    value: &'p Expr,
    class: SourceClass<'p>,
) -> bool {
    let found = types.of(module, value);
    let fits =
        |value: &Value<'p>| matches!(value, Value::Instance(own, _) if types.hierarchy(*own).includes(class));
    found.is_known() && !found.values().is_empty() && found.values().iter().all(fits)
}

/// The class that `name` means in `module`, or else the only one of that name in the project.
pub(crate) fn class_named<'p>(
    program: &'p Program,
    module: &'p Module,
    name: &str,
    searches: bool,
) -> Result<Option<SourceClass<'p>>, Refusal> {
    let in_module = |module: &'p Module| {
        let Meaning::Variable(variable) =
            program.meaning(Variable { module, id: module.scopes.bound_in(ScopeId::MODULE, name)? })
        else {
            return None;
        };
        let node =
            variable.module.tree().path_to(variable.bindings().next()?.range).pop()?.stmt_class_def()?;
        SourceClass::of_node(variable.module, node).filter(|_| variable.bindings().count() == 1)
    };
    let mut found: Vec<_> = in_module(module).into_iter().collect();
    if found.is_empty() && searches {
        let definers = program
            .modules_where(&[name], |text, hit| text[..hit.start().to_usize()].trim_end().ends_with("class"));
        found.extend(definers.into_iter().filter(|module| !module.is_stub()).filter_map(in_module));
    }
    match found[..] {
        [] => Ok(None),
        [class] if class.module.path().is_in_project() => {
            require_intact(class.module, class.node.range).map(|()| Some(class))
        }
        [_] => Err(Refusal::new(Code::LibrarySymbol, format!("`{name}` belongs to a library"))),
        _ => {
            let refusal = Refusal::new(
                Code::AmbiguousSymbol,
                format!("several classes are called `{name}`; name the file of one"),
            );
            Err(found.iter().fold(refusal, |refusal, class| refusal.at(class.module.place(&class.node.name))))
        }
    }
}
