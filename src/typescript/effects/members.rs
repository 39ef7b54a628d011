//! The functions that the project defines as members of a name, in whatever object.

use std::cell::RefCell;
use std::rc::Rc;

use oxc_ast::AstKind;
use oxc_ast::ast::{MethodDefinitionKind, PropertyKind};
use oxc_syntax::identifier::is_identifier_part;
use rustc_hash::FxHashMap;

use super::{callees, sources};
use crate::typescript::syntax::Node;
use crate::typescript::types::{Name, Types};

pub(super) struct Members<'t, 'p> {
    types: &'t Types<'p>,
    found: RefCell<FxHashMap<(Option<Name>, Role), Definitions<'p>>>,
}

type Definitions<'p> = Rc<[Definition<'p>]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Getter,
    Setter,
    Method,
}

#[derive(Clone, Copy)]
pub(super) struct Definition<'p> {
    /// The member of a class or a literal, or the target of an assignment.
    pub(super) member: Node<'p>,
    /// A function with a body. Anything else stands for code that cannot be read.
    pub(super) code: Node<'p>,
}

impl<'t, 'p> Members<'t, 'p> {
    pub(super) fn new(types: &'t Types<'p>) -> Self {
        Self { types, found: RefCell::default() }
    }

    /// A well-known symbol is named as in `[Symbol.iterator]`.
    pub(super) fn named(&self, name: &str, role: Role) -> Definitions<'p> {
        let word = name.trim_start_matches("[Symbol.").trim_matches(['#', ']']);
        self.find(Some(name), role, word, |before, after| match role {
            Role::Method if before.ends_with('.') && !name.starts_with('[') => !after.starts_with(['(', '.']),
            Role::Method => after.trim_start().starts_with(|it| "(<=:?!,}]\"'`/".contains(it)),
            _ => sources::may_follow(before, role.keyword()),
        })
    }

    /// The getters or the setters of any name.
    pub(super) fn accessors(&self, role: Role) -> Definitions<'p> {
        self.find(None, role, role.keyword(), |_, after| {
            let rest = after.trim_start();
            let after_name = rest.trim_start_matches(is_identifier_part);
            rest.starts_with(['[', '"', '\'', '#', '/'])
                || after_name.len() < rest.len() && after_name.trim_start().starts_with(['(', '/'])
        })
    }

    fn find(
        &self,
        name: Option<&str>,
        role: Role,
        word: &str,
        suits: impl Fn(&str, &str) -> bool,
    ) -> Definitions<'p> {
        let search = || {
            let mut found = Vec::new();
            let suits = |before: &str, _: &str, after: &str| suits(before, after);
            for module in sources::mentioning(self.types.program, &[word], suits) {
                let whole = sources::all_nodes(module).next().filter(|_| sources::is_in_damage(module, word));
                found.extend(whole.map(|it| Definition { member: it, code: it }));
                let members = sources::all_nodes(module).filter(|it| role_of(*it) == Some(role));
                let namesakes = members.filter(|it| name.is_none() || name_of(*it).as_deref() == name);
                found.extend(namesakes.filter_map(|it| self.definition(it)));
            }
            found.into()
        };
        self.found.borrow_mut().entry((name.map(Name::from), role)).or_insert_with(search).clone()
    }

    /// `None` if the member holds no code.
    fn definition(&self, member: Node<'p>) -> Option<Definition<'p>> {
        let (types, assignment) = (self.types, member.wrapped().parent().kind().as_assignment_expression());
        let value = assignment.map_or_else(|| member.initializer(), |it| Some(member.of(&it.right)))?;
        let may_be_called = || {
            let options = types.alternatives(types.upper_bound(types.of_node(value)));
            !value.is_function() && options.into_iter().any(|it| types.is_opaque(it) || types.is_callable(it))
        };
        let code = match callees::definition(types.program, value) {
            Some(function) if !member.has_decorator() => function,
            Some(_) => member,
            None => may_be_called().then_some(member)?,
        };
        Some(Definition { member, code })
    }
}

impl Role {
    fn keyword(self) -> &'static str {
        if self == Self::Setter { "set" } else { "get" }
    }
}

impl<'p> Definition<'p> {
    /// The class or the object literal. An assignment may give the member to any object.
    pub(super) fn owner(&self) -> Option<Node<'p>> {
        self.member.key().and_then(|_| self.member.owner())
    }
}

/// What a function that this member holds, or that this target is given, would be.
pub(super) fn role_of(member: Node<'_>) -> Option<Role> {
    match member.kind() {
        AstKind::MethodDefinition(it) if it.kind == MethodDefinitionKind::Get => Some(Role::Getter),
        AstKind::MethodDefinition(it) if it.kind == MethodDefinitionKind::Set => Some(Role::Setter),
        AstKind::ObjectProperty(it) if it.kind == PropertyKind::Get => Some(Role::Getter),
        AstKind::ObjectProperty(it) if it.kind == PropertyKind::Set => Some(Role::Setter),
        AstKind::MethodDefinition(_) | AstKind::ObjectProperty(_) | AstKind::PropertyDefinition(_) => {
            Some(Role::Method)
        }
        _ => (member.access().is_some() && member.is_target()).then_some(Role::Method),
    }
}

/// The name of a member, or of the one that an access reads.
pub(super) fn name_of(member: Node<'_>) -> Option<Name> {
    let (name, key) = match member.access() {
        Some(access) => (access.name.map(Name::from), access.key),
        None => (member.member_name().map(|it| it.0.into()), member.to(member.key()?.node_id())),
    };
    name.or_else(|| Some(format!("[{}]", callees::global_path(key)?).into()))
}
