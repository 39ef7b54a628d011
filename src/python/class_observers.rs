//! Code that can tell which class defines a method: metaclasses, decorators, and reflection anywhere.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use crate::python::Module;
use crate::python::glance::{self, Glance};
use crate::python::syntax::{names, nodes};
use crate::python::types::{Hook, SourceClass, Types, Value};
use crate::report::{Code, Place, Refusal};
use crate::text::{Ranged, TextRange, word_ranges};

/// They show a class's own members, or its bases.
const STRUCTURE: [&str; 5] = ["__dict__", "vars", "__bases__", "__base__", "__orig_bases__"];
const ANCESTRY: [&str; 2] = ["__mro__", "mro"];
/// With these a decorator may keep a list of what it has seen.
const REGISTERS: [&str; 7] = ["append", "add", "insert", "setdefault", "register", "global", "next"];

/// Members of a class that a new base class is to define in its stead.
pub(crate) struct MovedMembers<'a, 'p> {
    pub(crate) types: &'a Types<'p>,
    pub(crate) class: SourceClass<'p>,
    pub(crate) methods: &'a [&'p ast::StmtFunctionDef],
    /// Those of the methods, and of the constants that go with them.
    pub(crate) names: Vec<&'p str>,
}

impl<'p> MovedMembers<'_, 'p> {
    /// Refuses if any code could tell.
    pub(crate) fn require_unobserved(&self) -> Result<(), Refusal> {
        if let Some(hook) = self.types.hooks(self.class).into_iter().find(|hook| self.is_noticed_by(hook)) {
            let message = format!(
                "this may go through the members or the bases of `{}` when the class is made, and would miss the moved methods",
                self.class.name()
            );
            Refusal::new(Code::NameIsBehavior, message).at(hook.place).unless_accepted()?;
        }
        self.methods.iter().try_for_each(|method| self.check_definition(method))?;
        let Some(place) =
            self.reflection().or_else(|| self.inspecting_call()).or_else(|| self.spelled_owner())
        else {
            return Ok(());
        };
        let message = format!(
            "this depends on what `{}` itself defines or inherits from, which would change",
            self.class.name()
        );
        Err(Refusal::new(Code::NameIsBehavior, message).at(place))
    }

    fn moves_member(&self, name: &str) -> bool {
        self.names.contains(&name)
    }

    fn is_noticed_by(&self, hook: &Hook<'_>) -> bool {
        let moved: Vec<_> = self.methods.iter().map(|method| method.name.as_str()).collect();
        let is_marked = self
            .methods
            .iter()
            .flat_map(|method| &method.decorator_list)
            .any(|it| self.decorator_hook(it).is_some());
        let is_root = hook.is_metaclass && self.class.node.bases().is_empty();
        // `dir` and `getmembers` see inherited members too.
        let sees_own_only = hook.is_opaque() || hook.is_metaclass || hook.uses(&STRUCTURE);
        sees_own_only && (hook.lists_methods() || is_marked && hook.lists_members() || hook.uses(&moved))
            || is_root && hook.spells(&["if bases", "not bases", "len(bases)", "bases ==", "bases !="])
            || hook.spells(&["bases[0]", "bases__[0]"])
    }

    fn decorator_hook(&self, decorator: &'p ast::Decorator) -> Option<Hook<'p>> {
        let callee = nodes::decorator_callee(decorator);
        let is_accessor = callee
            .as_attribute_expr()
            .is_some_and(|attribute| self.moves_member(self.class.module.text(&*attribute.value)));
        if is_accessor { None } else { self.types.hook(self.class.module, callee) }
    }

    /// A `def` statement runs its decorators and defaults, and will do so earlier and in another class.
    fn check_definition(&self, method: &'p ast::StmtFunctionDef) -> Result<(), Refusal> {
        for decorator in &method.decorator_list {
            let Some(hook) = self.decorator_hook(decorator) else { continue };
            if hook.uses(&["__qualname__"]) || self.takes_owner(nodes::decorator_callee(decorator)) {
                let message = format!(
                    "this decorator notes the class that defines `{}`; leave that method where it is",
                    method.name
                );
                return Err(Refusal::new(Code::NameIsBehavior, message).at(hook.place));
            }
            if hook.is_opaque() || hook.uses(&REGISTERS) || hook.spells(&["] = "]) {
                self.require_first(nodes::decorator_callee(decorator))?;
            }
        }
        let mut calls = method.parameters.iter().filter_map(|parameter| parameter.default()?.as_call_expr());
        calls.try_for_each(|call| self.require_first(&call.func))
    }

    /// Refuses if the class body that stays uses `callee` before this use of it.
    fn require_first(&self, callee: &Expr) -> Result<(), Refusal> {
        let scopes = &self.class.module.scopes;
        let Some(root) = scopes.occurrences_in(callee.range()).first() else { return Ok(()) };
        let mut uses = scopes.occurrences_of(root.symbol);
        let overtaken = uses.find(|usage| {
            usage.scope == self.class.scope
                && usage.start() < root.start()
                && !self.methods.iter().any(|method| method.range.contains_range(usage.range))
        });
        overtaken.map_or(Ok(()), |earlier| {
            let message = format!(
                "`{}` would run in another order; move the earlier method too, or neither",
                self.class.module.text(callee)
            );
            Refusal::new(Code::EvaluationOrder, message)
                .at(self.class.module.place(callee))
                .related(self.class.module.place(earlier), "this runs first now")
                .unless_accepted()
        })
    }

    /// Whether `decorator` is a descriptor whose `__set_name__` uses the class that it is given.
    fn takes_owner(&self, decorator: &'p Expr) -> bool {
        let uses_owner = |class: SourceClass<'p>| {
            let scopes = &class.module.scopes;
            let methods = class.node.body.iter().filter_map(|statement| statement.as_function_def_stmt());
            let mut owners = methods
                .filter(|method| method.name.as_str() == "__set_name__")
                .filter_map(|method| nodes::positional(&method.parameters).nth(1));
            owners.any(|it| {
                scopes
                    .occurrence_at(it.start())
                    .is_some_and(|occurrence| scopes.occurrences_of(occurrence.symbol).count() > 1)
            })
        };
        let made = self.types.of(self.class.module, decorator);
        made.values()
            .iter()
            .filter_map(Value::class)
            .any(|it| self.types.hierarchy(it).sources().any(uses_owner))
    }

    /// `vars(Class)`, `type(self).__dict__` and the like, where the object is known to be this class.
    fn reflection(&self) -> Option<Place> {
        let hierarchy = self.types.hierarchy(self.class);
        let mut modules = self.types.program.modules_where(&[self.class.name()], |text, _| {
            STRUCTURE
                .iter()
                .chain(&ANCESTRY)
                .chain(&["super", "del", "__qualname__"])
                .any(|word| text.contains(word))
        });
        modules.extend(hierarchy.sources().map(|class| class.module).filter(|it| it.path().is_in_project()));
        modules.into_iter().find_map(|module| {
            let words = STRUCTURE.iter().chain(&ANCESTRY).chain(&["__qualname__", "super", "del"]);
            let mut hits = words.flat_map(|word| word_ranges(module.source.text(), word));
            hits.find(|&word| self.reflects(module, word)).map(|word| module.place(word))
        })
    }

    fn reflects(&self, module: &'p Module, word: TextRange) -> bool {
        let is_named = |it: &Expr| nodes::last_name(it) == Some(self.class.name());
        let is_member = |it: &Expr| {
            it.as_attribute_expr()
                .is_some_and(|attribute| self.moves_member(&attribute.attr) && is_named(&attribute.value))
        };
        let may_be_class = |it: &'p Expr| {
            let is_ancestor = |value: &Value<'p>| matches!(value, Value::Class(it) if it.source().is_some() && self.types.hierarchy(self.class).includes(*it));
            let in_hook = module.tree().path_to(word).iter().any(|it| {
                it.as_stmt_function_def().is_some_and(|it| it.name.as_str() == "__init_subclass__")
            });
            let is_receiver = module.text(it) == "cls"
                || glance::spells(module.text(it), &["type(self)", "self.__class__"]);
            let is_class = |value: &Value<'p>| *value == Value::Class(self.class.into());
            is_named(it)
                || !in_hook && self.types.of(module, it).values().iter().any(is_class)
                || is_receiver && !in_hook && self.types.of(module, it).values().iter().any(is_ancestor)
        };
        match (module.text(word), &module.tree().path_to(word)[..]) {
            ("__qualname__", [.., AnyNodeRef::ExprAttribute(it)]) => is_member(&it.value),
            ("__mro__" | "mro", [.., AnyNodeRef::ExprAttribute(it)]) => is_named(&it.value),
            ("del", [.., AnyNodeRef::StmtDelete(it)]) => it.targets.iter().any(is_member),
            ("vars", [.., AnyNodeRef::ExprCall(call), _]) => {
                call.arguments.args.first().is_some_and(may_be_class)
            }
            ("super", [.., AnyNodeRef::ExprAttribute(member), AnyNodeRef::ExprCall(call), _]) => {
                let is_inside = module == self.class.module && self.class.node.range.contains_range(word);
                !is_inside
                    && self.moves_member(&member.attr)
                    && call.arguments.args.first().is_some_and(is_named)
            }
            // A lookup of one other name finds the same as before.
            ("__dict__", [.., AnyNodeRef::ExprSubscript(lookup), AnyNodeRef::ExprAttribute(_)])
                if nodes::string_value(&lookup.slice).is_some_and(|text| !self.moves_member(text)) =>
            {
                false
            }
            (name, [.., AnyNodeRef::ExprAttribute(it)]) => {
                STRUCTURE.contains(&name) && may_be_class(&it.value)
            }
            _ => false,
        }
    }

    /// A call that hands the class to a function that goes through its own members, as a decorator might.
    fn inspecting_call(&self) -> Option<Place> {
        let name = self.class.name();
        let is_argument = |text: &str, hit: TextRange| Glance::at(text, hit).may_be_listed();
        self.types.program.modules_where(&[name], is_argument).into_iter().find_map(|module| {
            word_ranges(module.source.text(), name).find_map(|word| match module.tree().path_to(word)[..] {
                [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), AnyNodeRef::ExprName(_)] => {
                    let is_function = self
                        .types
                        .of(module, &call.func)
                        .values()
                        .iter()
                        .any(|value| matches!(value, Value::Function(..)));
                    let hook = self.types.hook(module, &call.func).filter(|_| is_function)?;
                    (hook.uses(&STRUCTURE) && !hook.uses(&ANCESTRY) && hook.lists_methods())
                        .then_some(hook.place)
                }
                _ => None,
            })
        })
    }

    /// `_Class__method` written out, for a private method that moves.
    fn spelled_owner(&self) -> Option<Place> {
        let private = self.methods.iter().filter(|method| names::is_class_private(&method.name));
        private.map(|it| names::mangled(&it.name, Some(self.class.name()))).find_map(|name| {
            let module = *self.types.program.modules_passing(&[&name], |_, _| true).first()?;
            word_ranges(module.source.text(), &name).next().map(|word| module.place(word))
        })
    }
}
