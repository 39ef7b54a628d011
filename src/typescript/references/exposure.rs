//! The places where a program can see what a variable is called.

use oxc_ast::AstKind;
use oxc_ast::ast::{Class, Expression};
use rayon::prelude::*;

use super::{Form, Reference, References};
use crate::text::TextRange;
use crate::typescript::scopes::{Occurrence, Role};
use crate::typescript::syntax::{Spanned, nodes};
use crate::typescript::{Module, Program, Space, Symbol};

/// Exports that a framework looks up by name, for each package that brings one.
const CONVENTIONS: [(&[&str], &str); 4] = [
    (
        &["next"],
        "getServerSideProps getStaticProps getStaticPaths generateMetadata generateStaticParams generateViewport \
        metadata viewport config middleware proxy revalidate dynamic dynamicParams runtime maxDuration register",
    ),
    (
        &["@remix-run/react", "@react-router/dev"],
        "loader action clientLoader clientAction meta links headers handle \
        ErrorBoundary HydrateFallback Layout shouldRevalidate",
    ),
    (
        &["@sveltejs/kit", "astro"],
        "load actions prerender ssr csr handle handleError handleFetch getStaticPaths onRequest",
    ),
    (&["next", "@sveltejs/kit", "astro"], "GET POST PUT PATCH DELETE HEAD OPTIONS"),
];

/// Adds an uncertain site for each.
pub(crate) fn exposures<'p>(
    program: &'p Program,
    symbol: Symbol<'p>,
    space: Space,
    found: &mut References<'p>,
) {
    if !space.meets(Space::VALUE) {
        return;
    }
    let (module, name) = (symbol.module, symbol.name());
    let mut seen = Vec::new();
    if module.scopes.scope(symbol.scope()).is_dynamic {
        let is_eval = |it: &&_| is_direct_eval(symbol, it);
        let calls =
            module.scopes.occurrences_in(module.scopes.scope(symbol.scope()).range).iter().filter(is_eval);
        seen.extend(calls.map(|it| (module, it.range, "`eval` can see the variable by its name".to_owned())));
    }
    if let Some(package) = framework_knowing(program, symbol) {
        seen.push((module, symbol.place().range, format!("{package} looks up an export called `{name}`")));
    }
    let class = symbol.nodes(Space::VALUE).find_map(|it| match it {
        AstKind::VariableDeclarator(it) if let Some(Expression::ClassExpression(class)) = &it.init => {
            Some(&**class)
        }
        _ => it.as_class(),
    });
    if class.is_some() || symbol.nodes(Space::VALUE).any(names_a_function) {
        let reason = || format!("this shows the name `{name}` when the program runs");
        let is_class = class.is_some();
        seen.par_extend(found.sites.par_chunk_by(|a, b| a.module == b.module).flat_map_iter(|sites| {
            let logs = !sites[0].module.occurrences_spelling(&["console"]).is_empty();
            sites.iter().filter_map(move |it| Some((it.module, shown_at(it, is_class, logs)?, reason())))
        }));
        let mut reads = class.map(|it| own_name_reads(program, module, it)).unwrap_or_default();
        reads.extend(found.sites.iter().filter(|_| is_class).flat_map(name_reads_near_instance));
        seen.extend(reads.into_iter().map(|(module, range)| (module, range, reason())));
    }
    seen.into_iter().for_each(|(module, range, reason)| found.doubt(module, range, Form::Indirect, reason));
    found.sort();
}

fn is_direct_eval(symbol: Symbol<'_>, name: &Occurrence) -> bool {
    name.symbol.is_none() && symbol.module.text(name.range) == "eval"
}

