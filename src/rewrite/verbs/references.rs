//! `references` and `index`: changes to the code that reads the matched block.

use super::rewrite::{has_form, substitute};
use crate::edit::Edit;
use crate::rewrite::site::Site;
use crate::rewrite::term::Term;
use crate::rewrite::{Decline, Fix, decline};
use crate::syntax::{Expr, Kind};

pub fn redirect(site: &Site, to: &Expr, fix: &mut Fix) -> Result<(), Decline> {
    let Some(old) = site.reference.map(|it| &it.expr).filter(|old| !has_form(site, old, to)) else { return Ok(()) };
    let base = &old.children()[0];
    let is_splat = base.steps().iter().any(|step| step.kind == Kind::Splat);
    let Some(mut new) = site.code(to)? else { return Ok(()) };
    // After a splat only more steps apply to each element; anything else needs a loop.
    if is_splat && new.steps()[0].kind != Kind::Variable && new.base().is_none() {
        if base.kind != Kind::Splat || whole_traversal(site, old).span != old.span {
            return decline(format!("`{}` reads through a splat", old.text()));
        }
        let each = site.scoped(|| {
            site.bind("PARENT", site.parent(Expr::parse("item")?));
            site.bind("MATCH", Term::Code(Expr::parse(format!("item.{}", old.name()))?));
            site.code(to)
        })?;
        new = Expr::parse(format!("[for item in {} : {}]", base.text(), each.as_ref().map_or("null", Expr::text)))?;
    }
    fix.change(&old.span, substitute(site, old, &new));
    Ok(())
}

/// The traversal that a step is the start of.
fn whole_traversal<'a>(site: &Site<'a>, step: &'a Expr) -> &'a Expr {
    let starts_with_it = |outer: &&Expr| outer.steps().iter().any(|inner| inner.span == step.span);
    site.module().exprs_at(&step.span).into_iter().find(starts_with_it).unwrap_or(step)
}

/// In each reference to the matched block, the step that ends a dotted path, and the step after it.
fn path_ends<'a>(site: &Site<'a>, path: &str) -> Vec<(&'a Expr, Option<&'a Expr>)> {
    let end = |first: &'a Expr| {
        let steps = whole_traversal(site, first).steps();
        let mut rest = steps.into_iter().skip_while(|step| step.span != first.span);
        let mut last = None;
        for name in path.split('.') {
            last =
                Some(rest.find(|step| step.member().is_some()).filter(|step| step.member().as_deref() == Some(name))?);
        }
        Some((last?, rest.next()))
    };
    site.module().attribute_uses(&site.address()).iter().filter_map(|found| end(&found.expr)).collect()
}

pub fn steps_at<'a>(site: &Site<'a>, path: &str) -> Vec<&'a Expr> {
    path_ends(site, path).into_iter().map(|(step, _)| step).collect()
}

pub fn index(site: &Site, paths: &[String], fix: &mut Fix) -> Result<(), Decline> {
    for (step, next) in paths.iter().flat_map(|path| path_ends(site, path)) {
        if next.is_some_and(|next| next.member().is_some()) {
            fix.change(&step.span, [Edit::insert(&step.span, step.span.end, "[0]")]);
        }
    }
    Ok(())
}
