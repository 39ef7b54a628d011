//! A method is handed its object or its class, if it uses that.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, OperatorPrecedence, PythonVersion};

use super::{Needs, Passed, Work};
use crate::atoms::inline_function::python::{Callee, ask_about_forwarders};
use crate::atoms::python::Context;
use crate::python::effects::Effects;
use crate::python::imports::load_order;
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{Occurrence, Setting};
use crate::python::syntax::nodes::MethodKind;
use crate::python::syntax::{names, nodes, precedence};
use crate::python::types::{Function, SourceClass, Value};
use crate::python::{Module, stdlib};
use crate::report::{Code, Refusal};
use crate::rewrite::python::{definitions, refusal, transplant};
use crate::text::{Ranged, Snippet, TextRange, snake_case, unused_name};

pub(super) struct Receiver<'p> {
    class: SourceClass<'p>,
    kind: MethodKind,
    /// `self` or `cls`.
    variable: Option<Variable<'p>>,
    is_passed: bool,
    /// The field whose value is passed before it, and the reads of that.
    field: Option<(String, Vec<&'p ast::ExprAttribute>)>,
    forwarders: Vec<Function<'p>>,
}

impl<'p> Receiver<'p> {
    pub(super) fn of(
        cx: &mut Context<'p>,
        callee: &Callee<'p>,
        class: SourceClass<'p>,
        reads: &[(&'p Module, TextRange)],
        field: Option<&str>,
    ) -> Result<Self, Refusal> {
        let (module, node, kind) = (callee.module, callee.node, MethodKind::of(callee.node));
        let variable =
            Function { module, node }.receiver().and_then(|first| Variable::at(module, &first.name));
        let own_class =
            module.scopes.occurrences_in(node.range).iter().find(|name| module.text(name) == "__class__");
        if let Some(tie) = transplant::bare_super(node).or(own_class.map(Ranged::range)) {
            return Err(refusal(
                Code::NameCapture,
                module,
                tie,
                "works only inside the class; name the base first",
            ));
        } else if variable.is_none() && kind != MethodKind::Static {
            return Err(refusal(
                Code::NotApplicable,
                module,
                &node.name,
                "has no parameter for its object; give it one first",
            ));
        } else if let Some(&(module, range)) =
            reads.iter().find(|&&(module, range)| attribute_at(module, range).is_none())
        {
            return Err(refusal(
                Code::StillUsed,
                module,
                range,
                "is used in the body of its class; change that first",
            ));
        }
        for place in callee.wrappers(&cx.types) {
            cx.ask_unless_it_breaks(place, "this may wrap the method, and a function would pass it by")?;
        }
        let uses = variable.into_iter().flat_map(|variable| variable.occurrences().skip(1));
        let of_field = |name: &Occurrence| match module.tree().path_to(name.range)[..] {
            [.., AnyNodeRef::ExprAttribute(read), _] if Some(read.attr.as_str()) == field => Some(read),
            _ => None,
        };
        let field =
            field.map(|name| (name.to_owned(), uses.clone().filter_map(of_field).collect::<Vec<_>>()));
        let effects = Effects::without_misses(&cx.types);
        let is_evaluated = |&(module, range): &(&'p Module, TextRange)| {
            attribute_at(module, range).is_some_and(|read| {
                !nodes::is_bare_call(&read.value, "super")
                    && !effects.of(module, &*read.value).may_be_skipped()
            })
        };
        let effectful = reads.iter().find(|read| is_evaluated(read));
        if let Some(&(module, range)) = effectful.filter(|_| kind == MethodKind::Static || field.is_some()) {
            return Err(refusal(
                Code::RepeatedEffect,
                module,
                range,
                "has a receiver with an effect; give that a variable first",
            ));
        }
        let is_passed =
            effectful.is_some() || uses.count() > field.as_ref().map_or(0, |(_, reads)| reads.len());
        Ok(Self { class, kind, variable, is_passed, field, forwarders: callee.forwarders(&cx.types) })
    }

    /// The class as an annotation of the new function, with its type variables.
    fn own_type(&self, work: &Work<'p>) -> String {
        let (module, class) = (self.class.module, self.class.node);
        let generic = class
            .bases()
            .iter()
            .filter_map(Expr::as_subscript_expr)
            .find(|base| matches!(nodes::last_name(&base.value), Some("Generic" | "Protocol")));
        let variables = generic.filter(|base| !nodes::contains(&*base.slice, |part| part.is_expr_starred()));
        let name = module.scopes.qualified_name(&module.source, self.class.scope);
        let text =
            variables.map_or_else(|| name.clone(), |base| format!("{name}[{}]", module.text(&*base.slice)));
        if work.comes_first && !load_order::defers_annotations(module) {
            definitions::quoted(module, &text)
        } else {
            text
        }
    }
}

impl<'p> Needs<'p> for Receiver<'p> {
    fn write_parameters(&self, cx: &mut Context<'p>, work: &mut Work<'p>) -> Result<(), Refusal> {
        let Function { module, node } = work.function;
        let is_self = |variable: Variable<'p>| {
            matches!(cx.program.meaning(variable), Meaning::Standard { name, .. } if name == "Self")
                || variable.name() == "Self" && variable.imports().next().is_some()
        };
        work.transplant(is_self)?;
        let own_type = self.own_type(work);
        for name in module
            .scopes
            .occurrences_in(node.range)
            .iter()
            .filter(|name| is_self(Variable { module, id: name.symbol }))
        {
            let is_whole = name.setting == Setting::Annotation
                && definitions::annotation_around(module, name.range) == Some(name.range);
            let bare = own_type.trim_matches(['"', '\'']);
            if bare != own_type && !is_whole && name.setting != Setting::Quoted {
                return Err(refusal(
                    Code::NotApplicable,
                    module,
                    name,
                    "has a meaning only in a class; name the class first",
                ));
            }
            work.patches.text(module, name.range, if is_whole { &own_type } else { bare });
        }
        let (mut new, mut taken) = (
            Vec::new(),
            module
                .scopes
                .occurrences_in(node.range)
                .iter()
                .map(|name| module.text(name))
                .collect::<Vec<_>>()
                .join(" "),
        );
        if let Some((field, reads)) = &self.field {
            let name = unused_name(field.trim_start_matches('_'), &taken);
            reads.iter().for_each(|read| work.patches.text(module, read.range, name.as_str()));
            taken.extend([" ", &name]);
            new.push(name);
        }
        let receiver = work.function.receiver();
        if let Some((variable, receiver)) = self.variable.zip(receiver).filter(|_| self.is_passed) {
            let stem = snake_case(self.class.name().trim_start_matches('_'));
            let is_usable =
                self.kind == MethodKind::Instance && !names::is_keyword(&stem) && !stdlib::is_builtin(&stem);
            let stem = if is_usable { stem.as_str() } else { "instance" };
            let name = if self.kind == MethodKind::Class {
                variable.name().to_owned()
            } else {
                unused_name(stem, &format!("{taken} {}", node.name))
            };
            let annotation = match receiver.annotation() {
                Some(written) => work.patches.code(module, written).to_string(),
                None if self.kind == MethodKind::Class
                    && cx.program.environment().version < PythonVersion::PY39 =>
                {
                    "type".to_owned()
                }
                None if self.kind == MethodKind::Class => format!("type[{own_type}]"),
                None => own_type,
            };
            work.rename(cx, variable, &name);
            new.push(work.parameter(&name, Some(annotation)));
        }
        definitions::lead_parameters(
            &mut work.patches,
            work.function,
            new,
            receiver.map(|first| first.name.range),
        );
        Ok(())
    }

