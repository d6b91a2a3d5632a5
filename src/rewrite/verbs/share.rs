//! `share`: two resources take a value from one local, so that neither waits for the other.

use super::rewrite::substitute;
use crate::edit::{Edit, items};
use crate::module::Reference;
use crate::recipe::Step;
use crate::rewrite::repetition::Repetition;
use crate::rewrite::site::Site;
use crate::rewrite::term::{Address, Term};
use crate::rewrite::{Decline, Fix};
use crate::syntax::Expr;

pub fn share(site: &Site, step: &Step, resource: &str, argument: &str, fix: &mut Fix) -> Result<(), Decline> {
    let mut shared: Vec<(String, Expr)> = Vec::new();
    for traversal in site.block.traversals() {
        let Some(reference) =
            Reference::of(traversal).filter(|it| it.rest.len() == 1 && it.attribute() == Some(argument))
        else {
            continue;
        };
        let Some(other) = site
            .module()
            .sure_declaration(&reference.address)
            .filter(|it| it.keyword() == "resource" && it.label(0) == resource)
        else {
            continue;
        };
        let Some(value) = other.argument(argument).filter(|_| matches!(Repetition::of(other), Repetition::One)) else {
            continue;
        };
        let holds = site.scoped(|| {
            site.bind(
                "OTHER",
                Term::Address(Address {
                    code: reference.target.clone(),
                    block: other.clone(),
                    node: reference.address.clone(),
                }),
            );
            site.bind("VALUE", Term::Code(value.clone()));
            site.holds(&step.when)
        });
        if !holds {
            continue;
        }
        if !shared.iter().any(|(address, _)| *address == reference.address) {
            let is_local = Reference::of(value.bare()).is_some_and(|it| it.address.starts_with("local."));
            let local =
                if is_local { value.bare().clone() } else { hoist(site, other.label(1), argument, value, fix)? };
            shared.push((reference.address.clone(), local));
        }
        let local = shared.iter().find(|(address, _)| *address == reference.address).map(|(_, local)| local);
        fix.change(&traversal.span, local.map_or(Vec::new(), |local| substitute(site, traversal, local)));
    }
    Ok(())
}

fn hoist(site: &Site, owner: &str, argument: &str, value: &Expr, fix: &mut Fix) -> Result<Expr, Decline> {
    let name = site.cx.fresh_name("local", &format!("{owner}_{argument}"))?;
    let local = Expr::parse(format!("local.{name}"))?;
    fix.edits.push(items::add_before(site.block, &format!("locals {{\n{name} = {}\n}}\n", value.value_text())));
    fix.edits.push(Edit::replace(&value.span, local.text()));
    Ok(local)
}
