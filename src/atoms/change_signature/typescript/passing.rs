//! The text of the arguments that a call is given: the values of new parameters, and the defaults that change.

use super::order::{self, Order};
use crate::analysis::Gap;
use crate::atoms::change_signature::values::{self, Values};
use crate::atoms::typescript::Context;
use crate::plan::{self, Parameter};
use crate::report::{Code, Refusal};
use crate::rewrite::Piece;
use crate::rewrite::typescript::given::Given;
use crate::text::TextRange;
use crate::typescript::Spanned;
use crate::typescript::effects::Effects;
use crate::typescript::imports::{Importer, Usage};
use crate::typescript::syntax::Node;
use crate::typescript::types::{Type, Types};

pub(super) struct Passing<'s, 'p> {
    pub(super) importer: &'s mut Importer<'p>,
    pub(super) supplier: &'s dyn super::Supplier<'p>,
    pub(super) values: Values<'s>,
    pub(super) principal: Node<'p>,
}

impl<'s, 'p> Passing<'s, 'p> {
    pub(super) fn given(&self, cx: &Context<'p>, at: Node<'p>) -> Given<'p> {
        Given { program: cx.program, home: self.principal.module, at }
    }

    /// The order, with the values that the call of `callee` passes.
    pub(super) fn order_at(
        &self,
        cx: &Context<'p>,
        order: &Order<'s>,
        callee: Node<'p>,
    ) -> Result<Order<'s>, Refusal> {
        let values = self.values.at(cx, callee.place());
        match values.iter().find(|(wanted, value)| value.is_none() && wanted.default.is_none()) {
            Some((wanted, _)) => Err(values::missing(wanted, callee.place())),
            None => Ok(Order { values, ..order.clone() }),
        }
    }

    /// What the call at `at` passes for a parameter for which it has no argument.
    pub(super) fn argument(
        &mut self,
        cx: &Context<'p>,
        order: &Order<'s>,
        wanted: &Parameter,
        at: Node<'p>,
    ) -> Result<String, Refusal> {
        if order.value_of(wanted) == Some(crate::atoms::change_signature::SUPPLIED) {
            return self.supplier.value(cx, self.importer, at);
        }
        let Some(&(index, _)) = order.refilled.iter().find(|(_, own)| own.name == wanted.name) else {
            return self.given(cx, at).value(self.importer, order.value_of(wanted).unwrap_or("undefined"));
        };
        let unrepeatable = || values::unrepeatable(&wanted.name, at.place());
        let default =
            order::parameters(self.principal)[index].node.initializer().ok_or_else(unrepeatable)?.bare();
        if plan::is_typescript_literal(default.text()) && default.text() != "undefined" {
            return Ok(default.text().to_owned());
        }
        // A default is read after the arguments, so a member has to be the same before them.
        let effects = Effects::new(&cx.types);
        let is_steady = |path: &String| {
            !path.contains('.')
                || at.arguments().iter().all(|argument| effects.of(*argument).may_be_skipped())
        };
        let path = default.dotted_path().filter(is_steady).ok_or_else(unrepeatable)?;
        let root = default.descendants().find(|node| node.is_name()).and_then(Node::symbol);
        let root =
            root.filter(|root| root.is_top_level() && !root.is_reassigned()).ok_or_else(unrepeatable)?;
        Ok(self.importer.name_for(root, Usage::of_value(at.module, at.start()))? + &path[root.name().len()..])
    }

    /// An `argument` that may be `undefined` falls back on the old default by itself. `None` if it stays as it is.
    pub(super) fn guarded(
        &mut self,
        cx: &Context<'p>,
        order: &Order<'s>,
        (index, argument): (usize, Node<'p>),
        call: Node<'p>,
    ) -> Result<Option<Vec<Piece>>, Refusal> {
        let Some(&(_, wanted)) = order.refilled.iter().find(|(own, _)| *own == index) else {
            return Ok(None);
        };
        let (value, ty) = (argument.bare(), cx.types.of_node(argument));
        if !may_be_undefined(&cx.types, ty) {
            return Ok(None);
        }
        let options = cx.types.alternatives(ty);
        let may_be_null = options
            .iter()
            .any(|&option| matches!(option, Type::NULL | Type::ANY | Type::UNKNOWN | Type::UNRESOLVED));
        let (copy, text) = (Piece::Copy(argument.range()), |text: &str| Piece::Text(text.to_owned()));
        let is_operand = value.is_name() || value.access().is_some() || value.callee().is_some();
        let mut old = || self.argument(cx, order, wanted, call);
        Ok(Some(match may_be_null {
            _ if value.is_name() && value.text() == "undefined" => vec![text(&old()?)],
            false if is_operand => vec![copy, text(&format!(" ?? {}", old()?))],
            false => vec![text("("), copy, text(&format!(") ?? {}", old()?))],
            true if value.is_name() => {
                vec![copy.clone(), text(&format!(" === undefined ? {} : ", old()?)), copy]
            }
            true => {
                let reason =
                    format!("if this is `undefined`, it will get the new default of `{}`", wanted.name);
                cx.program.gaps.note(Gap::new(argument.place(), reason));
                return Ok(None);
            }
        }))
    }

    /// A kept parameter of `function` with its new type and default. `None` if it has neither.
    pub(super) fn changed(
        &mut self,
        cx: &mut Context<'p>,
        order: &Order<'s>,
        (index, own): (usize, Node<'p>),
        function: Node<'p>,
        may_be_left_out: bool,
    ) -> Result<Option<Vec<Piece>>, Refusal> {
        let (Some(wanted), Some(binder)) = (order.change_of(index), own.binder()) else { return Ok(None) };
        let (module, leading) = (own.module, order::parameters(self.principal)[index].node);
        let text_of = |node: Option<Node<'p>>| node.map(Node::text);
        let written_type =
            |node: Node<'p>| node.annotation().map(|ty| node.to(ty.node_id())).filter(|ty| !ty.is_jsdoc());
        let (old_type, old_default) = (written_type(own), own.initializer());
        let has_body = function.header().is_some_and(|header| header.body.is_some());
        if wanted.default.is_some() && has_body && text_of(old_default) != text_of(leading.initializer()) {
            let message = format!(
                "`{}` has another default here, so a call cannot be given the old one; make them alike first",
                wanted.name
            );
            return Err(Refusal::new(Code::NotApplicable, message).at(own.place()));
        }
        let takes_type = !module.is_javascript()
            && (own == leading || text_of(old_type) == text_of(written_type(leading)));
        if wanted.r#type.is_some() && !takes_type && (old_type.is_some() || module.is_javascript()) {
            cx.warn(format!("`{}` keeps its type at {}", wanted.name, own.place()));
        }
        let given = self.given(cx, function);
        let new_type = wanted
            .r#type
            .as_ref()
            .filter(|_| takes_type)
            .map(|ty| given.annotation(self.importer, ty))
            .transpose()?;
        let new_default = wanted
            .default
            .as_ref()
            .filter(|_| has_body)
            .map(|value| given.value(self.importer, value))
            .transpose()?;
        let is_optional = !binder.is_rest
            && (!has_body && wanted.default.is_some() || own.is_optional() && new_default.is_none());
        let gone = [old_type.filter(|_| new_type.is_some()), old_default.filter(|_| new_default.is_some())];
        self.importer.drop_unused(module, &gone.into_iter().flatten().map(Node::range).collect::<Vec<_>>());
        if let Some(lost) = gone[1].filter(|&default| !Effects::new(&cx.types).of(default).may_be_skipped()) {
            let message = format!("the default {} may have an effect, which would be lost", lost.excerpt());
            Refusal::new(Code::RepeatedEffect, message).at(lost.place()).unless_accepted()?;
        }
        let head = module.text(TextRange::new(own.start(), binder.pattern.end())).trim_end_matches('?');
        let mut pieces = vec![Piece::Copy(TextRange::at(own.start(), crate::text::offset(head.len())))];
        pieces.extend((is_optional && may_be_left_out).then(|| Piece::Text("?".to_owned())));
        if let Some(ty) = new_type.map(Piece::Text).or(old_type.map(|ty| Piece::Copy(ty.range()))) {
            let (open, close) =
                if is_optional && !may_be_left_out { (": (", ") | undefined") } else { (": ", "") };
            pieces.extend([Piece::Text(open.to_owned()), ty, Piece::Text(close.to_owned())]);
        }
        if let Some(default) =
            new_default.map(Piece::Text).or(old_default.map(|value| Piece::Copy(value.range())))
        {
            pieces.extend([Piece::Text(" = ".to_owned()), default]);
        }
        Ok(Some(pieces))
    }
}

pub(super) fn may_be_undefined(types: &Types<'_>, ty: Type) -> bool {
    let is_open = |option: Type| {
        matches!(option, Type::UNDEFINED | Type::VOID | Type::ANY | Type::UNKNOWN | Type::UNRESOLVED)
    };
    types
        .alternatives(ty)
        .into_iter()
        .any(|option| is_open(option) || types.is_generic(option) && types.may_be_nullish(option))
}
