//! Refactors Python and TypeScript without breaking them.
//!
//! Open a [`Workspace`], preview a [`plan::Plan`] on it, and read the [`report::Report`]. Nothing is written.
//!
//! ```
//! use resect::plan::{Action, Plan, RenameSymbol};
//! use resect::report::Status;
//! use resect::{Uncertain, Workspace};
//!
//! let workspace = Workspace::open("fixtures/shop".as_ref())?;
//! let plan = Plan::single(Action::RenameSymbol(RenameSymbol {
//!     target_file: "shop/cart.py".into(),
//!     old_name: "Cart.total".into(),
//!     new_name: "subtotal".into(),
//!     ..RenameSymbol::default()
//! }));
//! let report = workspace.preview(&plan, Uncertain::Ask).report();
//! assert_eq!(report.status, Status::Applied);
//! assert!(report.diff.contains("+    def subtotal(self)"));
//! # Ok::<(), resect::report::Refusal>(())
//! ```

// Each module uses only those declared above it. A test holds them to that.

mod text;

mod secrets;

pub mod report;

pub mod plan;

mod index;

mod workspace;

mod libraries;

mod analysis;

mod python;

mod typescript;

mod rewrite;

mod atoms;

mod guard;

mod tidy;

mod engine;

mod verify;

mod http;

mod github;

mod planner;

mod git;

mod land;

mod workflows;

mod lsp;

mod mcp;

mod web;

pub mod cli;

#[cfg(any(test, fuzzing))]
pub mod fuzzing;

pub use atoms::Uncertain;
pub use engine::Outcome;
pub use workspace::Workspace;
