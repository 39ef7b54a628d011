//! Each place that spells the name as a member, and what its own surroundings tie it to.

use oxc_ast::AstKind;

use super::assignments::assigned_to;
use super::graph::{Graph, Mark};

use super::host::host_callee;
use super::lookups::KeyedAccess;
use crate::text::TextRange;
use crate::typescript::references::qualifier_of;
use crate::typescript::syntax::Node;
use crate::typescript::types::{Lookup, Origin, Shape, Type, Types, prototypes};
use crate::typescript::{Module, Space};

#[derive(Clone, Copy)]
pub(crate) struct Spelling<'p> {
    pub(crate) node: Node<'p>,
    pub(crate) range: TextRange,
    pub(crate) role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Also a key of an object literal and an attribute of a JSX tag.
    Declaration,
    /// After a dot, as the key of a pattern, or as a bare enum member.
    Use,
    /// A string or a literal type, which may be a key.
    String,
}

pub(crate) fn spellings<'p>(module: &'p Module, name: &str) -> Vec<Spelling<'p>> {
    let each = module.nodes().iter().filter_map(|it| {
        let text = match it.kind() {
            AstKind::IdentifierName(it) => it.name.as_str(),
            AstKind::IdentifierReference(it) => it.name.as_str(),
            AstKind::BindingIdentifier(it) => it.name.as_str(),
            AstKind::JSXIdentifier(it) => it.name.as_str(),
            AstKind::StringLiteral(it) => it.value.as_str(),
            AstKind::TemplateLiteral(it) => it.single_quasi()?.as_str(),
            AstKind::PrivateIdentifier(it) => module.text(it),
            _ => return None,
        };
        (text == name).then(|| spelling(Node::new(module, it.id())))?
    });
    each.collect()
}

