//! The function that is inlined, and one call of it.

use oxc_ast::AstKind;

use crate::atoms::typescript::{Context, require_intact};
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Users, definitions, extent, refusal};
use crate::text::TextRange;
use crate::typescript::effects::typed;
use crate::typescript::references::Subject;
use crate::typescript::syntax::{Callable, Node, Spanned, layout};
use crate::typescript::{Space, Symbol, effects};

pub(in crate::atoms) struct Callee<'p> {
    pub(in crate::atoms) name: Node<'p>,
    pub(in crate::atoms) function: Callable<'p>,
    pub(super) body: Node<'p>,
    /// The statement or the member that goes.
    pub(in crate::atoms) definition: Node<'p>,
    /// The signatures before it.
    pub(in crate::atoms) overloads: Vec<Node<'p>>,
    /// The class and the member, for a method.
    pub(in crate::atoms) member: Option<(Node<'p>, Node<'p>)>,
}

pub(super) struct Site<'p> {
    /// The name, or the access that ends in it.
    pub(super) read: Node<'p>,
    pub(super) call: Node<'p>,
    /// The object whose method it calls.
    pub(super) receiver: Option<Node<'p>>,
}

impl<'p> Callee<'p> {
    pub(in crate::atoms) fn of(cx: &Context<'p>, subject: Subject<'p>) -> Result<Self, Refusal> {
        Self::find(cx, subject, false)
    }

    /// For a step that takes the overloads of a function along.
    pub(in crate::atoms) fn with_overloads(cx: &Context<'p>, subject: Subject<'p>) -> Result<Self, Refusal> {
        Self::find(cx, subject, true)
    }

    fn find(cx: &Context<'p>, subject: Subject<'p>, takes_overloads: bool) -> Result<Self, Refusal> {
        let refuse = |problem: &str| {
            Err(Refusal::new(Code::NotApplicable, format!("`{}` {problem}", subject.name()))
                .at(subject.place()))
        };
        let declarations: Vec<_> = match subject {
            Subject::Variable(symbol, _) => {
                let symbol = cx.program.meaning(symbol, Space::VALUE).symbol().unwrap_or(symbol);
                if symbol.is_reassigned() {
                    return refuse("may be given another function, so no one body stands for it");
                }
                symbol
                    .declared()
                    .declarations
                    .iter()
                    .filter(|declaration| declaration.space() != Space::TYPE)
                    .map(|declaration| Node::new(symbol.module, declaration.node))
                    .collect()
            }
            Subject::Member(module, range) => {
                let holder = Node::around(module, range).parent();
                match typed::origin(&cx.types, holder) {
                    typed::Origin::Project(declarations) => declarations,
                    _ => holder
                        .parent()
                        .children()
                        .filter(|child| {
                            child.is_static() == holder.is_static()
                                && child.member_name().is_some_and(|member| member.0 == subject.name())
                        })
                        .collect(),
                }
            }
            Subject::Export(..) => Vec::new(),
        };
        let Some((&declaration, overloads)) = declarations.split_last() else {
            return refuse("is not a function of the project");
        };
        let function = declaration.callable().or_else(|| declaration.initializer()?.bare().callable());
        let Some((function, body)) = function.and_then(|it| Some((it, it.body?))) else {
            return refuse("is not a function with a body");
        };
        let member = declaration.class_and_member().filter(|_| !declaration.is_function());
        let is_plain = declaration.kind().as_method_definition().is_none_or(|method| method.kind.is_method())
            && !declaration.has_decorator();
        let statement =
            declaration.upward().take(3).find(|it| it.is_listed()).filter(|_| !declaration.is_expression());
        let is_alone = declaration.binder().is_none_or(|binder| binder.node.parent().children().count() == 1);
        let Some(definition) = member.map(|it| it.1).or(statement).filter(|_| is_plain && is_alone) else {
            return refuse(
                "is not a plain function, constant or method of a class; give it a declaration of its own first",
            );
        };
        if !declaration.is_in_project() {
            return Err(Refusal::new(
                Code::LibrarySymbol,
                format!("`{}` belongs to a library", subject.name()),
            )
            .at(subject.place()));
        } else if overloads.iter().any(|other| !takes_overloads || !other.is_function_overload()) {
            return refuse(
                "has overloads or a namespace, whose types its body does not have; merge them first",
            );
        } else if member.is_none()
            && function.node.descendants().any(|inner| inner.is_this() && inner.this_frame() == function.node)
        {
            return refuse("uses a `this` that its callers do not give it");
        }
        require_intact(declaration.module, definition.range())?;
        let name = declaration
            .key()
            .map(|it| declaration.to(it.node_id()))
            .or(declaration.operand())
            .unwrap_or(declaration);
        Ok(Self { name, function, body, definition, overloads: overloads.to_vec(), member })
    }

