//! `remove` and `drop-dependency`.

use crate::edit::{Edit, items};
use crate::module::{Reference, schema_key};
use crate::recipe::Step;
use crate::rewrite::site::Site;
use crate::rewrite::{Decline, Fix};
use crate::syntax::{Expr, Item, Kind};

pub fn remove(site: &Site, step: &Step, fix: &mut Fix) -> Result<(), Decline> {
    for place in site.places(step)? {
        let holder_path = place.path.rsplit_once('.').map_or("", |(holder, _)| holder);
        let schema = site.cx.world.tables.schema(&schema_key(site.block));
        let is_typed_object = place.holder.body.is_object
            && schema.is_some_and(|row| holder_path.is_empty() || row.tag(holder_path) == Some("objects"));
        match place.item.value().filter(|_| is_typed_object) {
            // An object that a provider types must have all its keys.
            Some(value) => {
                fix.change(&place.location(), (value.kind != Kind::Null).then(|| Edit::replace(&value.span, "null")))
            }
            None => fix.change(&place.location(), [items::remove(&place.item.span, &place.holder.body.span)]),
        }
        // What a new version removes, `ignore_changes` may no longer name.
        if let Some(list) = site.ignore_changes().filter(|_| !site.rule.versions.is_empty() && site.is_top_level()) {
            fix.edits.extend(site.ignored(&place.path).iter().map(|(entry, _)| items::remove(&entry.span, &list.span)));
        }
    }
    Ok(())
}

pub fn drop_dependency(site: &Site, address: &Expr, fix: &mut Fix) -> Result<(), Decline> {
    let user = site.reference.map_or(site.block, |reference| &reference.block);
    let (Some(body), Some(code)) = (user.body(), site.code(address)?) else { return Ok(()) };
    let Some((item, list)) = body.get("depends_on").and_then(|item: &Item| Some((item, item.value()?))) else {
        return Ok(());
    };
    let address = Reference::of(&code).map(|reference| reference.address);
    let is_it = |entry: &&Expr| address.as_deref() == Some(entry.text().trim_matches('"'));
    let dropped: Vec<_> = list.children().iter().filter(is_it).collect();
    if !dropped.is_empty() && dropped.len() == list.children().len() {
        fix.edits.push(items::remove(&item.span, &body.span));
    } else {
        fix.edits.extend(dropped.iter().map(|entry| items::remove(&entry.span, &list.span)));
    }
    Ok(())
}
