//! Annotations for what the host does not declare. One is written only if the type is known in full, and has a name here.

use ruff_python_ast::{AnyNodeRef, Operator};

use super::Extraction;
use crate::python::imports::{Address, Spec, paths};
use crate::python::modules::{Meaning, Variable};
use crate::python::results::{Certain, Results};
use crate::python::scopes::Import;
use crate::python::syntax::{layout, nodes, precedence};
use crate::python::types::{Class, Type, Value};
use crate::text::{Snippet, TextRange, mentions};

/// An author would give a wider union a name.
const WIDEST_UNION: usize = 3;

impl<'p> Extraction<'p> {
    /// Of the expression at `range`, if the host has annotations itself.
    pub(super) fn inferred_at(&self, range: TextRange) -> Option<Snippet> {
        let host = self.selected.function()?;
        (host.returns.is_some() || host.parameters.iter().any(|parameter| parameter.annotation().is_some()))
            .then_some(())?;
        let expression = precedence::expression_at(self.module, range)?;
        if let Some(Certain::Builtin(name)) = Results::new(&self.types).expression(self.module, expression) {
            return if name == "None" { Some(name.into()) } else { self.builtin(name) };
        }
        let mut is_ready = true;
        let text = self.spelled(&self.types.of(self.module, expression), &mut is_ready)?;
        // Inference takes the result of arithmetic for one of its operands.
        let may_widen = |node: AnyNodeRef<'_>| {
            let operator = node
                .expr_bin_op()
                .map(|operation| operation.op)
                .or(node.stmt_aug_assign().map(|update| update.op));
            matches!(operator, Some(Operator::Div | Operator::Pow))
                || node.expr_number_literal().is_some_and(|number| number.value.is_float())
        };
        let is_doubtful = text == "None" || mentions(&text, "int") && nodes::contains(host, may_widen);
        let quote = if is_ready { String::new() } else { layout::usual_quote(self.module).to_string() };
        (!is_doubtful).then(|| format!("{quote}{text}{quote}").into())
    }

    /// Clears `is_ready` if the text has to be quoted.
    fn spelled(&self, ty: &Type<'p>, is_ready: &mut bool) -> Option<String> {
        (ty.is_known() && ty.values().len() <= WIDEST_UNION).then_some(())?;
        let mut parts: Vec<_> =
            ty.values().iter().map(|value| self.spelled_value(value, is_ready)).collect::<Option<_>>()?;
        parts.sort_by_key(|part| part == "None");
        parts.dedup();
        *is_ready &= parts.len() == 1 || self.joins_types();
        Some(parts.join(" | "))
    }

    fn spelled_value(&self, value: &Value<'p>, is_ready: &mut bool) -> Option<String> {
        let (class, arguments) = match value {
            Value::None => return Some("None".to_owned()),
            Value::Instance(class, arguments) => (*class, arguments),
            _ => return None,
        };
        let name = self.name_of(class, is_ready)?;
        let spelled = arguments.iter().enumerate().map(|(index, argument)| match argument.values() {
            [] if index == 1 && name == "tuple" => Some("...".to_owned()),
            _ => self.spelled(argument, is_ready),
        });
        let arguments = spelled.collect::<Option<Vec<_>>>()?.join(", ");
        if arguments.is_empty() {
            return (!matches!(name, "list" | "dict" | "set" | "frozenset" | "tuple"))
                .then(|| name.to_owned());
        }
        // Few other classes can be subscripted when the program runs.
        *is_ready &= self.postpones_annotations() || self.generic(name, Snippet::new()).is_some();
        Some(format!("{name}[{arguments}]"))
    }

    fn name_of(&self, class: Class<'p>, is_ready: &mut bool) -> Option<&'p str> {
        let (module, name) = (self.module, class.name());
        let meant = match class {
            Class::Standard(standard) if matches!(standard.module(), "" | "builtins") => {
                return self.builtin(name).filter(|_| crate::python::stdlib::is_builtin(name)).map(|_| name);
            }
            Class::Standard(standard) => {
                Meaning::Standard { module: standard.module().to_owned(), name: name.to_owned() }
            }
            Class::Source(source) => Meaning::Variable(source.variable()?),
        };
        let Some(id) = module.scopes.lookup(&module.source, self.home.scope, name) else {
            let from = self.provider_of(name, &meant)?;
            self.wanted_imports.borrow_mut().push((from, name));
            return Some(name);
        };
        let variable = Variable { module, id };
        *is_ready &= variable.bindings().any(|binding| self.is_ready(binding));
        (variable.bindings().next().is_some() && self.program.meaning(variable) == meant).then_some(name)
    }

    /// A module that has the class, and that the file takes other names from already. So importing it loads nothing new.
    fn provider_of(&self, name: &str, class: &Meaning<'p>) -> Option<String> {
        let (program, module) = (self.program, self.module);
        let provides = |import: &&Import| {
            let is_its_home = match (paths::loaded_file(program, module, import), class) {
                (Some(loaded), Meaning::Variable(variable)) => {
                    variable.module == loaded || loaded.path().stem() == "__init__"
                }
                _ => matches!(class, Meaning::Standard { .. }),
            };
            let is_plain = import.member.is_some()
                && !import.is_star()
                && module.scopes.statements.contains(&import.statement);
            is_plain
                && is_its_home
                && Spec::member(Address::of(import), name).meaning(program, module.path()) == *class
        };
        let import =
            module.scopes.imports.iter().find(provides).filter(|_| !mentions(module.source.text(), name))?;
        Some(Address::of(import).to_string())
    }
}
