//! `--format sarif`: SARIF 2.1.0.

use std::collections::BTreeMap;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Report, diff};
use crate::edit::write::Change;
use crate::recipe::Recipe;
use crate::run::{Diagnostic, Outcome, Plan};

const IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
/// A module's fix is one change. Past this many results in it, only the first repeats that change.
const MAX_REPEATS: usize = 10;

pub fn render(report: &Report, recipes: &BTreeMap<&str, &Recipe>) -> Value {
    let mut results = Vec::new();
    for plan in &report.plans {
        let fixes: Vec<_> = plan.diagnostics.iter().filter(|it| matches!(it.outcome, Outcome::Fix(_))).collect();
        let fix = (!report.is_written && !fixes.is_empty()).then(|| fix(report, plan));
        for diagnostic in plan.diagnostics.iter().filter(|it| !matches!(it.outcome, Outcome::Error | Outcome::Skipped))
        {
            let mut result = message(report, diagnostic);
            result["ruleId"] = json!(diagnostic.recipe);
            result["properties"] = json!({ "kind": diagnostic.outcome.name() });
            let carries = matches!(diagnostic.outcome, Outcome::Fix(_))
                && (fixes.len() <= MAX_REPEATS || std::ptr::eq(fixes[0], diagnostic));
            if let Some(fix) = fix.as_ref().filter(|_| carries) {
                result["fixes"] = json!([fix]);
            }
            results.push(result);
        }
    }
    let errors: Vec<_> = report
        .diagnostics()
        .into_iter()
        .filter(|it| it.outcome == Outcome::Error)
        .map(|it| message(report, it))
        .collect();
    let rule = |recipe: &&Recipe| {
        let explanation = if recipe.explanation.is_empty() { &recipe.summary } else { &recipe.explanation };
        json!({ "id": recipe.id, "shortDescription": { "text": recipe.summary }, "help": { "text": explanation } })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "tffix", "version": env!("CARGO_PKG_VERSION"), "rules": recipes.values().map(rule).collect::<Vec<_>>() } },
            "invocations": [{ "executionSuccessful": errors.is_empty(), "toolExecutionNotifications": errors }],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    })
}

fn artifact(report: &Report, path: &Path) -> Value {
    json!({ "uri": utf8_percent_encode(&report.shown(path), IN_URI).to_string() })
}

/// What results and notifications have in common.
fn message(report: &Report, diagnostic: &Diagnostic) -> Value {
    let at = &diagnostic.at;
    let mut location = json!({ "artifactLocation": artifact(report, &at.path) });
    if at.line > 0 {
        location["region"] = json!({ "startLine": at.line, "startColumn": at.column, "endColumn": at.end_column() });
    }
    let level = match diagnostic.outcome {
        Outcome::Error => "error",
        _ if diagnostic.fails_check() => "warning",
        _ => "note",
    };
    let text =
        diagnostic.help.as_ref().map_or(diagnostic.message.clone(), |help| format!("{}\n{help}", diagnostic.message));
    // Braces would be placeholders, and brackets links.
    let text = text.replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]");
    json!({ "level": level, "message": { "text": text }, "locations": [{ "physicalLocation": location }] })
}

fn fix(report: &Report, plan: &Plan) -> Value {
    let change = |change: &Change| {
        let before = change.before.as_deref().unwrap_or_default().trim_start_matches('\u{feff}');
        let lines: Vec<_> = before.split('\n').collect();
        // A last line without a newline ends within itself.
        let position =
            |line: usize| if line < lines.len() { (line + 1, 1) } else { (line, lines[line - 1].chars().count() + 1) };
        let replacement = |(old, text): (std::ops::Range<usize>, String)| {
            let ((start_line, start_column), (end_line, end_column)) = (position(old.start), position(old.end));
            json!({
                "deletedRegion": { "startLine": start_line, "startColumn": start_column, "endLine": end_line, "endColumn": end_column },
                "insertedContent": { "text": text },
            })
        };
        let replacements: Vec<_> = diff::replacements(before, change.after.trim_start_matches('\u{feff}'))
            .into_iter()
            .map(replacement)
            .collect();
        json!({ "artifactLocation": artifact(report, &change.path), "replacements": replacements })
    };
    json!({ "description": { "text": "Apply the fixes of this module" }, "artifactChanges": plan.changes.iter().map(change).collect::<Vec<_>>() })
}
