//! Turns the additions and removals of one file into edits.

use ruff_python_ast::Stmt;

use super::importer::{Addition, FileEdits};
use super::list::{self, Entry, Page};
use super::rows::{FileRows, Kind, Row};
use super::spec::Section;
use super::{Address, Placement, Spec, header};
use crate::python::scopes::Import;
use crate::python::syntax::layout;
use crate::python::{Module, Program};
use crate::text::{AppliedFile, Change, Ranged, Snippet, TextRange};

/// `draft` holds the edits that the atom has made to the file.
pub(super) fn write<'p>(
    program: &'p Program,
    edits: FileEdits<'p>,
    draft: Option<&AppliedFile>,
    change: &mut Change,
) {
    let module = edits.module;
    let statements: Vec<Vec<_>> = module
        .scopes
        .imports
        .chunk_by(|a, b| a.statement == b.statement)
        .map(|it| it.iter().collect())
        .collect();
    let kind = |import: &Import| kind_of(program, module, Spec::of(module, import));
    let alone =
        statements.iter().map(|it| it[0]).filter(|it| layout::has_own_lines(&module.source, it.statement));
    let file = FileRows::new(module, &alone.map(|it| (it.statement, kind(it))).collect::<Vec<_>>(), draft);
    let mut writer = Writer { program, module, edits, file, change, inline: Vec::new() };

    for &hole in &writer.edits.holes {
        let index = writer.file.index_of(hole);
        writer.file.close_gap(index, 0);
    }
    let guard = writer.types_guard();
    let spent = writer.spent_types_block();
    writer.edits.additions.sort_by_key(|it| {
        (it.spec.section(program, module.path()), it.spec.member.is_some(), it.spec.rank())
    });
    let emptied: Vec<_> =
        statements.iter().filter(|it| !writer.revise(it)).map(|it| it[0].statement).collect();
    writer.add_statements(&guard);
    writer.remove_statements(&emptied, spent);
    for (at, gaps) in std::mem::take(&mut writer.edits.set_apart) {
        writer.file.set_apart(at, gaps);
    }
    writer.file.write(writer.change);
}

struct Writer<'p, 'c> {
    program: &'p Program,
    module: &'p Module,
    edits: FileEdits<'p>,
    file: FileRows<'p>,
    change: &'c mut Change,
    /// New statements for the neighbours that share their line with other code.
    inline: Vec<(Placement, String)>,
}

