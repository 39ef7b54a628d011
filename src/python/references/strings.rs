//! What a program does with a string that spells a name.

use ruff_python_ast::{self as ast, AnyNodeRef, CmpOp, Expr};

use crate::python::imports::strings::Purpose;
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::ScopeId;
use crate::python::syntax::{names, nodes};
use crate::python::types::{Type, Types, Value, is_assigned_to};
use crate::python::{Module, Program, patterns};
use crate::text::{HOLE, Ranged, TextRange, is_word_char, offset};

pub(crate) enum Quoted<'p> {
    /// It names an attribute of this owner: `getattr(owner, "name")`, `patch.object(owner, "name")`.
    AttributeOf(Owner<'p>),
    /// The last part of a dotted path. `is_target` says that a call surely looks it up.
    Path {
        before: &'p str,
        is_target: bool,
    },
    /// A key into this container, or of the dictionary at this range.
    KeyInto(&'p Expr),
    KeyOf(TextRange),
    /// An entry of `__slots__` or `__match_args__`.
    Slot,
    /// Code for `eval` and its like.
    Code,
    /// A line of a doctest; `after_dot` says that it is an attribute there.
    Example {
        after_dot: bool,
    },
    /// The whole string, or one of a list of names in it, used in some other way.
    Alone,
    Prose,
}

/// Whose attribute a lookup by string reads.
#[derive(Clone, Copy)]
pub(crate) enum Owner<'p> {
    Expression(&'p Expr),
    /// `globals()`.
    ThisModule,
    /// `attrgetter("name")`, `"{0.name}".format(...)`.
    Anything,
}

impl<'p> Owner<'p> {
    pub(super) fn infer(self, types: &Types<'p>, module: &'p Module) -> Type<'p> {
        match self {
            Self::Expression(owner) => types.of(module, owner),
            Self::ThisModule => Value::Module(ModuleRef::File(module.path().clone())).into(),
            Self::Anything => Type::unknown(),
        }
    }

    /// The owner and the name of the lookup that `node` is, whether or not the name is a literal.
    pub(crate) fn of_lookup(node: AnyNodeRef<'p>) -> Option<(Self, &'p Expr)> {
        let call = match node {
            AnyNodeRef::ExprSubscript(item) => return Some((Self::of_namespace(&item.value)?, &item.slice)),
            AnyNodeRef::ExprCompare(test) if matches!(*test.ops, [CmpOp::In | CmpOp::NotIn]) => {
                return Some((Self::of_namespace(test.comparators.first()?)?, &test.left));
            }
            AnyNodeRef::ExprCall(call) => call,
            _ => return None,
        };
        let receiver = call.func.as_attribute_expr().map(|method| &*method.value);
        match (nodes::last_name(&call.func)?, &*call.arguments.args) {
            (
                "getattr" | "setattr" | "hasattr" | "delattr" | "getattr_static" | "object" | "spy",
                [owner, name, ..],
            ) if !owner.is_string_literal_expr() => Some((Self::Expression(owner), name)),
            ("__setattr__", [owner, name, _]) | ("__getattribute__" | "__delattr__", [owner, name]) => {
                Some((Self::Expression(owner), name))
            }
            ("__setattr__" | "__getattribute__" | "__getattr__" | "__delattr__", [name, ..]) => {
                Some((Self::Expression(receiver?), name))
            }
            ("get" | "pop" | "setdefault", [name, ..]) => Some((Self::of_namespace(receiver?)?, name)),
            ("attrgetter" | "methodcaller", [name, ..]) => Some((Self::Anything, name)),
            _ => None,
        }
    }

    /// The owner of `owner.__dict__`, `vars(owner)`, `dir(owner)` or `globals()`.
    pub(super) fn of_namespace(expression: &'p Expr) -> Option<Self> {
        match expression {
            Expr::Attribute(it) if it.attr.as_str() == "__dict__" => Some(Self::Expression(&it.value)),
            Expr::Call(call) => Self::of_namespace_call(call),
            _ => None,
        }
    }

    pub(super) fn of_namespace_call(call: &'p ast::ExprCall) -> Option<Self> {
        match (nodes::last_name(&call.func)?, &*call.arguments.args) {
            ("vars" | "dir" | "getmembers", [owner, ..]) => Some(Self::Expression(owner)),
            ("globals", []) => Some(Self::ThisModule),
            _ => None,
        }
    }
}

