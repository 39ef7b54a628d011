//! What a sentence may name in the project: identifiers, files and folders. Its other words count for less.

use std::collections::BTreeSet;

use super::paths::Paths;
use crate::text::{FilePath, is_word_char};

const MOST_TOKENS: usize = 1500;
const MOST_IDENTIFIERS: usize = 40;
const MOST_WORDS: usize = 30;
const MOST_PHRASES: usize = 40;

/// These are names only in quotes.
const GRAMMAR: &str = "a about after again all already also an and another any anything anywhere are as at be because been \
    before being between both but by can could do does don each either else every everything everywhere for from has have here how \
    i if in instead into is isn it its itself just let lets like ll longer many me more most much must my new no nobody not \
    nothing now of off old on once one only onto or other our out over own please re really s same should since so some still t than \
    that the their them then there these they this those through to too two under up us ve very via was we were what when where \
    which while who whole why will with within without would you your";
/// These say what to do. They are names only beside a noun, as in "the update method".
const VERBS: &str = "accordingly add argument arguments better call called caller callers calls change class clearer code \
    codebase constant create delete drop ensure extract file files function functions get give helper import imports inline keep \
    make method methods module move name named need needs parameter parameters project pull put refactor reference references remove \
    rename replace repo repository split take test tests turn unused update usage usages use used uses variable want";
const SYMBOL_NOUNS: &str = "function functions method methods class classes variable constant property attribute field \
    helper helpers decorator type interface enum parameter argument hook component operator filter";
const PLACE_NOUNS: &str = "module modules package folder directory file app subpackage";

#[derive(Default)]
pub(super) struct Terms {
    /// The identifiers come first.
    pub(super) names: Vec<Name>,
    /// For each mention of a file or folder, all that it may mean.
    pub(super) places: Vec<Vec<FilePath>>,
    /// Of all its words and names, in lower case.
    pub(super) parts: BTreeSet<String>,
}

pub(super) struct Name {
    pub(super) own: String,
    /// What stands before its last dot.
    pub(super) qualifiers: String,
    pub(super) form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    /// Spelled or marked as code.
    Identifier,
    /// Several words, put together as code would: `cart_total` for "the cart's total".
    Phrase,
    Word,
}

struct Token<'a> {
    text: &'a str,
    is_quoted: bool,
    opens_sentence: bool,
}

impl Terms {
    pub(super) fn of(said: &str, paths: &Paths) -> Self {
        let (tokens, mut terms) = (tokens(said), Self::default());
        for (index, token) in tokens.iter().enumerate() {
            let is_beside = |nouns| {
                let neighbours =
                    [index.wrapping_sub(1), index + 1].into_iter().filter_map(|at| tokens.get(at));
                !is_among(GRAMMAR, token.text)
                    && neighbours.into_iter().any(|other| is_among(nouns, other.text))
            };
            let is_before_noun = tokens.get(index + 1).is_some_and(|next| is_among(SYMBOL_NOUNS, next.text));
            let is_marked = token.is_quoted
                || !token.opens_sentence
                    && is_beside(SYMBOL_NOUNS)
                    && (is_before_noun || !is_among(VERBS, token.text));
            let may_be_module = token.is_quoted || is_beside(PLACE_NOUNS) && !is_among(VERBS, token.text);
            terms.parts.extend(parts_of(token.text));
            if !terms.add_place(token.text, may_be_module, paths) {
                token
                    .text
                    .split(['/', '-'])
                    .for_each(|name| terms.add_name(name, is_marked, token.opens_sentence));
            }
        }
        terms.add_phrases(&tokens);
        terms.names.sort_by_key(|name| name.form);
        let (mut seen, mut room) = (BTreeSet::new(), [MOST_IDENTIFIERS, 4 * MOST_PHRASES, MOST_WORDS]);
        terms.names.retain(|name| {
            let is_new = seen.insert((name.own.clone(), name.qualifiers.clone()));
            seen.insert((name.own.clone(), String::new()));
            let room = &mut room[name.form as usize];
            is_new && room.checked_sub(1).map(|rest| *room = rest).is_some()
        });
        terms
    }

    /// Whether the token is a path, and so no name.
    fn add_place(&mut self, text: &str, may_be_module: bool, paths: &Paths) -> bool {
        let path = FilePath::new(text.trim_start_matches("./"));
        let is_file = path.is_python() || path.is_typescript();
        let mut found = if is_file || text.contains('/') { paths.ending(&path) } else { Vec::new() };
        if found.is_empty() && !is_file && (may_be_module || text.contains(['.', '/'])) {
            found = paths.modules(&path);
        }
        // The path may start above the root, or be that of a file that is yet to be made.
        if found.is_empty() && is_file {
            let tails =
                path.match_indices('/').map(|(at, _)| &path[at + 1..]).filter(|tail| tail.contains('/'));
            let folder = path.parent().unwrap_or_default();
            found = tails
                .chain([folder.as_str()])
                .map(|tail| paths.ending(tail))
                .find(|found| !found.is_empty())
                .unwrap_or_default();
        }
        let is_path = is_file || text.contains('/') && !found.is_empty();
        if !found.is_empty() && !self.places.contains(&found) {
            self.places.push(found);
        }
        is_path
    }

