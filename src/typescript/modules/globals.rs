//! What is declared without being imported: globals, ambient modules, and additions to other modules.

use std::sync::Arc;

use oxc_semantic::SymbolFlags;

use super::{Exporter, paths};
use crate::text::FilePath;
use crate::typescript::scopes::{Declaration, ScopeKind};
use crate::typescript::syntax::is_declaration_file;
use crate::typescript::syntax::names::{may_end_with_line_comment, name_ranges};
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

    /// Whether the standard library, Node or a package of types has a global of this name.
    pub(crate) fn is_known_global(&self, name: &str) -> bool {
        HOST_GLOBALS.split_whitespace().any(|it| it == name)
            || stdlib::is_global(name)
            || !self.library_globals(name).is_empty()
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
        self.globals_in(&files, name)
    }

    /// The same, also in scripts that have the words of a module in their comments and strings. It reads more.
    pub(crate) fn globals_in_any_script(&self, name: &str) -> Vec<Symbol<'_>> {
        if HOST_GLOBALS.split_whitespace().any(|it| it == name) {
            return Vec::new();
        }
        let files = self.resolutions.declaring_scripts.get(&name.into(), || {
            let may_declare = |text: &str| !has_module_line(text) && declares(text, name);
            let mut files = self.files_mentioning(&[name]);
            files.retain(|it| self.snapshot.read(it).is_ok_and(|it| may_declare(it.text())));
            files.into()
        });
        self.globals_in(&files, name)
    }

    pub(super) fn globals_in(&self, files: &[FilePath], name: &str) -> Vec<Symbol<'_>> {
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
            _ if self.is_global(symbol) => {
                let is_open = symbol.flags().intersects(SymbolFlags::Interface | SymbolFlags::Namespace);
                [self.globals(name), if is_open { self.library_globals(name) } else { Vec::new() }].concat()
            }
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
            blocks(module, specifier).next().filter(|_| !module.scopes.links.is_ecmascript)
        };
        let of_node = || {
            let types = self.package_folder(&paths::folder_of(from.path()), "@types/node")?;
            let file = types.join(&format!("{}.d.ts", specifier.trim_start_matches("node:")));
            block(self.snapshot.is_file(&file).then(|| self.module(&file).ok())??)
        };
        let declared = || self.modules_with_blocks(specifier).into_iter().find_map(block);
        let referenced = || self.libraries_quoting(located, specifier).find_map(block);
        located.and_then(block).or_else(of_node).or_else(declared).or_else(referenced)
    }

    /// The other `declare module` blocks of the same module that export `name`.
    pub(super) fn other_blocks<'p>(&'p self, block: Exporter<'p>, name: &str) -> Vec<Exporter<'p>> {
        let ScopeKind::AmbientModule(specifier) = &block.module.scopes.scope(block.scope).kind else {
            return Vec::new();
        };
        let modules = self
            .siblings_declaring(block.module, name)
            .into_iter()
            .chain(self.modules_with_blocks(specifier));
        let all = modules.flat_map(|it| blocks(it, specifier));
        all.filter(|it| *it != block && it.exports_named(name).next().is_some()).collect()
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

    /// What `declare module` blocks of the project, or of its own library, add to an exported symbol.
    fn additions<'p>(&'p self, symbol: Symbol<'p>) -> Vec<Symbol<'p>> {
        let name = symbol.name();
        let adds = |it: &Symbol<'p>| match &it.module.scopes.scope(it.scope()).kind {
            ScopeKind::AmbientModule(specifier) => {
                self.resolve(it.module, specifier).is_some_and(|it| self.original(it, name) == Some(symbol))
            }
            _ => false,
        };
        let modules =
            self.modules_with_blocks(name).into_iter().chain(self.siblings_declaring(symbol.module, name));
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
        let all = known.get(&"".into(), || self.files_opening("module", &['"', '\'']).into());
        known.get(&text.into(), || holding(&all, text)).iter().filter_map(|it| self.module(it).ok()).collect()
    }

    /// The files that may be scripts, or have a `declare global` block.
    fn files_with_globals(&self) -> Arc<[FilePath]> {
        self.resolutions.globals.get(&"".into(), || {
            let mut files = self.snapshot.files_lacking(FileKind::TypeScript, &["import", "export"]);
            files.extend(self.files_mentioning(&["declare"]).into_iter().filter(is_declaration_file));
            files.extend(self.files_opening("global", &['{']));
            files.sort();
            files.dedup();
            files.into()
        })
    }

    /// The files that may declare a block with `keyword`, which one of `next` or a comment follows.
    fn files_opening(&self, keyword: &str, next: &[char]) -> Vec<FilePath> {
        let opens = |text: &str| {
            let mut rests = name_ranges(text, keyword).map(|it| text[it.end().to_usize()..].trim_start());
            rests.any(|it| it.starts_with(next) || it.starts_with("/*") || it.starts_with("//"))
        };
        let mut files = self.files_mentioning(&["declare"]);
        files.retain(|it| self.snapshot.read(it).is_ok_and(|it| opens(it.text())));
        files
    }
}

fn blocks<'p>(module: &'p Module, specifier: &str) -> impl Iterator<Item = Exporter<'p>> {
    let is_it = move |kind: &ScopeKind| matches!(kind, ScopeKind::AmbientModule(it) if **it == *specifier);
    module
        .scopes
        .scopes()
        .filter(move |it| is_it(&it.1.kind))
        .map(move |(scope, _)| Exporter { module, scope })
}

/// Whether a declaration of `name` may be in `text`. It errs towards yes.
pub(super) fn declares(text: &str, name: &str) -> bool {
    name_ranges(text, name).any(|it| {
        let whole = &text[..it.start().to_usize()];
        let before = whole.trim_end();
        before.ends_with([',', '*', '{', '}', '/', '['])
            || DECLARING_WORDS.iter().any(|word| before.ends_with(word))
            || may_end_with_line_comment(whole)
    })
}

/// Whether an import or an export opens a line, before any comment or template that it could stand in.
fn has_module_line(text: &str) -> bool {
    let mut is_in_comment = false;
    text.lines().take_while(|it| !it.contains('`') || it.trim_start().starts_with(['*', '/'])).any(|line| {
        let is_link = !is_in_comment && ["import ", "export "].iter().any(|it| line.starts_with(it));
        is_in_comment =
            if is_in_comment { !line.contains("*/") } else { line.rfind("/*") > line.rfind("*/") };
        is_link
    })
}
