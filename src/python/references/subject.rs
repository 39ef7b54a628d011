//! Which symbol a name in a plan, or a position in an editor, stands for.

use ruff_python_ast::AnyNodeRef;

use super::mention::Mention;
use super::strings::Quoted;
use crate::python::Module;
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{ScopeId, ScopeKind};
use crate::python::syntax::{names, nodes};
use crate::python::types::{Class, Function, SourceClass, Type, Types, Value};
use crate::report::{Code, Place, Refusal, Remedy};
use crate::text::{Ranged, TextRange, TextSize, is_word_char, offset, word_ranges};

/// A symbol, at its definition: imports that keep its name have been followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Subject<'p> {
    /// A global, a local, a parameter, a type parameter or an import alias.
    Variable(Variable<'p>),
    /// An attribute or method that `class` defines. A private name is mangled.
    Member { class: SourceClass<'p>, name: String },
}

impl<'p> Subject<'p> {
    /// The symbol whose name touches `at`, and the range of that name.
    pub(crate) fn at(types: &Types<'p>, module: &'p Module, at: TextSize) -> Option<(Self, TextRange)> {
        let (before, after) = module.source.text().split_at_checked(at.to_usize())?;
        let start = offset(before.trim_end_matches(is_word_char).len());
        let word =
            TextRange::new(start, at + offset(after.len() - after.trim_start_matches(is_word_char).len()));
        Some((Self::of_word(types, module, word)?, word))
    }

    /// `near` is a line or a position that holds an occurrence.
    pub(crate) fn named(
        types: &Types<'p>,
        module: &'p Module,
        name: &str,
        near: Option<TextRange>,
    ) -> Result<Self, Refusal> {
        let (qualifier, last) =
            name.rsplit_once('.').map_or((None, name), |(owner, last)| (Some(owner), last));
        let mut candidates = match near {
            Some(near) => {
                let hits =
                    word_ranges(module.source.text(), last).filter(|hit| hit.intersect(near).is_some());
                hits.filter_map(|hit| Self::of_word(types, module, hit)).collect()
            }
            None => Vec::new(),
        };
        if candidates.is_empty() || qualifier.is_some() {
            let declared = declared(types, module, qualifier, last);
            let agreed: Vec<_> = candidates.iter().filter(|it| declared.contains(it)).cloned().collect();
            candidates = match near {
                _ if !agreed.is_empty() => agreed,
                _ if !candidates.is_empty() => candidates,
                // The position may be that of a decorator, or anywhere in the definition.
                Some(near) if declared.len() > 1 => {
                    declared.into_iter().filter(|it| it.is_declared_around(module, near)).collect()
                }
                _ => declared,
            };
        }
        let mut distinct: Vec<Self> = Vec::new();
        for candidate in candidates {
            if !distinct.iter().any(|known| known.is_one_with(types, &candidate)) {
                distinct.push(candidate);
            }
        }
        match distinct.len() {
            0 => Err(not_found(module, name, last)),
            1 => Ok(distinct.remove(0)),
            _ => Err(ambiguous(types, name, &distinct)),
        }
    }

    pub(crate) fn of_variable(types: &Types<'p>, mut variable: Variable<'p>) -> Self {
        if let Some(class) = SourceClass::of_scope(variable.module, variable.scope()) {
            return Self::Member { class, name: variable.name().to_owned() };
        }
        let mut visited = vec![variable];
        while let Some(Meaning::Variable(next)) = types.program.one_hop(variable)
            && next.name() == variable.name()
            && !visited.contains(&next)
        {
            visited.push(next);
            variable = next;
        }
        Self::Variable(variable)
    }

    /// The variable that holds the definition; `None` for an attribute that only methods assign.
    pub(crate) fn variable(&self) -> Option<Variable<'p>> {
        match self {
            Self::Variable(variable) => Some(*variable),
            Self::Member { class, name } => class.member_variable(name),
        }
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Variable(variable) => variable.name(),
            Self::Member { name, .. } => name,
        }
    }

    pub(crate) fn module(&self) -> &'p Module {
        match self {
            Self::Variable(variable) => variable.module,
            Self::Member { class, .. } => class.module,
        }
    }

    /// Where it is first defined, or else first used.
    pub(crate) fn place(&self, types: &Types<'p>) -> Place {
        let range = match self {
            Self::Variable(variable) => {
                variable.bindings().chain(variable.occurrences()).next().map(Ranged::range)
            }
            Self::Member { class, name } => types.definitions(*class, name).first().and_then(|it| it.range()),
        };
        self.module().place(range.unwrap_or_default())
    }

    /// `Cart.total`, as a plan would name it.
    pub(crate) fn qualified_name(&self) -> String {
        let scope = match self {
            Self::Variable(variable) => variable.scope(),
            Self::Member { class, .. } => class.scope,
        };
        let owner = self.module().scopes.qualified_name(&self.module().source, scope);
        if owner.is_empty() { self.name().to_owned() } else { format!("{owner}.{}", self.name()) }
    }

    fn of_word(types: &Types<'p>, module: &'p Module, word: TextRange) -> Option<Self> {
        let name = || module.scopes.mangled(&module.source, module.scopes.scope_at(word), module.text(word));
        match Mention::at(module, word) {
            Mention::Name(occurrence) => {
                Some(Self::of_variable(types, Variable { module, id: occurrence.symbol }))
            }
            Mention::AliasedImport(import) => Self::of_meaning(types, types.program.imported(module, import)),
            Mention::Attribute(attribute, _) => {
                Self::of_attribute(types, &types.of(module, &attribute.value), &name())
                    .or_else(|| Self::only_member(types, &name()))
            }
            Mention::PatternKeyword(class) => Self::of_attribute(types, &types.of(module, class), &name()),
            Mention::Keyword(call) => {
                Self::of_keyword(types, &types.of(module, &call.func), module.text(word))
            }
            Mention::Quoted(Quoted::Slot) => {
                Some(Self::Member { class: SourceClass::around(module, word)?, name: name().into() })
            }
            Mention::Quoted(Quoted::AttributeOf(owner)) => {
                Self::of_attribute(types, &owner.infer(types, module), module.text(word))
            }
            _ => None,
        }
    }

    fn of_meaning(types: &Types<'p>, meaning: Meaning<'p>) -> Option<Self> {
        match meaning {
            Meaning::Variable(variable) => Some(Self::of_variable(types, variable)),
            _ => None,
        }
    }

    fn of_attribute(types: &Types<'p>, owner: &Type<'p>, name: &str) -> Option<Self> {
        owner.values().iter().find_map(|value| {
            let definers = match value {
                Value::Module(module) => {
                    return Self::of_meaning(types, types.program.module_attribute(module, name));
                }
                Value::Super(class) => types.definers(*class, name),
                other => types.definers(other.class()?, name),
            };
            Some(Self::Member { class: definers.into_iter().find_map(Class::source)?, name: name.to_owned() })
        })
    }

    /// For a receiver that is unknown: the member, if the project has just one of that name.
    fn only_member(types: &Types<'p>, name: &str) -> Option<Self> {
        let family =
            super::Family::of(types, *super::family::all_definers(types, name).ok()?.first()?, name).ok()?;
        let class = *family.definers.first().filter(|_| family.outsiders.is_empty())?;
        Some(Self::Member { class, name: name.to_owned() })
    }

    fn of_keyword(types: &Types<'p>, callee: &Type<'p>, name: &str) -> Option<Self> {
        let parameter = |function: Function<'p>| {
            let id = function
                .module
                .scopes
                .bound_in(function.scope().filter(|_| function.has_keyword(name))?, name)?;
            Some(Self::Variable(Variable { module: function.module, id }))
        };
        callee.values().iter().find_map(|value| match value {
            Value::Function(function, _) => parameter(*function),
            Value::Class(class) => {
                let initializer =
                    types.hierarchy(*class).sources().find_map(|it| it.member_variable("__init__"));
                let own = initializer.and_then(|it| parameter(Function::all_of(it).last()?));
                own.or_else(|| Self::of_attribute(types, callee, name))
            }
            _ => None,
        })
    }

    /// Whether one overrides the other.
    fn is_one_with(&self, types: &Types<'p>, other: &Self) -> bool {
        match (self, other) {
            (Self::Member { class: a, name }, Self::Member { class: b, name: same }) if name == same => {
                types.definers(*a, name).iter().any(|&shared| types.hierarchy(*b).includes(shared))
            }
            _ => self == other,
        }
    }

    fn is_declared_around(&self, module: &Module, near: TextRange) -> bool {
        let names = self.variable().filter(|it| it.module == module).into_iter().flat_map(Variable::bindings);
        let mut statements = names
            .filter_map(|name| module.tree().path_to(name.range).into_iter().rfind(|it| it.is_statement()));
        statements.any(|statement| statement.range().intersect(near).is_some())
    }
}

