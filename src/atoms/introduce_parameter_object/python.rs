//! The object is never changed, so it can be handed on, and be a default. A function that assigns a parameter unpacks it first.

use std::cell::RefCell;

use ruff_python_ast::{self as ast, ArgOrKeyword, Expr};

use crate::analysis::Rebinding;
use crate::analysis::language::Language;
use crate::atoms::change_signature::SUPPLIED;
use crate::atoms::change_signature::python::{Passed, Supplier};
use crate::atoms::python::{Context, Cursor};
use crate::atoms::{Offer, change_signature};
use crate::plan;
use crate::plan::{ChangeSignature, IntroduceParameterObject, ObjectKind};
use crate::python::imports::{Address, Importer, Placement, Spec, load_order};
use crate::python::modules::Variable;
use crate::python::scopes::{Occurrence, Role, ScopeId};
use crate::python::signature::Signature;
use crate::python::syntax::{layout, nodes, precedence};
use crate::python::types::Function;
use crate::python::{Module, Program};
use crate::report::{Code, Refusal};
use crate::rewrite::Piece;
use crate::rewrite::python::list_edits::Edits;
use crate::rewrite::python::patches::Patches;
use crate::rewrite::python::transplant::Transplant;
use crate::rewrite::python::{definitions, refusal};
use crate::text::{Ranged, Snippet, TextRange};

struct Bundle<'s, 'p> {
    step: &'s IntroduceParameterObject,
    class: Variable<'p>,
    functions: &'s [Function<'p>],
    /// As the class takes them.
    fields: &'s [&'p ast::ParameterWithDefault],
    /// The names of the fields, in the order that the function at hand has.
    order: RefCell<Vec<&'p str>>,
}

pub(in crate::atoms) fn apply<'p>(
    cx: &mut Context<'p>,
    step: &IntroduceParameterObject,
) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    Program::require_usable_name(&step.parameter_name)?;
    let named = |name: &String| {
        let asked = ChangeSignature {
            target_file: step.target_file.clone(),
            function_name: name.clone(),
            ..ChangeSignature::default()
        };
        change_signature::python::named_function(cx, &cx.subject(module, name, None, None)?, &asked)
    };
    let mut functions = step.function_names.iter().map(named).collect::<Result<Vec<_>, _>>()?;
    functions.sort_by_key(|function| (function.module != module, function.node.start()));
    let (first, fields) = (functions[0], fields_of(functions[0], step)?);
    for &other in &functions[1..] {
        require_alike(first, &fields, other, &fields_of(other, step)?)?;
    }
    if cx.round() == 0 {
        declare(cx, step, first, &fields)?;
        cx.run_again();
        return cx.send(first.module, &step.class_name, step.class_file.as_ref());
    }
    let home = step.class_file.as_ref().map_or(Ok(first.module), |file| cx.module(file))?;
    let class = home
        .scopes
        .bound_in(ScopeId::MODULE, &step.class_name)
        .map(|id| Variable { module: home, id })
        .ok_or_else(|| Refusal::bug("the new class is gone"))?;
    let bundle = Bundle { step, class, functions: &functions, fields: &fields, order: RefCell::default() };
    let (mut edits, mut importer) = (Edits::default(), Importer::new(cx.program));
    for &function in &functions {
        let (old, is_bundled) = (Signature::of(function), |name: &String| step.parameters.contains(name));
        let (supplied, is_optional) =
            (Some(SUPPLIED.to_owned()), fields.iter().all(|field| field.default.is_some()));
        let new = plan::Parameter {
            name: step.parameter_name.clone(),
            value: supplied.clone(),
            default: supplied.clone().filter(|_| is_optional),
            r#type: supplied,
            ..plan::Parameter::default()
        };
        let mut parameters: Vec<_> = old
            .iter()
            .filter(|own| !is_bundled(&own.name))
            .map(|own| plan::Parameter { name: own.name.clone(), ..plan::Parameter::default() })
            .collect();
        let first_bundled = old
            .iter()
            .position(|own| is_bundled(&own.name) && (is_optional || own.default.is_none()))
            .unwrap_or_default();
        let keyword_only = old.0[first_bundled].kind == crate::python::signature::Kind::KeywordOnly;
        parameters.insert(
            old.iter().take(first_bundled).filter(|own| !is_bundled(&own.name)).count(),
            plan::Parameter { keyword_only, ..new },
        );
        bundle.order.replace(
            function
                .node
                .parameters
                .iter()
                .map(|own| own.name().as_str())
                .filter(|name| step.parameters.iter().any(|wanted| wanted == name))
                .collect(),
        );
        for (changed, lost) in
            change_signature::python::change(cx, (&mut edits, &mut importer), function, &parameters, &bundle)?
        {
            bundle.rewrite_body(cx, &mut edits, changed, &lost)?;
        }
    }
    edits.write(cx)?;
    let program = cx.program;
    super::keep_comments(&mut cx.draft.change, |path, range| {
        let module = program.module(path).ok()?;
        let statement = module
            .tree()
            .path_to(range)
            .into_iter()
            .rfind(|node| node.is_statement() && module.source.opens_line(node.start()))?;
        Some((module.scopes.comments_in(range).to_vec(), statement.start()))
    })?;
    importer.write(&mut cx.draft.change)
}

