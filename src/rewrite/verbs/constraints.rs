//! Raises a module's version constraints to what it was rewritten for.

use crate::edit::{Edit, items, settle};
use crate::module::{Range, Role, TERRAFORM, Version, constraints};
use crate::rewrite::{Context, Decline, Fix, decline};
use crate::syntax::{Body, Expr, Item, text};

/// The fix for one name. `must_show` adds a constraint where there is none, so that the upgrade is not made twice.
pub fn raise_constraints(cx: &Context, name: &str, floor: Version, must_show: bool) -> Result<Fix, Decline> {
    let (mut fix, written) = (Fix::default(), constraints(cx.module, name));
    let range = |constraint: &Expr| constraint.string().and_then(|text| Range::parse(&text).ok());
    let is_high_enough = written.iter().filter_map(range).any(|range| range.low >= floor);
    for constraint in &written {
        let Some(range) = range(constraint) else {
            return decline(format!("the constraint {} cannot be read", constraint.text()));
        };
        if range.high <= floor || (range.low < floor && !is_high_enough) {
            let raised = match range.high {
                Version::MAX => format!(">= {floor}"),
                high if high <= floor || high == Version([floor.0[0] + 1, 0, 0]) => {
                    format!("~> {}", Version([floor.0[0], floor.0[1] + u32::from(floor.0[2] > 0), 0]))
                }
                high => format!(">= {floor}, < {high}"),
            };
            fix.change(&constraint.span, [Edit::replace(&constraint.span, text::quote(&raised))]);
        }
    }
    if written.is_empty() && must_show {
        add_constraint(cx, name, &format!("\">= {floor}\""), &mut fix);
    }
    if let Some(edit) =
        fix.edits.iter().find(|edit| cx.module.file_of(&edit.span).is_some_and(|file| file.role == Role::Json))
    {
        return decline(format!("the constraint is in {}, which tffix does not edit", edit.span.source.file_name()));
    }
    fix.edits = settle(fix.edits).unwrap_or_default();
    Ok(fix)
}

fn add_constraint(cx: &Context, name: &str, constraint: &str, fix: &mut Fix) {
    let blocks = || {
        cx.module.files.iter().filter(|file| file.role == Role::Hcl && !file.is_override).flat_map(|file| file.blocks())
    };
    let settings = || blocks().filter(|block| block.keyword() == "terraform");
    let providers =
        settings().flat_map(Item::items).find(|item| item.keyword() == "required_providers").and_then(Item::body);
    let entry = format!("{name} = {{\nversion = {constraint}\n}}\n");
    let setting = if name == TERRAFORM {
        format!("required_version = {constraint}\n")
    } else {
        format!("required_providers {{\n{entry}}}\n")
    };
    let Some(at) = settings().chain(blocks()).next() else { return };
    let edits = match (providers.filter(|_| name != TERRAFORM), at.body().filter(|_| at.keyword() == "terraform")) {
        (Some(providers), _) => match providers.value(name).and_then(Body::of_object) {
            Some(object) => items::add_arguments(&object, &format!("version = {constraint}\n")),
            None => items::add_blocks(providers, &entry),
        },
        (None, Some(body)) if name == TERRAFORM => items::add_arguments(body, &setting),
        (None, Some(body)) => items::add_blocks(body, &setting),
        (None, None) => vec![items::add_before(at, &format!("terraform {{\n{setting}}}\n"))],
    };
    fix.change(&at.heading(), edits);
}
