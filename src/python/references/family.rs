//! The classes whose member of one name is one symbol: overrides, mixins, stubs and protocols tie them.

use ruff_python_ast as ast;
use rustc_hash::FxHashMap;

use super::Mention;
use super::{borrowing, computed};
use crate::python::Module;
use crate::python::glance;
use crate::python::scopes::ScopeKind;
use crate::python::types::{Class, Function, SourceClass, Types, Value, spellings};
use crate::report::{Place, Refusal};
use crate::text::{mentions, word_ranges};
use crate::workspace::FileKind;

#[derive(Clone)]
pub(crate) struct Family<'p> {
    /// Mangled if it is private.
    pub(crate) name: String,
    /// The project's classes that define the member.
    pub(crate) definers: Vec<SourceClass<'p>>,
    /// The classes that have it: the definers and their subclasses.
    pub(crate) heirs: Vec<SourceClass<'p>>,
    /// Each of those and their ancestors, with whether it is one of them.
    lineage: FxHashMap<Class<'p>, bool>,
    /// The classes of libraries whose member it overrides or is overridden by.
    pub(crate) library_definers: Vec<Class<'p>>,
    /// The project's classes that define another member of the same name.
    pub(super) outsiders: Vec<SourceClass<'p>>,
    /// The definers that no inheritance of the member ties to the others, each with what does.
    pub(super) by_structure: Vec<(SourceClass<'p>, String)>,
    /// The modules that mention the name, and those that may build it from parts.
    pub(crate) modules: Vec<&'p Module>,
    pub(super) builders: Vec<&'p Module>,
}

impl<'p> Family<'p> {
    pub(crate) fn of(types: &Types<'p>, class: SourceClass<'p>, name: &str) -> Result<Self, Refusal> {
        let (modules, builders) = computed::modules_spelling(types.program, &spellings(name), true)?;
        let mut family = Self {
            name: name.to_owned(),
            definers: Vec::new(),
            heirs: Vec::new(),
            lineage: FxHashMap::default(),
            library_definers: Vec::new(),
            outsiders: definers_in(types, &modules, name),
            by_structure: Vec::new(),
            modules,
            builders,
        };
        family.gather(types, class)?;
        Ok(family)
    }

    /// With the classes that stand in for one of the family at some site: only a rename of them all keeps that site
    /// working. `None` if there are none, or if a library dictates their name.
    pub(crate) fn with_duck_types(&self, types: &Types<'p>) -> Result<Option<Self>, Refusal> {
        let mut wider = None;
        while let Some((joining, site)) = wider.as_ref().unwrap_or(self).next_by_use(types) {
            let family = wider.get_or_insert_with(|| self.clone());
            family.by_structure.push((joining, format!("the receiver at {site} may be of either class")));
            family.gather(types, joining)?;
        }
        Ok(wider.filter(|family| family.library_definers.is_empty()))
    }

    fn gather(&mut self, types: &Types<'p>, class: SourceClass<'p>) -> Result<(), Refusal> {
        let mut pending = vec![class];
        while let Some(next) = pending
            .pop()
            .or_else(|| self.next_by_structure(types))
            .or_else(|| self.next_sibling(types))
            .or_else(|| self.next_by_metaclass(types))
            .or_else(|| self.next_by_loan(types))
        {
            types.program.snapshot.check_cancelled()?;
            if !self.is_had_by(next) {
                self.admit(types, next, &mut pending);
            }
        }
        Ok(())
    }

    /// Whether it is one of the heirs.
    pub(crate) fn is_had_by(&self, class: impl Into<Class<'p>>) -> bool {
        self.lineage.get(&class.into()) == Some(&true)
    }

    /// Whether a value of `class`, which may be of a subclass, can have the member.
    pub(crate) fn may_be_had_by(&self, class: Class<'p>) -> bool {
        self.lineage.contains_key(&class)
    }

