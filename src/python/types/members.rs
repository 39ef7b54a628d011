//! Where a class defines a member, and what reading the member gives.

use std::rc::Rc;

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::{Class, Function, SourceClass, Type, Types, Value};
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::syntax::names;
use crate::python::syntax::nodes::{self, MethodKind};
use crate::text::{Ranged, TextRange, word_ranges};

/// One way in which a class gets a member.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Definition<'p> {
    /// Its body binds the name.
    InBody(Variable<'p>),
    /// A method assigns to the attribute of its receiver.
    Assigned(&'p ast::ExprAttribute),
    /// A string names it: `__slots__`, `setattr(self, "name", ...)`, a `namedtuple` base.
    Named(TextRange),
}

impl Definition<'_> {
    /// The name, where it is first bound.
    pub(crate) fn range(&self) -> Option<TextRange> {
        match self {
            Self::InBody(variable) => variable.bindings().next().map(Ranged::range),
            Self::Assigned(target) => Some(target.attr.range),
            Self::Named(range) => Some(*range),
        }
    }
}

/// How code may spell a member's name: `_Vault__pin` is also `__pin`.
pub(crate) fn spellings(name: &str) -> Vec<&str> {
    let private =
        name.strip_prefix('_').filter(|it| !it.starts_with('_')).and_then(|it| Some(&it[it.find("__")?..]));
    [Some(name), private.filter(|it| names::is_class_private(it))].into_iter().flatten().collect()
}

impl<'p> Types<'p> {
    /// What `class` itself says about the member, whose name is mangled if it is private.
    pub(crate) fn definitions(&self, class: SourceClass<'p>, name: &str) -> Rc<[Definition<'p>]> {
        let find = || {
            let mentions =
                mentions_within(class.module, class.node.range, name).filter_map(|it| defining(class, it));
            class.member_variable(name).map(Definition::InBody).into_iter().chain(mentions).collect()
        };
        self.definitions.get((class, name.into()), find).unwrap_or_default()
    }

    pub(crate) fn defines(&self, class: Class<'p>, name: &str) -> bool {
        match class {
            Class::Source(class) => !self.definitions(class, name).is_empty(),
            Class::Standard(class) => class.member(name).is_some(),
        }
    }

    /// The ancestors of `class`, itself included, that define the member, in the order of lookup.
    pub(crate) fn definers(&self, class: impl Into<Class<'p>>, name: &str) -> Vec<Class<'p>> {
        self.hierarchy(class).order.iter().copied().filter(|&it| self.defines(it, name)).collect()
    }

    /// Whether its instances answer to names that it does not define.
    pub(crate) fn is_dynamic(&self, class: Class<'p>) -> bool {
        self.hierarchy(class).order.iter().any(|&ancestor| match ancestor {
            Class::Source(it) => {
                ["__getattr__", "__getattribute__"].iter().any(|name| it.member_variable(name).is_some())
            }
            Class::Standard(it) => it.member("__getattr__").is_some() || it.path() == "types:SimpleNamespace",
        })
    }

    pub(crate) fn attribute(&self, receiver: &Type<'p>, name: &str) -> Type<'p> {
        let each = |value: &Value<'p>| match value {
            Value::Module(module) => self.of_meaning(self.program.module_attribute(module, name)),
            Value::Instance(class, _) if name == "__class__" => Value::Class(*class).into(),
            Value::Class(_) if name == "__mro__" => {
                Type::standard(":tuple", [value.clone().into(), Type::default()])
            }
            Value::Class(_) | Value::Function(..) if name == "__name__" => Type::standard(":str", []),
            Value::Class(_) | Value::Instance(..) if let Some(declared) = self.model_member(value, name) => {
                declared
            }
            Value::Class(class) => self.member(value, *class, name, 0),
            Value::Instance(class, _) => self.follow_value(|| self.member(value, *class, name, 0)),
            Value::Caught(exception) if name == "value" => exception.clone(),
            Value::Super(class) => self.member(&Value::instance((*class).into()), (*class).into(), name, 1),
            other => other.opaque(),
        };
        receiver.flat_map(each)
    }

    /// Looks `name` up in the ancestors of `class`, leaving out the first `skipped`.
    fn member(&self, receiver: &Value<'p>, class: Class<'p>, name: &str, skipped: usize) -> Type<'p> {
        let hierarchy = self.hierarchy(class);
        let mut found = Type::default();
        for &owner in hierarchy.order.iter().skip(skipped).filter(|&&it| self.defines(it, name)) {
            let arguments = match receiver {
                Value::Instance(_, arguments) => self.arguments_for(owner, class, arguments),
                _ => Rc::default(),
            };
            let owner = match owner {
                Class::Source(owner) => owner,
                Class::Standard(owner) => {
                    let item =
                        owner.member(name).map(|it| self.standard_item(it, Some((receiver, arguments))));
                    return found.or(item.unwrap_or_default());
                }
            };
            let variable = owner.member_variable(name);
            if let Some(declared) = self.declared_member(owner, name) {
                let declared = self.specialize(&declared, owner, &arguments).concrete();
                return self.read_from_class(receiver, owner, &declared, false);
            }
            if variable.is_some_and(|it| Function::all_of(it).next().is_none())
                && hierarchy.is_enum()
                && !name.starts_with('_')
            {
                return Value::instance(class).into();
            }
            found = found.or(self.held_by(receiver, owner, name));
            let mut accessors = variable.into_iter().flat_map(Function::all_of);
            if accessors.next().is_some_and(|getter| getter.is_property() && getter.node.returns.is_some()) {
                return found.or_unknown();
            } else if variable.is_some() {
                break;
            }
        }
        if found.values().is_empty() && skipped == 0 {
            found = self.made_up(receiver, class);
        }
        match class.in_project() {
            _ if found.values().is_empty() && (self.is_dynamic(class) || hierarchy.hidden_base.is_some()) => {
                Value::Foreign.into()
            }
            Some(class) if found.is_known() && skipped == 0 && !is_promised(&found) => {
                self.with_changes_to_member(found, class, name)
            }
            Some(_) => found.or_unknown(),
            None if found.values().is_empty() && class.source().is_none() => found,
            None if found.values().contains(&Value::Unknown) => found.or(Value::Foreign),
            None => found.or_unknown(),
        }
    }

