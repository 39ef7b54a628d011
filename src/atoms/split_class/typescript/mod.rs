//! Splitting in TypeScript: the new class is an abstract base between the old class and what that extended. It
//! declares the members that the moved methods need, and the old class provides them.

mod hazards;
mod needs;
mod writing;

use oxc_ast::AstKind;

use crate::analysis::language::Language;
use crate::atoms::Offer;
use crate::atoms::typescript::{Context, Cursor, require_intact};
use crate::plan::SplitClass;
use crate::report::{Code, Refusal};
use crate::typescript::references::Subject;
use crate::typescript::syntax::{Node, names};
use crate::typescript::types::Types;
use crate::typescript::{Program, Space, Spanned};

struct Split<'s, 'p> {
    types: &'s Types<'p>,
    class: Node<'p>,
    name: &'p str,
    new_name: &'s str,
    /// In source order; overloads and accessors are here one by one.
    moved: Vec<Node<'p>>,
}

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &SplitClass) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    Program::require_usable_name(&step.new_class_name)?;
    let subject = cx.subject(module, &step.class_name, step.line, step.column)?;
    let class = class_of(subject).filter(|it| it.is_in_project()).ok_or_else(|| {
        let message = format!("`{}` is not a class declaration of the project; name one", step.class_name);
        Refusal::new(Code::NotApplicable, message).at(subject.place())
    })?;
    require_intact(class.module, class.range())?;
    let moved = methods_named(class, subject.name(), &step.methods_to_move)?;
    let mut split =
        Split { types: &cx.types, class, name: subject.name(), new_name: &step.new_class_name, moved };
    split.add_private_helpers()?;
    split.check()?;
    let needs = split.needs()?;
    let doubts = split.observers()?;
    split.write(&needs, &mut cx.draft.change);
    cx.draft.warnings.extend(split.warnings(&needs));
    for (place, reason) in doubts {
        cx.ask(place, reason);
    }
    Ok(())
}

/// For a cursor on the name of a method, or a selection of whole methods.
pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let body = Node::around(cursor.module, cursor.range)
        .upward()
        .take(3)
        .find(|it| it.kind().as_class_body().is_some());
    let Some((class, name)) = body
        .map(Node::parent)
        .and_then(|it| Some((it, it.kind().as_class().filter(|it| it.is_declaration())?.id.as_ref()?)))
    else {
        return Vec::new();
    };
    let picked = elements(class).filter(|it| is_method(*it)).filter_map(|method| {
        let (name, range) = method.member_name()?;
        (cursor.range.contains_range(method.range()) || range.contains_range(cursor.range))
            .then(|| name.into_owned())
    });
    let mut methods_to_move: Vec<_> = picked.filter(|it| names::is_identifier(it)).collect();
    methods_to_move.dedup();
    let (line, column) = cursor.line_and_column(name.start());
    let step = SplitClass {
        target_file: cursor.file(),
        class_name: name.name.to_string(),
        new_class_name: names::unused_name(&format!("{}Base", name.name), cursor.module.source.text()),
        methods_to_move,
        line: Some(line),
        column: Some(column),
    };
    (!step.methods_to_move.is_empty()).then(|| super::offer(step)).into_iter().collect()
}

fn class_of(subject: Subject<'_>) -> Option<Node<'_>> {
    let Subject::Variable(symbol, _) = subject else { return None };
    let class = symbol
        .nodes(Space::VALUE)
        .find_map(AstKind::as_class)
        .filter(|it| it.is_declaration() && !it.declare)?;
    Some(Node::new(symbol.module, class.node_id())).filter(|it| !it.module.is_declaration_file())
}

fn elements(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    class
        .kind()
        .as_class()
        .into_iter()
        .flat_map(move |it| it.body.body.iter().map(move |it| class.to(it.node_id())))
}

fn is_method(element: Node<'_>) -> bool {
    element.kind().as_method_definition().is_some_and(|it| !it.kind.is_constructor())
}

fn methods_named<'p>(class: Node<'p>, class_name: &str, names: &[String]) -> Result<Vec<Node<'p>>, Refusal> {
    let has_name = |element: &Node<'p>, name: &str| element.member_name().is_some_and(|it| it.0 == name);
    for name in names {
        let (code, fault, place) = match elements(class).find(|it| has_name(it, name)) {
            Some(element) if is_method(element) => continue,
            Some(element) if name == "constructor" => {
                (Code::NotApplicable, "a constructor stays with its class".to_owned(), element)
            }
            Some(element) => (
                Code::NotApplicable,
                format!("`{name}` is a field, which each object gets in its turn; make it a method first"),
                element,
            ),
            None => (Code::SymbolNotFound, format!("`{class_name}` defines no method `{name}`"), class),
        };
        return Err(Refusal::new(code, fault).at(place.place()));
    }
    Ok(elements(class).filter(|it| is_method(*it) && names.iter().any(|name| has_name(it, name))).collect())
}

impl<'p> Split<'_, 'p> {
    fn is_moved(&self, node: Node<'p>) -> bool {
        self.moved.iter().any(|it| it.holds(node))
    }

    fn constructor(&self) -> Option<Node<'p>> {
        elements(self.class)
            .filter_map(Node::initializer)
            .find(|it| it.is_constructor() && it.header().is_some_and(|it| it.body.is_some()))
    }

    fn has_base(&self) -> bool {
        self.class.kind().as_class().is_some_and(|it| it.heritage.is_some())
    }
}
