//! `rename`.

use super::rewrite::substitute;
use crate::edit::{Edit, items};
use crate::recipe::Step;
use crate::rewrite::places::Place;
use crate::rewrite::site::Site;
use crate::rewrite::{Decline, Fix, decline};
use crate::syntax::{Expr, Kind, Span};

pub fn rename(site: &Site, step: &Step, to: &str, value: Option<&Expr>, fix: &mut Fix) -> Result<(), Decline> {
    site.each_place(step, |place, _| {
        let (item, holder) = (&place.item, &place.holder.body);
        let is_null = |value: &Expr| value.kind == Kind::Null;
        let converted = value.map(|template| site.code(template)).transpose()?;
        let rival = holder.get(to).filter(|rival| rival.value().is_some() || item.value().is_some());
        if converted.as_ref().is_some_and(|code| code.as_ref().is_none_or(is_null))
            || (rival.is_some() && item.value().is_some_and(is_null))
        {
            fix.change(&place.location(), [items::remove(&item.span, &holder.span)]);
            return Ok(true);
        }
        match rival {
            Some(rival) if rival.value().is_some_and(is_null) => {
                fix.edits.push(items::remove(&rival.span, &holder.span))
            }
            Some(_) => return decline(format!("both `{}` and `{to}` are set", item.name())),
            None => {}
        }
        fix.change(&place.location(), rename_item(place, to));
        if let (Some(old), Some(Some(new))) = (item.value(), &converted) {
            fix.edits.extend(substitute(site, old, new));
        }
        if site.is_top_level() {
            fix.edits.extend(site.ignored(&place.path).iter().map(|(_, name)| Edit::replace(name, to)));
            if value.is_none() && matches!(site.block.keyword(), "resource" | "data") {
                rename_references(site, &place.path, to, fix)?;
            }
        }
        Ok(true)
    })
}

fn rename_item(place: &Place, to: &str) -> Vec<Edit> {
    let item = &place.item;
    let name = if item.is_dynamic() { &item.labels()[0] } else { &item.key };
    let mut edits = vec![Edit::replace(name, name.text().replace(item.name(), to))];
    if let Some(content) = item
        .body()
        .and_then(|body| body.get("content"))
        .filter(|_| item.iterator() == Some(item.name()) && item.argument("iterator").is_none())
    {
        let roots = content.traversals().into_iter().map(|traversal| traversal.steps()[0]);
        edits.extend(roots.filter(|root| root.text() == item.name()).map(|root| Edit::replace(&root.span, to)));
    }
    edits
}

fn rename_references(site: &Site, path: &str, to: &str, fix: &mut Fix) -> Result<(), Decline> {
    site.cx.whole()?;
    for step in super::references::steps_at(site, path) {
        let name = step.member().unwrap_or_default();
        let start = step.span.start + step.text().rfind(&name).unwrap_or_default();
        let span: Span = step.span.at(start..start + name.len());
        fix.edits.push(Edit::replace(&span, to));
    }
    Ok(())
}
