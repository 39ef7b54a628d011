//! A `.vue`, `.svelte` or `.astro` file as one module: its scripts, then its template as a function.

use super::markup::{Dialect, Markup};
use super::script_text::is_name_char;
use super::template::{Part, Template, camel_case, capitalised};
use super::{Extract, Form};
use crate::text::{Source, Spelling, TextLen, TextRange, all_words, mentions, offset};

/// Each starts a statement that no edit has a reason to touch, so the parts can be found after any step.
const TEMPLATE_START: &str = "export {}; () => { // \u{241e}\n";
const ECHOES_START: &str = "; // \u{241f}\n";
const TEMPLATE_END: &str = "; // \u{241d}\n";
const SEPARATE_SCRIPT: &str = "; // \u{241c}\n";

/// The statements that stand for the template, in the code of a component.
pub(crate) fn template_of(code: &Source) -> Option<TextRange> {
    code.storage.embedded_as?;
    between(code.text(), TEMPLATE_END)
}

/// Whether some of its scripts do not see the names of the others, as they seem to.
pub(crate) fn has_separate_scripts(code: &Source) -> bool {
    code.storage.embedded_as.is_some() && code.text().contains(SEPARATE_SCRIPT)
}

/// The part of the template that is put together from the markup alone.
pub(super) fn expressions_of(code: &str) -> Option<&str> {
    between(code, ECHOES_START).map(|it| &code[it])
}

fn between(code: &str, end: &str) -> Option<TextRange> {
    let start = code.rfind(TEMPLATE_START)?;
    Some(TextRange::at(offset(start), offset(code[start..].rfind(end)? + end.len())))
}

pub(super) fn extract(extract: &mut Extract<'_>, dialect: Dialect, newline: &str) {
    let Markup { scripts, template, .. } = Markup::read(extract.file, dialect);
    let speaks = |languages: &[&str]| scripts.iter().any(|it| languages.contains(&it.language));
    extract.ending = match () {
        () if speaks(&["tsx"]) => "tsx",
        () if speaks(&["ts", "typescript"]) || dialect == Dialect::Astro => "ts",
        () => "js",
    };
    for script in &scripts {
        if dialect == Dialect::Astro && !script.serves_template {
            extract.scaffold(SEPARATE_SCRIPT);
        }
        add_script(extract, script.content, newline);
    }
    let declared = extract.code.clone();
    // Without `setup`, a Vue template reads the members of the component, and none of the script's variables.
    let reads_variables =
        dialect != Dialect::Vue || scripts.is_empty() || scripts.iter().any(|it| it.serves_template);

    extract.scaffold(TEMPLATE_START);
    if let Some(generics) = template.generics {
        extract.scaffold("(function <");
        extract.copy(generics);
        extract.scaffold(">() {});\n");
    }
    for &path in &template.paths {
        let is_alias = extract.file[path].starts_with(['@', '~', '$']);
        extract.scaffold(if is_alias { "import(\"" } else { "new URL(\"" });
        extract.copy(path);
        extract.scaffold(if is_alias { "\");\n" } else { "\", import.meta.url);\n" });
    }
    template.parts.iter().filter(|_| reads_variables).for_each(|it| add_part(extract, it, &declared));
    extract.scaffold(ECHOES_START);
    if dialect == Dialect::Svelte {
        add_stores(extract, &declared);
    }
    add_member_names(extract, &template, !reads_variables);
    extract.scaffold("};\n");
    let mut words = all_words(&declared).map(|it| &declared[it]).peekable();
    if !std::iter::from_fn(|| Some((words.next()?, *words.peek()?))).any(|it| it == ("export", "default")) {
        extract.scaffold("export default $component;\n");
    }
    extract.scaffold(TEMPLATE_END);
}

