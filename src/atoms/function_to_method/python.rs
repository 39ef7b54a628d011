//! The receiver becomes `self`, and each call is made on its argument. A static method is reached through its class.

use ruff_python_ast::{self as ast, AnyNodeRef, Stmt};

use crate::analysis::Rebinding;
use crate::atoms::inline_function::python::Callee;
use crate::atoms::python::{Context, Cursor};
use crate::atoms::{Offer, remove_dead_code};
use crate::plan::FunctionToMethod;
use crate::python::Module;
use crate::python::callers::callbacks;
use crate::python::effects::{Effects, Handlers};
use crate::python::imports::{Importer, Placement, Spec};
use crate::python::modules::Variable;
use crate::python::references::Subject;
use crate::python::scopes::{Binder, Role, ScopeId};
use crate::python::syntax::{layout, names, nodes};
use crate::python::types::{Function, SourceClass};
use crate::report::{Code, Refusal};
use crate::rewrite::python::lists::Entry;
use crate::rewrite::python::patches::Patches;
use crate::rewrite::python::transplant::Transplant;
use crate::rewrite::python::users::Users;
use crate::rewrite::python::{definitions, excerpt, members, patches, refusal};
use crate::text::{Ranged, Snippet, TextRange};

struct Method<'s, 'p> {
    function: Function<'p>,
    name: &'s str,
    receiver: Option<&'p ast::ParameterWithDefault>,
}

struct Work<'s, 'p> {
    step: &'s FunctionToMethod,
    home: &'p Module,
    /// `None` if it is to be made.
    class: Option<SourceClass<'p>>,
    patches: Patches<'p>,
    importer: Importer<'p>,
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &FunctionToMethod) -> Result<(), Refusal> {
    let home = cx.module(&step.target_file)?;
    let class = super::class_of(cx, step, definitions::class_named)?;
    if let Some(class) = class.filter(|class| class.module != home) {
        super::join_class(cx, step, class.module.path());
        return Ok(());
    }
    let mut work =
        Work { step, home, class, patches: Patches::new(cx.program), importer: Importer::new(cx.program) };
    let (mut methods, mut reads) = (Vec::new(), Vec::new());
    for name in &step.function_names {
        let subject = &cx.subject(home, name, None, None)?;
        let method = work.method(cx, subject, name)?;
        remove_dead_code::python::require_only_named_uses(cx, subject)?;
        let users = Users::find(cx, subject, &home.place(&method.function.node.name))?;
        users.forget(&mut work.importer, &mut cx.draft.change)?;
        reads.extend(users.reads.into_iter().map(|read| (methods.len(), read)));
        methods.push(method);
    }
    let last =
        methods.iter().map(|method| method.function.node.range).max_by_key(Ranged::start).unwrap_or_default();
    let at = class.map_or(TextRange::empty(last.start()), |class| class.node.name.range);
    let first = methods.iter().map(|method| method.function.node.start()).min().unwrap_or_default();
    let mut between = home.tree().body().iter().filter(|statement| {
        first < statement.start() && statement.end() <= at.start() && !statement.is_function_def_stmt()
    });
    let runs_own_code = |statement: &&Stmt| {
        let mut names = home.scopes.occurrences_in(statement.range()).iter().filter(|name| {
            name.role.reads() && crate::python::imports::load_order::runs_on_load(cx.program, home, name)
        });
        nodes::contains(*statement, |part| part.is_expr_call())
            && names.any(|name| {
                home.scopes
                    .bindings(name.symbol)
                    .any(|own| matches!(own.role, Role::Bind(Binder::Function | Binder::Class)))
            })
    };
    if let Some(early) = between.find(runs_own_code).filter(|_| step.receiver.is_none()) {
        refusal(
            Code::EvaluationOrder,
            home,
            early,
            "may use the function before the class is there; move it below first",
        )
        .unless_accepted()?;
    }
    for method in &methods {
        work.write_header(cx, method, &methods, at)?;
    }
    reads.sort_by_key(|&(_, (module, range))| {
        definitions::call_of(module, range).map_or(range, Ranged::range).len()
    });
    for (index, (module, range)) in reads {
        work.redirect(cx, &methods[index], module, range)?;
    }
    methods.sort_by_key(|method| method.function.node.start());
    let ranges: Vec<_> = methods.iter().map(|method| method.function.node.range).collect();
    let (code, change) = (
        ranges
            .iter()
            .map(|&range| definitions::take(&mut work.patches, home, range, home))
            .collect::<Vec<_>>(),
        &mut cx.draft.change,
    );
    if let Some(class) = class {
        definitions::add_members(change, class, Vec::new(), code);
        layout::remove_statements(change, home, &ranges);
    } else {
        let body =
            Snippet::from("\n").then(Snippet::join(code, "\n\n")).reindented("", layout::indent_unit(home));
        change.replace(
            &home.source,
            layout::with_comments(home, last),
            Snippet::from(format!("class {}:", step.class_name)).then(body),
        );
        layout::remove_statements(change, home, &ranges[..ranges.len() - 1]);
    }
    work.patches.write(change);
    work.importer.write(change)?;
    cx.send(home, &step.class_name, step.class_file.as_ref().filter(|_| class.is_none()))
}

