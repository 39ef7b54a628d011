//! Each function takes the object apart as it starts, so its body stays as it is, with its defaults and its narrowing.

use std::cell::RefCell;

use crate::analysis::Rebinding;
use crate::analysis::language::Language;
use crate::atoms::change_signature::SUPPLIED;
use crate::atoms::change_signature::typescript::Supplier;
use crate::atoms::typescript::{Context, Cursor};
use crate::atoms::{Offer, change_signature};
use crate::plan;
use crate::plan::IntroduceParameterObject;
use crate::report::{Code, Refusal};
use crate::rewrite::Piece;
use crate::rewrite::typescript::lists::Edits;
use crate::rewrite::typescript::{Mover, Patch, definitions, refusal};
use crate::text::{Snippet, TextLen, TextRange};
use crate::typescript::effects::Effects;
use crate::typescript::imports::{Importer, Usage};
use crate::typescript::references::Subject;
use crate::typescript::syntax::{Binder, Callable, Node, Spanned, layout};
use crate::typescript::{Program, Symbol, callers};

#[derive(Clone, Copy)]
struct Field<'s, 'p> {
    name: &'s str,
    binder: Binder<'p>,
}

struct Bundle<'s, 'p> {
    step: &'s IntroduceParameterObject,
    /// `None` in JavaScript.
    interface: Option<Symbol<'p>>,
    /// The type arguments of that.
    generics: &'s str,
    functions: &'s [Node<'p>],
    /// Of the function at hand, with their positions.
    fields: Vec<Field<'s, 'p>>,
    positions: Vec<usize>,
    /// The reads of parameters that go, since the object is handed on whole.
    handed_on: &'s RefCell<Vec<Node<'p>>>,
}

