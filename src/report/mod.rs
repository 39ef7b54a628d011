//! What resect answers: a refusal, graded sites, and the report that holds them.

mod refusal;
mod site;
mod summary;

pub(crate) use refusal::Place;
pub use refusal::{Code, Location, Refusal};
pub(crate) use site::Grade;
pub use site::Site;
pub use summary::{ChangeKind, FileChange, Report, Status};
