//! What a rename does about the names that frameworks and the outside know.

use crate::analysis::Limit;
use crate::atoms::typescript::Context;
use crate::report::{Grade, Place, Refusal};
use crate::rewrite::typescript::pins;
use crate::text::{FilePath, TextRange};
use crate::typescript::frameworks::generated::Generator;
use crate::typescript::frameworks::{self, decorators, names, namings, queries};
use crate::typescript::references::members::{Family, Risk, Role, Site, spellings};
use crate::typescript::syntax::names::name_ranges;
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::types::Types;
use crate::typescript::{Module, Symbol, libraries};

/// So many other members of the name are followed to see whether they are on the wire. Each further one may be.
const MOST_NAMESAKES: Limit = Limit::new(40);

/// For a function or a class.
pub(super) fn settle_definition<'p>(
    cx: &mut Context<'p>,
    symbol: Symbol<'p>,
    new_name: &str,
) -> Result<(), Refusal> {
    let Some(definition) = symbol.definition().filter(|_| symbol.import().is_none()) else { return Ok(()) };
    let mut places = in_snapshots(cx, symbol, definition)?;
    if let Some(class) = libraries::class_of(definition) {
        pins::settle(cx, &[class], new_name, false)?;
        ask_about_reflection(cx, class)?;
        let is_queried = queries::library_of(cx.program, class).is_some();
        for module in if is_queried { cx.program.modules_mentioning(&[symbol.name()])? } else { Vec::new() } {
            let mut strings = frameworks::in_strings(module, symbol.name());
            strings.retain(|&(word, string)| queries::may_name_class(&cx.types, string, word));
            let current = strings.into_iter().filter(|_| !queries::is_history(cx.program, module));
            places.extend(current.map(|(word, _)| (module.place(word), "a query may name the class here")));
        }
    }
    follow_if_included(cx, places, new_name);
    Ok(())
}

/// Refuses a member of a generated client.
pub(super) fn require_not_generated<'p>(
    cx: &Context<'p>,
    family: &Family<'p>,
    start: &Module,
    name: &str,
) -> Result<(), Refusal> {
    let has_made_one = |generator: &Generator<'p>| {
        family.declarations.iter().any(|own| generator.has_made(&own.module.source))
    };
    let generator = Generator::all(cx.program, start.path()).into_iter().find(has_made_one);
    generator.map_or(Ok(()), |generator| {
        Err(as_field_of_schema(cx, start, name).unwrap_or_else(|| generator.refusal(&format!("`{name}`"))))
    })
}

/// The refusal for a member without a declaration, if a schema has a field of its name.
pub(super) fn as_field_of_schema(cx: &Context<'_>, start: &Module, name: &str) -> Option<Refusal> {
    let generators = Generator::all(cx.program, start.path());
    generators.into_iter().find_map(|generator| {
        Some(generator.refusal(&format!("`{name}`")).at(generator.field(cx.program, name)?))
    })
}

/// Takes the doubts that it settles out of `family`, and adds the sites at the other end of the wire.
pub(super) fn settle_member<'p>(
    cx: &mut Context<'p>,
    family: &mut Family<'p>,
    old_name: &str,
    new_name: &str,
) -> Result<(), Refusal> {
    let (wire, listed) = (family.outside.clone(), cx.draft.outside.len());
    family
        .doubts
        .retain(|doubt| doubt.risk == Risk::Use || wire.iter().all(|(place, _)| *place != doubt.node));
    for &(place, kind) in &wire {
        cx.cannot_pin(place.place(), kind, old_name, new_name);
    }
    pins::settle(cx, &family.declarations, new_name, !wire.is_empty())?;
    for &member in &family.declarations {
        let Some(class) = member.owner().filter(|owner| owner.kind().as_class().is_some()) else { continue };
        if decorators::calls_by_name(cx.program, class, new_name) {
            cx.ask(namings::place_of(member), format!("a framework may call a member named `{new_name}`"));
        }
        ask_about_reflection(cx, member)?;
    }
    let changed: Vec<_> =
        cx.draft.outside[listed..].iter().map(|change| (change.old.clone(), change.new.clone())).collect();
    if !cx.keeps_outside() && !changed.is_empty() {
        follow_outside_names(cx, family, changed)?;
        add_other_ends(cx, family, old_name)?;
    }
    Ok(())
}

/// The strings that may hold an outside name that changes: as a key, in a query string, or in SQL.
fn follow_outside_names<'p>(
    cx: &mut Context<'p>,
    family: &mut Family<'p>,
    mut changed: Vec<(String, String)>,
) -> Result<(), Refusal> {
    changed.sort();
    changed.dedup();
    for (old, new) in changed {
        let mut places = Vec::new();
        for module in cx.program.modules_mentioning(&[&old])? {
            let is_site = |word: TextRange| {
                family.sites.iter().any(|site| site.node.module == module && site.range == word)
            };
            for (word, string) in frameworks::in_strings(module, &old) {
                let before = module.text(TextRange::new(string.start(), word.start()));
                let after = module.text(TextRange::new(word.end(), string.end()));
                let call = frameworks::call_given(string)
                    .and_then(|(call, _)| names::model_of_call(&cx.types, call));
                let may_be_it = before.len() == 1 && after.len() == 1
                    || before.ends_with(['?', '&']) && after.starts_with('=')
                    || before.ends_with("/:")
                    || before.ends_with('"') && after.starts_with('"')
                    || call.is_some_and(|model| model.sql);
                if may_be_it && !is_site(word) && !queries::is_history(cx.program, module) {
                    family
                        .prose
                        .retain(|(place, _)| place.range != word || place.source.path != *module.path());
                    places.push((module.place(word), "this may be the outside name that changes"));
                }
            }
        }
        follow_if_included(cx, places, &new);
    }
    Ok(())
}

