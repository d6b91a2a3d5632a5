//! `append` and `variable`: new top-level blocks.

use super::rewrite::substitute;
use super::set::add;
use crate::edit::items;
use crate::module::address_of;
use crate::recipe::{Message, Path, Step};
use crate::rewrite::body::{Content, Entry, Filler, print};
use crate::rewrite::site::Site;
use crate::rewrite::term::Term;
use crate::rewrite::{Decline, Fix, decline};
use crate::syntax::{Body, Expr, text};

const NEW_LABEL: &str = "$NEW";

pub fn append(site: &Site, blocks: &Body, name: Option<&Message>, fix: &mut Fix) -> Result<(), Decline> {
    if site.module().is_terragrunt() {
        return decline("a Terragrunt unit cannot hold blocks of Terraform");
    }
    let mut fresh = String::new();
    if let Some(block) =
        blocks.items().iter().find(|block| block.labels().last().is_some_and(|it| it.text().contains(NEW_LABEL)))
    {
        let address = address_of(block).unwrap_or_default();
        let prefix = address.rsplit_once('.').map_or("", |(prefix, _)| prefix);
        fresh = site.cx.fresh_name(prefix, &name.map_or(Ok(site.name().to_owned()), |name| site.message(name))?)?;
        site.bind("NEW", Term::Code(Expr::parse(format!("{prefix}.{fresh}"))?));
    }
    let mut entries = Filler::new(site, Vec::new(), &[], &[]).fill(blocks)?;
    for entry in &mut entries {
        if let Content::Block(heading, inner) = &mut entry.content {
            *heading = heading.replace(NEW_LABEL, &fresh);
            let provider = site.block.argument("provider").filter(|_| matches!(&*entry.name, "resource" | "data"));
            inner.splice(0..0, provider.map(|provider| Entry::argument("provider", provider.clone())));
        }
    }
    fix.change(&site.location(), (!entries.is_empty()).then(|| items::add_after(site.block, &print(&entries))));
    Ok(())
}

pub fn variable(site: &Site, step: &Step, constraint: &str, sensitive: bool, fix: &mut Fix) -> Result<(), Decline> {
    let declare = |argument: &str, fix: &mut Fix| {
        let name = site.cx.fresh_name("var", &format!("{}_{argument}", site.name()))?;
        let description = text::quote(&format!("The {argument} of {}.", site.address()));
        let sensitive = if sensitive { "sensitive = true\n" } else { "" };
        let block =
            format!("variable \"{name}\" {{\ndescription = {description}\ntype = {constraint}\n{sensitive}}}\n");
        fix.edits.push(items::add_after(site.block, &block));
        Ok::<_, Decline>(Expr::parse(format!("var.{name}"))?)
    };
    for place in site.places(step)? {
        if let Some(old) = place.item.value() {
            let variable = declare(place.item.name(), fix)?;
            fix.change(&place.location(), substitute(site, old, &variable));
        }
    }
    // An argument that is left out needs its variable as much as one that is null.
    if let Some([Path::Dotted(name)]) = step.places.as_ref().map(|places| &places.paths[..])
        && text::is_identifier(name)
        && site.here.body.get(name).is_none()
        && site.holds(&step.when)
    {
        let entry = Entry::argument(name, declare(name, fix)?);
        fix.change(&site.location(), add(&site.here.body, vec![entry])?);
    }
    Ok(())
}
