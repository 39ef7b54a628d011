//! What the models of libraries say of a value's members: that they are serialised, filled from outside or copied by name.

use oxc_ast::AstKind;

use super::contents::is_stored;
use super::escapes::Exposure;
use super::graph::{Graph, Mark};
use super::host::host_callee;
use crate::typescript::frameworks::decorators::{self, Decorator};
use crate::typescript::frameworks::generated::Generator;
use crate::typescript::frameworks::{files, names, queries};
use crate::typescript::modules::Model;
use crate::typescript::syntax::Node;
use crate::typescript::types::{Invocation, Origin, Shape, Type, Types};

const JSON_KEY: &str = "JSON key";

impl<'p> Graph<'_, 'p> {
    /// Adds to what the node's types tell.
    pub(super) fn visit_modelled(&mut self, node: Node<'p>) {
        let types = self.types;
        let has_models = || !types.program.modelled_dependencies(node.module.path()).is_empty();
        match node.kind() {
            AstKind::Decorator(decorator) => {
                self.visit_decorator(node.of(&decorator.expression), node.parent(), &|ty| vec![ty])
            }
            AstKind::Class(_) if has_models() => self.visit_inherited_decorators(node),
            AstKind::CallExpression(_) if node.parent().kind().as_decorator().is_none() && has_models() => {
                self.visit_generated_call(node);
                for (text, owner) in queries::computed_members(types, node) {
                    let members = self.declarations_in(owner);
                    self.used_unseen(
                        &members,
                        text,
                        "this query is given a member's name when the program runs",
                    );
                }
                if let Some(model) = names::model_of_call(types, node) {
                    self.visit_modelled_call(node, model);
                }
            }
            AstKind::TSTypeReference(reference) if reference.type_arguments.is_some() && has_models() => {
                let name = names::resolved(types.program, node.to(reference.type_name.node_id()));
                name.and_then(|name| types.program.model(&name))
                    .into_iter()
                    .for_each(|model| self.visit_wire(node, model));
            }
            AstKind::StaticMemberExpression(_)
                if node.wrapped().accessed().is_none() && node.called().is_none() && has_models() =>
            {
                if let Some(kind) = names::model_of(types, node).and_then(|model| model.fills.as_ref()) {
                    let whole = node.wrapped();
                    let pattern = whole.parent().binder().map(|binder| types.declared(binder.node));
                    for taken in
                        [types.of_node(whole)].into_iter().chain(types.destination(whole)).chain(pattern)
                    {
                        self.fill(node, taken, kind);
                    }
                }
            }
            _ => {}
        }
    }

    /// `by` has serialised these, which have come from `origin`.
    pub(super) fn note_serialised(&mut self, shown: &[Node<'p>], origin: Node<'p>, by: Node<'p>) {
        // In a template, this stands for keys that become attributes.
        if shown.is_empty() || crate::workspace::template_of(&by.module.source).is_some() {
            return;
        }
        let kind = match names::model_of_call(self.types, by).and_then(|model| model.serialises.as_deref()) {
            Some(kind) => kind,
            None if host_callee(self.types, by) == "URLSearchParams" => "query key",
            None => JSON_KEY,
        };
        self.mark(shown, &Mark::Outside(origin, kind));
    }

    /// These are taken from data that `place` has parsed. Of a library that is only told their type, that is not known.
    pub(super) fn note_parsed(&mut self, inside: &[Node<'p>], place: Node<'p>) {
        let signature =
            place.callee().filter(|_| !inside.is_empty()).map(|_| self.types.called_signature(place));
        let is_told = |signature: Option<_>| {
            signature.is_none_or(|own: crate::typescript::types::Signature<'p>| {
                names::package_holding(own.node.module).is_some()
            })
        };
        if !signature.is_some_and(is_told) {
            self.mark(inside, &Mark::Outside(place, JSON_KEY));
        }
    }

    /// Whether a framework looks for this export, in which case it is known how that calls it.
    pub(super) fn visit_route(&mut self, definition: Node<'p>, name: &str, ty: Type) -> bool {
        let types = self.types;
        if files::looking_for(types.program, definition.module, name).is_none() {
            return false;
        }
        let frameworks = types.program.frameworks(definition.module.path());
        let mut seen = vec![ty];
        for signature in
            [Invocation::Call, Invocation::New].into_iter().flat_map(|how| types.signatures(ty, how).to_vec())
        {
            let result = types.awaited(types.result(&signature));
            // Where a response is made, its body is serialised.
            seen.extend(types.alternatives(result).into_iter().filter(|&option| !is_response(types, option)));
            seen.extend(types.parameters(&signature).iter().map(|parameter| parameter.ty));
        }
        let mut inside: Vec<_> = seen.iter().flat_map(|&part| self.reachable(part).to_vec()).collect();
        for (prop, kind) in frameworks.into_iter().flat_map(|framework| &framework.routes.props) {
            for given in seen.iter().filter_map(|&part| types.property(part, prop).found()) {
                let keys = self.fill(definition, types.content(&given), kind);
                inside.retain(|member| !keys.contains(member));
            }
        }
        inside.retain(|member| !member.is_hidden());
        self.used_unseen(
            &inside,
            definition,
            "the framework loads this, and goes by the names that it takes and gives",
        );
        true
    }

    fn visit_modelled_call(&mut self, call: Node<'p>, model: &'p Model) {
        let (types, arguments) = (self.types, call.arguments());
        self.visit_wire(call, model);
        for &argument in arguments.iter().skip(model.payload).filter(|_| model.serialises.is_some()) {
            self.serialise(argument.unwrapped(), types.argument_type(argument.unwrapped()), call);
        }
        if let (true, &[class, source, ..]) = (model.copies, &arguments[..]) {
            let (given, class) = (types.argument_type(source.unwrapped()), types.of_node(class));
            let made =
                types.signatures(class, Invocation::New).first().map(|signature| types.result(signature));
            for option in types.alternatives(given) {
                self.relate_at(
                    source,
                    types.array_element(option).unwrap_or(option),
                    made.unwrap_or(Type::UNRESOLVED),
                );
            }
        }
    }

    /// A generated client takes the keys of its arguments for the fields of its schema.
    fn visit_generated_call(&mut self, call: Node<'p>) {
        let types = self.types;
        let generators = Generator::all(types.program, call.module.path());
        let Some(signature) = generators.first().and_then(|_| types.called_signature(call)) else { return };
        if generators.iter().any(|generator| generator.has_made(&signature.node.module.source)) {
            for argument in call.arguments() {
                let inside = self.stored_in(types.argument_type(argument));
                self.used_unseen(
                    &inside,
                    argument,
                    "the generated client takes its name for that of a field of the schema",
                );
            }
        }
    }

    fn visit_wire(&mut self, place: Node<'p>, model: &'p Model) {
        for (argument, kind) in
            place.type_arguments().into_iter().zip(&model.wire).filter(|(_, kind)| !kind.is_empty())
        {
            self.fill(place, self.types.written(argument), kind);
        }
    }

    /// What decorates the members of a generic base sees the types that `class` gives to that.
    fn visit_inherited_decorators(&mut self, class: Node<'p>) {
        let types = self.types;
        for base in decorators::lineage(types.program, class).into_iter().skip(1) {
            let given = types.as_base(types.own_type(class), base).map(|it| types.constituents(it));
            let variables = base.type_parameters().map(|it| types.make(Shape::Parameter(it)));
            let pairs: Vec<_> = variables.zip(given.unwrap_or_default()).collect();
            let held = |ty: Type| {
                pairs.iter().filter(|it| types.variables(ty).contains(&it.0)).map(|it| it.1).collect()
            };
            for node in base.descendants().filter(|_| !pairs.is_empty()) {
                if let AstKind::Decorator(decorator) = node.kind() {
                    self.visit_decorator(node.of(&decorator.expression), node.parent(), &held);
                }
            }
        }
    }

    /// `seen` gives the types that stand for one of the target's.
    fn visit_decorator(&mut self, written: Node<'p>, target: Node<'p>, seen: &dyn Fn(Type) -> Vec<Type>) {
        let types = self.types;
        let function =
            target.kind().as_method_definition().and(target.initializer()).and_then(Node::callable);
        // What it gives is often written as `any`.
        let given: Vec<_> = match function {
            Some(function) => {
                let results = function.results().into_iter().map(|result| types.of_node(result.unwrapped()));
                results.chain([types.return_type(function.node)]).collect()
            }
            None if target.kind().as_class().is_some() => return,
            None => vec![types.declared(target)],
        };
        let given: Vec<_> = given.into_iter().flat_map(seen).collect();
        for decoration in decorators::of(types.program, written) {
            match decoration.by {
                Decorator::Modelled(model, _) => {
                    let first = decoration.applied.arguments().first().map(|first| first.unwrapped());
                    let embeds = model.embedded.is_some() && first.is_some_and(Node::is_function);
                    for &ty in &given {
                        if let Some(kind) = &model.fills {
                            self.fill(written, ty, kind);
                        } else if model.serialises.is_some() && !embeds {
                            self.serialise(written, ty, decoration.applied);
                        } else if model.supplies {
                            self.relate_at(written, supplied_by(types, decoration.applied), ty);
                        }
                    }
                }
                Decorator::Unknown(_) => {
                    let taken = function
                        .iter()
                        .flat_map(|function| function.binders())
                        .flat_map(|binder| seen(types.declared(binder.node)));
                    for ty in given.iter().copied().chain(taken) {
                        let inside = self.stored_in(ty);
                        self.used_unseen(
                            &inside,
                            written,
                            "a library sees the type here, and may fill or serialise it by its keys",
                        );
                    }
                }
                Decorator::Own => {}
            }
        }
    }

    fn serialise(&mut self, origin: Node<'p>, ty: Type, by: Node<'p>) {
        self.expose(origin, ty, Exposure::Serialised, by);
        self.mark_inside(ty, &Mark::Leaks);
    }

    /// A value of `ty` is made at `place` from keys of this kind. Answers with their declarations.
    fn fill(&mut self, place: Node<'p>, ty: Type, kind: &'p str) -> Vec<Node<'p>> {
        let inside = self.stored_in(ty);
        self.shown(&inside, place, "this data comes from outside, with the keys that it has there");
        self.mark(&inside, &Mark::Outside(place, kind));
        self.mark(&inside, &Mark::Enters);
        inside
    }

    fn stored_in(&mut self, ty: Type) -> Vec<Node<'p>> {
        self.reachable(ty)
            .iter()
            .copied()
            .filter(|member| is_stored(*member) && !member.is_hidden())
            .collect()
    }
}

