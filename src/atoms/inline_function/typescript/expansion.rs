//! Puts the body in the place of one call, as an expression or as statements.

use oxc_ast::AstKind;
use oxc_ast::ast::BinaryOperator;

use super::callee::{Callee, Site};
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{
    Dependence, Lines, Mover, Names, Patch, Room, concerned, dialect, refusal, rename,
};
use crate::text::Snippet;
use crate::typescript::Symbol;
use crate::typescript::effects::{Footprint, typed};
use crate::typescript::flow::jumps;
use crate::typescript::flow::narrowing::{self, FactKind};
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Node, Spanned, names};
use crate::typescript::types::{Shape, Type};

pub(super) struct Expansion<'a, 't, 'p> {
    pub(super) mover: &'a Mover<'t, 'p>,
    pub(super) callee: &'a Callee<'p>,
    pub(super) site: &'a Site<'p>,
    /// The call, with its `await`.
    pub(super) slot: Node<'p>,
    /// The edits that turn the body into this site's copy.
    pub(super) copy: Patch<'p>,
    pub(super) names: Names<'p>,
    /// Whether an argument gets a variable rather than being written twice.
    pub(super) is_tidy: bool,
    /// What runs before the body.
    pub(super) prelude: Lines<'p>,
    pub(super) hoisted: Footprint<'p>,
}

impl<'a, 't, 'p> Expansion<'a, 't, 'p> {
    pub(super) fn new(
        mover: &'a Mover<'t, 'p>,
        callee: &'a Callee<'p>,
        site: &'a Site<'p>,
        names: Names<'p>,
        is_tidy: bool,
    ) -> Self {
        let (awaited, call) = (site.call.grouped().parent(), site.call);
        let slot = if callee.function.is_async && awaited.kind().as_await_expression().is_some() {
            awaited
        } else {
            call
        };
        let (copy, prelude) = (Patch::bound_for(callee.body.module, call.module), mover.lines(call.module));
        Self { mover, callee, site, slot, copy, names, is_tidy, prelude, hoisted: Footprint::default() }
    }

    /// Answers the names that are taken afterwards, and whether statements were added.
    pub(super) fn write(mut self, patch: &mut Patch<'p>) -> Result<(Names<'p>, bool), Refusal> {
        let (mover, callee, call) = (self.mover, self.callee, self.site.call);
        self.require_spliceable()?;
        self.rename_locals();
        adopt(mover, &mut self.copy, callee, self.site, callee.body, true)?;
        self.pass_arguments(patch)?;
        self.keep_narrowing(patch)?;
        let takes_room = match self.as_expression()? {
            Some(phrase) if self.prelude.is_empty() => {
                self.put(patch, phrase);
                false
            }
            expression => {
                let room = Room::around(call)
                    .ok_or_else(|| refusal(Code::EvaluationOrder, call, "stands where no statement can"))?;
                match expression {
                    Some(phrase) => {
                        let mut lines =
                            mover.make_way(patch, room, self.slot, self.hoisted.clone(), &mut self.names)?;
                        lines.extend(self.prelude.clone());
                        self.put(patch, phrase);
                        room.insert(patch, lines);
                    }
                    None => self.as_statements(patch, room)?,
                }
                true
            }
        };
        Ok((self.names, takes_room))
    }

    pub(super) fn put(&self, patch: &mut Patch<'p>, phrase: Phrase) {
        patch.replace(self.slot, Phrase::new(self.indented(phrase.code), phrase.level));
    }

    pub(super) fn indented(&self, code: Snippet) -> Snippet {
        indented_for(self.mover, code, self.callee, self.site)
    }

    pub(super) fn is_typed(&self) -> bool {
        self.mover.is_checked(self.site.call.module)
    }

    pub(super) fn cast(&self, phrase: Phrase, to: Snippet) -> Phrase {
        dialect::cast(phrase, to, self.site.call.module)
    }

