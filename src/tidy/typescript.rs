//! TypeScript as prettier formats it, by Biome's formatter, which follows it closely.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use biome_formatter::{IndentStyle, LineWidth, QuoteStyle};
use biome_js_formatter::context::trailing_comma::TrailingComma;
use biome_js_formatter::context::{ArrowParentheses, JsFormatOptions, QuoteProperties, Semicolons};
use biome_js_parser::JsParserOptions;
use biome_js_syntax::JsFileSource;
use oxc_ast::{AstKind, AstType};

use super::layout::Formatter;
use super::settings::{Settings, TypeScriptTools};
use crate::analysis::Analysed;
use crate::text::Source;
use crate::typescript::Module;

/// What projects choose, the default first.
const USUAL_WIDTHS: [usize; 3] = [80, 100, 120];

pub(super) struct Prettier {
    tools: TypeScriptTools,
    /// Most renames never ask for it.
    width: OnceLock<usize>,
    source: Arc<Source>,
    /// What the settings leave open is taken from the first text that is formatted.
    options: OnceLock<JsFormatOptions>,
}

/// A node without its layout: its depth, its kind, and the text that it stands for.
type Shape = (usize, AstType, String);

impl Prettier {
    pub(super) fn new(settings: &Settings<'_>, source: &Arc<Source>) -> Self {
        let tools = TypeScriptTools::clone(&settings.typescript(&source.path));
        Self { source: source.clone(), tools, width: OnceLock::new(), options: OnceLock::new() }
    }

    fn parse(&self, text: &str) -> Module {
        Module::parse(Arc::new(Source::new(self.source.path.clone(), text.to_owned())))
    }

    fn options(&self, text: &str) -> JsFormatOptions {
        let (module, tools) = (self.parse(text), &self.tools);
        let habits = module.habits();
        let says = |keys: &[&str], words: &[&str]| tools.value(keys).map(|value| words.contains(&value));
        let quotes = |is_single: bool| if is_single { QuoteStyle::Single } else { QuoteStyle::Double };
        let has_semicolons =
            says(&["semi", "semicolons"], &["true", "always"]).unwrap_or(!habits.semicolon.is_empty());
        let has_tabs =
            says(&["useTabs", "indentStyle"], &["true", "tab"]).unwrap_or(habits.indent.starts_with('\t'));
        let stated_indent = tools.value(&["tabWidth", "indentWidth"]).and_then(|width| width.parse().ok());
        let indent =
            stated_indent.or(u8::try_from(habits.indent.len()).ok().filter(|_| !has_tabs)).unwrap_or(2);
        let kind = match self.source.path.extension() {
            _ if module.is_declaration_file() => JsFileSource::d_ts(),
            "tsx" => JsFileSource::tsx(),
            "ts" | "mts" | "cts" => JsFileSource::ts(),
            _ => JsFileSource::jsx(),
        };
        JsFormatOptions::new(kind)
            .with_line_width(
                u16::try_from(self.width())
                    .ok()
                    .and_then(|width| LineWidth::try_from(width).ok())
                    .unwrap_or_default(),
            )
            .with_indent_style(if has_tabs { IndentStyle::Tab } else { IndentStyle::Space })
            .with_indent_width(indent.into())
            .with_quote_style(quotes(
                says(&["singleQuote", "quoteStyle"], &["true", "single"]).unwrap_or(habits.quote == '\''),
            ))
            .with_jsx_quote_style(quotes(
                says(&["jsxSingleQuote", "jsxQuoteStyle"], &["true", "single"]) == Some(true),
            ))
            .with_quote_properties(QuoteProperties::Preserve)
            .with_semicolons(if has_semicolons { Semicolons::Always } else { Semicolons::AsNeeded })
            .with_bracket_spacing((says(&["bracketSpacing"], &["false"]) != Some(true)).into())
            .with_bracket_same_line((says(&["bracketSameLine"], &["true"]) == Some(true)).into())
            .with_arrow_parentheses(match says(&["arrowParens", "arrowParentheses"], &["always"]) {
                Some(false) => ArrowParentheses::AsNeeded,
                _ => ArrowParentheses::Always,
            })
            .with_trailing_comma(match tools.value(&["trailingComma", "trailingCommas"]) {
                Some("none") => TrailingComma::None,
                Some("es5") => TrailingComma::Es5,
                None if tools.is_prettier_2 => TrailingComma::Es5,
                _ => TrailingComma::All,
            })
    }
}

impl Formatter for Prettier {
    fn is_declared(&self) -> bool {
        self.tools.has_prettier || self.tools.has_biome
    }

