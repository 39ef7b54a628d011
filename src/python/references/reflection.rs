//! Lookups whose name is not a literal, and walks over all the names of an object or a module.

use std::cell::OnceCell;
use std::sync::LazyLock;

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::literals::{self, Literal};
use super::strings::Owner;
use super::{filters, mention};
use crate::python::Module;
use crate::python::glance::{Glance, Tokens};
use crate::python::modules::Variable;
use crate::python::syntax::nodes;
use crate::python::types::{Function, Type, Types, Value};
use crate::report::Place;
use crate::text::{Ranged, TextRange, Words, fits, mentions};

pub(super) const LOOKUP_WORDS: [&str; 19] = [
    "patch",
    "getattr",
    "setattr",
    "hasattr",
    "delattr",
    "getattr_static",
    "__getattribute__",
    "__getattr__",
    "__setattr__",
    "__delattr__",
    "attrgetter",
    "methodcaller",
    "__dict__",
    "vars",
    "dir",
    "globals",
    "getmembers",
    "eval",
    "exec",
];

pub(super) static LOOKUPS: LazyLock<Words<'static>> = LazyLock::new(|| Words::new(&LOOKUP_WORDS));
/// Methods that carry an object's state over, or compare it, whatever its names are.
const COPYING: [&str; 11] = [
    "__eq__",
    "__ne__",
    "__hash__",
    "__copy__",
    "__deepcopy__",
    "__getstate__",
    "__setstate__",
    "__reduce__",
    "__reduce_ex__",
    "__dir__",
    "__sizeof__",
];

pub(super) struct Lookup<'p> {
    pub(super) module: &'p Module,
    /// The whole lookup, or for a walk the word that lists the names.
    pub(super) range: TextRange,
    pub(super) owner: Owner<'p>,
    pub(super) access: Access,
    /// Whether it goes by the owner's `__dict__`, which lacks what the owner has from its class.
    pub(super) is_own_only: bool,
    key: Key<'p>,
    names: OnceCell<Option<Vec<Literal<'p>>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// It gives the value.
    Read,
    /// It tells whether there is one, or deletes it.
    Test,
    Write,
    /// It hands out all names, perhaps with their values.
    List {
        has_values: bool,
    },
    /// It runs text as code.
    Run,
}

impl Access {
    fn of(function: &str) -> Self {
        match function {
            "setattr" | "__setattr__" => Self::Write,
            "hasattr" | "delattr" | "__delattr__" => Self::Test,
            "vars" | "dir" | "globals" | "getmembers" => Self::List { has_values: function != "dir" },
            "eval" | "exec" => Self::Run,
            _ => Self::Read,
        }
    }
}

#[derive(Clone, Copy)]
enum Key<'p> {
    Name(&'p Expr),
    /// The keys of this dictionary.
    KeysOf(&'p Expr),
    /// The names in this text, which is run.
    Code(&'p Expr),
    Any,
}

pub(super) fn lookups(module: &Module) -> Vec<Lookup<'_>> {
    lookups_within(module, TextRange::up_to(crate::text::offset(module.source.text().len())))
}

pub(super) fn lookups_within(module: &Module, extent: TextRange) -> Vec<Lookup<'_>> {
    let hits = LOOKUPS.ranges(module.text(extent));
    let hits = hits.map(|hit| hit + extent.start()).filter(|&hit| may_be_computed(module.source.text(), hit));
    hits.filter_map(|hit| Lookup::at(module, hit)).collect()
}

/// False for one of [`LOOKUP_WORDS`] that is surely no lookup, or is one by a literal.
pub(super) fn may_be_computed(text: &str, word: TextRange) -> bool {
    let mut tokens = Glance::at(text, word).following();
    match &text[word] {
        "getattr" | "setattr" | "hasattr" | "delattr" => !takes_literal(tokens),
        "patch" => tokens.take_if(".") && tokens.take_if("object") && !takes_literal(tokens),
        "vars" | "dir" | "globals" | "eval" | "exec" => tokens.take_if("("),
        _ => true,
    }
}

/// Whether the arguments that follow are surely a dotted name and a string.
fn takes_literal(mut tokens: Tokens<'_>) -> bool {
    let has_owner = tokens.take_if("(") && tokens.take_word();
    while tokens.take_if(".") && tokens.take_word() {}
    has_owner
        && tokens.take_if(",")
        && tokens.next().is_some_and(|name| name.starts_with(['"', '\'']))
        && matches!(tokens.next(), Some("," | ")"))
}

