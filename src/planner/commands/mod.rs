//! Sentences that are plain enough to need no model, such as `rename X to Y`.
//!
//! Invariant: a sentence is one only if all of it reads as one. One that cannot be carried out is refused, so that a slip sends no code anywhere.

mod restructuring;

use super::symbols::{Search, Symbol};
use super::terms::is_among;
use super::{Intent, paths};
use crate::analysis::outline::Kind;
use crate::engine::Engine;
use crate::plan::{self, Action, Parameter};
use crate::report::{Code, Place, Refusal, Remedy};
use crate::text::{FilePath, is_word_char};
use crate::workspace::Snapshot;

/// `None` if the intent is no plain command.
type Reading = Result<Option<Action>, Refusal>;

const NOUNS: [&str; 8] = ["function", "method", "class", "variable", "constant", "type", "file", "module"];
/// These stand for many symbols, unless one has that name.
const SORTS: &str = "all everything classes constants enums errors exceptions fields files functions helpers imports interfaces \
    methods modules parameters tests types variables";

pub(crate) fn read(engine: &Engine, snapshot: &Snapshot, intent: &Intent) -> Reading {
    if looks_like_a_plan(intent.text.trim()) {
        let message = "this looks like a plan, and is not one: a plan is a JSON object with a list of \
                       `instructions`, and nothing around it";
        return Err(Refusal::new(Code::InvalidPlan, message));
    }
    let sentence = intent.text.trim().trim_end_matches('.');
    let (sentence, parameters) = sentence
        .split_once(" to (")
        .map_or((sentence, None), |(head, list)| (head, Some(format!("({list}"))));
    if parameters.as_deref().is_some_and(|list| !is_one_bracket(list)) {
        return Ok(None);
    }
    let words = sentence.split([' ', '\t', '\n', '\r', ',']).map(|it| it.trim_matches(['`', '\'', '"']));
    let mut words: Vec<_> = words.filter(|it| !it.is_empty() && *it != "the").collect();
    let Some(verb) = (!words.is_empty()).then(|| words.remove(0).to_lowercase()) else { return Ok(None) };
    let (mut search, mut unfound) = (Search::new(snapshot, intent), None);
    if let Some(at) = words
        .windows(2)
        .position(|it| (it[0] == "in" || it[0] == "from" && verb == "move") && is_code_file(it[1]))
    {
        unfound = search.narrow(words[at + 1]).err();
        words.drain(at..at + 2);
    }
    let has_noun =
        matches!(words[..], [noun, next, ..] if NOUNS.contains(&noun) && next != "to" && verb != "add");
    let noun = has_noun.then(|| words.remove(0));
    let reader = Reader { engine, search };
    if reader.is_wish(&verb, &words) {
        return Ok(None);
    }
    let reading = match (verb.as_str(), &words[..], parameters) {
        ("change", ["signature"], Some(list)) => reader.on(None, |it| signature(it, &list)),
        ("change", ["signature", "of", name], Some(list)) => reader.on(Some(name), |it| signature(it, &list)),
        (_, _, Some(_)) => Ok(None),
        ("rename" | "move", [from, "to", to], _) if reader.is_path(from) => reader.move_file(from, to),
        ("rename", [old @ .., "to", new], _) if old.len() < 2 && is_name(new) => {
            reader.on(old.first().copied(), |it| rename(it, new))
        }
        ("move", [name @ .., "to", file], _) if name.len() < 2 && is_code_file(file) => {
            let file = paths::destination(snapshot, file)?;
            reader.on(name.first().copied(), |it| moved(it, &file))
        }
        ("inline", [] | [_], _) => reader.on(words.first().copied(), inline),
        ("remove", ["import", module], _) => reader.import(module, None, false),
        ("remove", ["import", name, "from", module], _) => reader.import(module, Some(name), false),
        ("remove" | "delete", [] | [_], _) => reader.on(words.first().copied(), remove),
        ("extract", ["as", name] | ["this" | "selection", "as", name], _) => reader.extract(noun, name),
        ("extract", [kind @ ("component" | "parameter"), "as", name], _) => reader.extract(Some(kind), name),
        ("split", [class, "into", new, "with", methods @ ..], _) if reader.are_methods(methods) => {
            reader.on(Some(class), |it| split(it, new, methods))
        }
        ("import", [module], _) => reader.import(module, None, true),
        ("import", [name, "from", module], _) => reader.import(module, Some(name), true),
        ("replace", ["call", old, "with", new], _) => reader.in_file(|target_file| {
            Action::ReplaceCall(plan::ReplaceCall {
                target_file,
                old_call: (*old).into(),
                new_call: (*new).into(),
            })
        }),
        ("add", ["type", "hints"] | ["return", "types"], _) => reader.in_file(|target_file| {
            Action::AddTypeHints(plan::AddTypeHints { target_file, ..Default::default() })
        }),
        ("convert", ["to", "match" | "switch"], _) => {
            reader.offered(|it| matches!(it, Action::ConvertToMatchCase(_))).map(Some)
        }
        (verb, words, None) => reader.restructuring(verb, words),
    };
    // A file that is not there is a fault only of a plain command.
    match (reading, unfound) {
        (Ok(Some(_)) | Err(_), Some(refusal)) => Err(refusal),
        (reading, _) => reading,
    }
}