    fn add_name(&mut self, text: &str, is_marked: bool, opens_sentence: bool) {
        let text = text.replace("prototype.", "");
        let (qualifiers, own) = text.rsplit_once(['.', '#']).unwrap_or(("", &text));
        let is_spelled_as_code = !qualifiers.is_empty()
            || own.contains(['_', '$'])
            || own.chars().skip(usize::from(opens_sentence)).any(char::is_uppercase);
        let form = match () {
            () if own.len() < 2 && !is_marked || own.starts_with(char::is_numeric) || own.is_empty() => {
                return;
            }
            () if is_marked || is_spelled_as_code => Form::Identifier,
            () if is_among(GRAMMAR, own) || is_among(VERBS, own) => return,
            () => Form::Word,
        };
        let owner = qualifiers.rsplit('.').next().filter(|owner| owner.contains(char::is_uppercase));
        self.names.push(Name { own: own.to_owned(), qualifiers: qualifiers.to_owned(), form });
        self.names.extend(owner.map(|owner| Name { own: owner.to_owned(), qualifiers: String::new(), form }));
    }

    fn add_phrases(&mut self, tokens: &[Token<'_>]) {
        let words = tokens.iter().filter(|token| token.text != "s").flat_map(|token| token.text.split('-'));
        let words: Vec<_> = words.map(str::to_lowercase).collect();
        let is_plain = |word: &String| word.chars().all(char::is_alphanumeric) && !is_among(GRAMMAR, word);
        let runs =
            (2..=4).rev().flat_map(|length| words.windows(length)).filter(|run| run.iter().all(is_plain));
        for run in
            runs.filter(|run| run.iter().filter(|word| is_among(VERBS, word)).count() < 2).take(MOST_PHRASES)
        {
            let (snake, rest) =
                (run.join("_"), run[1..].iter().map(|word| capitalised(word)).collect::<String>());
            let spellings =
                [snake.to_uppercase(), snake, format!("{}{rest}", run[0]), capitalised(&run[0]) + &rest];
            self.names.extend(spellings.map(|own| Name {
                own,
                qualifiers: String::new(),
                form: Form::Phrase,
            }));
        }
    }
}

fn tokens(said: &str) -> Vec<Token<'_>> {
    let is_inside = |letter: char| is_word_char(letter) || "./-#$".contains(letter);
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(gap) = said[at..].find(is_inside).filter(|_| tokens.len() < MOST_TOKENS) {
        let start = at + gap;
        at = said[start..].find(|letter| !is_inside(letter)).map_or(said.len(), |length| start + length);
        let (before, after) = (&said[..start], &said[at..]);
        let text = said[start..at].trim_end_matches(['.', '-', '#']).trim_start_matches(['.', '-', '#', '/']);
        let is_quoted = before.ends_with('`')
            || after.starts_with('(')
            || before.ends_with(['"', '\'']) && after.starts_with(['"', '\'']);
        let lead = before.trim_end_matches([' ', '-', '*']);
        let opens_sentence = lead.is_empty() || lead.ends_with(['.', '!', '?', ':', '\n']);
        tokens.extend((!text.is_empty()).then_some(Token { text, is_quoted, opens_sentence }));
    }
    tokens
}

pub(super) fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

pub(super) fn capitalised(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

/// `parseHeaders` and `parse_header` both give `parse` and `header`.
pub(super) fn parts_of(name: &str) -> Vec<String> {
    const FILLERS: [&str; 8] = ["the", "and", "for", "into", "from", "with", "that", "this"];
    let spaced: String = name
        .chars()
        .zip(std::iter::once(' ').chain(name.chars()))
        .flat_map(|(letter, before)| {
            (letter.is_uppercase() && before.is_lowercase())
                .then_some('_')
                .into_iter()
                .chain(letter.to_lowercase())
        })
        .collect();
    let parts = spaced.split(|letter: char| !letter.is_alphanumeric());
    parts
        .filter(|part| part.len() > 2 && !FILLERS.contains(part))
        .map(|part| part.trim_end_matches('s').to_owned())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_and_paths_are_told_from_everyday_words() {
        let paths = Paths(["shop/cart.py", "shop/tax/rates.py", "web/cart.ts"].map(FilePath::new).into());
        let said = "Please update Cart.total in cart.py, the save method and `get`. Move EX_GONE to tax/codes.py, e.g. soon.";
        let terms = Terms::of(said, &paths);
        let identifiers = terms.names.iter().filter(|name| name.form == Form::Identifier);
        assert_eq!(
            identifiers.map(|name| &name.own).collect::<Vec<_>>(),
            ["total", "Cart", "save", "get", "EX_GONE"]
        );
        assert_eq!(format!("{:?}", terms.places), r#"[["shop/cart.py"], ["shop/tax"]]"#);
    }
}
