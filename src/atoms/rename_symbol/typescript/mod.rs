//! Finds the references, has the doubtful ones decided, checks that the new name is free, and edits.

mod capture;
mod destructured;
mod edits;
mod members;
mod old_name;
mod outside;
mod styles;

use oxc_semantic::SymbolFlags;

use crate::analysis::language::Language;
use crate::atoms::typescript::Context;
use crate::plan::RenameSymbol;
use crate::report::{Code, Refusal};
use crate::typescript::frameworks::files;
use crate::typescript::modules::Exporter;
use crate::typescript::references::{self, Form, Reach, Reference, Subject};
use crate::typescript::scopes::{Role, TOP};
use crate::typescript::syntax::{Node, names};
use crate::typescript::{Program, Space, Symbol};

/// A rename whose sites are settled.
struct Renaming<'n, 'p> {
    program: &'p Program,
    subject: Subject<'p>,
    space: Space,
    new_name: &'n str,
    sites: Vec<Reference<'p>>,
    /// The imports that keep the old name as an alias, since the new one would not do in their file.
    aliased: Vec<Symbol<'p>>,
}

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &RenameSymbol) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let subject = cx.subject(module, &step.old_name, step.line, step.column)?;
    if !subject.module().path().is_in_project() {
        let message = format!("`{}` belongs to a library, which is never edited", subject.name());
        return Err(Refusal::new(Code::LibrarySymbol, message).at(subject.place()));
    }
    if subject.name() == step.new_name {
        return Err(Refusal::new(Code::NotApplicable, format!("it is called `{}` already", step.new_name))
            .at(subject.place()));
    }
    match subject {
        _ if step.keep_old_name => rename(cx, subject, step),
        Subject::Member(module, name) if let Some(sheet) = styles::sheet_at(cx.program, module, name) => {
            styles::rename(cx, &sheet, subject.name(), &step.new_name)
        }
        Subject::Member(module, name) => members::rename(cx, module, name, &step.new_name),
        _ => rename(cx, subject, step),
    }
}

fn rename<'p>(cx: &mut Context<'p>, subject: Subject<'p>, step: &RenameSymbol) -> Result<(), Refusal> {
    let (program, new_name) = (cx.program, step.new_name.as_str());
    let space = if let Subject::Variable(_, space) = subject { space } else { Space::ALL };
    require_renamable(program, subject, new_name)?;
    let mut found = references::of_subject(program, subject, Reach::SameName)?;
    if let Subject::Variable(symbol, space) = subject {
        references::exposures(program, symbol, space, &mut found);
        if space.meets(Space::VALUE) {
            references::add_library_readers(&cx.types, symbol, &mut found);
            outside::settle_definition(cx, symbol, new_name)?;
        }
    }
    if let Subject::Export(module, export) = subject
        && let Some(framework) = files::looking_for(program, module, &export.name)
    {
        cx.ask(subject.place(), format!("{framework} looks up an export called `{}`", export.name));
    }
    for exporter in &found.exporters {
        let looking = |name| Some((files::looking_for(program, exporter.module, name)?, name));
        let passed_on = (exporter.module != subject.module()).then(|| looking(subject.name())).flatten();
        if let Some((framework, name)) = passed_on.or_else(|| looking(new_name)) {
            let spelled = exporter.exports_named(subject.name()).next().map(|export| export.range);
            cx.ask(
                exporter.module.place(spelled.unwrap_or_default()),
                format!("{framework} looks up an export called `{name}`"),
            );
        }
    }
    if step.keep_old_name {
        old_name::keep(cx, subject, new_name, &mut found)?;
    }
    capture::require_free_exports(program, &found.exporters, new_name)?;
    for (place, reason) in found.outside {
        if cx.ask(place.clone(), reason) {
            cx.draft.change.replace(&place.source, place.range, new_name);
        }
    }
    found.sites.retain(|site| cx.decide(site.place(), &site.grade) && site.form != Form::Indirect);
    let mut renaming =
        Renaming { program, subject, space, new_name, sites: found.sites, aliased: Vec::new() };
    renaming.aliased = capture::settle(&renaming)?;
    edits::make(&renaming, &mut cx.draft.change)?;
    if let Some(publisher) =
        found.exporters.iter().find(|it| !step.keep_old_name && is_entry_point(program, **it))
    {
        let (name, path) = (subject.name(), publisher.module.path());
        cx.warn(format!("{path} publishes `{name}`, so code outside this project may use the old name"));
    }
    Ok(())
}

