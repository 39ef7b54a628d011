//! Reads a pattern by the precedence of its language's operators.

use super::tokens::{self, Kind, Token};
use super::{Form, Language, Literal, Part, Pattern};

/// It also bounds the parser's depth.
const LONGEST: usize = 1000;

/// Loosest first. Python's `not` has a level of its own.
const PYTHON: [&[&str]; 10] = [
    &["or"],
    &["and"],
    &[],
    &["==", "!=", "<", "<=", ">", ">=", "not in", "in", "is not", "is"],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "//", "%", "@"],
];
const TYPESCRIPT: [&[&str]; 10] = [
    &["||", "??"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["===", "!==", "==", "!="],
    &["<", "<=", ">", ">=", "in", "instanceof"],
    &["<<", ">>", ">>>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const NEGATION: usize = 2;
const COMPARISON: usize = 3;

const PYTHON_WORDS: &str = "and as assert async await break class continue def del elif else except finally for from global \
                            if import in is lambda nonlocal not or pass raise return try while with yield";
const TYPESCRIPT_WORDS: &str = "await break case catch class const continue debugger default delete do else enum export extends \
                                finally for function if import in instanceof new return super switch throw try typeof var void \
                                while with yield";

type Parsed = Result<Pattern, String>;

struct Parser<'t> {
    tokens: Vec<Token<'t>>,
    next: usize,
    is_python: bool,
}

pub(super) fn parse(text: &str, language: Language) -> Parsed {
    if text.len() > LONGEST {
        return Err(format!("it is longer than {LONGEST} bytes"));
    }
    let mut parser =
        Parser { tokens: tokens::split(text)?, next: 0, is_python: language == Language::Python };
    let pattern = parser.expression()?;
    if parser.next < parser.tokens.len() { Err(parser.unexpected()) } else { Ok(pattern) }
}

fn compound<const N: usize>(form: Form, parts: [Pattern; N]) -> Pattern {
    Pattern::Compound(form, parts.map(|pattern| Part { key: None, pattern }).into())
}

impl Parser<'_> {
    fn expression(&mut self) -> Parsed {
        let first = self.binary(0)?;
        let (opener, separator) = if self.is_python { ("if", "else") } else { ("?", ":") };
        if !self.take(opener) {
            return Ok(first);
        }
        let second = if self.is_python { self.binary(0)? } else { self.expression()? };
        self.expect(separator)?;
        let last = self.expression()?;
        Ok(compound(
            Form::Conditional,
            if self.is_python { [second, first, last] } else { [first, second, last] },
        ))
    }

    fn binary(&mut self, level: usize) -> Parsed {
        let Some(operators) = if self.is_python { PYTHON } else { TYPESCRIPT }.get(level).copied() else {
            return self.unary();
        };
        if self.is_python && level == NEGATION && self.take("not") {
            return Ok(compound(Form::Unary("not"), [self.binary(level)?]));
        }
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = self.take_any(operators) {
            left = compound(Form::Binary(operator), [left, self.binary(level + 1)?]);
            // A chain of comparisons means something else than a comparison of a comparison.
            if self.is_python && level == COMPARISON {
                break;
            }
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed {
        let operators: &[&str] =
            if self.is_python { &["-", "+", "~"] } else { &["-", "+", "~", "!", "typeof"] };
        if let Some(operator) = self.take_any(operators) {
            return Ok(compound(Form::Unary(operator), [self.unary()?]));
        }
        let base = self.postfix(true)?;
        Ok(if self.take("**") { compound(Form::Binary("**"), [base, self.unary()?]) } else { base })
    }

    fn postfix(&mut self, takes_calls: bool) -> Parsed {
        let mut operand = if !self.is_python && self.take("new") {
            let class = self.postfix(false)?;
            self.expect("(")?;
            self.call(Form::New, class)?
        } else {
            self.atom()?
        };
        loop {
            operand = if self.take(".") {
                match (operand, self.word()?) {
                    (Pattern::Name(owner), name) => Pattern::Name(format!("{owner}.{name}")),
                    (owner, name) => compound(Form::Attribute(name), [owner]),
                }
            } else if self.take("[") {
                let index = self.expression()?;
                self.expect("]")?;
                compound(Form::Subscript, [operand, index])
            } else if takes_calls && self.take("(") {
                self.call(Form::Call, operand)?
            } else {
                return Ok(operand);
            };
        }
    }

    fn call(&mut self, form: Form, callee: Pattern) -> Parsed {
        let mut parts = self.items(")", self.is_python.then_some("="))?;
        let mut after_keyword = parts.iter().skip_while(|part| part.key.is_none());
        if after_keyword.any(|part| part.key.is_none() && !matches!(part.pattern, Pattern::Rest(_))) {
            return Err("an argument without a keyword follows one with a keyword".to_owned());
        }
        parts.insert(0, Part { key: None, pattern: callee });
        Ok(Pattern::Compound(form, parts))
    }

    fn atom(&mut self) -> Parsed {
        if self.take("[") {
            return Ok(Pattern::Compound(Form::List, self.items("]", None)?));
        } else if self.take("{") {
            let parts = self.items("}", Some(":"))?;
            let has_keys = parts.iter().all(|part| part.key.is_some());
            return if has_keys {
                Ok(Pattern::Compound(Form::Record, parts))
            } else {
                Err("an item lacks a key".to_owned())
            };
        } else if self.take("(") {
            let mut parts = self.items(")", None)?;
            let is_one = matches!(&parts[..], [only] if !matches!(only.pattern, Pattern::Rest(_)));
            return match is_one && self.tokens[self.next - 2].text != "," {
                true => Ok(parts.remove(0).pattern),
                false if self.is_python => Ok(Pattern::Compound(Form::Tuple, parts)),
                false => Err("parentheses must hold one expression".to_owned()),
            };
        }
        let Some(Token { kind, text }) = self.tokens.get(self.next).cloned() else {
            return Err(self.unexpected());
        };
        let (constants, reserved) = match self.is_python {
            true => ("None True False", PYTHON_WORDS),
            false => ("null undefined true false", TYPESCRIPT_WORDS),
        };
        let is_among = |words: &str| words.split(' ').any(|word| word == text);
        let pattern = match kind {
            Kind::Hole => Pattern::Hole(text[1..].to_owned()),
            Kind::Literal(value) => Pattern::Literal(text.to_owned(), value),
            Kind::Word if is_among(constants) => {
                Pattern::Literal(text.to_owned(), Literal::Word(text.to_owned()))
            }
            Kind::Word if !is_among(reserved) => Pattern::Name(text.to_owned()),
            _ => return Err(self.unexpected()),
        };
        self.next += 1;
        Ok(pattern)
    }

    /// Up to and with `closer`. An item may have a key before `separator`.
    fn items(&mut self, closer: &str, separator: Option<&str>) -> Result<Vec<Part>, String> {
        let mut parts = Vec::<Part>::new();
        while !self.take(closer) {
            let key = separator.and_then(|separator| self.key(separator));
            let pattern =
                match self.tokens.get(self.next).filter(|token| token.kind == Kind::Rest && key.is_none()) {
                    Some(_) if parts.iter().any(|part| matches!(part.pattern, Pattern::Rest(_))) => {
                        return Err("a list has two `$$` holes".to_owned());
                    }
                    Some(token) => Pattern::Rest(token.text[2..].to_owned()),
                    None => self.expression()?,
                };
            self.next += usize::from(matches!(pattern, Pattern::Rest(_)));
            if let Some(key) = key.as_ref().filter(|_| parts.iter().any(|part| part.key == key)) {
                return Err(format!("`{key}` is given twice"));
            }
            parts.push(Part { key, pattern });
            if !self.take(",") {
                self.expect(closer)?;
                break;
            }
        }
        Ok(parts)
    }

    fn key(&mut self, separator: &str) -> Option<String> {
        let [key, mark, ..] = &self.tokens[self.next..] else { return None };
        let key = match &key.kind {
            _ if mark.text != separator => return None,
            Kind::Word if separator == "=" || !self.is_python => key.text.to_owned(),
            Kind::Literal(Literal::Text(text)) if separator == ":" && !key.text.contains('\\') => {
                text.clone()
            }
            _ => return None,
        };
        self.next += 2;
        Some(key)
    }

    fn word(&mut self) -> Result<String, String> {
        let word = self
            .tokens
            .get(self.next)
            .filter(|token| token.kind == Kind::Word)
            .ok_or_else(|| self.unexpected())?;
        self.next += 1;
        Ok(word.text.to_owned())
    }

    /// `phrase` may be several words.
    fn take(&mut self, phrase: &str) -> bool {
        let (words, count) = (phrase.split(' '), phrase.split(' ').count());
        let is_next = self.tokens[self.next..].iter().take(count).map(|token| token.text).eq(words);
        self.next += if is_next { count } else { 0 };
        is_next
    }

    fn take_any(&mut self, phrases: &[&'static str]) -> Option<&'static str> {
        phrases.iter().copied().find(|phrase| self.take(phrase))
    }

    fn expect(&mut self, mark: &str) -> Result<(), String> {
        if self.take(mark) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&self) -> String {
        let found = self.tokens.get(self.next);
        found.map_or("it ends too early".to_owned(), |token| {
            format!("`{}` cannot stand where it does", token.text)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_outside_the_grammar_is_read() {
        let python = [
            "a; b",
            "lambda: 1",
            "f'{a}'",
            "(a := 1)",
            "a = 1",
            "[a for a in b]",
            "f(*a)",
            "a < b < c",
            "a # b",
            "'a",
            "",
        ];
        let typescript = [
            "() => 1",
            "`${a}`",
            "a = 1",
            "a++ + b++",
            "import('a')",
            "function () {}",
            "/a/",
            "a // b",
            "(a, b)",
        ];
        for (language, texts) in [(Language::Python, &python[..]), (Language::TypeScript, &typescript[..])] {
            let read: Vec<_> = texts.iter().filter(|text| parse(text, language).is_ok()).collect();
            assert!(read.is_empty(), "{read:?}");
        }
    }

    #[test]
    fn operators_bind_as_in_their_language() {
        let is_same = |one, other, language| parse(one, language).unwrap() == parse(other, language).unwrap();
        assert!(is_same("not $a == $b | -$c ** 2", "not ($a == ($b | (-($c ** 2))))", Language::Python));
        assert!(is_same("!$a == $b | $c", "((!$a) == $b) | $c", Language::TypeScript));
        assert!(is_same("new a.B($c).d()", "((new (a.B)($c)).d)()", Language::TypeScript));
    }
}
