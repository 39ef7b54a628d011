//! The paths in settings, scripts, pages, style sheets and strings that a move would break.
//!
//! One follows if it leads to what moves from a folder that it is sure to be read from. One that only ends like
//! the path, or that a program may use in any way, is a question.

use std::sync::Arc;

use super::spelled_paths::{self, Format};
use super::{Relocation, globs};
use crate::analysis::Gaps;
use crate::analysis::language::Language;
use crate::analysis::scripts::{self, Script};
use crate::report::{Grade, Place};
use crate::rewrite::Context;
use crate::text::{FilePath, Source, TextRange, all_words};
use crate::typescript::modules::paths::{self, folder_of};
use crate::workspace::{FileKind, PROJECT_FILES, Snapshot};

/// The keys of settings whose values are for people.
const PROSE_KEYS: [&str; 5] = ["name", "description", "title", "keywords", "summary"];

pub(super) struct Mention {
    pub(super) place: Place,
    /// What would stand there afterwards, if that is known.
    pub(super) new: Option<String>,
    pub(super) grade: Grade,
}

pub(super) struct PathFinder<'s> {
    snapshot: &'s Snapshot,
    relocation: &'s Relocation,
    /// The files that move.
    files: &'s [FilePath],
    /// All of the project's, sorted.
    listed: Vec<FilePath>,
}

/// A run of text that may be a path.
struct Spelling<'a> {
    source: &'a Arc<Source>,
    range: TextRange,
    format: Format,
    is_link: bool,
}

impl Mention {
    pub(super) fn follow(self, cx: &mut Context<'_, impl Language>) {
        if cx.decide(self.place.clone(), &self.grade)
            && let Some(new) = self.new
        {
            cx.draft.change.replace(&self.place.source, self.place.range, new);
        }
    }

    /// For a place whose edit the instruction would not explain.
    pub(super) fn unedited(self) -> Self {
        let (Grade::Inferred(reason) | Grade::Uncertain(reason)) = &self.grade else { return self };
        let advice =
            self.new.map(|new| format!("; it would have to become `{new}`, by hand")).unwrap_or_default();
        Self { new: None, grade: Grade::Uncertain(format!("{reason}{advice}")), place: self.place }
    }

    pub(super) fn overlaps(&self, other: &Place) -> bool {
        self.place.source.path == other.source.path && self.place.range.intersect(other.range).is_some()
    }
}

impl<'s> PathFinder<'s> {
    pub(super) fn new(snapshot: &'s Snapshot, relocation: &'s Relocation, files: &'s [FilePath]) -> Self {
        Self { snapshot, relocation, files, listed: snapshot.files_below(&FilePath::default()) }
    }

    /// The files of this kind that may hold the path, or a pattern for it.
    pub(super) fn candidates(&self, kind: FileKind) -> Vec<FilePath> {
        scripts::files_mentioning(
            self.snapshot,
            kind,
            &[globs::words(self.relocation), vec![self.word()]].concat(),
        )
    }

    /// Those in settings, scripts, pages and style sheets.
    pub(super) fn in_tool_files(&self, gaps: &Gaps) -> Vec<Mention> {
        let is_read_by_tool = |it: &&FilePath| {
            matches!(self.snapshot.kind_of(it), Some(FileKind::Configuration | FileKind::Template))
        };
        let mut files = self.candidates(FileKind::Configuration);
        files.extend(self.snapshot.files_mentioning(FileKind::Template, &[self.word()]));
        files.extend(self.files.iter().filter(is_read_by_tool).cloned());
        files.extend(
            self.listed
                .iter()
                .filter(|it| spelled_paths::is_style_sheet(it) && self.snapshot.read(it).is_ok())
                .cloned(),
        );
        // A lock file is written by its tool.
        files.retain(|it| !it.stem().ends_with("-lock"));
        files.sort();
        files.dedup();
        let in_file = |source: &Arc<Source>| {
            let is_script = Format::of(source) == Format::Tool;
            self.in_file(source, |range| {
                !is_script
                    || !source.is_in_script_comment(range.start())
                        && !source.key_of(range.start()).is_some_and(|key| PROSE_KEYS.contains(&key))
            })
        };
        scripts::read_all(self.snapshot, &files, gaps).iter().flat_map(in_file).collect()
    }

