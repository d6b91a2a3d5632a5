//! Where a module refers to each address, and reads each attribute of it.

use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Module, Reference, address_of};
use crate::syntax::{Expr, Item, Kind};

/// After this many, indexing the whole module costs less.
const MAX_WALKS: usize = 8;

#[derive(Clone)]
pub struct Use {
    /// The whole traversal.
    pub expr: Expr,
    /// The top-level block that holds it.
    pub block: Item,
}

#[derive(Clone)]
pub struct AttributeUse {
    pub name: String,
    /// The traversal as far as the attribute.
    pub expr: Expr,
    pub block: Item,
}

#[derive(Default)]
pub(super) struct Uses {
    of_address: FxHashMap<String, Vec<Use>>,
    attributes: FxHashMap<String, Vec<AttributeUse>>,
    names_read: FxHashSet<String>,
}

impl Module {
    pub fn uses(&self, address: &str) -> &[Use] {
        self.all_uses().of_address.get(address).map_or(&[], Vec::as_slice)
    }

    /// The attributes read from a resource or data source: directly, or through loops, locals and `self`.
    pub fn attribute_uses(&self, address: &str) -> &[AttributeUse] {
        self.all_uses().attributes.get(address).map_or(&[], Vec::as_slice)
    }

    /// As [`Self::attribute_uses`]. Where no local can pass the block on, only the blocks that name it are parsed.
    pub fn find_attribute_uses(&self, block: &Item) -> Vec<AttributeUse> {
        let Some(address) = address_of(block) else { return Vec::new() };
        if self.uses.get().is_none() && self.walks.fetch_add(1, Relaxed) < MAX_WALKS {
            let naming: Vec<_> = self.files.iter().flat_map(|file| file.blocks_with(&[], block.label(0))).collect();
            let is_passed_on = |it: &&Item| {
                it.keyword() == "locals"
                    && it
                        .traversals()
                        .into_iter()
                        .filter_map(Reference::of)
                        .any(|it| it.address == address && it.attribute().is_none())
            };
            if !naming.iter().any(is_passed_on) {
                return self.uses_in(naming).attributes.remove(&address).unwrap_or_default();
            }
        }
        self.attribute_uses(&address).to_vec()
    }

    /// Whether an attribute or key of that name is read from anything.
    pub fn reads_name(&self, name: &str) -> bool {
        self.all_uses().names_read.contains(name)
    }

    fn all_uses(&self) -> &Uses {
        self.uses.get_or_init(|| self.uses_in(self.blocks()))
    }

    fn uses_in<'a>(&self, blocks: impl IntoIterator<Item = &'a Item>) -> Uses {
        let mut uses = Uses::default();
        for block in blocks {
            for expr in block.traversals() {
                if let Some(reference) = Reference::of(expr) {
                    uses.of_address
                        .entry(reference.address)
                        .or_default()
                        .push(Use { expr: expr.clone(), block: block.clone() });
                }
            }
            let mut walk = Walk { module: self, block, uses: &mut uses, aliases: Vec::new() };
            walk.aliases.push(("self".into(), address_of(block).map(|address| Held { address, is_collection: false })));
            walk.item(block);
        }
        uses
    }
}

/// One instance of a resource, or a collection of them.
#[derive(Clone)]
struct Held {
    address: String,
    is_collection: bool,
}

struct Walk<'a> {
    module: &'a Module,
    block: &'a Item,
    uses: &'a mut Uses,
    /// Variables in scope, as `name` or `name.value`, and what they hold.
    aliases: Vec<(String, Option<Held>)>,
}

impl Walk<'_> {
    fn item(&mut self, item: &Item) {
        if let Some(value) = item.value() {
            return self.expr(value);
        }
        let scope = self.aliases.len();
        if let Some(collection) = item.argument("for_each") {
            self.expr(collection);
            let iterator = item.iterator().unwrap_or("each");
            let element = self.element_of(collection);
            self.aliases.extend([(iterator.to_owned(), None), (format!("{iterator}.value"), element)]);
        }
        item.items().iter().filter(|inner| inner.name() != "for_each").for_each(|inner| self.item(inner));
        self.aliases.truncate(scope);
    }

    fn expr(&mut self, expr: &Expr) {
        if let Some((names, collection, scoped)) = expr.loop_parts() {
            self.expr(collection);
            let (scope, element) = (self.aliases.len(), self.element_of(collection));
            self.aliases.extend(names.iter().map(|name| (name.text().to_owned(), None)));
            self.aliases[scope + names.len() - 1].1 = element;
            scoped.iter().for_each(|child| self.expr(child));
            return self.aliases.truncate(scope);
        }
        if let Some(name) = expr.member() {
            if let Some(held) =
                self.held(&expr.children()[0], 0).filter(|held| !held.is_collection || expr.kind == Kind::Attribute)
            {
                let found = AttributeUse { name: name.clone(), expr: expr.clone(), block: self.block.clone() };
                self.uses.attributes.entry(held.address).or_default().push(found);
            }
            self.uses.names_read.insert(name);
        } else if expr.is_call("lookup") {
            self.uses.names_read.extend(expr.children().get(1).and_then(Expr::string));
        }
        expr.children().iter().for_each(|child| self.expr(child));
    }

    fn element_of(&self, collection: &Expr) -> Option<Held> {
        self.held(collection, 0).map(|held| Held { is_collection: false, ..held })
    }

    fn held(&self, expr: &Expr, depth: usize) -> Option<Held> {
        let expr = expr.bare();
        if let Some((_, alias)) = self.aliases.iter().rev().find(|(name, _)| depth == 0 && name == expr.text()) {
            return alias.clone();
        }
        let first = expr.children().first();
        match expr.kind {
            Kind::Splat => self.held(first?, depth).map(|held| Held { is_collection: false, ..held }),
            Kind::Index => {
                let held = self
                    .held(first?, depth)
                    .filter(|held| held.is_collection || first.is_some_and(|it| it.kind == Kind::Splat));
                held.map(|held| Held { is_collection: false, ..held })
            }
            Kind::Call { .. } if matches!(expr.name(), "values" | "tolist" | "one" | "element" | "try") => {
                let held = self.held(first?, depth)?;
                let is_collection =
                    matches!(expr.name(), "values" | "tolist") || (expr.name() == "try" && held.is_collection);
                Some(Held { is_collection, ..held })
            }
            Kind::Attribute => {
                let reference = Reference::of(expr).filter(|reference| reference.rest.is_empty())?;
                let root = reference.address.split('.').next()?;
                if root == "var" || (depth == 0 && self.aliases.iter().any(|(name, _)| name == root)) {
                    return None;
                }
                let declaration = self.module.declaration(&reference.address)?;
                match declaration.value() {
                    Some(local) => (depth < 8).then(|| self.held(local, depth + 1))?,
                    None => Some(Held { address: reference.address, is_collection: declaration.is_repeated() }),
                }
            }
            _ => None,
        }
    }
}
