//! `tffix imports`: finds, in a plan, the new resources whose objects exist already.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::module::{Module, Value, Versions, World};
use crate::recipe::{Catalogue, Extract, ImportId, Rule, Verb};
use crate::rewrite::{Context, exists};
use crate::syntax::{Expr, Kind};

#[derive(Deserialize)]
struct Plan<'a> {
    /// Only a plan has it; a state is JSON too.
    #[serde(rename = "planned_values")]
    _planned: serde::de::IgnoredAny,
    #[serde(default, borrow)]
    resource_changes: Vec<Planned<'a>>,
    prior_state: Option<State<'a>>,
}

#[derive(Deserialize)]
struct Planned<'a> {
    address: String,
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(borrow)]
    change: Change<'a>,
}

#[derive(Deserialize)]
struct Change<'a> {
    actions: Vec<&'a str>,
    #[serde(borrow)]
    after: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct State<'a> {
    #[serde(borrow)]
    values: Option<StateValues<'a>>,
}

#[derive(Deserialize)]
struct StateValues<'a> {
    #[serde(borrow)]
    root_module: StateModule<'a>,
}

#[derive(Deserialize)]
struct StateModule<'a> {
    #[serde(default, borrow)]
    resources: Vec<Stored<'a>>,
    #[serde(default)]
    child_modules: Vec<StateModule<'a>>,
}

#[derive(Deserialize)]
struct Stored<'a> {
    mode: &'a str,
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(borrow)]
    values: Option<&'a RawValue>,
}

pub struct Import {
    pub address: String,
    pub id: String,
}

fn value_of(raw: Option<&RawValue>) -> Value {
    raw.and_then(|raw| serde_json::from_str::<serde_json::Value>(raw.get()).ok())
        .map_or(Value::Null, |json| (&json).into())
}

fn text_of(values: &Value, name: &str) -> Option<String> {
    values.get(&name.into()).text().filter(|text| !text.is_empty())
}

fn id_of(form: &ImportId, values: &Value) -> Option<String> {
    form.fill(str::to_owned, |name| text_of(values, name))
}

/// The error never quotes the plan, which holds secrets.
pub fn find(catalogue: &Catalogue, json: &[u8]) -> Result<Vec<Import>, String> {
    let plan: Plan = serde_json::from_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json)).map_err(|error| {
        let place = format!("line {}, column {}", error.line(), error.column());
        format!("this is not a plan in JSON ({place}); make one with `terraform plan -out=PLAN && terraform show -json PLAN`")
    })?;
    let mut stored = Vec::new();
    let mut modules = Vec::from_iter(plan.prior_state.and_then(|state| state.values).map(|values| values.root_module));
    while let Some(module) = modules.pop() {
        stored.extend(module.resources.into_iter().filter(|resource| resource.mode == "managed"));
        modules.extend(module.child_modules);
    }
    let mut created = FxHashMap::<&str, Vec<&Planned>>::default();
    for planned in
        plan.resource_changes.iter().filter(|it| it.change.actions == ["create"] && Expr::parse(&*it.address).is_ok())
    {
        created.entry(planned.kind).or_default().push(planned);
    }
    let (files, targets, module) = (BTreeMap::new(), BTreeMap::new(), Module::new(Default::default(), Vec::new()));
    let world = World::imagined(&catalogue.tables, &files);
    let versions = Versions::new(&world, &module, &targets, false);
    let cx = Context::new(&world, &module, &versions, false);
    let mut found = BTreeMap::new();
    for (rule, step) in catalogue
        .recipes()
        .flat_map(|recipe| &recipe.rules)
        .flat_map(|rule| rule.steps.iter().map(move |step| (rule, step)))
    {
        match &step.verb {
            Verb::Extract(verb) => found
                .extend(created.get(&*verb.into).into_iter().flat_map(|new| extracted(&cx, rule, verb, new, &stored))),
            Verb::Retype { to, import_id: Some(form) } => {
                found.extend(created.get(&**to).into_iter().flat_map(|new| retyped(rule, form, new, &stored)))
            }
            _ => {}
        }
    }
    Ok(found.into_iter().map(|(address, id)| Import { address, id }).collect())
}

fn retyped(rule: &Rule, form: &ImportId, new: &[&Planned], stored: &[Stored]) -> Vec<(String, String)> {
    let old = stored.iter().filter(|it| rule.selector.names.accepts(it.kind));
    let ids: FxHashSet<_> = old.filter_map(|it| id_of(form, &value_of(it.values))).collect();
    let import = |planned: &&Planned| {
        Some((planned.address.clone(), id_of(form, &value_of(planned.change.after)).filter(|id| ids.contains(id))?))
    };
    new.iter().filter_map(import).collect()
}

fn extracted(cx: &Context, rule: &Rule, verb: &Extract, new: &[&Planned], stored: &[Stored]) -> Vec<(String, String)> {
    let arguments = || verb.body.items().iter().filter_map(|item| Some((item.name(), item.value()?)));
    let link = arguments().find(|(_, code)| code.kind == Kind::Attribute && code.children()[0].text() == "$PARENT");
    let (Some((link, attribute)), Some(form)) = (link.map(|(name, code)| (name, code.name())), &verb.import_id) else {
        return Vec::new();
    };
    let parents = stored.iter().filter(|it| rule.selector.names.accepts(it.kind)).map(|it| value_of(it.values));
    let parents: FxHashMap<_, _> = parents.filter_map(|values| Some((text_of(&values, attribute)?, values))).collect();

    // An object that another address manages would be destroyed with that address.
    let is_key =
        |code: &Expr| verb.key.as_ref().is_some_and(|key| key.text() == code.text()) || code.kind == Kind::Bool;
    let identity = |values: &Value| -> Vec<_> {
        arguments()
            .filter(|(name, code)| *name == link || is_key(code))
            .map(|(name, _)| text_of(values, name))
            .collect()
    };
    let managed: FxHashSet<_> =
        stored.iter().filter(|it| it.kind == verb.into).map(|it| identity(&value_of(it.values))).collect();
    let import = |planned: &&Planned| {
        let values = value_of(planned.change.after);
        let parent = parents.get(&text_of(&values, link)?)?;
        let is_filled = |name: &String| {
            let inline = parent.get(&name.as_str().into());
            inline.entries().map_or(text_of(parent, name).is_some(), |entries| !entries.is_empty())
        };
        let is_there = match &verb.exists {
            Some(condition) => exists(cx, rule, condition, parent.clone(), values.clone()),
            None => verb.names.iter().any(is_filled),
        };
        Some((
            planned.address.clone(),
            id_of(form, &values).filter(|_| is_there && !managed.contains(&identity(&values)))?,
        ))
    };
    new.iter().filter_map(import).collect()
}
