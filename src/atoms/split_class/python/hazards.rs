//! The classes, methods and names for which Python treats an inherited method differently from an own one.

use ruff_python_ast as ast;
use ruff_python_ast::helpers::map_subscript;

use super::Split;

use crate::python::types::{Class, SourceClass};
use crate::report::{Code, Refusal};

/// What `dataclass` and `attrs` write into a class that does not define it itself.
const GENERATED: [&str; 14] = [
    "__init__",
    "__repr__",
    "__eq__",
    "__ne__",
    "__hash__",
    "__lt__",
    "__le__",
    "__gt__",
    "__ge__",
    "__setattr__",
    "__delattr__",
    "__getstate__",
    "__setstate__",
    "__replace__",
];

const ENUM_HOOKS: [&str; 7] =
    ["__new__", "__init__", "__repr__", "__str__", "__format__", "__reduce_ex__", "_generate_next_value_"];

impl<'p> Split<'_, 'p> {
    /// Whether the old class must still bind the method's name, lest Python put something else there: a class
    /// that defines only `__eq__` gets `__hash__ = None`, and a dataclass gets what it lacks.
    pub(super) fn needs_alias(&self, method: &ast::StmtFunctionDef) -> bool {
        let keeps_equality = self.class.member_variable("__eq__").is_some() && !self.moves_member("__eq__");
        let is_generated = GENERATED.contains(&method.name.as_str())
            && !self.class.node.decorator_list.is_empty()
            && self.types.is_record(self.class);
        is_generated || method.name.as_str() == "__hash__" && keeps_equality
    }

    pub(super) fn check(&self) -> Result<(), Refusal> {
        self.require_free_name()?;
        self.require_open_class()?;
        for method in &self.moved {
            if let Some(reason) = self.why_it_must_stay(method) {
                let message = format!("`{}` must stay in `{}`: {reason}", method.name, self.class.name());
                return Err(self.refusal(Code::NameIsBehavior, &method.name, message));
            }
        }
        self.types.subclasses(self.class).iter().try_for_each(|&subclass| self.require_same_order(subclass))
    }

    fn require_free_name(&self) -> Result<(), Refusal> {
        let (scopes, name) = (&self.module.scopes, self.new_name);
        if let Some(symbol) = scopes
            .lookup(&self.module.source, self.class.scope, name)
            .or_else(|| scopes.lookup(&self.module.source, self.outer_scope(), name))
        {
            let refusal =
                Refusal::new(Code::NameCollision, format!("`{name}` is already in use; choose another name"));
            let used = scopes.bindings(symbol).chain(scopes.occurrences_of(symbol)).take(1);
            return Err(used.fold(refusal, |it, at| it.related(self.module.place(at), "it is used here")));
        }
        match self.moved.iter().find(|it| name.starts_with("Test") && it.name.starts_with("test")) {
            Some(test) => {
                let message = format!(
                    "pytest would also run this test in `{name}` by itself; choose a name that does not start with `Test`"
                );
                self.refusal(Code::NameIsBehavior, &test.name, message).unless_accepted()
            }
            None => Ok(()),
        }
    }

    fn require_open_class(&self) -> Result<(), Refusal> {
        if let Some(outer) = SourceClass::of_scope(self.module, self.outer_scope())
            .filter(|&it| self.types.hierarchy(it).is_enum())
        {
            let message = format!("a new class inside `{}` would become one of its members", outer.name());
            return Err(self.refusal(Code::NotApplicable, &outer.node.name, message));
        }
        let closed = self.class.node.bases().iter().find_map(|base| {
            let name = self.library_name(map_subscript(base))?;
            let kind = name.strip_prefix("typing.").or(name.strip_prefix("typing_extensions."))?;
            matches!(kind, "NamedTuple" | "TypedDict" | "Protocol").then(|| (base, kind.to_owned()))
        });
        closed.map_or(Ok(()), |(base, kind)| {
            let message = format!(
                "a `{kind}` cannot inherit from a plain class; turn the methods into functions instead"
            );
            Err(self.refusal(Code::NotApplicable, base, message))
        })
    }

    fn why_it_must_stay(&self, method: &ast::StmtFunctionDef) -> Option<&'static str> {
        let name = method.name.as_str();
        if name == "__init_subclass__" {
            Some("in a base it would also run for this class itself")
        } else if ENUM_HOOKS.contains(&name) && self.types.hierarchy(self.class).is_enum() {
            Some("an enumeration treats it differently when it is inherited")
        } else if self.needs_alias(method) && !self.can_name_in_body(name) {
            Some("an inherited one would be hidden by one that Python generates")
        } else {
            None
        }
    }

    /// Python puts a class between the old and the new one if a subclass lists it after the old one, and
    /// also inherits it through an earlier base.
    fn require_same_order(&self, subclass: SourceClass<'p>) -> Result<(), Refusal> {
        let types = self.types;
        let class_of =
            |base| types.of(subclass.module, map_subscript(base)).values().first().and_then(|it| it.class());
        let bases: Vec<Class<'p>> = subclass.node.bases().iter().filter_map(class_of).collect();
        let Some(place) = bases.iter().position(|&base| types.hierarchy(base).includes(self.class)) else {
            return Ok(());
        };
        let (earlier, later) = bases.split_at(place);
        let own = types.hierarchy(self.class);
        let jumps_ahead = |definer: Class<'p>| {
            !own.includes(definer)
                && later.iter().any(|&it| types.hierarchy(it).includes(definer))
                && earlier.iter().any(|&it| it != definer && types.hierarchy(it).includes(definer))
        };
        match self.moved.iter().find(|it| types.definers(subclass, &it.name).into_iter().any(jumps_ahead)) {
            Some(method) => {
                let message = format!(
                    "`{}` would find another `{}` before the moved one; leave that method where it is",
                    subclass.name(),
                    method.name
                );
                Err(self
                    .refusal(Code::NameCapture, &method.name, message)
                    .related(subclass.module.place(&subclass.node.name), "this class"))
            }
            None => Ok(()),
        }
    }
}
