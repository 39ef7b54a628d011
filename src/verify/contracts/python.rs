//! The declarations of a Python file, with their contracts.

use ruff_python_ast::{self as ast, AnyNodeRef, AnyParameterRef, Expr, Stmt};

use super::{Declaration, Kind, Origin, Parameter};
use crate::python::frameworks::Aspect;
use crate::python::imports::{load_effects, paths};
use crate::python::libraries::Observer;
use crate::python::modules::{Meaning, ModuleRef};
use crate::python::scopes::{Import, Role, ScopeId};
use crate::python::syntax::nodes;
use crate::python::types::{SourceClass, Types};
use crate::python::{Module, Program, stdlib};
use crate::text::{Ranged, TextRange};
use crate::verify::coverage_map::python_code as code;

/// These hand a function on as it is, and look at none of its annotations.
const PLAIN_DECORATORS: [&str; 8] = [
    "staticmethod",
    "classmethod",
    "property",
    "cached_property",
    "setter",
    "abstractmethod",
    "override",
    "final",
];

struct Reader<'t, 'p> {
    types: &'t Types<'p>,
    module: &'p Module,
    found: Vec<Declaration>,
}

/// What holds the code that is being read.
#[derive(Clone, Default)]
struct Holder<'p> {
    /// Its qualified name, and a dot.
    prefix: String,
    class: Option<&'p ast::StmtClassDef>,
    is_function: bool,
}

pub(super) fn declarations(program: &Program, module: &Module) -> Vec<Declaration> {
    let mut reader = Reader { types: &Types::new(program), module, found: Vec::new() };
    reader.block(module.tree().body(), &Holder::default());
    module.scopes.imports.iter().for_each(|it| reader.import(it));
    reader.found
}

