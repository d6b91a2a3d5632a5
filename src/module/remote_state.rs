//! Finds the code behind another module's output: a local child's, or that of the root that writes a remote state.

use std::path::Path;
use std::sync::Arc;

use super::eval::Scope;
use super::{Module, Reference, Value, World, calls};
use crate::syntax::{Body, Expr, Item, Kind};

pub const DATA_SOURCE: &str = "terraform_remote_state";
/// What the data source has besides the outputs.
pub const OWN_ATTRIBUTES: [&str; 6] = ["outputs", "backend", "config", "defaults", "workspace", "environment"];

/// The settings of Terraform's backends that say where a state lies.
const CONTAINERS: [&str; 3] = ["bucket", "storage_account_name", "container_name"];
const NAMES: [&str; 2] = ["key", "prefix"];
const LOCAL_STATE: &str = "terraform.tfstate";

/// The module and the code of the output that a reference reads, and the number of steps that lead to it.
pub fn output_behind(
    world: &World,
    module: &Module,
    declaration: &Item,
    reference: &Reference,
) -> Option<(Arc<Module>, Expr, usize)> {
    let is_remote = declaration.keyword() == "data" && declaration.label(0) == DATA_SOURCE;
    let mut used = usize::from(declaration.is_repeated() && reference.rest.first()?.kind == Kind::Index);
    used += usize::from(is_remote && reference.rest.get(used)?.member()? == "outputs");
    let name = reference.rest.get(used)?.member()?;
    let source = match declaration.keyword() {
        "module" => world.module(&calls::local_folder(module, declaration)?),
        _ if is_remote => producer(world, module, declaration)?,
        _ => return None,
    };
    let value = source.sure_declaration(&format!("output.{name}"))?.argument("value")?.clone();
    Some((source, value, used + 1))
}

fn setting(world: &World, module: &Module, settings: &Body, name: &str) -> Option<Value> {
    settings.value(name).map(|value| Scope::new(world, Some(module)).eval(value))
}

/// The one root whose state the data source reads.
fn producer(world: &World, module: &Module, data: &Item) -> Option<Arc<Module>> {
    let kind = data.argument("backend")?.bare().string()?;
    let config = data.body()?.get("config")?;
    let config = config.body().cloned().or_else(|| Body::of_object(config.value()?))?;
    if kind == "local" {
        return local_producer(world, module, config.value("path")?.bare());
    }
    let place = |module: &Module, settings: &Body| {
        let part = |names: &[&str]| names.iter().map(|name| setting(world, module, settings, name)).collect::<Vec<_>>();
        let is_sure =
            |part: &[Option<Value>]| part.iter().any(Option::is_some) && part.iter().flatten().all(Value::is_known);
        Some([part(&CONTAINERS), part(&NAMES)]).filter(|parts| parts.iter().all(|part| is_sure(part)))
    };
    let wanted = place(module, &config)?;
    let name = wanted[1].iter().flatten().next()?.text()?;
    the_only(
        world
            .roots_storing(&name)
            .filter(|root| backend(root, &kind).and_then(|it| place(root, it)).as_ref() == Some(&wanted)),
    )
}

fn local_producer(world: &World, module: &Module, path: &Expr) -> Option<Arc<Module>> {
    let relative = match path.children() {
        [anchor, rest] if matches!(anchor.text(), "${path.module}" | "${path.root}") => format!(".{}", rest.string()?),
        _ => path.string()?,
    };
    let state = calls::normalize(&module.folder.join(relative));
    let name = state.file_name()?.to_str()?;
    let stores_it = |root: &Arc<Module>| {
        let elsewhere = root
            .blocks_near("terraform", "backend")
            .flat_map(Item::items)
            .any(|it| it.keyword() == "backend" && it.label(0) != "local");
        let path = backend(root, "local")
            .and_then(|settings| settings.value("path"))
            .map_or(Some(LOCAL_STATE.into()), Expr::string);
        !root.files.is_empty()
            && !elsewhere
            && path.is_some_and(|path| calls::normalize(&root.folder.join(Path::new(&path))) == state)
    };
    Some(world.module(state.parent()?))
        .filter(stores_it)
        .or_else(|| the_only(world.roots_storing(name).filter(stores_it)))
}

fn backend<'a>(root: &'a Module, kind: &str) -> Option<&'a Body> {
    let mut settings = root.blocks_near("terraform", "backend").flat_map(Item::items);
    settings.find(|item| item.keyword() == "backend" && item.label(0) == kind)?.body()
}

fn the_only<T>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|_| all.next().is_none())
}
