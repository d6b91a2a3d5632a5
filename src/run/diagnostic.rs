//! What a run has to say about one place.

use std::path::{Path, PathBuf};

use crate::recipe::Safety;
use crate::syntax::{Span, SyntaxError};

/// Longer lines are shown in part.
const MAX_EXCERPT: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Fix(Safety),
    /// A migration that was not asked for.
    Held {
        is_broken: bool,
    },
    Finding,
    Error,
    /// Why a rule did not apply.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub path: PathBuf,
    /// Counted from 1; 0 for the file as a whole.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// The line before, at and after the place.
    pub excerpt: [String; 3],
}

impl Location {
    pub fn file(path: &Path) -> Self {
        Self { path: path.to_owned(), line: 0, column: 0, excerpt: Default::default() }
    }

    /// The part of a span that is on its first line.
    pub fn of(span: &Span) -> Self {
        let (source, text) = (&span.source, &span.source.text);
        if text.is_empty() {
            return Self::file(&source.path);
        }
        let start = span.start.max(source.first_offset());
        let (line_start, line_end) = (source.line_start(start), source.line_end(start));
        let line_end = (line_start + text[line_start..line_end].trim_end_matches(['\r', '\n']).len()).max(start);
        let end = span.end.clamp(start, line_end).min(text.floor_char_boundary(start + MAX_EXCERPT));
        let before = text.ceil_char_boundary(start.saturating_sub(MAX_EXCERPT)).max(line_start);
        let after = text.floor_char_boundary(end + MAX_EXCERPT).min(line_end);
        Self {
            path: source.path.clone(),
            line: source.line_of(start) + 1,
            column: text[line_start..start].chars().count() + 1,
            excerpt: [before..start, start..end, end..after].map(|range| text[range].to_owned()),
        }
    }

    pub fn end_column(&self) -> usize {
        self.column + self.excerpt[1].chars().count()
    }
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub outcome: Outcome,
    /// Empty for an error of no recipe.
    pub recipe: String,
    pub message: String,
    pub help: Option<String>,
    /// In the file as it was read.
    pub at: Location,
    /// In the file as it is once the module's changes are written.
    pub at_after: Option<Location>,
}

impl Diagnostic {
    pub fn error(at: Location, message: impl Into<String>) -> Self {
        Self { outcome: Outcome::Error, recipe: String::new(), message: message.into(), help: None, at, at_after: None }
    }

    pub fn fails_check(&self) -> bool {
        matches!(self.outcome, Outcome::Fix(_) | Outcome::Finding | Outcome::Held { is_broken: true })
    }
}

impl From<&SyntaxError> for Diagnostic {
    fn from(error: &SyntaxError) -> Self {
        Self::error(Location::of(&error.span), &error.cause)
    }
}
