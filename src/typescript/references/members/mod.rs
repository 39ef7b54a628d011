//! Finds the references to a property, a method or an enum member.
//!
//! Types are structural, so one member may have declarations that never name each other. Every spelling of the name
//! is a vertex; inheritance, accesses and each value that flows from one type to another tie vertices together. The
//! [`Family`] is all that is tied to the one that was asked for.

mod assignments;
mod carriers;
mod contents;
mod declarations;
mod escapes;
mod flows;
mod graph;
mod handover;
mod host;
mod listings;
mod lookups;
mod models;
mod prose;
mod proxies;
mod regrading;
mod relate;
mod spellings;
mod texts;
mod trail;
mod untyped;
mod verdicts;

use graph::Graph;

use super::{Form, Reference, References};
use crate::report::{Code, Grade, Place, Refusal};
use crate::text::TextRange;
use crate::typescript::syntax::Node;
use crate::typescript::types::{Type, Types};
use crate::typescript::{Module, Program};

pub(crate) use listings::is_same_reference;
pub(crate) use regrading::object_of;
pub(crate) use spellings::{Role, owner_type, spellings};

/// The declarations that have to keep one name, and all that may use them.
#[derive(Default)]
pub(crate) struct Family<'p> {
    /// Those of libraries too.
    pub(crate) declarations: Vec<Node<'p>>,
    /// In the project, declarations included, sorted by file and position.
    pub(crate) sites: Vec<Site<'p>>,
    /// Mentions in documentation, in code that does not parse and in other languages.
    pub(crate) prose: Vec<(Place, Grade)>,
    /// Code that may depend on the name without spelling it.
    pub(crate) doubts: Vec<Doubt<'p>>,
    /// Code that may get at the member by a key that follows a rename, or among all that its object has.
    unnamed_reads: Vec<Node<'p>>,
    /// The types that have the member, or that take or give a value that has it.
    pub(crate) holders: Vec<Type>,
    /// The doubts at which its name is a key that the outside knows, each with the kind of key.
    pub(crate) outside: Vec<(Node<'p>, &'p str)>,
    /// Whether a value that has it comes from, or goes to, code whose types are not known.
    is_untied: bool,
    /// The words in strings whose meaning a framework's model tells.
    settled: Vec<(&'p Module, TextRange)>,
}

pub(crate) struct Site<'p> {
    /// The declaration, the access, the property of a pattern or the string.
    pub(crate) node: Node<'p>,
    /// The name alone.
    pub(crate) range: TextRange,
    pub(crate) role: Role,
    pub(crate) grade: Grade,
}

#[derive(Clone)]
pub(crate) struct Doubt<'p> {
    pub(crate) node: Node<'p>,
    pub(crate) reason: &'static str,
    pub(crate) risk: Risk,
}

/// What the code of a [`Doubt`] may depend on, the widest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Risk {
    /// It may use the member.
    Use,
    /// It shows all keys of the object, in their order.
    Keys,
    Name,
}

impl<'p> Family<'p> {
    /// The family of the member that is spelled at `name`. `types` must trace that name.
    pub(crate) fn of(types: &Types<'p>, module: &'p Module, name: TextRange) -> Result<Self, Refusal> {
        let (program, word) = (types.program, module.text(name));
        let unknown = || {
            let message =
                format!("nothing tells which declaration this `{word}` means; point at the declaration");
            Refusal::new(Code::SymbolNotFound, message).at(module.place(name))
        };
        let start = spellings(module, word).into_iter().find(|it| it.range == name).ok_or_else(unknown)?.node;
        let is_lexical = start.kind().as_string_literal().is_none() && word.starts_with('#');
        let modules = if is_lexical { vec![module] } else { program.modules_mentioning(&[word])? };
        let mut graph = Graph::new(types, word);
        for &module in &modules {
            program.snapshot.check_cancelled()?;
            graph.add_spellings(module);
        }
        if !is_lexical {
            graph.follow_flows(start)?;
        }
        let mut family = graph.family_of(start);
        if family.declarations.is_empty() {
            return Err(unknown());
        }
        regrading::apply(types, &modules, word, start, &mut family);
        prose::add(types, &modules, word, &mut family);
        texts::add(types, &modules, word, &mut family)?;
        Ok(family)
    }

    /// The code that may use the member without a name that could be edited, each with the reason.
    pub(crate) fn unseen_uses(&self) -> impl Iterator<Item = (Node<'p>, &'static str)> {
        let doubts = self.doubts.iter().filter(|it| it.risk == Risk::Use).map(|it| (it.node, it.reason));
        doubts.chain(self.unnamed_reads.iter().map(|&it| (it, "this may get at it without naming it")))
    }

    /// Whether `ty` has the member, which is called `name`.
    pub(crate) fn is_member_of(&self, types: &Types<'p>, ty: Type, name: &str) -> bool {
        let own = types.property(ty, name).found();
        own.is_some_and(|it| it.declarations.iter().any(|it| self.declarations.contains(it)))
    }
}

impl Site<'_> {
    pub(crate) fn place(&self) -> Place {
        self.node.module.place(self.range)
    }
}

pub(super) fn find<'p>(
    program: &'p Program,
    module: &'p Module,
    name: TextRange,
) -> Result<References<'p>, Refusal> {
    let family = Family::of(&Types::tracing(program, module.text(name)), module, name)?;
    let sites = family.sites.into_iter().map(|it| Reference {
        module: it.node.module,
        range: it.range,
        form: Form::Member,
        grade: it.grade,
    });
    Ok(References { sites: sites.collect(), ..References::default() })
}
