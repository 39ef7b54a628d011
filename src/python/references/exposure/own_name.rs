//! The `__name__` of a function or class.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use crate::workspace::FileKind;
use rustc_hash::FxHashSet;

use super::class_names::{self, catchers};
use super::name_reads::{NameOwner, is_printed, name_reads};
use super::shown::{self, is_in_message};
use crate::python::glance::Glance;
use crate::python::modules::Variable;
use crate::python::references::mention::{Mention, call_at, mentions, surroundings};
use crate::python::references::strings::Quoted;
use crate::python::references::{Form, Reference, References, outside};
use crate::python::scopes::ScopeKind;
use crate::python::syntax::nodes;
use crate::python::types::{Function, SourceClass, Type, Types, Value};
use crate::python::{Module, frameworks, pytest};
use crate::text::{self, Ranged, TextLen, TextRange, word_ranges};

struct Search<'t, 'p> {
    types: &'t Types<'p>,
    variable: Variable<'p>,
    class: Option<SourceClass<'p>>,
    /// The modules that may hold it or its instances as values, and those of a class's ancestors.
    users: Vec<&'p Module>,
    /// The parts of those modules that it can get to.
    holders: Vec<(&'p Module, TextRange)>,
    /// The code that it is handed to: decorators, a metaclass, functions that it is passed to.
    takers: Vec<(&'p Module, TextRange)>,
}

pub(super) fn add<'p>(types: &Types<'p>, variable: Variable<'p>, found: &mut References<'p>) {
    let class = types.of_variable(variable).values().iter().find_map(|it| it.class()?.source());
    if class.is_none() && is_only_called(types, variable, &found.sites) {
        return;
    }
    let is_error = class.is_some_and(|it| types.hierarchy(it).includes_standard(":BaseException"));
    let mut holders = Vec::new();
    // Only a module that can make something of a name needs its tree.
    for sites in found
        .sites
        .chunk_by(|a, b| a.module == b.module)
        .filter(|it| may_tell_names(it[0].module, class.map(|it| (types, it))))
    {
        holders.extend(
            sites.iter().filter(|it| !is_inert(it, is_error)).map(|it| (it.module, extent_of(it, is_error))),
        );
    }
    for hierarchy in class.map(|it| types.hierarchy(it)).iter() {
        holders.extend(hierarchy.sources().map(|it| (it.module, all_of(it.module))));
    }
    holders.extend(class.into_iter().flat_map(|it| class_names::readers_of_ancestors(types, it)));
    holders.dedup();
    let mut users: Vec<_> = holders.iter().map(|it| it.0).collect();
    users.sort_by_key(|it| it.path());
    users.dedup();
    let takers = takers(types, variable, class, &found.sites);
    let search = Search { types, variable, class, users, holders, takers };
    let is_read = search.add_reads(found);
    search.add_strings(is_read, found);
    if let Some(class) = class {
        class_names::add_lookups(types, variable.name(), found);
        search.add_shown(class, found);
        search.add_expectations(found);
    }
}

/// `Point = namedtuple("Point", ...)` has no class statement to infer, so its instances are told by syntax.
pub(super) fn add_for_made_class<'p>(variable: Variable<'p>, found: &mut References<'p>) {
    let is_own_name = |site: &Reference<'p>| {
        let maker = || {
            site.module
                .tree()
                .path_to(site.range)
                .into_iter()
                .rev()
                .find_map(|it| nodes::last_name(&it.expr_call()?.func))
        };
        site.form == Form::String
            && maker().is_some_and(|maker| {
                ["amedtuple", "amedTuple", "Enum", "Flag", "dataclass"].iter().any(|it| maker.ends_with(it))
            })
    };
    if !found.sites.iter().any(is_own_name) {
        return;
    }
    let mut users: Vec<_> = found.sites.iter().map(|it| it.module).collect();
    users.dedup();
    for module in users {
        for it in shown::values(module).iter().filter(|it| is_made_by(module, it.value, variable.name())) {
            found.doubt(module, it.value, Form::Indirect, reason(variable.name()));
        }
    }
}