    fn width(&self) -> usize {
        *self.width.get_or_init(|| {
            let stated = self
                .tools
                .value(&["printWidth", "lineWidth", "max_line_length"])
                .and_then(|width| width.parse().ok());
            let is_default = (self.tools.has_prettier || self.tools.has_biome) && !self.tools.is_partial;
            stated.unwrap_or_else(|| {
                if is_default { USUAL_WIDTHS[0] } else { apparent_width(self.source.text()) }
            })
        })
    }

    fn wraps_any_file(&self) -> bool {
        false
    }

    fn format(&self, text: &str) -> Option<String> {
        let options = self.options.get_or_init(|| self.options(text)).clone();
        let format = || {
            let syntax = JsParserOptions::default().with_parse_class_parameter_decorators();
            let parsed = Some(biome_js_parser::parse(text, options.source_type(), syntax))
                .filter(|parsed| !parsed.has_errors())?;
            Some(biome_js_formatter::format_node(options, &parsed.syntax()).ok()?.print().ok()?.into_code())
        };
        catch_unwind(AssertUnwindSafe(format)).ok()?
    }

    fn is_same_code(&self, one: &str, other: &str) -> bool {
        let [one, other] = [one, other].map(|text| self.parse(text));
        other.tree().damage.is_empty()
            && other.tree().faults.len() <= one.tree().faults.len()
            && shapes(&one) == shapes(&other)
    }
}

/// The least of the usual widths that nearly all code keeps to.
fn apparent_width(text: &str) -> usize {
    let (mut start, mut count, mut long) = (0, 0, Vec::new());
    for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
        let line = text[std::mem::replace(&mut start, end + 1)..end].trim_end_matches('\r');
        if !line.trim_ascii_start().starts_with(['/', '*']) {
            count += 1;
            long.extend((line.len() > USUAL_WIDTHS[0]).then_some(line.len()));
        }
    }
    let keeps_to = |width: &usize| long.iter().filter(|length| *length > width).count() * 50 <= count;
    USUAL_WIDTHS.into_iter().find(keeps_to).unwrap_or(USUAL_WIDTHS[2])
}

/// The tree without parentheses, and with the text in JSX as it is rendered.
fn shapes(module: &Module) -> Vec<Shape> {
    let (mut shapes, mut depths) = (Vec::<Shape>::new(), vec![0; module.nodes().len()]);
    for node in module.nodes().iter() {
        let (parent, kind) = (module.nodes().parent_id(node.id()), node.kind());
        let is_blank = |kind: AstKind<'_>| {
            kind.as_jsx_expression_container()
                .is_some_and(|container| matches!(module.text(container), "{\" \"}" | "{' '}"))
        };
        let is_layout = matches!(
            kind,
            AstKind::ParenthesizedExpression(_)
                | AstKind::TSParenthesizedType(_)
                | AstKind::EmptyStatement(_)
        );
        let depth = depths[parent.index()] + usize::from(!is_layout);
        depths[node.id().index()] = depth;
        let (kind, text) = match kind {
            _ if is_layout || is_blank(module.node(parent)) => continue,
            _ if is_blank(kind) => (AstType::JSXText, " ".to_owned()),
            AstKind::JSXText(text) => (AstType::JSXText, rendered(module.text(text))),
            AstKind::StringLiteral(string) => (kind.ty(), string.value.to_string()),
            AstKind::TemplateElement(part) => (kind.ty(), module.text(part).to_owned()),
            _ => (kind.ty(), String::new()),
        };
        match shapes.last_mut() {
            Some(last) if kind == AstType::JSXText && (last.0, last.1) == (depth, kind) => {
                last.2.push_str(&text)
            }
            _ if kind == AstType::JSXText && text.is_empty() => {}
            _ => shapes.push((depth, kind, text)),
        }
    }
    shapes
}

/// JSX drops the white space around a line end, and joins the lines with a blank.
fn rendered(text: &str) -> String {
    let (last, blanks) = (text.matches('\n').count(), [' ', '\t', '\r']);
    let lines = text.split('\n').enumerate().map(|(index, line)| {
        let line = if index > 0 { line.trim_start_matches(blanks) } else { line };
        if index < last { line.trim_end_matches(blanks) } else { line }
    });
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Its statements, and the members of each class and namespace. This needs no tree.
pub(super) fn blocks(module: &crate::typescript::Module) -> Vec<super::excerpt::Siblings> {
    let (items, mut holders) = (&module.scopes.outline.items, rustc_hash::FxHashMap::<_, Vec<_>>::default());
    for item in items.iter().filter(|item| item.stands_alone && !item.is_local) {
        holders.entry(item.holder).or_default().push(item.range);
    }
    holders.into_values().collect()
}
