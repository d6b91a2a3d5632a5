//! Checks one entry of a rule's `edit`. Each verb takes the keys that it knows, and none may be left over.

use indexmap::IndexMap;

use super::code::{Checker, Fault, fault};
use super::format::{EditFile, Renaming, Strings, listed};
use super::{Extract, ImportId, Names, Places, Step, Verb};
use crate::syntax::text;

pub(super) fn needed<T>(value: Option<T>, verb: &str, key: &str) -> Result<T, Fault> {
    value.map_or_else(|| fault(verb, format!("`{verb}` needs `{key}`")), Ok)
}

fn name(value: Option<String>, verb: &str, key: &str) -> Result<String, Fault> {
    let name = needed(value, verb, key)?;
    if name.split('.').all(text::is_identifier) {
        Ok(name)
    } else {
        fault(&name, format!("`{name}` is not a name in HCL"))
    }
}

fn all(strings: &mut Option<Strings>) -> Vec<String> {
    listed(&strings.take()).to_vec()
}

fn renames(edit: &mut EditFile) -> Result<Vec<(String, String)>, Fault> {
    match edit.rename.take() {
        Some(Renaming::Names(names)) => Ok(names.into_iter().collect()),
        Some(Renaming::Paths(_)) => fault("rename", "here `rename` is a table of old and new names"),
        None => Ok(Vec::new()),
    }
}

fn import_id(edit: &mut EditFile) -> Result<Option<ImportId>, Fault> {
    edit.import_id.take().map(|form| ImportId::parse(&form).or_else(|cause| fault(&form, cause))).transpose()
}

pub fn compile(mut edit: EditFile, checker: &mut Checker) -> Result<Step, Fault> {
    let takes_table = edit.extract.is_some() || edit.nest.is_some();
    let renamed = match &edit.rename {
        Some(Renaming::Paths(paths)) if !takes_table => Some(paths.clone()),
        _ => None,
    };
    let paths = [
        &edit.remove,
        &edit.rewrite,
        &edit.replace,
        &edit.nest,
        &edit.as_blocks,
        &edit.as_argument,
        &edit.variable,
        &edit.at,
        &renamed,
    ];
    let places = match paths.into_iter().find(|paths| paths.is_some()) {
        Some(paths) => {
            checker.bind(&["VALUE", "KEY", "HERE", "TAG", "MATCH"]);
            let from = edit.from.take().map(|pattern| checker.pattern(&pattern)).transpose()?;
            Some(Places {
                paths: checker.paths(listed(paths))?,
                from,
                anywhere: edit.anywhere.take().unwrap_or_default(),
            })
        }
        None => None,
    };
    if edit.share.is_some() {
        checker.bind(&["OTHER", "VALUE"]);
    }
    let when = checker.conditions(&all(&mut edit.when))?;
    let verb = verb(&mut edit, checker)?;
    match left_over(&edit) {
        Some(key) => {
            fault(key, format!("`{key}` does not go with this verb; an entry of `edit` has one verb and its options"))
        }
        None => Ok(Step { when, places, verb }),
    }
}

