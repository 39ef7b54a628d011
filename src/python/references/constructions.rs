//! The calls that run an `__init__` or a `__new__`: of its class, of subclasses, of `cls` and of `super()`.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Operator};

use super::calls::{Call, Calls, is_bound, is_only_inspected};
use super::mention::{call_at, surroundings};
use super::trail::relatives;
use super::{Concern, Form, Reach, Subject, lists_any, subclass_listings};
use crate::python::Module;
use crate::python::glance::Glance;
use crate::python::modules::Variable;
use crate::python::scopes::{Role, Setting};
use crate::python::syntax::nodes::{self, MethodKind};
use crate::python::types::{Class, Function, SourceClass, Types, Value};
use crate::report::{Grade, Refusal};
use crate::text::{Ranged, TextRange, word_ranges};

/// Functions that take a class and never call it.
const TAKES_CLASS: [&str; 18] = [
    "TypeVar",
    "assertIs",
    "assertIsInstance",
    "assertNotIsInstance",
    "assertRaises",
    "assertRaisesRegex",
    "assertWarns",
    "assert_type",
    "cast",
    "dir",
    "getmembers",
    "isinstance",
    "issubclass",
    "raises",
    "simplefilter",
    "super",
    "suppress",
    "warns",
];

struct Search<'t, 'p> {
    types: &'t Types<'p>,
    class: SourceClass<'p>,
    function: Function<'p>,
    /// The class and its subclasses.
    heirs: Vec<SourceClass<'p>>,
    found: Calls<'p>,
}

pub(super) fn find<'p>(
    types: &Types<'p>,
    class: SourceClass<'p>,
    function: Function<'p>,
) -> Result<Calls<'p>, Refusal> {
    let variables =
        [class].into_iter().chain(twin(types, class)).filter_map(|it| it.member_variable(function.name()));
    let found = Calls { definitions: variables.flat_map(Function::all_of).collect(), ..Calls::default() };
    let heirs = [class].into_iter().chain(types.subclasses(class).iter().copied()).collect();
    let mut search = Search { types, class, function, heirs, found };
    for heir in search.heirs.clone() {
        if let Some(variable) = heir.variable().filter(|_| search.is_run_by(heir.into())) {
            search.add_by_name(&Subject::of_variable(types, variable))?;
        }
    }
    search.add_unnamed();
    let mut found = search.found;
    found.calls.sort_by_key(|it| (it.module.path(), it.node.arguments.start()));
    found.calls.dedup_by_key(|it| std::ptr::from_ref(it.node));
    Ok(found)
}

