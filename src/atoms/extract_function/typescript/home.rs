//! Where the new function stands.

use oxc_ast::AstKind;

use super::Selected;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Mover, Patch, definitions, without_leading_comments};
use crate::text::{Snippet, TextRange};
use crate::typescript::effects::typed;
use crate::typescript::frameworks::rules;
use crate::typescript::syntax::{Node, Spanned, layout, names};
use crate::typescript::{Space, Symbol};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home<'p> {
    /// Before the statement of the module or the namespace.
    Top,
    /// After this member of a class.
    Method(Node<'p>),
    /// Just before its call.
    Nested,
}

impl<'p> Home<'p> {
    /// `None` if only a closure has what the selection needs.
    pub(super) fn preferred(mover: &Mover<'_, 'p>, selected: &Selected<'p>) -> Option<Self> {
        if rules::is_in_factory(mover.program, selected.first()) {
            return None;
        }
        let needs_class = selected
            .descendants()
            .any(|it| mover.is_hidden_from(it, selected.first(), selected.container().parent()));
        let needs_class = needs_class || names_unfinished_class(selected);
        if !selected.uses_this() && !needs_class {
            return Some(Self::Top);
        }
        let frame = selected.first().this_frame();
        let (class, member) = frame.class_and_member()?;
        let precedes_super = frame.own_code().any(|it| {
            matches!(it.kind(), AstKind::Super(_))
                && it.called().is_some_and(|it| it.end() > selected.first().start())
        });
        let has_own_this = frame.kind().as_function().is_some_and(|it| it.this_param.is_some());
        let needs_the_call =
            selected.uses_of_call().any(|it| it.is_name() || matches!(it.kind(), AstKind::NewTarget(_)));
        let fits = !precedes_super
            && !has_own_this
            && !needs_the_call
            && (member.is_static() || !definitions::is_used_as_a_shape(mover, class));
        fits.then_some(Self::Method(member))
    }

    /// Whether a function there can name `symbol`.
    pub(super) fn sees(self, selected: &Selected<'p>, symbol: Symbol<'p>) -> bool {
        let scope = symbol.module.scopes.scope(symbol.scope()).range;
        match self {
            Self::Top => scope.contains_range(selected.container().parent().range()) || symbol.is_top_level(),
            Self::Method(member) => scope.contains_range(member.parent().range()),
            Self::Nested => true,
        }
    }

    pub(super) fn require_free(
        self,
        mover: &Mover<'_, 'p>,
        selected: &Selected<'p>,
        name: &str,
    ) -> Result<(), Refusal> {
        let module = selected.module();
        let taken = |place| {
            Err(Refusal::new(
                Code::NameCollision,
                format!("`{name}` is already in use here; choose another name"),
            )
            .at(place))
        };
        if let Self::Method(member) = self {
            if names::HOOKS.contains(&name) || matches!(name, "constructor" | "prototype") {
                return Err(Refusal::new(
                    Code::NameIsBehavior,
                    format!("the language calls a method named `{name}`; choose another name"),
                ));
            }
            return typed::namesake_in_family(mover.types, member.parent().parent(), name)
                .map_or(Ok(()), taken);
        }
        let block = if self == Self::Top {
            selected.container().parent()
        } else {
            selected
                .first()
                .ancestors()
                .find(|it| {
                    it.is_frame() || !it.statements().is_empty() && it.kind().as_switch_case().is_none()
                })
                .unwrap_or(selected.frame())
        };
        let visible = module
            .scopes
            .lookup_at(selected.first().start(), name, Space::VALUE)
            .map(|it| module.symbol(it).place());
        let mut namesakes =
            module.scopes.occurrences_in(block.range()).iter().filter(|it| module.text(it.range) == name);
        let hidden = namesakes
            .find(|it| it.symbol.is_none() || selected.holds(it.range) && self == Self::Nested)
            .map(|it| module.place(it.range));
        if self == Self::Top || block == selected.container().parent() {
            mover.require_no_global(selected.container(), name)?;
        }
        mover.ask_about_eval(block, Some(name));
        visible.or(hidden).map_or(Ok(()), taken)
    }

    pub(super) fn insert(self, patch: &mut Patch<'p>, selected: &Selected<'p>, definition: Snippet) {
        let (module, source) = (selected.module(), &selected.module().source);
        if let Self::Method(member) = self {
            let margin = source.indentation(member.start());
            let end = layout::with_comments(module, member.range()).end();
            let is_open = member.kind().as_method_definition().is_none()
                && !member.text().ends_with(';')
                && without_leading_comments(&definition.to_string()).starts_with('*');
            let code = Snippet::from(if is_open { ";\n\n" } else { "\n\n" }).then(definition);
            return patch.write_indented(TextRange::empty(end), code.reindented("", margin));
        }
        definitions::insert_above(patch, selected.container(), selected.text.start(), definition);
    }
}

/// While its static members are set up, a class has its name only inside itself.
fn names_unfinished_class(selected: &Selected<'_>) -> bool {
    let Some((class, member)) = selected.first().this_frame().class_and_member() else { return false };
    let is_set_up = matches!(member.kind(), AstKind::StaticBlock(_))
        || member.is_static() && member.kind().as_method_definition().is_none();
    is_set_up && selected.descendants().filter_map(Node::symbol).any(|it| it.definition() == Some(class))
}