/// On the name of a function whose first parameter is of a class that the file defines or imports from nearby.
pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let offer = || {
        let function = Function::around(cursor.module, cursor.range)
            .filter(|function| function.node.name.range.contains_range(cursor.range))?;
        let first = nodes::positional(&function.node.parameters)
            .next()
            .filter(|_| function.variable().is_some_and(|own| own.scope() == ScopeId::MODULE))?;
        let class = Variable::at(cursor.module, first.annotation()?.as_name_expr()?)?;
        let is_own = class.bindings().any(|binding| binding.role == Role::Bind(Binder::Class))
            || class.imports().any(|import| import.level > 0);
        is_own.then(|| super::offer(cursor, function.name(), class.name(), first.name()))
    };
    Vec::from_iter(offer())
}

impl<'s, 'p> Work<'s, 'p> {
    fn method(
        &self,
        cx: &mut Context<'p>,
        subject: &Subject<'p>,
        spelled: &'s str,
    ) -> Result<Method<'s, 'p>, Refusal> {
        let (callee, name) =
            (Callee::of(cx, subject, spelled)?, self.step.method_name.as_deref().unwrap_or(spelled));
        let (home, node) = (callee.module, callee.node);
        let refuse = |problem: &str| Err(refusal(Code::NotApplicable, home, &node.name, problem));
        if home != self.home || !home.scopes.statements.contains(&node.range) {
            return refuse("is not a plain top-level function of this file");
        } else if callee.definitions().count() > 1 || cx.program.twin(home).is_some() {
            return refuse("has overloads or a stub, which would stay behind; merge them first");
        } else if name.starts_with("__") {
            return refuse("would be special or private in a class; rename it first");
        }
        match self.class {
            None => definitions::require_free_global(home, &self.step.class_name)?,
            Some(class) => {
                let hierarchy = cx.types.hierarchy(class);
                if hierarchy.is_protocol() || hierarchy.is_typed_dict() {
                    return Err(refusal(
                        Code::NotApplicable,
                        home,
                        &class.node.name,
                        "only describes other objects, which would lack the method",
                    ));
                }
                members::require_free(&cx.types, class, name)?;
                members::require_unnoticed(&cx.types, class, name)?;
                for hook in cx
                    .types
                    .hooks(class)
                    .into_iter()
                    .filter(|hook| !hook.is_described && hook.lists_methods())
                {
                    cx.ask_unless_it_breaks(
                        hook.place,
                        "this goes through the methods of the class, and would see the new one",
                    )?;
                }
            }
        }
        let receiver = self.step.receiver.as_ref().map(|wanted| {
            let found = node
                .parameters
                .iter_non_variadic_params()
                .find(|own| own.name().as_str() == wanted && own.default.is_none());
            found.ok_or_else(|| {
                refusal(
                    Code::SymbolNotFound,
                    home,
                    &node.name,
                    format!("has no parameter `{wanted}` that each call passes"),
                )
            })
        });
        Ok(Method { function: Function { module: home, node }, name, receiver: receiver.transpose()? })
    }

