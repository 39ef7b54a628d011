//! What loading a module does: which modules it loads in turn, and whether anything can be seen to happen.

use oxc_ast::AstKind;
use oxc_ast::ast::{Expression, Statement};
use oxc_semantic::NodeId;

use super::graph::LoadGraph;
use crate::analysis::interrupt;
use crate::text::TextRange;
use crate::typescript::modules::Meaning;
use crate::typescript::scopes::{Exported, Occurrence, Request, RequestKind, Role, TOP};
use crate::typescript::syntax::{Node, Spanned, nodes};
use crate::typescript::{Module, Program, Space, Symbol};

const MUTATORS: [&str; 12] =
    ["push", "pop", "shift", "unshift", "splice", "sort", "reverse", "fill", "set", "add", "delete", "clear"];

impl Program {
    /// The first statement at the top of the module that does more than define things.
    pub(crate) fn first_effect(&self, module: &Module) -> Option<TextRange> {
        let mut entered = Vec::new();
        let acts = |it: &&Statement<'_>| {
            module.has_effect(it) || self.acts_beyond(module, module, it.range(), None, &mut entered)
        };
        module.ast().body.iter().find(acts).map(Spanned::range)
    }

    /// Whether the code in `range` that belongs to `function` prints, or changes a variable that is not `home`'s,
    /// itself or by a plain call.
    fn acts_beyond<'p>(
        &'p self,
        home: &Module,
        module: &'p Module,
        range: TextRange,
        function: Option<NodeId>,
        entered: &mut Vec<Symbol<'p>>,
    ) -> bool {
        let runs = |it: &&Occurrence| match function {
            Some(_) => {
                module.ancestors(it.node).find(|it| it.is_function_like()).map(|it| it.node_id()) == function
            }
            None => module.runs_on_load(it.node),
        };
        let names = module
            .scopes
            .occurrences_in(range)
            .iter()
            .filter(|it| matches!(it.role, Role::Read | Role::Write));
        names.filter(runs).any(|name| {
            let Some(symbol) = name.symbol.map(|it| module.symbol(it)) else {
                return module.text(name.range) == "console";
            };
            let is_called = Node::new(module, name.node).called().is_some();
            if !symbol.is_top_level() || !is_called {
                return symbol.is_top_level()
                    && (module != home || symbol.import().is_some())
                    && module.changes(name);
            }
            let callee = self
                .meaning(symbol, Space::VALUE)
                .symbol()
                .filter(|it| it.module.path().is_in_project() && !entered.contains(it));
            entered.extend(callee);
            callee.is_some_and(|callee| {
                let mut functions = callee
                    .declarations(Space::VALUE)
                    .filter_map(|it| callee.module.descendants(it.node).find(|it| it.is_function_like()));
                functions
                    .any(|it| self.acts_beyond(home, callee.module, it.range(), Some(it.node_id()), entered))
            })
        })
    }

    /// The requests that load a module before the file's own code runs. The compiler drops an import that only
    /// types use.
    pub(crate) fn loading_requests<'p>(&'p self, module: &'p Module) -> Vec<&'p Request> {
        interrupt::check();
        let links = &module.scopes.links;
        let config = self.config(module);
        let keeps_all = module.is_javascript()
            || config.is_on("verbatimModuleSyntax")
            || config.text("importsNotUsedAsValues").is_some_and(|it| it != "remove");
        let mut is_needed = vec![None; links.requests.len()];
        links.imports.iter().for_each(|it| is_needed[it.request] = Some(false));
        let has_metadata = self.emits_metadata(module);
        let is_read =
            |it: &&Occurrence| it.role == Role::Read || has_metadata && self.is_metadata(module, it);
        for name in module.scopes.occurrences.iter().filter(is_read) {
            let Some(import) = name
                .symbol
                .and_then(|it| links.import_of(it))
                .filter(|it| is_needed[it.request] != Some(true))
            else {
                continue;
            };
            let is_value =
                name.space != Space::ALL || self.meaning_at(module, name, Space::VALUE) != Meaning::Missing;
            is_needed[import.request] = Some(is_value);
        }
        for export in &links.exports {
            if let Exported::From(request, name, _) = &export.target
                && is_needed[*request] != Some(true)
            {
                let exporter = || self.requested(module, &links.requests[*request]);
                is_needed[*request] = Some(
                    !export.is_type_only
                        && exporter()
                            .is_none_or(|it| self.export(it, name, Space::VALUE) != Meaning::Missing),
                );
            }
        }
        let loads = |(request, is_needed): &(&Request, Option<bool>)| match request.kind {
            RequestKind::Import | RequestKind::Reexport => {
                !request.is_type_only && (keeps_all || *is_needed != Some(false))
            }
            RequestKind::Require => module.runs_on_load(request.node),
            _ => false,
        };
        links.requests.iter().zip(is_needed).filter(loads).map(|it| it.0).collect()
    }

    /// The project's modules that [`Self::loading_requests`] load, in order.
    pub(crate) fn loaded_by<'p>(&'p self, module: &'p Module) -> Vec<&'p Module> {
        let loaded = self.loading_requests(module).into_iter().filter_map(|request| {
            let path = self.locate(module.path(), &request.specifier)?.path;
            let path = self.twin_of(&path).filter(|_| path.contains(".d.")).unwrap_or(path);
            let is_own_code = path.is_in_project() && path.is_typescript();
            is_own_code.then(|| self.module_for(&path, |_| false).ok())?
        });
        loaded.filter(|loaded| !loaded.is_declaration_file()).collect()
    }

    /// [`LoadGraph::has_effects_on_import`], for one question.
    pub(crate) fn has_effects_on_import(&self, module: &Module, request: usize) -> bool {
        LoadGraph::new(self).has_effects_on_import(module, request)
    }

    /// [`LoadGraph::acts_on_load`], for one question.
    pub(crate) fn acts_on_load(&self, module: &Module) -> bool {
        LoadGraph::new(self).acts_on_load(module)
    }
}

