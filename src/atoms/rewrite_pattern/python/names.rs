//! What the full names of a pattern mean in a file, and how the file spells those of a replacement.

use ruff_python_ast::Expr;
use rustc_hash::FxHashSet;

use super::code::Expression;
use crate::analysis::Rebinding;
use crate::atoms::python::Context;
use crate::atoms::rewrite_pattern::matching::{Match, Names};
use crate::plan::pattern::Pattern;
use crate::python::imports::{Address, Importer, Placement, Spec};
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Import, ScopeId};
use crate::python::signature::Signature;
use crate::python::syntax::nodes;
use crate::python::types::{Function, Types, Value};
use crate::python::{Module, stdlib};
use crate::report::{Code, Refusal};
use crate::text::{Ranged, TextRange, TextSize};

pub(super) struct Meanings<'t, 'p> {
    pub(super) types: &'t Types<'p>,
}

pub(super) struct Spelling<'a, 't, 'p> {
    meanings: &'a Meanings<'t, 'p>,
    importer: Importer<'p>,
    /// Where the names start that go.
    gone: FxHashSet<(&'p Module, TextSize)>,
    /// The variables that a new import takes over.
    swapped: Vec<(Variable<'p>, Spec)>,
}

/// A full name, taken apart where its module ends.
struct Resolved<'a, 'p> {
    module: ModuleRef,
    address: String,
    /// The name in that module, then its attributes.
    members: Vec<&'a str>,
    /// That of the first of `members`, or else the module.
    meaning: Meaning<'p>,
}

/// A receiver is no import, and stands for itself.
fn is_on_receiver(dotted: &str) -> bool {
    matches!(dotted.split('.').next(), Some("self" | "cls"))
}

impl<'t, 'p> Meanings<'t, 'p> {
    pub(super) fn new(types: &'t Types<'p>) -> Self {
        Self { types }
    }

    /// Whether `code` is part of a definition that the replacement names, which would come to call itself.
    pub(super) fn defines(&self, replacement: &Pattern, code: Expression<'p>) -> bool {
        replacement.names().into_iter().any(|dotted| match self.resolve(code.module, dotted) {
            Resolved { meaning: Meaning::Variable(variable), members, .. }
                if variable.module == code.module =>
            {
                let mut around = code.module.scopes.ancestors(code.module.scopes.scope_at(code.node.range()));
                let name = [variable.name()]
                    .into_iter()
                    .chain(members.into_iter().skip(1))
                    .collect::<Vec<_>>()
                    .join(".");
                around.any(|scope| code.module.scopes.qualified_name(&code.module.source, scope) == name)
            }
            _ => false,
        })
    }

    fn resolve<'a>(&self, user: &Module, dotted: &'a str) -> Resolved<'a, 'p> {
        let (program, parts) = (self.types.program, dotted.split('.').collect::<Vec<_>>());
        let (mut module, mut length) = (program.find_module(user.path(), 0, parts[0]), 1);
        if matches!(module, ModuleRef::Unknown(_)) && stdlib::is_builtin(parts[0]) {
            (module, length) = (ModuleRef::Standard("builtins".to_owned()), 0);
        } else if matches!(module, ModuleRef::Unknown(_)) {
            // Nothing can be seen of it, so the first name with a capital, or else the last, is taken for the member.
            let class = parts.iter().skip(1).position(|part| part.starts_with(char::is_uppercase));
            length = class.map_or(parts.len() - 1, |index| index + 1).max(1);
            module = ModuleRef::Unknown(parts[..length].join("."));
        } else {
            let is_defined = |owner: &ModuleRef, name| {
                matches!(program.follow(program.module_attribute(owner, name)), Meaning::Variable(_))
            };
            while let Some(inner) = parts.get(length).and_then(|name| program.submodule(&module, name))
                && (length + 1 < parts.len() || !is_defined(&module, parts[length]))
            {
                (module, length) = (inner, length + 1);
            }
        }
        let meaning = match parts.get(length) {
            Some(name) => program.follow(program.module_attribute(&module, name)),
            None => Meaning::Module(module.clone()),
        };
        Resolved { module, address: parts[..length].join("."), members: parts[length..].to_vec(), meaning }
    }
}

