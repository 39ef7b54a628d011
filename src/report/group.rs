//! Uncertain sites that one answer is likely to fit.

use serde::Serialize;

use super::Site;

/// Sites of one step with one cause and one kind of receiver.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// It stands for exactly these sites, so a group that has changed is not decided by an old answer.
    pub id: String,
    pub step: String,
    pub reason: String,
    /// How the receivers end, if they all end alike: `form`, `all()`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receiver: Option<String>,
    pub count: usize,
    /// A guess, which is never acted on.
    pub likely: Likely,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Likely {
    Include,
    #[default]
    Exclude,
}

impl Group {
    /// The groups among `sites`, each with its own. The largest come first.
    pub(crate) fn all<'a>(sites: impl IntoIterator<Item = &'a Site>) -> Vec<(Self, Vec<&'a Site>)> {
        let mut groups: Vec<(Self, Vec<&Site>)> = Vec::new();
        for site in sites {
            let Some(own) = &site.group else { continue };
            match groups.iter_mut().find(|(known, _)| known.id == own.id && known.step == own.step) {
                Some((_, members)) => members.push(site),
                None => groups.push((Self::clone(own), vec![site])),
            }
        }
        groups.iter_mut().for_each(|(group, members)| group.count = members.len());
        groups.sort_by_key(|(group, _)| std::cmp::Reverse(group.count));
        groups
    }

    /// For a person, without the reason: "12 sites on `form`, likely to be left".
    pub(crate) fn heading(&self) -> String {
        let receiver = self.receiver.as_ref().map(|word| format!(" on `{word}`")).unwrap_or_default();
        let fate = if self.likely == Likely::Include { "included" } else { "left" };
        format!("{}{receiver}, likely to be {fate}", crate::text::counted(self.count, "site"))
    }
}
