//! Reads the types in the JSDoc comments of a JavaScript file into its tree, before names are bound.
//!
//! Each becomes the node that TypeScript has for it, with its range in the comment: an annotation, a type
//! parameter, or an `as` with the range of its operand. So such a node lies outside its parent. `@typedef`,
//! `@callback` and `@import` become statements after the last one, which `Module::ast` leaves out.

mod hosts;
mod sketch;
mod tags;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{ImportOrExportKind, Program, Statement, TSType, TSTypeAnnotation};
use oxc_ast_visit::VisitMut;
use oxc_span::GetSpan;
use rustc_hash::FxHashMap;

use self::hosts::Hosts;
use self::sketch::Sketch;
use self::tags::{Kind, Tag};
use super::{Node, Spanned};
use crate::text::{TextRange, TextSize};
use crate::typescript::Module;

/// A `@typedef` or a `@callback`.
struct Alias {
    head: Tag,
    /// The tags that describe it, and the `@template` tags of its comment.
    parts: Vec<Tag>,
    /// Whether its comment stands in a block.
    is_local: bool,
}

/// Answers whether the file has any tag to read.
pub(super) fn read<'a>(allocator: &'a Allocator, file: &'a str, program: &mut Program<'a>) -> bool {
    let (mut by_host, mut aliases, mut others) = (FxHashMap::default(), Vec::new(), Vec::new());
    for (index, comment) in program.comments.iter().map(|it| it.span.range()).enumerate() {
        if !file[comment].starts_with("/**") || !file[comment].contains('@') {
            continue;
        }
        let mut tags = tags::tags(file, comment);
        others.extend(tags.extract_if(.., |it| matches!(it.kind, Kind::Import | Kind::Loose)));
        aliases.extend(take_aliases(&mut tags));
        if !tags.is_empty() {
            let comments = program.comments[index..].iter().map(|it| it.span.range());
            by_host.insert(code_after(file, comment.start(), comments).into(), tags);
        }
    }
    if by_host.is_empty() && aliases.is_empty() && others.is_empty() {
        return false;
    }
    Hosts { allocator, file, waiting: by_host, aliases: &mut aliases }.visit_program(program);
    program.body.extend(others.iter().filter_map(|it| statement(allocator, file, it)));
    program.body.extend(aliases.iter().filter_map(|it| it.statement(allocator, file)));
    true
}

/// `specifier` has its quotes.
pub(crate) fn import_comment(clause: &str, specifier: &str) -> String {
    format!("/** @import {clause} from {specifier} */")
}

/// The statements of the code, and those that comments make.
pub(crate) fn split_body<'p, 'a>(program: &'p Program<'a>) -> (&'p [Statement<'a>], &'p [Statement<'a>]) {
    let last = program.body.iter().rposition(|it| !is_commented(program, it.range()));
    program.body.split_at(last.map_or(0, |it| it + 1))
}

pub(crate) fn is_commented(program: &Program<'_>, range: TextRange) -> bool {
    let next = program.comments.get(program.comments.partition_point(|it| it.span.end() <= range.start()));
    next.is_some_and(|it| it.span.start() < range.start())
}

/// The type of the whole function, where `@type` has put that in the place of the result.
pub(super) fn whole_type<'p, 'a>(
    result: &'p TSTypeAnnotation<'a>,
    function: TextRange,
) -> Option<&'p TSType<'a>> {
    let covers_tag = result.span.end() <= function.start() && result.span != result.type_annotation.span();
    covers_tag.then_some(&result.type_annotation)
}

impl Module {
    /// The statement that a `@typedef`, a `@callback` or an `@import` at `at` makes.
    pub(crate) fn jsdoc_statement_at(&self, at: TextSize) -> Option<Node<'_>> {
        let statement = self.jsdoc_statements().iter().find(|it| it.range().contains(at))?;
        Some(Node::new(self, statement.node_id()))
    }

    /// The typedefs and imports that the comments in `range` make.
    pub(crate) fn jsdoc_declarations_in(&self, range: TextRange) -> impl Iterator<Item = &Statement<'_>> {
        let declares = |it: &&Statement<'_>| match it {
            Statement::BlockStatement(block) => block.body.iter().any(Statement::is_declaration),
            _ => true,
        };
        self.jsdoc_statements().iter().filter(move |it| range.contains_range(it.range())).filter(declares)
    }

    /// Whether the comment gives a type to the code in `definition`.
    pub(crate) fn is_described_by(&self, definition: TextRange, comment: TextRange) -> bool {
        let mut nodes = Node::around(self, definition).descendants();
        nodes.any(|it| comment.contains_range(it.range()) && definition.contains_range(it.parent().range()))
    }

    /// Whether the word is in a tag's type, or names a property there, and did not get into the tree.
    pub(crate) fn is_in_unread_type(&self, word: TextRange) -> bool {
        let Some(comment) = self.scopes.documentation_at(word.start()).filter(|_| self.is_javascript())
        else {
            return false;
        };
        let text = self.source.text();
        let holds_word = |tag: &Tag| {
            let is_key = tag.kind == Kind::Property || text[..word.start().to_usize()].ends_with('.');
            // A type whose braces do not close reaches to the end of its line.
            let ty = tag
                .ty
                .map(|ty| if ty.is_empty() { ty.cover_offset(self.source.line_end(ty.start())) } else { ty });
            ty.into_iter().chain(tag.name.filter(|_| is_key)).any(|part| part.contains_range(word))
        };
        let is_read = || {
            let mut nodes = self.nodes().iter().map(|node| node.kind().range());
            nodes.any(|range| {
                word.contains_range(range) && !range.is_empty()
                    || range.contains_range(word) && range.len() <= word.len() + TextSize::new(2)
            })
        };
        tags::tags(text, comment).iter().any(holds_word) && !is_read()
    }

    pub(crate) fn jsdoc_statements(&self) -> &[Statement<'_>] {
        split_body(self.nodes().program()).1
    }
}

