//! What running a `def` or a `class` statement does besides binding its name: decorators, defaults, the class
//! body, and the hooks of its bases.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::Dead;
use crate::atoms::python::Context;
use crate::python::effects::{Effects, State};
use crate::python::frameworks::{self, Aspect, Lineage};
use crate::python::libraries::Observer;
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Role, ScopeKind};
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, SourceClass, Types, Value};
use crate::python::{Module, pytest, stdlib};
use crate::report::{Code, Place, Refusal};
use crate::rewrite::python::excerpt;
use crate::text::Ranged;

/// Methods by which a table takes an entry.
const STORING: [&str; 8] =
    ["add", "append", "appendleft", "extend", "insert", "register", "setdefault", "update"];
/// What code that is handed the definition does with it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Conduct {
    Inert,
    Unknown,
    /// It stores or prints something.
    Acts,
}

pub(super) fn require_inert<'p>(
    cx: &mut Context<'p>,
    dead: &Dead<'_, 'p>,
    definition: AnyNodeRef<'p>,
) -> Result<(), Refusal> {
    let mut survey = Survey { types: &cx.types, module: dead.module, findings: Vec::new() };
    match definition {
        AnyNodeRef::StmtAssign(assignment) => survey.evaluation((&*assignment.value).into()),
        AnyNodeRef::StmtAnnAssign(assignment) => {
            assignment.value.iter().for_each(|value| survey.evaluation((&**value).into()))
        }
        AnyNodeRef::StmtTypeAlias(_) => {}
        _ => survey.statement(definition),
    }
    let findings = survey.findings;
    for (conduct, place, what) in findings {
        match conduct {
            Conduct::Inert => {}
            Conduct::Unknown => {
                dead.ask(cx, place, &format!("{what} may register or look for it, or have another effect"))?
            }
            Conduct::Acts => {
                let reason = format!("{what} registers it, or has another effect, when the definition runs");
                dead.kept(Code::RepeatedEffect, place, &reason).unless_accepted()?;
            }
        }
    }
    Ok(())
}

struct Survey<'t, 'p> {
    types: &'t Types<'p>,
    module: &'p Module,
    findings: Vec<(Conduct, Place, String)>,
}

