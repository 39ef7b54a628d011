//! The plain commands that give code another shape. Each is one only if the project defines what it names, since
//! the same words make many a wish.

use super::{Reader, Reading, is_code_file, is_name, is_pronoun};
use crate::analysis::outline::Kind;
use crate::plan::{self, Action, ExportKind};
use crate::planner::paths;
use crate::planner::symbols::{Search, Symbol};
use crate::report::Refusal;

impl Reader<'_> {
    pub(super) fn restructuring(&self, verb: &str, words: &[&str]) -> Reading {
        match (verb, words) {
            ("merge", [from, "into", to]) if is_code_file(from) && is_code_file(to) => {
                let [source_file, target_file] = [from, to]
                    .map(|file| paths::one(self.search.snapshot, file).map(|path| path.to_string()));
                Ok(Some(Action::MergeModules(plan::MergeModules {
                    source_file: source_file?,
                    target_file: target_file?,
                    ..Default::default()
                })))
            }
            ("merge", [from, "into", to]) => self.on_both(from, (to, Kind::Function), |from, to| {
                Action::MergeFunctions(plan::MergeFunctions {
                    target_file: from.file,
                    function_name: from.name,
                    into_file: to.file,
                    into_name: to.name,
                    keep_wrapper: false,
                })
            }),
            ("make", [name, "a", "function"]) => {
                Ok(self.defined(name)?.map(|Symbol { file, name, line, column, .. }| {
                    Action::MethodToFunction(plan::MethodToFunction {
                        target_file: file,
                        function_name: name,
                        line,
                        column,
                        ..Default::default()
                    })
                }))
            }
            ("make", [name, "a", "method", "of", class, receiver @ ..])
                if matches!(receiver, [] | ["on", _]) =>
            {
                self.on_both(name, (class, Kind::Class), |function, class| {
                    let receiver = receiver.last().map(|name| (*name).to_owned());
                    Action::FunctionToMethod(plan::FunctionToMethod {
                        target_file: function.file,
                        function_names: vec![function.name],
                        class_name: class.name,
                        class_file: Some(class.file),
                        receiver,
                        method_name: None,
                    })
                })
            }
            ("move", [name, "to", class])
            | ("pull", [name, "up", "to", class])
            | ("push", [name, "down", "to", class]) => {
                self.on_both(name, (class, Kind::Class), |member, class| {
                    Action::MoveMember(plan::MoveMember {
                        target_file: member.file,
                        member_names: vec![member.name],
                        to_class: class.name,
                        to_file: Some(class.file),
                    })
                })
            }
            ("bundle", [names @ .., "of", function, "into", class, "as", parameter])
                if !names.is_empty() && names.iter().all(|name| is_name(name)) =>
            {
                Ok(self.defined(function)?.map(|function| {
                    Action::IntroduceParameterObject(plan::IntroduceParameterObject {
                        target_file: function.file,
                        function_names: vec![function.name],
                        parameters: names
                            .iter()
                            .filter(|name| **name != "and")
                            .map(|name| (*name).to_owned())
                            .collect(),
                        class_name: (*class).to_owned(),
                        parameter_name: (*parameter).to_owned(),
                        ..Default::default()
                    })
                }))
            }
            ("export", [name, way @ ..]) if matches!(way, ["as", "default"] | ["by", "name"]) => {
                Ok(self.defined(name)?.map(|symbol| {
                    let to = if way[0] == "as" { ExportKind::Default } else { ExportKind::Named };
                    Action::ConvertExport(plan::ConvertExport {
                        target_file: symbol.file,
                        symbol_name: symbol.name,
                        to,
                    })
                }))
            }
            _ => Ok(None),
        }
    }

    fn defined(&self, name: &str) -> Result<Option<Symbol>, Refusal> {
        if is_name(name) && !is_pronoun(name) { self.search.named(name) } else { Ok(None) }
    }

    /// The second may be in any file, and has to be of its kind.
    fn on_both(
        &self,
        first: &str,
        (second, kind): (&str, Kind),
        action: impl FnOnce(Symbol, Symbol) -> Action,
    ) -> Reading {
        let search = Search { kind: Some(kind), ..Search::new(self.search.snapshot, self.search.intent) };
        let second = Reader { engine: self.engine, search }.defined(second);
        let second = second.map(|found| found.filter(|symbol| symbol.kind == kind));
        // Which of several is meant is a question only once both words are known to be names.
        match self.defined(first).transpose().zip(second.transpose()) {
            Some((first, second)) => Ok(Some(action(first?, second?))),
            None => Ok(None),
        }
    }
}
