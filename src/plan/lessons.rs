//! What a model or an agent is told about each action: its fields and effect from the schema, the rest from `lessons.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::Plan;
use super::schema::items;
use crate::text::is_word_char;

/// Every step has these, so no action lists them.
const COMMON_FIELDS: [&str; 7] =
    ["action", "id", "accept", "depends_on", "reasoning", "include_sites", "exclude_sites"];

pub(crate) struct Lesson {
    pub(crate) name: &'static str,
    pub(crate) effect: &'static str,
    pub(crate) schema: &'static Value,
    pub(crate) notes: Notes,
}

/// The head of `lessons.toml` says what each means.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Notes {
    cues: String,
    pub(crate) common: bool,
    pub(crate) subject: Vec<String>,
    pub(crate) rule: String,
    pub(crate) wish: String,
    example: String,
}

static ALL: LazyLock<Vec<Lesson>> = LazyLock::new(|| {
    let mut notes: BTreeMap<String, Notes> = toml::from_str(include_str!("lessons.toml")).unwrap_or_default();
    let lesson = |schema: &'static Value| {
        let [name, effect] = [&schema["properties"]["action"]["const"], &schema["description"]]
            .map(|text| text.as_str().unwrap_or_default());
        Lesson { name, effect, schema, notes: notes.remove(name).unwrap_or_default() }
    };
    Plan::step_schemas().map(lesson).collect()
});

impl Lesson {
    pub(crate) fn all() -> &'static [Self] {
        &ALL
    }

    pub(crate) fn named(name: &str) -> Result<&'static Self, String> {
        ALL.iter().find(|lesson| lesson.name == name).ok_or_else(|| {
            let names: Vec<_> = ALL.iter().map(|lesson| lesson.name).collect();
            format!("unknown action `{name}`; {}", super::alternatives(name, &names))
        })
    }

    /// The actions that a sentence may ask for, the likeliest first.
    pub(crate) fn fitting(sentence: &str) -> Vec<&'static Self> {
        let lower = sentence.to_lowercase();
        // `remove_item` is a name, and asks for nothing.
        let words = lower.split(|letter| !is_word_char(letter)).filter(|word| !word.is_empty());
        let words = words.filter(|word| !word.contains('_') || Self::named(word).is_ok());
        let said: String = words.map(|word| format!(" {}", word.replace('_', " "))).collect();
        let mut scored: Vec<_> = ALL.iter().map(|lesson| (lesson.fit(&said), lesson)).collect();
        scored.retain(|&(score, _)| score > 0);
        scored.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
        scored.into_iter().map(|(_, lesson)| lesson).collect()
    }

    pub(crate) fn has_field(&self, name: &str) -> bool {
        self.schema["properties"].get(name).is_some()
    }

    /// Whether the field has a part in its usual steps. Most actions take a quote only to pick among symbols.
    pub(crate) fn is_usual(&self, field: &str) -> bool {
        let mut names = self.schema["properties"].as_object().into_iter().flat_map(Map::keys);
        !matches!(field, "selection_text" | "within")
            || names.any(|name| name == "start_line" || name.starts_with("only_this"))
    }

    pub(crate) fn requires(&self, field: &str) -> bool {
        items(&self.schema["required"]).any(|name| name == field)
    }

    /// `inline_function(target_file, function_name, line?)`, with the optional fields that `shows` lets through.
    pub(crate) fn signature(&self, shows: impl Fn(&str) -> bool) -> String {
        let names = self.schema["properties"].as_object().into_iter().flat_map(Map::keys);
        let spelled = |name: &String| match self.requires(name) {
            true => Some(name.clone()),
            false => (self.is_usual(name) && shows(name)).then(|| format!("{name}?")),
        };
        let own = names.filter(|name| !COMMON_FIELDS.contains(&name.as_str()));
        format!("{}({})", self.name, own.filter_map(spelled).collect::<Vec<_>>().join(", "))
    }

    /// The step that grants the wish in its notes.
    pub(crate) fn example(&self) -> Option<Value> {
        serde_json::from_str(&format!(r#"{{"action": "{}", {}}}"#, self.name, self.notes.example)).ok()
    }

    /// Each word in `said` has a space before it.
    fn fit(&self, said: &str) -> usize {
        let is_said = |start: &str| said.contains(&format!(" {start}"));
        let cues = self.notes.cues.split(',').map(str::trim).filter(|cue| !cue.is_empty() && is_said(cue));
        let by_name = self.name.split('_').all(is_said);
        cues.map(|cue| cue.split(' ').count()).sum::<usize>() + 2 * usize::from(by_name)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_action_has_a_valid_example_whose_wish_calls_for_it() {
        for lesson in Lesson::all() {
            let name = lesson.name;
            let step = lesson.example().unwrap_or_else(|| panic!("`{name}` has no example in lessons.toml"));
            let plan = Plan::from_value(json!({"instructions": [step]}));
            plan.and_then(|plan| plan.validated_steps().map(drop))
                .unwrap_or_else(|fault| panic!("{name}: {fault}"));
            let mut likeliest = Lesson::fitting(&lesson.notes.wish).into_iter().take(3);
            assert!(name == "noop" || likeliest.any(|other| other.name == name), "{name}");
            assert!(lesson.notes.subject.iter().all(|field| lesson.has_field(field)), "{name}");
        }
    }
}
