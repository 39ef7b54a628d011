//! Other tools' settings files, whatever their format, as one kind of table. A faulty file counts as empty.

use std::num::NonZeroU16;

use elsa::FrozenMap;
use toml::{Table, Value};

use crate::workspace::SettingsReader;

pub(super) struct ProjectFiles<'a> {
    pub(super) reader: &'a SettingsReader<'a>,
    parsed: FrozenMap<&'static str, Box<Value>>,
}

impl<'a> ProjectFiles<'a> {
    pub(super) fn new(reader: &'a SettingsReader) -> Self {
        Self { reader, parsed: FrozenMap::new() }
    }

    /// `key` is dotted. Tools mostly take `_` for `-`, and so does this.
    pub(super) fn get(&self, file: &'static str, key: &str) -> Option<&Value> {
        let table = self.parsed.get(file).unwrap_or_else(|| {
            let text = self.reader.text(file).unwrap_or_default();
            self.parsed.insert(file, Box::new(Value::Table(parse(file, &text))))
        });
        let nested = key
            .split('.')
            .try_fold(table, |table, part| table.get(part).or_else(|| table.get(part.replace('-', "_"))));
        nested.or_else(|| table.get(key.replace('-', "_")))
    }

    pub(super) fn text(&self, file: &'static str, key: &str) -> Option<&str> {
        self.get(file, key)?.as_str()
    }

    pub(super) fn is_on(&self, file: &'static str, key: &str) -> bool {
        self.get(file, key).is_some_and(|it| {
            it.as_bool()
                .unwrap_or_else(|| it.as_str().is_some_and(|it| it.trim().eq_ignore_ascii_case("true")))
        })
    }

    pub(super) fn number(&self, file: &'static str, key: &str) -> Option<NonZeroU16> {
        match self.get(file, key)? {
            Value::Integer(number) => NonZeroU16::new((*number).try_into().ok()?),
            other => other.as_str()?.split_whitespace().next()?.parse().ok(),
        }
    }

    /// The items of an array, or of a string that lists them.
    pub(super) fn list(&self, file: &'static str, key: &str) -> Vec<&str> {
        match self.get(file, key) {
            Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
            Some(Value::String(text)) => {
                text.split([',', ':', ' ', '\t', '\n']).filter(|it| !it.is_empty()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The string literals given to `keyword` in `setup.py`: one, or those of a dictionary.
    pub(super) fn setup_argument(&self, keyword: &str) -> Vec<String> {
        let text = self.reader.text("setup.py").unwrap_or_default();
        let code =
            text.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join("\n");
        let literals = |after: &str| {
            let value =
                after.trim_start_matches(['"', '\'']).trim_start().strip_prefix(['=', ':'])?.trim_start();
            let (value, most) = match value.chars().next()? {
                '{' => (value.split_once('}')?.0, usize::MAX),
                '"' | '\'' => (value, 1),
                _ => return None,
            };
            Some(value.split(['"', '\'']).skip(1).step_by(2).take(most).map(str::to_owned).collect())
        };
        code.split(keyword).skip(1).find_map(literals).unwrap_or_default()
    }
}

fn parse(file: &str, text: &str) -> Table {
    match file.rsplit('.').next() {
        Some("toml") => text.parse().unwrap_or_default(),
        Some("json") => serde_json::from_str(text).unwrap_or_default(),
        _ => parse_ini(text),
    }
}

/// As Python's `configparser` reads it. The table is flat: its keys are `section.key`, with `_` for `-`.
pub(super) fn parse_ini(text: &str) -> Table {
    let mut entries: Vec<(&str, String, String)> = Vec::new();
    let (mut section, mut key_indent) = ("", None);
    for line in
        text.lines().filter(|line| line.trim_start().starts_with(|first| first != '#' && first != ';'))
    {
        let (content, indent) = (line.trim(), line.len() - line.trim_start().len());
        if let Some((_, _, value)) = entries.last_mut().filter(|_| key_indent.is_some_and(|it| indent > it)) {
            value.extend(["\n", content]);
        } else if let Some((name, _)) = content.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            (section, key_indent) = (name, None);
        } else if let Some((key, value)) = content.split_once(['=', ':']) {
            entries.push((section, key.trim().to_lowercase(), value.trim().to_owned()));
            key_indent = Some(indent);
        }
    }
    let name =
        |section: &str, key: &str| format!("{section}.{key}").trim_start_matches('.').replace('-', "_");
    entries.into_iter().map(|(section, key, value)| (name(section, &key), value.into())).collect()
}
