//! Splitting in Python: the new class is a mixin, first among the bases, so it comes right after the old
//! class in the order of lookup.

mod hazards;
mod header;
mod respell;

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};

use crate::analysis::language::Language;
use crate::atoms::Offer;
use crate::atoms::python::{Context, Cursor, require_intact};
use crate::plan::SplitClass;
use crate::python::class_observers::MovedMembers;
use crate::python::references::Subject;
use crate::python::scopes::Role;
use crate::python::syntax::{layout, names};
use crate::python::types::{SourceClass, Types};
use crate::python::{Module, Program};
use crate::report::{Code, Refusal, Remedy};
use crate::text::{Change, Ranged, Snippet, TextRange, unused_name};

type Replacement = (TextRange, Snippet);

struct Split<'a, 'p> {
    types: &'a Types<'p>,
    module: &'p Module,
    class: SourceClass<'p>,
    /// In source order; overloads and accessors are here one by one.
    moved: Vec<&'p ast::StmtFunctionDef>,
    /// The constants that their defaults and decorators need.
    constants: Vec<(&'p str, TextRange)>,
    new_name: &'a str,
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &SplitClass) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    Program::require_usable_name(&step.new_class_name)?;
    let subject = &cx.subject(module, &step.class_name, step.line, step.column)?;
    let near = cx.pointed_at(module, step.line, step.column)?;
    let class = class_of(subject, near, &step.class_name)?;
    require_intact(class.module, class.node.range)?;
    let moved = methods_named(class, &step.methods_to_move)?;
    let constants = constants_needed(&cx.types, class, &moved);
    let split = Split {
        types: &cx.types,
        module: class.module,
        class,
        moved,
        constants,
        new_name: &step.new_class_name,
    };
    split.check()?;
    let names = split
        .moved
        .iter()
        .map(|method| method.name.as_str())
        .chain(split.constants.iter().map(|&(name, _)| name));
    MovedMembers { types: &cx.types, class, methods: &split.moved, names: names.collect() }
        .require_unobserved()?;
    split.write(&mut cx.draft.change)?;
    cx.draft.rebindings.extend(split.rebindings());
    cx.draft.warnings.extend(split.warnings());
    Ok(())
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    proposal(cursor).map(super::offer).into_iter().collect()
}

/// For a cursor on the name of a method, or a selection of whole methods.
fn proposal(cursor: &Cursor<'_>) -> Option<SplitClass> {
    let (module, range) = (cursor.module, cursor.range);
    let path =
        module.tree().path_to(module.scopes.occurrences_in(range).first().map_or(range, Ranged::range));
    let is_chosen = |it: &&ast::StmtFunctionDef| {
        it.name.range.contains_range(range) || range.contains_range(it.name.range) && range.end() >= it.end()
    };
    path.iter().filter_map(|node| node.as_stmt_class_def()).find_map(|class| {
        let methods = class.body.iter().filter_map(Stmt::as_function_def_stmt).filter(is_chosen);
        let mut methods_to_move: Vec<_> = methods.map(|it| it.name.to_string()).collect();
        methods_to_move.dedup();
        let (line, column) = cursor.line_and_column(class.name.start());
        (!methods_to_move.is_empty() && range.start() > class.name.end()).then(|| SplitClass {
            target_file: cursor.file(),
            class_name: class.name.to_string(),
            methods_to_move,
            new_class_name: unused_name(&format!("{}Mixin", class.name), module.source.text()),
            line: Some(line),
            column: Some(column),
        })
    })
}

impl Split<'_, '_> {
    fn write(&self, change: &mut Change) -> Result<(), Refusal> {
        let (module, source) = (self.module, &self.module.source);
        let (travelling, staying): (Vec<_>, Vec<_>) =
            self.respellings()?.into_iter().partition(|(range, _)| self.moves(range));
        let margin = source.indentation(self.class.node.start());
        let indent = self.moved.first().map_or("", |first| source.indentation(first.start()));
        let copies = self.moved.iter().map(|method| {
            let extent = layout::with_comments(module, method.range);
            let own = travelling.iter().filter(|(range, _)| extent.contains_range(*range));
            module.copy_with(extent, own.cloned().collect())
        });
        let slots = self.needs_slots().then(|| Snippet::from("__slots__ = ()"));
        let constants = self
            .constants
            .iter()
            .map(|it| module.copy(TextRange::new(it.1.start(), source.line_end(it.1.end()))));
        let constants = Some(Snippet::join(constants, &format!("\n{indent}"))).filter(|it| !it.is_empty());
        let body = Snippet::join(slots.into_iter().chain(constants).chain(copies), &format!("\n\n{indent}"));
        let definition = self.new_header()?.then(format!("\n{indent}")).then(body).reindented(margin, "");
        layout::insert_definition_before(change, module, self.class.node.range, definition);
        let (aliased, gone): (Vec<_>, Vec<_>) =
            self.moved.iter().copied().partition(|it| self.needs_alias(it));
        let gone: Vec<_> =
            gone.iter().map(|it| it.range).chain(self.constants.iter().map(|it| it.1)).collect();
        layout::remove_statements(change, module, &gone);
        for method in aliased {
            let alias = format!("{0} = {1}.{0}", method.name, self.new_name);
            change.replace(source, layout::with_comments(module, method.range), alias);
        }
        for (range, text) in staying.into_iter().chain([self.inheritance()]) {
            change.replace(source, range, text);
        }
        Ok(())
    }

