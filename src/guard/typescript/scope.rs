//! The scope guard's part for TypeScript. `export`, specifiers, comments between nodes and white space do not count.

use std::borrow::Cow;

use super::Revision;
use crate::analysis::outline::{Kind, Outline, outside};
use crate::guard::Step;
use crate::guard::scope::{Allowance, Node, Scoped};
use crate::text::TextRange;
use crate::typescript::scopes::{Exported, Imported, ScopeKind};
use crate::typescript::syntax::names::name_ranges;
use crate::typescript::syntax::{self, Spanned};
use crate::typescript::{Module, Program, Space};

impl Scoped for Module {
    fn outline(&self) -> Cow<'_, Outline> {
        Cow::Borrowed(&self.scopes.outline)
    }

    fn defined_names(&self) -> impl Iterator<Item = &str> {
        let symbols = self.scopes.symbols().map(|(id, _)| self.symbol(id));
        symbols
            .filter(|symbol| symbol.is_top_level() && symbol.import().is_none())
            .map(|symbol| symbol.name())
    }

    fn mentions(text: &str, name: &str) -> bool {
        name_ranges(text, name).next().is_some()
    }

    fn widen(allowance: &mut Allowance<'_>, step: &Step<'_, Program>, changed: &[Revision<'_>]) {
        // A definition may stand in any expression, so a node that mentions its name may hold it.
        allowance.words.extend_from_slice(&allowance.definitions);
        let after = changed.iter().flat_map(|file| imported_aliases(file.module));
        allowance.add_aliases(
            changed.iter().flat_map(|file| former_aliases(step, file)).collect(),
            after.collect(),
        );
        let narrowed =
            changed.iter().filter_map(|file| file.former).flat_map(|former| narrowed(former, allowance));
        allowance.words.extend(narrowed.collect::<Vec<_>>());
        // Comments and documents may spell the path of the file that a definition leaves.
        if let Some([from, _]) = allowance.route.as_ref().filter(|_| allowance.allowed.edits_mentions) {
            allowance.fragments.push(from.module_word().to_owned());
        }
        // A new declaration may be annotated with a type of another file.
        allowance.edits_imports |= allowance.allowed.new_definition.is_some();
        // A private member that the base needs is opened or goes along, and the constructor calls that of the base.
        if allowance.allowed.adds_base_class {
            allowance.fragments.push("#".to_owned());
            allowance.words.extend(["private", "constructor"].map(str::to_owned));
        }
        // An argument may get a constant before its call, and a function that is handed on an arrow around it.
        if allowance.allowed.edits_any_arguments {
            allowance.fragments.extend(["(", ">"].map(str::to_owned));
            allowance.allowed.writes_code = true;
        }
        if let Some([from, to]) = allowance.route.as_ref().filter(|_| allowance.allowed.moves_files.is_some())
        {
            // Settings and style sheets name files by relative paths and patterns.
            allowance.edits_any_text = true;
            if allowance.allowed.changes_outside {
                allowance.words.extend(crate::text::all_words(from).map(|word| from[word].to_owned()));
            }
            let companions = step.before.companions(from, to).into_iter().map(|(old, new)| (Some(old), new));
            // A folder may hold Python too, whose guard judges its new packages.
            let after = step.change.files.iter().flat_map(|file| &file.after);
            let packages =
                after.filter(|new| new.path.extension() == "py").map(|new| (None, new.path.clone()));
            allowance.companions.extend(companions.chain(packages));
        }
    }

    fn is_exempt(node: &Node<'_, Self>, allowance: &Allowance<'_>) -> bool {
        node.item().kind == Kind::Linkage && allowance.edits_imports
            || node.module.text(node.item().range) == ";"
    }

    fn code(node: &Node<'_, Self>, _: &Allowance<'_>) -> String {
        let (module, item) = (node.module, node.item());
        // What stands between members is comments.
        let own = if matches!(item.kind, Kind::Class | Kind::Namespace) { item.head() } else { item.range };
        let parts = outside(own, module.specifiers().filter(|specifier| own.contains_range(*specifier)));
        let words = parts
            .into_iter()
            .flat_map(|part| module.text(part).split(|mark: char| mark.is_whitespace() || mark == ';'));
        // `name!: T` only tells the compiler that an assignment has moved out of its sight.
        words.filter(|word| *word != "export").collect::<String>().replace("!:", ":")
    }

    fn is_free(node: &Node<'_, Self>, allowance: &Allowance<'_>) -> bool {
        let mut functions =
            node.module.scopes.scopes().filter(|(_, scope)| scope.kind == ScopeKind::Function);
        allowance.allowed.edits_every_function
            && (node.item().kind == Kind::Function
                || functions.any(|(_, scope)| node.item().range.contains_range(scope.range)))
    }

    fn specifiers(&self) -> impl Iterator<Item = TextRange> {
        self.scopes.links.requests.iter().map(|request| request.range)
    }
}

fn imported_aliases(module: &Module) -> impl Iterator<Item = [&str; 2]> {
    module.scopes.links.imports.iter().filter_map(|import| match &import.imported {
        Imported::Name(name, _) if !import.keeps_name() => Some([name, module.text(import.local)]),
        _ => None,
    })
}

fn former_aliases<'p>(step: &Step<'p, Program>, file: &Revision<'p>) -> Vec<[&'p str; 2]> {
    let Some(former) = file.former else { return Vec::new() };
    // To follow a default import parses its file, so that is done only for one that the step drops.
    let imported = imported_aliases(former).map(|[name, local]| {
        let is_dropped = name == "default" && file.module.scopes.named(local).is_empty();
        let import = former
            .scopes
            .named(local)
            .iter()
            .map(|&id| former.symbol(id))
            .find(|symbol| is_dropped && symbol.import().is_some());
        let meant = import.and_then(|symbol| step.before.meaning(symbol, Space::ALL).symbol());
        [meant.map_or(name, |symbol| symbol.name()), local]
    });
    let exported = former.scopes.links.exports.iter().filter_map(|export| match export.target {
        Exported::Local(_, own) | Exported::From(_, _, own) if !export.keeps_name() => {
            Some([former.text(own), &export.name])
        }
        _ => None,
    });
    imported.chain(exported).collect()
}

/// The module's variables in the code that other code is written in place of: the selection, or the calls of what is
/// inlined. Its statements narrow them for each other, so a later one may need an assertion.
fn narrowed(module: &Module, allowance: &Allowance<'_>) -> Vec<String> {
    let mut rewritten = Vec::from_iter(allowance.selection);
    if rewritten.is_empty() && allowance.allowed.writes_code {
        let uses =
            module.occurrences_spelling(&allowance.words.iter().map(String::as_str).collect::<Vec<_>>());
        rewritten.extend(
            uses.into_iter().filter_map(|name| Some(syntax::Node::new(module, name.node).called()?.range())),
        );
    }
    let names = rewritten.into_iter().flat_map(|range| module.scopes.occurrences_in(range));
    let symbols = names
        .filter(|name| module.runs_on_load(name.node))
        .filter_map(|name| Some(module.symbol(name.symbol?)));
    let variables = symbols.filter(|symbol| symbol.is_top_level() && symbol.flags().is_variable());
    variables.map(|variable| variable.name().to_owned()).collect()
}
