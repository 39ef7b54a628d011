//! Code whose meaning depends on the class that it is written in, spelled so that it keeps its meaning.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::{Replacement, Split};
use crate::analysis::Rebinding;
use crate::python::scopes::{Occurrence, ScopeId};
use crate::python::syntax::{names, nodes};
use crate::report::{Code, Refusal};
use crate::text::{Ranged, TextRange};

impl Split<'_, '_> {
    /// In the methods that move and in the rest of the class.
    pub(super) fn respellings(&self) -> Result<Vec<Replacement>, Refusal> {
        let mut edits = Vec::new();
        let mut supers = Vec::new();
        nodes::walk(AnyNodeRef::from(self.class.node), &mut |node| {
            match node {
                AnyNodeRef::ExprAttribute(it) => edits.extend(self.private_member(&it.attr)),
                AnyNodeRef::ExprCall(call) if self.module.text(&*call.func) == "super" => supers.push(call),
                _ => {}
            }
            true
        });
        for call in supers {
            edits.extend(self.super_call(call)?);
        }
        for name in self.module.scopes.occurrences_in(self.class.node.range) {
            edits.extend(self.variable(name)?);
        }
        Ok(edits)
    }

    pub(super) fn rebindings(&self) -> Vec<Rebinding> {
        let (scopes, file) = (&self.module.scopes, self.module.path());
        let parameters =
            self.type_parameters().into_iter().flat_map(|it| it.iter().map(|it| it.name().start()));
        let carried = self
            .moved
            .iter()
            .map(|it| it.name.start())
            .chain(self.constants.iter().map(|it| it.1.start()))
            .chain(parameters);
        let respelled = self.respellings().unwrap_or_default().into_iter().map(|(range, _)| range);
        let deliberate = respelled.filter(|it| !scopes.occurrences_in(*it).is_empty());
        carried
            .map(|at| Rebinding::Carried { file: file.clone(), at })
            .chain(deliberate.map(|range| Rebinding::Deliberate { file: file.clone(), range }))
            .collect()
    }

    /// A private method belongs to the class that defines it; every other private name stays the old
    /// class's. Code in the other class has to spell the mangled name out.
    fn private_member(&self, name: &ast::Identifier) -> Option<Replacement> {
        let is_crossing = names::is_class_private(name)
            && self.is_own_code(name.range)
            && self.moves(name) != self.moves_member(name);
        is_crossing.then(|| (name.range, self.spelled_out(name).into()))
    }

    fn spelled_out(&self, name: &str) -> String {
        let owner = if self.moves_member(name) { self.new_name } else { self.class.name() };
        names::mangled(name, Some(owner)).into_owned()
    }

    /// `super()` skips the class that it is written in. It must now skip both, wherever that matters.
    fn super_call(&self, call: &ast::ExprCall) -> Result<Option<Replacement>, Refusal> {
        let path = self.module.tree().path_to(call.range());
        let is_affected = match path[..] {
            [.., AnyNodeRef::ExprAttribute(member), _] => self.moves_member(&member.attr),
            _ => true,
        };
        match &*call.arguments.args {
            [] if is_affected && !self.moves(call) && self.is_own_code(call.range()) => {
                let mut functions = path.iter().rev().filter_map(|node| node.as_stmt_function_def());
                let Some(first) = functions.next().and_then(|it| nodes::positional(&it.parameters).next())
                else {
                    return Ok(None);
                };
                self.require_in_sight(call.range())?;
                Ok(Some((call.arguments.range, format!("({}, {})", self.new_name, first.name()).into())))
            }
            [class, _] if is_affected || self.moves(call) => self.super_argument(class, is_affected),
            _ => Ok(None),
        }
    }

    fn super_argument(&self, class: &Expr, reaches_moved_name: bool) -> Result<Option<Replacement>, Refusal> {
        let is_old_class = nodes::last_name(class) == Some(self.class.name());
        let is_ancestor = self
            .types
            .hierarchy(self.class)
            .order
            .iter()
            .any(|it| nodes::last_name(class) == Some(it.name()));
        match class {
            Expr::Attribute(qualified) if is_old_class => {
                Ok(Some((qualified.attr.range, self.new_name.into())))
            }
            _ if is_old_class => {
                self.require_in_sight(class.range()).map(|()| Some((class.range(), self.new_name.into())))
            }
            _ if !reaches_moved_name
                || is_ancestor
                || self.module.text(class) == "__class__"
                || !self.is_own_code(class.range()) =>
            {
                Ok(None)
            }
            _ => {
                let message = format!(
                    "if this is `{}`, the call would find the moved method instead of the inherited one; write `super()`",
                    self.class.name()
                );
                Err(self.refusal(Code::NameCapture, class, message))
            }
        }
    }

