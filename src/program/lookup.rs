//! Finds a property of a resource, through variables, spreads and nested objects.

use super::language::Dialect;
use super::literal::Literal;
use super::names::{MAX_HOPS, Names};
use super::node::Node;
use super::shape::{Content, Object, Property, Shape, Style};
use crate::syntax::Span;

/// An expression, followed through variables to what it is.
pub(super) struct Resolved<'t> {
    pub shape: Shape<'t>,
    /// Other code uses the same value.
    pub shared: bool,
    /// Other code may change its properties.
    pub opened: bool,
}

/// Where a property is written.
pub(super) struct Place<'t> {
    pub object: Object<'t>,
    pub index: usize,
    pub property: Property<'t>,
    pub shared: bool,
    /// Without it, an earlier entry may supply the property.
    pub hides: bool,
    /// A later entry or other code may give it another value.
    pub may_be_overridden: bool,
}

impl Place<'_> {
    pub fn entry(&self) -> Span {
        self.object.node.source().span(self.object.entries[self.index].range.clone())
    }

    pub fn key(&self) -> Span {
        self.object.node.source().span(self.property.key.clone())
    }
}

pub(super) enum Lookup<'t> {
    Written(Place<'t>),
    Absent,
    Unknown,
}

pub(super) struct Reader<'t> {
    pub dialect: &'static dyn Dialect,
    pub names: Names<'t>,
}

impl<'t> Reader<'t> {
    pub fn resolve(&self, mut node: Node<'t>) -> Resolved<'t> {
        let (mut shared, mut opened) = (false, false);
        for _ in 0..MAX_HOPS {
            node = match self.dialect.shape(node) {
                Shape::Wrapped(inner) => inner,
                Shape::Name => {
                    let Some(constant) = self.names.constant(node) else { break };
                    shared |= constant.shared;
                    opened |= constant.opened;
                    constant.value
                }
                shape => return Resolved { shape, shared: shared || self.dialect.is_aliased(node), opened },
            };
        }
        Resolved { shape: Shape::Other, shared, opened }
    }

    pub fn literal(&self, node: Node<'t>) -> Option<Literal> {
        match self.resolve(node).shape {
            Shape::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    /// Follows a path of names in Pulumi's casing, which must not be empty.
    pub fn find(&self, arguments: Option<Node<'t>>, path: &[String]) -> Lookup<'t> {
        let (Some(arguments), [name, rest @ ..]) = (arguments, path) else { return Lookup::Absent };
        match self.find_in(arguments, &self.dialect.spell(name), &mut (MAX_HOPS * MAX_HOPS)) {
            Lookup::Written(outer) if !rest.is_empty() => match self.find(Some(outer.property.value), rest) {
                Lookup::Written(inner) => Lookup::Written(Place {
                    shared: inner.shared || outer.shared,
                    may_be_overridden: inner.may_be_overridden || outer.may_be_overridden,
                    ..inner
                }),
                Lookup::Absent if !outer.may_be_overridden => Lookup::Absent,
                _ => Lookup::Unknown,
            },
            found => found,
        }
    }

    /// `budget` bounds the objects visited, as one may spread itself.
    fn find_in(&self, node: Node<'t>, name: &str, budget: &mut usize) -> Lookup<'t> {
        let Some(left) = budget.checked_sub(1) else { return Lookup::Unknown };
        *budget = left;
        let Resolved { shape, shared, opened } = self.resolve(node);
        let object = match shape {
            Shape::Object(object) => object,
            Shape::Literal(Literal::Null) => return Lookup::Absent,
            _ => return Lookup::Unknown,
        };
        let overrides = object.style != Style::Arguments;
        // The last entry that supplies the name wins.
        let mut suppliers = object.entries.iter().enumerate().rev().map(|(index, entry)| match &entry.content {
            Content::Property(property) if property.name() == name => Lookup::Written(Place {
                object: object.clone(),
                index,
                property: property.clone(),
                shared: false,
                hides: false,
                may_be_overridden: false,
            }),
            Content::Spread(spread) => self.find_in(*spread, name, budget),
            _ => Lookup::Absent,
        });
        let mut unknown = false;
        while let Some(supplier) = suppliers.next() {
            match supplier {
                Lookup::Written(mut place) => {
                    place.shared |= shared;
                    place.may_be_overridden |= opened || overrides && unknown;
                    place.hides |= overrides && suppliers.any(|earlier| !matches!(earlier, Lookup::Absent));
                    return Lookup::Written(place);
                }
                Lookup::Unknown => unknown = true,
                Lookup::Absent => {}
            }
        }
        if unknown || opened { Lookup::Unknown } else { Lookup::Absent }
    }

    /// Whether the program would do less without this expression.
    pub fn has_effects(&self, value: Node<'t>) -> bool {
        value.walk().any(|node| matches!(self.dialect.shape(node), Shape::Call | Shape::Library(_)))
    }

    /// A name that only these values use, where the compiler would then refuse its declaration.
    pub fn orphan(&self, values: &[Node<'t>]) -> Option<&'t str> {
        let is_dropped = |used: Node| values.iter().any(|value| value.range().contains(&used.start()));
        let mut names = values.iter().flat_map(|value| value.walk()).filter(|node| self.dialect.is_name(*node));
        let orphan = names.find(|name| {
            self.names.binding(*name).is_some_and(|binding| {
                self.dialect.must_be_used(binding.declared) && self.names.uses(name.text(), binding).all(is_dropped)
            })
        });
        orphan.map(Node::text)
    }
}