    /// Each `def` of the member.
    pub(crate) fn functions(&self) -> impl Iterator<Item = Function<'p>> {
        self.definers.iter().filter_map(|class| class.member_variable(&self.name)).flat_map(Function::all_of)
    }

    fn admit(&mut self, types: &Types<'p>, class: SourceClass<'p>, pending: &mut Vec<SourceClass<'p>>) {
        self.heirs.push(class);
        for &ancestor in &types.hierarchy(class).order {
            *self.lineage.entry(ancestor).or_default() |= ancestor == class.into();
        }
        for definer in types.definers(class, &self.name) {
            match definer.in_project() {
                Some(definer) => pending.push(definer),
                None if self.library_definers.contains(&definer) => {}
                None => self.library_definers.push(definer),
            }
        }
        if !types.defines(class.into(), &self.name) || !class.module.path().is_in_project() {
            return;
        }
        self.definers.push(class);
        self.outsiders.retain(|&it| it != class);
        pending.extend(
            self.outsiders
                .iter()
                .filter(|&&it| is_alternative(types, it, class) || types.hierarchy(it).includes(class)),
        );
        // The search from the topmost definer finds the subclasses of all that are below it.
        if types.definers(class, &self.name).iter().filter_map(|it| it.in_project()).count() == 1 {
            pending.extend(types.subclasses(class).iter());
        }
    }

    /// An outsider that a receiver of known type may be, as well as one of the family.
    fn next_by_use(&self, types: &Types<'p>) -> Option<(SourceClass<'p>, Place)> {
        self.outsiders.first()?;
        let tied_at = |module: &'p Module, read: &'p ast::ExprAttribute| {
            let receiver = Some(types.of(module, &read.value)).filter(|receiver| receiver.is_known())?;
            let classes = receiver.values().iter().filter_map(Value::class);
            let definers: Vec<_> = classes
                .map(|class| types.definers(class, &self.name).first()?.in_project())
                .collect::<Option<_>>()?;
            let outsider = definers.iter().find(|definer| self.outsiders.contains(definer))?;
            definers
                .iter()
                .any(|definer| self.definers.contains(definer))
                .then(|| (*outsider, module.place(&read.attr)))
        };
        self.modules.iter().find_map(|&module| {
            super::mentions(module, &self.name).find_map(|(_, mention)| match mention {
                Mention::Attribute(read, _) => tied_at(module, read),
                _ => None,
            })
        })
    }

    /// An outsider that fits one of the family's protocols, or a protocol that one of the family fits.
    fn next_by_structure(&mut self, types: &Types<'p>) -> Option<SourceClass<'p>> {
        let is_protocol = |class: SourceClass<'p>| types.hierarchy(class).is_protocol();
        let protocols: Vec<_> = self.heirs.iter().copied().filter(|&heir| is_protocol(heir)).collect();
        let pairs = self.outsiders.iter().flat_map(|&outsider| {
            let heirs = if is_protocol(outsider) { &self.heirs } else { &protocols };
            heirs.iter().map(move |&heir| (outsider, heir))
        });
        let (joining, protocol) = pairs.into_iter().find_map(|(outsider, heir)| {
            let protocol = [(heir, outsider), (outsider, heir)]
                .into_iter()
                .find(|&(it, other)| is_protocol(it) && fits(types, other, it));
            Some((outsider, protocol?.0))
        })?;
        self.by_structure
            .push((joining, format!("the protocol `{}` ties it to this member", protocol.name())));
        Some(joining)
    }

    /// What a metaclass sets on its instances is a member of the classes that it makes.
    fn next_by_metaclass(&mut self, types: &Types<'p>) -> Option<SourceClass<'p>> {
        let makes = |metaclass: SourceClass<'p>, class: SourceClass<'p>| {
            types.metaclass(class.into()).is_none_or(|used| {
                let mut used = used.values().iter().filter_map(Value::class);
                used.any(|it| types.hierarchy(it).includes(metaclass))
            }) && types.is_declarative(class)
        };
        let is_metaclass = |class: SourceClass<'p>| types.hierarchy(class).includes_standard(":type");
        let own: Vec<_> = self.heirs.iter().copied().filter(|&heir| is_metaclass(heir)).collect();
        let is_tied = |outsider| {
            is_metaclass(outsider) && self.heirs.iter().any(|&heir| makes(outsider, heir))
                || own.iter().any(|&heir| makes(heir, outsider))
        };
        let joining = self.outsiders.iter().copied().find(|&it| is_tied(it))?;
        self.by_structure.push((joining, "a metaclass shares it with the classes that it makes".to_owned()));
        Some(joining)
    }

    /// An outsider that lends the family a method which uses the member, or borrows one from it.
    fn next_by_loan(&mut self, types: &Types<'p>) -> Option<SourceClass<'p>> {
        self.outsiders.first()?;
        let loans = borrowing::loans(types, self.heirs.iter().chain(&self.outsiders).copied(), &self.name);
        let (joining, lender) = loans.into_iter().find_map(|(lender, borrower)| {
            let other =
                [(lender, borrower), (borrower, lender)].into_iter().find(|it| self.is_had_by(it.0))?.1;
            Some((*self.outsiders.iter().find(|&&it| types.hierarchy(other).includes(it))?, lender))
        })?;
        self.by_structure.push((joining, format!("a method of `{}` is run on both classes", lender.name())));
        Some(joining)
    }

    /// An outsider that shares with the family a base which reads the member on `self` without defining it.
    fn next_sibling(&mut self, types: &Types<'p>) -> Option<SourceClass<'p>> {
        let read = format!("self.{}", self.name);
        let (joining, base) = self.outsiders.iter().find_map(|&outsider| {
            let hierarchy = types.hierarchy(outsider);
            let mut bases = hierarchy.order.iter().skip(1).filter_map(|it| it.in_project());
            let base = bases.find(|&base| {
                mentions(base.module.text(base.node), &self.name)
                    && glance::spells(base.module.text(base.node), &[&read])
                    && self.may_be_had_by(base.into())
            });
            Some((outsider, base?))
        })?;
        self.by_structure
            .push((joining, format!("their base `{}` expects this member of both", base.name())));
        Some(joining)
    }
}

/// The project's classes that define a member `name`.
pub(super) fn all_definers<'p>(types: &Types<'p>, name: &str) -> Result<Vec<SourceClass<'p>>, Refusal> {
    Ok(definers_in(types, &types.program.modules_mentioning(&spellings(name))?, name))
}

/// At least `enough` of them, if there are so many. Few files are analysed for a common name.
pub(super) fn first_definers<'p>(
    types: &Types<'p>,
    name: &str,
    enough: usize,
) -> Result<Vec<SourceClass<'p>>, Refusal> {
    let (files, mut found) =
        (types.program.snapshot.files_mentioning(FileKind::Python, &spellings(name)), Vec::new());
    for some in files.chunks(8) {
        found.extend(definers_in(types, &types.program.modules(some)?, name));
        if found.len() >= enough {
            break;
        }
    }
    Ok(found)
}

