//! `--format json`.

use serde_json::{Value, json};

use super::{Report, diff};
use crate::edit::write::Change;
use crate::run::Diagnostic;

pub fn render(report: &Report) -> Value {
    let diagnostic = |it: &Diagnostic| {
        let position = |number: usize| (it.at.line > 0).then_some(number);
        json!({
            "kind": it.outcome.name(),
            "recipe": (!it.recipe.is_empty()).then_some(&it.recipe),
            "path": report.shown(&it.at.path),
            "line": position(it.at.line),
            "column": position(it.at.column),
            "end_column": position(it.at.end_column()),
            "message": it.message,
            "help": it.help,
            "fails_check": it.fails_check(),
        })
    };
    let change = |(path, change): (String, &Change)| json!({ "path": path, "is_new": change.before.is_none(), "diff": diff::unified(&path, change.before.as_deref(), &change.after, false) });
    json!({
        "written": report.is_written,
        "diagnostics": report.diagnostics().into_iter().map(diagnostic).collect::<Vec<_>>(),
        "changes": report.changes().into_iter().map(change).collect::<Vec<_>>(),
    })
}
