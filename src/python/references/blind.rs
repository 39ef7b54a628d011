//! The lookups that may find a symbol without its name: those by a computed name on what may be its owner.

use std::cell::LazyCell;

use ruff_python_ast::Expr;
use rustc_hash::FxHashSet;

use super::family::Family;
use super::mention::{Mention, mentions};
use super::reflection::{self, Access, LOOKUP_WORDS, Lookup, may_spell};
use super::strings::Owner;
use super::trail::{Hold, Trail, relatives};
use super::{Form, Reference, References, lookup_aliases, module_values};
use crate::analysis::Limit;
use crate::python::Module;
use crate::python::libraries::Library;
use crate::python::modules::{ModuleRef, Variable};
use crate::python::scopes::{Binder, Role, ScopeId};
use crate::python::syntax::{names, nodes};
use crate::python::types::{Definition, Function, SourceClass, Type, Types, Value};
use crate::report::Place;
use crate::text::{FilePath, Ranged, TextRange};

const MOST_FILES_BEYOND: Limit = Limit::new(40);
const ANY_HOLD: [Hold; 2] = [Hold::OBJECT, Hold::CLASS];

/// What a caller of a search wants to know.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Concern {
    Name,
    /// Only who may call the function, or replace it.
    Calls,
}

/// The lookups on some classes, on their instances, and on the wrappers of those.
pub(super) struct OnClasses<'p> {
    /// Each with whether its owner may be a class rather than an instance.
    lookups: Vec<(Lookup<'p>, bool)>,
    /// The hooks by which other classes forward the names that they lack.
    pub(super) forwarders: Vec<Function<'p>>,
    /// Whether the instances get further than they were followed, in a project that has such lookups.
    is_partial: bool,
    handover: Option<(&'p Module, TextRange, Library)>,
}

impl<'p> OnClasses<'p> {
    pub(super) fn find(types: &Types<'p>, heirs: &[SourceClass<'p>]) -> Self {
        let (mut trail, mut classes) = (Trail::new(types), heirs.to_vec());
        // The one question at the class is then certain, and all that could still be found lies behind it.
        let has_many_lookups = LazyCell::new(|| files_with_lookups(types).len() > MOST_FILES_BEYOND.get());
        let is_hopeless = |trail: &Trail<'_, 'p>| trail.is_out_of_sight() && *has_many_lookups;
        trail.start_at_classes(heirs, &is_hopeless);
        loop {
            let found = Self::along(types, &trail, &classes);
            let wrappers =
                found.forwarders.iter().filter_map(|hook| hook.owner()).filter(|it| !classes.contains(it));
            let new: Vec<_> = wrappers.flat_map(|it| [&[it][..], &types.subclasses(it)].concat()).collect();
            if new.is_empty() || found.is_partial {
                return found;
            }
            trail.start_at_classes(&new, &is_hopeless);
            classes.extend(new);
        }
    }

    fn along(types: &Types<'p>, trail: &Trail<'_, 'p>, classes: &[SourceClass<'p>]) -> Self {
        let relatives = relatives(types, classes);
        let kin: FxHashSet<_> = relatives.iter().collect();
        let is_ours = |value: &Value<'p>| {
            value.class_or_super().and_then(|it| it.source()).is_some_and(|it| kin.contains(&it))
        };
        let beyond = modules_beyond(types, trail);
        let mut found = Self {
            lookups: Vec::new(),
            forwarders: Vec::new(),
            is_partial: beyond.is_none(),
            handover: trail.handover.clone(),
        };
        // Where the lookups are too many to list, one question at the class stands for them all.
        let is_anywhere = trail.may_be_anywhere() && !found.is_partial;
        let modules = trail
            .modules()
            .chain(relatives.iter().map(|class| class.module))
            .chain(beyond.into_iter().flatten());
        let aliased = if found.is_partial { Vec::new() } else { aliased_lookups(types, trail) };
        for lookup in lookups_in(modules).into_iter().chain(aliased) {
            // The question at the class also stands for those that only inference could tie to it.
            if found.is_partial
                && !lookup.is_on_receiver()
                && !is_reached(trail, &lookup, &Type::unknown(), false)
            {
                continue;
            }
            let owner = lookup.owner_type(types);
            let mut ours = owner.values().iter().filter(|it| is_ours(it)).peekable();
            // `Exception` or `dict` says no more of a value than that it may be of a subclass.
            let is_base = |value: &Value<'p>| {
                value.class().is_some_and(|base| classes.iter().any(|&it| types.hierarchy(it).includes(base)))
            };
            let seen = if owner.values().iter().any(is_base) { &Type::unknown() } else { &owner };
            if ours.peek().is_none() && !is_reached(trail, &lookup, seen, is_anywhere) {
                continue;
            }
            let Some(hook) = lookup.forwarding_hook() else {
                let is_class = ours.any(|it| matches!(it, Value::Class(_)))
                    || matches!(lookup.owner, Owner::Expression(it) if trail.reaches(lookup.module, it, &[Hold::CLASS]));
                found.lookups.push((lookup, is_class));
                continue;
            };
            if lookup.access == Access::Read && !lookup.is_on_receiver() {
                found.forwarders.push(hook);
            }
        }
        found
    }

    /// Whether `class` passes the names that it lacks on to one of the classes.
    pub(super) fn is_wrapper(&self, types: &Types<'p>, class: SourceClass<'p>) -> bool {
        self.forwarders.iter().filter_map(|hook| hook.owner()).any(|it| types.hierarchy(class).includes(it))
    }

    pub(super) fn add(
        &self,
        types: &Types<'p>,
        family: &Family<'p>,
        concern: Concern,
        found: &mut References<'p>,
    ) {
        let name = &family.name;
        let is_plain_method = |&class: &SourceClass<'p>| {
            types.definitions(class, name).iter().all(|definition| match *definition {
                Definition::InBody(variable) => {
                    Function::all_of(variable).next().is_some_and(|it| !it.is_property())
                }
                _ => false,
            })
        };
        let is_in_instance = |&class: &SourceClass<'p>| {
            let is_kept = |it: Function<'p>| {
                it.is_property()
                    && !nodes::has_decorator(&it.node.decorator_list, &["property", "setter", "deleter"])
            };
            types.definitions(class, name).iter().any(|definition| match *definition {
                Definition::InBody(variable) => match Function::all_of(variable).next() {
                    Some(function) => is_kept(function),
                    None => types.is_record(class),
                },
                _ => true,
            })
        };
        let (is_method, is_in_instance) =
            (family.definers.iter().all(is_plain_method), family.definers.iter().any(is_in_instance));
        // What goes through a class as it is made is judged by what it picks out.
        let hooks =
            LazyCell::new(|| family.definers.iter().flat_map(|&it| types.hooks(it)).collect::<Vec<_>>());
        for (lookup, is_class) in &self.lookups {
            let is_of_state = !is_class && (lookup.is_own_only || lookup.has_key_from_own_state());
            let is_out_of_reach = match lookup.access {
                Access::Write => is_method && (is_of_state || lookup.has_key_from_keywords()),
                _ => is_of_state && !is_in_instance,
            };
            let is_hook = || {
                *is_class
                    && hooks.iter().any(|it| it.covers(lookup.module, lookup.range) && it.lists_members())
            };
            if !is_out_of_reach && !is_hook() {
                add_lookup(types, lookup, name, concern, found);
            }
        }
        if let Some((module, callee, library)) =
            self.handover.as_ref().filter(|_| is_in_instance || !name.starts_with('_'))
        {
            found.doubt(
                module,
                callee,
                Form::Indirect,
                format!("{library} gets this object, and may go by its `{name}`"),
            );
        }
        if let Some(class) = family.definers.first().filter(|_| self.is_partial) {
            let reason = format!(
                "its instances get to more code than was followed, which may look `{name}` up by a computed name"
            );
            found.doubt(class.module, &class.node.name, Form::Indirect, reason);
        }
    }
}

