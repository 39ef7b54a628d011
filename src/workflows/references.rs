//! Lists where a symbol may be used, for whoever writes a plan.

use serde::Serialize;

use super::Job;
use crate::engine::Pointer;
use crate::planner::{Symbol, paths};
use crate::report::{Code, Grade, Place, Refusal};

#[derive(Serialize)]
pub(crate) struct Reference {
    pub(crate) site: String,
    pub(crate) grade: &'static str,
    pub(crate) reason: Option<String>,
    pub(crate) is_definition: bool,
    pub(crate) text: String,
    #[serde(skip)]
    pub(crate) place: Place,
}

impl Job<'_> {
    /// Of a name that has one definition, or of a dotted path.
    pub(crate) fn references_by_name(&self, name: &str) -> Result<Vec<Reference>, Refusal> {
        let Symbol { file, name, line, .. } = self.defined_once(name)?;
        self.references(&file, &name, line)
    }

    /// The doubtful ones come first, so that no cut hides them. `line` picks among several symbols.
    pub(crate) fn references(
        &self,
        file: &str,
        symbol: &str,
        line: Option<u32>,
    ) -> Result<Vec<Reference>, Refusal> {
        let source = self.snapshot.read(&paths::one(self.snapshot, file)?)?;
        let near = line.map(|it| {
            let missing = || Refusal::new(Code::InvalidCall, format!("{file} has no line {it}"));
            source.file().line_range(it.wrapping_sub(1)).ok_or_else(missing)
        });
        let sites =
            self.engine.references(self.snapshot, &source.path, Pointer::Named(symbol, near.transpose()?));
        let mut sites = sites.map_err(|mut refusal| {
            if refusal.code == Code::SymbolNotFound {
                refusal.message += &self.elsewhere(symbol, &source.path).unwrap_or_default();
            }
            refusal
        })?;
        sites.sort_by_key(|it| (it.1 == Grade::Resolved, !matches!(it.1, Grade::Uncertain(_))));
        let references = sites.into_iter().map(|(place, grade, is_definition)| {
            let (grade, reason) = match grade {
                Grade::Resolved => ("resolved", None),
                Grade::Inferred(reason) => ("inferred", Some(reason.to_string())),
                Grade::Uncertain(reason) => ("uncertain", Some(reason.to_string())),
            };
            Reference {
                site: place.to_string(),
                grade,
                reason,
                is_definition,
                text: place.line_text(),
                place,
            }
        });
        Ok(references.collect())
    }
}
