//! `set` and `insert`.

use super::rewrite::substitute;
use crate::edit::{Edit, items};
use crate::rewrite::body::{Entry, Filler, print};
use crate::rewrite::site::Site;
use crate::rewrite::{Decline, Fix, decline};
use crate::syntax::{Body, Expr, Kind, pattern};

pub fn set(site: &Site, values: &[(String, Expr)], fix: &mut Fix) -> Result<(), Decline> {
    let mut added = Vec::new();
    for (name, template) in values {
        let Some(new) = site.code(template)? else { continue };
        match site.here.body.get(name).map(|item| (item, item.value())) {
            Some((item, Some(old))) if !pattern::same(old, &new) => fix.change(&item.span, substitute(site, old, &new)),
            Some((_, None)) => return decline(format!("`{name}` is a block")),
            None if new.kind != Kind::Null => added.push(Entry::argument(name, site.as_argument(new))),
            _ => {}
        }
    }
    fix.change(&site.location(), add(&site.here.body, added)?);
    Ok(())
}

pub fn insert(site: &Site, template: &Body, fix: &mut Fix) -> Result<(), Decline> {
    let entries = Filler::new(site, Vec::new(), &[], &[]).fill(template)?;
    fix.change(&site.location(), add(&site.here.body, entries)?);
    Ok(())
}

/// Declines if an entry would be a second argument of its name, or a block in an object.
pub fn check_fits(body: &Body, entries: &[Entry], leaving: &[&str]) -> Result<(), Decline> {
    for entry in entries {
        if entry.is_block() && body.is_object {
            return decline(format!("the block `{}` cannot stand in an object", entry.name));
        }
        if body.get(&entry.name).is_some_and(|it| it.value().is_some() || !entry.is_block())
            && !leaving.contains(&&*entry.name)
        {
            return decline(format!("`{}` is set already", entry.name));
        }
    }
    Ok(())
}

/// Adds arguments among the body's arguments, and blocks at its end.
pub fn add(body: &Body, entries: Vec<Entry>) -> Result<Vec<Edit>, Decline> {
    check_fits(body, &entries, &[])?;
    let (blocks, arguments): (Vec<_>, Vec<_>) = entries.into_iter().partition(Entry::is_block);
    let mut edits = Vec::new();
    if !arguments.is_empty() {
        edits.extend(items::add_arguments(body, &print(&arguments)));
    }
    if !blocks.is_empty() {
        edits.extend(items::add_blocks(body, &print(&blocks)));
    }
    Ok(edits)
}