/// `holders` are a global and the variables through which other modules have it.
pub(super) fn add_for_global<'p>(
    types: &Types<'p>,
    holders: &[Variable<'p>],
    concern: Concern,
    found: &mut References<'p>,
) {
    let Some(&root) = holders.first() else { return };
    let passes_it_on = |it: &&Variable<'p>| {
        **it == root
            || it.module.path().stem() == "__init__"
            || it.bindings().next().is_none()
            || !it.occurrences().any(|it| it.role.reads())
    };
    let owners: Vec<_> = holders.iter().filter(passes_it_on).map(|it| it.module).collect();
    let trail = trail_of_modules(types, &owners);
    let (lookups, is_partial) =
        on_modules(types, &trail, &owners, holders.iter().map(|holder| holder.module));
    if let Some((module, callee, library)) = trail.handover.as_ref().filter(|_| !root.name().starts_with('_'))
    {
        found.doubt(
            module,
            callee,
            Form::Indirect,
            format!("{library} gets this module, and may go by its `{}`", root.name()),
        );
    }
    if let Some((module, entry)) = trail.registration.filter(|_| has_stray_mention(types, root.name(), found))
    {
        let reason =
            format!("the module gets another name here, under which code may import `{}`", root.name());
        found.doubt(module, entry, Form::Indirect, reason);
    }
    for lookup in
        lookups.iter().filter(|it| it.forwarding_hook().is_none() && !super::namespaces::fills_literal(it))
    {
        add_lookup(types, lookup, root.name(), concern, found);
    }
    for (module, path) in
        owners.iter().flat_map(|it| module_values::paths_computed_to(types.program, it, root.name()))
    {
        let reason = format!("the dotted path that is computed here may lead to `{}`", root.name());
        found.doubt(module, path, Form::Indirect, reason);
    }
    if let Some(binding) = root.bindings().next().filter(|_| is_partial) {
        let reason =
            "its module gets to more code than was followed, which may look it up by a computed name";
        found.doubt(root.module, TextRange::empty(binding.end()), Form::Indirect, reason);
    }
}