/// Its lines lose the indentation that they share, since new top-level code is written without any.
fn add_script(extract: &mut Extract<'_>, content: TextRange, newline: &str) {
    let text = &extract.file[content];
    let blanks = [' ', '\t'];
    let own_lines = text.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n');
    let code = own_lines.unwrap_or(text);
    let start = content.end() - code.text_len();
    let code = Some(code.trim_end_matches(blanks)).filter(|it| it.ends_with('\n')).unwrap_or(code);

    let mut filled = code.lines().filter(|it| !it.trim().is_empty());
    let first = filled.clone().next().unwrap_or_default();
    let indentation = &first[..first.len() - first.trim_start_matches(blanks).len()];
    // In a string of several lines, the indentation is content.
    let can_lose_it = |line: &str| {
        line.starts_with(indentation) && line.matches('`').count().is_multiple_of(2) && !line.ends_with('\\')
    };
    let indentation = if own_lines.is_some() && filled.all(can_lose_it) { indentation } else { "" };

    let file = TextRange::at(start, code.text_len());
    extract.block(file, Form::Indented(indentation.to_owned()), newline, |extract| {
        let mut at = start;
        for line in code.split_inclusive('\n') {
            let lost = if line.trim().is_empty() { "" } else { indentation };
            extract.copy(TextRange::at(at, line.text_len()).add_start(lost.text_len()));
            at += line.text_len();
        }
    });
}

fn add_part(extract: &mut Extract<'_>, part: &Part, declared: &str) {
    match *part {
        Part::Scaffold(text) => extract.scaffold(text),
        Part::Code(range) => extract.copy(range),
        Part::Name(range, ref name, spelling) => extract.push(name, range, spelling),
        Part::Tag(range) => {
            let camel = camel_case(&extract.file[range]);
            let pascal = capitalised(&camel);
            let name =
                if mentions(declared, &camel) && !mentions(declared, &pascal) { camel } else { pascal };
            if name.chars().all(is_name_char) {
                extract.scaffold("[");
                extract.push(&name, range, Spelling::Hyphenated(0));
                extract.scaffold("\n];\n");
            }
        }
        Part::Ref(range) => {
            let name = &extract.file[range];
            // A string that the script has is the key of `useTemplateRef` or `$refs`, and must stay.
            let is_key = ['"', '\''].iter().any(|quote| declared.contains(&format!("{quote}{name}{quote}")));
            if name.chars().all(is_name_char) && !is_key {
                extract.scaffold("(");
                extract.copy(range);
                extract.scaffold("\n) = $values;\n");
            }
        }
    }
}

fn words_within(file: &str, range: TextRange) -> impl Iterator<Item = TextRange> {
    all_words(&file[range]).map(move |it| it + range.start())
}

/// Svelte's `$count` reads the store in the variable `count`.
fn add_stores(extract: &mut Extract<'_>, declared: &str) {
    let file = extract.file;
    let code = extract.pieces.iter().filter(|it| it.spelling == Spelling::Same).map(|it| it.file);
    let words = code.flat_map(|range| words_within(file, range));
    let is_store = |word: &TextRange| {
        let before = file[..word.start().to_usize()].strip_suffix('$');
        let is_rune =
            "state derived effect props bindable inspect host".split(' ').any(|it| *it == file[*word])
                && file[word.end().to_usize()..].starts_with(['(', '<', '.']);
        before.is_some_and(|it| !it.ends_with(is_name_char) && (!it.ends_with('.') || it.ends_with("...")))
            && !is_rune
            && !file[*word].starts_with(|it: char| it.is_ascii_digit())
            && mentions(declared, &file[*word])
    };
    for store in words.filter(is_store).collect::<Vec<_>>() {
        extract.scaffold("[");
        extract.copy(store);
        extract.scaffold("];\n");
    }
}

/// The words that may name a member of something that analysis cannot see, in a comment.
fn add_member_names(extract: &mut Extract<'_>, template: &Template<'_>, with_expressions: bool) {
    let file = extract.file;
    let expressions = template.parts.iter().filter(|_| with_expressions).filter_map(|part| match part {
        Part::Code(range) | Part::Ref(range) | Part::Name(range, ..) => Some(*range),
        Part::Scaffold(_) | Part::Tag(_) => None,
    });
    let words = expressions.flat_map(|range| words_within(file, range));
    let tags =
        template.parts.iter().filter_map(|it| if let Part::Tag(range) = it { Some(*range) } else { None });
    extract.scaffold("//");
    for word in words.chain(template.properties.iter().copied()) {
        extract.scaffold(" ");
        match file[word].contains('-') && !file[word].split('-').any(str::is_empty) {
            true => extract.push(&camel_case(&file[word]), word, Spelling::Hyphenated(0)),
            false => extract.copy(word),
        }
    }
    for tag in tags.filter(|_| with_expressions) {
        extract.scaffold(" ");
        extract.push(&capitalised(&camel_case(&file[tag])), tag, Spelling::Hyphenated(0));
    }
    extract.scaffold("\n");
}