/// Whether the model of the callee tells all that it does with the members of the argument at `index`.
pub(super) fn accounts_for<'p>(types: &Types<'p>, call: Node<'p>, index: usize) -> bool {
    let is_list = call
        .arguments()
        .get(index)
        .is_some_and(|given| given.unwrapped().kind().as_array_expression().is_some());
    let is_seen = !types.program.modelled_dependencies(call.module.path()).is_empty();
    names::model_of_call(types, call).is_some_and(|model| {
        model.by_types
            || model.compares && is_list
            || is_seen && model.serialises.is_some() && index >= model.payload
    })
}

/// What a parameter's decorator gives it: the result of the function that it was made from, if there is one.
fn supplied_by<'p>(types: &Types<'p>, decorator: Node<'p>) -> Type {
    let maker = decorator.callee().map(|callee| names::constant(types.program, callee));
    let function = maker.and_then(|maker| maker.arguments().first().map(|first| first.unwrapped()));
    let result = function
        .filter(|function| function.is_function())
        .map(|function| types.awaited(types.return_type(function)));
    result.unwrap_or_else(|| types.make(Shape::Any(Origin::Library)))
}

fn is_response(types: &Types<'_>, ty: Type) -> bool {
    matches!(types.shape(types.standard("Response", &[])), Shape::Instance(response, _) if types.as_base(ty, *response).is_some())
}
