//! What the project does with the members of a name, in whatever object.

use std::cell::RefCell;
use std::rc::Rc;

use oxc_ast::AstKind;
use oxc_ast::ast::{MethodDefinitionKind, PropertyKind};
use rustc_hash::FxHashMap;

use crate::text::TextRange;
use crate::typescript::syntax::{Node, names};
use crate::typescript::{Module, Program};

const STORES_BY_KEY: [&str; 3] = ["Object.defineProperty", "Reflect.deleteProperty", "Reflect.set"];

pub(super) struct Members<'p> {
    program: &'p Program,
    reassigned: RefCell<FxHashMap<String, bool>>,
    functions: RefCell<FxHashMap<(String, Role), Functions<'p>>>,
}

type Functions<'p> = Rc<[Node<'p>]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Getter,
    Setter,
    Method,
}

impl<'p> Members<'p> {
    pub(super) fn new(program: &'p Program) -> Self {
        Self { program, reassigned: RefCell::default(), functions: RefCell::default() }
    }

    /// Whether a member of this name may be written after its object has been constructed.
    pub(super) fn is_reassigned(&self, name: &str) -> bool {
        *self.reassigned.borrow_mut().entry(name.to_owned()).or_insert_with(|| {
            let may_store = |text: &str| {
                text.contains("Object.assign(") || text.contains("this[") || may_assign(text, name)
            };
            let Some(modules) = self.modules(name, may_store) else { return true };
            modules.into_iter().flat_map(all_nodes).any(|it| stores(it, name))
        })
    }

    /// The functions that classes and object literals define in this role.
    pub(super) fn functions(&self, name: &str, role: Role) -> Rc<[Node<'p>]> {
        let find = || {
            let defines = |text: &str| {
                names::name_ranges(text, name).any(|it| {
                    let before = text[..it.start().to_usize()].trim_end();
                    match role {
                        Role::Getter => before.ends_with("get"),
                        Role::Setter => before.ends_with("set"),
                        Role::Method => {
                            !before.ends_with('.')
                                && text[it.end().to_usize()..].trim_start().starts_with(['(', '<', '='])
                        }
                    }
                })
            };
            let nodes = self.modules(name, defines).into_iter().flatten().flat_map(all_nodes);
            nodes
                .filter_map(|it| {
                    defined(it).or_else(|| function_field(it)).filter(|it| it.0 == name && it.1 == role)
                })
                .map(|it| it.2)
                .collect()
        };
        self.functions.borrow_mut().entry((name.to_owned(), role)).or_insert_with(find).clone()
    }

    /// Reading a text is far cheaper than parsing it.
    fn modules(&self, name: &str, is_wanted: impl Fn(&str) -> bool) -> Option<Vec<&'p Module>> {
        let mut paths = self.program.files_mentioning(&[name.trim_start_matches('#')]);
        paths.retain(|it| self.program.snapshot.read(it).is_ok_and(|it| is_wanted(it.text())));
        self.program.modules(&paths).ok()
    }
}

/// The name, the role and the function of a method or an accessor.
pub(super) fn defined(member: Node<'_>) -> Option<(&str, Role, Node<'_>)> {
    let (key, role, function) = match member.kind() {
        AstKind::MethodDefinition(it) => {
            let role = match it.kind {
                MethodDefinitionKind::Get => Role::Getter,
                MethodDefinitionKind::Set => Role::Setter,
                _ => Role::Method,
            };
            (&it.key, role, it.value.node_id())
        }
        AstKind::ObjectProperty(it) if it.kind == PropertyKind::Get => {
            (&it.key, Role::Getter, it.value.node_id())
        }
        AstKind::ObjectProperty(it) if it.kind == PropertyKind::Set => {
            (&it.key, Role::Setter, it.value.node_id())
        }
        AstKind::ObjectProperty(it) if it.method => (&it.key, Role::Method, it.value.node_id()),
        _ => return None,
    };
    Some((member.module.text(key).trim_matches(['"', '\'']), role, member.to(function)))
}

/// `name = () => ...`, which overrides a method as well as another method does.
fn function_field(member: Node<'_>) -> Option<(&str, Role, Node<'_>)> {
    let key = &member.kind().as_property_definition()?.key;
    Some((member.module.text(key), Role::Method, member.initializer().filter(|it| it.is_function())?))
}

fn all_nodes(module: &Module) -> impl Iterator<Item = Node<'_>> {
    module.nodes().iter().map(move |it| Node { module, id: it.id() })
}

fn may_assign(text: &str, name: &str) -> bool {
    names::name_ranges(text, name).any(|it: TextRange| {
        let (before, after) = (&text[..it.start().to_usize()], text[it.end().to_usize()..].trim_start());
        let line = before.rsplit('\n').next().unwrap_or_default();
        let is_member = before.ends_with(['.', '"', '\'']);
        is_member
            && (!after.starts_with(['(', '.', ')', ';'])
                || ["++", "--", "delete"].iter().any(|it| line.contains(it)))
    })
}

fn stores(node: Node<'_>, name: &str) -> bool {
    let is_under_construction =
        |object: Node<'_>| object.unwrapped().is_this() && object.frame().is_constructor();
    // Nothing is known of the keys, so these count for all members of the class.
    let may_have_it = |object: Node<'_>| {
        let owner = object.this_frame().class_and_member().filter(|_| object.unwrapped().is_this());
        owner.is_some_and(|(class, _)| names::name_ranges(class.text(), name).next().is_some())
            && !is_under_construction(object)
    };
    match node.access() {
        Some(access) if node.is_target() => match access.name {
            Some(it) => it == name && !is_under_construction(access.object),
            None => may_have_it(access.object),
        },
        _ if node.callee().is_some_and(|it| it.text() == "Object.assign") => match &node.arguments()[..] {
            [target, ..]
                if matches!(target.kind(), AstKind::ObjectExpression(_))
                    || is_under_construction(*target) =>
            {
                false
            }
            [target, sources @ ..] => {
                may_have_it(*target)
                    || !target.is_this()
                        && sources.iter().any(|it| !it.text().starts_with('{') || it.text().contains(name))
            }
            [] => false,
        },
        _ if node.callee().is_some_and(|it| STORES_BY_KEY.contains(&it.text())) => {
            node.arguments().get(1).is_some_and(|key| key.text().trim_matches(['"', '\'']) == name)
        }
        _ => false,
    }
}
