//! The scope guard's part for Python. Imports are compared apart. Comments and blank lines do not count.

use std::borrow::Cow;

use memchr::memmem;

use super::Revision;
use crate::analysis::outline::{Kind, Outline};
use crate::guard::Step;
use crate::guard::scope::{Allowance, Node, Scoped};
use crate::libraries::Spelling;
use crate::python::Module;
use crate::python::imports::{Spec, paths};
use crate::python::scopes::ScopeId;
use crate::python::syntax::names;
use crate::text::{Ranged, TextRange, mentions};

impl Scoped for Module {
    fn outline(&self) -> Cow<'_, Outline> {
        Cow::Owned(self.outline())
    }

    fn defined_names(&self) -> impl Iterator<Item = &str> {
        let scopes = &self.scopes;
        let globals = scopes.symbols().filter(|&symbol| scopes.symbol(symbol).scope == ScopeId::MODULE);
        globals
            .filter(|&symbol| scopes.bindings(symbol).any(|binding| scopes.import_of(binding).is_none()))
            .map(|symbol| scopes.name(symbol))
    }

    fn mentions(text: &str, name: &str) -> bool {
        mentions(text, name)
    }

    fn widen(allowance: &mut Allowance<'_>, step: &Step<'_>, changed: &[Revision<'_>]) {
        if let Some([from, to]) = &allowance.route {
            // Dotted paths, and the strings that patch them, follow from the one module to the other.
            allowance
                .words
                .extend([from, to].map(|path| names::normalized(&paths::last_name(path)).into_owned()));
            allowance.words.extend(allowance.allowed.moves_definitions.map(|_| "__all__".to_owned()));
            let created =
                step.change.files.iter().filter(|file| file.before.is_none()).flat_map(|file| &file.after);
            let packages = created.filter(|new| {
                let is_above =
                    new.path.parent().is_some_and(|folder| to.below(&folder).is_some() || folder == *to);
                new.path.stem() == "__init__" && is_above && new.text().is_empty()
            });
            allowance.companions.extend(packages.map(|new| (None, new.path.clone())));
        }
        if allowance.allowed.renames_to.is_some() {
            allow_pins(allowance, changed);
        }
        // Strings can be relative names, which change with the place of their own file.
        if allowance.allowed.moves_files.is_some() {
            allowance.fragments.extend(["\".", "'."].map(str::to_owned));
        }
        // `_Vault__pin` names both the class and its private member.
        allowance.fragments.extend(allowance.words.iter().map(|name| match names::is_class_private(name) {
            true => name.clone(),
            false => format!("_{}__", name.trim_start_matches('_')),
        }));
        // A class's docstring lists the parameters of its constructor.
        if allowance.allowed.edits_any_arguments && allowance.words.iter().any(|name| names::is_dunder(name))
        {
            allowance.words.push("class".to_owned());
        }
        // The other branches may hold definitions, which are nodes of their own.
        if allowance.allowed.selects_whole_chain
            && let Some((selection, former)) =
                allowance.selection.zip(changed.first().and_then(|file| file.former))
            && let Some(chain) = former
                .tree()
                .path_to(TextRange::empty(selection.end()))
                .into_iter()
                .rfind(|node| node.is_stmt_if())
        {
            allowance.selection = Some(chain.range().cover(selection));
        }
        let before = changed.iter().filter_map(|file| file.former).flat_map(aliases);
        allowance
            .add_aliases(before.collect(), changed.iter().flat_map(|file| aliases(file.module)).collect());
    }

    /// An import, or a statement that says no more than a comment.
    fn is_exempt(node: &Node<'_, Self>, _: &Allowance<'_>) -> bool {
        let (scopes, range) = (&node.module.scopes, node.item().range);
        if node.item().kind != Kind::Statement {
            return node.item().kind == Kind::Linkage;
        }
        let text = node.module.text(range);
        let is_string = text.trim_start_matches(['r', 'u', 'R', 'U']).starts_with(['"', '\''])
            && text.ends_with(['"', '\''])
            && scopes.occurrences_in(range).is_empty();
        let is_docstring = scopes.statements.first() == Some(&range);
        is_string && !is_docstring || matches!(text, "pass" | "...")
    }

    fn code(node: &Node<'_, Self>, allowance: &Allowance<'_>) -> String {
        match lines(node) {
            code if allowance.allowed.edits_any_arguments => without_parentheses(&code),
            // An annotation is quoted where an import has to wait.
            code if allowance.allowed.moves_definitions.is_some() => code.replace(['"', '\''], ""),
            code => code,
        }
    }

    fn is_free(node: &Node<'_, Self>, allowance: &Allowance<'_>) -> bool {
        let (item, imports) = (node.item(), &node.module.scopes.imports);
        // Such as `if TYPE_CHECKING:`, which comes and goes with what it holds.
        let only_holds_imports = || {
            imports.iter().any(|import| item.range.contains_range(import.statement))
                && lines(node).lines().all(|line| line.ends_with(':') || line.ends_with(": pass"))
        };
        allowance.allowed.edits_every_function && item.kind == Kind::Function
            || allowance.allowed.renames_to.is_some()
                && allowance.companions.iter().any(|(_, new)| new == node.module.path())
            || allowance.edits_imports && item.kind == Kind::Statement && only_holds_imports()
    }

    fn imports(&self) -> Vec<String> {
        let mut specs: Vec<_> =
            self.scopes.imports.iter().map(|import| Spec::of(self, import).to_string()).collect();
        specs.sort();
        specs
    }
}

