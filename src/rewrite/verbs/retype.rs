//! `retype`.

use crate::edit::{Edit, items};
use crate::module::{Range, Reference, Version};
use crate::recipe::ImportId;
use crate::rewrite::adopt::{import_id, moved};
use crate::rewrite::repetition::Repetition;
use crate::rewrite::site::Site;
use crate::rewrite::{Decline, Fix, decline};

pub fn retype(site: &Site, to: &str, id: Option<&ImportId>, fix: &mut Fix) -> Result<(), Decline> {
    let (block, old) = (site.block, site.address());
    let [type_label, name_label] = block.labels() else {
        return decline("only resources and data sources have a type");
    };
    if !site.module().overrides(&old).is_ok_and(<[_]>::is_empty) {
        return decline("an override file changes it");
    }
    let prefix = if block.keyword() == "resource" { to.to_owned() } else { format!("{}.{to}", block.keyword()) };
    let name = site.cx.fresh_name(&prefix, site.name())?;
    let new = format!("{prefix}.{name}");
    fix.change(&block.heading(), [Edit::replace(type_label, format!("\"{to}\""))]);
    fix.edits.extend((name != site.name()).then(|| Edit::replace(name_label, format!("\"{name}\""))));
    // Earlier `moved` blocks tell the history of the old address, and stay.
    for found in site.module().uses(&old).iter().filter(|found| found.block.keyword() != "moved") {
        fix.edits.extend(Reference::of(&found.expr).map(|reference| Edit::replace(&reference.target.span, &new)));
    }
    if block.keyword() != "resource" {
        return Ok(());
    }
    if site.cx.versions.target("opentofu").is_some_and(|target| !target.overlaps(Range::from(Version([1, 10, 0])))) {
        return decline("changing a resource's type needs OpenTofu 1.10");
    }
    let Some(id) = id else {
        site.need_terraform(8, "moving to another type", fix)?;
        fix.edits.push(items::add_after(block, &moved(&old, &new)));
        return Ok(());
    };
    site.need_terraform(7, "forgetting the old resource without destroying it", fix)?;
    fix.edits
        .push(items::add_after(block, &format!("removed {{\nfrom = {old}\n\nlifecycle {{\ndestroy = false\n}}\n}}\n")));
    site.adopt(fix, &new, &Repetition::of(block), import_id(id, |name| block.argument(name).cloned())?)
}
