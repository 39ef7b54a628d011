//! Writes the types and values that a step gives, with the imports that their names need.
//!
//! A name means what it means where it is written. Failing that, it is a global of the step's own file, a module,
//! or the project's only class or constant of that name. Any other is left for a later step to bind.

use ruff_python_ast::{AnyNodeRef, Expr, PythonVersion};

use crate::python::imports::load_order::{defers_annotations, is_for_types};
use crate::python::imports::{Address, Importer, Placement, Spec};
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Occurrence, ScopeId, ScopeKind};
use crate::python::syntax::{layout, nodes};
use crate::python::{Module, Program};
use crate::report::{Code, Refusal};
use crate::text::{Ranged, TextRange};

/// Where the text goes.
#[derive(Clone, Copy)]
pub(crate) struct Given<'p> {
    /// The file that the step names.
    pub(crate) home: &'p Module,
    pub(crate) module: &'p Module,
    /// Code of the scope in which the text is evaluated. For a header, the function's name.
    pub(crate) at: TextRange,
}

impl<'p> Given<'p> {
    /// A literal or a dotted name.
    pub(crate) fn value(self, importer: &mut Importer<'p>, text: &str) -> Result<String, Refusal> {
        let (spelled, is_ready) = self.respelled(importer, text, false)?;
        if !is_ready {
            let message = format!("`{text}` has no value yet when this runs; move its definition up first");
            return Err(Refusal::new(Code::UnboundName, message).at(self.module.place(self.at)));
        }
        Ok(spelled)
    }

    /// A type, in quotes if it could not be evaluated there.
    pub(crate) fn annotation(self, importer: &mut Importer<'p>, text: &str) -> Result<String, Refusal> {
        let (spelled, is_ready) = self.respelled(importer, text, true)?;
        let is_understood = evaluates_on(text, importer.program().environment().version);
        if is_ready && is_understood || defers_annotations(self.module) || self.module.is_stub() {
            return Ok(spelled);
        }
        let quotes = [layout::usual_quote(self.module), '"', '\''];
        let quote = quotes
            .into_iter()
            .find(|&quote| !spelled.contains(quote))
            .map_or("\"\"\"".to_owned(), String::from);
        Ok(format!("{quote}{spelled}{quote}"))
    }

    /// Answers too whether each name has its value by then.
    fn respelled(
        self,
        importer: &mut Importer<'p>,
        text: &str,
        is_type: bool,
    ) -> Result<(String, bool), Refusal> {
        let (mut spelled, mut is_ready, mut names) = (text.to_owned(), true, Vec::new());
        if let Ok(parsed) = ruff_python_parser::parse_expression(text) {
            nodes::walk(parsed.expr(), &mut |node| {
                let dotted = match node {
                    AnyNodeRef::ExprName(name) => Some(name.id.to_string()),
                    AnyNodeRef::ExprAttribute(member) => {
                        nodes::dotted_name(&member.value).map(|owner| format!("{owner}.{}", member.attr))
                    }
                    _ => None,
                };
                dotted.map(|dotted| names.push((node.range(), dotted))).is_none()
            });
        }
        for (range, dotted) in names.into_iter().rev() {
            let (name, has_value) = self.name(importer, &dotted, is_type)?;
            spelled.replace_range(std::ops::Range::<usize>::from(range), &name);
            is_ready &= has_value;
        }
        Ok((spelled, is_ready))
    }

