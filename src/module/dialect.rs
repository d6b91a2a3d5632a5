//! What a module's syntax says about the Terraform that runs it.

use super::{Module, Reference, Role, Tables, remote_state, schema_key};
use crate::syntax::{Expr, Item, Kind};

/// Whether Terraform 0.11 would reject the module.
pub fn is_modern(module: &Module) -> bool {
    let hcl = || module.files.iter().filter(|file| file.role != Role::Json);
    // These blocks usually answer, and then no others are parsed.
    let likely = || {
        module
            .blocks_near("terraform", "required_providers")
            .chain(hcl().flat_map(|file| file.source.text.find("= var.").and_then(|at| file.block_around(at))))
    };
    let parsed_first = hcl().filter(|file| file.is_parsed()).chain(hcl());
    module.is_terragrunt()
        || likely().any(is_modern_item)
        || parsed_first.flat_map(|file| file.blocks()).any(is_modern_item)
}

fn is_modern_item(item: &Item) -> bool {
    let is_new =
        matches!(item.keyword(), "dynamic" | "for_each" | "required_providers" | "moved" | "import" | "removed");
    is_new || item.value().is_some_and(is_modern_value) || item.items().iter().any(is_modern_item)
}

/// Up to 0.11 all computing is inside strings.
fn is_modern_value(value: &Expr) -> bool {
    match value.kind {
        Kind::Bool | Kind::Number | Kind::String | Kind::Name => false,
        Kind::Negate | Kind::Tuple | Kind::Object => value.children().iter().any(is_modern_value),
        Kind::Template | Kind::Heredoc => value.descendants().any(|node| {
            matches!(node.kind, Kind::For { .. } | Kind::Tuple | Kind::Object | Kind::Null)
                || remote_state_attribute(node) == Some("outputs")
        }),
        _ => true,
    }
}

fn remote_state_attribute(expr: &Expr) -> Option<&str> {
    let reference = Reference::of(expr)
        .filter(|it| it.address.strip_prefix("data.").is_some_and(|it| it.starts_with(remote_state::DATA_SOURCE)))?;
    reference.attribute()
}

/// Whether Terraform 0.12 would reject the module for something that 0.11 allowed.
pub fn is_legacy(module: &Module, tables: &Tables) -> bool {
    module.blocks().any(|block| {
        let nested = |name: &str| block.items().iter().any(|item| item.keyword() == name && item.body().is_some());
        let has_map_as_block = match block.keyword() {
            "variable" => nested("default"),
            "module" | "locals" | "output" => block.items().iter().any(|item| item.body().is_some()),
            "data" if block.label(0) == remote_state::DATA_SOURCE => nested("config") || nested("defaults"),
            _ => tables.schema(&schema_key(block)).is_some_and(|row| {
                block
                    .items()
                    .iter()
                    .any(|item| row.tag(item.name()) == Some(if item.body().is_some() { "map" } else { "block" }))
            }),
        };
        let lacks_outputs = |expr: &&Expr| {
            remote_state_attribute(expr).is_some_and(|name| !remote_state::OWN_ATTRIBUTES.contains(&name))
        };
        let has_quoted_name = block
            .items()
            .iter()
            .filter_map(Item::body)
            .flat_map(|body| body.items())
            .any(|it| it.key.text().starts_with('"'));
        has_map_as_block || has_quoted_name || block.traversals().iter().any(lacks_outputs)
    })
}
