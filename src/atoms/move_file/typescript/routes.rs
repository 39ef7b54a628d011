//! The files that a framework finds by their places: the URLs that would change, and the links to those.

use oxc_ast::AstKind;

use super::Layout;
use crate::atoms::typescript::Context;
use crate::report::{Grade, Place, Refusal};
use crate::text::{FilePath, TextRange, all_words, offset};
use crate::typescript::frameworks::files::{self, Convention, URL, is_parameter};
use crate::typescript::frameworks::{self, names, scanning};
use crate::typescript::modules::paths::folder_of;
use crate::typescript::references::foreign_callee;
use crate::typescript::syntax::{Node, Spanned};
use crate::workspace::start_of;

/// The attributes whose value is an address.
const LINK_ATTRIBUTES: [&str; 5] = ["href", "to", "action", "formAction", "src"];

/// Answers with the files whose part in a framework it has seen to.
pub(super) fn check<'p>(cx: &mut Context<'p>, layout: &Layout<'p>) -> Result<Vec<FilePath>, Refusal> {
    let (program, mut settled, mut links) = (layout.before, Vec::new(), Vec::new());
    for file in &layout.files {
        let moved = layout.moved(file);
        let (old, new) = (files::conventions(program, file), files::conventions(program, &moved));
        let module = file.is_typescript().then(|| program.module_for(file, |_| false).ok()).flatten();
        let place = module.map_or_else(|| start_of(file), |module| module.place(TextRange::default()));
        let outside = |conventions: &[Convention<'p>]| conventions.iter().find_map(Convention::outside);
        let lacks = |conventions: &[Convention<'p>], one: &Convention<'p>| {
            conventions.iter().all(|other| !std::ptr::eq(one.rule, other.rule))
        };
        let differing =
            old.iter().find(|one| lacks(&new, one)).or_else(|| new.iter().find(|one| lacks(&old, one)));
        match (outside(&old), outside(&new), differing) {
            (Some((kind, name)), None, _) => {
                cx.ask(place, format!("the {kind} `{name}` would be gone"));
            }
            (None, Some((kind, name)), _) => {
                cx.ask(place, format!("the file would become the {kind} `{name}`"));
            }
            (_, _, Some(convention)) => {
                cx.ask(place, format!("{} goes by the name or the place of this file", convention.title()));
            }
            (Some((URL, from)), Some((_, to)), _) => {
                let parameters = |url: &str| {
                    url.split('/').filter(|part| is_parameter(part)).collect::<Vec<_>>().join("/")
                };
                if parameters(&from) != parameters(&to) {
                    cx.ask(place.clone(), format!("the parameters of `{from}` would become those of `{to}`, and the code that reads them does not follow"));
                } else if !cx.keeps_outside() || from == to {
                    ask_about_layouts(cx, layout, file, place.clone());
                }
                if parameters(&from) == parameters(&to) || !cx.keeps_outside() {
                    cx.cannot_pin(place, URL, &from, &to);
                }
                links.extend((from != to && parameters(&from) == parameters(&to)).then_some((from, to)));
            }
            // A layout that moves with its folder has all its routes with it.
            (Some((kind, name)), Some(_), _) if !layout.relocations[0].is_folder => {
                cx.ask(place, format!("the {kind} of `{name}` would apply to other routes"));
            }
            (Some(_), Some(_), _) => {}
            (None, None, None) => {
                let classes = module
                    .filter(|module| module.source.text().contains("class"))
                    .into_iter()
                    .flat_map(frameworks::nodes);
                let mut classes = classes.filter(|node| node.kind().as_class().is_some());
                if let Some(pattern) = classes
                    .find_map(|class| scanning::losing(program, class, &moved))
                    .filter(|_| !cx.has_undecided_sites())
                {
                    cx.ask(pattern, format!("this may find {file}, and would not find it in its new place"));
                }
                continue;
            }
        }
        settled.push(file.clone());
    }
    let mut done = Vec::new();
    for (from, to) in links.iter().filter(|_| !cx.keeps_outside()).collect::<Vec<_>>() {
        follow_links(cx, from, to, &mut done)?;
    }
    Ok(settled)
}

fn ask_about_layouts<'p>(cx: &mut Context<'p>, layout: &Layout<'p>, route: &FilePath, place: Place) {
    let program = layout.before;
    let home = program.package_of(route).map(|(folder, _)| folder).unwrap_or_default();
    let wraps = |file: &FilePath| {
        files::conventions(program, file)
            .iter()
            .any(|found| found.rule.outside.is_some() && !found.is_route())
    };
    let is_above = |wrapper: &FilePath, file: &FilePath| file.below(&folder_of(wrapper)).is_some();
    let differs =
        |file: &FilePath| is_above(file, route) != is_above(&layout.moved(file), &layout.moved(route));
    if let Some(wrapper) =
        program.snapshot.files_below(&home).into_iter().find(|file| differs(file) && wraps(file))
    {
        cx.ask(place, format!("{wrapper} applies to this route in only one of its two places"));
    }
}

