//! One file for each form of output.

pub mod catalogue;
pub mod diff;
pub mod github;
pub mod json;
pub mod sarif;
pub mod summary;
pub mod text;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::edit::write::Change;
use crate::recipe::Safety;
use crate::run::{Diagnostic, Outcome, Plan};

/// What a run found, and whether its changes were written.
pub struct Report {
    pub plans: Vec<Plan>,
    pub is_written: bool,
    pub working: PathBuf,
    /// Whether paths outside it are shown with `..`, as the user named only relative ones.
    pub looks_upwards: bool,
}

impl Report {
    /// By file, line and recipe.
    pub fn diagnostics(&self) -> Vec<&Diagnostic> {
        let mut all: Vec<_> = self.plans.iter().flat_map(|plan| &plan.diagnostics).collect();
        all.sort_by_key(|it| (it.at.path.as_os_str(), it.at.line, it.at.column, &it.recipe));
        all
    }

    /// What still needs the reader: not what is fixed by now, and no migration of code that works.
    pub fn outstanding(&self) -> impl Iterator<Item = &Diagnostic> {
        let is_outstanding = |it: &&Diagnostic| match it.outcome {
            Outcome::Fix(_) => !self.is_written,
            Outcome::Held { is_broken } => is_broken,
            _ => true,
        };
        self.diagnostics().into_iter().filter(is_outstanding)
    }

    /// By real path, so that a file that several modules link to appears once.
    pub fn changes(&self) -> BTreeMap<String, &Change> {
        let real = |path: &Path| {
            if path.is_symlink() { path.canonicalize().unwrap_or(path.to_owned()) } else { path.to_owned() }
        };
        self.plans
            .iter()
            .flat_map(|plan| &plan.changes)
            .map(|change| (self.shown(&real(&change.path)), change))
            .collect()
    }

    /// With forward slashes, and relative to the working directory unless it is far from it.
    pub fn shown(&self, path: &Path) -> String {
        let relative = pathdiff::diff_paths(path, &self.working)
            .filter(|relative| self.looks_upwards || !relative.starts_with(".."));
        let shown = relative.as_deref().unwrap_or(path).display().to_string();
        if shown.is_empty() { ".".to_owned() } else { shown.replace(std::path::MAIN_SEPARATOR, "/") }
    }
}

impl Outcome {
    /// Its name in JSON and SARIF.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fix(Safety::Safe) => "fix",
            Self::Fix(_) => "migration",
            Self::Held { .. } => "available-migration",
            Self::Finding => "finding",
            Self::Error => "error",
            Self::Skipped => "skipped",
        }
    }
}
