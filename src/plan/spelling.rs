//! Parameters as a person types them: `name`, `name: type = default`, or `name <- value` to pass a value at each call.

use super::Parameter;

impl Parameter {
    pub(crate) fn from_spelling(text: &str) -> Self {
        let (head, value) = split_once(text, "<-");
        let (head, default) = split_once(head, "=");
        let (name, r#type) = split_once(head, ":");
        Self { name: name.to_owned(), value, default, r#type, ..Self::default() }
    }

    /// With commas between them, and perhaps parentheses around.
    pub(crate) fn list_from_spelling(text: &str) -> Vec<Self> {
        let text = text.trim();
        let mut rest = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(text);
        let mut list = Vec::new();
        while !rest.trim().is_empty() {
            let end = outside_literals(rest, ",").unwrap_or(rest.len());
            list.push(Self::from_spelling(&rest[..end]));
            rest = rest.get(end + 1..).unwrap_or_default();
        }
        Self::with_marker(list)
    }

    /// A `*` in the list makes the next parameter keyword-only.
    pub(crate) fn with_marker(mut list: Vec<Self>) -> Vec<Self> {
        if let Some(index) = list.iter().position(|parameter| parameter.name == "*") {
            list.remove(index);
            list.iter_mut().skip(index).take(1).for_each(|parameter| parameter.keyword_only = true);
        }
        list
    }
}

fn split_once<'a>(text: &'a str, mark: &str) -> (&'a str, Option<String>) {
    let parts = |at: usize| (text[..at].trim(), Some(text[at + mark.len()..].trim().to_owned()));
    outside_literals(text, mark).map_or((text.trim(), None), parts)
}

/// Where `mark` first stands outside quotes and brackets.
fn outside_literals(text: &str, mark: &str) -> Option<usize> {
    let (mut depth, mut quote, mut characters) = (0, None, text.char_indices());
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (Some(_), '\\') => _ = characters.next(),
            (Some(open), _) => quote = (open != character).then_some(open),
            (None, '\'' | '"' | '`') => quote = Some(character),
            (None, '=') if text[at..].starts_with("=>") => _ = characters.next(),
            (None, '<') if !text[at..].starts_with("<-") => depth += 1,
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}' | '>') => depth -= 1,
            _ if depth == 0 && text[at..].starts_with(mark) => return Some(at),
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn marks_inside_literals_are_text() {
        let list = Parameter::list_from_spelling(r#"(a, b: str = 'x\', <- y', c <- {"k": (1, 2)},)"#);
        let expected = json!([
            {"name": "a"},
            {"name": "b", "default": r"'x\', <- y'", "type": "str"},
            {"name": "c", "value": r#"{"k": (1, 2)}"#},
        ]);
        assert_eq!(json!(list), expected);
    }
}
