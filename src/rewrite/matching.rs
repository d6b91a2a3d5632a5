//! Finds where a rule holds, and runs its verbs there.

use super::site::Site;
use super::term::{Address, Nested, Term};
use super::{Context, Decline, Fix, Report, decline, suppression, verbs};
use crate::edit::settle;
use crate::module::{AttributeUse, Role, call_source, graph};
use crate::recipe::{Path, Phase, Rule, Step, Subject, Verb, Wanted};
use crate::syntax::{Expr, Item, Kind, Span, pattern};

pub enum Outcome {
    /// Its edits may be none, where it only reports.
    Fix {
        fix: Fix,
        is_broken: bool,
        otherwise: Otherwise,
    },
    Declined {
        report: Report,
        is_broken: bool,
    },
    /// The rule's selector matches, and this is why the rest does not.
    Skipped(Report),
}

/// How to report a fix that cannot be made after all.
pub struct Otherwise {
    pub has_evidence: bool,
    pub help: Option<String>,
}

/// A condition that is not true, in words.
struct Skip(String);

fn selects(cx: &Context, rule: &Rule, block: &Item) -> bool {
    let selector = &rule.selector;
    match (selector.subject, block.keyword()) {
        (Subject::Module, "module") => {
            call_source(cx.module, block).is_some_and(|source| selector.names.accepts(&source))
        }
        _ if cx.module.is_terragrunt() => false,
        (Subject::Resource, "resource") | (Subject::Data, "data") | (Subject::Provider, "provider") => {
            selector.names.accepts(block.label(0))
        }
        (Subject::Block, keyword) => selector.names.accepts(keyword),
        _ => false,
    }
}

/// Tries a rule on a top-level block. `is_named` says that the user vouches for its marker or crossing.
pub fn run_rule(cx: &Context, id: &str, rule: &Rule, is_named: bool, block: &Item) -> Vec<Outcome> {
    let Some(body) = block.body().filter(|_| selects(cx, rule, block)) else { return Vec::new() };
    let found;
    let site = Site::new(cx, id, rule, block, Nested::new(&block.span, body));
    let sites = match (&rule.inside, rule.references()) {
        (Some(paths), _) => {
            let blocks = site.find(&site.here, paths).into_iter().flat_map(|place| place.contents(true));
            blocks.map(|here| Site::new(cx, id, rule, block, here)).collect()
        }
        // Finding references parses the whole module, which the versions may spare.
        (None, Some(_)) if !cx.explains && site.check_versions().is_err() => Vec::new(),
        (None, Some(names)) => {
            found = cx.module.find_attribute_uses(block);
            let uses = found.iter().filter(|found| names.accepts(&found.name));
            uses.map(|found| Site::new(cx, id, rule, block, site.here.clone()).at_reference(found)).collect()
        }
        (None, None) => vec![site],
    };
    sites.iter().filter_map(|site| site.run(is_named)).collect()
}

impl<'a> Site<'a> {
    fn at_reference(mut self, found: &'a AttributeUse) -> Self {
        self.reference = Some(found);
        self.bind("MATCH", Term::Code(found.expr.clone()));
        self.bind("KEY", Term::text(&found.name));
        let node = graph::node_at(self.module(), &found.block, &found.expr.span)
            .unwrap_or_else(|| found.block.keyword().to_owned());
        if let Ok(code) = Expr::parse(graph::address_of_node(&node)) {
            self.bind("USER", Term::Address(Address { code, block: found.block.clone(), node }));
        }
        self
    }

    fn run(&self, is_named: bool) -> Option<Outcome> {
        let skipped = |reason: String| {
            self.cx.explains.then(|| Outcome::Skipped(Report { at: self.location(), message: reason, help: None }))
        };
        let obstacle = match self.check(is_named) {
            Ok(obstacle) => obstacle,
            Err(Skip(reason)) => return skipped(reason),
        };
        let mut fix = Fix::default();
        let result = match self.unmet_requirement() {
            Some(unmet) => Err(unmet),
            None => self.rule.steps.iter().try_for_each(|step| verbs::run(self, step, &mut fix)),
        };
        if result.is_ok() && fix.edits.is_empty() && fix.reports.is_empty() {
            return skipped("nothing there needs the change".into());
        }
        let at = fix.at.clone().or_else(|| self.first_place()).unwrap_or_else(|| self.location());
        // An obstacle stops edits. What the rule only reports stands.
        let result = match obstacle.filter(|_| !fix.edits.is_empty() || result.is_err()) {
            Some(obstacle) => Err(obstacle),
            None => result.and_then(|()| self.finish(&mut fix)),
        };
        let marked = |span: &Span| self.is_suppressed(span) || suppression::covers_directive(span, self.id);
        if self.is_suppressed(&at) || fix.edits.iter().any(|edit| !edit.span.text().is_empty() && marked(&edit.span)) {
            return skipped("a `tffix:ignore` comment covers it".into());
        }
        let otherwise = Otherwise {
            has_evidence: self.holds(&self.rule.evidence),
            help: self.rule.help.as_ref().and_then(|help| self.message(help).ok()),
        };
        let is_broken = self.rule.broken.as_ref().is_some_and(|it| self.holds(it));
        match result {
            Ok(()) => {
                fix.at = Some(at);
                Some(Outcome::Fix { fix, is_broken, otherwise })
            }
            Err(Decline(reason)) if otherwise.has_evidence => {
                Some(Outcome::Declined { report: Report { at, message: reason, help: otherwise.help }, is_broken })
            }
            Err(Decline(reason)) => skipped(reason),
        }
    }

