//! The small edits by which a name is pinned: one more argument, a marker in an annotation, a variable in a class.

use ruff_python_ast::{self as ast, Expr};

use super::Upkeep;
use crate::python::Module;
use crate::python::frameworks::Sighting;
use crate::python::imports::{Address, Placement, Spec};
use crate::python::modules::Meaning;
use crate::python::syntax::{layout, nodes, precedence};
use crate::python::types::SourceClass;
use crate::text::{Change, Ranged, TextRange, TextSize};

/// As a string of the file's own style.
pub(super) fn quoted(module: &Module, text: &str) -> String {
    let quote = layout::usual_quote(module);
    format!("{quote}{}{quote}", text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")))
}

/// Whether it unpacks arguments, among which the pin may be already.
pub(super) fn is_open(call: &ast::ExprCall) -> bool {
    call.arguments.keywords.iter().any(|keyword| keyword.arg.is_none())
        || call.arguments.args.iter().any(Expr::is_starred_expr)
}

/// Where to insert what, so that `argument` follows `position` others in the call, or all of them.
pub(super) fn insertion(
    module: &Module,
    call: &ast::ExprCall,
    position: Option<usize>,
    argument: &str,
) -> (TextSize, String) {
    let whole = |value: &Expr| match precedence::with_parentheses(module, value.range()) {
        group if call.arguments.range().start() < group.start() => group,
        _ => value.range(),
    };
    let all: Vec<_> =
        call.arguments.iter_source_order().map(|given| given.range().cover(whole(given.value()))).collect();
    let joint = |neighbor: TextRange| match module.source.opens_line(neighbor.start())
        && all.iter().all(|other| module.source.opens_line(other.start()))
        && module.text(TextRange::new(all[all.len() - 1].end(), call.end())).contains(',')
    {
        true => format!(",\n{}", module.source.indentation(neighbor.start())),
        false => ", ".to_owned(),
    };
    match (position.and_then(|index| all.get(index)), all.last()) {
        (Some(&next), _) => (next.start(), format!("{argument}{}", joint(next))),
        (None, Some(&last)) => (last.end(), format!("{}{argument}", joint(last))),
        (None, None) => (call.arguments.start() + TextSize::new(1), argument.to_owned()),
    }
}

/// Answers false if the call's arguments cannot be told.
pub(super) fn pin_sighting(change: &mut Change, seen: &Sighting<'_>, keywords: &str) -> bool {
    let (at, text) = match seen.call {
        Some(call) if is_open(call) => return false,
        Some(call) => insertion(seen.module, call, None, keywords),
        None => (seen.range.end(), format!("({keywords})")),
    };
    change.insert(&seen.module.source, at, text);
    true
}

impl<'p> Upkeep<'_, 'p> {
    pub(super) fn insert(&mut self, module: &Module, at: TextSize, text: String) {
        self.has_pins = true;
        self.cx.draft.change.insert(&module.source, at, text);
    }

    /// Ahead of all else there, such as the new name.
    pub(super) fn surround(&mut self, module: &Module, code: &Expr, before: String, after: String) {
        let range = precedence::with_parentheses(module, code.range());
        self.insert(module, range.start(), before);
        self.insert(module, range.end(), after);
    }

    pub(super) fn add_argument(
        &mut self,
        module: &Module,
        call: &ast::ExprCall,
        position: Option<usize>,
        argument: &str,
    ) {
        let (at, text) = insertion(module, call, position, argument);
        self.insert(module, at, text);
    }

    pub(super) fn add_keyword(&mut self, module: &Module, call: &ast::ExprCall, keyword: &str, value: &str) {
        self.add_argument(module, call, None, &format!("{keyword}={}", quoted(module, value)));
    }

    /// False if the installed version of the library lacks the name.
    pub(super) fn is_available(&self, module: &Module, dotted: &str) -> bool {
        let (home, name) = dotted.rsplit_once('.').unwrap_or_default();
        Spec::member(Address::parse(home), name).meaning(self.cx.program, module.path()) != Meaning::Unbound
    }

    /// How the code at `at` can spell a library's dotted name. It is imported if need be.
    pub(super) fn spell(&mut self, module: &'p Module, dotted: &str, at: TextRange) -> String {
        let (home, name) = dotted.rsplit_once('.').unwrap_or_default();
        let is_plain = |import: &&crate::python::scopes::Import| {
            import.module == home && import.statement.end() < at.start() && !import.for_types_only
        };
        let mut imports = module.scopes.imports.iter().filter(is_plain);
        match imports
            .find(|import| import.member.is_none() && import.scope == crate::python::scopes::ScopeId::MODULE)
        {
            Some(whole) => format!("{}.{name}", Spec::of(module, whole).spelling()),
            None => {
                self.importer.import(Spec::member(Address::parse(home), name), module, at, Placement::Top)
            }
        }
    }

    /// Puts `Annotated[..., marker]` around the annotation, which leaves the default and direct calls as they are.
    pub(super) fn annotate(
        &mut self,
        module: &'p Module,
        parameter: &ast::ParameterWithDefault,
        marker: &str,
    ) {
        let at = parameter.range();
        match parameter.annotation() {
            Some(Expr::Subscript(own))
                if nodes::last_name(&own.value) == Some("Annotated")
                    && let Some(last) = own.slice.as_tuple_expr().and_then(|parts| parts.elts.last()) =>
            {
                self.insert(
                    module,
                    precedence::with_parentheses(module, last.range()).end(),
                    format!(", {marker}"),
                );
            }
            Some(annotation) => {
                let annotated = self.spell(module, "typing.Annotated", at);
                self.surround(module, annotation, format!("{annotated}["), format!(", {marker}]"));
            }
            None => match parameter.default() {
                Some(default) => {
                    let (callee, arguments) = marker.split_once('(').unwrap_or_default();
                    self.surround(module, default, format!("{callee}("), format!(", {arguments}"));
                }
                None => {
                    let (annotated, any) =
                        (self.spell(module, "typing.Annotated", at), self.spell(module, "typing.Any", at));
                    self.insert(module, parameter.end(), format!(": {annotated}[{any}, {marker}]"));
                }
            },
        }
    }

    /// Adds lines to a class body, after its last variable. They are written from the left margin.
    pub(super) fn add_to_class(&mut self, class: SourceClass<'p>, lines: &str) {
        let (module, body) = (class.module, &class.node.body);
        let margin = layout::spread_block(&mut self.cx.draft.change, module, body, TextRange::default());
        let text = lines.replace('\t', layout::indent_unit(module)).replace('\n', &format!("\n{margin}"));
        let is_variable =
            |statement: &&ast::Stmt| statement.is_assign_stmt() || statement.is_ann_assign_stmt();
        let is_special = lines.starts_with("__");
        let previous = body
            .iter()
            .rfind(is_variable)
            .filter(|_| !is_special)
            .or(body.first().filter(|_| nodes::docstring(body).is_some()));
        match (previous, body.first()) {
            (Some(previous), _) => {
                let gap = if lines.starts_with("class ") || !is_variable(&previous) { "\n" } else { "" };
                self.insert(module, module.source.line_end(previous.end()), format!("{gap}\n{margin}{text}"));
            }
            (None, Some(first)) if module.source.opens_line(first.start()) => {
                let start = module.source.line_start(layout::with_comments(module, first.range()).start());
                self.insert(module, start, format!("{margin}{text}\n\n"));
            }
            (None, Some(first)) => self.insert(module, first.start(), format!("{text}\n{margin}")),
            (None, None) => {}
        }
    }
}
