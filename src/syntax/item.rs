//! Arguments, blocks and the bodies that hold them.

use std::sync::Arc;

use super::{Expr, Kind, Source, Span};

/// An argument, a block or an object's entry.
#[derive(Clone, Debug)]
pub struct Item {
    pub span: Span,
    pub key: Span,
    pub(super) content: Content,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    Value(Expr),
    Block { labels: Arc<[Span]>, body: Body },
}

impl Item {
    /// A block that stands for something written in another form.
    pub fn block(span: Span, keyword: &str, labels: &[&str], body: Body) -> Self {
        let word = |word: &str| Source::new("", word).span(0..word.len());
        let labels = labels.iter().copied().map(word).collect();
        Self { span, key: word(keyword), content: Content::Block { labels, body } }
    }

    pub fn keyword(&self) -> &str {
        self.key.text().trim_matches('"')
    }

    pub fn is_dynamic(&self) -> bool {
        self.keyword() == "dynamic" && self.labels().len() == 1
    }

    /// Its keyword, or for a `dynamic` block the name of the blocks that it makes.
    pub fn name(&self) -> &str {
        if self.is_dynamic() { self.label(0) } else { self.keyword() }
    }

    pub fn labels(&self) -> &[Span] {
        match &self.content {
            Content::Block { labels, .. } => labels,
            Content::Value(_) => &[],
        }
    }

    /// Empty if there is no such label.
    pub fn label(&self, position: usize) -> &str {
        self.labels().get(position).map_or("", |label| label.text().trim_matches('"'))
    }

    pub fn value(&self) -> Option<&Expr> {
        match &self.content {
            Content::Value(value) => Some(value),
            Content::Block { .. } => None,
        }
    }

    pub fn body(&self) -> Option<&Body> {
        match &self.content {
            Content::Block { body, .. } => Some(body),
            Content::Value(_) => None,
        }
    }

    /// Its body, or for a `dynamic` block that of the blocks that it makes.
    pub fn content(&self) -> Option<&Body> {
        if self.is_dynamic() { self.body()?.get("content")?.body() } else { self.body() }
    }

    /// The value of one of this block's arguments.
    pub fn argument(&self, name: &str) -> Option<&Expr> {
        self.body()?.value(name)
    }

    pub fn items(&self) -> &[Item] {
        self.body().map_or(&[], Body::items)
    }

    /// Whether it has `count` or `for_each`.
    pub fn is_repeated(&self) -> bool {
        self.argument("count").or(self.argument("for_each")).is_some()
    }

    /// The variable that a `dynamic` block declares.
    pub fn iterator(&self) -> Option<&str> {
        self.is_dynamic().then(|| self.argument("iterator").map_or(self.label(0), |name| name.text().trim_matches('"')))
    }

    /// Every value in it, at any depth.
    pub fn values(&self) -> Vec<&Expr> {
        self.value().into_iter().chain(self.items().iter().flat_map(Item::values)).collect()
    }

    /// As [`Expr::free_traversals`], with the variables of `dynamic` blocks bound in their content.
    pub fn free_traversals<'a>(&'a self, bound: &mut Vec<&'a str>, found: &mut impl FnMut(&'a Expr)) {
        if let Some(value) = self.value() {
            value.free_traversals(bound, found);
        }
        for item in self.items() {
            let declared = self.iterator().filter(|_| item.keyword() != "for_each");
            bound.extend(declared);
            item.free_traversals(bound, found);
            bound.truncate(bound.len() - usize::from(declared.is_some()));
        }
    }

    pub fn traversals(&self) -> Vec<&Expr> {
        let mut all = Vec::new();
        self.free_traversals(&mut Vec::new(), &mut |traversal| all.push(traversal));
        all
    }

    /// A block's keyword and labels, or a whole argument.
    pub fn heading(&self) -> Span {
        match self.body() {
            Some(body) if self.span.contains(&body.span) => {
                let heading = &self.span.source.text[self.span.start..body.span.start];
                self.span.at(self.span.start..self.span.start + heading.trim_end_matches([' ', '\t', '=']).len())
            }
            _ => self.span.clone(),
        }
    }
}

/// The items of a file, block or object.
#[derive(Clone, Debug)]
pub struct Body {
    /// With the braces.
    pub span: Span,
    pub is_object: bool,
    items: Arc<[Item]>,
}

impl Body {
    pub fn new(span: Span, is_object: bool, items: Vec<Item>) -> Self {
        Self { span, is_object, items: items.into() }
    }

    /// An object literal seen as a body, if all its keys are written out.
    pub fn of_object(object: &Expr) -> Option<Self> {
        let object = Some(object.bare()).filter(|object| object.kind == Kind::Object)?;
        let entry = |pair: &[Expr]| {
            matches!(pair[0].kind, Kind::Name | Kind::String).then(|| Item {
                span: object.span.at(pair[0].span.start..pair[1].span.end),
                key: pair[0].span.clone(),
                content: Content::Value(pair[1].clone()),
            })
        };
        let items = object.children().chunks(2).map(entry).collect::<Option<_>>()?;
        Some(Self { span: object.span.clone(), is_object: true, items })
    }

    pub fn items(&self) -> &[Item] {
        &self.items
    }

    pub fn named<'a>(&'a self, name: &str) -> impl DoubleEndedIterator<Item = &'a Item> {
        self.items.iter().filter(move |item| item.name() == name)
    }

    /// The last item of that name, which is the one that counts in an object.
    pub fn get(&self, name: &str) -> Option<&Item> {
        self.named(name).next_back()
    }

    pub fn value(&self, name: &str) -> Option<&Expr> {
        self.get(name)?.value()
    }

    /// The item that holds the span.
    pub fn item_at(&self, span: &Span) -> Option<&Item> {
        let position = self.items.partition_point(|item| item.span.end <= span.start);
        self.items.get(position).filter(|item| item.span.contains(span))
    }
}
