//! What to write at each site.

use ruff_python_ast::AnyNodeRef;

use super::Renaming;
use crate::atoms::python::Context;

use crate::python::modules::{Meaning, Variable};
use crate::python::references::{self, Form, Reference, Subject};
use crate::python::scopes::{Binder, Import, Role};
use crate::python::syntax::{labels, names};
use crate::python::types::SourceClass;
use crate::report::{Code, Grade, Refusal};
use crate::text::Ranged;

pub(super) fn make<'p>(cx: &mut Context<'p>, renaming: &Renaming<'_, 'p>) -> Result<(), Refusal> {
    for sites in renaming.sites.chunk_by(|a, b| a.module == b.module) {
        let module = sites[0].module;
        for site in sites {
            let name = spelling(renaming, site)?;
            match import_at(site) {
                Some(import) => edit_import(cx, renaming, site, import, &name),
                None => cx.draft.change.replace(&module.source, site.range, name),
            }
        }
        for (range, text) in labels::keep(module, sites.iter().map(Ranged::range))? {
            cx.draft.change.replace(&module.source, range, text);
        }
    }
    respell_private_members(cx, renaming);
    Ok(())
}

/// The new name as the site must spell it: a private member has a longer name outside its class.
fn spelling(renaming: &Renaming<'_, '_>, site: &Reference<'_>) -> Result<String, Refusal> {
    let (module, new_name) = (site.module, renaming.new_name);
    if !names::is_class_private(new_name) || site.form == Form::Documentation {
        return Ok(new_name.to_owned());
    }
    let (scopes, home) = (&module.scopes, renaming.subject.module());
    let meant = match &renaming.subject {
        Subject::Member { class, .. } => names::mangled(new_name, Some(class.name())),
        Subject::Variable(variable) => home.scopes.mangled(&home.source, variable.scope(), new_name),
    };
    let was_private = names::is_class_private(module.text(site));
    let is_mangled = matches!(site.form, Form::Name | Form::Attribute) || was_private;
    let read_as = match is_mangled {
        true => scopes.mangled(&module.source, scopes.scope_at(site.range), new_name),
        false => new_name.into(),
    };
    if read_as == meant {
        Ok(new_name.to_owned())
    } else if site.form == Form::String || module.text(site).contains("__") && !was_private {
        Ok(meant.into_owned())
    } else {
        let message = format!("`{new_name}` would be private, and out of reach here; choose another name");
        Err(Refusal::new(Code::InvalidName, message).at(site.place()))
    }
}

fn import_at<'p>(site: &Reference<'p>) -> Option<&'p Import> {
    let mut imports = site.module.scopes.imports.iter();
    imports.find(|it| it.imported == site.range || it.alias == Some(site.range))
}

/// An import has two names, the one that it takes and the one that it binds, and only one may change.
fn edit_import<'p>(
    cx: &mut Context<'p>,
    renaming: &Renaming<'_, 'p>,
    site: &Reference<'p>,
    import: &Import,
    name: &str,
) {
    let (module, old_name) = (site.module, site.module.text(site));
    let source_changes = || match cx.program.imported(module, import) {
        Meaning::Variable(source) => renaming.variables.contains(&source),
        _ => site.grade != Grade::Resolved,
    };
    let (range, text) = match import.alias {
        Some(alias) if [alias, import.imported].iter().any(|&it| module.text(it) == name) => {
            (import.imported.cover(alias), name.to_owned())
        }
        None if site.form == Form::AliasedImport => (site.range, format!("{name} as {old_name}")),
        None if !source_changes() => (site.range, format!("{old_name} as {name}")),
        _ => (site.range, name.to_owned()),
    };
    cx.draft.change.replace(&module.source, range, text);
}

/// A class's name is part of what code outside it calls its private members: `_Vault__pin`.
fn respell_private_members<'p>(cx: &mut Context<'p>, renaming: &Renaming<'_, 'p>) {
    let definitions = renaming.subject.variable().into_iter().flat_map(Variable::bindings);
    let module = renaming.subject.module();
    for binding in definitions.filter(|it| it.role == Role::Bind(Binder::Class)) {
        let Some(AnyNodeRef::StmtClassDef(node)) = module.tree().path_to(binding.range).pop() else {
            continue;
        };
        let Some(class) = SourceClass::of_node(module, node) else { continue };
        for (site, private) in references::mangled_mentions(&cx.types, class) {
            if cx.decide(site.place(), &site.grade) {
                let respelled = names::mangled(private, Some(renaming.new_name)).into_owned();
                cx.draft.change.replace(&site.module.source, site.range, respelled);
            }
        }
    }
}