impl Node<'_> {
    /// Whether it is spelled in a comment.
    pub(crate) fn is_jsdoc(self) -> bool {
        self.module.scopes.has_jsdoc && is_commented(self.module.ast(), self.range())
    }

    /// Whether the text of this type says the same in TypeScript. That of one made of several tags does not.
    pub(crate) fn reads_as_typescript(self) -> bool {
        let is_foreign = |it: Self| {
            it.range().is_empty()
                || matches!(it.kind(), AstKind::JSDocNullableType(_) | AstKind::JSDocNonNullableType(_))
        };
        let parses =
            || sketch::only_statement(&Allocator::default(), &format!("type _ = {}", self.text())).is_some();
        !self.is_jsdoc() || !self.descendants().any(is_foreign) && parses()
    }

    /// Whether this parameter has a type, without the `undefined` that stands for `[name]` or `T=`.
    pub(crate) fn is_required_by_jsdoc(self) -> bool {
        self.annotation().is_some_and(|it| match it {
            TSType::TSUnionType(union) => !union.types.last().is_some_and(|it| it.span().is_empty()),
            _ => true,
        })
    }

    /// The type arguments that `@extends` gives the base of this class.
    pub(super) fn jsdoc_base_arguments(self) -> Vec<Self> {
        let Some(class) = self.kind().as_class().filter(|_| self.module.is_javascript()) else {
            return Vec::new();
        };
        let base = class.heritage_expression().and_then(|it| self.of(it).last_name());
        let listed =
            class.implements.iter().find(|it| self.module.text(&it.expression).rsplit('.').next() == base);
        listed.map(|it| self.to(it.node_id()).type_arguments()).unwrap_or_default()
    }

    /// Whether it is an `as` or a `satisfies` that a comment makes, and so has the text of its operand.
    pub(crate) fn is_jsdoc_cast(self) -> bool {
        match self.kind() {
            AstKind::TSAsExpression(it) => it.span == it.expression.span(),
            AstKind::TSSatisfiesExpression(it) => it.span == it.expression.span(),
            _ => false,
        }
    }
}

impl Alias {
    fn statement<'a>(&self, allocator: &'a Allocator, file: &'a str) -> Option<Statement<'a>> {
        let mut sketch = Sketch::new(allocator, file, &self.head);
        sketch.write(if self.is_local { "{ type " } else { "type " }).copy(self.head.name?);
        sketch.type_parameters(&self.parts).write(" = ");
        let of_kind = |kind| self.parts.iter().copied().filter(move |it| it.kind == kind);
        let properties: Vec<_> = of_kind(Kind::Property).collect();
        match self.head.ty.or_else(|| of_kind(Kind::Type).next()?.ty) {
            _ if self.head.kind == Kind::Callback => sketch.callback(&self.parts),
            Some(ty) if properties.is_empty() || !sketch::is_any_object(&file[ty]) => sketch.ty(ty),
            Some(ty) if file[ty].contains(['[', '<']) => sketch.object("", &properties).write("[]"),
            _ => sketch.object("", &properties),
        };
        sketch.write(if self.is_local { " }" } else { "" }).parse()
    }
}

/// Leaves the tags that speak of the code after the comment.
fn take_aliases(tags: &mut Vec<Tag>) -> Vec<Alias> {
    let mut aliases = Vec::new();
    let is_head = |it: &Tag| matches!(it.kind, Kind::Typedef | Kind::Callback | Kind::Overload);
    let has_alias = tags.iter().any(|it| is_head(it) && it.kind != Kind::Overload);
    let templates: Vec<_> = tags.extract_if(.., |it| has_alias && it.kind == Kind::Template).collect();
    while let Some(index) = tags.iter().position(is_head) {
        let (head, mut parts) = (tags.remove(index), templates.clone());
        let belongs = |tag: &Tag, parts: &[Tag]| match head.kind {
            Kind::Typedef => tag.kind == Kind::Property || tag.kind == Kind::Type && head.ty.is_none(),
            _ if parts.last().is_some_and(|it| it.kind == Kind::Returns) => false,
            _ => matches!(tag.kind, Kind::Parameter | Kind::This | Kind::Returns),
        };
        while tags.get(index).is_some_and(|it| belongs(it, &parts)) {
            parts.push(tags.remove(index));
        }
        aliases.extend((head.kind != Kind::Overload).then_some(Alias { head, parts, is_local: false }));
    }
    aliases
}

/// An `@import`, or a block in which the names of a loose type are bound.
fn statement<'a>(allocator: &'a Allocator, file: &'a str, tag: &Tag) -> Option<Statement<'a>> {
    let mut sketch = Sketch::new(allocator, file, tag);
    if tag.kind == Kind::Loose {
        return sketch.write("{ 0 as ").ty(tag.ty?).write("}").parse();
    }
    match sketch.lines(tag.range.add_start(1.into())).parse()? {
        Statement::ImportDeclaration(mut it) => {
            it.import_kind = ImportOrExportKind::Type;
            Some(Statement::ImportDeclaration(it))
        }
        _ => None,
    }
}

/// Where the first token after a run of comments starts.
fn code_after(file: &str, mut at: TextSize, comments: impl Iterator<Item = TextRange>) -> TextSize {
    for comment in comments {
        if comment.start() != at {
            break;
        }
        at = crate::text::offset(file.len() - file[comment.end().to_usize()..].trim_start().len());
    }
    at
}
