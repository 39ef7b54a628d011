//! The forms that a field's text can take. None of them can carry a statement or an effect into a file.

use ruff_python_ast::{Expr, UnaryOp};

use crate::text::{Ranged, TextLen, TextRange, is_word_char};

/// Far more than a parameter's value needs, and little enough to bound the parser's depth.
const LONGEST_LITERAL: usize = 1000;

/// The words that are an expression with an effect, or none at all.
const SCRIPT_KEYWORDS: &str = "await yield import super new";

#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    Id,
    /// Reserved words pass: the action refuses them, since the plan is well formed.
    Identifier,
    DottedName,
    Module,
    /// Whether it stays inside the project is for the workspace to say, which sees links.
    Path,
    /// A literal or a dotted name.
    Value,
    Type,
    Site,
    /// The forms of TypeScript, in which a name may hold `$` and start with `#`.
    ScriptIdentifier,
    ScriptDottedName,
    Specifier,
    ScriptValue,
    ScriptType,
}

impl Form {
    pub(super) fn check(self, field: &str, text: &str) -> Result<(), String> {
        match self.admits(text) {
            true => Ok(()),
            false => Err(format!("`{field}` must be {}, not {text:?}", self.description())),
        }
    }

    fn admits(self, text: &str) -> bool {
        match self {
            Self::Id => {
                text.starts_with(|first: char| first.is_ascii_alphanumeric())
                    && text.chars().all(|it| it.is_ascii_alphanumeric() || "_.:-".contains(it))
            }
            Self::Identifier => {
                text.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first))
                    && text.chars().all(is_word_char)
            }
            Self::DottedName => text.split('.').all(|part| Self::Identifier.admits(part)),
            Self::Module => match text.trim_start_matches('.') {
                "" => !text.is_empty(),
                name => Self::DottedName.admits(name),
            },
            Self::ScriptIdentifier => {
                oxc_syntax::identifier::is_identifier_name(text.strip_prefix('#').unwrap_or(text))
            }
            Self::ScriptDottedName => text.split('.').all(|part| Self::ScriptIdentifier.admits(part)),
            Self::Specifier => {
                Self::Path.admits(text) && !text.contains(['"', '\'', '`', '\\', ';', '\u{2028}', '\u{2029}'])
            }
            Self::ScriptValue => {
                let is_name = |name: &str| name == "this" || !crate::text::mentions(SCRIPT_KEYWORDS, name);
                is_short(text) && super::literals::is_typescript_literal(text)
                    || Self::ScriptDottedName.admits(text) && text.split('.').next().is_some_and(is_name)
            }
            Self::ScriptType => is_short(text) && super::literals::is_typescript_type(text),
            Self::Path => !text.is_empty() && !text.contains(char::is_control),
            Self::Value => {
                is_short(text) && is_expression(text, |value| is_constant(value) || is_dotted(value))
            }
            Self::Type => is_short(text) && is_expression(text, |ty| !ty.is_tuple_expr() && is_type(ty)),
            Self::Site => Self::Path.admits(text) && super::Selector::of(text).is_well_formed(),
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Id => "ASCII letters, digits and `_.:-`, starting with a letter or a digit",
            Self::Identifier | Self::ScriptIdentifier => "an identifier",
            Self::DottedName | Self::ScriptDottedName => "a name or a dotted name, such as `Cart.total`",
            Self::Module => "a module, such as `os.path` or `.util`",
            Self::Specifier => "a module specifier without quotes, such as `./util` or `@org/pkg`",
            Self::ScriptValue => {
                "a literal on one line, such as `0` or `'text'` with its quotes, or a dotted name"
            }
            Self::Type | Self::ScriptType => "a type on one line, without calls",
            Self::Path => "a path relative to the project root",
            Self::Value => {
                "a literal on one line, such as `None` or `'text'` with its quotes, or a dotted name"
            }
            Self::Site => "`path:line:column`, as the report prints it, `group:ID` or a glob of files",
        }
    }
}