/// For a selection of several parameters.
pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let Some(function) = Function::around(cursor.module, cursor.range)
        .filter(|function| function.node.parameters.range.contains_range(cursor.range))
    else {
        return Vec::new();
    };
    let picked = function.node.parameters.iter_non_variadic_params().filter(|own| {
        cursor.range.contains_range(own.name().range) && function.receiver() != Some(&own.parameter)
    });
    let names: Vec<_> = picked.map(|own| own.name().to_string()).collect();
    let scope = function.scope().filter(|_| names.len() > 1);
    Vec::from_iter(scope.map(|scope| {
        super::offer(cursor, cursor.module.scopes.qualified_name(&cursor.module.source, scope), names)
    }))
}

/// Those without a default come first.
fn fields_of<'p>(
    function: Function<'p>,
    step: &IntroduceParameterObject,
) -> Result<Vec<&'p ast::ParameterWithDefault>, Refusal> {
    let own = || {
        function
            .node
            .parameters
            .iter_non_variadic_params()
            .filter(|own| function.receiver() != Some(&own.parameter))
    };
    if let Some(name) = step.parameters.iter().find(|name| {
        own().all(|own| own.name().as_str() != *name || name.starts_with("__") || *name == "self")
    }) {
        return Err(super::missing(name, function.module.place(&function.node.name)));
    }
    let mut fields: Vec<_> =
        own().filter(|own| step.parameters.iter().any(|name| name == own.name().as_str())).collect();
    fields.sort_by_key(|field| field.default.is_some());
    Ok(fields)
}

fn require_alike(
    first: Function<'_>,
    fields: &[&ast::ParameterWithDefault],
    other: Function<'_>,
    theirs: &[&ast::ParameterWithDefault],
) -> Result<(), Refusal> {
    for own in theirs {
        let default = fields
            .iter()
            .find(|field| field.name().as_str() == own.name().as_str())
            .and_then(|field| field.default());
        let is_literal =
            own.default().is_none_or(|value| first.module == other.module || value.is_literal_expr());
        if !is_literal
            || default.map(|value| first.module.text(value))
                != own.default().map(|value| other.module.text(value))
        {
            return Err(super::differs(own.name(), other.module.place(*own)));
        }
    }
    Ok(())
}

fn declare<'p>(
    cx: &mut Context<'p>,
    step: &IntroduceParameterObject,
    function: Function<'p>,
    fields: &[&'p ast::ParameterWithDefault],
) -> Result<(), Refusal> {
    let (module, name, is_plain) = (function.module, &step.class_name, step.kind == Some(ObjectKind::Class));
    definitions::require_free_global(module, name)?;
    let top = definitions::top_statement(module, function.node.range);
    let (mut importer, mut patches, at) =
        (Importer::new(cx.program), Patches::new(cx.program), TextRange::empty(top.start()));
    let (mut declared, indent) = (Vec::new(), layout::indent_unit(module));
    for field in fields {
        if let Some(default) =
            field.default().filter(|default| !change_signature::python::is_constant(cx, module, default))
        {
            return Err(refusal(
                Code::NotApplicable,
                module,
                default,
                "is no constant, so it cannot be the default of a field; give it a name first",
            ));
        }
        Transplant { home: module, module, at }.definition(
            &mut patches,
            &mut importer,
            field.range,
            |variable| Some(variable.scope()) == function.scope(),
        )?;
        let annotation = match field.annotation() {
            Some(written) => Some(patches.code(module, written).to_string()),
            None if is_plain => None,
            None => Some(importer.import(
                Spec::member(Address::parse("typing"), "Any"),
                module,
                at,
                Placement::Top,
            )),
        };
        let sign = if annotation.is_some() { " = " } else { "=" };
        let code = Snippet::from(field.name().as_str())
            .then(annotation.map(|text| format!(": {text}")).unwrap_or_default());
        let code = field
            .default()
            .into_iter()
            .fold(code, |code, default| code.then(sign).then(patches.code(module, default)));
        declared.push(code.reindented(module.source.indentation(field.start()), indent));
    }
    let definition = if is_plain {
        let stores = fields
            .iter()
            .map(|field| format!("\n{indent}{indent}self.{0} = {0}", field.name()))
            .collect::<String>();
        let result = if definitions::is_annotated(function.node) { " -> None" } else { "" };
        Snippet::from(format!("class {name}:\n{indent}def __init__(self, "))
            .then(Snippet::join(declared, ", "))
            .then(format!("){result}:{stores}"))
    } else {
        let decorator = importer.import(
            Spec::member(Address::parse("dataclasses"), "dataclass"),
            module,
            at,
            Placement::Top,
        );
        Snippet::from(format!("@{decorator}(frozen=True)\nclass {name}:\n{indent}"))
            .then(Snippet::join(declared, &format!("\n{indent}")))
    };
    layout::insert_definition_before(&mut cx.draft.change, module, top, definition);
    importer.write(&mut cx.draft.change)
}

