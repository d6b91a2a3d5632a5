//! The little that rules need to know of an expression, the same in every language.

use std::ops::Range;

use super::class::Origin;
use super::literal::Literal;
use super::node::Node;

pub(super) enum Shape<'t> {
    Name,
    /// `owner.name`
    Member(Node<'t>, &'t str),
    /// An expression that loads a library, such as `require("…")`.
    Library(Origin),
    /// Parentheses, a cast or a conversion around the value that counts.
    Wrapped(Node<'t>),
    Literal(Literal),
    Object(Object<'t>),
    /// Code that may do something when it runs.
    Call,
    Other,
}

impl<'t> Shape<'t> {
    pub fn literal(literal: Option<Literal>) -> Self {
        literal.map_or(Self::Other, Self::Literal)
    }

    pub fn wrapped(inner: Option<Node<'t>>) -> Self {
        inner.map_or(Self::Other, Self::Wrapped)
    }

    pub fn member(owner: Option<Node<'t>>, name: Option<Node<'t>>) -> Self {
        owner.zip(name).map_or(Self::Other, |(owner, name)| Self::Member(owner, name.text()))
    }
}

/// A list of named values: an object literal, keyword arguments, a builder or a mapping.
#[derive(Clone)]
pub(super) struct Object<'t> {
    pub node: Node<'t>,
    pub style: Style,
    /// Where an entry goes if there is none yet.
    pub opening: usize,
    pub entries: Vec<Entry<'t>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// Entries in braces, with commas between them.
    Braces,
    /// The same in a call's parentheses, where a name that is given twice is an error.
    Arguments,
    /// Method calls, one after the other.
    Chain,
    /// One entry a line, with no brackets.
    Lines,
}

#[derive(Clone)]
pub(super) struct Entry<'t> {
    pub range: Range<usize>,
    pub content: Content<'t>,
}

#[derive(Clone)]
pub(super) enum Content<'t> {
    Property(Property<'t>),
    /// Supplies the properties of this expression.
    Spread(Node<'t>),
    /// Supplies no property, like a positional argument.
    Other,
}

#[derive(Clone)]
pub(super) struct Property<'t> {
    /// The name, without any quotes.
    pub key: Range<usize>,
    pub value: Node<'t>,
}

impl<'t> Object<'t> {
    /// The object whose entries are the children of a node in brackets.
    pub fn bracketed(node: Node<'t>, style: Style, content: impl Fn(Node<'t>) -> Option<Content<'t>>) -> Self {
        // An entry that is not understood may supply anything.
        let entry = |child| Entry { content: content(child).unwrap_or(Content::Spread(child)), range: child.range() };
        Self { node, style, opening: node.start() + 1, entries: node.children().map(entry).collect() }
    }
}

impl<'t> Entry<'t> {
    pub fn property(&self) -> Option<&Property<'t>> {
        match &self.content {
            Content::Property(property) => Some(property),
            _ => None,
        }
    }
}

impl<'t> Content<'t> {
    /// A property whose key is a bare name or a string.
    pub fn property(key: Node<'t>, value: Node<'t>) -> Self {
        let quote = usize::from(key.text().starts_with(['"', '\'']));
        Self::Property(Property { key: key.start() + quote..key.end() - quote, value })
    }
}

impl<'t> Property<'t> {
    pub fn name(&self) -> &'t str {
        &self.value.source().text[self.key.clone()]
    }

    /// Whether one word is both the key and the value, as in `{ name }`.
    pub fn is_shorthand(&self) -> bool {
        self.key == self.value.range()
    }
}

/// Something that may construct a resource.
pub(super) struct Call<'t> {
    pub callee: Callee<'t>,
    /// The expression that holds the properties, if one is written.
    pub arguments: Option<Node<'t>>,
}

pub(super) enum Callee<'t> {
    /// A dotted name, to be looked up in the file's imports.
    Path(Node<'t>),
    /// A type token, and where it is written.
    Token(Node<'t>, Origin),
}

impl<'t> Callee<'t> {
    pub fn node(&self) -> Node<'t> {
        let (Self::Path(node) | Self::Token(node, _)) = self;
        *node
    }
}
