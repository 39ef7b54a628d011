//! Whether the new function can be a method, and of which kind.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::selected::Selected;
use super::survey::Survey;
use crate::python::Module;
use crate::python::references::{self, Mention};
use crate::python::scopes::{Role, ScopeId, SymbolId};
use crate::python::syntax::nodes::{self, MethodKind};
use crate::python::syntax::skim;
use crate::python::types::{SourceClass, Types};
use crate::text::{Ranged, TextRange};

#[derive(Clone, Copy)]
pub(super) struct Method<'p> {
    pub(super) class: SourceClass<'p>,
    pub(super) kind: MethodKind,
    /// `None` for a static method, which is called through the name of its class.
    pub(super) receiver: Option<SymbolId>,
}

impl<'p> Method<'p> {
    /// `None` outside methods, and wherever `self.name(...)` might not find the new method or the class
    /// might treat it specially.
    pub(super) fn for_selection(
        types: &Types<'p>,
        selected: &Selected<'p>,
        survey: &Survey<'p>,
    ) -> Option<Self> {
        let (module, scopes) = (selected.module, &selected.module.scopes);
        let class = SourceClass::of_scope(module, scopes.class_around(selected.scope)?)?;
        let mut functions = selected.ancestors.iter().filter_map(|node| node.as_stmt_function_def().copied());
        let host = functions.find(|it| class.node.range.contains_range(it.range))?;
        let host_scope =
            scopes.scope_of(host).filter(|&it| scopes.ancestors(selected.scope).any(|outer| outer == it))?;
        let kind = MethodKind::of(host);
        let receiver = match kind {
            MethodKind::Static => is_reached_by_name(class, host, selected.scope).then_some(None)?,
            _ => Some(receiver(module, host, kind, selected.scope)?),
        };
        let is_own_code = selected.host() == host_scope;
        let uses_receiver =
            scopes.occurrences_in(selected.range).iter().any(|it| Some(it.symbol) == receiver);
        let is_wanted = is_own_code || uses_receiver || survey.class_tie.is_some();
        let keeps_super = survey.bare_super.is_none() || selected.frame == host_scope;
        let fits = is_wanted
            && keeps_super
            && class.node.body.first().is_some_and(|first| module.source.opens_line(first.start()))
            && !runs_in_class_body(module, host)
            && takes_new_methods(types, class)
            && !(kind == MethodKind::Instance && is_borrowed(types, class, host));
        fits.then_some(Self { class, kind, receiver })
    }
}

/// The first parameter, if it surely holds the instance or the class wherever `scope` reads its name.
fn receiver(
    module: &Module,
    host: &ast::StmtFunctionDef,
    kind: MethodKind,
    scope: ScopeId,
) -> Option<SymbolId> {
    let scopes = &module.scopes;
    let first = nodes::positional(&host.parameters).next()?;
    let symbol = scopes.occurrence_at(first.start())?.symbol;
    // Under another name it may be anything: a decorator or a metaclass decides how the function is bound.
    let is_conventional = kind == MethodKind::Class || first.name() == "self";
    let is_constant = scopes.occurrences_of(symbol).skip(1).all(|it| it.role == Role::Read);
    let is_in_sight = scopes.lookup(&module.source, scope, first.name()) == Some(symbol);
    (is_conventional && first.default.is_none() && is_constant && is_in_sight).then_some(symbol)
}

/// Whether the name of the class means it in `scope`, by the time that `host` can run.
fn is_reached_by_name(class: SourceClass<'_>, host: &ast::StmtFunctionDef, scope: ScopeId) -> bool {
    let scopes = &class.module.scopes;
    class.node.decorator_list.is_empty()
        && !host.name.ends_with('_')
        && class.variable().is_some_and(|variable| {
            scopes.lookup(&class.module.source, scope, class.name()) == Some(variable.id)
                && variable.occurrences().filter(|it| it.role.binds() || it.role == Role::Delete).count() == 1
        })
}

/// Whether the class body calls `host`, decorates with it or hands it to other code.
fn runs_in_class_body(module: &Module, host: &ast::StmtFunctionDef) -> bool {
    let Some(name) = module.scopes.occurrence_at(host.name.start()) else { return false };
    let mut reads = module.scopes.occurrences_of(name.symbol).filter(|it| it.role.reads());
    reads.any(|read| match module.tree().path_to(read.range)[..] {
        [.., AnyNodeRef::StmtAssign(_) | AnyNodeRef::ExprAttribute(_), _] => false,
        [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), _] => {
            module.text(&*call.func) != "property"
        }
        _ => true,
    })
}

fn takes_new_methods<'p>(types: &Types<'p>, class: SourceClass<'p>) -> bool {
    let hierarchy = types.hierarchy(class);
    let intercepts = |it: SourceClass<'p>| it.member_variable("__getattribute__").is_some();
    let is_listing = |node: AnyNodeRef<'_>| {
        node.expr_call().is_some_and(|call| {
            matches!(nodes::last_name(&call.func), Some("dir" | "getmembers"))
                && call.arguments.args.first().is_some_and(|listed| match listed {
                    Expr::Name(name) => matches!(name.id.as_str(), "self" | "cls"),
                    _ => {
                        nodes::last_name(listed) == Some("__class__")
                            || listed
                                .as_call_expr()
                                .is_some_and(|it| nodes::last_name(&it.func) == Some("type"))
                    }
                })
        })
    };
    let lists_itself =
        |it: SourceClass<'p>| it.module.path().is_in_project() && nodes::contains(it.node, is_listing);
    !hierarchy.is_protocol()
        && !hierarchy
            .sources()
            .chain(types.subclasses(class).iter().copied())
            .any(|it| intercepts(it) || lists_itself(it))
        && !types.hooks(class).iter().any(|hook| hook.lists_methods())
}

/// Whether `Class.method` is taken for use with an object that may be of another class.
fn is_borrowed<'p>(types: &Types<'p>, class: SourceClass<'p>, host: &ast::StmtFunctionDef) -> bool {
    let is_foreign_use = |module: &'p Module, at: TextRange| {
        let path = module.tree().path_to(at);
        let is_heir = SourceClass::around(module, at).is_some_and(|it| types.hierarchy(it).includes(class));
        match path[..] {
            [.., AnyNodeRef::ExprAttribute(_), AnyNodeRef::ExprAttribute(_)] => false,
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::ExprAttribute(_)] => {
                !is_heir || call.arguments.args.first().is_none_or(|first| module.text(first) != "self")
            }
            [.., AnyNodeRef::ExprAttribute(it)] => it.ctx.is_load() && !is_heir,
            _ => false,
        }
    };
    let may_lead_to_host = |text: &str, hit: TextRange| {
        let attribute = skim::skip_closers(&text[hit.end().to_usize()..]).strip_prefix('.');
        attribute.is_some_and(|it| skim::skip_trivia(it).starts_with(host.name.as_str()))
    };
    types.program.modules_where(&[class.name()], may_lead_to_host).into_iter().any(|module| {
        references::mentions(module, &host.name).any(|(at, mention)| {
            matches!(mention, Mention::Attribute(it, _) if nodes::last_name(&it.value) == Some(class.name()))
                && is_foreign_use(module, at)
        })
    })
}