    fn variable(&self, name: &Occurrence) -> Result<Option<Replacement>, Refusal> {
        let (scopes, text) = (&self.module.scopes, self.module.text(name));
        let owner = scopes.symbol(name.symbol).scope;
        let spelling = match (self.moves(name), owner == self.class.scope) {
            (true, true) if !self.moves_member(text) => {
                let message = format!(
                    "a moved method needs `{text}` when it is defined, and the new class is made before `{}`; move `{text}` out of the class first",
                    self.class.name()
                );
                return Err(self.refusal(Code::UnboundName, name, message));
            }
            (false, true) if self.moves_member(text) && name.role.reads() => {
                self.require_plain(name)?;
                format!("{}.{}", self.new_name, self.spelled_out(text))
            }
            (_, false) if text == "__class__" && self.is_own_code(name.range) => {
                return self.class_cell(name);
            }
            (true, false)
                if names::is_class_private(text) && self.is_own_code(name.range) && self.is_outer(owner) =>
            {
                scopes.name(name.symbol).to_owned()
            }
            _ => return Ok(None),
        };
        Ok(Some((name.range, spelling.into())))
    }

    fn class_cell(&self, name: &Occurrence) -> Result<Option<Replacement>, Refusal> {
        let is_for_super = matches!(self.module.tree().path_to(name.range)[..],
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), _] if self.module.text(&*call.func) == "super");
        let spelling = match (self.moves(name), is_for_super) {
            (true, false) => self.class.name(),
            (false, true) => self.new_name,
            _ => return Ok(None),
        };
        self.require_in_sight(name.range)?;
        Ok(Some((name.range, spelling.into())))
    }

    /// Whether `New.name` in the old class's body is the very object that `name` was: so for a function or
    /// a property, but not for a class method or another descriptor.
    pub(super) fn can_name_in_body(&self, name: &str) -> bool {
        let decorators =
            self.moved.iter().filter(|it| it.name.as_str() == name).flat_map(|it| &it.decorator_list);
        let mut kinds = decorators.map(|it| nodes::last_name(nodes::decorator_callee(it)));
        self.module.scopes.class_around(self.outer_scope()) != Some(self.outer_scope())
            && !matches!(name, "__new__" | "__class_getitem__")
            && kinds.all(|it| {
                matches!(it, Some("property" | "setter" | "deleter" | "abstractmethod" | "overload"))
            })
    }

    fn require_plain(&self, read: &Occurrence) -> Result<(), Refusal> {
        let name = self.module.text(read);
        let is_early = self.moved.iter().any(|it| it.name.as_str() == name && it.start() > read.start());
        if self.can_name_in_body(name) && !is_early {
            return Ok(());
        }
        let message = format!(
            "the class body uses `{name}` here, and could not get the same object from a base class; leave `{name}` where it is"
        );
        Err(self.refusal(Code::StillUsed, read, message))
    }

    /// Methods can name the two classes, unless those are members of a class or the name is taken.
    fn require_in_sight(&self, at: TextRange) -> Result<(), Refusal> {
        let scopes = &self.module.scopes;
        let meaning = |name| scopes.lookup(&self.module.source, scopes.scope_at(at), name);
        if meaning(self.class.name()) == self.class.variable().map(|it| it.id)
            && meaning(self.new_name).is_none()
        {
            return Ok(());
        }
        let message = "this depends on the class that it is written in, and that class cannot be named here; move fewer methods";
        Err(self.refusal(Code::NameCapture, at, message))
    }

    /// Whether `range` is in the class's body, and not in that of a class inside it.
    fn is_own_code(&self, range: TextRange) -> bool {
        let scopes = &self.module.scopes;
        scopes.class_around(scopes.scope_at(range)) == Some(self.class.scope)
    }

    fn is_outer(&self, scope: ScopeId) -> bool {
        self.module.scopes.ancestors(self.class.scope).any(|it| it == scope)
    }

    /// The scope that holds both classes.
    pub(super) fn outer_scope(&self) -> ScopeId {
        self.module.scopes.holder(self.class.scope).unwrap_or(ScopeId::MODULE)
    }
}