impl<'p> Reader<'_, 'p> {
    fn block(&mut self, body: &'p [Stmt], holder: &Holder<'p>) {
        for statement in body {
            nodes::walk(statement, &mut |node| {
                match node {
                    AnyNodeRef::StmtFunctionDef(it) => self.function(it, holder),
                    AnyNodeRef::StmtClassDef(it) => self.class(it, holder),
                    _ => self.assignment(node, holder),
                }
                !node.is_expression() && !node.is_stmt_function_def() && !node.is_stmt_class_def()
            });
        }
    }

    fn function(&mut self, node: &'p ast::StmtFunctionDef, holder: &Holder<'p>) {
        if nodes::has_decorator(&node.decorator_list, &["overload"]) {
            return;
        }
        let (module, all) = (self.module, &node.parameters);
        let annotations = all.iter().filter_map(AnyParameterRef::annotation).chain(node.returns.as_deref());
        let is_plain =
            |it: &ast::Decorator| nodes::has_decorator(std::slice::from_ref(it), &PLAIN_DECORATORS);
        let decorators: String = node.decorator_list.iter().map(|it| code(module, it.range, &[])).collect();
        let declaration = Declaration {
            contract: format!("{} {} {decorators}", node.is_async, nodes::is_generator(node)),
            parameters: all.iter().map(|it| parameter(module, all, it)).collect(),
            annotations: annotations.map(|it| code(module, it.range(), &[]) + ",").collect(),
            is_reflected: !node.decorator_list.iter().all(is_plain),
            ..self.declaration(holder, node.name.range, header(node.range, &node.body), Kind::Function)
        };
        let inner = Holder { prefix: format!("{}.", declaration.name), class: None, is_function: true };
        self.found.push(declaration);
        self.block(&node.body, &inner);
        if holder.class.is_some() {
            self.attributes(node, holder);
        }
    }

    fn class(&mut self, node: &'p ast::StmtClassDef, holder: &Holder<'p>) {
        let module = self.module;
        let hierarchy = SourceClass::of_node(module, node).map(|it| self.types.hierarchy(it));
        let ancestors = hierarchy.iter().flat_map(|all| {
            let seen = all
                .order
                .iter()
                .skip(1)
                .map(|it| (it.name().to_owned(), it.in_project().map(|it| it.module.path().clone())));
            seen.chain(all.hidden_base.map(|(module, base)| (module.text(base).to_owned(), None)))
        });
        // A record's constructor takes its fields in this order.
        let fields = node.body.iter().filter_map(Stmt::as_ann_assign_stmt).filter(|_| is_declarative(node));
        let fields: Vec<_> = fields.collect();
        let decorators = node.decorator_list.iter().map(Ranged::range);
        let parts = decorators
            .chain(node.keywords().iter().map(Ranged::range))
            .chain(fields.iter().map(|it| it.target.range()));
        let kind = Kind::Class(ancestors.collect());
        let declaration = Declaration {
            contract: parts.map(|it| code(module, it, &[]) + ",").collect(),
            annotations: fields.iter().map(|it| code(module, it.annotation.range(), &[]) + ",").collect(),
            is_reflected: is_declarative(node),
            ..self.declaration(holder, node.name.range, header(node.range, &node.body), kind)
        };
        let inner = Holder { prefix: format!("{}.", declaration.name), class: Some(node), ..holder.clone() };
        self.found.push(declaration);
        self.block(&node.body, &inner);
    }

    /// Of a module's variable or a class's attribute.
    fn assignment(&mut self, node: AnyNodeRef<'p>, holder: &Holder<'p>) {
        let (targets, annotation) = match node {
            _ if holder.is_function && holder.class.is_none() => return,
            AnyNodeRef::StmtAssign(it) => (&it.targets[..], None),
            AnyNodeRef::StmtAugAssign(it) => (std::slice::from_ref(&*it.target), None),
            AnyNodeRef::StmtAnnAssign(it) => (std::slice::from_ref(&*it.target), Some(it.annotation.range())),
            AnyNodeRef::StmtTypeAlias(it) => (std::slice::from_ref(&*it.name), None),
            _ => return,
        };
        let names = targets.iter().flat_map(|it| self.module.scopes.occurrences_in(it.range()));
        for name in names.filter(|it| it.role.binds() || it.role == Role::Update) {
            let offered =
                self.module.scopes.occurrences_in(node.range()).iter().filter(|it| it.role == Role::Export);
            self.found.push(Declaration {
                contract: self.value(node, annotation),
                annotations: annotation.map(|it| code(self.module, it, &[])).unwrap_or_default(),
                is_reflected: holder.class.is_some_and(is_declarative),
                offered: offered.map(|it| self.module.text(it).to_owned()).collect(),
                ..self.declaration(holder, name.range, node.range(), Kind::Value)
            });
        }
    }

    /// Those that `method` gives its object. Only the values that it starts with are a promise.
    fn attributes(&mut self, method: &'p ast::StmtFunctionDef, class: &Holder<'p>) {
        let Some(receiver) = nodes::positional(&method.parameters).next().map(|it| it.name().as_str()) else {
            return;
        };
        let mut statement = AnyNodeRef::from(method);
        nodes::walk_own_code(&method.body, &mut |node| {
            statement = if node.is_statement() { node } else { statement };
            let AnyNodeRef::ExprAttribute(attribute) = node else { return };
            if !attribute.ctx.is_store() || attribute.value.as_name_expr().is_none_or(|it| it.id != receiver)
            {
                return;
            }
            let mut declaration = self.declaration(class, attribute.attr.range, attribute.range, Kind::Value);
            if matches!(method.name.as_str(), "__init__" | "__post_init__")
                && nodes::blocks(statement).is_empty()
            {
                let annotation = statement.as_stmt_ann_assign().map(|it| it.annotation.range());
                declaration.contract = self.value(statement, annotation);
            } else if self.found.iter().any(|it| it.name == declaration.name) {
                return;
            }
            self.found.push(declaration);
        });
    }

    fn import(&mut self, import: &'p Import) {
        let (program, module) = (self.types.program, self.module);
        let (home, name) = match program.follow(program.imported(module, import)) {
            _ if import.is_star() => (None, import.module.to_string()),
            Meaning::Variable(it) => (Some(it.module.path().clone()), it.name().to_owned()),
            Meaning::Module(ModuleRef::File(path)) => (Some(path), String::new()),
            other => (None, format!("{other:?}")),
        };
        let bound = import.binding(module).filter(|_| !import.is_star());
        let is_unused =
            bound.is_some_and(|it| !module.scopes.occurrences_of(it.symbol).any(|it| it.role.reads()));
        let acting_module = match paths::loaded_file(program, module, import) {
            _ if import.for_types_only => None,
            Some(loaded) => {
                let acts = !load_effects::outward(program, loaded).is_empty()
                    || is_unused && Observer::first_in(self.types, loaded, Aspect::Presence).is_some();
                acts.then(|| loaded.path().to_string())
            }
            // A library is not imported for nothing.
            None => Some(import.module.to_string()).filter(|it| is_unused && !stdlib::has_module(it)),
        };
        let owner = module.scopes.qualified_name(&module.source, import.scope);
        let name_range = bound.map_or(TextRange::empty(import.imported.start()), Ranged::range);
        let own = if import.is_star() { "*" } else { module.text(name_range) };
        let qualified =
            if import.scope == ScopeId::MODULE { own.to_owned() } else { format!("{owner}.{own}") };
        let kind = Kind::Import(Origin { home, name, acting_module });
        self.found.push(Declaration {
            contract: format!(
                "{} {}",
                import.for_types_only,
                if import.member.is_none() { &import.module } else { "" }
            ),
            ..Declaration::new(module.path(), qualified, [name_range, import.statement], kind)
        });
    }

    /// Without the bodies of lambdas, which tests run as they do those of functions.
    fn value(&self, statement: AnyNodeRef<'p>, annotation: Option<TextRange>) -> String {
        let mut left_out = Vec::from_iter(annotation);
        nodes::walk(statement, &mut |node| {
            left_out.extend(node.as_expr_lambda().map(|it| it.body.range()));
            true
        });
        let code = code(self.module, statement.range(), &left_out);
        if annotation.is_some() { code.replacen(" :", "", 1) } else { code }
    }

    fn declaration(&self, holder: &Holder<'p>, name: TextRange, range: TextRange, kind: Kind) -> Declaration {
        let qualified = format!("{}{}", holder.prefix, self.module.text(name));
        Declaration {
            is_local: holder.is_function,
            ..Declaration::new(self.module.path(), qualified, [name, range], kind)
        }
    }
}

fn parameter(module: &Module, all: &ast::Parameters, parameter: AnyParameterRef<'_>) -> Parameter {
    let is_in = |list: &[ast::ParameterWithDefault]| list.iter().any(|it| it.range == parameter.range());
    let (is_either, is_keyword) = (is_in(&all.args), is_in(&all.kwonlyargs));
    let is_rest = all.vararg.as_ref().is_some_and(|it| it.range == parameter.range());
    let default = parameter.default().map(|it: &Expr| code(module, it.range(), &[]));
    Parameter {
        name: parameter.name().to_string(),
        form: format!("{is_either} {is_keyword} {is_rest} {} {default:?}", parameter.is_variadic()),
        is_optional: default.is_some() || parameter.is_variadic(),
        is_named: is_either || is_keyword,
        properties: Vec::new(),
    }
}

fn header(whole: TextRange, body: &[Stmt]) -> TextRange {
    TextRange::new(whole.start(), body.first().map_or(whole.end(), Ranged::start))
}

/// Whether other code than its own gets to read its body.
fn is_declarative(class: &ast::StmtClassDef) -> bool {
    !class.decorator_list.is_empty() || !class.bases().is_empty() || !class.keywords().is_empty()
}
