//! What code reads while its module loads.

use oxc_ast::AstKind;
use oxc_semantic::NodeId;
use rustc_hash::FxHashSet;

use crate::analysis::interrupt;
use crate::text::{TextRange, word_ranges};
use crate::typescript::frameworks::names::plain_model_of_call;
use crate::typescript::scopes::{Occurrence, Role};
use crate::typescript::syntax::{Node, Spanned, names};
use crate::typescript::{Module, Program, Space, Symbol};

/// A name that may be evaluated while a statement at the top runs.
#[derive(Clone, Copy)]
pub(crate) struct LoadRead<'p> {
    pub(crate) module: &'p Module,
    pub(crate) name: &'p Occurrence,
    /// The top-level definition of the project that it means.
    pub(crate) symbol: Option<Symbol<'p>>,
}

/// Some code that is reached. Unless it `is_called`, only what it does on loading counts.
#[derive(Clone, Copy)]
struct Stretch<'p> {
    module: &'p Module,
    range: TextRange,
    is_called: bool,
}

impl Program {
    /// The names that running `statement` may evaluate, in it and in whatever it may call.
    pub(crate) fn load_reads<'p>(&'p self, module: &'p Module, statement: TextRange) -> Vec<LoadRead<'p>> {
        let (mut found, mut entered, mut idle) = (Vec::new(), FxHashSet::default(), Vec::new());
        let (mut reached, mut done) = (vec![Stretch { module, range: statement, is_called: false }], 0);
        while let Some(&stretch) = reached.get(done) {
            done += 1;
            interrupt::check();
            for read in self.reads_in(stretch) {
                found.push(read);
                let is_run = stretch.is_called || is_in_call(read.module, read.name.node);
                let Some(symbol) = read.symbol.filter(|&it| is_run && entered.insert(it)) else { continue };
                for declaration in symbol.declarations(Space::VALUE) {
                    let methods = named_methods(Node::new(symbol.module, declaration.node));
                    reached.extend(between(symbol.module, declaration.range, &methods));
                    idle.extend(methods);
                }
            }
            if done == reached.len() {
                let called: Vec<_> =
                    idle.extract_if(.., |it| reached.iter().any(|code| code.may_call(*it))).collect();
                reached.extend(called.into_iter().map(|it| Stretch::called(it.module, it.range())));
            }
        }
        found
    }

    /// Whether the name is all that a callback returns, which a library calls only later: `forwardRef(() => Orders)`.
    fn is_deferred<'p>(&'p self, name: Node<'p>) -> bool {
        let call = name.is_arrow_body().then(|| name.parent().passed()).flatten();
        call.and_then(|(call, _)| plain_model_of_call(self, call)).is_some_and(|model| model.defers)
    }

    fn reads_in<'p>(&'p self, stretch: Stretch<'p>) -> impl Iterator<Item = LoadRead<'p>> {
        let module = stretch.module;
        let has_metadata = self.emits_metadata(module);
        let is_evaluated = move |name: &&Occurrence| {
            let is_run = || {
                !matches!(module.parent(name.node), AstKind::ExportSpecifier(_))
                    && stretch.runs(name.node)
                    && !self.is_deferred(Node::new(module, name.node))
            };
            name.symbol.is_none_or(|it| module.symbol(it).is_top_level())
                && (matches!(name.role, Role::Read | Role::Write) && is_run()
                    || has_metadata && self.is_metadata(module, name))
        };
        module.scopes.occurrences_in(stretch.range).iter().filter(is_evaluated).map(move |name| {
            let mut symbols = self.meanings_along(module, name).into_iter().filter_map(|it| it.symbol());
            let symbol = symbols.find(|it| it.is_top_level() && it.module.path().is_in_project());
            let symbol = symbol.filter(|it| it.declarations(Space::VALUE).any(|it| !it.flags.is_ambient()));
            LoadRead { module, name, symbol }
        })
    }
}

impl<'p> Stretch<'p> {
    fn called(module: &'p Module, range: TextRange) -> Self {
        Self { module, range, is_called: true }
    }

    fn runs(self, node: NodeId) -> bool {
        self.is_called || may_run_on_load(self.module, node)
    }

    /// Whether it spells the method's name, or calls a member whose name is computed.
    fn may_call(self, method: Node<'p>) -> bool {
        let Some((name, _)) = method.member_name() else { return true };
        let (module, text) = (self.module, self.module.text(self.range));
        let mut hits = word_ranges(text, name.trim_start_matches('#')).map(|it| it + self.range.start());
        let calls_by_key = |it: Node<'p>| {
            self.range.contains_range(it.range())
                && it.access().is_some_and(|it| it.name.is_none())
                && it.called().is_some()
        };
        text.contains('[') && Node::around(module, self.range).descendants().any(calls_by_key)
            || hits.any(|hit| {
                let word = Node::around(module, hit);
                !module.is_in_comment(hit.start())
                    && word.parent().kind().as_method_definition().is_none()
                    && self.runs(word.id)
            })
    }
}

/// The methods of a class that run only if some code names them. A base class may call any.
fn named_methods(declaration: Node<'_>) -> Vec<Node<'_>> {
    let Some(class) =
        declaration.kind().as_class().filter(|it| it.heritage.is_none() && it.decorators.is_empty())
    else {
        return Vec::new();
    };
    let is_plain = |it: &Node<'_>| {
        it.kind().as_method_definition().is_some_and(|it| it.kind.is_method() && it.decorators.is_empty())
            && it.member_name().is_some_and(|it| !names::HOOKS.contains(&&*it.0))
    };
    class.body.body.iter().map(|it| declaration.to(it.node_id())).filter(is_plain).collect()
}

/// The parts of `range` that `methods` leave.
fn between<'p>(
    module: &'p Module,
    range: TextRange,
    methods: &[Node<'p>],
) -> impl Iterator<Item = Stretch<'p>> {
    let starts = std::iter::once(range.start()).chain(methods.iter().map(|it| it.end()));
    let ends = methods.iter().map(|it| it.start()).chain([range.end()]);
    starts.zip(ends).map(move |(start, end)| Stretch::called(module, TextRange::new(start, end)))
}

/// A function that is passed to a call, or called at once, may run.
fn may_run_on_load(module: &Module, node: NodeId) -> bool {
    let mut functions = module.ancestors(node).filter(|it| it.is_function_like());
    let is_passed = |it: AstKind<'_>| {
        matches!(
            module.parent(module.with_wrappers(it.node_id()).node_id()),
            AstKind::CallExpression(_) | AstKind::NewExpression(_)
        )
    };
    module.runs_on_load(node)
        || functions.clone().last().is_some_and(|it| module.runs_on_load(it.node_id()))
            && functions.all(is_passed)
}

fn is_in_call(module: &Module, node: NodeId) -> bool {
    module.ancestors(node).any(|it| {
        matches!(
            it,
            AstKind::CallExpression(_)
                | AstKind::NewExpression(_)
                | AstKind::TaggedTemplateExpression(_)
                | AstKind::Decorator(_)
        )
    })
}
