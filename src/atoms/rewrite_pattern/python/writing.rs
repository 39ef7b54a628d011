//! Writes the replacement of one match.

use ruff_python_ast::OperatorPrecedence as Level;

use super::code::Expression;
use super::names::Spelling;
use crate::atoms::rewrite_pattern::matching::{Arranged, Match};
use crate::plan::pattern::{Form, Literal, Part, Pattern};
use crate::python::syntax::layout;
use crate::python::syntax::precedence::as_operand;
use crate::report::{Code, Refusal};
use crate::rewrite::python::lists::Entry;
use crate::rewrite::python::patches::{Patches, argument_ranges, as_receiver};
use crate::rewrite::python::refusal;
use crate::text::{Ranged, Snippet};

pub(super) struct Writer<'w, 'a, 't, 'p> {
    pub(super) found: &'w Match<Expression<'p>>,
    pub(super) patches: &'w Patches<'p>,
    pub(super) spelling: &'w mut Spelling<'a, 't, 'p>,
}

/// Whether the arguments of a matched call keep their layout and their comments.
pub(super) fn keeps_list(replacement: &Pattern) -> bool {
    matches!(replacement, Pattern::Compound(Form::Call, _))
}

impl Writer<'_, '_, '_, '_> {
    pub(super) fn whole(&mut self, replacement: &Pattern) -> Result<Snippet, Refusal> {
        let Expression { module, node } = self.found.whole;
        let (Pattern::Compound(Form::Call, parts), Some(call)) = (replacement, node.as_call_expr()) else {
            return self.code(replacement);
        };
        let (callee, old) = (as_receiver(self.code(&parts[0].pattern)?), argument_ranges(module, call));
        let mut entries = Vec::<Entry>::new();
        for (part, code) in self.found.arranged(&parts[1..]).into_iter().zip(self.items(&parts[1..], "=")?) {
            let held = match part {
                Arranged::Written(part) => self.found.kept(&part.pattern).first().copied(),
                Arranged::Kept(item) => Some(item.value.node.range()),
            };
            let item = held.and_then(|held| old.iter().position(|argument| argument.contains_range(held)));
            entries
                .push(Entry { item: item.filter(|_| entries.iter().all(|entry| entry.item != item)), code });
        }
        Ok(callee.then(Patches::list(module, call, entries)))
    }

    fn code(&mut self, pattern: &Pattern) -> Result<Snippet, Refusal> {
        let (form, parts) = match pattern {
            Pattern::Hole(name) | Pattern::Rest(name) => {
                return Ok(Snippet::join(
                    self.found.hole(name).iter().map(|item| self.value(item.value)),
                    ", ",
                ));
            }
            Pattern::Name(dotted) => return Ok(self.spelling.of(dotted, self.found)?.into()),
            Pattern::Literal(text, Literal::Text(value)) if !text.contains('\\') => {
                return Ok(self.quoted(value).into());
            }
            Pattern::Literal(text, _) => return Ok(text.as_str().into()),
            Pattern::Compound(form, parts) => (form, parts),
        };
        let mut part =
            |index: usize, level| Ok::<_, Refusal>(as_operand(self.code(&parts[index].pattern)?, level));
        Ok(match form {
            Form::Attribute(name) => as_receiver(self.code(&parts[0].pattern)?).then(format!(".{name}")),
            Form::Subscript => {
                part(0, Level::CallAttribute)?.then("[").then(part(1, Level::Lambda)?).then("]")
            }
            Form::Unary("not") => Snippet::from("not ").then(part(0, Level::Not)?),
            Form::Unary(operator) => Snippet::from(*operator).then(part(0, Level::PosNegBitNot)?),
            Form::Binary(operator) => {
                let [left, right] = levels(operator);
                part(0, left)?.then(format!(" {operator} ")).then(part(1, right)?)
            }
            Form::Conditional => part(1, Level::Or)?
                .then(" if ")
                .then(part(0, Level::Or)?)
                .then(" else ")
                .then(part(2, Level::IfElse)?),
            Form::Call | Form::New => part(0, Level::CallAttribute)?
                .then(Snippet::join(self.items(&parts[1..], "=")?, ", ").parenthesized()),
            Form::List => Snippet::from("[").then(Snippet::join(self.items(parts, "")?, ", ")).then("]"),
            Form::Record => Snippet::from("{").then(Snippet::join(self.items(parts, ": ")?, ", ")).then("}"),
            Form::Tuple => {
                let items = self.items(parts, "")?;
                let comma = if items.len() == 1 { "," } else { "" };
                Snippet::join(items, ", ").then(comma).parenthesized()
            }
        })
    }

    /// `separator` follows a key, and is empty in a list that has none.
    fn items(&mut self, parts: &[Part], separator: &str) -> Result<Vec<Snippet>, Refusal> {
        let (found, mut items, mut keys) = (self.found, Vec::new(), Vec::new());
        for part in found.arranged(parts) {
            let (key, stars, code) = match part {
                Arranged::Written(part) => (&part.key, "", self.code(&part.pattern)?),
                Arranged::Kept(item) => (&item.key, item.stars, self.value(item.value)),
            };
            if key.is_some() && keys.contains(&key)
                || separator.is_empty() && (key.is_some() || stars == "**")
            {
                let problem = "has a keyword for which the replacement has no place; rewrite it first, with a pattern of its own";
                return Err(refusal(Code::NotApplicable, found.whole.module, found.whole.node, problem));
            }
            keys.push(key);
            let key = key
                .as_ref()
                .map(|key| if separator == "=" { key.clone() } else { self.quoted(key) } + separator);
            let level = if stars.is_empty() || separator == "=" { Level::Lambda } else { Level::BitOr };
            items.push(Snippet::from(key.unwrap_or_default() + stars).then(as_operand(code, level)));
        }
        Ok(items)
    }

    fn value(&self, code: Expression<'_>) -> Snippet {
        self.patches.value(code.module, code.node)
    }

    fn quoted(&self, text: &str) -> String {
        let quotes = [layout::usual_quote(self.found.whole.module), '"', '\''];
        let quote = quotes.into_iter().find(|quote| !text.contains(*quote)).unwrap_or('"');
        format!("{quote}{text}{quote}")
    }
}

/// How tightly each operand has to hold together.
fn levels(operator: &str) -> [Level; 2] {
    match operator {
        "or" => [Level::Or, Level::Or],
        "and" => [Level::And, Level::And],
        "|" => [Level::BitOr, Level::BitXor],
        "^" => [Level::BitXor, Level::BitAnd],
        "&" => [Level::BitAnd, Level::LeftRightShift],
        "<<" | ">>" => [Level::LeftRightShift, Level::AddSub],
        "+" | "-" => [Level::AddSub, Level::MulDivRemain],
        "*" | "/" | "//" | "%" | "@" => [Level::MulDivRemain, Level::PosNegBitNot],
        "**" => [Level::Await, Level::PosNegBitNot],
        _ => [Level::BitOr, Level::BitOr],
    }
}
