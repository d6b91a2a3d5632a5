//! One rule on one resource: a fix, or the reason why there is none.

use super::class::fold;
use super::language::Setting;
use super::layout;
use super::literal::Literal;
use super::lookup::{Lookup, Place, Reader, Resolved};
use super::node::Node;
use super::rule::{PropertyPath, Rule, Test, Verb};
use super::shape::{Object, Shape};
use crate::edit::Edit;
use crate::rewrite::Report;
use crate::syntax::Span;

/// The resource options that list properties by name, folded.
const PATH_OPTIONS: [&str; 3] = ["ignorechanges", "replaceonchanges", "additionalsecretoutputs"];

/// What a rule makes of a resource that it matches.
pub struct Outcome {
    /// The whole construction.
    pub resource: Span,
    /// It and its statement, where a comment may silence the rule.
    pub holders: Vec<Span>,
    /// The first property that the verbs touch, or else the class.
    pub at: Span,
    /// The edits, which land together, or why they cannot be made.
    pub edits: Result<Vec<Edit>, String>,
    pub reports: Vec<Report>,
}

pub(super) struct Resource<'a, 't> {
    pub reader: &'a Reader<'t>,
    pub node: Node<'t>,
    pub class: Node<'t>,
    pub arguments: Option<Node<'t>>,
}

/// All that a fix does to one object.
struct Change<'t> {
    object: Object<'t>,
    removed: Vec<usize>,
    added: Vec<String>,
    /// Edits inside entries that stay.
    edits: Vec<Edit>,
}

#[derive(Default)]
struct Plan<'t> {
    changes: Vec<Change<'t>>,
    /// Entries for a resource that has no arguments yet.
    first_entries: Vec<String>,
    /// The values that go.
    dropped: Vec<Node<'t>>,
    at: Option<Span>,
}

impl<'t> Plan<'t> {
    fn change(&mut self, object: &Object<'t>) -> &mut Change<'t> {
        let index = self.changes.iter().position(|change| change.object.node == object.node).unwrap_or_else(|| {
            let (removed, added, edits) = Default::default();
            self.changes.push(Change { object: object.clone(), removed, added, edits });
            self.changes.len() - 1
        });
        &mut self.changes[index]
    }
}

impl<'t> Resource<'_, 't> {
    pub fn apply(&self, rule: &Rule) -> Option<Outcome> {
        if !rule.conditions.iter().all(|(path, test)| self.holds(path, test)) {
            return None;
        }
        let mut plan = Plan::default();
        let planned = rule.verbs.iter().try_for_each(|verb| self.plan(verb, &mut plan));
        let at = plan.at.take().unwrap_or_else(|| self.class.span());
        let edits = planned.and_then(|()| self.edits(plan));
        let reports: Vec<_> = rule.verbs.iter().filter_map(|verb| self.report(verb)).collect();
        let edits = match edits {
            Ok(edits) if edits.is_empty() && reports.is_empty() => return None,
            Ok(edits) if !edits.is_empty() => self.check_conditions(rule).map(|()| edits),
            other => other,
        };
        let is_statement =
            |node: &Node| ["_statement", "_declaration", "_pair"].iter().any(|end| node.kind().ends_with(end));
        let holders = [self.node].into_iter().chain(self.node.ancestors().find(is_statement)).map(Node::span).collect();
        Some(Outcome { resource: self.node.span(), holders, at, edits, reports })
    }

