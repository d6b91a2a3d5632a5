//! A new resource, with what it inherits from the block that it came out of.

use crate::module::implied_provider;
use crate::recipe::Extract;
use crate::rewrite::adopt::import_id;
use crate::rewrite::body::{Content, Entry, print};
use crate::rewrite::repetition::Repetition;
use crate::rewrite::site::Site;
use crate::rewrite::{Decline, Fix};
use crate::syntax::{Body, Expr};

pub struct Resource {
    pub name: String,
    pub address: String,
    pub repetition: Repetition,
    /// Holds the comments around it.
    around: Entry,
    pub entries: Vec<Entry>,
}

/// The parent's arguments that the recipe carries over.
pub fn carried(site: &Site, verb: &Extract) -> Vec<Entry> {
    verb.carry.iter().filter_map(|name| Some(Entry::argument(name, site.block.argument(name)?.clone()))).collect()
}

impl Resource {
    pub fn new(
        site: &Site,
        verb: &Extract,
        default_name: &str,
        around: Entry,
        entries: Vec<Entry>,
    ) -> Result<Self, Decline> {
        let wanted = verb.name.as_ref().map_or(Ok(default_name.to_owned()), |name| site.message(name))?;
        let name = site.cx.fresh_name(&verb.into, &wanted)?;
        Ok(Self { address: format!("{}.{name}", verb.into), name, repetition: Repetition::One, around, entries })
    }

    /// One instance for each of the parent's for which the condition holds.
    pub fn repeated(mut self, site: &Site, verb: &Extract, condition: Option<&Expr>) -> Result<Self, Decline> {
        let (repetition, renames) = Repetition::of(site.block).narrowed(site, condition)?;
        self.entries.splice(0..0, carried(site, verb));
        self.entries.iter_mut().try_for_each(|entry| entry.rename_variables(&renames))?;
        Ok(Self { repetition, ..self })
    }

    /// Its text. `is_there` says that the object surely exists, so that an `import` block may name it.
    pub fn finish(mut self, site: &Site, verb: &Extract, is_there: bool, fix: &mut Fix) -> Result<String, Decline> {
        if let Some(form) = &verb.import_id {
            let argument =
                |name: &str| self.entries.iter().find(|entry| entry.name == name).and_then(Entry::value).cloned();
            site.adopt(fix, &self.address, &self.repetition, import_id(form, argument)?.filter(|_| is_there))?;
        }
        let mut entries = Vec::from_iter(self.repetition.entry());
        entries.extend(provider(site, &verb.into).map(|provider| Entry::argument("provider", provider)));
        if let Some(first) = self.entries.first_mut() {
            first.spaced = true;
        }
        entries.append(&mut self.entries);
        let inherited = site.block.argument("depends_on");
        let awaited = match &fix.added[..] {
            added @ [_, ..] if verb.waits => {
                let all: Vec<_> = inherited
                    .iter()
                    .flat_map(|list| list.children())
                    .map(Expr::text)
                    .chain(added.iter().map(String::as_str))
                    .collect();
                Some(Expr::parse(format!("[{}]", all.join(", ")))?)
            }
            _ => inherited.map(|list| Expr::parse(without_comments(list))).transpose()?,
        };
        entries.extend(awaited.map(|list| Entry::argument("depends_on", list).spaced()));
        fix.added.push(self.address);
        let content = Content::Block(format!("resource \"{}\" \"{}\"", verb.into, self.name), entries);
        let above = [self.around.above, self.around.beside].concat();
        Ok(print(&[Entry { above, ..Entry::new("resource", content) }]))
    }
}

fn without_comments(list: &Expr) -> String {
    format!("[{}]", list.children().iter().map(Expr::text).collect::<Vec<_>>().join(", "))
}

/// The parent's provider, or the one that a module call passes for the new type.
fn provider(site: &Site, new_type: &str) -> Option<Expr> {
    let implied = implied_provider(new_type);
    let passed = || Body::of_object(site.block.argument("providers")?)?.value(implied).cloned();
    site.block.argument("provider").cloned().or_else(passed).filter(|provider| provider.text() != implied)
}
