//! Addresses: `TYPE.NAME`, `data.TYPE.NAME`, `module.NAME`, `var.NAME`, `local.NAME` and so on.

use crate::syntax::{Expr, Item, Kind};

/// The address of a top-level block, if it has one.
pub fn address_of(block: &Item) -> Option<String> {
    let (first, second) = (block.label(0), block.label(1));
    Some(match block.keyword() {
        "resource" => format!("{first}.{second}"),
        keyword @ ("data" | "ephemeral") => format!("{keyword}.{first}.{second}"),
        "variable" => format!("var.{first}"),
        keyword @ ("module" | "output" | "check") => format!("{keyword}.{first}"),
        "provider" => match block.argument("alias").and_then(Expr::string) {
            Some(alias) => format!("provider.{first}.{alias}"),
            None => format!("provider.{first}"),
        },
        _ => return None,
    })
}

/// How the heading of the block that declares an address starts, and the name.
pub(super) fn heading_of(address: &str) -> Option<(Vec<&str>, &str)> {
    let parts: Vec<_> = address.split('.').collect();
    let heading = match parts[..] {
        ["local", _] => vec!["locals"],
        ["var", name] => vec!["variable", name],
        ["module" | "output" | "check", _] | ["data" | "ephemeral", _, _] => parts.clone(),
        [kind, name] => vec!["resource", kind, name],
        _ => return None,
    };
    Some((heading, parts.last()?))
}

/// The provider that a type belongs to, unless its block names another.
pub fn implied_provider(kind: &str) -> &str {
    kind.split('_').next().unwrap_or(kind)
}

/// The key of a block's row in a table.
pub fn schema_key(block: &Item) -> String {
    match block.keyword() {
        "resource" => block.label(0).to_owned(),
        keyword => format!("{keyword}.{}", block.label(0)),
    }
}

pub(super) fn declared_by(block: &Item) -> Vec<(String, &Item)> {
    match block.keyword() {
        "locals" => block.items().iter().map(|local| (format!("local.{}", local.name()), local)).collect(),
        _ => address_of(block).map(|address| (address, block)).into_iter().collect(),
    }
}

/// A traversal that starts with an address.
pub struct Reference<'a> {
    pub address: String,
    /// The part that spells the address.
    pub target: &'a Expr,
    /// The steps after it.
    pub rest: Vec<&'a Expr>,
}

impl<'a> Reference<'a> {
    pub fn of(traversal: &'a Expr) -> Option<Self> {
        let mut steps = traversal.steps();
        let length = match Some(steps[0]).filter(|root| root.kind == Kind::Variable)?.text() {
            "count" | "each" | "self" | "path" | "terraform" => return None,
            "data" | "ephemeral" => 3,
            _ => 2,
        };
        let mut address = steps[0].text().to_owned();
        for step in steps.get(1..length)? {
            address.extend([".", &step.member()?]);
        }
        Some(Self { address, target: steps[length - 1], rest: steps.split_off(length) })
    }

    /// The name of the first attribute that it reads.
    pub fn attribute(&self) -> Option<&'a str> {
        self.rest.iter().find(|step| step.kind == Kind::Attribute).map(|step| step.name())
    }
}
