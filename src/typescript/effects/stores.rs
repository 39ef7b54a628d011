//! Whether the project may write a member after its object has been constructed.

use std::cell::RefCell;

use oxc_ast::AstKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{callees, sources, typed};
use crate::analysis::Limit;
use crate::text::{FilePath, mentions};
use crate::typescript::syntax::Node;
use crate::typescript::types::{Name, Type, Types};
use crate::typescript::{Symbol, stdlib};

/// A larger project is taken to have a store by a computed key that can reach any object.
const MOST_FILES: Limit = Limit::new(150);

const STORES_BY_KEY: [&str; 4] =
    ["Object.defineProperty", "Reflect.defineProperty", "Reflect.deleteProperty", "Reflect.set"];
const COPIES: [&str; 2] = ["Object.assign", "Object.defineProperties"];

pub(super) struct Stores<'t, 'p> {
    types: &'t Types<'p>,
    /// The members that were read as data which code that does not know their names is free to write.
    open: RefCell<FxHashSet<Name>>,
    answers: RefCell<FxHashMap<(Name, Aim), bool>>,
}

/// Which stores by a computed key count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Aim {
    /// Those into an object whose type has the member.
    Typed,
    /// Also those into an object of which nothing is known.
    Blind,
}

impl<'t, 'p> Stores<'t, 'p> {
    pub(super) fn new(types: &'t Types<'p>) -> Self {
        Self { types, open: RefCell::default(), answers: RefCell::default() }
    }

    /// Notes a read of the member that has these declarations.
    pub(super) fn note_read(&self, name: &str, declarations: &[Node<'p>]) {
        let is_sealed = |it: &Node<'p>| {
            it.is_readonly()
                || it.is_hidden()
                || it.owner().is_some_and(|it| it.grouped().parent().is_const_cast())
                || matches!(it.kind(), AstKind::MethodDefinition(_) | AstKind::TSEnumMember(_))
        };
        if !declarations.iter().all(is_sealed) {
            self.open.borrow_mut().insert(name.into());
        }
    }

    pub(super) fn may_write(&self, name: &str) -> bool {
        self.finds(name, Aim::Typed) || self.open.borrow().contains(name) && self.finds(name, Aim::Blind)
    }

    fn finds(&self, name: &str, aim: Aim) -> bool {
        let (program, word) = (self.types.program, name.trim_start_matches('#'));
        let stores = |module| {
            sources::is_in_damage(module, word)
                || sources::all_nodes(module).any(|it| self.stores(it, name, aim))
        };
        let search = || match aim {
            Aim::Typed => sources::holding(program, &[word], |text| may_store(text, word)).any(stores),
            Aim::Blind => {
                let mut files = program.snapshot.files_below(&FilePath::default());
                files.retain(|it| it.is_typescript());
                files.len() > MOST_FILES.get() || sources::parsed(program, &files).any(stores)
            }
        };
        *self.answers.borrow_mut().entry((name.into(), aim)).or_insert_with(search)
    }

    fn stores(&self, node: Node<'p>, name: &str, aim: Aim) -> bool {
        if let Some(access) = node.access().filter(|_| node.is_target()) {
            return match access.name {
                Some(own) => own == name && !is_under_construction(access.object),
                None => self.stores_by_key(access.object, access.key, name, aim),
            };
        }
        let Some(path) = node.callee().and_then(callees::global_path) else { return false };
        match &node.arguments()[..] {
            [target, key, ..] if STORES_BY_KEY.contains(&&*path) => {
                self.stores_by_key(*target, *key, name, aim)
            }
            [target, sources @ ..] if COPIES.contains(&&*path) && !is_unfinished(*target) => {
                let may_give = |source: &Node<'p>| match source.unwrapped().kind() {
                    AstKind::ObjectExpression(_) => {
                        source.unwrapped().children().any(|it| it.member_name().is_none_or(|it| it.0 == name))
                    }
                    _ => true,
                };
                sources.iter().any(|it| self.declares(*it, name))
                    || sources.iter().any(may_give) && self.may_have(*target, name, aim)
            }
            _ => false,
        }
    }

    fn stores_by_key(&self, object: Node<'p>, key: Node<'p>, name: &str, aim: Aim) -> bool {
        let types = self.types;
        if name.starts_with('#') || is_unfinished(object) {
            return false;
        }
        let keys = types.alternatives(types.upper_bound(types.of_node(key)));
        let is_named = keys.iter().any(|it| types.key_name(*it).is_some_and(|it| *it == *name));
        let is_open =
            |it: &Type| types.literal_of(*it).is_none() && !matches!(*it, Type::NUMBER | Type::SYMBOL);
        is_named || keys.iter().any(is_open) && self.may_have(object, name, aim)
    }

    fn may_have(&self, object: Node<'p>, name: &str, aim: Aim) -> bool {
        let types = self.types;
        let is_passed =
            object.unwrapped().symbol().and_then(Symbol::binder).is_some_and(|it| it.is_parameter());
        let is_vague = |it: Type| {
            typed::is_vague(types, it) || is_passed && types.index_signature(it, Type::STRING).is_some()
        };
        self.declares(object, name)
            || aim == Aim::Blind
                && (object.unwrapped().is_this() || typed::options(types, object).into_iter().any(is_vague))
    }

    /// Whether the type of `object` has the member, and not from the prototype of a built-in.
    fn declares(&self, object: Node<'p>, name: &str) -> bool {
        typed::options(self.types, object).into_iter().any(|ty| {
            self.types.property(ty, name).found().is_some_and(|it| {
                it.declarations.is_empty() || !it.declarations.iter().all(|it| stdlib::is_standard(it.module))
            })
        })
    }
}

/// Whether a file may store into the member `word` by its name, or by a computed key that the compiler has accepted.
fn may_store(text: &str, word: &str) -> bool {
    let is_target = |before: &str, after: &str| {
        let is_member = before.ends_with(['"', '\'', '`']) || sources::may_follow(before, ".");
        is_member && !after.starts_with(['(', '.'])
    };
    let is_indexed = |_: &str, after: &str| {
        let rest = after.trim_start_matches(|it: char| it.is_whitespace() || ")!".contains(it));
        rest.starts_with(['[', '/']) || rest.starts_with("as")
    };
    sources::has_word(text, word, is_target)
        || sources::has_word(text, "this", is_indexed)
        || ["assign", "defineProperty", "defineProperties", "Reflect"].iter().any(|it| mentions(text, it))
}

fn is_under_construction(object: Node<'_>) -> bool {
    object.unwrapped().is_this() && object.frame().is_constructor()
}

/// Whether the function that fills this object has only just made it.
fn is_unfinished(object: Node<'_>) -> bool {
    let object = object.unwrapped();
    let local = object.symbol().filter(|it| it.frame() == object.frame() && !it.is_top_level());
    let value = local.and_then(Symbol::only_value).map_or(object, Node::unwrapped);
    is_under_construction(object)
        || matches!(value.kind(), AstKind::ObjectExpression(_) | AstKind::ArrayExpression(_))
        || value.callee().and_then(callees::global_path).is_some_and(|it| it == "Object.create")
}
