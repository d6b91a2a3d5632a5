//! `count` and `for_each`.

use super::body::Entry;
use super::site::Site;
use super::term::Renames;
use super::{Decline, decline};
use crate::module::eval::Scope;
use crate::module::{Value, timing};
use crate::syntax::{Expr, Item, Kind};

#[derive(Clone)]
pub enum Repetition {
    One,
    Count(Expr),
    ForEach(Expr),
}

impl Repetition {
    pub fn of(block: &Item) -> Self {
        match (block.argument("count"), block.argument("for_each")) {
            (Some(count), _) => Self::Count(count.bare().clone()),
            (_, Some(collection)) => Self::ForEach(collection.bare().clone()),
            _ => Self::One,
        }
    }

    /// The address of the instance that goes with one of a block repeated this way.
    pub fn instance(&self, address: &str) -> String {
        match self {
            Self::One => address.to_owned(),
            Self::Count(_) => format!("{address}[count.index]"),
            Self::ForEach(_) => format!("{address}[each.key]"),
        }
    }

    pub fn entry(&self) -> Option<Entry> {
        match self {
            Self::One => None,
            Self::Count(count) => Some(Entry::argument("count", count.clone())),
            Self::ForEach(collection) => Some(Entry::argument("for_each", collection.clone())),
        }
    }

    /// The head of a `for` over the instances, the name of its key, and what the instance's variables become in it.
    pub fn as_loop(&self, site: &Site) -> Result<Option<(String, String, Renames)>, Decline> {
        Ok(match self {
            Self::One => None,
            Self::Count(count) => {
                let index = site.fresh_variable("index");
                Some((
                    format!("for {index} in range({})", count.text()),
                    index.clone(),
                    Renames::default().with("count.index", &index)?,
                ))
            }
            Self::ForEach(collection) => {
                let (name, instance) = (site.fresh_variable("name"), site.fresh_variable("instance"));
                let renames = Renames::default().with_iterator("each", &name, &instance)?;
                Some((format!("for {name}, {instance} in {}", collection.text()), name, renames))
            }
        })
    }

    /// Only the instances for which a condition holds, and what their variables become.
    pub fn narrowed(&self, site: &Site, condition: Option<&Expr>) -> Result<(Self, Renames), Decline> {
        let Some(condition) = condition else { return Ok((self.clone(), Renames::default())) };
        let (narrowed, renames) = match (self, self.as_loop(site)?) {
            (Self::Count(count), _) if !condition.mentions("count") => {
                let code = match count.children() {
                    [own, one, none] if count.kind == Kind::Conditional && none.text() == "0" => {
                        format!("{} && {} ? {} : 0", own.operand(), condition.operand(), one.text())
                    }
                    _ => format!("{} ? {} : 0", condition.operand(), count.operand()),
                };
                (Self::Count(Expr::parse(code)?), Renames::default())
            }
            (_, None) => (Self::Count(Expr::parse(format!("{} ? 1 : 0", condition.operand()))?), Renames::default()),
            (_, Some((head, key, inside))) => {
                let is_count = matches!(self, Self::Count(_));
                let value = inside.apply(&Expr::parse(if is_count { "count.index" } else { "each.value" })?)?;
                let code = format!("{{ {head} : {key} => {} if {} }}", value.text(), inside.apply(condition)?.text());
                (Self::ForEach(Expr::parse(code)?), Renames::default().with("count.index", "each.value")?)
            }
        };
        let late = match &narrowed {
            Self::ForEach(collection) => timing::late_keys(site.cx.world, site.module(), collection),
            _ => timing::late_value(site.cx.world, site.module(), condition),
        };
        late.map_or(Ok((narrowed, renames)), |reason| {
            decline(format!("whether the new resource exists must be known when planning, and {reason}"))
        })
    }

    /// The keys that its instances can have, as code; an empty one where it has no keys.
    pub fn possible_keys(&self, site: &Site) -> Option<Vec<String>> {
        let mut scope = Scope::new(site.cx.world, Some(site.module()));
        match self {
            Self::One => Some(vec![String::new()]),
            Self::Count(count) => {
                let branches =
                    if count.kind == Kind::Conditional { &count.children()[1..] } else { std::slice::from_ref(count) };
                let counts: Vec<_> =
                    branches.iter().map(|branch| Some(scope.eval(branch).number()? as usize)).collect::<Option<_>>()?;
                Some(
                    (0..counts.into_iter().max().filter(|most| *most <= 1024)?)
                        .map(|index| format!("[{index}]"))
                        .collect(),
                )
            }
            Self::ForEach(collection) => {
                let keys = scope.eval(collection).entries()?.into_iter();
                keys.map(|(key, _)| Some(format!("[{}]", Value::String(key.text()?).code()?))).collect()
            }
        }
    }
}
