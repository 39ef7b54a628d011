//! What a call gives each parameter, in the order in which Python evaluates it.

use ruff_python_ast::{self as ast, ArgOrKeyword, Expr, OperatorPrecedence};

use super::callee::Callee;
use super::site::Site;
use crate::atoms::python::Context;
use crate::python::effects::{Earlier, Effects, Footprint, Freshness, Guard, GuardKind, Handlers, LeadUp};
use crate::python::imports::Importer;
use crate::python::modules::Variable;
use crate::python::signature::{self, Feed, Form, Signature};
use crate::python::syntax::nodes::{self, MethodKind};
use crate::python::syntax::{layout, precedence};
use crate::python::types::{self, Function};
use crate::report::{Code, Refusal};
use crate::rewrite::python::sink::{Use, Value};
use crate::rewrite::python::transplant::{self, Transplant};
use crate::rewrite::python::{excerpt, unindented};
use crate::text::{Ranged, Snippet};

pub(super) struct Argument<'p> {
    /// `None` for the receiver of a static method.
    pub(super) parameter: Option<Variable<'p>>,
    pub(super) value: Value<'p>,
    /// As it has to be written at the call, at the left margin.
    pub(super) code: Snippet,
    /// The one expression that it is, in the file of `value`.
    pub(super) expression: Option<&'p Expr>,
    /// For `*args` and `**kwargs`: the arguments that they collect.
    pub(super) collected: Option<Vec<Snippet>>,
}

pub(super) struct Matcher<'m, 't, 'p> {
    pub(super) cx: &'m Context<'p>,
    pub(super) effects: &'m Effects<'t, 'p>,
    pub(super) callee: &'m Callee<'p>,
    pub(super) site: &'m Site<'p>,
}

impl<'p> Matcher<'_, '_, 'p> {
    pub(super) fn arguments(&self, importer: &mut Importer<'p>) -> Result<Vec<Argument<'p>>, Refusal> {
        let (parameters, mut arguments) = (&*self.callee.node.parameters, Vec::from_iter(self.receiver()?));
        let is_bound = !arguments.is_empty() && self.callee.method != Some(MethodKind::Static);
        if is_bound {
            let first = nodes::positional(parameters).next().ok_or_else(|| self.mismatch())?;
            arguments[0].parameter = self.variable(&first.parameter);
        }
        let signature = Signature::after(
            Function { module: self.callee.module, node: self.callee.node },
            usize::from(is_bound),
        );
        let given: Vec<_> = signature::in_order(&self.site.call.arguments).collect();
        let forms: Vec<_> = given.iter().copied().map(Form::of).collect();
        let feeds = signature.bind(&forms).ok_or_else(|| self.mismatch())?;
        let rest = parameters.vararg.as_ref().map(|rest| rest.name.as_str());
        // Where the tuple and the dictionary stand among the arguments, and what they collect.
        let (mut values, mut keywords, mut first_keyword) = (Vec::new(), Vec::new(), None);
        let mut after_positional = arguments.len();
        for (argument, feed) in given.into_iter().zip(feeds) {
            match (argument, feed) {
                (_, Feed::Parameter(name)) if let Some(named) = parameters.find(name) => {
                    arguments.push(self.given(self.variable(&named.parameter), argument.value()));
                    after_positional += usize::from(matches!(argument, ArgOrKeyword::Arg(_)));
                }
                (ArgOrKeyword::Arg(value), Feed::Tail(names))
                    if names.first().is_none_or(|first| Some(*first) != rest) =>
                {
                    return Err(self.unpacked(value));
                }
                (ArgOrKeyword::Arg(value), _) => values.push(value),
                (ArgOrKeyword::Keyword(keyword), _) => {
                    self.require_no_overtaking(
                        &keyword.value,
                        &arguments[*first_keyword.get_or_insert(arguments.len())..],
                    )?;
                    keywords.push(keyword);
                }
            }
        }
        let mapping = keywords.iter().find(|keyword| keyword.arg.is_none());
        match (&parameters.kwarg, mapping) {
            (Some(rest), _) => {
                arguments.insert(first_keyword.unwrap_or(arguments.len()), self.dictionary(rest, &keywords))
            }
            (None, Some(mapping)) => return Err(self.unpacked(*mapping)),
            (None, None) => {}
        }
        parameters
            .vararg
            .iter()
            .for_each(|rest| arguments.insert(after_positional, self.tuple(rest, &values)));
        for parameter in parameters.iter_non_variadic_params() {
            let variable = self.variable(&parameter.parameter);
            match (mapping, parameter.default()) {
                _ if arguments.iter().any(|argument| argument.parameter == variable) => {}
                (Some(mapping), _) => return Err(self.unpacked(*mapping)),
                (None, default) => arguments.push(self.default(
                    importer,
                    variable,
                    default.ok_or_else(|| self.mismatch())?,
                )?),
            }
        }
        Ok(arguments)
    }

    /// Keywords are collected in one place, so none may pass a named argument that it would notice.
    fn require_no_overtaking(&self, value: &'p Expr, passed: &[Argument<'p>]) -> Result<(), Refusal> {
        let own = self.effects.of(self.site.module, value);
        if passed
            .iter()
            .any(|named| self.effects.hazard(&named.value.footprint, &own, Handlers::None).is_some())
        {
            let message = "collecting these keywords would change their order; put them last first";
            self.site.refusal(Code::EvaluationOrder, message).unless_accepted()?;
        }
        Ok(())
    }

