//! What one instruction may change, judging by its fields alone.

use super::Difference;
use super::nodes::Node;
use crate::atoms::{Past, Selection};
use crate::plan::{Action, MoveSymbol};
use crate::python::Module;
use crate::python::imports::paths;
use crate::python::scopes::ScopeId;
use crate::python::syntax::names;
use crate::report::Refusal;
use crate::text::{FilePath, Ranged, Source, TextRange, mentions};

#[derive(Default)]
pub(crate) struct Licence {
    reach: Reach,
    /// A node may change if it mentions one of these.
    words: Vec<String>,
    /// Or if it holds one of these anywhere.
    fragments: Vec<String>,
    /// Or if it is, or lies in, a definition of one of these names.
    definitions: Vec<String>,
    /// Or if it overlaps this, before the step.
    selection: Option<TextRange>,
    covers_all_functions: bool,
    edits_imports: bool,
    writes_code: bool,
    leeway: Option<Leeway>,
    /// The old name and the new.
    renaming: Option<(String, String)>,
    /// The file or folder that moves, and where to.
    relocation: Option<(FilePath, FilePath)>,
    /// The file that may be created, with the packages above it.
    arrival: Option<FilePath>,
}

#[derive(Default)]
enum Reach {
    #[default]
    Nothing,
    /// With its stub.
    File(FilePath),
    Project,
}

/// What may change in any node.
enum Leeway {
    /// An annotation is quoted where an import has to wait.
    Quotes,
    /// A function is also called through aliases, wrappers and its class, which need not be in the diff.
    Arguments,
}