impl<'p> Survey<'_, 'p> {
    fn statement(&mut self, statement: AnyNodeRef<'p>) {
        match statement {
            AnyNodeRef::StmtFunctionDef(function) => {
                function.decorator_list.iter().for_each(|it| self.decorator(it));
                function
                    .parameters
                    .iter()
                    .filter_map(|it| it.default())
                    .for_each(|it| self.evaluation(it.into()));
            }
            AnyNodeRef::StmtClassDef(class) => {
                class.decorator_list.iter().for_each(|it| self.decorator(it));
                SourceClass::of_node(self.module, class).into_iter().for_each(|it| self.bases(it));
                class.body.iter().for_each(|it| self.statement(it.into()));
            }
            AnyNodeRef::StmtIf(choice) => {
                self.evaluation((&*choice.test).into());
                let bodies =
                    [&choice.body].into_iter().chain(choice.elif_else_clauses.iter().map(|it| &it.body));
                bodies.flatten().for_each(|it| self.statement(it.into()));
            }
            other => self.evaluation(other),
        }
    }

    fn note(&mut self, conduct: Conduct, node: impl Ranged) {
        self.findings.push((conduct, self.module.place(node.range()), excerpt(self.module, node)));
    }

    fn evaluation(&mut self, code: AnyNodeRef<'p>) {
        let footprint = Effects::without_misses(self.types).of(self.module, code);
        let is_own =
            |state: &&State<'p>| matches!(state, State::Variable(it) if it.scope_kind() == ScopeKind::Class);
        let writes: Vec<_> = footprint.writes().iter().filter(|it| !is_own(it)).collect();
        let conduct = match writes[..] {
            [] => Conduct::Inert,
            [State::Anything] if !code.is_stmt_expr() && self.only_makes_values(code) => Conduct::Inert,
            _ if writes
                .iter()
                .any(|it| matches!(it, State::Variable(_) | State::ContentsOf(_) | State::Outside)) =>
            {
                Conduct::Acts
            }
            _ => Conduct::Unknown,
        };
        self.note(conduct, code);
    }

    fn only_makes_values(&self, code: AnyNodeRef<'p>) -> bool {
        let mut all = true;
        nodes::walk(code, &mut |node| {
            if let AnyNodeRef::ExprCall(call) = node {
                all &= makes_value(self.types, self.module, call);
            }
            !node.is_expr_lambda()
        });
        all
    }

    fn decorator(&mut self, decorator: &'p ast::Decorator) {
        let (types, module) = (self.types, self.module);
        let callee = nodes::decorator_callee(decorator);
        let model = frameworks::decorator_model(types, module, decorator);
        let call = decorator.expression.as_call_expr();
        let is_plain_fixture = model.is_some_and(|model| model.standard && model.registers)
            && call.is_none_or(|it| {
                ["autouse", "name"].iter().all(|key| it.arguments.find_keyword(key).is_none())
            })
            && pytest::is_test_file(module.path());
        let conduct = if types.is_transparent(module, decorator)
            || is_plain_fixture
            || model.is_some_and(|model| {
                if model.standard { model.wraps } else { !Aspect::Presence.matters_to(model) }
            }) {
            Conduct::Inert
        } else if nodes::last_name(callee).is_some_and(|it| it == "register" || STORING.contains(&it))
            && callee.is_attribute_expr()
        {
            Conduct::Acts
        } else {
            let factories = types.of(module, callee);
            let factories = factories
                .values()
                .iter()
                .filter_map(|it| if let Value::Function(it, _) = it { Some(*it) } else { None });
            let conducts = types
                .decorating(module, decorator)
                .map(|all| all.into_iter().chain(factories).map(|it| conduct_of(types, it)));
            // A library may only mark the definition, and find it later by that.
            let observer =
                Observer::of_decorators(types, module, std::slice::from_ref(decorator), Aspect::Presence);
            let floor = if observer.is_some() { Conduct::Unknown } else { Conduct::Inert };
            conducts.and_then(Iterator::max).unwrap_or(Conduct::Unknown).max(floor)
        };
        self.note(conduct, &decorator.expression);
        call.iter()
            .flat_map(|it| it.arguments.iter_source_order())
            .for_each(|it| self.evaluation(it.value().into()));
    }

    /// `__init_subclass__` and the metaclass.
    fn bases(&mut self, class: SourceClass<'p>) {
        let (types, hierarchy) = (self.types, self.types.hierarchy(class));
        let Some(header) = &class.node.arguments else { return };
        let methods =
            |class: SourceClass<'p>, name| class.member_variable(name).into_iter().flat_map(Function::all_of);
        let mut hooks: Vec<_> =
            hierarchy.sources().skip(1).flat_map(|it| methods(it, "__init_subclass__")).collect();
        let mut is_hidden = hierarchy.hidden_base.is_some();
        for metaclass in types.metaclass(class.into()).iter().flat_map(|it| it.values()) {
            let Some(metaclass) = metaclass.class().map(|it| types.hierarchy(it)) else {
                is_hidden = true;
                continue;
            };
            let sources = metaclass.order.iter().copied().filter_map(Class::source);
            hooks.extend(sources.flat_map(|it| {
                ["__prepare__", "__new__", "__init__"].into_iter().flat_map(move |name| methods(it, name))
            }));
        }
        if Lineage::of(types, class).is_described() {
            hooks.retain(|hook| hook.module.path().is_in_project());
        }
        let floor = if is_hidden { Conduct::Unknown } else { Conduct::Inert };
        let conduct = hooks.into_iter().map(|it| conduct_of(types, it)).fold(floor, Conduct::max);
        match Observer::of_bases(types, class, Aspect::Presence).filter(|_| conduct == Conduct::Inert) {
            Some(observer) => {
                self.findings.push((Conduct::Unknown, observer.place(), "the library of a base".to_owned()))
            }
            None => self.findings.push((
                conduct,
                self.module.place(&**header),
                "a base or the metaclass".to_owned(),
            )),
        }
    }
}