fn require_renamable<'p>(program: &'p Program, subject: Subject<'p>, new_name: &str) -> Result<(), Refusal> {
    Program::require_usable_name(new_name)?;
    let refuse = |code, message: String| Err(Refusal::new(code, message).at(subject.place()));
    let name = subject.name();
    let (symbol, space) = match subject {
        Subject::Variable(symbol, space) => (symbol, space),
        Subject::Export(_, export) if *export.name != *name || name == "default" => {
            return refuse(
                Code::NotApplicable,
                "a default export has no name; rename what it exports".to_owned(),
            );
        }
        _ => return Ok(()),
    };
    if space.meets(Space::TYPE) && symbol.import().is_none() && names::is_type_keyword(new_name) {
        return refuse(
            Code::InvalidName,
            format!("`{new_name}` has a meaning of its own in types; choose another name"),
        );
    }
    let is_shared = program.is_global(symbol)
        && program.is_known_global(name)
        && symbol.flags().intersects(SymbolFlags::Interface | SymbolFlags::Namespace);
    if is_shared || program.merged(symbol).iter().any(|it| !it.module.path().is_in_project()) {
        return refuse(
            Code::LibrarySymbol,
            format!("`{name}` adds to a declaration of a library, so its name has to stay"),
        );
    }
    if symbol.import().is_none()
        && symbol.declarations(space & Space::VALUE).any(|it| it.flags.is_ambient())
        && !is_described(program, symbol)
    {
        return refuse(
            Code::LibrarySymbol,
            format!("`{name}` is only declared here, and what defines it would keep the old name"),
        );
    }
    let is_parameter = symbol.flags().is_function_scoped_declaration() || symbol.flags().is_type_parameter();
    if name.starts_with('_')
        && !new_name.starts_with('_')
        && !symbol.is_top_level()
        && symbol.occurrences().all(|it| it.role == Role::Declaration)
        && program.config(symbol.module).is_on(if is_parameter {
            "noUnusedParameters"
        } else {
            "noUnusedLocals"
        })
    {
        return refuse(
            Code::InvalidName,
            format!("`{name}` is unused, which this project allows only with an underscore; keep that"),
        );
    }
    let is_jsx_namespace = |it: Node<'_>| {
        it.kind().as_ts_namespace_declaration().is_some()
            && it.children().next().is_some_and(|it| it.text() == "JSX")
    };
    let mut declarations = symbol.declarations(space).map(|it| Node::new(symbol.module, it.node));
    if declarations.any(|it| {
        it.upward().take_while(|it| !it.is_function()).any(is_jsx_namespace)
            && !symbol.flags().is_type_parameter()
    }) {
        return refuse(
            Code::NameIsBehavior,
            format!("the compiler looks up `{name}` by its name to check JSX"),
        );
    }
    if program.is_used_by_jsx(symbol, &[]) {
        return refuse(
            Code::NameIsBehavior,
            format!("the JSX in this file is compiled to calls of `{name}`; change the JSX settings first"),
        );
    }
    Ok(())
}

/// Whether an ambient value has its definition in the project, or is only there to be used in types.
fn is_described(program: &Program, symbol: Symbol<'_>) -> bool {
    let is_read = || symbol.occurrences().any(|it| it.role == Role::Read);
    let is_local = !symbol.declared().is_exported() && !program.is_global(symbol);
    program.twin_of(symbol.module.path()).is_some()
        || program.is_global(symbol) && symbol.flags().is_function_scoped_declaration()
        || symbol.flags().is_value_module()
        || (is_local || !symbol.module.is_declaration_file() && symbol.flags().is_const_variable())
            && !is_read()
        || symbol.nodes(Space::VALUE).all(|it| it.as_formal_parameter().is_some())
}

fn is_entry_point(program: &Program, exporter: Exporter<'_>) -> bool {
    let package = program
        .package_of(exporter.module.path())
        .filter(|it| exporter.scope == TOP && it.1["private"] != true);
    package.is_some_and(|it| program.entry_points(&it.0).contains(exporter.module.path()))
}