    fn arguments(
        &self,
        cx: &mut Context<'p>,
        work: &Work<'p>,
        module: &'p Module,
        range: TextRange,
    ) -> Result<Passed, Refusal> {
        let (Some(whole), Some(read)) =
            (precedence::expression_at(module, range), attribute_at(module, range))
        else {
            return Ok(Passed::default());
        };
        ask_about_forwarders(cx, &self.forwarders, module, whole);
        let found = cx.types.of(module, &read.value);
        let classes = found.values().iter().filter(|value| matches!(value, Value::Class(_))).count();
        let is_class = classes > 0;
        let is_open =
            is_class && classes < found.values().len() || self.kind == MethodKind::Class && !found.is_known();
        if is_open && (self.is_passed || self.kind == MethodKind::Instance) {
            return Err(refusal(
                Code::NotApplicable,
                module,
                &*read.value,
                "may be a class or an instance; annotate it first",
            ));
        }
        let caller = Function::around(module, range).filter(|_| {
            nodes::last_name(read.value.as_call_expr().map_or(&read.value, |call| &call.func))
                == Some("super")
        });
        let is_class = caller.map_or(is_class, |caller| MethodKind::of(caller.node) == MethodKind::Class);
        let object = match caller {
            None => work.patches.value(module, &read.value),
            Some(caller)
                if let Some(own) =
                    caller.receiver().filter(|_| nodes::is_bare_call(&read.value, "super")) =>
            {
                own.name.as_str().into()
            }
            Some(_) => {
                return Err(refusal(
                    Code::NotApplicable,
                    module,
                    &*read.value,
                    "hides its object; call the method on that first",
                ));
            }
        };
        let object = precedence::as_operand(object, OperatorPrecedence::Lambda);
        match (self.kind, is_class) {
            (MethodKind::Instance, true) if self.is_passed && self.field.is_none() => Ok(Passed::default()),
            (MethodKind::Instance, true) => {
                let first = definitions::call_of(module, range)
                    .and_then(|call| call.arguments.args.first())
                    .filter(|first| first.is_name_expr() && self.field.is_none());
                first.map(|_| Passed { first: Vec::new(), dropped: 1 }).ok_or_else(|| {
                    refusal(
                        Code::NotApplicable,
                        module,
                        range,
                        "is given its object as an argument; call it on the object first",
                    )
                })
            }
            (MethodKind::Class, false) if self.is_passed => {
                Ok(Passed { first: vec![Snippet::from("type").then(object.parenthesized())], dropped: 0 })
            }
            _ => {
                let field = self.field.as_ref().map(|(field, _)| {
                    crate::rewrite::python::patches::as_receiver(object.clone()).then(format!(".{field}"))
                });
                Ok(Passed {
                    first: field.into_iter().chain(self.is_passed.then_some(object)).collect(),
                    dropped: 0,
                })
            }
        }
    }
}

fn attribute_at(module: &Module, range: TextRange) -> Option<&ast::ExprAttribute> {
    precedence::expression_at(module, range)?.as_attribute_expr()
}