impl<'p> Quoted<'p> {
    /// `path` leads to `word`.
    pub(super) fn at(module: &'p Module, word: TextRange, path: &[AnyNodeRef<'p>]) -> Option<Self> {
        let content = match path.last()? {
            AnyNodeRef::StringLiteral(string) => string.content_range(),
            AnyNodeRef::InterpolatedStringLiteralElement(part) => part.range,
            _ => return None,
        };
        let before = module.text(TextRange::new(content.start().min(word.start()), word.start()));
        let after = module.text(TextRange::new(word.end(), content.end().max(word.end())));
        let is_string = |node: &AnyNodeRef<'_>| {
            matches!(node, AnyNodeRef::ExprStringLiteral(_) | AnyNodeRef::ExprFString(_))
        };
        let (outer, string) = path.split_at(path.iter().rposition(is_string)?);
        let string = string.first()?.range();
        let calls =
            || outer.iter().rev().take_while(|node| !node.is_statement()).filter_map(|node| node.expr_call());
        let call = calls().next();
        let callee = call.and_then(|call| nodes::last_name(&call.func)).unwrap_or_default();
        let is_path = |text: &str| text.chars().all(|it| is_word_char(it) || it == '.' || it == ':');
        Some(if calls().any(|call| runs_as_code(call, string)) {
            Self::Code
        } else if matches!(callee, "attrgetter" | "methodcaller")
            || before.ends_with('.') && is_in_field(before, after)
        {
            Self::AttributeOf(Owner::Anything)
        } else if before.ends_with(['.', ':']) && is_path(before) && is_path(after) {
            let is_target = call.is_some_and(|call| Purpose::of(call, string).is_lookup());
            Self::Path { before: &before[..before.len() - 1], is_target }
        } else if let Some(owner) = entry_point_module(before).filter(|it| is_path(it)) {
            Self::Path { before: owner, is_target: false }
        } else if content == word && string.len() <= word.len() + offset(7) {
            Self::whole(module, string, outer)
        } else if [before, after]
            .iter()
            .all(|rest| rest.split([',', ' ']).all(|it| it.is_empty() || names::is_identifier(it)))
            && (matches!(callee, "namedtuple" | "Enum" | "IntEnum" | "Flag")
                || before.ends_with(',')
                || after.starts_with(','))
        {
            Self::Alone
        } else {
            Self::Prose
        })
    }

    pub(super) fn in_docstring(module: &Module, word: TextRange) -> Self {
        let line = module.source.line_text(word.start()).trim_start();
        let after_dot = module.text(TextRange::up_to(word.start())).ends_with('.');
        if line.starts_with(">>> ") || line.starts_with("... ") {
            Self::Example { after_dot }
        } else {
            Self::Prose
        }
    }

    fn whole(module: &Module, string: TextRange, outer: &[AnyNodeRef<'p>]) -> Self {
        let lookup = outer.iter().rev().take(2).find_map(|&node| Owner::of_lookup(node));
        if let Some((owner, _)) = lookup.filter(|(_, name)| name.range() == string) {
            return Self::AttributeOf(owner);
        }

        match *outer {
            _ if is_assigned_to(module, string, &["__slots__", "__match_args__"]) => Self::Slot,
            [.., AnyNodeRef::ExprSubscript(item)] => Self::KeyInto(&item.value),
            [.., AnyNodeRef::ExprDict(dict)]
                if dict.iter_keys().flatten().any(|key| key.range() == string) =>
            {
                Self::KeyOf(dict.range)
            }
            [.., AnyNodeRef::ExprCompare(test)]
                if let ([CmpOp::In | CmpOp::NotIn], [container]) = (&*test.ops, &*test.comparators) =>
            {
                Self::KeyInto(container)
            }
            [.., AnyNodeRef::StmtMatch(it), _, AnyNodeRef::PatternMatchMapping(_)] => {
                Self::KeyInto(&it.subject)
            }
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(arguments)]
                if let Expr::Attribute(method) = &*call.func
                    && matches!(method.attr.as_str(), "get" | "pop" | "setdefault")
                    && arguments.args.first().is_some_and(|it| it.range() == string) =>
            {
                Self::KeyInto(&method.value)
            }
            _ => Self::Alone,
        }
    }
}

