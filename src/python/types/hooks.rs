//! The code that gets to look at a class while it is made: decorators, the metaclass, `__init_subclass__`.
//!
//! Such code is judged by the words that it uses. That errs towards "it looks".

use ruff_python_ast::helpers::map_callable;
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::{Function, SourceClass, Types, Value};
use crate::python::Module;
use crate::python::frameworks::{self, Lineage};
use crate::python::glance;
use crate::python::libraries;
use crate::python::modules::Meaning;
use crate::python::scopes::Occurrence;
use crate::python::syntax::nodes;
use crate::report::Place;
use crate::text::{Ranged, TextRange, mentions};

const LISTS_MEMBERS: [&str; 4] = ["__dict__", "vars", "dir", "getmembers"];
/// A metaclass is handed the members, so any loop may go through them.
const LOOPS: [&str; 6] = ["for", "len", "list", "set", "sorted", "tuple"];
const TELLS_FUNCTIONS: [&str; 8] =
    ["callable", "isfunction", "isroutine", "ismethod", "FunctionType", "__call__", "startswith", "endswith"];

pub(crate) struct Hook<'p> {
    /// Where the class asks for it.
    pub(crate) place: Place,
    pub(crate) is_metaclass: bool,
    /// Whether a model says what it makes of the members, so that its code need not be judged.
    pub(crate) is_described: bool,
    /// Its source, with that of the functions that it calls. Empty if it cannot be read.
    code: Vec<(&'p Module, TextRange)>,
}

impl<'p> Hook<'p> {
    /// The loops and comprehensions that go through the members of the class.
    pub(crate) fn walks_over_members(&self) -> Vec<(&'p Module, AnyNodeRef<'p>)> {
        let mut found = Vec::new();
        for &(module, range) in &self.code {
            let Some(code) = module.tree().path_to(range).pop().filter(|it| it.range() == range) else {
                continue;
            };
            let is_members = |iterable: &Expr| {
                let mut names = module.scopes.occurrences_in(iterable.range()).iter();
                LISTS_MEMBERS.iter().any(|word| mentions(module.text(iterable), word))
                    || self.is_metaclass && names.any(|it| is_namespace(module, code, it))
            };
            nodes::walk(code, &mut |node| {
                let iterable = match node {
                    AnyNodeRef::StmtFor(it) => Some(&*it.iter),
                    AnyNodeRef::ExprListComp(ast::ExprListComp { generators, .. })
                    | AnyNodeRef::ExprSetComp(ast::ExprSetComp { generators, .. })
                    | AnyNodeRef::ExprDictComp(ast::ExprDictComp { generators, .. })
                    | AnyNodeRef::ExprGenerator(ast::ExprGenerator { generators, .. }) => {
                        generators.first().map(|it| &it.iter)
                    }
                    AnyNodeRef::ExprCall(call) if LOOPS[2..].contains(&module.text(&*call.func)) => call
                        .arguments
                        .args
                        .first()
                        .filter(|it| nodes::last_name(map_callable(it)) != Some("items")),
                    _ => None,
                };
                found.extend(iterable.filter(|it| is_members(it)).map(|_| (module, node)));
                true
            });
        }
        found
    }

    /// Whether it may go through the members at all.
    pub(crate) fn lists_members(&self) -> bool {
        self.code.is_empty() || self.uses(&LISTS_MEMBERS) || self.is_metaclass && self.uses(&LOOPS)
    }

    /// Whether it may treat a plain method specially, rather than pick out fields by their type.
    pub(crate) fn lists_methods(&self) -> bool {
        !self.is_described
            && self.lists_members()
            && (self.uses(&TELLS_FUNCTIONS) || !self.uses(&["isinstance", "hasattr"]))
    }

    pub(crate) fn covers(&self, module: &Module, range: TextRange) -> bool {
        self.code.iter().any(|(home, code)| *home == module && code.contains_range(range))
    }

    pub(crate) fn is_opaque(&self) -> bool {
        self.code.is_empty()
    }

    pub(crate) fn spells(&self, phrases: &[&str]) -> bool {
        self.code.iter().any(|(module, range)| glance::spells(module.text(range), phrases))
    }

    /// Whether one of `words` is a name, a keyword or a whole string in its code.
    pub(crate) fn uses(&self, words: &[&str]) -> bool {
        self.code.iter().any(|(module, range)| {
            let tokens =
                module.tree().tokens().in_range(*range).iter().filter(|it| it.kind() != TokenKind::Comment);
            tokens.map(|it| module.text(it).trim_matches(['"', '\''])).any(|text| words.contains(&text))
        })
    }
}

