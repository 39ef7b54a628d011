//! Writes definitions in a new place or a new form: at the top of a file, or among the members of a class.

use oxc_ast::AstKind;
use oxc_ast::ast::TSTypeParameter;

use super::{Mover, Patch, extent, guarded_extent, refusal};
use crate::analysis::language::Language;
use crate::analysis::language::require_intact;
use crate::report::{Code, Refusal};
use crate::text::{Snippet, TextLen, TextRange, TextSize};
use crate::typescript::scopes::{Occurrence, TOP};
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Callable, Node, Spanned, layout, names};
use crate::typescript::types::{Shape, Type, Types};
use crate::typescript::{Module, Program, Space, Symbol};

/// The statement of the file that holds `node`.
pub(crate) fn top_statement(node: Node<'_>) -> Node<'_> {
    node.upward().find(|outer| outer.parent().parent() == outer.parent()).unwrap_or(node)
}

/// The first statement above the top-level `statement` that may run a function of the file as that loads. A `function`
/// is there for it already, where a class or a constant would not be.
pub(crate) fn earlier_caller<'p>(mover: &Mover<'_, 'p>, statement: Node<'p>) -> Option<Node<'p>> {
    let is_own = |inner: Node<'p>| {
        inner.is_name()
            && !inner.is_in_type()
            && inner.symbol().is_some_and(|symbol| symbol.is_top_level() && symbol.import().is_none())
    };
    let may_call = |other: &Node<'p>| other.descendants().any(is_own) && mover.effects.runs_functions(*other);
    statement.parent().statements().into_iter().take_while(|other| *other != statement).find(may_call)
}

/// `export `, if the statement has that.
pub(crate) fn export_like(statement: Node<'_>) -> &'static str {
    if statement.kind().is_module_declaration() { "export " } else { "" }
}

/// Refuses a name that a new definition beside the top-level `statement` cannot have.
pub(crate) fn require_free<'p>(
    mover: &Mover<'_, 'p>,
    statement: Node<'p>,
    name: &str,
) -> Result<(), Refusal> {
    Program::require_usable_name(name)?;
    let module = statement.module;
    let is_outer = |other: &&Occurrence| {
        module.text(other.range) == name && other.symbol.is_none_or(|id| module.symbol(id).is_top_level())
    };
    match module.scopes.occurrences.iter().find(is_outer) {
        Some(other) => Err(refusal(
            Code::NameCollision,
            statement.to(other.node),
            "is already in use here; choose another name",
        )
        .at(module.place(other.range))),
        None => mover.require_no_global(statement, name),
    }
}

pub(crate) fn insert_before<'p>(patch: &mut Patch<'p>, statement: Node<'p>, definition: Snippet) {
    insert_above(patch, statement, statement.start(), definition);
}

/// Puts `definition` above `statement`, its overloads and its comments, and no later than `limit`.
pub(crate) fn insert_above<'p>(
    patch: &mut Patch<'p>,
    statement: Node<'p>,
    limit: TextSize,
    definition: Snippet,
) {
    let (module, source) = (statement.module, &statement.module.source);
    let name = |own: Node<'p>| {
        own.descendants()
            .take(2)
            .find_map(|inner| inner.kind().as_function())
            .and_then(|function| function.name())
    };
    let earlier = statement.parent().statements().into_iter().rev().skip_while(|other| *other != statement);
    let first = earlier
        .take_while(|&other| other == statement || name(other).is_some() && name(other) == name(statement))
        .last()
        .unwrap_or(statement);
    let start = layout::with_comments(module, guarded_extent(first).cover(extent(first))).start().min(limit);
    let (margin, before) =
        (source.indentation(start), source.text()[..start.to_usize()].trim_end_matches([' ', '\t']));
    let follows_code = before.trim_end().len() + source.newline().len() >= before.len()
        && !before.trim_end().ends_with('{')
        && !before.is_empty();
    if follows_code {
        patch.write_indented(
            TextRange::empty(source.line_start(start).max(crate::text::offset(before.len()))),
            "\n".into(),
        );
    }
    patch
        .write_indented(TextRange::empty(start), definition.reindented("", margin).then("\n\n").then(margin));
}

pub(crate) fn insert_after<'p>(patch: &mut Patch<'p>, statement: Node<'p>, definition: Snippet) {
    let end = layout::with_comments(statement.module, extent(statement)).end();
    patch.write_indented(TextRange::empty(end), Snippet::from("\n\n").then(definition));
}

