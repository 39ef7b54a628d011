//! The code that moves, and whether it can.

use oxc_ast::AstKind;
use oxc_ast::ast::{Statement, TSTypeParameterDeclaration, VariableDeclaration};

use crate::atoms::typescript::Context;
use crate::report::{Code, Refusal};
use crate::text::{Change, TextRange};
use crate::typescript::imports::load_reads::LoadRead;
use crate::typescript::scopes::{Imported, Occurrence, Role};
use crate::typescript::syntax::{Node, Spanned, layout};
use crate::typescript::{Module, Program, Space, Symbol};

#[derive(Clone)]
pub(super) struct MovedCode<'p> {
    /// Those that were asked for, then those that go along.
    pub(super) symbols: Vec<Symbol<'p>>,
    /// In the order of the file.
    pub(super) pieces: Vec<Piece<'p>>,
}

/// A statement that moves, or one of its declarators.
#[derive(Clone)]
pub(super) struct Piece<'p> {
    pub(super) owner: Symbol<'p>,
    /// With its comments.
    pub(super) range: TextRange,
    /// Where `export` and `default` stand, or would. `None` if it declares nothing.
    pub(super) modifiers: Option<TextRange>,
    /// The declaration that keeps its other declarators.
    pub(super) shared: Option<&'p VariableDeclaration<'p>>,
}

impl<'p> MovedCode<'p> {
    pub(super) fn of(program: &'p Program, symbol: Symbol<'p>) -> Result<Self, Refusal> {
        if let Some(other) = program.merged(symbol).into_iter().find(|it| it.module != symbol.module) {
            let message = format!(
                "`{}` is also declared in {}, and the declarations would no longer merge",
                symbol.name(),
                other.module.path()
            );
            return Err(Refusal::new(Code::NotApplicable, message).at(other.place()));
        }
        let is_declared = symbol.declarations(Space::VALUE).next().is_some()
            && symbol.declarations(Space::VALUE).all(|declaration| declaration.flags.is_ambient());
        let is_open_list = symbol.own_binder().is_some_and(|it| {
            it.annotation.is_none()
                && it
                    .value
                    .and_then(|it| it.kind().as_array_expression())
                    .is_some_and(|it| it.elements.is_empty())
        });
        let problem = match () {
            () if is_declared && !symbol.module.is_declaration_file() => {
                "only describes a value that is defined elsewhere, so it cannot be imported"
            }
            () if is_open_list && !symbol.module.is_javascript() => {
                "gets its type from what this file puts into it; give it an annotation first"
            }
            () => return Ok(Self { symbols: vec![symbol], pieces: pieces(symbol)? }),
        };
        Err(Refusal::new(Code::NotApplicable, format!("`{}` {problem}", symbol.name())).at(symbol.place()))
    }

    /// For at least one. With `is_whole`, also the statements of their file that declare nothing.
    pub(super) fn of_all(
        program: &'p Program,
        symbols: &[Symbol<'p>],
        is_whole: bool,
    ) -> Result<Self, Refusal> {
        let (mut moved, module) = (Self::of(program, symbols[0])?, symbols[0].module);
        for &symbol in &symbols[1..] {
            let more = Self::of(program, symbol)?;
            let shares = |own: &Piece<'p>| {
                moved.pieces.iter().any(|other| {
                    own.shared.zip(other.shared).is_some_and(|(one, other)| std::ptr::eq(one, other))
                })
            };
            if more.pieces.iter().any(shares) {
                let message = format!(
                    "`{}` is declared together with another that moves; give it a statement of its own first",
                    symbol.name()
                );
                return Err(Refusal::new(Code::NotApplicable, message).at(symbol.place()));
            }
            moved.add(more);
        }
        for statement in
            module.ast().body.iter().filter(|statement| {
                is_whole && !crate::atoms::merge_modules::typescript::is_linkage(statement)
            })
        {
            let range = layout::with_comments(module, layout::statement_range(module, statement));
            if moved.pieces.iter().all(|piece| !piece.range.contains(statement.start())) {
                moved.add(Self {
                    symbols: Vec::new(),
                    pieces: vec![Piece { owner: symbols[0], range, modifiers: None, shared: None }],
                });
            }
        }
        Ok(moved)
    }