    /// `counts` is asked last, and only about text that would break.
    pub(super) fn in_file(&self, source: &Arc<Source>, counts: impl Fn(TextRange) -> bool) -> Vec<Mention> {
        let format = Format::of(source);
        let links = if format.has_links() { spelled_paths::links(source) } else { Vec::new() };
        let mut others = spelled_paths::around(source, self.word());
        if format == Format::Tool && self.relocation.moved(&source.path).is_some() {
            others.extend(spelled_paths::climbing(source));
        }
        others.sort_by_key(|it| it.start());
        others.dedup();
        others.retain(|it| links.iter().all(|link| link.intersect(*it).is_none()));
        let spellings = links.iter().map(|it| (it, true)).chain(others.iter().map(|it| (it, false)));
        let spellings = spellings.map(|(&range, is_link)| Spelling { source, range, format, is_link });
        let mut found: Vec<_> = spellings.filter_map(|it| self.mention(&it)).collect();
        let patterns = if format.has_links() {
            Vec::new()
        } else {
            globs::losing(source, format, self.relocation, self.files)
        };
        for (range, file) in patterns {
            let place = Place::new(source, range);
            if !found.iter().any(|it| it.overlaps(&place)) {
                let reason = format!("this pattern finds {file}, and would not find it in its new place");
                found.push(Mention { place, new: None, grade: Grade::Uncertain(reason) });
            }
        }
        found.retain(|it| counts(it.place.range));
        found
    }

    /// The longest in the name of what moves, short of its ending.
    fn word(&self) -> &str {
        let from = &self.relocation.from;
        let name =
            if self.relocation.is_folder || from.stem().is_empty() { from.file_name() } else { from.stem() };
        all_words(name).map(|it| &name[it]).max_by_key(|it| it.len()).unwrap_or(name)
    }

    fn mention(&self, spelling: &Spelling<'_>) -> Option<Mention> {
        let (text, from) = (spelling.text(), &self.relocation.from);
        let is_bare = !text.contains('/');
        let is_word = is_bare && !text.contains('.');
        let is_noise = match spelling.format {
            _ if spelling.is_link => false,
            Format::Code => is_word || is_bare && !spelling.is_quoted(),
            Format::Tool if scripts::is_data(&spelling.source.path) => is_word,
            Format::Tool => is_word && spelling.source.is_key(spelling.range),
            Format::Page | Format::StyleSheet => {
                is_word || !spelling.before().trim_end().ends_with(['"', '\'', ','])
            }
        };
        if is_noise {
            return None;
        }
        let (new, is_sure) = match self.resolved(spelling) {
            Some((base, target)) => {
                let is_sure = spelling.is_link
                    || spelling.format == Format::Tool && !is_word && self.is_only_reading(spelling, &target);
                let new = self.respelled(spelling, &base, &target)?;
                let leaves_site = text.starts_with('/') && new.starts_with("/..");
                (Some(new).filter(|_| !leaves_site), is_sure && !leaves_site)
            }
            None => (self.by_its_end(spelling)?, false),
        };
        let grade = if is_sure {
            Grade::Inferred("a tool loads it by this path".to_owned())
        } else if self.relocation.moved(&spelling.source.path).is_some() && text.starts_with("..") {
            Grade::Uncertain("this path may start from the folder of its file, which moves".to_owned())
        } else {
            Grade::Uncertain(format!("this may be the path of {from}"))
        };
        Some(Mention { place: Place::new(spelling.source, spelling.range), new, grade })
    }

    /// The folder from which the path leads to something, and that.
    fn resolved(&self, spelling: &Spelling<'_>) -> Option<(FilePath, FilePath)> {
        let (text, folder) = (spelling.text(), folder_of(&spelling.source.path));
        let is_home = |it: &FilePath| PROJECT_FILES.iter().any(|name| self.snapshot.is_file(&it.join(name)));
        let home = || {
            std::iter::successors(Some(folder.clone()), FilePath::parent).find(is_home).unwrap_or_default()
        };
        let bases = match (spelling.is_link, text.starts_with('/')) {
            (true, false) => vec![folder.clone()],
            (true, true) => vec![home(), home().join("public"), folder.clone()],
            (false, false) => vec![folder.clone(), home(), FilePath::default()],
            (false, true) => Vec::new(),
        };
        let existing = |path: FilePath| match spelling.format {
            _ if path.starts_with("..") => None,
            Format::StyleSheet => style_sheet_files(&path).find(|it| self.snapshot.is_file(it)),
            Format::Page => self.snapshot.is_file(&path).then_some(path),
            _ => (self.listed.binary_search(&path).is_ok() || self.snapshot.is_folder(&path)).then_some(path),
        };
        let found = bases.into_iter().find_map(|base| {
            let target = existing(paths::joined(&base, text.trim_start_matches('/')))?;
            Some((base, target))
        });
        // A style sheet may name what is yet to be built.
        let is_relative_link =
            spelling.is_link && spelling.format == Format::StyleSheet && paths::is_relative(text);
        found.or_else(|| is_relative_link.then(|| (folder.clone(), paths::joined(&folder, text))))
    }

