//! Gives the tags of each comment to the node that they describe.

use oxc_allocator::{Allocator, Box};
use oxc_ast::ast::{
    ArrowFunctionExpression, BindingPattern, BlockStatement, CatchParameter, Class, ExportDeclaration,
    ExportDefaultDeclaration, Expression, ExpressionStatement, FormalParameter, FormalParameters, Function,
    FunctionBody, MethodDefinition, MethodDefinitionKind, ObjectProperty, ParenthesizedExpression,
    PropertyDefinition, PropertyKind, ReturnStatement, Statement, TSTypeAnnotation,
    TSTypeParameterDeclaration, VariableDeclaration, VariableDeclarator,
};
use oxc_ast_visit::{VisitMut, walk_mut};
use oxc_span::{GetSpan, GetSpanMut, Span};
use oxc_syntax::scope::ScopeFlags;
use rustc_hash::FxHashMap;

use super::Alias;
use super::sketch::{self, Sketch};
use super::tags::{Kind, Tag};
use crate::typescript::syntax::Spanned;

type Annotation<'a> = Option<Box<'a, TSTypeAnnotation<'a>>>;

pub(super) struct Hosts<'h, 'a> {
    pub(super) allocator: &'a Allocator,
    pub(super) file: &'a str,
    /// By the start of the node. An outer node hands on what is meant for one inside it.
    pub(super) waiting: FxHashMap<u32, Vec<Tag>>,
    pub(super) aliases: &'h mut [Alias],
}

impl<'a> VisitMut<'a> for Hosts<'_, 'a> {
    fn visit_export_declaration(&mut self, it: &mut ExportDeclaration<'a>) {
        self.hand_on(it.span, it.declaration.span());
        walk_mut::walk_export_declaration(self, it);
    }

    fn visit_export_default_declaration(&mut self, it: &mut ExportDefaultDeclaration<'a>) {
        match it.declaration.as_expression_mut() {
            Some(value) => self.describe_value(it.span, value),
            None => self.hand_on(it.span, it.declaration.span()),
        }
        walk_mut::walk_export_default_declaration(self, it);
    }

    fn visit_variable_declaration(&mut self, it: &mut VariableDeclaration<'a>) {
        if let Some(first) = it.declarations.first() {
            self.hand_on(it.span, first.span);
        }
        walk_mut::walk_variable_declaration(self, it);
    }

    fn visit_variable_declarator(&mut self, it: &mut VariableDeclarator<'a>) {
        self.annotate(it.span, &mut it.type_annotation);
        it.init.iter_mut().for_each(|value| self.describe_value(it.span, value));
        walk_mut::walk_variable_declarator(self, it);
    }

    fn visit_property_definition(&mut self, it: &mut PropertyDefinition<'a>) {
        self.annotate(it.span, &mut it.type_annotation);
        it.value.iter_mut().for_each(|value| self.describe_value(it.span, value));
        walk_mut::walk_property_definition(self, it);
    }

    fn visit_formal_parameter(&mut self, it: &mut FormalParameter<'a>) {
        self.annotate(it.span, &mut it.type_annotation);
        walk_mut::walk_formal_parameter(self, it);
    }

    fn visit_catch_parameter(&mut self, it: &mut CatchParameter<'a>) {
        self.annotate(it.span, &mut it.type_annotation);
        walk_mut::walk_catch_parameter(self, it);
    }

    fn visit_expression_statement(&mut self, it: &mut ExpressionStatement<'a>) {
        // A comment before a parenthesis is a cast of that.
        if let Expression::AssignmentExpression(assignment) = &mut it.expression
            && !self.file[it.span.range()].starts_with('(')
        {
            self.describe_value(it.span, &mut assignment.right);
        }
        walk_mut::walk_expression_statement(self, it);
    }

    fn visit_return_statement(&mut self, it: &mut ReturnStatement<'a>) {
        it.argument.iter_mut().for_each(|value| self.describe_value(it.span, value));
        walk_mut::walk_return_statement(self, it);
    }

    fn visit_object_property(&mut self, it: &mut ObjectProperty<'a>) {
        self.retag_accessor(it.span, it.kind == PropertyKind::Get, it.kind == PropertyKind::Set);
        if !it.shorthand {
            self.describe_value(it.span, &mut it.value);
        }
        walk_mut::walk_object_property(self, it);
    }

