//! Finds a variable's declarator and its reads, and checks that the value may stand at each, with the same type.

mod alias;
mod field;
mod pattern;

use oxc_ast::AstKind;

use crate::atoms::Offer;
use crate::atoms::typescript::{Context, Cursor, require_intact};
use crate::plan::InlineVariable;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{
    Dependence, Mover, Patch, Use, Users, dialect, extent, has_context, refusal, room,
};
use crate::text::{Snippet, TextRange};
use crate::typescript::effects::{Guard, GuardKind, LeadUp, callees, typed};
use crate::typescript::flow::narrowing::{self, Path};
use crate::typescript::references::Subject;
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Binder, Node, Spanned, layout, names};
use crate::typescript::{Space, Symbol};

const ADVICE: &str = "keep the variable";

/// `const name = value`.
struct Definition<'p> {
    variable: Symbol<'p>,
    binder: Binder<'p>,
    value: Node<'p>,
    /// The declaration, with its `export`.
    statement: Node<'p>,
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &InlineVariable) -> Result<(), Refusal> {
    let (module, name) = (cx.module(&step.target_file)?, &step.variable_name);
    let subject = cx.subject(module, name, step.line, step.column)?;
    let at = cx.pointed_at(module, step.line, step.column)?.filter(|_| step.only_this_use);
    let picked = |users: Users<'p>| match at {
        None => Ok(users),
        Some(at) => {
            let read = users
                .reads
                .into_iter()
                .find(|read| read.module == module && read.range().intersect(at).is_some());
            read.map(Users::only).ok_or_else(|| super::no_read(step, module.place(at)))
        }
    };
    let Subject::Variable(symbol, _) = subject else {
        return field::inline(cx, subject, step.only_this_use, picked);
    };
    if let Some(alias) = cx
        .program
        .meaning(symbol, Space::TYPE)
        .symbol()
        .filter(|own| own.flags().is_type_alias() && !own.flags().is_variable())
    {
        return alias::inline(cx, alias, step.only_this_use, picked);
    }
    let variable = cx
        .program
        .meaning(symbol, Space::VALUE)
        .symbol()
        .filter(|it| it.module.path().is_in_project())
        .unwrap_or(symbol);
    if pattern::split(cx, variable)? {
        return Ok(());
    }
    let (definition, home) = (Definition::of(variable)?, variable.module);
    require_intact(
        home,
        if variable.is_top_level() { definition.statement } else { variable.frame() }.range(),
    )?;
    room::require_unsuppressed(definition.value)?;
    let mut users = picked(Users::of(cx, variable, Space::VALUE)?)?;
    users.read_default_export(variable)?;

    let mover = Mover::new(&cx.types);
    let evaluated = users.reads.iter().filter(|it| {
        !it.is_in_type() && !it.ancestors().any(|it| it.kind().as_jsx_closing_element().is_some())
    });
    // Where the variable stays, its value is evaluated twice.
    let uses = evaluated
        .clone()
        .chain(evaluated.filter(|_| step.only_this_use))
        .map(|&it| definition.use_at(&mover, it))
        .collect::<Result<Vec<_>, _>>()?;
    mover.sink(definition.value, &uses)?;
    let mut patches = vec![Patch::new(home)];
    for &read in &users.reads {
        let index = patches.iter().position(|it| it.module == read.module).unwrap_or(patches.len());
        if index == patches.len() {
            patches.push(Patch::new(read.module));
        }
        definition.substitute(&mover, &mut patches[index], read)?;
    }
    if !step.only_this_use {
        definition.remove(&mover, &mut patches[0], uses.is_empty())?;
    }
    patches.iter().for_each(|it| it.write(&mut cx.draft.change));
    let mut importer = mover.importer.into_inner();
    if step.only_this_use {
        importer.drop_unused(module, &[users.reads[0].range()]);
    } else if !uses.is_empty() || mover.effects.of(definition.value).may_be_skipped() {
        importer.drop_unused(home, &[definition.binder.node.range()]);
    }
    users.forget(&mut importer, &mut cx.draft, cx.program);
    importer.finish(&mut cx.draft.change);
    Ok(())
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let occurrence = cursor
        .module
        .scopes
        .occurrence_at(cursor.range.start())
        .filter(|it| it.range.contains_range(cursor.range));
    let is_inlinable = |it: Symbol<'_>| {
        let is_destructured = it.own_binder().is_none()
            && it.binder().is_some_and(|own| own.value.is_some() && !own.is_parameter());
        (is_destructured
            || it.flags().is_type_alias()
            || Definition::of(it).is_ok_and(|it| !it.value.is_function()))
            && (it.is_top_level() || it.uses().next().is_some())
    };
    let name = occurrence.filter(|it| it.symbol.is_some_and(|it| is_inlinable(cursor.module.symbol(it))));
    name.map(|it| super::offer(cursor, it.range)).into_iter().collect()
}

