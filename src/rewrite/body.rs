//! Fills in a body from a recipe: its arguments, its blocks, and the comments of what they came from.

use super::site::Site;
use super::term::{Element, Nested, Renames, Term};
use super::{Decline, decline};
use crate::module::Value;
use crate::syntax::{Body, Dialect, Expr, Item, Kind, Source, Span, parse_body, text};

#[derive(Clone)]
pub struct Entry {
    pub name: String,
    pub content: Content,
    pub above: Vec<String>,
    pub beside: Vec<String>,
    /// Whether a blank line precedes it.
    pub spaced: bool,
}

#[derive(Clone)]
pub enum Content {
    Argument(Expr),
    /// The heading and the entries.
    Block(String, Vec<Entry>),
    /// A block copied as it was written.
    Copied(String),
    /// Only its comments.
    Nothing,
}

impl Entry {
    pub fn new(name: &str, content: Content) -> Self {
        Self { name: name.to_owned(), content, above: Vec::new(), beside: Vec::new(), spaced: false }
    }

    pub fn argument(name: &str, code: Expr) -> Self {
        Self::new(name, Content::Argument(code))
    }

    pub fn block(heading: &str, entries: Vec<Entry>) -> Self {
        Self::new(heading, Content::Block(heading.to_owned(), entries))
    }

    pub fn spaced(self) -> Self {
        Self { spaced: true, ..self }
    }

    pub fn value(&self) -> Option<&Expr> {
        if let Content::Argument(code) = &self.content { Some(code) } else { None }
    }

    pub fn is_block(&self) -> bool {
        matches!(self.content, Content::Block(..) | Content::Copied(_))
    }

    pub fn rename_variables(&mut self, renames: &Renames) -> Result<(), Decline> {
        match &mut self.content {
            Content::Argument(code) => *code = renames.apply(code)?,
            Content::Block(_, entries) => entries.iter_mut().try_for_each(|entry| entry.rename_variables(renames))?,
            Content::Copied(code) => {
                *code = renames.apply_to_item(&parse_body(&Source::new("", &**code), Dialect::Terraform)?.items()[0])
            }
            Content::Nothing => {}
        }
        Ok(())
    }
}

/// The entries as lines, for the layout to indent and align.
pub fn print(entries: &[Entry]) -> String {
    let mut lines = String::new();
    for (at, entry) in entries.iter().enumerate() {
        if at > 0 && (entry.spaced || entry.is_block() || entries[at - 1].is_block()) {
            lines.push('\n');
        }
        let code = match &entry.content {
            Content::Argument(code) => Some(format!("{} = {}", entry.name, code.value_text())),
            Content::Block(heading, inner) if inner.is_empty() => Some(format!("{heading} {{}}")),
            Content::Block(heading, inner) => Some(format!("{heading} {{\n{}}}", print(inner))),
            Content::Copied(code) => Some(code.clone()),
            Content::Nothing => None,
        };
        // One comment fits after the code, and none after a heredoc's delimiter.
        let fits = entry.value().is_none_or(|code| code.kind != Kind::Heredoc) && code.is_some();
        let (beside, displaced) = entry.beside.split_at(entry.beside.len().min(usize::from(fits)));
        entry.above.iter().chain(displaced).for_each(|comment| lines += &format!("{comment}\n"));
        if let Some(code) = code {
            lines += &format!("{}\n", [&[code], beside].concat().join(" "));
        }
    }
    lines
}

/// Turns the items that a verb takes away into entries.
pub struct Filler<'a> {
    site: &'a Site<'a>,
    /// What is taken away. Only its comments move.
    taken: Vec<Span>,
    renames: &'a [(String, String)],
    dropped: &'a [String],
    claimed: Vec<Span>,
}

impl<'a> Filler<'a> {
    pub fn new(site: &'a Site<'a>, taken: Vec<Span>, renames: &'a [(String, String)], dropped: &'a [String]) -> Self {
        Self { site, taken, renames, dropped, claimed: Vec::new() }
    }