    fn visit_method_definition(&mut self, it: &mut MethodDefinition<'a>) {
        self.retag_accessor(
            it.span,
            it.kind == MethodDefinitionKind::Get,
            it.kind == MethodDefinitionKind::Set,
        );
        self.hand_on(it.span, it.value.span);
        walk_mut::walk_method_definition(self, it);
    }

    fn visit_parenthesized_expression(&mut self, it: &mut ParenthesizedExpression<'a>) {
        let cast = self.take(it.span, Kind::Type);
        self.describe_value(it.span, &mut it.expression);
        cast.and_then(|tag| self.cast(&tag, &mut it.expression));
        walk_mut::walk_parenthesized_expression(self, it);
    }

    fn visit_function(&mut self, it: &mut Function<'a>, flags: ScopeFlags) {
        if let Some(tags) = self.waiting.remove(&it.span.start) {
            (it.type_parameters, it.return_type) = (self.type_parameters(&tags), self.result(&tags));
            self.describe_parameters(&tags, &mut it.params);
            it.this_param = typed(&tags, Kind::This).and_then(|(tag, ty)| {
                self.header(tag, |it| it.write("(this: ").ty(ty).write(")"))?.this_param.take()
            });
        }
        walk_mut::walk_function(self, it, flags);
    }

    fn visit_arrow_function_expression(&mut self, it: &mut ArrowFunctionExpression<'a>) {
        if let Some(tags) = self.waiting.remove(&it.span.start) {
            (it.type_parameters, it.return_type) = (self.type_parameters(&tags), self.result(&tags));
            self.describe_parameters(&tags, &mut it.params);
        }
        walk_mut::walk_arrow_function_expression(self, it);
    }

    /// The class that `@extends` names is listed among those that it implements.
    fn visit_class(&mut self, it: &mut Class<'a>) {
        if let Some(tags) = self.waiting.remove(&it.span.start) {
            it.type_parameters = self.type_parameters(&tags);
            for (tag, ty) in
                tags.iter().filter(|it| it.kind == Kind::Heritage).filter_map(|it| Some((it, it.ty?)))
            {
                let parsed = self.sketch(tag).write("class _ implements ").ty(ty).write("{}").parse();
                if let Some(Statement::ClassDeclaration(mut class)) = parsed {
                    it.implements.extend(class.implements.pop());
                }
            }
        }
        walk_mut::walk_class(self, it);
    }

    fn visit_function_body(&mut self, it: &mut FunctionBody<'a>) {
        self.enclose_aliases(it.span);
        walk_mut::walk_function_body(self, it);
    }

    fn visit_block_statement(&mut self, it: &mut BlockStatement<'a>) {
        self.enclose_aliases(it.span);
        walk_mut::walk_block_statement(self, it);
    }
}