/// The lookups by a computed name, and the computed code, that may find the global in its own module.
pub(crate) fn blind_lookups<'p>(types: &Types<'p>, global: Variable<'p>) -> Vec<Place> {
    let mut found = References::default();
    add_for_global(types, &[global], Concern::Name, &mut found);
    found.sites.iter().map(Reference::place).collect()
}

/// Whether some code walks over all the names of `home`, and so would come upon a new one.
pub(crate) fn is_listed<'p>(types: &Types<'p>, home: &'p Module) -> bool {
    let (lookups, is_partial) =
        on_modules(types, &trail_of_modules(types, &[home]), &[home], [home].into_iter());
    is_partial || lookups.iter().any(Lookup::lists_all)
}

/// The hooks by which other classes pass the names that they lack on to `class`.
pub(crate) fn forwarders_to<'p>(types: &Types<'p>, class: SourceClass<'p>) -> Vec<Function<'p>> {
    if types.program.files_passing(&["__getattr__", "__getattribute__"], |_, _| true).is_empty() {
        return Vec::new();
    }
    OnClasses::find(types, &[&[class][..], &types.subclasses(class)].concat()).forwarders
}

/// Whether some import or attribute spells `name`, and is not among the sites.
fn has_stray_mention(types: &Types<'_>, name: &str, found: &References<'_>) -> bool {
    types.program.modules_passing(&[name], |_, _| true).into_iter().any(|module| {
        mentions(module, name).any(|(word, mention)| {
            let is_from_elsewhere = match mention {
                Mention::Name(name) => {
                    module.scopes.import_of(name).is_some() || !module.scopes.is_bound(name.symbol)
                }
                other => {
                    matches!(other, Mention::Attribute(..) | Mention::AliasedImport(_) | Mention::Quoted(_))
                }
            };
            is_from_elsewhere && !found.has(module, word)
        })
    })
}

fn trail_of_modules<'t, 'p>(types: &'t Types<'p>, owners: &[&'p Module]) -> Trail<'t, 'p> {
    let mut trail = Trail::new(types);
    for &owner in owners {
        let values = module_values::find(types.program, &ModuleRef::File(owner.path().clone())).into_iter();
        values
            .chain(module_values::loaded_by_computed_name(types.program, owner))
            .for_each(|(module, range)| trail.start_at(module, range));
    }
    trail
}

/// Only a value that is an argument of some call can get to one.
fn aliased_lookups<'p>(types: &Types<'p>, trail: &Trail<'_, 'p>) -> Vec<Lookup<'p>> {
    if trail.calls.is_empty() { Vec::new() } else { lookup_aliases::on_objects(types) }
}

/// The lookups on the objects of `owners`, and those that `insiders` make in their own globals.
fn on_modules<'p>(
    types: &Types<'p>,
    trail: &Trail<'_, 'p>,
    owners: &[&'p Module],
    insiders: impl Iterator<Item = &'p Module> + Clone,
) -> (Vec<Lookup<'p>>, bool) {
    let is_owner = |value: &Value<'p>| matches!(value, Value::Module(ModuleRef::File(path)) if owners.iter().any(|it| it.path() == path));
    let mut found = lookups_in(trail.modules());
    found.extend(aliased_lookups(types, trail));
    found.retain(|lookup| match lookup.owner {
        Owner::Expression(it) if trail.reaches(lookup.module, it, &ANY_HOLD) => {
            let owner = lookup.owner_type(types);
            !owner.is_known()
                || owner
                    .values()
                    .iter()
                    .any(|it| is_owner(it) || it.class().is_some_and(|it| it.is("types:ModuleType")))
        }
        _ => is_reached(trail, lookup, &Type::unknown(), false),
    });
    let may_look_inside = |module: &&Module| {
        ["globals", "eval", "exec"].iter().any(|it| module.scopes.symbol_in(ScopeId::MODULE, it).is_some())
    };
    found.extend(
        insiders.clone().filter(may_look_inside).flat_map(|module| lookup_aliases::in_place(types, module)),
    );
    let own = lookups_in(insiders.filter(may_look_inside)).into_iter();
    found.extend(
        own.filter(|it| {
            matches!(it.owner, Owner::ThisModule) || it.access == Access::Run && runs_in_place(it)
        }),
    );
    (found, trail.may_be_anywhere() && modules_beyond(types, trail).is_none_or(|it| !it.is_empty()))
}