impl<'p> Lookup<'p> {
    /// `call` runs the lookup `function` under another name.
    pub(super) fn applied(module: &'p Module, function: &str, call: &'p ast::ExprCall) -> Self {
        let plain: Vec<_> =
            call.arguments.args.iter().take_while(|argument| !argument.is_starred_expr()).collect();
        let vague = Self::handed_on(module, function, call.func.range());
        match (function, &plain[..]) {
            ("attrgetter" | "methodcaller", &[key]) => Self { key: Key::Name(key), ..vague },
            ("attrgetter" | "methodcaller" | "eval" | "exec", _) => vague,
            ("vars" | "dir" | "getmembers", &[owner, ..]) => {
                Self { owner: Owner::Expression(owner), ..vague }
            }
            (_, &[owner, key, ..]) => Self { owner: Owner::Expression(owner), key: Key::Name(key), ..vague },
            _ => vague,
        }
    }

    /// The lookup `function` at `value` is applied to objects and names that are not known.
    pub(super) fn handed_on(module: &'p Module, function: &str, value: TextRange) -> Self {
        let owner =
            if matches!(function, "globals" | "eval" | "exec") { Owner::ThisModule } else { Owner::Anything };
        let (access, is_own_only) = (Access::of(function), function == "vars");
        Self { module, range: value, owner, access, is_own_only, key: Key::Any, names: OnceCell::new() }
    }

    fn at(module: &'p Module, word: TextRange) -> Option<Self> {
        let path = module.tree().path_to(word);
        let (name, own) =
            (module.text(word), path.last().filter(|it| it.is_expression() && it.end() == word.end())?);
        let call = mention::call_at(module, word);
        let is_builtin = own.is_expr_name() && Variable::at(module, word)?.bindings().next().is_none();
        let new = |range, owner, access, key| Self {
            module,
            range,
            owner,
            access,
            is_own_only: false,
            key,
            names: OnceCell::new(),
        };
        let access = match name {
            "__dict__" => {
                return Self::in_namespace(
                    module,
                    word,
                    &path,
                    Owner::Expression(&own.expr_attribute()?.value),
                );
            }
            "vars" | "dir" | "globals" | "eval" | "exec" if !is_builtin => return None,
            "vars" | "dir" | "globals" | "getmembers" => {
                return Self::in_namespace(
                    module,
                    word,
                    &path[..path.len() - 1],
                    Owner::of_namespace_call(call?)?,
                );
            }
            "eval" | "exec" => {
                let code = call?.arguments.args.first().filter(|code| !code.is_string_literal_expr())?;
                return Some(new(word, Owner::Anything, Access::Run, Key::Code(code)));
            }
            "patch" => {
                let [.., AnyNodeRef::ExprCall(call), _, _] = path[..] else { return None };
                let (owner, key) =
                    Owner::of_lookup(call.into()).filter(|_| call.func.range().contains_range(word))?;
                return (!key.is_string_literal_expr())
                    .then(|| new(call.range(), owner, Access::Write, Key::Name(key)));
            }
            _ => Access::of(name),
        };
        let Some(call) = call else {
            let bound = own.expr_attribute().filter(|it| it.ctx.is_load() && name.starts_with("__"));
            let owner =
                bound.map(|it| Owner::Expression(&it.value)).or(is_builtin.then_some(Owner::Anything))?;
            return Some(new(word, owner, access, Key::Any));
        };
        let (owner, key) = match Owner::of_lookup(call.into()) {
            Some((Owner::Anything, _)) if name == "attrgetter" => {
                (Owner::Anything, call.arguments.args.iter().find(|it| !it.is_string_literal_expr())?)
            }
            Some(found) => found,
            None => (Owner::Anything, call.arguments.args.iter().find(|it| it.is_starred_expr())?),
        };
        (!key.is_string_literal_expr()).then(|| new(call.range(), owner, access, Key::Name(key)))
    }

