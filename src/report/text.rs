//! Diagnostics as a compiler shows them.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use super::Report;
use crate::recipe::Safety;
use crate::run::{Diagnostic, Outcome};

pub fn render(report: &Report, diagnostic: &Diagnostic) -> String {
    let (at, path) = (&diagnostic.at, report.shown(&diagnostic.at.path));
    let (level, help) = match diagnostic.outcome {
        Outcome::Error => (Level::ERROR, None),
        Outcome::Fix(Safety::Safe) => {
            (Level::WARNING.with_name("fixable"), Some("`tffix` fixes it, and `tffix --dry-run` shows how"))
        }
        Outcome::Fix(Safety::Migration) => {
            (Level::WARNING.with_name("migration"), Some("`tffix --migrate` applies it"))
        }
        Outcome::Held { .. } => (Level::WARNING.with_name("migration"), None),
        Outcome::Finding => (Level::WARNING, None),
        Outcome::Skipped => {
            return format!("{path}:{}: {} does not apply: {}\n", at.line, diagnostic.recipe, diagnostic.message);
        }
    };
    let mut title = level.primary_title(&diagnostic.message);
    if !diagnostic.recipe.is_empty() {
        title = title.id(&diagnostic.recipe);
    }
    let (line, start) = (at.excerpt.concat(), at.excerpt[0].len());
    let mut group = match at.line {
        0 => title.element(Origin::path(&path)),
        _ => title.element(
            Snippet::source(&line)
                .line_start(at.line)
                .path(&path)
                .annotation(AnnotationKind::Primary.span(start..start + at.excerpt[1].len())),
        ),
    };
    let explain = format!("`tffix recipe explain {}` says more", diagnostic.recipe);
    if let Some(help) = diagnostic.help.as_deref().or(help).or((!diagnostic.recipe.is_empty()).then_some(&explain)) {
        group = group.element(Level::HELP.message(help));
    }
    Renderer::styled().render(&[group]) + "\n\n"
}