    pub(super) fn spell(&self, ty: Type, about: Node<'p>) -> Result<Snippet, Refusal> {
        self.mover.spell(ty, self.site.call).ok_or_else(|| unspellable(about))
    }

    /// A returned value as the value of the call, with the call's type.
    pub(super) fn result(&self, value: Node<'p>, is_final: bool) -> Result<Phrase, Refusal> {
        let (mover, slot, types) = (self.mover, self.slot, self.mover.types);
        let mut phrase = self.copy.phrase(value);
        let is_settled = matches!(value.unwrapped().kind(), AstKind::AwaitExpression(_))
            || !typed::may_be_promise(types, value);
        if self.callee.function.is_async && !is_settled {
            phrase = Phrase::new(Snippet::from("await ").then(phrase.at_least(Level::Unary)), Level::Unary);
        }
        if !self.is_typed() || self.is_discarded() && mover.loss(value, false) != Dependence::Certain {
            return Ok(phrase);
        }
        let ty = types.of_node(slot);
        let is_declared = self.callee.function.written_result().is_some()
            || self
                .callee
                .function
                .node
                .grouped()
                .parent()
                .binder()
                .is_some_and(|binder| binder.written_type().is_some());
        let is_compared = is_compared(slot);
        if is_final && mover.trips_the_compiler(value, slot) && !is_compared {
            return Err(refusal(Code::NotApplicable, value, "would be a condition that cannot vary"));
        }
        let is_narrower = is_compared && value.bare().is_literal();
        let own = types.instantiate(
            types.of_node(value),
            &types.resolved_call(self.site.call).map(|it| it.bindings).unwrap_or_default(),
        );
        let is_same = mover.is_same(own, ty) || mover.is_same(types.without_literals(own), ty);
        let fits = match mover.loss(value, false) {
            // The compiler rejects a comparison of two literals that differ.
            _ if is_narrower => false,
            // An inferred result type is the value's own, but a fresh literal is checked for excess members.
            _ if !is_declared => !mover.may_have_excess_members(value, slot),
            _ if mover.expects(slot, ty) => true,
            Dependence::None if is_same || mover.is_indifferent(slot) => true,
            Dependence::None => {
                // Another type will do if the place has a type of its own, so that nothing is inferred from this one.
                let is_opaque = [ty, own].iter().any(|it| types.is_opaque(types.resolve(*it)));
                !is_opaque
                    && !mover.has_any(ty)
                    && mover.has_fixed_context(slot)
                    && !mover.may_have_excess_members(value, slot)
            }
            _ => false,
        };
        Ok(if fits { phrase } else { self.cast(phrase, self.spell(ty, slot)?) })
    }

    pub(super) fn is_discarded(&self) -> bool {
        matches!(self.slot.grouped().parent().kind(), AstKind::ExpressionStatement(_))
    }