impl<'p> Definition<'p> {
    fn of(variable: Symbol<'p>) -> Result<Self, Refusal> {
        let name = variable.name();
        let refuse = |problem: String| Refusal::new(Code::NotApplicable, problem).at(variable.place());
        if let Some(assignment) = variable.assignments().next().or(variable
            .mentions()
            .filter(|it| it.symbol().is_some() && !it.is_name() && it.parent().binder().is_some())
            .nth(1))
        {
            let message = format!(
                "`{name}` may change after it is declared, so no one value stands for it; give each value its own variable first"
            );
            return Err(refuse(message).related(assignment.place(), "it may change here"));
        }
        let (Some(binder), Some(value)) = (variable.own_binder(), variable.only_value()) else {
            return Err(refuse(format!(
                "`{name}` is not declared by a plain `{name} = value`, so there is no value to put in its place"
            )));
        };
        let declaration = binder.node.parent();
        if declaration.kind().as_variable_declaration().is_some_and(|it| it.kind.is_using() || it.declare) {
            return Err(refuse(format!("the declaration of `{name}` does more than name a value; {ADVICE}")));
        } else if variable.uses().any(|it| binder.node.holds(it)) {
            return Err(refuse(format!("the value of `{name}` mentions `{name}` itself; {ADVICE}")));
        }
        let is_exported = matches!(declaration.parent().kind(), AstKind::ExportDeclaration(_));
        Ok(Self {
            variable,
            binder,
            value: value.bare(),
            statement: if is_exported { declaration.parent() } else { declaration },
        })
    }

    fn use_at(&self, mover: &Mover<'_, 'p>, read: Node<'p>) -> Result<Use<'p>, Refusal> {
        let refuse = |code, problem| {
            refusal(code, self.value, format!("{problem}; {ADVICE}")).related(read.place(), "it is read here")
        };
        let is_bound = |it: &Node<'p>| it.depends_on_call() && !self.value.holds(it.this_frame());
        if self.value.descendants().any(|it| is_bound(&it)) && read.this_frame() != self.value.this_frame() {
            return Err(refuse(
                Code::NameCapture,
                "uses `this` or `arguments`, which mean something else in another function",
            ));
        } else if read.is_target() {
            return Err(refuse(Code::NotApplicable, "is replaced when the program runs"));
        }
        let block = self
            .statement
            .ancestors()
            .find(|it| it.kind().as_switch_case().is_none())
            .unwrap_or(self.statement);
        let is_within = block.holds(read) && !self.statement.is_body();
        let is_elsewhere = read.frame() != self.value.frame();
        let is_hoisted = self.binder.is_var() && read.module == self.value.module;
        let lead = match LeadUp::after(mover.types, self.binder.node, read).filter(|_| is_within) {
            Some(lead) => lead,
            None if is_elsewhere && !is_hoisted => LeadUp {
                earlier: Vec::new(),
                guards: vec![Guard { kind: GuardKind::Deferred, node: read.frame() }],
            },
            None => {
                return Err(refuse(
                    Code::UnboundName,
                    "may not have been assigned when the variable is read",
                ));
            }
        };
        Ok(Use { node: read, lead })
    }

    fn substitute(
        &self,
        mover: &Mover<'_, 'p>,
        patch: &mut Patch<'p>,
        read: Node<'p>,
    ) -> Result<(), Refusal> {
        let (value, mut copy) = (self.value, Patch::bound_for(self.value.module, read.module));
        mover.transplant(&mut copy, value, value, read)?;
        let is_tag = matches!(
            read.parent().kind(),
            AstKind::JSXOpeningElement(_) | AstKind::JSXClosingElement(_) | AstKind::JSXMemberExpression(_)
        );
        if read.is_in_type() || is_tag {
            let is_dotted = value.dotted_path().is_some()
                && !value.is_literal()
                && value.descendants().all(|it| it.bare() == it);
            if !is_dotted || is_tag && value.is_name() && names::is_intrinsic_tag(value.text()) {
                return Err(refusal(
                    Code::NotApplicable,
                    value,
                    format!("cannot stand in a type or a tag; {ADVICE}"),
                )
                .related(read.place(), "it would here"));
            }
            patch.write_text(read, copy.code(value));
            return Ok(());
        }
        for reference in narrowing::references(value).filter(|it| *it != value || !mover.is_indifferent(read))
        {
            let still = if read.module == value.module {
                narrowing::facts_at(mover.types, reference, read)
            } else {
                Vec::new()
            };
            let mut lost = mover.facts(reference);
            lost.retain(|it| !still.contains(it) && !value.holds(it.alias.unwrap_or(it.test)));
            mover.restore(&mut copy, reference, lost, read)?;
            if reference != value && reference.frame() == value.frame() {
                mover.require_testable_at(reference, read)?;
            }
        }
        let cast = self.cast_at(mover, read)?;
        self.keep_narrowing(mover, patch, read, cast.is_some())?;
        if self.binder.written_type().is_none() {
            mover.annotate_parameters(&mut copy, value, read)?;
        }
        let mut phrase = copy.phrase(self.binder.value.unwrap_or(value));
        phrase = cast.into_iter().fold(phrase, |phrase, it| dialect::cast(phrase, it, read.module));
        let is_method = value.unwrapped().access().is_some()
            && typed::qualified(mover.program, value.unwrapped()).is_none();
        if is_method
            && read.called().is_some_and(|it| !matches!(it.kind(), AstKind::NewExpression(_)))
            && !callees::global_path(value).is_some_and(|it| it.starts_with("Math."))
        {
            // It was called without a `this`.
            phrase = Phrase::new(Snippet::from("0, ").then(phrase.item()), Level::Sequence);
        }
        patch.replace(read, phrase);
        Ok(())
    }

    /// The variable's annotation, if the value would have another type without it.
    fn cast_at(&self, mover: &Mover<'_, 'p>, read: Node<'p>) -> Result<Option<Snippet>, Refusal> {
        let value = self.value;
        let refuse = |problem| {
            Err(refusal(Code::NotApplicable, value, format!("{problem}; {ADVICE}"))
                .related(read.place(), "it would stand here"))
        };
        let is_compared = matches!(
            read.grouped().parent().kind(),
            AstKind::BinaryExpression(_) | AstKind::SwitchStatement(_)
        ) && value.is_literal();
        let trips = mover.trips_the_compiler(value, read);
        if trips && !is_compared {
            return refuse("is a condition that cannot vary, which the compiler rejects");
        }
        let Some(annotation) = self.binder.written_type().filter(|_| mover.is_checked(read.module)) else {
            if is_compared && !self.variable.flags().is_const_variable() && mover.is_checked(read.module) {
                return mover
                    .spell_type_of(read, read)
                    .map_or_else(|| refuse("would have a narrower type"), |it| Ok(Some(it)));
            } else if has_context(read) && mover.may_have_excess_members(value, read) {
                return refuse(
                    "may have members that its place does not ask for, which the compiler rejects in a literal",
                );
            }
            return Ok(None);
        };
        let is_certain = mover.dependence(value, false) == Dependence::Certain;
        let is_idle = mover.expects(read, mover.types.written(annotation))
            || !is_certain && mover.is_indifferent(read)
            || mover.loss(value, false) == Dependence::None
                && mover.has_type(value, mover.types.written(annotation));
        if is_idle && !(is_compared && value.is_literal()) {
            Ok(None)
        } else {
            mover.copy_type(annotation, read).map(Some)
        }
    }

    /// A test of the variable narrows its value too only if that is a reference, and no closure comes between.
    fn keep_narrowing(
        &self,
        mover: &Mover<'_, 'p>,
        patch: &mut Patch<'p>,
        read: Node<'p>,
        is_cast: bool,
    ) -> Result<(), Refusal> {
        let is_reference = Path::of(self.value).is_some() && !is_cast;
        let longer = narrowing::longer_paths(read);
        for reference in
            std::iter::once(read).chain(longer.filter(|it| it.access().is_some() && !it.is_target()))
        {
            let mut lost = mover.facts(reference);
            let crosses = |test: Node<'p>| {
                test.frame() != read.frame() && !narrowing::survives_closure(self.value, read.frame())
            };
            let is_from_alias =
                |it: &narrowing::Fact<'p>| it.alias.is_some() && !narrowing::is_constant(self.value);
            lost.retain(|it| {
                if it.test == self.binder.node {
                    is_cast
                } else {
                    !is_reference || crosses(it.test) || is_from_alias(it)
                }
            });
            mover.restore(patch, reference, lost, read)?;
        }
        Ok(())
    }

