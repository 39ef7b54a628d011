//! All that shares a function's parameters: overloads, overrides, aliases and subclasses, and their uses.

mod callbacks;
mod uses;

pub(crate) use callbacks::{count_given, is_only_called};

use oxc_ast::AstKind;
use oxc_ast::ast::{MethodDefinitionKind, PropertyKind, TSMethodSignatureKind, TSType};
use rustc_hash::FxHashSet;

use self::callbacks::most_arguments;
use crate::report::{Code, Grade, Place, Refusal};
use crate::text::TextRange;
use crate::typescript::references::members::{Family, Role};
use crate::typescript::references::{self, Form, Subject};
use crate::typescript::syntax::Node;
use crate::typescript::types::Types;
use crate::typescript::{Program, Space, Spanned, Symbol};

#[derive(Default)]
pub(crate) struct Callers<'p> {
    /// Functions and signatures.
    pub(crate) definitions: Vec<Node<'p>>,
    pub(crate) calls: Vec<Call<'p>>,
    /// Where the function is a value that goes out of sight.
    pub(crate) escapes: Vec<Node<'p>>,
    /// The calls that are not proved to be the function's.
    pub(crate) graded: Vec<(Call<'p>, Place, Grade)>,
    /// Code that may rely on the old parameters, and cannot be edited.
    pub(crate) doubts: Vec<(Place, String)>,
    /// Code that may call it, and with more arguments than it names.
    pub(crate) unseen_uses: Vec<(Node<'p>, &'static str)>,
    /// The most arguments that a library or the language is known to pass.
    pub(crate) most_given: usize,
    /// What stops any change that calls would notice.
    pub(crate) obstacles: Vec<Refusal>,
}

struct Collector<'t, 'p> {
    program: &'p Program,
    types: &'t Types<'p>,
    found: Callers<'p>,
    symbols: FxHashSet<Symbol<'p>>,
    members: FxHashSet<Node<'p>>,
    /// The values that are stored in a member of the family, and so have not escaped.
    stored: Vec<Node<'p>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Call<'p> {
    /// A call, a `new`, or the array that `apply` is given.
    pub(crate) node: Node<'p>,
    /// How many arguments come before the function's own, as `this` does for `call`.
    pub(crate) skipped: usize,
}

pub(crate) fn of<'p>(types: &Types<'p>, subject: Subject<'p>) -> Result<Callers<'p>, Refusal> {
    let (found, symbols, members, stored) = Default::default();
    let mut collector = Collector { program: types.program, types, found, symbols, members, stored };
    match subject {
        Subject::Variable(symbol, _) => {
            collector.add_variable(symbol)?;
            // A function expression is also called through whatever it is given to.
            if let Some(value) = symbol.definition().filter(|it| it.is_function() && it.is_expression()) {
                collector.add_use(value, &Grade::Resolved)?;
            }
        }
        Subject::Member(module, name) if module.text(name) == "constructor" => {
            Node::around(module, name).owner().into_iter().try_for_each(|it| collector.add_class(it))?;
        }
        Subject::Member(module, name) => collector.add_member(Node::around(module, name), name)?,
        Subject::Export(module, export) => {
            if let crate::typescript::scopes::Exported::Value(value) = export.target {
                collector.add_value(Node::new(module, value))?;
            }
            collector.add_references(subject, false)?;
        }
    }
    let Collector { mut found, stored, .. } = collector;
    found.escapes.retain(|&escape| !stored.iter().any(|value| value.holds(escape)));
    Ok(found)
}

/// The name by which a plan finds a function or a signature.
pub(crate) fn name_of(function: Node<'_>) -> Option<TextRange> {
    let holder = if function.key().is_some() { function } else { function.grouped().parent() };
    match (function.kind(), holder.kind()) {
        (AstKind::Function(it), _) if it.is_declaration() => Some(it.id.as_ref()?.range()),
        (_, AstKind::VariableDeclarator(it)) => Some(it.id.get_binding_identifier()?.range()),
        (AstKind::TSFunctionType(_), _) => {
            holder.parent().key().and_then(|_| Some(holder.parent().member_name()?.1))
        }
        _ => holder.key().and_then(|_| Some(holder.member_name()?.1)),
    }
}

impl<'p> Collector<'_, 'p> {
    fn add_variable(&mut self, symbol: Symbol<'p>) -> Result<(), Refusal> {
        if !self.symbols.insert(symbol) {
            return Ok(());
        } else if !symbol.module.path().is_in_project() || symbol.import().is_some() {
            self.found.obstacles.push(Refusal::new(
                Code::LibrarySymbol,
                format!("`{}` belongs to a library, so its parameters cannot be changed", symbol.name()),
            ));
            return Ok(());
        }
        let twin = self.program.twin_of(symbol.module.path()).and_then(|it| self.program.module(&it).ok());
        let described = twin
            .and_then(|it| Some(it.symbol(it.scopes.binding(crate::typescript::scopes::TOP, symbol.name())?)))
            .filter(|_| symbol.is_top_level());
        described.into_iter().try_for_each(|it| self.add_variable(it))?;
        for node in
            symbol.declarations(Space::VALUE).map(|declaration| Node::new(symbol.module, declaration.node))
        {
            match node.kind() {
                AstKind::Class(_) => return self.add_class(node),
                AstKind::Function(it) if it.declare || node.module.is_declaration_file() => {
                    self.define(node);
                    let message = format!(
                        "`{}` is only declared here, and what defines it would keep the old parameters",
                        symbol.name()
                    );
                    self.found.obstacles.extend(
                        twin.is_none().then(|| Refusal::new(Code::LibrarySymbol, message).at(symbol.place())),
                    );
                }
                AstKind::Function(_) => self.define(node),
                _ if node.binder().is_some_and(|binder| binder.variable().is_some()) => {
                    self.add_holder(node)?
                }
                _ => {}
            }
        }
        let texts = references::evaluated_mentions(self.program, symbol.module, symbol.name()).into_iter();
        self.found
            .unseen_uses
            .extend(texts.map(|it| (Node::around(symbol.module, it), "this text may be run as code")));
        self.add_references(Subject::Variable(symbol, Space::VALUE), false)
    }

