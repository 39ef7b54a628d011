//! The functions of the project that run without being named: when an object is converted, serialised or read,
//! or stands in for a built-in container.

use oxc_ast::AstKind;

use super::members::{self, Definition, Role};
use super::trace::Tracer;
use super::typed::{self, Origin};
use super::{Effects, State, callees, sources};
use crate::analysis::evaluation::Failure;
use crate::typescript::stdlib;
use crate::typescript::syntax::{Node, names};
use crate::typescript::types::{Shape, Type};

const CONVERSIONS: [&str; 3] = ["[Symbol.toPrimitive]", "valueOf", "toString"];
/// The built-ins whose methods have a model.
const CONTAINERS: [&str; 7] = ["Array", "Map", "Set", "WeakMap", "WeakSet", "Date", "RegExp"];

impl<'p> Effects<'_, 'p> {
    /// Whether a value of `ty`, which is no union, may be an object that has this member.
    pub(super) fn may_have(&self, ty: Type, definition: &Definition<'p>) -> bool {
        let types = self.types;
        let Some(owner) = definition.owner().filter(|_| !typed::is_vague(types, ty)) else { return true };
        let declaration = match types.shape(ty) {
            Shape::Instance(it, _) => Some(*it),
            _ => None,
        };
        let is_nominal = declaration
            .is_some_and(|it| it.kind().as_class().is_some() || stdlib::is_standard(it.module))
            || matches!(types.shape(ty), Shape::Tuple(..));
        match owner.kind() {
            // A subclass may have whatever else an interface asks for.
            AstKind::Class(_) if !is_nominal => true,
            AstKind::Class(_) if definition.member.is_static() => false,
            AstKind::Class(_) => {
                let own = types.own_type(owner);
                types.as_base(ty, owner).is_some()
                    || declaration.is_some_and(|it| types.as_base(own, it).is_some())
                    || typed::may_pass_for(types, own, ty)
            }
            _ => typed::may_pass_for(types, types.of_node(owner), ty),
        }
    }

    /// The getters or setters that `object.name` may run.
    pub(super) fn accessors(
        &self,
        object: Node<'p>,
        name: &str,
        origin: &Origin<'p>,
        role: Role,
    ) -> Vec<Node<'p>> {
        let is_accessor = |it: &Node<'p>| members::role_of(*it).is_some_and(|it| it != Role::Method);
        let is_declared = match origin {
            Origin::BuiltIn(_) => return self.overrides(object, name, role),
            Origin::Project(all) if all.iter().all(|it| it.is_hidden() && !is_accessor(it)) => {
                return Vec::new();
            }
            Origin::Project(all) => {
                all.iter().any(|it| is_accessor(it) || matches!(it.kind(), AstKind::TSPropertySignature(_)))
            }
            Origin::Library | Origin::Unknown => true,
        };
        let mut found = self.members.named(name, role).to_vec();
        found.retain(|it| is_declared || self.may_be_on(object, it));
        found.into_iter().map(|it| it.code).collect()
    }

    /// The project's own versions of a member that `object` has from a built-in.
    pub(super) fn overrides(&self, object: Node<'p>, name: &str, role: Role) -> Vec<Node<'p>> {
        let types = self.types;
        let is_plain = || {
            let value = callees::value(self.program, object);
            typed::is_primitive(types, object)
                || matches!(value.kind(), AstKind::ArrayExpression(_) | AstKind::RegExpLiteral(_))
                || value.kind().as_new_expression().is_some()
                    && value.callee().and_then(callees::global_path).is_some()
        };
        let stand_ins = self.stand_ins();
        if stand_ins.is_empty() {
            return Vec::new();
        }
        let stands_in = |definition: &Definition<'p>| match definition.owner() {
            Some(owner) => {
                let derives = |base: &Node<'p>| {
                    owner.kind().as_class().is_some() && types.as_base(types.own_type(owner), *base).is_some()
                };
                stand_ins.iter().any(|it| *it == owner || derives(it))
                    && !is_plain()
                    && self.may_be_on(object, definition)
            }
            None => stand_ins.contains(&definition.member),
        };
        self.members.named(name, role).iter().filter(|it| stands_in(it)).map(|it| it.code).collect()
    }

    pub(super) fn may_be_on(&self, object: Node<'p>, definition: &Definition<'p>) -> bool {
        typed::options(self.types, object).into_iter().any(|ty| self.may_have(ty, definition))
    }

    /// The classes and literals that extend or imitate a built-in container, and the stores into its prototype.
    fn stand_ins(&self) -> &[Node<'p>] {
        self.stand_ins.get_or_init(|| {
            let is_container = |name: Node<'p>| {
                let value = if name.is_name() { callees::value(self.program, name) } else { name };
                typed::is_global(value) && CONTAINERS.contains(&value.text())
            };
            let extends_one = |node: &Node<'p>| match (node.kind(), node.access()) {
                (AstKind::Class(it), _) => {
                    it.heritage_expression().is_some_and(|base| node.of(base).own_code().any(is_container))
                }
                (_, Some(access)) if node.is_target() => {
                    let owner = access.object.unwrapped().access().filter(|it| it.name == Some("prototype"));
                    owner.is_some_and(|it| is_container(it.object.unwrapped()))
                }
                _ => false,
            };
            let suits = |before: &str, _: &str, after: &str| {
                let is_base = sources::may_follow(before, "extends") || before.ends_with('(');
                is_base && !after.starts_with('.') && before.contains("class")
                    || after.trim_start().starts_with(".prototype")
            };
            let modules = sources::mentioning(self.program, &CONTAINERS, suits);
            let is_alias = |before: &str, _: &str, after: &str| {
                sources::may_follow(before, "=")
                    && !after.trim_start_matches(' ').starts_with(['.', '(', '<', '['])
            };
            let values =
                sources::mentioning(self.program, &CONTAINERS, is_alias).flat_map(sources::all_nodes);
            let aliases = values
                .filter_map(Node::binder)
                .filter(|alias| alias.value.is_some_and(|value| is_container(value.unwrapped())));
            let aliases: Vec<_> = aliases.filter_map(|alias| Some(alias.variable()?.name())).collect();
            let modules = modules.chain(
                aliases.iter().flat_map(|alias| sources::mentioning(self.program, &[alias], |_, _, _| true)),
            );
            let mut found: Vec<_> = modules.flat_map(sources::all_nodes).filter(extends_one).collect();

            let is_imitation = |owner: &Node<'p>| {
                let has = |name| names::name_ranges(owner.text(), name).next().is_some();
                ["forEach", "entries", "keys", "values"].into_iter().all(has)
            };
            let suits = |before: &str, _: &str, after: &str| {
                !before.ends_with('.') && [before, after].iter().any(|it| it.contains("iterator"))
            };
            let members = sources::mentioning(self.program, &["forEach"], suits).flat_map(sources::all_nodes);
            let loops = members
                .filter(|it| it.key().is_some() && members::name_of(*it).as_deref() == Some("forEach"));
            found.extend(
                loops
                    .filter(|it| members::role_of(*it).is_some())
                    .filter_map(Node::owner)
                    .filter(is_imitation),
            );
            found
        })
    }
}

