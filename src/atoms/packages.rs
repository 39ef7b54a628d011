//! What a move into another package of a workspace asks of the packages' settings.

use serde_json::Value;

use super::typescript::Context;
use crate::report::Refusal;
use crate::text::{FilePath, TextSize, offset};
use crate::typescript::Module;
use crate::typescript::modules::{leaves, paths};

/// Adds `target` to the `exports` of its package, if the package of `source` could not import it. Answers whether it did.
pub(super) fn offer(cx: &mut Context<'_>, source: &FilePath, target: &FilePath) -> Result<bool, Refusal> {
    let program = cx.program;
    let Some((folder, manifest)) =
        program.package_of(target).filter(|(folder, _)| source.below(folder).is_none())
    else {
        return Ok(false);
    };
    let (Some(package), Some(inner), exports) =
        (manifest["name"].as_str(), target.below(&folder), &manifest["exports"])
    else {
        return Ok(false);
    };
    let stem = paths::split_ending(inner).0;
    let key = format!("./{}", stem.trim_start_matches("src/").trim_end_matches("/index"));
    let entries = exports.as_object().filter(|entries| entries.keys().all(|key| key.starts_with('.')));
    let (model_key, model) = entries
        .and_then(|entries| entries.iter().rfind(|(key, _)| !key.contains('*') && !key.ends_with(".json")))
        .map_or((".", exports), |(key, value)| (key.as_str(), value));
    let is_offered = program.entry_points(&folder).contains(target)
        || !program.is_encapsulated(source, &format!("{package}{}", &key[1..]));
    let model_file = program
        .locate(&folder.join("package.json"), &format!("{package}{}", &model_key[1..]))
        .map(|found| found.path);
    let model_file = model_file.or_else(|| program.entry_points(&folder).into_iter().next());
    let Some(model_stem) =
        model_file.as_ref().and_then(|file| file.below(&folder)).map(|file| paths::split_ending(file).0)
    else {
        return Ok(false);
    };
    // What the entry spells of its source, it spells of the new file in the same way: `dist/a.js` for `src/a.ts`.
    let mut built = Vec::new();
    leaves(model, None, &mut built);
    let tails = std::iter::once(0).chain(model_stem.match_indices('/').map(|(at, _)| at + 1));
    let mut tails = tails.filter(|&at| stem.starts_with(&model_stem[..at]));
    let spelled = tails.find(|&at| {
        built.iter().all(|path| paths::split_ending(path).0.ends_with(&format!("/{}", &model_stem[at..])))
    });
    let (Some(at), false) = (spelled, is_offered || exports.is_null()) else { return Ok(false) };
    let file = program.snapshot.read(&folder.join("package.json"))?;
    let Some((whole, last)) = exports_in(file.text()) else { return Ok(false) };
    let value = respelled(model, &model_stem[at..], &stem[at..]);
    let margin = file.indentation(if entries.is_some() { last } else { whole.0 }).to_owned();
    let entry = format!(
        "\"{key}\": {}",
        serde_json::to_string_pretty(&value).unwrap_or_default().replace('\n', &format!("\n{margin}"))
    );
    if entries.is_some() {
        let gap =
            if file.line_of(last) == file.line_of(whole.0) { " ".to_owned() } else { format!("\n{margin}") };
        cx.draft.change.insert(&file, last, format!(",{gap}{entry}"));
    } else {
        cx.draft.change.insert(&file, whole.0, "{ \".\": ");
        cx.draft.change.insert(&file, whole.1, format!(", {entry} }}"));
    }
    Ok(true)
}

/// Warns of each package that a changed file newly imports, and that its own does not depend on.
pub(super) fn name_missing_dependencies(cx: &mut Context<'_>) -> Result<(), Refusal> {
    let (program, change) = (cx.program, cx.draft.change.clone().apply()?);
    let after = program.after(&change, program.snapshot.after(&change));
    let declares = |path: &FilePath, package: &str| {
        program.package_of(path).is_none_or(|(_, manifest)| {
            let mut lists = manifest
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(field, _)| field.to_lowercase().ends_with("dependencies"));
            manifest["name"] == package || lists.any(|(_, list)| list.get(package).is_some())
        })
    };
    let packages_of = |module: &Module| {
        let bare =
            module.scopes.links.requests.iter().filter(|request| !paths::is_relative(&request.specifier));
        bare.map(|request| paths::split_package(&request.specifier).0.to_owned()).collect::<Vec<_>>()
    };
    let folders: rustc_hash::FxHashSet<_> = change
        .files
        .iter()
        .flat_map(|file| file.before.iter().chain(&file.after))
        .filter_map(|file| Some(program.package_of(&file.path)?.0))
        .collect();
    for (file, now) in change
        .files
        .iter()
        .filter(|_| folders.len() > 1)
        .filter_map(|file| Some((file, file.after.as_ref().filter(|now| now.path.is_typescript())?)))
    {
        let former = file
            .before
            .as_ref()
            .filter(|old| old.path == now.path)
            .and_then(|old| program.module(&old.path).ok());
        let known = former.map(packages_of).unwrap_or_default();
        for package in packages_of(after.module(&now.path)?)
            .iter()
            .filter(|package| !known.contains(package) && !declares(&now.path, package))
        {
            if folders.iter().any(|folder| declares(&folder.join("package.json"), package))
                && let Some((folder, _)) = program.package_of(&now.path)
            {
                cx.warn(format!(
                    "{} lacks the dependency `{package}`, which {} now imports",
                    folder.join("package.json"),
                    now.path
                ));
            }
        }
    }
    Ok(())
}

fn respelled(entry: &Value, old: &str, new: &str) -> Value {
    match entry {
        Value::String(path) => {
            let (stem, ending) = paths::split_ending(path);
            format!("{}{new}{ending}", stem.strip_suffix(old).unwrap_or(stem)).into()
        }
        Value::Object(conditions) => {
            conditions.iter().map(|(name, value)| (name.clone(), respelled(value, old, new))).collect()
        }
        Value::Array(options) => options.iter().map(|value| respelled(value, old, new)).collect(),
        _ => entry.clone(),
    }
}

/// Where the value of `exports` starts and ends, and where its last member does.
fn exports_in(text: &str) -> Option<((TextSize, TextSize), TextSize)> {
    let fields: std::collections::BTreeMap<String, &serde_json::value::RawValue> =
        serde_json::from_str(text).ok()?;
    let raw = fields.get("exports")?.get();
    let start = raw.as_ptr().addr() - text.as_ptr().addr();
    Some(((offset(start), offset(start + raw.len())), offset(start + raw[..raw.len() - 1].trim_end().len())))
}
