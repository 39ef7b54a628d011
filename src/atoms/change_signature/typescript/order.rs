//! The new list of parameters, in terms of the old one's positions.

use super::passing::may_be_undefined;
use crate::analysis::language::Language;
use crate::plan;
use crate::report::{Code, Refusal, Remedy};
use crate::typescript::Program;
use crate::typescript::syntax::Node;
use crate::typescript::types::Types;

/// A parameter as it is written, without `this`.
#[derive(Clone, Copy)]
pub(super) struct Parameter<'p> {
    pub(super) node: Node<'p>,
    /// `None` for a pattern.
    pub(super) name: Option<&'p str>,
    pub(super) is_rest: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slot<'s> {
    Kept(usize),
    New(&'s plan::Parameter),
}

#[derive(Clone)]
pub(super) struct Order<'s> {
    /// The kept parameters that get a type or a default, by their old position.
    pub(super) changes: Vec<(usize, &'s plan::Parameter)>,
    /// Those among them for which `undefined`, or no argument, would come to mean something else.
    pub(super) refilled: Vec<(usize, &'s plan::Parameter)>,
    /// What one call passes in place of `value`.
    pub(super) values: Vec<(&'s plan::Parameter, Option<&'s str>)>,
    /// Without a rest parameter. What lies beyond the old positions follows these.
    pub(super) slots: Vec<Slot<'s>>,
    pub(super) old_names: Vec<String>,
    /// Whether what lies beyond the old positions goes.
    pub(super) drops_rest: bool,
}

pub(super) fn parameters(function: Node<'_>) -> Vec<Parameter<'_>> {
    let Some(list) = function.header().map(|header| header.parameters) else { return Vec::new() };
    let plain = list.items.iter().map(|item| (item.node_id(), &item.pattern, false));
    let all = plain.chain(list.rest.iter().map(|it| (it.node_id(), &it.rest.argument, true)));
    all.map(|(id, pattern, is_rest)| Parameter {
        node: function.to(id),
        name: pattern.get_identifier_name().map(|it| it.as_str()),
        is_rest,
    })
    .collect()
}

impl<'s> Order<'s> {
    pub(super) fn planned<'p>(
        types: &Types<'p>,
        function: Node<'p>,
        wanted: &'s [plan::Parameter],
    ) -> Result<Self, Refusal> {
        let old = parameters(function);
        let refuse = |code, message: String| Err(Refusal::new(code, message).at(function.place()));
        // A pattern goes by any variable in it.
        let has_name = |it: &Parameter<'_>, name: &str| {
            it.node.binder().is_some_and(|it| {
                it.pattern
                    .descendants()
                    .any(|it| it.kind().as_binding_identifier().is_some_and(|it| it.name == name))
            })
        };
        let (mut slots, mut keeps_rest, mut changes, mut refilled) =
            (Vec::new(), false, Vec::new(), Vec::new());
        for parameter in wanted.iter().filter(|it| it.name != "this") {
            let (name, is_passed) =
                (&parameter.name, parameter.value.is_some() || !parameter.values.is_empty());
            let position = old.iter().position(|it| has_name(it, name));
            if let Some((index, own)) = position.map(|index| (index, old[index].node)) {
                let (written, default) =
                    (own.annotation().map(|ty| own.to(ty.node_id())), own.initializer().map(Node::text));
                let has_new_default = parameter.default.as_deref().is_some_and(|new| Some(new) != default);
                let has_new_type =
                    parameter.r#type.as_deref().is_some_and(|new| Some(new) != written.map(Node::text));
                let was_defined = !own.is_optional()
                    && default.is_none()
                    && written.is_some_and(|ty| !may_be_undefined(types, types.written(ty)));
                if has_new_default && old[index].is_rest {
                    return refuse(Code::NotApplicable, format!("`{name}` cannot have a default"));
                }
                changes.extend((has_new_default || has_new_type).then_some((index, parameter)));
                refilled.extend((has_new_default && !was_defined).then_some((index, parameter)));
            }
            let slot = match position {
                _ if keeps_rest => {
                    return refuse(
                        Code::NotApplicable,
                        format!(
                            "`{name}` cannot follow the parameter that takes the arguments that are left"
                        ),
                    );
                }
                Some(_) if is_passed => {
                    return refuse(
                        Code::NameCollision,
                        format!("there is a parameter `{name}` already; {}", Remedy::KEEP_THE_PARAMETER),
                    );
                }
                Some(index) if old[index].is_rest => {
                    keeps_rest = true;
                    continue;
                }
                Some(index) => Slot::Kept(index),
                None if is_passed || parameter.default.is_some() => {
                    Program::require_usable_name(name).map(|()| Slot::New(parameter))?
                }
                None => {
                    return refuse(
                        Code::SymbolNotFound,
                        format!("there is no parameter `{name}` to keep; {}", Remedy::GIVE_A_VALUE),
                    );
                }
            };
            if slots.contains(&slot) {
                return refuse(Code::NameCollision, format!("`{name}` is listed twice"));
            }
            slots.push(slot);
        }
        let fixed = old.iter().filter(|it| !it.is_rest).enumerate();
        let old_names =
            fixed.map(|(index, it)| it.name.map_or_else(|| format!("arg{index}"), str::to_owned)).collect();
        let order = Self {
            changes,
            refilled,
            values: Vec::new(),
            slots,
            old_names,
            drops_rest: !keeps_rest && old.iter().any(|it| it.is_rest),
        };
        if order.changes.is_empty()
            && order.unchanged() == order.slots.len()
            && order.slots.len() == order.old_count()
            && !order.drops_rest
        {
            return refuse(Code::NotApplicable, "the function has these parameters already".to_owned());
        }
        Ok(order)
    }

    pub(super) fn change_of(&self, index: usize) -> Option<&'s plan::Parameter> {
        self.changes.iter().find(|(own, _)| *own == index).map(|(_, wanted)| *wanted)
    }

    pub(super) fn value_of<'a>(&'a self, wanted: &'a plan::Parameter) -> Option<&'a str> {
        self.values
            .iter()
            .find(|(own, _)| own.name == wanted.name)
            .map_or(wanted.any_value(), |(_, value)| *value)
    }

    pub(super) fn old_count(&self) -> usize {
        self.old_names.len()
    }

    /// How many parameters at the start stay where they are.
    pub(super) fn unchanged(&self) -> usize {
        self.slots.iter().enumerate().take_while(|(index, it)| **it == Slot::Kept(*index)).count()
    }

    /// Whether it only adds last parameters that no call has to pass.
    pub(super) fn is_compatible(&self) -> bool {
        self.unchanged() == self.old_count() && self.suits(self.old_count())
    }

    /// Whether a call with so many arguments stays as it is.
    pub(super) fn suits(&self, count: usize) -> bool {
        self.refilled.is_empty()
            && self.arrange(count).into_iter().eq((0..count).map(|it| Some(Slot::Kept(it))))
    }

    /// What a call with so many arguments passes afterwards. `None` is `undefined`.
    pub(super) fn arrange(&self, count: usize) -> Vec<Option<Slot<'s>>> {
        let own = self.slots.iter().map(|&slot| match slot {
            Slot::Kept(index) if index < count => Some(slot),
            Slot::Kept(index) => {
                self.refilled.iter().find(|(own, _)| *own == index).map(|(_, wanted)| Slot::New(wanted))
            }
            Slot::New(it) => self.value_of(it).map(|_| slot),
        });
        let beyond = (self.old_count()..count).filter(|_| !self.drops_rest).map(|it| Some(Slot::Kept(it)));
        let mut all: Vec<_> = own.chain(beyond).collect();
        all.truncate(all.iter().rposition(Option::is_some).map_or(0, |it| it + 1));
        all
    }
}