/// `done` are the strings that have been seen to.
fn follow_links<'p>(
    cx: &mut Context<'p>,
    from: &str,
    to: &str,
    done: &mut Vec<Node<'p>>,
) -> Result<(), Refusal> {
    let shared = from.rsplit('/').zip(to.rsplit('/')).take_while(|(old, new)| old == new && !old.is_empty());
    let length: usize = shared.map(|(part, _)| part.len() + 1).sum();
    let (old_start, new_start) = (&from[..from.len() - length], &to[..to.len() - length]);
    let fixed = from.split('/').filter(|part| !is_parameter(part));
    let Some(word) = fixed.flat_map(|part| all_words(part).map(move |word| &part[word])).last() else {
        return Ok(());
    };
    for module in cx.program.modules_mentioning(&[word])? {
        for (_, string) in frameworks::in_strings(module, word) {
            let text = pattern_of(string);
            let Some(start) =
                text.find('/').filter(|&start| leads_to(&text[start..], from) && !done.contains(&string))
            else {
                continue;
            };
            done.push(string);
            let spelled = string
                .text()
                .find(old_start)
                .filter(|_| !old_start.is_empty() && !old_start.split('/').any(is_parameter));
            let Some(at) = spelled.or(old_start.is_empty().then_some(1).filter(|_| start == 0)) else {
                cx.ask(
                    string.place(),
                    format!("this may be the URL `{from}`, and would have to become `{to}` by hand"),
                );
                continue;
            };
            let grade = match start == 0 && is_link(cx, string) {
                true => Grade::Inferred(format!("this links to `{from}`")),
                false => Grade::Uncertain(format!("this may be the URL `{from}`")),
            };
            let range = TextRange::at(string.start() + offset(at), offset(old_start.len()));
            if cx.decide(module.place(range), &grade) {
                cx.draft.change.replace(&module.source, range, new_start);
            }
        }
    }
    Ok(())
}

/// With a star for each hole.
fn pattern_of(string: Node<'_>) -> String {
    match string.kind() {
        AstKind::TemplateLiteral(template) => {
            template.quasis.iter().map(|part| part.value.raw.as_str()).collect::<Vec<_>>().join("*")
        }
        _ => frameworks::text_of(string).unwrap_or_default().to_owned(),
    }
}

/// Whether the address is that of the route, or a pattern or a beginning of such addresses.
fn leads_to(address: &str, route: &str) -> bool {
    let address =
        address.strip_prefix("//").map_or(address, |rest| rest.find('/').map_or("", |slash| &rest[slash..]));
    let path = address.split(['?', '#']).next().unwrap_or_default();
    let (given, wanted): (Vec<_>, Vec<_>) = (path.split('/').collect(), route.split('/').collect());
    let is_open = |part: &&str| part.starts_with(':') || part.is_empty();
    let fits =
        given.iter().zip(&wanted).all(|(own, part)| own.trim_end_matches('*') == *part || is_parameter(part));
    let takes_rest = wanted.last().is_some_and(|last| last.contains("..."));
    fits && given.len() >= wanted.len() && (takes_rest || given[wanted.len()..].iter().all(is_open))
}

fn is_link<'p>(cx: &Context<'p>, string: Node<'p>) -> bool {
    let attribute = string.ancestors().take(2).find(|outer| outer.kind().as_jsx_attribute().is_some());
    attribute
        .is_some_and(|attribute| LINK_ATTRIBUTES.iter().any(|name| frameworks::is_named(attribute, name)))
        || string.passed().is_some_and(|(call, _)| {
            foreign_callee(cx.program, call) == "fetch"
                || names::model_of_call(&cx.types, call).is_some_and(|model| model.link)
        })
}
