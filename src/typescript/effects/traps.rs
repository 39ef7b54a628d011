//! The objects that run code on a plain read or write although no type says so: proxies, and those that are
//! given accessors by a descriptor.
//!
//! Such an object is followed until it has a type of its own. From there on, whatever is like that type may be it.

use std::cell::OnceCell;

use oxc_ast::AstKind;

use super::typed::{self, Parts};
use super::{callees, members, sources};
use crate::analysis::Limit;
use crate::typescript::references::{self, Form, Reach};
use crate::typescript::syntax::Node;
use crate::typescript::types::{Name, Type, Types, Verdict};
use crate::typescript::{Space, Symbol, libraries};

/// An object that passes more places than this without a type may be any object.
const MOST_HOLDERS: Limit = Limit::new(400);

const MAKERS: [&str; 6] =
    ["Proxy", "defineProperty", "defineProperties", "create", "__defineGetter__", "__defineSetter__"];

pub(super) struct Traps<'t, 'p> {
    types: &'t Types<'p>,
    all: OnceCell<Vec<Trap<'p>>>,
}

#[derive(Default)]
struct Trap<'p> {
    is_proxy: bool,
    /// The members that it catches. `None` for any.
    names: Option<Vec<Name>>,
    /// The expressions and patterns that may have the object for their value.
    holders: Vec<Node<'p>>,
    types: Vec<Type>,
    spread: Spread,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    #[default]
    Followed,
    /// It got out of sight without a type.
    Lost,
    Anywhere,
}

impl<'t, 'p> Traps<'t, 'p> {
    pub(super) fn new(types: &'t Types<'p>) -> Self {
        Self { types, all: OnceCell::new() }
    }

    /// Whether a use of the member `name` of `object`, or of any member, may run code.
    pub(super) fn may_catch(&self, object: Node<'p>, name: Option<&str>) -> bool {
        let object_itself = object.unwrapped();
        self.may_be_wrapped_by_library(object_itself)
            || !self.all().is_empty()
                && (self.all().iter().any(|it| it.covers(name) && it.holders.contains(&object_itself))
                    || typed::options(self.types, object).into_iter().any(|it| self.may_catch_type(it, name)))
    }

    /// Whether it is, or is a part of, what a library that is not known gives in place of an object of the project.
    fn may_be_wrapped_by_library(&self, object: Node<'p>) -> bool {
        let (types, program) = (self.types, self.types.program);
        let root = std::iter::successors(Some(object), |part| Some(part.receiver()?.unwrapped())).last();
        let Some(call) = root.map(|root| callees::value(program, root)) else { return false };
        let is_given_back = |argument: Node<'p>| {
            let made = typed::options(types, call);
            !made.is_empty()
                && typed::options(types, argument).into_iter().any(|given| {
                    !typed::is_vague(types, given)
                        && !types.is_callable(given)
                        && made
                            .iter()
                            .any(|&made| !typed::is_vague(types, made) && are_alike(types, given, made))
                })
        };
        call.callee().is_some_and(|callee| libraries::behind(program, callee).is_some())
            && call.arguments().into_iter().any(is_given_back)
    }

    pub(super) fn may_catch_type(&self, ty: Type, name: Option<&str>) -> bool {
        let types = self.types;
        let is_vague = typed::is_vague(types, ty);
        let may_be = |own: &Type| match name {
            _ if !is_vague => are_alike(types, *own, ty),
            Some(name) => types.property(*own, name).found().is_some() || *own == ty,
            None => true,
        };
        self.all().iter().filter(|it| it.covers(name)).any(|trap| match trap.spread {
            Spread::Anywhere => true,
            Spread::Lost if is_vague || trap.names.is_some() && name.is_some() => true,
            _ => trap.types.iter().any(may_be),
        })
    }

    fn all(&self) -> &[Trap<'p>] {
        self.all.get_or_init(|| {
            let types = self.types;
            let suits = |before: &str, word: &str, after: &str| {
                let of_object = || sources::may_follow(before.trim_end().trim_end_matches('.'), "Object");
                word != "create" || of_object() && !after.starts_with("(null)")
            };
            let nodes = sources::mentioning(types.program, &MAKERS, suits).flat_map(sources::all_nodes);
            let mut all: Vec<_> = nodes.filter_map(|it| Trap::made_by(types, it)).collect();
            all.iter_mut().for_each(|it| it.follow(types));
            // A proxy that another's handler returns stands for a member of that one.
            if all.iter().any(|it| it.is_proxy && it.spread != Spread::Followed) {
                for trap in all.iter_mut().filter(|it| it.is_proxy) {
                    trap.types = typed::reachable(types, std::mem::take(&mut trap.types), Parts::Members);
                    if trap.types.contains(&Type::NON_PRIMITIVE) {
                        trap.spread = Spread::Anywhere;
                    }
                    trap.types.retain(|it| !typed::is_vague(types, *it));
                }
            }
            all
        })
    }
}