fn spelling(word: Node<'_>) -> Option<Spelling<'_>> {
    use crate::typescript::Spanned;
    let parent = word.parent();
    let is_key = parent.key().is_some_and(|it| it.node_id() == word.id);
    let (node, role) = match (word.kind(), parent.kind()) {
        (AstKind::BindingIdentifier(_), AstKind::FormalParameter(it)) if it.has_modifier() => {
            (parent, Role::Declaration)
        }
        (AstKind::IdentifierReference(_), AstKind::AssignmentTargetPropertyIdentifier(it))
            if it.binding.node_id() == word.id =>
        {
            (parent, Role::Use)
        }
        (AstKind::IdentifierReference(_), _)
            if word.symbol().is_some_and(|it| it.flags().is_enum_member()) =>
        {
            return Some(Spelling { node: word, range: word.range(), role: Role::Use });
        }
        (AstKind::BindingIdentifier(_) | AstKind::IdentifierReference(_), _) => return None,
        (_, AstKind::BindingProperty(_) | AstKind::AssignmentTargetPropertyProperty(_)) if is_key => {
            (parent, Role::Use)
        }
        _ if is_key => (parent, Role::Declaration),
        (_, AstKind::TSEnumMember(it)) if it.id.node_id() == word.id => (parent, Role::Declaration),
        (AstKind::JSXIdentifier(_), AstKind::JSXAttribute(_)) => (parent, Role::Declaration),
        (AstKind::StringLiteral(_) | AstKind::TemplateLiteral(_), _) => (word, Role::String),
        (_, AstKind::TSQualifiedName(_) | AstKind::PrivateInExpression(_)) => (parent, Role::Use),
        _ if parent.receiver().is_some() => (parent, Role::Use),
        _ => return None,
    };
    Some(Spelling { node, range: node.member_name()?.1, role })
}

impl<'p> Graph<'_, 'p> {
    pub(super) fn add_spellings(&mut self, module: &'p Module) {
        for mut spelling in spellings(module, self.name) {
            let node = spelling.node;
            self.group(node);
            match spelling.role {
                _ if self.name.starts_with('#') && spelling.role != Role::String => self.add_private(node),
                Role::Declaration => self.add_declaration(node),
                Role::Use => {
                    self.add_use(node);
                    if node.wrapped().accessed().is_some_and(|it| it.name == Some("name"))
                        && self.types.is_callable(self.types.of_node(node))
                    {
                        self.shown(&[node], node.wrapped().parent(), "this reads the name of the function");
                    }
                }
                Role::String => self.add_string(node),
            }
            // In JavaScript an assignment may be the declaration.
            let object = node.receiver().filter(|_| node.is_target()).map(|it| self.types.of_node(it));
            let declared = object.map(|it| self.declarations_in(it));
            if declared.is_some_and(|it| {
                it.contains(&node) || it.is_empty() && prototypes::extended_by(node).is_some()
            }) {
                spelling.role = Role::Declaration;
                self.add_declaration(node);
            }
            self.spellings.push(spelling);
        }
        self.read_notes();
    }

    /// A `#name` belongs to the nearest class that declares it.
    fn add_private(&mut self, node: Node<'p>) {
        let types = self.types;
        let classes = node.ancestors().filter(|it| it.kind().as_class_body().is_some()).map(Node::parent);
        let declared = |class| {
            [false, true]
                .into_iter()
                .flat_map(|it| types.members(class, it).named(self.name).to_vec())
                .collect::<Vec<_>>()
        };
        let found = classes.map(declared).find(|it| !it.is_empty()).unwrap_or_default();
        self.tie(node, &found);
    }

    fn add_declaration(&mut self, node: Node<'p>) {
        let (types, Some(owner)) = (self.types, owner_of(node)) else { return };
        let own = owner_type(types, node);
        let found = self.declarations_in(own);
        self.tie(node, &found);
        let mut bases = Vec::new();
        match owner.kind() {
            AstKind::Class(_) if node.is_static() => bases.extend(types.base_constructor(owner)),
            AstKind::Class(_) | AstKind::TSInterfaceDeclaration(_) | AstKind::Function(_) => {
                bases = types.supertypes(own, own)
            }
            // It is typed by its place even if what holds it flows nowhere.
            AstKind::ObjectExpression(_) => {
                types.destination(owner).into_iter().for_each(|it| self.relate_at(owner, own, it))
            }
            _ => {}
        }
        if owner.is_function() {
            self.follow_into_bases(owner, own);
        }
        for base in bases {
            // What every object or function has is not what the member overrides.
            let inherited: Vec<_> =
                self.declarations_in(base).into_iter().filter(|it| !is_universal(*it)).collect();
            self.tie(node, &inherited);
            if inherited.is_empty()
                && !node.is_hidden()
                && matches!(types.property(base, self.name), Lookup::Unresolved)
            {
                self.used_unseen(&[node], node, "a base type that cannot be read may have it too");
            }
        }
        self.add_twin(node);
    }

    /// A declaration file beside a JavaScript file describes the same members, and a variant of a file has them.
    fn add_twin(&mut self, node: Node<'p>) {
        let (program, path) = (self.types.program, node.module.path());
        let Some((_, range)) = node.member_name() else { return };
        let twins = if node.module.is_declaration_file() {
            program.twins_of(path)
        } else {
            program.variants_of(path)
        };
        for twin in twins.iter().filter_map(|it| program.module(it).ok()) {
            let same = spellings(twin, self.name).into_iter().filter(|it| {
                (it.role == Role::Declaration || it.node.is_target())
                    && qualifier_of(twin, it.range) == qualifier_of(node.module, range)
            });
            self.tie(node, &same.map(|it| it.node).collect::<Vec<_>>());
        }
    }

    fn add_use(&mut self, node: Node<'p>) {
        let types = self.types;
        match node.kind() {
            AstKind::IdentifierReference(_) => {
                let declared = node.symbol().into_iter().flat_map(|it| it.declarations(Space::ALL));
                self.tie(node, &declared.map(|it| node.to(it.node)).collect::<Vec<_>>());
            }
            AstKind::TSQualifiedName(it)
                if node
                    .ancestors()
                    .find(|it| it.kind().as_ts_qualified_name().is_none())
                    .is_some_and(|it| it.kind().as_ts_type_query().is_some()) =>
            {
                self.add_read(node, types.of_node(node.to(it.left.node_id())));
            }
            AstKind::TSQualifiedName(_) => {
                let member = types
                    .type_declaration(types.entity(node, Space::TYPE))
                    .filter(|it| it.kind().as_ts_enum_member().is_some());
                self.tie(node, member.as_slice());
            }
            AstKind::BindingProperty(_) => {
                let source = node
                    .parent()
                    .parent()
                    .initializer()
                    .filter(|_| node.parent().parent().kind().as_variable_declarator().is_some());
                match source.filter(|_| node.parent().parent().annotation().is_none()) {
                    Some(object) => self.add_access(node, object),
                    None => self.add_read(node, types.declared(node.parent())),
                }
            }
            _ => match node.receiver() {
                Some(object) => self.add_access(node, object),
                None => self.add_read(node, assigned_to(types, node.parent())),
            },
        }
    }

    /// `node` reads the member of what `object` evaluates to.
    pub(super) fn add_access(&mut self, node: Node<'p>, object: Node<'p>) {
        let types = self.types;
        let own = types.of_node(object);
        if types
            .property(own, self.name)
            .found()
            .is_some_and(|it| it.declarations.iter().any(|&it| owner_of(it).is_some()))
        {
            return self.add_read(node, own);
        }
        // A cast to `any` hides no member from us, and a guard looks for those of the type that it tells.
        let behind = behind_any(types, object).into_iter().chain(guarded_type(types, object));
        let known: Vec<_> = behind.filter(|&it| types.property(it, self.name).found().is_some()).collect();
        self.add_read(node, known.first().copied().unwrap_or(own));
    }

    fn add_read(&mut self, node: Node<'p>, object: Type) {
        let types = self.types;
        let found = self.declarations_in(object);
        self.tie(node, &found);
        let parts = types.alternatives(types.upper_bound(object));
        let has_none = |it: &Type| {
            it.is_nullish() || types.is_primitive(*it) && types.property(*it, self.name).found().is_none()
        };
        // The code compiles, so inference has gone wrong.
        if node.receiver().is_some() && parts.iter().all(has_none) {
            self.mark(&[node], &Mark::Untyped(Origin::Project));
        }
        for part in parts.into_iter().filter(|it| !it.is_nullish()) {
            let mark = match (types.shape(part), types.property(part, self.name)) {
                (_, Lookup::Found(_)) => continue,
                (Shape::Any(origin), _) => Mark::Untyped(*origin),
                (Shape::Namespace(_), _) => continue,
                (_, Lookup::Absent) if types.index_signature(part, Type::STRING).is_some() => Mark::Entry,
                _ if types.is_primitive(part) || !found.is_empty() => continue,
                _ => Mark::Untyped(Origin::Project),
            };
            self.mark(&[node], &mark);
        }
    }

    fn add_string(&mut self, node: Node<'p>) {
        let (types, holder) = (self.types, node.wrapped().parent());
        let makes_members =
            |it: &Node<'p>| matches!(host_callee(types, *it).as_str(), "Proxy" | "Object.fromEntries");
        if let Some(made) = node.ancestors().find(makes_members).map(Node::wrapped) {
            for ty in types.destination(made).into_iter().chain([types.of_node(made)]) {
                let declared = self.declarations_in(ty);
                self.mark(&declared, &Mark::MayName(node));
            }
        }
        match holder.kind() {
            _ if let Some(KeyedAccess { object, .. }) = KeyedAccess::with_key(types, node) => {
                self.add_access(node, object);
                if holder.access().is_none() {
                    // An earlier test may have narrowed the object away from the types that have the key.
                    let declared = self.declarations_in(types.unnarrowed(object.unwrapped()));
                    self.tie(node, &declared);
                }
            }
            AstKind::CallExpression(_) => self.add_string_argument(node, holder),
            AstKind::ArrayExpression(_) if holder.wrapped().parent().callee().is_some() => {
                self.add_string_argument(node, holder.wrapped().parent())
            }
            AstKind::TSLiteralType(_) => self.add_literal_type(node),
            _ => {}
        }
    }

    fn add_string_argument(&mut self, node: Node<'p>, call: Node<'p>) {
        let (types, Some(callee)) = (self.types, call.callee()) else { return };
        let arguments = call.arguments();
        let is_key =
            callee.last_name() == Some("toHaveProperty") && arguments.get(1) != Some(&node.wrapped());
        if let Some(object) = super::escapes::expectation(types, call).filter(|_| is_key) {
            return self.add_access(node, object);
        }
        let is_standard = types
            .called_signature(call)
            .is_some_and(|it| crate::typescript::stdlib::is_standard(it.node.module));
        for other in arguments.into_iter().filter(|it| !it.holds(node) && !it.is_function() && !is_standard) {
            let declared = self.declarations_in(types.argument_type(other.unwrapped()));
            self.mark(&declared, &Mark::MayName(node));
        }
    }

    /// Evaluates the types around a literal type, which shows what it is a key of.
    fn add_literal_type(&mut self, node: Node<'p>) {
        let types = self.types;
        let is_operator = |it: &Node<'p>| {
            matches!(
                it.kind(),
                AstKind::TSTypeReference(_) | AstKind::TSInterfaceHeritage(_) | AstKind::TSClassImplements(_)
            ) || matches!(
                it.kind(),
                AstKind::TSIndexedAccessType(_) | AstKind::TSConditionalType(_) | AstKind::TSMappedType(_)
            )
        };
        for outer in node.ancestors().filter(is_operator) {
            let found = self.declarations_in(types.written(outer));
            found.first().into_iter().for_each(|&it| self.tie(it, &found));
            self.relate_type_arguments(outer);
        }
        let list = node
            .ancestors()
            .find(|it| !matches!(it.kind(), AstKind::TSLiteralType(_) | AstKind::TSUnionType(_)));
        match list.map(Node::kind) {
            Some(AstKind::TSTypeParameterInstantiation(list)) => {
                for sibling in list.params.iter().map(|it| types.written(node.to(it.node_id()))) {
                    let declared = self.declarations_in(sibling);
                    self.mark(&declared, &Mark::MayName(node));
                }
            }
            Some(AstKind::TSTypeAnnotation(it)) if node.to(it.node_id()).parent().key().is_some() => {
                self.shown(&[node], node, "this key is also the value of a property");
            }
            _ => {}
        }
    }
}

