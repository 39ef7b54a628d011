//! The tests that have a pattern of just the same meaning.

use std::cell::OnceCell;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{BoolOp, CmpOp, Expr, Number, Operator, UnaryOp};

use super::subject::Subject;
use crate::python::Module;
use crate::python::effects::{Effects, Handlers};
use crate::python::modules::{Meaning, ModuleRef};
use crate::python::scopes::{Binder, Import, Role};
use crate::python::syntax::{layout, nodes};
use crate::python::types::{Class, Types, Value};
use crate::text::{Ranged, Snippet, TextRange, mentions};
use crate::workspace::FileKind;

/// Their instances can be hashed, and are equal only to what one expects.
const SCALARS: [&str; 5] = [":bool", ":bytes", ":float", ":int", ":str"];

pub(super) struct Patterns<'t, 'p> {
    types: &'t Types<'p>,
    module: &'p Module,
    chain: TextRange,
    has_custom_equality: OnceCell<bool>,
}

impl<'t, 'p> Patterns<'t, 'p> {
    pub(super) fn new(types: &'t Types<'p>, module: &'p Module, chain: TextRange) -> Self {
        Self { types, module, chain, has_custom_equality: OnceCell::new() }
    }

    /// The alternatives that match just when `test` holds.
    pub(super) fn of(&self, subject: Subject<'p>, test: &'p Expr) -> Option<Vec<Snippet>> {
        match test {
            Expr::BoolOp(it) if it.op == BoolOp::Or => all(&it.values, |it| self.of(subject, it)),
            Expr::Compare(it) => match (&*it.ops, &*it.comparators) {
                ([operator], [right]) if subject.is(&it.left) => self.comparison(&it.left, *operator, right),
                ([operator @ (CmpOp::Eq | CmpOp::Is)], [right]) if subject.is(right) => {
                    self.comparison(right, *operator, &it.left)
                }
                _ => None,
            },
            Expr::Call(call) if self.is_builtin(&call.func, "isinstance") => {
                match (&*call.arguments.args, &*call.arguments.keywords) {
                    ([value, classes], []) if subject.is(value) => self.classes(classes),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Whether the pattern for `next` may be tried before `condition`, which then may not run. Only a
    /// comparison with literals may: the condition could be there to protect a dotted name.
    pub(super) fn may_be_overtaken(&self, condition: &'p Expr, next: Option<&'p Expr>) -> bool {
        let is_constant = |it: &Expr| {
            elements(it)
                .filter(|_| !it.is_set_expr())
                .map_or_else(|| is_literal(it), |all| all.iter().all(is_literal))
        };
        next.and_then(Expr::as_compare_expr).is_some_and(|it| it.comparators.iter().all(is_constant))
            && Effects::new(self.types).of(self.module, condition).may_be_skipped()
    }

    fn comparison(&self, subject: &'p Expr, operator: CmpOp, other: &'p Expr) -> Option<Vec<Snippet>> {
        match operator {
            CmpOp::Eq => self.equal(subject, other),
            CmpOp::Is
                if is_singleton(other) || self.is_enum_member(other) && self.has_plain_equality(subject) =>
            {
                Some(vec![self.pattern(other)])
            }
            CmpOp::In if !other.is_set_expr() || self.may_skip_hashing(subject) => {
                // `in` also accepts the very same object, and a NaN is not equal to itself.
                let is_nan = |it| nodes::last_name(it).is_some_and(|it| it.eq_ignore_ascii_case("nan"));
                all(elements(other)?, |it| self.equal(subject, it).filter(|_| !is_nan(it)))
            }
            _ => None,
        }
    }

    /// The patterns `True`, `False` and `None` test identity, and a bare name would capture.
    fn equal(&self, subject: &'p Expr, value: &'p Expr) -> Option<Vec<Snippet>> {
        let is_pattern = match value {
            Expr::NoneLiteral(_) => self.has_plain_equality(subject),
            Expr::BooleanLiteral(_) => self.is_always(subject, |it| it.is(":bool")),
            Expr::Attribute(_) => is_dotted(value),
            _ => is_literal(value),
        };
        is_pattern
            .then(|| self.pattern(value))
            .filter(|it| !it.to_string().contains(['\n', '\r']))
            .map(|it| vec![it])
    }

    /// A literal or a dotted name on one line, and without parentheses, which a pattern cannot have inside it.
    fn pattern(&self, value: &Expr) -> Snippet {
        let mut edits = layout::joining_lines(self.module, value.range());
        let tokens = self.module.tree().tokens().in_range(value.range()).iter();
        let parentheses = tokens.filter(|token| matches!(token.kind(), TokenKind::Lpar | TokenKind::Rpar));
        edits.extend(parentheses.map(|token| (token.range(), Snippet::new())));
        self.module.copy_with(value, edits)
    }

    fn classes(&self, classes: &'p Expr) -> Option<Vec<Snippet>> {
        match classes {
            Expr::Tuple(it) => all(&it.elts, |it| self.classes(it)),
            Expr::BinOp(it) if it.op == Operator::BitOr => {
                Some([self.classes(&it.left)?, self.classes(&it.right)?].concat())
            }
            Expr::NoneLiteral(_) => Some(vec!["None".into()]),
            Expr::Call(it)
                if self.is_builtin(&it.func, "type")
                    && matches!(&*it.arguments.args, [Expr::NoneLiteral(_)]) =>
            {
                Some(vec!["None".into()])
            }
            _ => {
                (is_dotted(classes) && self.is_class(classes)).then(|| vec![self.pattern(classes).then("()")])
            }
        }
    }

    /// `isinstance` also takes tuples, unions and the aliases of `typing`; a class pattern does not.
    fn is_class(&self, name: &'p Expr) -> bool {
        let program = self.types.program;
        let is_typing = program
            .library_name(self.module, name)
            .is_some_and(|it| it.starts_with("typing") && !it.contains(".Supports"));
        let is_alias = matches!(program.meaning_of(self.module, name),
            Some(Meaning::Variable(it)) if it.bindings().any(|it| matches!(it.role, Role::Bind(Binder::Assignment | Binder::TypeAlias))));
        let found = self.types.of(self.module, name);
        !is_typing
            && !is_alias
            && found.is_known()
            && found.values().iter().all(|it| matches!(it, Value::Class(_)))
    }

    /// Whether it is a member of an enum that is not also a number or a string, and so equals only itself.
    fn is_enum_member(&self, value: &'p Expr) -> bool {
        let Some(member) = value.as_attribute_expr().filter(|_| is_dotted(value)) else { return false };
        let owner = self.types.of(self.module, &member.value);
        owner.is_known()
            && owner.values().iter().all(|it| matches!(it, Value::Class(class) if self.is_plain_enum(*class)))
    }

    fn is_plain_enum(&self, class: Class<'p>) -> bool {
        let hierarchy = self.types.hierarchy(class);
        let is_plain = |it: &Class<'p>| match it {
            Class::Source(it) => it.member_variable("__eq__").is_none(),
            Class::Standard(it) => matches!(it.name(), "Enum" | "object"),
        };
        hierarchy.is_enum() && hierarchy.order.iter().all(is_plain)
    }

    /// Whether nothing that the subject may be can claim to equal `None` or a member of an enum.
    fn has_plain_equality(&self, subject: &'p Expr) -> bool {
        let is_custom =
            || !self.types.program.snapshot.files_mentioning(FileKind::Python, &["__eq__", "ANY"]).is_empty();
        self.is_scalar(subject)
            || !self.may_be_of_library(subject) && !*self.has_custom_equality.get_or_init(is_custom)
    }

    /// Whether it is seen to be an installed library's, or is unknown in a file that imports one.
    fn may_be_of_library(&self, subject: &'p Expr) -> bool {
        let (program, found) = (self.types.program, self.types.of(self.module, subject));
        let is_installed = |class: Class<'p>| {
            self.types.hierarchy(class).sources().any(|it| !it.module.path().is_in_project())
        };
        let is_of_library = |import: &Import| match program.imported_module(self.module.path(), import) {
            ModuleRef::File(path) => !path.is_in_project(),
            other => matches!(other, ModuleRef::Unknown(_)),
        };
        found.values().iter().filter_map(Value::class).any(is_installed)
            || !found.is_known() && self.module.scopes.imports.iter().any(is_of_library)
    }

    /// `in` on a set raises `TypeError` for a list, where a pattern just does not match. That is a bug unless
    /// something waits for the error.
    fn may_skip_hashing(&self, subject: &'p Expr) -> bool {
        self.is_scalar(subject)
            || self.has_plain_equality(subject)
                && Handlers::around(self.module, self.chain) != Handlers::OfBugs
                && !["TypeError", "Exception"].iter().any(|it| mentions(self.module.source.text(), it))
    }

    fn is_scalar(&self, subject: &'p Expr) -> bool {
        self.is_always(subject, |class| SCALARS.iter().any(|it| class.is(it)) || self.is_plain_enum(class))
    }

    /// Whether it is `None`, or else an instance of a class that `suits`.
    fn is_always(&self, subject: &'p Expr, suits: impl Fn(Class<'p>) -> bool) -> bool {
        let found = self.types.of(self.module, subject);
        let is_suited = |it: &Value<'p>| {
            matches!(it, Value::None) || matches!(it, Value::Instance(class, _) if suits(*class))
        };
        found.is_known() && found.values().iter().all(is_suited)
    }

