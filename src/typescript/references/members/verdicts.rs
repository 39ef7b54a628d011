//! Grades each spelling, once all ties are known.

use oxc_ast::AstKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, Mark};
use super::spellings::{Role, owner_type};
use super::{Doubt, Family, Risk, Site};
use crate::report::Grade;
use crate::typescript::frameworks::decorators;
use crate::typescript::syntax::Node;
use crate::typescript::types::{Origin, Shape, Type, Types};
use crate::typescript::{Spanned, stdlib};

/// What is known of the spellings that are tied together.
#[derive(Default)]
struct Group<'p> {
    declarations: Vec<Node<'p>>,
    untyped: Option<Origin>,
    is_entry: bool,
    leaks: bool,
    enters: bool,
    supplies: Vec<Node<'p>>,
    is_injected: bool,
    is_lost: bool,
    is_hidden: bool,
    is_listed: bool,
    lookups: Vec<Node<'p>>,
    unnamed_reads: Vec<Node<'p>>,
    possible_names: Vec<Node<'p>>,
    holders: Vec<Type>,
    outside: Vec<(Node<'p>, &'p str)>,
    doubts: Vec<Doubt<'p>>,
}

impl<'p> Graph<'_, 'p> {
    pub(super) fn family_of(mut self, start: Node<'p>) -> Family<'p> {
        let spellings = std::mem::take(&mut self.spellings);
        let mut groups = self.groups();
        for spelling in spellings.iter().filter(|it| it.role == Role::Declaration) {
            groups.entry(self.group(spelling.node)).or_default().declarations.push(spelling.node);
        }
        let own_id = self.group(start);
        let mut own = groups.remove(&own_id).unwrap_or_default();
        let (foreign, exports): (Vec<_>, Vec<_>) = {
            let relatives = self.relatives(start).into_iter();
            relatives
                .filter(|it| !it.is_in_project() || it.kind().as_binding_identifier().is_some())
                .partition(|it| !it.is_in_project())
        };
        own.doubts.extend(exports.into_iter().map(|node| Doubt {
            node,
            reason: "this export stands in for it, and would keep its name",
            risk: Risk::Use,
        }));
        own.doubts.extend(
            own.declarations
                .iter()
                .filter_map(|&it| self.doubt_about(it, spellings.iter().any(|it| it.role == Role::Use))),
        );
        let is_described = |it: &Node<'p>| it.is_in_type();
        if own.declarations.iter().all(is_described)
            && spellings.iter().all(|it| !it.node.is_target() || self.group(it.node) != own_id)
        {
            let reason = "no code here makes an object that has it, so this value has its keys from outside";
            own.doubts.extend(own.supplies.iter().map(|&node| Doubt { node, reason, risk: Risk::Name }));
        }

        let has_rivals = groups.values().any(|it| !it.declarations.is_empty())
            || stdlib::owners_of(self.name).next().is_some();
        let (mut grades, mut sites) = (FxHashMap::default(), Vec::new());
        for spelling in spellings {
            let (id, node) = (self.group(spelling.node), spelling.node);
            let grade = match groups.get(&id) {
                _ if id == own_id => Some(Grade::Resolved),
                Some(other) => {
                    grades.entry(id).or_insert_with(|| self.grade(&own, other, node, has_rivals)).clone()
                }
                None => None,
            };
            let may_name = || {
                own.possible_names.contains(&node) || own.lookups.iter().any(|it| it.module == node.module)
            };
            let is_loose = spelling.role == Role::String
                && grade.is_none()
                && groups.get(&id).is_none_or(|it| it.declarations.is_empty());
            let grade = grade.or_else(|| {
                (is_loose && may_name())
                    .then(|| Grade::Uncertain("this string may be used as its key".to_owned()))
            });
            sites.extend(grade.map(|grade| Site { node, range: spelling.range, role: spelling.role, grade }));
        }
        sites.sort_by_key(|it| (it.node.module.path(), it.range.start()));
        own.doubts.sort_by_key(|it| (it.node.module.path(), it.node.start(), it.risk));
        own.doubts.dedup_by_key(|it| (it.node.module, it.node.start()));
        own.unnamed_reads.sort_by_key(|it| (it.module.path(), it.start()));
        own.unnamed_reads.dedup();
        own.doubts.retain(|it| it.node.is_in_project());
        let mut seen = FxHashSet::default();
        own.holders.retain(|&it| seen.insert(it));
        own.outside.retain(|(place, _)| place.is_in_project());
        own.outside.sort_by_key(|(place, _)| (place.module.path(), place.start()));
        own.outside.dedup_by_key(|(place, _)| (place.module, place.start()));
        Family {
            outside: own.outside,
            is_untied: own.enters || own.is_lost,
            settled: Vec::new(),
            declarations: [own.declarations, foreign].concat(),
            sites,
            prose: Vec::new(),
            doubts: own.doubts,
            unnamed_reads: own.unnamed_reads,
            holders: own.holders,
        }
    }

    /// Whether a declaration that is not tied to `start` has the shape of one that is.
    pub(super) fn has_twin(&mut self, start: Node<'p>) -> bool {
        let declared: Vec<_> =
            self.spellings.iter().filter(|it| it.role == Role::Declaration).map(|it| it.node).collect();
        let (own, others): (Vec<_>, Vec<_>) =
            declared.into_iter().partition(|&it| self.group(it) == self.group(start));
        fit(self.types, &own, &others) || fit(self.types, &others, &own)
    }

    fn groups(&mut self) -> FxHashMap<usize, Group<'p>> {
        let mut groups = FxHashMap::<_, Group<'p>>::default();
        for (node, mark) in std::mem::take(&mut self.marks) {
            let group = groups.entry(self.group(node)).or_default();
            match mark {
                Mark::Untyped(origin) => group.untyped = group.untyped.max(Some(origin)),
                Mark::Entry => group.is_entry = true,
                Mark::Leaks => group.leaks = true,
                Mark::Enters => group.enters = true,
                Mark::Supplied(place) => {
                    group.enters = true;
                    group.supplies.push(place)
                }
                Mark::Injected => group.is_injected = true,
                // What was not inferred there is at worst `any`.
                Mark::Lost(place) if self.is_apart(place) => group.leaks = true,
                Mark::Lost(_) => group.is_lost = true,
                Mark::Hidden => group.is_hidden = true,
                Mark::Listed => group.is_listed = true,
                Mark::LookedUp(place) => group.lookups.push(place),
                Mark::ReadUnnamed(place) => group.unnamed_reads.push(place),
                Mark::MayName(string) => group.possible_names.push(string),
                Mark::Outside(place, kind) => group.outside.push((place, kind)),
                Mark::Holder(ty) => group.holders.push(ty),
                Mark::Doubt(doubt) => group.doubts.push(doubt),
            }
        }
        groups
    }

    /// How sure it is that another group, of which `node` is one, is the family after all. `None` if it is not.
    fn grade(
        &mut self,
        own: &Group<'p>,
        other: &Group<'p>,
        node: Node<'p>,
        has_rivals: bool,
    ) -> Option<Grade> {
        let (types, name) = (self.types, self.name);
        let uncertain = |reason: &str| Some(Grade::Uncertain(reason.to_owned()));
        if name.starts_with('#') {
            return None;
        } else if !other.declarations.is_empty() {
            let is_cut_short = !self.backlog.is_cleared();
            // A class is injected as itself, unless an object stands in for it.
            let may_enter = |from: &Group<'p>, to: &Group<'p>| {
                to.enters || to.is_injected && from.declarations.iter().any(|it| is_in_literal(*it))
            };
            let may_meet =
                |from: &Group<'p>, to: &Group<'p>| from.is_lost || from.leaks && may_enter(from, to);
            let fit = |from: &Group<'p>, to: &Group<'p>| fit(types, &from.declarations, &to.declarations);
            // An object literal's type is never asked for.
            let is_written = other.declarations.iter().any(|it| !is_in_literal(*it));
            // A literal that has been given a type is no stand-in for a part of another.
            let typed: Vec<_> = self
                .relatives(node)
                .into_iter()
                .filter(|it| it.key().is_some() && it.owner().is_some() && !is_in_literal(*it))
                .collect();
            let passes_for_own = self::fit(
                types,
                if typed.is_empty() { &other.declarations } else { &typed },
                &own.declarations,
            );
            return if may_meet(other, own) && passes_for_own
                || may_meet(own, other) && may_enter(own, other) && is_written && fit(own, other)
            {
                uncertain("it has the same shape, and a value may get from one to the other untyped")
            } else if is_cut_short && (passes_for_own || is_written && fit(own, other)) {
                uncertain("it has the same shape, and the two may meet deeper than types were followed")
            } else {
                None
            };
        } else if self
            .relatives(node)
            .iter()
            .any(|it| !it.is_in_project() || it.kind().as_binding_identifier().is_some())
        {
            return None;
        }
        let stays_typed =
            !(own.leaks || own.enters || own.is_lost || own.is_hidden || own.is_injected || own.is_listed);
        match other.untyped {
            Some(_) if has_rivals && stays_typed && self.is_apart(node) => None,
            Some(Origin::Parsed) => uncertain("the receiver is data from outside"),
            Some(Origin::Library) => uncertain("the receiver comes from a library, without a type"),
            Some(Origin::Project) if has_rivals => {
                uncertain(&format!("the receiver's type is unknown, and other types have a `{name}`"))
            }
            Some(Origin::Project) => Some(Grade::Inferred(format!(
                "the receiver's type is unknown, but nothing else has a `{name}`"
            ))),
            None if other.is_entry && (own.is_listed || own.leaks && !has_rivals) => {
                uncertain("the receiver is a dictionary, which may be such an object")
            }
            None => None,
        }
    }

    /// Why code outside the project may know a declaration by its name.
    fn doubt_about(&self, node: Node<'p>, is_used: bool) -> Option<Doubt<'p>> {
        let types = self.types;
        let is_decorated = |it: Node<'p>| {
            it.kind().as_formal_parameter().is_none() && decorators::has_unmodelled(types.program, it)
        };
        let is_ambient = |it: Node<'p>| match it.kind() {
            AstKind::Class(it) => it.declare || node.module.is_declaration_file(),
            AstKind::TSEnumDeclaration(it) => {
                !it.r#const && (it.declare || node.module.is_declaration_file())
            }
            AstKind::VariableDeclaration(it) => it.declare,
            AstKind::TSExternalModuleDeclaration(it) => !it.id.value.starts_with('.'),
            AstKind::TSInterfaceDeclaration(_) => !types.parts(it)[0].is_in_project(),
            _ => false,
        };
        let class = node.owner().filter(|it| it.kind().as_class().is_some() && !is_used && !node.is_hidden());
        let has_foreign_base = |class: Node<'p>| {
            types.bases(class).iter().any(|&it| matches!(types.shape(it), Shape::Instance(base, _) if !base.is_in_project() && !stdlib::is_standard(base.module) || base.module.path().stem().starts_with("HTML")))
        };
        let (reason, risk) = if is_decorated(node) {
            ("its decorator is given its name", Risk::Name)
        } else if node.ancestors().any(is_ambient) && types.program.twin_of(node.module.path()).is_none() {
            ("it is only declared here, and what defines it is out of sight", Risk::Use)
        } else if node.owner().is_some_and(|owner| {
            owner.kind().as_class().is_some() && decorators::calls_by_name(types.program, owner, self.name)
        }) {
            ("a framework may call it by its name", Risk::Use)
        } else if class.is_some_and(|it| is_decorated(it) || has_foreign_base(it)) {
            ("nothing in the project uses it, so a framework may", Risk::Use)
        } else {
            return None;
        };
        Some(Doubt { node, reason, risk })
    }
}