impl<'p> Bundle<'_, 'p> {
    /// The field for each parameter that a definition loses. An override may have other names for them.
    fn field_of(&self, lost: &[impl AsRef<str>], name: &str) -> Option<&'p str> {
        let order = self.order.borrow();
        let by_name = order
            .iter()
            .find(|field| **field == name && lost.iter().all(|own| order.contains(&own.as_ref())));
        by_name
            .or_else(|| order.get(lost.iter().position(|own| own.as_ref() == name)?))
            .copied()
            .filter(|_| lost.len() == order.len())
    }

    fn rewrite_body(
        &self,
        cx: &mut Context<'p>,
        edits: &mut Edits<'p>,
        function: Function<'p>,
        lost: &[String],
    ) -> Result<(), Refusal> {
        let (Function { module, node }, object) = (function, &self.step.parameter_name);
        let mut unpacked = Vec::new();
        // An override that takes them all as `*args` and `**kwargs` takes the object in that way too.
        if lost.iter().all(|name| node.parameters.find(name).is_none()) {
            return Ok(());
        }
        for name in lost {
            let (Some(field), Some(own)) = (self.field_of(lost, name), node.parameters.find(name)) else {
                return Err(refusal(
                    Code::NotApplicable,
                    module,
                    &node.name,
                    "shares the parameters, but does not name them all; write them out first",
                ));
            };
            let default = self
                .fields
                .iter()
                .find(|other| other.name().as_str() == field)
                .and_then(|other| other.default());
            let model = self
                .fields
                .iter()
                .find(|other| other.name().as_str() == field)
                .and_then(|other| other.annotation());
            // An overload tells calls apart by what the one class would blur.
            if nodes::is_overload(node)
                && own.annotation().map(|ty| module.text(ty))
                    != model.map(|ty| self.functions[0].module.text(ty))
            {
                return Err(super::differs(name, module.place(own)));
            }
            let is_elided =
                own.default().is_some_and(Expr::is_ellipsis_literal_expr) || nodes::is_overload(node);
            if !is_elided
                && own.default().map(|value| module.text(value))
                    != default.map(|value| self.functions[0].module.text(value))
            {
                return Err(super::differs(name, module.place(own)));
            }
            let Some(variable) = Variable::at(module, own.name()) else { continue };
            cx.declare(Rebinding::Carried { file: module.path().clone(), at: own.start() });
            let is_hidden = |mention: &Occurrence| {
                module.scopes.lookup(&module.source, mention.scope, object).is_some_and(|other| {
                    node.range.contains_range(module.scopes.scope(module.scopes.symbol(other).scope).range)
                })
            };
            if variable.occurrences().skip(1).all(|mention| mention.role == Role::Read && !is_hidden(mention))
            {
                variable
                    .occurrences()
                    .skip(1)
                    .for_each(|read| edits.replace(module, read.range, format!("{object}.{field}")));
            } else {
                unpacked.push(format!("{name} = {object}.{field}"));
            }
        }
        if let Some(first) = node
            .body
            .get(usize::from(nodes::docstring(&node.body).is_some()))
            .filter(|_| !unpacked.is_empty())
        {
            let gap = if module.source.opens_line(first.start()) {
                format!("\n{}", module.source.indentation(first.start()))
            } else {
                "; ".to_owned()
            };
            edits.replace(
                module,
                TextRange::empty(layout::with_comments(module, first.range()).start()),
                unpacked.join(&gap) + &gap,
            );
        }
        Ok(())
    }

    /// Whether the call passes just the fields that its own function has been given.
    fn hands_on(&self, module: &'p Module, arguments: &[(&str, ArgOrKeyword<'p>)]) -> bool {
        let owner = |(field, argument): &(&str, ArgOrKeyword<'p>)| {
            let variable = Variable::at(module, argument.value().as_name_expr()?)
                .filter(|variable| variable.name() == *field)?;
            variable.occurrences().skip(1).all(|mention| mention.role == Role::Read).then_some(())?;
            self.functions
                .iter()
                .position(|function| function.module == module && function.scope() == Some(variable.scope()))
        };
        arguments.len() == self.fields.len()
            && owner(&arguments[0]).is_some()
            && arguments.iter().all(|argument| owner(argument) == owner(&arguments[0]))
    }
}

