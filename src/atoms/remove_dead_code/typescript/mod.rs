//! Checks that nothing names a definition and that defining it does nothing, then deletes it.

pub(in crate::atoms) mod file;

use oxc_ast::AstKind;

use super::Kind;
use crate::atoms::Offer;
use crate::atoms::typescript::{Context, Cursor, require_intact};
use crate::plan::RemoveDeadCode;
use crate::report::{Code, Grade, Refusal};
use crate::rewrite::typescript::{Mover, Patch, Users, extent, refusal};
use crate::text::TextRange;
use crate::typescript::libraries::{self, Observer};
use crate::typescript::references::{self, Subject};
use crate::typescript::syntax::{Node, Spanned, layout};
use crate::typescript::types::prototypes;
use crate::typescript::{Space, Symbol};

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &RemoveDeadCode) -> Result<(), Refusal> {
    let (kind, name) = super::named(step);
    if step.whole_file {
        return file::remove(cx, cx.module(&step.target_file)?);
    }
    let subject = cx.subject(cx.module(&step.target_file)?, name, step.line, step.column)?;
    let (declarations, module) = (declarations_of(subject), subject.module());
    let Some(&main) =
        declarations.iter().rfind(|it| kind_of(**it).is_some_and(|own| kind == Kind::Any || own == kind))
    else {
        let noun = match kind {
            Kind::Class => "class",
            Kind::Function => "function",
            Kind::Any => "definition",
        };
        return Err(Refusal::new(
            Code::NotApplicable,
            format!("`{name}` is not a {noun} that {} defines", module.path()),
        )
        .at(subject.place()));
    };
    if let Subject::Variable(symbol, _) = subject
        && (cx.program.merged(symbol).len() > 1
            || main.ancestors().any(|outer| {
                matches!(
                    outer.kind(),
                    AstKind::TSGlobalDeclaration(_) | AstKind::TSExternalModuleDeclaration(_)
                )
            })
            || cx.program.is_global(symbol) && cx.program.is_known_global(symbol.name()))
        && kind_of(main) == Some(Kind::Any)
    {
        return Err(refusal(Code::LibrarySymbol, main, "adds to a declaration elsewhere; keep it"));
    }
    let parts = declarations.iter().map(|&it| part_of(it)).collect::<Result<Vec<_>, _>>()?;
    parts.iter().try_for_each(|it| require_intact(module, it.range()))?;
    let users = match subject {
        Subject::Variable(symbol, space) => Users::of(cx, symbol, space)?,
        _ => Users::of_member(cx, main)?,
    };
    let mut uses = users
        .reads
        .iter()
        .filter(|it| !parts.iter().any(|part| part.holds(**it)))
        .chain(users.exports.iter().filter(|it| it.module != module));
    if let Some(first) = uses.next() {
        let refusal = Refusal::new(Code::StillUsed, format!("`{name}` is still used; remove its uses first"))
            .at(first.place());
        return Err(uses.take(9).fold(refusal, |refusal, it| refusal.related(it.place(), "and here")));
    }
    if matches!(subject, Subject::Variable(..)) {
        for mention in references::evaluated_mentions(cx.program, module, subject.name()) {
            let text = Node::around(module, mention);
            let reason = Grade::Uncertain("this text may be run as code".to_owned());
            if !parts.iter().any(|it| it.holds(text)) && cx.decide(module.place(mention), &reason) {
                return Err(refusal(Code::StillUsed, text, "runs it; remove that first"));
            }
        }
    }
    let is_default = parts
        .iter()
        .copied()
        .chain(users.exports.iter().map(|it| it.parent()))
        .find(|it| it.kind().as_export_default_declaration().is_some());
    if let Some(export) = is_default
        && cx.program.requesters(std::slice::from_ref(module.path()))?.is_empty()
    {
        let reason = Grade::Uncertain(
            "no file imports this one, so a tool or a framework may load its default export".to_owned(),
        );
        if cx.decide(module.place(TextRange::at(export.start(), 6.into())), &reason) {
            return Err(refusal(Code::StillUsed, export, "is loaded from outside; keep it"));
        }
    }

    if let Some(observer) = libraries::class_of(main).and_then(|class| Observer::of_class(cx.program, class))
        && !cx.has_undecided_sites()
        && cx.ask(observer.place(), observer.reason("its name or its place"))
    {
        return Err(refusal(Code::StillUsed, main, "is found by a library; keep it"));
    }
    let (mover, mut patch) = (Mover::new(&cx.types), Patch::new(module));
    let has_effect = |it: &&Node<'p>| {
        let code = if it.is_frame() || it.member_name().is_some() {
            it.children().filter(|it| !it.is_function()).collect()
        } else {
            vec![**it]
        };
        let statements = it
            .descendants()
            .filter(|it| matches!(it.kind(), AstKind::TSModuleBlock(_)))
            .flat_map(Node::statements);
        code.into_iter().chain(statements).any(|code| {
            let mut footprint = mover.effects.of(code);
            footprint.retain(|state| !matches!(state, crate::typescript::effects::State::Variable(own) if it.range().contains_range(own.place().range) && own.module == module));
            !footprint.may_be_skipped()
        })
    };
    if let Some(part) = declarations.iter().filter(|it| !it.is_function() && !it.is_target()).find(has_effect)
    {
        let problem = "does something when it is defined, by a decorator, a static member or its base; remove that first";
        refusal(Code::RepeatedEffect, *part, problem).unless_accepted()?;
    }
    let ranges: Vec<_> = parts.iter().map(|it| layout::with_comments(module, extent(*it))).collect();
    mover.remove(&mut patch, &parts.iter().copied().zip(ranges.iter().copied()).collect::<Vec<_>>());
    patch.write(&mut cx.draft.change);
    let mut importer = mover.importer.into_inner();
    importer.drop_unused(module, &ranges);
    users.forget(&mut importer, &mut cx.draft, cx.program);
    importer.finish(&mut cx.draft.change);
    Ok(())
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let name = Node::around(cursor.module, cursor.range);
    let definition = name.parent();
    let is_unused = match name.symbol().filter(|_| !name.is_name()) {
        Some(symbol) => symbol.uses().all(|it| definition.holds(it)),
        None if definition.key().is_some_and(|it| it.range() == name.range())
            && definition.class_and_member().is_some() =>
        {
            !cursor.module.source.text().contains(&format!(".{}", name.text()))
        }
        None => false,
    };
    kind_of(definition)
        .filter(|_| is_unused)
        .map(|kind| super::offer(cursor, kind, name.range()))
        .into_iter()
        .collect()
}