impl<'p> Search<'_, 'p> {
    fn add_by_name(&mut self, subject: &Subject<'p>) -> Result<(), Refusal> {
        let references = super::search(self.types, subject, Reach::ThroughAliases, Concern::Calls)?;
        self.found.outside_python.extend(references.obstacles());
        for site in references.sites {
            let (module, name) = (site.module, site.range);
            let occurrence = module.scopes.occurrence_at(site.start());
            match site.form {
                Form::Documentation => self.found.examples.push(site),
                Form::AliasedImport => {}
                Form::Indirect => self.found.escapes.push(site),
                _ if occurrence.is_some_and(|it| it.role != Role::Read || it.setting != Setting::Code) => {}
                _ if let Some(node) = call_at(module, name).or_else(|| generic_call_at(module, name)) => {
                    self.found.calls.push(Call { module, node, name, bound: true, grade: site.grade });
                }
                _ => self.add_value(module, name),
            }
        }
        Ok(())
    }

    fn add_value(&mut self, module: &'p Module, name: TextRange) {
        if !is_only_inspected(module, name) && !is_used_as_class(self.types, module, name) {
            self.found.escape(module, name, "the class is used as a value here, so its calls cannot be seen");
        }
    }

    /// `cls(...)`, `type(self)(...)`, `node.__class__(...)` and `super().__init__(...)`.
    fn add_unnamed(&mut self) {
        let relatives = relatives(self.types, &self.heirs);
        for &relative in &relatives {
            nodes::walk(relative.node, &mut |node| {
                match node {
                    AnyNodeRef::ExprCall(call) => self.add_call(relative.module, call),
                    AnyNodeRef::StmtFunctionDef(node) => {
                        self.add_own_class(Function { module: relative.module, node })
                    }
                    _ => {}
                }
                true
            });
        }
        let words = ["__class__", "type"];
        let is_called = |text: &str, hit: TextRange| {
            let mut tokens = Glance::at(text, hit).following();
            if &text[hit] == "type" && tokens.take_if("(") {
                tokens.close_bracket();
                while tokens.take_if(")") {}
            }
            tokens.take_if("(")
        };
        for module in self.types.program.modules_where(&words, is_called) {
            let text = module.source.text();
            for hit in words.iter().flat_map(|word| word_ranges(text, word)).filter(|&it| is_called(text, it))
            {
                let Some(call) = call_at(module, hit) else { continue };
                let outer = || surroundings(module, call.range()).0.pop()?.expr_call();
                let construction = if &text[hit] == "type" { outer() } else { Some(call) };
                construction.into_iter().for_each(|it| self.add_call(module, it));
            }
        }
        for (module, range, receiver) in subclass_listings(self.types) {
            if lists_any(&receiver, &relatives) {
                self.found.escape(module, range, "this lists the class, so its calls cannot be seen");
            }
        }
    }

    /// Where a method hands its own class on, as a registry in `__init_subclass__` and `__reduce__` do.
    fn add_own_class(&mut self, method: Function<'p>) {
        let (module, name) = (method.module, method.name());
        let Some(owner) =
            method.owner().filter(|&it| self.below(it).into_iter().any(|it| self.is_run_by(it)))
        else {
            return;
        };
        let receiver = method.receiver().and_then(|it| Variable::at(module, &it.name));
        let reads = receiver.into_iter().flat_map(Variable::occurrences).filter(|it| it.role == Role::Read);
        for read in reads.map(Ranged::range) {
            let path = surroundings(module, read).0;
            let is_stored = matches!(path[..], [.., AnyNodeRef::StmtAssign(_)])
                || path.iter().rev().nth(1).and_then(|it| it.expr_call()).is_some_and(|call| {
                    matches!(nodes::last_name(&call.func), Some("append" | "add" | "setdefault" | "register"))
                });
            let is_own_class = match path[..] {
                [.., AnyNodeRef::ExprTuple(_), AnyNodeRef::ExprAttribute(it)] => {
                    it.attr.as_str() == "__class__"
                }
                [.., AnyNodeRef::ExprTuple(_), AnyNodeRef::ExprCall(it), _] => {
                    module.text(&*it.func) == "type"
                }
                _ => false,
            };
            if MethodKind::of(method.node) == MethodKind::Class && is_stored
                || name.starts_with("__reduce") && is_own_class
            {
                let reason =
                    format!("`{}.{name}` hands the class on, so its calls cannot be seen", owner.name());
                self.found.escape(module, read, &reason);
            }
        }
    }

    fn add_call(&mut self, module: &'p Module, call: &'p ast::ExprCall) {
        let (types, name) = (self.types, self.function.name());
        let (reached, bound): (Vec<bool>, _) = match &*call.func {
            Expr::Attribute(method) if method.attr.as_str() == name => {
                let receiver = types.of(module, &method.value);
                let reached = receiver.values().iter().flat_map(|value| match value {
                    Value::Super(current) => self.reached_by_super(*current),
                    other => other.class().map(|it| self.is_run_by(it)).into_iter().collect(),
                });
                (reached.collect(), name == "__init__" && is_bound(types, self.function, module, &call.func))
            }
            callee if is_class_of_something(module, callee) => {
                let callee = types.of(module, callee);
                let classes = callee.values().iter().filter_map(|it| match it {
                    Value::Class(class) => class.source(),
                    _ => None,
                });
                (classes.flat_map(|it| self.below(it)).map(|it| self.is_run_by(it)).collect(), true)
            }
            _ => return,
        };
        if reached.contains(&true) {
            let grade = match reached.contains(&false) {
                true => Grade::Uncertain("for some subclasses this calls another constructor".to_owned()),
                false => Grade::Resolved,
            };
            self.found.calls.push(Call { module, node: call, name: call.func.range(), bound, grade });
        }
    }

    /// For each class in which `super()` of `current` may run, whether it finds the constructor.
    fn reached_by_super(&self, current: SourceClass<'p>) -> Vec<bool> {
        let heirs = self.heirs.iter().filter(|&&it| self.types.hierarchy(it).includes(current));
        let providers = heirs.chain([&current]).filter_map(|&heir| {
            let hierarchy = self.types.hierarchy(heir);
            let next = hierarchy.order.iter().position(|&it| it == Class::Source(current))? + 1;
            self.provider(&hierarchy.order[next..])
        });
        providers.map(|it| it == self.class).collect()
    }

    fn below(&self, class: SourceClass<'p>) -> Vec<Class<'p>> {
        self.types.subclasses(class).iter().chain([&class]).map(|&it| it.into()).collect()
    }

    fn is_run_by(&self, class: Class<'p>) -> bool {
        self.provider(&self.types.hierarchy(class).order) == Some(self.class)
    }

    /// The first of `order` that has the constructor, written or made from its fields.
    fn provider(&self, order: &[Class<'p>]) -> Option<SourceClass<'p>> {
        let name = self.function.name();
        let is_generated =
            |it| name == "__init__" && it != self.class && self.types.generates_initializer(it);
        order
            .iter()
            .filter_map(|it| it.source())
            .find(|&it| it.member_variable(name).is_some() || is_generated(it))
    }
}

/// The same class in the module's stub, or in the stub's module.
fn twin<'p>(types: &Types<'p>, class: SourceClass<'p>) -> Option<SourceClass<'p>> {
    let module = types.program.twin(class.module)?;
    let name = class.module.scopes.qualified_name(&class.module.source, class.scope);
    let mut named = module.scopes.scopes().filter(|(_, it)| it.name.is_some());
    SourceClass::of_scope(
        module,
        named.find(|&(id, _)| module.scopes.qualified_name(&module.source, id) == name)?.0,
    )
}

/// Whether it is `type(x)`, `x.__class__`, a method's `cls`, or a variable that is assigned one of the first two.
fn is_class_of_something(module: &Module, callee: &Expr) -> bool {
    match callee {
        Expr::Call(call) => module.text(&*call.func) == "type",
        Expr::Attribute(attribute) => attribute.attr.as_str() == "__class__",
        Expr::Name(name) => {
            Variable::at(module, name).into_iter().flat_map(Variable::bindings).any(|binding| {
                match module.tree().path_to(binding.range)[..] {
                    [.., AnyNodeRef::StmtAssign(it), _] => {
                        !it.value.is_name_expr() && is_class_of_something(module, &it.value)
                    }
                    _ => Function::around(module, binding.range)
                        .and_then(Function::receiver)
                        .is_some_and(|it| it.name.range == binding.range),
                }
            })
        }
        _ => false,
    }
}

/// Whether the code of `class` calls the class of some object, or of its receiver.
pub(crate) fn makes_instances(class: SourceClass<'_>) -> bool {
    let mut found = false;
    nodes::walk(class.node, &mut |node| {
        found |= node.expr_call().is_some_and(|call| is_class_of_something(class.module, &call.func));
        !found
    });
    found
}

/// `Box[int](...)`.
fn generic_call_at(module: &Module, name: TextRange) -> Option<&ast::ExprCall> {
    match surroundings(module, name) {
        (ref path, own) if let [.., AnyNodeRef::ExprCall(call), AnyNodeRef::ExprSubscript(it)] = path[..] => {
            (it.value.range() == own).then_some(call)
        }
        _ => None,
    }
}

/// Whether it is tested against, caught, derived from or used as a type.
pub(super) fn is_used_as_class<'p>(types: &Types<'p>, module: &'p Module, name: TextRange) -> bool {
    for node in surroundings(module, name).0.into_iter().rev() {
        return match node {
            AnyNodeRef::ExprBinOp(it) if it.op == Operator::BitOr => true,
            AnyNodeRef::ExprSubscript(it) if it.slice.range().contains_range(name) => {
                let origin = types.program.library_name(module, &it.value);
                origin.is_some()
                    || types.of(module, &it.value).values().iter().all(|it| matches!(it, Value::Class(_)))
            }
            AnyNodeRef::ExprTuple(_)
            | AnyNodeRef::ExprList(_)
            | AnyNodeRef::Arguments(_)
            | AnyNodeRef::ExprSubscript(_) => continue,
            AnyNodeRef::Keyword(it) if it.arg.as_deref() == Some("bound") => continue,
            AnyNodeRef::ExprCall(call) => {
                nodes::last_name(&call.func).is_some_and(|it| TAKES_CLASS.contains(&it))
            }
            AnyNodeRef::StmtClassDef(_)
            | AnyNodeRef::ExceptHandlerExceptHandler(_)
            | AnyNodeRef::PatternMatchClass(_)
            | AnyNodeRef::ExprCompare(_)
            | AnyNodeRef::Parameter(_)
            | AnyNodeRef::StmtFunctionDef(_) => true,
            AnyNodeRef::StmtAnnAssign(it) => it.annotation.range().contains_range(name),
            _ => false,
        };
    }
    false
}
