//! Finds the references, has the doubtful ones decided, checks that the new name is free, and edits.

mod capture;
mod edits;
mod fixed_names;
mod keywords;
mod old_name;

use rustc_hash::FxHashSet;

use crate::analysis::Rebinding;
use crate::analysis::language::Language;
use crate::atoms::python::Context;
use crate::plan::RenameSymbol;
use crate::python::Program;
use crate::python::modules::Variable;
use crate::python::references::{self, Family, Form, Reach, Reference, Subject};
use crate::python::scopes::{Role, ScopeId, ScopeKind};
use crate::python::syntax::names;
use crate::report::{Code, Grade, Refusal};
use crate::rewrite::python::{members, outside};
use crate::text::Ranged;

/// A rename whose sites are settled.
struct Renaming<'n, 'p> {
    subject: Subject<'p>,
    /// As the user wrote it.
    new_name: &'n str,
    sites: Vec<Reference<'p>>,
    /// The variables that the sites belong to: the symbol's own, and those of its importers and overrides.
    variables: FxHashSet<Variable<'p>>,
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &RenameSymbol) -> Result<(), Refusal> {
    let named = cx.subject(cx.module(&step.target_file)?, &step.old_name, step.line, step.column)?;
    let new_name = step.new_name.as_str();
    Program::require_usable_name(new_name)?;
    let subject = fixed_names::renamable(&cx.types, named, new_name)?;
    let family = match &subject {
        Subject::Member { class, name } => {
            let family = Family::of(&cx.types, *class, name)?;
            fixed_names::require_own(&cx.types, &family, new_name)?;
            let wider = family.with_duck_types(&cx.types)?;
            Some(
                wider
                    .filter(|wider| fixed_names::require_own(&cx.types, wider, new_name).is_ok())
                    .unwrap_or(family),
            )
        }
        Subject::Variable(_) => None,
    };
    let mut found = match &family {
        Some(family) => {
            require_free_member(cx, family, new_name)?;
            references::of_family(&cx.types, family)?
        }
        None => references::find(&cx.types, &subject, Reach::SameName)?,
    };
    references::exposures(&cx.types, &subject, family.as_ref(), &mut found)?;

    let pins = outside::rename(cx, &subject, family.as_ref(), new_name, &mut found);
    cx.draft.warnings.append(&mut found.warnings);
    for (place, grade) in found.outside_python {
        if cx.decide(place.clone(), &references::grade_outside(cx.program, &subject, &place, grade)) {
            cx.draft.change.replace(&place.source, place.range, new_name);
        }
    }
    found.sites.retain(|site| cx.decide(site.place(), &site.grade) && site.form != Form::Indirect);
    if step.keep_old_name {
        old_name::keep(cx, &subject, new_name, &mut found.sites)?;
    }
    let names = found.sites.iter().filter(|site| site.form == Form::Name);
    let variables = names.filter_map(|site| Variable::at(site.module, site)).collect();
    let renaming = Renaming { subject, new_name, sites: found.sites, variables };

    capture::require_none(cx.program, &renaming)?;
    keywords::require_free(&cx.types, &renaming)?;
    edits::make(cx, &renaming)?;
    renaming.declare(cx, step.keep_old_name);
    pins.map_or(Ok(()), |importer| importer.write_exactly(&mut cx.draft.change))
}

fn require_free_member<'p>(cx: &Context<'p>, family: &Family<'p>, new_name: &str) -> Result<(), Refusal> {
    let new_name = &*names::normalized(new_name);
    if let (true, [_, second, ..]) = (names::is_class_private(new_name), &family.definers[..]) {
        let message = format!(
            "each class would get a private `{new_name}` of its own, and none would override another; choose \
             a name with fewer underscores"
        );
        return Err(Refusal::new(Code::InvalidName, message).at(second.module.place(&second.node.name)));
    }
    for &class in &family.definers {
        members::require_free(&cx.types, class, new_name)?;
        // A name that has such a form already is an uncertain site, or is refused for itself.
        if members::require_unnoticed(&cx.types, class, &family.name).is_ok() {
            members::require_unnoticed(&cx.types, class, new_name)?;
        }
    }
    Ok(())
}

impl<'p> Renaming<'_, 'p> {
    fn declare(&self, cx: &mut Context<'p>, keeps_old_name: bool) {
        let new_name = names::normalized(self.new_name).into_owned();
        let is_defined = |it: &&Variable<'p>| it.scope() == ScopeId::MODULE && it.bindings().next().is_some();
        for variable in self.variables.iter().filter(is_defined) {
            let file = variable.module.path().clone();
            let (name, new_file, new_name) = (variable.name().to_owned(), file.clone(), new_name.clone());
            cx.declare(Rebinding::TopLevel { file, name, new_file, new_name });
        }
        for site in self.sites.iter().filter(|site| matches!(site.grade, Grade::Uncertain(_))) {
            cx.declare(Rebinding::Deliberate { file: site.module.path().clone(), range: site.range() });
        }
        if let Some(publisher) = self.publisher().filter(|_| !keeps_old_name) {
            let (name, path) = (self.subject.qualified_name(), publisher.module.path());
            cx.warn(format!("{path} publishes `{name}`, so code outside this project may use the old name"));
        }
    }

    /// The variable through which a package offers the symbol, or the class that has it.
    fn publisher(&self) -> Option<Variable<'p>> {
        let publishes = |variable: &Variable<'p>| {
            let is_in_package = variable.module.path().stem() == "__init__"
                && variable.scope_kind() == ScopeKind::Module
                && !variable.name().starts_with('_');
            is_in_package || variable.occurrences().any(|it| it.role == Role::Export)
        };
        match &self.subject {
            Subject::Member { name, .. } if name.starts_with('_') => None,
            Subject::Member { class, .. } => class.variable().filter(publishes),
            Subject::Variable(_) => {
                self.variables.iter().copied().filter(publishes).min_by_key(|it| it.module.path())
            }
        }
    }
}