struct Reader<'a> {
    engine: &'a Engine,
    search: Search<'a>,
}

impl Reader<'_> {
    /// With no name, on the symbol at the cursor.
    fn on(&self, name: Option<&str>, action: impl FnOnce(Symbol) -> Action) -> Reading {
        let fault = match name.filter(|name| !is_pronoun(name)) {
            Some(name) if !is_name(name) => return Ok(None),
            Some(name) => match self.search.named(name)? {
                Some(symbol) => return Ok(Some(action(symbol))),
                None if self.search.is_mentioned(name) => {
                    format!("no definition of `{name}` was found; add `in FILE` to say where it is")
                }
                None => format!("no file of the project has `{name}`"),
            },
            None => match self.search.at_cursor() {
                Some(symbol) => return Ok(Some(action(symbol))),
                None => format!("it is not plain which symbol is meant; {}", Remedy::POINT_AT_A_SYMBOL),
            },
        };
        Err(Refusal::new(Code::SymbolNotFound, fault))
    }

    /// An everyday word that names nothing makes a wish of it, as in `remove duplication` or `move helpers to util.py`.
    fn is_wish(&self, verb: &str, words: &[&str]) -> bool {
        let is_everyday = match (verb, words) {
            ("inline" | "remove" | "delete", [word]) => {
                word.chars().all(char::is_lowercase) && !is_pronoun(word)
            }
            ("rename" | "move", [word, "to", _]) => {
                is_among(SORTS, word) && word.chars().all(char::is_lowercase)
            }
            _ => false,
        };
        is_everyday && !self.search.intent.text.contains('`') && !self.search.may_find(words[0])
    }

    fn is_path(&self, word: &str) -> bool {
        is_code_file(word) || word.contains('/') && paths::all(self.search.snapshot, word).is_ok()
    }

    /// If the source was found by the end of its path, the target lacks the same start.
    fn move_file(&self, from: &str, to: &str) -> Reading {
        let snapshot = self.search.snapshot;
        let source = paths::one(snapshot, from)?;
        let start = source.strip_suffix(from.trim_end_matches('/')).unwrap_or_default();
        let is_from_root =
            to.split_once('/').is_some_and(|(top, _)| top == "." || snapshot.is_folder(&FilePath::new(top)));
        Ok(Some(Action::MoveFile(plan::MoveFile {
            source_file: source.to_string(),
            target_file: if is_from_root { to.to_owned() } else { format!("{start}{to}") },
            ..Default::default()
        })))
    }

    /// Not if they are prose, as in `with the methods that print`. One word alone may be a slip.
    fn are_methods(&self, words: &[&str]) -> bool {
        let is_method = |word: &&str| {
            *word == "and"
                || is_name(word) && (!word.chars().all(char::is_lowercase) || self.search.is_defined(word))
        };
        words.len() == 1 || !words.is_empty() && words.iter().all(is_method)
    }

    /// On the one file that the command is about.
    fn in_file(&self, action: impl FnOnce(String) -> Action) -> Reading {
        let Search { intent, within, among, .. } = &self.search;
        if let Some(first) = among.first() {
            paths::only(among.clone(), first.file_name())?;
        }
        let only = intent.files.first().filter(|_| intent.files.len() == 1);
        let file = within.as_ref().or(intent.focus.as_ref().map(|focus| &focus.source)).or(only);
        let unnamed =
            || Refusal::new(Code::InvalidCall, "that is done to one file; add `in FILE` to say which");
        Ok(Some(action(file.ok_or_else(unnamed)?.path.to_string())))
    }

    fn import(&self, module: &str, name: Option<&str>, adds: bool) -> Reading {
        let (module, name) = (module.to_owned(), name.map(str::to_owned));
        self.in_file(|target_file| match adds {
            true => Action::AddImport(plan::AddImport { target_file, module, name, alias: None }),
            false => Action::RemoveImport(plan::RemoveImport { target_file, module, name }),
        })
    }

    /// Without a noun, an expression becomes a variable, and statements a function.
    fn extract(&self, noun: Option<&str>, name: &str) -> Reading {
        let is_whole_lines = self
            .search
            .intent
            .focus
            .as_ref()
            .is_some_and(|it| it.source.trimmed(it.source.full_lines(it.range)) == it.range);
        let mut action = self.offered(|action| match (action, noun) {
            (Action::ExtractVariable(_), None) => !is_whole_lines,
            (Action::ExtractVariable(_), Some("variable" | "constant"))
            | (Action::ExtractType(_), Some("type"))
            | (Action::ExtractComponent(_), Some("component"))
            | (Action::IntroduceParameter(_), Some("parameter"))
            | (Action::ExtractFunction(_), None | Some("function" | "method")) => true,
            _ => false,
        })?;
        if let Action::ExtractVariable(plan::ExtractVariable { variable_name: own, .. })
        | Action::ExtractType(plan::ExtractType { type_name: own, .. })
        | Action::ExtractComponent(plan::ExtractComponent { component_name: own, .. })
        | Action::IntroduceParameter(plan::IntroduceParameter { parameter_name: own, .. })
        | Action::ExtractFunction(plan::ExtractFunction { function_name: own, .. }) = &mut action
        {
            name.clone_into(own);
        }
        Ok(Some(action))
    }

    /// What an editor's menu has for the selection.
    fn offered(&self, is_wanted: impl Fn(&Action) -> bool) -> Result<Action, Refusal> {
        let place @ Place { source, range } = self
            .search
            .intent
            .focus
            .as_ref()
            .ok_or_else(|| Refusal::new(Code::InvalidCall, Remedy::SELECT_CODE.to_string()))?;
        let offers = self.engine.offers(self.search.snapshot, &source.path, *range)?;
        offers.into_iter().map(|it| it.action).find(is_wanted).ok_or_else(|| {
            Refusal::new(
                Code::InvalidSelection,
                "that cannot be done with this selection; select one expression, or whole statements",
            )
            .at(place.clone())
        })
    }
}

