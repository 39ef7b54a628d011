//! Finds the statements in which a value that has the member can appear, though they may never spell its name.
//!
//! A top-level definition carries the member if it declares it, or if its type may depend on one that does. Only
//! statements that name a carrier are looked at.

use oxc_ast::AstKind;
use rustc_hash::FxHashSet;

use super::graph::Graph;
use crate::analysis::{Gap, Limit};
use crate::report::Refusal;
use crate::text::{FilePath, TextRange, TextSize};
use crate::typescript::scopes::{Imported, Occurrence, Role, ScopeKind, TOP};
use crate::typescript::syntax::Node;
use crate::typescript::types::prototypes;
use crate::typescript::{Module, Program, Spanned, Symbol};

/// Flows are followed through this many bytes of code at most.
const MOST_BYTES: Limit = Limit::new(3_000_000);
/// Following them is far slower than finding them. Past this many bytes, it is first asked whether they can all be followed.
const BYTES_ON_TRUST: usize = 40_000;

/// So many are analysed in parallel, before it is asked whether more are needed.
const FILES_AT_ONCE: usize = 16;

#[derive(Clone)]
struct Carriers<'p> {
    program: &'p Program,
    /// The statements whose names have been passed on.
    carrying: FxHashSet<Node<'p>>,
    exported: FxHashSet<&'p str>,
    /// Names that are yet to be searched for: in one file, or in all.
    waiting: Vec<(Option<&'p Module>, &'p str)>,
    /// The files whose default export carries, and whose importers are yet to be found.
    defaults: Vec<FilePath>,
}

impl<'p> Graph<'_, 'p> {
    /// Whether only a value without a type can bring the member to `node`, or one from there to the member.
    pub(super) fn is_apart(&self, node: Node<'p>) -> bool {
        let statement = statement_at(node.module, node.start());
        self.backlog.is_cleared()
            && self.carrying.as_ref().zip(statement).is_some_and(|(all, own)| !all.contains(&own))
    }

    /// Scans all code that can tie something to `start`. If there is too much of it, that is a gap.
    pub(super) fn follow_flows(&mut self, start: Node<'p>) -> Result<(), Refusal> {
        let program = self.types.program;
        let mut carriers = Carriers {
            program,
            carrying: FxHashSet::default(),
            exported: FxHashSet::default(),
            waiting: Vec::new(),
            defaults: Vec::new(),
        };
        let (mut scanned, mut bytes, mut budget) = (FxHashSet::default(), 0, None);
        let mut statements: Vec<_> = self
            .spellings
            .iter()
            .filter(|it| it.role != super::Role::Use)
            .filter_map(|it| statement_at(it.node.module, it.range.start()))
            .collect();
        statements.sort_by_key(|it| it.module != start.module);
        loop {
            for statement in statements.into_iter().filter(|&it| scanned.insert(it)) {
                program.snapshot.check_cancelled()?;
                bytes += statement.range().len().to_usize();
                if bytes > budget.unwrap_or(MOST_BYTES.get()) {
                    let reason = "too much code handles objects that have it to follow them all; some may print, serialise or look up its name";
                    let name = start.member_name().map_or(start.range(), |it| it.1);
                    program.gaps.note(Gap::new(start.module.place(name), reason));
                    self.backlog.abandon();
                    return Ok(());
                }
                self.scan(statement);
            }
            self.catch_up(start);
            let relatives = self.relatives(start);
            let declared = relatives
                .into_iter()
                .filter(|it| it.is_in_project() && it.receiver().is_none_or(|_| it.is_target()));
            declared.for_each(|it| carriers.pass_on(it.module, it.start()));
            if carriers.waiting.is_empty() && carriers.defaults.is_empty() {
                self.carrying = Some(scanned);
                return Ok(());
            }
            statements = carriers.search(|_| false)?;
            if budget.is_none() && bytes + size_of_all(&statements) > BYTES_ON_TRUST {
                let known = scanned.iter().chain(&statements).copied().collect();
                let is_hopeless = carriers.clone().exceeds_limit(known)?;
                budget = Some(MOST_BYTES.get().min(if is_hopeless { BYTES_ON_TRUST } else { usize::MAX }));
            }
        }
    }
}

