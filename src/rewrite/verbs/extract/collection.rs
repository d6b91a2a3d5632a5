//! Items that are not all written out become one resource with `for_each`.
//!
//! One local lists an object for each item, with the arguments in which the items can differ. A second keys
//! that list. The arguments that all items share stay in the resource.

use super::Filled;
use super::resource::{Resource, carried};
use crate::module::timing;
use crate::recipe::Extract;
use crate::rewrite::body::{Content, Entry, print};
use crate::rewrite::repetition::Repetition;
use crate::rewrite::site::Site;
use crate::rewrite::template::joined_lists;
use crate::rewrite::term::Renames;
use crate::rewrite::{Decline, Fix, decline};
use crate::syntax::{Expr, Kind, Operator};

/// The field that holds the key of the parent's instance.
const PARENT: &str = "parent";

fn value<'a>(item: &'a Filled, name: &str) -> Option<&'a Expr> {
    item.entries.iter().find(|entry| entry.name == name).and_then(Entry::value)
}

pub fn together(
    site: &Site,
    verb: &Extract,
    mut items: Vec<Filled>,
    enabled: Option<&Expr>,
    fix: &mut Fix,
) -> Result<Vec<String>, Decline> {
    let mut names: Vec<String> = Vec::new();
    for item in &mut items {
        item.entries.splice(0..0, carried(site, verb));
        if let Some(block) = item.entries.iter().find(|entry| entry.is_block()) {
            return decline(format!("items that are not written out cannot have the block `{}`", block.name));
        }
        let mut at = 0;
        for name in item.entries.iter().filter(|entry| entry.value().is_some()).map(|entry| &entry.name) {
            at = 1 + names.iter().position(|known| known == name).unwrap_or_else(|| {
                names.insert(at, name.clone());
                at
            });
        }
    }
    let parent_loop = Repetition::of(site.block).as_loop(site)?;
    let shared = |name: &str| {
        value(&items[0], name).filter(|first| items.iter().all(|item| is_shared(item, value(item, name), first)))
    };
    let is_key = |name: &&String| {
        shared(name).is_none()
            && items.iter().all(|item| value(item, name).is_some_and(|it| it.text() == item.key.text()))
    };
    let key_field = names.iter().find(is_key);

    let mut lists = Vec::new();
    for item in &items {
        let mut fields = Vec::from_iter(
            parent_loop
                .as_ref()
                .map(|(_, key, _)| Expr::parse(&**key).map(|key| Entry::argument(PARENT, key)))
                .transpose()?,
        );
        fields.extend(key_field.is_none().then(|| Entry::argument("key", item.key.clone())));
        for name in names.iter().filter(|name| shared(name).is_none()) {
            let own = item.entries.iter().find(|entry| entry.name == *name).cloned();
            fields.push(Entry { spaced: false, ..own.unwrap_or(Entry::argument(name, Expr::parse("null")?)) });
        }
        if items.len() > 1 {
            fields[0].above.splice(0..0, [&item.around.above[..], &item.around.beside].concat());
        }
        fields.extend(item.entries.iter().filter(|entry| matches!(entry.content, Content::Nothing)).cloned());
        let object = Expr::parse(format!("{{\n{}}}", print(&fields)))?;
        lists.push(site.list_of(&item.element, &object, enabled)?);
    }
    let mut list = Expr::parse(joined_lists(&lists))?;
    let mut key = format!("item.{}", key_field.map_or("key", String::as_str));
    if let Some((head, _, renames)) = &parent_loop {
        list = Expr::parse(format!("flatten([\n{head} : {}\n])", renames.apply(&list)?.text()))?;
        key = format!("\"${{item.{PARENT}}}/${{{key}}}\"");
    }
    let keyed = Expr::parse(format!("{{ for item in {} : {key} => item }}", list.text()))?;
    if let Some(reason) = timing::late_keys(site.cx.world, site.module(), &keyed) {
        return decline(format!("the keys of `for_each` must be known when planning, and {reason}"));
    }

    let outside = Renames::default()
        .with("count.index", &format!("each.value.{PARENT}"))?
        .with("each.key", &format!("each.value.{PARENT}"))?;
    let mut entries = Vec::new();
    for name in &names {
        entries.push(match items[0].entries.iter().find(|entry| entry.name == *name).zip(shared(name)) {
            Some((entry, code)) => Entry { content: Content::Argument(outside.apply(code)?), ..entry.clone() },
            None => Entry::argument(name, Expr::parse(format!("each.value.{name}"))?),
        });
    }
    let around = if items.len() == 1 { items[0].around.clone() } else { Entry::block("", Vec::new()) };
    let default_name = format!("{}_{}", site.name(), verb.names.first().map_or("items", String::as_str));
    let mut resource = Resource::new(site, verb, &default_name, around, entries)?;
    let (map_name, list_name) = (
        site.cx.fresh_name("local", &resource.name)?,
        site.cx.fresh_name("local", &format!("{}_items", resource.name))?,
    );
    let is_sensitive =
        timing::late_value(site.cx.world, site.module(), &list).is_some_and(|reason| reason.contains("sensitive"));
    let map = keyed_map(
        &map_name,
        &format!("local.{list_name}"),
        &key,
        matches!(&items[..], [one] if follows_position(one)),
        site.has_terraform(0) && !is_sensitive,
    );
    resource.repetition = Repetition::ForEach(Expr::parse(format!("local.{map_name}"))?);
    let locals = format!("locals {{\n{list_name} = {}\n\n{map}", list.text());
    Ok(vec![locals + "\n}\n", resource.finish(site, verb, items.iter().all(|item| item.is_there), fix)?])
}

/// Whether an item has the same code as the first, and it reads nothing that only the loops have.
fn is_shared(item: &Filled, code: Option<&Expr>, first: &Expr) -> bool {
    let reads_instance = |it: &&Expr| it.steps()[0].text() == "each" && it.text() != "each.key";
    code.is_some_and(|code| {
        code.text() == first.text()
            && item.element.repeat.as_ref().is_none_or(|repeat| !code.mentions(&repeat.iterator))
            && !code.traversals().iter().any(reads_instance)
    })
}

/// Whether the key is the item's position, perhaps shifted and scaled, so that no two items can share it.
fn follows_position(item: &Filled) -> bool {
    fn follows(code: &Expr, iterator: &str) -> bool {
        match (code.bare().kind, code.bare().children()) {
            (Kind::Binary(Operator::Plus | Operator::Mul), [left, right]) => {
                let is_constant = |it: &Expr| it.kind == Kind::Number && it.text() != "0";
                (is_constant(left) && follows(right, iterator)) || (is_constant(right) && follows(left, iterator))
            }
            _ => code.bare().text() == format!("{iterator}.key"),
        }
    }
    item.element.repeat.as_ref().is_some_and(|repeat| follows(&item.key, &repeat.iterator))
}

/// The second local. It groups by key first, since `distinct` of the whole list is unknown if any value is.
fn keyed_map(name: &str, list: &str, key: &str, has_unique_keys: bool, can_compare: bool) -> String {
    if has_unique_keys {
        return format!("{name} = {{ for item in {list} : {key} => item }}");
    }
    let (comment, pick) = if can_compare {
        ("Identical items count once. Different items with one key are an error.", "one(distinct(same))")
    } else {
        ("Items with one key count once.", "same[0]")
    };
    format!(
        "# {comment}\n{name} = {{\nfor key, same in {{ for item in {list} : {key} => item... }} :\nkey => {pick}\n}}"
    )
}
