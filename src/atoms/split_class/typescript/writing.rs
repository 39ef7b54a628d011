//! The text of the new class, and the edits to the old one.

use oxc_ast::AstKind;

use super::Split;
use super::needs::Needs;
use crate::text::{Change, Snippet, TextRange, word_ranges};
use crate::typescript::Spanned;
use crate::typescript::syntax::{Node, layout};

impl<'p> Split<'_, 'p> {
    pub(super) fn write(&self, needs: &Needs<'p>, change: &mut Change) {
        let (module, Some(class)) = (self.class.module, self.class.kind().as_class()) else { return };
        let (source, habits) = (&module.source, module.habits());
        let is_exported = matches!(
            self.class.parent().kind(),
            AstKind::ExportDeclaration(_) | AstKind::ExportDefaultDeclaration(_)
        );
        let statement = if is_exported { self.class.parent().range() } else { self.class.range() };
        let whole = layout::with_comments(
            module,
            class.decorators.iter().fold(statement, |range, it| range.cover(it.range())),
        );
        let outer = source.indentation(statement.start());
        let first = self.moved[0].start();
        let inner = if source.opens_line(first) {
            source.indentation(first).to_owned()
        } else {
            format!("{outer}{}", habits.indent)
        };

        let extents: Vec<_> = self.moved.iter().map(|it| layout::with_comments(module, it.range())).collect();
        let mut body = Snippet::new();
        for (_, declaration) in &needs.declarations {
            body.push(Snippet::from(format!("\n{inner}")).then(declaration.clone()).then(habits.semicolon));
        }
        for (index, (&member, &extent)) in self.moved.iter().zip(&extents).enumerate() {
            let earlier = self.moved[..index]
                .last()
                .filter(|it| it.initializer().and_then(Node::header).is_some_and(|it| it.body.is_none()));
            body.push(if body.is_empty() || earlier.is_some() { "\n" } else { "\n\n" });
            body.push(
                Snippet::from(inner.as_str()).then(module.copy_with(extent, self.adaptations(member, needs))),
            );
        }

        let type_parameters = class.type_parameters.as_deref().filter(|_| !module.is_javascript());
        let generics = type_parameters.map(|it| module.copy(it)).unwrap_or_default();
        let heritage = class.heritage.as_ref().map(|it| {
            it.type_arguments.iter().fold(it.expression.range(), |range, it| range.cover(it.span.range()))
        });
        let head = Snippet::from(format!(
            "{}class {}",
            if module.is_javascript() { "" } else { "abstract " },
            self.new_name
        ));
        let head = head
            .then(generics)
            .then(heritage.map(|it| Snippet::from(" extends ").then(module.copy(it))).unwrap_or_default());
        change.insert(
            source,
            whole.start(),
            head.then(" {").then(body).then(format!("\n{outer}}}\n\n{outer}")),
        );

        let base = format!("{}{}", self.new_name, self.type_arguments());
        let name_end = type_parameters.map(|it| it.span.end()).or(class.id.as_ref().map(|it| it.end()));
        match heritage {
            Some(old) => change.replace(source, old, base),
            None => name_end.into_iter().for_each(|at| change.insert(source, at, format!(" extends {base}"))),
        }
        layout::remove_statements(change, module, &extents);
        for &member in needs.opened.iter().filter(|it| !self.is_moved(**it)) {
            private_word(member).into_iter().for_each(|it| change.replace(source, it, "protected"));
        }
        if let Some(block) =
            self.constructor().filter(|_| !self.has_base()).and_then(|it| it.callable()?.body)
        {
            call_base(change, block, &format!("{inner}{}", habits.indent), habits.semicolon);
        }
    }

    fn type_arguments(&self) -> String {
        let names: Vec<_> = self
            .class
            .type_parameters()
            .filter(|it| !it.is_jsdoc())
            .filter_map(|it| Some(it.kind().as_ts_type_parameter()?.name.name.as_str()))
            .collect();
        if names.is_empty() { String::new() } else { format!("<{}>", names.join(", ")) }
    }

    fn adaptations(&self, member: Node<'p>, needs: &Needs<'p>) -> Vec<(TextRange, Snippet)> {
        let opened = private_word(member)
            .filter(|_| needs.opened.contains(&member))
            .map(|it| (it, "protected".into()));
        let parameters = member
            .initializer()
            .and_then(Node::header)
            .filter(|_| needs.whole.contains(&member))
            .map(|it| it.parameters);
        let this = parameters.map(|it| {
            let ty = if member.is_static() {
                format!("typeof {}", self.name)
            } else {
                format!("{}{}", self.name, self.type_arguments())
            };
            let first = it.items.first().map(|it| it.start()).or(it.rest.as_ref().map(|it| it.span.start()));
            let source = &member.module.source;
            match first {
                Some(at) if source.opens_line(at) => {
                    (TextRange::empty(at), format!("this: {ty},\n{}", source.indentation(at)).into())
                }
                Some(at) => (TextRange::empty(at), format!("this: {ty}, ").into()),
                None => (
                    TextRange::empty(it.start() + crate::text::TextSize::new(1)),
                    format!("this: {ty}").into(),
                ),
            }
        });
        opened.into_iter().chain(this).collect()
    }
}

fn private_word(member: Node<'_>) -> Option<TextRange> {
    let modifiers = TextRange::new(member.start(), member.member_name()?.1.start());
    Some(word_ranges(member.module.text(modifiers), "private").last()? + modifiers.start())
}

/// Starts a constructor with `super()`.
fn call_base(change: &mut Change, block: Node<'_>, margin: &str, semicolon: &str) {
    let (source, inside) = (&block.module.source, block.range().add_start(1.into()).sub_end(1.into()));
    let first = source.trimmed(inside);
    // Without a semicolon, a line that starts with a bracket would go on with the call.
    let semicolon = if source[first].starts_with(['(', '[', '`']) { ";" } else { semicolon };
    if first.is_empty() {
        change.replace(
            source,
            inside,
            format!("\n{margin}super(){semicolon}\n{}", source.indentation(block.parent().parent().start())),
        );
    } else if source.opens_line(first.start()) {
        change.insert(
            source,
            first.start(),
            format!("super(){semicolon}\n{}", source.indentation(first.start())),
        );
    } else {
        change.insert(source, inside.start(), " super();");
    }
}