/// What the dotted path `before`, in a string that ends at `word`, leads to. In a string that holds a type it
/// starts at a variable; otherwise at a top-level module.
pub(super) fn path_owner<'p>(
    types: &Types<'p>,
    module: &'p Module,
    before: &str,
    word: TextRange,
) -> Type<'p> {
    let follows_own_name = || {
        let whole =
            module.tree().path_to(word).into_iter().rfind(|it| it.is_expr_f_string() || it.is_expr_bin_op());
        whole.is_some_and(|it| module.text(TextRange::new(it.start(), word.start())).contains("__name__"))
    };
    let head = computed_head(types.program, module, before, word).filter(|head| !head.contains(HOLE));
    let whole = head.unwrap_or_default() + before;
    let mut parts = whole.split(['.', ':']);
    let start = match parts.next() {
        Some("") if follows_own_name() => Owner::ThisModule.infer(types, module),
        Some("__main__") => Owner::ThisModule.infer(types, module),
        Some("") | None => Type::unknown(),
        Some(top) => match (
            types.program.find_module(module.path(), 0, top),
            module.scopes.bound_in(ScopeId::MODULE, top),
        ) {
            (ModuleRef::Unknown(_), Some(id)) => types.of_variable(Variable { module, id }),
            (ModuleRef::Unknown(_), None) => Type::default(),
            (found, _) => types.of_meaning(Meaning::Module(found)),
        },
    };
    parts.fold(start, |owner, part| match owner.values() {
        // The import system finds a submodule even where the package binds its name to something else.
        [Value::Module(package)] if let Some(submodule) = types.program.submodule(package, part) => {
            Value::Module(submodule).into()
        }
        _ => types.attribute(&owner, part),
    })
}

/// What stands before the piece of a dotted path that has `before` and then `word`, if that piece starts with a dot.
pub(super) fn computed_head(
    program: &Program,
    module: &Module,
    before: &str,
    word: TextRange,
) -> Option<String> {
    if !before.is_empty() && !before.starts_with(['.', ':']) {
        return None;
    }
    let (_, pattern) =
        patterns::outermost(&module.tree().path_to(word), |node| patterns::resolved(program, module, node))?;
    let piece = module.text(TextRange::new(word.start() - offset(before.len() + 1), word.end()));
    Some(pattern.rsplit_once(piece)?.0.to_owned()).filter(|head| !head.is_empty())
}

/// `package.module` of `command = package.module:`, as `setup.py` declares an entry point.
fn entry_point_module(before: &str) -> Option<&str> {
    Some(before.rsplit_once('=')?.1.trim_start().strip_suffix(':')?).filter(|it| !it.is_empty())
}

/// What the dotted name before the word stands for, if the word is part of a type in a string.
pub(super) fn quoted_type_owner<'p>(
    types: &Types<'p>,
    module: &'p Module,
    word: TextRange,
) -> Option<Type<'p>> {
    let (head, parts) = chain_before(module, word)?;
    Some(parts.fold(types.of_variable(head), |owner, part| types.attribute(&owner, part)))
}

/// The module that the dotted name before the word stands for, if it is one. This needs no tree.
pub(super) fn module_before<'p>(
    program: &'p Program,
    module: &'p Module,
    word: TextRange,
) -> Option<ModuleRef> {
    let (head, mut parts) = chain_before(module, word)?;
    let as_module = |meaning| match program.follow(meaning) {
        Meaning::Module(found) => Some(found),
        _ => None,
    };
    parts.try_fold(as_module(program.meaning(head))?, |owner, part| {
        as_module(program.module_attribute(&owner, part))
    })
}

/// `a`, and then `b` and `c`, for the word in `a.b.c.word`.
pub(super) fn chain_before(
    module: &Module,
    word: TextRange,
) -> Option<(Variable<'_>, impl Iterator<Item = &str>)> {
    let before = module.text(TextRange::up_to(word.start())).strip_suffix('.')?;
    let start = before.trim_end_matches(|it| is_word_char(it) || it == '.').len();
    let head = module.scopes.occurrence_at(offset(start))?;
    Some((Variable { module, id: head.symbol }, before[start..].split('.').skip(1)))
}

/// Whether the word between the two stands in a `{field}` of a format string.
fn is_in_field(before: &str, after: &str) -> bool {
    let field = before.rsplit_once('{').map(|(_, field)| field);
    field.is_some_and(|it| it.chars().all(|it| is_word_char(it) || ".[]".contains(it))) && after.contains('}')
}

/// Whether `call` takes the text at `string` for code. `re.compile` does not.
fn runs_as_code(call: &ast::ExprCall, string: TextRange) -> bool {
    let is_first = || call.arguments.args.first().is_some_and(|code| code.range().contains_range(string));
    match nodes::last_name(&call.func) {
        Some("eval" | "exec") => is_first(),
        Some("compile") => call.func.is_name_expr() && is_first(),
        callee => matches!(callee, Some("timeit" | "Timer")),
    }
}

/// Whether the word in a string starts a field of a template: `{name}`, `%(name)s` or `$name`.
pub(super) fn opens_field(module: &Module, word: TextRange) -> bool {
    let before = module.text(TextRange::up_to(word.start()));
    ["%(", "$"].iter().any(|it| before.ends_with(it))
        || before.bytes().rev().take_while(|&it| it == b'{').count() % 2 == 1
}
