//! The last words of a run: what it did, what it left, and the next step.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::Report;
use crate::rewrite::IMPORTS_FILE;
use crate::run::{Diagnostic, NextStep, Outcome};

/// More folders than this are counted, not listed.
const MAX_FOLDERS: usize = 10;

fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

fn by_recipe(diagnostics: &[&Diagnostic]) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    diagnostics.iter().for_each(|it| *counts.entry(&it.recipe).or_default() += 1);
    counts.iter().map(|(recipe, count)| format!("{count:>6}  {recipe}\n")).collect()
}

pub fn render(report: &Report) -> String {
    let all = report.diagnostics();
    let those = |wanted: fn(Outcome) -> bool| all.iter().copied().filter(|it| wanted(it.outcome)).collect::<Vec<_>>();
    let (fixes, held) = (those(|it| matches!(it, Outcome::Fix(_))), those(|it| matches!(it, Outcome::Held { .. })));
    let (findings, errors) = (those(|it| it == Outcome::Finding).len(), those(|it| it == Outcome::Error).len());
    let mut text = match (fixes.len(), if report.is_written { "Made" } else { "Would make" }) {
        (0, _) if errors > 0 => String::new(),
        (0, _) => "Nothing to fix.\n".to_owned(),
        (made, verb) => format!(
            "{verb} {} in {}:\n{}",
            count(made, "fix", "fixes"),
            count(report.changes().len(), "file", "files"),
            by_recipe(&fixes)
        ),
    };
    if !held.is_empty() {
        let _ = write!(
            text,
            "{} available with --migrate:\n{}",
            count(held.len(), "migration is", "migrations are"),
            by_recipe(&held)
        );
    }
    if findings > 0 {
        let _ = writeln!(text, "{} a person.", count(findings, "finding needs", "findings need"));
    }
    if errors > 0 {
        let _ = writeln!(text, "{}.", count(errors, "error", "errors"));
    }
    let mut steps = BTreeMap::<NextStep, Vec<String>>::new();
    for plan in &report.plans {
        plan.next_steps.iter().for_each(|step| steps.entry(*step).or_default().push(report.shown(&plan.folder)));
    }
    for (step, folders) in steps {
        let more =
            folders.len().checked_sub(MAX_FOLDERS).filter(|more| *more > 0).map(|more| format!(" and {more} more"));
        let folders = folders[..folders.len().min(MAX_FOLDERS)].join(", ") + &more.unwrap_or_default();
        let _ =
            write!(text, "\n{}{}\n", if report.is_written { "Next" } else { "After applying" }, advice(step, &folders));
    }
    text
}

fn advice(step: NextStep, folders: &str) -> String {
    let from_plan = |last: &str| {
        format!(
            ", before any apply, in each root and workspace that uses {folders}:\n  terraform plan -out=tffix.plan\n  terraform show -json tffix.plan | tffix imports {last}"
        )
    };
    match step {
        NextStep::InitUpgrade => format!(", in each root that uses {folders}:\n  terraform init -upgrade"),
        NextStep::ReviewPlan => {
            format!(", in each root that uses {folders}:\n  terraform plan    # moves, and nothing to destroy")
        }
        NextStep::ApplyImports => format!(
            ", in {folders}:\n  terraform plan    # imports, and nothing to add or destroy\n  terraform apply\n\
             Delete {IMPORTS_FILE} once every workspace has applied it, or at once if none was ever applied."
        ),
        NextStep::ImportFromPlan => from_plan(
            "- > adopt.tf\n  terraform apply   # imports, and nothing to add or destroy\n  rm adopt.tf tffix.plan",
        ),
        NextStep::ImportByCommands => from_plan("--commands - > adopt.sh\n  sh -e adopt.sh\n  rm adopt.sh tffix.plan"),
    }
}