/// The symbols that `module` declares as `qualifier.name`. A bare name is the global, if there is one.
fn declared<'p>(
    types: &Types<'p>,
    module: &'p Module,
    qualifier: Option<&str>,
    name: &str,
) -> Vec<Subject<'p>> {
    let (scopes, name) = (&module.scopes, names::normalized(name));
    let global = scopes
        .symbol_in(ScopeId::MODULE, &name)
        .filter(|_| qualifier.is_none())
        .map(|id| Variable { module, id });
    if let Some(global) = global.filter(|it| scopes.is_bound(it.id)) {
        return vec![Subject::of_variable(types, global)];
    }
    let within = |suits: &dyn Fn(&str) -> bool| -> Vec<_> {
        let suited =
            scopes.scopes().skip(1).filter(|&(id, _)| suits(&scopes.qualified_name(&module.source, id)));
        let found = suited.filter_map(|(id, scope)| {
            let name = scopes.mangled(&module.source, id, &name);
            let Some(class) = SourceClass::of_scope(module, id) else {
                let variable = Variable { module, id: scopes.bound_in(id, &name)? };
                return Some((scope.kind, Subject::of_variable(types, variable)));
            };
            let definers = types.definers(class, &name);
            let class = definers.first()?.source().filter(|&it| it == class || qualifier.is_some())?;
            Some((scope.kind, Subject::Member { class, name: name.into() }))
        });
        found.collect()
    };
    let mut found = within(&|owner| qualifier.is_none_or(|it| it == owner));
    if let (true, Some(qualifier)) = (found.is_empty(), qualifier) {
        found = within(&|owner| owner.ends_with(&format!(".{qualifier}")));
    }
    // `total.tax` is the function's own variable rather than that of a comprehension inside it.
    let is_anonymous = |kind: ScopeKind| kind.is_comprehension() || kind == ScopeKind::Lambda;
    if qualifier.is_some() && found.iter().any(|(kind, _)| !is_anonymous(*kind)) {
        found.retain(|(kind, _)| !is_anonymous(*kind));
    }
    if found.is_empty() {
        let starred = global.filter(|&it| matches!(types.program.one_hop(it), Some(Meaning::Variable(_))));
        return starred.map(|it| Subject::of_variable(types, it)).into_iter().collect();
    }
    found.into_iter().map(|(_, subject)| subject).collect()
}