/// The comments above a statement or a member, with their line ends, at the left margin.
pub(crate) fn leading_comments(definition: Node<'_>) -> Snippet {
    let (module, start) = (definition.module, extent(definition).start());
    let range = TextRange::new(layout::with_comments(module, extent(definition)).start(), start);
    let code = module.copy(module.source.trimmed(range)).reindented(module.source.indentation(start), "");
    if code.is_empty() { code } else { code.then("\n") }
}

/// `(parameters): result { body }` of a function of any form, with `first` in front and without the parameter `gone`.
pub(crate) fn parameters_and_body<'p>(
    patch: &mut Patch<'p>,
    function: Callable<'p>,
    first: &[String],
    gone: Option<usize>,
) -> Snippet {
    let (module, source, list) =
        (function.node.module, &function.node.module.source, function.parameters.range());
    let own: Vec<_> = function.binders().iter().map(|binder| binder.node.range()).collect();
    let kept = own.iter().enumerate().find(|(index, _)| Some(*index) != gone).map(|(_, range)| range.start());
    match gone.map(|index| (index.checked_sub(1).map(|before| own[before]), own[index], own.get(index + 1))) {
        Some((_, range, Some(next))) => patch.write_text(TextRange::new(range.start(), next.start()), ""),
        Some((Some(before), range, None)) => patch.write_text(TextRange::new(before.end(), range.end()), ""),
        _ => {}
    }
    let parameters = match kept {
        None => Snippet::from(first.join(", ")).parenthesized(),
        Some(at) => {
            let gap = if source.opens_line(at) { ",\n" } else { ", " };
            let lead: String = first.iter().flat_map(|text| [text, gap]).collect();
            match module.text(list).starts_with('(') {
                true => {
                    patch.write_indented(
                        TextRange::empty(at),
                        lead.replace('\n', &format!("\n{}", source.indentation(at))).into(),
                    );
                    patch.code(list)
                }
                false => Snippet::from(lead).then(patch.code(list)).parenthesized(),
            }
        }
    };
    let result =
        function.returns.map(|written| Snippet::from(": ").then(patch.code(written))).unwrap_or_default();
    let habits = module.habits();
    let body = match function.body {
        Some(value) if value.is_expression() => {
            let statement =
                Snippet::from("\nreturn ").then(patch.phrase(value).returned()).then(habits.semicolon);
            Snippet::from("{").then(statement.reindented("", habits.indent)).then("\n}")
        }
        Some(block) => patch
            .code(block)
            .reindented("", source.indentation(block.start()))
            .reindented(source.indentation(function.node.start()), ""),
        None => return parameters.then(result).then(habits.semicolon),
    };
    parameters.then(result).then(" ").then(body)
}

/// Makes `call` one of `callee`, with `first` before its arguments and without the argument `gone`.
pub(crate) fn recall<'p>(
    patch: &mut Patch<'p>,
    call: Node<'p>,
    callee: Snippet,
    first: Vec<Snippet>,
    gone: Option<usize>,
) {
    let (source, arguments) = (&call.module.source, call.arguments());
    let head = call.callee().map_or(call.start(), |own| own.grouped().end());
    let kept: Vec<_> = arguments
        .iter()
        .enumerate()
        .filter(|(index, _)| Some(*index) != gone)
        .map(|(_, argument)| *argument)
        .collect();
    let rest = match (kept.first(), gone) {
        (None, _) => angled(call.type_arguments().into_iter().map(|argument| patch.code(argument)).collect())
            .then(Snippet::join(first, ", ").parenthesized()),
        (Some(&next), _) => {
            let margin = source.indentation(call.start());
            let part = |patch: &Patch<'p>, from, to| {
                patch
                    .code(TextRange::new(from, to))
                    .reindented("", source.indentation(from))
                    .reindented(margin, "")
            };
            let inner = source.indentation(next.start()).strip_prefix(margin).unwrap_or_default();
            let gap = if source.opens_line(next.start()) { format!(",\n{inner}") } else { ", ".to_owned() };
            let lead = first.into_iter().fold(part(patch, head, arguments[0].start()), |code, value| {
                code.then(value).then(gap.as_str())
            });
            match gone {
                Some(index) if index > 0 => lead
                    .then(part(patch, next.start(), arguments[index - 1].end()))
                    .then(part(patch, arguments[index].end(), call.end())),
                _ => lead.then(part(patch, next.start(), call.end())),
            }
        }
    };
    patch.replace(call, Phrase::new(callee.then(rest), Level::Call));
}