    /// `path` leads to the expression that gives the names of `owner`.
    fn in_namespace(
        module: &'p Module,
        word: TextRange,
        path: &[AnyNodeRef<'p>],
        owner: Owner<'p>,
    ) -> Option<Self> {
        let (namespace, outer) = path.split_last()?;
        let has_values = module.text(word) != "dir";
        let keyed = |node: AnyNodeRef<'p>, access| {
            let key = Owner::of_lookup(node)?.1;
            (key.range() != namespace.range()).then(|| (node.range(), access, Key::Name(key)))
        };
        let found = match *outer {
            [.., item @ AnyNodeRef::ExprSubscript(it)] => {
                keyed(item, if it.ctx.is_store() { Access::Write } else { Access::Read })
            }
            [.., test @ AnyNodeRef::ExprCompare(_)] => keyed(test, Access::Test),
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::ExprAttribute(method)]
                if method.attr.as_str() == "update" =>
            {
                let unpacked =
                    call.arguments.keywords.iter().filter(|it| it.arg.is_none()).map(|it| &it.value);
                let sources: Vec<_> = call.arguments.args.iter().chain(unpacked).collect();
                let key = match sources[..] {
                    [] => return None,
                    [source] => Key::KeysOf(source),
                    _ => Key::Any,
                };
                Some((word, Access::Write, key))
            }
            [.., call @ AnyNodeRef::ExprCall(_), AnyNodeRef::ExprAttribute(_)] => keyed(call, Access::Read),
            _ => None,
        };
        let (range, access, key) = found.unwrap_or((word, Access::List { has_values }, Key::Any));
        let is_own_only = !matches!(module.text(word), "dir" | "getmembers");
        let is_literal = matches!(key, Key::Name(Expr::StringLiteral(_)));
        (!is_literal).then(|| Self { module, range, owner, access, is_own_only, key, names: OnceCell::new() })
    }

    pub(super) fn place(&self) -> Place {
        self.module.place(self.range)
    }

    pub(super) fn owner_type(&self, types: &Types<'p>) -> Type<'p> {
        self.owner.infer(types, self.module)
    }

    pub(super) fn function(&self) -> Option<Function<'p>> {
        Function::around(self.module, self.range)
    }

    pub(super) fn lists_all(&self) -> bool {
        matches!(self.access, Access::List { .. })
    }

    /// All that the name may be, if that is known.
    pub(super) fn names(&self, types: &Types<'p>) -> Option<&[Literal<'p>]> {
        let trace = || match self.key {
            Key::Name(name) => literals::strings(types, self.module, name),
            Key::KeysOf(dictionary) => literals::keys(types, self.module, dictionary),
            Key::Code(_) | Key::Any => None,
        };
        self.names.get_or_init(trace).as_deref()
    }

    pub(super) fn may_find(&self, types: &Types<'p>, name: &str) -> bool {
        let is_filtered_out = match self.key {
            Key::Name(key) => filters::keeps_from_key(types, self.module, key, name),
            Key::Code(code) => literals::texts(types, self.module, code).is_some_and(|texts| {
                texts.iter().all(|text| !LOOKUP_WORDS.iter().chain([&name]).any(|word| mentions(text, word)))
            }),
            Key::Any if self.lists_all() => filters::keeps_from_loop(types, self.module, self.range, name),
            _ => false,
        };
        !is_filtered_out
            && !self.only_runs_own_hook(types)
            && self.names(types).is_none_or(|names| names.iter().any(|it| may_spell(it, name)))
    }

    /// `value.__getattr__(name)` passes the members by, so it finds one only if the hook looks for it.
    fn only_runs_own_hook(&self, types: &Types<'p>) -> bool {
        let call = self.module.tree().path_to(self.range).pop().and_then(|node| node.expr_call());
        let Some(call) = call.filter(|call| nodes::last_name(&call.func) == Some("__getattr__")) else {
            return false;
        };
        let is_plain = |hook: &Value<'p>| {
            let Value::Function(Function { module, node }, _) = *hook else { return false };
            // A lookup in one of its helpers is judged for itself.
            module.path().is_in_project() && lookups_within(module, node.range).is_empty()
        };
        let hooks = types.of(self.module, &call.func);
        hooks.is_known() && hooks.values().iter().all(is_plain)
    }

    /// Whether the key at `word` may be one of the names: it is close by, or the lookup serves as indexing.
    pub(super) fn may_make_keys(&self, module: &Module, word: TextRange) -> bool {
        self.function().is_none_or(|function| {
            function.module == module && function.node.range.contains_range(word)
                || function.name().ends_with("item__")
                || ["get", "pop", "__contains__"].contains(&function.name())
                || self.lists_all()
        })
    }

    /// Whether the string that holds `word` may be the name that is looked up.
    pub(super) fn may_be_given(&self, types: &Types<'p>, module: &Module, word: TextRange) -> bool {
        self.access != Access::Run
            && self.names(types).is_none_or(|names| {
                names.iter().any(|it| it.module == module && it.range.contains_range(word))
            })
    }

    /// The hook, such as `__getattr__`, that only passes on here the name that Python gives it.
    pub(super) fn forwarding_hook(&self) -> Option<Function<'p>> {
        let hook = self.function().filter(|it| {
            matches!(it.name(), "__getattr__" | "__getattribute__" | "__setattr__" | "__delattr__")
        })?;
        let given = nodes::positional(&hook.node.parameters).nth(usize::from(hook.receiver().is_some()))?;
        let key = self.key_variable().filter(|it| it.bindings().count() == 1)?;
        (Variable::at(self.module, given.name()) == Some(key)).then_some(hook)
    }

    /// Whether a method looks the name up on its own object or class.
    pub(super) fn is_on_receiver(&self) -> bool {
        let receiver = self.function().and_then(Function::receiver);
        let is_receiver =
            |owner: &Expr| receiver.is_some_and(|receiver| receiver.name.as_str() == self.module.text(owner));
        match self.owner {
            Owner::Expression(Expr::Call(call)) => match nodes::last_name(&call.func) {
                Some("type") => call.arguments.args.first().is_some_and(is_receiver),
                callee => callee == Some("super"),
            },
            Owner::Expression(Expr::Attribute(member)) => {
                member.attr.as_str() == "__class__" && is_receiver(&member.value)
            }
            Owner::Expression(owner) => is_receiver(owner),
            Owner::ThisModule | Owner::Anything => true,
        }
    }

    /// Whether it only copies, counts or compares a state as a whole.
    pub(super) fn is_indifferent_to_names(&self) -> bool {
        let is_copied = |call: &ast::ExprCall| {
            let method = call.func.as_attribute_expr().filter(|it| it.attr.as_str() == "update");
            method.is_some_and(|it| Owner::of_namespace(&it.value).is_some())
                && matches!(&*call.arguments.args, [source] if Owner::of_namespace(source).is_some())
        };
        let path = self.module.tree().path_to(self.range);
        let is_of_whole_state =
            self.is_own_only && !matches!(self.key, Key::Name(_)) || self.has_key_from_own_state();
        let is_counted = |call: &ast::ExprCall| {
            self.module.text(&*call.func) == "len"
                && matches!(&*call.arguments.args, [only] if Owner::of_namespace(only).is_some())
        };
        path.iter().filter_map(|node| node.expr_call()).any(|call| is_copied(call) || is_counted(call))
            || (is_of_whole_state || self.lists_all())
                && self.function().is_some_and(|it| COPYING.contains(&it.name()))
    }

    /// Whether the name comes from a loop over the attributes that the same object, or `self`, holds itself.
    pub(super) fn has_key_from_own_state(&self) -> bool {
        let (module, Owner::Expression(owner)) = (self.module, self.owner) else { return false };
        let receiver = self.function().and_then(Function::receiver).map(|it| it.name.as_str());
        let is_same = |listed: &Expr| {
            [Some(module.text(owner)), receiver.filter(|it| *it == "self")]
                .contains(&Some(module.text(listed)))
        };
        self.key_sources().is_some_and(|sources| {
            sources.into_iter().all(|source| match source {
                Expr::Attribute(it) => {
                    matches!(it.attr.as_str(), "__dict__" | "_fields" | "__dataclass_fields__")
                        && is_same(&it.value)
                }
                Expr::Call(call) => {
                    matches!(nodes::last_name(&call.func), Some("vars" | "fields" | "asdict"))
                        && call.arguments.args.first().is_some_and(is_same)
                }
                _ => false,
            })
        })
    }

    /// Whether the name is one of the keywords that its function collects, which are judged where they are passed.
    pub(super) fn has_key_from_keywords(&self) -> bool {
        let kwargs = self.function().and_then(|it| it.node.parameters.kwarg.as_ref());
        let is_kwargs =
            |source: &&Expr| kwargs.is_some_and(|it| it.name.as_str() == self.module.text(*source));
        self.key_sources().is_some_and(|sources| sources.iter().all(is_kwargs))
    }

    /// What the name is taken out of.
    fn key_sources(&self) -> Option<Vec<&'p Expr>> {
        let variable = match self.key {
            Key::KeysOf(source) => return Some(vec![source]),
            Key::Name(Expr::Attribute(field)) if field.attr.as_str() == "name" => {
                Variable::at(self.module, field.value.as_name_expr()?)?
            }
            _ => self.key_variable()?,
        };
        let sources = variable.bindings().map(|binding| filters::loop_over_keys(self.module, binding.range));
        sources.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())
    }

    fn key_variable(&self) -> Option<Variable<'p>> {
        let Key::Name(Expr::Name(name)) = self.key else { return None };
        Variable::at(self.module, name)
    }
}

/// A dotted path looks up each of its parts.
pub(super) fn may_spell(key: &Literal<'_>, name: &str) -> bool {
    key.pattern.split('.').any(|part| fits(part, name))
}
