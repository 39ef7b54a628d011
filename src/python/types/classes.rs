//! Classes, and their ancestors in the order of lookup.

use std::rc::Rc;

use ruff_python_ast::helpers::map_subscript;
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::{Type, Types, Value, standard};
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::scopes::{ScopeId, ScopeKind};
use crate::python::stdlib::StandardClass;
use crate::python::syntax::nodes;
use crate::text::{Ranged, TextRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class<'p> {
    Source(SourceClass<'p>),
    Standard(StandardClass),
}

/// A class of the project or of an installed package.
#[derive(Clone, Copy)]
pub(crate) struct SourceClass<'p> {
    pub(crate) module: &'p Module,
    pub(crate) node: &'p ast::StmtClassDef,
    pub(crate) scope: ScopeId,
}

pub(crate) struct Hierarchy<'p> {
    /// The class and its ancestors, in the order in which a member is looked up.
    pub(crate) order: Vec<Class<'p>>,
    /// A base, of it or of an ancestor, whose members cannot be seen.
    pub(crate) hidden_base: Option<(&'p Module, &'p Expr)>,
    /// What each ancestor's `typing` base or well-known base makes of it: `Protocol`, `TypedDict`, ...
    marks: Vec<(Class<'p>, String)>,
}

impl<'p> Class<'p> {
    pub(crate) fn source(self) -> Option<SourceClass<'p>> {
        match self {
            Self::Source(class) => Some(class),
            Self::Standard(_) => None,
        }
    }

    pub(crate) fn in_project(self) -> Option<SourceClass<'p>> {
        self.source().filter(|class| class.module.path().is_in_project())
    }

    pub(crate) fn name(self) -> &'p str {
        match self {
            Self::Source(class) => class.name(),
            Self::Standard(class) => class.name(),
        }
    }

    /// Whether it is the class `module:Class` of the standard library.
    pub(crate) fn is(self, path: &str) -> bool {
        matches!(self, Self::Standard(class) if class.path() == path)
    }
}

impl<'p> SourceClass<'p> {
    pub(crate) fn of_scope(module: &'p Module, scope: ScopeId) -> Option<Self> {
        let name = Some(module.scopes.scope(scope)).filter(|it| it.kind == ScopeKind::Class)?.name?;
        module.tree().path_to(name).into_iter().rev().find_map(|node| match node {
            AnyNodeRef::StmtClassDef(node) => Some(Self { module, node, scope }),
            _ => None,
        })
    }

    pub(crate) fn of_node(module: &'p Module, node: &'p ast::StmtClassDef) -> Option<Self> {
        Some(Self { module, node, scope: module.scopes.scope_of(node)? })
    }

    /// The innermost class whose body holds `range`.
    pub(crate) fn around(module: &'p Module, range: TextRange) -> Option<Self> {
        Self::of_scope(module, module.scopes.class_around(module.scopes.scope_at(range))?)
    }

    pub(crate) fn name(self) -> &'p str {
        &self.node.name
    }

    pub(crate) fn variable(self) -> Option<Variable<'p>> {
        Variable::at(self.module, &self.node.name)
    }

    /// What its own body binds as `name`.
    pub(crate) fn member_variable(self, name: &str) -> Option<Variable<'p>> {
        Some(Variable { module: self.module, id: self.module.scopes.bound_in(self.scope, name)? })
    }
}

impl<'p> Hierarchy<'p> {
    pub(crate) fn includes(&self, ancestor: impl Into<Class<'p>>) -> bool {
        self.order.contains(&ancestor.into())
    }

    /// Whether `module:Class` of the standard library is among the ancestors.
    pub(crate) fn includes_standard(&self, path: &str) -> bool {
        self.order.iter().any(|class| class.is(path))
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = SourceClass<'p>> {
        self.order.iter().filter_map(|class| class.source())
    }

    pub(crate) fn is_protocol(&self) -> bool {
        self.marks.iter().any(|(class, mark)| mark == "Protocol" && self.order.first() == Some(class))
    }