pub(in crate::atoms) fn apply<'p>(
    cx: &mut Context<'p>,
    step: &IntroduceParameterObject,
) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    Program::require_usable_name(&step.parameter_name)?;
    if cx.round() == 0 && !module.is_javascript() {
        let named =
            step.function_names.iter().map(|name| principal(cx, cx.subject(module, name, None, None)?));
        let first = named
            .collect::<Result<Vec<_>, _>>()?
            .into_iter()
            .min_by_key(|own| (own.module != module, own.start()))
            .ok_or_else(|| Refusal::bug("no function"))?;
        declare(
            cx,
            step,
            first,
            &fields_of(first, step)?.into_iter().map(|(_, field)| field).collect::<Vec<_>>(),
        )?;
        cx.run_again();
        return cx.send(first.module, &step.class_name, step.class_file.as_ref());
    }
    let mut all = Vec::new();
    for name in &step.function_names {
        let subject = cx.subject(module, name, None, None)?;
        let (found, principal) = change_signature::typescript::find(cx, subject)?;
        all.push(((subject, found, principal), fields_of(principal, step)?));
    }
    all.sort_by_key(|((.., principal), _)| (principal.module != module, principal.start()));
    let functions: Vec<_> = all.iter().map(|((.., principal), _)| *principal).collect();
    let (first, leading) = (functions[0], all[0].1.iter().map(|(_, field)| *field).collect::<Vec<_>>());
    for ((_, found, principal), fields) in &all {
        found.definitions.iter().try_for_each(|&definition| {
            require_alike(definition, definition == *principal, fields, &leading)
        })?;
    }
    let generics = definitions::generics(first.module, &type_parameters(&leading)?).1.to_string();
    let home = step
        .class_file
        .as_ref()
        .filter(|_| cx.round() > 0)
        .map_or(Ok(first.module), |file| cx.module(file))?;
    let interface = home
        .scopes
        .binding(crate::typescript::scopes::TOP, &step.class_name)
        .map(|id| home.symbol(id))
        .filter(|_| cx.round() > 0);
    let (mut edits, mut importer, handed_on, mut bodies) =
        (Edits::default(), Importer::new(cx.program), RefCell::default(), Vec::new());
    for (found, fields) in all {
        let (positions, fields): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
        let supplied = Some(SUPPLIED.to_owned());
        let default = supplied.clone().filter(|_| fields.iter().all(Field::is_optional));
        let new = plan::Parameter {
            name: step.parameter_name.clone(),
            value: supplied.clone(),
            default,
            r#type: interface.and(supplied),
            ..plan::Parameter::default()
        };
        let kept = change_signature::typescript::kept(found.2)
            .into_iter()
            .enumerate()
            .filter(|(index, _)| !positions.contains(index));
        let mut parameters: Vec<_> = kept.map(|(_, (_, kept))| kept).collect();
        parameters.insert(positions[0], new);
        bodies.extend(
            found
                .1
                .definitions
                .iter()
                .filter_map(|function| function.callable())
                .map(|function| (function, positions.clone(), fields.clone())),
        );
        let bundle = Bundle {
            step,
            interface,
            generics: &generics,
            functions: &functions,
            fields,
            positions,
            handed_on: &handed_on,
        };
        change_signature::typescript::change(cx, (&mut edits, &mut importer), found, &parameters, &bundle)?;
    }
    for (function, positions, fields) in bodies {
        let own = function.binders();
        let own: Vec<_> = positions
            .iter()
            .zip(fields)
            .filter_map(|(&index, field)| Some((field.name, *own.get(index)?)))
            .collect();
        importer.drop_unused(
            function.node.module,
            &own.iter().filter_map(|(_, binder)| binder.annotation).map(Node::range).collect::<Vec<_>>(),
        );
        unpack(cx, (&mut edits, &mut importer), function, &own, (&step.parameter_name, &handed_on.borrow()))?;
    }
    edits.write(&mut cx.draft.change, &mut importer);
    let program = cx.program;
    super::keep_comments(&mut cx.draft.change, |path, range| {
        let module = program.module(path).ok()?;
        let is_statement =
            |node: &Node<'_>| node.is_listed() || node.parent().kind().as_class_body().is_some();
        let statement = Node::around(module, range)
            .upward()
            .find(|node| is_statement(node) && module.source.opens_line(node.start()))?;
        let comments =
            module.comments().iter().map(Spanned::range).filter(|comment| range.contains_range(*comment));
        Some((comments.collect(), statement.start()))
    })?;
    importer.finish(&mut cx.draft.change);
    Ok(())
}

/// For a selection of several parameters.
pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let list = Some(Node::around(cursor.module, cursor.range))
        .filter(|list| list.kind().as_formal_parameters().is_some());
    let Some((function, name)) =
        list.and_then(|list| list.parent().callable().zip(callers::name_of(list.parent())))
    else {
        return Vec::new();
    };
    let picked = function
        .binders()
        .into_iter()
        .filter(|own| !own.is_rest && cursor.range.contains_range(own.pattern.range()));
    let names: Vec<_> = picked.filter_map(|own| Some(own.variable()?.name().to_owned())).collect();
    let qualified =
        [crate::typescript::references::qualifier_of(cursor.module, name), vec![cursor.module.text(name)]]
            .concat()
            .join(".");
    Vec::from_iter((names.len() > 1).then(|| super::offer(cursor, qualified, names)))
}

/// The definition whose parameters the plan names. Mostly that takes no search.
fn principal<'p>(cx: &Context<'p>, subject: Subject<'p>) -> Result<Node<'p>, Refusal> {
    let holder = Node::around(subject.module(), subject.range()).parent();
    let own = [Some(holder), holder.initializer()]
        .into_iter()
        .flatten()
        .find(|own| own.callable().is_some_and(|function| function.body.is_some()));
    own.map_or_else(|| change_signature::typescript::find(cx, subject).map(|found| found.1), Ok)
}

