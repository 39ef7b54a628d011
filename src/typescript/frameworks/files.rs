//! The files that a framework finds by their places, the URLs that it makes of those, and the exports that it looks for.

use oxc_ast::AstKind;

use crate::libraries::FileRule;
use crate::text::{FilePath, fits};
use crate::typescript::modules::{Model, paths};
use crate::typescript::scopes::RequestKind;
use crate::typescript::syntax::Node;
use crate::typescript::{Module, Program, Symbol};

/// A rule that covers a file.
#[derive(Clone)]
pub(crate) struct Convention<'p> {
    pub(crate) rule: &'p FileRule,
    /// `None` for a rule of the project's own.
    pub(crate) framework: Option<&'p Model>,
    /// The file's path in its package.
    inside: FilePath,
}

/// `path` need not exist.
pub(crate) fn conventions<'p>(program: &'p Program, path: &FilePath) -> Vec<Convention<'p>> {
    let home = program.package_of(path).map(|(folder, _)| folder).unwrap_or_default();
    let inside = path.below(&home).map_or_else(|| path.clone(), FilePath::new);
    let own: Vec<_> = program.libraries().file_rules(|_| false).collect();
    let covering = own.iter().filter(|rule| rule.covers(path));
    let mut found: Vec<_> =
        covering.map(|&rule| Convention { rule, framework: None, inside: path.clone() }).collect();
    for package in program.modelled_dependencies(path).iter() {
        let framework = program.package_model(package);
        let is_off = |file: &String| {
            !program
                .snapshot
                .read(&home.join(file))
                .is_ok_and(|settings| settings.text().contains(package.as_str()))
        };
        if framework.and_then(|model| model.enabled_in.as_ref()).is_some_and(is_off) {
            continue;
        }
        let makes_urls = framework.is_some_and(|model| !model.routes.folders.is_empty());
        let rules = program.libraries().file_rules(|other| other == package).skip(own.len());
        // Packages that share their rules differ in whether paths are URLs.
        let rules = rules.filter(|rule| (makes_urls || rule.outside.is_none()) && rule.covers(&inside));
        found.extend(rules.map(|rule| Convention { rule, framework, inside: inside.clone() }));
    }
    found
}

/// The framework that looks up the export of this symbol by its name.
pub(crate) fn looking_up<'p>(program: &'p Program, symbol: Symbol<'p>) -> Option<&'p str> {
    symbol.module.scopes.links.exports_of(symbol.id).find(|export| export.keeps_name())?;
    looking_for(program, symbol.module, symbol.name())
}

/// The framework that looks for an export of this name in the module.
pub(crate) fn looking_for<'p>(program: &'p Program, module: &'p Module, name: &str) -> Option<&'p str> {
    let by_place = conventions(program, module.path()).into_iter().find(|found| found.rule.looks_for(name));
    by_place.map(|found| found.title()).or_else(|| {
        let loads_it = |framework: &&Model| {
            let lazy = framework
                .routes
                .lazy
                .as_ref()
                .filter(|(_, exports)| exports.iter().any(|export| export == name));
            lazy.is_some_and(|(option, _)| is_loaded_by(program, module, option))
        };
        program.frameworks(module.path()).into_iter().find(loads_it).map(|framework| framework.title.as_str())
    })
}

/// The convention by which the file may export only what its framework looks for.
pub(crate) fn closing<'p>(program: &'p Program, path: &FilePath) -> Option<Convention<'p>> {
    let stem = paths::split_ending(path.file_name()).0;
    let closes = |framework: &Model| framework.routes.closed.iter().any(|closed| closed == stem);
    conventions(program, path).into_iter().find(|found| found.framework.is_some_and(closes))
}

/// Whether an `import()` of the module stands in the value of an option or an attribute of this name.
fn is_loaded_by(program: &Program, module: &Module, option: &str) -> bool {
    let is_option = |outer: Node<'_>| {
        matches!(outer.kind(), AstKind::ObjectProperty(_) | AstKind::JSXAttribute(_))
            && super::is_named(outer, option)
    };
    program.requesters(std::slice::from_ref(module.path())).unwrap_or_default().iter().any(|requester| {
        requester.request.kind == RequestKind::Dynamic
            && Node::new(requester.module, requester.request.node).ancestors().any(is_option)
    })
}

impl<'p> Convention<'p> {
    pub(crate) fn title(&self) -> &'p str {
        self.framework.map_or("a framework", |framework| &framework.title)
    }

    pub(crate) fn is_route(&self) -> bool {
        self.rule.outside.as_deref() == Some(URL)
    }

    /// The kind of outside name that is made of the path, and that name.
    pub(crate) fn outside(&self) -> Option<(&'p str, String)> {
        let kind = self.rule.outside.as_deref()?;
        let stem = self.inside.rsplit_once('.').map_or(self.inside.as_str(), |(stem, _)| stem);
        let Some(routes) = self.framework.map(|framework| &framework.routes) else {
            return Some((kind, stem.to_owned()));
        };
        let is_root = |part: &&str| routes.folders.iter().any(|folder| folder == part);
        let parts = stem.split('/').skip_while(|part| !is_root(part)).skip(1);
        let mut parts: Vec<_> =
            parts.flat_map(|part| part.split(|letter| routes.flat && letter == '.')).collect();
        parts.pop_if(|last| routes.indexes.iter().any(|index| fits(index, last)));
        // Groups, slots and pathless layouts only arrange the files.
        parts.retain(|part| {
            !(part.starts_with('(') && part.ends_with(')')
                || part.starts_with('@')
                || routes.flat && part.starts_with('_'))
        });
        Some((kind, format!("/{}", parts.join("/"))))
    }
}

pub(crate) const URL: &str = "URL";

/// Whether a part of a route's URL stands for any text.
pub(crate) fn is_parameter(part: &str) -> bool {
    part.starts_with(['[', '$'])
}