    /// The top-level statements of its overloads and itself, each with the range that holds its comments too.
    pub(in crate::atoms) fn statements(&self) -> Vec<(Node<'p>, TextRange)> {
        let all = self.overloads.iter().chain([&self.definition]).map(|&own| definitions::top_statement(own));
        all.map(|own| (own, layout::with_comments(own.module, extent(own)))).collect()
    }

    pub(in crate::atoms) fn users(&self, cx: &mut Context<'p>) -> Result<Users<'p>, Refusal> {
        match (self.name.symbol(), self.member) {
            (_, Some((_, member))) => Users::of_member(cx, member),
            (Some(symbol), _) => Users::of(cx, symbol, Space::VALUE),
            _ => Err(refusal(Code::NotApplicable, self.name, "has no name of its own")),
        }
    }

    /// Its parameters, type parameters and variables, at any depth.
    pub(super) fn locals(&self) -> Vec<Symbol<'p>> {
        let names = self.function.node.descendants().filter(|inner| !inner.is_name() && *inner != self.name);
        let mut symbols: Vec<_> = names.filter_map(Node::symbol).collect();
        symbols.extend(
            self.member
                .into_iter()
                .flat_map(|it| it.0.type_parameters())
                .filter_map(|it| it.operand()?.symbol()),
        );
        symbols.dedup();
        symbols
    }

    /// Its own `this`, `super`, `arguments` and `new.target`; for an arrow function, those around it.
    pub(super) fn uses_of_call(&self) -> impl Iterator<Item = Node<'p>> + use<'p> {
        let frame = self.body.this_frame();
        self.function.node.descendants().filter(move |it| it.depends_on_call() && it.this_frame() == frame)
    }

    /// Refuses `super`, and a `this` that an arrow function has from elsewhere.
    pub(super) fn require_same_this(&self, site: &Site<'p>) -> Result<(), Refusal> {
        let is_at_home = match self.member {
            Some((class, member)) => {
                let here = site.call.this_frame().class_and_member();
                site.is_on_this()
                    && here.is_some_and(|it| it.0 == class && it.1.is_static() == member.is_static())
            }
            None => {
                site.call.this_frame() == self.body.this_frame()
                    || self.body.this_frame() == self.function.node
            }
        };
        let mut bound =
            self.uses_of_call().filter(|it| self.member.is_none() || matches!(it.kind(), AstKind::Super(_)));
        bound.find(|_| !is_at_home).map_or(Ok(()), |it| {
            Err(refusal(Code::NameCapture, it, "would mean something else at a call; keep the function")
                .related(site.call.place(), "this call"))
        })
    }
}

impl<'p> Site<'p> {
    pub(super) fn at(callee: &Callee<'p>, read: Node<'p>) -> Result<Self, Refusal> {
        let call =
            read.called().filter(|it| matches!(it.kind(), AstKind::CallExpression(_)) && !read.is_in_type());
        let call = call.ok_or_else(|| {
            refusal(
                Code::StillUsed,
                read,
                "is used here as a value or a type, not called; wrap it in a function first",
            )
        })?;
        if callee.member.is_some() && effects::may_short_circuit(call) {
            return Err(refusal(
                Code::EvaluationOrder,
                call,
                "is skipped if its receiver is missing; test that with an `if` first",
            ));
        } else if call.callee().is_some_and(|callee| callee.bare() != read) {
            return Err(refusal(
                Code::NotApplicable,
                call,
                "calls the function under another type; remove the cast first",
            ));
        }
        Ok(Self {
            read,
            call,
            receiver: read.access().map(|access| access.object.bare()).filter(|_| callee.member.is_some()),
        })
    }

    pub(super) fn is_on_this(&self) -> bool {
        self.receiver.is_some_and(|it| it.is_this() || matches!(it.kind(), AstKind::Super(_)))
    }

    /// The callee, if that goes without a trace, then the arguments that do.
    pub(super) fn dropped(&self, callee: &Callee<'p>) -> impl Iterator<Item = TextRange> + use<'p> {
        let keeps_receiver = self
            .receiver
            .is_some_and(|it| it.dotted_path().is_none() || callee.uses_of_call().next().is_some());
        let own = if keeps_receiver || self.read.is_name() {
            TextRange::empty(self.call.start())
        } else {
            self.read.range()
        };
        let parameters = callee.function.binders();
        let is_unused = move |index: usize| {
            parameters.get(index).and_then(|it| it.variable()).is_some_and(|it| it.uses().next().is_none())
        };
        let unused = self
            .call
            .arguments()
            .into_iter()
            .enumerate()
            .filter(move |it| it.1.bare().is_name() && is_unused(it.0));
        std::iter::once(own).chain(unused.map(|it| it.1.range()))
    }
}