impl<'p> Writer<'p, '_> {
    /// How the file spells `TYPE_CHECKING`, if it needs a new block for it.
    fn types_guard(&mut self) -> String {
        let module = self.module;
        let is_needed = self.edits.additions.iter().any(|it| it.placement == Placement::TypesOnly);
        let flag = Spec::member(Address::parse("typing"), "TYPE_CHECKING");
        let lasting = module
            .scopes
            .imports
            .iter()
            .filter(|it| header::placement_of(module, it) == Placement::Top && !self.edits.removes(it));
        let added =
            self.edits.additions.iter().filter(|it| it.placement == Placement::Top).map(|it| it.spec.clone());
        let typing: Vec<_> = lasting
            .map(|it| Spec::of(module, it))
            .chain(added)
            .filter(|it| it.module == flag.module)
            .collect();
        if let Some(spec) = typing.iter().find(|it| it.member == flag.member) {
            return spec.spelling().to_owned();
        }
        if let Some(spec) = typing.iter().find(|it| it.member.is_none()) {
            return format!("{}.TYPE_CHECKING", spec.spelling());
        }
        if is_needed && header::types_block(module).is_none() {
            self.edits.add(Addition {
                spec: flag,
                placement: Placement::Top,
                comment: String::new(),
                on_demand: false,
            });
        }
        "TYPE_CHECKING".to_owned()
    }

    /// The `if TYPE_CHECKING:` that loses all its imports. The import of the flag goes with it.
    fn spent_types_block(&mut self) -> Option<TextRange> {
        let module = self.module;
        let block = header::types_block(module)
            .filter(|it| it.elif_else_clauses.is_empty() && it.body.iter().all(header::is_import))?;
        let mut inside = module.scopes.imports.iter().filter(|it| block.range.contains_range(it.statement));
        let refills = |it: &Addition| match it.placement {
            Placement::Beside(statement) | Placement::Before(statement) => {
                block.range.contains_range(statement)
            }
            placement => placement == Placement::TypesOnly,
        };
        if !inside.all(|it| self.edits.removes(it)) || self.edits.additions.iter().any(refills) {
            return None;
        }
        let flag = module.scopes.occurrence_at(block.test.start())?.symbol;
        if module.scopes.occurrences_of(flag).count() == 2 && block.test.is_name_expr() {
            self.edits
                .removals
                .extend(module.scopes.bindings(flag).filter_map(|it| module.scopes.import_of(it)));
        }
        Some(block.range)
    }

    /// Edits the names of one statement. False if none is left.
    fn revise(&mut self, imports: &[&Import]) -> bool {
        let additions = std::mem::take(&mut self.edits.additions);
        let (merged, others): (Vec<_>, Vec<_>) =
            additions.into_iter().partition(|it| self.merges(it, imports[0]));
        self.edits.additions = others;
        let stays = |import: &Import| !self.edits.removes(import);
        if merged.is_empty() && (imports.iter().all(|it| stays(it)) || !imports.iter().any(|it| stays(it))) {
            return stays(imports[0]);
        }
        let added = merged.iter().map(|it| Entry::new(it.spec.entry(), &it.comment)).collect();
        let page = self.page(self.module.source.indentation(imports[0].statement.start()));
        if let Some((range, text)) = list::rewrite(self.module, imports, stays, added, page) {
            self.change.replace(&self.module.source, range, text);
        }
        true
    }

    fn merges(&self, addition: &Addition, import: &Import) -> bool {
        let (module, spec) = (self.module, &addition.spec);
        let is_list = import.member.is_some()
            && !import.is_star()
            && spec.member.as_deref().is_some_and(|it| it != "*");
        if !is_list
            || !self.may_share_line(spec)
            || !self.may_share_line(&Spec::of(module, import))
            || Address::of(import) != spec.module
            || self.edits.has_one_name_per_line
        {
            return false;
        }
        match addition.placement {
            Placement::Top => {
                let bounds = header::bounds(module, spec, spec.section(self.program, module.path()));
                module.scopes.statements.contains(&import.statement)
                    && bounds.contains_range(import.statement)
            }
            Placement::TypesOnly => header::placement_of(module, import) == Placement::TypesOnly,
            Placement::Before(statement) => statement == import.statement,
            // A list is sorted, and these have to run after what is in it.
            Placement::Beside(_) | Placement::End => false,
        }
    }

    /// isort gives an aliased name a statement of its own, unless the file is seen not to.
    fn may_share_line(&self, spec: &Spec) -> bool {
        let mut statements = self.edits.model.scopes.imports.chunk_by(|a, b| a.statement == b.statement);
        spec.alias.is_none() || statements.any(|it| it.len() > 1 && it.iter().any(|it| it.alias.is_some()))
    }

    fn add_statements(&mut self, guard: &str) {
        let mut groups: Vec<Vec<Addition>> = Vec::new();
        let one_each = self.edits.has_one_name_per_line;
        for addition in std::mem::take(&mut self.edits.additions) {
            let is_listed = |it: &Addition| {
                it.spec.member.as_deref().is_some_and(|name| name != "*")
                    && !one_each
                    && self.may_share_line(&it.spec)
            };
            let joins = |it: &Addition| {
                (it.placement, &it.spec.module) == (addition.placement, &addition.spec.module)
                    && is_listed(it)
                    && is_listed(&addition)
            };
            match groups.iter_mut().find(|group| joins(&group[0])) {
                Some(group) => group.push(addition),
                None => groups.push(vec![addition]),
            }
        }
        let is_for_types = |group: &Vec<Addition>| group[0].placement == Placement::TypesOnly;
        let (types, others): (Vec<_>, Vec<_>) = groups.into_iter().partition(is_for_types);
        others.iter().for_each(|group| self.add_statement(group));
        for (kind, line) in std::mem::take(&mut self.edits.sorted_in) {
            let rows = self.rows_within(header::block(self.module));
            header::insert_sorted(&mut self.file, rows, false, kind, line);
        }
        self.add_for_types(&types, guard);
    }

    fn add_statement(&mut self, group: &[Addition]) {
        let (module, Addition { spec, placement, .. }) = (self.module, &group[0]);
        let kind = kind_of(self.program, module, spec.clone());
        if *placement == Placement::End {
            let (index, line) = (self.file.rows.len(), self.line(group, ""));
            self.file.insert(index, kind, line);
            self.file.part(index, 2);
            return;
        }
        let (Placement::Beside(neighbor) | Placement::Before(neighbor)) = *placement else {
            let bounds = header::bounds(module, spec, spec.section(self.program, module.path()));
            let (rows, line) = (self.rows_within(bounds), self.line(group, ""));
            return header::insert_sorted(&mut self.file, rows, false, kind, line);
        };
        let is_beside = matches!(placement, Placement::Beside(_));
        let has_room = if is_beside {
            layout::has_own_lines(&module.source, neighbor)
        } else {
            module.source.opens_line(neighbor.start())
        };
        if !has_room {
            return self.inline.extend(group.iter().map(|it| (*placement, it.spec.to_string())));
        }
        let line = self.line(group, module.source.indentation(neighbor.start()));
        let row = self.file.row_of(neighbor).unwrap_or_else(|| self.file.index_of(neighbor.start()));
        let is_added = |index: &usize| {
            self.file.rows.get(*index).is_some_and(|it| it.is_new() && it.kind != Kind::Blank)
        };
        if is_beside {
            let index = (row + 1..).find(|it| !is_added(it)).unwrap_or(row).min(self.file.rows.len());
            self.file.insert(index, kind, line);
        } else {
            let index = self.file.above_comments(row);
            let is_parted =
                index >= 2 && self.file.rows[index - 1].kind == Kind::Blank && is_added(&(index - 2));
            let index = index - usize::from(is_parted);
            self.file.insert(index, kind, line);
            if !self.file.rows.get(row + 1).is_some_and(|it| matches!(it.kind, Kind::Import(..))) {
                self.file.part(index + 1, self.file.gap_before_code(index + 1));
            }
        }
    }

    fn add_for_types(&mut self, groups: &[Vec<Addition>], guard: &str) {
        let Some(first) = groups.first() else { return };
        let module = self.module;
        let (mut rows, margin) = match header::types_block(module) {
            Some(block) => {
                let margin = block.body.first().map_or("", |it| module.source.indentation(it.start()));
                // An `else` branch runs, and so is no place for these.
                let end = block.body.last().map_or(block.end(), Ranged::end);
                (self.file.index_of(block.start()) + 1..self.file.index_of(end), margin)
            }
            None => {
                let rows = self.rows_within(header::bounds(module, &first[0].spec, Section::Standard));
                let is_import = |index: &usize| {
                    matches!(self.file.rows[*index].kind, Kind::Import(..))
                        && !self.file.rows[*index].is_indented()
                };
                let index = rows.clone().rfind(is_import).map_or(rows.start, |it| it + 1);
                self.file.insert(index, Kind::Code, format!("if {guard}:").into());
                let index = self.file.part(index, 1) + 1;
                (index..index, layout::indent_unit(self.edits.model))
            }
        };
        for group in groups {
            let (kind, line) =
                (kind_of(self.program, module, group[0].spec.clone()), self.line(group, margin));
            let count = self.file.rows.len();
            if rows.is_empty() {
                self.file.insert(rows.start, kind, line);
            } else {
                header::insert_sorted(&mut self.file, rows.clone(), true, kind, line);
            }
            rows.end += self.file.rows.len() - count;
        }
    }

    fn remove_statements(&mut self, emptied: &[TextRange], spent: Option<TextRange>) {
        let (module, source) = (self.module, &self.module.source);
        let mut crowded = Vec::new();
        for &statement in emptied.iter().filter(|it| !spent.is_some_and(|block| block.contains_range(**it))) {
            let successors: Vec<_> = self
                .inline
                .extract_if(.., |it| it.0 == Placement::Beside(statement))
                .map(|it| it.1)
                .collect();
            if !successors.is_empty() {
                self.change.replace(source, statement, successors.join("; "));
            } else if let Some(row) =
                self.file.row_of(statement).filter(|_| layout::has_own_lines(source, statement))
            {
                if self.empties_block(statement, emptied) {
                    self.file.insert(
                        row + 1,
                        Kind::Code,
                        format!("{}pass", source.indentation(statement.start())).into(),
                    );
                }
                self.file.remove(row..row + 1);
            } else if !layout::has_own_lines(source, statement) {
                crowded.push(statement);
            }
        }
        layout::remove_statements(self.change, module, &crowded);
        for (placement, text) in self.inline.drain(..) {
            match placement {
                Placement::Beside(statement) => {
                    self.change.insert(source, statement.end(), format!("; {text}"))
                }
                Placement::Before(statement) => {
                    self.change.insert_first(source, statement.start(), format!("{text}; "))
                }
                Placement::Top | Placement::TypesOnly | Placement::End => {}
            }
        }
        if let Some((block, start)) = spent.and_then(|block| Some((block, self.file.row_of(block)?))) {
            let end = self.file.rows.iter().rposition(|row| row.at < block.end()).map_or(start, |it| it + 1);
            self.file.remove(start..end);
        }
    }

    /// Whether `statement` is the last of an indented block of which nothing stays.
    fn empties_block(&self, statement: TextRange, emptied: &[TextRange]) -> bool {
        let Some((block, index)) = self.module.tree().block_of(statement) else { return false };
        let row = self.file.row_of(statement).unwrap_or_default();
        let is_code = |row: &&Row| !matches!(row.kind, Kind::Blank | Kind::Comment);
        let is_refilled = |row: Option<&Row>| row.is_some_and(|it| it.is_new() && it.is_indented());
        !self.module.scopes.statements.contains(&statement)
            && index + 1 == block.len()
            && block.iter().all(|it: &Stmt| emptied.contains(&it.range()))
            && !is_refilled(self.file.rows[..row].iter().rfind(is_code))
            && !is_refilled(self.file.rows[row + 1..].iter().find(is_code))
    }

    /// The rows of `bounds`, short of a definition that the atom inserts there.
    fn rows_within(&self, bounds: TextRange) -> std::ops::Range<usize> {
        let start = self.file.index_of(bounds.start());
        let inserted = self.edits.set_apart.iter().filter_map(|it| self.file.drafted_at(it.0));
        let is_past =
            |index: &usize| self.file.rows[*index].at >= bounds.end() && !self.file.rows[*index].is_new();
        let end = (start..self.file.rows.len()).find(is_past).unwrap_or(self.file.rows.len());
        start..inserted.fold(end, usize::min).max(start)
    }

    fn line(&self, group: &[Addition], margin: &str) -> Snippet {
        let head = group[0].spec.head();
        let entries: Vec<_> = group.iter().map(|it| Entry::new(it.spec.entry(), &it.comment)).collect();
        Snippet::from(margin).then(list::statement(&head, &entries, self.page(margin)))
    }

    fn page<'a>(&self, margin: &'a str) -> Page<'a>
    where
        'p: 'a,
    {
        Page {
            margin,
            indent: layout::indent_unit(self.edits.model),
            width: self.program.environment().line_length,
        }
    }
}

fn kind_of(program: &Program, module: &Module, spec: Spec) -> Kind {
    let section = spec.section(program, module.path());
    Kind::Import(spec, section)
}