    /// `None` if the path can stay.
    fn respelled(&self, spelling: &Spelling<'_>, base: &FilePath, target: &FilePath) -> Option<String> {
        let (text, holder) = (spelling.text(), &spelling.source.path);
        let new_target = self.relocation.place_of(target);
        // Code finds its files from where it is run, unless it reads its own place, which is asked about.
        if spelling.format == Format::Code && new_target == *target {
            return None;
        }
        let new_base = match *base == folder_of(holder) && !text.starts_with('/') {
            true => folder_of(&self.relocation.place_of(holder)),
            false if holder.below(base).is_some() => self.relocation.place_of(base),
            false => base.clone(),
        };
        let named = paths::joined(base, text.trim_start_matches('/'));
        let new_named =
            if named == *target { new_target } else { as_sass_names_it(&new_target, &named, target) };
        if paths::joined(&new_base, text.trim_start_matches('/')) == new_named {
            return None;
        }
        let way = paths::relative(&new_base, &new_named);
        let way = if paths::is_relative(text) { &way } else { way.trim_start_matches("./") };
        let slash = |is_there: bool| if is_there { "/" } else { "" };
        Some(format!("{}{way}{}", slash(text.starts_with('/')), slash(text.ends_with('/'))))
    }

    /// Whether the path means `target` from wherever the tool is run, and nothing else follows from it.
    fn is_only_reading(&self, spelling: &Spelling<'_>, target: &FilePath) -> bool {
        let (text, relocation) = (spelling.text(), self.relocation);
        let tail = format!("/{}", text.trim_start_matches("./"));
        let has_namesake = self.listed.iter().any(|it| it != target && it.ends_with(&tail));
        // What is copied into an image lands in a folder that the command names.
        let command = spelling.source.line_text(spelling.range.start()).split_whitespace().next();
        let is_copied = matches!(command, Some("COPY" | "ADD" | "cp" | "mv"))
            && (relocation.is_folder || relocation.from.parent() != relocation.to.parent());
        let is_of_package = spelling.source.path.file_name() == "package.json";
        !is_copied
            && !scripts::is_data(&spelling.source.path)
            && (is_of_package || !has_namesake && !text.starts_with(".."))
    }

    /// For a path that leads nowhere and ends like that of what moves: how it would be spelled, if that is known.
    fn by_its_end(&self, spelling: &Spelling<'_>) -> Option<Option<String>> {
        let (text, Relocation { from, to, is_folder }) = (spelling.text(), self.relocation);
        if text.split('/').any(|it| it == "node_modules") {
            return None;
        }
        let (head, rest) =
            if *is_folder { self.split_at_folder(spelling)? } else { self.split_at_file(spelling)? };
        // From here on a file goes without its ending.
        let [old, new] = [from, to].map(|it| if *is_folder { it.as_str() } else { without_ending(it) });
        let shared = shared_end(head, old);
        let start_of =
            |path: &str| path.rsplit('/').take(shared).fold(path.len() + 1, |end, part| end - part.len() - 1);
        let new = new
            .strip_prefix(&old[..start_of(old)])
            .filter(|_| *is_folder || from.extension() == to.extension());
        Some(new.map(|new| format!("{}{new}{rest}", &head[..start_of(head)])))
    }

