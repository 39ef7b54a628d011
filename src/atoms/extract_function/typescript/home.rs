//! Where the new function stands.

use oxc_ast::AstKind;

use super::Selected;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Mover, Patch, extent, without_leading_comments};
use crate::text::{Snippet, TextRange};
use crate::typescript::effects::typed;
use crate::typescript::frameworks::rules;
use crate::typescript::syntax::{Node, Spanned, layout, names};
use crate::typescript::types::Shape;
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
            && (member.is_static() || !is_used_as_a_shape(mover, class));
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
        let container = selected.container();
        let name = |it: Node<'p>| {
            it.descendants().take(2).find_map(|it| it.kind().as_function()).and_then(|it| it.name())
        };
        let earlier = container.parent().statements().into_iter().rev().skip_while(|it| *it != container);
        let first = earlier
            .take_while(|it| *it == container || name(*it).is_some() && name(*it) == name(container))
            .last()
            .unwrap_or(container);
        let own = crate::rewrite::typescript::guarded_extent(first).cover(extent(first));
        let start = layout::with_comments(module, own).start().min(selected.text.start());
        let margin = source.indentation(start);
        let before = source.text()[..start.to_usize()].trim_end_matches([' ', '\t']);
        let follows_code = before.trim_end().len() + source.newline().len() >= before.len()
            && !before.trim_end().ends_with('{')
            && !before.is_empty();
        if follows_code {
            patch.write_indented(
                TextRange::empty(source.line_start(start).max(crate::text::offset(before.len()))),
                "\n".into(),
            );
        }
        patch.write_indented(
            TextRange::empty(start),
            definition.reindented("", margin).then("\n\n").then(margin),
        );
    }
}

/// Whether other objects pass for instances of the class, and would lack a new method.
fn is_used_as_a_shape<'p>(mover: &Mover<'_, 'p>, class: Node<'p>) -> bool {
    let Some(definition) = class.kind().as_class().filter(|_| mover.is_checked(class.module)) else {
        return false;
    };

    let members = class.to(definition.body.node_id()).children();
    let mut parts = members.flat_map(|it| {
        std::iter::once(it)
            .chain(it.children().filter_map(Node::callable).flat_map(|it| it.binders()).map(|it| it.node))
    });
    let Some(name) = definition.name().filter(|_| !parts.any(Node::is_hidden)) else { return false };
    let Ok(modules) = mover.program.modules_mentioning(&[name.as_str()]) else { return true };
    modules.into_iter().any(|module| {
        let mentions = module.scopes.occurrences.iter().filter(|it| module.text(it.range) == name.as_str());
        let mut types =
            mentions.map(|it| Node { module, id: it.node }).filter(|it| it.is_in_type()).peekable();
        let is_taken_apart = |it: Node<'p>| match it.parent().parent().kind() {
            AstKind::TSTypeParameterInstantiation(_) => {
                let generic = it.parent().parent().parent();
                let written = generic.kind().as_ts_type_reference().map(|_| mover.types.written(generic));
                written
                    .is_some_and(|it| matches!(mover.types.shape(mover.types.resolve(it)), Shape::Mapped(..)))
                    && generic.operand().is_none_or(|it| it.text() != "Record")
            }
            _ => {
                matches!(it.parent().kind(), AstKind::TSClassImplements(_) | AstKind::TSInterfaceHeritage(_))
            }
        };
        let mut literals = module
            .nodes()
            .iter()
            .map(|it| Node { module, id: it.id() })
            .filter(|it| matches!(it.kind(), AstKind::ObjectExpression(_)));
        types.peek().is_some()
            && (types.any(is_taken_apart) || literals.any(|it| mover.expects_instance_of(it, class)))
    })
}

/// While its static members are set up, a class has its name only inside itself.
fn names_unfinished_class(selected: &Selected<'_>) -> bool {
    let Some((class, member)) = selected.first().this_frame().class_and_member() else { return false };
    let is_set_up = matches!(member.kind(), AstKind::StaticBlock(_))
        || member.is_static() && member.kind().as_method_definition().is_none();
    is_set_up && selected.descendants().filter_map(Node::symbol).any(|it| it.definition() == Some(class))
}
