//! Python code as [`Skeleton`]s: globals count by what they mean, and other variables by where they occur.

use ruff_python_ast::{AnyNodeRef, Stmt};

use crate::analysis::likeness;
use crate::analysis::likeness::{Mark, Repeat};
use crate::python::imports::users;
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{ScopeId, ScopeKind};
use crate::python::syntax::{names, nodes, precedence};
use crate::python::{Module, Program};
use crate::text::{Ranged, TextRange, TextSize};

type Skeleton<'p> = likeness::Skeleton<'p, Variable<'p>, Meaning<'p>>;

struct Reader<'p> {
    program: &'p Program,
    module: &'p Module,
    /// The function that is compared. Its name stands for its counterpart's.
    own: Option<Variable<'p>>,
    /// The names of variables that the code can tell, and so have to be equal.
    told: Vec<&'p str>,
    is_across_files: bool,
    skeleton: Skeleton<'p>,
}

/// Of nodes that follow each other.
fn skeleton<'p>(
    program: &'p Program,
    module: &'p Module,
    code: &[AnyNodeRef<'p>],
    own: Option<Variable<'p>>,
    is_across_files: bool,
) -> Skeleton<'p> {
    let range = code.iter().map(Ranged::range).reduce(TextRange::cover).unwrap_or_default();
    let mut told = Vec::new();
    for &root in code {
        nodes::walk(root, &mut |node| {
            match node {
                AnyNodeRef::Keyword(keyword) => told.extend(keyword.arg.as_deref()),
                AnyNodeRef::StmtFunctionDef(inner) if Variable::at(module, &inner.name) != own => {
                    told.push(&inner.name)
                }
                AnyNodeRef::StmtClassDef(inner) => told.push(&inner.name),
                AnyNodeRef::InterpolatedElement(field) if field.debug_text.is_some() => {
                    told.extend(
                        module.scopes.occurrences_in(field.range).iter().map(|name| module.text(name)),
                    );
                }
                _ => {}
            }
            true
        });
    }
    let skeleton = Skeleton::new(&module.source, range.start(), module.scopes.comments_in(range).to_vec());
    let mut reader = Reader { program, module, is_across_files, own, told, skeleton };
    code.iter().for_each(|&node| reader.node(node));
    reader.skeleton
}

/// Whether two definitions do the same, so that either can stand for the other.
pub(crate) fn are_same<'p>(program: &'p Program, definitions: [(&'p Module, &'p Stmt); 2]) -> bool {
    let skeletons = definitions.map(|(module, statement)| {
        let own = statement.as_function_def_stmt().and_then(|function| Variable::at(module, &function.name));
        (skeleton(program, module, &[statement.into()], own, true), own)
    });
    let is_own = |variable: Variable<'p>, side: usize| {
        let (module, statement) = definitions[side];
        variable.bindings().all(|binding| statement.range().contains_range(binding.range))
            || Some(variable) == skeletons[side].1 && variable.module == module
    };
    let pairs = skeletons[0].0.pairs(&skeletons[1].0);
    pairs.is_some_and(|pairs| {
        pairs.into_iter().all(|(ours, theirs)| ours == theirs || is_own(ours, 0) && is_own(theirs, 1))
    })
}

