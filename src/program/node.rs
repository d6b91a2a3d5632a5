//! A tree-sitter node that knows its text.

use std::ops::Range;
use std::sync::Arc;

use crate::edit::Edit;
use crate::syntax::{Source, Span};

#[derive(Clone, Copy)]
pub(super) struct Node<'t> {
    raw: tree_sitter::Node<'t>,
    source: &'t Arc<Source>,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.raw == other.raw
    }
}

impl<'t> Node<'t> {
    pub fn root(tree: &'t tree_sitter::Tree, source: &'t Arc<Source>) -> Self {
        Self { raw: tree.root_node(), source }
    }

    fn at(self, raw: tree_sitter::Node<'t>) -> Self {
        Self { raw, ..self }
    }

    pub fn kind(self) -> &'t str {
        self.raw.kind()
    }

    pub fn source(self) -> &'t Arc<Source> {
        self.source
    }

    pub fn span(self) -> Span {
        self.source.span(self.range())
    }

    /// An edit to any range of this node's file.
    pub fn edit(self, range: Range<usize>, text: impl Into<String>) -> Edit {
        Edit::replace(&self.source.span(range), text)
    }

    pub fn insert(self, offset: usize, text: impl Into<String>) -> Edit {
        self.edit(offset..offset, text)
    }

    pub fn text(self) -> &'t str {
        &self.source.text[self.range()]
    }

    pub fn start(self) -> usize {
        self.extent().start
    }

    /// Where the code ends. Some grammars let a node run on over the comments and line ends after it.
    pub fn end(self) -> usize {
        let last_branch =
            |node: &Self| node.tokens().filter(|it| !it.is_comment()).last().filter(|it| it.raw.child_count() > 0);
        let last = std::iter::successors(Some(self), last_branch).last().unwrap_or(self);
        last.start() + self.source.text[last.extent()].trim_end().len()
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    /// The range with the comments and blank space that the grammar counts in.
    pub fn extent(self) -> Range<usize> {
        // The parser is given a final newline that the file may lack.
        let length = self.source.text.len();
        self.raw.start_byte().min(length)..self.raw.end_byte().min(length)
    }

    /// Also true for what else may stand between any two tokens, such as C#'s `#if`.
    pub fn is_comment(self) -> bool {
        self.raw.is_extra() || self.kind() == "comment"
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.raw.child_by_field_name(name).map(|raw| self.at(raw))
    }

    pub fn fields(self, name: &str) -> Vec<Self> {
        let mut cursor = self.raw.walk();
        let named = self.raw.children_by_field_name(name, &mut cursor).filter(|raw| raw.is_named());
        named.map(|raw| self.at(raw)).collect()
    }

    pub fn parent(self) -> Option<Self> {
        self.raw.parent().map(|raw| self.at(raw))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// All children, punctuation and comments too.
    pub fn tokens(self) -> impl Iterator<Item = Self> {
        let mut cursor = self.raw.walk();
        let first = cursor.goto_first_child().then(|| cursor.node());
        std::iter::successors(first, move |_| cursor.goto_next_sibling().then(|| cursor.node()))
            .map(move |raw| self.at(raw))
    }

    /// The children that are neither punctuation nor comments.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.tokens().filter(|child| child.raw.is_named() && !child.is_comment())
    }

    pub fn first_child(self) -> Option<Self> {
        self.children().next()
    }

    pub fn token(self, kind: &str) -> Option<Self> {
        self.tokens().find(|child| child.kind() == kind)
    }

    /// This node and all below it, in source order.
    pub fn walk(self) -> impl Iterator<Item = Self> {
        let mut cursor = self.raw.walk();
        let next = move |_: &Self| {
            if !cursor.goto_first_child() {
                while !cursor.goto_next_sibling() {
                    cursor.goto_parent().then_some(())?;
                }
            }
            Some(self.at(cursor.node()))
        };
        std::iter::successors(Some(self), next)
    }

    /// The first place that the parser could not read, with the token that it missed there, if it knows.
    pub fn first_error(self) -> Option<(usize, Option<&'t str>)> {
        let faulty = |node: &Self| node.raw.has_error();
        let innermost = std::iter::successors(Some(self).filter(faulty), |node| node.tokens().find(faulty)).last()?;
        // Where the parser gave up on the whole file, the fault follows the last thing that it read.
        let read = innermost.tokens().last().filter(|_| innermost == self).map(|last| last.end());
        let next = read.map(|end| self.source.text.len() - self.source.text[end..].trim_start().len());
        Some((next.unwrap_or(innermost.start()), innermost.raw.is_missing().then(|| innermost.kind())))
    }
}
