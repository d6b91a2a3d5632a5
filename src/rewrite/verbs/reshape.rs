//! `replace`, `nest`, `as-blocks` and `as-argument`: the same settings in another shape.

use std::collections::BTreeSet;

use super::set::{add, check_fits};
use crate::edit::{Edit, items};
use crate::recipe::Step;
use crate::rewrite::body::{Content, Entry, Filler, print};
use crate::rewrite::places::Place;
use crate::rewrite::site::Site;
use crate::rewrite::term::{Nested, Term};
use crate::rewrite::{Decline, Fix, decline};
use crate::syntax::{Body, Kind, Span, pattern};

fn by_holder(places: &[Place]) -> impl Iterator<Item = &[Place]> {
    places.chunk_by(|a, b| a.holder.span == b.holder.span)
}

fn spans(places: &[Place]) -> Vec<Span> {
    places.iter().map(|place| place.item.span.clone()).collect()
}

/// Lets `ignore_changes` name the successors of a place, if that ignores neither more nor less than before.
fn follow_ignore_changes(site: &Site, place: &Place, names: &BTreeSet<&str>, fix: &mut Fix) -> Result<(), Decline> {
    let are_new = !names.is_empty() && names.iter().all(|name| place.holder.body.get(name).is_none());
    match &site.ignored(&place.path)[..] {
        [(entry, name)] if are_new && site.is_top_level() && entry.text() == name.text() => {
            fix.edits.push(Edit::replace(name, Vec::from_iter(names.iter().copied()).join(", ")));
            Ok(())
        }
        _ => site.check_not_ignored(&place.path),
    }
}

/// Takes the places away and writes the entries: blocks that replace arguments at the end, all else in their stead.
fn exchange(site: &Site, places: &[Place], entries: Vec<Entry>, fix: &mut Fix) -> Result<(), Decline> {
    let (first, body) = (&places[0], &places[0].holder.body);
    check_fits(body, &entries, &places.iter().map(|place| place.item.name()).collect::<Vec<_>>())?;
    let moves =
        first.item.value().is_some_and(|value| !value.text().contains('\n')) && entries.iter().any(Entry::is_block);
    let (moved, staying): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| moves && entry.value().is_none());
    let names: BTreeSet<_> = staying.iter().chain(&moved).map(|entry| entry.name.as_str()).collect();
    for place in places.iter().filter(|place| !names.contains(place.item.name())) {
        follow_ignore_changes(site, place, &names, fix)?;
    }
    let pad = |entry: Option<&Entry>| if entry.is_some_and(Entry::is_block) { "\n" } else { "" };
    let edits = match print(&staying) {
        lines if lines.is_empty() => vec![items::take(&first.item.span, &body.span)],
        lines => items::replace(&first.item, body, &format!("{}{lines}{}", pad(staying.first()), pad(staying.last()))),
    };
    fix.change(&first.location(), edits);
    fix.edits.extend(places[1..].iter().map(|place| items::take(&place.item.span, &body.span)));
    if !moved.is_empty() {
        fix.edits.extend(items::add_blocks(body, &print(&moved)));
    }
    Ok(())
}

/// Gives the first entry the comments above the places that no entry has taken.
fn finish(filler: &mut Filler, places: &[Place], entries: &mut Vec<Entry>) {
    if let Some(first) = entries.first_mut() {
        places.iter().for_each(|place| filler.claim(&place.item.span, first));
    }
    filler.add_stray_comments(entries);
}

