//! `rewrite`: a new expression in the place of an old one.

use crate::edit::Edit;
use crate::recipe::Step;
use crate::rewrite::site::Site;
use crate::rewrite::{Decline, Fix};
use crate::syntax::{Expr, Kind, pattern};

pub fn rewrite(site: &Site, step: &Step, to: &Expr, fix: &mut Fix) -> Result<(), Decline> {
    site.each_place(step, |place, matched| {
        let Some(old) = matched.filter(|old| !has_form(site, old, to)) else { return Ok(false) };
        let edits = site.code(to)?.map_or(Vec::new(), |new| substitute(site, old, &new));
        let changed = !edits.is_empty();
        fix.change(&place.location(), edits);
        Ok(changed)
    })
}

/// Whether the code is already wrapped as the template would wrap it.
pub fn has_form(site: &Site, code: &Expr, template: &Expr) -> bool {
    let wraps = |outer: &&Expr| {
        let captures = pattern::matches(template, outer).unwrap_or_default();
        captures.iter().any(|(name, inner)| name == "MATCH" && inner.bare().span == code.bare().span)
    };
    template.kind != Kind::Capture && site.module().exprs_at(&code.span).iter().any(wraps)
}

/// The smallest edits that put `new` where `old` is, so that wrapped code keeps its bytes.
pub fn substitute(site: &Site, old: &Expr, new: &Expr) -> Vec<Edit> {
    let around = site.module().exprs_at(&old.span);
    let parent = around
        .iter()
        .rev()
        .find_map(|parent| Some((parent, parent.children().iter().position(|it| it.span == old.span)?)));
    let new = match parent {
        Some((parent, _)) if parent.sole_interpolation().is_none() && parent.kind == Kind::Interpolation => {
            new.standalone_text()
        }
        Some((parent, position)) => new.text_within(parent, position),
        None if new.span == old.span => return Vec::new(),
        None => site.as_argument(new.clone()).value_text(),
    };
    let span = &old.span;
    let edits = match (new.find(old.text()), old.text().find(&new)) {
        (Some(at), _) => {
            [Edit::insert(span, span.start, &new[..at]), Edit::insert(span, span.end, &new[at + old.text().len()..])]
        }
        (_, Some(at)) if !old.text().contains(['#', '/']) => {
            [span.start..span.start + at, span.start + at + new.len()..span.end]
                .map(|range| Edit::replace(&span.at(range), ""))
        }
        _ => return vec![Edit::replace(span, new)],
    };
    edits.into_iter().filter(|edit| edit.text != edit.span.text()).collect()
}