    /// The object before the dot, unless the call passes `self` itself.
    fn receiver(&self) -> Result<Option<Argument<'p>>, Refusal> {
        let (Some(kind), Expr::Attribute(method)) = (self.callee.method, &*self.site.call.func) else {
            return Ok(None);
        };
        let (module, mut receiver) = (self.site.module, self.given(None, &method.value));
        let found = self.cx.types.of(module, &method.value);
        let all = |test: fn(&types::Value<'p>) -> bool| found.is_known() && found.values().iter().all(test);
        let mut is_class = all(|it| matches!(it, types::Value::Class(_)));
        if let Expr::Call(parent) = &*method.value
            && nodes::last_name(&parent.func) == Some("super")
        {
            let caller = Function::around(module, parent.range());
            let own = caller.and_then(Function::receiver).map(|it| it.name.as_str());
            let own = parent
                .arguments
                .args
                .get(1)
                .map(|argument| module.text(argument))
                .or(own)
                .ok_or_else(|| self.mismatch())?;
            is_class = caller.is_some_and(|it| MethodKind::of(it.node) == MethodKind::Class);
            let value =
                Value { footprint: Footprint::default(), freshness: Freshness::Same, ..receiver.value };
            receiver = Argument { value, code: own.into(), expression: None, ..receiver };
        } else if kind == MethodKind::Class
            && !is_class
            && !all(|it| matches!(it, types::Value::Instance(..)))
        {
            let message = format!(
                "{} may be a class or an instance; annotate it first",
                excerpt(module, &*method.value)
            );
            return Err(self.site.refusal(Code::NotApplicable, message));
        }
        Ok(match (kind, is_class) {
            (MethodKind::Instance, true) => None,
            (MethodKind::Class, false) => Some(Argument {
                code: Snippet::from("type").then(receiver.code.parenthesized()),
                expression: None,
                ..receiver
            }),
            _ => Some(receiver),
        })
    }