impl<'p> Types<'p> {
    /// Those of the standard library are left out: callers know them by name.
    pub(crate) fn hooks(&self, class: SourceClass<'p>) -> Vec<Hook<'p>> {
        let decorators = class.node.decorator_list.iter().filter_map(|decorator| {
            let hook = self.hook(class.module, nodes::decorator_callee(decorator))?;
            Some(Hook {
                is_described: frameworks::decorator_model(self, class.module, decorator).is_some(),
                ..hook
            })
        });
        let mut hooks: Vec<_> = decorators.collect();
        for ancestor in self.hierarchy(class).sources() {
            let is_described =
                !ancestor.module.path().is_in_project() && Lineage::of(self, class).is_described();
            let keyword = ancestor.node.arguments.as_ref().and_then(|it| it.find_keyword("metaclass"));
            let metaclass = keyword.and_then(|it| self.hook(ancestor.module, &it.value));
            hooks.extend(metaclass.map(|hook| Hook { is_metaclass: true, is_described, ..hook }));
            let subclassing = methods(ancestor, &["__init_subclass__"]).filter(|_| ancestor != class);
            hooks.extend(subclassing.map(|code| Hook {
                place: ancestor.module.place(TextRange::empty(code.1.start())),
                is_metaclass: false,
                is_described,
                code: self.with_callees(vec![code]),
            }));
        }
        hooks
    }

    /// What runs when `callee`, a decorator or a metaclass, is applied.
    pub(crate) fn hook(&self, module: &'p Module, callee: &'p Expr) -> Option<Hook<'p>> {
        let library = self.program.library_name(module, callee);
        if library.as_deref().is_some_and(|name| libraries::is_known(self.program, name)) {
            return None;
        }
        let code_of = |value: &Value<'p>| match value {
            Value::Function(function, _) => vec![(function.module, function.node.range)],
            Value::Class(class) | Value::Instance(class, _) => {
                let making = ["__new__", "__init__", "__prepare__", "__set_name__", "__call__"];
                let hierarchy = self.hierarchy(*class);
                let names = hierarchy.sources().map(|it| (it.module, it.node.name.range));
                names.chain(hierarchy.sources().flat_map(|it| methods(it, &making))).collect()
            }
            _ => Vec::new(),
        };
        let code = self.of(module, callee).values().iter().flat_map(code_of).collect();
        Some(Hook {
            place: module.place(callee),
            is_metaclass: false,
            is_described: false,
            code: self.with_callees(code),
        })
    }

    fn with_callees(&self, mut code: Vec<(&'p Module, TextRange)>) -> Vec<(&'p Module, TextRange)> {
        let (first, mut next) = (code.len(), 0);
        while let Some(&(module, range)) = code.get(next) {
            next += 1;
            // The helpers of a library's helpers lead through all of the library.
            if next > first && !module.path().is_in_project() {
                continue;
            }
            let Some(&definition) = module.tree().path_to(range).last().filter(|it| it.range() == range)
            else {
                continue;
            };
            nodes::walk(definition, &mut |node| {
                let callees = node.expr_call().map(|call| self.helpers_called(module, &call.func));
                for helper in callees.into_iter().flatten().map(|it| (it.module, it.node.range)) {
                    if !code.contains(&helper) {
                        code.push(helper);
                    }
                }
                true
            });
        }
        code
    }

    /// A function by its name, or a method that the project's code calls on its own receiver.
    fn helpers_called(&self, module: &'p Module, callee: &'p Expr) -> Vec<Function<'p>> {
        let method = || {
            let method = callee.as_attribute_expr().filter(|_| module.path().is_in_project())?;
            let caller = Function::around(module, method.range)?;
            let is_own = module.text(&*method.value) == caller.receiver()?.name.as_str();
            self.hierarchy(caller.owner().filter(|_| is_own)?)
                .sources()
                .find_map(|it| it.member_variable(&method.attr))
        };
        let variable = match self.program.meaning_of(module, callee) {
            Some(Meaning::Variable(function)) => Some(function),
            _ => method(),
        };
        variable.into_iter().flat_map(Function::all_of).collect()
    }
}

fn methods<'p>(class: SourceClass<'p>, names: &[&str]) -> impl Iterator<Item = (&'p Module, TextRange)> {
    let all = class.node.body.iter().filter_map(|it| it.as_function_def_stmt());
    all.filter(|it| names.contains(&it.name.as_str())).map(move |it| (class.module, it.range))
}

/// Whether `name` is the parameter in which `function`, a part of a metaclass, gets the class's members.
fn is_namespace(module: &Module, function: AnyNodeRef<'_>, name: &Occurrence) -> bool {
    let AnyNodeRef::StmtFunctionDef(function) = function else { return false };
    // A helper of the metaclass may take them in any place.
    let skipped = if function.name.starts_with("__") { 3 } else { 0 };
    nodes::positional(&function.parameters).skip(skipped).any(|it| it.name().as_str() == module.text(name))
}
