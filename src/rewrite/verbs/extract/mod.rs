//! `extract`: moves arguments or blocks to resources of their own, and arranges for them to adopt what exists.
//!
//! Without a key, one resource stands for all the items. With one, items that are written out get a resource
//! each, and any others share one with `for_each` (see `collection`).

mod collection;
mod resource;

use crate::edit::items;
use crate::module::{Range, TERRAFORM, Value, Version};
use crate::recipe::Extract;
use crate::rewrite::adopt::moved;
use crate::rewrite::body::{Entry, Filler, print};
use crate::rewrite::repetition::Repetition;
use crate::rewrite::site::Site;
use crate::rewrite::term::{Element, Term};
use crate::rewrite::{Decline, Fix, decline};
use crate::syntax::{Expr, Item, Span};
use resource::Resource;

/// The first Terraform with `for_each` on resources.
const FOR_EACH: Version = Version([0, 12, 6]);

/// One item, with the arguments of its new resource.
struct Filled {
    element: Element,
    key: Expr,
    /// Holds the comments around the item.
    around: Entry,
    entries: Vec<Entry>,
    is_there: bool,
}

pub fn extract(site: &Site, verb: &Extract, fix: &mut Fix) -> Result<(), Decline> {
    let sources: Vec<&Item> =
        site.here.body.items().iter().filter(|item| verb.names.iter().any(|name| name == item.name())).collect();
    if sources.iter().all(|item| item.value().is_some_and(|value| Term::Code(value.clone()).is_absent()))
        && verb.items.is_none()
    {
        return Ok(());
    }
    let enabled = |site: &Site| match verb.enabled.as_ref().map(|it| (it, site.constant(it).truth())) {
        Some((condition, None)) => site.code(condition).map(Some),
        Some((_, Some(false))) => Ok(None),
        _ => Ok(Some(None)),
    };
    let (taken, blocks) = match &verb.key {
        None => {
            let blocks = site.scoped(|| single(site, verb, &sources, enabled, fix))?;
            (sources.iter().map(|item| (item.span.clone(), site.here.body.span.clone())).collect(), blocks)
        }
        Some(key) => {
            let Some(enabled) = enabled(site)? else { return Ok(()) };
            keyed(site, verb, key, &sources, enabled, fix)?
        }
    };
    if taken.is_empty() && blocks.is_empty() {
        return Ok(());
    }
    check(site, verb, &sources)?;
    let at = sources.first().map_or_else(|| site.location(), |item| item.heading());
    fix.change(&at, taken.iter().filter(|_| !verb.keep).map(|(span, holder)| items::take(span, holder)));
    fix.change(&at, (!blocks.is_empty()).then(|| items::add_after(site.block, &blocks.join("\n"))));
    Ok(())
}

fn check(site: &Site, verb: &Extract, sources: &[&Item]) -> Result<(), Decline> {
    if site.module().is_terragrunt() {
        return decline("a Terragrunt unit cannot hold a resource");
    }
    if site.cx.versions.within(TERRAFORM, Range::from(FOR_EACH)) != Some(true) && !site.cx.versions.is_modern() {
        return decline(
            "the new code needs Terraform 0.12, and older versions are allowed; pass `--target terraform=1`",
        );
    }
    if site.ignore_changes().is_some_and(|all| all.text() == "all") {
        return decline("`ignore_changes` is `all`");
    }
    for item in sources.iter().filter(|_| !verb.keep && site.block.keyword() == "resource") {
        site.check_not_ignored(item.name())?;
        site.check_not_read(item.name())?;
    }
    Ok(())
}

fn moving(verb: &Extract, spans: impl IntoIterator<Item = Span>) -> Vec<Span> {
    spans.into_iter().filter(|_| !verb.keep).collect()
}