    /// What the project's own `__getattr__` gives for a name that the class lacks. Empty if that is not known.
    fn made_up(&self, receiver: &Value<'p>, class: Class<'p>) -> Type<'p> {
        let hierarchy = self.hierarchy(class);
        let has = |hook| hierarchy.sources().any(|ancestor| ancestor.member_variable(hook).is_some());
        let is_in_sight = hierarchy.hidden_base.is_none()
            && hierarchy.sources().all(|ancestor| ancestor.module.path().is_in_project());
        if !(matches!(receiver, Value::Instance(..))
            && has("__getattr__")
            && !has("__getattribute__")
            && is_in_sight)
        {
            return Type::default();
        }
        Some(self.special(&receiver.clone().into(), "__getattr__")).filter(Type::is_known).unwrap_or_default()
    }

    fn declared_member(&self, owner: SourceClass<'p>, name: &str) -> Option<Type<'p>> {
        self.definitions(owner, name).iter().find_map(|definition| match *definition {
            Definition::InBody(variable) => self.declared(variable),
            Definition::Assigned(target) => match owner.module.tree().path_to(target.range)[..] {
                [.., AnyNodeRef::StmtAnnAssign(it), _] => self.informative(owner.module, &it.annotation),
                _ => None,
            },
            Definition::Named(_) => None,
        })
    }

    /// What the definitions in `owner` put into the member.
    pub(super) fn held_by(&self, receiver: &Value<'p>, owner: SourceClass<'p>, name: &str) -> Type<'p> {
        let definitions = self.definitions(owner, name);
        let held = definitions.iter().map(|definition| match *definition {
            Definition::InBody(variable) => {
                self.read_from_class(receiver, owner, &self.of_variable(variable), true)
            }
            Definition::Assigned(_)
                if owner
                    .member_variable(name)
                    .is_some_and(|it| Function::all_of(it).any(Function::is_property)) =>
            {
                Type::default()
            }
            Definition::Assigned(target) => self.assigned(owner.module, target.range),
            Definition::Named(range) if is_assigned_to(owner.module, range, &["__slots__"]) => {
                Type::default()
            }
            Definition::Named(_) => Type::unknown(),
        });
        let uses = mentions_within(owner.module, owner.node.range, name);
        let uses = uses.filter_map(|it| Some((owner.module, attribute_at(owner.module, it)?.range)));
        self.with_additions(held.collect(), uses, || false)
    }

    /// Binds methods, and runs properties and descriptors.
    fn read_from_class(
        &self,
        receiver: &Value<'p>,
        owner: SourceClass<'p>,
        stored: &Type<'p>,
        is_value: bool,
    ) -> Type<'p> {
        let is_instance = matches!(receiver, Value::Instance(..));
        stored.flat_map(|value| match value {
            Value::Function(function, None) if function.is_property() => {
                let is_getter = !nodes::has_decorator(&function.node.decorator_list, &["setter", "deleter"]);
                if is_getter { self.returned(*function, Some(receiver), None) } else { Type::default() }
            }
            Value::Function(function, None) => {
                let binds = match MethodKind::of(function.node) {
                    MethodKind::Instance => is_instance,
                    MethodKind::Class => function.name() != "__new__",
                    MethodKind::Static => false,
                };
                Value::Function(*function, binds.then(|| Rc::new(receiver.clone()))).into()
            }
            Value::Instance(class, _) if !self.definers(*class, "__get__").is_empty() => {
                self.special(&value.clone().into(), "__get__").or(Value::Unknown)
            }
            // A metaclass or a library's base may put something else in the place of a field.
            Value::Instance(class, _)
                if is_value && class.source().is_some() && self.is_declarative(owner) =>
            {
                Type::unknown().or(value.clone())
            }
            other => other.clone().into(),
        })
    }

    /// Whether code outside the class may read its body as a declaration, as a model or a schema is read.
    pub(crate) fn is_declarative(&self, class: SourceClass<'p>) -> bool {
        let hierarchy = self.hierarchy(class);
        let is_custom =
            |it: Type<'p>| it.values().iter().any(|it| !matches!(it, Value::Class(Class::Standard(_))));
        hierarchy.hidden_base.is_some() || self.metaclass(class.into()).is_some_and(is_custom)
    }
}

