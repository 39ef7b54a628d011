//! The names in Django's and Jinja's templates: members, and the words that a framework registers for them.

mod context;
pub(crate) mod syntax;

use std::sync::Arc;

use self::context::Contexts;
use self::syntax::Tag;
use super::fields::Grading;
use super::uses;
use crate::analysis::scripts;
use crate::python::Program;
use crate::python::references::{self, Mention, Quoted};
use crate::python::syntax::nodes;
use crate::python::types::Types;
use crate::report::{Grade, Place};
use crate::text::{Source, TextRange, mentions, word_ranges};
use crate::workspace::FileKind;

/// With one of these in the project, a template is taken to be in a language that [`syntax`] reads.
const ENGINES: [&str; 4] = ["django", "flask", "jinja2", "Jinja2Templates"];

/// The templates that hold `word`: by their ending, or because they lie in a folder `templates`.
pub(crate) fn mentioning(program: &Program, word: &str) -> Vec<Arc<Source>> {
    let snapshot = &program.snapshot;
    let mut files = scripts::files_mentioning(snapshot, FileKind::Template, &[word]);
    let others = [FileKind::Document, FileKind::Configuration, FileKind::TypeScript].into_iter();
    let is_template = |path: &crate::text::FilePath| path.split('/').any(|folder| folder == "templates");
    if uses(program, &ENGINES) {
        files.extend(others.flat_map(|kind| snapshot.files_mentioning(kind, &[word])).filter(is_template));
        let unlisted = snapshot
            .files_below(&Default::default())
            .into_iter()
            .filter(|path| is_template(path) && snapshot.kind_of(path).is_none());
        files.extend(
            unlisted.filter(|path| snapshot.read(path).is_ok_and(|source| mentions(source.text(), word))),
        );
    }
    scripts::read_all(snapshot, &files, &program.gaps)
}

/// Each place where a tag has `word`, with that tag.
pub(crate) fn words_in_tags(program: &Program, word: &str) -> Vec<(Place, Tag)> {
    let mut found = Vec::new();
    for source in mentioning(program, word) {
        for tag in syntax::tags(source.text()) {
            found.extend(
                word_ranges(&source[tag.inside], word)
                    .map(|hit| (Place::new(&source, hit + tag.inside.start()), tag)),
            );
        }
    }
    found
}

/// Where a template may read the member `name`, which `grade` tells of a receiver.
pub(crate) fn member_reads<'p>(types: &Types<'p>, name: &str, grade: Grading<'_, 'p>) -> Vec<(Place, Grade)> {
    let (program, contexts) = (types.program, Contexts::new(types));
    let doubt = || Grade::Uncertain("this template may read it".to_owned());
    let is_key = std::cell::LazyCell::new(|| may_be_key(program, name));
    let mut found = Vec::new();
    for (place, tag) in words_in_tags(program, name) {
        let (source, word) = (&place.source, place.range);
        let graded = match syntax::chain_before(source.text(), word) {
            _ if tag.is_quoted(source.text(), word) => {
                tag.may_take_attribute(source.text(), word).then(doubt)
            }
            _ if !source[TextRange::up_to(word.start())].ends_with('.') => (tag.keyword(source.text())
                == "regroup"
                && source[TextRange::up_to(word.start())].ends_with("by "))
            .then(doubt),
            // The engine's own objects.
            Some(chain) if matches!(chain[..], ["forloop" | "loop" | "perms" | "block", ..]) => Some(doubt()),
            Some(chain) if uses(program, &ENGINES) && !tag.is_foreign => {
                let receiver = contexts.of_chain(source, &chain, word.start());
                match grade(&receiver) {
                    Some(Grade::Inferred(_)) if *is_key => Some(doubt()),
                    other => other,
                }
            }
            _ => Some(doubt()),
        };
        found.extend(graded.map(|grade| (place, grade)));
    }
    found
}

/// Whether a dictionary or an annotated row may have this key, which a template reads as it does a member.
fn may_be_key(program: &Program, name: &str) -> bool {
    let modules = program.modules_where(&[name], |_, _| true).into_iter();
    modules.filter(|module| !super::django::is_migration(module.path())).any(|module| {
        references::mentions(module, name).any(|(_, mention)| match mention {
            Mention::Quoted(Quoted::KeyOf(_) | Quoted::KeyInto(_)) => true,
            Mention::Keyword(call) => matches!(
                nodes::last_name(&call.func),
                Some("dict" | "annotate" | "aggregate" | "values" | "namespace")
            ),
            _ => false,
        })
    })
}
