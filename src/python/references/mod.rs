//! Finds the references to a symbol: narrow by scope, search the text, confirm each hit by binding or type.

mod bases;
mod blind;
mod borrowing;
mod calls;
mod computed;
mod constructions;
mod direct_calls;
mod exposure;
mod family;
mod fields;
mod filters;
mod frame_strings;
mod globals;
mod instances;
mod keys;
mod keywords;
mod literals;
mod loaders;
mod locals;
mod lookup_aliases;
mod lookups;
mod mangled;
mod members;
mod mention;
mod module_values;
mod namespaces;
mod outside;
mod reflection;
mod rivals;
mod strings;
mod subject;
mod trail;
mod usage;

use blind::Concern;
pub(crate) use blind::{blind_lookups, forwarders_to, is_listed};
pub(crate) use calls::{Call, Calls, calls, mock_checks};
pub(crate) use constructions::makes_instances;
pub(super) use direct_calls::{Passing, closed_calls};
pub(crate) use exposure::{exposures, is_in_message};
pub(crate) use family::Family;
pub(crate) use frame_strings::names_in_query_strings;
pub(crate) use globals::patched_by_keyword;
pub(crate) use keywords::{documented_parameter, is_introspective};
pub(crate) use literals::{Literal, keys as literal_keys, strings as literal_strings};
pub(crate) use lookups::{generated_calls, lists_any, subclass_listings};
pub(crate) use mangled::mangled_mentions;
pub(crate) use mention::{Mention, mentions};
pub(crate) use outside::{grade_outside, settings_naming};
pub(crate) use strings::{Owner, Quoted};
pub(crate) use subject::Subject;

use super::Module;
use super::scopes::ScopeKind;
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
    /// `name` in `from module import name`, where the name that the import binds is not the symbol's: it has
    /// an alias, or it is an attribute of a class.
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
    /// Mentions in templates and settings, each with its grade.
    pub(crate) outside_python: Vec<(Place, Grade)>,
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

/// Refused if a file that may mention the symbol cannot be read.
pub(crate) fn find<'p>(
    types: &Types<'p>,
    subject: &Subject<'p>,
    reach: Reach,
) -> Result<References<'p>, Refusal> {
    search(types, subject, reach, Concern::Name)
}

fn search<'p>(
    types: &Types<'p>,
    subject: &Subject<'p>,
    reach: Reach,
    concern: Concern,
) -> Result<References<'p>, Refusal> {
    let mut found = References::default();
    match subject {
        Subject::Member { class, name } => {
            members::find(types, &Family::of(types, *class, name)?, concern, &mut found)?
        }
        Subject::Variable(variable) if variable.scope_kind() == ScopeKind::Module => {
            globals::find(types, *variable, reach, concern, &mut found)?;
        }
        Subject::Variable(variable) => {
            locals::find(*variable, &mut found);
            locals::add_own_name(types, *variable, &mut found);
            keywords::find(types, *variable, &mut found)?;
        }
    }
    if let Subject::Variable(variable) = subject {
        super::frameworks::refine_variable(types, *variable, &mut found);
    }
    types.program.snapshot.check_cancelled()?;
    found.sort();
    Ok(found)
}

/// [`find`], for a caller that has worked out the family of a member already.
pub(crate) fn of_family<'p>(types: &Types<'p>, family: &Family<'p>) -> Result<References<'p>, Refusal> {
    let mut found = References::default();
    members::find(types, family, Concern::Name, &mut found)?;
    found.sort();
    Ok(found)
}

impl<'p> References<'p> {
    pub(crate) fn add(&mut self, module: &'p Module, range: impl Ranged, form: Form, grade: Grade) {
        self.sites.push(Reference { module, range: range.range(), form, grade });
    }

    pub(crate) fn has(&self, module: &Module, range: TextRange) -> bool {
        self.sites.iter().any(|site| site.module == module && site.range == range)
    }

    pub(crate) fn doubt(
        &mut self,
        module: &'p Module,
        range: impl Ranged,
        form: Form,
        reason: impl Into<String>,
    ) {
        self.add(module, range, form, Grade::Uncertain(reason.into()));
    }

    /// Puts one grade in the place of those that the site has. With `None` it is no site.
    pub(crate) fn settle(&mut self, module: &'p Module, range: TextRange, form: Form, grade: Option<Grade>) {
        self.sites.retain(|site| site.module != module || site.range != range);
        grade.into_iter().for_each(|grade| self.add(module, range, form, grade));
    }

    pub(crate) fn add_outside(&mut self, place: Place, grade: Grade) {
        self.outside_python.push((place, grade));
    }

    /// The mentions outside Python, each with the reason why it stands in the way of a step that cannot edit it.
    pub(crate) fn obstacles(&self) -> Vec<(Place, String)> {
        let reason = |grade: &Grade| match grade {
            Grade::Uncertain(reason) => reason.clone(),
            _ => "this template reads it".to_owned(),
        };
        self.outside_python.iter().map(|(place, grade)| (place.clone(), reason(grade))).collect()
    }

    /// A site that was found twice keeps its surer grade.
    pub(crate) fn sort(&mut self) {
        self.sites.retain(|site| site.module.path().is_in_project());
        self.sites.sort_by(|a, b| {
            (a.module.path(), a.start(), &a.grade).cmp(&(b.module.path(), b.start(), &b.grade))
        });
        self.sites.dedup_by(|a, b| a.module == b.module && a.range == b.range);
    }
}