impl<'a> Hosts<'_, 'a> {
    fn sketch(&self, tag: &Tag) -> Sketch<'a> {
        Sketch::new(self.allocator, self.file, tag)
    }

    fn hand_on(&mut self, outer: Span, inner: Span) {
        if let Some(tags) = self.waiting.remove(&outer.start) {
            self.waiting.entry(inner.start).or_default().extend(tags);
        }
    }

    fn take(&mut self, host: Span, kind: Kind) -> Option<Tag> {
        let tags = self.waiting.get_mut(&host.start)?;
        Some(tags.remove(tags.iter().position(|it| it.kind == kind)?))
    }

    fn annotate(&mut self, host: Span, annotation: &mut Annotation<'a>) {
        if let Some(tag @ Tag { ty: Some(ty), .. }) = self.take(host, Kind::Type) {
            *annotation = self.annotation(&tag, |it| it.ty(ty));
        }
    }

    /// The tags of `host` speak of the value that it holds.
    fn describe_value(&mut self, host: Span, value: &mut Expression<'a>) {
        let is_function = value.is_function();
        let casts =
            [self.take(host, Kind::Satisfies), (!is_function).then(|| self.take(host, Kind::Type)).flatten()];
        if is_function
            || matches!(value, Expression::ClassExpression(_) | Expression::ParenthesizedExpression(_))
        {
            self.hand_on(host, value.span());
        }
        for tag in casts.iter().flatten() {
            self.cast(tag, value);
        }
    }

    fn cast(&self, tag: &Tag, value: &mut Expression<'a>) -> Option<()> {
        let (mut sketch, ty) = (self.sketch(tag), tag.ty?);
        sketch.write(if tag.kind == Kind::Type { "0 as " } else { "0 satisfies " });
        if self.file[ty].trim() == "const" {
            sketch.lines(ty)
        } else {
            sketch.ty(ty)
        };
        let Statement::ExpressionStatement(mut statement) = sketch.parse()? else { return None };
        *statement.expression.span_mut() = value.span();
        let operand = match &mut statement.expression {
            Expression::TSAsExpression(it) => &mut it.expression,
            Expression::TSSatisfiesExpression(it) => &mut it.expression,
            _ => return None,
        };
        std::mem::swap(operand, value);
        std::mem::swap(&mut statement.expression, value);
        Some(())
    }

    /// `@type` gives the type of the property, not of the function.
    fn retag_accessor(&mut self, host: Span, is_getter: bool, is_setter: bool) {
        let tags = self.waiting.get_mut(&host.start).filter(|_| is_getter || is_setter).into_iter().flatten();
        for tag in tags.filter(|it| it.kind == Kind::Type) {
            tag.kind = if is_getter { Kind::Returns } else { Kind::Parameter };
        }
    }

    /// A pattern has no name, and takes the tag at its position.
    fn describe_parameters(&self, tags: &[Tag], list: &mut FormalParameters<'a>) {
        let members: Vec<_> = tags.iter().copied().filter(|it| it.kind == Kind::Parameter).collect();
        let own: Vec<_> = sketch::parameters(self.file, tags).collect();
        let described = |index: usize, pattern: &BindingPattern<'a>, may_be_missing: bool| {
            let tag = match pattern.get_identifier_name() {
                Some(name) => {
                    (own.iter().find(|it| it.name.is_some_and(|it| self.file[it] == *name.as_str())))
                        .or(own.get(index).filter(|it| it.name.is_none()))?
                }
                None => own.get(index)?,
            };
            let prefix = format!("{}.", tag.name.map_or("", |it| &self.file[it]));
            let has_members =
                members.iter().filter_map(|it| it.name).any(|it| self.file[it].starts_with(&prefix));
            (tag.ty.is_some() || has_members).then_some(())?;
            self.annotation(tag, |it| it.parameter(tag, &members, may_be_missing))
        };
        for (index, item) in list.items.iter_mut().enumerate() {
            item.type_annotation = described(index, &item.pattern, item.initializer.is_none());
        }
        let count = list.items.len();
        if let Some(rest) = &mut list.rest {
            rest.type_annotation = described(count, &rest.rest.argument, false);
        }
    }

    /// The annotation of `@type` covers its tag, by which [`super::whole_type`] knows it.
    fn result(&self, tags: &[Tag]) -> Annotation<'a> {
        let (tag, ty) = typed(tags, Kind::Returns).or_else(|| typed(tags, Kind::Type))?;
        let mut result = self.header(tag, |it| it.write("(): ").result(ty))?.return_type.take()?;
        if tag.kind == Kind::Type {
            result.span = Span::new(tag.range.start().into(), tag.range.end().into());
        }
        Some(result)
    }

    fn type_parameters(&self, tags: &[Tag]) -> Option<Box<'a, TSTypeParameterDeclaration<'a>>> {
        let first = tags.iter().find(|it| it.kind == Kind::Template)?;
        self.header(first, |it| it.type_parameters(tags).write("()"))?.type_parameters.take()
    }

    fn annotation(
        &self,
        tag: &Tag,
        write: impl for<'s> FnOnce(&'s mut Sketch<'a>) -> &'s mut Sketch<'a>,
    ) -> Annotation<'a> {
        self.header(tag, |it| write(it.write("(): ")))?.return_type.take()
    }

    /// The function whose header is written, to take parts from.
    fn header(
        &self,
        tag: &Tag,
        write: impl for<'s> FnOnce(&'s mut Sketch<'a>) -> &'s mut Sketch<'a>,
    ) -> Option<Box<'a, Function<'a>>> {
        match write(self.sketch(tag).write("function _")).write(" {}").parse()? {
            Statement::FunctionDeclaration(it) => Some(it),
            _ => None,
        }
    }

    fn enclose_aliases(&mut self, block: Span) {
        let first = self.aliases.partition_point(|it| it.head.range.start() < block.start());
        let inside = self.aliases[first..].iter_mut().take_while(|it| it.head.range.start() < block.end());
        inside.for_each(|it| it.is_local = true);
    }
}

fn typed(tags: &[Tag], kind: Kind) -> Option<(&Tag, crate::text::TextRange)> {
    tags.iter().filter(|it| it.kind == kind).find_map(|it| Some((it, it.ty?)))
}
