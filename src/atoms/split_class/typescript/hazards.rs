//! What would go wrong if the methods lay one step further up the chain of prototypes.

use oxc_ast::AstKind;

use super::{Split, elements, is_method};
use crate::report::{Code, Place, Refusal};
use crate::rewrite::typescript::refusal;
use crate::typescript::effects::callees;
use crate::typescript::frameworks::decorators;
use crate::typescript::references::{self, Form, Reach};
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
                refusal(
                    Code::EvaluationOrder,
                    wanted,
                    "would be set up earlier in the new class; make it `private` instead of `#` first",
                )
                .unless_accepted()?;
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
        // A container takes inherited methods as they come, but routes are tried in the order in which it finds them.
        let only_constructs = |written: Node<'p>| {
            let seen = decorators::of(self.types.program, written);
            seen.iter().all(|it| it.model().is_some_and(|model| model.supplies && !model.route))
        };
        let watchers = decorators::written_on(class).filter(|it| !only_constructs(*it));
        found.extend(watchers.map(|it| (it.parent().place(), REASON)));
        let Some(symbol) = own.and_then(|it| class.module.declared_by(it.id.as_ref()?)) else {
            return Ok(found);
        };
        for site in references::find(self.types.program, symbol, Space::VALUE, Reach::ThroughAliases)?.sites {
            let word = Node::around(site.module, site.range);
            let name = if site.form == Form::Member { word.parent() } else { word }.wrapped();
            let list = name.parent().kind().as_array_expression().map_or(name, |_| name.parent().wrapped());
            let is_shown = name.accessed().is_some() && takes_prototype(name.parent())
                || list.passed().is_some_and(|it| self.may_reflect(it.0, Argument::Class));
            found.extend(is_shown.then(|| (site.place(), REASON)));
        }
        let is_shown = |it: &Node<'p>| {
            lists_prototype(*it)
                || it.is_this()
                    && it.wrapped().passed().is_some_and(|it| self.may_reflect(it.0, Argument::Instance))
        };
        found.extend(class.descendants().filter(is_shown).map(|it| (it.place(), REASON)));
        Ok(found)
    }

    /// Whether a call may list the methods of its argument's class, itself or through the functions that it calls.
    fn may_reflect(&self, call: Node<'p>, argument: Argument) -> bool {
        let (types, Some(callee)) = (self.types, call.callee()) else { return false };
        let Some(function) = callees::definition(types.program, callee).filter(|it| it.is_in_project())
        else {
            let name = callee.last_name().unwrap_or_default().to_lowercase();
            let is_library = !name.is_empty()
                && callees::meant(types.program, callee.unwrapped())
                    .is_none_or(|it| !it.module.path().is_in_project())
                && callee.unwrapped().symbol().is_some();
            return match argument {
                Argument::Class => {
                    ["mixin", "prototypeof", "getownproperty", "ownkeys"].iter().any(|it| name.contains(it))
                }
                // As `autoBind(this)` does.
                Argument::Instance => is_library && call.frame().is_constructor(),
            };
        };
        let (mut functions, mut done) = (vec![function], 0);
        while let Some(&function) = functions.get(done) {
            done += 1;
            for node in function.descendants() {
                if lists_prototype(node) || argument == Argument::Class && takes_prototype(node) {
                    return true;
                }
                let next = node.callee().and_then(|it| callees::definition(types.program, it));
                functions.extend(
                    next.filter(|it| it.is_function() && it.is_in_project() && !functions.contains(it)),
                );
            }
        }
        false
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Argument {
    Class,
    Instance,
}

/// Whether it is `x.prototype`, taken as a whole and not only to be inherited from.
fn takes_prototype(access: Node<'_>) -> bool {
    let whole = access.wrapped();
    let is_inherited = whole.passed().is_some_and(|(call, index)| {
        index == 1 && call.callee().and_then(Node::last_name) == Some("setPrototypeOf")
    });
    access.access().is_some_and(|it| it.name == Some("prototype"))
        && whole.accessed().is_none()
        && !is_inherited
}

/// Whether it lists the own keys of an object, in a function that gets hold of a prototype.
fn lists_prototype(call: Node<'_>) -> bool {
    let name = call.callee().and_then(Node::last_name);
    matches!(name, Some("getOwnPropertyNames" | "getOwnPropertyDescriptors" | "ownKeys"))
        && call
            .frame()
            .descendants()
            .any(|it| takes_prototype(it) || matches!(it.last_name(), Some("getPrototypeOf" | "__proto__")))
}

fn is_inert(value: Node<'_>) -> bool {
    match value.unwrapped().kind() {
        AstKind::ArrayExpression(it) => it.elements.is_empty(),
        AstKind::ObjectExpression(it) => it.properties.is_empty(),
        AstKind::NewExpression(it) => {
            it.arguments.is_empty()
                && ["Map", "Set", "WeakMap", "WeakSet"]
                    .iter()
                    .any(|name| it.callee.without_parentheses().is_specific_id(name))
        }
        _ => value.unwrapped().is_literal(),
    }
}
