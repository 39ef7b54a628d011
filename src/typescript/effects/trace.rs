//! What one piece of code does by itself, and which functions it calls.

use oxc_ast::AstKind;

use super::members::Role;
use super::typed::{self, Origin};
use super::{Effects, Footprint, State, callees};
use crate::analysis::evaluation::Failure;
use crate::typescript::flow::jumps;
use crate::typescript::syntax::{Node, Spanned};

use crate::typescript::{Space, Symbol};

#[derive(Default)]
pub(super) struct Trace<'p> {
    pub(super) footprint: Footprint<'p>,
    pub(super) callees: Vec<Node<'p>>,
}

pub(super) struct Tracer<'e, 't, 'p> {
    pub(super) effects: &'e Effects<'t, 'p>,
    pub(super) trace: Trace<'p>,
    /// The code whose branches that jump out of it, or throw, are left out.
    passed: Option<Node<'p>>,
    /// The function that is traced as a whole.
    function: Option<Node<'p>>,
}

impl<'e, 't, 'p> Tracer<'e, 't, 'p> {
    pub(super) fn new(effects: &'e Effects<'t, 'p>, passed: Option<Node<'p>>) -> Self {
        Self { effects, trace: Trace::default(), passed, function: None }
    }

    /// What a caller sees of a function, or of the construction of a class.
    pub(super) fn function(effects: &'e Effects<'t, 'p>, function: Node<'p>) -> Trace<'p> {
        let mut tracer = Self { function: Some(function), ..Self::new(effects, None) };
        match function.callable() {
            Some(it) if it.is_generator || it.body.is_none() => tracer.opaque(),
            Some(_) => {
                function.children().skip_while(|it| it.symbol().is_some()).for_each(|it| tracer.code(it))
            }
            None => tracer.construction(function),
        }
        let mut trace = tracer.trace;
        trace.footprint.retain(
            |it| !matches!(it, State::Variable(it) | State::ContentsOf(it) if function.holds(it.frame())),
        );
        trace.footprint.jumps = false;
        trace
    }

    pub(super) fn finish(self) -> Trace<'p> {
        self.trace
    }

    pub(super) fn code(&mut self, node: Node<'p>) {
        match node.kind() {
            _ if node.is_type() || node.is_frame() => {}
            _ if node.is_body() && self.passed.is_some_and(|it| leaves(node, it)) => {
                self.trace.footprint.jumps = true
            }
            AstKind::IdentifierReference(_) => self.name(node),
            // Only code that names a variable before its declaration can tell when that runs.
            AstKind::BindingIdentifier(_) => {
                let is_early = |it: Node<'p>| {
                    it.start() < node.start()
                        || it.ancestors().any(|it| it.is_function() && it.is_listed() && !it.holds(node))
                };
                node.symbol()
                    .filter(|it| it.is_top_level() || it.mentions().any(is_early))
                    .into_iter()
                    .for_each(|it| self.write(State::Variable(it)));
            }
            AstKind::Class(_) => self.class(node),
            _ if node.access().is_some() => self.member(node),
            _ if node.callee().is_some() => self.call(node),
            kind => {
                node.children().for_each(|it| self.code(it));
                match kind {
                    AstKind::ThrowStatement(_) => self.trace.footprint.may_fail(Failure::OnData),
                    AstKind::AwaitExpression(_) | AstKind::YieldExpression(_) => self.suspend(),
                    AstKind::ForOfStatement(it) if it.r#await => self.suspend(),
                    AstKind::ForOfStatement(it) => self.iterate(node.of(&it.right)),
                    AstKind::SpreadElement(it)
                        if !matches!(node.parent().kind(), AstKind::ObjectExpression(_)) =>
                    {
                        self.iterate(node.of(&it.argument));
                    }
                    AstKind::SpreadElement(_) | AstKind::JSXSpreadAttribute(_) => {
                        node.operand().into_iter().for_each(|it| self.enumerate(it));
                    }
                    AstKind::ObjectPattern(_) | AstKind::ObjectAssignmentTarget(_) => self.destructure(node),
                    AstKind::ArrayPattern(_) | AstKind::ArrayAssignmentTarget(_) => {
                        self.iterate(source_of(node))
                    }
                    AstKind::ForInStatement(it) => self.look_into(node.of(&it.right), None),
                    AstKind::ObjectProperty(it) if it.computed => self.convert(node.to(it.key.node_id())),
                    AstKind::TemplateLiteral(it)
                        if node.parent().callee().is_none() || node.passed().is_some() =>
                    {
                        it.expressions.iter().for_each(|it| self.show(node.of(it)))
                    }
                    AstKind::BinaryExpression(_)
                    | AstKind::UnaryExpression(_)
                    | AstKind::UpdateExpression(_)
                    | AstKind::AssignmentExpression(_) => self.operate(node),
                    AstKind::ImportExpression(_) | AstKind::Decorator(_) | AstKind::WithStatement(_) => {
                        self.opaque()
                    }
                    AstKind::VariableDeclaration(it) if it.kind.is_using() => self.opaque(),
                    _ => self.trace.footprint.jumps |= jumps::kind_of(node).is_some(),
                }
            }
        }
    }

    /// What is evaluated of an assignment's target before its value is.
    pub(super) fn address(&mut self, target: Node<'p>) {
        let target = target.unwrapped();
        if target.access().is_some() {
            target.children().for_each(|it| self.code(it));
        }
        match (target.is_updated(), target.access(), target.symbol()) {
            (true, Some(access), _) => self.select(access.object, access.name),
            (true, _, Some(symbol)) => self.read(State::Variable(symbol)),
            _ => {}
        }
    }

    pub(super) fn opaque(&mut self) {
        self.trace.footprint.add(&Footprint::opaque());
    }

    pub(super) fn read(&mut self, state: State<'p>) {
        self.trace.footprint.read(state);
    }

    pub(super) fn write(&mut self, state: State<'p>) {
        self.trace.footprint.write(state);
    }

    pub(super) fn calls(&mut self, function: Node<'p>) {
        if !self.trace.callees.contains(&function) {
            self.trace.callees.push(function);
        }
    }

    fn destructure(&mut self, pattern: Node<'p>) {
        let source = source_of(pattern);
        for part in pattern.children() {
            match part.kind() {
                AstKind::BindingRestElement(_) | AstKind::AssignmentTargetRest(_) => self.enumerate(source),
                _ => self.select(source, part.member_name().as_ref().map(|it| &*it.0)),
            }
        }
    }

    /// Whether no code outside the traced function can hold this object yet.
    pub(super) fn is_private(&self, object: Node<'p>) -> bool {
        let object = object.unwrapped();
        let is_new = |value: Node<'p>| {
            matches!(
                value.kind(),
                AstKind::ObjectExpression(_) | AstKind::RegExpLiteral(_) | AstKind::NewExpression(_)
            ) || self.effects.makes_array(value)
        };
        let is_own = |it: &Symbol<'p>| self.function.is_some_and(|function| function.holds(it.frame()));
        is_new(object)
            || self.effects.only_holder(object).is_some()
            || object.is_this() && self.constructs()
            || object
                .symbol()
                .filter(is_own)
                .and_then(Symbol::only_value)
                .is_some_and(|it| is_new(it.unwrapped()))
    }

    pub(super) fn constructs(&self) -> bool {
        self.function.is_some_and(|it| it.is_constructor() || !it.is_function())
    }

    fn name(&mut self, name: Node<'p>) {
        if let Some(list) = self.effects.only_holder(name) {
            self.read(State::ContentsOf(list));
            if self.effects.may_change_list(name) {
                self.write(State::ContentsOf(list));
            }
        }
        let origin = |it: Symbol<'p>| self.effects.program.meaning(it, Space::VALUE).symbol().unwrap_or(it);
        let state = match name.symbol().map(origin) {
            Some(symbol)
                if symbol.flags().is_ambient()
                    && !symbol.flags().is_const_variable()
                    && symbol.flags().is_variable() =>
            {
                State::Outside
            }
            Some(symbol) => State::Variable(symbol),
            // The host's `innerWidth` changes; its `Array` and `setTimeout` do not.
            None if name.is_target() || self.is_volatile_global(name) => State::Outside,
            None => return,
        };
        if name.is_target() {
            self.write(state.clone());
        }
        if !name.is_target() || name.is_updated() {
            self.read(state);
        }
    }

    fn member(&mut self, node: Node<'p>) {
        let Some(access) = node.access() else { return };
        if let Some(symbol) = typed::qualified(self.effects.program, node) {
            return if node.is_target() {
                self.write(State::Variable(symbol))
            } else {
                self.read(State::Variable(symbol))
            };
        }
        node.children().for_each(|it| self.code(it));
        if !access.object.bare().is_this() && !access.is_optional {
            self.trace.footprint.may_fail(Failure::OnBug);
        }
        if self.effects.only_holder(access.object).is_some() {
            return;
        }
        let is_index = access.name.is_none() && typed::is_number(self.effects.types, access.key);
        self.touch(access.object, access.name);
        if access.name.is_none() {
            self.convert(access.key);
        }
        let origin = typed::origin(self.effects.types, node);
        if node.is_target() {
            if !self.is_private(access.object) {
                self.store(access.name, is_index);
                // A library's setter may change more than its own member.
                if !matches!(origin, Origin::Project(_)) {
                    self.write(State::Contents);
                }
            }
            match access.name {
                Some(name) => self.run_accessors(access.object, name, &origin, Role::Setter),
                None if is_index => {}
                None => self.select_any(access.object, Role::Setter),
            }
        }
        if node.is_target() && !node.is_updated() || typed::is_primitive(self.effects.types, access.object) {
            return;
        }
        let Some(name) = access.name else {
            return if is_index { self.read(State::Contents) } else { self.select(access.object, None) };
        };
        self.read(State::Member(name.to_owned(), None));
        let is_constant = node.called().is_some()
            || name == "prototype"
            || typed::is_global(access.object.bare()) && !self.is_volatile_global(access.object.bare());
        match &origin {
            _ if is_constant => {}
            Origin::Project(declarations) => self.effects.stores.note_read(name, declarations),
            _ => self.read(State::Contents),
        }
        self.run_accessors(access.object, name, &origin, Role::Getter);
    }

    fn store(&mut self, name: Option<&str>, is_index: bool) {
        match name {
            Some(name) if name != "length" => self.write(State::Member(name.to_owned(), None)),
            _ => self.write(State::Contents),
        }
        if name.is_none() && !is_index {
            self.write(State::AnyMember);
        }
    }

    fn run_accessors(&mut self, object: Node<'p>, name: &str, origin: &Origin<'p>, role: Role) {
        self.effects.accessors(object, name, origin, role).into_iter().for_each(|it| self.calls(it));
    }

    /// Notes a read by a pattern, or by a computed key.
    fn select(&mut self, object: Node<'p>, name: Option<&str>) {
        self.look_into(object, name);
        match name {
            Some(name) => self.run_accessors(object, name, &Origin::Unknown, Role::Getter),
            None => self.select_any(object, Role::Getter),
        }
    }

    pub(super) fn iterate(&mut self, source: Node<'p>) {
        self.trace.footprint.may_fail(Failure::OnBug);
        self.read(State::Contents);
        let effects = self.effects;
        let is_view = |callee: Node<'p>| {
            matches!(callee.last_name(), Some("keys" | "values" | "entries"))
                && effects.model(callee, 0).is_some()
        };
        if effects.makes_array(source) || effects.only_holder(source).is_some() {
            return;
        } else if !source.unwrapped().callee().is_some_and(is_view)
            && !typed::is_collection(effects.types, source)
        {
            return self.opaque();
        }
        self.touch(source, None);
        effects
            .overrides(source, "[Symbol.iterator]", Role::Method)
            .into_iter()
            .for_each(|it| self.calls(it));
    }

    /// The host's `innerWidth` changes, and so may a variable of another script. `Array` and `setTimeout` do not.
    fn is_volatile_global(&self, name: Node<'p>) -> bool {
        let (program, word) = (self.effects.program, name.text());
        let is_variable = |it: &Symbol<'p>| it.flags().is_variable() && !it.flags().is_const_variable();
        let is_fixed = matches!(word, "undefined" | "arguments" | "console")
            || word.starts_with(char::is_uppercase)
            || name.called().is_some();
        !is_fixed || !program.is_known_global(word) && program.globals(word).iter().any(is_variable)
    }

    fn suspend(&mut self) {
        self.opaque();
        self.write(State::Caller);
    }

    /// What defining a class does.
    fn class(&mut self, class: Node<'p>) {
        for part in class.children() {
            if !matches!(part.kind(), AstKind::ClassBody(_)) {
                self.code(part);
                continue;
            }
            for member in part.children().filter(|it| !it.is_type()) {
                let is_lazy = |it: &Node<'p>| initial_value(member) == Some(*it) && !member.is_static();
                member.children().filter(|it| !is_lazy(it)).for_each(|it| self.code(it));
                let mut parameters = member.children().filter_map(Node::callable).flat_map(|it| it.binders());
                if parameters.any(|it| it.node.has_decorator()) {
                    self.opaque();
                }
            }
        }
    }

    fn construction(&mut self, class: Node<'p>) {
        let Some(definition) = class.kind().as_class() else { return self.opaque() };
        for member in class.to(definition.body.node_id()).children().filter(|it| !it.is_static()) {
            initial_value(member).into_iter().for_each(|it| self.code(it));
            let constructor = member
                .children()
                .find(|it| it.is_constructor() && it.callable().is_some_and(|it| it.body.is_some()));
            constructor.into_iter().for_each(|it| self.calls(it));
        }
        definition.heritage_expression().into_iter().for_each(|base| self.invoke(class.of(base), &[]));
        // A map or a set goes through what it is given, with the methods of the subclass.
        let base = definition.heritage_expression().and_then(|it| callees::global_path(class.of(it)));
        if !definition.decorators.is_empty()
            || matches!(base.as_deref(), Some("Map" | "Set" | "WeakMap" | "WeakSet"))
        {
            self.opaque();
        }
    }
}

fn leaves(branch: Node<'_>, whole: Node<'_>) -> bool {
    jumps::never_ends(branch)
        && jumps::leaving(branch).all(|it| !whole.holds(jumps::target(it)))
        && !jumps::is_protected(branch)
}

/// The expression that a pattern takes apart, or else the pattern itself.
fn source_of(pattern: Node<'_>) -> Node<'_> {
    match pattern.parent().kind() {
        AstKind::VariableDeclarator(_) => pattern.parent().initializer().unwrap_or(pattern),
        AstKind::AssignmentExpression(it) => pattern.of(&it.right),
        _ => pattern,
    }
}

fn initial_value(member: Node<'_>) -> Option<Node<'_>> {
    match member.kind() {
        AstKind::PropertyDefinition(it) => it.value.as_ref().map(|it| member.of(it)),
        AstKind::AccessorProperty(it) => it.value.as_ref().map(|it| member.of(it)),
        _ => None,
    }
}
