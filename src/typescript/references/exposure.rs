//! The places where a program can see what a variable is called.

use oxc_ast::AstKind;
use oxc_ast::ast::{Class, Expression};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Form, Reference, References, evaluated_mentions, foreign_callee};
use crate::text::{TextRange, TextSize, word_ranges};
use crate::typescript::frameworks::{files, names};
use crate::typescript::scopes::{Occurrence, Role};
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::{Module, Program, Space, Symbol};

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
    if program.is_global(symbol) {
        for other in program.modules_mentioning(&[name]).unwrap_or_else(|_| vec![module]) {
            let texts = evaluated_mentions(program, other, name).into_iter();
            seen.extend(texts.map(|text| (other, text, "this text may be run as code".to_owned())));
        }
    }
    if let Some(package) = files::looking_up(program, symbol) {
        seen.push((module, symbol.place().range, format!("{package} looks up an export called `{name}`")));
    } else if module.scopes.links.exports_of(symbol.id).any(|export| export.keeps_name())
        && program.exports_for_a_tool(module)
    {
        seen.push((
            module,
            symbol.place().range,
            format!("no code imports this file, so what loads it may look for `{name}`"),
        ));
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
            sites
                .iter()
                .filter_map(move |it| Some((it.module, shown_at(program, it, is_class, logs)?, reason())))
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

/// Whether the declaration gives its name to a function.
pub(super) fn names_a_function(declaration: AstKind<'_>) -> bool {
    match declaration {
        AstKind::VariableDeclarator(it) => {
            it.init.as_ref().is_some_and(|it| it.get_inner_expression().is_anonymous_function_definition())
        }
        _ => declaration.as_function().is_some(),
    }
}

/// `f.name`, and `console.log(f)` or of an instance.
fn shown_at<'p>(
    program: &'p Program,
    site: &Reference<'p>,
    is_class: bool,
    file_logs: bool,
) -> Option<TextRange> {
    let module = site.module;
    if !(file_logs || may_read_name(module, site.range.end()))
        || !matches!(site.form, Form::Name | Form::Member)
        || site.occurrence().is_some_and(|it| it.role != Role::Read)
    {
        return None;
    }
    let value = value_of(site);
    let is_logged = |it: &Node<'p>| {
        it.wrapped().passed().is_some_and(|it| foreign_callee(program, it.0).starts_with("console."))
    };
    match value.called().filter(|it| is_class && it.kind().as_new_expression().is_some()) {
        Some(instance) => {
            let holder = instance.wrapped().parent().binder().and_then(|it| it.variable());
            holder.into_iter().flat_map(Symbol::uses).chain([instance]).find(is_logged).map(Spanned::range)
        }
        None if name_read_of(value).is_some() && is_label(program, value.wrapped().parent()) => None,
        None => name_read_of(value).or_else(|| is_logged(&value).then(|| value.range())),
    }
}

/// `new Logger(Orders.name)` is meant to show whatever the class is called.
fn is_label<'p>(program: &'p Program, name: Node<'p>) -> bool {
    let call = name.wrapped().passed().map(|(call, _)| call);
    call.and_then(|call| names::plain_model_of_call(program, call)).is_some_and(|model| model.label)
}

pub(super) fn value_of<'p>(site: &Reference<'p>) -> Node<'p> {
    let word = Node::around(site.module, site.range);
    if site.form == Form::Member { word.parent() } else { word }
}

/// `name` in `value.name`.
fn name_read_of(value: Node<'_>) -> Option<TextRange> {
    value.wrapped().accessed().filter(|it| it.name == Some("name")).map(|it| it.key.range())
}

/// Whether the text from `at` on leaves it open that `.name` comes next. This only spares the parsing of most files.
fn may_read_name(module: &Module, at: TextSize) -> bool {
    let rest = &module.source.text()[at.to_usize()..];
    let next = rest.trim_start_matches(|it: char| it.is_whitespace() || ")!?.['\"".contains(it));
    ["name", "/", "as", "satisfies"].iter().any(|it| next.starts_with(it))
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
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let classes = std::iter::successors(Some((module, class)), base);
    for (module, class) in classes.take_while(|it| seen.insert((it.0, it.1.node_id()))) {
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
                other => Node::new(module, other.node_id())
                    .access()
                    .is_some_and(|it| it.name == Some("constructor") && it.object.unwrapped().is_this()),
            };
            found.extend((is_class && read.property.name == "name").then(|| (module, read.property.range())));
        }
    }
    found
}

/// `a.constructor.name` in a file that makes an instance.
fn name_reads_near_instance<'p>(site: &Reference<'p>) -> Vec<(&'p Module, TextRange)> {
    let module = site.module;
    if !word_ranges(module.source.text(), "constructor").any(|it| may_read_name(module, it.end()))
        || value_of(site).called().is_none_or(|it| it.kind().as_new_expression().is_none())
    {
        return Vec::new();
    }
    let is_constructor = |it: &Node<'p>| {
        it.access().is_some_and(|it| it.name == Some("constructor") && !it.object.unwrapped().is_this())
    };
    let nodes = module.nodes().iter().map(|it| Node::new(module, it.id()));
    nodes.filter(is_constructor).filter_map(name_read_of).map(|it| (module, it)).collect()
}