    pub(crate) fn is_typed_dict(&self) -> bool {
        self.marks.iter().any(|(_, mark)| mark == "TypedDict")
    }

    pub(crate) fn is_named_tuple(&self) -> bool {
        self.includes_standard("typing:NamedTuple")
    }

    pub(crate) fn is_enum(&self) -> bool {
        self.includes_standard("enum:Enum")
    }
}

impl<'p> Types<'p> {
    pub(crate) fn hierarchy(&self, class: impl Into<Class<'p>>) -> Rc<Hierarchy<'p>> {
        crate::analysis::stack::require_room();
        let class = class.into();
        let alone = || Rc::new(Hierarchy { order: vec![class], hidden_base: None, marks: Vec::new() });
        // The answer is kept, so it must not depend on how deep the question lies that first needs it.
        self.hierarchies
            .get(class, || Rc::new(self.effort.at_depth(0, || self.linearize(class))))
            .unwrap_or_else(alone)
    }

    /// Whether it is a class whose constructor is made from its fields.
    pub(crate) fn is_record(&self, class: SourceClass<'p>) -> bool {
        let hierarchy = self.hierarchy(class);
        let makes_record = |it: &ast::Decorator| {
            let name =
                self.program.library_name(class.module, nodes::decorator_callee(it)).unwrap_or_default();
            name.ends_with("dataclass")
                || self.program.environment().libraries.find(&name).is_some_and(|model| model.record)
        };
        hierarchy.is_named_tuple()
            || hierarchy.is_typed_dict()
            || class.node.decorator_list.iter().any(makes_record)
    }

    /// Whether it is a record that does not leave the constructor to its own code or to a base.
    pub(crate) fn generates_initializer(&self, class: SourceClass<'p>) -> bool {
        let mut calls = class.node.decorator_list.iter().filter_map(|it| it.expression.as_call_expr());
        let opts_out = calls.any(|it| {
            it.arguments.find_keyword("init").is_some_and(|it| class.module.text(&it.value) != "True")
        });
        self.is_record(class) && !opts_out
    }

    pub(crate) fn metaclass(&self, class: Class<'p>) -> Option<Type<'p>> {
        self.hierarchy(class).sources().find_map(|ancestor| {
            Some(
                self.of(ancestor.module, &ancestor.node.arguments.as_ref()?.find_keyword("metaclass")?.value),
            )
        })
    }

    /// The type arguments that an instance of `class` gives to its ancestor.
    pub(super) fn arguments_for(
        &self,
        ancestor: Class<'p>,
        class: Class<'p>,
        arguments: &Rc<[Type<'p>]>,
    ) -> Rc<[Type<'p>]> {
        if class == ancestor {
            return arguments.clone();
        }
        let is_generic = |node: &ast::StmtClassDef| {
            node.type_params.is_some() || node.bases().iter().any(Expr::is_subscript_expr)
        };
        if ancestor.source().is_some_and(|ancestor| !is_generic(ancestor.node)) {
            return Rc::default();
        }
        let bases: Type<'p> = match class {
            Class::Standard(class) => {
                let arguments = if class.path() == ":tuple" {
                    Rc::new([arguments.iter().cloned().collect()])
                } else {
                    arguments.clone()
                };
                class
                    .bases()
                    .map(|base| standard::parse(self, base, &standard::Bindings::of_class(&arguments)))
                    .collect()
            }
            Class::Source(class) => {
                let bases = class.node.bases().iter().map(|base| self.annotation(class.module, base));
                self.specialize(&bases.collect(), class, arguments)
            }
        };
        let inherited = bases.values().iter().find_map(|base| match base {
            Value::Instance(base, arguments)
                if *base != class && self.hierarchy(*base).includes(ancestor) =>
            {
                self.effort.deeper(super::DEEPEST_VALUE, || self.arguments_for(ancestor, *base, arguments))
            }
            _ => None,
        });
        inherited.unwrap_or_default()
    }

    /// `declared`, a type written inside `class`, with the class's type variables replaced.
    pub(super) fn specialize(
        &self,
        declared: &Type<'p>,
        class: SourceClass<'p>,
        arguments: &[Type<'p>],
    ) -> Type<'p> {
        if arguments.is_empty() {
            return declared.clone();
        }
        let variables = self.type_variables(class);
        declared
            .substitute(&|key, _| arguments.get(variables.iter().position(|it| Some(*it) == key)?).cloned())
    }

    pub(super) fn type_variables(&self, class: SourceClass<'p>) -> Vec<Variable<'p>> {
        if let Some(parameters) = &class.node.type_params {
            return parameters.iter().filter_map(|it| Variable::at(class.module, it.name())).collect();
        }
        let mut bases: Vec<_> = class.node.bases().iter().filter_map(Expr::as_subscript_expr).collect();
        bases.sort_by_key(|base| !matches!(nodes::last_name(&base.value), Some("Generic" | "Protocol")));
        let mut variables = Vec::new();
        for name in bases.iter().flat_map(|base| class.module.scopes.occurrences_in(base.slice.range())) {
            if let [Value::Placeholder(Some(variable), _)] =
                self.named_type(Variable { module: class.module, id: name.symbol }).values()
                && !variables.contains(variable)
            {
                variables.push(*variable);
            }
        }
        variables
    }

    fn linearize(&self, class: Class<'p>) -> Hierarchy<'p> {
        let mut result = Hierarchy { order: vec![class], hidden_base: None, marks: Vec::new() };
        let bases = match class {
            Class::Standard(class) => {
                let paths = class.bases().filter_map(|base| base.split('[').next());
                paths.filter_map(StandardClass::find).map(Class::Standard).collect()
            }
            Class::Source(class) => self.direct_bases(class, &mut result),
        };
        let inherited: Vec<_> = bases.iter().map(|&base| self.hierarchy(base)).collect();
        // Keeping the last of each repeated ancestor gives Python's order for all but contrived hierarchies.
        let mut ancestors: Vec<_> = inherited.iter().flat_map(|it| it.order.iter().copied()).collect();
        ancestors.push(Class::Standard(StandardClass::OBJECT));
        for (index, &ancestor) in ancestors.iter().enumerate() {
            if ancestor != class && !ancestors[index + 1..].contains(&ancestor) {
                result.order.push(ancestor);
            }
        }
        result.hidden_base = result.hidden_base.or_else(|| inherited.iter().find_map(|it| it.hidden_base));
        result.marks.extend(inherited.iter().flat_map(|it| it.marks.iter().cloned()));
        result
    }

    fn direct_bases(&self, class: SourceClass<'p>, result: &mut Hierarchy<'p>) -> Vec<Class<'p>> {
        let mut bases = Vec::new();
        for base in class.node.bases() {
            let made_by =
                base.as_call_expr().and_then(|call| self.program.library_name(class.module, &call.func));
            let named = match (self.typing_name(class.module, map_subscript(base)), made_by.as_deref()) {
                (Some(mark), _) if matches!(mark.as_str(), "Generic" | "Protocol" | "TypedDict") => {
                    let is_dictionary = mark == "TypedDict";
                    result.marks.push((class.into(), mark));
                    if is_dictionary { Type::standard(":dict", []) } else { Type::default() }
                }
                (_, Some("collections.namedtuple" | "typing.NamedTuple")) => {
                    Type::standard("typing:NamedTuple", [])
                }
                (Some(_), _) => self.annotation(class.module, map_subscript(base)).or_unknown(),
                _ => self.of(class.module, map_subscript(base)).or_unknown(),
            };
            for value in named.values() {
                match value.class() {
                    Some(base) => bases.push(base),
                    None => result.hidden_base = Some((class.module, base)),
                }
            }
        }
        bases
    }
}

impl<'p> From<SourceClass<'p>> for Class<'p> {
    fn from(class: SourceClass<'p>) -> Self {
        Self::Source(class)
    }
}

impl PartialEq for SourceClass<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.node, other.node)
    }
}

impl Eq for SourceClass<'_> {}

impl std::hash::Hash for SourceClass<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.node, state);
    }
}

impl std::fmt::Debug for SourceClass<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}