    pub(super) fn add(&mut self, more: Self) {
        self.symbols.extend(more.symbols);
        self.pieces.extend(more.pieces);
        self.pieces.sort_by_key(|piece| piece.range.start());
    }

    /// What the source itself defines, and the code needs.
    pub(super) fn own_needs(&self) -> impl Iterator<Item = Symbol<'p>> {
        self.names().filter_map(|name| self.need(name)).filter(|need| need.import().is_none())
    }

    /// Whether it has statements of its own, and they do the same in any file and at any time.
    pub(super) fn is_inert(&self, program: &'p Program) -> bool {
        let source = self.symbols[0].module;
        self.pieces.iter().all(|piece| piece.shared.is_none() && piece.modifiers.is_some())
            && source.ast().body.iter().all(|statement| {
                !self.pieces.iter().any(|piece| piece.range.contains(statement.start()))
                    || !source.has_effect(statement)
            })
            && !source.own_location_reads().into_iter().any(|read| self.holds(read))
            && !self.names().any(|name| name.role == Role::Write && self.need(name).is_some())
            && !self
                .pieces
                .iter()
                .flat_map(|piece| program.load_reads(source, piece.range))
                .any(|read| self.touches_state(program, &read))
    }

    pub(super) fn ranges(&self) -> Vec<TextRange> {
        self.pieces.iter().map(|it| it.range).collect()
    }

    pub(super) fn holds(&self, range: TextRange) -> bool {
        self.pieces.iter().any(|it| it.range.contains_range(range))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'p Occurrence> {
        self.pieces.iter().flat_map(|it| it.owner.module.scopes.occurrences_in(it.range))
    }

    /// The definition or import that stays behind and that a name in the moved code means.
    pub(super) fn need(&self, name: &Occurrence) -> Option<Symbol<'p>> {
        let symbol = self.symbols[0].module.symbol(name.symbol?);
        (symbol.is_top_level() && !self.symbols.contains(&symbol)).then_some(symbol)
    }

    /// Adds the definitions that nothing else uses. Answers whether there were any.
    pub(super) fn take_private_needs(&mut self, program: &'p Program) -> bool {
        let is_private = |moved: &Self, it: Symbol<'p>| {
            let is_own = |range| it.declarations(Space::ALL).any(|it| it.range.contains_range(range));
            it.import().is_none()
                && it.module.scopes.links.exports_of(it.id).next().is_none()
                && it.occurrences().all(|it| moved.holds(it.range) || is_own(it.range))
        };
        let count = self.symbols.len();
        loop {
            let mut needs = self.names().filter_map(|it| self.need(it)).filter(|&it| is_private(self, it));
            let Some(more) = needs.find_map(|it| {
                Self::of(program, it).ok().filter(|it| it.pieces.iter().all(|it| it.shared.is_none()))
            }) else {
                break;
            };
            drop(needs);
            self.add(more);
        }
        self.symbols.len() > count
    }

    /// The whole statements that go.
    pub(super) fn removals(&self) -> impl Iterator<Item = TextRange> {
        self.pieces.iter().filter(|it| it.shared.is_none()).map(|it| it.range)
    }

    pub(super) fn cut_declarators(&self, change: &mut Change) {
        for (piece, shared) in self.pieces.iter().filter_map(|it| Some((it, it.shared?))) {
            let all = &shared.declarations;
            let gap = match all.iter().find(|it| it.start() > piece.range.start()) {
                Some(next) => TextRange::new(piece.range.start(), next.start()),
                None => TextRange::new(all[all.len() - 2].end(), piece.range.end()),
            };
            change.delete(&piece.owner.module.source, gap);
        }
    }

    pub(super) fn check(&self, cx: &mut Context<'p>, target: &Module) -> Result<(), Refusal> {
        let source = self.symbols[0].module;
        let left_behind =
            self.symbols.iter().flat_map(|symbol| symbol.occurrences()).filter(|it| !self.holds(it.range));
        if let Some(write) = left_behind
            .chain(self.names().filter(|name| self.need(name).is_some()))
            .find(|it| it.role == Role::Write)
        {
            let message = format!(
                "`{}` would be an import here, which cannot be assigned; keep it with the code that assigns it",
                source.text(write.range)
            );
            return Err(Refusal::new(Code::NotApplicable, message).at(source.place(write.range)));
        }
        self.require_same_language(cx.program, target)?;
        self.require_unseen_until_complete(cx.program)?;
        let is_beside = source.path().parent() == target.path().parent();
        for range in source.own_location_reads().into_iter().filter(|it| self.holds(*it)) {
            if !is_beside || !source.text(range).contains("dirname") {
                cx.ask(source.place(range), "this tells which file the code is in");
            }
        }
        let mut reads = self.pieces.iter().flat_map(|it| cx.program.load_reads(source, it.range));
        if let Some(read) = reads.find(|read| self.touches_state(cx.program, read)) {
            let reason = format!(
                "this runs while `{}` is set up, which would happen at another time",
                self.symbols[0].name()
            );
            cx.ask(read.module.place(read.name.range), reason);
        }
        Ok(())
    }

    /// After the move, an assignment that completes a definition runs before all the code that stays.
    fn require_unseen_until_complete(&self, program: &'p Program) -> Result<(), Refusal> {
        let source = self.symbols[0].module;
        for piece in
            self.pieces.iter().filter(|it| it.modifiers.is_none() && it.shared.is_none() && !it.is_typedef())
        {
            let earlier = source.ast().body.iter().map(Spanned::range);
            let mut reads = earlier
                .filter(|step| {
                    step.end() <= piece.range.start()
                        && !self.pieces.iter().any(|own| own.range.contains(step.start()))
                })
                .flat_map(|step| program.load_reads(source, step));
            let sees_members = |it: &LoadRead<'p>| {
                let name = Node::new(it.module, it.name.node).wrapped();
                name.accessed().is_some()
                    || name.passed().is_some()
                    || name.parent().binder().is_some()
                    || name.parent().kind().as_spread_element().is_some()
            };
            if let Some(read) = reads.find(|read| read.symbol == Some(piece.owner) && sees_members(read)) {
                let message = format!(
                    "`{}` is read as the module loads and changed further down, so after the move it would be read with another value; reorder them first",
                    piece.owner.name()
                );
                Refusal::new(Code::EvaluationOrder, message)
                    .at(read.module.place(read.name.range))
                    .related(source.place(piece.range), "changed here")
                    .unless_accepted()?;
            }
        }
        Ok(())
    }

    fn require_same_language(&self, program: &Program, target: &Module) -> Result<(), Refusal> {
        let source = self.symbols[0].module;
        let takes_jsx = target.is_javascript() || target.path().extension() == "tsx";
        let is_cast = |it: &AstKind<'_>| match it {
            AstKind::ArrowFunctionExpression(it) => {
                let is_like_a_tag = |it: &TSTypeParameterDeclaration<'_>| {
                    matches!(&it.params[..], [only] if only.constraint.is_none() && only.default.is_none())
                        && !source.text(it.span).trim_end_matches('>').trim_end().ends_with(',')
                };
                !source.is_javascript() && it.type_parameters.as_deref().is_some_and(is_like_a_tag)
            }
            _ => matches!(it, AstKind::TSTypeAssertion(_)),
        };
        let pragmas =
            |it: &Module| it.jsx_pragmas().map(|range| it.text(range).to_owned()).collect::<Vec<_>>();
        let obstacle = match () {
            () if source.is_javascript() != target.is_javascript()
                || source.is_declaration_file() != target.is_declaration_file() =>
            {
                "is of another kind"
            }
            () if !takes_jsx && source.jsx().any(|it| self.holds(it)) => "cannot hold JSX",
            () if !target.source.text().is_empty()
                && source.jsx().any(|it| self.holds(it))
                && pragmas(source) != pragmas(target) =>
            {
                "has other `@jsx` comments"
            }
            () if takes_jsx
                && source.nodes().iter().any(|it| is_cast(&it.kind()) && self.holds(it.kind().range())) =>
            {
                "would take `<T>` for JSX"
            }
            () if [source, target].iter().any(|it| program.twin_of(it.path()).is_some()) => {
                "would no longer agree with the declaration file"
            }
            () if !program.variants_of(target.path()).is_empty()
                || self.symbols.iter().any(|symbol| program.is_in_variant(source.path(), symbol.name())) =>
            {
                "would no longer agree with the files that are loaded in its place or in the source's"
            }
            () => return Ok(()),
        };
        let message = format!("{} {obstacle}; choose a file like {}", target.path(), source.path());
        Err(Refusal::new(Code::NotApplicable, message).at(self.symbols[0].place()))
    }

    /// Whether it prints, or uses a variable that changes.
    fn touches_state(&self, program: &'p Program, read: &LoadRead<'p>) -> bool {
        let Some(symbol) = read.symbol else {
            return matches!(read.module.text(read.name.range), "console" | "globalThis");
        };
        !self.symbols.contains(&symbol)
            && (symbol.flags().is_variable() || symbol.flags().is_class())
            && (is_changed(program, symbol) || self.is_acted_on_beside(program, symbol))
    }

    /// Whether a statement that stays calls a method of the object, or stores into it, as the source loads.
    fn is_acted_on_beside(&self, program: &'p Program, object: Symbol<'p>) -> bool {
        let source = self.symbols[0].module;
        let acts = |name: &&Occurrence| {
            let node = Node::new(source, name.node);
            let whole = node.whole_access();
            let is_call_alone = |it: Node<'p>| {
                it.called().is_some_and(|it| it.wrapped().parent().kind().as_expression_statement().is_some())
            };
            whole.is_some_and(|it| it.is_target() || is_call_alone(it)) && source.runs_on_load(name.node)
        };
        let mut names = source
            .scopes
            .occurrences
            .iter()
            .filter(|occurrence| occurrence.symbol.is_some() && !self.holds(occurrence.range))
            .filter(acts);
        object.flags().is_variable()
            && names.any(|it| {
                program.meanings_along(source, it).into_iter().any(|it| it.symbol() == Some(object))
            })
    }
}

