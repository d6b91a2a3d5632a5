//! `--format github`: workflow commands that become annotations.

use super::Report;
use crate::run::{Diagnostic, Outcome};

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn render(report: &Report) -> String {
    let line = |it: &Diagnostic| {
        let level = match it.outcome {
            Outcome::Error => "error",
            Outcome::Skipped => "notice",
            _ => "warning",
        };
        let title = if it.recipe.is_empty() { "tffix".to_owned() } else { format!("tffix ({})", it.recipe) };
        let place = if it.at.line == 0 {
            String::new()
        } else {
            format!(",line={},col={},endColumn={}", it.at.line, it.at.column, it.at.end_column())
        };
        let message = [Some(&*it.message), it.help.as_deref()].into_iter().flatten().collect::<Vec<_>>().join("\n");
        format!(
            "::{level} title={},file={}{place}::{}\n",
            property(&title),
            property(&report.shown(&it.at.path)),
            data(&message)
        )
    };
    report.outstanding().map(line).collect()
}
