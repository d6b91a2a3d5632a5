//! Drives a run: rounds of rules on each module until nothing changes, then the modules together.

mod cycle;
mod diagnostic;
mod draft;
pub mod examples;
pub mod imports;
mod plan;
mod programs;
mod round;
mod settings;
mod shared;
mod tree;

pub use diagnostic::{Diagnostic, Location, Outcome};
pub use plan::{Access, NextStep, Plan, plan_module};
pub use settings::{Options, Settings, parse_target};
pub use tree::{Input, SettingsFor, plan_tree};