    fn is_builtin(&self, callee: &Expr, name: &str) -> bool {
        self.types
            .program
            .library_name(self.module, callee)
            .is_some_and(|it| it.trim_start_matches("builtins.") == name)
    }
}

/// `None` unless there are items and each has patterns.
fn all<'p>(items: &'p [Expr], patterns: impl Fn(&'p Expr) -> Option<Vec<Snippet>>) -> Option<Vec<Snippet>> {
    Some(items.iter().map(patterns).collect::<Option<Vec<_>>>()?.concat()).filter(|it| !it.is_empty())
}

fn elements(display: &Expr) -> Option<&[Expr]> {
    match display {
        Expr::Tuple(it) => Some(&it.elts),
        Expr::List(it) => Some(&it.elts),
        Expr::Set(it) => Some(&it.elts),
        _ => None,
    }
}

/// A name or a dotted name that a pattern can hold: one that does not start with the wildcard.
fn is_dotted(value: &Expr) -> bool {
    match value {
        Expr::Name(it) => it.id != "_",
        Expr::Attribute(it) => is_dotted(&it.value),
        _ => false,
    }
}

fn is_singleton(value: &Expr) -> bool {
    value.is_none_literal_expr() || value.is_boolean_literal_expr()
}

/// A string, bytes, or a number as the grammar of patterns has it: `1`, `-1.5`, `-1 + 2j`.
fn is_literal(value: &Expr) -> bool {
    let is_imaginary =
        |it: &Expr| it.as_number_literal_expr().is_some_and(|it| matches!(it.value, Number::Complex { .. }));
    // For a number with or without a minus: whether it is imaginary.
    let signed = |it: &Expr| {
        let number = match it {
            Expr::UnaryOp(it) if it.op == UnaryOp::USub => &it.operand,
            other => other,
        };
        number.is_number_literal_expr().then(|| is_imaginary(number))
    };
    match value {
        Expr::StringLiteral(_) | Expr::BytesLiteral(_) => true,
        Expr::BinOp(it) => {
            matches!(it.op, Operator::Add | Operator::Sub)
                && signed(&it.left) == Some(false)
                && is_imaginary(&it.right)
        }
        number => signed(number).is_some(),
    }
}
