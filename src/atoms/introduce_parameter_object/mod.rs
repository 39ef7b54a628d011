//! Bundles parameters into one object. The first round declares its type; the second is a change of each signature,
//! in which the arguments that go make the new one.

pub(super) mod python;
pub(super) mod typescript;

use crate::analysis::Analysed;
use crate::atoms::{Cursor, Offer};
use crate::plan::{Action, IntroduceParameterObject};
use crate::python::imports::Importer;
use crate::report::{Code, Place, Refusal};
use crate::text::{Change, FilePath, Snippet, TextRange, TextSize, unused_name};

fn offer(cursor: &Cursor<'_, impl Analysed>, function: String, parameters: Vec<String>) -> Offer {
    let text = cursor.module.source().text();
    let step = IntroduceParameterObject {
        target_file: cursor.file(),
        function_names: vec![function],
        parameters,
        class_name: unused_name("Options", text),
        parameter_name: unused_name("options", text),
        ..IntroduceParameterObject::default()
    };
    Offer { title: "Introduce parameter object".to_owned(), action: Action::IntroduceParameterObject(step) }
}

fn missing(name: &str, function: Place) -> Refusal {
    Refusal::new(Code::SymbolNotFound, format!("this function has no plain parameter `{name}`")).at(function)
}

fn differs(name: &str, parameter: Place) -> Refusal {
    Refusal::new(
        Code::NotApplicable,
        format!("`{name}` has another type or default here; make them alike first"),
    )
    .at(parameter)
}

/// Puts the comments that went with a parameter or an argument above their statement. `find` gives the comments in a
/// range of a file, and the start of a statement around it that opens its line.
fn keep_comments(
    change: &mut Change,
    find: impl Fn(&FilePath, TextRange) -> Option<(Vec<TextRange>, TextSize)>,
) -> Result<(), Refusal> {
    for file in &Importer::preview(change)?.files {
        let Some(source) = &file.before else { continue };
        for (comments, start) in file.replaced.iter().filter_map(|&(old, _)| find(&source.path, old)) {
            let is_kept = |comment: &TextRange| file.has_copy_of(&source.path, comment.start());
            let lines = comments.into_iter().filter(|comment| !is_kept(comment)).map(|comment| {
                Snippet::copy(source, comment, &[]).then(format!("\n{}", source.indentation(start)))
            });
            let lines = Snippet::join(lines, "");
            if !lines.is_empty() {
                change.insert_first(source, start, lines);
            }
        }
    }
    Ok(())
}
