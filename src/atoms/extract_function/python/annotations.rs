//! The annotations that the new function can take over from its host, in a form that works at its home.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, PythonVersion};

use super::Extraction;
use super::variables::Used;
use crate::atoms::extract_function::relay::Signal;
use crate::libraries::python::Grammar;
use crate::python::frameworks::named_model;
use crate::python::scopes::{Binder, Occurrence, Role, ScopeKind, Setting, SymbolId};
use crate::python::syntax::{layout, nodes};
use crate::text::{Ranged, Snippet, TextRange, mentions};

/// They say something about the place where they stand, not about the value.
const QUALIFIERS: [&str; 7] = ["Final", "ClassVar", "TypeAlias", "TypeGuard", "TypeIs", "Unpack", "InitVar"];

/// The type of a variable, as its declaration has it.
#[derive(Clone, Copy)]
struct Declared<'p> {
    annotation: &'p Expr,
    shape: Shape,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// In a signature, where Python has evaluated it.
    Signature,
    Variable,
    Arguments,
    Keywords,
}

impl<'p> Extraction<'p> {
    pub(super) fn parameter_annotation(&self, variable: &Used<'_>) -> Option<Snippet> {
        let declared =
            self.declared(variable.symbol, self.selected.range).and_then(|declared| self.spell(declared));
        declared.or_else(|| self.inferred_at(variable.at))
    }

    /// Whether the project's type checker asks for annotations, and one of them is not known.
    pub(super) fn lacks_annotations(&self) -> bool {
        self.program.environment().requires_annotations
            && self.selected.function().is_some_and(|host| host.returns.is_some())
            && (self.return_annotation().is_none()
                || self.parameters().any(|input| self.parameter_annotation(input).is_none()))
    }

    pub(super) fn return_annotation(&self) -> Option<Snippet> {
        let host = self.selected.function()?;
        let of_host = self.spell(Declared { annotation: host.returns.as_deref()?, shape: Shape::Signature });
        if !self.survey.yields.is_empty() {
            let only_yields = self.relay.exits.len() == 1
                && !self.relay.carries_value
                && self.variables.results().next().is_none();
            let is_alike =
                host.is_async == self.survey.yields_asynchronously && self.selected.expression().is_none();
            return of_host.filter(|annotation| {
                only_yields && is_alike && !mentions(&annotation.to_string(), "Generator")
            });
        } else if let Some(expression) = self.selected.expression() {
            return self.inferred_at(expression.range());
        } else if self.relay.returns_call() {
            return of_host.filter(|_| !nodes::is_generator(host));
        }
        let result = |(variable, declared): (&Used<'p>, Option<Declared<'p>>)| {
            let mut later = self
                .module
                .scopes
                .occurrences_of(variable.symbol)
                .filter(|name| name.start() >= self.selected.range.end());
            declared
                .and_then(|declared| self.spell(declared))
                .or_else(|| self.inferred_at(later.find(|name| name.role.reads())?.range))
        };
        let mut types: Vec<_> =
            self.variables.results().zip(self.result_types()).map(result).collect::<Option<_>>()?;
        match (self.relay.exits.len(), types.len()) {
            (1, 0) => Some("None".into()),
            (1, 1) => types.pop(),
            (1, _) => self.generic("tuple", Snippet::join(types, ", ")),
            (2, 0) if !self.relay.carries_value => self.builtin("bool"),
            (2, 0)
                if self.relay.signal == Signal::Value && self.joins_types() && !nodes::is_generator(host) =>
            {
                of_host
                    .filter(|annotation| !annotation.to_string().contains(['"', '\'']))
                    .map(|annotation| annotation.then(" | None"))
            }
            _ => None,
        }
    }

    /// The declarations of the type parameters that the new function mentions and would not see.
    pub(super) fn type_parameters(&self) -> Vec<TextRange> {
        let scopes = &self.module.scopes;
        let inputs = self.parameters().filter_map(|it| self.declared(it.symbol, self.selected.range));
        let declared = inputs.chain(self.result_types().into_iter().flatten()).map(|it| it.annotation);
        let returns = self
            .selected
            .function()
            .and_then(|it| it.returns.as_deref())
            .filter(|_| self.relay.returns_call());
        let code: Vec<_> = declared.chain(returns).map(Ranged::range).chain([self.selected.range]).collect();
        let lists = self.selected.ancestors.iter().filter_map(|node| match node {
            AnyNodeRef::StmtFunctionDef(it) => it.type_params.as_deref(),
            AnyNodeRef::StmtClassDef(it) => it.type_params.as_deref(),
            _ => None,
        });
        let is_needed = |parameter: &&ast::TypeParam| {
            scopes.occurrence_at(parameter.name().start()).is_some_and(|declaration| {
                let mut uses = scopes.occurrences_of(declaration.symbol);
                !self.is_in_sight(declaration)
                    && uses.any(|it| code.iter().any(|range| range.contains_range(it.range)))
            })
        };
        lists.flat_map(|list| list.iter()).filter(is_needed).map(Ranged::range).collect()
    }

