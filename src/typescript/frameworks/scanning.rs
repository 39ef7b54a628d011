//! The classes that a library finds by a pattern of paths in the project's settings.

use globset::GlobBuilder;
use oxc_ast::AstKind;

use super::{decorators, names};
use crate::report::Place;
use crate::text::{FilePath, word_ranges};
use crate::typescript::Program;
use crate::typescript::effects::callees;
use crate::typescript::modules::paths;
use crate::typescript::references::members::{Role, spellings};
use crate::typescript::syntax::Node;
use crate::workspace::FileKind;

/// A pattern names what is built from the sources, in one of these.
const OUTPUT_FOLDERS: [&str; 5] = ["build", "dist", "lib", "out", "src"];

/// The setting that may find `class` in its file, and not in `new_path`.
pub(crate) fn losing<'p>(program: &'p Program, class: Node<'p>, new_path: &FilePath) -> Option<Place> {
    let seen = [decorators::on(program, class), decorators::heritage(program, class)].concat();
    let option = seen.iter().find_map(|decoration| decoration.model()?.found_by.as_deref())?;
    let loses = |pattern: &str| finds(pattern, class.module.path()) && !finds(pattern, new_path);
    let modules = program.modules_mentioning(&[option]).unwrap_or_default();
    let keys = modules
        .into_iter()
        .flat_map(|module| spellings(module, option))
        .filter(|key| key.role == Role::Declaration);
    let values = keys
        .filter(|key| key.node.kind().as_object_property().is_some())
        .filter_map(|key| key.node.initializer());
    let mut entries = values.flat_map(|value| elements(program, value));
    let in_code = entries.find(|entry| match patterns(*entry)[..] {
        // What is neither a pattern nor a class may be any pattern.
        [] => callees::definition(program, *entry).is_none() && entry.kind().as_object_expression().is_none(),
        ref found => found.iter().any(|pattern| loses(pattern)),
    });
    in_code.map(Node::place).or_else(|| {
        let kinds = [FileKind::Configuration, FileKind::Document];
        let files = kinds.into_iter().flat_map(|kind| program.snapshot.files_mentioning(kind, &[option]));
        let mut sources = files
            .filter(|file| file.extension() != "md")
            .filter_map(|file| program.snapshot.read(&file).ok());
        sources.find_map(|source| {
            let mut words =
                source.text().split(|letter: char| letter.is_whitespace() || "\"'[]".contains(letter));
            words.find(|word| word.contains('*') && loses(word))?;
            Some(Place::new(&source, word_ranges(source.text(), option).next()?))
        })
    })
}

/// Through constants and spreads.
fn elements<'p>(program: &'p Program, list: Node<'p>) -> Vec<Node<'p>> {
    let (mut found, mut waiting, mut seen) = (Vec::new(), vec![list], Vec::new());
    while let Some(next) = waiting.pop().map(|next| names::constant(program, next)) {
        match next.kind() {
            _ if seen.contains(&next) => {}
            AstKind::ArrayExpression(_) | AstKind::SpreadElement(_) => waiting.extend(next.children()),
            _ => found.push(next),
        }
        seen.push(next);
    }
    found
}

/// The last string of a path that is put together, and those with a star.
fn patterns(entry: Node<'_>) -> Vec<&str> {
    let texts = entry.descendants().filter_map(|part| match part.kind() {
        AstKind::StringLiteral(string) => Some(string.value.as_str()),
        AstKind::TemplateElement(element) => Some(element.value.raw.as_str()),
        _ => None,
    });
    texts.filter(|text| text.contains('*') || text.contains(".ts") || text.contains(".js")).collect()
}

/// Whatever folder it starts from, and whatever ending the file has once it is built.
fn finds(pattern: &str, path: &FilePath) -> bool {
    let pattern = pattern.trim_end_matches(',');
    let stem = match pattern.strip_suffix('}').and_then(|rest| rest.rsplit_once('{')) {
        Some((stem, _)) => stem.trim_end_matches('.'),
        None => paths::split_ending(pattern).0,
    };
    let parts = stem
        .split('/')
        .skip_while(|part| matches!(*part, "" | "." | ".." | "**") || OUTPUT_FOLDERS.contains(part));
    let glob = GlobBuilder::new(&format!("**/{}", parts.collect::<Vec<_>>().join("/")))
        .literal_separator(true)
        .build();
    glob.is_ok_and(|glob| glob.compile_matcher().is_match(paths::split_ending(path).0))
}
