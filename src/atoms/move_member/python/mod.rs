//! Along the hierarchy a member moves as it is, if each class that had it still finds the same definitions in the same order.

mod lookup;

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};

use super::Link;
use crate::analysis::Rebinding;
use crate::atoms::Offer;
use crate::atoms::python::{Context, Cursor, require_intact};
use crate::plan::MoveMember;
use crate::python::imports::Importer;
use crate::python::modules::Variable;
use crate::python::references::{Reference, Subject};
use crate::python::scopes::{Binder, Occurrence, Role};
use crate::python::syntax::{layout, names, nodes, precedence};
use crate::python::types::{Function, SourceClass, Types, Value};
use crate::python::{likeness, references};
use crate::report::{Code, Grade, Refusal};
use crate::rewrite::python::patches::Patches;
use crate::rewrite::python::transplant::Transplant;
use crate::rewrite::python::{definitions, refusal, transplant};
use crate::text::{Ranged, TextRange, unused_name};

struct Member<'p> {
    name: &'p str,
    variable: Variable<'p>,
    /// Several for accessors and overloads.
    statements: Vec<&'p Stmt>,
}

struct Move<'p> {
    source: SourceClass<'p>,
    target: SourceClass<'p>,
    members: Vec<Member<'p>>,
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &MoveMember) -> Result<(), Refusal> {
    let home = cx.module(&step.target_file)?;
    let near = step.to_file.as_ref().map_or(Ok(home), |file| cx.module(file))?;
    let target = definitions::class_named(cx.program, near, &step.to_class, step.to_file.is_none())?
        .ok_or_else(|| super::no_class(step))?;
    let (mut source, mut members) = (None, Vec::new());
    for name in &step.member_names {
        let subject = cx.subject(home, name, None, None)?;
        let found = match &subject {
            Subject::Member { class, name }
                if source.is_none_or(|other| other == *class) && *class != target =>
            {
                Member::of(*class, name).map(|member| (*class, member))
            }
            _ => None,
        };
        let (class, member) = found.ok_or_else(|| {
            let message = format!(
                "`{name}` is not plainly defined in the body of the one class that the members leave"
            );
            Refusal::new(Code::NotApplicable, message).at(subject.place(&cx.types))
        })?;
        require_intact(class.module, class.node.range)?;
        source = Some(class);
        members.push(member);
    }
    let Some(source) = source else { return Ok(()) };
    let is_up = cx.types.hierarchy(source).includes(target);
    if !is_up && !cx.types.hierarchy(target).includes(source) {
        for (spelled, member) in step.member_names.iter().zip(&members) {
            let link = link(&cx.types, source, member, target)
                .ok_or_else(|| super::unrelated(step, home.place(member.statements[0])))?;
            super::move_over(
                cx,
                step,
                (spelled, link),
                target.module.path(),
                &[home.source.text(), target.module.source.text()].concat(),
            );
        }
        return Ok(());
    }
    let moving = Move { source, target, members };
    let copies = if is_up { moving.equal_copies(&cx.types) } else { Vec::new() };
    lookup::require_same(cx, &moving, &copies, is_up)?;
    if let Some(name) = moving.lacking(&cx.types) {
        cx.warn(format!("the moved code reads `{name}`, which `{}` does not have", target.name()));
    }
    moving.write(cx, &copies)
}

/// On the name of a method, for each base that the file defines or imports from nearby.
pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let method = Function::around(cursor.module, cursor.range).filter(|method| {
        method.node.name.range.contains_range(cursor.range) && !names::is_dunder(method.name())
    });
    let Some((method, class)) = method.and_then(|method| Some((method, method.owner()?))) else {
        return Vec::new();
    };
    let bases =
        class.node.bases().iter().filter_map(|base| Variable::at(cursor.module, base.as_name_expr()?));
    let own = bases.filter(|base| {
        base.bindings().any(|binding| binding.role == Role::Bind(Binder::Class))
            || base.imports().any(|import| import.level > 0)
    });
    own.map(|base| super::offer(cursor, class.name(), method.name(), base.name())).collect()
}