/// The other code in `scope` that is like `code`, which is an expression or some statements.
pub(crate) fn repeats<'p>(
    program: &'p Program,
    module: &'p Module,
    scope: AnyNodeRef<'p>,
    code: &[AnyNodeRef<'p>],
) -> Vec<Repeat<AnyNodeRef<'p>, Variable<'p>>> {
    let kinds = |run: &[AnyNodeRef<'p>], most: usize| {
        let mut all = Vec::new();
        run.iter().for_each(|&root| {
            nodes::walk(root, &mut |node| {
                all.len() <= most && {
                    all.push(node.kind());
                    true
                }
            })
        });
        all
    };
    let (own, mut runs) = (kinds(code, usize::MAX), Vec::new());
    nodes::walk(scope, &mut |node| {
        runs.extend((node.is_expression() && node.kind() == code[0].kind()).then(|| vec![node]));
        let blocks = nodes::blocks(node).into_iter().filter(|_| code[0].is_statement());
        runs.extend(
            blocks
                .flat_map(|block| block.windows(code.len()))
                .filter(|run| AnyNodeRef::from(&run[0]).kind() == code[0].kind())
                .map(|run| run.iter().map(AnyNodeRef::from).collect()),
        );
        true
    });
    runs.retain(|run| kinds(run, own.len()) == own);
    runs.sort_by_key(|run| run[0].start());
    let extent = |run: &[AnyNodeRef<'p>]| run[0].range().cover(run[run.len() - 1].range());
    likeness::repeats(code, runs.into_iter(), extent, |run| Some(skeleton(program, module, run, None, false)))
}

impl<'p> Reader<'p> {
    fn node(&mut self, node: AnyNodeRef<'p>) {
        let module = self.module;
        self.read_to(node.start());
        let whole = match node {
            AnyNodeRef::StmtExpr(statement) if statement.value.is_string_literal_expr() => Some(None),
            AnyNodeRef::ExprStringLiteral(text) if module.scopes.occurrences_in(text.range).is_empty() => {
                Some(Some(Mark::Text(text.value.to_str())))
            }
            AnyNodeRef::BytesLiteral(_) | AnyNodeRef::InterpolatedStringLiteralElement(_) => {
                Some(Some(Mark::Text(module.text(node))))
            }
            AnyNodeRef::ExprAttribute(_) => self.path(node.range()).map(Some),
            _ => None,
        };
        // A path through modules stands where another file has a name.
        let is_name = node.is_expr_name() || node.is_expr_attribute() && whole.is_some();
        if let Some(None) = whole {
            return self.skeleton.skip_to(node.end());
        }
        self.skeleton.push(Mark::Open(if is_name { u16::MAX } else { node.kind() as u16 }));
        if let Some(mark) = whole.flatten() {
            self.skeleton.push(mark);
            self.skeleton.skip_to(node.end());
        } else {
            let mut is_first = true;
            nodes::walk(node, &mut |child| {
                std::mem::take(&mut is_first) || {
                    self.node(child);
                    false
                }
            });
        }
        match node {
            AnyNodeRef::StmtImportFrom(import) if import.level > 0 => {
                self.skeleton
                    .push(Mark::Text(module.path().rsplit_once('/').map_or("", |(folder, _)| folder)));
            }
            AnyNodeRef::InterpolatedElement(field) if field.debug_text.is_some() => {
                self.skeleton.push(Mark::Text(module.text(node)))
            }
            AnyNodeRef::ExprAttribute(read) if names::is_class_private(&read.attr) => {
                let class = module.scopes.class_around(module.scopes.scope_at(read.range));
                self.skeleton.push(Mark::Text(
                    class
                        .and_then(|class| module.scopes.scope(class).name)
                        .map_or("", |name| module.text(name)),
                ));
            }
            _ => {}
        }
        self.read_to(node.end());
        self.skeleton.push(Mark::Close);
    }

    /// What a dotted name through modules means.
    fn path(&self, range: TextRange) -> Option<Mark<'p, Variable<'p>, Meaning<'p>>> {
        let root =
            Variable { module: self.module, id: self.module.scopes.occurrence_at(range.start())?.symbol };
        (root.scope() == ScopeId::MODULE && !(self.is_across_files && users::is_patched(self.program, root)))
            .then_some(())?;
        let meaning = self.program.meaning_of(self.module, precedence::expression_at(self.module, range)?)?;
        (meaning != Meaning::Unbound).then_some(Mark::Outer(meaning))
    }

    fn read_to(&mut self, end: TextSize) {
        let Self { program, module, is_across_files, own, ref told, .. } = *self;
        self.skeleton.read_to(end, "(),;\\", |word| {
            let text = Mark::Text(module.text(word));
            let Some(variable) = Variable::at(module, word) else { return vec![text] };
            if Some(variable) == own {
                return vec![Mark::Variable(variable)];
            } else if variable.scope() != ScopeId::MODULE {
                let is_told = told.contains(&variable.name())
                    || variable.scope_kind() == ScopeKind::Class
                    || variable.imports().next().is_some();
                return is_told.then_some(text).into_iter().chain([Mark::Variable(variable)]).collect();
            }
            // What a test replaces, and what each module has of its own, is equal only to itself.
            let is_own = names::is_dunder(variable.name())
                || variable.name() == "globals"
                || is_across_files && users::is_patched(program, variable);
            let meaning =
                Some(program.meaning(variable)).filter(|meaning| !is_own && *meaning != Meaning::Unbound);
            vec![Mark::Outer(meaning.unwrap_or(Meaning::Variable(variable)))]
        });
    }
}
