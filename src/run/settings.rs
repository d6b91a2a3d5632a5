//! What the flags and one `tffix.toml` ask for.

use std::collections::BTreeMap;
use std::path::Path;

use ignore::gitignore::Gitignore;

use crate::discover::{Candidate, Hit, Screen};
use crate::module::{File, Module, Range, TERRAFORM};
use crate::program::Language;
use crate::recipe::{Catalogue, Entry, Glob, Phase, Recipe, Rule, Safety, Selection};

/// The recipe whose rule raises constraints.
pub(super) const CONSTRAINTS: &str = "upgrade/constraints";

#[derive(Default)]
pub struct Options {
    pub selection: Selection,
    pub migrate: bool,
    pub targets: BTreeMap<String, Range>,
    pub exclude: Option<Gitignore>,
    pub ignore_by_path: Vec<(Gitignore, Vec<Glob>)>,
    /// Say why rules did not apply.
    pub explains: bool,
    /// Parse every file and try every rule, which must give the same fixes.
    pub skips_nothing: bool,
}

pub struct Settings {
    pub catalogue: Catalogue,
    pub options: Options,
    screen: Screen,
}

/// The entries of `targets` for `NAME=VERSION`.
pub fn parse_target(target: &str) -> Result<Vec<(String, Range)>, String> {
    let (name, version) = target.split_once('=').ok_or("a target is NAME=VERSION, such as terraform=1.9")?;
    let range = Range::series(version)?;
    // OpenTofu got what tffix writes in the same minor versions as Terraform.
    let names = if name == "opentofu" { vec![name, TERRAFORM] } else { vec![name] };
    Ok(names.into_iter().map(|name| (name.to_owned(), range)).collect())
}

fn matches(patterns: &Gitignore, path: &Path) -> bool {
    path.starts_with(patterns.path()) && patterns.matched_path_or_any_parents(path, false).is_ignore()
}

impl Settings {
    pub fn new(catalogue: Catalogue, options: Options) -> Self {
        Self { screen: Screen::new(&catalogue, &options.selection, !options.targets.is_empty()), catalogue, options }
    }

    pub fn rule(&self, (recipe, rule): Candidate) -> (&Recipe, &Rule) {
        let recipe = self.catalogue.recipe(&self.catalogue.entries[recipe]);
        (recipe, &recipe.rules[rule])
    }

    /// Whether the module may have a constraint or a lock that a target concerns.
    pub fn may_raise(&self, module: &Module, has_lock: bool) -> bool {
        let concerns = |name: &String| module.mentions(if name == TERRAFORM { "required_version" } else { name });
        self.raises_constraints()
            && (has_lock || module.mentions("version"))
            && self.options.targets.keys().any(concerns)
    }

    pub fn excludes(&self, path: &Path) -> bool {
        self.options.exclude.as_ref().is_some_and(|patterns| matches(patterns, path))
    }

    pub fn ignores_at(&self, path: &Path, id: &str) -> bool {
        self.options
            .ignore_by_path
            .iter()
            .any(|(patterns, ids)| ids.iter().any(|glob| glob.matches(id)) && matches(patterns, path))
    }

    /// Whether the recipe's fixes are made, rather than only mentioned.
    pub fn applies(&self, id: &str, safety: Safety) -> bool {
        safety == Safety::Safe || self.options.migrate || self.options.selection.has_exactly(id)
    }

    pub fn raises_constraints(&self) -> bool {
        !self.options.targets.is_empty()
            && self.catalogue.find(CONSTRAINTS).is_ok_and(|entry| self.options.selection.includes(entry))
    }

    /// Whether modules are taken to targets that they exclude.
    pub fn upgrades(&self) -> bool {
        self.raises_constraints() && self.applies(CONSTRAINTS, Safety::Migration)
    }

    /// `counts` tells the files in which a fix may start. With a target any may, since an upgrade takes the whole module.
    pub fn hits(&self, module: &Module, counts: impl Fn(&File) -> bool) -> Vec<Hit> {
        if self.options.skips_nothing || self.options.explains {
            return self.screen.everything(&self.catalogue, module);
        }
        self.screen.hits(
            &self.catalogue,
            module,
            &|file| !self.options.targets.is_empty() || counts(file),
            &|entry, rule| self.can_apply(entry, rule),
        )
    }

    /// The rules for programs that a file's text can match, by recipe and position among those rules.
    pub fn program_candidates(&self, language: Language, text: &[u8]) -> Vec<Candidate> {
        let mut found = Vec::new();
        for &at in self.screen.for_programs() {
            let recipe = self.catalogue.recipe(&self.catalogue.entries[at]);
            for (position, rule) in recipe.program_rules.iter().enumerate() {
                let is_heard = !rule.only_reports() || self.applies(&recipe.id, recipe.safety);
                found.extend((is_heard && rule.may_match(language, text)).then_some((at, position)));
            }
        }
        found
    }

    fn can_apply(&self, entry: &Entry, rule: &Rule) -> Option<bool> {
        let is_named = self.options.selection.vouches_for(&entry.id, rule);
        let can_cross = rule
            .crossing
            .as_ref()
            .is_none_or(|(name, _)| is_named || (self.upgrades() && self.options.targets.contains_key(name)));
        let is_heard = !rule.only_reports() || self.applies(&entry.id, self.catalogue.recipe(entry).safety);
        let is_marked = rule.marker.as_ref().is_some_and(|(_, wanted)| !wanted && is_named);
        (can_cross && is_heard && !is_marked && rule.phase() != Phase::Constraints).then_some(is_named)
    }
}