    /// The path up to the name of the folder that moves, and the rest.
    fn split_at_folder<'a>(&self, spelling: &Spelling<'a>) -> Option<(&'a str, &'a str)> {
        let (text, from) = (spelling.text(), &self.relocation.from);
        let ends = text.match_indices('/').map(|(at, _)| at).chain([text.len()]);
        ends.map(|end| text.split_at(end)).find(|&(head, rest)| {
            let (shared, inner) = (shared_end(head, from), paths::joined(from, rest.trim_start_matches('/')));
            let follows_variable = head.starts_with('$') || spelling.before().ends_with(['}', ')', '>']);
            let is_whole = shared == plain_parts(head) && (follows_variable || !head.starts_with('/'));
            let is_there = self.listed.binary_search(&inner).is_ok()
                || spelling.format == Format::Tool && self.snapshot.is_folder(&inner);
            let rivals = || self.listed.iter().filter(|it| it.below(from).is_none());
            shared > 0
                && is_there
                && (is_whole
                    || inner != *from
                        && spelling.format != Format::Code
                        && !rivals().any(|it| shared_end(text, it) > shared_end(text, &inner)))
        })
    }

    /// The path without its ending, and that, if it fits no other file better than the one that moves.
    fn split_at_file<'a>(&self, spelling: &Spelling<'a>) -> Option<(&'a str, &'a str)> {
        let (text, from) = (spelling.text(), &self.relocation.from);
        let (head, ending) = text.split_at(without_ending(text).len());
        let (shared, own_ending) =
            (shared_end(head, without_ending(from)), &from[without_ending(from).len()..]);
        let is_whole = shared == plain_parts(head);
        let fits = match spelling.format {
            Format::Code => is_whole && ending == own_ending,
            _ if [own_ending, paths::compiled_ending(own_ending)].contains(&ending) => true,
            // `src/jobs/mail.handler`, and a module without its ending.
            Format::Tool => {
                from.is_code() && is_whole && shared > 1 && !self.listed.iter().any(|it| it.ends_with(text))
            }
            Format::Page | Format::StyleSheet => false,
        };
        if shared == 0 || !fits {
            return None;
        }
        let folder = folder_of(&spelling.source.path);
        let rank = |path: &FilePath| {
            let depth = if is_whole { 0 } else { path.split('/').count() };
            (shared_end(head, without_ending(path)), path.below(&folder).is_some(), std::cmp::Reverse(depth))
        };
        let mut rivals = self.listed.iter().filter(|it| *it != from && it.file_name() == from.file_name());
        // In code, a lone name that several files have says too little.
        let is_vague = spelling.format == Format::Code && shared == 1;
        (!rivals.any(|it| is_vague || rank(it) > rank(from))).then_some((head, ending))
    }
}

impl<'a> Spelling<'a> {
    fn text(&self) -> &'a str {
        &self.source[self.range]
    }

    fn before(&self) -> &'a str {
        &self.source[TextRange::up_to(self.range.start())]
    }

    fn is_quoted(&self) -> bool {
        let quotes = ['"', '\'', '`'];
        self.before().ends_with(quotes)
            && self.source.text()[self.range.end().to_usize()..].starts_with(quotes)
    }
}

fn without_ending(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, ending)| !ending.contains('/')).map_or(path, |(start, _)| start)
}

/// How many names at their ends two paths have in common.
fn shared_end(one: &str, other: &str) -> usize {
    one.rsplit('/').zip(other.rsplit('/')).take_while(|(a, b)| a == b).count()
}

/// How many names a path has after its dots and variables.
fn plain_parts(path: &str) -> usize {
    path.split('/').skip_while(|it| matches!(*it, "" | "." | "..") || it.starts_with('$')).count()
}

/// The files that a style sheet's import may mean: Sass leaves out the ending, an underscore and `index`.
fn style_sheet_files(path: &FilePath) -> impl Iterator<Item = FilePath> {
    let stems = [
        path.clone(),
        folder_of(path).join(&format!("_{}", path.file_name())),
        path.join("_index"),
        path.join("index"),
    ];
    let with_endings = |stem: FilePath| {
        ["", ".scss", ".sass", ".less", ".css"].map(|it| FilePath::new(&format!("{stem}{it}")))
    };
    stems.into_iter().flat_map(with_endings)
}

/// The path of `file` without what `named` leaves out of that of `former`.
fn as_sass_names_it(file: &FilePath, named: &FilePath, former: &FilePath) -> FilePath {
    let name = if named.extension() == former.extension() { file.file_name() } else { file.stem() };
    let name = if named.file_name().starts_with('_') { name } else { name.trim_start_matches('_') };
    if name == "index" && folder_of(former) == *named { folder_of(file) } else { folder_of(file).join(name) }
}
