//! A component renders later than the code that names it, below its parent's providers, and is all that its parent sees.

use oxc_ast::AstKind;

use crate::analysis::Rebinding;
use crate::atoms::Offer;
use crate::atoms::extract_function::{self, typescript::Purpose};
use crate::atoms::typescript::{Context, Cursor};
use crate::plan::{Action, ExtractComponent};
use crate::report::{Code, Refusal};
use crate::rewrite::Selection;
use crate::rewrite::typescript::{Mover, Patch, definitions, refusal};
use crate::text::{Snippet, TextLen, TextRange, mentions};
use crate::typescript::effects::Effects;
use crate::typescript::scopes::TOP;
use crate::typescript::syntax::{Node, Spanned, names};
use crate::typescript::{Module, Program, Space, Symbol, effects};

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &ExtractComponent) -> Result<(), Refusal> {
    let (module, name) = (cx.module(&step.target_file)?, step.component_name.as_str());
    if let Some(function) = module.scopes.binding(TOP, name).filter(|_| cx.round() > 0) {
        make_component(cx, module.symbol(function))?;
        return cx.send(module, name, step.to_file.as_ref());
    } else if names::is_intrinsic_tag(name) {
        return Err(Refusal::new(
            Code::InvalidName,
            format!("JSX would take `{name}` for a tag of HTML; start it with a capital"),
        ));
    }
    let range = cx.selected(
        module,
        Selection { start: (step.start_line, step.start_column), end: (step.end_line, step.end_column) },
    )?;
    let nodes = selected(module, range).ok_or_else(|| {
        Refusal::new(
            Code::InvalidSelection,
            "the selection is not whole JSX elements; select one, or some siblings",
        )
        .at(module.place(range))
    })?;
    let (first, types) = (nodes[0], cx.types.clone());
    cx.run_again();
    if cx.round() > 0 {
        return extract_function::typescript::extract(
            cx,
            module,
            first.parent().range(),
            name,
            Purpose::Component,
        );
    }
    [name, &format!("{name}Props")].iter().try_for_each(|name| {
        definitions::require_free(&Mover::new(&types), definitions::top_statement(first), name)
    })?;
    require_movable(cx, &nodes)?;
    if let [only] = nodes[..] {
        return extract_function::typescript::extract(cx, module, only.range(), name, Purpose::Component);
    }
    let (range, source) = (source_range(&nodes), &module.source);
    let (margin, inner) = (
        source.indentation(range.start()),
        format!("{}{}", source.indentation(range.start()), module.habits().indent),
    );
    let code = match source.opens_line(range.start()) && source.around(range).1.trim().is_empty() {
        true => Snippet::from(format!("<>\n{inner}"))
            .then(module.copy(range).reindented(margin, &inner))
            .then(format!("\n{margin}</>")),
        false => Snippet::from("<>").then(module.copy(range)).then("</>"),
    };
    cx.draft.change.replace(source, range, code);
    Ok(())
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let (start_line, end_line, start_column, end_column) = cursor.bounds();
    let offer = |_| {
        let component_name = names::unused_name("NewComponent", cursor.module.source.text());
        let step = ExtractComponent {
            target_file: cursor.file(),
            component_name,
            start_line,
            end_line,
            start_column,
            end_column,
            to_file: None,
        };
        Offer { title: "Extract component".to_owned(), action: Action::ExtractComponent(step) }
    };
    Vec::from_iter(selected(cursor.module, cursor.range).map(offer))
}

fn is_jsx(node: Node<'_>) -> bool {
    matches!(node.kind(), AstKind::JSXElement(_) | AstKind::JSXFragment(_))
}

fn source_range(nodes: &[Node<'_>]) -> TextRange {
    nodes.iter().map(|node| node.range()).reduce(TextRange::cover).unwrap_or_default()
}

/// One element, or children of one that start and end with an element or with braces.
fn selected(module: &Module, range: TextRange) -> Option<Vec<Node<'_>>> {
    let (range, around) = (module.source.trimmed(range), Node::around(module, module.source.trimmed(range)));
    if let Some(element) = around
        .upward()
        .take_while(|outer| outer.range() == range)
        .map(Node::bare)
        .find(|outer| is_jsx(*outer))
    {
        return Some(vec![element]);
    }
    let children: Vec<_> =
        around.children().filter(|child| is_jsx(around) && range.contains_range(child.range())).collect();
    let is_whole = |end: Option<&Node<'_>>| {
        end.is_some_and(|end| is_jsx(*end) || end.kind().as_jsx_expression_container().is_some())
    };
    (children.len() > 1
        && source_range(&children) == range
        && is_whole(children.first())
        && is_whole(children.last()))
    .then_some(children)
}

