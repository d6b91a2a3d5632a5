//! Works out the changes to one module: rounds of rules, phase by phase, until nothing changes.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use rustc_hash::FxBuildHasher;

use super::draft::Draft;
use super::round::{Harvest, Remark, Round};
use super::settings::CONSTRAINTS;
use super::{Diagnostic, Location, Outcome, Settings};
use crate::discover::Hit;
use crate::edit::write::Change;
use crate::module::{File, LOCK_FILE, Module, Range, TERRAFORM, Version, Versions, World};
use crate::recipe::{Phase, Verb};
use crate::rewrite::{Context, Otherwise, Report, raise_constraints};

const MAX_ROUNDS: usize = 100;

/// Which files of a module a run is about, and which it may change.
#[derive(Clone, Default)]
pub struct Access {
    /// The files in which a fix may start; `None` for all.
    pub selected: Option<BTreeSet<PathBuf>>,
    /// Ignored or excluded: read, but neither written nor reported.
    pub hidden: BTreeSet<PathBuf>,
    /// Files that may not be written, with the reason.
    pub frozen: BTreeMap<PathBuf, String>,
    /// Only the selected files may be written, as for standard input.
    pub is_confined: bool,
}

impl Access {
    pub fn selects(&self, path: &Path) -> bool {
        self.selected.as_ref().is_none_or(|selected| selected.contains(path))
    }

    pub fn hides(&self, path: &Path) -> bool {
        self.hidden.contains(path)
    }

    pub fn forbids(&self, path: &Path) -> Option<String> {
        let reason = match self.frozen.get(path) {
            Some(reason) => reason,
            None if self.hides(path) => "is ignored or excluded",
            None if self.is_confined && !self.selects(path) => "would have to change too",
            None => return None,
        };
        Some(format!("{} {reason}", path.file_name().unwrap_or_default().display()))
    }
}

/// In the order in which to take them: all imports are in place before anything is applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NextStep {
    InitUpgrade,
    ImportByCommands,
    ImportFromPlan,
    ReviewPlan,
    ApplyImports,
}

#[derive(Default)]
pub struct Plan {
    pub folder: PathBuf,
    pub changes: Vec<Change>,
    pub diagnostics: Vec<Diagnostic>,
    pub next_steps: BTreeSet<NextStep>,
}

enum Stop {
    /// The upgrade cannot land whole.
    Blocked(Box<Diagnostic>),
    Failed(Box<Diagnostic>),
}

pub fn plan_module(settings: &Settings, world: &World, module: &Module, access: &Access) -> Plan {
    plan_screened(settings, world, module, access, None)
}

pub(super) fn plan_screened(
    settings: &Settings,
    world: &World,
    module: &Module,
    access: &Access,
    hits: Option<Vec<Hit>>,
) -> Plan {
    let attempt = |upgrades| {
        let versions = Versions::new(world, module, &settings.options.targets, upgrades);
        let takes_all = upgrades && settings.options.targets.keys().any(|name| versions.is_behind(name));
        let draft = Draft::new(module);
        Planner {
            settings,
            world,
            versions: &versions,
            access,
            takes_all,
            draft,
            remarks: Vec::new(),
            skipped: Vec::new(),
            next_steps: BTreeSet::new(),
            hits: hits.clone(),
        }
        .plan()
    };
    let mut plan = attempt(settings.upgrades() && module.program().is_none()).unwrap_or_else(|stop| {
        let (mut plan, diagnostic) = match stop {
            Stop::Blocked(diagnostic) => (attempt(false).unwrap_or_default(), diagnostic),
            Stop::Failed(diagnostic) => (Plan::default(), diagnostic),
        };
        plan.diagnostics.retain(|it| it.recipe != CONSTRAINTS);
        plan.diagnostics.push(*diagnostic);
        plan
    });
    let errors =
        module.files.iter().filter(|file| !access.hides(&file.source.path)).filter_map(|file| file.known_error());
    plan.diagnostics.extend(errors.map(Diagnostic::from));
    Plan { folder: module.folder.clone(), ..plan }
}

struct Planner<'a> {
    settings: &'a Settings,
    world: &'a World<'a>,
    versions: &'a Versions<'a>,
    access: &'a Access,
    takes_all: bool,
    draft: Draft<'a>,
    remarks: Vec<Remark>,
    skipped: Vec<Remark>,
    next_steps: BTreeSet<NextStep>,
    /// Kept for as long as no file changes.
    hits: Option<Vec<Hit>>,
}