/// Refuses a definition that says something else of a parameter than the one interface can, as an overload does.
fn require_alike<'p>(
    definition: Node<'p>,
    is_named: bool,
    fields: &[(usize, Field<'_, 'p>)],
    leading: &[Field<'_, 'p>],
) -> Result<(), Refusal> {
    let binders = definition.callable().map(|own| own.binders()).unwrap_or_default();
    for (index, field) in fields {
        let Some(model) = leading.iter().find(|other| other.name == field.name) else { continue };
        let is_alike = binders.get(*index).map_or(!definition.is_function_overload(), |&binder| {
            let written = |own: Binder<'p>| (own.annotation.map(Node::text), own.value.map(Node::text));
            let is_typed_alike =
                binder.annotation.is_none_or(|own| Some(own.text()) == written(model.binder).0);
            Field { binder, ..*field }.is_optional() == model.is_optional()
                && is_typed_alike
                && (!is_named || written(binder) == written(model.binder))
        });
        if !is_alike {
            return Err(super::differs(
                field.name,
                binders.get(*index).map_or(definition, |own| own.node).place(),
            ));
        }
    }
    Ok(())
}

fn type_parameters<'p>(
    fields: &[Field<'_, 'p>],
) -> Result<Vec<&'p oxc_ast::ast::TSTypeParameter<'p>>, Refusal> {
    definitions::free_type_parameters(
        &fields.iter().filter_map(|field| field.binder.annotation).collect::<Vec<_>>(),
    )
}

/// With their positions, in the function's order.
fn fields_of<'s, 'p>(
    function: Node<'p>,
    step: &'s IntroduceParameterObject,
) -> Result<Vec<(usize, Field<'s, 'p>)>, Refusal> {
    let (binders, mut fields) =
        (function.callable().map(|own| own.binders()).unwrap_or_default(), Vec::new());
    for name in &step.parameters {
        let index = binders.iter().position(|own| {
            !own.is_rest
                && own.pattern.kind().as_binding_identifier().is_some_and(|own| own.name == name.as_str())
        });
        let index =
            index.filter(|_| name != "__proto__").ok_or_else(|| super::missing(name, function.place()))?;
        fields.push((index, Field { name, binder: binders[index] }));
    }
    fields.sort_by_key(|(index, _)| *index);
    Ok(fields)
}

impl Field<'_, '_> {
    fn is_optional(&self) -> bool {
        self.binder.is_optional || self.binder.value.is_some()
    }
}

fn declare<'p>(
    cx: &mut Context<'p>,
    step: &IntroduceParameterObject,
    function: Node<'p>,
    fields: &[Field<'_, 'p>],
) -> Result<(), Refusal> {
    let (mover, module, top) = (Mover::new(&cx.types), function.module, definitions::top_statement(function));
    definitions::require_free(&mover, top, &step.class_name)?;
    let (habits, variables) = (module.habits(), type_parameters(fields)?);
    cx.draft.rebindings.extend(
        variables.iter().map(|own| Rebinding::Carried { file: module.path().clone(), at: own.name.start() }),
    );
    let head = format!("{}interface {}", definitions::export_like(top), step.class_name);
    let mut code = Snippet::from(head).then(definitions::generics(module, &variables).0).then(" {");
    for field in fields {
        let ty = match field.binder.annotation {
            Some(written) => Some(Patch::new(module).code(written)),
            None => field
                .binder
                .value
                .and_then(|value| mover.spell(mover.types.widen(mover.types.of_node(value)), top)),
        };
        let ty = ty.ok_or_else(|| {
            refusal(
                Code::NotApplicable,
                field.binder.node,
                "has no type that can be written outside the function; give it one first",
            )
        })?;
        let is_exact = field.is_optional() && cx.program.config(module).is_on("exactOptionalPropertyTypes");
        let ty = if is_exact && ty.to_string().contains("=>") { ty.parenthesized() } else { ty }
            .then(if is_exact { " | undefined" } else { "" });
        code.push(
            Snippet::from(format!("\n{}{}: ", field.name, if field.is_optional() { "?" } else { "" }))
                .then(ty)
                .then(habits.semicolon)
                .reindented("", habits.indent),
        );
    }
    let mut patch = Patch::new(module);
    definitions::insert_before(&mut patch, top, code.then("\n}"));
    patch.write(&mut cx.draft.change);
    mover.importer.into_inner().finish(&mut cx.draft.change);
    Ok(())
}

