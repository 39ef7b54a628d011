//! The headers of the two classes: what the new one must inherit or declare, and how the old one names it.

use ruff_python_ast::{self as ast, Expr};

use super::{Replacement, Split};
use crate::python::syntax::nodes;
use crate::report::{Code, Refusal};
use crate::text::{Ranged, Snippet, TextRange, TextSize};

const ABSTRACT: [&str; 4] =
    ["abstractmethod", "abstractproperty", "abstractclassmethod", "abstractstaticmethod"];

impl<'p> Split<'_, 'p> {
    pub(super) fn new_header(&self) -> Result<Snippet, Refusal> {
        let mut bases: Vec<_> =
            self.generic_base().map(Ranged::range).into_iter().chain(self.abstractness()?).collect();
        // In the old class's order, so that the two agree on the order of lookup.
        bases.sort_by_key(|it| it.start());
        let bases = Snippet::join(bases.into_iter().map(|it| self.module.copy(it)), ", ");
        let parameters = self.type_parameters().map(|it| self.module.copy(it)).unwrap_or_default();
        let bases = if bases.is_empty() { bases } else { bases.parenthesized() };
        Ok(Snippet::from(format!("class {}", self.new_name)).then(parameters).then(bases).then(":"))
    }

    /// The edit that makes the new class the first base of the old.
    pub(super) fn inheritance(&self) -> Replacement {
        let (node, source) = (self.class.node, &self.module.source);
        let base = Snippet::from(self.new_name).then(self.type_arguments());
        let Some(arguments) = node.arguments.as_deref() else {
            let end = node.type_params.as_ref().map_or(node.name.end(), |it| it.end());
            return (TextRange::empty(end), base.parenthesized());
        };
        if let [only] = node.bases()
            && self.library_name(only).as_deref() == Some("object")
        {
            return (only.range(), base);
        }
        let inside = arguments.start() + TextSize::new(1);
        match self.module.tree().tokens().after(inside).iter().find(|it| !it.kind().is_trivia()) {
            Some(first) if !arguments.is_empty() => {
                let has_own_line = source.opens_line(first.start())
                    && arguments.len() > 1
                    && source.line_text(first.start()).trim_end().ends_with(',');
                let gap = if has_own_line {
                    format!("\n{}", source.indentation(first.start()))
                } else {
                    " ".to_owned()
                };
                (TextRange::empty(first.start()), base.then(",").then(gap))
            }
            _ => (TextRange::empty(inside), base),
        }
    }

    /// A base without `__slots__` would give the instances a `__dict__`.
    pub(super) fn needs_slots(&self) -> bool {
        let adds_slots = |decorator: &ast::Decorator| {
            let keyword =
                decorator.expression.as_call_expr().and_then(|it| it.arguments.find_keyword("slots"));
            let name = nodes::last_name(nodes::decorator_callee(decorator));
            keyword.is_some() || matches!(name, Some("define" | "frozen" | "mutable"))
        };
        self.class.member_variable("__slots__").is_some()
            || self.class.node.decorator_list.iter().any(adds_slots)
    }

    /// The `[T]` of the old class, if the methods use it.
    pub(super) fn type_parameters(&self) -> Option<&'p ast::TypeParams> {
        self.class.node.type_params.as_deref().filter(|it| self.is_used_by_moved_code(it.range))
    }

    pub(super) fn library_name(&self, expression: &Expr) -> Option<String> {
        self.types.program.library_name(self.module, expression)
    }

    /// Its `Generic[T]`, likewise.
    fn generic_base(&self) -> Option<&'p ast::ExprSubscript> {
        let mut bases = self.class.node.bases().iter().filter_map(Expr::as_subscript_expr);
        bases.find(|it| {
            nodes::last_name(&it.value) == Some("Generic") && self.is_used_by_moved_code(it.slice.range())
        })
    }

    fn type_arguments(&self) -> Snippet {
        let argument = |parameter: &ast::TypeParam| {
            format!("{}{}", if parameter.is_type_var_tuple() { "*" } else { "" }, parameter.name())
        };
        let declared = self.type_parameters().map(|it| Snippet::join(it.iter().map(argument), ", "));
        let arguments = declared.or_else(|| self.generic_base().map(|it| self.module.copy(&*it.slice)));
        arguments.map(|it| Snippet::from("[").then(it).then("]")).unwrap_or_default()
    }

    fn is_used_by_moved_code(&self, names: TextRange) -> bool {
        let scopes = &self.module.scopes;
        scopes
            .occurrences_in(names)
            .iter()
            .flat_map(|it| scopes.occurrences_of(it.symbol))
            .any(|it| self.moves(it))
    }

    /// `ABC` or `metaclass=ABCMeta`, if a moved method is abstract: only such a class passes that on.
    fn abstractness(&self) -> Result<Option<TextRange>, Refusal> {
        let Some(method) = self.moved.iter().find(|it| nodes::has_decorator(&it.decorator_list, &ABSTRACT))
        else {
            return Ok(None);
        };
        let is = |expression: &Expr, name: &str| self.library_name(expression).as_deref() == Some(name);
        let node = self.class.node;
        let base = node.bases().iter().find(|it| is(it, "abc.ABC")).map(Ranged::range);
        let found = base
            .or_else(|| node.keywords().iter().find(|it| is(&it.value, "abc.ABCMeta")).map(Ranged::range));
        if found.is_none() && node.arguments.as_ref().is_some_and(|it| !it.is_empty()) {
            let message = format!(
                "`{}` would stop being abstract in a plain class; add `ABC` to the bases of `{}` first, or leave it there",
                method.name, node.name
            );
            return Err(self.refusal(Code::NotApplicable, &method.name, message));
        }
        Ok(found)
    }
}