impl Planner<'_> {
    fn plan(mut self) -> Result<Plan, Stop> {
        if let Some(Err(gap)) = self.takes_all.then(|| self.draft.original.whole()) {
            let at = Location::file(&self.draft.original.folder);
            let message = format!("The module is not upgraded, because {gap}");
            return Err(Stop::Blocked(Box::new(Diagnostic {
                outcome: Outcome::Finding,
                recipe: CONSTRAINTS.into(),
                ..Diagnostic::error(at, message)
            })));
        }
        for phase in [Phase::Language, Phase::Crossing, Phase::Main] {
            self.settle(phase)?;
        }
        if self.settings.raises_constraints() && self.draft.original.program().is_none() {
            self.raise_constraints()?;
        }
        let mut diagnostics: Vec<_> =
            self.remarks.iter().chain(&self.skipped).map(|remark| self.diagnostic(remark)).collect();
        // What takes several rounds or rules is still one thing to the reader.
        diagnostics.sort_by(|a, b| (&a.at, &a.recipe, &a.message).cmp(&(&b.at, &b.recipe, &b.message)));
        diagnostics.dedup_by(|a, b| (&a.at, &a.recipe, &a.message) == (&b.at, &b.recipe, &b.message));
        Ok(Plan { changes: self.draft.changes(), diagnostics, next_steps: self.next_steps, ..Plan::default() })
    }

    fn diagnostic(&self, remark: &Remark) -> Diagnostic {
        let Remark { outcome, recipe, message, help, at } = remark.clone();
        let at_after = if matches!(outcome, Outcome::Fix(_)) { None } else { self.draft.after(&at) };
        Diagnostic { outcome, recipe, message, help, at: self.draft.before(&at), at_after }
    }

    fn round(&self, work: impl FnOnce(&mut Round)) -> Harvest {
        let cx = Context::new(self.world, self.draft.module(), self.versions, self.settings.options.explains);
        let (harvest, claims) = Default::default();
        let mut round = Round {
            cx: &cx,
            draft: &self.draft,
            settings: self.settings,
            access: self.access,
            takes_all: self.takes_all,
            harvest,
            claims,
        };
        work(&mut round);
        round.harvest
    }

    /// The places where the rules of a phase may match.
    fn work(&mut self, phase: Phase) -> Vec<Hit> {
        let is_selected = |file: &File| self.access.selects(&file.source.path);
        let hits = self.hits.take().unwrap_or_else(|| self.settings.hits(self.draft.module(), is_selected));
        let due = hits.iter().filter(|hit| self.is_due(hit, phase)).copied().collect();
        self.hits = Some(hits);
        due
    }

    fn is_due(&self, hit: &Hit, phase: Phase) -> bool {
        let (options, (recipe, rule)) = (&self.settings.options, self.settings.rule(hit.candidate));
        let path = &self.draft.module().files[hit.file].source.path;
        // These start where the block is read, which may be in another file.
        let starts_elsewhere =
            rule.steps.iter().any(|step| matches!(step.verb, Verb::References { .. } | Verb::Index(_)));
        let is_in_focus = self.takes_all || starts_elsewhere || (self.access.selects(path) && !self.access.hides(path));
        // Reading versions costs less than parsing, unless a hook would have to search the tree for callers.
        let is_ruled_out = || {
            let misses = |(name, range): &(String, Range)| {
                name != "module" && self.versions.rules_out(name, *range, self.access.selected.is_none())
            };
            let stays = |(name, version): &(String, Version)| self.versions.crosses(name, *version) == Some(false);
            rule.versions.iter().any(misses)
                || (rule.crossing.iter().any(stays) && !options.selection.vouches_for(&recipe.id, rule))
        };
        rule.phase() == phase && is_in_focus && (options.explains || options.skips_nothing || !is_ruled_out())
    }

    fn next_round(&mut self, phase: Phase) -> Harvest {
        if let Some((file, language)) = self.draft.module().program() {
            return if phase == Phase::Main {
                self.round(|round| round.run_program(file, language))
            } else {
                Harvest::default()
            };
        }
        let work = self.work(phase);
        self.round(|round| {
            for hit in work {
                let file = &round.cx.module.files[hit.file];
                match hit.offset {
                    Some(offset) => {
                        file.block_around(offset).into_iter().for_each(|block| round.run(hit.candidate, block))
                    }
                    None => file.blocks().iter().for_each(|block| round.run(hit.candidate, block)),
                }
            }
        })
    }

    fn settle(&mut self, phase: Phase) -> Result<(), Stop> {
        // Each earlier state, with how many remarks there were then.
        let mut history: Vec<(u64, usize)> = Vec::new();
        loop {
            let mut harvest = self.next_round(phase);
            // Why a rule did not apply is said of the code as the phase found it.
            let skipped = harvest.standing.extract_if(.., |remark| remark.outcome == Outcome::Skipped);
            self.skipped.extend(Vec::from_iter(skipped).into_iter().filter(|_| history.is_empty()));
            if !self.take(harvest)? {
                return Ok(());
            }
            let texts: Vec<_> = self.draft.module().files.iter().map(|file| &file.source.text).collect();
            let (state, size) = (FxBuildHasher.hash_one(&texts), texts.iter().map(|text| text.len()).sum::<usize>());
            let original_size: usize = self.draft.original.files.iter().map(|file| file.source.text.len()).sum();
            let is_endless = history.len() == MAX_ROUNDS || size > 50 * original_size + 1_000_000;
            let repeated = history.iter().find(|(earlier, _)| *earlier == state);
            if let Some(&(_, since)) = repeated.or(history.get(history.len() / 2).filter(|_| is_endless)) {
                return Err(self.failure(since, "never settle: they undo or repeat each other"));
            }
            history.push((state, self.remarks.len()));
        }
    }

    /// An error that names the recipes whose fixes were made since then.
    fn failure(&self, since: usize, what: &str) -> Stop {
        let made = &self.remarks[since.min(self.remarks.len() - 1)..];
        let recipes: BTreeSet<_> = made.iter().map(|remark| format!("`{}`", remark.recipe)).collect();
        let message =
            format!("the fixes of {} {what}; nothing in this module is changed", Vec::from_iter(recipes).join(" and "));
        Stop::Failed(Diagnostic::error(self.draft.before(&made[0].at), message).into())
    }

    /// Applies a round, and says whether it changed anything.
    fn take(&mut self, harvest: Harvest) -> Result<bool, Stop> {
        if let Some(remark) = &harvest.blocks_upgrade {
            let help = Some(
                "an upgrade lands whole or not at all, so the module keeps its versions until this is mended"
                    .to_owned(),
            );
            return Err(Stop::Blocked(Box::new(Diagnostic { help, at_after: None, ..self.diagnostic(remark) })));
        }
        if harvest.patches.is_empty() {
            self.remarks.extend(harvest.standing);
            return Ok(false);
        }
        let since = self.remarks.len();
        self.remarks.extend(harvest.made);
        self.next_steps.extend(harvest.next_steps);
        self.hits = None;
        match self.draft.apply(harvest.patches) {
            Ok(()) => Ok(true),
            Err(error) => Err(self.failure(since, &format!("give code that does not parse ({error})"))),
        }
    }

    fn raise_constraints(&mut self) -> Result<(), Stop> {
        let (catalogue, versions) = (&self.settings.catalogue, self.versions);
        let Ok(recipe) = catalogue.find(CONSTRAINTS).map(|entry| catalogue.recipe(entry)) else { return Ok(()) };
        let targets = &self.settings.options.targets;
        let held = targets
            .iter()
            .filter(|(name, _)| !self.takes_all && versions.is_behind(name))
            .map(|(name, target)| (name.as_str(), target.low, true));
        let raised = versions.floors().into_iter().map(|(name, floor)| (name, floor, false));
        for (name, floor, is_held) in held.chain(raised).filter(|(name, ..)| *name != "opentofu").collect::<Vec<_>>() {
            let has_proof =
                self.world.exists(&self.draft.original.folder.join(LOCK_FILE)) || versions.has_crossed(name);
            let must_show = name != TERRAFORM && has_proof && versions.is_behind(name);
            let harvest = self.round(|round| match raise_constraints(round.cx, name, floor, must_show) {
                Ok(fix) if is_held => round.hold(recipe, fix.at, false),
                Ok(fix) => round.offer((0, 0), recipe, None, fix, Otherwise { has_evidence: true, help: None }),
                Err(decline) => round.decline(
                    recipe,
                    None,
                    Report { at: round.cx.module.files[0].source.span(0..0), message: decline.0, help: None },
                ),
            });
            if self.take(harvest)? {
                self.next_steps.insert(NextStep::InitUpgrade);
            }
        }
        Ok(())
    }
}
