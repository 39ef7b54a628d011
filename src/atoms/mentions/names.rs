//! Which mentions of a name in prose mean the symbol that is renamed.

use super::{Hit, Setting, hits, is_edited};
use crate::analysis::Analysed;
use crate::analysis::language::Language;
use crate::analysis::outline::Definition;
use crate::plan::RenameSymbol;
use crate::report::{Place, Refusal};
use crate::text::{AppliedChange, FilePath, is_everyday, is_word_char, mentions, word_ranges};

/// A definition with the symbol's name.
struct Owner {
    file: FilePath,
    /// Its class, or else its module.
    word: String,
    is_member: bool,
}

pub(super) fn renamed<L: Language>(
    program: &L,
    step: &RenameSymbol,
    drafted: &AppliedChange,
) -> Result<Vec<(Place, String)>, Refusal> {
    let (snapshot, mut parts) = (program.snapshot(), step.old_name.rsplit('.'));
    let (name, file) = (parts.next().unwrap_or_default(), snapshot.project_path(&step.target_file)?);
    let (mut owners, mut namesakes) = (Vec::new(), Vec::new());
    // Whether no other code goes by the word: not even a local, or a library's member.
    let mut is_sole = true;
    for module in
        snapshot.files_mentioning(L::KIND, &[name]).iter().filter_map(|path| program.own_module(path).ok())
    {
        let (source, outline) = (module.source(), L::outline(module));
        is_sole = is_sole
            && L::tokens(module)
                .iter()
                .all(|token| source[token.range] != *name || is_edited(drafted, &source.path, token.range));
        for definition in outline.definitions(source).filter(|own| own.own_name() == name && !own.is_local) {
            let class = definition.name.rsplit('.').nth(1);
            let word = class.unwrap_or(source.path.module_word()).to_owned();
            let list = if is_edited(drafted, &source.path, definition.name_range) {
                &mut owners
            } else {
                &mut namesakes
            };
            list.push(Owner { file: source.path.clone(), word, is_member: class.is_some() });
        }
    }
    let module = program.own_module(&file)?;
    let (source, outline) = (module.source(), L::outline(module));
    let edited: Vec<_> =
        word_ranges(source.text(), name).filter(|&range| is_edited(drafted, &file, range)).collect();
    // An attribute that only methods set is in no outline.
    if owners.is_empty() && edited.iter().any(|&range| source.around(range).0.ends_with('.')) {
        owners.push(Owner {
            file: file.clone(),
            word: parts.next().unwrap_or_default().to_owned(),
            is_member: true,
        });
    }
    let functions: Vec<_> = outline.definitions(source).filter(Definition::is_function).collect();
    let is_meant = |hit: &Hit| {
        let (before, path) = (hit.around().0, &hit.source.path);
        let qualifier = before
            .strip_suffix(['.', ':', '#'])
            .map(|rest| &rest[rest.trim_end_matches(is_word_char).len()..]);
        let qualifier = qualifier.filter(|word| !word.is_empty());
        let is_marked = !is_everyday(name) || hit.source.is_marked_as_code(hit.range);
        let is_member = owners.iter().any(|owner| owner.is_member);
        let is_named = |owner: &Owner| mentions(hit.source.text(), &owner.word);
        match (qualifier, hit.setting) {
            (_, Setting::String) => false,
            // A local is only spoken of in its own function.
            _ if owners.is_empty() => {
                let holder = functions.iter().rfind(|function| function.range.contains_range(hit.range));
                *path == file
                    && is_marked
                    && qualifier.is_none()
                    && holder
                        .is_some_and(|holder| edited.iter().any(|&range| holder.range.contains_range(range)))
            }
            (Some(word), _) if owners.iter().any(|owner| owner.is_called(word)) => true,
            (Some("self" | "cls" | "this"), Setting::Comment) => {
                is_member && drafted.from(path).is_some() && namesakes.iter().all(|other| other.file != *path)
            }
            // A key in data may be a name that the outside knows.
            (_, Setting::Data) if is_member => false,
            (Some(_), _) => is_member && !is_everyday(name) && namesakes.is_empty(),
            _ if !is_marked || before.ends_with(['/', '-']) || hit.around().1.starts_with('/') => false,
            _ if namesakes.is_empty() && !is_everyday(name) => true,
            (_, Setting::Document) if is_sole => true,
            (_, Setting::Comment) => {
                drafted.from(path).is_some() && namesakes.iter().all(|other| other.file != *path)
            }
            _ => owners.iter().any(is_named) && !namesakes.iter().any(is_named),
        }
    };
    let is_file = |hit: &Hit| {
        let ending = hit
            .around()
            .1
            .strip_prefix('.')
            .and_then(|rest| rest.split(|letter| !is_word_char(letter)).next());
        ending.is_some_and(|ending| FilePath::new(&format!("a.{ending}")).is_code())
    };
    let hits = hits(program, name)?;
    Ok(hits
        .iter()
        .filter(|hit| is_meant(hit) && !is_file(hit))
        .map(|hit| (hit.place(), step.new_name.clone()))
        .collect())
}

impl Owner {
    /// An instance is often called after its class, and a package passes on what its modules define.
    fn is_called(&self, word: &str) -> bool {
        match self.is_member {
            true => self.word.eq_ignore_ascii_case(&word.replace('_', "")) || self.word == word,
            false => self.word == word || self.file.split('/').any(|folder| folder == word),
        }
    }
}
