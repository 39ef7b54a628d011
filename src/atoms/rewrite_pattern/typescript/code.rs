//! A TypeScript expression in the terms of a pattern.

use oxc_ast::AstKind;

use crate::atoms::rewrite_pattern::matching::{Code, Item};
use crate::plan::pattern::{Form, Literal};
use crate::report::Place;
use crate::typescript::effects::may_short_circuit;
use crate::typescript::frameworks::text_of;
use crate::typescript::syntax::Node;

impl Code for Node<'_> {
    fn parts(self) -> Option<(Form, Vec<Item<Self>>)> {
        let plain = |node: Self| Item::plain(node.bare());
        let element = |node: Self| match node.kind() {
            AstKind::SpreadElement(spread) => Some(Item { stars: "...", ..plain(node.of(&spread.argument)) }),
            AstKind::Elision(_) => None,
            _ => Some(plain(node)),
        };
        let form = match self.kind() {
            // A replacement would run where the chain is cut short.
            _ if may_short_circuit(self) => return None,
            AstKind::StaticMemberExpression(member) => {
                return Some((
                    Form::Attribute(member.property.name.to_string()),
                    vec![plain(self.of(&member.object))],
                ));
            }
            AstKind::CallExpression(_) | AstKind::NewExpression(_) => {
                let form = if self.kind().as_new_expression().is_some() { Form::New } else { Form::Call };
                let callee = self.callee().filter(|callee| !matches!(callee.kind(), AstKind::Super(_)))?;
                return Some((
                    form,
                    [callee].into_iter().chain(self.arguments()).map(element).collect::<Option<_>>()?,
                ));
            }
            AstKind::ObjectExpression(_) => {
                let items = self.children().map(|member| {
                    let property = member
                        .kind()
                        .as_object_property()
                        .filter(|own| !own.method && !own.kind.is_accessor())?;
                    let key = Some(property.key.static_name().filter(|_| !property.computed)?.to_string());
                    Some(Item { key, ..plain(member.of(&property.value)) })
                });
                return Some((Form::Record, items.collect::<Option<_>>()?));
            }
            AstKind::ComputedMemberExpression(_) => Form::Subscript,
            AstKind::UnaryExpression(unary) => Form::Unary(unary.operator.as_str()),
            AstKind::BinaryExpression(binary) => Form::Binary(binary.operator.as_str()),
            AstKind::LogicalExpression(logic) => Form::Binary(logic.operator.as_str()),
            AstKind::ConditionalExpression(_) => Form::Conditional,
            AstKind::ArrayExpression(_) => Form::List,
            _ => return None,
        };
        Some((form, self.children().map(element).collect::<Option<_>>()?))
    }

    fn literal(self) -> Option<Literal> {
        match self.kind() {
            AstKind::NumericLiteral(_) | AstKind::BigIntLiteral(_) => {
                Some(Literal::Number(self.text().replace('_', "").to_lowercase()))
            }
            _ if matches!(self.text(), "null" | "undefined" | "true" | "false") => {
                Some(Literal::Word(self.text().to_owned()))
            }
            _ => Some(Literal::Text(text_of(self)?.to_owned())),
        }
    }

    fn is_same(self, other: Self) -> bool {
        self.is_same_code(other)
    }

    fn place(self) -> Place {
        self.module.place(self)
    }
}