    fn warnings(&self) -> Vec<String> {
        let (mut warnings, name) = (Vec::new(), self.class.name());
        if let Some((module, base)) = self.types.hierarchy(self.class).hidden_base {
            warnings.push(format!(
                "`{}` cannot be read; check that it finds methods that `{name}` inherits",
                module.text(base)
            ));
        }
        if let Some(twin) = self.types.program.twin(self.module) {
            warnings.push(format!("{} still shows `{name}` in one piece", twin.path()));
        }
        warnings
    }

    fn moves(&self, code: impl Ranged) -> bool {
        self.moved.iter().any(|method| method.range.contains_range(code.range()))
    }

    fn moves_member(&self, name: &str) -> bool {
        self.moved.iter().any(|method| method.name.as_str() == name)
            || self.constants.iter().any(|it| it.0 == name)
    }

    fn refusal(&self, code: Code, at: impl Ranged, message: impl Into<String>) -> Refusal {
        Refusal::new(code, message).at(self.module.place(at))
    }
}

fn class_of<'p>(
    subject: &Subject<'p>,
    near: Option<TextRange>,
    name: &str,
) -> Result<SourceClass<'p>, Refusal> {
    let not_a_class =
        || Refusal::new(Code::NotApplicable, format!("`{name}` is not a class that this project defines"));
    let variable =
        subject.variable().filter(|it| it.module.path().is_in_project()).ok_or_else(not_a_class)?;
    let module = variable.module;
    let mut classes: Vec<_> = variable
        .bindings()
        .filter_map(|binding| match module.tree().path_to(binding.range).pop()? {
            AnyNodeRef::StmtClassDef(node) => SourceClass::of_node(module, node),
            _ => None,
        })
        .collect();
    if let Some(near) = near.filter(|_| classes.len() > 1) {
        classes.retain(|it| it.node.range.intersect(near).is_some());
    }
    match classes[..] {
        [] => Err(variable.bindings().take(1).fold(not_a_class(), |it, at| it.at(module.place(at)))),
        [class] => Ok(class),
        _ => {
            let refusal = Refusal::new(
                Code::AmbiguousSymbol,
                format!("several classes are called `{name}`; {}", Remedy::PICK_ONE),
            );
            Err(classes.iter().fold(refusal, |it, class| it.at(module.place(&class.node.name))))
        }
    }
}

fn methods_named<'p>(
    class: SourceClass<'p>,
    wanted: &[String],
) -> Result<Vec<&'p ast::StmtFunctionDef>, Refusal> {
    let module = class.module;
    let methods = class.node.body.iter().filter_map(Stmt::as_function_def_stmt);
    for name in wanted {
        let Some(variable) = class.member_variable(&names::mangled(name, Some(class.name()))) else {
            let known: Vec<_> = methods.map(|it| format!("`{}`", it.name)).collect();
            let message =
                format!("`{}` defines no method `{name}`; it has {}", class.name(), known.join(", "));
            return Err(Refusal::new(Code::SymbolNotFound, message).at(module.place(&class.node.name)));
        };
        let mut changes = variable.occurrences().filter(|it| it.role.binds() || it.role == Role::Delete);
        if let Some(other) = changes.find(|it| !methods.clone().any(|method| method.name.range == it.range)) {
            let message = format!(
                "the class body sets `{name}` here, which would hide the moved method; only what plain `def` statements define can move"
            );
            return Err(Refusal::new(Code::NotApplicable, message).at(module.place(other)));
        }
    }
    Ok(methods.filter(|it| wanted.iter().any(|name| name == it.name.as_str())).collect())
}

/// Only literals, and only in a class that gives its attributes no other meaning.
fn constants_needed<'p>(
    types: &Types<'p>,
    class: SourceClass<'p>,
    moved: &[&ast::StmtFunctionDef],
) -> Vec<(&'p str, TextRange)> {
    let constant = |statement: &'p Stmt| {
        let assignment = statement.as_assign_stmt()?;
        let [Expr::Name(name)] = &assignment.targets[..] else { return None };
        let variable = class.member_variable(&name.id)?;
        let is_movable = !name.id.starts_with("__")
            && variable.bindings().count() == 1
            && class.module.scopes.occurrences_in(assignment.value.range()).is_empty()
            && layout::has_own_lines(&class.module.source, assignment.range);
        let is_needed =
            variable.occurrences().any(|it| moved.iter().any(|method| method.range.contains_range(it.range)));
        (is_movable && is_needed).then_some((name.id.as_str(), assignment.range))
    };
    let is_plain =
        !types.hierarchy(class).is_enum() && !types.hooks(class).iter().any(|it| it.lists_members());
    class.node.body.iter().filter(|_| is_plain).filter_map(constant).collect()
}