/// Frameworks make other names of the one that changes, and may need a migration or a keyword to keep theirs.
fn allow_pins(allowance: &mut Allowance<'_>, changed: &[Revision<'_>]) {
    allowance.mentions = mentions_as_part;
    for file in changed {
        let (path, text) = (file.module.path(), file.module.source.text());
        let count = |text: &str, word: &str| memmem::find_iter(text.as_bytes(), word).count();
        let gains = |former: &Module, word| count(text, word) > count(former.source.text(), word);
        match file.former {
            None if path.parent().is_some_and(|folder| folder.file_name() == "migrations")
                && allowance.words.iter().all(|name| mentions(text, name)) =>
            {
                allowance.companions.push((None, path.clone()));
            }
            Some(former) if gains(former, "by_alias=True") => {
                allowance.fragments.extend([".model_dump", ".dict", ".json"].map(str::to_owned))
            }
            _ => {}
        }
    }
}

/// Also in lower case, with dashes, and between underscores: `price__gt`, `order_set`, `--dry-run`.
fn mentions_as_part(text: &str, name: &str) -> bool {
    let has = |part: String| {
        memmem::find_iter(text.as_bytes(), &part).any(|at| {
            let (before, after) = (text[..at].trim_end_matches("end"), &text[at + part.len()..]);
            !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
        })
    };
    mentions(text, name)
        || [Spelling::Same, Spelling::Lower, Spelling::LowerDashes]
            .into_iter()
            .any(|spelling| has(spelling.of(name)))
}

fn aliases(module: &Module) -> impl Iterator<Item = [&str; 2]> {
    module
        .scopes
        .imports
        .iter()
        .filter_map(|import| Some([module.text(import.imported), module.text(import.alias?)]))
}

/// Its own text, short of imports, comments, and what only fills an empty block.
fn lines(node: &Node<'_, Module>) -> String {
    let scopes = &node.module.scopes;
    let imports = scopes.imports.iter().map(|import| import.statement);
    let text: String =
        node.own_text(imports.chain(scopes.comments_in(node.item().range).iter().copied())).collect();
    let lines = text.split(['\n', '\r']).filter_map(|line| {
        let code = line.trim_matches([' ', '\t', ';']);
        let margin = &line[..line.len() - line.trim_start().len()];
        (!matches!(code, "" | "pass" | "...")).then(|| format!("{margin}{code}\n"))
    });
    lines.collect()
}

/// `code` without what is in parentheses, and without those.
fn without_parentheses(code: &str) -> String {
    let (mut depth, mut quote, mut is_escaped) = (0_usize, None, false);
    let is_outside = |&character: &char| {
        let was_outside = depth == 0;
        match (character, quote) {
            _ if std::mem::take(&mut is_escaped) => {}
            ('\\', Some(_)) => is_escaped = true,
            (_, Some(open)) if character == open || character == '\n' => quote = None,
            ('"' | '\'', None) if depth > 0 => quote = Some(character),
            ('(', None) => depth += 1,
            (')', None) => depth = depth.saturating_sub(1),
            _ => {}
        }
        was_outside && depth == 0
    };
    code.chars().filter(is_outside).collect()
}