/// The one parameter, or else the one field, through which the method has an object of `target`.
fn link<'p>(
    types: &Types<'p>,
    class: SourceClass<'p>,
    member: &Member<'p>,
    target: SourceClass<'p>,
) -> Option<Link> {
    let [Stmt::FunctionDef(node)] = member.statements[..] else { return None };
    let module = class.module;
    let Some(receiver) = (Function { module, node }).receiver() else { return Some(Link::None) };
    let is_target = |parameter: &&ast::ParameterWithDefault| {
        parameter.annotation().is_some_and(|written| matches!(types.annotation(module, written).values(), [Value::Instance(own, _)] if own.source() == Some(target)))
    };
    if let [only] = node.parameters.iter_non_variadic_params().filter(is_target).collect::<Vec<_>>()[..] {
        return Some(Link::Parameter(only.name().to_string()));
    }
    let reads = Variable::at(module, &receiver.name)?.occurrences().filter_map(|name| {
        match module.tree().path_to(name.range)[..] {
            [.., AnyNodeRef::ExprAttribute(read), _] => {
                precedence::expression_at(module, read.range).map(|whole| (read, whole))
            }
            _ => None,
        }
    });
    let mut fields: Vec<_> = reads
        .filter(|(_, whole)| definitions::is_instance(types, module, whole, target))
        .map(|(read, _)| read.attr.as_str())
        .collect();
    fields.sort_unstable();
    fields.dedup();
    let [field] = fields[..] else { return None };
    let found = references::find(
        types,
        &Subject::Member { class, name: field.to_owned() },
        references::Reach::SameName,
    )
    .ok()?;
    let is_steady = |site: &Reference<'p>| match site.module.tree().path_to(site.range).pop() {
        Some(AnyNodeRef::ExprAttribute(read)) => {
            read.ctx.is_load()
                || Function::around(site.module, site.range).is_some_and(|setter| setter.name() == "__init__")
        }
        other => !other.is_some_and(|node| node.is_stmt_function_def()) && site.grade == Grade::Resolved,
    };
    let taken: Vec<_> =
        module.scopes.occurrences_in(node.range).iter().map(|name| module.text(name)).collect();
    (found.sites.iter().all(is_steady) && !names::is_class_private(field))
        .then(|| Link::Field(field.to_owned(), unused_name(field.trim_start_matches('_'), &taken.join(" "))))
}

impl<'p> Member<'p> {
    fn of(class: SourceClass<'p>, name: &str) -> Option<Self> {
        let variable = class.member_variable(name)?;
        let holder = |binding: &Occurrence| {
            class.node.body.iter().find(|statement| match statement {
                Stmt::FunctionDef(method) => method.name.range == binding.range,
                Stmt::Assign(field) => matches!(&field.targets[..], [only] if only.range() == binding.range),
                Stmt::AnnAssign(field) => field.target.range() == binding.range,
                _ => false,
            })
        };
        let statements: Vec<_> = variable.bindings().map(holder).collect::<Option<_>>()?;
        (!statements.is_empty()).then_some(Self { name: variable.name(), variable, statements })
    }

    fn is_method(&self) -> bool {
        self.statements.iter().all(|statement| statement.is_function_def_stmt())
    }

    /// Whether it surely is no descriptor that takes an assignment.
    fn is_plain(&self) -> bool {
        self.statements.iter().all(|statement| match statement {
            Stmt::FunctionDef(method) => method.decorator_list.is_empty(),
            other => !nodes::contains(*other, |part| part.is_expr_call()),
        })
    }

    /// Whether two classes could share it, and not notice: it keeps nothing between uses.
    fn is_stateless(&self) -> bool {
        let is_constant = |value: &Expr| {
            !nodes::contains(value, |part| {
                part.is_expr_call()
                    || part.is_expr_list()
                    || part.is_expr_dict()
                    || part.is_expr_set()
                    || part.is_comprehension()
            })
        };
        self.statements.iter().all(|statement| match statement {
            Stmt::FunctionDef(method) => {
                method.parameters.iter().filter_map(ast::AnyParameterRef::default).all(is_constant)
                    && method.decorator_list.iter().all(|decorator| {
                        matches!(
                            nodes::last_name(&decorator.expression),
                            Some(
                                "property"
                                    | "setter"
                                    | "staticmethod"
                                    | "classmethod"
                                    | "overload"
                                    | "cached_property"
                            )
                        )
                    })
            }
            Stmt::Assign(field) => is_constant(&field.value),
            Stmt::AnnAssign(field) => field.value.as_deref().is_none_or(is_constant),
            _ => false,
        })
    }
}

