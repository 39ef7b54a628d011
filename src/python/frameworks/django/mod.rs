//! Django's grammars: models and their relations, lookups, settings, and the history that migrations keep.

pub(crate) mod history;
pub(crate) mod lookups;
mod models;
pub(crate) mod settings;
mod views;

pub(crate) use lookups::segments_naming;
pub(crate) use models::{
    Field, app_folder, app_label, classes_of, labelled, meta, relation_modules, served_model,
};

use super::Lineage;
use crate::libraries::python::Grammar;
use crate::python::references::{Family, Form, Mention, References};
use crate::python::types::Types;
use crate::report::Grade;
use crate::text::FilePath;

pub(super) fn add_member_references<'p>(types: &Types<'p>, family: &Family<'p>, found: &mut References<'p>) {
    let is_relation = |&class| Field::of(types, class, &family.name).is_some_and(|field| field.is_to_one());
    let sought = lookups::Sought {
        name: &family.name,
        has_id: family.definers.iter().any(is_relation),
        is_owner: &|class| family.heirs.contains(&class),
    };
    lookups::add(types, &sought, found);
    if family.heirs.iter().all(|&heir| Lineage::of(types, heir).has(Grammar::DjangoModel)) {
        found.sites.retain(|site| {
            site.grade == Grade::Resolved
                || !matches!(Mention::at(site.module, site.range), Mention::Attribute(read, _)
                    if views::is_request(types, site.module, &read.value))
        });
    }
    let is_field = |&class| {
        Lineage::of(types, class).has(Grammar::DjangoModel) && Field::of(types, class, &family.name).is_some()
    };
    if family.heirs.iter().any(is_field) {
        lookups::add_computed(types, &sought, found);
    }
}

pub(crate) fn is_migration(path: &FilePath) -> bool {
    path.parent().is_some_and(|folder| folder.file_name() == "migrations")
        && path.file_name().starts_with(|first: char| first.is_ascii_digit())
}

/// A migration speaks of the models as they were. Only what it imports from today's code has to follow.
pub(crate) fn leave_history(found: &mut References<'_>) {
    found.sites.retain(|site| {
        let is_code = matches!(site.form, Form::Name | Form::Attribute | Form::AliasedImport | Form::Keyword);
        !is_migration(site.module.path()) || is_code && site.grade == Grade::Resolved
    });
}