fn require_movable<'p>(cx: &mut Context<'p>, nodes: &[Node<'p>]) -> Result<(), Refusal> {
    let (first, module, range) = (nodes[0], nodes[0].module, source_range(nodes));
    let effects = Effects::new(&cx.types);
    for inner in nodes.iter().flat_map(|node| node.descendants()) {
        let (is_now, outer) = (
            inner.frame() == first.frame(),
            inner.symbol().filter(|symbol| !range.contains_range(symbol.place().range)),
        );
        let changes_variable = || {
            inner.callee().is_some()
                && effects.of(inner).writes().iter().any(|state| matches!(state, effects::State::Variable(_)))
        };
        let problem = if is_now && inner.looks_like_hook_call() {
            "is a hook, which would belong to another component"
        } else if is_now
            && (inner.is_target()
                || matches!(inner.kind(), AstKind::AwaitExpression(_) | AstKind::YieldExpression(_))
                || changes_variable())
        {
            "would happen later, when the component renders"
        } else if outer.is_some_and(|symbol| symbol.is_reassigned() && (symbol.is_top_level() == is_now)) {
            "may change before the component reads it"
        } else {
            continue;
        };
        refusal(Code::EvaluationOrder, inner, format!("{problem}; give its value a constant first"))
            .unless_accepted()?;
    }
    let mut own = effects::Footprint::default();
    nodes.iter().for_each(|node| own.add(&effects.of(*node)));
    // By the rules of React a library changes nothing while it renders, so only the writes that can be seen count.
    let is_seen = |state: &effects::State<'p>| {
        matches!(state, effects::State::Member(..) | effects::State::Contents | effects::State::ContentsOf(_))
    };
    own.retain(is_seen);
    let later = first
        .ancestors()
        .take_while(|outer| outer.parent() != *outer)
        .flat_map(Node::statements)
        .filter(|statement| statement.end() > range.start());
    for statement in later.filter(|statement| !statement.is_function()) {
        let mut theirs = effects.of(statement);
        theirs.retain(is_seen);
        if theirs.changes(&own, &effects).is_some() {
            refusal(
                Code::EvaluationOrder,
                statement,
                "may change what the JSX reads before the component renders; give the value a constant first",
            )
            .unless_accepted()?;
        }
    }
    drop(effects);
    if let Some(request) = module.scopes.links.requests.iter().find(|request| {
        cx.program.package_model(&request.specifier).is_some_and(|package| package.tracks_reads)
    }) {
        cx.ask_unless_it_breaks(
            module.place(request.range),
            "this library tracks what a component reads, and a new one would not be updated",
        )?;
    }
    // Up to the nearest tag, through the braces, conditions and lists that make its children.
    let is_passed_up = |outer: &Node<'p>| {
        !is_jsx(*outer) && outer.kind().as_jsx_attribute().is_none() && !outer.is_listed()
            || outer.kind().as_jsx_fragment().is_some()
            || outer.kind().as_return_statement().is_some() && outer.frame().passed().is_some()
    };
    let holder = first.ancestors().find(|outer| !is_passed_up(outer));
    let tag = holder
        .and_then(|holder| holder.upward().take(3).find(|outer| outer.kind().as_jsx_element().is_some()))
        .and_then(|element| element.children().next()?.invoked());
    if let Some(tag) = tag
        .filter(|tag| !names::is_intrinsic_tag(tag.text()) || tag.text().contains('.'))
        .filter(|&tag| may_inspect_children(cx.program, tag))
    {
        cx.ask_unless_it_breaks(
            tag.place(),
            "this may look at the elements that it is given, and would see only the new component",
        )?;
    }
    Ok(())
}

fn may_inspect_children<'p>(program: &'p Program, tag: Node<'p>) -> bool {
    let is_transparent = matches!(
        tag.text().rsplit('.').next(),
        Some("Fragment" | "Suspense" | "StrictMode" | "Provider" | "Profiler")
    );
    let home = tag
        .symbol()
        .and_then(|symbol| program.meaning(symbol, Space::VALUE).symbol())
        .filter(|own| own.module.path().is_in_project() && own.is_top_level());
    let inspects = |own: Symbol<'p>| {
        let code = own.definition().map_or("", Node::text);
        let hands_on = own.definition().is_none_or(|definition| {
            definition.descendants().any(|inner| {
                inner.kind().as_jsx_opening_element().is_some()
                    && inner.invoked().is_some_and(|inner| {
                        !names::is_intrinsic_tag(inner.text()) || inner.text().contains('.')
                    })
            }) || !definition.descendants().any(Node::is_function)
        });
        hands_on
            || ["Children", "cloneElement", "isValidElement", "asChild"]
                .iter()
                .any(|word| mentions(code, word))
            || code.contains("children.")
            || code.contains("children[")
    };
    !is_transparent && home.is_none_or(inspects)
}

