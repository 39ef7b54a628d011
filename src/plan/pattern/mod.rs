//! The patterns of `rewrite_pattern`: one expression from a closed grammar, which can hold no statement and no function.

mod parser;
mod tokens;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::FilePath;

/// Migrates an API across the project: each match of a pattern is replaced. It is meant to change behaviour.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RewritePattern {
    /// One expression of full dotted names, calls, keywords, literals, operators and holes: `$x`, and `$$rest` for any
    /// arguments.
    pub pattern: String,
    /// The same, with the holes of the pattern.
    pub replacement: String,
    pub language: Language,
    /// Globs from the project root; without them, all files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// In TypeScript, the package or `./path/from/root` of each name that is no global.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub imports: BTreeMap<String, String>,
}

/// JavaScript counts as TypeScript.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub enum Language {
    #[default]
    Python,
    TypeScript,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Pattern {
    Hole(String),
    /// Only as an argument or an element.
    Rest(String),
    /// Dotted.
    Name(String),
    /// As it is written, and what it means.
    Literal(String, Literal),
    /// The parts are in the order of their evaluation.
    Compound(Form, Vec<Part>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Literal {
    Text(String),
    /// Its digits, without separators.
    Number(String),
    /// Such as `None` or `true`.
    Word(String),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    Attribute(String),
    /// The first part is the callee.
    Call,
    New,
    Subscript,
    Unary(&'static str),
    Binary(&'static str),
    /// The test, then the two branches.
    Conditional,
    List,
    Tuple,
    /// A dictionary or an object, whose keys are spelled out.
    Record,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Part {
    /// A keyword, or a key without its quotes.
    pub(crate) key: Option<String>,
    pub(crate) pattern: Pattern,
}

impl Pattern {
    /// The error says what is wrong with `field`.
    pub(crate) fn parse(field: &str, text: &str, language: Language) -> Result<Self, String> {
        let pattern = parser::parse(text, language).map_err(|fault| {
            format!(
                "`{field}` must be one expression of dotted names, calls, keywords, literals, operators and holes, \
                 but {fault}"
            )
        })?;
        match pattern {
            Self::Hole(_) if field == "pattern" => Err("`pattern` must be more than a hole".to_owned()),
            _ => Ok(pattern),
        }
    }

    /// Itself and all in it, in the order of evaluation.
    pub(crate) fn all(&self) -> Vec<&Self> {
        let parts = if let Self::Compound(_, parts) = self { &parts[..] } else { &[] };
        std::iter::once(self).chain(parts.iter().flat_map(|part| part.pattern.all())).collect()
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        let names =
            self.all().into_iter().map(|part| if let Self::Name(name) = part { Some(&**name) } else { None });
        names.flatten().collect()
    }
}

impl Form {
    /// Whether the part at `index` is evaluated only if an earlier one has a certain value.
    pub(crate) fn may_skip(&self, index: usize) -> bool {
        index > 0 && matches!(self, Self::Conditional | Self::Binary("and" | "or" | "&&" | "||" | "??"))
    }
}

impl RewritePattern {
    /// The pattern and the replacement, if all fields are well formed.
    pub(crate) fn parsed(&self) -> Result<(Pattern, Pattern), String> {
        let pattern = Pattern::parse("pattern", &self.pattern, self.language)?;
        let replacement = Pattern::parse("replacement", &self.replacement, self.language)?;
        let known = pattern.all();
        let stranger =
            replacement.all().into_iter().filter(|part| !known.contains(part)).find_map(|part| match part {
                Pattern::Hole(name) => Some(format!("${name}")),
                Pattern::Rest(name) => Some(format!("$${name}")),
                _ => None,
            });
        if let Some(hole) = stranger {
            return Err(format!(
                "`replacement` must be made of the pattern's holes, and `{hole}` is none of them"
            ));
        }
        for (name, specifier) in &self.imports {
            super::forms::Form::ScriptIdentifier.check("imports", name)?;
            super::forms::Form::Specifier.check("imports", specifier)?;
        }
        self.files.iter().try_for_each(|glob| super::forms::Form::Site.check("files", glob))?;
        Ok((pattern, replacement))
    }

    /// Whether `files` covers a path.
    pub(crate) fn scope(&self) -> impl Fn(&FilePath) -> bool + '_ {
        let globs = super::Globs::among(&self.files);
        move |path| self.files.is_empty() || globs.hold(path)
    }
}
