//! The declared types of variables, parameters, patterns and members.

use std::rc::Rc;

use oxc_ast::AstKind;
use oxc_ast::ast::{MethodDefinitionKind, PropertyKind, TSMethodSignatureKind};

use super::shape::{Arity, Origin, Shape, Value};
use super::{Node, Type, Types};
use crate::typescript::frameworks::decorators;
use crate::typescript::modules::Meaning;
use crate::typescript::{Space, Spanned, Symbol};

impl<'p> Types<'p> {
    /// Without narrowing. Of a `let` or an array that starts empty, all that it is ever given.
    pub(crate) fn of_symbol(&self, symbol: Symbol<'p>) -> Type {
        self.ask(&self.tables.symbols, symbol, || {
            match self.program.meaning(symbol, Space::VALUE) {
                Meaning::Symbol(own) if own == symbol => {}
                other => return self.of_entity(other),
            }
            let mut parts = Vec::new();
            let declarations: Vec<_> = symbol.declarations(Space::VALUE).collect();
            for declaration in &declarations {
                let node = Node::new(symbol.module, declaration.node);
                match node.kind() {
                    AstKind::Function(it) if it.body.is_some() && !parts.is_empty() => {}
                    AstKind::Function(_) | AstKind::Class(_) => parts.push(self.of_node(node)),
                    AstKind::TSEnumDeclaration(_) | AstKind::TSNamespaceDeclaration(_) => {}
                    AstKind::TSEnumMember(_) => return self.declared(node),
                    _ => {
                        let name = symbol.module.scopes.occurrence_at(declaration.name.start());
                        return name.map_or(Type::UNRESOLVED, |it| self.declared(node.to(it.node)));
                    }
                }
            }
            let is_namespace = symbol.declared().space().meets(Space::NAMESPACE);
            parts.extend(is_namespace.then(|| self.make(Shape::Namespace(Meaning::Symbol(symbol)))));
            if parts.is_empty() { Type::UNRESOLVED } else { self.intersection(parts) }
        })
    }

    /// The type that a binding, a pattern, a parameter or a member is declared with. An optional member's or
    /// parameter's is without `undefined`.
    pub(crate) fn declared(&self, node: Node<'p>) -> Type {
        self.questions.turn_to(node);
        self.ask(&self.tables.declared, node, || self.declare(node))
    }

