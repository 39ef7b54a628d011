//! Lets code mean at another place, perhaps in another file, what it means where it stands.

use oxc_ast::AstKind;
use oxc_ast::ast::TSAccessibility;

use super::{Mover, Patch, refusal};
use crate::report::{Code, Refusal};
use crate::text::Snippet;
use crate::typescript::effects::typed::{self, Origin};
use crate::typescript::imports::Usage;
use crate::typescript::scopes::{Occurrence, Role, ScopeKind};
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::{Space, Symbol};

impl<'p> Mover<'_, 'p> {
    /// Respells the names in `code` for `at`, but for those that `owner` declares.
    pub(crate) fn transplant(
        &self,
        patch: &mut Patch<'p>,
        code: Node<'p>,
        owner: Node<'p>,
        at: Node<'p>,
    ) -> Result<(), Refusal> {
        self.transplant_except(patch, code, owner, at, &[])
    }

    /// The same, where the names in `replaced` are gone.
    pub(crate) fn transplant_except(
        &self,
        patch: &mut Patch<'p>,
        code: Node<'p>,
        owner: Node<'p>,
        at: Node<'p>,
        replaced: &[Node<'p>],
    ) -> Result<(), Refusal> {
        let module = code.module;
        let is_free = |it: &&Occurrence| {
            it.symbol.is_none_or(|symbol| !owner.range().contains_range(module.symbol(symbol).place().range))
        };
        for occurrence in module
            .scopes
            .occurrences_in(code.range())
            .iter()
            .filter(is_free)
            .filter(|occurrence| !replaced.contains(&code.to(occurrence.node)))
        {
            let name = code.to(occurrence.node);
            let spelled = self.respelled(name, occurrence, at)?;
            if spelled != name.text() {
                rename(patch, name, &spelled);
            }
        }
        code.descendants()
            .filter(|inner| code.holds(*inner))
            .try_for_each(|inner| self.require_portable(inner, owner, at))
    }

    /// An annotation, for `at`.
    pub(crate) fn copy_type(&self, annotation: Node<'p>, at: Node<'p>) -> Result<Snippet, Refusal> {
        if annotation.is_jsdoc() || at.module.is_javascript() {
            let problem = "cannot be spelled at its new place; keep the code where it is";
            return self
                .spell(self.types.written(annotation), at)
                .ok_or_else(|| refusal(Code::NotApplicable, annotation, problem));
        }
        let mut patch = Patch::new(annotation.module);
        self.attempt(&mut patch, |patch| self.transplant(patch, annotation, annotation, at))?;
        Ok(patch.code(annotation))
    }

    fn respelled(&self, name: Node<'p>, occurrence: &Occurrence, at: Node<'p>) -> Result<String, Refusal> {
        let symbol = occurrence.symbol.map(|symbol| name.module.symbol(symbol));
        let found = at
            .module
            .scopes
            .lookup_at(at.start(), name.text(), occurrence.space)
            .map(|it| at.module.symbol(it));
        match symbol {
            _ if symbol == found => {
                found
                    .filter(|it| it.import().is_some())
                    .into_iter()
                    .for_each(|it| self.importer.borrow_mut().keep(it));
                Ok(name.text().to_owned())
            }
            Some(symbol) if occurrence.role == Role::Write && symbol.module != at.module => Err(refusal(
                Code::NameCapture,
                name,
                format!("is assigned here, which {} cannot do; keep the code where it is", at.module.path()),
            )),
            Some(symbol) => self.name_for(symbol, Usage::like(occurrence, at.module, at.start())),
            None => {
                let refusal = refusal(
                    Code::NameCapture,
                    name,
                    "would mean something else at its new place; rename what hides it first",
                );
                Err(found
                    .into_iter()
                    .fold(refusal, |refusal, it| refusal.related(it.place(), "this hides it")))
            }
        }
    }

    fn name_for(&self, symbol: Symbol<'p>, usage: Usage<'p>) -> Result<String, Refusal> {
        match symbol.module.scopes.scope(symbol.scope()).kind {
            ScopeKind::Members(owner) if symbol.declared().is_exported() => {
                let space = if usage.space == Space::VALUE { Space::VALUE } else { Space::NAMESPACE };
                Ok(format!(
                    "{}.{}",
                    self.name_for(symbol.module.symbol(owner), Usage { space, ..usage })?,
                    symbol.name()
                ))
            }
            _ => self.importer.borrow_mut().name_for(symbol, usage),
        }
    }

    fn require_portable(&self, node: Node<'p>, owner: Node<'p>, at: Node<'p>) -> Result<(), Refusal> {
        let (moves, extension) = (node.module != at.module, at.module.path().extension());
        let may_be_relative = |specifier: Option<Node<'p>>| {
            let text =
                specifier.map(Node::unwrapped).filter(|it| it.is_literal()).and_then(Node::member_name);
            text.is_none_or(|it| it.0.starts_with('.'))
        };
        let is_of_file = match node.kind() {
            AstKind::ImportMeta(_) => true,
            AstKind::IdentifierReference(it) => {
                node.symbol().is_none()
                    && matches!(&*it.name, "__dirname" | "__filename" | "module" | "exports")
            }
            AstKind::ImportExpression(_) | AstKind::TSImportType(_) => may_be_relative(node.operand()),
            _ => {
                let loads = node
                    .callee()
                    .and_then(Node::dotted_path)
                    .is_some_and(|it| matches!(&*it, "require" | "require.resolve"));
                loads && may_be_relative(node.arguments().first().copied())
            }
        };
        let is_foreign = match node.kind() {
            _ if node.is_jsdoc() => !at.module.is_javascript(),
            AstKind::JSXElement(_) | AstKind::JSXFragment(_) => matches!(extension, "ts" | "mts" | "cts"),
            AstKind::TSTypeAssertion(_) => extension != "ts",
            AstKind::ArrowFunctionExpression(it)
                if it.type_parameters.is_some() && !node.module.is_javascript() =>
            {
                extension != "ts" && extension != node.module.path().extension()
            }
            _ => {
                at.module.is_javascript()
                    && (node.is_type() || node.kind().as_ts_non_null_expression().is_some())
            }
        };
        let (code, problem) = if moves && is_of_file {
            (Code::NameIsBehavior, "depends on the file that it is in")
        } else if moves
            && (is_foreign || node.module.is_javascript() && !at.module.is_javascript() && node.is_function())
        {
            (Code::NotApplicable, "cannot be written in the other file's dialect")
        } else if node.is_name() && node.text() == "eval" {
            (Code::NameIsBehavior, "sees the variables around it")
        } else if self.is_hidden_from(node, owner, at) {
            (Code::NameCapture, "is private or protected, and would be used outside its class")
        } else {
            return Ok(());
        };
        Err(refusal(code, node, format!("{problem}; keep the code where it is")))
    }

    /// Whether `node` uses a member that only the class around `owner` may use.
    pub(crate) fn is_hidden_from(&self, node: Node<'p>, owner: Node<'p>, at: Node<'p>) -> bool {
        let class_of = |it: Node<'p>| it.ancestors().find(|outer| matches!(outer.kind(), AstKind::Class(_)));
        let Some(home) = class_of(owner).filter(|it| !it.holds(at)) else { return false };
        let declarations = match (node.kind(), typed::origin(self.types, node)) {
            (AstKind::PrivateIdentifier(_), _) => return true,
            (_, Origin::Project(declarations)) => declarations,
            (AstKind::NewExpression(it), _)
                if home
                    .kind()
                    .as_class()
                    .and_then(|class| class.name())
                    .is_some_and(|name| it.callee.is_specific_id(&name)) =>
            {
                home.descendants().filter(|inner| inner.is_constructor()).map(Node::parent).collect()
            }
            _ => return false,
        };
        let is_for_heirs =
            class_of(at).and_then(|it| it.kind().as_class()).is_some_and(|it| it.heritage.is_some());
        let call = at.unwrapped().kind().as_await_expression().map_or(at, |it| at.of(&it.argument));
        let is_own =
            call.callee().unwrap_or(call).bare().receiver().is_some_and(|receiver| receiver.bare().is_this());
        declarations.iter().any(|declaration| match declaration.accessibility() {
            Some(TSAccessibility::Private) => true,
            Some(TSAccessibility::Protected) => !(is_for_heirs && is_own),
            _ => false,
        })
    }
}

/// Gives another spelling to a use or a declaration of a name, and keeps the key that it may also be.
pub(crate) fn rename<'p>(patch: &mut Patch<'p>, name: Node<'p>, new: &str) {
    let is_key = name.ancestors().take(2).any(|outer| match outer.kind() {
        AstKind::BindingProperty(property) => property.shorthand && outer.start() == name.start(),
        AstKind::AssignmentTargetPropertyIdentifier(_) => outer.start() == name.start(),
        _ => false,
    });
    let is_tag =
        matches!(name.parent().kind(), AstKind::JSXOpeningElement(_) | AstKind::JSXClosingElement(_));
    if is_key {
        patch.write_text(name, format!("{}: {new}", name.text()));
    } else if name.is_name() && !name.is_in_type() && !is_tag {
        patch.replace(name, Phrase::new(new, Level::Primary));
    } else {
        patch.write_text(name, new);
    }
}