/// In its own file, or in one that imports it by its name.
fn is_changed<'p>(program: &'p Program, symbol: Symbol<'p>) -> bool {
    let changes = |it: Symbol<'p>| it.occurrences().any(|name| it.module.changes(name));
    let is_changed_in = |module: &'p Module| {
        let named =
            module.scopes.links.imports.iter().filter(
                |import| matches!(&import.imported, Imported::Name(name, _) if **name == *symbol.name()),
            );
        named
            .map(|it| module.symbol(it.symbol))
            .any(|it| program.meaning(it, Space::VALUE).symbol() == Some(symbol) && changes(it))
    };
    changes(symbol)
        || symbol.module.scopes.links.exports_of(symbol.id).next().is_some()
            && program
                .modules_for(&program.files_mentioning(&[symbol.name()]), |_| false)
                .map_or(true, |it| it.into_iter().any(is_changed_in))
}

fn pieces(symbol: Symbol<'_>) -> Result<Vec<Piece<'_>>, Refusal> {
    let (module, mut found) = (symbol.module, Vec::new());
    for statement in &module.ast().body {
        let range = layout::statement_range(module, statement);
        let whole = Piece {
            owner: symbol,
            range: layout::with_comments(module, range),
            modifiers: None,
            shared: None,
        };
        let Some(declaration) = symbol.declarations(Space::ALL).find(|it| range.contains_range(it.name))
        else {
            // `f.name = value` is part of the definition.
            let root = module.scopes.occurrences_in(range).iter().find(|it| it.symbol.is_some());
            let completes_it = matches!(statement, Statement::ExpressionStatement(_)) && !module.has_effect(statement)
                // A new value is no part of it, unless it is the first.
                && root.is_some_and(|it| it.role != Role::Write || symbol.occurrences().take_while(|other| other.range != it.range).all(|occurrence| occurrence.role == Role::Declaration));
            let is_exporting = module.scopes.occurrences_in(range).first().is_some_and(|occurrence| {
                occurrence.symbol.is_none() && matches!(module.text(occurrence.range), "module" | "exports")
            });
            found.extend(
                (completes_it && !is_exporting && root.is_some_and(|it| it.symbol == Some(symbol.id)))
                    .then_some(whole),
            );
            continue;
        };
        let node = module.node(declaration.node);
        let variables = module.parent(declaration.node).as_variable_declaration();
        let declared = variables.map_or(node, AstKind::VariableDeclaration);
        let is_at_top = declared.node_id() == statement.node_id()
            || statement.is_module_declaration()
                && module.parent(declared.node_id()).node_id() == statement.node_id();
        if !is_at_top
            || node.as_variable_declarator().is_some_and(|it| it.id.get_binding_identifiers().len() > 1)
        {
            let message = format!(
                "`{}` is declared together with other things; give it a statement of its own first",
                symbol.name()
            );
            return Err(Refusal::new(Code::NotApplicable, message).at(module.place(declaration.name)));
        }
        let keywords = TextRange::new(statement.start(), declared.start().max(statement.start()));
        found.push(match variables.filter(|variable| variable.declarations.len() > 1) {
            Some(shared) => Piece { range: node.range(), shared: Some(shared), ..whole },
            None => Piece { modifiers: Some(keywords), ..whole },
        });
    }
    for piece in &found {
        require_own_comment(symbol, piece.range)?;
    }
    for declaration in symbol.declarations(Space::TYPE) {
        let Some(comment) = module.scopes.documentation_at(declaration.name.start()) else { continue };
        if found.iter().all(|it| !it.range.contains_range(comment)) {
            require_own_comment(symbol, comment)?;
            let around = module.ast().body.iter().map(Spanned::range).find(|it| it.end() > comment.start());
            if around.is_some_and(|it| it.start() < comment.start() || module.is_described_by(it, comment)) {
                return Err(shared_comment(symbol, comment));
            }
            found.push(Piece { owner: symbol, range: comment, modifiers: None, shared: None });
        }
    }
    found.sort_by_key(|it| it.range.start());
    Ok(found)
}

/// A comment moves whole, so it may declare nothing else at the top.
fn require_own_comment(symbol: Symbol<'_>, range: TextRange) -> Result<(), Refusal> {
    let is_other = |it: &&Statement<'_>| {
        !matches!(it, Statement::BlockStatement(_))
            && symbol.declarations(Space::TYPE).all(|own| own.node != it.node_id())
    };
    symbol
        .module
        .jsdoc_declarations_in(range)
        .find(is_other)
        .map_or(Ok(()), |it| Err(shared_comment(symbol, it.range())))
}

fn shared_comment(symbol: Symbol<'_>, place: TextRange) -> Refusal {
    let message =
        format!("`{}` shares a comment with another definition; give each its own first", symbol.name());
    Refusal::new(Code::NotApplicable, message).at(symbol.module.place(place))
}

impl Piece<'_> {
    pub(super) fn is_typedef(&self) -> bool {
        self.owner.module.scopes.documentation_at(self.range.start()) == Some(self.range)
    }
}