fn not_found(module: &Module, name: &str, last: &str) -> Refusal {
    let scopes = &module.scopes;
    let qualified = |scope, name: &str| format!("{}.{name}", scopes.qualified_name(&module.source, scope));
    let bound = scopes.symbols().filter(|&id| scopes.is_bound(id));
    let mut known: Vec<_> = bound.map(|id| qualified(scopes.symbol(id).scope, scopes.name(id))).collect();
    nodes::walk(module.tree().root(), &mut |node| {
        if let AnyNodeRef::ExprAttribute(it) = node
            && it.ctx.is_store()
            && let Some(class) = scopes.class_around(scopes.scope_at(it.range))
        {
            known.push(qualified(class, &it.attr));
        }
        true
    });
    let likeness =
        |it: &String| strsim::normalized_damerau_levenshtein(it.rsplit('.').next().unwrap_or(it), last);
    known.retain(|it| likeness(it) >= 0.6);
    known.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)).then_with(|| a.cmp(b)));
    known.dedup();
    let near: Vec<_> = known.iter().take(3).map(|it| format!("`{}`", it.trim_start_matches('.'))).collect();
    let hint = if near.is_empty() {
        "check the name, the file and any line".to_owned()
    } else {
        format!("did you mean {}?", near.join(" or "))
    };
    Refusal::new(Code::SymbolNotFound, format!("{} defines no `{name}`; {hint}", module.path()))
}

fn ambiguous<'p>(types: &Types<'p>, name: &str, candidates: &[Subject<'p>]) -> Refusal {
    let listed = candidates
        .iter()
        .map(|it| format!("`{}` (line {})", it.qualified_name(), it.place(types).line_and_column().0));
    let message =
        format!("`{name}` may be {}; {}", listed.collect::<Vec<_>>().join(" or "), Remedy::PICK_ONE);
    candidates.iter().fold(Refusal::new(Code::AmbiguousSymbol, message), |refusal, candidate| {
        refusal.related(candidate.place(types), candidate.qualified_name())
    })
}
