//! Follows the object of a module or a namespace from where it is had to where it is used.
//!
//! `a.name` after an import is plain from the scopes. Here is the rest: dynamic imports, patterns, spies and
//! mocks, and the places where the object gets out of sight.

use oxc_ast::AstKind;
use oxc_ast::ast::{self, Argument, BindingPattern, Expression, PropertyKey, TSImportTypeQualifier};
use oxc_semantic::NodeId;
use rustc_hash::FxHashSet;

use super::Form;
use super::narrowing::{files_with_bare, may_do_more_than_select, may_pass_on};
use crate::report::Refusal;
use crate::text::{FilePath, TextRange};
use crate::typescript::modules::{Exporter, Meaning, commonjs};
use crate::typescript::scopes::{
    Exported, Imported, Occurrence, Request, RequestKind, Role, ScopeKind, TOP, WHOLE_MODULE,
};
use crate::typescript::syntax::{Spanned, nodes};
use crate::typescript::{Module, Program, Space};

/// What some code does with the object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// It takes the member that was asked about.
    Named(TextRange, Form, Space),
    /// It lists the members, computes a key, or hands the object on.
    Whole(TextRange),
    /// A promise of it, or its type, gets out of sight.
    Loose,
    /// A CommonJS module exports it, or its members. Who takes it from there is followed too.
    HandedOn,
}

struct Follower<'a, 'p> {
    module: &'p Module,
    name: &'a str,
    found: &'a mut Vec<(&'p Module, Access)>,
}

/// The exporters, and the modules whose `export *` leads to one and that `still_exports`.
pub(crate) fn with_stars<'p>(
    program: &'p Program,
    mut exporters: Vec<Exporter<'p>>,
    still_exports: impl Fn(Exporter<'p>) -> bool,
) -> Result<Vec<Exporter<'p>>, Refusal> {
    let mut done = 0;
    while done < exporters.len() {
        let files = files_of(&exporters[done..]);
        done = exporters.len();
        for requester in program.requesters_where(&files, may_pass_on)? {
            let barrel = Exporter::file(requester.module);
            let passes_on = barrel.passed_on().any(|it| it.range == requester.request.range);
            if passes_on && !exporters.contains(&barrel) && still_exports(barrel) {
                exporters.push(barrel);
            }
        }
    }
    Ok(exporters)
}

/// The uses of the exporters' objects that concern `name`, other than a plain `a.name`.
pub(crate) fn accesses<'p>(
    program: &'p Program,
    exporters: &[Exporter<'p>],
    name: &str,
) -> Result<Vec<(&'p Module, Access)>, Refusal> {
    accesses_within(program, exporters, name, &mut Vec::new())
}

/// Where `module` takes `name` from the object that its `request` gives.
pub(super) fn named_in(module: &Module, request: &Request, name: &str) -> Vec<(TextRange, Form)> {
    let mut found = Vec::new();
    Follower { module, name, found: &mut found }.request(request);
    let named =
        |(_, access)| if let Access::Named(range, form, _) = access { Some((range, form)) } else { None };
    found.into_iter().filter_map(named).collect()
}

