//! Module calls: their sources and versions.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::{Module, Range};
use crate::syntax::Item;

/// A `module` block, in the module that has it.
#[derive(Clone)]
pub struct Call {
    pub caller: Arc<Module>,
    pub block: Item,
}

fn written_source(module: &Module, call: &Item) -> Option<String> {
    let holder =
        if module.is_terragrunt() { module.blocks().find(|block| block.keyword() == "terraform")? } else { call };
    holder.argument("source")?.string()
}

/// The source without getter, scheme, registry host, `.git` and query.
pub fn call_source(module: &Module, call: &Item) -> Option<String> {
    let written = written_source(module, call)?;
    let source = written.split('?').next()?.rsplit("::").next()?;
    let (scheme, source) = source.split_once("://").unwrap_or(("", source));
    let (source, subfolder) =
        source.trim_start_matches('/').split_once("//").unwrap_or((source.trim_start_matches('/'), ""));
    let source = source.split_once('@').map_or(source, |(_, rest)| rest).replacen(':', "/", 1);
    let mut source = source.trim_end_matches('/').trim_end_matches(".git");
    if let ("" | "tfr", Some((host, rest))) = (scheme, source.split_once('/'))
        && host.starts_with("registry.")
    {
        source = rest;
    }
    Some(if matches!(subfolder, "" | ".") { source.to_owned() } else { format!("{source}/{subfolder}") })
}

/// The versions that a call may get, from its constraint or from a tag in its source.
pub fn call_version(module: &Module, call: &Item) -> Option<Range> {
    if let Some(constraint) = call.argument("version").filter(|_| !module.is_terragrunt()) {
        return Range::parse(&constraint.string()?).ok();
    }
    let source = written_source(module, call)?;
    let mut query = source.split_once('?')?.1.split('&');
    let tag = query.find_map(|pair| pair.strip_prefix("ref=").or(pair.strip_prefix("version=")))?;
    Range::parse(tag.trim_start_matches("tags/")).ok().filter(|_| tag.contains('.'))
}

pub(super) fn local_folder(module: &Module, call: &Item) -> Option<PathBuf> {
    let source = written_source(module, call).filter(|source| source.starts_with('.'))?;
    Some(normalize(&module.folder.join(source)))
}

/// Resolves `..` as Terraform does, without asking the file system.
pub(super) fn normalize(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(result.pop()),
            _ => result.push(part),
        }
    }
    result
}
