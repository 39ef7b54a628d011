//! Code that works only where it stands, and assignments that the compiler must go on seeing.

use oxc_ast::AstKind;

use super::{Extraction, Role, Selected, Variable};
use crate::analysis::flow::Jump;
use crate::atoms::motion::typescript::{
    Dependence, Mover, Patch, RECURSION, has_context, holds_open_list, is_tail_recursion,
    makes_unique_symbol, refusal, room, selection,
};
use crate::report::{Code, Refusal};
use crate::text::TextRange;
use crate::typescript::flow::jumps;
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::types::Invocation;

pub(super) fn require_movable(selected: &Selected<'_>) -> Result<(), Refusal> {
    selected.expression().map_or(Ok(()), room::require_unsuppressed)?;
    let is_ambient = selected.first().ancestors().any(selection::is_ambient_block);
    if is_ambient || selected.module().is_declaration_file() {
        return Err(refusal(
            Code::InvalidSelection,
            selected.first(),
            "only declares something; select code",
        ));
    }
    let ends_block = selected.last().parent().statements().last().is_none_or(|it| *it == selected.last());
    for node in selected.descendants() {
        let is_own = selected.nodes.contains(&node);
        let (code, problem) = match node.kind() {
            kind if is_own && (kind.is_module_declaration() || node.text().starts_with("declare ")) => {
                (Code::NotApplicable, "can stand only at the top level")
            }
            AstKind::TSNamespaceDeclaration(_) | AstKind::TSImportEqualsDeclaration(_) => {
                (Code::NotApplicable, "can stand only at the top level")
            }
            AstKind::VariableDeclaration(it) if is_own && it.kind.is_using() && !ends_block => {
                (Code::EvaluationOrder, "would be disposed of when the new function ends")
            }
            AstKind::Super(_) if node.called().is_some() && !selected.holds(node.this_frame()) => {
                (Code::NotApplicable, "can be called only by the constructor itself")
            }
            AstKind::IdentifierReference(it) if it.name == "eval" => {
                (Code::NameIsBehavior, "sees the variables around it")
            }
            _ if is_tail_recursion(node) && !selected.holds(node.frame()) => {
                return Err(refusal(Code::NotApplicable, node, RECURSION));
            }
            _ if makes_unique_symbol(node)
                && selected.holds(node.parent())
                && !node.module.is_javascript()
                && node
                    .parent()
                    .binder()
                    .and_then(|it| it.variable())
                    .is_some_and(|it| it.uses().any(|it| !selected.holds(it))) =>
            {
                (Code::NotApplicable, "has a type of its own only in this constant")
            }
            _ => continue,
        };
        return Err(refusal(code, node, format!("{problem}; leave it out of the selection")));
    }
    let mut host = selected.frame().children().flat_map(Node::own_code);
    if let Some(member) = host.find(|it| parts_an_expando(*it, selected)) {
        let problem = "declares a member, which works only beside its function; select both, or neither";
        return Err(refusal(Code::NotApplicable, member, problem));
    }
    if let Some(name) = selected.frame().own_code().find(|it| it.is_name() && it.text() == "eval") {
        return Err(refusal(
            Code::NameIsBehavior,
            name,
            "may look up a variable that would move; remove it first",
        ));
    }
    if let Some(outer) =
        selected.first().ancestors().find(|it| matches!(it.kind(), AstKind::WithStatement(_)))
    {
        return Err(refusal(Code::NameCapture, outer, "changes what names mean; remove it first"));
    }
    for kind in [Jump::Break, Jump::Continue] {
        let first = selected.jumps_of(kind).next().map(jumps::target);
        if let Some(other) = selected.jumps_of(kind).find(|it| Some(jumps::target(*it)) != first) {
            return Err(refusal(
                Code::ControlFlow,
                other,
                "leaves another statement than an earlier jump does; select less, or the whole inner loop",
            ));
        }
    }
    Ok(())
}

