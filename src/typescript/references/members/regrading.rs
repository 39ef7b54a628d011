//! The sites that a framework ties to a member, or keeps apart from it, where no type does.

use rustc_hash::FxHashSet;

use super::{Doubt, Family, Risk, Role, Site, spellings};
use crate::report::Grade;
use crate::text::{TextRange, mentions, offset};
use crate::typescript::Module;
use crate::typescript::frameworks::generated::Generator;
use crate::typescript::frameworks::queries::{self, Reading};
use crate::typescript::frameworks::settings::Settings;
use crate::typescript::frameworks::stores::Store;
use crate::typescript::frameworks::{self, names, namings, styles};
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::types::{Shape, Type, Types};

struct Regrading<'a, 'p> {
    types: &'a Types<'p>,
    /// Those that mention the name.
    modules: &'a [&'p Module],
    name: &'a str,
    family: &'a mut Family<'p>,
}

pub(super) fn apply<'p>(
    types: &Types<'p>,
    modules: &[&'p Module],
    name: &str,
    start: Node<'p>,
    family: &mut Family<'p>,
) {
    let is_class_of_sheet = |site: &Site<'p>| {
        object_of(site.node).is_some_and(|object| styles::sheet_of(types.program, object).is_some())
    };
    family.sites.retain(|site| site.grade == Grade::Resolved || !is_class_of_sheet(site));
    let mut regrading = Regrading { types, modules, name, family };
    regrading.queries();
    if !types.program.modelled_dependencies(start.module.path()).is_empty() {
        regrading.settings(start);
        regrading.stores();
        regrading.schema(start);
    }
    family.sites.sort_by_key(|site| (site.node.module.path(), site.range.start()));
}

