//! One round: the fixes that can be made together, and what is left to say if there are none.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::draft::{Anchor, Draft};
use super::settings::CONSTRAINTS;
use super::{Access, NextStep, Outcome, Settings, cycle};
use crate::discover::Candidate;
use crate::edit::Patch;
use crate::module::TERRAFORM;
use crate::recipe::{Phase, Recipe, Rule};
use crate::rewrite::{self, Context, Decline, Fix, IMPORTS_FILE, IMPORTS_HEADER, Otherwise, Report};
use crate::syntax::{Item, Span};

/// A diagnostic whose place is not final yet.
#[derive(Clone)]
pub struct Remark {
    pub outcome: Outcome,
    pub recipe: String,
    pub message: String,
    pub help: Option<String>,
    pub at: Anchor,
}

#[derive(Default)]
pub struct Harvest {
    pub patches: BTreeMap<PathBuf, Patch>,
    /// The fixes that the patches make, and what remains to do after them.
    pub made: Vec<Remark>,
    /// True of the module as it stands. If a fix was made, the next round finds them again.
    pub standing: Vec<Remark>,
    pub next_steps: Vec<NextStep>,
    /// The first declined fix that an upgrade cannot do without.
    pub blocks_upgrade: Option<Remark>,
}

pub struct Round<'a> {
    pub cx: &'a Context<'a>,
    pub draft: &'a Draft<'a>,
    pub settings: &'a Settings,
    pub access: &'a Access,
    /// Whether fixes count wherever they start, as in an upgrade.
    pub takes_all: bool,
    pub harvest: Harvest,
    /// The rule that edits each top-level block, by the block's file and start.
    pub claims: FxHashMap<(usize, usize), Candidate>,
}

fn key(block: &Item) -> (usize, usize) {
    (std::sync::Arc::as_ptr(&block.span.source).addr(), block.span.start)
}