/// The compiler accepts a test of a function that always exists only if the branch goes on to use it.
pub(super) fn require_tested_function_used<'p>(
    mover: &Mover<'_, 'p>,
    selected: &Selected<'p>,
) -> Result<(), Refusal> {
    let types = mover.types;
    let branches = selected.first().upward().take_while(|it| !it.is_frame() && !it.module.is_javascript());
    for branch in branches {
        let parent = branch.parent();
        let test = match parent.kind() {
            AstKind::IfStatement(it) if branch.id == it.consequent.node_id() => parent.of(&it.test),
            AstKind::ConditionalExpression(it) if branch.is(&it.consequent) => parent.of(&it.test),
            _ => continue,
        };
        let tested = test.kind().as_logical_expression().map_or(test, |it| test.of(&it.right));
        let mut uses =
            branch.descendants().filter(|it| it.is_expression() && it.text() == tested.text()).peekable();
        let is_always_function = || {
            let ty = types.of_node(tested);
            !types.may_be_nullish(ty) && !types.signatures(ty, Invocation::Call).is_empty()
        };
        if uses.peek().is_some() && uses.all(|it| selected.holds(it)) && is_always_function() {
            let problem = "always exists by its type, so the compiler rejects its test unless the branch uses it; select the test too";
            return Err(refusal(Code::NotApplicable, tested, problem));
        }
    }
    Ok(())
}

/// A function's result has the wide type of a literal, and is no variable that a test could narrow.
pub(super) fn require_same_type<'p>(mover: &Mover<'_, 'p>, value: Node<'p>) -> Result<(), Refusal> {
    mover.require_unspelled(value)?;
    mover.require_typed_yield(value)?;
    let (whole, parent) = (value.grouped(), value.grouped().parent());
    let is_compared =
        parent.kind().as_binary_expression().is_some() || parent.kind().as_switch_statement().is_some();
    if is_compared
        && value.kind().as_unary_expression().is_some_and(|it| it.operator.is_typeof())
        && !value.module.is_javascript()
    {
        return Err(refusal(
            Code::InvalidSelection,
            value,
            "narrows a type only beside its comparison; select that too",
        ));
    }
    let cast = parent.kind().as_ts_as_expression().map(|it| value.module.text(&it.type_annotation));
    if cast.is_some_and(|it| !matches!(it, "any" | "unknown"))
        && mover.dependence(value, false) != Dependence::None
    {
        return Err(refusal(
            Code::InvalidSelection,
            value,
            "gets its type from the cast that follows it; select that too",
        ));
    }
    let is_computed_with = match parent.kind() {
        AstKind::BinaryExpression(it) => !it.operator.is_equality(),
        AstKind::TemplateLiteral(_) | AstKind::UnaryExpression(_) => true,
        _ => whole.accessed().is_some(),
    };
    let is_in_constant =
        || value.ancestors().take_while(|it| !it.is_listed()).any(|it| it.text().ends_with(" as const"));
    let ty = mover.types.of_node(value);
    let is_exact = mover.types.literal_of(ty).is_some();
    let is_inferred_from = mover.types.expected(value).is_some_and(|it| mover.types.has_slots(it));
    let is_typed_by_place = has_context(whole) && !is_in_constant() && !is_inferred_from;
    let is_plain =
        value.is_literal() || value.is_name() || value.access().is_some() && mover.types.widen(ty) != ty;
    if is_plain && is_exact && !is_computed_with && !is_typed_by_place && !value.module.is_javascript() {
        return Err(refusal(
            Code::NotApplicable,
            value,
            "would lose its exact type as a result; extract a variable instead",
        ));
    }
    Ok(())
}

/// Whether `node` is the target of `f.name = value`, which gives the function `f` a member, and only one of the two
/// is selected.
fn parts_an_expando(node: Node<'_>, selected: &Selected<'_>) -> bool {
    let Some(owner) = node
        .access()
        .filter(|it| node.is_target() && it.name != Some("prototype"))
        .and_then(|it| it.object.symbol())
    else {
        return false;
    };
    let is_constant_function = owner
        .own_binder()
        .is_some_and(|it| it.annotation.is_none() && it.value.is_some_and(Node::is_function));
    let is_parted =
        selected.holds(owner.place().range) != selected.holds(node) && owner.frame() == selected.frame();
    !node.module.is_javascript() && is_parted && (owner.flags().is_function() || is_constant_function)
}