/// With overloads, accessors and what merges with it.
fn declarations_of(subject: Subject<'_>) -> Vec<Node<'_>> {
    match subject {
        Subject::Variable(symbol, space) => own_declarations(symbol, space),
        Subject::Member(module, range) => {
            let member = Node::around(module, range).parent();
            if member.is_target() {
                return prototypes::extended_by(member).map(|_| member).into_iter().collect();
            }
            let is_same = |it: &Node<'_>| {
                it.is_static() == member.is_static()
                    && it.member_name().is_some_and(|it| it.0 == subject.name())
            };
            member.parent().children().filter(is_same).filter(|it| it.class_and_member().is_some()).collect()
        }
        Subject::Export(..) => Vec::new(),
    }
}

fn own_declarations(symbol: Symbol<'_>, space: Space) -> Vec<Node<'_>> {
    symbol.declarations(space).map(|it| Node::new(symbol.module, it.node)).collect()
}

fn kind_of(declaration: Node<'_>) -> Option<Kind> {
    let assignment =
        declaration.parent().kind().as_assignment_expression().filter(|_| declaration.is_target());
    let value = declaration
        .initializer()
        .or(assignment.map(|it| declaration.of(&it.right)))
        .filter(|_| declaration.binder().is_none_or(|it| !it.is_parameter()))
        .map_or(declaration, Node::unwrapped);
    match value.kind() {
        AstKind::Class(_) => Some(Kind::Class),
        _ if value.is_function() => (!value.is_constructor()).then_some(Kind::Function),
        _ => match declaration.kind() {
            AstKind::VariableDeclarator(own) => (own.id.is_binding_identifier()
                && declaration
                    .parent()
                    .kind()
                    .as_variable_declaration()
                    .is_some_and(|it| !it.kind.is_using())
                && declaration.parent().upward().take(2).any(Node::is_listed)
                && !declaration.parent().parent().is_loop())
            .then_some(Kind::Any),
            AstKind::TSTypeAliasDeclaration(_)
            | AstKind::TSInterfaceDeclaration(_)
            | AstKind::TSEnumDeclaration(_)
            | AstKind::PropertyDefinition(_) => (!declaration.is_jsdoc()).then_some(Kind::Any),
            _ => None,
        },
    }
}

/// The statement or the member that holds nothing but the declaration.
fn part_of(declaration: Node<'_>) -> Result<Node<'_>, Refusal> {
    let is_alone = declaration.binder().is_none_or(|it| it.node.parent().children().count() == 1)
        && (!declaration.is_expression() || declaration.is_target());
    let part = declaration
        .upward()
        .take(3)
        .find(|it| it.is_listed() || matches!(it.parent().kind(), AstKind::ClassBody(_)))
        .filter(|it| !declaration.is_target() || it.kind().as_expression_statement().is_some());
    part.filter(|_| is_alone).ok_or_else(|| {
        refusal(
            Code::NotApplicable,
            declaration,
            "shares its statement with other code; give it one of its own first",
        )
    })
}