/// Judges the function's own code: what it defines does not run yet.
fn conduct_of<'p>(types: &Types<'p>, hook: Function<'p>) -> Conduct {
    let module = hook.module;
    let is_class_hook = hook.name().starts_with("__") && hook.name() != "__call__";
    let receiver = hook.receiver().filter(|_| !is_class_hook).and_then(|it| Variable::at(module, &it.name));
    // The definition itself, or something made during this call.
    let is_own = |owner: &Expr| {
        let variable = owner.as_name_expr().and_then(|it| Variable::at(module, it));
        variable
            .is_some_and(|it| Some(it.scope()) == hook.scope() && Some(it) != receiver && !is_borrowed(it))
    };
    // To follow a call is slow, and needless if something else has decided.
    let (mut worst, mut calls) = (Conduct::Inert, Vec::new());
    nodes::walk_own_code(&hook.node.body, &mut |node| {
        let conduct = match node {
            AnyNodeRef::StmtGlobal(_) | AnyNodeRef::StmtNonlocal(_) => Conduct::Acts,
            AnyNodeRef::ExprAttribute(it) if !it.ctx.is_load() && !is_own(&it.value) => Conduct::Acts,
            AnyNodeRef::ExprSubscript(it) if !it.ctx.is_load() && !is_own(&it.value) => Conduct::Acts,
            AnyNodeRef::StmtAugAssign(it) if !is_own(&it.target) => Conduct::Acts,
            AnyNodeRef::StmtFunctionDef(it)
                if !it.decorator_list.iter().all(|it| types.is_transparent(module, it)) =>
            {
                Conduct::Unknown
            }
            AnyNodeRef::ExprCall(call) => match &*call.func {
                Expr::Attribute(method) if STORING.contains(&method.attr.as_str()) => {
                    if is_own(&method.value) { Conduct::Inert } else { Conduct::Acts }
                }
                Expr::Attribute(method) if is_class_hook && method.attr.as_str() == hook.name() => {
                    Conduct::Inert
                }
                callee if module.text(callee) == "print" => Conduct::Acts,
                callee
                    if module.text(callee) == "setattr"
                        && call.arguments.args.first().is_some_and(is_own) =>
                {
                    Conduct::Inert
                }
                _ => {
                    calls.push(call);
                    Conduct::Inert
                }
            },
            _ => Conduct::Inert,
        };
        worst = worst.max(conduct);
    });
    let may_act = |call| {
        !makes_value(types, module, call)
            && !Effects::without_misses(types).of(module, call).writes().is_empty()
    };
    if worst == Conduct::Inert && calls.into_iter().any(may_act) { Conduct::Unknown } else { worst }
}

/// Whether a local may stand for an object that outlives the call, as after `table = cls.table`.
fn is_borrowed(local: Variable<'_>) -> bool {
    local.bindings().any(|binding| match local.module.tree().path_to(binding.range)[..] {
        [.., AnyNodeRef::StmtAssign(ast::StmtAssign { value, .. }), _] => match &**value {
            Expr::Call(call) => !matches!(
                nodes::last_name(&call.func),
                Some("__new__" | "dict" | "list" | "set" | "partial" | "update_wrapper")
            ),
            other => !(other.is_dict_expr() || other.is_list_expr() || other.is_literal_expr()),
        },
        _ => !matches!(
            binding.role,
            Role::Bind(Binder::Parameter | Binder::Function | Binder::Class) | Role::Update
        ),
    })
}

fn makes_value<'p>(types: &Types<'p>, module: &'p Module, call: &ast::ExprCall) -> bool {
    types.program.library_name(module, &call.func).is_some_and(|name| match name.split_once('.') {
        Some(_) => types.program.environment().libraries.find(&name).is_some_and(|model| model.pure),
        None => {
            stdlib::is_builtin(&name)
                && !matches!(
                    name.as_str(),
                    "print" | "input" | "open" | "next" | "exec" | "eval" | "setattr" | "delattr"
                )
        }
    })
}
