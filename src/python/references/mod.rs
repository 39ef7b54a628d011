//! Finds the references to a symbol: narrow by scope, search the text, confirm each hit by binding or type.

mod subject;

pub(crate) use subject::Subject;

use super::Module;
use super::types::Types;
use crate::report::{Grade, Place, Refusal};
use crate::text::{Ranged, TextRange};

#[derive(Clone, Debug)]
pub(crate) struct Reference<'p> {
    pub(crate) module: &'p Module,
    /// The name alone.
    pub(crate) range: TextRange,
    pub(crate) form: Form,
    pub(crate) grade: Grade,
}

/// How a reference is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// An occurrence of a variable: `module.scopes.occurrence_at` tells its role.
    Name,
    /// After a dot.
    Attribute,
    /// `name` in `from module import name as alias`.
    AliasedImport,
    /// In a call or a class pattern.
    Keyword,
    /// In a string that the program looks up: a patch target, `__slots__`, `getattr`.
    String,
    /// In a docstring or a comment.
    Documentation,
    /// Code that may mean the symbol without a name that could be edited, such as `f"visit_{kind}"`.
    Indirect,
}

/// How far to follow a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// The places that spell its name.
    SameName,
    /// Also the uses of `import ... as` aliases.
    ThroughAliases,
}

#[derive(Default)]
pub(crate) struct References<'p> {
    /// Definitions included, sorted by file and position.
    pub(crate) sites: Vec<Reference<'p>>,
    /// Possible mentions in templates and settings, each with the reason. All are uncertain.
    pub(crate) outside_python: Vec<(Place, String)>,
    pub(crate) warnings: Vec<String>,
}

impl Reference<'_> {
    pub(crate) fn place(&self) -> Place {
        self.module.place(self.range)
    }
}

impl Ranged for Reference<'_> {
    fn range(&self) -> TextRange {
        self.range
    }
}

pub(crate) fn find<'p>(
    _types: &Types<'p>,
    subject: &Subject<'p>,
    _reach: Reach,
) -> Result<References<'p>, Refusal> {
    let Subject::Variable(variable) = subject;
    let sites = variable.occurrences().map(|occurrence| Reference {
        module: variable.module,
        range: occurrence.range,
        form: Form::Name,
        grade: Grade::Resolved,
    });
    Ok(References { sites: sites.collect(), ..References::default() })
}