/// An arrow that takes the first `count` parameters of `function`, and whose body `call` makes of their names.
pub(crate) fn forwarding(
    function: Callable<'_>,
    count: usize,
    call: impl Fn(&[String]) -> String,
) -> Option<Phrase> {
    let binders = function.binders();
    let (taken, mut names) = (call(&vec![String::new(); count.min(binders.len())]), Vec::new());
    for binder in binders.iter().take(count) {
        (!binder.is_rest).then_some(())?;
        names.push(names::unused_name(
            binder.variable().map_or("value", Symbol::name),
            &format!("{taken} {}", names.join(" ")),
        ));
    }
    Some(Phrase::new(format!("({}) => {}", names.join(", "), call(&names)), Level::Assignment))
}

/// The type parameters from around them that some types need, also for their bounds, in the order of their declarations.
pub(crate) fn free_type_parameters<'p>(types: &[Node<'p>]) -> Result<Vec<&'p TSTypeParameter<'p>>, Refusal> {
    let (mut parts, mut variables) = (types.to_vec(), Vec::new());
    while let Some(part) = parts.pop() {
        for inner in part.descendants() {
            let is_inferred = inner.kind().as_ts_infer_type().is_some()
                && !inner.ancestors().take_while(|outer| part.holds(*outer)).any(|outer| {
                    outer
                        .kind()
                        .as_ts_conditional_type()
                        .is_some_and(|test| test.extends_type.range().contains_range(inner.range()))
                });
            let symbol = inner.symbol().filter(|symbol| {
                !symbol.is_top_level() && !part.range().contains_range(symbol.place().range)
            });
            let declaration = symbol
                .and_then(|symbol| symbol.nodes(Space::TYPE).find_map(AstKind::as_ts_type_parameter))
                .filter(|own| {
                    part.to(own.node_id()).parent().kind().as_ts_type_parameter_declaration().is_some()
                });
            if is_inferred
                || inner.kind().as_ts_this_type().is_some()
                || inner.is_this()
                || symbol.is_some() && declaration.is_none()
            {
                return Err(refusal(
                    Code::NameCapture,
                    inner,
                    "has its meaning only where it stands; select a type without it",
                ));
            } else if let Some(own) = declaration.filter(|own| {
                variables.iter().all(|known: &&TSTypeParameter<'_>| known.range() != own.range())
            }) {
                parts.extend(own.constraint.as_ref().map(|bound| part.to(bound.node_id())));
                variables.push(own);
            }
        }
    }
    variables.sort_by_key(|own| own.start());
    Ok(variables)
}

/// `<T extends U>` for a new declaration that takes these over, and `<T>` for its use. A default or a variance stays behind.
pub(crate) fn generics(module: &Module, variables: &[&TSTypeParameter<'_>]) -> (Snippet, Snippet) {
    let declared = variables.iter().map(|own| {
        module.copy(TextRange::new(
            own.name.start(),
            own.constraint.as_ref().map_or(own.name.end(), Spanned::end),
        ))
    });
    (angled(declared.collect()), angled(variables.iter().map(|own| own.name.name.as_str().into()).collect()))
}

/// `<A, B>`, or nothing.
pub(crate) fn angled(items: Vec<Snippet>) -> Snippet {
    if items.is_empty() {
        Snippet::new()
    } else {
        Snippet::from("<").then(Snippet::join(items, ", ")).then(">")
    }
}

pub(crate) fn members(class: Node<'_>) -> Vec<Node<'_>> {
    class
        .kind()
        .as_class()
        .into_iter()
        .flat_map(|own| &own.body.body)
        .map(|member| class.to(member.node_id()))
        .collect()
}

/// Adds members, which are at the left margin: `fields` after the leading fields, and `methods` at the end.
pub(crate) fn add_members<'p>(
    patch: &mut Patch<'p>,
    class: Node<'p>,
    fields: Vec<Snippet>,
    methods: Vec<Snippet>,
) {
    let (module, source, own) = (class.module, &class.module.source, members(class));
    let Some(body) = class.kind().as_class().map(|own| own.body.range()) else { return };
    let outer = source.indentation(class.start());
    let margin = own.first().filter(|first| source.opens_line(first.start())).map_or_else(
        || format!("{outer}{}", module.habits().indent),
        |first| source.indentation(first.start()).to_owned(),
    );
    let after = |member: Option<&Node<'p>>| {
        member.map_or(body.start() + TextSize::new(1), |member| {
            layout::with_comments(module, member.range()).end()
        })
    };
    let last_field = own.iter().take_while(|member| member.kind().as_method_definition().is_none()).last();
    let mut write =
        |at, code: Snippet| patch.write_indented(TextRange::empty(at), code.reindented("", &margin));
    let (has_fields, closing) = (!fields.is_empty(), body.end() - TextSize::new(1));
    fields.into_iter().for_each(|field| write(after(last_field), Snippet::from("\n").then(field)));
    if has_fields && last_field.is_none() && !own.is_empty() {
        write(after(None), "\n".into());
    }
    let end = body.start() + module.text(TextRange::new(body.start(), closing)).trim_end().text_len();
    for (index, method) in methods.into_iter().enumerate() {
        let is_open = index == 0
            && method.to_string().starts_with(['*', '['])
            && own.last().is_some_and(|last| {
                last.kind().as_method_definition().is_none() && !last.text().ends_with(';')
            });
        write(
            end,
            Snippet::from(if is_open {
                ";\n\n"
            } else if index == 0 && own.is_empty() && !has_fields {
                "\n"
            } else {
                "\n\n"
            })
            .then(method),
        );
    }
    if !source.opens_line(closing) {
        patch.write_indented(TextRange::new(end, closing), format!("\n{outer}").into());
    }
}

/// The class that `name` means in `module`, or else the only one of that name in the project.
pub(crate) fn class_named<'p>(
    program: &'p Program,
    module: &'p Module,
    name: &str,
    searches: bool,
) -> Result<Option<Node<'p>>, Refusal> {
    let in_module = |module: &'p Module| {
        let symbol =
            program.meaning(module.symbol(module.scopes.binding(TOP, name)?), Space::VALUE).symbol()?;
        symbol
            .definition()
            .filter(|class| class.kind().as_class().is_some_and(|own| !own.declare) && symbol.is_top_level())
    };
    let mut found: Vec<_> = in_module(module).into_iter().collect();
    if found.is_empty() && searches {
        found.extend(
            program
                .modules_mentioning(&[name])?
                .into_iter()
                .filter_map(|module| in_module(module).filter(|class| class.module == module)),
        );
    }
    match found[..] {
        [] => Ok(None),
        [class] if class.is_in_project() && !class.module.is_declaration_file() => {
            require_intact(class.module, class.range()).map(|()| Some(class))
        }
        [_] => Err(Refusal::new(Code::LibrarySymbol, format!("`{name}` belongs to a library"))),
        _ => {
            let refusal = Refusal::new(
                Code::AmbiguousSymbol,
                format!("several classes are called `{name}`; name the file of one"),
            );
            Err(found.iter().fold(refusal, |refusal, class| refusal.at(class.place())))
        }
    }
}

