//! From TOML to checked rules, and the catalogue of all recipes.

mod catalogue;
mod code;
mod compile;
pub mod format;
pub mod header;
mod import_id;
mod programs;
mod rule;
mod verbs;

pub use catalogue::{Catalogue, Entry, Selection};
pub use code::{ENGINE_FUNCTIONS, Message};
pub use format::{Example, Safety};
pub use import_id::ImportId;
pub use rule::*;

pub struct Recipe {
    pub id: String,
    pub summary: String,
    pub explanation: String,
    pub errors: Vec<String>,
    pub safety: Safety,
    pub opt_in: bool,
    pub rules: Vec<Rule>,
    /// The rules for Pulumi and CDK for Terraform.
    pub program_rules: Vec<crate::program::Rule>,
    pub examples: Vec<Example>,
}
