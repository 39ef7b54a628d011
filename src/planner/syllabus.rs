//! The actions and fields that a model has been taught so far, as rules and as the schema of its next reply.
//!
//! All of them would crowd a small model, and Ollama cuts its grammar at 32 KiB. A reply is read against all the same.

use serde_json::{Map, Value, json};

use super::Intent;
use super::answer::Subject;
use crate::plan::Lesson;

const MOST_AT_FIRST: usize = 7;
const LEAST_AT_FIRST: usize = 5;
const MOST_IN_ALL: usize = 14;

/// A model's steps run as they are written, and are numbered for it. Only a user accepts a risk.
const NEVER_ASKED: [&str; 7] =
    ["id", "accept", "depends_on", "reasoning", "column", "start_column", "end_column"];
/// For when a name or a quotation has not been enough.
pub(super) const LINES: [&str; 3] = ["line", "start_line", "end_line"];
pub(super) const SITES: [&str; 2] = ["include_sites", "exclude_sites"];

pub(super) struct Syllabus {
    lessons: Vec<&'static Lesson>,
    /// Optional fields that are offered once a refusal calls for them.
    withheld: Vec<&'static str>,
    pub(super) may_look: bool,
}

impl Syllabus {
    pub(super) fn new(intent: &Intent) -> Self {
        let by_context = intent.context.iter().flat_map(|context| Lesson::fitting(context));
        let has_selection = intent.focus.as_ref().is_some_and(|focus| !focus.range.is_empty());
        let selecting = Lesson::all().iter().filter(|lesson| has_selection && lesson.has_field("start_line"));
        let usual = selecting.take(2).chain(Lesson::all().iter().filter(|lesson| lesson.notes.common));
        let mut syllabus =
            Self { lessons: Vec::new(), withheld: [&LINES[..], &SITES].concat(), may_look: true };
        for lesson in Lesson::fitting(&intent.text).into_iter().chain(by_context) {
            syllabus.add(lesson, MOST_AT_FIRST);
        }
        let least = if syllabus.lessons.is_empty() { MOST_AT_FIRST } else { LEAST_AT_FIRST };
        for lesson in usual {
            syllabus.add(lesson, least);
        }
        if let Ok(noop) = Lesson::named("noop") {
            syllabus.add(noop, MOST_IN_ALL);
        }
        syllabus
    }

    pub(super) fn rules(&self) -> String {
        let actions: Vec<_> = self.lessons.iter().map(|lesson| self.rule(lesson)).collect();
        let others: Vec<_> = self.others().map(|lesson| lesson.name).collect();
        include_str!("instructions.txt")
            .replace("{others}", &others.join(", "))
            .replace("{actions}", &actions.join("\n"))
    }