impl Round<'_> {
    pub fn run(&mut self, candidate: Candidate, block: &Item) {
        if self.claims.get(&key(block)).is_some_and(|claim| *claim != candidate) {
            return;
        }
        let (recipe, rule) = self.settings.rule(candidate);
        let is_applied = self.settings.applies(&recipe.id, recipe.safety);
        let outcomes = rewrite::run_rule(
            self.cx,
            &recipe.id,
            rule,
            self.settings.options.selection.vouches_for(&recipe.id, rule),
            block,
        );
        // The block may have been parsed alone. Nothing is said of it unless all of its file parses.
        for outcome in outcomes.into_iter().filter(|_| self.cx.module.block_at(&block.span).is_some()) {
            match outcome {
                rewrite::Outcome::Skipped(report) => self.say(Outcome::Skipped, recipe, report),
                rewrite::Outcome::Declined { report, .. } if is_applied => self.decline(recipe, Some(rule), report),
                rewrite::Outcome::Fix { fix, .. } if fix.edits.is_empty() => {
                    fix.reports
                        .into_iter()
                        .filter(|_| is_applied)
                        .for_each(|report| self.say(Outcome::Finding, recipe, report));
                }
                rewrite::Outcome::Fix { fix, otherwise, .. } if is_applied => {
                    self.offer(candidate, recipe, Some(rule), fix, otherwise)
                }
                rewrite::Outcome::Fix { fix, is_broken, .. } => self.hold(recipe, fix.at, is_broken),
                rewrite::Outcome::Declined { report, is_broken } => {
                    self.hold(recipe, is_broken.then_some(report.at), true)
                }
            }
        }
    }

    fn is_wanted(&self, recipe: &Recipe, at: &Span) -> bool {
        let path = &at.source.path;
        (self.takes_all || self.access.selects(path))
            && !self.access.hides(path)
            && !self.settings.ignores_at(path, &recipe.id)
    }

    fn remark(&self, outcome: Outcome, recipe: &Recipe, report: Report) -> Remark {
        Remark {
            outcome,
            recipe: recipe.id.clone(),
            message: report.message,
            help: report.help,
            at: self.draft.anchor(&report.at),
        }
    }

    pub fn say(&mut self, outcome: Outcome, recipe: &Recipe, report: Report) {
        if self.is_wanted(recipe, &report.at) {
            self.harvest.standing.push(self.remark(outcome, recipe, report));
        }
    }

    pub fn hold(&mut self, recipe: &Recipe, at: Option<Span>, is_broken: bool) {
        if let Some(at) = at {
            let help = Some("this is a migration: `tffix --migrate` applies it".to_owned());
            self.say(Outcome::Held { is_broken }, recipe, Report { at, message: recipe.summary.clone(), help });
        }
    }

    /// `rule` is `None` for raising a constraint, and in a program.
    pub fn decline(&mut self, recipe: &Recipe, rule: Option<&Rule>, report: Report) {
        let report = Report { message: format!("{}: not done, because {}", recipe.summary, report.message), ..report };
        let is_essential = rule.is_none_or(|rule| {
            rule.phase() == Phase::Crossing
                && rule.crossing.as_ref().is_some_and(|(name, _)| self.cx.versions.is_behind(name))
        });
        if is_essential && self.takes_all && self.harvest.blocks_upgrade.is_none() {
            self.harvest.blocks_upgrade = Some(self.remark(Outcome::Finding, recipe, report));
        } else {
            self.say(Outcome::Finding, recipe, report);
        }
    }

    pub fn offer(
        &mut self,
        candidate: Candidate,
        recipe: &Recipe,
        rule: Option<&Rule>,
        fix: Fix,
        otherwise: Otherwise,
    ) {
        // A constraint follows the code wherever it is written, and an upgrade must not pass over hidden code.
        let counts = |at: &Span| {
            recipe.id == CONSTRAINTS
                || self.is_wanted(recipe, at)
                || (self.takes_all && self.access.hides(&at.source.path))
        };
        let Some(at) = fix.at.clone().filter(counts) else { return };
        let module = self.cx.module;
        let touched: Vec<_> = fix
            .edits
            .iter()
            .filter_map(|edit| module.block_at(&edit.span))
            .chain(module.block_at(&at))
            .map(key)
            .collect();
        let overlaps = |span: &Span| {
            self.harvest.patches.get(&span.source.path).is_some_and(|patch| patch.overlaps(&span.range()))
        };
        if touched.iter().any(|block| self.claims.get(block).is_some_and(|claim| *claim != candidate))
            || fix.edits.iter().any(|edit| overlaps(&edit.span))
        {
            return;
        }
        let imports = module.folder.join(IMPORTS_FILE);
        let mut paths =
            fix.edits.iter().map(|edit| &edit.span.source.path).chain((!fix.imports.is_empty()).then_some(&imports));
        let admitted = match paths.find_map(|path| self.access.forbids(path)) {
            Some(reason) => Err(Decline(reason)),
            None => cycle::admit(self.cx, &fix.edits),
        };
        if let Err(Decline(message)) = admitted {
            let report = Report { at, message, help: otherwise.help };
            return if otherwise.has_evidence {
                self.decline(recipe, rule, report)
            } else {
                self.say_if_asked(recipe, report)
            };
        }
        self.claims.extend(touched.into_iter().map(|block| (block, candidate)));
        self.accept(recipe, rule, at, fix);
    }

    fn say_if_asked(&mut self, recipe: &Recipe, report: Report) {
        if self.cx.explains {
            self.say(Outcome::Skipped, recipe, report);
        }
    }

    fn accept(&mut self, recipe: &Recipe, rule: Option<&Rule>, at: Span, fix: Fix) {
        for edit in &fix.edits {
            self.harvest.patches.entry(edit.span.source.path.clone()).or_default().add(edit.span.range(), &edit.text);
        }
        if !fix.imports.is_empty() {
            self.add_imports(&fix.imports);
        }
        if fix.adopts_from_plan {
            let has_import_blocks = rewrite::has_terraform(self.cx.versions, 5);
            self.harvest.next_steps.push(if has_import_blocks {
                NextStep::ImportFromPlan
            } else {
                NextStep::ImportByCommands
            });
        }
        if fix.edits.iter().any(|edit| edit.text.contains("\nmoved {")) {
            self.harvest.next_steps.push(NextStep::ReviewPlan);
        }
        fix.needs_terraform.into_iter().for_each(|floor| self.cx.versions.note_written(TERRAFORM, floor));
        if let Some(rule) = rule {
            rule.versions.iter().for_each(|(name, range)| self.cx.versions.note_written(name, range.low));
            rule.crossing.iter().for_each(|(name, version)| self.cx.versions.note_crossed(name, *version));
        }
        let made = self.remark(
            Outcome::Fix(recipe.safety),
            recipe,
            Report { at, message: recipe.summary.clone(), help: None },
        );
        let remaining: Vec<_> =
            fix.reports.into_iter().map(|report| self.remark(Outcome::Finding, recipe, report)).collect();
        self.harvest.made.extend([made].into_iter().chain(remaining));
    }

    fn add_imports(&mut self, blocks: &[String]) {
        let path = self.cx.module.folder.join(IMPORTS_FILE);
        let existing =
            self.cx.module.files.iter().find(|file| file.source.path == path).map_or("", |file| &file.source.text);
        let end = existing.len()..existing.len();
        let patch = self.harvest.patches.entry(path).or_default();
        if !self.harvest.next_steps.contains(&NextStep::ApplyImports) {
            self.harvest.next_steps.push(NextStep::ApplyImports);
            patch.add(
                end.clone(),
                if existing.is_empty() {
                    IMPORTS_HEADER
                } else if existing.ends_with('\n') {
                    ""
                } else {
                    "\n"
                },
            );
        }
        blocks.iter().for_each(|block| patch.add(end.clone(), &format!("\n{block}")));
    }
}
