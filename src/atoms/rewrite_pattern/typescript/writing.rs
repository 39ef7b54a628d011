//! Writes the replacement of one match.

use super::names::Meanings;
use crate::atoms::rewrite_pattern::matching::{Arranged, Match, Names};
use crate::plan::pattern::{Form, Literal, Part, Pattern};
use crate::report::Refusal;
use crate::rewrite::typescript::{Mover, Patch};
use crate::text::Snippet;
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Node, names};

pub(super) struct Writer<'w, 'p> {
    pub(super) found: &'w Match<Node<'p>>,
    pub(super) patch: &'w Patch<'p>,
    pub(super) mover: &'w Mover<'w, 'p>,
    pub(super) meanings: &'w Meanings<'w, 'p>,
    /// The names in all matches.
    pub(super) gone: &'w [Node<'p>],
}

impl Writer<'_, '_> {
    pub(super) fn phrase(&self, pattern: &Pattern) -> Result<Phrase, Refusal> {
        let (form, parts) = match pattern {
            Pattern::Hole(name) | Pattern::Rest(name) => {
                let held = self.found.hole(name).first();
                return Ok(
                    held.map_or_else(|| Phrase::name("undefined"), |item| self.patch.phrase(item.value))
                );
            }
            Pattern::Name(dotted) => return self.name(dotted),
            Pattern::Literal(text, Literal::Text(value)) if !text.contains('\\') => {
                return Ok(Phrase::name(&self.quoted(value)));
            }
            Pattern::Literal(text, Literal::Number(_)) => return Ok(Phrase::new(text.as_str(), Level::Open)),
            Pattern::Literal(text, _) => return Ok(Phrase::name(text)),
            Pattern::Compound(form, parts) => (form, parts),
        };
        let part =
            |index: usize, level| Ok::<_, Refusal>(self.phrase(&parts[index].pattern)?.at_least(level));
        let (code, level) = match form {
            Form::Attribute(name) => (part(0, Level::Call)?.then(format!(".{name}")), Level::Call),
            Form::Subscript => {
                (part(0, Level::Call)?.then("[").then(part(1, Level::Sequence)?).then("]"), Level::Call)
            }
            Form::Call => (part(0, Level::Call)?.then(self.items(&parts[1..])?.parenthesized()), Level::Call),
            Form::New => {
                let class = part(0, Level::Primary)?;
                (
                    Snippet::from("new ").then(class).then(self.items(&parts[1..])?.parenthesized()),
                    Level::Call,
                )
            }
            Form::Unary(operator) => {
                let operand = part(0, Level::Unary)?;
                let is_apart =
                    *operator == "typeof" || *operator != "!" && operand.to_string().starts_with(operator);
                (Snippet::from(*operator).then(if is_apart { " " } else { "" }).then(operand), Level::Unary)
            }
            Form::Binary(operator) => {
                let [own, left, right] = levels(operator);
                (part(0, left)?.then(format!(" {operator} ")).then(part(1, right)?), own)
            }
            Form::Conditional => {
                let branches = part(1, Level::Assignment)?.then(" : ").then(part(2, Level::Assignment)?);
                (part(0, Level::Coalesce)?.then(" ? ").then(branches), Level::Conditional)
            }
            Form::List | Form::Tuple => {
                (Snippet::from("[").then(self.items(parts)?).then("]"), Level::Primary)
            }
            Form::Record if parts.is_empty() => ("{}".into(), Level::Primary),
            Form::Record => (Snippet::from("{ ").then(self.items(parts)?).then(" }"), Level::Primary),
        };
        Ok(Phrase::new(code, level))
    }

    fn name(&self, dotted: &str) -> Result<Phrase, Refusal> {
        let mut importer = self.mover.importer.borrow_mut();
        let Some(old) = self.found.names.iter().find(|name| self.meanings.means(**name, dotted)) else {
            return Ok(Phrase::name(&self.meanings.spell(
                &mut importer,
                dotted,
                self.found.whole,
                self.gone,
            )?));
        };
        old.descendants().filter_map(Node::symbol).for_each(|symbol| importer.keep(symbol));
        Ok(Phrase::name(&old.dotted_path().unwrap_or_default()))
    }

    fn items(&self, parts: &[Part]) -> Result<Snippet, Refusal> {
        let items = self.found.arranged(parts).into_iter().map(|part| match part {
            Arranged::Kept(item) => Ok(Snippet::from(item.stars).then(self.patch.phrase(item.value).item())),
            Arranged::Written(Part { key, pattern }) => {
                let value = self.phrase(pattern)?.item();
                let key = key.as_ref().filter(|key| **key != value.to_string());
                let key = key
                    .map(|key| if names::is_identifier(key) { key.clone() } else { self.quoted(key) } + ": ");
                Ok(Snippet::from(key.unwrap_or_default()).then(value))
            }
        });
        Ok(Snippet::join(items.collect::<Result<Vec<_>, Refusal>>()?, ", "))
    }

    fn quoted(&self, text: &str) -> String {
        self.mover.lines(self.found.whole.module).habits.quoted(text)
    }
}

/// That of the operator, and how tightly each operand has to hold together.
fn levels(operator: &str) -> [Level; 3] {
    let leftwards = |own, next| [own, own, next];
    match operator {
        "??" => [Level::Coalesce, Level::BitOr, Level::BitOr],
        "||" => leftwards(Level::Or, Level::Or),
        "&&" => leftwards(Level::And, Level::And),
        "|" => leftwards(Level::BitOr, Level::BitXor),
        "^" => leftwards(Level::BitXor, Level::BitAnd),
        "&" => leftwards(Level::BitAnd, Level::Equality),
        "==" | "!=" | "===" | "!==" => [Level::Equality, Level::Relation, Level::Relation],
        "<<" | ">>" | ">>>" => leftwards(Level::Shift, Level::Sum),
        "+" | "-" => leftwards(Level::Sum, Level::Product),
        "*" | "/" | "%" => leftwards(Level::Product, Level::Power),
        "**" => [Level::Power, Level::Update, Level::Power],
        _ => leftwards(Level::Relation, Level::Shift),
    }
}
