//! Other tools' settings files, whatever their format, as one kind of table.

use std::cell::Cell;
use std::num::NonZeroU16;

use elsa::FrozenMap;
use toml::{Table, Value};

use super::setup_script;

pub(super) struct ProjectFiles<'a> {
    /// The text of a file in their folder, if it is there.
    read: &'a dyn Fn(&str) -> Option<String>,
    parsed: FrozenMap<&'static str, Box<Value>>,
    /// One that was asked for and does not parse. It counts as empty.
    pub(super) faulty: Cell<Option<&'static str>>,
}

impl<'a> ProjectFiles<'a> {
    pub(super) fn new(read: &'a dyn Fn(&str) -> Option<String>) -> Self {
        Self { read, parsed: FrozenMap::new(), faulty: Cell::new(None) }
    }

    /// `key` is dotted. Tools mostly take `_` for `-`, and so does this.
    pub(super) fn get(&self, file: &'static str, key: &str) -> Option<&Value> {
        let table = self.parsed.get(file).unwrap_or_else(|| {
            let table = (self.read)(file).map_or_else(|| Some(Table::new()), |text| parse(file, text));
            if table.is_none() {
                self.faulty.set(Some(file));
            }
            self.parsed.insert(file, Box::new(Value::Table(table.unwrap_or_default())))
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

    /// The entries of a table whose values are strings.
    pub(super) fn pairs(&self, file: &'static str, key: &str) -> impl Iterator<Item = (&str, &str)> {
        let entries = self.get(file, key).and_then(Value::as_table).into_iter().flatten();
        entries.filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)))
    }
}

fn parse(file: &str, text: String) -> Option<Table> {
    match file.rsplit('.').next() {
        Some("toml") => text.parse().ok(),
        Some("json") => serde_json::from_str(&text).ok(),
        Some("py") => setup_script::arguments(text),
        _ => Some(parse_ini(&text)),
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
