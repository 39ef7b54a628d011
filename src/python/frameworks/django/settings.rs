//! The settings of a Django project, which code reads through `django.conf.settings` and tests override by keyword.

use crate::libraries::python::Grammar;
use crate::python::frameworks::{model_of, uses};
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::references::{self, Form, Mention, Owner, Quoted, References};
use crate::python::scopes::ScopeId;
use crate::python::syntax::nodes;
use crate::python::types::Types;
use crate::python::{Module, Program, pytest};
use crate::report::Grade;
use crate::text::{Ranged, TextRange};

/// Django and its usual companions read these, though Django has no default for them.
const WITHOUT_DEFAULT: [&str; 5] =
    ["ROOT_URLCONF", "SITE_ID", "ASGI_APPLICATION", "REST_FRAMEWORK", "CELERY_*"];

/// Django loads what a dotted path in such a module names.
pub(crate) fn holds_settings(program: &Program, module: &Module) -> bool {
    module.path().contains("settings") && !pytest::is_test_file(module.path()) && uses(program, &["django"])
}

/// Does nothing unless the global is a setting.
pub(crate) fn add_references<'p>(types: &Types<'p>, global: Variable<'p>, found: &mut References<'p>) {
    let (program, name) = (types.program, global.name());
    let is_settings = |module: &Module| module.path().contains("settings");
    if name.contains(char::is_lowercase) || !holds_settings(program, global.module) {
        return;
    }
    let is_theirs = |module, value| {
        model_of(types, module, value).is_some_and(|model| model.grammar == Some(Grammar::Settings))
    };
    for module in program.modules_where(&[name], |_, _| true) {
        for (word, mention) in references::mentions(module, name) {
            let form = match mention {
                Mention::Attribute(read, _) if is_theirs(module, &read.value) => Form::Attribute,
                Mention::Keyword(call) if is_theirs(module, &call.func) => Form::Keyword,
                Mention::Quoted(Quoted::AttributeOf(Owner::Expression(owner)))
                    if is_theirs(module, owner) =>
                {
                    Form::String
                }
                // pytest-django's fixture, and a test case of unknown ancestry.
                Mention::Attribute(read, _)
                    if nodes::last_name(&read.value) == Some("settings")
                        && !types.of(module, &read.value).is_known() =>
                {
                    found.doubt(module, word, Form::Attribute, "this may be Django's settings");
                    continue;
                }
                Mention::Keyword(call)
                    if nodes::last_name(&call.func)
                        .is_some_and(|callee| callee.contains("settings") || callee == "configure") =>
                {
                    found.doubt(module, word, Form::Keyword, "this may override the setting");
                    continue;
                }
                Mention::Name(_) if is_settings(module) && !found.has(module, word) => {
                    found.doubt(
                        module,
                        word,
                        Form::Name,
                        "this module may give the same setting another value",
                    );
                    continue;
                }
                _ => continue,
            };
            found.settle(module, word, form, Some(Grade::Resolved));
        }
    }
    if let Some(binding) = global.bindings().next().filter(|_| is_read_by_library(types, global)) {
        let reason = format!("Django or an installed app reads the setting `{name}` by this name");
        found.doubt(global.module, TextRange::empty(binding.end()), Form::Indirect, reason);
    }
}

fn is_read_by_library<'p>(types: &Types<'p>, setting: Variable<'p>) -> bool {
    let (program, module, name) = (types.program, setting.module, setting.name());
    let defaults = program.find_module(module.path(), 0, "django.conf.global_settings");
    let mut apps = Vec::new();
    let installed =
        module.scopes.bound_in(ScopeId::MODULE, "INSTALLED_APPS").map(|id| Variable { module, id });
    for value in installed
        .into_iter()
        .flat_map(Variable::bindings)
        .filter_map(|binding| nodes::assigned_value(&module.tree().path_to(binding.range)))
    {
        nodes::walk(value, &mut |node| {
            apps.extend(node.expr_string_literal().and_then(|app| app.value.to_str().split('.').next()));
            true
        });
    }
    let reads_it = |app: &str| match program.find_module(module.path(), 0, app) {
        ModuleRef::File(path) if !path.is_in_project() && app != "django" => path
            .parent()
            .is_some_and(|folder| !program.snapshot.library_files_mentioning(&folder, &[name]).is_empty()),
        _ => false,
    };
    WITHOUT_DEFAULT.iter().any(|pattern| crate::text::fits(pattern, name))
        || program.module_attribute(&defaults, name) != Meaning::Unbound
        || apps.into_iter().any(reads_it)
}