/// `outer` are the exports that hold one of the objects, and are being followed.
fn accesses_within<'p>(
    program: &'p Program,
    exporters: &[Exporter<'p>],
    name: &str,
    outer: &mut Vec<(&'p Module, NodeId)>,
) -> Result<Vec<(&'p Module, Access)>, Refusal> {
    let (mut found, mut holders) = (Vec::new(), Vec::new());
    let (mut objects, mut exported_as) = (Vec::new(), Vec::<&str>::new());
    for &exporter in exporters {
        match exporter.module.scopes.scope(exporter.scope).kind {
            ScopeKind::Members(owner) => {
                objects.push(Meaning::Symbol(exporter.module.symbol(owner)));
                holders.push(exporter.module);
            }
            _ => objects.push(Meaning::Module(exporter)),
        }
    }
    for requester in program.requesters_where(&files_of(exporters), may_do_more_than_select)? {
        Follower { module: requester.module, name, found: &mut found }.request(requester.request);
        holders.push(requester.module);
    }
    let (mut done, mut visited, mut followed) = (0, FxHashSet::default(), FxHashSet::default());
    while let Some(&module) = holders.get(done) {
        done += 1;
        // A file is looked at again once the object is known under more names.
        let known = exported_as.len();
        if !visited.insert((module, known)) {
            continue;
        }
        let holds = |symbol| may_hold(program, module, symbol, exporters, &exported_as[..known]);
        let own =
            objects.iter().filter_map(|it| it.symbol()).filter(|it| it.module == module).map(|it| it.id);
        let symbols: Vec<_> = module
            .scopes
            .links
            .imports
            .iter()
            .map(|it| it.symbol)
            .chain(own)
            .filter(|&it| holds(it))
            .collect();
        let names: Vec<_> = symbols
            .iter()
            .map(|&it| module.symbol(it).name())
            .chain(exported_as[..known].iter().copied())
            .collect();
        for occurrence in module.occurrences_spelling(&names) {
            let members = module.scopes.members_after(occurrence);
            let ends_in_name =
                members.last().is_some_and(|it| exported_as[..known].contains(&module.text(*it)));
            let may_be_it = if members.is_empty() {
                occurrence.symbol.is_some_and(|it| symbols.contains(&it))
            } else {
                ends_in_name
            };
            if may_be_it
                && occurrence.role != Role::Declaration
                && occurrence.space != Space::TYPE
                && ends_at(program, module, occurrence, &objects)
            {
                let node = members
                    .last()
                    .map_or(occurrence.node, |it| module.parent(module.node_at(*it).node_id()).node_id());
                Follower { module, name, found: &mut found }.object(node);
            }
        }
        for export in &module.scopes.links.exports {
            let may_be_it = match &export.target {
                Exported::Namespace(request) => {
                    leads_to(program, module, &module.scopes.links.requests[*request], exporters)
                }
                Exported::Value(node) => commonjs::required(module, *node)
                    .is_some_and(|it| leads_to(program, module, it, exporters)),
                Exported::From(_, name, _) => exported_as.contains(&&**name),
                _ => export.symbol().is_some_and(|it| symbols.contains(&it)),
            };
            let meaning =
                || program.export(Exporter { module, scope: export.scope }, &export.name, Space::ALL);
            if !may_be_it || !objects.contains(&meaning()) || !followed.insert((module, export.node)) {
                continue;
            }
            if &*export.name == WHOLE_MODULE {
                continue;
            }
            if export.scope == TOP && !outer.contains(&(module, export.node)) {
                outer.push((module, export.node));
                found.extend(through_barrel(program, Exporter::file(module), &export.name, name, outer)?);
            }
            if &*export.name == "default" {
                holders.extend(
                    program.requesters(std::slice::from_ref(module.path()))?.iter().map(|it| it.module),
                );
            } else if !exported_as.contains(&&*export.name) {
                holders.extend(program.modules_for(&files_with_bare(program, &export.name), |_| false)?);
            }
            if !exported_as.contains(&&*export.name) {
                exported_as.push(&export.name);
            }
        }
    }
    Ok(found)
}

/// What is done with an object that `barrel` exports as `key`, where it is taken from the barrel's own object.
fn through_barrel<'p>(
    program: &'p Program,
    barrel: Exporter<'p>,
    key: &str,
    name: &str,
    outer: &mut Vec<(&'p Module, NodeId)>,
) -> Result<Vec<(&'p Module, Access)>, Refusal> {
    let mut found = Vec::new();
    let barrels = with_stars(program, vec![barrel], |_| true)?;
    for (module, access) in accesses_within(program, &barrels, key, outer)? {
        let mut follower = Follower { module, name, found: &mut found };
        match access {
            Access::Named(range, ..) => follower.member(range),
            Access::Whole(_) | Access::Loose => follower.add(Access::Loose),
            Access::HandedOn => {}
        }
    }
    Ok(found)
}

/// The mentions of `name` that would read it from an object that is not known to be something else.
pub(super) fn possible_keys(program: &Program, module: &Module, name: &str) -> Vec<(TextRange, Form)> {
    let is_settled = |object: &Expression<'_>| match object.get_inner_expression() {
        Expression::ThisExpression(_) | Expression::Super(_) | Expression::NewExpression(_) => true,
        Expression::Identifier(it) => match program.meaning_of(module, it) {
            Meaning::Symbol(symbol) => !symbol.flags().is_variable(),
            meaning => matches!(meaning, Meaning::Module(_) | Meaning::Global),
        },
        other => other.is_literal(),
    };
    let key = |node: AstKind<'_>| match node {
        AstKind::StaticMemberExpression(it) if it.property.name == name && !is_settled(&it.object) => {
            Some((it.property.range(), Form::Member))
        }
        AstKind::BindingProperty(it) if it.key.is_specific_id(name) => {
            Some((it.key.range(), key_form(it.shorthand)))
        }
        AstKind::StringLiteral(it) if it.value == name => Some((nodes::unquoted(it.range()), Form::Key)),
        _ => None,
    };
    module.nodes().iter().filter_map(|it| key(it.kind())).collect()
}

