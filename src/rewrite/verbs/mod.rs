//! The verbs. Each adds edits or reports to a fix, or declines.

mod append;
pub mod constraints;
mod extract;
mod references;
mod remove;
mod rename;
mod reshape;
mod retype;
mod rewrite;
mod set;
mod share;

use super::site::Site;
use super::{Decline, Fix, Report};
use crate::recipe::{Message, Step, Verb};

pub fn run(site: &Site, step: &Step, fix: &mut Fix) -> Result<(), Decline> {
    // A verb that takes paths asks its conditions at each place.
    if step.places.is_none() && !matches!(step.verb, Verb::Share { .. }) && !site.holds(&step.when) {
        return Ok(());
    }
    match &step.verb {
        Verb::Remove => remove::remove(site, step, fix),
        Verb::Rewrite { to } => rewrite::rewrite(site, step, to, fix),
        Verb::Rename { to, value } => rename::rename(site, step, to, value.as_ref(), fix),
        Verb::Set(values) => set::set(site, values, fix),
        Verb::Insert(body) => set::insert(site, body, fix),
        Verb::Replace { body, drop } => reshape::replace(site, step, body, drop, fix),
        Verb::Nest { into, renames } => reshape::nest(site, step, into, renames, fix),
        Verb::AsBlocks => reshape::as_blocks(site, step, fix),
        Verb::AsArgument => reshape::as_argument(site, step, fix),
        Verb::Variable { constraint, sensitive } => append::variable(site, step, constraint, *sensitive, fix),
        Verb::Retype { to, import_id } => retype::retype(site, to, import_id.as_ref(), fix),
        Verb::References { to, .. } => to.as_ref().map_or(Ok(()), |to| references::redirect(site, to, fix)),
        Verb::Index(paths) => references::index(site, paths, fix),
        Verb::Share { resource, argument } => share::share(site, step, resource, argument, fix),
        Verb::DropDependency(address) => remove::drop_dependency(site, address, fix),
        Verb::Append { blocks, name } => append::append(site, blocks, name.as_ref(), fix),
        Verb::Extract(extract) => extract::extract(site, extract, fix),
        Verb::RaiseConstraints => Ok(()),
        Verb::Report { message, help } => report(site, step, message, help.as_ref(), fix),
    }
}

fn report(site: &Site, step: &Step, message: &Message, help: Option<&Message>, fix: &mut Fix) -> Result<(), Decline> {
    // An override file holds only a part of its block.
    let is_partial = site.module().file_of(&site.block.span).is_some_and(|file| file.is_override);
    let whole = fix.at.clone().unwrap_or_else(|| site.location());
    let mut add = |at| {
        fix.reports.push(Report {
            at,
            message: site.message(message)?,
            help: help.map(|help| site.message(help)).transpose()?,
        });
        Ok(true)
    };
    match step.places {
        Some(_) => site.each_place(step, |place, _| add(place.location())),
        None if is_partial => Ok(()),
        None => add(whole).map(drop),
    }
}
