//! What is declared without being imported: globals, ambient modules, and additions to other modules.

use std::sync::Arc;

use super::{Exporter, paths};
use crate::text::FilePath;
use crate::typescript::scopes::{Declaration, ScopeKind};
use crate::typescript::syntax::is_declaration_file;
use crate::typescript::syntax::names::name_ranges;
use crate::typescript::{Module, Program, Space, Symbol, stdlib};
use crate::workspace::FileKind;

const HOST_GLOBALS: &str = "undefined arguments globalThis const process Buffer require module exports global __dirname \
    __filename setImmediate clearImmediate NodeJS JSX";

const DECLARING_WORDS: [&str; 9] =
    ["var", "let", "const", "function", "class", "interface", "type", "enum", "namespace"];

impl Program {
    /// Whether what the file declares at its top is global.
    pub(crate) fn is_script(&self, module: &Module) -> bool {
        let links = &module.scopes.links;
        if links.is_ecmascript || module.is_javascript() && links.is_commonjs {
            return false;
        }
        let is_forced = || {
            let config = self.config(module);
            let is_node = config.text("module").is_some_and(|it| it.to_lowercase().starts_with("node"));
            config.text("moduleDetection") == Some("force")
                || (is_node || module.is_javascript())
                    && self.package_of(module.path()).is_some_and(|it| it.1["type"] == "module")
        };
        module.is_declaration_file()
            || !(matches!(module.path().extension(), "mts" | "cts" | "mjs" | "cjs") || is_forced())
    }

    pub(crate) fn is_global(&self, symbol: Symbol<'_>) -> bool {
        symbol.module.scopes.scope(symbol.scope()).kind == ScopeKind::Global
            || symbol.is_top_level() && self.is_script(symbol.module)
    }

    /// Whether the standard library, Node or a test runner has a global of this name.
    pub(crate) fn is_known_global(&self, name: &str) -> bool {
        HOST_GLOBALS.split_whitespace().any(|it| it == name) || stdlib::is_global(name)
    }

