//! Code that works only where it stands, and assignments that the compiler must go on seeing.

use oxc_ast::AstKind;

use super::{Extraction, Role, Selected, Variable};
use crate::analysis::flow::Jump;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{
    Dependence, Mover, Patch, RECURSION, dialect, has_context, holds_open_list, is_tail_recursion,
    makes_unique_symbol, refusal, room, selection,
};
use crate::text::TextRange;
use crate::typescript::flow::jumps;
use crate::typescript::syntax::{Node, Spanned};

pub(super) fn require_movable<'p>(mover: &Mover<'_, 'p>, selected: &Selected<'p>) -> Result<(), Refusal> {
    selected.expression().map_or(Ok(()), room::require_unsuppressed)?;
    let is_ambient = selected.first().ancestors().any(selection::is_ambient_block);
    if is_ambient || selected.module().is_declaration_file() {
        return Err(refusal(
            Code::InvalidSelection,
            selected.first(),
            "only declares something; select code",
        ));
    }
    let is_checked = mover.is_checked(selected.module());
    let ends_block = selected.last().parent().statements().last().is_none_or(|it| *it == selected.last());
    for node in selected.descendants() {
        let is_own = selected.nodes.contains(&node);
        let (code, problem) = match node.kind() {
            kind if is_own && (kind.is_module_declaration() || is_declared(node)) => {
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
            _ if is_checked && is_tail_recursion(node) && !selected.holds(node.frame()) => {
                return Err(refusal(Code::NotApplicable, node, RECURSION));
            }
            _ if makes_unique_symbol(node)
                && selected.holds(node.grouped().parent())
                && is_checked
                && node
                    .grouped()
                    .parent()
                    .binder()
                    .and_then(|it| it.variable())
                    .is_some_and(|it| it.uses().any(|it| !selected.holds(it))) =>
            {
                (Code::NotApplicable, "has a type of its own only in this constant")
            }
            _ => continue,
        };
        refusal(code, node, format!("{problem}; leave it out of the selection")).unless_accepted()?;
    }
    let mut host = selected.frame().children().flat_map(Node::own_code);
    if let Some(member) = host.find(|it| is_checked && parts_an_expando(mover, *it, selected)) {
        let problem = "declares a member, which works only beside the declaration of its owner; select both, or neither";
        return Err(refusal(Code::NotApplicable, member, problem));
    }
    if let Some(name) = selected
        .frame()
        .descendants()
        .find(|it| it.is_name() && it.text() == "eval" && sees_selection(*it, selected))
    {
        refusal(Code::NameIsBehavior, name, "may look up a variable that would move; remove it first")
            .unless_accepted()?;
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

/// Whether code at `place` can name a variable that the selection declares or assigns.
fn sees_selection<'p>(place: Node<'p>, selected: &Selected<'p>) -> bool {
    let changed = selected.descendants().filter(|it| !it.is_name() || it.is_target());
    let mut scopes = changed.filter_map(Node::symbol).map(|it| it.module.scopes.scope(it.scope()).range);
    place.frame() == selected.frame() || scopes.any(|it| it.contains_range(place.range()))
}

/// Whether the statement has the modifier `declare`.
fn is_declared(statement: Node<'_>) -> bool {
    match statement.kind() {
        AstKind::VariableDeclaration(it) => it.declare,
        AstKind::Function(it) => it.declare,
        AstKind::Class(it) => it.declare,
        AstKind::TSEnumDeclaration(it) => it.declare,
        AstKind::TSInterfaceDeclaration(it) => it.declare,
        AstKind::TSTypeAliasDeclaration(it) => it.declare,
        _ => selection::is_ambient_block(statement),
    }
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
        && mover.is_checked(value.module)
    {
        return Err(refusal(
            Code::InvalidSelection,
            value,
            "narrows a type only beside its comparison; select that too",
        ));
    }
    if parent.kind().as_ts_as_expression().is_some()
        && !parent.is_cast_to_top()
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
    let is_in_constant = || value.ancestors().take_while(|it| !it.is_listed()).any(Node::is_const_cast);
    let ty = mover.types.of_node(value);
    let is_exact = mover.types.literal_of(ty).is_some();
    let is_inferred_from = mover.types.expected(value).is_some_and(|it| mover.types.has_slots(it));
    let is_typed_by_place = has_context(whole) && !is_in_constant() && !is_inferred_from;
    let is_plain =
        value.is_literal() || value.is_name() || value.access().is_some() && mover.types.widen(ty) != ty;
    if is_plain && is_exact && !is_computed_with && !is_typed_by_place && mover.is_checked(value.module) {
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
fn parts_an_expando<'p>(mover: &Mover<'_, 'p>, node: Node<'p>, selected: &Selected<'p>) -> bool {
    let Some(owner) = node
        .access()
        .filter(|it| node.is_target() && it.name != Some("prototype"))
        .and_then(|it| it.object.symbol())
    else {
        return false;
    };
    let is_constant_function = owner
        .own_binder()
        .is_some_and(|it| it.written_type().is_none() && it.value.is_some_and(Node::is_function));
    let is_parted =
        selected.holds(owner.place().range) != selected.holds(node) && owner.frame() == selected.frame();
    is_parted && (owner.flags().is_function() || mover.is_given_members(owner) || is_constant_function)
}

impl<'p> Extraction<'_, '_, 'p> {
    /// Marks what the compiler can no longer see being assigned: `let total!: number`.
    pub(super) fn keep_assignments(&self, patch: &mut Patch<'p>) -> Result<(), Refusal> {
        if !self.is_typed() {
            return Ok(());
        }
        let is_list = |it: &Variable<'p>| {
            it.symbol.own_binder().and_then(|it| it.value).is_some_and(Node::is_empty_list)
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
            if binder.written_type().is_none()
                && !is_loop_variable
                && !is_caught
                && self.evolves(variable.symbol)
            {
                let is_inside =
                    |it: &Node<'p>| self.selected.holds(*it) && it.frame() == variable.symbol.frame();
                if is_filled_later(variable) || uses.any(|it| is_inside(&it)) {
                    let declared = self.evolved_type(variable.symbol)?;
                    if binder.value.is_none() {
                        dialect::mark_assigned(patch, &binder)?;
                    }
                    dialect::annotate(patch, &binder, declared.into(), binder.node.module);
                }
            } else if variable.is_assigned
                && variable.may_be_unassigned
                && !binder.node.kind().as_variable_declarator().is_some_and(|it| it.definite)
                && binder.written_type().is_some()
            {
                let is_read_directly = uses.any(|it| {
                    !self.selected.holds(it) && it.frame() == variable.symbol.frame() && !it.is_target()
                });
                if is_read_directly {
                    dialect::mark_assigned(patch, &binder)?;
                }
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
            let Some(name) = target.access().filter(|it| it.object.bare().is_this()).and_then(|it| it.name)
            else {
                continue;
            };
            let mut namesakes =
                member.parent().children().filter(|it| it.member_name().is_some_and(|it| it.0 == name));
            let field = namesakes.find_map(|it| it.kind().as_property_definition());
            // In JavaScript the constructor's assignments declare a field, and nothing can mark one as assigned.
            let is_declared_here = class.module.is_javascript() && field.is_none_or(|it| it.value.is_none());
            let mut parameters = frame.callable().into_iter().flat_map(|it| it.binders());
            let parameter = parameters
                .find(|it| it.pattern.text() == name)
                .and_then(|it| it.node.kind().as_formal_parameter());
            if is_declared_here
                || field.is_some_and(|it| it.readonly || it.type_annotation.is_none() && it.value.is_none())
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
