//! The exact tree of one file, and ways to look into it.

mod damage;
mod declarations;
pub(crate) mod drafts;
mod forms;
pub(crate) mod jsdoc;
pub(crate) mod layout;
pub(crate) mod names;
mod node;
pub(crate) mod nodes;
mod parts;
pub(crate) mod precedence;
mod tokens;

use std::sync::{Arc, OnceLock};

use oxc_allocator::{Allocator, CloneIn};
use oxc_ast::AstKind;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_semantic::{Scoping, Semantic, SemanticBuilder};
use oxc_span::{GetSpan, LabeledSpan, SourceType, Span};

use crate::analysis::Damage;
use crate::text::{FilePath, Source, TextRange, TextSize};
pub(crate) use node::Node;
pub(crate) use parts::{Binder, Callable};

/// A range, or a node of the tree or a reference to one.
pub(crate) trait Spanned: Copy {
    fn range(self) -> TextRange;

    fn start(self) -> TextSize {
        self.range().start()
    }

    fn end(self) -> TextSize {
        self.range().end()
    }
}

pub(crate) struct Tree {
    parsed: Parsed,
    /// What does not parse. The tree leaves it out and is exact for the rest.
    pub(crate) damage: Vec<Damage>,
    /// Errors that leave the tree whole, such as a name declared twice.
    pub(crate) faults: Vec<Fault>,
    /// Whether it holds nodes for JSDoc comments.
    pub(crate) has_jsdoc: bool,
    verbatim: OnceLock<Vec<TextRange>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub(crate) range: TextRange,
    pub(crate) message: String,
}

struct Arena {
    allocator: Allocator,
    source: Arc<Source>,
    /// The text with its damage blanked out.
    mended: Option<String>,
}

struct Bound<'a> {
    semantic: Semantic<'a>,
    /// Without the statements that comments make.
    code: &'a Program<'a>,
}

self_cell::self_cell!(
    struct Parsed {
        owner: Arena,
        #[covariant]
        dependent: Bound,
    }
);

// SAFETY: the tree owns its arena, and all that points into it moves along.
unsafe impl Send for Parsed {}
// SAFETY: the nodes hold their ids in cells, which only the binder writes, before the tree is shared. Nothing
// allocates in the arena afterwards.
unsafe impl Sync for Parsed {}

impl Tree {
    pub(crate) fn parse(source: &Arc<Source>) -> Self {
        let (tree, is_whole) = Self::of(source, None);
        if is_whole {
            return tree;
        }
        let (mended, damage) = damage::isolate(source);
        Self { damage, ..Self::of(source, Some(mended)).0 }
    }

    pub(crate) fn semantic(&self) -> &Semantic<'_> {
        &self.parsed.borrow_dependent().semantic
    }

    pub(crate) fn code(&self) -> &Program<'_> {
        self.parsed.borrow_dependent().code
    }

    /// The strings and templates of several lines that `range` touches. Blanks inside them are content.
    pub(crate) fn verbatim_in(&self, range: TextRange) -> &[TextRange] {
        let all = self.verbatim.get_or_init(|| {
            let source = &self.parsed.borrow_owner().source;
            let kinds = self.semantic().nodes().iter().map(|node| node.kind());
            let texts =
                kinds.filter(|it| matches!(it, AstKind::StringLiteral(_) | AstKind::TemplateElement(_)));
            let mut ranges: Vec<_> =
                texts.map(Spanned::range).filter(|it| source[*it].contains(['\n', '\r'])).collect();
            ranges.sort_by_key(|it| it.start());
            ranges
        });
        let rest = &all[all.partition_point(|it| it.end() <= range.start())..];
        &rest[..rest.partition_point(|it| it.start() < range.end())]
    }

    pub(super) fn with_scoping(&mut self, change: impl FnOnce(&mut Scoping)) {
        self.parsed.with_dependent_mut(|_, bound| change(bound.semantic.scoping_mut()));
    }

    /// With whether the parser reached the end.
    fn of(source: &Arc<Source>, mended: Option<String>) -> (Self, bool) {
        let (mut faults, mut is_whole, mut has_jsdoc) = (Vec::new(), true, false);
        let arena = Arena { allocator: Allocator::default(), source: source.clone(), mended };
        let parsed = Parsed::new(arena, |arena| {
            let text = arena.mended.as_deref().unwrap_or(arena.source.text());
            let mut parsed = parse(&arena.allocator, text, &arena.source);
            is_whole = !parsed.panicked;
            let statements = parsed.program.body.len();
            has_jsdoc = parsed.program.source_type.is_javascript()
                && jsdoc::read(&arena.allocator, text, &mut parsed.program);
            let binder = SemanticBuilder::new().with_build_nodes(true).with_check_syntax_error(true);
            let bound = binder.build(arena.allocator.alloc(parsed.program));
            let errors = parsed.diagnostics.errors().chain(bound.diagnostics.errors());
            faults.extend(errors.map(|it| Fault::new(&it.message, &it.labels)));
            let mut code = bound.semantic.nodes().program();
            faults.retain(|it| !has_jsdoc || !jsdoc::is_commented(code, it.range));
            if code.body.len() > statements {
                let mut copy = code.clone_in_with_semantic_ids(&arena.allocator);
                copy.body.truncate(statements);
                code = arena.allocator.alloc(copy);
            }
            Bound { semantic: bound.semantic, code }
        });
        (Self { parsed, damage: Vec::new(), faults, has_jsdoc, verbatim: OnceLock::new() }, is_whole)
    }
}

impl Fault {
    fn new(message: &str, labels: &[LabeledSpan]) -> Self {
        let spans = labels.iter().map(|it| Span::sized(it.offset(), it.len()).range());
        Self { range: spans.max_by_key(|it| it.start()).unwrap_or_default(), message: message.to_owned() }
    }
}

pub(crate) fn is_declaration_file(path: &FilePath) -> bool {
    SourceType::from_path(path.as_str()).is_ok_and(SourceType::is_typescript_definition)
}

fn parse<'a>(allocator: &'a Allocator, text: &'a str, source: &Source) -> ParserReturn<'a> {
    let kind =
        SourceType::from_path(source.path.as_str()).or_else(|_| SourceType::from_extension(source.ending()));
    let kind = kind.unwrap_or_else(|_| SourceType::ts());
    // Bundlers take JSX in any JavaScript file.
    let kind = if kind.is_javascript() { kind.with_jsx(true) } else { kind };
    let options =
        ParseOptions { allow_return_outside_function: kind.is_javascript(), ..ParseOptions::default() };
    Parser::new(allocator, text, kind).with_options(options).parse()
}

impl Spanned for TextRange {
    fn range(self) -> TextRange {
        self
    }
}

impl Spanned for Span {
    fn range(self) -> TextRange {
        TextRange::new(self.start.into(), self.end.into())
    }
}

impl Spanned for AstKind<'_> {
    fn range(self) -> TextRange {
        self.span().range()
    }
}

impl<T: GetSpan> Spanned for &T {
    fn range(self) -> TextRange {
        Spanned::range(self.span())
    }
}
