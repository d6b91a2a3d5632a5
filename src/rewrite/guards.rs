//! What can stand in the way of moving an argument: override files, `ignore_changes` and other code that reads it.

use super::site::Site;
use super::{Decline, decline};
use crate::module::File;
use crate::syntax::{Expr, Kind, Span};

const META_ARGUMENTS: [&str; 7] = ["count", "for_each", "provider", "providers", "lifecycle", "source", "version"];

impl<'a> Site<'a> {
    /// Declines if the block is in an override file, or one sets what the rule reads or changes.
    pub fn check_overrides(&self, changed: &[&str]) -> Result<(), Decline> {
        let unreadable = |file: &File| Decline(format!("the override file {} cannot be read", file.source.file_name()));
        for block in self.module().overrides(&self.address()).map_err(unreadable)? {
            let bears = |name: &str| {
                changed.contains(&name) || self.rule.reads.contains(name) || META_ARGUMENTS.contains(&name)
            };
            if let Some(item) = block.items().iter().find(|item| bears(item.name())) {
                return decline(format!("the override file {} sets `{}`", block.span.source.file_name(), item.name()));
            }
        }
        Ok(())
    }

    pub fn ignore_changes(&self) -> Option<&'a Expr> {
        self.block.body()?.get("lifecycle")?.argument("ignore_changes")
    }

    /// The entries of `ignore_changes` that start with the path, each with the span of the path's last name.
    pub fn ignored(&self, path: &str) -> Vec<(&'a Expr, Span)> {
        let entry = |entry: &'a Expr| {
            let mut words = entry
                .text()
                .split(['"', '.', '[', ']', ' '])
                .filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()));
            let last = path
                .split('.')
                .map(|name| words.next().filter(|word| *word == name))
                .collect::<Option<Vec<_>>>()?
                .pop()?;
            let start = entry.span.start + (last.as_ptr().addr() - entry.text().as_ptr().addr());
            Some((entry, entry.span.at(start..start + last.len())))
        };
        self.ignore_changes()
            .filter(|list| list.kind == Kind::Tuple)
            .map_or(&[][..], Expr::children)
            .iter()
            .filter_map(entry)
            .collect()
    }

    pub fn check_not_ignored(&self, path: &str) -> Result<(), Decline> {
        if self.ignored(path).is_empty() { Ok(()) } else { decline(format!("`ignore_changes` names `{path}`")) }
    }

    pub fn check_not_read(&self, name: &str) -> Result<(), Decline> {
        self.cx.whole()?;
        match self.module().attribute_uses(&self.address()).iter().find(|found| found.name == name) {
            Some(found) => decline(format!("{} reads `{}`", found.expr.span.source.file_name(), found.expr.text())),
            None => Ok(()),
        }
    }
}