/// A client and a server in one project each have their own type for what they exchange.
fn add_other_ends<'p>(cx: &mut Context<'p>, family: &mut Family<'p>, name: &str) -> Result<(), Refusal> {
    let modules =
        if family.outside.is_empty() { Vec::new() } else { cx.program.modules_mentioning(&[name])? };
    let (mut seen, mut count) = (family.declarations.clone(), 0);
    for other in modules.into_iter().flat_map(|module| spellings(module, name)) {
        if other.role != Role::Declaration || seen.contains(&other.node) {
            continue;
        }
        count += 1;
        let sites = if count <= MOST_NAMESAKES.get() {
            let theirs = Family::of(&Types::tracing(cx.program, name), other.node.module, other.range)?;
            seen.extend(&theirs.declarations);
            let is_on_wire = !theirs.outside.is_empty();
            theirs.sites.into_iter().filter(|site| is_on_wire && site.grade == Grade::Resolved).collect()
        } else {
            vec![Site { node: other.node, range: other.range, role: other.role, grade: Grade::Resolved }]
        };
        for site in sites {
            if family.sites.iter().all(|known| known.node != site.node) {
                let grade = Grade::Uncertain(
                    "this is a key on the wire too, and may be the same at the other end".to_owned(),
                );
                family.sites.push(Site { grade, ..site });
            }
        }
    }
    Ok(())
}

/// `context.getHandler().name` shows what a decorated method or class is called.
fn ask_about_reflection<'p>(cx: &mut Context<'p>, target: Node<'p>) -> Result<(), Refusal> {
    let program = cx.program;
    let routes = decorators::on(program, target)
        .into_iter()
        .filter(|seen| seen.model().is_some_and(|model| model.route));
    let Some(framework) = routes.filter_map(|seen| program.package_model(seen.name())).next() else {
        return Ok(());
    };
    for method in &framework.reflects {
        for usage in
            program.modules_mentioning(&[method])?.into_iter().flat_map(|module| spellings(module, method))
        {
            let Some(given) = usage.node.called().map(Node::wrapped) else { continue };
            let holder = given.parent().binder().and_then(|binder| binder.variable());
            let values = holder.into_iter().flat_map(Symbol::uses).chain([given]);
            for read in
                values.filter_map(|value| value.wrapped().accessed()).filter(|read| read.name == Some("name"))
            {
                cx.ask(read.key.place(), "this may show the name when the program runs");
            }
        }
    }
    Ok(())
}

/// Where a test's snapshot shows an instance of the class, an element of the component, or the function.
fn in_snapshots<'p>(
    cx: &Context<'p>,
    symbol: Symbol<'p>,
    definition: Node<'p>,
) -> Result<Vec<(Place, &'static str)>, Refusal> {
    let (program, name) = (cx.program, symbol.name());
    let value = symbol.only_value().map_or(definition, Node::unwrapped);
    let has_name = value.is_function() || value.kind().as_class().is_some() || value.callee().is_some();
    if !has_name
        || !symbol.is_top_level()
        || !program.frameworks(symbol.module.path()).iter().any(|runner| runner.snapshots)
    {
        return Ok(Vec::new());
    }
    let is_shown = |place: &Place| {
        let (before, after) = place.source.text().split_at(place.range.start().into());
        ["<", "</", "[Function ", "[class ", "Memo(", "ForwardRef("].iter().any(|lead| before.ends_with(lead))
            || after[name.len()..].starts_with(" {")
    };
    let files = program
        .snapshot
        .files_below(&FilePath::default())
        .into_iter()
        .filter(|file| file.extension() == "snap");
    let mut places = Vec::new();
    for source in files.filter_map(|file| program.snapshot.read(&file).ok()) {
        places.extend(name_ranges(source.text(), name).map(|word| Place::new(&source, word)));
    }
    for file in program.files_mentioning(&["toMatchInlineSnapshot"]) {
        let module = program.module(&file)?;
        let is_expected = |string: Node<'p>| {
            string.parent().callee().and_then(Node::last_name) == Some("toMatchInlineSnapshot")
        };
        let strings =
            frameworks::in_strings(module, name).into_iter().filter(|(_, string)| is_expected(*string));
        places.extend(strings.map(|(word, _)| module.place(word)));
    }
    Ok(places.into_iter().filter(is_shown).map(|place| (place, "a snapshot may show its name")).collect())
}

fn follow_if_included(cx: &mut Context<'_>, places: Vec<(Place, &str)>, new_name: &str) {
    for (place, reason) in places {
        if cx.ask(place.clone(), reason) {
            cx.draft.change.replace(&place.source, place.range, new_name);
        }
    }
}