/// Declares the parameters that the function still uses, from the object.
fn unpack<'p>(
    cx: &mut Context<'p>,
    (edits, importer): (&mut Edits<'p>, &mut Importer<'p>),
    function: Callable<'p>,
    own: &[(&str, Binder<'p>)],
    (object, handed_on): (&str, &[Node<'p>]),
) -> Result<(), Refusal> {
    let (module, mut pieces, mut keyword) = (function.node.module, Vec::new(), "const");
    for &(field, binder) in own {
        let is_special = binder.is_rest
            || binder.node.has_decorator()
            || binder.node.kind().as_formal_parameter().is_some_and(|own| own.has_modifier());
        let is_outside = |read: &Node<'p>| {
            function.body.is_none_or(|body| !body.holds(*read))
                && own.iter().all(|(_, other)| other.value.is_none_or(|value| !value.holds(*read)))
        };
        if let Some(tie) = binder
            .variable()
            .and_then(|variable| variable.uses().find(is_outside))
            .or(is_special.then_some(binder.node))
        {
            return Err(refusal(Code::NotApplicable, tie, "has to stay a parameter of its own"));
        } else if let Some(default) =
            binder.value.filter(|&value| !Effects::new(&cx.types).of(value).may_be_skipped())
        {
            refusal(
                Code::EvaluationOrder,
                default,
                "may have an effect, which would come later; pass it at each call first",
            )
            .unless_accepted()?;
        }
        let names =
            || binder.pattern.descendants().filter(|name| name.kind().as_binding_identifier().is_some());
        cx.draft
            .rebindings
            .extend(names().map(|name| Rebinding::Carried { file: module.path().clone(), at: name.start() }));
        if binder.variable().is_some_and(|variable| variable.uses().all(|read| handed_on.contains(&read))) {
            continue;
        } else if names().filter_map(Node::symbol).any(Symbol::is_reassigned) {
            keyword = "let";
        }
        let read = binder
            .value
            .into_iter()
            .chain([binder.pattern])
            .flat_map(Node::descendants)
            .filter_map(Node::symbol);
        read.filter(|symbol| symbol.import().is_some()).for_each(|import| importer.keep(import));
        let pattern = module.text(binder.pattern).trim_end_matches('?');
        let key = if pattern == field { String::new() } else { format!("{field}: ") };
        pieces.extend([
            Piece::Text(format!("{}{key}", if pieces.is_empty() { "" } else { ", " })),
            Piece::Copy(TextRange::at(binder.pattern.start(), pattern.text_len())),
        ]);
        pieces.extend(
            binder
                .value
                .into_iter()
                .flat_map(|value| [Piece::Text(" = ".to_owned()), Piece::Copy(value.range())]),
        );
    }
    let (Some(body), false) = (function.body, pieces.is_empty()) else { return Ok(()) };
    let (habits, source) = (module.habits(), &module.source);
    let statement = |end: String| {
        [
            vec![Piece::Text(format!("{keyword} {{ "))],
            pieces.clone(),
            vec![Piece::Text(format!(" }} = {object}{end}"))],
        ]
        .concat()
    };
    match body.statements().first() {
        Some(&first) if !body.is_expression() => {
            let is_guarded = habits.semicolon.is_empty() && first.text().starts_with(['(', '[', '`']);
            let end = if source.opens_line(first.start()) {
                format!(
                    "{}\n{}",
                    if is_guarded { ";" } else { habits.semicolon },
                    source.indentation(first.start())
                )
            } else {
                "; ".to_owned()
            };
            edits.replace(
                module,
                TextRange::empty(
                    layout::with_comments(module, crate::rewrite::typescript::guarded_extent(first)).start(),
                ),
                statement(end),
            );
        }
        _ if body.is_expression() => {
            let (margin, whole) = (source.indentation(function.node.start()), body.grouped());
            let (inner, arrow) = (
                format!("\n{margin}{}", habits.indent),
                source
                    .trimmed(TextRange::new(
                        function.returns.map_or(function.parameters.end(), Node::end),
                        whole.start(),
                    ))
                    .end(),
            );
            let code = [
                vec![Piece::Text(format!(" {{{inner}"))],
                statement(format!("{}{inner}return ", habits.semicolon)),
                vec![Piece::Copy(whole.range()), Piece::Text(format!("{}\n{margin}}}", habits.semicolon))],
            ];
            edits.replace(module, TextRange::new(arrow, whole.end()), code.concat());
        }
        _ => {}
    }
    Ok(())
}

impl<'p> Supplier<'p> for Bundle<'_, 'p> {
    fn is_alike_everywhere(&self) -> bool {
        false
    }

    fn taken(&self) -> &[usize] {
        &self.positions
    }

    fn value(&self, _: &Context<'p>, _: &mut Importer<'p>, _: Node<'p>) -> Result<String, Refusal> {
        Ok("{}".to_owned())
    }

    fn annotation(
        &self,
        _: &Context<'p>,
        importer: &mut Importer<'p>,
        function: Node<'p>,
    ) -> Result<String, Refusal> {
        self.interface.map_or(Ok(String::new()), |interface| {
            Ok(importer.name_for(interface, Usage::of_type(function.module, function.start()))?
                + self.generics)
        })
    }

    fn argument(
        &self,
        _: &Context<'p>,
        _: &mut Importer<'p>,
        _: Node<'p>,
        arguments: &[Node<'p>],
    ) -> Result<Vec<Piece>, Refusal> {
        let own = self
            .fields
            .iter()
            .zip(&self.positions)
            .filter_map(|(field, &index)| Some((field, *arguments.get(index)?)));
        let own: Vec<_> =
            own.filter(|(field, value)| !field.is_optional() || value.text() != "undefined").collect();
        let owner = |&(field, value): &(&Field<'_, 'p>, Node<'p>)| {
            let binder = value
                .symbol()
                .filter(|symbol| symbol.name() == field.name && !symbol.is_reassigned())?
                .own_binder()?;
            // A default that makes something would make it anew.
            let is_steady = binder.value.is_none_or(Node::is_literal);
            self.functions.iter().position(|function| {
                is_steady && binder.is_parameter() && binder.node.parent().parent() == *function
            })
        };
        if own.is_empty() && self.fields.iter().all(Field::is_optional) {
            return Ok(Vec::new());
        } else if own.len() == self.fields.len()
            && owner(&own[0]).is_some()
            && own.iter().all(|argument| owner(argument) == owner(&own[0]))
        {
            self.handed_on.borrow_mut().extend(own.iter().map(|(_, value)| *value));
            return Ok(vec![Piece::Text(self.step.parameter_name.clone())]);
        }
        let mut pieces = vec![Piece::Text("{".to_owned())];
        for (index, (field, value)) in own.iter().enumerate() {
            let key = if value.is_name() && value.text() == field.name {
                String::new()
            } else {
                format!("{}: ", field.name)
            };
            pieces.extend([
                Piece::Text(format!("{} {key}", if index == 0 { "" } else { "," })),
                Piece::Copy(value.range()),
            ]);
        }
        pieces.push(Piece::Text(if own.is_empty() { "}" } else { " }" }.to_owned()));
        Ok(pieces)
    }
}