fn is_in_literal(declaration: Node<'_>) -> bool {
    matches!(declaration.kind(), AstKind::ObjectProperty(_) | AstKind::JSXAttribute(_))
}

fn fit<'p>(types: &Types<'p>, given: &[Node<'p>], wanted: &[Node<'p>]) -> bool {
    given.iter().any(|&given| wanted.iter().any(|&wanted| may_pass_for(types, given, wanted)))
}

/// Whether an object with the first declaration has the keys to be used as one with the second.
fn may_pass_for<'p>(types: &Types<'p>, given: Node<'p>, wanted: Node<'p>) -> bool {
    let (source, target) = (owner_type(types, given), owner_type(types, wanted));
    let (Some(own), Some(keys)) = (types.keys(source), types.keys(target)) else {
        return !wanted.is_hidden();
    };
    let is_needed = |name: &str| types.property(target, name).found().is_some_and(|it| !it.is_optional);
    // A literal may be a mock or a patch, with only some of the keys.
    let is_part = is_in_literal(given) && own.iter().all(|it| keys.contains(it));
    let is_whole = !is_in_literal(wanted) && keys.iter().all(|it| own.contains(it) || !is_needed(it));
    (is_part || is_whole) && !wanted.is_hidden() && !types.differ_in_tag(source, target)
}