impl<'p> Supplier<'p> for Bundle<'_, 'p> {
    fn is_alike_everywhere(&self) -> bool {
        false
    }

    fn takes_what_goes(&self) -> bool {
        true
    }

    fn annotation(
        &self,
        importer: &mut Importer<'p>,
        function: Function<'p>,
    ) -> Result<Option<String>, Refusal> {
        let (module, at) = (function.module, function.node.name.range);
        let is_later = module == self.class.module
            && self.class.bindings().any(|binding| binding.start() > at.start())
            && !load_order::defers_annotations(module);
        let spelled = definitions::is_annotated(function.node)
            .then(|| importer.spell(self.class, module, at))
            .transpose()?;
        Ok(spelled.map(|name| if is_later { definitions::quoted(module, &name) } else { name }))
    }

    fn default(&self, importer: &mut Importer<'p>, function: Function<'p>) -> Result<String, Refusal> {
        importer
            .spell(self.class, function.module, function.node.name.range)
            .map(|class| format!("{class}()"))
    }

    fn argument(
        &self,
        _: &Context<'p>,
        importer: &mut Importer<'p>,
        passed: &Passed<'_, 'p>,
    ) -> Result<Vec<Piece>, Refusal> {
        let (module, call) = (passed.call.module, passed.call.node);
        let own = passed
            .arguments
            .iter()
            .filter(|(name, _)| passed.lost.contains(name))
            .map(|&(name, argument)| Some((self.field_of(&passed.lost, name)?, argument)));
        let own = own.collect::<Option<Vec<_>>>().ok_or_else(|| {
            refusal(
                Code::NotApplicable,
                module,
                call,
                "reaches a definition that lacks some of the parameters",
            )
        })?;
        if own.is_empty()
            && call.arguments.args.len() <= usize::from(!passed.call.bound)
            && self.fields.iter().all(|field| field.default.is_some())
            && call.arguments.args.len() + call.arguments.keywords.len() == passed.arguments.len()
        {
            return Ok(Vec::new());
        } else if self.hands_on(module, &own) {
            return Ok(vec![Piece::Text(self.step.parameter_name.clone())]);
        }
        let (mut pieces, mut is_by_position) =
            (vec![Piece::Text(importer.spell(self.class, module, call.range())? + "(")], true);
        for (index, (field, argument)) in own.into_iter().enumerate() {
            is_by_position &=
                matches!(argument, ArgOrKeyword::Arg(_)) && self.fields[index].name().as_str() == field;
            let (value, lead) = (
                argument.value(),
                [
                    if index == 0 { "" } else { ", " },
                    if is_by_position { "" } else { field },
                    if is_by_position { "" } else { "=" },
                ]
                .concat(),
            );
            let is_bare = !is_by_position
                && (value.is_named_expr()
                    || value.as_generator_expr().is_some_and(|inner| !inner.parenthesized));
            let (open, close) = if is_bare { ("(", ")") } else { ("", "") };
            let extent = Some(precedence::with_parentheses(module, value.range()))
                .filter(|whole| !is_bare && *whole != call.arguments.range)
                .unwrap_or(value.range());
            pieces.extend([Piece::Text(lead + open), Piece::Copy(extent), Piece::Text(close.to_owned())]);
        }
        pieces.push(Piece::Text(")".to_owned()));
        Ok(pieces)
    }
}