fn verb(edit: &mut EditFile, checker: &mut Checker) -> Result<Verb, Fault> {
    Ok(if edit.extract.is_some() {
        Verb::Extract(extract(edit, checker)?.into())
    } else if edit.nest.take().is_some() {
        Verb::Nest { into: name(edit.into.take(), "nest", "into")?, renames: renames(edit)? }
    } else if edit.remove.take().is_some() {
        Verb::Remove
    } else if edit.rewrite.take().is_some() {
        Verb::Rewrite { to: checker.template(&needed(edit.to.take(), "rewrite", "to")?)? }
    } else if edit.rename.take_if(|it| matches!(it, Renaming::Paths(_))).is_some() {
        let value = edit.value.take().or_else(|| edit.map.take().map(value_map));
        Verb::Rename { to: name(edit.to.take(), "rename", "to")?, value: checker.optional(value.as_ref())? }
    } else if let Some(values) = edit.set.take() {
        let entry = |(key, code): (String, String)| Ok((name(Some(key), "set", "")?, checker.template(&code)?));
        Verb::Set(values.into_iter().map(entry).collect::<Result<_, _>>()?)
    } else if let Some(body) = edit.insert.take() {
        Verb::Insert(checker.body(&body)?)
    } else if edit.replace.take().is_some() {
        Verb::Replace { body: checker.body(&needed(edit.body.take(), "replace", "body")?)?, drop: all(&mut edit.drop) }
    } else if edit.as_blocks.take().is_some() {
        Verb::AsBlocks
    } else if edit.as_argument.take().is_some() {
        Verb::AsArgument
    } else if edit.variable.take().is_some() {
        Verb::Variable {
            constraint: edit.constraint.take().unwrap_or("string".into()),
            sensitive: edit.sensitive.take().unwrap_or_default(),
        }
    } else if edit.retype.is_some() {
        Verb::Retype { to: name(edit.retype.take(), "retype", "")?, import_id: import_id(edit)? }
    } else if edit.references.is_some() {
        let names = Names::new(all(&mut edit.references));
        Verb::References { names, to: checker.optional(edit.to.take().as_ref())? }
    } else if edit.index.is_some() {
        Verb::Index(all(&mut edit.index))
    } else if let Some(shared) = edit.share.take() {
        let (resource, argument) = needed(shared.split_once('.'), "share", "TYPE.ARGUMENT")?;
        Verb::Share { resource: resource.into(), argument: argument.into() }
    } else if let Some(address) = edit.drop_dependency.take() {
        Verb::DropDependency(checker.template(&address)?)
    } else if let Some(blocks) = edit.append.take() {
        checker.bind(&["NEW"]);
        Verb::Append { blocks: checker.body(&blocks)?, name: checker.optional_message(edit.name.take().as_ref())? }
    } else if edit.raise_constraints.take().is_some() {
        Verb::RaiseConstraints
    } else if let Some(message) = edit.report.take() {
        edit.at = None;
        Verb::Report { message: checker.message(&message)?, help: checker.optional_message(edit.help.take().as_ref())? }
    } else {
        return fault(
            "edit",
            "an entry of `edit` needs a verb, such as `remove`, `rewrite`, `set`, or `rename` with `to`",
        );
    })
}

/// A table of old and new values as one template, which a literal reduces to its entry.
fn value_map(map: IndexMap<String, String>) -> String {
    if let (Some(yes), Some(no), 2) = (map.get("true"), map.get("false"), map.len()) {
        return format!("$VALUE ? {yes} : {no}");
    }
    let entries: Vec<_> = map.iter().map(|(old, new)| format!("{} = {new}", text::object_key(old))).collect();
    format!("lookup({{ {} }}, $VALUE, $VALUE)", entries.join(", "))
}

fn extract(edit: &mut EditFile, checker: &mut Checker) -> Result<Extract, Fault> {
    checker.bind(&["ITEM", "INDEX"]);
    let (body, renames) = match edit.body.take() {
        Some(body) => (body, Vec::new()),
        None => {
            let set: String =
                edit.set.take().iter().flatten().map(|(name, code)| format!("{name} = {code}\n")).collect();
            (set + "$REST = $ITEM\n", renames(edit)?)
        }
    };
    let names = all(&mut edit.extract);
    checker.reads.extend(names.iter().cloned());
    Ok(Extract {
        names,
        into: name(edit.into.take(), "extract", "into")?,
        key: checker.optional(edit.key.take().as_ref())?,
        body: checker.body(&body)?,
        renames,
        drop: all(&mut edit.drop),
        name: checker.optional_message(edit.name.take().as_ref())?,
        only: checker.conditions(&all(&mut edit.only))?,
        items: checker.optional(edit.items.take().as_ref())?,
        enabled: checker.optional(edit.enabled.take().as_ref())?,
        carry: all(&mut edit.carry),
        keep: edit.keep.take().unwrap_or_default(),
        waits: edit.waits.take().unwrap_or_default(),
        moved_from: checker.optional(edit.moved_from.take().as_ref())?,
        import_id: import_id(edit)?,
        import_when: checker.conditions(&all(&mut edit.import_when))?,
        exists: {
            checker.bind(&["NEW"]);
            checker.optional(edit.exists.take().as_ref())?
        },
    })
}

/// The first key that is still set.
pub(super) fn left_over(edit: &EditFile) -> Option<&'static str> {
    macro_rules! first_set {
        ($($field:ident)*) => { [$((stringify!($field), edit.$field.is_some())),*].into_iter().find(|(_, set)| *set).map(|(key, _)| key) };
    }
    first_set!(remove rewrite rename set insert replace nest as_blocks as_argument variable retype references index share
        drop_dependency append raise_constraints report from to anywhere value map body into drop constraint sensitive at help
        name key only items enabled carry keep waits moved_from import_id import_when exists)
}
