//! Checks a `pulumi` or `construct` rule. These take literal values and a few of the verbs.

use super::code::{Fault, fault};
use super::format::{EditFile, Renaming, RuleFile, Strings, Wanted, listed};
use super::verbs::{left_over, needed};
use crate::program::{Class, Literal, PropertyPath, Rule, Test, Verb};
use crate::syntax::{Expr, Kind};

const PROGRAM_RULE: &str = "a `pulumi` or `construct` rule";

pub fn compile(file: RuleFile) -> Result<Rule, Fault> {
    if let Some(key) = foreign_key(&file) {
        return fault(key, format!("`{key}` does not go with {PROGRAM_RULE}"));
    }
    let tokens = classes(&file.pulumi, Class::pulumi, "a Pulumi type token, such as `package:module/thing:Thing`")?;
    let constructs = classes(&file.construct, Class::construct, "a Terraform resource type")?;
    let condition = |(name, wanted): (String, Wanted)| match wanted {
        Wanted::Present(present) => Ok((path(&name)?, Test::Present(present))),
        Wanted::Pattern(code) => Ok((path(&name)?, Test::Equals(literal(&code)?))),
    };
    let conditions = file.arguments.into_iter().map(condition).collect::<Result<_, _>>()?;
    let verbs = file.edit.into_iter().map(verbs).collect::<Result<Vec<_>, _>>()?.concat();
    if verbs.is_empty() {
        return fault("edit", "a rule needs at least one verb");
    }
    check_apart(&verbs)?;
    Ok(Rule { classes: [tokens, constructs].concat(), conditions, verbs, help: file.help })
}

fn foreign_key(file: &RuleFile) -> Option<&'static str> {
    macro_rules! set_keys {
        ($($option:ident)*; $($key:literal $list:ident)*) => {
            [$((stringify!($option), file.$option.is_some()),)* $(($key, !file.$list.is_empty()),)*]
        };
    }
    let keys = set_keys!(resource data module provider block inside when marker no_marker evidence broken;
        "let" names "versions" versions "crossing" crossing "with" with "require" require);
    keys.into_iter().find_map(|(key, is_set)| is_set.then_some(key))
}

fn classes(names: &Option<Strings>, read: fn(&str) -> Option<Class>, what: &str) -> Result<Vec<Class>, Fault> {
    let class = |name: &String| read(name).map_or_else(|| fault(name, format!("`{name}` is not {what}")), Ok);
    listed(names).iter().map(class).collect()
}

fn path(dotted: &str) -> Result<PropertyPath, Fault> {
    let is_name = |name: &str| name.starts_with(char::is_lowercase) && name.chars().all(char::is_alphanumeric);
    if !dotted.split('.').all(is_name) {
        return fault(dotted, format!("`{dotted}` is not a property in camel case, such as `domainName`"));
    }
    Ok(dotted.split('.').map(String::from).collect())
}

fn paths(dotted: Option<Strings>) -> Result<Vec<PropertyPath>, Fault> {
    listed(&dotted).iter().map(|dotted| path(dotted)).collect()
}

fn literal(code: &str) -> Result<Literal, Fault> {
    let literal = Expr::parse(code.trim()).ok().and_then(|expr| match expr.kind {
        Kind::Null => Some(Literal::Null),
        Kind::Bool => Some(Literal::Bool(expr.text() == "true")),
        Kind::String => expr.string().map(Literal::String),
        _ => Literal::number(expr.text()),
    });
    let cause = || format!("{PROGRAM_RULE} takes only a quoted string, a number, `true`, `false` or `null`");
    literal.map_or_else(|| fault(code, cause()), Ok)
}

fn verbs(mut edit: EditFile) -> Result<Vec<Verb>, Fault> {
    let verbs = if edit.remove.is_some() {
        paths(edit.remove.take())?.into_iter().map(Verb::Remove).collect()
    } else if let Some(Renaming::Paths(old)) = edit.rename.take_if(|it| matches!(it, Renaming::Paths(_))) {
        let to = needed(edit.to.take(), "rename", "to")?;
        if path(&to)?.len() > 1 {
            return fault(&to, "`to` is one name: a property stays in its object");
        }
        paths(Some(old))?.into_iter().map(|path| Verb::Rename { path, to: to.clone() }).collect()
    } else if let Some(values) = edit.set.take() {
        values.iter().map(|(name, code)| Ok(Verb::Set(path(name)?, literal(code)?))).collect::<Result<_, _>>()?
    } else if let Some(message) = edit.report.take() {
        vec![Verb::Report { message, help: edit.help.take(), at: paths(edit.at.take())? }]
    } else {
        Vec::new()
    };
    match left_over(&edit).or(edit.when.map(|_| "when")) {
        Some(key) => {
            fault(key, format!("`{key}` does not go here: {PROGRAM_RULE} can `remove`, `rename`, `set` or `report`"))
        }
        None => Ok(verbs),
    }
}

/// The verbs all see the same code, so two on one property would contradict each other.
fn check_apart(verbs: &[Verb]) -> Result<(), Fault> {
    let touched: Vec<_> =
        verbs.iter().flat_map(|verb| verb.target().cloned().into_iter().chain(verb.new_path())).collect();
    for (position, path) in touched.iter().enumerate() {
        if touched[..position].iter().any(|other| path.starts_with(other) || other.starts_with(path)) {
            let name = path.join(".");
            return fault(&name, format!("two verbs change `{name}`; give each its own rule"));
        }
    }
    Ok(())
}