    fn add_references(&mut self, subject: Subject<'p>, is_class: bool) -> Result<(), Refusal> {
        let found = references::of_subject(self.program, subject, references::Reach::ThroughAliases)?;
        let by_jsx = found.call_by_jsx(self.program);
        self.found
            .doubts
            .extend(by_jsx.map(|it| (it, "this is compiled to a call with the old parameters".to_owned())));
        self.found.doubts.extend(found.outside);
        for site in found.sites {
            let word = Node::around(site.module, site.range);
            let is_declaration = site
                .occurrence()
                .is_some_and(|occurrence| occurrence.role == crate::typescript::scopes::Role::Declaration);
            match (site.form, &site.grade) {
                (Form::Specifier | Form::Documentation, _) => {}
                (Form::Indirect | Form::Key | Form::ShorthandKey, Grade::Uncertain(reason)) => {
                    self.found.doubts.push((site.place(), reason.clone()))
                }
                (Form::Key | Form::ShorthandKey, _)
                    if let Some(property) = word
                        .ancestors()
                        .take(2)
                        .find(|outer| outer.kind().as_binding_property().is_some()) =>
                {
                    self.add_use(property, &site.grade)?
                }
                (Form::Key, _) => self.found.doubts.push((
                    site.place(),
                    "what stands in for it here may expect the old parameters".to_owned(),
                )),
                _ if is_declaration => {}
                _ => {
                    let value = if site.form == Form::Member {
                        word.parent()
                    } else {
                        site.occurrence().map_or(word, |it| word.to(it.node))
                    };
                    if is_class { self.add_class_use(value)? } else { self.add_use(value, &site.grade)? }
                }
            }
        }
        Ok(())
    }

    fn add_member(&mut self, word: Node<'p>, name: TextRange) -> Result<(), Refusal> {
        if word.upward().take(2).any(|outer| self.members.contains(&outer)) {
            return Ok(());
        }
        let text = word.module.text(name);
        let types = Types::tracing(self.program, text);
        let family = Family::of(&types, word.module, name)?;
        self.members.extend(family.sites.iter().map(|site| site.node));
        if family.declarations.iter().any(|declaration| !declaration.is_in_project()) {
            for &foreign in family.declarations.iter().filter(|declaration| !declaration.is_in_project()) {
                let given = most_arguments(&types, types.declared(foreign));
                self.found.most_given = self.found.most_given.max(given.unwrap_or(usize::MAX));
            }
            let message = format!(
                "`{text}` is, or has to match, a member of a library, which passes it the old parameters"
            );
            self.found.obstacles.push(Refusal::new(Code::LibrarySymbol, message).at(word.place()));
        } else if matches!(text, "toJSON" | "then" | "handleEvent") {
            self.found.most_given = self.found.most_given.max(if text == "then" { 2 } else { 1 });
            self.found.obstacles.push(
                Refusal::new(
                    Code::NameIsBehavior,
                    format!("the language calls `{text}` with the old parameters"),
                )
                .at(word.place()),
            );
        }
        self.found.unseen_uses.extend(family.unseen_uses());
        self.found.doubts.extend(family.prose.into_iter().filter_map(|(place, grade)| {
            if let Grade::Uncertain(it) = grade { Some((place, it)) } else { None }
        }));
        for site in &family.sites {
            let access = site.node.wrapped().parent();
            match (site.role, &site.grade) {
                (Role::Declaration, Grade::Uncertain(reason)) => {
                    self.found.doubts.push((site.place(), reason.clone()))
                }
                (Role::Declaration, _) if !site.node.is_target() => self.add_holder(site.node)?,
                (Role::String, _) if access.access().is_some() => self.add_use(access, &site.grade)?,
                (Role::String, _) if access.kind().as_binary_expression().is_some() => {}
                (Role::String, _) if site.node.is_in_type() && !is_taken_apart(site.node) => {}
                (Role::String, _) => self.found.doubts.push((
                    site.place(),
                    "it is reached by its name here, perhaps with the old parameters".to_owned(),
                )),
                _ => self.add_use(site.node, &site.grade)?,
            }
        }
        Ok(())
    }

