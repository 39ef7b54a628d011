//! Stores that are defined by objects of state, getters and actions, and that have the keys of them all.

use super::{names, option};
use crate::libraries::typescript::Store as Words;
use crate::typescript::Program;
use crate::typescript::syntax::Node;

/// Through more constants and views than this, no store is looked for.
const DEEPEST: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Store<'p> {
    /// The call that defines it.
    pub(crate) call: Node<'p>,
    words: &'p Words,
}

impl<'p> Store<'p> {
    pub(crate) fn defined_by(program: &'p Program, call: Node<'p>) -> Option<Self> {
        Some(Self { call, words: names::plain_model_of_call(program, call)?.store.as_ref()? })
    }

    /// The store of which `key` is a member.
    pub(crate) fn declaring(program: &'p Program, key: Node<'p>) -> Option<Self> {
        key.kind().as_object_property()?;
        let store = key.ancestors().find_map(|outer| Self::defined_by(program, outer))?;
        store.objects().contains(&key.parent()).then_some(store)
    }

    /// The store whose members `value` has.
    pub(crate) fn behind(program: &'p Program, value: Node<'p>) -> Option<Self> {
        Self::within(program, value, DEEPEST)
    }

    /// The store whose state is given the keys of the object literal.
    pub(crate) fn patched_by(program: &'p Program, literal: Node<'p>) -> Option<Self> {
        Self::viewed_by(program, literal.wrapped().passed()?.0.callee()?, DEEPEST)
    }

    pub(crate) fn declares(self, name: &str) -> bool {
        self.objects().into_iter().any(|object| object.children().any(|key| super::is_named(key, name)))
    }

    /// The option that has its state stored.
    pub(crate) fn storage(self) -> Option<Node<'p>> {
        self.call
            .arguments()
            .into_iter()
            .find_map(|options| option(options.unwrapped(), &self.words.stored_by))
    }

    fn objects(self) -> Vec<Node<'p>> {
        let arguments = self.call.arguments().into_iter().map(Node::unwrapped);
        let parts = arguments.flat_map(|argument| match argument.is_function() {
            true => vec![argument],
            false => self.words.parts.iter().filter_map(|part| option(argument, part)).collect(),
        });
        let made =
            parts.flat_map(|part| part.callable().map_or_else(|| vec![part], |function| function.results()));
        made.map(Node::unwrapped).collect()
    }

    fn within(program: &'p Program, value: Node<'p>, room: usize) -> Option<Self> {
        let (value, room) = (names::constant(program, value), room.checked_sub(1)?);
        if value.is_this() {
            return Self::declaring(program, value.this_frame().parent());
        } else if let Some(parameter) = value.symbol().and_then(|symbol| symbol.own_binder()) {
            let function = parameter.node.frame();
            function.callable()?.binders().first().filter(|first| first.node == parameter.node)?;
            let of_getter = Self::declaring(program, function.parent()).filter(|store| {
                let getters = store.words.parts.get(1).map(String::as_str).unwrap_or_default();
                super::is_named(function.parent().parent().parent(), getters)
            });
            return of_getter.or_else(|| Self::patched_by(program, function));
        }
        let Some(callee) = value.callee() else { return Self::viewed_by(program, value, room) };
        match names::plain_model_of_call(program, value) {
            Some(model) if model.transparent => Self::within(program, *value.arguments().first()?, room),
            _ => Self::defined_by(program, names::constant(program, callee)),
        }
    }

    fn viewed_by(program: &'p Program, view: Node<'p>, room: usize) -> Option<Self> {
        let access = view.unwrapped().access()?;
        let name = access.name.filter(|name| name.starts_with('$'))?;
        Self::within(program, access.object, room)
            .filter(|store| store.words.views.iter().any(|view| view == name))
    }
}