    /// The declarator of a variable whose type follows what it is given: `let x;` or `const x = [];`.
    pub(super) fn evolving(&self, symbol: Symbol<'p>) -> Option<Node<'p>> {
        let declarator = Node::new(symbol.module, symbol.declarations(Space::VALUE).next()?.node);
        let own = declarator
            .kind()
            .as_variable_declarator()
            .filter(|it| it.type_annotation.is_none() && it.id.is_binding_identifier())?;
        let statement = declarator.parent();
        let is_plain = !matches!(
            statement.parent().kind(),
            AstKind::ForInStatement(_) | AstKind::ForOfStatement(_) | AstKind::ExportDeclaration(_)
        );
        let is_constant =
            statement.kind().as_variable_declaration().is_some_and(|it| it.kind.is_const() || it.declare);
        let starts_empty = own
            .init
            .as_ref()
            .map(|it| it.without_parentheses())
            .is_none_or(|it| it.is_null() || it.is_undefined());
        (is_plain
            && !symbol.module.is_declaration_file()
            && (starts_empty && !is_constant || starts_as_empty_array(declarator)))
        .then_some(declarator)
    }

    /// What the parts of a pattern are taken from.
    fn bound_value(&self, pattern: Node<'p>) -> Type {
        let holder = pattern.parent();
        match holder.kind() {
            AstKind::FormalParameter(it) if it.optional => self.or_undefined(self.declared(holder)),
            AstKind::FormalParameter(it) if it.initializer.is_some() && it.type_annotation.is_none() => {
                self.filter(self.declared(holder), &|it| it != Type::UNDEFINED)
            }
            AstKind::VariableDeclarator(_) | AstKind::FormalParameter(_) | AstKind::CatchParameter(_) => {
                self.declared(holder)
            }
            AstKind::AssignmentPattern(it) => {
                let given = self.filter(self.bound_value(holder), &|it| it != Type::UNDEFINED);
                let default = self.of_node(holder.of(&it.right));
                match self.assignable(default, given) {
                    super::Verdict::No => self.union([given, self.widen(default)]),
                    _ => given,
                }
            }
            AstKind::BindingProperty(it) => {
                let object = self.declared(holder.parent());
                let Some(name) = self.declared_name(holder) else {
                    return self.indexed(object, self.of_node(holder.to(it.key.node_id())));
                };
                let source =
                    holder.parent().parent().kind().as_variable_declarator().and_then(|it| it.init.as_ref());
                let declared = self.unchecked(holder, self.member(object, &name), object, || {
                    self.string(&name, false, None)
                });
                source.map_or(declared, |it| self.narrowed_member(holder.of(it), &name, declared))
            }
            AstKind::ArrayPattern(it) => {
                let index = it
                    .elements
                    .iter()
                    .position(|it| it.as_ref().is_some_and(|it| it.node_id() == pattern.id));
                let lists = self.alternatives(self.upper_bound(self.declared(holder)));
                self.union(lists.into_iter().map(|list| {
                    let element = self.list_element(list, index).unwrap_or_else(|| self.iterated(list));
                    let key = || self.string(&index.unwrap_or_default().to_string(), false, None);
                    self.unchecked(holder, element, list, key)
                }))
            }
            AstKind::BindingRestElement(_) => self.rest_of(holder.parent()),
            _ => Type::UNRESOLVED,
        }
    }

    fn rest_of(&self, holder: Node<'p>) -> Type {
        let whole = self.declared(holder);
        match holder.kind() {
            AstKind::ObjectPattern(it) => {
                let gone: Rc<[_]> = it
                    .properties
                    .iter()
                    .filter_map(|it| self.declared_name(holder.to(it.node_id())))
                    .collect();
                let each = self.alternatives(whole).into_iter().filter(|it| !it.is_nullish());
                self.union(each.map(|it| {
                    if self.is_opaque(it) { it } else { self.make(Shape::Without(it, gone.clone())) }
                }))
            }
            AstKind::ArrayPattern(it) => match self.shape(self.resolve(whole)) {
                Shape::Tuple(elements, _) => self.parameters_from(elements, it.elements.len()),
                _ => self.array(self.iterated(whole)),
            },
            _ => whole,
        }
    }

    /// Where the value of a parameter comes from, if its decorator says so and its type says nothing.
    fn origin_of_supplied(&self, parameter: Node<'p>) -> Option<Origin> {
        parameter
            .kind()
            .as_formal_parameter()
            .filter(|it| self.traced.is_some() && !it.decorators.is_empty())?;
        self.annotated(parameter).is_none_or(|it| self.is_top(it)).then_some(())?;
        let mut models = decorators::on(self.program, parameter).into_iter().filter_map(|it| it.model());
        Some(if models.any(|it| it.fills.is_some()) { Origin::Parsed } else { Origin::Library })
    }

    fn declare(&self, node: Node<'p>) -> Type {
        if let Some(origin) = self.origin_of_supplied(node) {
            return self.make(Shape::Any(origin));
        } else if let Some(written) = self.annotated(node) {
            return self.keeping_origin(written, node.initializer());
        }
        let function = |it: Node<'p>| self.make(Shape::Function(it, Rc::from([])));
        let first_parameter = |it: Node<'p>| {
            it.header()
                .and_then(|it| it.parameters.items.first())
                .map_or(Type::UNRESOLVED, |first| self.declared(it.to(first.node_id())))
        };
        let implicit = if node.module.is_javascript() || node.module.is_declaration_file() {
            Type::ANY
        } else {
            Type::UNRESOLVED
        };
        match node.kind() {
            AstKind::BindingIdentifier(_) => match node.symbol().filter(|&it| self.evolving(it).is_some()) {
                Some(symbol) => self.all_given(symbol, node.parent()),
                None if is_constant(node) => self.bound_value(node),
                None => self.widen(self.bound_value(node)),
            },
            AstKind::ObjectPattern(_) | AstKind::ArrayPattern(_) => self.bound_value(node),
            AstKind::VariableDeclarator(_) => match (node.initializer(), node.parent().parent().kind()) {
                (Some(value), _) => self.of_node(value),
                (_, AstKind::ForOfStatement(it)) if it.r#await => {
                    self.awaited(self.iterated_either_way(self.of_node(node.of(&it.right))))
                }
                (_, AstKind::ForOfStatement(it)) => self.iterated(self.of_node(node.of(&it.right))),
                (_, AstKind::ForInStatement(it)) => {
                    match self.non_nullish(self.of_node(node.of(&it.right))) {
                        object if matches!(self.shape(object), Shape::Parameter(_)) => {
                            self.standard("Extract", &[self.make(Shape::Keyof(object)), Type::STRING])
                        }
                        _ => Type::STRING,
                    }
                }
                _ => implicit,
            },
            AstKind::CatchParameter(_)
                if self.program.config(node.module).is_on("useUnknownInCatchVariables") =>
            {
                Type::UNKNOWN
            }
            AstKind::CatchParameter(_) => Type::ANY,
            AstKind::FormalParameter(_) | AstKind::FormalParameterRest(_) => {
                let own = || node.initializer().map(|it| self.widen(self.of_node(it)));
                // Only what stands as a value, and a setter, can have a context that inference has missed.
                let function = node.parent().parent();
                let method = function.parent().kind().as_method_definition();
                let is_alone = method
                    .map_or(function.kind().as_function().is_some_and(|it| it.is_declaration()), |it| {
                        it.kind != MethodDefinitionKind::Set
                    });
                let is_any = is_alone
                    && node.kind().as_formal_parameter().is_some_and(|it| it.pattern.is_binding_identifier())
                    && !self.program.config(node.module).is_on("noImplicitAny");
                self.parameter_from_context(node).or_else(own).unwrap_or(if is_any {
                    Type::ANY
                } else {
                    implicit
                })
            }
            AstKind::PropertyDefinition(_) | AstKind::AccessorProperty(_) => match node.initializer() {
                Some(value) if node.is_readonly() => self.of_node(value),
                Some(value) => self.widen(self.of_node(value)),
                None => implicit,
            },
            AstKind::MethodDefinition(it) => match (it.kind, node.to(it.value.node_id())) {
                (MethodDefinitionKind::Get, getter) => self.return_type(getter),
                (MethodDefinitionKind::Set, setter) => first_parameter(setter),
                (_, method) => function(method),
            },
            AstKind::TSMethodSignature(it) => match it.kind {
                TSMethodSignatureKind::Get => self.return_type(node),
                TSMethodSignatureKind::Set => first_parameter(node),
                TSMethodSignatureKind::Method => function(node),
            },
            AstKind::ObjectProperty(it) => match (it.kind, node.of(&it.value)) {
                (PropertyKind::Get, getter) => self.return_type(getter),
                (PropertyKind::Set, setter) => first_parameter(setter),
                (PropertyKind::Init, value) => self.stored(value),
            },
            AstKind::JSXAttribute(_) => node.initializer().map_or(Type::TRUE, |it| self.stored(it)),
            AstKind::TSEnumMember(_) => self.literal(Value::EnumMember(node), true),
            AstKind::StaticMemberExpression(_)
                if let Some(it) = node.parent().kind().as_assignment_expression() =>
            {
                match self.widen(self.of_node(node.of(&it.right))) {
                    empty if empty == self.array(Type::NEVER) => self.array(Type::ANY),
                    ty => ty,
                }
            }
            _ => implicit,
        }
    }

    fn all_given(&self, symbol: Symbol<'p>, declarator: Node<'p>) -> Type {
        let is_array = starts_as_empty_array(declarator);
        let mut given = vec![match declarator.initializer() {
            _ if is_array => Type::NEVER,
            Some(value) => self.of_node(value),
            None => Type::UNDEFINED,
        }];
        for name in symbol
            .occurrences()
            .filter(|it| it.range.start() >= declarator.end())
            .map(|it| declarator.to(it.node))
        {
            let assigned = |target: Node<'p>| {
                let assignment = target
                    .parent()
                    .kind()
                    .as_assignment_expression()
                    .filter(|it| it.left.node_id() == target.id)?;
                let is_replaced = assignment.operator.is_assign() || assignment.operator.is_logical();
                Some(if is_replaced {
                    self.widen(self.of_node(target.of(&assignment.right)))
                } else {
                    Type::NEVER
                })
            };
            match name.accessed() {
                _ if name.is_target() && name.parent().kind().as_update_expression().is_none() => {
                    let value = assigned(name).unwrap_or(Type::UNRESOLVED);
                    given.push(if is_array { self.iterated(value) } else { value });
                }
                Some(access) if is_array && matches!(access.name, Some("push" | "unshift")) => {
                    let values = name.parent().called().map(Node::arguments).unwrap_or_default();
                    given.extend(values.into_iter().map(|it| self.without_literals(self.argument_type(it))));
                }
                Some(access) if is_array && access.name.is_none() => given.extend(assigned(name.parent())),
                _ => {}
            }
        }
        match self.best_common(given) {
            Type::NEVER => self.array(Type::UNRESOLVED),
            element if is_array => self.array(element),
            whole => whole,
        }
    }

    /// `None` if the function stands where no signature is expected.
    fn parameter_from_context(&self, parameter: Node<'p>) -> Option<Type> {
        let function = parameter.parent().parent();
        let items = &function.header()?.parameters.items;
        let index = items.iter().position(|it| it.node_id() == parameter.id);
        if let Some(call) = function.called() {
            return Some(self.widen(self.of_node(*call.arguments().get(index?)?)));
        }
        let member = function.parent();
        if member.kind().as_method_definition().is_some_and(|it| it.kind == MethodDefinitionKind::Set) {
            let siblings = self.members(member.owner()?, member.is_static());
            return siblings
                .named(&member.member_name()?.0)
                .iter()
                .find(|it| super::functions::is_getter(**it))
                .map(|&it| self.declared(it));
        }
        let given = match self.expected_signature(function)? {
            Ok(signature) => self.parameters(&signature),
            Err(opaque) => return Some(opaque),
        };
        let ty = match index {
            Some(index) => self.parameter_at(&given, index)?,
            None => self.parameters_from(&given, items.len()),
        };
        let is_rest_of_any =
            index.is_none() && given.iter().all(|it| it.arity != Arity::Rest) && given.len() < items.len();
        (!is_rest_of_any).then_some(ty)
    }
}

fn starts_as_empty_array(declarator: Node<'_>) -> bool {
    declarator
        .initializer()
        .is_some_and(|it| it.kind().as_array_expression().is_some_and(|it| it.elements.is_empty()))
}

fn is_constant(name: Node<'_>) -> bool {
    name.symbol().is_some_and(|it| it.flags().is_const_variable())
}