    fn write_header(
        &mut self,
        cx: &mut Context<'p>,
        method: &Method<'s, 'p>,
        all: &[Method<'s, 'p>],
        at: TextRange,
    ) -> Result<(), Refusal> {
        let (home, node) = (self.home, method.function.node);
        let is_moved = |variable| all.iter().any(|other| other.function.variable() == Some(variable));
        Transplant { home, module: home, at }.definition(
            &mut self.patches,
            &mut self.importer,
            node.range,
            is_moved,
        )?;
        let is_private = |inner: AnyNodeRef<'_>| {
            inner.expr_attribute().is_some_and(|read| names::is_class_private(&read.attr))
        };
        if let Some(private) = nodes::find(node, is_private) {
            return Err(refusal(
                Code::NameCapture,
                home,
                private.range(),
                "would mean another attribute in a class; rename it first",
            ));
        }
        self.patches.text(home, node.name.range, method.name);
        let Some((receiver, variable)) =
            method.receiver.and_then(|receiver| Some((receiver, Variable::at(home, receiver.name())?)))
        else {
            self.patches.text(home, TextRange::empty(node.start()), "@staticmethod\n");
            return Ok(());
        };
        if let Some(other) = home
            .scopes
            .occurrences_in(node.range)
            .iter()
            .find(|name| home.text(name) == "self" && name.symbol != variable.id)
        {
            return Err(refusal(
                Code::NameCollision,
                home,
                other,
                "is taken, and the receiver needs that name; rename it first",
            ));
        }
        variable.occurrences().skip(1).for_each(|mention| self.patches.text(home, mention.range, "self"));
        cx.declare(Rebinding::Carried { file: home.path().clone(), at: receiver.start() });
        definitions::lead_parameters(
            &mut self.patches,
            method.function,
            vec!["self".to_owned()],
            Some(receiver.name().range),
        );
        Ok(())
    }

    fn through_class(
        &mut self,
        method: &Method<'s, 'p>,
        module: &'p Module,
        at: TextRange,
    ) -> Result<String, Refusal> {
        let name = &self.step.class_name;
        let class = match self.class.and_then(SourceClass::variable) {
            Some(variable) => self.importer.spell(variable, module, at)?,
            None if module == self.home => name.clone(),
            None => {
                let address = self.importer.address(module, self.home.path(), false)?;
                self.importer.import(Spec::member(address, name), module, at, Placement::Top)
            }
        };
        Ok(format!("{class}.{}", method.name))
    }

    fn redirect(
        &mut self,
        cx: &mut Context<'p>,
        method: &Method<'s, 'p>,
        module: &'p Module,
        range: TextRange,
    ) -> Result<(), Refusal> {
        cx.declare(Rebinding::Deliberate { file: module.path().clone(), range });
        let call = definitions::call_of(module, range);
        let passed = call.zip(method.receiver).and_then(|(call, receiver)| {
            method.function.argument_for(receiver.name(), &call.arguments, false)
        });
        let Some((call, object)) = call.zip(passed) else {
            let first = nodes::positional(&method.function.node.parameters).next();
            let is_by_position = || {
                callbacks::calls_of(&cx.types, module, range, true).is_some_and(|calls| {
                    calls.iter().all(|call| call.first() == Some(&crate::python::signature::Form::Positional))
                })
            };
            if method.receiver.is_some_and(|receiver| first.is_none_or(|first| first.range != receiver.range))
            {
                return Err(refusal(
                    Code::StillUsed,
                    module,
                    range,
                    "is not plainly given the receiver, which would come first; call it plainly first",
                ));
            } else if method.receiver.is_some() && !is_by_position() {
                cx.ask(
                    module.place(range),
                    "it is handed on here, and may be given its receiver by keyword, which becomes `self`",
                );
            }
            let spelled = self.through_class(method, module, range)?;
            return self.patches.expression(module, range, spelled);
        };
        let (effects, handlers) =
            (Effects::without_misses(&cx.types), Handlers::around(module, call.range()));
        let own = effects.of(module, object);
        let mut earlier = crate::python::signature::in_order(&call.arguments)
            .map(|argument| argument.value())
            .take_while(|value| value.range() != object.range());
        if let Some(overtaken) =
            earlier.find(|&value| effects.hazard(&effects.of(module, value), &own, handlers).is_some())
        {
            refusal(
                Code::EvaluationOrder,
                module,
                object,
                format!("would run before {}; give that a variable first", excerpt(module, overtaken)),
            )
            .unless_accepted()?;
        }
        drop(effects);
        let others = patches::argument_ranges(module, call)
            .into_iter()
            .enumerate()
            .filter(|(_, argument)| !argument.contains_range(object.range()));
        let mut entries: Vec<_> = others
            .map(|(index, argument)| Entry { item: Some(index), code: self.patches.code(module, argument) })
            .collect();
        let code = self.patches.value(module, object);
        let is_proved =
            self.class.is_some_and(|class| definitions::is_instance(&cx.types, module, object, class));
        let callee = if is_proved || cx.ask(module.place(object), super::unproved(&self.step.class_name)) {
            patches::as_receiver(code).then(format!(".{}", method.name))
        } else {
            entries.insert(0, Entry { item: None, code });
            self.through_class(method, module, range)?.into()
        };
        self.patches.expression(module, call.range(), callee.then(Patches::list(module, call, entries)))
    }
}
