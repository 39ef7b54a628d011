//! The new list of parameters, in terms of the old one's positions.

use crate::analysis::language::Language;
use crate::plan;
use crate::report::{Code, Refusal, Remedy};
use crate::typescript::Program;
use crate::typescript::syntax::Node;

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

pub(super) struct Order<'s> {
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
    pub(super) fn planned(function: Node<'_>, wanted: &'s [plan::Parameter]) -> Result<Self, Refusal> {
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
        let (mut slots, mut keeps_rest) = (Vec::new(), false);
        for parameter in wanted.iter().filter(|it| it.name != "this") {
            let (name, is_given) =
                (&parameter.name, parameter.value.is_some() || parameter.default.is_some());
            let slot = match old.iter().position(|it| has_name(it, name)) {
                _ if keeps_rest => {
                    return refuse(
                        Code::NotApplicable,
                        format!(
                            "`{name}` cannot follow the parameter that takes the arguments that are left"
                        ),
                    );
                }
                Some(_) if is_given => {
                    return refuse(
                        Code::NameCollision,
                        format!("there is a parameter `{name}` already; to keep it, give only its name"),
                    );
                }
                Some(index) if old[index].is_rest => {
                    keeps_rest = true;
                    continue;
                }
                Some(index) => Slot::Kept(index),
                None if is_given => Program::require_usable_name(name).map(|()| Slot::New(parameter))?,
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
        let order = Self { slots, old_names, drops_rest: !keeps_rest && old.iter().any(|it| it.is_rest) };
        if order.unchanged() == order.slots.len()
            && order.slots.len() == order.old_count()
            && !order.drops_rest
        {
            return refuse(Code::NotApplicable, "the function has these parameters already".to_owned());
        }
        Ok(order)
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
        self.arrange(count).into_iter().eq((0..count).map(|it| Some(Slot::Kept(it))))
    }

    /// What a call with so many arguments passes afterwards. `None` is `undefined`.
    pub(super) fn arrange(&self, count: usize) -> Vec<Option<Slot<'s>>> {
        let own = self.slots.iter().map(|&slot| match slot {
            Slot::Kept(index) => (index < count).then_some(slot),
            Slot::New(it) => it.value.is_some().then_some(slot),
        });
        let beyond = (self.old_count()..count).filter(|_| !self.drops_rest).map(|it| Some(Slot::Kept(it)));
        let mut all: Vec<_> = own.chain(beyond).collect();
        all.truncate(all.iter().rposition(Option::is_some).map_or(0, |it| it + 1));
        all
    }
}