fn is_short(text: &str) -> bool {
    text.len() <= LONGEST_LITERAL && !text.contains(char::is_control)
}

fn is_expression(text: &str, is_admitted: impl Fn(&Expr) -> bool) -> bool {
    ruff_python_parser::parse_expression(text).is_ok_and(|parsed| {
        parsed.expr().range() == TextRange::up_to(text.text_len()) && is_admitted(parsed.expr())
    })
}

fn is_dotted(expr: &Expr) -> bool {
    expr.as_attribute_expr().map_or(expr.is_name_expr(), |member| is_dotted(&member.value))
}

fn is_type(expr: &Expr) -> bool {
    match expr {
        Expr::Subscript(generic) => is_dotted(&generic.value) && is_type(&generic.slice),
        Expr::BinOp(union) => union.op.is_bit_or() && is_type(&union.left) && is_type(&union.right),
        Expr::Tuple(items) => items.iter().all(is_type),
        Expr::List(items) => items.iter().all(is_type),
        Expr::Starred(unpacked) => is_type(&unpacked.value),
        _ => is_dotted(expr) || is_constant(expr),
    }
}

fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::UnaryOp(it) => {
            matches!(it.op, UnaryOp::USub | UnaryOp::UAdd) && it.operand.is_number_literal_expr()
        }
        // Without its parentheses a tuple would be several arguments.
        Expr::Tuple(it) => it.parenthesized && it.iter().all(is_constant),
        Expr::List(it) => it.iter().all(is_constant),
        Expr::Set(it) => it.iter().all(is_constant),
        Expr::Dict(it) => {
            it.iter().all(|item| item.key.as_ref().is_some_and(is_constant) && is_constant(&item.value))
        }
        _ => expr.is_literal_expr(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(form: Form, good: &[&str], bad: &[&str]) {
        good.iter().for_each(|text| assert!(form.admits(text), "{text:?} should pass"));
        bad.iter().for_each(|text| assert!(!form.admits(text), "{text:?} should fail"));
    }

    #[test]
    fn names_are_not_code() {
        check(Form::Identifier, &["_a1", "größe", "class"], &["", "1a", "a.b", "a b", "a\n", "a()", "#a"]);
        check(Form::DottedName, &["a", "A.b.c"], &["", ".a", "a.", "a..b", "a().b", "a[0]"]);
        check(Form::Module, &["a.b", ".", "..a"], &["", "a.", "a; b", "a as b", "a/b"]);
    }

    #[test]
    fn literals_are_not_code() {
        check(
            Form::Value,
            &["0", "a.B", "-1.5e3", "None", "'a # b'", "b\"x\"", "()", "(1, 'a')", "[]", "{'a': [1]}", "..."],
            &["", "f()", "f'{a}'", "1, 2", "1 # c", "1 + 1", "[a]", "{**a}", "'a", "1), f(2", "[\n]", "-a"],
        );
    }

    #[test]
    fn the_forms_of_typescript_are_not_code() {
        check(Form::ScriptDottedName, &["$a", "a$", "Wallet.#balance"], &["", "#", "a#b", "a()", "a?.b"]);
        check(Form::Specifier, &["./a", "@org/pkg", "node:fs", "#a/b"], &["", "a\"; f(); \"", "a\n", "a\\"]);
        check(
            Form::ScriptValue,
            &["-1n", "a.B", "null", "undefined", "`a`", "[1, 'a']", "{ a: true }"],
            &["", "`${a}`", "1, 2", "1 // c", "{ a }", "{ [f()]: 1 }", "{ a() {} }", "[...a]", "1), f(2"],
        );
    }

    #[test]
    fn ids_paths_and_sites() {
        check(Form::Id, &["1", "a-b.c:d_e"], &["", "-a", "a b", "é"]);
        check(Form::Path, &["a b/é.py"], &["", "a\n.py", "a\0"]);
        check(Form::Site, &["a:b.py:1:0", "tests/**", "group:1f"], &["", "a.py:1", "a.py:x:1", ":1:1"]);
    }
}