impl<'p> Carriers<'p> {
    /// Makes a carrier of the statement that holds `at`, unless a written return type hides what is there.
    fn pass_on(&mut self, module: &'p Module, at: TextSize) {
        let Some(statement) = statement_at(module, at).filter(|it| !self.carrying.contains(it)) else {
            return;
        };
        let scopes = &module.scopes;
        let is_hidden = scopes
            .outward(scopes.scope_at(at))
            .map(|it| scopes.scope(it))
            .filter(|it| it.kind == ScopeKind::Function)
            .any(|it| {
                Node::new(module, it.node)
                    .header()
                    .and_then(|it| it.result)
                    .is_some_and(|result| result.end() <= at)
            });
        if is_hidden {
            return;
        }
        self.carrying.insert(statement);
        if let Some(owner) = extended_by(statement) {
            self.pass_on(module, owner.place().range.start());
        }
        let declared =
            scopes.occurrences_in(statement.range()).iter().filter(|it| it.role == Role::Declaration);
        for symbol in declared.filter_map(|it| Some(module.symbol(it.symbol?))) {
            let is_global =
                matches!(scopes.scope(symbol.scope()).kind, ScopeKind::Global | ScopeKind::AmbientModule(_))
                    || symbol.is_top_level() && self.program.is_global(symbol);
            if is_global {
                self.export(symbol.name());
            } else if symbol.is_top_level() {
                self.waiting.push((Some(module), symbol.name()));
            }
        }
        for export in scopes
            .links
            .exports
            .iter()
            .filter(|it| it.scope == TOP && statement.range().contains_range(it.range))
        {
            match &*export.name {
                "default" | crate::typescript::scopes::WHOLE_MODULE => {
                    self.defaults.push(module.path().clone())
                }
                name => self.export(name),
            }
        }
    }

    /// Whether the `known` statements, and those that the waiting names lead to, are too much code.
    fn exceeds_limit(mut self, mut known: FxHashSet<Node<'p>>) -> Result<bool, Refusal> {
        let mut bytes = size_of_all(&known);
        while bytes <= MOST_BYTES.get() && !(self.waiting.is_empty() && self.defaults.is_empty()) {
            self.search(|found| {
                bytes += size_of_all(found.iter().filter(|&&statement| known.insert(statement)));
                bytes > MOST_BYTES.get()
            })?;
        }
        Ok(bytes > MOST_BYTES.get())
    }

    fn export(&mut self, name: &'p str) {
        if self.exported.insert(name) {
            self.waiting.push((None, name));
        }
    }

