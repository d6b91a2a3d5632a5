//! What the names of one file stand for.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::class::{Class, Framework, Origin};
use super::language::Dialect;
use super::node::Node;
use super::shape::Shape;

/// How many names are followed in a row. It also ends a cycle such as `a = b, b = a`.
pub(super) const MAX_HOPS: usize = 16;

#[derive(Clone)]
pub(super) enum Meaning<'t> {
    Import(Origin),
    /// A variable that starts as this expression, or as these members of it.
    Value(Node<'t>, Vec<&'t str>),
    /// A parameter, a local class or an import from elsewhere.
    Unknown,
}

impl<'t> Meaning<'t> {
    pub fn import(origin: Option<Origin>) -> Self {
        origin.map_or(Self::Unknown, Self::Import)
    }

    pub fn value(value: Option<Node<'t>>) -> Self {
        value.map_or(Self::Unknown, |value| Self::Value(value, Vec::new()))
    }

    pub fn member(mut self, name: &'t str) -> Self {
        match &mut self {
            Self::Import(origin) => origin.path.push(name.into()),
            Self::Value(_, members) => members.push(name),
            Self::Unknown => {}
        }
        self
    }
}

pub(super) struct Binding<'t> {
    pub declared: Node<'t>,
    pub scope: Range<usize>,
    pub meaning: Meaning<'t>,
}

/// A variable that holds one expression for good.
pub(super) struct Constant<'t> {
    pub value: Node<'t>,
    /// Other code reads it too.
    pub shared: bool,
    /// Other code reaches into it, and so may change it.
    pub opened: bool,
}

pub(super) struct Names<'t> {
    dialect: &'static dyn Dialect,
    bindings: FxHashMap<&'t str, Vec<Binding<'t>>>,
    mentions: FxHashMap<&'t str, Vec<Node<'t>>>,
    /// Namespaces whose members can be named without a prefix.
    pub wildcards: Vec<Origin>,
    /// The file has a package clause or imports, so it is no pasted snippet.
    pub has_header: bool,
}

impl<'t> Names<'t> {
    pub fn collect(root: Node<'t>, dialect: &'static dyn Dialect) -> Self {
        let (bindings, mentions) = Default::default();
        let mut names = Self { dialect, bindings, mentions, wildcards: Vec::new(), has_header: false };
        for node in root.walk() {
            dialect.declare(node, &mut names);
            if dialect.is_name(node) {
                names.mentions.entry(node.text()).or_default().push(node);
            }
        }
        names
    }

    /// Declares a name for all of the scope around `site`.
    pub fn bind(&mut self, name: Node<'t>, site: Node<'t>, meaning: Meaning<'t>) {
        self.bind_in(name.text(), Binding { declared: name, scope: self.scope_of(site), meaning });
    }

    /// Declares a name for the rest of the scope, after `site`.
    pub fn bind_after(&mut self, name: Node<'t>, site: Node<'t>, meaning: Meaning<'t>) {
        let scope = site.end()..self.scope_of(site).end;
        self.bind_in(name.text(), Binding { declared: name, scope, meaning });
    }

    pub fn bind_in(&mut self, name: &'t str, binding: Binding<'t>) {
        self.bindings.entry(name).or_default().push(binding);
    }

    pub fn scope_of(&self, site: Node<'t>) -> Range<usize> {
        let scope = site.ancestors().find(|node| self.dialect.scopes().contains(&node.kind()));
        scope.map_or(0..site.source().text.len(), Node::extent)
    }