impl<'p> Trap<'p> {
    fn made_by(types: &Types<'p>, call: Node<'p>) -> Option<Self> {
        let (callee, arguments) = (call.callee()?.unwrapped(), call.arguments());
        let keys = |key: Node<'p>| {
            types.alternatives(types.of_node(key)).into_iter().map(|it| types.key_name(it)).collect()
        };
        let described = |descriptors: Node<'p>| {
            let literal = callees::value(types.program, descriptors);
            if literal.kind().as_object_expression().is_none() {
                return may_define_accessor(types, literal).then_some(None);
            }
            let is_accessor =
                |it: &Node<'p>| it.initializer().is_none_or(|it| may_define_accessor(types, it));
            let names: Vec<_> = literal.children().filter(is_accessor).map(members::name_of).collect();
            (!names.is_empty()).then(|| names.into_iter().collect())
        };
        let path = callees::global_path(callee).unwrap_or_default();
        let (object, names) = match (path.trim_start_matches("globalThis."), &arguments[..]) {
            ("Proxy" | "Proxy.revocable", _) => {
                return Some(Self { is_proxy: true, holders: vec![call], ..Self::default() });
            }
            ("Object.defineProperty" | "Reflect.defineProperty", &[object, key, descriptor]) => {
                (object, may_define_accessor(types, descriptor).then(|| keys(key))?)
            }
            ("Object.defineProperties", &[object, descriptors]) => (object, described(descriptors)?),
            ("Object.create", &[_, descriptors]) => (call, described(descriptors)?),
            (_, &[key, _]) => {
                let legacy = callee.access().filter(|it| it.name.is_some_and(|it| MAKERS[4..].contains(&it)));
                (legacy?.object, keys(key))
            }
            _ => return None,
        };
        Some(Self { names, holders: vec![object.unwrapped(), call], ..Self::default() })
    }

    fn covers(&self, name: Option<&str>) -> bool {
        self.names.as_ref().zip(name).is_none_or(|(own, name)| own.iter().any(|it| **it == *name))
    }

    fn follow(&mut self, types: &Types<'p>) {
        let mut done = 0;
        while let Some(&holder) = self.holders.get(done) {
            if done >= MOST_HOLDERS.get() {
                self.spread = Spread::Anywhere;
                return;
            }
            done += 1;
            let is_typed = self.note_types(types, holder);
            // A descriptor changes the object for those who had it before, too.
            let earlier = if self.is_proxy || is_typed { Some(Vec::new()) } else { origins(types, holder) };
            let later = if is_typed { Some(Vec::new()) } else { destinations(types, holder) };
            if earlier.is_none() || later.is_none() {
                self.spread = self.spread.max(Spread::Lost);
            }
            for next in [earlier, later].into_iter().flatten().flatten().map(Node::unwrapped) {
                if !self.holders.contains(&next) {
                    self.holders.push(next);
                }
            }
        }
    }

    /// Answers whether the object has a type with members of its own from here on.
    fn note_types(&mut self, types: &Types<'p>, holder: Node<'p>) -> bool {
        let (whole, access) = (holder.wrapped(), holder.access());
        let class = access
            .filter(|it| it.name == Some("prototype"))
            .and_then(|it| callees::definition(types.program, it.object))
            .filter(|it| it.kind().as_class().is_some());
        let outer = match class {
            Some(class) => types.own_type(class),
            None if holder.is_expression() => types.of_node(whole),
            None => typed::held(types, holder),
        };
        let expected = holder.is_expression().then(|| types.expected(whole)).flatten();
        let objects = |ty: Type| typed::objects(types, ty).into_iter();
        for ty in [outer, typed::held(types, holder)].into_iter().chain(expected).flat_map(objects) {
            if !typed::is_vague(types, ty) && !self.types.contains(&ty) {
                self.types.push(ty);
            }
        }
        // `Proxy.revocable` answers with an object that holds the proxy.
        if holder.callee().and_then(Node::last_name) == Some("revocable") {
            self.types
                .extend(objects(types.member(outer, "proxy")).filter(|it| !typed::is_vague(types, *it)));
            return false;
        }
        let is_distinct = |ty: Type| {
            (holder.is_this() || !types.is_generic(types.resolve(ty)))
                && objects(ty).all(|it| types.keys(it).is_some_and(|it| !it.is_empty()))
        };
        is_distinct(outer)
            || expected.is_some_and(|it| self.is_proxy && objects(it).len() > 0 && is_distinct(it))
    }
}

/// Whether it may have `get` or `set`. One that is taken from another object only repeats what that has.
fn may_define_accessor<'p>(types: &Types<'p>, descriptor: Node<'p>) -> bool {
    let value = callees::value(types.program, descriptor);
    let source = value.callee().and_then(callees::global_path);
    match value.kind() {
        AstKind::ObjectExpression(_) => {
            value.children().any(|it| it.member_name().is_none_or(|it| matches!(&*it.0, "get" | "set")))
        }
        _ => !source.is_some_and(|it| it.contains(".getOwnPropertyDescriptor")),
    }
}