    /// The statements that use a name that is waiting. It stops once `has_enough`, which is shown those of each file.
    fn search(&mut self, mut has_enough: impl FnMut(&[Node<'p>]) -> bool) -> Result<Vec<Node<'p>>, Refusal> {
        for path in std::mem::take(&mut self.defaults) {
            for importer in self.program.requesters(&[path])? {
                self.pass_on(importer.module, importer.request.range.start());
            }
        }
        let waiting = std::mem::take(&mut self.waiting);
        let everywhere: Vec<_> = waiting.iter().filter(|it| it.0.is_none()).map(|it| it.1).collect();
        let mut paths =
            if everywhere.is_empty() { Vec::new() } else { self.program.files_mentioning(&everywhere) };
        paths.extend(waiting.iter().filter_map(|it| Some(it.0?.path().clone())));
        paths.sort();
        paths.dedup();
        let program = self.program;
        let modules = paths.chunks(FILES_AT_ONCE).flat_map(|chunk| match program.modules(chunk) {
            Ok(modules) => modules.into_iter().map(Ok).collect(),
            Err(refusal) => vec![Err(refusal)],
        });
        let (everywhere, mut found): (FxHashSet<_>, _) = (everywhere.into_iter().collect(), Vec::new());
        for module in modules {
            let (module, first) = (module?, found.len());
            let (scopes, links) = (&module.scopes, &module.scopes.links);
            let aliases = links
                .imports
                .iter()
                .filter(|it| matches!(&it.imported, Imported::Name(name, _) if everywhere.contains(&**name)));
            let own = waiting.iter().filter(|it| it.0 == Some(module)).map(|it| it.1);
            let local: FxHashSet<_> = aliases.map(|it| module.text(it.local)).chain(own).collect();
            let may_be_one =
                |name: &str| local.contains(name) || !links.is_ecmascript && everywhere.contains(name);
            let is_sought = |member: &TextRange| everywhere.contains(module.text(*member));
            let names_one = |it: &&Occurrence| match it.symbol.map(|it| module.symbol(it)) {
                _ if it.role == Role::Declaration => false,
                // Most names are none of these, which their text tells soonest.
                Some(_)
                    if !may_be_one(module.text(it.range))
                        && !scopes.members_after(it).iter().any(is_sought) =>
                {
                    false
                }
                None => everywhere.contains(module.text(it.range)),
                Some(symbol) => {
                    (symbol.is_top_level() || symbol.import().is_some()) && local.contains(symbol.name())
                        || symbol.import().is_some() && scopes.members_after(it).iter().any(is_sought)
                        || symbol.is_top_level()
                            && symbol.import().is_none()
                            && !links.is_ecmascript
                            && everywhere.contains(symbol.name())
                }
            };
            let renamed = links.exports.iter().filter(|it| matches!(&it.target, crate::typescript::scopes::Exported::From(_, name, _) if everywhere.contains(&**name)));
            renamed.for_each(|it| self.export(&it.name));
            // `import("./rows").Row` and `require("./rows").make` name one without a variable.
            let in_place = links.requests.iter().filter(|it| {
                let node = Node::new(module, it.node);
                matches!(node.kind(), AstKind::TSImportType(_) | AstKind::ImportExpression(_))
                    || node.wrapped().accessed().is_some()
            });
            let named = scopes.occurrences.iter().filter(names_one).map(|it| it.range.start());
            let has_word = |at: &TextSize| {
                let mut code = statement_at(module, *at).into_iter().flat_map(Node::descendants);
                code.any(|it| {
                    it.kind().as_identifier_name().is_some_and(|it| everywhere.contains(it.name.as_str()))
                })
            };
            for at in named.chain(in_place.map(|it| it.range.start()).filter(has_word)) {
                found.extend(statement_at(module, at).filter(|statement| found.last() != Some(statement)));
                self.pass_on(module, at);
            }
            if has_enough(&found[first..]) {
                break;
            }
        }
        Ok(found)
    }
}

fn size_of_all<'a, 'p: 'a>(statements: impl IntoIterator<Item = &'a Node<'p>>) -> usize {
    statements.into_iter().map(|statement| statement.range().len().to_usize()).sum()
}

fn statement_at(module: &Module, at: TextSize) -> Option<Node<'_>> {
    let body = &module.ast().body;
    let written =
        || body.get(body.partition_point(|it| it.end() <= at)).map(|it| Node::new(module, it.node_id()));
    module.jsdoc_statement_at(at).or_else(written)
}

/// The function or the class that a statement gives a member: as its own, or on its prototype.
fn extended_by(statement: Node<'_>) -> Option<Symbol<'_>> {
    let code = statement.of(&statement.kind().as_expression_statement()?.expression).unwrapped();
    let own =
        code.kind().as_assignment_expression().and_then(|it| code.to(it.left.node_id()).receiver()?.symbol());
    let function =
        own.filter(|it| it.only_value().or(it.definition()).is_some_and(|it| it.unwrapped().is_function()));
    function.or_else(|| code.own_code().find_map(prototypes::extended_by))
}