/// What has the member: also the function or the class to whose prototype it is assigned.
fn owner_of(member: Node<'_>) -> Option<Node<'_>> {
    prototypes::declared_for(member).and_then(prototypes::constructor_of).or_else(|| member.owner())
}

/// The type that has this declaration.
pub(crate) fn owner_type<'p>(types: &Types<'p>, member: Node<'p>) -> Type {
    let Some(owner) = owner_of(member) else { return Type::UNRESOLVED };
    match owner.kind() {
        AstKind::Class(_) if member.is_static() => types.of_node(owner),
        AstKind::Class(_) | AstKind::TSInterfaceDeclaration(_) | AstKind::Function(_) => {
            types.own_type(owner)
        }
        AstKind::TSEnumDeclaration(it) => {
            owner.module.declared_by(&it.id).map_or(Type::UNRESOLVED, |it| types.of_symbol(it))
        }
        AstKind::TSTypeLiteral(_) => types.written(owner),
        _ => types.of_node(owner),
    }
}

/// Whether every object, or every function, has it.
pub(super) fn is_universal(declaration: Node<'_>) -> bool {
    let module = declaration.module;
    crate::typescript::stdlib::is_standard(module)
        && matches!(module.path().file_name(), "Object.d.ts" | "Function.d.ts")
}

/// The types of the expression inside casts, and of what a constant was given.
fn behind_any<'p>(types: &Types<'p>, object: Node<'p>) -> Vec<Type> {
    let inner = object.unwrapped();
    let given = inner.symbol().and_then(|it| it.only_value()).map(Node::unwrapped);
    [Some(inner), given].into_iter().flatten().map(|it| types.of_node(it)).collect()
}

/// `T`, for `value` in a function that returns `value is T`.
fn guarded_type<'p>(types: &Types<'p>, object: Node<'p>) -> Option<Type> {
    let function = object.enclosing_function()?;
    let predicate =
        function.to(function.header()?.result?.type_annotation.node_id()).kind().as_ts_type_predicate()?;
    (function.module.text(&predicate.parameter_name) == object.unwrapped().text()).then_some(())?;
    Some(types.written(function.to(predicate.type_annotation.as_ref()?.node_id())))
}
