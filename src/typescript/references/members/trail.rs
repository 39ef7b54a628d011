//! Where one value has got to, through variables, fields and parameters.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::typescript::Symbol;
use crate::typescript::syntax::Node;
use crate::typescript::types::Type;

/// What an expression or a pattern has for a value.
#[derive(Clone)]
pub(super) struct Load<'p> {
    pub(super) ty: Type,
    /// The keys under which code on the way has put it, innermost first. `None` is any element.
    pub(super) wrapping: Vec<Option<&'p str>>,
}

pub(super) struct Trail<'p> {
    /// Where the value was last seen with its type.
    pub(super) origin: Node<'p>,
    pub(super) waiting: Vec<(Node<'p>, Load<'p>)>,
    pub(super) seen: FxHashSet<(Node<'p>, Type)>,
    /// The fields that it has been stored in, and whose readers elsewhere are yet to be found.
    pub(super) fields: Vec<(Node<'p>, Load<'p>)>,
    /// The call by which each function was entered.
    pub(super) calls: FxHashMap<Node<'p>, Node<'p>>,
    /// What stands for each parameter of those. `None` once two calls differ.
    arguments: FxHashMap<Symbol<'p>, Option<Node<'p>>>,
}

impl<'p> Trail<'p> {
    pub(super) fn new(origin: Node<'p>, ty: Type) -> Self {
        let (seen, fields, calls, arguments) = Default::default();
        Self {
            origin,
            waiting: vec![(origin, Load { ty, wrapping: Vec::new() })],
            seen,
            fields,
            calls,
            arguments,
        }
    }

    /// The argument, for a parameter that one call has filled.
    pub(super) fn given(&self, value: Node<'p>) -> Node<'p> {
        value.symbol().and_then(|it| *self.arguments.get(&it)?).unwrap_or(value)
    }

    pub(super) fn enter(&mut self, function: Node<'p>, call: Node<'p>, index: usize, load: Load<'p>) {
        let (binders, arguments) =
            (function.callable().map(|it| it.binders()).unwrap_or_default(), call.arguments());
        let plain = arguments.iter().take_while(|it| it.kind().as_spread_element().is_none());
        for (binder, &argument) in binders.iter().zip(plain).filter(|it| !it.0.is_rest) {
            let Some(parameter) = binder.variable().filter(|it| !it.is_reassigned()) else { continue };
            let argument = Some(self.given(argument.unwrapped()));
            let known = *self.arguments.entry(parameter).or_insert(argument);
            if known.is_some() && known != argument {
                // What was judged by the first call's argument is judged again.
                self.arguments.insert(parameter, None);
                self.seen.clear();
            }
        }
        self.calls.insert(function, call);
        match binders.get(index).or(binders.last().filter(|it| it.is_rest)) {
            Some(binder) if binder.is_rest => self.waiting.push((binder.pattern, load.under(None))),
            Some(binder) => {
                if binder.node.kind().as_formal_parameter().is_some_and(|it| it.has_modifier()) {
                    self.store(binder.node, &load);
                }
                self.waiting.push((binder.pattern, load));
            }
            None => {}
        }
    }

    /// The value is kept in a variable, in a field of `this`, or somewhere inside one of those.
    pub(super) fn store(&mut self, target: Node<'p>, load: &Load<'p>) {
        let target = target.unwrapped();
        let reads: Vec<_> = match (target.symbol(), target.access()) {
            (Some(variable), _) => variable.uses().collect(),
            (_, Some(access)) if !access.object.unwrapped().is_this() => {
                if !is_made_here(access.object) {
                    self.fields.push((target, load.clone()));
                }
                return self.store(access.object, &load.clone().under(access.name));
            }
            _ => {
                self.fields.push((target, load.clone()));
                field_reads(target)
            }
        };
        self.waiting.extend(reads.into_iter().filter(|it| !it.is_target()).map(|it| (it, load.clone())));
    }
}

impl<'p> Load<'p> {
    pub(super) fn under(mut self, key: Option<&'p str>) -> Self {
        self.wrapping.push(key);
        self
    }
}

/// Whether it is a variable with a literal for its value. Any other object may be known to other code, as a request is.
fn is_made_here(object: Node<'_>) -> bool {
    let value = object.unwrapped().symbol().and_then(Symbol::only_value);
    value.is_some_and(|it| it.unwrapped().kind().as_object_expression().is_some())
}

/// Each `this.name` in the class that declares or assigns a field of that name; in its file, if there is no class.
fn field_reads(field: Node<'_>) -> Vec<Node<'_>> {
    let Some((name, _)) = field.member_name() else {
        return Vec::new();
    };
    let class =
        field.ancestors().find(|it| it.kind().as_class().is_some()).or_else(|| field.ancestors().last());
    let reads_it = |it: &Node<'_>| {
        it.access().is_some_and(|it| it.name == Some(&*name) && it.object.unwrapped().is_this())
    };
    class.into_iter().flat_map(Node::descendants).filter(reads_it).collect()
}