impl<'p> Search<'_, 'p> {
    /// Returns whether the code in sight reads any `__name__`.
    fn add_reads(&self, found: &mut References<'p>) -> bool {
        let name = self.variable.name();
        let mut modules = self.users.clone();
        if self.class.is_some_and(|it| self.types.hierarchy(it).includes_standard(":BaseException")) {
            modules.extend(catchers(self.types.program).into_iter().filter(|it| !self.users.contains(it)));
        }
        modules.extend(self.takers.iter().map(|it| it.0).filter(|it| !self.users.contains(it)));
        modules.dedup();
        let reads: Vec<_> =
            modules.iter().flat_map(|&it| name_reads(it).map(move |read| (it, read))).collect();
        for &(module, read) in reads.iter().filter(|&&(module, read)| self.may_be_read_at(module, read)) {
            if is_in_message(module, read) {
                // Nobody can change a library's message.
                let own = module.path().is_in_project().then(|| module.place(read));
                found
                    .warnings
                    .extend(own.map(|place| format!("{place} may put the name `{name}` into a message")));
            } else if !shown::is_tested_without(module, read, name) {
                found.doubt(module, read, Form::Indirect, reason(name));
            }
        }
        !reads.is_empty()
    }

    fn may_be_read_at(&self, module: &'p Module, read: TextRange) -> bool {
        let covers = |&(home, extent): &(&Module, TextRange)| home == module && extent.contains_range(read);
        let is_handed = self.takers.iter().any(covers);
        if !is_handed && self.class.is_none() && !self.holders.iter().any(covers) {
            return false;
        }
        let Mention::Attribute(attribute, _) = Mention::at(module, read) else { return false };
        let owner = NameOwner::of(module, &attribute.value);
        let holds =
            |it: &(&Module, TextRange)| covers(it) && (it.1 == all_of(module) || owner != NameOwner::Field);
        let is_in_sight = match self.holders.iter().any(holds) {
            true => is_near(module, read, owner, self.variable.name(), self.class),
            false => self.class.is_some() && is_printed(module, read),
        };
        if !is_handed && !is_in_sight {
            return false;
        }
        let is_of_an_object = owner == NameOwner::ClassOfObject
            || owner == NameOwner::OwnClass && !attribute.value.is_name_expr();
        self.types.of(module, &attribute.value).values().iter().any(|value| match (value, self.class) {
            (Value::Class(named), _) if named.is(":object") => is_handed,
            (Value::Class(named), Some(class)) => self.types.hierarchy(class).includes(*named),
            (Value::Function(function, _), _) => function.variable() == Some(self.variable),
            (Value::Unknown, Some(_)) if is_of_an_object => self.makes_instances(module),
            (Value::Unknown, _) => is_handed && !is_of_an_object,
            _ => false,
        })
    }

    fn makes_instances(&self, module: &Module) -> bool {
        let calls =
            word_ranges(module.source.text(), self.variable.name()).filter_map(|word| call_at(module, word));
        calls
            .map(|call| surroundings(module, call.range()).0)
            .any(|outer| !matches!(outer[..], [.., AnyNodeRef::StmtRaise(_)]))
    }

    /// A string that spells the name matters if something may have made a key of `__name__`.
    fn add_strings(&self, is_read: bool, found: &mut References<'p>) {
        let (types, name) = (self.types, self.variable.name());
        let is_declarative = self.class.is_some_and(|it| types.is_declarative(it));
        let mut decorators = Function::all_of(self.variable).flat_map(|it| &it.node.decorator_list);
        let is_registered = decorators.any(|it| takes_name(types, self.variable.module, it));
        let is_wrapped = Function::all_of(self.variable)
            .flat_map(|it| &it.node.decorator_list)
            .any(|decorator| may_read_name(types, self.variable.module, decorator));
        let is_known_elsewhere = is_read || is_declarative || !self.takers.is_empty() || is_wrapped;
        if is_registered {
            outside::add(
                types.program,
                FileKind::Template,
                name,
                "its decorator may register it for this template",
                found,
                |_| true,
            );
        }
        let is_quoted = |text: &str, hit: TextRange| text[hit.end().to_usize()..].starts_with(['"', '\'']);
        for module in types.program.modules_where(&[name], is_quoted) {
            let quoted = mentions(module, name).filter(|(_, mention)| match mention {
                Mention::Quoted(Quoted::Alone | Quoted::KeyInto(_) | Quoted::KeyOf(_)) => true,
                Mention::Quoted(Quoted::Path { .. }) => is_declarative || is_registered,
                _ => false,
            });
            // The name of the own class is never that of a function.
            let may_read_it =
                |read| self.class.is_some() || NameOwner::at(module, read) != Some(NameOwner::OwnClass);
            for (word, _) in quoted.filter(|_| is_known_elsewhere || name_reads(module).any(may_read_it)) {
                let reason = format!("this string may be matched against the `__name__` of `{name}`");
                found.doubt(module, word, Form::String, reason);
            }
        }
    }

    /// A test's string that has the name as a `repr` or Python's own errors spell it.
    fn add_expectations(&self, found: &mut References<'p>) {
        let name = self.variable.name();
        let is_spelled_so = |text: &str, hit: TextRange| {
            let (before, after) = (&text[..hit.start().to_usize()], &text[hit.end().to_usize()..]);
            let opens_repr = after.trim_start_matches('\\').starts_with('(') && !before.ends_with('.');
            before.ends_with('<')
                || opens_repr
                || [" object", "' object", "'>", ".__init__()"].iter().any(|it| after.starts_with(it))
        };
        let files =
            self.types.program.files_where(&[name], is_spelled_so).into_iter().filter(pytest::is_test_file);
        for module in files.filter_map(|it| self.types.program.module(&it).ok()) {
            let hits =
                word_ranges(module.source.text(), name).filter(|&it| is_spelled_so(module.source.text(), it));
            for word in hits.filter(|&it| Mention::without_tree(module, it).is_none()) {
                if matches!(Mention::at(module, word), Mention::Quoted(Quoted::Prose | Quoted::Alone)) {
                    found.doubt(
                        module,
                        word,
                        Form::String,
                        "this test may expect the class's name in a text".to_owned(),
                    );
                }
            }
        }
    }

    /// A class shows its name; so may the text of its instances, and by `repr` that of an exception.
    fn add_shown(&self, class: SourceClass<'p>, found: &mut References<'p>) {
        let (types, hierarchy) = (self.types, self.types.hierarchy(class));
        let has_own_text = hierarchy.sources().any(|it| it.member_variable("__repr__").is_some());
        let is_named_in_text = is_named_in_text(types, class);
        let is_error = hierarchy.includes_standard(":BaseException");
        let may_show = |code: &str| is_named_in_text || may_show_class(code, is_error);
        for &module in &self.users {
            let held = self.holders.iter().filter(|it| it.0 == module).map(|it| it.1);
            let extents: Vec<_> = held.filter(|&it| may_show(module.text(it))).collect();
            let values = if extents.is_empty() { Vec::new() } else { shown::values(module) };
            for it in values.iter().filter(|it| extents.iter().any(|at| at.contains_range(it.value.range())))
            {
                // What a test expects is asked about where it is written.
                let is_expected = pytest::is_test_file(module.path())
                    && shown::expected_text(module, it.value.range()).is_some();
                if is_expected || shown::is_tested_without(module, it.value.range(), class.name()) {
                    continue;
                }
                let value = types.of(module, it.value);
                let shows_name = value.values().iter().any(|value| match value {
                    Value::Class(shown) => shown.source().is_some() && hierarchy.includes(*shown),
                    Value::Instance(shown, _) => {
                        is_error && it.as_code && !has_own_text && hierarchy.includes(*shown)
                    }
                    _ => false,
                });
                if shows_name || is_named_in_text && shown::holds(types, &[class], &value, true) {
                    found.doubt(module, it.value, Form::Indirect, reason(class.name()));
                }
            }
        }
    }
}