    pub(super) fn others(&self) -> impl Iterator<Item = &'static Lesson> {
        Lesson::all().iter().filter(|lesson| !self.knows(lesson))
    }

    /// Gives its rule.
    pub(super) fn teach(&mut self, lesson: &'static Lesson) -> String {
        self.add(lesson, MOST_IN_ALL);
        self.rule(lesson)
    }

    pub(super) fn offer(&mut self, fields: &[&str]) {
        self.withheld.retain(|field| !fields.contains(field));
    }

    /// In the keywords that every runner can turn into a grammar.
    pub(super) fn schema(&self) -> Value {
        // The grammar's rules are named after these keys, so they are short.
        let steps: Map<_, _> =
            self.lessons.iter().zip(1..).map(|(lesson, at)| (format!("s{at}"), self.step(lesson))).collect();
        let choices: Vec<_> = steps.keys().map(|key| json!({"$ref": format!("#/$defs/{key}")})).collect();
        let text = json!({"type": "string"});
        // The summary is first, so that a model says what it means to do before it has to choose an action.
        let mut properties =
            json!({"summary": text, "instructions": {"type": "array", "items": {"anyOf": choices}}});
        if self.may_look {
            let fields = json!({"show": {"type": "string", "enum": Subject::ALL}, "of": text});
            let look = json!({"type": "object", "properties": fields, "required": ["show", "of"], "additionalProperties": false});
            properties["look"] = json!({"type": "array", "items": look});
        }
        properties["question"] = text;
        json!({"type": "object", "properties": properties, "required": ["summary", "instructions"], "additionalProperties": false, "$defs": steps})
    }

    fn knows(&self, lesson: &Lesson) -> bool {
        self.lessons.iter().any(|known| known.name == lesson.name)
    }

    fn add(&mut self, lesson: &'static Lesson, most: usize) {
        if self.lessons.len() < most && !self.knows(lesson) {
            self.lessons.push(lesson);
        }
    }

    fn offers(&self, field: &str) -> bool {
        !NEVER_ASKED.contains(&field) && !self.withheld.contains(&field)
    }

    fn rule(&self, lesson: &Lesson) -> String {
        let signature = lesson.signature(|field| self.offers(field));
        let head = format!("- {signature}: {} {}", lesson.effect, lesson.notes.rule);
        let example = lesson.example().map(|step| format!("\n  \"{}\": {step}", lesson.notes.wish));
        format!("{}{}", head.trim_end(), example.unwrap_or_default())
    }

    fn step(&self, lesson: &Lesson) -> Value {
        let mut schema = lesson.schema.clone();
        if let Some(fields) = schema["properties"].as_object_mut() {
            fields.retain(|name, _| lesson.is_usual(name));
        }
        self.simplify(&mut schema);
        schema
    }

    fn simplify(&self, schema: &mut Value) {
        // An optional field is left out, not null.
        if let Some(first) = schema.get_mut("anyOf").and_then(|choices| choices.get_mut(0)) {
            *schema = first.take();
        }
        let Some(keywords) = schema.as_object_mut() else { return };
        if let Some(Value::Array(words)) = keywords.remove("oneOf") {
            let words = words
                .iter()
                .flat_map(|word| word["enum"].as_array().cloned().unwrap_or(vec![word["const"].clone()]));
            keywords.extend([("type".to_owned(), json!("string")), ("enum".to_owned(), words.collect())]);
        }
        // A pattern can crash Ollama's runner. All that is dropped here is checked when the plan is read.
        keywords.retain(|name, _| {
            matches!(
                name.as_str(),
                "type" | "properties" | "required" | "additionalProperties" | "items" | "enum" | "const"
            )
        });
        let required = keywords.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
        for (name, value) in keywords {
            match (name.as_str(), value) {
                ("properties", Value::Object(fields)) => {
                    fields.retain(|name, _| self.offers(name) || required.contains(&json!(name)));
                    fields.values_mut().for_each(|field| self.simplify(field));
                }
                ("enum", Value::Array(words)) => words.retain(|word| !word.is_null()),
                ("items", items) => self.simplify(items),
                ("type", types) if types.is_array() => *types = types[0].take(),
                _ => {}
            }
        }
    }
}

/// Makes every field required, and lets it be empty instead. One that is a map with any keys has to go.
pub(super) fn require_all(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.values_mut().for_each(require_all);
    let mut required = keywords.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let Some(Value::Object(fields)) = keywords.get_mut("properties") else { return };
    fields.retain(|_, field| !field["additionalProperties"].is_object());
    for (name, field) in fields {
        if !required.contains(&json!(name)) {
            if let Some(Value::Array(words)) = field.get_mut("enum") {
                words.push(json!(""));
            }
            required.push(json!(name));
        }
    }
    keywords.insert("required".to_owned(), required.into());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rules_and_the_schema_stay_small_whatever_is_asked() {
        let wishes: String = Lesson::all().iter().map(|lesson| format!("{}. ", lesson.notes.wish)).collect();
        let mut syllabus = Syllabus::new(&Intent { text: wishes, ..Intent::default() });
        assert!(syllabus.rules().len() < 6000, "{}", syllabus.rules());
        Lesson::all().iter().for_each(|lesson| drop(syllabus.teach(lesson)));
        syllabus.offer(&[&LINES[..], &SITES].concat());
        let schema = syllabus.schema().to_string();
        assert!(schema.len() < 11_000 && !schema.contains("accept") && !schema.contains("null"), "{schema}");
    }
}
