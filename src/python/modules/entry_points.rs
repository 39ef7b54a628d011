//! The dotted names in settings and scripts: `package.module:name`, `python -m package.module` and the like.

use std::sync::Arc;

use super::ModuleRef;
use crate::analysis::scripts::{self, Script};
use crate::python::Program;
use crate::python::imports::paths;
use crate::report::Place;
use crate::text::{Source, TextRange, is_word_char, mentions, offset, word_ranges};
use crate::workspace::FileKind;

/// Programs that take `module:name`. Elsewhere that may as well be an image and its tag.
const SERVERS: [&str; 8] =
    ["gunicorn", "uvicorn", "hypercorn", "daphne", "granian", "waitress", "celery", "flask"];

/// Parts of the keys whose values are modules.
const MODULE_KEYS: [&str; 7] = ["module", "package", "plugin", "app", "source", "include", "import"];
/// The keys whose value, a module's path and a name in it, a tool imports and calls.
const CALLABLE_KEYS: [&str; 3] = ["entrypoint", "factory", "handler"];

pub(crate) struct EntryPoint {
    pub(crate) source: Arc<Source>,
    pub(crate) names: Vec<TextRange>,
    /// What the first names lead to, as long as they are modules.
    pub(crate) modules: Vec<ModuleRef>,
    pub(crate) certainty: Certainty,
}

/// Whether a tool loads the name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Certainty {
    Sure,
    Possible,
    /// A lone word where no module is expected.
    Unlikely,
}

impl EntryPoint {
    pub(crate) fn name(&self, index: usize) -> Option<&str> {
        Some(&self.source[*self.names.get(index)?])
    }

    /// The module of the `from module import` that it follows, in Python code that a script holds.
    pub(crate) fn imported_from(&self) -> Option<&str> {
        let start = self.names.first()?.start();
        let before = &self.source[TextRange::new(self.source.line_start(start), start)];
        Some(before.rsplit_once("from ")?.1.split_once(" import ")?.0.trim())
    }

    /// The place of its first `count` names.
    pub(crate) fn place(&self, count: usize) -> Place {
        let names = self.names.iter().copied().take(count);
        Place::new(&self.source, names.reduce(TextRange::cover).unwrap_or_default())
    }
}

impl Program {
    /// Those with `word` among their names.
    pub(crate) fn entry_points(&self, word: &str) -> Vec<EntryPoint> {
        let mut found = Vec::new();
        for source in self.sources_mentioning(FileKind::Configuration, word) {
            let hits =
                word_ranges(source.text(), word).filter(|hit| !source.is_in_script_comment(hit.start()));
            found.extend(hits.filter_map(|hit| self.entry_point_at(&source, hit)));
        }
        found.dedup_by(|a, b| a.source.path == b.source.path && a.names == b.names);
        found
    }

    /// The files that hold `word`. One that cannot be read is a gap.
    pub(crate) fn sources_mentioning(&self, kind: FileKind, word: &str) -> Vec<Arc<Source>> {
        let files = scripts::files_mentioning(&self.snapshot, kind, &[word]);
        scripts::read_all(&self.snapshot, &files, &self.gaps)
    }

    fn entry_point_at(&self, source: &Arc<Source>, word: TextRange) -> Option<EntryPoint> {
        let text = source.text();
        let is_part = |it: char| is_word_char(it) || it == '.';
        let segment_start = |end: usize| text[..end].trim_end_matches(is_part).len();
        let own = segment_start(word.start().to_usize());
        let rest = &text[word.end().to_usize()..];
        let rest = &rest[..rest.len() - rest.trim_start_matches(|it| is_part(it) || it == ':').len()];
        let end = word.end().to_usize() + rest.trim_end_matches(['.', ':']).len();
        // What stands before a colon is the module, or else a key.
        let earlier = text[..own].strip_suffix(':').map(|it| segment_start(it.len()));
        let candidates = earlier.into_iter().chain([own]).filter_map(|start| {
            let (before, after) = (&text[..start], &text[end..]);
            let is_whole = (!before.ends_with(['/', '\\', '-', '$', '@']) || before.ends_with(":-"))
                && !after.starts_with(['/', '-']);
            let names = paths::split(&text[start..end], offset(start)).filter(|_| is_whole)?;
            let mut entry_point = EntryPoint {
                source: source.clone(),
                names,
                modules: Vec::new(),
                certainty: Certainty::Possible,
            };
            entry_point.modules = self.modules_along(&entry_point);
            entry_point.certainty = self.certainty_of(&entry_point);
            Some(entry_point)
        });
        candidates.min_by_key(|it| it.modules.is_empty())
    }

