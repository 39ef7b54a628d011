//! The opening of a file: where its imports stand, and where isort would put another.

use std::ops::Range;

use ruff_python_ast::{self as ast, AnyNodeRef, Stmt};

use super::rows::{FileRows, Kind};
use super::spec::Section;
use super::{Placement, Spec};
use crate::python::Module;
use crate::python::scopes::{Import, ScopeId};
use crate::python::syntax::{layout, nodes};
use crate::text::{Ranged, Snippet, TextLen, TextRange, TextSize};

/// Where an import that takes the place of `import` belongs.
pub(super) fn placement_of(module: &Module, import: &Import) -> Placement {
    let is_in = |block: &[Stmt]| block.iter().any(|it| it.range() == import.statement);
    if is_in(leading(module)) {
        Placement::Top
    } else if types_block(module).is_some_and(|block| is_in(&block.body)) {
        Placement::TypesOnly
    } else {
        Placement::Beside(import.statement)
    }
}

/// The import statements that open the file.
pub(super) fn leading(module: &Module) -> &[Stmt] {
    let body = module.tree().body();
    let code = &body[usize::from(nodes::docstring(body).is_some())..];
    &code[..code.iter().take_while(|it| is_import(it)).count()]
}

/// Their lines.
pub(super) fn block(module: &Module) -> TextRange {
    let statements = leading(module).iter().map(Ranged::range).reduce(TextRange::cover);
    statements.map_or_else(TextRange::default, |it| module.source.full_lines(it))
}

/// The file's `if TYPE_CHECKING:` that takes more imports.
pub(super) fn types_block(module: &Module) -> Option<&ast::StmtIf> {
    module.tree().body().iter().filter_map(Stmt::as_if_stmt).find(|block| {
        nodes::last_name(&block.test) == Some("TYPE_CHECKING")
            && block
                .body
                .first()
                .is_some_and(|it| is_import(it) && layout::has_own_lines(&module.source, it.range()))
    })
}

/// The stretch of the file in which a top-level import of `spec` may stand: below the docstring and any
/// change to the import path, above the first definition and the first use.
pub(super) fn bounds(module: &Module, spec: &Spec, section: Section) -> TextRange {
    let (source, body) = (&module.source, module.tree().body());
    let symbol = module.scopes.symbol_in(ScopeId::MODULE, spec.bound_name());
    let first_use = symbol.and_then(|it| module.scopes.occurrences_of(it).find(|it| it.role.reads()));
    let is_past = |it: &&Stmt| {
        it.is_function_def_stmt()
            || it.is_class_def_stmt()
            || first_use.is_some_and(|name| name.start() < it.end())
    };
    let end = body.iter().find(is_past).map_or(source.text().text_len(), |it| source.line_start(it.start()));
    let prepares = |it: &&Stmt| {
        it.end() <= end
            && section > Section::Standard
            && !is_import(it)
            && (nodes::contains(*it, is_import_path) || nodes::names_any(*it, &["addsitedir"]))
    };
    let preamble =
        body.iter().rfind(prepares).map(Ranged::range).or(nodes::docstring(body).map(Ranged::range));
    let start = preamble.map_or(TextSize::new(0), |it| source.next_line_start(it.end()));
    TextRange::new(start, end.max(start))
}

/// Adds a statement to the imports among `rows`, which are `indented` or not, or opens a block of them.
pub(super) fn insert_sorted(
    file: &mut FileRows<'_>,
    rows: Range<usize>,
    indented: bool,
    kind: Kind,
    line: Snippet,
) {
    let Kind::Import(spec, section) = &kind else { return };
    let imports: Vec<_> = rows
        .clone()
        .filter_map(|index| match &file.rows[index] {
            row if row.is_indented() != indented => None,
            row => {
                if let Kind::Import(spec, section) = &row.kind {
                    Some((index, spec, *section))
                } else {
                    None
                }
            }
        })
        .collect();
    let peers: Vec<_> = imports.iter().filter(|it| it.2 == *section).collect();
    // isort puts `import x` before `from x`, unless the file is seen to mix them.
    let mixes = imports.windows(2).any(|it| {
        it[0].2 == it[1].2 && it[0].0 + 1 == it[1].0 && it[0].1.member.is_some() && it[1].1.member.is_none()
    });
    let rank = |spec: &Spec| (!mixes && spec.member.is_some(), spec.rank());
    let is_alike = |other: &Spec| rank(other).0 == rank(spec).0;
    let before = peers.iter().rfind(|it| rank(it.1) <= rank(spec));
    let after =
        peers.iter().find(|it| rank(it.1) > rank(spec) && before.is_none_or(|before| before.0 < it.0));
    let (index, gaps) = match (before, after) {
        (Some(before), Some(after)) if !is_alike(before.1) && is_alike(after.1) => {
            (file.above_comments(after.0), (0, 0))
        }
        (Some(before), _) => (before.0 + 1, (0, 0)),
        (None, Some(after)) => (file.above_comments(after.0), (0, 0)),
        (None, None) => match (imports.iter().rfind(|it| it.2 < *section), imports.first()) {
            (Some(earlier), _) => (earlier.0 + 1, (1, 1)),
            (None, Some(first)) if *section != Section::Future => (file.above_comments(first.0), (0, 1)),
            _ => {
                let index = opening(file, rows.start);
                (index, (1, file.gap_before_code(index)))
            }
        },
    };
    file.insert(index, kind, line);
    file.part(index + 1, gaps.1);
    file.part(index, gaps.0);
}

/// Where the first import goes, at or below `start`: under the comments that head the file, and above those
/// that belong to the first statement.
pub(super) fn opening(file: &FileRows<'_>, start: usize) -> usize {
    let is_trivia = |index: &usize| matches!(file.rows[*index].kind, Kind::Blank | Kind::Comment);
    let code = (start..file.rows.len()).take_while(is_trivia).last().map_or(start, |it| it + 1);
    if start > 0 {
        return start + usize::from(code > start && file.rows[start].kind == Kind::Blank);
    }
    (0..code)
        .find(|&it| file.rows[it].kind == Kind::Blank)
        .map_or_else(|| file.header_length(code), |it| it + 1)
}

/// Whether the file gives each name a statement of its own. `None` if it takes no two from one module.
pub(super) fn has_one_name_per_line(module: &Module) -> Option<bool> {
    let pairs = module
        .scopes
        .imports
        .windows(2)
        .filter(|it| it[0].member.is_some() && it[0].alias.is_none() && it[1].alias.is_none());
    let mut siblings = pairs
        .filter(|it| {
            (it[0].level, &it[0].module) == (it[1].level, &it[1].module)
                && it[1].member.is_some()
                && it[0].scope == it[1].scope
                && it[0].for_types_only == it[1].for_types_only
        })
        .peekable();
    siblings.peek().is_some().then(|| siblings.all(|it| it[0].statement != it[1].statement))
}

pub(super) fn is_import(statement: &Stmt) -> bool {
    statement.is_import_stmt() || statement.is_import_from_stmt()
}

fn is_import_path(node: AnyNodeRef<'_>) -> bool {
    node.expr_attribute().is_some_and(|it| {
        it.attr.as_str() == "path" && nodes::last_name(&it.value).is_some_and(|it| it.ends_with("sys"))
    })
}