fn framework_knowing(program: &Program, symbol: Symbol<'_>) -> Option<&'static str> {
    let path = symbol.module.path();
    let is_route = path.split('/').any(|it| matches!(it, "app" | "pages" | "routes"))
        || ["middleware.", "proxy.", "hooks.", "instrumentation."]
            .iter()
            .any(|it| path.file_name().starts_with(it));
    symbol.module.scopes.links.exports_of(symbol.id).find(|it| is_route && it.keeps_name())?;
    let knowing = CONVENTIONS.iter().filter(|it| it.1.split_whitespace().any(|it| it == symbol.name()));
    knowing.flat_map(|it| it.0).copied().find(|it| program.is_dependency(path, it))
}

/// Whether the declaration gives its name to a function.
fn names_a_function(declaration: AstKind<'_>) -> bool {
    match declaration {
        AstKind::VariableDeclarator(it) => {
            it.init.as_ref().is_some_and(|it| it.get_inner_expression().is_anonymous_function_definition())
        }
        _ => declaration.as_function().is_some(),
    }
}

/// `f.name`, and `console.log(f)` or of an instance.
fn shown_at(site: &Reference<'_>, is_class: bool, file_logs: bool) -> Option<TextRange> {
    let module = site.module;
    let after = &module.source.text()[site.range.end().to_usize()..];
    let may_show = after.starts_with(".name") || file_logs;
    if !may_show
        || !matches!(site.form, Form::Name | Form::Member)
        || site.occurrence().is_some_and(|it| it.role != Role::Read)
    {
        return None;
    }
    let mut value = module.node_at(site.range);
    if site.form == Form::Member {
        value = module.parent(value.node_id());
    }
    match module.parent(module.with_wrappers(value.node_id()).node_id()) {
        AstKind::StaticMemberExpression(it) if it.property.name == "name" => Some(it.property.range()),
        AstKind::NewExpression(it) if is_class && it.callee.range() == value.range() => {
            let holder = module
                .parent(it.node_id())
                .as_variable_declarator()
                .and_then(|it| it.id.get_binding_identifier());
            let reads =
                holder.and_then(|it| module.declared_by(it)).into_iter().flat_map(Symbol::occurrences);
            let mut values = reads.map(|it| module.node(it.node)).chain([AstKind::NewExpression(it)]);
            values.find(|it| is_logged(module, *it)).map(Spanned::range)
        }
        _ => is_logged(module, value).then(|| value.range()),
    }
}

fn is_logged(module: &Module, value: AstKind<'_>) -> bool {
    let call =
        module.parent(value.node_id()).as_call_expression().filter(|it| it.callee.range() != value.range());
    call.and_then(|it| nodes::dotted_name(&it.callee)).is_some_and(|it| it.starts_with("console."))
}

/// `this.constructor.name` and its kin, in the class and in those that it extends.
fn own_name_reads<'p>(
    program: &'p Program,
    module: &'p Module,
    class: &'p Class<'p>,
) -> Vec<(&'p Module, TextRange)> {
    let base = |&(module, class): &(&'p Module, &'p Class<'p>)| {
        let start = module.scopes.occurrence_at(class.heritage.as_ref()?.expression.start())?;
        let symbol = program
            .meanings_along(module, start)
            .pop()?
            .symbol()
            .filter(|it| it.module.path().is_in_project())?;
        Some((symbol.module, symbol.nodes(Space::VALUE).find_map(AstKind::as_class)?))
    };
    let mut found = Vec::new();
    for (module, class) in std::iter::successors(Some((module, class)), base).take(64) {
        for read in module.descendants(class.node_id()).filter_map(AstKind::as_static_member_expression) {
            let is_static = || {
                module
                    .ancestors(read.node_id())
                    .find_map(AstKind::as_method_definition)
                    .is_some_and(|it| it.r#static)
            };
            let is_class = match read.object.get_inner_expression() {
                Expression::NewTarget(_) => true,
                Expression::ThisExpression(_) => is_static(),
                other => nodes::dotted_name(other).as_deref() == Some("this.constructor"),
            };
            found.extend((is_class && read.property.name == "name").then(|| (module, read.property.range())));
        }
    }
    found
}

/// `a.constructor.name` in a file that makes an instance.
fn name_reads_near_instance<'p>(site: &Reference<'p>) -> Vec<(&'p Module, TextRange)> {
    let (module, text) = (site.module, site.module.source.text());
    if !text[..site.range.start().to_usize()].ends_with("new ") || !text.contains("constructor") {
        return Vec::new();
    }
    let reads = module.nodes().iter().filter_map(|it| it.kind().as_static_member_expression());
    let is_of_constructor = |object: &Expression<'_>| {
        matches!(object.get_inner_expression(), Expression::StaticMemberExpression(it)
            if it.property.name == "constructor" && !matches!(it.object, Expression::ThisExpression(_)))
    };
    reads
        .filter(|it| it.property.name == "name" && is_of_constructor(&it.object))
        .map(|it| (module, it.property.range()))
        .collect()
}