impl<'p> Extraction<'_, '_, 'p> {
    /// Marks what the compiler can no longer see being assigned: `let total!: number`.
    pub(super) fn keep_assignments(&self, patch: &mut Patch<'p>) -> Result<(), Refusal> {
        if patch.module.is_javascript() {
            return Ok(());
        }
        let is_list = |it: &Variable<'p>| {
            it.symbol.own_binder().and_then(|it| it.value).is_some_and(|it| it.text() == "[]")
        };
        let is_filled_later = |it: &Variable<'p>| {
            it.is_result() && it.symbol.uses().any(|it| !self.selected.holds(it) && holds_open_list(it))
        };
        for variable in self.variables.iter().filter(|it| {
            matches!(it.role, Role::Shared | Role::Left)
                || it.is_input() && is_list(it)
                || is_filled_later(it)
        }) {
            let Some(binder) = variable.symbol.own_binder().filter(|it| !it.is_parameter()) else { continue };
            let is_loop_variable = binder.node.parent().parent().is_loop() && binder.value.is_none();
            let is_caught = matches!(binder.node.kind(), AstKind::CatchParameter(_));
            let mut uses = variable.symbol.uses();
            if binder.annotation.is_none() && !is_loop_variable && !is_caught && self.evolves(variable.symbol)
            {
                let is_inside =
                    |it: &Node<'p>| self.selected.holds(*it) && it.frame() == variable.symbol.frame();
                if is_filled_later(variable) || uses.any(|it| is_inside(&it)) {
                    let declared = self.evolved_type(variable.symbol)?;
                    let mark = if binder.value.is_none() { "!" } else { "" };
                    patch.write_text(TextRange::empty(binder.pattern.end()), format!("{mark}: {declared}"));
                }
            } else if variable.is_assigned
                && variable.may_be_unassigned
                && !binder.node.text().contains("!:")
                && binder.annotation.is_some()
            {
                let is_read_directly = uses.any(|it| {
                    !self.selected.holds(it) && it.frame() == variable.symbol.frame() && !it.is_target()
                });
                patch.write_text(
                    TextRange::empty(binder.pattern.end()),
                    if is_read_directly { "!" } else { "" },
                );
            }
        }
        self.keep_initialisation(patch)
    }

    /// Only a constructor may assign a read-only field, and only its assignments count as initial.
    fn keep_initialisation(&self, patch: &mut Patch<'p>) -> Result<(), Refusal> {
        let frame = self.selected.frame();
        let initialises = frame.is_constructor() || matches!(frame.kind(), AstKind::StaticBlock(_));
        let Some((class, member)) = frame.class_and_member().filter(|_| initialises) else { return Ok(()) };
        let is_checked = self.mover.program.config(class.module).is_on("strictPropertyInitialization")
            && frame.is_constructor();
        let mut marked = Vec::new();
        for target in self.selected.own_code().filter(|it| it.is_target()) {
            let Some(name) = target.access().filter(|it| it.object.is_this()).and_then(|it| it.name) else {
                continue;
            };
            let field = member
                .parent()
                .children()
                .filter_map(|it| it.kind().as_property_definition())
                .find(|it| class.module.text(&it.key) == name);
            let mut parameters = frame.callable().into_iter().flat_map(|it| it.binders());
            let parameter = parameters
                .find(|it| it.pattern.text() == name)
                .and_then(|it| it.node.kind().as_formal_parameter());
            if field.is_some_and(|it| it.readonly || it.type_annotation.is_none() && it.value.is_none())
                || parameter.is_some_and(|it| it.readonly)
            {
                return Err(refusal(
                    Code::NotApplicable,
                    target,
                    "can be initialised only by the constructor itself; leave it out of the selection",
                ));
            }
            let is_open = |it: &&oxc_ast::ast::PropertyDefinition<'_>| {
                let annotation = class.annotated(it.type_annotation.as_deref());
                it.value.is_none()
                    && !it.optional
                    && !it.definite
                    && !it.declare
                    && !annotation.is_some_and(Node::admits_undefined)
            };
            if let Some(field) = field.filter(is_open).filter(|_| is_checked && !marked.contains(&name)) {
                patch.write_text(TextRange::empty(field.key.end()), "!");
                marked.push(name);
            }
        }
        Ok(())
    }
}