/// One resource for all the items. It exists where any of them does.
fn single(
    site: &Site,
    verb: &Extract,
    sources: &[&Item],
    enabled: impl Fn(&Site) -> Result<Option<Option<Expr>>, Decline>,
    fix: &mut Fix,
) -> Result<Vec<String>, Decline> {
    let mut item = match (&verb.items, sources.first()) {
        (Some(items), _) => site.term(items)?,
        (None, Some(first)) => site.here.field(first.name())?,
        (None, None) => Term::Absent,
    };
    let mut conditions = Vec::new();
    if let Term::Blocks(blocks) = &item {
        let each: Vec<_> = blocks.iter().map(|block| block.only()).collect::<Result<_, _>>()?;
        let present: Option<Vec<_>> = each.iter().map(|(_, present)| present.as_ref().map(Expr::text)).collect();
        let is_alone = sources.iter().all(|other| other.name() == sources[0].name());
        conditions.extend(present.filter(|_| is_alone).map(|present| Expr::parse(present.join(" || "))).transpose()?);
        if let [(block, _)] = &each[..] {
            item = Term::Block(block.clone());
        }
    }
    site.bind("ITEM", item.clone());
    let Some(enabled) = enabled(site)? else { return Ok(Vec::new()) };
    // The second condition may read what only the first makes safe to read.
    let condition = match (conditions.pop(), enabled) {
        (Some(present), Some(enabled)) => {
            Some(Expr::parse(format!("{} ? {} : false", present.operand(), enabled.operand()))?)
        }
        (present, enabled) => present.or(enabled),
    };
    let mut filler =
        Filler::new(site, moving(verb, sources.iter().map(|item| item.span.clone())), &verb.renames, &verb.drop);
    if !verb.body.span.text().contains("$EACH") && matches!(item, Term::Block(_)) {
        filler.check_known(&item, &verb.body, "ITEM")?;
    }
    let mut around = Entry::block("", Vec::new());
    if !verb.body.span.text().contains("$EACH") || sources.len() == 1 {
        sources.iter().for_each(|item| filler.claim(&item.span, &mut around));
    }
    let mut entries = filler.fill(&verb.body)?;
    filler.add_stray_comments(&mut entries);
    let resource = Resource::new(site, verb, site.name(), around, entries)?.repeated(site, verb, condition.as_ref())?;
    Ok(vec![resource.finish(site, verb, site.holds(&verb.import_when), fix)?])
}

type Taken = Vec<(Span, Span)>;

fn keyed(
    site: &Site,
    verb: &Extract,
    key: &Expr,
    sources: &[&Item],
    enabled: Option<Expr>,
    fix: &mut Fix,
) -> Result<(Taken, Vec<String>), Decline> {
    let stem = verb.names.first().map_or("item", String::as_str);
    let source = verb.items.as_ref().map_or_else(|| site.here.field(stem), |items| site.term(items))?;
    let all = source.elements(stem)?;
    let mut chosen: Vec<usize> =
        (0..all.len()).filter(|&at| with_item(site, &all[at], || site.holds(&verb.only))).collect();
    let is_positional = verb.moved_from.as_ref().is_some_and(|from| from.text().contains("$INDEX"));
    if is_positional && chosen.first().is_some_and(|first| first + chosen.len() < all.len()) {
        chosen = (0..all.len()).collect();
    }
    let taken: Taken = match sources {
        _ if chosen.is_empty() => return Ok(Default::default()),
        [list] if chosen.len() < all.len() && list.value().is_some() => {
            chosen.iter().filter_map(|&at| Some((all[at].span.clone()?, list.value()?.bare().span.clone()))).collect()
        }
        _ if chosen.len() < all.len() => {
            chosen.iter().filter_map(|&at| Some((all[at].span.clone()?, site.here.body.span.clone()))).collect()
        }
        _ => sources.iter().map(|item| (item.span.clone(), site.here.body.span.clone())).collect(),
    };
    let mut filled = chosen.iter().map(|&at| fill(site, verb, key, &all[at])).collect::<Result<Vec<_>, _>>()?;
    if let ([list], true) = (sources, chosen.len() == all.len() && !verb.keep)
        && list.value().is_some()
    {
        filled[0].around.above.splice(0..0, list.span.leading_comments().iter().map(|it| it.text().to_owned()));
    }
    let is_written_out = filled.iter().all(|it| it.element.repeat.is_none());
    let has_literal_keys = filled.iter().all(|it| site.constant(&it.key).text().is_some());
    let blocks = if is_written_out && (has_literal_keys || filled.len() == 1 || verb.moved_from.is_some()) {
        individually(site, verb, filled, enabled.as_ref(), fix)?
    } else if verb.moved_from.is_some() {
        return decline(format!("the entries of `{stem}` are not written out"));
    } else {
        collection::together(site, verb, filled, enabled.as_ref(), fix)?
    };
    Ok((taken, blocks))
}

