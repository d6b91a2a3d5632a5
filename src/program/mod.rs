//! Rules for Pulumi and CDK for Terraform programs, in general-purpose languages.
//!
//! A file is parsed with tree-sitter. Its [`language`] turns nodes into the few [`shape`]s that rules need;
//! everything after that is shared. [`names`] follows a constructor through imports and variables to a
//! [`class`], [`lookup`] finds its properties, [`fix`] decides what a [`rule`] does to them, and [`layout`]
//! turns that into edits.

mod class;
mod fix;
mod language;
mod layout;
mod literal;
mod lookup;
mod names;
mod node;
mod rule;
mod shape;

use std::sync::Arc;

pub use class::Class;
pub use fix::Outcome;
pub use language::Language;
pub use literal::Literal;
pub use rule::{PropertyPath, Rule, Test, Verb};

use crate::syntax::{Source, SyntaxError};
use fix::Resource;
use lookup::Reader;
use names::Names;
use node::Node;
use shape::Callee;

/// A source file without syntax errors.
pub struct Program {
    source: Arc<Source>,
    language: Language,
    tree: tree_sitter::Tree,
}

impl Program {
    pub fn parse(source: &Arc<Source>, language: Language) -> Result<Self, SyntaxError> {
        if let Some(offset) = language.too_deep(&source.text) {
            return Err(SyntaxError::new(source, offset, "the code is nested too deeply"));
        }
        let tree = language.parse(&source.text);
        let root = Node::root(&tree, source);
        if let Some((offset, missing)) = root.first_error() {
            let cause = missing.map_or("invalid syntax".to_owned(), |token| format!("expected `{token}`"));
            return Err(SyntaxError::new(source, offset, cause));
        }
        if let Some((offset, cause)) = root.walk().find_map(|node| language.dialect().flaw(node)) {
            return Err(SyntaxError::new(source, offset, cause));
        }
        source.set_comments(root.walk().filter(|node| node.is_comment()).map(Node::range).collect());
        Ok(Self { source: Arc::clone(source), language, tree })
    }

    /// What the rule makes of each resource that it matches, in source order.
    pub fn apply(&self, rule: &Rule) -> Vec<Outcome> {
        let (root, dialect) = (Node::root(&self.tree, &self.source), self.language.dialect());
        let reader = Reader { dialect, names: Names::collect(root, dialect) };
        let resource = |node, class: &Class| {
            let call = dialect.call(node, class.framework())?;
            let matches = match &call.callee {
                Callee::Path(path) => reader.names.refers_to(*path, class),
                Callee::Token(_, origin) => class.is(origin),
            };
            matches.then(|| Resource { reader: &reader, node, class: call.callee.node(), arguments: call.arguments })
        };
        let classes = || rule.classes.iter().filter(|class| self.language.supports(class.framework()));
        root.walk().filter_map(|node| classes().find_map(|class| resource(node, class))?.apply(rule)).collect()
    }
}