fn files_of(exporters: &[Exporter<'_>]) -> Vec<FilePath> {
    exporters.iter().filter(|it| it.scope == TOP).map(|it| it.module.path().clone()).collect()
}

fn leads_to(program: &Program, module: &Module, request: &Request, exporters: &[Exporter<'_>]) -> bool {
    program.locate(module.path(), &request.specifier).is_some_and(|located| {
        exporters.iter().any(|it| it.scope == TOP && *it.module.path() == located.path)
    })
}

/// Judges by the file alone, since following every import would parse much of the project.
fn may_hold(
    program: &Program,
    module: &Module,
    symbol: oxc_semantic::SymbolId,
    exporters: &[Exporter<'_>],
    exported_as: &[&str],
) -> bool {
    let links = &module.scopes.links;
    match links.import_of(symbol) {
        Some(import) => match &import.imported {
            Imported::Name(name, _) if &**name != "default" => exported_as.contains(&&**name),
            Imported::Name(..) if exported_as.contains(&"default") => true,
            _ => leads_to(program, module, &links.requests[import.request], exporters),
        },
        None => exporters.iter().any(|it| {
            it.module == module && module.scopes.scope(it.scope).kind == ScopeKind::Members(symbol)
        }),
    }
}

fn ends_at<'p>(program: &'p Program, module: &'p Module, name: &Occurrence, objects: &[Meaning<'p>]) -> bool {
    let last = program.meanings_along(module, name).get(module.scopes.members_after(name).len()).copied();
    last.is_some_and(|it| objects.contains(&it))
}

fn key_form(is_shorthand: bool) -> Form {
    if is_shorthand { Form::ShorthandKey } else { Form::Key }
}

impl<'p> Follower<'_, 'p> {
    fn request(&mut self, request: &Request) {
        match (request.kind, request.node) {
            (RequestKind::Require, node) => self.object(node),
            (RequestKind::Dynamic, node) => self.promise(node),
            (RequestKind::Mock, node) => self.mock(node),
            (RequestKind::Type, node) => self.type_query(node),
            _ => {}
        }
    }

    fn add(&mut self, access: Access) {
        self.found.push((self.module, access));
    }

    fn named(&mut self, range: TextRange, form: Form, space: Space) {
        if self.module.text(range) == self.name {
            self.add(Access::Named(range, form, space));
        }
    }

    fn object(&mut self, node: NodeId) {
        let value = self.module.with_wrappers(node);
        let whole = Access::Whole(self.module.node(node).range());
        if commonjs::is_handed_on(self.module, node) {
            return self.add(Access::HandedOn);
        }
        match self.module.parent(value.node_id()) {
            AstKind::StaticMemberExpression(it) => {
                self.named(it.property.range(), Form::Member, Space::VALUE)
            }
            AstKind::ComputedMemberExpression(it) => match nodes::string_value(&it.expression) {
                Some((_, key)) => self.named(key, Form::Member, Space::VALUE),
                None => self.add(whole),
            },
            AstKind::VariableDeclarator(it) => {
                let is_exported =
                    matches!(self.module.ancestors(it.node_id()).nth(1), Some(AstKind::ExportDeclaration(_)));
                if is_exported && it.id.is_binding_identifier() {
                    self.add(Access::Loose);
                }
                self.pattern(&it.id);
            }
            AstKind::CallExpression(call) if call.callee.range() != value.range() => match spied_key(call) {
                Some(key) => self.named(key, Form::Key, Space::VALUE),
                None => self.add(whole),
            },
            AstKind::BinaryExpression(it)
                if it.operator.is_in()
                    && let Some((_, key)) = nodes::string_value(&it.left) =>
            {
                self.named(key, Form::Key, Space::VALUE);
            }
            AstKind::AwaitExpression(it) => self.object(it.node_id()),
            AstKind::TSTypeQuery(_) => self.add(Access::Loose),
            // Calls of a function that merges with the namespace, and what the links of the file already tell.
            AstKind::CallExpression(_)
            | AstKind::ExpressionStatement(_)
            | AstKind::UnaryExpression(_)
            | AstKind::BinaryExpression(_)
            | AstKind::Class(_)
            | AstKind::JSXOpeningElement(_)
            | AstKind::JSXClosingElement(_)
            | AstKind::TSTypeReference(_)
            | AstKind::TSImportEqualsDeclaration(_)
            | AstKind::TSExportAssignment(_)
            | AstKind::ExportSpecifier(_)
            | AstKind::ExportDefaultDeclaration(_) => {}
            AstKind::NewExpression(it) if it.callee.range() == value.range() => {}
            _ => self.add(whole),
        }
    }

    /// Follows the object that the member or key at `range` gives.
    fn member(&mut self, range: TextRange) {
        let holds = |it: &AstKind<'_>| {
            it.is_member_expression_kind()
                || it.as_binding_property().is_some()
                || it.as_call_expression().is_some()
        };
        match self.module.path_to(range).into_iter().rfind(holds) {
            Some(AstKind::BindingProperty(it)) => self.pattern(&it.value),
            Some(member) if member.is_member_expression_kind() => self.object(member.node_id()),
            _ => self.add(Access::Loose),
        }
    }

    fn pattern(&mut self, pattern: &BindingPattern<'_>) {
        match pattern {
            BindingPattern::BindingIdentifier(it) => {
                let uses = self.module.declared_by(it).into_iter().flat_map(|it| it.occurrences());
                uses.filter(|it| it.role == Role::Read || it.role == Role::Erased)
                    .for_each(|it| self.object(it.node));
            }
            BindingPattern::ObjectPattern(it) => {
                for property in &it.properties {
                    self.key(&property.key, property.shorthand);
                }
                it.rest.iter().for_each(|it| self.add(Access::Whole(it.span.range())));
            }
            _ => self.add(Access::Whole(pattern.range())),
        }
    }

    fn key(&mut self, key: &PropertyKey<'_>, is_shorthand: bool) {
        match key.as_expression().map(nodes::string_value) {
            None => self.named(key.range(), key_form(is_shorthand), Space::VALUE),
            Some(Some((_, range))) => self.named(range, Form::Key, Space::VALUE),
            Some(None) => self.add(Access::Whole(key.range())),
        }
    }

    fn promise(&mut self, node: NodeId) {
        let value = self.module.with_wrappers(node);
        match self.module.parent(value.node_id()) {
            AstKind::AwaitExpression(it) => self.object(it.node_id()),
            AstKind::ExpressionStatement(_) | AstKind::UnaryExpression(_) => {}
            AstKind::StaticMemberExpression(it) if it.property.name == "then" => {
                let callback =
                    self.module.parent(it.node_id()).as_call_expression().and_then(|it| it.arguments.first());
                match callback.and_then(parameters) {
                    Some(parameters) => {
                        parameters.items.first().into_iter().for_each(|it| self.pattern(&it.pattern))
                    }
                    None => self.add(Access::Loose),
                }
            }
            // `lazy(() => import("a"))` takes the default export.
            AstKind::ArrowFunctionExpression(it)
                if self
                    .module
                    .parent(it.node_id())
                    .as_call_expression()
                    .and_then(|it| it.callee_name())
                    .is_some_and(|it| matches!(it, "lazy" | "dynamic")) => {}
            _ => self.add(Access::Loose),
        }
    }

    /// The keys of the objects in a mock's factory stand for exports.
    fn mock(&mut self, call: NodeId) {
        let module = self.module;
        let Some(factory) = module.node(call).as_call_expression().and_then(|it| it.arguments.get(1)) else {
            return;
        };
        let is_result = |object: &&ast::ObjectExpression<'_>| {
            let outer = module.parent(module.with_wrappers(object.node_id()).node_id());
            let function = module.ancestors(object.node_id()).find(|it| it.is_function_like());
            matches!(outer, AstKind::ReturnStatement(_) | AstKind::ArrowFunctionExpression(_))
                && function.is_some_and(|it| it.range() == factory.range())
        };
        let objects = module.descendants(call).filter_map(AstKind::as_object_expression).filter(is_result);
        let mut properties =
            objects.flat_map(|it| &it.properties).filter_map(|it| it.as_property()).peekable();
        if properties.peek().is_none() || parameters(factory).is_some_and(|it| !it.items.is_empty()) {
            self.add(Access::Loose);
        }
        properties.for_each(|it| self.key(&it.key, it.shorthand));
    }

    fn type_query(&mut self, node: NodeId) {
        let Some(query) = self.module.node(node).as_ts_import_type() else { return };
        let is_value = matches!(self.module.parent(node), AstKind::TSTypeQuery(_));
        let (mut qualifier, mut space) = (query.qualifier.as_ref(), Space::TYPE);
        while let Some(TSImportTypeQualifier::QualifiedName(it)) = qualifier {
            (qualifier, space) = (Some(&it.left), Space::NAMESPACE);
        }
        match qualifier {
            Some(first) => {
                self.named(first.range(), Form::Member, if is_value { Space::VALUE } else { space })
            }
            None => self.add(Access::Loose),
        }
    }
}

/// `name` in `vi.spyOn(object, "name")` and its kin.
fn spied_key(call: &ast::CallExpression<'_>) -> Option<TextRange> {
    let is_spy =
        matches!(call.callee_name()?, "spyOn" | "stub" | "spy" | "method" | "replaceProperty" | "hasOwn");
    nodes::string_value(call.arguments.get(1)?.as_expression()?).filter(|_| is_spy).map(|it| it.1)
}

fn parameters<'a>(callback: &'a Argument<'a>) -> Option<&'a ast::FormalParameters<'a>> {
    match callback {
        Argument::ArrowFunctionExpression(it) => Some(&it.params),
        Argument::FunctionExpression(it) => Some(&it.params),
        _ => None,
    }
}
