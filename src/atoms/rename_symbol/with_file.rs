//! `with_file`: the file that is named after the symbol follows, with its tests, stories and styles.

use crate::analysis::Analysed;
use crate::analysis::language::Language;
use crate::atoms::Programs;
use crate::atoms::mentions::is_edited;
use crate::plan::{Action, MoveFile, RenameSymbol};
use crate::report::Refusal;
use crate::rewrite::Context;
use crate::text::snake_case;
use crate::text::{FilePath, mentions};

/// What follows the stem in the name of a file that belongs to another.
const COMPANIONS: [&str; 12] =
    ["test", "spec", "cy", "stories", "story", "module", "styles", "css", "scss", "sass", "less", "mdx"];

pub(in crate::atoms) fn follow<L: Language>(
    cx: &mut Context<'_, L>,
    programs: &Programs,
    step: &RenameSymbol,
) -> Result<(), Refusal> {
    if !step.with_file || cx.has_undecided_sites() {
        return Ok(());
    }
    let (name, drafted) =
        (step.old_name.rsplit('.').next().unwrap_or_default(), cx.draft.change.clone().apply()?);
    let defines = |path: &&FilePath| {
        cx.program.own_module(path).is_ok_and(|module| {
            let outline = L::outline(module);
            let mut definitions = outline.definitions(module.source());
            definitions.any(|own| own.name == name && is_edited(&drafted, path, own.name_range))
        })
    };
    let named_after = |path: &FilePath| {
        let is_index = matches!(path.stem(), "__init__" | "index");
        let own = path.parent().filter(|_| is_index).unwrap_or(path.clone());
        let mut spellings = spellings(name, path).into_iter().zip(spellings(&step.new_name, path));
        let (old, new) =
            spellings.find(|(old, _)| if is_index { own.file_name() } else { own.stem() } == old)?;
        Some((own, old, new))
    };
    let Some((file, old, new)) = cx.draft.change.paths().filter(defines).find_map(named_after) else {
        cx.warn(format!("no file is named after `{name}`, so none is renamed"));
        return Ok(());
    };
    let (snapshot, folder) = (programs.snapshot(), file.parent().unwrap_or_default());
    let renamed =
        |path: &FilePath| path.parent().unwrap_or_default().join(&path.file_name().replacen(&old, &new, 1));
    let belongs = |path: &FilePath| {
        let kind =
            path.file_name().strip_prefix(&old).and_then(|rest| rest.strip_prefix('.')?.split('.').next());
        let uses_it = || snapshot.read(path).is_ok_and(|source| mentions(source.text(), name));
        let is_beside = path.parent().as_ref() == Some(&folder);
        match file.is_typescript() {
            true => {
                // `cats.module.ts` is code of its own.
                kind.is_some_and(|kind| COMPANIONS.contains(&kind) && (kind != "module" || !path.is_code()))
                    && path.extension() != "snap"
                    && (is_beside || path.is_code() && uses_it())
            }
            false => {
                [format!("test_{old}.py"), format!("{old}_test.py")].contains(&path.file_name().to_owned())
                    && uses_it()
            }
        }
    };
    let mut files: Vec<_> = snapshot
        .files_below(&FilePath::default())
        .into_iter()
        .filter(|path| *path != file && belongs(path))
        .collect();
    files.insert(0, file.clone());
    // A move takes snapshots and declaration files along by itself.
    let taken: Vec<_> =
        files.iter().flat_map(|path| programs.typescript.companions(path, &renamed(path))).collect();
    for path in files.iter().filter(|path| old != new && taken.iter().all(|(from, _)| from != *path)) {
        cx.delegate(Action::MoveFile(MoveFile {
            source_file: path.to_string(),
            target_file: renamed(path).to_string(),
            outside: step.outside,
            mentions: step.mentions,
            is_companion: *path != file,
        }));
    }
    Ok(())
}

/// As a file may be called. Where several fit a name of one word, the first is the language's habit.
fn spellings(name: &str, file: &FilePath) -> Vec<String> {
    let snake = snake_case(name.trim_matches('_'));
    let capitalised = |word: &str| {
        word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
    };
    let pascal: String = snake.split('_').map(capitalised).collect();
    let camel = pascal.chars().take(1).flat_map(char::to_lowercase).chain(pascal.chars().skip(1)).collect();
    let others = [snake.clone(), format!("_{snake}"), pascal, camel, snake.replace('_', "")];
    // `create-user.dto` ends in its kind.
    let with_kind = snake
        .rsplit_once('_')
        .map_or(snake.clone(), |(rest, kind)| format!("{}.{kind}", rest.replace('_', "-")));
    match file.is_typescript() {
        true => [name.to_owned(), snake.replace('_', "-"), with_kind, snake.replace('_', ".")]
            .into_iter()
            .chain(others)
            .collect(),
        false => others.into_iter().chain([name.to_owned()]).collect(),
    }
}
