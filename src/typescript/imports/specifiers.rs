//! How to name one file in another, in the way in which that file names others.

use serde_json::Value;

use crate::report::{Code, Refusal};
use crate::text::FilePath;
use crate::typescript::modules::paths::{self, folder_of};
use crate::typescript::modules::{Route, leaves};
use crate::typescript::scopes::RequestKind;
use crate::typescript::{Module, Program};

/// The form of a specifier.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    pub(crate) route: Route,
    ending: Ending,
    /// `./a/index`, where `./a` would do.
    spells_index: bool,
    /// `./a.ios`, where `./a` would do.
    spells_suffix: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ending {
    None,
    Compiled,
    Source,
}

impl Style {
    /// That of `specifier`, which leads to `target` by `route`.
    pub(crate) fn of(specifier: &str, route: Route, target: &FilePath) -> Self {
        let (stem, spelled) = paths::split_ending(paths::split_query(specifier).0);
        let ending = match spelled {
            "" => Ending::None,
            _ if spelled == paths::compiled_ending(spelled) && spelled != ".jsx" => Ending::Compiled,
            _ => Ending::Source,
        };
        let is_index = paths::split_ending(target.file_name()).0 == "index";
        let spells_index = ending != Ending::None || is_index && stem.ends_with("/index");
        Self {
            route,
            ending,
            spells_index,
            spells_suffix: stem.ends_with(paths::split_ending(target.file_name()).0),
        }
    }

    /// What the first of `models` that imports anything of the project would use for `target` in the file `from`.
    fn usual(program: &Program, models: &[&Module], from: &FilePath, target: &FilePath) -> Self {
        let styles = |module: &&Module| {
            let requests = module.scopes.links.requests.iter().filter(|it| it.kind != RequestKind::Path);
            let located = requests.filter_map(|it| Some((it, program.locate(module.path(), &it.specifier)?)));
            let own = located.filter(|(_, it)| {
                it.path.is_in_project() && it.path.is_typescript() && it.route != Route::Package
            });
            own.map(|(request, it)| {
                let is_neighbour = folder_of(&it.path) == folder_of(target);
                (
                    Self::of(&request.specifier, it.route, &it.path),
                    request.specifier.starts_with(".."),
                    is_neighbour,
                )
            })
            .collect::<Vec<_>>()
        };
        let styles = models.iter().map(styles).find(|it| !it.is_empty()).unwrap_or_default();
        let is_near = target.below(&folder_of(from)).is_some();
        let relative =
            styles.iter().find(|(it, goes_up, _)| it.route == Route::Relative && (is_near || *goes_up));
        let aliased = || styles.iter().find(|it| it.0.route != Route::Relative);
        let like_neighbour = styles.iter().find(|(.., is_neighbour)| *is_neighbour && !is_near);
        let found = like_neighbour.or(relative).or_else(aliased).or(styles.first()).map(|it| it.0);
        found.map_or_else(
            || Self::configured(program, from),
            |it| Self { spells_index: it.ending != Ending::None, spells_suffix: false, ..it },
        )
    }

    fn configured(program: &Program, from: &FilePath) -> Self {
        let config = program.configs_for(from).into_iter().next();
        let is_module = || program.package_of(from).is_some_and(|it| it.1["type"] == "module");
        let is_node = |option| {
            config.as_ref().and_then(|it| it.text(option)).is_some_and(|it| {
                matches!(it.to_lowercase().as_str(), "node16" | "node18" | "node20" | "nodenext")
            })
        };
        let runs_as_it_is = matches!(from.extension(), "js" | "mjs") || config.is_none();
        let is_strict = (is_node("module") || is_node("moduleResolution") || runs_as_it_is)
            && (matches!(from.extension(), "mts" | "mjs") || is_module());
        let keeps_source = config.is_some_and(|it| {
            it.is_on("allowImportingTsExtensions") || it.is_on("rewriteRelativeImportExtensions")
        });
        let ending = match (is_strict, keeps_source) {
            (false, _) => Ending::None,
            (true, false) => Ending::Compiled,
            (true, true) => Ending::Source,
        };
        Self { route: Route::Relative, ending, spells_index: is_strict, spells_suffix: false }
    }
}

/// How `module` should name `target`. `models` show the project's habits if it has none.
pub(crate) fn specifier_for(
    program: &Program,
    module: &Module,
    target: &FilePath,
    models: &[&Module],
) -> Result<String, Refusal> {
    let from = module.path();
    let requests = module
        .scopes
        .links
        .requests
        .iter()
        .filter(|it| it.kind != RequestKind::Path && !it.specifier.contains('?'));
    let mut known =
        requests.filter(|it| program.locate(from, &it.specifier).is_some_and(|it| it.path == *target));
    if let Some(request) = known.next() {
        return Ok(request.specifier.to_string());
    }
    let mut style = Style::usual(program, &[&[module], models].concat(), from, target);
    if is_in_another_package(program, module, target) {
        style.route = Route::Package;
    }
    spelled(program, from, target, style).ok_or_else(|| {
        let message = format!(
            "{from} has no way to import {target}, which its package does not export; export it there first"
        );
        Refusal::new(Code::NotApplicable, message)
    })
}