impl Licence {
    /// `past` maps the instruction's positions to the files before the step. `files` tell under which
    /// aliases its names are known.
    pub(crate) fn new(action: &Action, past: &Past, files: &[Difference<'_>]) -> Result<Self, Refusal> {
        let path = |spelled: &str| past.original.project_path(spelled);
        let selecting = |file: &str, start, end| {
            let path = path(file)?;
            let selection = Some(past.selected(&path, Selection { start, end })?);
            Ok::<_, Refusal>(Self {
                reach: Reach::File(path),
                selection,
                writes_code: true,
                ..Self::default()
            })
        };
        let in_file =
            |file: &str| Ok::<_, Refusal>(Self { reach: Reach::File(path(file)?), ..Self::default() });
        let anywhere = Self { reach: Reach::Project, edits_imports: true, ..Self::default() };
        let licence = match action {
            Action::RenameSymbol(it) => {
                let renaming = Some((last(&it.old_name), it.new_name.clone()));
                Self { renaming, ..anywhere.naming([&it.old_name, &it.new_name]) }
            }
            Action::ExtractFunction(it) => Self {
                edits_imports: true,
                ..selecting(&it.target_file, (it.start_line, it.start_column), (it.end_line, it.end_column))?
                    .naming([&it.function_name])
                    .defining([&it.function_name])
            },
            Action::ExtractVariable(it) => selecting(
                &it.target_file,
                (it.start_line, Some(it.start_column)),
                (it.end_line, Some(it.end_column)),
            )?
            .naming([&it.variable_name]),
            Action::ConvertToMatchCase(it) => {
                selecting(&it.target_file, (it.start_line, None), (it.end_line, None))?
                    .with_whole_chain(files)
            }
            Action::InlineVariable(it) => Self { writes_code: true, ..anywhere.naming([&it.variable_name]) },
            Action::InlineFunction(it) => Self {
                writes_code: true,
                ..anywhere.naming([&it.function_name]).defining([&it.function_name])
            },
            Action::MoveSymbol(it) => {
                anywhere.moving_symbol(it, path(&it.source_file)?, path(&it.target_file)?, files)
            }
            Action::MoveFile(it) => anywhere.moving_file(path(&it.source_file)?, path(&it.target_file)?),
            Action::SplitClass(it) => anywhere
                .naming([&it.class_name, &it.new_class_name])
                .defining(it.methods_to_move.iter().chain([&it.new_class_name])),
            Action::ChangeSignature(it) => anywhere.calling(&it.function_name),
            Action::RemoveDeadCode(it) => anywhere.defining(it.function_name.iter().chain(&it.class_name)),
            Action::ReplaceCall(it) => in_file(&it.target_file)?.naming([&it.old_call, &it.new_call]),
            Action::AddImport(it) => Self { edits_imports: true, ..in_file(&it.target_file)? },
            // Those who took the name from the file import it themselves now.
            Action::RemoveImport(_) => anywhere,
            Action::AddTypeHints(it) => Self {
                edits_imports: true,
                covers_all_functions: it.function_name.is_none(),
                ..in_file(&it.target_file)?.defining(&it.function_name)
            },
            Action::Noop(_) => Self::default(),
        };
        Ok(if matches!(licence.reach, Reach::Project) { licence.with_aliases(files) } else { licence })
    }

    pub(super) fn reaches(&self, path: &FilePath) -> bool {
        match &self.reach {
            Reach::Nothing => false,
            Reach::File(file) => is_or_is_twin(path, file),
            Reach::Project => true,
        }
    }

    pub(super) fn may_create(&self, source: &Source) -> bool {
        self.arrival.as_ref().is_some_and(|arrival| {
            let is_above =
                source.path.parent().is_some_and(|it| arrival.below(&it).is_some() || it == *arrival);
            source.path.stem() == "__init__" && is_above && source.text().is_empty()
                || self.relocation.is_none() && is_or_is_twin(&source.path, arrival)
        })
    }

    pub(super) fn may_move(&self, old: &FilePath, new: &FilePath) -> bool {
        self.relocation.as_ref().is_some_and(|(from, to)| match old.below(from) {
            Some(rest) => to.join(rest) == *new,
            None => is_or_is_twin(old, from) && is_or_is_twin(new, to),
        })
    }

    pub(super) fn may_edit_imports(&self) -> bool {
        self.edits_imports
    }

    pub(super) fn without_leeway(&self, code: String) -> String {
        match self.leeway {
            None => code,
            Some(Leeway::Quotes) => code.replace(['"', '\''], ""),
            Some(Leeway::Arguments) => without_parentheses(&code),
        }
    }

    /// Whether `new` may be code that is written in place of a part of `old`, which can be anything.
    pub(super) fn writes(&self, new: &Node<'_>, old: &Node<'_>) -> bool {
        let outer = old.outer_code();
        let spills = self.selection.is_some_and(|it| it.start() < outer.end())
            || self.is_named_in(old.module.text(outer)) && !self.defines(old);
        self.writes_code && self.explains(old, true) && (spills || new.is_within(old))
    }

    pub(super) fn name_after<'a>(&'a self, name: &'a str) -> &'a str {
        self.renaming
            .as_ref()
            .filter(|(old, _)| names::normalized(name) == names::normalized(old))
            .map_or(name, |it| &it.1)
    }

    /// `node` is one from before the step.
    pub(super) fn selects(&self, node: &Node<'_>) -> bool {
        self.selection.is_some_and(|it| it.intersect(node.range).is_some())
    }

    pub(super) fn explains(&self, node: &Node<'_>, is_old: bool) -> bool {
        is_old && self.selects(node)
            || self.defines(node)
            || self.covers_all_functions && node.is_function()
            || node.own_text().any(|it| self.is_named_in(it))
            || self.edits_imports && node.is_around_imports()
    }

    pub(super) fn is_named_in(&self, text: &str) -> bool {
        let text = names::normalized(text);
        self.words.iter().any(|it| mentions(&text, it))
            || self.fragments.iter().any(|it| text.contains(it.as_str()))
    }

    fn defines(&self, node: &Node<'_>) -> bool {
        let mut names = node.names().chain(node.held_names());
        names.any(|name| self.definitions.iter().any(|it| *it == names::normalized(name)))
    }

    fn naming(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        for name in names.into_iter().map(|it| last(it.as_ref())) {
            // `_Vault__pin` names both the class and its private member.
            self.fragments.push(match names::is_class_private(&name) {
                true => name.clone(),
                false => format!("_{}__", name.trim_start_matches('_')),
            });
            self.words.push(name);
        }
        self
    }

    fn defining(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.definitions.extend(names.into_iter().map(|it| last(it.as_ref())));
        self
    }

    fn calling(mut self, function: &str) -> Self {
        // A class's docstring lists the parameters of its constructor.
        if names::is_dunder(&last(function)) {
            self.words.push("class".to_owned());
        }
        Self { leeway: Some(Leeway::Arguments), ..self.naming([function]) }
    }

    /// What the symbol needs may go along, and a patch of it follows from the one module to the other.
    fn moving_symbol(
        self,
        step: &MoveSymbol,
        source: FilePath,
        target: FilePath,
        files: &[Difference<'_>],
    ) -> Self {
        let mut moved = vec![step.symbol_name.clone()];
        for file in files {
            if let (Some(former), Some(module)) =
                (file.before.and_then(|it| it.module), file.after.and_then(|it| it.module))
                && is_or_is_twin(former.path(), &source)
            {
                let arrived = files
                    .iter()
                    .filter_map(|it| it.after?.module)
                    .filter(|it| is_or_is_twin(it.path(), &target));
                let left = arrived
                    .flat_map(defined_names)
                    .filter(|it| !defined_names(module).any(|name| name == *it));
                moved.extend(
                    left.filter(|it| defined_names(former).any(|name| name == *it)).map(str::to_owned),
                );
            }
        }
        let modules = [&source, &target].map(paths::last_name);
        Self {
            leeway: Some(Leeway::Quotes),
            arrival: Some(target),
            ..self.naming(moved.iter().chain(&modules)).defining(&moved)
        }
    }

    fn moving_file(mut self, from: FilePath, to: FilePath) -> Self {
        // Strings can be relative names, which change with the place of their own file.
        self.fragments.extend(["\".", "'."].map(str::to_owned));
        let licence = self.naming([&from, &to].map(paths::last_name));
        Self { arrival: Some(to.clone()), relocation: Some((from, to)), ..licence }
    }

    /// A selection of a part of an `if` statement stands for all of it.
    fn with_whole_chain(mut self, files: &[Difference<'_>]) -> Self {
        let whole = |selection: TextRange| {
            let path = files.first()?.before?.module?.tree().path_to(TextRange::empty(selection.end()));
            Some(path.into_iter().rfind(|it| it.is_stmt_if())?.range().cover(selection))
        };
        self.selection = self.selection.and_then(whole).or(self.selection);
        self
    }

    /// `import a as b` makes both names the same thing.
    fn with_aliases(mut self, files: &[Difference<'_>]) -> Self {
        let modules = files.iter().flat_map(|it| [it.before, it.after]).filter_map(|it| it?.module);
        let mut pairs: Vec<_> = modules
            .flat_map(|module| {
                let imports = module.scopes.imports.iter();
                imports.filter_map(|it| Some([last(module.text(it.imported)), last(module.text(it.alias?))]))
            })
            .collect();
        while let Some(index) = pairs.iter().position(|pair| pair.iter().any(|it| self.words.contains(it))) {
            for name in pairs.swap_remove(index) {
                if !self.words.contains(&name) {
                    self.definitions.extend((!self.definitions.is_empty()).then(|| name.clone()));
                    self.words.push(name);
                }
            }
        }
        self
    }
}

/// `total` of `Cart.total`, as Python compares it.
fn last(qualified: &str) -> String {
    names::normalized(qualified.rsplit('.').next().unwrap_or(qualified)).into_owned()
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

fn is_or_is_twin(one: &FilePath, other: &FilePath) -> bool {
    one.trim_end_matches('i') == other.trim_end_matches('i')
}

fn defined_names(module: &Module) -> impl Iterator<Item = &str> {
    let scopes = &module.scopes;
    let globals = scopes.symbols().filter(|&it| scopes.symbol(it).scope == ScopeId::MODULE);
    globals
        .filter(|&it| scopes.bindings(it).any(|it| scopes.import_of(it).is_none()))
        .map(|it| scopes.name(it))
}