fn reason(name: &str) -> String {
    format!("this makes data of the name `{name}`")
}

/// Whether the function is never a value, so that nothing can read its name.
fn is_only_called<'p>(types: &Types<'p>, variable: Variable<'p>, sites: &[Reference<'p>]) -> bool {
    let is_harmless = |site: &Reference<'p>| {
        let is_read = site.module.scopes.occurrence_at(site.start()).is_none_or(|it| it.role.reads());
        match site.form {
            Form::Documentation => true,
            Form::Name | Form::Attribute if !is_read => true,
            Form::Name | Form::Attribute => Glance::at(site.module.source.text(), site).may_precede("("),
            _ => false,
        }
    };
    let mut decorators = Function::all_of(variable).flat_map(|it| &it.node.decorator_list);
    variable.scope_kind() != ScopeKind::Class
        && decorators.all(|it| types.is_transparent(variable.module, it))
        && sites.iter().all(is_harmless)
}

/// What one with a model makes of the name is asked about where it stands.
fn may_read_name<'p>(types: &Types<'p>, module: &'p Module, decorator: &'p ast::Decorator) -> bool {
    !types.is_transparent(module, decorator)
        && frameworks::decorator_model(types, module, decorator).is_none_or(|model| model.standard)
}

/// Whether the decorator keeps the name of what it gets, or cannot be read and is a method of a registry.
fn takes_name<'p>(types: &Types<'p>, module: &'p Module, decorator: &'p ast::Decorator) -> bool {
    let callee = nodes::decorator_callee(decorator);
    let is_of_an_object = callee.is_attribute_expr() && types.program.library_name(module, callee).is_none();
    may_read_name(types, module, decorator)
        && is_of_an_object
        && types.hook(module, callee).is_some_and(|hook| hook.is_opaque() || hook.uses(&["__name__"]))
}

