//! Makes a file's import statements name other modules, in the layout that they have.

use super::list::{Entry, Page};
use super::rows::Kind;
use super::spec::{Section, member_rank};
use super::{Address, Importer, Placement, Spec, header, list, load_effects, paths};
use crate::python::scopes::Import;
use crate::python::syntax::layout;
use crate::python::{Module, Program};
use crate::text::{Change, FilePath, Snippet};

/// Where a file's new imports are resolved: the project after the step, and the file's path there.
pub(crate) type Destination<'a> = (&'a Program, &'a FilePath);

impl<'p> Importer<'p> {
    /// Puts each of `specs` in the place of the import of the same index. With a `destination`, a sorted import
    /// block is sorted again. Answers whether that changes the order of the imports.
    pub(crate) fn restate(
        &mut self,
        module: &'p Module,
        specs: &[Spec],
        destination: Option<Destination<'_>>,
        change: &mut Change,
    ) -> bool {
        let old: Vec<_> = module.scopes.imports.iter().map(|it| Spec::of(module, it)).collect();
        if old == specs {
            return false;
        }
        let was_sorted = || is_sorted(module, &old, (self.program, module.path()));
        let destination = destination.filter(|&it| !is_sorted(module, specs, it) && was_sorted());
        let mut start = 0;
        for statement in module.scopes.imports.chunk_by(|a, b| a.statement == b.statement) {
            let indices = start..start + statement.len();
            start = indices.end;
            if old[indices.clone()] != specs[indices.clone()] {
                let destination =
                    destination.filter(|_| statement.iter().all(|it| self.may_move(module, it)));
                self.restate_one(module, statement, &specs[indices], destination, change);
            }
        }
        destination.is_some()
    }

    fn restate_one(
        &mut self,
        module: &'p Module,
        statement: &'p [Import],
        specs: &[Spec],
        destination: Option<Destination<'_>>,
        change: &mut Change,
    ) {
        let (program, range) = (self.program, statement[0].statement);
        let section = |spec: &Spec| destination.map(|(after, path)| spec.section(after, path));
        let is_same_list = specs.len() > 1 && specs[0].module == Address::of(&statement[0]);
        let is_whole = specs.iter().all(|it| it.head() == specs[0].head());
        let width = program.environment().line_length;
        match (list::retouch(module, statement, specs, width), section(&specs[0])) {
            (Some(edits), None) => {
                edits.into_iter().for_each(|(range, text)| change.replace(&module.source, range, text));
            }
            (Some(edits), Some(section)) if !is_same_list => {
                let edits = edits.into_iter().map(|(range, text)| (range, text.into())).collect();
                let text = module.copy_with(range.cover_offset(module.source.line_end(range.end())), edits);
                self.sort_in(module, statement, (&specs[0], section), text);
            }
            // The file that the import names is not there yet, so only the caller knows its section.
            (None, Some(first)) if first != specs[0].section(program, module.path()) && is_whole => {
                let comments = statement.iter().map(|it| list::comment_of(module, it));
                let entries: Vec<_> =
                    specs.iter().zip(comments).map(|(spec, it)| Entry::new(spec.entry(), it)).collect();
                let page = Page { margin: "", indent: layout::indent_unit(module), width };
                self.sort_in(
                    module,
                    statement,
                    (&specs[0], first),
                    list::statement(&specs[0].head(), &entries, page),
                );
            }
            _ => {
                for (import, spec) in statement.iter().zip(specs).filter(|it| Spec::of(module, it.0) != *it.1)
                {
                    match section(spec) {
                        Some(new) if new != spec.section(program, module.path()) => {
                            let text = format!("{spec}{}", list::comment_of(module, import));
                            self.sort_in(module, std::slice::from_ref(import), (spec, new), text.into());
                        }
                        known => self.redirect(module, import, spec.clone(), known.is_none()),
                    }
                }
            }
        }
    }

    /// Swaps `imports` for the statement `text`, which is sorted by its first name.
    fn sort_in(
        &mut self,
        module: &'p Module,
        imports: &'p [Import],
        (first, section): (&Spec, Section),
        text: Snippet,
    ) {
        imports.iter().for_each(|import| self.remove(module, import));
        self.file(module).sorted_in.push((Kind::Import(first.clone(), section), text));
    }

    fn may_move(&self, module: &'p Module, import: &Import) -> bool {
        let loaded = paths::loaded_file(self.program, module, import);
        self.placement_like(module, import, false) == Placement::Top
            && layout::has_own_lines(&module.source, import.statement)
            && loaded.is_none_or(|it| load_effects::outward(self.program, it).is_empty())
    }
}

/// Whether the import block, with `specs` for the file's imports, is in one of isort's two orders.
fn is_sorted(module: &Module, specs: &[Spec], (program, path): Destination<'_>) -> bool {
    let end = header::block(module).end();
    let imports = module.scopes.imports.iter().zip(specs).take_while(|it| it.0.statement.end() <= end);
    let imports: Vec<_> = imports.collect();
    let statements = || imports.chunk_by(|a, b| a.0.statement == b.0.statement);
    let firsts: Vec<(Section, &Spec)> =
        statements().map(|it| (it[0].1.section(program, path), it[0].1)).collect();
    let is_sorted_list = |list: &[(&Import, &Spec)]| {
        list.is_sorted_by_key(|it| member_rank(&it.1.entry()))
            && list.iter().all(|it| it.1.module == list[0].1.module)
    };
    statements().all(is_sorted_list)
        && (firsts.is_sorted_by_key(|(section, spec)| (*section, spec.member.is_some(), spec.rank()))
            || firsts.is_sorted_by_key(|(section, spec)| (*section, spec.rank())))
}
