//! A module that has variants, such as one for each platform, exports each name from all of them.

use super::names::{self, Target};
use super::{Reach, References};
use crate::analysis::Gap;
use crate::report::{Place, Refusal};
use crate::typescript::modules::{Exporter, Meaning};
use crate::typescript::scopes::TOP;
use crate::typescript::syntax::Spanned;
use crate::typescript::{Module, Program};

/// [`names::find`], once `target` has taken in what the variants of its exporters export under its name.
///
/// A name can change in all of them at once. Whatever else is done to one definition is a question at the others.
pub(super) fn find_with_variants<'p>(
    program: &'p Program,
    target: &mut Target<'p>,
    reach: Reach,
) -> Result<(References<'p>, Vec<Target<'p>>), Refusal> {
    let mut others: Vec<(Place, String)> = Vec::new();
    loop {
        let mut found = References::default();
        let aliases = names::find(program, target, &mut found, true)?;
        let known = target.origins.len();
        for exporter in found.exporters.iter().filter(|it| it.scope == TOP) {
            let path = exporter.module.path();
            for variant in program.modules(&program.variants_of(path))? {
                let owner = Meaning::Module(Exporter::file(variant));
                for origin in
                    target.space.each().map(|it| program.origins().of_member(owner, target.name, it))
                {
                    let reason = format!(
                        "{} may be loaded in place of {path}, and has its own `{}`",
                        variant.path(),
                        target.name
                    );
                    let spelled =
                        Exporter::file(variant).exports_named(target.name).next().map(|it| it.range);
                    match place_of(origin) {
                        _ if target.origins.contains(&origin) => {}
                        Some((home, place)) if home.path().is_in_project() => {
                            target.add_origin(origin, home);
                            others.push((place, reason));
                        }
                        // It hands on a library's name, which has to stay.
                        Some(_) => {
                            program.gaps.note(Gap::new(variant.place(spelled.unwrap_or_default()), reason))
                        }
                        None if let Some(name) = spelled.filter(|_| origin != Meaning::Missing) => {
                            program.gaps.note(Gap::new(variant.place(name), reason));
                        }
                        None => {}
                    }
                }
            }
        }
        if target.origins.len() == known {
            for (place, reason) in others.into_iter().filter(|_| reach == Reach::ThroughAliases) {
                found.sites.retain(|it| *it.module.path() != place.source.path || it.range != place.range);
                found.outside.push((place, reason));
            }
            return Ok((found, aliases));
        }
    }
}

fn place_of(origin: Meaning<'_>) -> Option<(&Module, Place)> {
    match origin {
        Meaning::Symbol(symbol) => Some((symbol.module, symbol.place())),
        Meaning::Value(module, node) => Some((module, module.place(module.node(node).range()))),
        _ => None,
    }
}