    /// Gives the entry the comments of a source item, unless another has them.
    pub fn claim(&mut self, span: &Span, entry: &mut Entry) {
        if self.taken.iter().any(|taken| taken.contains(span)) && !self.claimed.contains(span) {
            self.claimed.push(span.clone());
            entry.above.extend(span.leading_comments().iter().map(|it| it.text().to_owned()));
            entry.beside.extend(span.trailing_comments().iter().map(|it| it.text().to_owned()));
        }
    }

    /// Adds the comments from inside what is taken that no entry has.
    pub fn add_stray_comments(&self, entries: &mut Vec<Entry>) {
        let printed = print(entries);
        let mut written = text::Comments::of(&printed);
        let comments = self.taken.iter().flat_map(Span::comments_within).map(|it| it.text().to_owned());
        let stray =
            Entry { above: comments.filter(|it| !written.take(it)).collect(), ..Entry::new("", Content::Nothing) };
        entries.extend((!stray.above.is_empty()).then_some(stray));
    }

    /// Declines if the source has something that the recipe does not know, which would be lost.
    pub fn check_known(&self, source: &Term, template: &Body, capture: &str) -> Result<(), Decline> {
        let Some(block) = source.nested() else { return Ok(()) };
        let is_rest = |item: &Item| {
            item.name() == "$REST" && item.value().is_some_and(|it| it.kind == Kind::Capture && it.name() == capture)
        };
        let is_used_whole = |value: &Expr| {
            let is_it = |node: &Expr| node.kind == Kind::Capture && node.name() == capture;
            is_it(value) || value.descendants().any(|node| node.base().is_none() && node.children().iter().any(is_it))
        };
        if template.items().iter().any(|item| is_rest(item) || item.values().into_iter().any(is_used_whole)) {
            return Ok(());
        }
        let is_known = |item: &&Item| {
            self.site.rule.reads.contains(item.name())
                || self.dropped.iter().any(|it| it == item.name())
                || item.value().is_some_and(|it| it.kind == Kind::Null)
        };
        block
            .body
            .items()
            .iter()
            .find(|item| !is_known(item))
            .map_or(Ok(()), |item| decline(format!("the recipe does not know `{}`", item.name())))
    }

    pub fn fill(&mut self, template: &Body) -> Result<Vec<Entry>, Decline> {
        let (mut entries, mut spaced, mut end) = (Vec::new(), false, template.span.start);
        for item in template.items() {
            spaced |= item.span.source.text[end..item.span.start].matches('\n').count() > 1;
            end = item.span.end;
            let first = entries.len();
            match (item.name(), item.value()) {
                ("$EACH" | "$IF", _) => continue,
                ("$REST", Some(source)) => entries.extend(self.rest(source, template)?),
                (name, Some(value)) => entries.extend(self.argument(name, value)?),
                (_, None) => entries.extend(self.blocks(item)?),
            }
            if let Some(entry) = entries.get_mut(first) {
                entry.spaced |= std::mem::take(&mut spaced);
                entry.above.splice(0..0, item.span.leading_comments().iter().map(|it| it.text().to_owned()));
            }
        }
        Ok(entries)
    }

    fn argument(&mut self, name: &str, template: &Expr) -> Result<Option<Entry>, Decline> {
        self.site.reads.take();
        let Some(code) = self.site.code(template)?.filter(|code| code.kind != Kind::Null) else { return Ok(None) };
        let mut entry = Entry::argument(name, self.site.as_argument(code));
        self.site.reads.take().iter().for_each(|span| self.claim(span, &mut entry));
        Ok(Some(entry))
    }

    fn rest(&mut self, source: &Expr, template: &Body) -> Result<Vec<Entry>, Decline> {
        let term = self.site.term(source)?;
        let Some(block) = term.nested().filter(|block| block.repeat.is_none()) else {
            return if term.is_absent() {
                Ok(Vec::new())
            } else {
                decline("the arguments to copy are not written out")
            };
        };
        let nodes = template.items().iter().flat_map(Item::values).flat_map(Expr::descendants);
        let read: Vec<_> = nodes
            .filter(|node| node.base().is_some_and(|base| base.text() == source.text()))
            .filter_map(Expr::member)
            .collect();
        let is_left = |item: &&Item| {
            let is_set = template.get(self.new_name(item)).is_some();
            !is_set && !read.iter().chain(self.dropped).any(|name| name == item.name())
        };
        let left: Vec<_> = block.body.items().iter().filter(is_left).collect();
        left.into_iter().map(|item| self.copy(item, &block)).collect()
    }