impl<'p> Names<Expression<'p>> for Meanings<'_, 'p> {
    fn means(&self, Expression { module, node }: Expression<'p>, dotted: &str) -> bool {
        let (program, Some(spelled)) = (self.types.program, nodes::dotted_name(node)) else { return false };
        if is_on_receiver(dotted) {
            return spelled == dotted;
        } else if node.is_attribute_expr()
            && spelled.rsplit('.').next() != dotted.rsplit('.').next()
            && program.meaning_of(module, node).is_none()
        {
            return false;
        } else if program
            .library_name(module, node)
            .is_some_and(|name| name == dotted.trim_start_matches("builtins."))
        {
            return true;
        }
        let Resolved { members, meaning, .. } = self.resolve(module, dotted);
        let owner = members.iter().skip(1).rev().try_fold(node, |outer: &Expr, name| {
            outer
                .as_attribute_expr()
                .filter(|attribute| attribute.attr.as_str() == *name)
                .map(|attribute| &*attribute.value)
        });
        matches!(meaning, Meaning::Variable(_) | Meaning::Module(_))
            && owner
                .and_then(|owner| program.meaning_of(module, owner))
                .is_some_and(|found| program.follow(found) == meaning)
    }

    fn parameters(&self, callee: Expression<'p>) -> Vec<String> {
        let signature = match self.types.of(callee.module, callee.node).values() {
            [Value::Function(function, receiver)] => {
                Some(Signature::after(*function, usize::from(receiver.is_some())))
            }
            [Value::Class(class)] => {
                let owner = self.types.definers(*class, "__init__").first().and_then(|owner| owner.source());
                owner
                    .and_then(|owner| Function::all_of(owner.member_variable("__init__")?).last())
                    .map(Signature::of)
            }
            _ => None,
        };
        signature.iter().flat_map(Signature::positional).map(|parameter| parameter.name.clone()).collect()
    }
}