    /// The first thing that a verb of the rule would act on.
    fn first_place(&self) -> Option<Span> {
        self.rule.steps.iter().find_map(|step| match (&step.places, &step.verb) {
            (Some(places), _) => {
                let found = self.find(&self.here, &places.paths);
                found.iter().find(|place| !self.candidates(step, place).is_empty()).map(|place| place.location())
            }
            (None, Verb::Extract(extract)) => {
                extract.names.iter().find_map(|name| self.here.body.named(name).next()).map(Item::heading)
            }
            _ => None,
        })
    }

    /// Whether the rule holds, cheapest questions first. What it returns would decline a fix.
    fn check(&self, is_named: bool) -> Result<Option<Decline>, Skip> {
        let rule = self.rule;
        self.check_arguments()?;
        if let Some((text, wanted)) = &rule.marker {
            let comments = self.block.span.leading_comments();
            let is_marked = is_named
                || self.block.span.source.header().contains(text)
                || comments.iter().any(|it| it.text().contains(text));
            if is_marked != *wanted {
                return Err(Skip(format!("the code is {}marked `{text}`", if is_marked { "" } else { "not " })));
            }
        }
        let needs_place =
            |step: &Step| step.places.is_some() || matches!(&step.verb, Verb::Extract(it) if it.items.is_none());
        if rule.steps.iter().all(needs_place) && self.first_place().is_none() {
            return Err(Skip("it has no argument that the rule would change".into()));
        }
        self.check_versions()?;
        if rule.phase() == Phase::Language && self.cx.versions.stays_legacy() {
            return Err(Skip("the module runs on Terraform 0.11, and no `--target` moves it".into()));
        }
        let mut obstacle = None;
        if let Some((name, version)) = rule.crossing.as_ref().filter(|_| !is_named) {
            match self.cx.versions.crosses(name, *version) {
                Some(true) => {}
                Some(false) => return Err(Skip(format!("no `--target` takes the module across {name} {version}"))),
                None => {
                    let advice = format!("if it was written for an older one, pass `--select {}`", self.id);
                    obstacle = Some(Decline(format!(
                        "nothing proves that the code is from before {name} {version}; {advice}"
                    )));
                }
            }
        }
        for (name, companion) in &rule.with {
            let bound = self.bind_companion(name, companion);
            obstacle = obstacle
                .or(bound.ok_or_else(|| Skip(format!("not exactly one `{}` refers to it", companion.resource)))?.err());
        }
        match self.failing(&rule.when) {
            Some((condition, is_false)) => {
                Err(Skip(format!("`{}` is {}", condition.text(), if is_false { "false" } else { "unknown" })))
            }
            None => Ok(obstacle),
        }
    }

    fn check_versions(&self) -> Result<(), Skip> {
        for (name, range) in &self.rule.versions {
            match self.version_within(name, *range) {
                Some(true) => {}
                Some(false) => return Err(Skip(format!("it is not for this version of {name}"))),
                None => {
                    return Err(Skip(format!(
                        "it is not for every version of {name} that may run here; `--target {name}=VERSION` settles that"
                    )));
                }
            }
        }
        Ok(())
    }

    fn check_arguments(&self) -> Result<(), Skip> {
        for (path, wanted) in &self.rule.arguments {
            let places = self.find(&self.here, std::slice::from_ref(path));
            let is_present =
                places.iter().any(|place| place.item.value().is_none_or(|value| value.bare().kind != Kind::Null));
            let name = if let Path::Dotted(name) = path { name } else { "the table's arguments" };
            match wanted {
                Wanted::Present if !is_present => return Err(Skip(format!("`{name}` is not set"))),
                Wanted::Absent if is_present => return Err(Skip(format!("`{name}` is set"))),
                Wanted::Pattern(form) => {
                    let captures = places.iter().find_map(|place| pattern::matches(form, place.item.value()?));
                    let captures =
                        captures.ok_or_else(|| Skip(format!("`{name}` does not match `{}`", form.text())))?;
                    captures.into_iter().for_each(|(name, code)| self.bind(&name, Term::Code(code)));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn unmet_requirement(&self) -> Option<Decline> {
        let (_, message) =
            self.rule.require.iter().find(|(condition, _)| !self.holds(std::slice::from_ref(condition)))?;
        Some(self.message(message).map_or_else(|decline| decline, Decline))
    }

    fn finish(&self, fix: &mut Fix) -> Result<(), Decline> {
        let is_json = |span: &Span| self.module().file_of(span).is_some_and(|file| file.role == Role::Json);
        if let Some(edit) = fix.edits.iter().find(|edit| is_json(&edit.span)) {
            return decline(format!("{} is JSON, which tffix does not edit", edit.span.source.file_name()));
        }
        // A new value is right whatever overrides it. Anything else must see the merged block.
        let keeps_shape = |verb: &Verb| {
            matches!(
                verb,
                Verb::Rewrite { .. } | Verb::References { .. } | Verb::Index(_) | Verb::AsArgument | Verb::AsBlocks
            )
        };
        if !self.rule.steps.iter().all(|step| keeps_shape(&step.verb))
            && !fix.edits.is_empty()
            && self.module().files.iter().any(|file| file.is_override)
        {
            let body = self.block.body();
            let changed: Vec<_> = body
                .map_or(&[][..], |body| body.items())
                .iter()
                .filter(|item| {
                    fix.edits.iter().any(|edit| edit.span.contains(&item.span) || item.span.contains(&edit.span))
                })
                .map(Item::name)
                .collect();
            self.check_overrides(&changed)?;
        }
        fix.edits = settle(std::mem::take(&mut fix.edits))
            .ok_or(Decline("two verbs of the recipe change the same code".into()))?;
        Ok(())
    }
}
