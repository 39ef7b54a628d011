//! What the compiler has to be told for the moved methods to check in their new class.

use oxc_ast::AstKind;
use oxc_ast::ast::MethodDefinitionKind;

use super::Split;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::refusal;
use crate::text::Snippet;
use crate::typescript::Spanned;
use crate::typescript::syntax::Node;
use crate::typescript::types::{Verdict, this_holder};

#[derive(Default)]
pub(super) struct Needs<'p> {
    /// For each member that stays and is used, its `abstract` declaration without a semicolon.
    pub(super) declarations: Vec<(Node<'p>, Snippet)>,
    /// The methods that need the whole class, and say so with a `this` parameter.
    pub(super) whole: Vec<Node<'p>>,
    /// The private members that both classes use.
    pub(super) opened: Vec<Node<'p>>,
}

impl<'p> Split<'_, 'p> {
    pub(super) fn needs(&self) -> Result<Needs<'p>, Refusal> {
        let mut needs = Needs::default();
        if self.class.module.is_javascript() {
            return Ok(needs);
        }
        let mut wanted: Vec<_> = self.moved.iter().map(|&it| (it, self.wanted_by(it))).collect();
        // A method that calls one with a `this` parameter hands its own `this` on.
        while let Some(index) = wanted.iter().position(|(method, own)| {
            own.is_some()
                && self.uses_in(*method).any(|(_, used)| {
                    wanted.iter().any(|it| {
                        it.1.is_none()
                            && it.0.member_name().map(|it| it.0) == used.member_name().map(|it| it.0)
                    })
                })
        }) {
            wanted[index].1 = None;
        }
        for (method, own) in wanted {
            match own {
                Some(declarations) => needs.declarations.extend(declarations),
                None => needs.whole.push(self.require_this_parameter(method)?),
            }
        }
        let siblings = |it: &Node<'p>| {
            self.types
                .members(self.class, it.is_static())
                .named(&it.member_name().unwrap_or_default().0)
                .to_vec()
        };
        needs.whole = needs.whole.iter().flat_map(siblings).collect();
        needs.declarations.sort_by_key(|it| it.0.start());
        needs.declarations.dedup_by_key(|it| it.0);
        let crossing = self
            .uses_in(self.class)
            .filter(|(place, member)| self.is_moved(*place) != self.is_moved(*member));
        needs.opened = crossing
            .flat_map(|it| siblings(&it.1))
            .filter(|it| it.accessibility().is_some_and(|it| it.is_private()))
            .collect();
        needs.opened.sort_by_key(|it| it.start());
        needs.opened.dedup();
        Ok(needs)
    }

    pub(super) fn warnings(&self, needs: &Needs<'p>) -> Vec<String> {
        let mut names: Vec<_> =
            needs.opened.iter().filter_map(|it| Some(format!("`{}`", it.member_name()?.0))).collect();
        names.dedup();
        (!names.is_empty())
            .then(|| format!("both classes use {}, so `private` became `protected`", names.join(", ")))
            .into_iter()
            .collect()
    }

    /// Each use in `code` of a member that the class declares, with that member.
    fn uses_in(&self, code: Node<'p>) -> impl Iterator<Item = (Node<'p>, Node<'p>)> {
        code.descendants().filter_map(|place| {
            let (object, name) = match place.kind() {
                AstKind::BindingProperty(_) => (self.types.declared(place.parent()), place.member_name()?.0),
                _ => (self.types.of_node(place.access()?.object), place.access()?.name?.into()),
            };
            let property = self.types.property(object, &name).found()?;
            Some((
                place,
                *property
                    .declarations
                    .iter()
                    .find(|it| it.owner().is_some_and(|it| self.types.parts(self.class).contains(&it)))?,
            ))
        })
    }

    /// The declarations that let the method check. `None` if only the old class itself will do.
    fn wanted_by(&self, method: Node<'p>) -> Option<Vec<(Node<'p>, Snippet)>> {
        let is_own_this = |it: Node<'p>| it.is_this() && this_holder(it) == Some(method);
        if method.initializer().and_then(Node::header).is_some_and(|it| it.this.is_some()) {
            return Some(Vec::new());
        }
        let returns_itself = |it: Node<'p>| {
            it.grouped().parent().kind().as_return_statement().is_some()
                && it.frame().parent() == method
                && it
                    .frame()
                    .header()
                    .and_then(|it| it.result)
                    .is_none_or(|it| method.module.text(&it.type_annotation) == "this")
        };
        let is_handed_on = |it: Node<'p>| {
            let is_wanted_as_any = self.types.destination(it).is_some_and(|wanted| {
                self.types.is_top(wanted)
                    || self
                        .types
                        .bases(self.class)
                        .iter()
                        .any(|&base| self.types.assignable(base, wanted) == Verdict::Yes)
            });
            let is_taken_apart = it
                .grouped()
                .parent()
                .kind()
                .as_variable_declarator()
                .is_some_and(|it| it.id.is_object_pattern());
            it.grouped().accessed().is_none_or(|it| it.name.is_none())
                && !returns_itself(it)
                && !is_wanted_as_any
                && !is_taken_apart
        };
        if method.descendants().any(|it| is_own_this(it) && is_handed_on(it)) {
            return None;
        }
        let mut declarations = Vec::new();
        for (place, member) in self.uses_in(method) {
            let object = place.receiver().or_else(|| place.parent().parent().initializer());
            if object.map(Node::bare).is_some_and(is_own_this) && !self.is_moved(member) {
                (!member.is_static() && member.owner() == Some(self.class)).then_some(())?;
                let all = self.types.members(self.class, false).named(&member.member_name()?.0).to_vec();
                let has_overloads = all
                    .iter()
                    .any(|it| it.initializer().and_then(Node::header).is_some_and(|it| it.body.is_none()));
                for one in all.into_iter().filter(|it| {
                    !has_overloads
                        || it.initializer().and_then(Node::header).is_some_and(|it| it.body.is_none())
                }) {
                    declarations.push((one, self.abstract_declaration(one)?));
                }
            } else if member.is_hidden() && !self.is_moved(member) {
                return None;
            }
        }
        Some(declarations)
    }

    fn require_this_parameter(&self, method: Node<'p>) -> Result<Node<'p>, Refusal> {
        let is_plain =
            method.kind().as_method_definition().is_some_and(|it| it.kind == MethodDefinitionKind::Method);
        let is_polymorphic = method.descendants().any(|it| matches!(it.kind(), AstKind::TSThisType(_)))
            || method.initializer().is_some_and(|it| {
                self.types
                    .variables(self.types.return_type(it))
                    .contains(&self.types.this_at(it.to(it.header().and_then(|it| it.body).unwrap_or(it.id))))
            });
        let uses_hidden_static = self
            .uses_in(method)
            .any(|(_, member)| member.is_static() && member.is_hidden() && !self.is_moved(member));
        let makes_one = method
            .descendants()
            .any(|it| it.kind().as_new_expression().is_some_and(|new| it.of(&new.callee).bare().is_this()));
        if is_plain
            && !is_polymorphic
            && !uses_hidden_static
            && (!makes_one || self.constructor().is_none_or(|it| !it.parent().is_hidden()))
        {
            return Ok(method);
        }
        Err(refusal(
            Code::NotApplicable,
            method,
            format!(
                "needs all of `{}`, which its type could not say in a base class; leave it where it is",
                self.name
            ),
        ))
    }

    /// `None` if the member's type cannot be written, or a base has it already.
    fn abstract_declaration(&self, member: Node<'p>) -> Option<Snippet> {
        let (types, module) = (self.types, member.module);
        let name = member.key().map_or(member.member_name()?.1, Spanned::range);
        let is_inherited =
            types.bases(self.class).iter().any(|&it| types.property(it, module.text(name)).found().is_some());
        (!is_inherited && !module.text(name).starts_with('#')).then_some(())?;
        let spelled = |ty| {
            types
                .print(ty, module, self.class.end() - crate::text::TextSize::new(1))
                .map(|it| Snippet::from(it.text))
        };
        let start = Snippet::from(if member.is_hidden() { "protected abstract " } else { "abstract " });
        let mark = if member.is_optional() { "?" } else { "" };
        let Some(method) = member.kind().as_method_definition() else {
            let ty =
                member.annotation().map(|it| module.copy(it)).or_else(|| spelled(types.declared(member)))?;
            return Some(
                start
                    .then(if member.is_readonly() { "readonly " } else { "" })
                    .then(format!("{}{mark}: ", module.text(name)))
                    .then(ty),
            );
        };
        let (function, header) = (member.initializer()?, member.initializer()?.header()?);
        let binders = function.callable()?.binders();
        let required = binders
            .iter()
            .rposition(|it| !it.is_optional && !it.is_rest && it.value.is_none())
            .map_or(0, |it| it + 1);
        let parameters = binders.iter().enumerate().map(|(index, it)| {
            let ty = it.annotation.map(|it| module.copy(it)).or_else(|| spelled(types.declared(it.node)))?;
            (it.value.is_none() || index >= required).then_some(())?;
            let name = it.variable().map_or_else(|| format!("arg{index}"), |it| it.name().to_owned());
            let (dots, mark) = if it.is_rest {
                ("...", "")
            } else {
                ("", if it.is_optional || it.value.is_some() { "?" } else { "" })
            };
            Some(Snippet::from(format!("{dots}{name}{mark}: ")).then(ty))
        });
        let list: Option<Vec<_>> =
            header.this.map(|it| Some(module.copy(it))).into_iter().chain(parameters).collect();
        let (word, result) = match method.kind {
            MethodDefinitionKind::Set => ("set ", Snippet::new()),
            kind => {
                let at = header.parameters.end();
                let inferred = || {
                    types
                        .print(types.return_type(function), module, at)
                        .map(|it| Snippet::from(it.text))
                        .filter(|_| types.inferred_predicate(function).is_none())
                };
                (
                    if kind.is_get() { "get " } else { "" },
                    Snippet::from(": ")
                        .then(header.result.map(|it| module.copy(&it.type_annotation)).or_else(inferred)?),
                )
            }
        };
        let generics = header.type_parameters.map(|it| module.copy(it)).unwrap_or_default();
        Some(
            start
                .then(format!("{word}{}{mark}", module.text(name)))
                .then(generics)
                .then(Snippet::join(list?, ", ").parenthesized())
                .then(result),
        )
    }
}