impl<'p> Move<'p> {
    /// A member of the old class that stays behind, and that a moved method reads from its object.
    fn lacking(&self, types: &Types<'p>) -> Option<&'p str> {
        let module = self.source.module;
        let methods = self
            .members
            .iter()
            .flat_map(|member| &member.statements)
            .filter_map(|statement| statement.as_function_def_stmt());
        let receivers =
            methods.filter_map(|node| Variable::at(module, &Function { module, node }.receiver()?.name));
        let mut read = receivers
            .flat_map(Variable::occurrences)
            .filter_map(|name| module.tree().path_to(name.range).iter().rev().nth(1)?.expr_attribute());
        let is_lacking = |name: &str| {
            self.members.iter().all(|member| member.name != name)
                && types.definers(self.target, name).is_empty()
                && !types.definers(self.source, name).is_empty()
        };
        read.find(|read| read.ctx.is_load() && is_lacking(&read.attr)).map(|read| read.attr.as_str())
    }

    /// The same members in the other classes right below the target.
    fn equal_copies(&self, types: &Types<'p>) -> Vec<(SourceClass<'p>, Member<'p>)> {
        let mut copies = Vec::new();
        for member in self.members.iter().filter(|member| member.is_stateless()) {
            for &class in
                types.overriders(self.target, member.name).iter().filter(|&&class| class != self.source)
            {
                let is_same = |copy: &Member<'p>| {
                    copy.statements.len() == member.statements.len()
                        && copy.statements.iter().zip(&member.statements).all(|(&theirs, &ours)| {
                            transplant::bare_super(theirs).is_none()
                                && likeness::are_same(
                                    types.program,
                                    [(self.source.module, ours), (class.module, theirs)],
                                )
                        })
                        && copy.variable.occurrences().all(|mention| {
                            copy.statements.iter().any(|own| own.range().contains_range(mention.range))
                        })
                };
                let is_alone = types.definers(class, member.name).len() == 1;
                copies.extend(
                    Member::of(class, member.name)
                        .filter(|copy| is_alone && is_same(copy))
                        .map(|copy| (class, copy)),
                );
            }
        }
        copies
    }

    fn write(&self, cx: &mut Context<'p>, copies: &[(SourceClass<'p>, Member<'p>)]) -> Result<(), Refusal> {
        let (home, module) = (self.source.module, self.target.module);
        let (mut patches, mut importer) = (Patches::new(cx.program), Importer::new(cx.program));
        let mut statements: Vec<_> =
            self.members.iter().flat_map(|member| member.statements.iter().copied()).collect();
        statements.sort_by_key(|statement| statement.start());
        let is_moved =
            |range: TextRange| statements.iter().any(|statement| statement.range().contains_range(range));
        if let Some(user) = self
            .members
            .iter()
            .flat_map(|member| member.variable.occurrences())
            .find(|mention| !is_moved(mention.range))
        {
            return Err(refusal(
                Code::StillUsed,
                home,
                user,
                "is read by the body of its class; move that member too",
            ));
        }
        let (mut fields, mut methods) = (Vec::new(), Vec::new());
        for statement in &statements {
            let transplant = Transplant { home, module, at: self.target.node.name.range };
            transplant.definition(&mut patches, &mut importer, statement.range(), |variable| {
                self.members.iter().any(|member| member.variable == variable)
            })?;
            let all = if statement.is_function_def_stmt() { &mut methods } else { &mut fields };
            all.push(definitions::take(&mut patches, home, statement.range(), module));
        }
        for member in &self.members {
            cx.draft.rebindings.extend(
                member
                    .variable
                    .bindings()
                    .next()
                    .map(|first| Rebinding::Carried { file: home.path().clone(), at: first.start() }),
            );
        }
        let mut gone: Vec<_> = statements.iter().map(|statement| (home, statement.range())).collect();
        gone.extend(copies.iter().flat_map(|(class, copy)| {
            copy.statements.iter().map(|statement| (class.module, statement.range()))
        }));
        gone.sort_by_key(|(module, range)| (module.path(), range.start()));
        layout::remove_in_files(&mut cx.draft.change, &gone);
        definitions::add_members(&mut cx.draft.change, self.target, fields, methods);
        importer.write(&mut cx.draft.change)
    }
}