pub fn replace(site: &Site, step: &Step, template: &Body, dropped: &[String], fix: &mut Fix) -> Result<(), Decline> {
    for places in by_holder(&site.places(step)?) {
        let (first, mut filler) = (&places[0], Filler::new(site, spans(places), &[], dropped));
        let mut entries = site.scoped(|| {
            let value = first.holder.field(first.item.name())?;
            site.bind("VALUE", value.clone());
            site.bind("MATCH", value.clone());
            site.bind("KEY", Term::text(first.item.name()));
            site.bind("HERE", Term::Block(first.holder.clone()));
            let pattern = step.places.as_ref().and_then(|places| places.from.as_ref()).zip(first.item.value());
            let captures = pattern.and_then(|(from, value)| pattern::matches(from, value));
            captures.into_iter().flatten().for_each(|(name, code)| site.bind(&name, Term::Code(code)));
            if first.item.body().is_some() && !template.span.text().contains("$REST") {
                filler.check_known(&value, template, "VALUE")?;
            }
            filler.fill(template)
        })?;
        finish(&mut filler, places, &mut entries);
        exchange(site, places, entries, fix)?;
    }
    Ok(())
}

pub fn nest(site: &Site, step: &Step, into: &str, renames: &[(String, String)], fix: &mut Fix) -> Result<(), Decline> {
    for places in by_holder(&site.places(step)?) {
        let (holder, mut filler) = (&places[0].holder, Filler::new(site, spans(places), renames, &[]));
        let copy = |place: &Place| filler.copy(&place.item, holder).map(|entry| Entry { spaced: false, ..entry });
        let mut entries = places.iter().map(copy).collect::<Result<Vec<_>, _>>()?;
        let (mut existing, mut missing) = (&holder.body, into.split('.').peekable());
        while let Some(name) = missing.next_if(|name| existing.get(name).is_some()) {
            existing = match existing.named(name).collect::<Vec<_>>()[..] {
                [block] if !block.is_dynamic() && block.body().is_some() => block.body().unwrap_or(existing),
                _ => return decline(format!("`{name}` is not one plain block")),
            };
        }
        for name in missing.collect::<Vec<_>>().into_iter().rev() {
            entries = vec![Entry::block(name, entries)];
        }
        if existing.span == holder.body.span {
            exchange(site, places, entries, fix)?;
        } else {
            exchange(site, places, Vec::new(), fix)?;
            fix.edits.extend(add(existing, entries)?);
        }
    }
    Ok(())
}

pub fn as_blocks(site: &Site, step: &Step, fix: &mut Fix) -> Result<(), Decline> {
    for place in site.places(step)? {
        let Some(value) = place.item.value().filter(|_| !place.holder.body.is_object) else { continue };
        let objects =
            if value.bare().kind == Kind::Tuple { value.bare().children() } else { std::slice::from_ref(value) };
        let Some(objects) = objects.iter().map(Nested::of_object).collect::<Option<Vec<_>>>() else {
            return decline(format!("the objects of `{}` are not written out", place.item.name()));
        };
        let places = std::slice::from_ref(&place);
        let (mut filler, mut entries) = (Filler::new(site, spans(places), &[], &[]), Vec::new());
        for object in &objects {
            let inner = object.body.items().iter().map(|item| filler.copy(item, object)).collect::<Result<_, _>>()?;
            let mut entry = Entry::new(place.item.name(), Content::Block(place.item.name().to_owned(), inner));
            filler.claim(&object.span, &mut entry);
            entries.push(entry);
        }
        finish(&mut filler, places, &mut entries);
        exchange(site, places, entries, fix)?;
    }
    Ok(())
}

pub fn as_argument(site: &Site, step: &Step, fix: &mut Fix) -> Result<(), Decline> {
    for place in site.places(step)?.iter().filter(|place| place.item.body().is_some()) {
        if place.holder.body.named(place.item.name()).count() > 1 || !place.item.labels().is_empty() {
            return decline(format!("`{}` is not one plain block", place.item.name()));
        }
        let mut pending = vec![&place.item];
        while let Some(block) = pending.pop() {
            let Some(body) = block.body() else { continue };
            fix.change(&place.location(), [Edit::replace(&block.span.at(block.key.end..body.span.start), " = ")]);
            pending.extend(body.items());
        }
    }
    Ok(())
}
