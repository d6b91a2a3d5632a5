//! `import` blocks for resources that take over what exists.

use super::body::{Entry, print};
use super::repetition::Repetition;
use super::site::Site;
use super::term::{Nested, Renames, Term};
use super::{Context, Decline, Fix};
use crate::module::{Range, TERRAFORM, Value, Version, Versions};
use crate::recipe::{ImportId, Rule};
use crate::syntax::{Body, Expr, Item, Kind, text};

pub const IMPORTS_FILE: &str = "tffix_imports.tf";
pub const IMPORTS_HEADER: &str = "# Adopts objects that already exist. Delete this file once every workspace has\n\
    # applied it, or now if this configuration has never been applied.\n";

/// Whether every allowed version of Terraform is that 1.x or later.
pub fn has_terraform(versions: &Versions, minor: u32) -> bool {
    versions.within(TERRAFORM, Range::from(Version([1, minor, 0]))) == Some(true)
}

impl Site<'_> {
    pub fn has_terraform(&self, minor: u32) -> bool {
        has_terraform(self.cx.versions, minor)
    }

    /// Declines unless every allowed version of Terraform is that 1.x or later.
    pub fn need_terraform(&self, minor: u32, what: &str, fix: &mut Fix) -> Result<(), Decline> {
        if !self.has_terraform(minor) {
            return Err(Decline(format!(
                "{what} needs Terraform 1.{minor}, and older versions are allowed; pass `--target terraform=1.{minor}`"
            )));
        }
        fix.needs_terraform = fix.needs_terraform.max(Some(Version([1, minor, 0])));
        Ok(())
    }

    /// Adds an `import` block where one can be written, and otherwise leaves the resource to `tffix imports`.
    pub fn adopt(
        &self,
        fix: &mut Fix,
        address: &str,
        repetition: &Repetition,
        id: Option<Expr>,
    ) -> Result<(), Decline> {
        // Code that was restored from version control leaves its untracked import blocks behind.
        if self.module().uses(address).iter().any(|found| found.block.keyword() == "import") {
            return Ok(());
        }
        let needs = match (repetition, &id) {
            (Repetition::One, Some(id)) if id.kind == Kind::String => 5,
            (Repetition::One, _) => 6,
            _ => 7,
        };
        let Some(id) = id.filter(|_| self.has_terraform(needs) && self.cx.is_root()) else {
            fix.adopts_from_plan = true;
            return Ok(());
        };
        let (collection, key) = match repetition {
            Repetition::One => (None, ""),
            // OpenTofu takes a tuple here, and not the list that `range` gives.
            Repetition::Count(count) => {
                (Some(Expr::parse(format!("[for index in range({}) : index]", count.text()))?), "[each.key]")
            }
            Repetition::ForEach(collection) => (Some(collection.clone()), "[each.key]"),
        };
        let mut entries = Vec::from_iter(collection.map(|collection| Entry::argument("for_each", collection)));
        entries.push(Entry::argument("to", Expr::parse(format!("{address}{key}"))?).spaced());
        entries.push(Entry::argument("id", Renames::default().with("count.index", "each.key")?.apply(&id)?));
        fix.imports.push(print(&[Entry::block("import", entries)]));
        Ok(())
    }
}

/// The id as an expression over the new resource's arguments.
pub fn import_id(form: &ImportId, argument: impl Fn(&str) -> Option<Expr>) -> Result<Option<Expr>, Decline> {
    let part = |name: &str| {
        argument(name).map(|code| {
            if code.kind == Kind::Negate && code.children()[0].kind == Kind::Number {
                code.text().to_owned()
            } else {
                code.bare().interpolated()
            }
        })
    };
    let Some(inside) = form.fill(text::escape, part) else { return Ok(None) };
    Ok(Some(Expr::parse(format!("\"{inside}\""))?.bare().clone()))
}

/// A `moved` block.
pub fn moved(from: &str, to: &str) -> String {
    format!("moved {{\nfrom = {from}\nto = {to}\n}}\n")
}

/// Whether a recipe's `exists` holds for the values of a plan.
pub fn exists(cx: &Context, rule: &Rule, condition: &Expr, parent: Value, new: Value) -> bool {
    let body = Body::new(condition.span.clone(), false, Vec::new());
    let block = Item::block(condition.span.clone(), "resource", &[], body.clone());
    let site = Site::new(cx, "", rule, &block, Nested::new(&block.span, &body));
    site.bind("PARENT", Term::Value(parent));
    site.bind("NEW", Term::Value(new));
    site.holds(std::slice::from_ref(condition))
}