impl<'a, 't, 'p> Spelling<'a, 't, 'p> {
    pub(super) fn new(meanings: &'a Meanings<'t, 'p>, matches: &[Match<Expression<'p>>]) -> Self {
        let gone = matches
            .iter()
            .flat_map(|found| &found.names)
            .map(|name| (name.module, name.node.start()))
            .collect();
        Self { meanings, importer: Importer::new(meanings.types.program), gone, swapped: Vec::new() }
    }

    /// How `dotted` is written in the place of `found`.
    pub(super) fn of(&mut self, dotted: &str, found: &Match<Expression<'p>>) -> Result<String, Refusal> {
        let (module, at) = (found.whole.module, found.whole.node.range());
        if let Some(old) = found.names.iter().find(|name| self.meanings.means(**name, dotted)) {
            return Ok(nodes::dotted_name(old.node).unwrap_or_default());
        } else if is_on_receiver(dotted) {
            return Ok(dotted.to_owned());
        }
        let Resolved { module: owner, address, members, meaning } = self.meanings.resolve(module, dotted);
        if meaning == Meaning::Unbound || members.is_empty() && matches!(owner, ModuleRef::Unknown(_)) {
            let message = format!("`{dotted}` does not exist; write it in full, with its module");
            return Err(Refusal::new(Code::UnboundName, message).at(module.place(at)));
        }
        let (program, member) = (self.meanings.types.program, members.first().copied());
        let seen = |name: &str| {
            let id = module.scopes.lookup(&module.source, module.scopes.scope_at(at), name);
            id.map_or_else(
                || program.unbound_name(module, name),
                |id| program.meaning(Variable { module, id }),
            )
        };
        let is_own = matches!(meaning, Meaning::Variable(variable) if variable.module == module);
        if address.is_empty() || is_own {
            let name = member.unwrap_or_default();
            return match seen(name) == meaning {
                true => Ok(members.join(".")),
                false => {
                    let message = format!("`{name}` means something else here; rename that first");
                    Err(Refusal::new(Code::NameCapture, message).at(module.place(at)))
                }
            };
        }
        if let Some(spelled) = self.in_sight(module, at, dotted, &address) {
            return Ok(spelled);
        }
        let own_address = match &owner {
            ModuleRef::File(path) if path.is_in_project() => self.importer.address(module, path, false)?,
            _ => Address::parse(&address),
        };
        let old = found.names.first().and_then(|name| root_of(*name));
        let old_import = old.and_then(|variable| variable.imports().next());
        let goes_through_module = match old {
            Some(old) if old_import.is_some() => matches!(program.meaning(old), Meaning::Module(_)),
            _ => {
                member.is_some_and(|name| !name.starts_with(char::is_uppercase))
                    && matches!(owner, ModuleRef::Standard(_))
            }
        };
        let is_plain = old_import.is_none_or(|import| import.member.is_none() && import.alias.is_none());
        let (spec, rest) = match member {
            Some(name) if !goes_through_module => (Spec::member(own_address, name), &members[1..]),
            _ if is_plain || own_address.dotted.is_empty() => {
                (Spec::plain(Address::parse(&address)), &members[..])
            }
            _ => (Spec::module_itself(own_address), &members[..]),
        };
        let head = self.import(spec, module, at, old_import);
        Ok([head.as_str()].into_iter().chain(rest.iter().copied()).collect::<Vec<_>>().join("."))
    }

    pub(super) fn write(self, cx: &mut Context<'p>) -> Result<(), Refusal> {
        for (variable, _) in &self.swapped {
            for occurrence in variable.occurrences() {
                cx.declare(Rebinding::Deliberate {
                    file: variable.module.path().clone(),
                    range: occurrence.range,
                });
            }
        }
        self.importer.write(&mut cx.draft.change)
    }

    /// Through an import that the file has, of the name or of its module at `address`.
    fn in_sight(&self, module: &'p Module, at: TextRange, dotted: &str, address: &str) -> Option<String> {
        let program = self.meanings.types.program;
        module.scopes.imports.iter().filter(|import| !import.for_types_only).find_map(|import| {
            let (binding, spec) = (import.binding(module)?, Spec::of(module, import));
            let from = match program.imported_module(module.path(), import) {
                ModuleRef::File(path) if import.level > 0 => program.module_name(&path, module.path())?,
                _ => import.module.to_string(),
            };
            let full = import.member.as_ref().map_or(from.clone(), |member| format!("{from}.{member}"));
            let rest = dotted.strip_prefix(&full).filter(|rest| rest.is_empty() || rest.starts_with('.'))?;
            let is_loaded = full.len() >= address.len() || address == "os.path";
            let is_seen = module.scopes.lookup(&module.source, module.scopes.scope_at(at), spec.bound_name())
                == Some(binding.symbol);
            let is_ready = import.statement.end() <= at.start() && !binding.conditional;
            let is_only_import =
                module.scopes.bindings(binding.symbol).all(|other| module.scopes.import_of(other).is_some());
            let stays =
                self.swapped.iter().all(|(variable, _)| *variable != Variable { module, id: binding.symbol });
            (is_loaded && is_seen && is_ready && is_only_import && stays)
                .then(|| format!("{}{rest}", spec.spelling()))
        })
    }

    /// Where the new import has the name of an old one whose uses all go, it takes its place.
    fn import(&mut self, spec: Spec, module: &'p Module, at: TextRange, old: Option<&'p Import>) -> String {
        let variable = old
            .and_then(|import| import.binding(module))
            .map(|binding| Variable { module, id: binding.symbol });
        let is_replaced = |variable: &Variable<'p>| {
            variable.name() == spec.bound_name()
                && !spec.binds_top_package()
                && variable.bindings().count() == 1
                && variable
                    .occurrences()
                    .all(|name| name.role.binds() || self.gone.contains(&(module, name.start())))
                && self.swapped.iter().all(|(known, taker)| known != variable || *taker == spec)
        };
        let Some((variable, import)) = variable.filter(is_replaced).zip(old) else {
            // An import that waits until its function runs may be there to avoid a cycle.
            let local = old.filter(|import| import.scope != ScopeId::MODULE);
            let placement = local.map_or(Placement::Top, |import| Placement::Beside(import.statement));
            return self.importer.import(spec, module, at, placement);
        };
        if self.swapped.iter().all(|(known, _)| *known != variable) {
            self.importer.redirect(module, import, spec.clone(), false);
            self.swapped.push((variable, spec));
        }
        variable.name().to_owned()
    }
}

fn root_of(name: Expression<'_>) -> Option<Variable<'_>> {
    Variable::at(name.module, name.module.scopes.occurrences_in(name.node.range()).first()?)
}