/// Whether one object may be known by both types.
fn are_alike(types: &Types<'_>, own: Type, other: Type) -> bool {
    let fits = |source: Type, target: Type| {
        let is_exact = types.variables(source).is_empty() && types.variables(target).is_empty();
        typed::may_pass_for(types, source, target)
            && !(is_exact && types.assignable(source, target) == Verdict::No)
    };
    let has_members = |ty: Type| types.keys(ty).is_none_or(|it| !it.is_empty());
    own == other || fits(own, other) || has_members(own) && fits(other, own)
}

/// Where the value of `holder` comes from. `None` if that is not known.
fn origins<'p>(types: &Types<'p>, holder: Node<'p>) -> Option<Vec<Node<'p>>> {
    if matches!(holder.kind(), AstKind::ObjectExpression(_) | AstKind::ArrayExpression(_))
        || holder.is_function()
        || holder.callee().is_some()
    {
        return Some(Vec::new());
    }
    let symbol = callees::meant(types.program, holder)?;
    let mut found = uses(types, symbol)?;
    if let Some(binder) = symbol.own_binder().filter(|it| it.is_parameter()) {
        let function = binder.node.frame();
        let index = function.callable()?.binders().iter().position(|it| it.node == binder.node)?;
        found.extend(calls(types, function)?.into_iter().filter_map(|it| it.arguments().get(index).copied()));
    }
    Some(found)
}

/// Where the value of `holder` goes. `None` if that is not known.
fn destinations<'p>(types: &Types<'p>, holder: Node<'p>) -> Option<Vec<Node<'p>>> {
    let (whole, parent) = (holder.wrapped(), holder.wrapped().parent());
    let bound = |pattern: Node<'p>| pattern.symbol().map_or(Some(vec![pattern]), |it| uses(types, it));
    match parent.kind() {
        _ if !holder.is_expression() || holder.is_target() || holder.is_in_type() => Some(Vec::new()),
        _ if whole.is_arrow_body() || parent.kind().as_return_statement().is_some() => {
            calls(types, whole.frame())
        }
        _ if let Some(binder) = parent.binder() => bound(binder.pattern),
        _ if let Some((call, index)) = whole.passed() => match callees::global_path(call.callee()?) {
            Some(_) => Some(Vec::new()),
            None => {
                let function = callees::definition(types.program, call.callee()?)?.callable()?;
                function.binders().get(index).map_or(Some(Vec::new()), |it| bound(it.pattern))
            }
        },
        AstKind::AssignmentExpression(it) => {
            let mut found = uses(types, parent.to(it.left.node_id()).symbol()?)?;
            found.push(parent);
            Some(found)
        }
        AstKind::ConditionalExpression(it) if whole.is(&it.test) => Some(Vec::new()),
        AstKind::ConditionalExpression(_)
        | AstKind::LogicalExpression(_)
        | AstKind::SequenceExpression(_)
        | AstKind::AwaitExpression(_) => Some(vec![parent]),
        AstKind::ObjectProperty(_)
        | AstKind::ArrayExpression(_)
        | AstKind::PropertyDefinition(_)
        | AstKind::AssignmentPattern(_)
        | AstKind::YieldExpression(_)
        | AstKind::JSXExpressionContainer(_) => None,
        AstKind::ExportDefaultDeclaration(_) if !holder.is_name() => None,
        _ => (holder.callee().and_then(Node::last_name) != Some("revocable")).then(Vec::new),
    }
}

/// `None` if the function is also used as a value, or is a method.
fn calls<'p>(types: &Types<'p>, function: Node<'p>) -> Option<Vec<Node<'p>>> {
    let own_name = function.kind().as_function().and_then(|it| function.module.declared_by(it.id.as_ref()?));
    let symbol = function.wrapped().parent().binder().map_or(own_name, |it| it.variable())?;
    let is_link = |it: &Node<'p>| {
        it.is_in_type()
            || matches!(
                it.parent().kind(),
                AstKind::ExportSpecifier(_) | AstKind::ExportDefaultDeclaration(_)
            )
    };
    uses(types, symbol)?.into_iter().filter(|it| !is_link(it)).map(Node::called).collect()
}

/// In any file.
fn uses<'p>(types: &Types<'p>, symbol: Symbol<'p>) -> Option<Vec<Node<'p>>> {
    if symbol.module.scopes.links.exports_of(symbol.id).next().is_none() && !types.program.is_global(symbol) {
        return Some(symbol.uses().collect());
    }
    let found = references::find(types.program, symbol, Space::VALUE, Reach::ThroughAliases).ok()?;
    let reads = found.sites.iter().filter_map(|site| match site.form {
        Form::Name => Some(Node::around(site.module, site.range)).filter(|it| it.is_name()),
        Form::Member => Some(Node::around(site.module, site.range).parent()),
        _ => None,
    });
    Some(reads.collect())
}
