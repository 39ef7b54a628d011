//! What code reads while its module loads.

use oxc_ast::AstKind;
use oxc_semantic::NodeId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::interrupt;
use crate::text::{TextRange, all_words};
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

/// What the code that has been reached says about the methods that it may call.
#[derive(Default)]
struct Calls<'p> {
    /// How many stretches have been read.
    read: usize,
    /// Where each word stands that has not been asked for.
    words: FxHashMap<&'p str, Vec<(Stretch<'p>, TextRange)>>,
    called: FxHashSet<&'p str>,
    /// Whether a member is called whose name is computed.
    is_any: bool,
}

impl Program {
    /// The names that running `statement` may evaluate, in it and in whatever it may call.
    pub(crate) fn load_reads<'p>(&'p self, module: &'p Module, statement: TextRange) -> Vec<LoadRead<'p>> {
        let (mut found, mut entered, mut idle) = (Vec::new(), FxHashSet::default(), Vec::new());
        let (mut reached, mut done) = (vec![Stretch { module, range: statement, is_called: false }], 0);
        let mut calls = Calls::default();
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
            if done == reached.len() && !idle.is_empty() {
                calls.read_on(&reached);
                let called = idle.extract_if(.., |method| calls.may_reach(*method));
                reached.extend(called.map(|it| Stretch::called(it.module, it.range())));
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
}

impl<'p> Calls<'p> {
    fn read_on(&mut self, reached: &[Stretch<'p>]) {
        for &stretch in &reached[std::mem::replace(&mut self.read, reached.len())..] {
            let (Stretch { module, range, .. }, text) = (stretch, stretch.module.text(stretch.range));
            let calls_by_key = |node: Node<'p>| {
                range.contains_range(node.range())
                    && node.access().is_some_and(|access| access.name.is_none())
                    && node.called().is_some()
            };
            self.is_any = self.is_any
                || text.contains('[') && Node::around(module, range).descendants().any(calls_by_key);
            for word in all_words(text).take_while(|_| !self.is_any) {
                self.words.entry(&text[word]).or_default().push((stretch, word + range.start()));
            }
        }
    }

    fn may_reach(&mut self, method: Node<'p>) -> bool {
        let spelled = method.member_name().map(|(_, range)| method.module.text(range));
        let name = spelled.and_then(|name| Some(&name[all_words(name).next()?]));
        let Some(name) = name.filter(|_| !self.is_any) else { return true };
        let is_use = |(stretch, hit): (Stretch<'p>, TextRange)| {
            let word = Node::around(stretch.module, hit);
            !stretch.module.is_in_comment(hit.start())
                && word.parent().kind().as_method_definition().is_none()
                && stretch.runs(word.id)
        };
        if self.words.remove(name).into_iter().flatten().any(is_use) {
            self.called.insert(name);
        }
        self.called.contains(name)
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