    /// The name under which the file imports a library.
    pub fn imported_as(&self, origin: &Origin) -> Option<&'t str> {
        let imports = |binding: &Binding| matches!(&binding.meaning, Meaning::Import(found) if found == origin);
        self.bindings.iter().filter(|(_, bindings)| bindings.iter().any(imports)).map(|(name, _)| *name).min()
    }

    pub fn binding(&self, name: Node<'t>) -> Option<&Binding<'t>> {
        let visible = self.bindings.get(name.text())?.iter().filter(|binding| binding.scope.contains(&name.start()));
        visible.min_by_key(|binding| binding.scope.len())
    }

    /// Where the binding is read or assigned.
    pub fn uses(&self, name: &str, binding: &Binding<'t>) -> impl Iterator<Item = Node<'t>> {
        let mentions = self.mentions.get(name).into_iter().flatten().copied();
        mentions.filter(move |&mention| {
            binding.scope.contains(&mention.start())
                && mention != binding.declared
                && !self.is_label(mention)
                && self.binding(mention).is_some_and(|found| std::ptr::eq(found, binding))
        })
    }

    /// Whether the identifier names a member or a keyword argument, and so no variable.
    fn is_label(&self, name: Node<'t>) -> bool {
        name.parent().is_some_and(|parent| match self.dialect.shape(parent) {
            Shape::Member(owner, _) => owner != name,
            _ => parent.kind().ends_with("argument") && parent.field("name") == Some(name),
        })
    }

    pub fn constant(&self, name: Node<'t>) -> Option<Constant<'t>> {
        let binding = self.binding(name)?;
        let Meaning::Value(value, members) = &binding.meaning else { return None };
        let uses: Vec<_> = self.uses(name.text(), binding).collect();
        let overlaps =
            |other: &&Binding| other.scope.start < binding.scope.end && binding.scope.start < other.scope.end;
        let declarations = self.bindings[name.text()].iter().filter(overlaps).count();
        if !members.is_empty() || declarations > 1 || uses.iter().any(|&found| is_assigned(found)) {
            return None;
        }
        Some(Constant {
            value: *value,
            shared: uses.len() > 1 || self.dialect.is_exported(binding.declared),
            opened: uses.iter().filter_map(|found| found.parent()).any(|parent| {
                parent.kind().contains("subscript") || matches!(self.dialect.shape(parent), Shape::Member(..))
            }),
        })
    }

    /// Whether a dotted name, as the callee of a constructor, is the class.
    pub fn refers_to(&self, callee: Node<'t>, class: &Class) -> bool {
        let (mut node, mut members) = (callee, Vec::new());
        for _ in 0..MAX_HOPS {
            match self.dialect.shape(node) {
                Shape::Wrapped(inner) => node = inner,
                Shape::Member(owner, name) => {
                    members.insert(0, name);
                    node = owner;
                }
                Shape::Library(origin) => return class.is(&origin.join(members)),
                Shape::Name => match self.binding(node).map(|binding| &binding.meaning) {
                    Some(Meaning::Value(value, more)) => (node, members) = (*value, [&more[..], &members].concat()),
                    Some(Meaning::Import(origin)) => {
                        return self.constructs(&members, |path| class.is(&origin.clone().join(path.iter().copied())));
                    }
                    Some(Meaning::Unknown) => return false,
                    None => {
                        members.insert(0, node.text());
                        return self.constructs(&members, |path| self.is_undeclared(path, class));
                    }
                },
                _ => return false,
            }
        }
        false
    }

    /// Tests the path of the class that a constructor makes.
    fn constructs(&self, constructor: &[&str], test: impl Fn(&[&str]) -> bool) -> bool {
        let Some((last, modules)) = constructor.split_last() else { return test(&[]) };
        last.strip_prefix(self.dialect.constructor_prefix()).is_some_and(|name| test(&[modules, &[name]].concat()))
    }

    /// Whether a path whose first name the file does not declare is the class.
    fn is_undeclared(&self, path: &[&str], class: &Class) -> bool {
        let in_snippet = [Framework::Pulumi, Framework::Cdktf].map(|framework| Origin { framework, path: Vec::new() });
        let prefixed = in_snippet.into_iter().chain(self.wildcards.iter().cloned());
        let mut origins = prefixed.map(|origin| origin.join(path.iter().copied())).chain(self.dialect.library(path));
        origins.any(|origin| class.is(&origin))
            || !self.has_header && self.dialect.is_usual_spelling(path) && class.ends_with(path)
    }
}

fn is_assigned(name: Node) -> bool {
    name.ancestors().take(2).any(|node| match node.kind() {
        "update_expression" | "inc_statement" | "dec_statement" => true,
        kind if kind.contains("assignment") => node.field("left").is_some_and(|left| {
            left == name || left.kind() == "expression_list" && left.children().any(|child| child == name)
        }),
        _ => false,
    })
}
