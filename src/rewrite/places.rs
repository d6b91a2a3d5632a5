//! Follows a rule's paths through blocks, `dynamic` blocks and literal lists of objects.

use super::Decline;
use super::site::Site;
use super::term::{Nested, Term};
use crate::module::schema_key;
use crate::recipe::{Path, Step};
use crate::syntax::{Expr, Item, Kind, Span, pattern};

/// An argument or block that a path leads to.
#[derive(Clone)]
pub struct Place {
    pub item: Item,
    pub holder: Nested,
    pub tag: String,
    /// From the block where the search began.
    pub path: String,
}

impl Place {
    pub fn location(&self) -> Span {
        self.item.heading()
    }

    /// The blocks or objects that it holds.
    pub fn contents(&self, single_object_too: bool) -> Vec<Nested> {
        match self.item.value() {
            None => Vec::from_iter(self.holder.child(&self.item).ok()),
            Some(value) if value.bare().kind == Kind::Object && !single_object_too => Vec::new(),
            Some(value) => objects(value),
        }
    }
}

/// The object literals that a value is made of.
fn objects(value: &Expr) -> Vec<Nested> {
    let value = value.bare();
    let parts = match value.kind {
        Kind::Object => return Vec::from_iter(Nested::of_object(value)),
        Kind::Tuple => value.children(),
        Kind::Conditional => &value.children()[1..],
        _ if value.is_call("concat") || value.is_call("flatten") => value.children(),
        _ => &[],
    };
    parts.iter().flat_map(objects).collect()
}

fn search(holder: &Nested, path: &str, so_far: &str, tag: &str, found: &mut Vec<Place>) {
    let (segment, rest) = path.split_once('.').unwrap_or((path, ""));
    if segment == "**" {
        search(holder, if rest.is_empty() { "*" } else { rest }, so_far, tag, found);
    }
    for item in holder.body.items().iter().filter(|item| segment.starts_with('*') || item.name() == segment) {
        let holder = Nested { repeat: None, ..holder.clone() };
        let place = Place { item: item.clone(), holder, tag: tag.to_owned(), path: format!("{so_far}{}", item.name()) };
        let rest = if segment == "**" { path } else { rest };
        if rest.is_empty() {
            found.push(place);
        } else {
            let so_far = format!("{}.", place.path);
            place.contents(!segment.starts_with('*')).iter().for_each(|inner| search(inner, rest, &so_far, tag, found));
        }
    }
}

impl Site<'_> {
    /// In the order of the source.
    pub fn find(&self, from: &Nested, paths: &[Path]) -> Vec<Place> {
        let mut found = Vec::new();
        for path in paths {
            match path {
                Path::Dotted(path) => search(from, path, "", "", &mut found),
                Path::Table { name, tag } => {
                    let row = self.cx.world.tables.row(name, &schema_key(self.block)).unwrap_or_default();
                    row.tagged()
                        .filter(|(_, it)| tag.matches(it))
                        .for_each(|(path, tag)| search(from, path, "", tag, &mut found));
                }
            }
        }
        found.sort_by_key(|place| place.item.span.start);
        found
    }

    /// The parts of a place's value that the step's pattern matches, outermost only; `[None]` for a block.
    pub fn candidates<'p>(&self, step: &Step, place: &'p Place) -> Vec<Option<&'p Expr>> {
        let Some(places) = &step.places else { return Vec::new() };
        match (place.item.value(), &places.from) {
            (None, None) => vec![None],
            (None, Some(_)) => Vec::new(),
            (Some(value), from) => {
                let fits = |node: &&Expr| from.as_ref().is_none_or(|from| pattern::matches(from, node).is_some());
                let is_part = |node: &&Expr| {
                    !matches!(
                        node.kind,
                        Kind::Name | Kind::Text | Kind::Interpolation | Kind::IfDirective | Kind::ForDirective
                    )
                };
                value
                    .descendants()
                    .take(if places.anywhere { usize::MAX } else { 1 })
                    .filter(is_part)
                    .filter(fits)
                    .map(Some)
                    .collect()
            }
        }
    }

    /// Calls `act` for each place that passes the step's pattern and conditions, with its captures bound.
    pub fn each_place(
        &self,
        step: &Step,
        mut act: impl FnMut(&Place, Option<&Expr>) -> Result<bool, Decline>,
    ) -> Result<(), Decline> {
        let Some(places) = &step.places else { return Ok(()) };
        let mut done: Option<Span> = None;
        for place in self.find(&self.here, &places.paths) {
            for node in self.candidates(step, &place) {
                let span = node.map_or(&place.item.span, |node| &node.span);
                if done.as_ref().is_some_and(|done| done.contains(span)) || self.is_suppressed(span) {
                    continue;
                }
                let matched =
                    node.map(|node| places.from.as_ref().map_or(node, |from| pattern::matched_part(from, node)));
                let acted = self.scoped(|| {
                    let value = place.item.value().map_or_else(
                        || place.holder.child(&place.item).map(|it| Term::Block(Nested { repeat: None, ..it })),
                        |it| Ok(Term::Code(it.clone())),
                    )?;
                    self.bind("MATCH", matched.map_or(value.clone(), |it| Term::Code(it.clone())));
                    self.bind("VALUE", value);
                    self.bind("KEY", Term::text(place.item.name()));
                    self.bind("HERE", Term::Block(place.holder.clone()));
                    self.bind("TAG", Term::text(&place.tag));
                    let captures = places.from.as_ref().zip(node).and_then(|(from, node)| pattern::matches(from, node));
                    captures.into_iter().flatten().for_each(|(name, code)| self.bind(&name, Term::Code(code)));
                    if self.holds(&step.when) { act(&place, matched) } else { Ok(false) }
                })?;
                if acted {
                    done = Some(span.clone());
                }
            }
        }
        Ok(())
    }

    /// The places that pass the step's pattern and conditions.
    pub fn places(&self, step: &Step) -> Result<Vec<Place>, Decline> {
        let mut all = Vec::new();
        self.each_place(step, |place, _| {
            all.push(place.clone());
            Ok(true)
        })?;
        Ok(all)
    }
}