    fn new_name<'n>(&self, item: &'n Item) -> &'n str
    where
        'a: 'n,
    {
        self.renames.iter().find(|(old, _)| old == item.name()).map_or(item.name(), |(_, new)| new)
    }

    /// An item as it is written, under its new name.
    pub fn copy(&mut self, item: &Item, holder: &Nested) -> Result<Entry, Decline> {
        let name = self.new_name(item);
        if !text::is_identifier(name) {
            return decline(format!("`{name}` cannot be the name of an argument"));
        }
        let content = match item.value() {
            Some(value) => Content::Argument(self.site.as_argument(holder.renames.apply(value)?)),
            None if item.is_dynamic() && name != item.name() => {
                return decline(format!("`{}` is a `dynamic` block", item.name()));
            }
            None => Content::Copied(holder.renames.apply_to_item(item).replacen(item.name(), name, 1)),
        };
        let mut entry = Entry::new(name, content);
        let above = &item.span.source.text[..item.span.with_comments().start];
        entry.spaced = above[above.trim_end().len()..].matches('\n').count() > 1;
        self.claim(&item.span, &mut entry);
        Ok(entry)
    }

    fn blocks(&mut self, template: &Item) -> Result<Vec<Entry>, Decline> {
        let (site, Some(body)) = (self.site, template.body()) else { return Ok(Vec::new()) };
        let Some(source) = body.value("$EACH") else { return Ok(Vec::from_iter(self.block(template, body, None)?)) };
        let (capture, mut entries) = (template.name().to_uppercase(), Vec::new());
        for (position, element) in site.term(source)?.elements(template.name())?.into_iter().enumerate() {
            self.check_known(&element.term, body, &capture)?;
            entries.extend(site.scoped(|| {
                site.bind(&capture, element.term.clone());
                site.bind(&format!("{capture}_KEY"), element.key.clone());
                site.bind(&format!("{capture}_INDEX"), Term::Value(Value::Number(position as f64)));
                self.block(template, body, Some(&element))
            })?);
        }
        Ok(entries)
    }

    fn block(&mut self, template: &Item, body: &Body, element: Option<&Element>) -> Result<Option<Entry>, Decline> {
        let condition = match body.value("$IF").map(|it| (it, self.site.constant(it).truth())) {
            Some((_, Some(false))) => return Ok(None),
            Some((condition, None)) => self.site.code(condition)?,
            _ => None,
        };
        let (name, mut comments) = (template.name(), Entry::new("", Content::Nothing));
        element.and_then(|it| it.span.as_ref()).into_iter().for_each(|span| self.claim(span, &mut comments));
        let inner = self.fill(body)?;
        let repeat = element.and_then(|element| element.repeat.as_ref());
        let collection = match (repeat, condition) {
            (None, None) => {
                let heading = template.heading();
                return Ok(Some(Entry {
                    name: name.to_owned(),
                    content: Content::Block(heading.text().to_owned(), inner),
                    ..comments
                }));
            }
            (None, Some(condition)) => Expr::parse(format!("{} ? [1] : []", condition.operand()))?,
            (Some(repeat), None) => repeat.collection.clone(),
            (Some(repeat), Some(condition)) => {
                let (key, value) = (self.site.fresh_variable("key"), self.site.fresh_variable("value"));
                let condition = Renames::default().with_iterator(&repeat.iterator, &key, &value)?.apply(&condition)?;
                Expr::parse(format!(
                    "{{ for {key}, {value} in {} : {key} => {value} if {} }}",
                    repeat.collection.text(),
                    condition.text()
                ))?
            }
        };
        let mut dynamic = vec![Entry::argument("for_each", collection)];
        if let Some(repeat) = repeat.filter(|repeat| repeat.iterator != name) {
            dynamic.push(Entry::argument("iterator", Expr::parse(&*repeat.iterator)?));
        }
        dynamic.push(Entry::block("content", inner));
        Ok(Some(Entry {
            name: name.to_owned(),
            content: Content::Block(format!("dynamic \"{name}\""), dynamic),
            ..comments
        }))
    }
}