impl Module {
    /// Whether the node is evaluated when the module loads, and not by a later call or construction.
    pub(crate) fn runs_on_load(&self, node: NodeId) -> bool {
        let range = self.node(node).range();
        let in_decorator = self.ancestors(node).position(|it| matches!(it, AstKind::Decorator(_)));
        self.ancestors(node).enumerate().all(|(depth, outer)| match outer {
            // The decorator of a parameter runs with the class.
            AstKind::Function(_) if in_decorator.is_some_and(|it| it + 3 == depth) => true,
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => false,
            AstKind::PropertyDefinition(it) => {
                it.r#static || !it.value.as_ref().is_some_and(|it| it.range().contains_range(range))
            }
            _ => true,
        })
    }

    /// `__dirname`, `import.meta.url` and their kin, where no specifier goes with them.
    pub(crate) fn own_location_reads(&self) -> Vec<TextRange> {
        let is_harmless = |node: AstKind<'_>| match self.parent(node.node_id()) {
            AstKind::CallExpression(it) => it.callee_name() == Some("createRequire"),
            AstKind::BinaryExpression(it) => it.operator.is_equality(),
            outer => self.scopes.links.requests.iter().any(|it| it.node == outer.node_id()),
        };
        let is_read = |node: &AstKind<'_>| match node {
            AstKind::IdentifierReference(it) => {
                matches!(it.name.as_str(), "__dirname" | "__filename") && self.symbol_of(it).is_none()
            }
            AstKind::StaticMemberExpression(it) => {
                matches!(it.object, Expression::ImportMeta(_))
                    && matches!(it.property.name.as_str(), "url" | "dirname" | "filename")
            }
            _ => false,
        };
        self.nodes()
            .iter()
            .map(|it| it.kind())
            .filter(is_read)
            .filter(|it| !is_harmless(*it))
            .map(Spanned::range)
            .collect()
    }

    /// Whether the name is assigned, or what it holds is changed through it: `name.a = 1`, `name.push(1)`.
    pub(crate) fn changes(&self, name: &Occurrence) -> bool {
        name.role == Role::Write
            || self.scopes.members_after(name).last().is_some_and(|it| MUTATORS.contains(&self.text(*it)))
            || Node::new(self, name.node).whole_access().is_some_and(Node::is_target)
    }

    /// Whether the statement is there for what it does, and not for what it defines.
    pub(crate) fn has_effect(&self, statement: &Statement<'_>) -> bool {
        match statement {
            Statement::ImportDeclaration(it) => {
                // A style sheet that is imported by name styles only what is given its names.
                it.specifiers.is_none()
                    && (!it.source.value.starts_with('.') || it.source.value.ends_with("css"))
            }
            Statement::EmptyStatement(_) => false,
            Statement::ExpressionStatement(it) => !self.completes_own_definition(&it.expression),
            _ => !statement.is_declaration() && !statement.is_module_declaration(),
        }
    }

    /// `f.name = value`, `Object.defineProperty(C.prototype, ...)` or `exports.f = f`, for a thing of this file.
    fn completes_own_definition(&self, expression: &Expression<'_>) -> bool {
        let target = match expression.without_parentheses() {
            Expression::AssignmentExpression(it) => it.left.range(),
            Expression::CallExpression(it)
                if nodes::dotted_name(&it.callee).is_some_and(|it| it.starts_with("Object."))
                    && let Some(first) = it.arguments.first() =>
            {
                first.range()
            }
            _ => return false,
        };
        self.scopes.occurrences_in(target).first().is_some_and(|root| {
            match root.symbol.map(|it| self.symbol(it)) {
                Some(symbol) => symbol.scope() == TOP && symbol.import().is_none(),
                None => matches!(self.text(root.range), "module" | "exports"),
            }
        })
    }
}
