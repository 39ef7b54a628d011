//! TypeScript code as [`Skeleton`]s: top-level names count by what they mean, and other variables by where they occur.

use oxc_ast::AstKind;

use crate::analysis::likeness;
use crate::analysis::likeness::{Mark, Repeat};
use crate::typescript::modules::Meaning;
use crate::typescript::scopes::Imported;
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::{Program, Space, Symbol};

type Skeleton<'p> = likeness::Skeleton<'p, Symbol<'p>, Meaning<'p>>;

/// Of nodes that follow each other. `own` is the function that is compared, whose name stands for its counterpart's.
fn skeleton<'p>(program: &'p Program, code: &[Node<'p>], own: Option<Symbol<'p>>) -> Option<Skeleton<'p>> {
    let (first, range) = (code.first()?, code.first()?.range().cover(code.last()?.range()));
    let comments =
        first.module.comments().iter().map(Spanned::range).filter(|comment| range.contains_range(*comment));
    let mut skeleton = Skeleton::new(&first.module.source, range.start(), comments.collect());
    code.iter().for_each(|&node| add(program, &mut skeleton, node, own));
    Some(skeleton)
}

/// Whether two definitions do the same, so that either can stand for the other.
pub(crate) fn are_same<'p>(program: &'p Program, definitions: [(Node<'p>, Option<Symbol<'p>>); 2]) -> bool {
    let [ours, theirs] = definitions.map(|(node, own)| skeleton(program, &[node], own));
    let is_own = |symbol: Symbol<'p>, (node, own): (Node<'p>, Option<Symbol<'p>>)| {
        Some(symbol) == own || node.range().contains_range(symbol.place().range)
    };
    ours.zip(theirs).and_then(|(ours, theirs)| ours.pairs(&theirs)).is_some_and(|pairs| {
        pairs.into_iter().all(|(ours, theirs)| {
            ours == theirs || is_own(ours, definitions[0]) && is_own(theirs, definitions[1])
        })
    })
}

/// The other code in `scope` that is like `code`, which is an expression or some statements.
pub(crate) fn repeats<'p>(
    program: &'p Program,
    scope: Node<'p>,
    code: &[Node<'p>],
) -> Vec<Repeat<Node<'p>, Symbol<'p>>> {
    let kinds = |run: &[Node<'p>]| {
        run.iter()
            .flat_map(|node| node.descendants())
            .filter(|node| node.bare() == *node)
            .map(|node| node.kind().ty())
            .collect::<Vec<_>>()
    };
    let (first, own) = (code[0], kinds(code));
    let runs = scope
        .descendants()
        .filter(|node| node.kind().ty() == first.kind().ty() && !node.is_in_type())
        .filter_map(|node| match code.len() {
            1 => Some(vec![node]),
            count => Some(
                node.parent()
                    .statements()
                    .into_iter()
                    .skip_while(|other| *other != node)
                    .take(count)
                    .collect(),
            )
            .filter(|run: &Vec<_>| run.len() == count),
        });
    let extent = |run: &[Node<'p>]| run[0].range().cover(run[run.len() - 1].range());
    let alike = runs.filter(|run| {
        run[0].descendants().nth(first.descendants().count() * 2).is_none() && kinds(run) == own
    });
    likeness::repeats(code, alike, extent, |run| skeleton(program, run, None))
}

fn add<'p>(program: &'p Program, skeleton: &mut Skeleton<'p>, node: Node<'p>, own: Option<Symbol<'p>>) {
    let (node, module) = (node.bare(), node.module);
    let read_to = |skeleton: &mut Skeleton<'p>, end, within: Node<'p>| {
        let idle = if within.kind().as_for_statement().is_some() { "()," } else { "(),;" };
        skeleton.read_to(end, idle, |word| vec![Mark::Text(module.text(word))]);
    };
    read_to(skeleton, node.start(), node.parent());
    skeleton.push(Mark::Open(node.kind().ty() as u16));
    let is_of_file = node.kind().as_import_meta().is_some()
        || node.kind().as_import_expression().is_some()
        || node.is_name()
            && matches!(node.text(), "require" | "module" | "exports" | "__dirname" | "__filename");
    if is_of_file {
        skeleton.push(Mark::Text(module.path()));
    }
    let whole = match (node.kind(), node.symbol()) {
        (AstKind::StringLiteral(text), _) => Some(Mark::Text(text.value.as_str())),
        (AstKind::TemplateElement(_) | AstKind::JSXText(_) | AstKind::RegExpLiteral(_), _) => {
            Some(Mark::Text(node.text()))
        }
        (_, Some(symbol)) if Some(symbol) == own => Some(Mark::Variable(symbol)),
        (_, Some(symbol)) if symbol.is_top_level() => Some(outer(program, skeleton, node, symbol)),
        (_, Some(symbol)) => {
            // A function and a class know their names.
            let is_told =
                symbol.definition().is_some_and(|it| it.is_function() || it.kind().as_class().is_some());
            is_told.then(|| skeleton.push(Mark::Text(node.text())));
            Some(Mark::Variable(symbol))
        }
        (AstKind::IdentifierName(_), _) => Some(Mark::Text(node.text())),
        _ => None,
    };
    match whole {
        Some(mark) => {
            skeleton.push(mark);
            skeleton.skip_to(node.end());
        }
        None => {
            // The texts of a template come before its holes in the tree.
            let mut children: Vec<_> = node.children().collect();
            children.sort_by_key(|child| child.start());
            children.into_iter().for_each(|child| add(program, skeleton, child, own));
        }
    }
    read_to(skeleton, node.end(), node);
    skeleton.push(Mark::Close);
}

fn outer<'p>(
    program: &'p Program,
    skeleton: &mut Skeleton<'p>,
    name: Node<'p>,
    symbol: Symbol<'p>,
) -> Mark<'p, Symbol<'p>, Meaning<'p>> {
    let meaning = program
        .meaning(symbol, if name.is_in_type() { Space::TYPE | Space::NAMESPACE } else { Space::VALUE });
    let (Meaning::Unknown | Meaning::Missing | Meaning::Global) = meaning else {
        return Mark::Outer(meaning);
    };
    // Of a package that cannot be read, the same import gives the same.
    let import = symbol
        .import()
        .map(|import| (&*symbol.module.scopes.links.requests[import.request].specifier, &import.imported));
    match import.filter(|(specifier, _)| !specifier.starts_with('.')) {
        Some((specifier, imported)) => {
            skeleton.push(Mark::Text(specifier));
            Mark::Text(if let Imported::Name(name, _) = imported { name } else { "*" })
        }
        None => Mark::Outer(Meaning::Symbol(symbol)),
    }
}
