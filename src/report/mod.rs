//! What resect answers: a refusal, graded sites, and the report that holds them.

mod consent;
mod group;
mod refusal;
mod remedy;
mod site;
mod summary;
mod verification;

pub use group::{Group, Likely};
pub(crate) use refusal::Place;
pub use refusal::{Code, Location, Refusal};
pub(crate) use remedy::{Audience, Remedy};
pub(crate) use site::{Basis, Grade};
pub use site::{Decision, Site};
pub use summary::{ChangeKind, FileChange, OutsideChange, Planning, Report, Status};
pub use verification::{
    Coverage, Culprit, Difference, Gate, GateStatus, Layer, MissingTest, NotCompared, Recommendation, Review,
    SiteCounts, SymbolChanges, TestCounts, Verdict, Verification,
};