    fn find(&self, path: &[String]) -> Lookup<'t> {
        self.reader.find(self.arguments, path)
    }

    /// A path as this language writes it, for messages.
    fn spell(&self, path: &[String]) -> String {
        path.iter().map(|name| self.reader.dialect.spell(name)).collect::<Vec<_>>().join(".")
    }

    fn holds(&self, path: &[String], test: &Test) -> bool {
        let value = match self.find(path) {
            Lookup::Written(place) => self.reader.literal(place.property.value),
            Lookup::Absent => Some(Literal::Null),
            Lookup::Unknown => return false,
        };
        match test {
            Test::Present(wanted) => *wanted == (value != Some(Literal::Null)),
            Test::Equals(wanted) => value.as_ref() == Some(wanted),
        }
    }

    /// Editing an entry that something overrides does no harm, but another edit must not rest on it.
    fn check_conditions(&self, rule: &Rule) -> Result<(), String> {
        let is_doubtful = |path: &&PropertyPath| {
            matches!(self.find(path), Lookup::Written(place) if place.may_be_overridden)
                && rule.verbs.iter().filter_map(Verb::target).any(|target| target != *path)
        };
        let doubtful = rule.conditions.iter().map(|(path, _)| path).find(is_doubtful);
        doubtful.map_or(Ok(()), |path| Err(format!("other code may give `{}` another value", self.spell(path))))
    }

    fn report(&self, verb: &Verb) -> Option<Report> {
        let Verb::Report { message, help, at } = verb else { return None };
        let is_empty = |value: Node| value.text().chars().filter(|c| !c.is_whitespace()).eq("[]".chars());
        let written = at.iter().find_map(|path| match self.find(path) {
            Lookup::Written(place) if self.holds(path, &Test::Present(true)) && !is_empty(place.property.value) => {
                Some(place.key())
            }
            _ => None,
        });
        let at = written.or_else(|| at.is_empty().then(|| self.class.span()))?;
        Some(Report { at, message: message.clone(), help: help.clone() })
    }

    fn plan(&self, verb: &Verb, plan: &mut Plan<'t>) -> Result<(), String> {
        let Some(path) = verb.target() else { return Ok(()) };
        let place = match (self.find(path), verb) {
            (Lookup::Written(place), _) => place,
            (Lookup::Absent, Verb::Set(_, value)) if *value != Literal::Null => return self.add(path, value, plan),
            (Lookup::Unknown, Verb::Set(..)) => {
                return Err(format!("code that tffix cannot follow may set `{}`", self.spell(path)));
            }
            _ => return Ok(()),
        };
        if matches!(verb, Verb::Set(_, value) if self.holds(path, &Test::Equals(value.clone()))) {
            return Ok(());
        }
        plan.at.get_or_insert_with(|| place.entry());
        let name = place.property.name();
        if place.shared {
            return Err(format!("`{name}` is in an object that other code uses too"));
        }
        if place.hides && !matches!(verb, Verb::Set(..)) {
            return Err(format!("without `{name}`, an earlier entry may supply another value"));
        }
        if let Some(new_path) = verb.new_path() {
            return self.rename(path, &new_path, &place, plan);
        }
        if self.reader.has_effects(place.property.value) {
            return Err(format!("the value of `{name}` may do more than give a value"));
        }
        plan.dropped.push(place.property.value);
        let change = plan.change(&place.object);
        match verb {
            Verb::Set(_, value) => change.edits.push(self.overwrite(&place, value)),
            _ => change.removed.push(place.index),
        }
        Ok(())
    }

    fn rename(
        &self,
        old_path: &[String],
        new_path: &[String],
        place: &Place<'t>,
        plan: &mut Plan<'t>,
    ) -> Result<(), String> {
        let Some((old, to)) = old_path.last().zip(new_path.last()) else { return Ok(()) };
        if !matches!(self.find(new_path), Lookup::Absent) {
            return Err(format!("`{}` may be set already", self.spell(new_path)));
        }
        if self.options_name(old, place) {
            return Err(format!("the resource's options may name `{old}`"));
        }
        let (dialect, property) = (self.reader.dialect, &place.property);
        let mut key = dialect.spell(to);
        if property.is_shorthand() {
            key = dialect.entry(Some(&place.object), &key, property.name());
        }
        plan.change(&place.object).edits.push(self.node.edit(property.key.clone(), key));
        Ok(())
    }

    /// Whether a string after `ignoreChanges` or `replaceOnChanges` is a path through the property.
    fn options_name(&self, name: &str, place: &Place<'t>) -> bool {
        let is_option =
            |node: &Node| node.first_child().is_none() && PATH_OPTIONS.contains(&fold(node.text()).as_str());
        let is_step = |step: &str| step == name || step == place.property.name();
        self.node.walk().skip_while(|node| !is_option(node)).any(|node| {
            !place.entry().contains(&node.span()) && matches!(self.reader.literal(node), Some(Literal::String(path)) if path.split(['.', '[']).any(is_step))
        })
    }

    fn overwrite(&self, place: &Place<'t>, value: &Literal) -> Edit {
        let (dialect, old) = (self.reader.dialect, place.property.value);
        let code = self.write(value, Some(old));
        match old.kind() {
            _ if place.property.is_shorthand() => {
                old.edit(old.range(), dialect.entry(Some(&place.object), old.text(), &code))
            }
            // These stand in for no value and for several.
            ":" => old.insert(old.end(), format!(" {code}")),
            "argument_list" => old.edit(old.range(), format!("({code})")),
            _ => old.edit(old.range(), code),
        }
    }

    fn write(&self, value: &Literal, old: Option<Node<'t>>) -> String {
        let quote_of = |node: Node| node.kind().starts_with("string").then(|| node.text().chars().next()).flatten();
        let mut quotes = old.into_iter().chain(self.node.walk()).filter_map(quote_of);
        let quote = quotes.find(|quote| matches!(quote, '"' | '\'')).unwrap_or('"');
        self.reader.dialect.write(value, &Setting { names: &self.reader.names, old, quote })
    }

    fn add(&self, path: &[String], value: &Literal, plan: &mut Plan<'t>) -> Result<(), String> {
        let Some((name, parents)) = path.split_last() else { return Ok(()) };
        let (holder, shared) = match self.find(parents) {
            _ if parents.is_empty() => (self.arguments, false),
            Lookup::Written(place) => (Some(place.property.value), place.shared),
            _ => (None, false),
        };
        let dialect = self.reader.dialect;
        let entry = |object: Option<&Object>| dialect.entry(object, &dialect.spell(name), &self.write(value, None));
        match holder.map(|holder| self.reader.resolve(holder)) {
            Some(holder) if holder.shared || shared => {
                return Err(format!("`{}` would go in an object that other code uses too", self.spell(path)));
            }
            Some(Resolved { shape: Shape::Object(object), .. }) => {
                plan.change(&object).added.push(entry(Some(&object)))
            }
            _ if parents.is_empty() => plan.first_entries.push(entry(None)),
            _ => return Err(format!("there is no `{}` to set `{}` in", self.spell(parents), dialect.spell(name))),
        }
        Ok(())
    }

    fn edits(&self, plan: Plan<'t>) -> Result<Vec<Edit>, String> {
        let dialect = self.reader.dialect;
        if let Some(orphan) = self.reader.orphan(&plan.dropped) {
            return Err(format!("`{orphan}` would be unused, which does not compile"));
        }
        let mut edits = Vec::new();
        if !plan.first_entries.is_empty() {
            let edit = dialect.first_arguments(self.node, &plan.first_entries);
            edits.push(edit.ok_or("the resource has no arguments to add to")?);
        }
        let objects: Vec<_> = plan.changes.iter().map(|change| change.object.node).collect();
        for mut change in plan.changes {
            change.removed.sort_unstable();
            edits.append(&mut change.edits);
            edits.extend(layout::rearrange(&change.object, &change.removed, &change.added));
        }
        Ok(dialect.format(&objects, edits))
    }
}
