//! References to a module's variable: in the module, in its importers, and in strings.

use std::cell::OnceCell;

use super::mention::{IN_DAMAGE, Mention};
use super::strings::computed_head;
use super::strings::{Quoted, module_before, path_owner, quoted_type_owner};
use super::{
    Concern, Form, Reach, References, blind, computed, locals, namespaces, outside, reflection, rivals,
};
use crate::python::frameworks::django::settings;
use crate::python::glance::Glance;
use crate::python::imports::paths;
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Binder, Import, Occurrence, Role, ScopeId, ScopeKind};
use crate::python::syntax::nodes;
use crate::python::types::{Function, Type, Types, Value};
use crate::python::{Module, imports, pytest, stdlib};
use crate::report::{Grade, Refusal};
use crate::text::HOLE;
use crate::text::{self, TextRange, word_ranges};

pub(super) fn find<'p>(
    types: &Types<'p>,
    root: Variable<'p>,
    reach: Reach,
    concern: Concern,
    found: &mut References<'p>,
) -> Result<(), Refusal> {
    let (mut pending, mut done) = (vec![root], Vec::new());
    while let Some(next) = pending.pop() {
        if done.contains(&next) {
            continue;
        }
        done.push(next);
        if next.scope_kind() != ScopeKind::Module {
            locals::add_occurrences(next, found);
            continue;
        }
        let search = Search::new(types, next, reach)?;
        let aliases = search.run(found);
        let holders: Vec<_> =
            search.family.iter().copied().filter(|it| it.scope() == ScopeId::MODULE).collect();
        blind::add_for_global(types, &holders, concern, found);
        pending.extend(aliases.into_iter().filter(|_| reach == Reach::ThroughAliases));
    }
    Ok(())
}

/// The search for one name.
struct Search<'t, 'p> {
    types: &'t Types<'p>,
    root: Variable<'p>,
    reach: Reach,
    /// The modules that mention the name, and those that may build it from parts.
    modules: Vec<&'p Module>,
    builders: Vec<&'p Module>,
    /// The root, its twin in a stub, and each variable that gets it under the same name.
    family: Vec<Variable<'p>>,
    module_escapes: OnceCell<bool>,
}

impl<'t, 'p> Search<'t, 'p> {
    fn new(types: &'t Types<'p>, root: Variable<'p>, reach: Reach) -> Result<Self, Refusal> {
        let (modules, builders) = computed::modules_spelling(types.program, &[root.name()], false)?;
        let twin = types.program.twin(root.module).and_then(|module| global(module, root.name()));
        let family = [root].into_iter().chain(twin).collect();
        let mut search =
            Self { types, root, reach, modules, builders, family, module_escapes: OnceCell::new() };
        search.gather_family();
        Ok(search)
    }

    fn gather_family(&mut self) {
        let program = self.types.program;
        let mut links = Vec::new();
        for &module in &self.modules {
            let scopes = &module.scopes;
            let imports = scopes.imports.iter().filter(|it| it.member.as_deref() == Some(self.root.name()));
            for import in
                imports.filter(|it| it.alias.is_none_or(|alias| module.text(alias) == self.root.name()))
            {
                let bound = Variable::at(module, import.alias.unwrap_or(import.imported));
                links.extend(
                    bound
                        .filter(|it| it.scope_kind() != ScopeKind::Class)
                        .map(|it| (it, program.imported(module, import))),
                );
            }
            let Some(variable) = global(module, self.root.name()) else { continue };
            if !scopes.is_bound(variable.id) || variable.occurrences().any(|it| it.may_fall_through) {
                links.extend(
                    program.star_imported(module, variable.name(), &mut Vec::new()).map(|it| (variable, it)),
                );
            }
            links.extend(
                program
                    .twin(module)
                    .and_then(|twin| global(twin, variable.name()))
                    .map(|it| (variable, Meaning::Variable(it))),
            );
        }
        loop {
            let before = links.len();
            links.retain(|(variable, source)| {
                let joins = self.holds(source);
                if joins && !self.family.contains(variable) {
                    self.family.push(*variable);
                }
                !joins
            });
            if links.len() == before {
                return;
            }
        }
    }

    fn holds(&self, meaning: &Meaning<'p>) -> bool {
        matches!(meaning, Meaning::Variable(variable) if self.family.contains(variable))
    }

