//! Python as ruff and black format it.

use std::num::{NonZeroU8, NonZeroU16};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use ruff_formatter::IndentStyle;
use ruff_python_ast::comparable::ComparableModModule;
use ruff_python_formatter::{MagicTrailingComma, PyFormatOptions, QuoteStyle, format_module_source};
use toml::Value;

use super::layout::Formatter;
use super::settings::Settings;
use crate::python::modules::Environment;
use crate::text::Source;

pub(super) struct Ruff {
    options: PyFormatOptions,
    width: usize,
    is_declared: bool,
}

impl Ruff {
    pub(super) fn new(settings: &Settings<'_>, environment: &Environment, source: &Source) -> Self {
        let tools = settings.python(&source.path);
        let (ruff, black) = (tools.ruff.as_ref(), tools.black.as_ref());
        let is_declared = ruff.or(black).is_some();
        let setting = |name: &str| {
            let mut tables = [black, ruff.and_then(|ruff| ruff.get("format")), ruff].into_iter().flatten();
            tables.find_map(|table| table.get(name).or_else(|| table.get(name.replace('-', "_"))))
        };
        let is_on = |name: &str| setting(name).and_then(Value::as_bool) == Some(true);
        // The environment knows the root's, which resect's own setting outranks.
        let own_width =
            setting("line-length").filter(|_| !tools.folder.is_empty()).and_then(Value::as_integer);
        let width = own_width.and_then(|width| width.try_into().ok()).unwrap_or(environment.line_length);
        let quotes = match setting("quote-style").and_then(Value::as_str) {
            Some("single") => QuoteStyle::Single,
            None | Some("double") if is_declared && !is_on("skip-string-normalization") => QuoteStyle::Double,
            _ => QuoteStyle::Preserve,
        };
        let commas = if is_on("skip-magic-trailing-comma") {
            MagicTrailingComma::Ignore
        } else {
            MagicTrailingComma::Respect
        };
        let mut options = PyFormatOptions::from_extension(Path::new(source.path.as_str()))
            .with_target_version(environment.version)
            .with_quote_style(quotes)
            .with_magic_trailing_comma(commas);
        if let Some(width) = width.try_into().ok().and_then(NonZeroU16::new) {
            options = options.with_line_width(width.into());
        }
        let unit = indent_unit(source.text());
        options = match unit.len().try_into().ok().and_then(NonZeroU8::new) {
            _ if unit.starts_with('\t') => options.with_indent_style(IndentStyle::Tab),
            Some(spaces) => options.with_indent_width(spaces.into()),
            None => options,
        };
        Self { options, width, is_declared }
    }
}

impl Formatter for Ruff {
    fn is_declared(&self) -> bool {
        self.is_declared
    }

    fn width(&self) -> usize {
        self.width
    }

    fn wraps_any_file(&self) -> bool {
        true
    }

    fn format(&self, text: &str) -> Option<String> {
        let printed = catch_unwind(AssertUnwindSafe(|| format_module_source(text, self.options.clone())));
        Some(printed.ok()?.ok()?.into_code())
    }

    fn is_same_code(&self, one: &str, other: &str) -> bool {
        let [Ok(one), Ok(other)] = [one, other].map(ruff_python_parser::parse_module) else { return false };
        ComparableModModule::from(one.syntax()) == ComparableModModule::from(other.syntax())
    }
}

/// That of the first body of a function or a class.
fn indent_unit(text: &str) -> &str {
    let opens_body = |line: &str| {
        line.ends_with(':')
            && ["def ", "class ", "async def ", ")"].iter().any(|start| line.starts_with(start))
    };
    let mut body = text.lines().skip_while(|line| !opens_body(line)).skip(1);
    body.find(|line| !line.trim().is_empty()).map_or("", |line| &line[..line.len() - line.trim_start().len()])
}

/// Its statements, and the methods of each class. This needs no tree.
pub(super) fn blocks(module: &crate::python::Module) -> Vec<super::excerpt::Siblings> {
    let (scopes, mut classes) = (&module.scopes, rustc_hash::FxHashMap::<_, Vec<_>>::default());
    for (_, method) in
        scopes.scopes().filter(|(_, scope)| scope.kind == crate::python::scopes::ScopeKind::Function)
    {
        let class = method
            .parent
            .filter(|&parent| scopes.scope(parent).kind == crate::python::scopes::ScopeKind::Class);
        let margin = module.source.indentation(method.range.start());
        class.into_iter().for_each(|class| classes.entry((class, margin)).or_default().push(method.range));
    }
    classes.into_values().chain([scopes.statements.clone()]).collect()
}