pub(super) fn definers_in<'p>(types: &Types<'p>, modules: &[&'p Module], name: &str) -> Vec<SourceClass<'p>> {
    let mut found = Vec::new();
    for &module in modules {
        let hits: Vec<_> =
            spellings(name).into_iter().flat_map(|it| word_ranges(module.source.text(), it)).collect();
        let classes = module.scopes.scopes().filter(|(_, it)| {
            it.kind == ScopeKind::Class && hits.iter().any(|hit| it.range.contains_range(*hit))
        });
        let classes = classes.filter_map(|(id, _)| SourceClass::of_scope(module, id));
        found.extend(classes.filter(|&class| types.defines(class.into(), name)));
    }
    found
}

/// Whether the two stand for one class: in a module and its stub, or in two branches of an `if`.
fn is_alternative<'p>(types: &Types<'p>, a: SourceClass<'p>, b: SourceClass<'p>) -> bool {
    let qualified = |it: SourceClass<'p>| it.module.scopes.qualified_name(&it.module.source, it.scope);
    a.name() == b.name()
        && (a.variable() == b.variable()
            || types.program.twin(a.module) == Some(b.module) && qualified(a) == qualified(b))
}

fn fits<'p>(types: &Types<'p>, class: SourceClass<'p>, protocol: SourceClass<'p>) -> bool {
    types.hierarchy(protocol).sources().all(|part| {
        let scopes = &part.module.scopes;
        let mut members = scopes.symbols().filter(|&id| scopes.symbol(id).scope == part.scope);
        members.all(|id| scopes.name(id) == "__slots__" || !types.definers(class, scopes.name(id)).is_empty())
    })
}