    fn require_spliceable(&self) -> Result<(), Refusal> {
        let (callee, call) = (self.callee, self.site.call);
        callee.require_same_this(self.site)?;
        require_same_narrowing(self.mover, callee, self.site)?;
        let refuse = |about, problem| Err(refusal(Code::ControlFlow, about, problem));
        let is_tied = |it: &Node<'p>| match it.kind() {
            AstKind::VariableDeclaration(it) => it.kind.is_var() || it.kind.is_using(),
            AstKind::LabeledStatement(it) => call.ancestors().any(|outer| {
                outer.kind().as_labeled_statement().is_some_and(|outer| outer.label.name == it.label.name)
            }),
            kind => matches!(kind, AstKind::Directive(_)),
        };
        let escapes_handler = |it: Node<'p>| {
            jumps::is_protected(it)
                && it.unwrapped().kind().as_await_expression().is_none()
                && typed::may_be_promise(self.mover.types, it)
        };
        let own = callee.uses_of_call().find(|it| {
            (it.is_name() || it.kind().as_new_target().is_some()) && it.this_frame() == callee.function.node
        });
        if callee.function.is_generator || callee.function.is_async && self.slot == call {
            refuse(call, "does not run its body to the end on the spot")
        } else if let Some(value) =
            callee.function.results().into_iter().find(|it| callee.function.is_async && escapes_handler(*it))
        {
            refuse(value, "may be a promise that is awaited only outside the function's `try`")
        } else if let Some(tied) = callee.body.own_code().find(is_tied).or(own) {
            refuse(tied, "needs a function of its own")
        } else if let Some(spread) =
            call.arguments().into_iter().find(|argument| argument.kind().as_spread_element().is_some())
        {
            refuse(spread, "hides which argument goes where")
        } else if self.has_doubtful_type_arguments() || self.relies_on_a_bound() {
            Err(unspellable(call))
        } else {
            Ok(())
        }
    }

    /// Whether the body indexes a value by any text, as the bound of a type parameter allows and an argument may not.
    fn relies_on_a_bound(&self) -> bool {
        let types = self.mover.types;
        let is_open = |object: Node<'p>| {
            let ty = types.non_nullish(types.of_node(object));
            types.is_generic(types.resolve(ty))
                && types.index_signature(types.upper_bound(ty), Type::STRING).is_some()
        };
        self.is_typed()
            && self.callee.function.node.type_parameters().next().is_some()
            && self.callee.body.descendants().filter_map(Node::access).any(|it| is_open(it.object))
    }

    /// Whether one was inferred as `unknown`, or from several type parameters: there inference is least sure.
    fn has_doubtful_type_arguments(&self) -> bool {
        let (types, call) = (self.mover.types, self.site.call);
        let Some(signature) =
            types.resolved_call(call).filter(|_| self.is_typed() && call.type_arguments().is_empty())
        else {
            return false;
        };
        let takes_callback = call.arguments().iter().any(|it| types.is_callable(types.of_node(*it)));
        self.callee.function.type_variables().into_iter().any(|variable| {
            let options = types
                .alternatives(types.instantiate(types.make(Shape::Parameter(variable)), &signature.bindings));
            takes_callback
                && (options == [Type::UNKNOWN]
                    || options.iter().filter(|option| types.is_generic(**option)).count() > 1)
        })
    }

    /// Its variables must hide nothing that the call's block or the arguments use.
    fn rename_locals(&mut self) {
        let (callee, call) = (self.callee, self.site.call);
        let locals = callee.locals();
        let free =
            callee.function.node.descendants().filter(|inner| {
                inner.is_name() && inner.symbol().is_none_or(|symbol| !locals.contains(&symbol))
            });
        free.for_each(|it| self.names.reserve(it.text()));
        for symbol in locals.iter().filter(|local| callee.body.range().contains_range(local.place().range)) {
            let is_outermost = symbol.module.scopes.scope(symbol.scope()).node == callee.function.node.id;
            let captures = call.descendants().any(|inner| inner.is_name() && inner.text() == symbol.name());
            if is_outermost || captures {
                self.rename_local(*symbol);
            }
        }
    }

    pub(super) fn rename_local(&mut self, symbol: Symbol<'p>) {
        let name = self.fresh(symbol.name());
        symbol
            .mentions()
            .filter(|_| name != symbol.name())
            .for_each(|mention| rename(&mut self.copy, mention, &name));
    }

    /// `stem` if the call's block is free of it, and else a name that the function does not use either.
    pub(super) fn fresh(&mut self, stem: &str) -> String {
        let declared = self.callee.locals().iter().filter(|local| local.name() == stem).count();
        loop {
            let name = self.names.fresh(stem);
            if name == stem && declared <= 1
                || names::name_ranges(self.callee.function.node.text(), &name).next().is_none()
            {
                return name;
            }
        }
    }

    /// For a variable that the body has to see beside all its own.
    pub(super) fn fresh_beside_locals(&mut self, stem: &str) -> String {
        if self.callee.locals().iter().any(|local| local.name() == stem) {
            self.names.reserve(stem);
        }
        self.fresh(stem)
    }

    /// What the call told the compiler about its arguments, a cast now has to.
    fn keep_narrowing(&self, patch: &mut Patch<'p>) -> Result<(), Refusal> {
        let (mover, call) = (self.mover, self.site.call);
        if !narrowing::may_narrow_what_follows(mover.types, call) {
            return Ok(());
        }
        for reference in concerned(call.frame(), &[call]).into_iter().filter(|it| it.start() >= call.end()) {
            let mut lost = mover.facts(reference);
            lost.retain(|fact| call.holds(fact.test) && fact.kind != FactKind::Assigned);
            if !self.narrows_by_itself(reference) {
                mover.restore(patch, reference, lost, reference)?;
            }
        }
        Ok(())
    }

    /// Whether the body is one test of its argument, which tells the compiler as much as the predicate did.
    fn narrows_by_itself(&self, reference: Node<'p>) -> bool {
        let (function, types) = (self.callee.function, self.mover.types);
        let (Some(returns), [result], [argument]) =
            (function.written_result(), &function.results()[..], &self.site.call.arguments()[..])
        else {
            return false;
        };
        let predicate = returns.kind().as_ts_type_predicate().filter(|it| !it.asserts);
        let promised = predicate
            .and_then(|it| it.type_annotation.as_ref())
            .map(|it| returns.to(it.type_annotation.node_id()));
        let parameter = function.binders().first().and_then(|parameter| parameter.variable());
        let (Some(promised), Some(test)) = (promised, result.bare().kind().as_binary_expression()) else {
            return false;
        };
        let (left, right) = (result.of(&test.left).bare(), result.of(&test.right).bare());
        let is_argument = |it: Node<'p>| {
            it.is_name()
                && it.symbol() == parameter
                && self.copy.phrase(it).code.to_string() == argument.bare().text()
        };
        if !self.prelude.is_empty() || !argument.is_same_code(reference) {
            return false;
        } else if test.operator.is_instance_of() {
            return is_argument(left) && right.dotted_path().is_some_and(|it| it == promised.text());
        }
        let is_plain = |it: Type| {
            !types.is_opaque(it) && !types.is_generic(it) && !matches!(it, Type::EMPTY | Type::NON_PRIMITIVE)
        };
        let options = types.alternatives(types.unnarrowed(reference));
        let is_function =
            matches!(promised.kind(), AstKind::TSFunctionType(_)) || promised.text() == "Function";
        let kind = if is_function { "function" } else { promised.text() };
        let operand = left.kind().as_unary_expression().filter(|unary| unary.operator.is_typeof());
        test.operator == BinaryOperator::StrictEquality
            && operand.is_some_and(|it| is_argument(left.of(&it.argument).bare()))
            && right.is_literal()
            && right.member_name().is_some_and(|member| member.0 == kind)
            && (!is_function || options.len() > 1 && options.into_iter().all(is_plain))
    }
}