/// False if the module neither reads a `__name__` nor can turn the class or an instance into text with its name.
fn may_tell_names<'p>(module: &Module, class: Option<(&Types<'p>, SourceClass<'p>)>) -> bool {
    name_reads(module).next().is_some()
        || class.is_some_and(|(types, class)| {
            is_named_in_text(types, class)
                || may_show_class(
                    module.source.text(),
                    types.hierarchy(class).includes_standard(":BaseException"),
                )
        })
}

/// Whether the text of an instance has the name of its class.
fn is_named_in_text<'p>(types: &Types<'p>, class: SourceClass<'p>) -> bool {
    let hierarchy = types.hierarchy(class);
    let texts =
        hierarchy.sources().flat_map(|it| ["__repr__", "__str__"].map(|name| it.member_variable(name)));
    let mut texts: Vec<_> = texts.flatten().flat_map(Function::all_of).collect();
    // A framework's text is for debugging, unless it is what `str` gives.
    if frameworks::Lineage::of(types, class).is_described() {
        let nearest = texts.iter().copied().find(|text| text.name() == "__str__");
        texts.retain(|&text| text.module.path().is_in_project() || Some(text) == nearest);
    }
    let is_record = hierarchy.is_enum() || types.is_record(class) && !hierarchy.is_typed_dict();
    is_record && texts.iter().all(|it| it.name() != "__repr__")
        || texts.iter().any(|it| name_reads(it.module).any(|read| it.node.range.contains_range(read)))
}

fn may_show_class(code: &str, is_error: bool) -> bool {
    let is_shown =
        |word: Glance<'_>| word.may_precede("(") && word.may_follow(&["print", "str", "repr", "{", ","]);
    word_ranges(code, "type").any(|word| is_shown(Glance::at(code, word)))
        || is_error && ["except", "print"].iter().all(|it| text::mentions(code, it))
}

/// Whether the site only imports, raises, catches or tests for the symbol.
fn is_inert(site: &Reference<'_>, is_error: bool) -> bool {
    let module = site.module;
    if site.form == Form::Documentation || is_plainly_inert(site) {
        return true;
    }
    let holder =
        module.tree().path_to(site.range).into_iter().rfind(|it| it.is_statement() || it.is_except_handler());
    let is_kept_there = match holder {
        Some(AnyNodeRef::StmtRaise(_)) => true,
        Some(AnyNodeRef::StmtClassDef(_)) => is_error,
        Some(AnyNodeRef::ExceptHandlerExceptHandler(handler)) => handler.name.is_none(),
        _ => false,
    };
    is_kept_there || taking_call(module, site.range).is_some_and(only_tests)
}

/// The commonest spellings of that, which spare the module's tree. Any other is left to the tree.
pub(super) fn is_plainly_inert(site: &Reference<'_>) -> bool {
    let (source, range) = (&site.module.source, site.range);
    let (before, after) =
        (&source[TextRange::up_to(range.start())], &source.text()[range.end().to_usize()..]);
    let line = source[TextRange::new(source.line_start(range.start()), range.start())].trim_start();
    let tester = before
        .trim_end()
        .strip_suffix('(')
        .filter(|it| !it.rsplit('\n').next().unwrap_or_default().contains('#'));
    let tester = tester.and_then(|it| it.rsplit(|it| !text::is_word_char(it)).next());
    site.module.scopes.imports.iter().any(|it| it.statement.contains_range(range))
        || site.form == Form::Name
            && (line == "raise "
                || line == "except " && after.starts_with(':')
                || after.starts_with([',', ')']) && tester.is_some_and(is_tester))
}

/// An exception stays in the function that catches or makes it, unless that hands it out.
fn extent_of(site: &Reference<'_>, is_error: bool) -> TextRange {
    let (module, scopes) = (site.module, &site.module.scopes);
    let hands_out = |node: &AnyNodeRef<'_>| match node {
        AnyNodeRef::StmtAssign(it) => it.targets.iter().any(Expr::is_attribute_expr),
        other => other.is_stmt_return() || other.is_expr_yield(),
    };
    let is_kept = is_error && !module.tree().path_to(site.range).iter().any(hands_out);
    let around = scopes.ancestors(scopes.scope_at(site.range)).map(|it| scopes.scope(it));
    let function = around.filter(|it| is_kept && it.kind == ScopeKind::Function).last();
    function.map_or(all_of(module), |it| it.range)
}

