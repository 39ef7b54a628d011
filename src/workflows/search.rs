//! Lists the matches of a pattern, for whoever plans to rewrite them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Job;
use crate::analysis::interrupt;
use crate::atoms;
use crate::plan::{Globs, Language, RewritePattern};
use crate::planner::paths::Paths;
use crate::report::{Code, Refusal};
use crate::text::{FilePath, shortened};

const LONGEST_HOLE: usize = 200;

#[derive(Serialize)]
pub(crate) struct PatternMatch {
    pub(crate) site: String,
    /// Its first line.
    pub(crate) text: String,
    holes: BTreeMap<String, String>,
}

impl Job<'_> {
    /// The arguments are the fields of `rewrite_pattern`. Without a `language`, each that can read the pattern is searched.
    pub(crate) fn search(
        &self,
        pattern: &str,
        language: Option<Language>,
        files: &[String],
        imports: &BTreeMap<String, String>,
    ) -> Result<Vec<PatternMatch>, Refusal> {
        self.require_some_file(files)?;
        let programs = self.engine.programs(self.snapshot);
        let in_language = |language| {
            let (pattern, files, imports) = (pattern.to_owned(), files.to_vec(), imports.clone());
            let step = RewritePattern { replacement: pattern.clone(), pattern, language, files, imports };
            step.parsed().map_err(|fault| Refusal::new(Code::InvalidCall, fault))?;
            interrupt::run(self.snapshot.cancel(), || atoms::search(&programs, &step))
        };
        let languages = language.map_or(vec![Language::Python, Language::TypeScript], |only| vec![only]);
        let mut results: Vec<_> = languages.into_iter().map(in_language).collect();
        if results.iter().any(Result::is_ok) {
            results.retain(|result| {
                result.as_ref().err().is_none_or(|refusal| refusal.code != Code::InvalidCall)
            });
        }
        let found = results.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
        let described = found.map(|each| PatternMatch {
            site: each.place.to_string(),
            text: each.place.line_text(),
            holes: each
                .holes
                .into_iter()
                .map(|(name, code)| (name, shortened(&code, LONGEST_HOLE)))
                .collect(),
        });
        Ok(described.collect())
    }

    /// A slip in a path must not pass for a search that found nothing.
    fn require_some_file(&self, globs: &[String]) -> Result<(), Refusal> {
        let Some(first) = globs.first() else { return Ok(()) };
        let patterns = Globs::among(globs);
        if self.snapshot.files_below(&FilePath::default()).iter().any(|file| patterns.hold(file)) {
            return Ok(());
        }
        let message =
            format!("no file matches {}{}", globs.join(" or "), Paths::of(self.snapshot).suggestion(first));
        Err(Refusal::new(Code::FileNotFound, message))
    }
}