/// Respells a part of the function for the call's place. With `instantiates`, its type parameters go too; those of
/// its class always do.
pub(super) fn adopt<'p>(
    mover: &Mover<'_, 'p>,
    copy: &mut Patch<'p>,
    callee: &Callee<'p>,
    site: &Site<'p>,
    part: Node<'p>,
    instantiates: bool,
) -> Result<(), Refusal> {
    let (types, call, function) = (mover.types, site.call, callee.function.node);
    let class = callee.member.map(|it| it.0).filter(|it| !(site.is_on_this() && it.holds(call)));
    let variables: Vec<_> =
        class.into_iter().chain(instantiates.then_some(function)).flat_map(Node::type_parameters).collect();
    let mut replaced = Vec::new();
    for node in part.descendants().filter(|inner| part.holds(*inner)) {
        let variable = node
            .symbol()
            .filter(|_| node.is_name())
            .and_then(|it| variables.iter().find(|own| own.operand().and_then(Node::symbol) == Some(it)));
        let ty = match (variable, site.receiver) {
            (Some(&variable), _) => {
                let bindings =
                    types.resolved_call(call).map(|it| it.bindings).ok_or_else(|| unspellable(node))?;
                let own = types.make(Shape::Parameter(variable));
                Some(types.widen(types.instantiate(own, &bindings)))
                    .filter(|it| *it != own || variable.parent().parent().holds(call))
                    .ok_or_else(|| unspellable(node))?
            }
            (_, Some(receiver)) if node.kind().as_ts_this_type().is_some() && !site.is_on_this() => {
                mover.type_of_receiver(receiver)
            }
            _ => continue,
        };
        let text = mover.spell(ty, call).ok_or_else(|| unspellable(node))?;
        let whole = if node.is_name() { node.parent() } else { node };
        let is_enclosed = matches!(
            whole.parent().kind(),
            AstKind::TSTypeParameterInstantiation(_)
                | AstKind::TSTypeAnnotation(_)
                | AstKind::TSAsExpression(_)
        );
        copy.write_text(
            node,
            if is_enclosed || !text.to_string().contains(' ') { text } else { text.parenthesized() },
        );
        replaced.push(node);
    }
    mover.transplant_except(copy, part, function, call, &replaced)
}

