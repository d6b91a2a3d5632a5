//! No fix may close a dependency cycle, counting the fixes accepted before it.

use std::collections::BTreeSet;

use crate::edit::{Edit, Patch};
use crate::module::graph::{self, Edges};
use crate::module::{Reference, address_of};
use crate::rewrite::{Context, Decline};
use crate::syntax::{Dialect, Item, Source, parse_body};

fn parse(text: String) -> Vec<Item> {
    parse_body(&Source::new("", text), Dialect::Terraform).map_or(Vec::new(), |body| body.items().to_vec())
}

/// The addresses whose attributes the blocks read. `depends_on` reads none.
fn read_by<'a>(blocks: impl IntoIterator<Item = &'a Item>) -> BTreeSet<String> {
    let references = blocks.into_iter().flat_map(Item::traversals).filter_map(Reference::of);
    references
        .filter(|it| it.address.starts_with("local.") || (!it.rest.is_empty() && !it.address.starts_with("var.")))
        .map(|it| it.address)
        .collect()
}

/// Adds the fix's references to the graph, or declines and leaves the graph as it was.
pub fn admit(cx: &Context, edits: &[Edit]) -> Result<(), Decline> {
    let holder = |edit: &Edit| cx.module.block_at(&edit.span).filter(|block| block.span.start < edit.span.start);
    if !edits.iter().any(|edit| edit.text.contains('.') && holder(edit).is_some()) {
        return Ok(());
    }
    let (mut old, mut new, mut fresh, mut renamed) = (Vec::new(), Vec::new(), BTreeSet::new(), Vec::new());
    for group in edits.chunk_by(|a, b| holder(a).map(|it| &it.span) == holder(b).map(|it| &it.span)) {
        let Some(block) = holder(&group[0]) else {
            new.extend(group.iter().flat_map(|edit| parse(edit.text.clone())));
            continue;
        };
        let mut patch = Patch::default();
        group.iter().for_each(|edit| {
            patch.add(edit.span.start - block.span.start..edit.span.end - block.span.start, &edit.text)
        });
        let edited = parse(patch.apply(block.span.text(), "\n").text);
        fresh.extend(read_by(&edited).difference(&read_by([block])).cloned());
        renamed
            .extend(edited.first().and_then(address_of).filter(|address| Some(address) != address_of(block).as_ref()));
        old.push(block.clone());
        new.extend(edited);
    }
    // References that follow a block to its new address are not new.
    fresh.retain(|address| !renamed.contains(address));
    if fresh.is_empty() {
        return Ok(());
    }
    cx.whole()?;
    let edges =
        |blocks: &[Item]| blocks.iter().flat_map(|block| graph::edges(cx.world, cx.module, block)).collect::<Edges>();
    let (old, new, mut graph) = (edges(&old), edges(&new), cx.graph().borrow_mut());
    graph.exchange(&old, &new);
    let is_fresh = |node: &&String| {
        fresh
            .iter()
            .any(|address| node.strip_prefix(address).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
    };
    let cycle = new.iter().find_map(|(node, awaited)| {
        let path = awaited.iter().filter(is_fresh).find_map(|start| graph.path(start, node))?;
        let mut names: Vec<_> = [node.as_str()].into_iter().chain(path).map(graph::address_of_node).collect();
        names.dedup();
        Some(names.join(" -> "))
    });
    cycle.map_or(Ok(()), |cycle| {
        graph.exchange(&new, &old);
        Err(Decline(format!("it would make a cycle: {cycle}")))
    })
}