    /// A variable or a member that holds the function, with the type and the value that it is declared with.
    fn add_holder(&mut self, holder: Node<'p>) -> Result<(), Refusal> {
        let is_accessor = match holder.kind() {
            AstKind::MethodDefinition(it) => it.kind != MethodDefinitionKind::Method,
            AstKind::TSMethodSignature(it) => it.kind != TSMethodSignatureKind::Method,
            AstKind::ObjectProperty(it) => it.kind != PropertyKind::Init,
            _ => false,
        };
        let options = holder.annotation().map_or_else(Vec::new, |it| match it.without_parenthesized() {
            TSType::TSUnionType(union) => union.types.iter().map(TSType::without_parenthesized).collect(),
            only => vec![only],
        });
        for option in options.into_iter().filter(|option| !option.is_keyword_or_literal()) {
            match option {
                TSType::TSFunctionType(it) => self.define(holder.to(it.node_id())),
                TSType::TSTypeQuery(_) | TSType::TSIndexedAccessType(_) => {}
                _ => self.cannot_follow(
                    holder,
                    "has a type that others may share; write its signature out here first",
                ),
            }
        }
        match holder.initializer() {
            _ if is_accessor => self.cannot_follow(holder, "is an accessor, whose parameters are fixed"),
            Some(value) => self.add_value(value)?,
            None if holder.header().is_some() => self.define(holder),
            None if holder.kind().as_formal_parameter().is_some() => {
                self.cannot_follow(holder, "holds whatever function it is given")
            }
            None => {}
        }
        Ok(())
    }

    /// A value that a holder of the function is given.
    fn add_value(&mut self, value: Node<'p>) -> Result<(), Refusal> {
        let value = value
            .kind()
            .as_jsx_expression_container()
            .map_or(value, |it| value.to(it.expression.node_id()))
            .unwrapped();
        let bound = value
            .callee()
            .filter(|callee| callee.last_name() == Some("bind") && value.arguments().len() == 1)
            .and_then(|callee| callee.unwrapped().receiver());
        let source = bound.map_or(value, Node::unwrapped);
        let meant = source.symbol().and_then(|symbol| self.program.meaning(symbol, Space::VALUE).symbol());
        match source.kind() {
            _ if source.is_nullish() => {}
            AstKind::Class(_) => self.add_class(source)?,
            _ if source.is_function() => {
                self.define(source);
                let own_name = source
                    .kind()
                    .as_function()
                    .and_then(|function| source.module.declared_by(function.id.as_ref()?));
                own_name.into_iter().try_for_each(|it| self.add_variable(it))?;
            }
            _ if let Some(symbol) =
                meant.filter(|it| !it.binder().is_some_and(|binder| binder.is_parameter())) =>
            {
                self.stored.push(value);
                self.add_variable(symbol)?;
            }
            AstKind::StaticMemberExpression(_) | AstKind::PrivateFieldExpression(_)
                if let Some((subject, _)) = source
                    .member_name()
                    .and_then(|member| Subject::at(self.program, source.module, member.1.start())) =>
            {
                self.stored.push(value);
                match subject {
                    Subject::Variable(symbol, _) => self.add_variable(symbol)?,
                    _ => self.add_member(source, subject.range())?,
                }
            }
            _ => self.found.doubts.push((
                value.place(),
                "this value takes its place, and may expect the old parameters".to_owned(),
            )),
        }
        Ok(())
    }

    fn define(&mut self, function: Node<'p>) {
        if !self.found.definitions.contains(&function) {
            self.found.definitions.push(function);
        }
    }

    fn cannot_follow(&mut self, holder: Node<'p>, fault: &str) {
        self.found.obstacles.push(
            Refusal::new(Code::NotApplicable, format!("{} {fault}", holder.excerpt())).at(holder.place()),
        );
    }
}

impl<'p> Call<'p> {
    pub(crate) fn arguments(self) -> Vec<Node<'p>> {
        match self.node.kind() {
            AstKind::ArrayExpression(it) => {
                it.elements.iter().map(|element| self.node.to(element.node_id())).collect()
            }
            _ => self.node.arguments().into_iter().skip(self.skipped).collect(),
        }
    }
}

/// Whether a type that names the function may look at its parameters, or be given to another function.
fn is_taken_apart(name: Node<'_>) -> bool {
    let mut around = name.ancestors().filter_map(|outer| outer.kind().as_ts_type_reference());
    !around.next().is_some_and(|it| {
        matches!(name.module.text(&it.type_name), "ReturnType" | "InstanceType" | "Pick" | "Omit")
    })
}
