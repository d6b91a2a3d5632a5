//! What waits for what.
//!
//! A node is an address. A call of a local module also has a node for each input, `module.NAME:INPUT`, and its
//! outputs wait only for the inputs that reach them. Any other module is one node.

use std::collections::BTreeSet;

use pathfinding::prelude::{bfs, bfs_reach};
use rustc_hash::FxHashMap;

use super::reference::declared_by;
use super::{Module, Reference, World, address_of, calls, implied_provider};
use crate::syntax::{Item, Span};

const MAX_DEPTH: usize = 8;

pub type Edges = Vec<(String, Vec<String>)>;

#[derive(Default)]
pub struct Graph(FxHashMap<String, Vec<String>>);

impl Graph {
    pub fn of(world: &World, module: &Module) -> Self {
        Self::at_depth(world, module, 0)
    }

    fn at_depth(world: &World, module: &Module, depth: usize) -> Self {
        let mut graph = Self::default();
        for (node, awaited) in module.blocks().flat_map(|block| edges_at_depth(world, module, block, depth)) {
            graph.0.entry(node).or_default().extend(awaited);
        }
        graph
    }

    /// Takes out some edges and puts in others.
    pub fn exchange(&mut self, old: &Edges, new: &Edges) {
        for (node, awaited) in old {
            let known = self.0.entry(node.clone()).or_default();
            for gone in awaited {
                known.iter().position(|it| it == gone).map(|at| known.swap_remove(at));
            }
        }
        new.iter().for_each(|(node, awaited)| self.0.entry(node.clone()).or_default().extend_from_slice(awaited));
    }

    fn awaited<'a>(&'a self, node: &'a str) -> Vec<&'a str> {
        match (self.0.get(node), node.rsplit_once('.')) {
            (Some(awaited), _) => awaited.iter().map(String::as_str).collect(),
            (None, Some((call, _output))) if call.starts_with("module.") => vec![call],
            _ => Vec::new(),
        }
    }

    /// A shortest chain in which each node waits for the next.
    pub fn path<'a>(&'a self, from: &'a str, to: &str) -> Option<Vec<&'a str>> {
        bfs(&from, |node| self.awaited(node), |node| *node == to)
    }

    /// Unknown where that depends on the inside of a module that cannot be seen into.
    pub fn waits(&self, from: &str, to: &str) -> Option<bool> {
        let known = |node: &&str| self.0.get(*node).into_iter().flatten().map(String::as_str);
        let is_sure = bfs_reach(from, known).any(|node| node == to);
        (is_sure || self.path(from, to).is_none()).then_some(is_sure)
    }
}

/// The address of the block that a node belongs to.
pub fn address_of_node(node: &str) -> &str {
    match node.strip_prefix("module.").and_then(|name| name.find(['.', ':'])) {
        Some(length) => &node[.."module.".len() + length],
        None => node,
    }
}

/// The nodes that an item refers to.
fn referred(item: &Item) -> Vec<String> {
    let node = |reference: Reference| match reference.attribute().filter(|_| reference.address.starts_with("module.")) {
        Some(output) => format!("{}.{output}", reference.address),
        None => reference.address,
    };
    item.traversals().into_iter().filter_map(Reference::of).map(node).collect()
}

fn is_input(item: &Item) -> bool {
    !matches!(item.name(), "source" | "version" | "count" | "for_each" | "depends_on" | "providers")
}

/// The node that a place in a top-level block belongs to.
pub fn node_at(module: &Module, block: &Item, span: &Span) -> Option<String> {
    let item = block.body()?.item_at(span);
    match (block.keyword(), item) {
        ("locals", _) => Some(format!("local.{}", item?.name())),
        ("module", Some(input)) if is_input(input) && calls::local_folder(module, block).is_some() => {
            Some(format!("{}:{}", address_of(block)?, input.name()))
        }
        _ => address_of(block),
    }
}

/// The edges that one top-level block makes.
pub fn edges(world: &World, module: &Module, block: &Item) -> Edges {
    edges_at_depth(world, module, block, 0)
}

fn edges_at_depth(world: &World, module: &Module, block: &Item, depth: usize) -> Edges {
    let mut edges: Edges = declared_by(block).into_iter().map(|(address, item)| (address, referred(item))).collect();
    match (block.keyword(), &mut edges[..]) {
        ("resource" | "data", [(_, awaited)]) => {
            let implied = implied_provider(block.label(0));
            awaited.push(format!(
                "provider.{}",
                block.argument("provider").map_or(implied, |it| it.text().trim_matches('"'))
            ));
        }
        // Its validations may refer to itself.
        ("variable", [(_, awaited)]) => awaited.clear(),
        ("module", [(address, _)]) => {
            if let Some(folder) = calls::local_folder(module, block) {
                return call_edges(world, &world.module(&folder), address, block, depth);
            }
        }
        _ => {}
    }
    edges
}

fn call_edges(world: &World, child: &Module, address: &str, call: &Item, depth: usize) -> Edges {
    let shared: Vec<String> = call.items().iter().filter(|item| !is_input(item)).flat_map(referred).collect();
    let inputs = || call.items().iter().filter(|item| is_input(item));
    let node = |input: &Item| format!("{address}:{}", input.name());
    let mut edges: Edges = inputs().map(|input| (node(input), referred(input))).collect();
    edges.push((address.to_owned(), inputs().map(node).chain(shared.clone()).collect()));
    if depth < MAX_DEPTH && child.whole().is_ok() {
        let inner = Graph::at_depth(world, child, depth + 1);
        for output in child.blocks().filter(|block| block.keyword() == "output") {
            let start = format!("output.{}", output.label(0));
            let reached: BTreeSet<_> = bfs_reach(start.as_str(), |node| inner.awaited(node))
                .filter_map(|node| node.strip_prefix("var."))
                .collect();
            let awaited = inputs().filter(|input| reached.contains(input.name())).map(node).chain(shared.clone());
            edges.push((format!("{address}.{}", output.label(0)), awaited.collect()));
        }
    }
    edges
}