/// Refuses a variable that the compiler has narrowed at the call, and that the function takes for what it is declared.
pub(super) fn require_same_narrowing<'p>(
    mover: &Mover<'_, 'p>,
    callee: &Callee<'p>,
    site: &Site<'p>,
) -> Result<(), Refusal> {
    if !mover.is_checked(site.call.module) {
        return Ok(());
    }
    let is_shared = |it: &Node<'p>| {
        let root = it.descendants().find(|inner| inner.is_name() || inner.is_this());
        let is_outside = |it: Node<'p>| {
            it.symbol()
                .map_or(it.is_this() && site.is_on_this(), |it| !callee.function.node.holds(it.frame()))
        };
        it.frame() == callee.function.node && root.is_some_and(is_outside)
    };
    narrowing::references(callee.body)
        .filter(is_shared)
        .try_for_each(|reference| mover.require_testable_at(reference, site.call))?;
    let is_outer = |it: &Node<'p>| {
        it.is_name()
            && it.symbol().is_some_and(|it| !callee.function.node.holds(it.frame()) && it.is_reassigned())
    };
    let mut references = narrowing::references(callee.body)
        .filter(|reference| reference.module == site.call.module && reference.frame() == callee.function.node)
        .filter(is_outer);
    let is_narrowed = |it: &Node<'p>| {
        let now = it.symbol().map(|symbol| mover.types.of_symbol_before(symbol, site.call));
        now.is_some_and(|now| mover.types.alternatives(now).into_iter().all(Type::is_nullish))
            && !mover.is_single(*it)
    };
    references.find(is_narrowed).map_or(Ok(()), |it| {
        Err(refusal(Code::NotApplicable, it, "is known to the compiler to be empty at a call, so the body would not compile there; keep the function"))
    })
}

pub(super) fn indented_for<'p>(
    mover: &Mover<'_, 'p>,
    code: Snippet,
    callee: &Callee<'p>,
    site: &Site<'p>,
) -> Snippet {
    let [from, to] = [callee.body, site.call].map(|it| mover.lines(it.module).habits.indent);
    if from == to { code } else { code.with_indent_unit(from, to) }
}

pub(super) fn unspellable(about: Node<'_>) -> Refusal {
    refusal(
        Code::NotApplicable,
        about,
        "has a type that is not known or cannot be spelled at a call; give the call type arguments first",
    )
}

pub(super) fn is_compared(value: Node<'_>) -> bool {
    is_in_equality(value) || value.grouped().parent().kind().as_switch_statement().is_some()
}

pub(super) fn is_in_equality(value: Node<'_>) -> bool {
    value.grouped().parent().kind().as_binary_expression().is_some_and(|test| test.operator.is_equality())
}
