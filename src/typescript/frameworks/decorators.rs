//! Who sees a class, a member or a parameter: its decorators, its bases and what it implements.

use oxc_ast::AstKind;

use super::names;
use crate::typescript::effects::callees;
use crate::typescript::modules::Model;
use crate::typescript::syntax::Node;
use crate::typescript::{Module, Program, libraries};

/// Decorators of the project that only apply others are looked through, this deep.
const DEEPEST: usize = 6;

#[derive(Clone)]
pub(crate) struct Decoration<'p> {
    /// What stands after the `@`, after `extends` or after `implements`.
    pub(crate) written: Node<'p>,
    /// That, or the code of the project's own decorator that applies the library's.
    pub(crate) applied: Node<'p>,
    pub(crate) by: Decorator<'p>,
}

#[derive(Clone)]
pub(crate) enum Decorator<'p> {
    /// With its resolved name.
    Modelled(&'p Model, String),
    /// One of this package, which has no model of it.
    Unknown(String),
    /// It runs code of the project, or of a library that goes by no name.
    Own,
}

impl<'p> Decoration<'p> {
    pub(crate) fn model(&self) -> Option<&'p Model> {
        if let Decorator::Modelled(model, _) = self.by { Some(model) } else { None }
    }

    pub(crate) fn name(&self) -> &str {
        if let Decorator::Modelled(_, name) = &self.by { name } else { "" }
    }
}

/// Those of `target` itself.
pub(crate) fn on<'p>(program: &'p Program, target: Node<'p>) -> Vec<Decoration<'p>> {
    written_on(target).flat_map(|written| of(program, written)).collect()
}

pub(crate) fn written_on(target: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let decorators = match target.kind() {
        AstKind::Class(class) => &class.decorators[..],
        AstKind::MethodDefinition(method) => &method.decorators[..],
        AstKind::PropertyDefinition(field) => &field.decorators[..],
        AstKind::AccessorProperty(field) => &field.decorators[..],
        AstKind::FormalParameter(parameter) => &parameter.decorators[..],
        _ => &[],
    };
    decorators.iter().map(move |decorator| target.of(&decorator.expression))
}

/// What the expression after one `@` comes to.
pub(crate) fn of<'p>(program: &'p Program, written: Node<'p>) -> Vec<Decoration<'p>> {
    let (mut found, mut waiting) = (Vec::new(), vec![(written, 0)]);
    while let Some((expression, depth)) = waiting.pop() {
        let applied = names::constant(program, expression);
        let callee = applied.callee().unwrap_or(applied);
        let own = callees::definition(program, callee);
        let results = own.filter(|_| callee != applied).and_then(Node::callable).map(|own| own.results());
        let parts = match modelled(program, callee) {
            Some(Decorator::Modelled(model, _)) if model.combines => applied.arguments(),
            Some(by) => {
                found.push(Decoration { written, applied, by });
                continue;
            }
            None => results.unwrap_or_default(),
        };
        let is_passed_on =
            |part: &Node<'p>| part.unwrapped().callee().is_some() || part.unwrapped().is_name();
        if depth < DEEPEST && !parts.is_empty() && parts.iter().all(is_passed_on) {
            waiting.extend(parts.into_iter().rev().map(|part| (part, depth + 1)));
        } else {
            // One of the project may apply a library's.
            let inner = own.into_iter().flat_map(Node::descendants).filter_map(Node::callee);
            let package =
                [callee].into_iter().chain(inner).find_map(|used| libraries::package_behind(program, used));
            found.push(Decoration {
                written,
                applied,
                by: package.map_or(Decorator::Own, Decorator::Unknown),
            });
        }
    }
    found
}

/// Whether a decorator without a model is given `target`.
pub(crate) fn has_unmodelled<'p>(program: &'p Program, target: Node<'p>) -> bool {
    on(program, target).iter().any(|decoration| decoration.model().is_none())
}

/// The class, then the project's classes that it extends.
pub(crate) fn lineage<'p>(program: &'p Program, class: Node<'p>) -> Vec<Node<'p>> {
    let mut classes = vec![class];
    while let Some(base) = classes.last().and_then(|heir| callees::definition(program, base_of(*heir)?))
        && base.kind().as_class().is_some()
        && !classes.contains(&base)
    {
        classes.push(base);
    }
    classes
}

/// The base and the interfaces of the class itself that have a model.
pub(crate) fn heritage<'p>(program: &'p Program, class: Node<'p>) -> Vec<Decoration<'p>> {
    let interfaces = class.kind().as_class().into_iter().flat_map(|own| &own.implements);
    let written =
        base_of(class).into_iter().chain(interfaces.map(|name| class.to(name.expression.node_id())));
    written
        .filter_map(|written| Some(Decoration { written, applied: written, by: modelled(program, written)? }))
        .collect()
}

pub(crate) fn members_of(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let members = class.kind().as_class().into_iter().flat_map(|own| &own.body.body);
    members.map(move |member| class.to(member.node_id()))
}

/// Whether a framework calls a member of this name on instances of the class.
pub(crate) fn calls_by_name<'p>(program: &'p Program, class: Node<'p>, name: &str) -> bool {
    let seen = lineage(program, class)
        .into_iter()
        .flat_map(|own| [on(program, own), heritage(program, own)].concat());
    let mut models =
        seen.filter_map(|decoration| decoration.model()).chain(program.frameworks(class.module.path()));
    models.any(|model| model.uses_member(name))
}

/// The decorator or the call that hands something of the file to a library, which may keep it, as the file loads.
pub(crate) fn registration<'p>(program: &'p Program, module: &'p Module) -> Option<Node<'p>> {
    let has_models = !program.modelled_dependencies(module.path()).is_empty();
    let registers = |node: &Node<'p>| match node.kind() {
        // What decorates a member waits for its class to be used.
        AstKind::Class(_) => on(program, *node).iter().any(|decoration| match decoration.by {
            Decorator::Modelled(model, _) => model.registers,
            Decorator::Unknown(_) => true,
            Decorator::Own => false,
        }),
        AstKind::CallExpression(_) if has_models => {
            names::plain_model_of_call(program, *node).is_some_and(|model| model.registers)
        }
        _ => false,
    };
    let root = (has_models || module.source.text().contains('@')).then(|| super::nodes(module).next())??;
    root.descendants_outside(|node| node.is_function() || node.kind().as_class().is_some()).find(registers)
}

fn base_of(class: Node<'_>) -> Option<Node<'_>> {
    Some(class.of(class.kind().as_class()?.heritage_expression()?))
}

fn modelled<'p>(program: &'p Program, value: Node<'p>) -> Option<Decorator<'p>> {
    let name = names::resolved(program, value)?.trim_end_matches("()").to_owned();
    Some(Decorator::Modelled(program.model(&name)?, name))
}
