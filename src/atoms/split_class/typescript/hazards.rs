//! What would go wrong if the methods lay one step further up the chain of prototypes.

use oxc_ast::AstKind;

use super::{Split, elements, is_method};
use crate::report::{Code, Place, Refusal};
use crate::typescript::references::{self, Reach};
use crate::typescript::syntax::Node;
use crate::typescript::{Space, Spanned};

impl<'p> Split<'_, 'p> {
    /// A `#name` can be used only inside its class, so what the moved code uses has to go along.
    pub(super) fn add_private_helpers(&mut self) -> Result<(), Refusal> {
        let uses: Vec<_> =
            self.class.descendants().filter(|it| it.kind().as_private_identifier().is_some()).collect();
        while let Some(wanted) = uses.iter().filter(|it| self.is_moved(**it)).find_map(|name| {
            elements(self.class)
                .find(|it| !self.moved.contains(it) && it.member_name().is_some_and(|it| it.0 == name.text()))
        }) {
            // A field of the base is set up before all of the old class's, which only a plain value cannot tell.
            if !is_method(wanted) && !wanted.initializer().is_none_or(is_inert) {
                let message = format!(
                    "{} would be set up earlier in the new class; make it `private` instead of `#` first",
                    wanted.excerpt()
                );
                return Err(Refusal::new(Code::EvaluationOrder, message).at(wanted.place()));
            }
            self.moved.push(wanted);
        }
        self.moved.sort_by_key(|it| it.start());
        let is_declared_by_moved = |name: &Node<'p>| {
            self.moved.iter().any(|it| it.member_name().is_some_and(|it| it.0 == name.text()))
        };
        uses.iter().find(|it| !self.is_moved(**it) && is_declared_by_moved(it)).map_or(Ok(()), |name| {
            let message = format!("`{}` would be needed in both classes, and no other class can use it; make it `private` instead of `#` first, or move all that uses it", name.text());
            Err(Refusal::new(Code::NotApplicable, message).at(name.place()))
        })
    }

    pub(super) fn check(&self) -> Result<(), Refusal> {
        let (module, class) = (self.class.module, self.class);
        let refuse =
            |code, node: Node<'p>, message: String| Err(Refusal::new(code, message).at(node.place()));
        let taken = [class.start(), class.end() - crate::text::TextSize::new(1)]
            .into_iter()
            .find_map(|at| module.scopes.lookup_at(at, self.new_name, Space::ALL));
        if let Some(other) = taken {
            return Err(Refusal::new(
                Code::NameCollision,
                format!("`{}` is in use; choose another name", self.new_name),
            )
            .at(module.symbol(other).place()));
        }
        for &member in &self.moved {
            if member.descendants().any(|it| it.kind().as_decorator().is_some()) {
                return refuse(
                    Code::NameIsBehavior,
                    member,
                    format!(
                        "the decorator of {} would be applied to the new class; leave this method where it is",
                        member.excerpt()
                    ),
                );
            } else if member.kind().as_method_definition().is_some_and(|it| it.r#type.is_abstract())
                && !self
                    .moved
                    .iter()
                    .any(|it| it.initializer().and_then(Node::header).is_some_and(|it| it.body.is_some()))
            {
                return refuse(
                    Code::NotApplicable,
                    member,
                    "an abstract method has no code to move; name one that has".to_owned(),
                );
            }
        }
        let body = self.moved.first().map(|it| it.parent());
        let is_of_every_object = |it: &Node<'p>| {
            it.member_name().is_some_and(|it| matches!(&*it.0, "toString" | "toLocaleString" | "valueOf"))
        };
        if class.kind().as_class().is_some_and(|it| it.heritage.is_none())
            && self.types.program.config(module).is_on("noImplicitOverride")
            && let Some(member) = body
                .into_iter()
                .flat_map(Node::children)
                .filter(is_of_every_object)
                .find(|it| !self.is_moved(*it))
        {
            let message =
                format!("{} would need `override` once the class has a base; move it too", member.excerpt());
            return refuse(Code::NotApplicable, member, message);
        }
        let is_super_use = |it: &Node<'p>| {
            let (name, is_static) =
                (it.accessed().and_then(|it| it.name), it.this_frame().parent().is_static());
            matches!(it.kind(), AstKind::Super(_))
                && it.called().is_none()
                && !self.is_moved(*it)
                && it.this_frame().owner() == Some(class)
                && self.moved.iter().any(|moved| {
                    moved.is_static() == is_static
                        && name.is_none_or(|name| moved.member_name().is_some_and(|it| it.0 == name))
                })
        };
        if let Some(found) = class.descendants().find(is_super_use) {
            return refuse(
                Code::NameCapture,
                found.parent(),
                format!(
                    "{} would find the moved method, and no longer that of the base; move this code too",
                    found.parent().excerpt()
                ),
            );
        }
        let parameters = self
            .constructor()
            .filter(|_| !self.has_base())
            .and_then(Node::header)
            .map(|it| class.to(it.parameters.node_id()));
        match parameters.into_iter().flat_map(Node::descendants).find(|it| it.is_this()) {
            Some(early) => refuse(Code::EvaluationOrder, early, "a class with a base has no `this` yet in its constructor's defaults; move the default into the body first".to_owned()),
            None => Ok(()),
        }
    }

    /// The code that may list the class's own methods, or look at what it extends.
    pub(super) fn observers(&self) -> Result<Vec<(Place, &'static str)>, Refusal> {
        const REASON: &str = "this may go by the methods that the class has itself";
        let (class, mut found) = (self.class, Vec::new());
        let own = class.kind().as_class();
        found.extend(own.iter().flat_map(|it| &it.decorators).map(|it| (class.module.place(it), REASON)));
        let Some(symbol) = own.and_then(|it| class.module.declared_by(it.id.as_ref()?)) else {
            return Ok(found);
        };
        for site in references::find(self.types.program, symbol, Space::VALUE, Reach::ThroughAliases)?.sites {
            let name = Node::around(site.module, site.range);
            let is_listed = name.accessed().is_some_and(|it| it.name == Some("prototype"))
                && name.parent().accessed().is_none();
            let holder = name.parent().kind().as_array_expression().map_or(name, |_| name.parent());
            let callee =
                holder.passed().and_then(|it| it.0.callee()?.last_name()).unwrap_or_default().to_lowercase();
            if is_listed
                || callee.contains("mixin")
                || callee.contains("prototypeof")
                || callee.starts_with("getownproperty")
            {
                let is_harmless = name.parent().passed().is_some_and(|(call, index)| {
                    index == 1 && call.callee().and_then(Node::last_name) == Some("setPrototypeOf")
                });
                found.extend((!is_harmless).then(|| (site.place(), REASON)));
            }
        }
        let lists_own = |it: &Node<'p>| {
            it.callee().and_then(Node::last_name) == Some("getOwnPropertyNames")
                && it.text().contains("rototype")
        };
        found.extend(class.descendants().filter(lists_own).map(|it| (it.place(), REASON)));
        Ok(found)
    }
}

fn is_inert(value: Node<'_>) -> bool {
    match value.unwrapped().kind() {
        AstKind::ArrayExpression(it) => it.elements.is_empty(),
        AstKind::ObjectExpression(it) => it.properties.is_empty(),
        AstKind::NewExpression(it) => {
            it.arguments.is_empty()
                && ["Map", "Set", "WeakMap", "WeakSet"].iter().any(|name| it.callee.is_specific_id(name))
        }
        _ => value.unwrapped().is_literal(),
    }
}