fn lookups_in<'p>(modules: impl Iterator<Item = &'p Module>) -> Vec<Lookup<'p>> {
    let mut modules: Vec<_> = modules.filter(|it| it.path().is_in_project()).collect();
    modules.sort_by_key(|it| it.path());
    modules.dedup();
    modules.into_iter().flat_map(reflection::lookups).collect()
}

/// The modules with lookups that a lost value may get to. `None` if they are too many to look at.
fn modules_beyond<'p>(types: &Types<'p>, trail: &Trail<'_, 'p>) -> Option<Vec<&'p Module>> {
    let files = if trail.is_out_of_sight() { files_with_lookups(types) } else { Vec::new() };
    (files.len() <= MOST_FILES_BEYOND.get()).then(|| types.program.readable(&files))
}

fn files_with_lookups(types: &Types<'_>) -> Vec<FilePath> {
    types.program.files_passing(&LOOKUP_WORDS, reflection::may_be_computed)
}

/// Whether the value gets to the lookup, whose owner is not known to be something else.
fn is_reached<'p>(trail: &Trail<'_, 'p>, lookup: &Lookup<'p>, owner: &Type<'p>, is_anywhere: bool) -> bool {
    let module = lookup.module;
    match lookup.owner {
        Owner::Expression(_) | Owner::Anything if is_anywhere => !owner.is_known(),
        Owner::Expression(it) => {
            !owner.is_known()
                && (trail.reaches(module, it, &ANY_HOLD) || trail.is_called_back && is_argument(lookup, it))
        }
        Owner::ThisModule => false,
        Owner::Anything if lookup.access == Access::Run && runs_in_place(lookup) => {
            trail.is_in_sight_of(module, lookup.range)
        }
        // A getter is applied by some call close by.
        Owner::Anything => {
            let function = lookup.function();
            trail.calls.iter().any(|&(home, call)| {
                home == module && function.is_none_or(|it| it.node.range.contains_range(call))
            })
        }
    }
}

/// Whether `owner` is a parameter of a function that may be a callback, as a special method is not.
fn is_argument(lookup: &Lookup<'_>, owner: &Expr) -> bool {
    let variable = owner.as_name_expr().and_then(|it| Variable::at(lookup.module, it));
    variable.is_some_and(|it| it.bindings().any(|it| it.role == Role::Bind(Binder::Parameter)))
        && lookup.function().is_none_or(|it| !names::is_dunder(it.name()) || it.name() == "__call__")
}

/// Whether the `eval` or `exec` sees the variables around it, rather than a namespace of its own.
fn runs_in_place(lookup: &Lookup<'_>) -> bool {
    super::mention::call_at(lookup.module, lookup.range).is_some_and(|call| call.arguments.len() == 1)
}

fn add_lookup<'p>(
    types: &Types<'p>,
    lookup: &Lookup<'p>,
    name: &str,
    concern: Concern,
    found: &mut References<'p>,
) {
    let gives_no_value = matches!(lookup.access, Access::Test | Access::List { has_values: false });
    if concern == Concern::Calls && gives_no_value
        || lookup.is_indifferent_to_names()
        || !lookup.may_find(types, name)
    {
        return;
    }
    // Where the name is spelled or built, there is a site already.
    let has_site = |module: &Module, range: TextRange| {
        found.sites.iter().any(|site| {
            site.module == module
                && range.contains_range(site.range)
                && (site.form != Form::Name || module.text(range) == name)
        })
    };
    let is_asked = match lookup.names(types) {
        Some(keys) => {
            keys.iter().filter(|key| may_spell(key, name)).all(|key| has_site(key.module, key.range))
        }
        None => false,
    };
    if !is_asked {
        let reason = match lookup.access {
            Access::List { .. } => format!("this lists names, and `{name}` may be among them"),
            Access::Run => format!("this runs text as code, which may name `{name}`"),
            _ => format!("the name that is computed here may be `{name}`"),
        };
        found.doubt(lookup.module, lookup.range, Form::Indirect, reason);
    }
}
