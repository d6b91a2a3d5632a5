//! What a Terragrunt unit may get from the files that it includes.

use std::sync::Arc;

use super::{File, Module, World, calls};
use crate::syntax::{Body, Expr, Item};

/// Whether an `include` may supply one of these inputs. One that cannot be followed may.
pub fn may_include(world: &World, unit: &Module, inputs: &[String]) -> bool {
    let supplies = |item: &Item| match item.name() {
        "inputs" | "module" => {
            let given = item.body().cloned().or_else(|| Body::of_object(item.value()?));
            given.is_none_or(|given| inputs.iter().any(|name| given.get(name).is_some()))
        }
        name => name == "include",
    };
    let mut includes = unit.blocks().filter(|block| unit.is_terragrunt() && block.keyword() == "include");
    includes.any(|include| {
        let file = include.argument("path").and_then(|path| included(world, unit, path.bare()));
        file.is_none_or(|file| file.body().map_or(true, |body| body.items().iter().any(supplies)))
    })
}

fn included(world: &World, unit: &Module, path: &Expr) -> Option<Arc<File>> {
    if !path.is_call("find_in_parent_folders") {
        return world.file(calls::normalize(&unit.folder.join(path.string()?)));
    }
    let name = path.children().first().map_or(Some("terragrunt.hcl".to_owned()), Expr::string)?;
    unit.folder.ancestors().skip(1).find_map(|folder| world.file(folder.join(&name)))
}