/// The expression whose member a use reads.
pub(crate) fn object_of(usage: Node<'_>) -> Option<Node<'_>> {
    match usage.kind() {
        oxc_ast::AstKind::BindingProperty(_) => {
            usage.parent().parent().binder().filter(|binder| !binder.is_parameter())?.value
        }
        _ => usage.receiver().or_else(|| {
            usage.parent().access().filter(|access| access.key == usage).map(|access| access.object)
        }),
    }
}

impl<'p> Regrading<'_, 'p> {
    /// `None` takes the site away, unless it is proved.
    fn grade(&mut self, node: Node<'p>, range: TextRange, role: Role, grade: Option<Grade>) {
        let is_it = |site: &Site<'p>| site.node.module == node.module && site.range == range;
        if !self.family.sites.iter().any(|site| is_it(site) && site.grade == Grade::Resolved) {
            self.family.sites.retain(|site| !is_it(site));
            self.family.sites.extend(grade.map(|grade| Site { node, range, role, grade }));
        }
    }

    fn doubt(&mut self, node: Node<'p>, reason: &'static str) {
        self.family.doubts.push(Doubt { node, reason, risk: Risk::Use });
    }

    fn has_it(&self, owner: Type) -> bool {
        self.family.is_member_of(self.types, self.types.non_nullish(owner), self.name)
    }

    fn queries(&mut self) {
        let (types, program) = (self.types, self.types.program);
        let mut declarations = self.family.declarations.iter();
        let Some((member, package)) =
            declarations.find_map(|&own| Some((own, queries::library_of(program, own)?)))
        else {
            return;
        };
        if program.locate(member.module.path(), &package).is_none() {
            return self.doubt(
                member,
                "its library is not installed, so the queries that may name it cannot be told",
            );
        }
        let class_name = member.owner().and_then(namings::own_name).unwrap_or_default();
        for &module in self.modules.iter().filter(|module| !queries::is_history(program, module)) {
            let strings = frameworks::in_strings(module, self.name).into_iter();
            let strings = strings.map(|(word, string)| {
                (string, word, Role::String, queries::in_string(types, string, word, &class_name))
            });
            let keys = spellings(module, self.name).into_iter().filter(|key| queries::is_key(key.node));
            let keys =
                keys.map(|key| (key.node, key.range, key.role, queries::as_key(types, key.node, self.name)));
            for (node, range, role, reading) in strings.chain(keys).collect::<Vec<_>>() {
                match reading {
                    Reading::Nothing => self.family.settled.push((module, range)),
                    Reading::MemberOf(owner) => {
                        self.grade(node, range, role, self.has_it(owner).then_some(Grade::Resolved));
                        self.family.settled.push((module, range));
                    }
                    Reading::Unknown => self.grade(
                        node,
                        range,
                        role,
                        Some(Grade::Uncertain("a query may name it here".to_owned())),
                    ),
                }
            }
        }
    }

    fn settings(&mut self, start: Node<'p>) {
        let types = self.types;
        let Some(settings) = Settings::around(types, start, self.modules) else { return };
        let is_setting = settings.types().any(|root| self.holds(root, &mut FxHashSet::default()));
        for lookup in &settings.lookups {
            let (levels, argument) = (settings.walk(types, lookup), lookup.call.arguments()[0]);
            let Some(path) = lookup.path else {
                if is_setting {
                    self.doubt(argument, "this path is computed, and may lead through it");
                }
                continue;
            };
            let (string, mut at) = (names::constant(types.program, argument), 1);
            for (step, owners) in path.split('.').zip(&levels) {
                let range = TextRange::at(string.start() + offset(at), offset(step.len()));
                at += step.len() + 1;
                if step == self.name
                    && string.module.text(range) == step
                    && owners.iter().any(|&owner| types.property(owner, step).found().is_some())
                {
                    let is_it = owners.iter().any(|&owner| self.has_it(owner));
                    let doubt = || Grade::Uncertain("this may be a path into the settings".to_owned());
                    let grade = if lookup.is_sure { Grade::Resolved } else { doubt() };
                    self.grade(string, range, Role::String, is_it.then_some(grade));
                    self.family.settled.push((string.module, range));
                }
            }
            let ends = levels.last().map_or(&[][..], Vec::as_slice);
            if lookup.is_sure && ends.iter().any(|&end| self.holds(end, &mut FxHashSet::default())) {
                self.follow_setting(lookup.call, ends);
            }
        }
    }

    /// `call` gives an object of settings that holds the member, as one of `ends`.
    fn follow_setting(&mut self, call: Node<'p>, ends: &[Type]) {
        let (types, whole) = (self.types, call.wrapped());
        let claimed = [types.of_node(whole)].into_iter().chain(types.destination(whole));
        let mut claimed =
            claimed.filter(|&ty| !types.is_opaque(types.resolve(types.non_nullish(ty)))).peekable();
        if claimed.peek().is_some() && !claimed.any(|ty| self.holds(ty, &mut FxHashSet::default())) {
            return self.doubt(call, "these settings are taken for another type, which goes by their keys");
        }
        let is_read_here = |site: &Site<'p>| {
            object_of(site.node).is_some_and(|object| names::constant(types.program, object) == call)
        };
        if ends.iter().any(|&end| self.has_it(end)) {
            self.family
                .sites
                .iter_mut()
                .filter(|site| is_read_here(site))
                .for_each(|site| site.grade = Grade::Resolved);
        }
    }

    /// Whether plain data of this type has the member, at any depth.
    fn holds(&self, ty: Type, seen: &mut FxHashSet<Type>) -> bool {
        let (types, ty) = (self.types, self.types.resolve(self.types.non_nullish(ty)));
        let is_own = matches!(types.shape(ty), Shape::Object(node, _) | Shape::Instance(node, _) if node.is_in_project());
        let keys = (is_own && seen.insert(ty)).then(|| types.keys(ty)).flatten().unwrap_or_default();
        self.has_it(ty) || keys.iter().any(|key| self.holds(types.member(ty, key), seen))
    }

    fn stores(&mut self) {
        let program = self.types.program;
        let own = self.family.declarations.iter().find_map(|&key| Store::declaring(program, key));
        let is_in_doubt = self.family.sites.iter().any(|site| site.grade != Grade::Resolved);
        let variable = own.and_then(|store| store.call.wrapped().parent().binder()?.variable());
        for &module in self.modules.iter().filter(|_| own.is_some() || is_in_doubt) {
            for spelling in spellings(module, self.name) {
                let node = spelling.node;
                let store = match object_of(node) {
                    Some(object) => Store::behind(program, object),
                    None if queries::is_key(node) => Store::patched_by(program, node.parent()),
                    None => None,
                };
                if let Some(store) = store.filter(|store| store.declares(self.name)) {
                    let is_it = own.is_some_and(|own| own.call == store.call);
                    self.grade(node, spelling.range, spelling.role, is_it.then_some(Grade::Resolved));
                } else if spelling.role == Role::String
                    && variable.is_some_and(|store| mentions(module.source.text(), store.name()))
                {
                    self.family.sites.retain(|site| site.node != node);
                    self.doubt(
                        node,
                        "this may name the member of the store, and would have to be changed by hand",
                    );
                }
            }
        }
        if let Some(option) = own.and_then(Store::storage) {
            self.family.doubts.push(Doubt {
                node: option,
                reason: "the store is kept under its keys",
                risk: Risk::Name,
            });
            self.family.outside.push((option, "stored key"));
        }
    }

    /// The types of a generated client are too deep to follow, so a type that has one of its fields may stand for a row.
    fn schema(&mut self, start: Node<'p>) {
        let program = self.types.program;
        for generator in Generator::all(program, start.module.path()) {
            self.family.sites.retain(|site| {
                site.grade == Grade::Resolved || !generator.has_made(&site.node.module.source)
            });
            if self.family.is_untied && generator.field(program, self.name).is_some() {
                self.doubt(
                    start,
                    "the schema has a field of this name, and a row may be taken for this type",
                );
            }
        }
    }
}