    /// Returns the variables that import the symbol under another name.
    fn run(&self, found: &mut References<'p>) -> Vec<Variable<'p>> {
        let mut aliases = Vec::new();
        for &variable in &self.family {
            for occurrence in variable.occurrences() {
                found.add(
                    variable.module,
                    occurrence,
                    Form::Name,
                    self.grade_occurrence(variable, occurrence),
                );
            }
        }
        for &module in &self.modules {
            for word in word_ranges(module.source.text(), self.root.name()) {
                if let Some(owner) = module_before(self.types.program, module, word) {
                    let grade = self.grade_owner(&self.types.of_meaning(Meaning::Module(owner)));
                    grade.into_iter().for_each(|grade| found.add(module, word, Form::Attribute, grade));
                    continue;
                }
                let mention = Mention::at(module, word);
                let import = match mention {
                    Mention::Name(it) if self.family.contains(&Variable { module, id: it.symbol }) => {
                        continue;
                    }
                    Mention::Name(it) => {
                        module.scopes.import_of(it).filter(|it| it.alias.is_none() && it.member.is_some())
                    }
                    Mention::AliasedImport(import) => Some(import),
                    _ => None,
                };
                match import.map(|import| (import, self.grade_import(module, import))) {
                    Some((import, Some(grade))) => {
                        let alias = Variable::at(module, import.alias.unwrap_or(word));
                        if grade != Grade::Resolved && import.alias.is_none() {
                            alias
                                .into_iter()
                                .flat_map(Variable::occurrences)
                                .for_each(|it| found.add(module, it, Form::Name, grade.clone()));
                        } else {
                            found.add(module, word, Form::AliasedImport, grade);
                            aliases.extend(alias.filter(|it| !self.family.contains(it)));
                        }
                    }
                    Some(_) => {}
                    None => self.add_mention(module, word, &mention, found),
                }
            }
        }
        for &variable in self.family.iter().filter(|it| it.scope() == ScopeId::MODULE) {
            namespaces::add_format_fields(variable, found);
        }
        for namesake in self.modules.iter().filter_map(|it| global(it, self.root.name())) {
            namespaces::add_mirror(self.types, namesake, found);
        }

        locals::add_own_name(self.types, self.root, found);
        locals::add_readers_by_name(self.root, found);
        computed::add_matches(
            self.types,
            &self.builders,
            self.root.name(),
            &|owner| self.may_own(owner),
            found,
        );
        outside::add_for_global(self.types.program, &self.family, &self.modules, found);
        aliases
    }

    fn grade_occurrence(&self, variable: Variable<'p>, occurrence: &Occurrence) -> Grade {
        let (program, module) = (self.types.program, variable.module);
        let is_root = variable == self.root || program.twin(module) == Some(self.root.module);
        if is_root && occurrence.may_fall_through {
            let is_else = stdlib::is_builtin(variable.name())
                || program.star_imported(module, variable.name(), &mut Vec::new()).is_some();
            if is_else {
                return Grade::Uncertain(
                    "it may run before the module binds this name, and then means another".to_owned(),
                );
            }
        }
        let has_other_values = || {
            variable.bindings().any(|it| {
                !module.scopes.import_of(it).is_some_and(|it| self.holds(&program.imported(module, it)))
            })
        };
        if !is_root && self.reach == Reach::ThroughAliases && occurrence.role.reads() && has_other_values() {
            return Grade::Uncertain("this file also binds the name to something else".to_owned());
        }
        Grade::Resolved
    }

    fn grade_import(&self, module: &'p Module, import: &Import) -> Option<Grade> {
        match self.types.program.imported_module(module.path(), import) {
            ModuleRef::Unknown(name)
                if self
                    .root
                    .module
                    .path()
                    .replace('/', ".")
                    .contains(&format!("{}.py", name.trim_start_matches('.'))) =>
            {
                Some(Grade::Uncertain(format!(
                    "`{name}` is not on any import path in sight, and may be {}",
                    self.root.module.path()
                )))
            }
            from @ ModuleRef::OneOf(_) => self.grade_owner(&Value::Module(from).into()),
            _ => self.holds(&self.types.program.imported(module, import)).then_some(Grade::Resolved),
        }
    }

    fn add_mention(
        &self,
        module: &'p Module,
        word: TextRange,
        mention: &Mention<'p>,
        found: &mut References<'p>,
    ) {
        let sees_it = || global(module, self.root.name()).is_some_and(|it| self.family.contains(&it));
        let doubt = |reason: &str| Some(Grade::Uncertain(reason.to_owned()));
        let (form, grade) = match mention {
            Mention::Attribute(attribute, _) => {
                (Form::Attribute, self.grade_owner(&self.types.of(module, &attribute.value)))
            }
            Mention::Name(parameter) if parameter.role == Role::Bind(Binder::Parameter) => {
                return self.add_fixture_request(module, parameter, found);
            }
            Mention::Quoted(_) if let Some(owner) = quoted_type_owner(self.types, module, word) => {
                (Form::Attribute, self.grade_owner(&owner))
            }
            Mention::Quoted(Quoted::AttributeOf(owner)) => {
                (Form::String, self.grade_owner(&owner.infer(self.types, module)))
            }
            Mention::Quoted(Quoted::Path { before, is_target })
                if self.may_be_computed_path(module, before, word, *is_target) =>
            {
                (
                    Form::String,
                    doubt("the start of this dotted path is computed, and may be the symbol's module"),
                )
            }
            Mention::Quoted(Quoted::Path { before, is_target }) => {
                let grade = self.grade_owner(&path_owner(self.types, module, before, word));
                (
                    Form::String,
                    if *is_target || settings::holds_settings(self.types.program, module) {
                        grade
                    } else {
                        grade.and(doubt("this string is the symbol's dotted path"))
                    },
                )
            }
            Mention::Quoted(Quoted::Code) if sees_it() || self.is_named_with_module(module, word) => {
                (Form::String, doubt("this string is run as code"))
            }
            Mention::Quoted(Quoted::Example { after_dot: false })
                if sees_it() || self.is_imported_by_example(module) =>
            {
                (Form::Documentation, Some(Grade::Resolved))
            }
            Mention::Quoted(Quoted::Alone | Quoted::KeyInto(_) | Quoted::KeyOf(_)) => {
                (Form::String, self.grade_bare_string(module, word))
            }
            Mention::Keyword(call) if let Some(owner) = patched_by_keyword(call) => (
                Form::Keyword,
                self.grade_owner(&match owner.as_string_literal_expr() {
                    Some(path) => path_owner(self.types, module, path.value.to_str(), word),
                    None => self.types.of(module, owner),
                }),
            ),
            Mention::Comment if sees_it() && is_type_comment(module, word) => {
                (Form::Documentation, Some(Grade::Resolved))
            }
            Mention::Damaged => (Form::Name, doubt(IN_DAMAGE)),
            _ => return,
        };
        grade.into_iter().for_each(|grade| found.add(module, word, form, grade));
    }

    /// Whether a dotted path that ends at `word` has a start with holes, which the symbol's module may fill.
    fn may_be_computed_path(
        &self,
        module: &'p Module,
        before: &str,
        word: TextRange,
        is_target: bool,
    ) -> bool {
        let program = self.types.program;
        let head = computed_head(program, module, before, word).filter(|head| head.contains(HOLE));
        let Some(home) = head.map(|head| head + before) else { return false };
        let mut names =
            self.family.iter().filter_map(|holder| program.module_name(holder.module.path(), module.path()));
        (is_target || home.contains(text::is_word_char))
            && !path_owner(self.types, module, before, word).is_known()
            && names.any(|name| text::fits(&home, &name))
    }

    /// Whether the code in a string, which has the name at `word`, takes it from something or names its module.
    fn is_named_with_module(&self, module: &Module, word: TextRange) -> bool {
        let string = module.tree().path_to(word).pop().map_or("", |it| module.text(it));
        Glance::at(module.source.text(), word).may_follow(&["."])
            || self.family.iter().any(|it| text::mentions(string, &paths::last_name(it.module.path())))
    }

    fn is_imported_by_example(&self, module: &Module) -> bool {
        let imports_it = |line: &str| {
            let (from, _) = line.trim_start().strip_prefix(">>> from ")?.split_once(" import ")?;
            let owner = self.types.program.find_module(module.path(), 0, from);
            self.holds(&self.types.program.module_attribute(&owner, self.root.name())).then_some(())
        };
        word_ranges(module.source.text(), self.root.name())
            .any(|it| imports_it(module.source.line_text(it.start())).is_some())
    }

    /// Whether `owner.name` is the symbol.
    fn grade_owner(&self, owner: &Type<'p>) -> Option<Grade> {
        let provides =
            |module: &ModuleRef| self.holds(&self.types.program.module_attribute(module, self.root.name()));
        let (mut is_ours, mut is_other, mut is_open) = (false, false, false);
        for value in owner.values() {
            match value {
                Value::None => {}
                Value::Module(ModuleRef::OneOf(modules)) => is_open |= modules.iter().any(provides),
                Value::Module(module) if provides(module) => is_ours = true,
                Value::Instance(class, _) if class.is("types:ModuleType") => is_open = true,
                // A settings object hands out a module's constants.
                Value::Instance(class, _) if self.is_constant() && self.types.is_dynamic(*class) => {
                    is_open = true
                }
                Value::Foreign if self.is_constant() && self.root.module.path().contains("settings") => {
                    is_open = true
                }
                Value::Unknown | Value::Foreign if self.module_escapes() => is_open = true,
                _ => is_other = true,
            }
        }
        if is_open || is_ours && is_other {
            return Some(Grade::Uncertain(format!(
                "the receiver may be the module {}",
                self.root.module.path()
            )));
        }
        is_ours.then_some(Grade::Resolved)
    }

    fn may_own(&self, owner: &Type<'p>) -> bool {
        self.grade_owner(owner).is_some()
    }

    fn is_constant(&self) -> bool {
        !self.root.name().contains(char::is_lowercase)
    }

    fn module_escapes(&self) -> bool {
        *self.module_escapes.get_or_init(|| {
            let holders = self.family.iter().filter(|it| {
                it.scope() == ScopeId::MODULE && (**it == self.root || it.module.path().stem() == "__init__")
            });
            holders.into_iter().any(|it| {
                rivals::is_used_as_value(self.types.program, &ModuleRef::File(it.module.path().clone()))
                    || self.modules.iter().any(|module| {
                        imports::computed::import_of(self.types.program, module, it.module).is_some()
                    })
            })
        })
    }

    /// A string that is just the name matters if something looks the module's names up by string.
    fn grade_bare_string(&self, module: &'p Module, word: TextRange) -> Option<Grade> {
        let path = module.tree().path_to(word);
        let callee = path.iter().rev().find_map(|node| nodes::last_name(&node.expr_call()?.func));
        let statement = path.iter().rfind(|node| node.is_statement()).map_or("", |it| module.text(it));
        if self.is_fixture() && matches!(callee, Some("usefixtures" | "getfixturevalue" | "lazy_fixture")) {
            return Some(Grade::Resolved);
        } else if text::mentions(statement, "__all__") && self.family.iter().any(|it| it.module == module) {
            return Some(Grade::Uncertain("it seems to go into `__all__`".to_owned()));
        }
        let homes = self.family.iter().map(|it| it.module).chain([module]).collect::<Vec<_>>();
        let lookup = homes.into_iter().flat_map(reflection::lookups).find(|lookup| {
            let owner = lookup.owner_type(self.types);
            owner.is_known() && self.may_own(&owner) && lookup.may_be_given(self.types, module, word)
        });
        let is_lazy_export = module.scopes.bound_in(ScopeId::MODULE, "__getattr__").is_some()
            && module.path().parent().is_some_and(|it| self.root.module.path().below(&it).is_some());
        match lookup {
            Some(lookup) => {
                Some(Grade::Uncertain(format!("{} looks the module's names up by string", lookup.place())))
            }
            None => is_lazy_export.then(|| {
                Grade::Uncertain("this module's `__getattr__` may look it up by this string".to_owned())
            }),
        }
    }

    fn is_fixture(&self) -> bool {
        Function::all_of(self.root).any(|it| pytest::is_fixture(it.module, it.node))
    }

    /// A test asks for a fixture by a parameter of the same name.
    fn add_fixture_request(&self, module: &'p Module, parameter: &Occurrence, found: &mut References<'p>) {
        if !self.is_fixture() {
            return;
        }
        let test = Function::around(module, parameter.range)
            .filter(|it| pytest::is_called_by_pytest(module, it.node));
        let grade = match test
            .map(|it| pytest::fixture_for(self.types.program, module, it.node, self.root.name()))
        {
            Some(Some(fixture)) if self.family.contains(&fixture) => Grade::Resolved,
            Some(None)
                if self.root.module.path().stem() != "conftest"
                    && !pytest::is_test_file(self.root.module.path()) =>
            {
                Grade::Uncertain("pytest may pass the fixture here, if its module is a plug-in".to_owned())
            }
            _ => return,
        };
        let variable = Variable { module, id: parameter.symbol };
        variable.occurrences().for_each(|it| found.add(module, it, Form::Name, grade.clone()));
    }
}

fn global<'p>(module: &'p Module, name: &str) -> Option<Variable<'p>> {
    Some(Variable { module, id: module.scopes.symbol_in(ScopeId::MODULE, name)? })
}

fn is_type_comment(module: &Module, word: TextRange) -> bool {
    let before = module.text(TextRange::new(module.source.line_start(word.start()), word.start()));
    before
        .split_once("# type:")
        .is_some_and(|(_, rest)| !rest.contains('#') && !rest.contains("ignore") && !rest.ends_with('.'))
}

/// The target of `patch.multiple(target, name=...)`, or of a like change to its `__dict__`.
pub(crate) fn patched_by_keyword(call: &ruff_python_ast::ExprCall) -> Option<&ruff_python_ast::Expr> {
    let (callee, first) = (nodes::dotted_name(&call.func).unwrap_or_default(), call.arguments.args.first());
    if callee.ends_with("patch.multiple") {
        return first;
    }
    let updated =
        call.func.as_attribute_expr().filter(|it| it.attr.as_str() == "update").map(|it| &*it.value);
    let members = first.filter(|_| callee.ends_with("patch.dict")).or(updated)?.as_attribute_expr()?;
    (members.attr.as_str() == "__dict__").then_some(&members.value)
}