fn all_of(module: &Module) -> TextRange {
    TextRange::up_to(module.source.text().text_len())
}

pub(super) fn only_tests(call: &ast::ExprCall) -> bool {
    nodes::last_name(&call.func).is_some_and(is_tester)
}

fn is_tester(function: &str) -> bool {
    function.starts_with("assert") || matches!(function, "isinstance" | "issubclass" | "raises")
}

fn is_made_by(module: &Module, value: &Expr, class: &str) -> bool {
    let is_direct = |value: &Expr| match value {
        Expr::Call(call) => nodes::last_name(&call.func) == Some(class),
        Expr::Attribute(member) => nodes::last_name(&member.value) == Some(class),
        _ => {
            !value.is_name_expr()
                && !value.is_f_string_expr()
                && word_ranges(module.text(value), class)
                    .any(|word| call_at(module, word + value.start()).is_some())
        }
    };
    let bindings =
        value.as_name_expr().and_then(|it| Variable::at(module, it)).into_iter().flat_map(Variable::bindings);
    let mut assigned = bindings.filter_map(|it| match module.tree().path_to(it.range)[..] {
        [.., AnyNodeRef::StmtAssign(assignment), _] => Some(&*assignment.value),
        _ => None,
    });
    is_direct(value) || assigned.any(is_direct)
}

fn takers<'p>(
    types: &Types<'p>,
    variable: Variable<'p>,
    class: Option<SourceClass<'p>>,
    sites: &[Reference<'p>],
) -> Vec<(&'p Module, TextRange)> {
    let of_functions = Function::all_of(variable).flat_map(|it| &it.node.decorator_list);
    let decorators = of_functions.chain(class.iter().flat_map(|it| &it.node.decorator_list));
    let decorators = decorators.filter(|decorator| may_read_name(types, variable.module, decorator));
    let mut code: Vec<_> =
        decorators.map(|it| types.of(variable.module, nodes::decorator_callee(it))).collect();
    code.extend(class.and_then(|it| types.metaclass(it.into())));
    // `registry.add(handler)` is a decorator written out.
    // To read a property gives its result, and not the function.
    let is_read_as_value = class.is_some()
        || !Function::all_of(variable).all(|it| {
            it.is_property() && it.node.decorator_list.iter().all(|own| types.is_transparent(it.module, own))
        });
    for site in sites.iter().filter(|it| {
        (it.form == Form::Name || it.form == Form::Attribute && is_read_as_value) && !is_plainly_inert(it)
    }) {
        let call = taking_call(site.module, site.range).filter(|call| {
            !only_tests(call)
                && frameworks::model_of(types, site.module, &call.func).is_none_or(|model| model.standard)
        });
        code.extend(call.map(|it| types.of(site.module, &it.func)));
    }
    let extents = code.iter().flat_map(Type::values).filter_map(|value| match value {
        Value::Function(function, _) => Some((function.module, function.node.range)),
        other => other.class()?.source().map(|it| (it.module, it.node.range)),
    });
    let mut seen = FxHashSet::default();
    extents.filter(|it| seen.insert(*it)).collect()
}

/// The call that is passed the name at `argument`, alone or in a list.
pub(super) fn taking_call(module: &Module, argument: TextRange) -> Option<&ast::ExprCall> {
    Glance::at(module.source.text(), argument).may_be_listed().then_some(())?;
    let is_wrapping =
        |node: &AnyNodeRef<'_>| node.is_expr_list() || node.is_expr_tuple() || node.is_keyword();
    let mut outer = surroundings(module, argument).0.into_iter().rev().skip_while(is_wrapping);
    outer.next()?.arguments().and(outer.next()?.expr_call())
}

/// Whether the `__name__` at `read` can be that of a function, or of `class`.
fn is_near(
    module: &Module,
    read: TextRange,
    owner: NameOwner,
    name: &str,
    class: Option<SourceClass<'_>>,
) -> bool {
    let is_own = owner == NameOwner::OwnClass;
    let may_derive = |class: SourceClass<'_>| {
        let around = module
            .scopes
            .class_around(module.scopes.scope_at(read))
            .and_then(|it| module.scopes.scope(it).name);
        around.is_some_and(|it| {
            module == class.module
                || class.node.arguments.is_some() && word_ranges(module.source.text(), name).next().is_none()
                || class.module.text(class.node).contains(module.text(it))
        })
    };
    match class {
        Some(class) if is_own => may_derive(class),
        Some(_) => true,
        None => !is_own && owner != NameOwner::ClassOfObject,
    }
}