fn rename(Symbol { file, name, line, column, .. }: Symbol, new: &str) -> Action {
    let new_name = new.rsplit('.').next().unwrap_or(new).to_owned();
    Action::RenameSymbol(plan::RenameSymbol {
        target_file: file,
        old_name: name,
        new_name,
        line,
        column,
        ..Default::default()
    })
}

fn moved(Symbol { file, name, line, column, .. }: Symbol, to: &str) -> Action {
    Action::MoveSymbol(plan::MoveSymbol {
        source_file: file,
        target_file: to.into(),
        symbol_name: name,
        line,
        column,
        ..Default::default()
    })
}

fn inline(Symbol { file: target_file, name, line, column, kind }: Symbol) -> Action {
    match kind {
        Kind::Function => Action::InlineFunction(plan::InlineFunction {
            target_file,
            function_name: name,
            line,
            column,
            ..Default::default()
        }),
        _ => Action::InlineVariable(plan::InlineVariable {
            only_this_use: false,
            target_file,
            variable_name: name,
            line,
            column,
        }),
    }
}

fn remove(Symbol { file: target_file, name, line, column, kind }: Symbol) -> Action {
    let mut step = plan::RemoveDeadCode { target_file, line, column, ..Default::default() };
    *match kind {
        Kind::Class => &mut step.class_name,
        Kind::Function => &mut step.function_name,
        _ => &mut step.symbol_name,
    } = Some(name);
    Action::RemoveDeadCode(step)
}

fn split(
    Symbol { file: target_file, name, line, column, .. }: Symbol,
    new: &str,
    methods: &[&str],
) -> Action {
    let methods_to_move = methods.iter().filter(|it| **it != "and").map(|it| (*it).to_owned()).collect();
    Action::SplitClass(plan::SplitClass {
        target_file,
        class_name: name,
        methods_to_move,
        new_class_name: new.into(),
        line,
        column,
    })
}

fn signature(Symbol { file: target_file, name, line, column, .. }: Symbol, list: &str) -> Action {
    let parameters = Parameter::list_from_spelling(list);
    Action::ChangeSignature(plan::ChangeSignature {
        target_file,
        function_name: name,
        parameters,
        line,
        column,
    })
}

/// JSON, perhaps in a code fence. A title may start with a tag in brackets.
fn looks_like_a_plan(text: &str) -> bool {
    let text =
        text.strip_prefix("```").map_or(text, |fenced| fenced.trim_start_matches(is_word_char).trim_start());
    let is_array =
        text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '[', ']', '"']));
    let has_step = text.contains("\"action\":")
        && plan::Lesson::all().iter().any(|lesson| text.contains(&format!("\"{}\"", lesson.name)));
    is_array || has_step || text.contains("\"instructions\":") || text.starts_with('{')
}

/// Whether the bracket that the text starts with is closed no earlier than at its end.
fn is_one_bracket(text: &str) -> bool {
    let mut depths = text.trim_end().chars().scan(0, |depth, letter| {
        *depth += i32::from(letter == '(') - i32::from(letter == ')');
        Some(*depth)
    });
    depths.by_ref().find(|&depth| depth == 0);
    depths.next().is_none()
}

fn is_name(word: &str) -> bool {
    word.chars().all(|it| is_word_char(it) || matches!(it, '.' | '#' | '$'))
}

fn is_pronoun(word: &str) -> bool {
    matches!(word, "this" | "it")
}

fn is_code_file(word: &str) -> bool {
    FilePath::new(word).is_code()
}
