//! Shows a model what it asks to see.
//!
//! Invariant: it gets only code that git does not ignore, whatever path it names.

use super::Job;
use crate::planner::listing::{self, Breadth, Listed};
use crate::planner::{Look, Subject, code_map, is_for_models, paths, prompt};
use crate::report::{Code, Refusal};
use crate::text::{FilePath, shortened};

/// Of the definitions that have a name, and of the files that only mention it.
const MOST_SHOWN: usize = 3;

impl Job<'_> {
    pub(super) fn shown(&self, Look { show, of }: &Look) -> Result<Vec<String>, Refusal> {
        let of = of.trim().trim_matches('`');
        (self.progress)(&format!("showing the model {}", shortened(of, 80)));
        // `shop/cart.py:Cart.total`, or `Cart.total in shop/cart.py`.
        let split = of.split_once(':').or_else(|| of.split_once(" in ").map(|(name, file)| (file, name)));
        let (file, name) =
            split.map_or((None, of), |(file, name)| (Some(file), name.trim_start_matches(':')));
        let find = |breadth| {
            let mut found = listing::find(self.snapshot, name, file, breadth)?;
            found.retain(|entry| is_for_models(self.snapshot, &entry.source.path));
            Ok::<_, Refusal>(found)
        };
        match show {
            Subject::Code if let Some((file, lines)) = listing::with_lines(of) => {
                Ok(listing::numbered(&*self.snapshot.read(&self.visible(file)?)?, lines).collect())
            }
            Subject::Code if file.is_none() && (of.contains('/') || FilePath::new(of).is_code()) => {
                Ok(listing::numbered(&*self.snapshot.read(&self.visible(of)?)?, 1..=u32::MAX).collect())
            }
            Subject::Code => {
                let found = find(Breadth::PartialIfNone)?;
                let code =
                    |entry: &Listed| [entry.to_string()].into_iter().chain(entry.code()).collect::<Vec<_>>();
                Ok(match found.len() > MOST_SHOWN {
                    true => found.iter().map(ToString::to_string).collect(),
                    false => found.iter().flat_map(code).collect(),
                })
            }
            Subject::Outline => {
                let mut listed = listing::outline(self.snapshot, &self.visible(of)?)?;
                listed.retain(|entry| is_for_models(self.snapshot, &entry.source.path));
                Ok(listing::by_file(&listed))
            }
            Subject::Search => {
                let found = find(Breadth::PartialIfNone)?;
                let is_defined = found.first().is_some_and(|entry| name.ends_with(entry.own_name()));
                let uses = if is_defined { Vec::new() } else { code_map::uses(self.snapshot, name) };
                Ok(uses.into_iter().chain(found.iter().map(ToString::to_string)).collect())
            }
            Subject::References => {
                let sites = match file {
                    Some(file) => self.references(file, name, None)?,
                    None => self.references_by_name(name)?,
                };
                let line = |site: &super::Reference| {
                    format!("{} {}", site.grade, prompt::line(self.snapshot, &site.place))
                };
                Ok(sites.iter().map(line).collect())
            }
            Subject::Unused => {
                let (mut found, _) = self.unused(Some(&self.visible(of)?))?;
                found.retain(|entry| is_for_models(self.snapshot, &entry.file()));
                Ok(found
                    .iter()
                    .map(|entry| format!("{}  {} {}", entry.site, entry.kind, entry.name))
                    .collect())
            }
            Subject::Action => Ok(Vec::new()),
        }
    }

    fn visible(&self, spelled: &str) -> Result<FilePath, Refusal> {
        let path = paths::one(self.snapshot, spelled)?;
        match !self.snapshot.is_file(&path) || is_for_models(self.snapshot, &path) {
            true => Ok(path),
            false => Err(Refusal::new(
                Code::NotAllowed,
                format!("{path} is ignored or holds no plain code, and is not shown"),
            )),
        }
    }
}