    /// The project's first declaration of a global. The standard library may declare it too.
    pub(crate) fn global(&self, name: &str, space: Space) -> Option<Symbol<'_>> {
        self.globals(name)
            .into_iter()
            .find(|it| it.declared().space().meets(space) && !it.module.is_javascript())
    }

    /// The project's declarations of a global.
    pub(crate) fn globals(&self, name: &str) -> Vec<Symbol<'_>> {
        let files = self.resolutions.globals.get(&name.into(), || {
            let mut files = self.files_with_globals().to_vec();
            files.retain(|it| self.snapshot.read(it).is_ok_and(|it| declares(it.text(), name)));
            files.into()
        });
        let modules = files.iter().filter_map(|it| self.module(it).ok());
        let symbols =
            modules.flat_map(|module| module.scopes.named(name).iter().map(|&it| module.symbol(it)));
        symbols.filter(|&it| self.is_global(it)).collect()
    }

    /// The symbol, then those that merge with it: in other blocks of a namespace, in other scripts, and in
    /// `declare module` blocks.
    pub(crate) fn merged<'p>(&'p self, symbol: Symbol<'p>) -> Vec<Symbol<'p>> {
        let (module, name) = (symbol.module, symbol.name());
        let is_exported = symbol.declared().is_exported();
        let mut found = vec![symbol];
        let members = |owner: Symbol<'p>| {
            owner.module.scopes.members(owner.id, name).into_iter().map(move |it| owner.module.symbol(it))
        };
        let others = match &module.scopes.scope(symbol.scope()).kind {
            ScopeKind::Members(owner) if is_exported => {
                self.merged(module.symbol(*owner)).into_iter().flat_map(members).collect()
            }
            _ if symbol.flags().is_type_parameter() => self.merged_type_parameters(symbol),
            _ if self.is_global(symbol) => self.globals(name),
            ScopeKind::AmbientModule(specifier) => {
                let original = self.resolve(module, specifier).and_then(|it| self.original(it, name));
                original.into_iter().flat_map(|it| [it].into_iter().chain(self.additions(it))).collect()
            }
            ScopeKind::Module if symbol.declared().space().meets(Space::TYPE | Space::NAMESPACE) => {
                self.additions(symbol)
            }
            _ => Vec::new(),
        };
        for other in others {
            if !found.contains(&other) {
                found.push(other);
            }
        }
        found
    }

    /// The `declare module` block for `specifier`: in `located`, in Node's types or in the project.
    pub(super) fn ambient_module<'p>(
        &'p self,
        from: &Module,
        located: Option<&'p Module>,
        specifier: &str,
    ) -> Option<Exporter<'p>> {
        if paths::is_relative(specifier) {
            return None;
        }
        let block = |module: &'p Module| {
            let is_it = |kind: &ScopeKind| matches!(kind, ScopeKind::AmbientModule(it) if **it == *specifier);
            let scope = module.scopes.scopes().find(|it| is_it(&it.1.kind))?.0;
            (!module.scopes.links.is_ecmascript).then_some(Exporter { module, scope })
        };
        let of_node = || {
            let types = self.package_folder(&paths::folder_of(from.path()), "@types/node")?;
            let file = types.join(&format!("{}.d.ts", specifier.trim_start_matches("node:")));
            block(self.snapshot.is_file(&file).then(|| self.module(&file).ok())??)
        };
        let declared = || self.modules_with_blocks(specifier).into_iter().find_map(block);
        located.and_then(block).or_else(of_node).or_else(declared)
    }

    /// The declarations of an interface must all give their type parameters the same names.
    fn merged_type_parameters<'p>(&'p self, parameter: Symbol<'p>) -> Vec<Symbol<'p>> {
        let scopes = &parameter.module.scopes;
        let node = scopes.scope(parameter.scope()).node;
        let is_generic = |it: &Declaration| it.flags.is_interface() || it.flags.is_class();
        let owner =
            scopes.symbols().find(|it| it.1.declarations.iter().any(|it| it.node == node && is_generic(it)));
        let mut found = Vec::new();
        for part in owner.into_iter().flat_map(|it| self.merged(parameter.module.symbol(it.0))) {
            let named = part.module.scopes.named(parameter.name()).iter().map(|&it| part.module.symbol(it));
            let is_of_part = |it: &Symbol<'p>| {
                part.declarations(Space::TYPE)
                    .any(|own| own.node == part.module.scopes.scope(it.scope()).node)
            };
            found.extend(named.filter(is_of_part));
        }
        found
    }

    /// What `declare module` blocks of the project add to an exported symbol.
    fn additions<'p>(&'p self, symbol: Symbol<'p>) -> Vec<Symbol<'p>> {
        let name = symbol.name();
        let adds = |it: &Symbol<'p>| match &it.module.scopes.scope(it.scope()).kind {
            ScopeKind::AmbientModule(specifier) => {
                self.resolve(it.module, specifier).is_some_and(|it| self.original(it, name) == Some(symbol))
            }
            _ => false,
        };
        let modules = self.modules_with_blocks(name).into_iter();
        modules
            .flat_map(|module| module.scopes.named(name).iter().map(|&it| module.symbol(it)))
            .filter(adds)
            .collect()
    }

    /// The project's modules that have a `declare module` block and hold `text`.
    fn modules_with_blocks(&self, text: &str) -> Vec<&Module> {
        let holding = |files: &[FilePath], text: &str| -> Arc<[FilePath]> {
            files
                .iter()
                .filter(|it| self.snapshot.read(it).is_ok_and(|it| it.text().contains(text)))
                .cloned()
                .collect()
        };
        let known = &self.resolutions.ambient_modules;
        let all =
            known.get(&"".into(), || holding(&self.files_mentioning(&["declare module"]), "declare module"));
        known.get(&text.into(), || holding(&all, text)).iter().filter_map(|it| self.module(it).ok()).collect()
    }

    /// The files that may be scripts, or have a `declare global` block.
    fn files_with_globals(&self) -> Arc<[FilePath]> {
        self.resolutions.globals.get(&"".into(), || {
            let mut files = self.snapshot.files_lacking(FileKind::TypeScript, &["import", "export"]);
            files.extend(self.files_mentioning(&["declare"]).into_iter().filter(|path| {
                let has_block = |text: &str| text.contains("declare global") || text.contains("  global {");
                is_declaration_file(path) || self.snapshot.read(path).is_ok_and(|it| has_block(it.text()))
            }));
            files.sort();
            files.dedup();
            files.into()
        })
    }
}

fn declares(text: &str, name: &str) -> bool {
    name_ranges(text, name).any(|it| {
        let before = text[..it.start().to_usize()].trim_end();
        before.ends_with([',', '*', '{']) || DECLARING_WORDS.iter().any(|word| before.ends_with(word))
    })
}