    fn modules_along(&self, entry_point: &EntryPoint) -> Vec<ModuleRef> {
        let source = &entry_point.source;
        let dotted = source[entry_point.place(entry_point.names.len()).range].split(':').next();
        let mut names = dotted.unwrap_or_default().split('.');
        let top = names.next().map(|it| self.find_module(&source.path, 0, it));
        let top = top.filter(|it| !matches!(it, ModuleRef::Unknown(_)));
        std::iter::successors(top, |package| self.submodule(package, names.next()?)).collect()
    }

    fn certainty_of(&self, entry_point: &EntryPoint) -> Certainty {
        let (source, depth) = (&entry_point.source, entry_point.modules.len());
        let range = entry_point.place(entry_point.names.len()).range;
        let line = &source[TextRange::new(source.line_start(range.start()), range.start())];
        let mut words =
            line.rsplit(|it: char| it.is_whitespace() || "\"',[=".contains(it)).filter(|it| !it.is_empty());
        let option = words.next().filter(|it| it.len() > 1 && it.starts_with('-'));
        let is_python = |word: &str| word.to_lowercase().contains("python") || matches!(word, "py" | "run");
        let is_run = option == Some("-m") && words.find(|it| !it.starts_with('-')).is_some_and(is_python);
        let is_module = depth == entry_point.names.len();
        let has_object = depth > 0
            && source.text()[entry_point.place(depth).range.end().to_usize()..range.end().to_usize()]
                .starts_with(':');
        let is_declared = || is_in_entry_point_table(source, range) && line.contains('=');
        let is_served =
            || SERVERS.iter().any(|it| mentions(line, it)) || source.path.file_name().starts_with("Procfile");
        let is_app = matches!(option, Some("-A" | "--app")) && SERVERS.iter().any(|it| mentions(line, it));
        let is_loaded = is_module && (is_run || is_app || is_declared())
            || has_object && !line.is_empty() && (depth > 1 || is_declared() || is_served());
        // The tool may run in another folder, which has another module of that name.
        let is_unique = self.holders(entry_point.name(0).unwrap_or_default()).len() <= 1
            || matches!(entry_point.modules.first(), Some(ModuleRef::Namespace(_)))
            || source.path.parent().is_some_and(|folder| {
                !folder.is_empty() && matches!(entry_point.modules.last(), Some(ModuleRef::File(it)) if it.below(&folder).is_some())
            });
        let has_key = |keys: &[&str]| {
            source.key_of(range.start()).is_some_and(|key| {
                let key = key.to_lowercase();
                key.split(|letter: char| !letter.is_alphanumeric())
                    .any(|part| keys.contains(&part.trim_end_matches('s')))
            })
        };
        let is_called = || depth > 1 && entry_point.names.len() == depth + 1 && has_key(&CALLABLE_KEYS);
        match () {
            () if is_loaded && is_unique && !scripts::is_data(&source.path) => Certainty::Sure,
            () if is_unique && !source.is_key(range) && is_called() => Certainty::Sure,
            () if is_loaded || entry_point.names.len() > 1 || option.is_some() => Certainty::Possible,
            () if mentions(line, "import")
                || line.trim_end().ends_with("from")
                    && mentions(source.line_text(range.start()), "import") =>
            {
                Certainty::Possible
            }
            () if !source.is_key(range) && has_key(&MODULE_KEYS) => Certainty::Possible,
            () => Certainty::Unlikely,
        }
    }
}

/// `[project.scripts]`, `[options.entry_points]`, `[tool.poetry.plugins.group]` and their kin.
fn is_in_entry_point_table(source: &Source, range: TextRange) -> bool {
    let header = source[TextRange::up_to(range.start())].lines().rfind(|line| line.starts_with('['));
    header.is_some_and(|header| {
        ["[project.", "[options.", "[tool.poetry.", "[tool.flit."].iter().any(|it| header.starts_with(it))
            && ["scripts", "entry-points", "entry_points", "plugins"].iter().any(|it| mentions(header, it))
    })
}
