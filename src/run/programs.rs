//! Plans a program's source file, as a module of that one file.

use std::path::Path;
use std::sync::Arc;

use super::round::Round;
use super::{Access, Diagnostic, Input, Outcome, Plan, Settings, plan_module};
use crate::discover::{Candidate, Folder, Listed};
use crate::module::{File, Module, World, decode, read_bytes};
use crate::program::{self, Language, Program};
use crate::rewrite::suppression::is_suppressed;
use crate::rewrite::{Fix, Otherwise, Report};

/// `None` where the file is not asked for, or lacks the words that any rule needs.
pub(super) fn plan_listed(
    settings: &Settings,
    world: &World,
    folder: &Folder,
    listed: &Listed,
    input: Option<&Input>,
) -> Option<Plan> {
    let path = folder.path.join(&listed.name);
    // What a link leads to is met under its own name, or else is not part of the tree.
    let is_asked = listed.is_named || (folder.is_walked && !listed.is_ignored && !listed.is_symlink);
    if !is_asked || settings.excludes(&path) {
        return None;
    }
    let bytes = input.map_or_else(|| read_bytes(&path), |input| Ok(input.text.clone().into_bytes()));
    if bytes.as_ref().is_ok_and(|bytes| !may_match(settings, &path, bytes)) {
        return None;
    }
    Some(match bytes.and_then(|bytes| decode(&path, bytes)) {
        Ok(source) => {
            let module = Module::new(folder.path.clone(), vec![File::new(source)]);
            plan_module(settings, world, &module, &Access::default())
        }
        Err(error) => Plan { diagnostics: vec![Diagnostic::from(&error)], ..Plan::default() },
    })
}

fn may_match(settings: &Settings, path: &Path, bytes: &[u8]) -> bool {
    Language::of(path).is_some_and(|language| !settings.program_candidates(language, bytes).is_empty())
}

impl Round<'_> {
    /// Runs every rule that may match. A resource is edited by the first that applies.
    pub fn run_program(&mut self, file: &Arc<File>, language: Language) {
        let candidates = self.settings.program_candidates(language, file.source.text.as_bytes());
        let Some(program) = (!candidates.is_empty()).then(|| file.program()).flatten() else { return };
        candidates.into_iter().for_each(|candidate| self.run_program_rule(candidate, program));
    }

    fn run_program_rule(&mut self, candidate: Candidate, program: &Program) {
        let catalogue = &self.settings.catalogue;
        let recipe = catalogue.recipe(&catalogue.entries[candidate.0]);
        let rule = &recipe.program_rules[candidate.1];
        let is_applied = self.settings.applies(&recipe.id, recipe.safety);
        for program::Outcome { resource, holders, at, edits, reports } in program.apply(rule) {
            let silences = |span| is_suppressed(self.cx.module, span, &recipe.id);
            let is_silenced = holders.iter().chain([&at]).chain(reports.iter().map(|report| &report.at)).any(silences);
            let claim = (0, resource.start);
            if is_silenced || self.claims.get(&claim).is_some_and(|owner| *owner != candidate) {
                continue;
            }
            let help = rule.help.clone();
            match edits {
                Ok(edits) if !is_applied => self.hold(recipe, (!edits.is_empty()).then_some(at), false),
                Ok(edits) if edits.is_empty() => {
                    reports.into_iter().for_each(|report| self.say(Outcome::Finding, recipe, report));
                }
                Ok(edits) => {
                    self.claims.insert(claim, candidate);
                    let fix = Fix::of(at, edits, reports);
                    self.offer(candidate, recipe, None, fix, Otherwise { has_evidence: true, help });
                }
                Err(message) if is_applied => self.decline(recipe, None, Report { at, message, help }),
                Err(_) => {}
            }
        }
    }
}