/// Whether it is a method with a return annotation, which overrides are bound to keep.
fn is_promised(member: &Type<'_>) -> bool {
    member
        .values()
        .iter()
        .all(|it| matches!(it, Value::Function(function, _) if function.node.returns.is_some()))
}

/// The places in `range` that spell the member `name`.
pub(super) fn mentions_within<'a>(
    module: &'a Module,
    range: TextRange,
    name: &'a str,
) -> impl Iterator<Item = TextRange> + 'a {
    let hits = spellings(name).into_iter().flat_map(move |it| word_ranges(module.text(range), it));
    hits.map(move |hit| hit + range.start()).filter(move |&hit| {
        module.text(hit) == name && !names::is_class_private(name)
            || module.scopes.mangled(&module.source, module.scopes.scope_at(hit), module.text(hit)) == name
    })
}

pub(super) fn attribute_at(module: &Module, name: TextRange) -> Option<&ast::ExprAttribute> {
    match module.tree().path_to(name).last()? {
        AnyNodeRef::ExprAttribute(attribute) if attribute.attr.range == name => Some(attribute),
        _ => None,
    }
}

fn defining<'p>(class: SourceClass<'p>, mention: TextRange) -> Option<Definition<'p>> {
    let module = class.module;
    // Most mentions are calls, or have a member read on them.
    if module.source.text()[mention.end().to_usize()..].starts_with(['(', '.']) {
        return None;
    }
    let is_receiver = |expression: &Expr| {
        let parameter = Variable::at(module, expression)
            .filter(|_| expression.is_name_expr())
            .and_then(|it| it.bindings().next());
        parameter.is_some_and(|parameter| {
            Function::around(module, parameter.range).is_some_and(|method| {
                method.owner() == Some(class)
                    && method.receiver().is_some_and(|it| it.name.range == parameter.range)
            })
        })
    };
    let path = module.tree().path_to(mention);
    match path[..] {
        [.., AnyNodeRef::ExprAttribute(target)] if target.ctx.is_store() && is_receiver(&target.value) => {
            Some(Definition::Assigned(target))
        }
        [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), _, AnyNodeRef::StringLiteral(string)]
            if matches!(nodes::last_name(&call.func), Some("setattr" | "__setattr__"))
                && string.content_range() == mention
                && matches!(&*call.arguments.args, [owner, name, _] if is_receiver(owner) && name.range() == string.range) =>
        {
            Some(Definition::Named(mention))
        }
        [.., AnyNodeRef::StringLiteral(_)] => {
            let in_base = class.node.bases().iter().filter_map(Expr::as_call_expr).any(|call| {
                nodes::last_name(&call.func).is_some_and(|it| it.eq_ignore_ascii_case("namedtuple"))
                    && call.arguments.args.iter().skip(1).any(|it| it.range().contains_range(mention))
            });
            (in_base
                || is_assigned_to(module, mention, &["__slots__"])
                    && module.scopes.scope_at(mention) == class.scope)
                .then_some(Definition::Named(mention))
        }
        _ => None,
    }
}

/// Whether the code at `part` is in a statement that assigns one of the variables `names`.
pub(crate) fn is_assigned_to(module: &Module, part: TextRange, names: &[&str]) -> bool {
    let statement = module.tree().path_to(part).into_iter().rfind(|node| node.is_statement());
    let first = statement.and_then(|it| module.scopes.occurrences_in(it.range()).first());
    first.is_some_and(|target| target.role.binds() && names.contains(&module.text(target)))
}