/// Gives the extracted function one object of props, and its call the form of a tag.
fn make_component<'p>(cx: &mut Context<'p>, symbol: Symbol<'p>) -> Result<(), Refusal> {
    let (module, name, lost) =
        (symbol.module, symbol.name(), || Refusal::bug("the extracted function has another form"));
    let (function, call) = symbol
        .definition()
        .and_then(Node::callable)
        .zip(symbol.uses().find_map(Node::called))
        .ok_or_else(lost)?;
    let (root, mut patch, habits) =
        (function.results().first().ok_or_else(lost)?.bare(), Patch::new(module), module.habits());
    let opening = root.children().next().filter(|_| root.kind().as_jsx_element().is_some());
    let key = opening.and_then(|tag| {
        tag.children().find(|attribute| attribute.kind().as_jsx_attribute().is_some_and(|own| own.is_key()))
    });
    let (mut attributes, mut children, mut pattern, mut fields) =
        (Vec::from_iter(key.map(|key| patch.code(key))), None, Vec::new(), Snippet::new());
    for (binder, argument) in function.binders().into_iter().zip(call.arguments()) {
        let variable = binder.variable().ok_or_else(lost)?;
        cx.declare(Rebinding::Carried { file: module.path().clone(), at: binder.pattern.start() });
        if variable.uses().all(|read| key.is_some_and(|key| key.holds(read))) {
            continue;
        }
        // React keeps these two for itself.
        let prop = match variable.name() {
            "key" => names::unused_name("itemKey", function.node.text()),
            "ref" => names::unused_name("innerRef", function.node.text()),
            other => other.to_owned(),
        };
        let value = Snippet::from("{").then(patch.code(argument)).then("}");
        if prop == "children" {
            children = Some(value)
        } else {
            attributes.push(Snippet::from(format!("{prop}=")).then(value))
        }
        pattern.push(
            Snippet::from(if prop == variable.name() { String::new() } else { format!("{prop}: ") })
                .then(module.copy(TextRange::at(binder.pattern.start(), variable.name().text_len()))),
        );
        fields.push(
            binder
                .annotation
                .map(|ty| {
                    Snippet::from(format!("\n{prop}: "))
                        .then(patch.code(ty))
                        .then(habits.semicolon)
                        .reindented("", habits.indent)
                })
                .unwrap_or_default(),
        );
    }
    if let Some(key) = key {
        let before = module.source.text()[..key.start().to_usize()].trim_end().text_len();
        patch.write_text(TextRange::new(before, key.end()), "");
    }
    if root.text().contains('\n') && root.grouped() == root {
        let code = Snippet::from("(\n").then(patch.code(root)).reindented("", habits.indent).then("\n)");
        patch.write_text(root, code);
    }
    let variables = function.type_variables();
    let mut parameter = if pattern.is_empty() {
        Snippet::new()
    } else {
        Snippet::from("{ ").then(Snippet::join(pattern, ", ")).then(" }")
    };
    if !fields.is_empty() {
        let used: Vec<_> = variables
            .iter()
            .filter(|variable| {
                variable
                    .kind()
                    .as_ts_type_parameter()
                    .is_some_and(|own| variables.len() > 1 || mentions(&fields.to_string(), &own.name.name))
            })
            .collect();
        let arguments = used
            .iter()
            .filter_map(|variable| variable.kind().as_ts_type_parameter())
            .map(|own| own.name.name.as_str().into());
        cx.draft.rebindings.extend(
            used.iter()
                .map(|variable| Rebinding::Carried { file: module.path().clone(), at: variable.start() }),
        );
        let declared = definitions::angled(used.iter().map(|variable| module.copy(**variable)).collect());
        definitions::insert_before(
            &mut patch,
            definitions::top_statement(function.node),
            Snippet::from(format!("interface {name}Props"))
                .then(declared)
                .then(" {")
                .then(fields)
                .then("\n}"),
        );
        parameter = parameter.then(format!(": {name}Props")).then(definitions::angled(arguments.collect()));
    }
    patch.write_text(function.parameters.range(), parameter.parenthesized());
    let arguments =
        definitions::angled(call.type_arguments().into_iter().map(|argument| patch.code(argument)).collect());
    let head =
        attributes.into_iter().fold(Snippet::from(format!("<{name}")).then(arguments), |head, attribute| {
            head.then(" ").then(attribute)
        });
    let tag = match children {
        Some(children) => head.then(">").then(children).then(format!("</{name}>")),
        None => head.then(" />"),
    };
    let braces = Some(call.grouped().parent())
        .filter(|braces| braces.kind().as_jsx_expression_container().is_some() && is_jsx(braces.parent()));
    patch.write_text(braces.unwrap_or(call), tag);
    patch.write(&mut cx.draft.change);
    Ok(())
}