/// Whether by its declared type the value is an instance of `class`.
pub(crate) fn is_instance<'p>(types: &Types<'p>, ty: Type, class: Node<'p>) -> bool {
    types.alternatives(ty).into_iter().all(|option| types.as_base(option, class).is_some())
}

/// Whether other objects pass for instances of the class, and would lack a new method.
pub(crate) fn is_used_as_a_shape<'p>(mover: &Mover<'_, 'p>, class: Node<'p>) -> bool {
    let Some(definition) = class.kind().as_class().filter(|_| mover.is_checked(class.module)) else {
        return false;
    };

    let members = class.to(definition.body.node_id()).children();
    let mut parts = members.flat_map(|it| {
        std::iter::once(it)
            .chain(it.children().filter_map(Node::callable).flat_map(|it| it.binders()).map(|it| it.node))
    });
    let Some(name) = definition.name().filter(|_| !parts.any(Node::is_hidden)) else { return false };
    let Ok(modules) = mover.program.modules_mentioning(&[name.as_str()]) else { return true };
    modules.into_iter().any(|module| {
        let mentions = module.scopes.occurrences.iter().filter(|it| module.text(it.range) == name.as_str());
        let mut types =
            mentions.map(|it| Node { module, id: it.node }).filter(|it| it.is_in_type()).peekable();
        let is_taken_apart = |it: Node<'p>| match it.parent().parent().kind() {
            AstKind::TSTypeParameterInstantiation(_) => {
                let generic = it.parent().parent().parent();
                let written = generic.kind().as_ts_type_reference().map(|_| mover.types.written(generic));
                written
                    .is_some_and(|it| matches!(mover.types.shape(mover.types.resolve(it)), Shape::Mapped(..)))
                    && generic.operand().is_none_or(|it| it.text() != "Record")
            }
            _ => {
                matches!(it.parent().kind(), AstKind::TSClassImplements(_) | AstKind::TSInterfaceHeritage(_))
            }
        };
        let mut literals = module
            .nodes()
            .iter()
            .map(|it| Node { module, id: it.id() })
            .filter(|it| matches!(it.kind(), AstKind::ObjectExpression(_)));
        types.peek().is_some()
            && (types.any(is_taken_apart) || literals.any(|it| mover.expects_instance_of(it, class)))
    })
}