    fn result_types(&self) -> Vec<Option<Declared<'p>>> {
        let end = TextRange::empty(self.selected.range.end());
        self.variables.results().map(|it| self.declared(it.symbol, end)).collect()
    }

    /// Unless the code before `at` may have narrowed it: a checker would then reject the wider type.
    fn declared(&self, symbol: SymbolId, at: TextRange) -> Option<Declared<'p>> {
        let scopes = &self.module.scopes;
        let declared = scopes.bindings(symbol).find_map(|binding| self.declaration_at(binding))?;
        let text = self.module.text(declared.annotation);
        let is_union =
            text.contains('|') || ["Optional", "Union", "object"].iter().any(|word| mentions(text, word));
        let earlier = scopes.occurrences_of(symbol).filter(|it| it.start() < at.start());
        let is_narrowed = earlier.skip(1).any(|it| self.narrows(it, is_union));
        (!is_narrowed && !QUALIFIERS.iter().any(|word| mentions(text, word))).then_some(declared)
    }

    fn declaration_at(&self, binding: &Occurrence) -> Option<Declared<'p>> {
        if !matches!(binding.role, Role::Bind(Binder::Parameter | Binder::Assignment | Binder::Declaration)) {
            return None;
        }
        let (annotation, shape) = match self.module.tree().path_to(binding.range)[..] {
            [.., AnyNodeRef::StmtAnnAssign(it), _] => (&*it.annotation, Shape::Variable),
            [.., AnyNodeRef::Parameters(all), AnyNodeRef::Parameter(it)] => {
                let is_keywords = all.kwarg.as_ref().is_some_and(|last| last.range == it.range);
                (it.annotation()?, if is_keywords { Shape::Keywords } else { Shape::Arguments })
            }
            [.., AnyNodeRef::Parameter(it)] => (it.annotation()?, Shape::Signature),
            _ => return None,
        };
        Some(Declared { annotation, shape })
    }

    fn narrows(&self, occurrence: &Occurrence, is_union: bool) -> bool {
        match self.module.tree().path_to(occurrence.range)[..] {
            [.., AnyNodeRef::ExprCall(call), _, _] if nodes::last_name(&call.func) == Some("isinstance") => {
                true
            }
            [.., parent, _] if is_union => {
                occurrence.role.binds()
                    || parent.is_statement() && !parent.is_stmt_return() && !parent.is_stmt_assign()
                    || parent.is_elif_else_clause()
                    || parent.is_expr_compare()
                    || parent.is_expr_bool_op()
                    || parent.is_expr_unary_op()
                    || parent.is_expr_if()
            }
            _ => false,
        }
    }

    /// The `T` of `Annotated[T, Query()]`: no framework fills the new function's parameters.
    fn without_markers<'a>(&self, annotation: &'a Expr) -> &'a Expr {
        let is_marker = |part: &Expr| {
            let model =
                part.as_call_expr().and_then(|call| named_model(self.program, self.module, &call.func));
            model.is_some_and(|model| matches!(model.grammar, Some(Grammar::Marker | Grammar::Dependency)))
        };
        let generic =
            annotation.as_subscript_expr().filter(|it| nodes::last_name(&it.value) == Some("Annotated"));
        match generic.and_then(|it| it.slice.as_tuple_expr()).map(|parts| &parts.elts[..]) {
            Some([inner, rest @ ..]) if rest.iter().all(is_marker) => inner,
            _ => annotation,
        }
    }

    /// As it is if evaluating it at the new place is safe; else in quotes.
    fn spell(&self, Declared { annotation, shape }: Declared<'_>) -> Option<Snippet> {
        let annotation = self.without_markers(annotation);
        let (module, text) = (self.module, self.module.text(annotation));
        let names = module.scopes.occurrences_in(annotation.range());
        let is_type_parameter = |it: &Occurrence| {
            module.scopes.scope(module.scopes.symbol(it.symbol).scope).kind == ScopeKind::TypeParameters
        };
        let is_self_type = mentions(text, "Self") && self.home.receiver.is_none();
        if is_self_type || !names.iter().all(|it| is_type_parameter(it) || self.is_in_sight(it)) {
            return None;
        }
        let is_ready = |it: &Occurrence| {
            it.setting == Setting::Quoted || is_type_parameter(it) || self.is_bound_in_time(it, shape)
        };
        let is_safe = self.postpones_annotations()
            || names.iter().all(is_ready) && (shape != Shape::Variable || self.evaluates_safely(annotation));
        let copy = module.copy(annotation).reindented(module.source.indentation(annotation.start()), "");
        let is_bare = annotation.is_bin_op_expr() || annotation.is_string_literal_expr();
        let copy = if copy.is_multiline() && is_bare { copy.parenthesized() } else { copy };
        let quote = layout::usual_quote(module).to_string();
        let can_quote = !text.contains(['"', '\'', '\n', '\r', '\\']);
        let item =
            if is_safe { copy } else { can_quote.then(|| Snippet::from(&*quote).then(copy).then(quote))? };
        let is_pack =
            annotation.is_starred_expr() || matches!(nodes::last_name(annotation), Some("args" | "kwargs"));
        match shape {
            Shape::Signature | Shape::Variable => Some(item),
            _ if is_pack => None,
            Shape::Arguments => self.generic("tuple", item.then(", ...")),
            Shape::Keywords => self.generic("dict", self.builtin("str")?.then(", ").then(item)),
        }
    }

    pub(super) fn generic(&self, name: &str, arguments: Snippet) -> Option<Snippet> {
        let is_allowed =
            self.program.environment().version >= PythonVersion::PY39 || self.postpones_annotations();
        Some(self.builtin(name).filter(|_| is_allowed)?.then("[").then(arguments).then("]"))
    }

    pub(super) fn builtin(&self, name: &str) -> Option<Snippet> {
        let scopes = &self.module.scopes;
        let meaning = scopes.lookup(&self.module.source, self.home.scope, name);
        meaning.is_none_or(|it| !scopes.is_bound(it)).then(|| name.into())
    }

    /// Whether `a | b` can be written.
    pub(super) fn joins_types(&self) -> bool {
        self.program.environment().version >= PythonVersion::PY310 || self.postpones_annotations()
    }

    /// Whether a header at the new function's home can evaluate the name that is bound here.
    pub(super) fn is_ready(&self, binding: &Occurrence) -> bool {
        self.postpones_annotations() || self.is_bound_in_time(binding, Shape::Variable)
    }

    fn is_in_sight(&self, name: &Occurrence) -> bool {
        self.module.scopes.lookup(&self.module.source, self.home.scope, self.module.text(name))
            == Some(name.symbol)
    }

    fn is_bound_in_time(&self, name: &Occurrence, shape: Shape) -> bool {
        let scopes = &self.module.scopes;
        let owner = scopes.symbol(name.symbol).scope;
        let is_early = |binding: &Occurrence| {
            // A class gets its name when its body has run.
            let is_complete = !self
                .selected
                .ancestors
                .iter()
                .any(|it| it.as_stmt_class_def().is_some_and(|it| it.name.range == binding.range));
            binding.start() < self.home.position()
                && binding.scope == owner
                && is_complete
                && (shape != Shape::Variable || !binding.conditional)
                && !scopes.import_of(binding).is_some_and(|import| import.for_types_only)
        };
        !scopes.is_bound(name.symbol) || scopes.bindings(name.symbol).any(is_early)
    }

    /// Python never evaluates the annotation of a local variable, so that one may hold anything.
    fn evaluates_safely(&self, annotation: &Expr) -> bool {
        let version = self.program.environment().version;
        match annotation {
            Expr::Subscript(generic) => {
                let origin = self.program.library_name(self.module, &generic.value).unwrap_or_default();
                let is_container =
                    matches!(&*origin, "list" | "dict" | "set" | "frozenset" | "tuple" | "type")
                        || origin.starts_with("collections.");
                (origin.starts_with("typing.") || is_container && version >= PythonVersion::PY39)
                    && self.evaluates_safely(&generic.slice)
            }
            Expr::BinOp(union) => {
                let is_type = |it: &Expr| !it.is_string_literal_expr() && self.evaluates_safely(it);
                version >= PythonVersion::PY310 && is_type(&union.left) && is_type(&union.right)
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                elts.iter().all(|it| self.evaluates_safely(it))
            }
            _ => {
                annotation.is_name_expr()
                    || annotation.is_literal_expr()
                    || self
                        .program
                        .library_name(self.module, annotation)
                        .is_some_and(|it| it.starts_with("typing."))
            }
        }
    }

    pub(super) fn postpones_annotations(&self) -> bool {
        let imports = &self.module.scopes.imports;
        imports.iter().any(|it| it.module == "__future__" && it.member.as_deref() == Some("annotations"))
    }
}
