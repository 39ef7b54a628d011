//! Builds the flow graph of a function, lambda, generator expression, class body or module.
//!
//! ```text
//! let flow = flow::of(types, module, occurrence.scope);
//! let Reaching { writes, may_be_unbound } = flow.region(occurrence.range).reaching(occurrence.symbol);
//! ```
//!
//! Comprehensions are part of the body that holds them. Of a closure, the graph has the uses of outer
//! variables, at the point where it is made. Anything but a literal or a store to a name may raise.

pub(crate) mod exits;
mod expressions;
mod known;
mod managers;
mod statements;

pub(crate) use known::{
    inspects_stack, may_be_own_method, queried_variables, reads_frame_locals, reads_variables_by_name,
};
pub(crate) use managers::may_be_own_handler;
use ruff_python_ast::{self as ast, AnyNodeRef};

use super::modules::Variable;
use super::scopes::{ScopeId, ScopeKind, Scopes, SymbolId};
use super::types::Types;
use super::{Module, Program};
use crate::analysis::flow::{Event, Exit, Graph, Jump, NodeId};
use crate::text::{Ranged, TextRange};

pub(crate) type Flow = Graph<SymbolId>;

/// The graph that holds the code of `scope`: that of its [`frame`].
pub(crate) fn of<'p>(types: &Types<'p>, module: &'p Module, scope: ScopeId) -> Flow {
    let scope = frame(&module.scopes, scope);
    let mut builder = Builder {
        program: types.program,
        types,
        module,
        scope,
        graph: Graph::new(),
        open: vec![NodeId::START],
        handler: NodeId::END,
        enclosures: Vec::new(),
        consumed: Vec::new(),
    };
    match node_of(module, scope) {
        AnyNodeRef::StmtFunctionDef(function) => {
            builder.parameters(&function.parameters);
            builder.block(&function.body);
        }
        AnyNodeRef::ExprLambda(lambda) => {
            lambda.parameters.iter().for_each(|parameters| builder.parameters(parameters));
            builder.expression(&lambda.body);
        }
        AnyNodeRef::ExprGenerator(it) => builder.clauses(it.range, &it.generators, &[&it.elt]),
        AnyNodeRef::StmtClassDef(class) => builder.block(&class.body),
        _ => builder.block(module.tree().body()),
    }
    builder.go_to(NodeId::END);
    builder.graph
}

/// The innermost scope at or around `scope` whose code does not simply run in line with its parent's.
pub(crate) fn frame(scopes: &Scopes, scope: ScopeId) -> ScopeId {
    let is_inline = |kind| matches!(kind, ScopeKind::Comprehension | ScopeKind::TypeParameters);
    scopes.ancestors(scope).find(|&it| !is_inline(scopes.scope(it).kind)).unwrap_or(ScopeId::MODULE)
}

/// Whether a global that its module binds may still lack a value when the module has loaded.
pub(crate) fn may_stay_unbound(program: &Program, variable: Variable<'_>) -> bool {
    let module = variable.module;
    variable.bindings().all(|it| it.conditional)
        && variable.bindings().any(|it| !it.for_types_only && it.scope == ScopeId::MODULE)
        && of(&Types::new(program), module, ScopeId::MODULE)
            .region(module.tree().root().range())
            .reaching_exit(variable.id, Exit::End)
            .may_be_unbound
}

/// The node that opens `scope`.
pub(crate) fn node_of(module: &Module, scope: ScopeId) -> AnyNodeRef<'_> {
    let (tree, range) = (module.tree(), module.scopes.scope(scope).range);
    let opener = (scope != ScopeId::MODULE).then(|| tree.path_to(range).pop()).flatten();
    opener.unwrap_or(tree.root())
}

struct Builder<'t, 'a> {
    program: &'a Program,
    types: &'t Types<'a>,
    module: &'a Module,
    scope: ScopeId,
    graph: Flow,
    /// The nodes that lead to whatever comes next. Empty in dead code.
    open: Vec<NodeId>,
    /// Where an exception goes.
    handler: NodeId,
    /// What a jump would leave, from the outside in.
    enclosures: Vec<Enclosure>,
    /// The lambdas and generator expressions that are done with when the call that takes them returns.
    consumed: Vec<TextRange>,
}

/// A loop, or code that has a clean-up, with the jumps that have come to its edge.
struct Enclosure {
    is_loop: bool,
    jumps: Vec<(Jump, NodeId)>,
}

impl Builder<'_, '_> {
    /// Adds a node after the open ones.
    fn emit(&mut self, at: impl Ranged, event: Event<SymbolId>) -> NodeId {
        let node = self.graph.add(at.range(), event);
        self.go_to(node);
        self.open.push(node);
        if matches!(event, Event::Read(_) | Event::Operation | Event::Call) {
            self.graph.connect_error(node, self.handler);
        }
        node
    }

    fn emit_name(&mut self, name: impl Ranged, event: fn(SymbolId) -> Event<SymbolId>) {
        if let Some(occurrence) = self.module.scopes.occurrence_at(name.start()) {
            self.emit(occurrence.range, event(occurrence.symbol));
        }
    }

    fn go_to(&mut self, target: NodeId) {
        for node in std::mem::take(&mut self.open) {
            self.graph.connect(node, target);
        }
    }

    /// Builds code that may be skipped.
    fn optionally(&mut self, build: impl FnOnce(&mut Self)) {
        let skipping = self.open.clone();
        build(self);
        self.open.extend(skipping);
    }

    fn parameters(&mut self, parameters: &ast::Parameters) {
        parameters.iter().for_each(|parameter| self.emit_name(parameter.name(), Event::Write));
    }
}