    fn given(&self, parameter: Option<Variable<'p>>, expression: &'p Expr) -> Argument<'p> {
        let value = Value::of(self.effects, self.site.module, expression);
        Argument {
            parameter,
            value,
            code: self.copy(expression),
            expression: Some(expression),
            collected: None,
        }
    }

    /// A default is evaluated once, when the function is defined.
    fn default(
        &self,
        importer: &mut Importer<'p>,
        parameter: Option<Variable<'p>>,
        default: &'p Expr,
    ) -> Result<Argument<'p>, Refusal> {
        let (home, site) = (self.callee.module, self.site);
        let value = Value::of(self.effects, home, default);
        let guards = vec![Guard { kind: GuardKind::Deferred, node: site.statement }];
        let later =
            |each: Use<'p>| Use { lead: LeadUp { earlier: Vec::new(), guards: guards.clone() }, ..each };
        let uses = parameter.map(|it| self.callee.uses(it)).unwrap_or_default();
        let uses: Vec<_> = uses.into_iter().map(later).collect();
        value.sink(self.effects, &uses, "a default is evaluated only once, so give it a name first")?;
        let code =
            Transplant { home, module: site.module, at: site.range }.expression(importer, default.range())?;
        let value = Value { footprint: Footprint::default(), ..value };
        Ok(Argument { parameter, value, code, expression: Some(default), collected: None })
    }

    fn tuple(&self, parameter: &ast::Parameter, values: &[&'p Expr]) -> Argument<'p> {
        let parts: Vec<_> = values.iter().map(|value| self.element(value)).collect();
        let code =
            Snippet::join(parts.clone(), ", ").then(if parts.len() == 1 { "," } else { "" }).parenthesized();
        let steps = values
            .iter()
            .map(|it| it.as_starred_expr().map_or(Earlier::Operand(it), |it| Earlier::Unpacked(&it.value)));
        self.collection(parameter, code, parts, steps.collect(), Freshness::Same)
    }

    fn dictionary(&self, parameter: &ast::Parameter, keywords: &[&'p ast::Keyword]) -> Argument<'p> {
        let quote = layout::usual_quote(self.site.module);
        let spelled = |keyword: &ast::Keyword, key: &dyn Fn(&str) -> String| match &keyword.arg {
            Some(name) => Snippet::from(key(name)).then(self.element(&keyword.value)),
            None => Snippet::from("**")
                .then(precedence::as_operand(self.copy(&keyword.value), OperatorPrecedence::BitOr)),
        };
        let entries = keywords.iter().map(|it| spelled(it, &|name| format!("{quote}{name}{quote}: ")));
        let code = Snippet::from("{").then(Snippet::join(entries, ", ")).then("}");
        let parts = keywords.iter().map(|keyword| spelled(keyword, &|name| format!("{name}="))).collect();
        let steps = keywords.iter().map(|it| {
            if it.arg.is_some() { Earlier::Operand(&it.value) } else { Earlier::Unpacked(&it.value) }
        });
        self.collection(parameter, code, parts, steps.collect(), Freshness::Equal)
    }

    fn collection(
        &self,
        parameter: &ast::Parameter,
        code: Snippet,
        parts: Vec<Snippet>,
        steps: Vec<Earlier<'p>>,
        mut freshness: Freshness,
    ) -> Argument<'p> {
        let (module, mut footprint) = (self.site.module, Footprint::default());
        for step in steps {
            footprint.add(&self.effects.of_earlier(module, step));
            if matches!(step, Earlier::Operand(it) if self.effects.freshness(module, it) != Freshness::Same) {
                freshness = Freshness::New;
            }
        }
        let value = Value { module, range: self.site.call.arguments.range(), footprint, freshness };
        Argument {
            parameter: self.variable(parameter),
            value,
            code,
            expression: None,
            collected: Some(parts),
        }
    }

    fn element(&self, value: &Expr) -> Snippet {
        match value {
            Expr::Starred(it) => Snippet::from("*")
                .then(precedence::as_operand(self.copy(&it.value), OperatorPrecedence::BitOr)),
            _ => precedence::as_operand(self.copy(value), OperatorPrecedence::Lambda),
        }
    }

    fn copy(&self, value: &Expr) -> Snippet {
        unindented(self.site.module, value, self.site.module.copy(value))
    }

    fn variable(&self, parameter: &ast::Parameter) -> Option<Variable<'p>> {
        Variable::at(self.callee.module, &parameter.name)
    }

    fn unpacked(&self, argument: impl Ranged) -> Refusal {
        let module = self.site.module;
        let message = format!(
            "which parameters {} fills is known only when it runs; pass them one by one first",
            excerpt(module, argument.range())
        );
        Refusal::new(Code::NotApplicable, message).at(module.place(argument))
    }

    fn mismatch(&self) -> Refusal {
        let message = format!(
            "these arguments do not fit the parameters of `{}`; fix the call first",
            self.callee.name()
        );
        self.site.refusal(Code::NotApplicable, message)
    }
}

impl Argument<'_> {
    /// Whether it works only in the scope of the call itself.
    pub(super) fn is_tied_to_scope(&self) -> bool {
        self.expression.is_some_and(|it| transplant::bare_super(it).is_some())
    }
}

/// The `*values` of a call and the parameters that it must fill, if there is no doubt which those are.
pub(super) fn unpacked_parameters<'p>(
    callee: &Callee<'p>,
    site: &Site<'p>,
) -> Option<(&'p ast::ExprStarred, Vec<&'p str>)> {
    let (parameters, given) = (&*callee.node.parameters, &site.call.arguments);
    let (Expr::Starred(starred), plain) = given.args.split_last()? else { return None };
    let is_bound = callee.method.is_some_and(|it| it != MethodKind::Static);
    let through_class = site
        .call
        .func
        .as_attribute_expr()
        .and_then(|attribute| nodes::last_name(&attribute.value))
        .is_some_and(|it| it.starts_with(char::is_uppercase));
    let open = nodes::positional(parameters).skip(plain.len() + usize::from(is_bound));
    let open: Vec<_> = open.take_while(|it| given.find_keyword(it.name()).is_none()).collect();
    let is_certain = parameters.vararg.is_none()
        && !(callee.method == Some(MethodKind::Instance) && through_class)
        && !plain.iter().any(Expr::is_starred_expr)
        && given.keywords.iter().all(|keyword| keyword.arg.is_some() && keyword.start() > starred.start())
        && open.iter().all(|it| it.default.is_none());
    (is_certain && !open.is_empty()).then(|| (starred, open.iter().map(|it| it.name().as_str()).collect()))
}