    fn remove(&self, mover: &Mover<'_, 'p>, patch: &mut Patch<'p>, is_unread: bool) -> Result<(), Refusal> {
        let (declarator, module) = (self.binder.node, self.value.module);
        let must_run = is_unread && !mover.effects.of(self.value).may_be_skipped();
        let all: Vec<_> = declarator.parent().children().collect();
        let index = all.iter().position(|it| *it == declarator).unwrap_or_default();
        let mut lines = mover.lines(module);
        if must_run && (all.len() > 1 || !self.statement.is_listed()) {
            return Err(refusal(
                Code::RepeatedEffect,
                self.value,
                "has an effect, which would be lost; give it a statement of its own first",
            ));
        } else if must_run {
            lines.statement(patch.phrase(self.value).statement());
        }
        match (index.checked_sub(1).map(|it| all[it]), all.get(index + 1)) {
            (_, Some(next)) => patch.write_text(TextRange::new(declarator.start(), next.start()), ""),
            (Some(previous), None) => patch.write_text(TextRange::new(previous.end(), declarator.end()), ""),
            (None, None) if !self.statement.is_listed() => {
                patch.write_text(self.statement, if self.statement.is_body() { ";" } else { "" })
            }
            (None, None) => {
                let (own, commented) =
                    (extent(self.statement), layout::with_comments(module, extent(self.statement)));
                let is_documented = module.text(commented).starts_with("/**")
                    || self.binder.written_type().is_some_and(Node::is_jsdoc)
                    || self.variable.is_top_level();
                if must_run {
                    room::replace_range(patch, self.statement, own, lines);
                } else {
                    mover.remove(patch, &[(self.statement, if is_documented { commented } else { own })]);
                }
            }
        }
        Ok(())
    }
}