    fn name(
        self,
        importer: &mut Importer<'p>,
        dotted: &str,
        is_type: bool,
    ) -> Result<(String, bool), Refusal> {
        let (program, Self { home, module, at }) = (importer.program(), self);
        let (root, rest) = dotted.split_at(dotted.find('.').unwrap_or(dotted.len()));
        let global = |module: &'p Module| {
            Some(Variable { module, id: module.scopes.bound_in(ScopeId::MODULE, root)? })
        };
        let own =
            module.scopes.lookup(&module.source, self.scope(), root).filter(|&id| module.scopes.is_bound(id));
        let own = own.map(|id| Variable { module, id });
        let loaded = module_of(program, module, dotted);
        // A type is the same in every file that it is written into.
        let at_home = global(home).filter(|_| home != module && (is_type || own.is_none()));
        let is_module = |variable: Variable<'p>| matches!(program.meaning(variable), Meaning::Module(_));
        match (own, at_home, loaded) {
            (Some(own), None, Some((address, true))) if !is_module(own) && own.imports().next().is_none() => {
                let message = format!(
                    "`{dotted}` may mean the module `{address}` or this `{root}`; rename this one first"
                );
                Err(Refusal::new(Code::NameCapture, message)
                    .at(module.place(own.bindings().next().map_or(at, Ranged::range))))
            }
            // `import a.b` does not load `a.c`.
            (Some(own), _, Some((address, _)))
                if address.dotted.contains('.')
                    && own.imports().any(|import| Spec::of(module, import).binds_top_package())
                    && !own.imports().any(|import| import.module.starts_with(&*address.dotted))
                    && address.dotted != "os.path" =>
            {
                Ok((self.through(importer, address, dotted), true))
            }
            (Some(own), None, _) => Ok((dotted.to_owned(), self.is_ready(own))),
            (_, Some(variable), _) => {
                let is_ready = own.map_or(!is_for_types(variable), |own| self.is_ready(own));
                Ok((importer.spell(variable, module, at)? + rest, is_ready))
            }
            _ if program.unbound_name(module, root) != Meaning::Unbound => Ok((dotted.to_owned(), true)),
            (_, _, Some((address, _))) => Ok((self.through(importer, address, dotted), true)),
            _ => {
                let modules = match root.starts_with(char::is_uppercase) {
                    true => program.modules_mentioning(&[root])?,
                    false => Vec::new(),
                };
                let mut meanings =
                    modules.into_iter().filter_map(global).map(|found| (program.meaning(found), found));
                let first = meanings.next().filter(|(first, _)| meanings.all(|(other, _)| other == *first));
                match first {
                    Some((Meaning::Variable(found), _))
                        if found.module.path().is_in_project() && found.name() == root =>
                    {
                        Ok((importer.spell(found, module, at)? + rest, true))
                    }
                    _ => Ok((dotted.to_owned(), true)),
                }
            }
        }
    }

    /// `dotted`, after an import of the module at its start.
    fn through(self, importer: &mut Importer<'p>, address: Address, dotted: &str) -> String {
        let rest = &dotted[address.dotted.len()..];
        importer.import(Spec::plain(address), self.module, self.at, Placement::Top) + rest
    }

    fn scope(self) -> ScopeId {
        let scopes = &self.module.scopes;
        scopes.occurrence_at(self.at.start()).map_or_else(|| scopes.scope_at(self.at), |name| name.scope)
    }

    fn is_ready(self, variable: Variable<'p>) -> bool {
        let scopes = &self.module.scopes;
        let mut between = scopes.ancestors(self.scope()).take_while(|&scope| scope != variable.scope());
        let runs_later =
            between.any(|scope| matches!(scopes.scope(scope).kind, ScopeKind::Function | ScopeKind::Lambda));
        let comes_first = |binding: &Occurrence| {
            let holder =
                self.module.tree().path_to(binding.range).into_iter().rfind(|node| node.is_statement());
            let is_open = |node: AnyNodeRef<'_>| match node {
                AnyNodeRef::StmtFunctionDef(function) => function.name.range == binding.range,
                _ => node.is_stmt_class_def() || node.is_stmt_assign() || node.is_stmt_ann_assign(),
            };
            binding.end() <= self.at.start()
                && !holder.is_some_and(|node| is_open(node) && node.range().contains_range(self.at))
        };
        !is_for_types(variable) && (runs_later || variable.bindings().any(comes_first))
    }
}

/// The longest start of `dotted` that is a module, and whether that is known to have the next name.
fn module_of(program: &Program, importer: &Module, dotted: &str) -> Option<(Address, bool)> {
    let (whole, parts) = (Address::parse(dotted), dotted.split('.').collect::<Vec<_>>());
    (1..parts.len()).rev().find_map(|count| {
        let address = whole.prefix(count);
        let found = address.resolve(program, importer.path());
        let is_module = match &found {
            ModuleRef::Standard(name) => crate::python::stdlib::has_module(name),
            other => !matches!(other, ModuleRef::Unknown(_)),
        };
        let has_name =
            !matches!(program.module_attribute(&found, parts[count]), Meaning::Unbound | Meaning::Unknown(_));
        is_module.then_some((address, has_name && matches!(found, ModuleRef::File(_))))
    })
}

/// `int | None` needs Python 3.10, `list[int]` 3.9, and none can join a type in quotes with `|`.
fn evaluates_on(text: &str, version: PythonVersion) -> bool {
    let fails = |node: AnyNodeRef<'_>| match node {
        AnyNodeRef::ExprBinOp(union) => {
            version < PythonVersion::PY310
                || union.left.is_string_literal_expr()
                || union.right.is_string_literal_expr()
        }
        AnyNodeRef::ExprSubscript(generic) => {
            version < PythonVersion::PY39
                && matches!(&*generic.value, Expr::Name(name) if crate::python::stdlib::is_builtin(&name.id))
        }
        _ => false,
    };
    ruff_python_parser::parse_expression(text).is_ok_and(|parsed| !nodes::contains(parsed.expr(), fails))
}
