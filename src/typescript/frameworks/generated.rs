//! Clients that are generated from a schema. An edit to one is lost, and its names are the schema's.

use crate::libraries::typescript::Generated;
use crate::report::{Code, Place, Refusal};
use crate::text::{FilePath, Source, word_ranges};
use crate::typescript::Program;
use crate::typescript::modules::Model;

/// The mark of a generated file stands this near its start.
const HEADER_LINES: usize = 5;

#[derive(Clone, Copy)]
pub(crate) struct Generator<'p> {
    title: &'p str,
    generated: &'p Generated,
}

impl<'p> Generator<'p> {
    /// Those that the package of `path` uses.
    pub(crate) fn all(program: &'p Program, path: &FilePath) -> Vec<Self> {
        let of = |model: &'p Model| Some(Self { title: &model.title, generated: model.generated.as_ref()? });
        program.frameworks(path).into_iter().filter_map(of).collect()
    }

    pub(crate) fn has_made(self, file: &Source) -> bool {
        let is_marked = |text: &str| self.generated.marks.iter().any(|mark| text.contains(mark.as_str()));
        is_marked(&file.path) || file.text().lines().take(HEADER_LINES).any(is_marked)
    }

    /// Where the schema declares a field of this name: as the first word of a line.
    pub(crate) fn field(self, program: &Program, name: &str) -> Option<Place> {
        let files = program.snapshot.files_below(&FilePath::default()).into_iter();
        let mut schemas = files.filter(|file| file.extension() == self.generated.ending);
        schemas.find_map(|schema| {
            let source = program.snapshot.read(&schema).ok()?;
            let field = word_ranges(source.text(), name).find(|word| source.opens_line(word.start()))?;
            Some(Place::new(&source, field))
        })
    }

    /// `subject` is a name or a file.
    pub(crate) fn refusal(self, subject: &str) -> Refusal {
        let message =
            format!("{} generates {subject} from its schema; {}", self.title, self.generated.advice);
        Refusal::new(Code::LibrarySymbol, message)
    }
}