impl<'p> Tracer<'_, '_, 'p> {
    /// Notes that all of a value is looked at.
    pub(super) fn inspect(&mut self, value: Node<'p>) {
        if !value.is_literal() && !typed::is_primitive(self.effects.types, value) {
            self.read(State::Contents);
            self.read(State::AnyMember);
            self.touch(value, None);
        }
    }

    /// Notes that a value becomes a text or a number. An array converts its elements.
    pub(super) fn convert(&mut self, value: Node<'p>) {
        let (effects, types) = (self.effects, self.effects.types);
        let reached = typed::reachable(types, typed::options(types, value), typed::Parts::Elements);
        if value.is_literal() || reached.is_empty() {
            return;
        }
        self.touch(value, None);
        CONVERSIONS.iter().for_each(|name| self.run_on(&reached, &effects.members.named(name, Role::Method)));
    }

    /// Notes what `JSON.stringify` runs, at any depth.
    pub(super) fn serialise(&mut self, value: Node<'p>) {
        let (effects, types) = (self.effects, self.effects.types);
        let reached = typed::reachable(types, typed::options(types, value), typed::Parts::Members);
        if !reached.is_empty() {
            self.inspect(value);
            self.run_on(&reached, &effects.members.named("toJSON", Role::Method));
            self.run_own_getters(&reached);
            if reached.iter().any(|it| effects.traps.may_catch_type(*it, None)) {
                self.opaque();
            }
        }
    }

    /// Notes that each member of its own is read, as by `{ ...value }`.
    pub(super) fn enumerate(&mut self, value: Node<'p>) {
        self.look_into(value, None);
        self.run_own_getters(&typed::options(self.effects.types, value));
    }

    /// Notes a read by a pattern, or of members that have no name here. It runs no getter.
    pub(super) fn look_into(&mut self, object: Node<'p>, name: Option<&str>) {
        self.trace.footprint.may_fail(Failure::OnBug);
        self.read(State::Contents);
        self.read(name.map_or(State::AnyMember, |it| State::Member(it.to_owned(), None)));
        self.touch(object, name);
    }

    /// Runs the getters or setters that a key which is not known may select.
    pub(super) fn select_any(&mut self, object: Node<'p>, role: Role) {
        let (effects, types) = (self.effects, self.effects.types);
        for ty in typed::options(types, object) {
            let is_in_reach = |it: &&Definition<'p>| {
                let is_literal = it.owner().is_none_or(|it| it.kind().as_class().is_none());
                let is_listed = members::name_of(it.member)
                    .is_some_and(|name| types.property(ty, &name).found().is_some());
                (is_literal || is_listed || typed::is_vague(types, ty)) && effects.may_have(ty, it)
            };
            effects.members.accessors(role).iter().filter(is_in_reach).for_each(|it| self.calls(it.code));
        }
    }

    /// Runs the method of this name, if the project gives the value one.
    pub(super) fn run_hook(&mut self, value: Node<'p>, name: &str) {
        let options = typed::options(self.effects.types, value);
        if !options.is_empty() {
            self.run_on(&options, &self.effects.members.named(name, Role::Method));
        }
    }

    /// A proxy, or an accessor that a descriptor defines, may do anything.
    pub(super) fn touch(&mut self, object: Node<'p>, name: Option<&str>) {
        if self.effects.traps.may_catch(object, name) {
            self.opaque();
        }
    }

    /// A class keeps its getters on its prototype.
    fn run_own_getters(&mut self, types: &[Type]) {
        let mut getters = self.effects.members.accessors(Role::Getter).to_vec();
        getters.retain(|it| it.owner().is_none_or(|it| it.kind().as_class().is_none()));
        self.run_on(types, &getters);
    }

    fn run_on(&mut self, types: &[Type], definitions: &[Definition<'p>]) {
        let effects = self.effects;
        let run = definitions.iter().filter(|it| types.iter().any(|ty| effects.may_have(*ty, it)));
        run.for_each(|it| self.calls(it.code));
    }
}