fn with_item<T>(site: &Site, element: &Element, work: impl FnOnce() -> T) -> T {
    site.scoped(|| {
        site.bind("ITEM", element.term.clone());
        site.bind("INDEX", element.key.clone());
        work()
    })
}

fn fill(site: &Site, verb: &Extract, key: &Expr, element: &Element) -> Result<Filled, Decline> {
    with_item(site, element, || {
        let mut filler = Filler::new(site, moving(verb, element.span.clone()), &verb.renames, &verb.drop);
        filler.check_known(&element.term, &verb.body, "ITEM")?;
        let mut around = Entry::block("", Vec::new());
        element.span.iter().for_each(|span| filler.claim(span, &mut around));
        let mut entries = filler.fill(&verb.body)?;
        filler.add_stray_comments(&mut entries);
        let key = site
            .code(key)?
            .ok_or_else(|| Decline(format!("an item has no `{}`", key.text().trim_start_matches("$ITEM."))))?;
        Ok(Filled { element: element.clone(), key, around, entries, is_there: site.holds(&verb.import_when) })
    })
}

fn individually(
    site: &Site,
    verb: &Extract,
    filled: Vec<Filled>,
    enabled: Option<&Expr>,
    fix: &mut Fix,
) -> Result<Vec<String>, Decline> {
    let (mut blocks, mut seen) = (Vec::new(), rustc_hash::FxHashMap::default());
    for Filled { element, key, around, entries, is_there } in filled {
        let literal_key = site.constant(&key).text();
        let arguments = || {
            print(
                &entries
                    .iter()
                    .filter_map(|it| Some(Entry::argument(&it.name, it.value()?.clone())))
                    .collect::<Vec<_>>(),
            )
        };
        // Items that are addressed by position need not differ in their keys.
        if let Some(key) = literal_key.as_ref().filter(|_| verb.moved_from.is_none()) {
            match seen.insert(key.clone(), arguments()) {
                Some(earlier) if earlier == arguments() => continue,
                Some(_) => return decline(format!("two different items have the key {key}")),
                None => {}
            }
        }
        let suffix = literal_key
            .or_else(|| verb.moved_from.as_ref().and(element.key.code().ok()?).map(|it| it.text().to_owned()));
        let default_name = [Some(site.name()), verb.names.first().map(String::as_str), suffix.as_deref()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("_");
        with_item(site, &element, || {
            let resource = Resource::new(site, verb, &default_name, around, entries)?.repeated(site, verb, enabled)?;
            let moves = verb.moved_from.as_ref().map(|from| moves(site, from, &resource, fix)).transpose()?;
            blocks.push(resource.finish(site, verb, is_there, fix)?);
            blocks.extend(moves.into_iter().flatten());
            Ok::<_, Decline>(())
        })?;
    }
    Ok(blocks)
}

/// A `moved` block for each instance of the parent.
fn moves(site: &Site, from: &Expr, resource: &Resource, fix: &mut Fix) -> Result<Vec<String>, Decline> {
    if matches!(site.constant(from), Value::Null | Value::Absent) {
        return Ok(Vec::new());
    }
    let is_foreign = site.block.keyword() == "module"
        && site.block.argument("source").is_some_and(|it| !it.text().starts_with("\"."));
    site.need_terraform(
        if is_foreign { 3 } else { 1 },
        if is_foreign { "moving out of a registry module" } else { "a `moved` block" },
        fix,
    )?;
    let parent = Repetition::of(site.block);
    let keys = parent
        .possible_keys(site)
        .ok_or(Decline("a `moved` block needs the keys of the instances, and they are not written out".into()))?;
    let block = |key: &String| {
        let old = site.scoped(|| {
            site.bind("PARENT", site.parent(Expr::parse(format!("{}{key}", site.address()))?));
            site.code(from)
        })?;
        let new_key = match (&parent, &resource.repetition) {
            (Repetition::One, Repetition::Count(_)) => "[0]".to_owned(),
            (Repetition::Count(_), Repetition::ForEach(_)) => key.replace('[', "[\"").replace(']', "\"]"),
            _ => key.clone(),
        };
        Ok(old.map(|old| moved(old.text(), &format!("{}{new_key}", resource.address))))
    };
    keys.iter().filter_map(|key| block(key).transpose()).collect()
}
