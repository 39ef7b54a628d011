//! A constant of the module or the class is evaluated once, as that loads. So it may read only other constants.
//!
//! That of a class is static: a field of each object would show among its keys.

use oxc_ast::AstKind;

use crate::analysis::evaluation::Failure;
use crate::atoms::extract_function::warn_of_repeats;
use crate::atoms::typescript::Context;
use crate::plan::{ExtractVariable, Scope};
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Mover, Patch, Use, definitions, dialect, refusal};
use crate::typescript::effects::{Guard, GuardKind, LeadUp, typed};
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::{Space, Symbol};

const ADVICE: &str = "extract a local variable instead";

pub(super) fn extract<'p>(
    cx: &mut Context<'p>,
    step: &ExtractVariable,
    mover: Mover<'_, 'p>,
    value: Node<'p>,
) -> Result<(), Refusal> {
    let (module, name, top) = (value.module, step.variable_name.as_str(), definitions::top_statement(value));
    let is_hoisted = top.descendants().take(2).any(|own| own.kind().as_function().is_some());
    let top = definitions::earlier_caller(&mover, top).filter(|_| is_hoisted).unwrap_or(top);
    let is_steady = |symbol: Symbol<'p>| {
        value.range().contains_range(symbol.place().range)
            || symbol.is_top_level()
                && !symbol.is_reassigned()
                && (symbol.flags().is_function()
                    || symbol.import().is_some()
                    || symbol.place().range.end() <= top.start())
    };
    let is_tied = |inner: &Node<'p>| {
        inner.symbol().is_some_and(|symbol| !is_steady(symbol))
            || inner.depends_on_call() && !value.holds(inner.this_frame())
            || matches!(inner.kind(), AstKind::AwaitExpression(_) | AstKind::YieldExpression(_))
    };
    if let Some(tie) = value.descendants().find(is_tied) {
        return Err(refusal(
            Code::UnboundName,
            tie,
            format!("has no steady value above this definition; {ADVICE}"),
        ));
    }
    mover.require_unspelled(value)?;
    mover.require_no_narrowing(value)?;
    let footprint = mover.effects.of(value);
    if footprint.failure == Failure::OnData
        || !footprint.may_be_skipped()
        || mover.effects.changeable(&footprint).is_some()
        || value.called().is_some()
    {
        refusal(
            Code::EvaluationOrder,
            value,
            format!("may fail or be different as the module loads; {ADVICE}"),
        )
        .unless_accepted()?;
    }
    let shares = |at: Node<'p>| {
        let usage = || Use {
            node: at,
            lead: LeadUp {
                earlier: Vec::new(),
                guards: vec![Guard { kind: GuardKind::Deferred, node: at.frame() }],
            },
        };
        mover.sink(value, &[usage(), usage()])
    };
    shares(value)?;
    let mut patch = Patch::new(module);
    let annotation = mover.keep_context(&mut patch, value, false, top)?;
    let (scope, spelled) = if step.scope == Some(Scope::Class) {
        let class = value
            .ancestors()
            .find(|outer| outer.kind().as_class_body().is_some())
            .map(Node::parent)
            .filter(|class| class.parent() == top || *class == top);
        let (class, owner) =
            class.and_then(|class| Some((class, class.kind().as_class()?.name()?))).ok_or_else(|| {
                refusal(Code::NotApplicable, value, "is not in a named class at the top of its file")
            })?;
        if let Some(other) = typed::namesake_in_family(mover.types, class, name).or(matches!(
            name,
            "name" | "length" | "prototype"
        )
        .then(|| class.place()))
        {
            return Err(Refusal::new(
                Code::NameCollision,
                format!("the class or a relative has a member `{name}`; choose another name"),
            )
            .at(other));
        } else if !value.frame().is_function() {
            return Err(refusal(
                Code::EvaluationOrder,
                value,
                "is evaluated as the class is set up; extract it into the module instead",
            ));
        }
        let head = if module.is_javascript() { "static" } else { "private static readonly" };
        let field = dialect::declaration(head, name, annotation, module)
            .then(" = ")
            .then(patch.phrase(value).item())
            .then(module.habits().semicolon);
        definitions::add_members(&mut patch, class, vec![field], Vec::new());
        (class, format!("{owner}.{name}"))
    } else {
        definitions::require_free(&mover, top, name)?;
        let declaration = dialect::declaration("const", name, annotation, module)
            .then(" = ")
            .then(patch.phrase(value).item());
        definitions::insert_before(&mut patch, top, declaration.then(module.habits().semicolon));
        (top.parent(), name.to_owned())
    };
    let root = spelled.split('.').next().unwrap_or(name);
    let is_in_sight = |at: &Node<'p>| {
        module
            .scopes
            .lookup_at(at.start(), root, Space::VALUE)
            .is_none_or(|other| module.symbol(other).is_top_level())
    };
    if !is_in_sight(&value) {
        return Err(refusal(
            Code::NameCapture,
            value,
            format!("stands where `{root}` means something else; choose another name"),
        ));
    }
    let equal = super::repeats::equal(&mover, scope, value).into_iter();
    let repeats: Vec<_> = equal
        .filter(|other| {
            other.start() >= top.start()
                && other.frame().is_function()
                && is_in_sight(other)
                && shares(*other).is_ok()
        })
        .collect();
    warn_of_repeats(cx, if step.duplicates { 0 } else { repeats.len() });
    for at in repeats.into_iter().filter(|_| step.duplicates).chain([value]) {
        patch.take(at, Phrase::new(spelled.as_str(), Level::Call));
    }
    patch.write(&mut cx.draft.change);
    mover.importer.into_inner().finish(&mut cx.draft.change);
    Ok(())
}
