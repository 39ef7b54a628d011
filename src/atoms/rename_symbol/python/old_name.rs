//! `keep_old_name`: each package that passes the symbol on goes on offering it under its old name too.

use crate::atoms::python::Context;
use crate::python::Module;
use crate::python::imports::users::{self, Way};
use crate::python::imports::{Address, paths};
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::references::{Form, Reference, Subject};
use crate::python::scopes::{Role, ScopeId};
use crate::python::syntax::layout;
use crate::report::{Code, Refusal};
use crate::text::{FilePath, Ranged, TextSize};

/// Writes the aliases, and takes the uses that go through them out of `sites`.
pub(super) fn keep<'p>(
    cx: &mut Context<'p>,
    subject: &Subject<'p>,
    new_name: &str,
    sites: &mut Vec<Reference<'p>>,
) -> Result<(), Refusal> {
    let program = cx.program;
    let Some(variable) =
        subject.variable().filter(|own| own.scope() == ScopeId::MODULE && !own.is_rebound_by_function())
    else {
        let message = "only a top-level name that keeps its value can be offered under its old name too";
        return Err(Refusal::new(Code::NotApplicable, message).at(subject.place(&cx.types)));
    };
    let (home, name) = (variable.module, variable.name());
    let inits = std::iter::successors(home.path().parent(), FilePath::parent)
        .map(|folder| folder.join("__init__.py"));
    let offers = |init: &FilePath| {
        init != home.path()
            && program.snapshot.is_file(init)
            && program.follow(program.module_attribute(&ModuleRef::File(init.clone()), name))
                == Meaning::Variable(variable)
    };
    let mut publishers = program.modules(&inits.filter(offers).collect::<Vec<_>>())?;
    for &package in &publishers {
        let brings = |import: &&crate::python::scopes::Import| {
            let from = program.imported_module(package.path(), import);
            import.scope == ScopeId::MODULE
                && import.alias.is_none_or(|alias| package.text(alias) == name)
                && (import.is_star() || import.member.as_deref() == Some(name))
                && program.follow(program.module_attribute(&from, name)) == Meaning::Variable(variable)
        };
        for import in package.scopes.imports.iter().filter(brings) {
            let line = format!("from {} import {new_name} as {name}", Address::of(import));
            let (source, statement) = (&package.source, import.statement);
            match layout::has_own_lines(source, statement) {
                true => cx.draft.change.insert(
                    source,
                    source.line_end(statement.end()),
                    format!("\n{}{line}", source.indentation(statement.start())),
                ),
                false => cx.draft.change.insert(source, statement.end(), format!("; {line}")),
            }
        }
    }
    let mut passing = publishers.clone();
    if publishers.is_empty() {
        for module in [home].into_iter().chain(program.twin(home)) {
            let Some(id) = module.scopes.bound_in(ScopeId::MODULE, name) else { continue };
            let last = Variable { module, id }.bindings().next_back().map(Ranged::range).unwrap_or_default();
            let statement = module
                .scopes
                .statements
                .iter()
                .find(|statement| statement.contains_range(last))
                .copied()
                .unwrap_or(last);
            let is_block = module.source.line_of(statement.start()) != module.source.line_of(statement.end());
            let gap = if is_block { "\n\n\n" } else { "\n" };
            let end = module.source.line_end(layout::with_comments(module, statement).end());
            cx.draft.change.insert(&module.source, end, format!("{gap}{name} = {new_name}"));
            publishers.push(module);
        }
    }
    for site in sites.iter().filter(|site| publishers.contains(&site.module)) {
        if site.module.scopes.occurrence_at(site.start()).is_some_and(|entry| entry.role == Role::Export) {
            let quote = &site.module.source.text()[site.end().to_usize()..][..1];
            let source = &site.module.source;
            let gap = if source.opens_line(site.start() - TextSize::new(1)) {
                format!("\n{}", source.indentation(site.start()))
            } else {
                " ".to_owned()
            };
            cx.draft.change.insert(
                source,
                site.end() + TextSize::new(1),
                format!(",{gap}{quote}{name}{quote}"),
            );
        }
    }
    let mut seen: Vec<&Module> = passing.clone();
    while let Some(owner) = passing.pop() {
        for user in users::find(program, owner, name)?
            .iter()
            .filter(|user| user.module != home && !publishers.contains(&user.module))
        {
            // What patches the package has to reach the package's own code.
            if user.patches() && paths::last_name(owner.path()) != paths::last_name(home.path()) {
                cx.ask(user.place(), format!("this would replace only the old name in {}", owner.path()));
            }
            let bound = match user.way {
                Way::Import(import) if import.alias.is_none() => Variable::at(user.module, user.range),
                Way::Star => user
                    .module
                    .scopes
                    .symbol_in(ScopeId::MODULE, name)
                    .map(|id| Variable { module: user.module, id }),
                _ => None,
            };
            let stays = |site: &Reference<'p>| {
                site.module == user.module
                    && (site.range == user.range
                        || site.form == Form::Name
                            && bound.is_some()
                            && Variable::at(site.module, site) == bound)
            };
            sites.retain(|site| !stays(site));
            if (bound.is_some() || matches!(user.way, Way::Star)) && !seen.contains(&user.module) {
                seen.push(user.module);
                passing.push(user.module);
            }
        }
    }
    Ok(())
}
