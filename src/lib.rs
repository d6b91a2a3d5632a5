//! tffix rewrites infrastructure code from declarative recipes. `docs/architecture.md` is the map.
//!
//! The library serves the binary and the tests. It promises nothing to other users.

pub mod cli;
pub mod discover;
pub mod edit;
pub mod module;
pub mod program;
pub mod recipe;
pub mod report;
pub mod rewrite;
pub mod run;
pub mod syntax;