/// Whether `target` is in a package of its own, into which the module reaches by no path.
pub(crate) fn is_in_another_package(program: &Program, module: &Module, target: &FilePath) -> bool {
    let package =
        |path: &FilePath| program.package_of(path).filter(|it| it.1["name"].is_string()).map(|it| it.0);
    let reaches_in = |folder: &FilePath| {
        let mut located =
            module.scopes.links.requests.iter().filter_map(|it| program.locate(module.path(), &it.specifier));
        located.any(|it| it.route != Route::Package && it.path.below(folder).is_some())
    };
    !target.is_in_project()
        || package(target).is_some_and(|it| module.path().below(&it).is_none() && !reaches_in(&it))
}

/// The specifier nearest to `style` that leads from `from` to `target`. A package is never entered by a path.
pub(crate) fn spelled(program: &Program, from: &FilePath, target: &FilePath, style: Style) -> Option<String> {
    let names =
        names_of(&if style.spells_suffix { target.clone() } else { program.without_suffix(target) }, style);
    let mut candidates = match style.route {
        Route::Relative => Vec::new(),
        Route::Alias => aliased(program, from, &names),
        Route::Subpath | Route::Package => packaged(program, target, &names, style.route),
    };
    if style.route == Route::Package {
        candidates.retain(|it| !program.is_encapsulated(from, it));
    } else {
        candidates.extend(names.iter().map(|name| {
            // `..` would be right for a folder's index too, but says less.
            let (folder, last) = name.rsplit_once('/').unwrap_or(("", name));
            let way = paths::relative(&folder_of(from), name);
            if way.ends_with('.') && !last.is_empty() && paths::split_ending(target.file_name()).0 != "index"
            {
                format!("{}/{last}", paths::relative(&folder_of(from), folder))
            } else {
                way
            }
        }));
    }
    // What a step is about to create cannot be looked up yet.
    let is_new = !program.snapshot.is_file(target) && style.route != Route::Package;
    let leads_there = |it: &String| {
        let located = program.locate(from, it).map(|it| it.path);
        located.map_or(is_new, |it| it == *target || program.twins_of(&it).contains(target))
    };
    candidates.into_iter().find(leads_there)
}

/// The ways to write the path of `target`, best first.
fn names_of(target: &FilePath, style: Style) -> Vec<String> {
    let (stem, ending) = paths::split_ending(target);
    let compiled = format!("{stem}{}", paths::compiled_ending(ending));
    let mut names = Vec::new();
    if style.ending == Ending::None && matches!(paths::compiled_ending(ending), ".js" | ".jsx") {
        let folder = stem.strip_suffix("index").filter(|it| it.is_empty() || it.ends_with('/'));
        names.extend(folder.filter(|_| !style.spells_index).map(|it| it.trim_end_matches('/').to_owned()));
        names.push(stem.to_owned());
    }
    if style.ending == Ending::Source && !ending.starts_with(".d.") {
        names.push(target.to_string());
    }
    names.extend([compiled, target.to_string()]);
    names
}

fn aliased(program: &Program, from: &FilePath, names: &[String]) -> Vec<String> {
    let mut found = Vec::new();
    for config in program.configs_for(from) {
        for name in names {
            let mut here = Vec::new();
            for (pattern, targets) in config.aliases() {
                for target in targets {
                    let rest = paths::matched(&target, name)
                        .or_else(|| paths::matched(paths::split_ending(&target).0, name));
                    here.extend(
                        rest.filter(|it| !it.is_empty() || !pattern.contains('*'))
                            .map(|rest| (rest.len(), pattern.replace('*', rest))),
                    );
                }
            }
            here.sort();
            found.extend(here.into_iter().map(|it| it.1));
            found.extend(
                config.base_url.as_ref().and_then(|it| FilePath::new(name).below(it).map(str::to_owned)),
            );
        }
    }
    found
}

/// Guesses from the keys of `exports` or `imports`, to be tried.
fn packaged(program: &Program, target: &FilePath, names: &[String], route: Route) -> Vec<String> {
    let Some((folder, json)) = program.package_of(target) else { return Vec::new() };
    let name = json["name"].as_str().unwrap_or_default();
    let name = name.strip_prefix("@types/").unwrap_or(name);
    let entries =
        json[if route == Route::Subpath { "imports" } else { "exports" }].as_object().into_iter().flatten();
    let mut entries: Vec<_> =
        entries.map(|(key, value)| (key.as_str(), value)).filter(|it| it.0.starts_with(['.', '#'])).collect();
    if route == Route::Package && json.get("exports").is_none() {
        entries.push(("./*", &Value::Null));
    }
    let stem = paths::split_ending(target).0;
    let filled = entries.into_iter().flat_map(|(key, value)| {
        // A wildcard stands for an end of the path, short of what the target spells after it.
        let mut patterns = Vec::new();
        leaves(value, None, &mut patterns);
        let afters =
            patterns.into_iter().filter_map(|it| Some(it.split_once('*')?.1)).filter(|it| !it.is_empty());
        let mut paths: Vec<_> =
            afters.filter_map(|it| stem.strip_suffix(paths::split_ending(it).0)).collect();
        paths.extend(names.iter().map(String::as_str));
        let ends = paths.into_iter().flat_map(|path| {
            let starts = path.rmatch_indices('/').map(|(at, _)| at + 1).chain([0]);
            starts.filter(|&at| at >= folder.len()).map(|at| &path[at..])
        });
        ends.map(|end| key.replace('*', end)).collect::<Vec<_>>()
    });
    let whole = filled.map(|it| it.strip_prefix('.').map_or(it.clone(), |rest| format!("{name}{rest}")));
    (route == Route::Package).then(|| name.to_owned()).into_iter().chain(whole).collect()
}
