//! Byte ranges, layout, overlaps and writing.
//!
//! Verbs describe a change as [`Edit`]s whose text has no indentation, alignment or particular line end.
//! [`settle`] makes the edits of one fix consistent and rescues the comments that they would lose; a [`Patch`]
//! takes the fixes that do not overlap; [`layout::tidy`] lays out the result; [`write`] puts it on disk.

pub mod items;
pub mod layout;
mod patch;
pub mod write;

use crate::syntax::{Span, text};
pub use patch::{Patch, Spliced};

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn replace(span: &Span, text: impl Into<String>) -> Self {
        Self { span: span.clone(), text: text.into() }
    }

    pub fn insert(beside: &Span, offset: usize, text: impl Into<String>) -> Self {
        Self { span: beside.at(offset..offset), text: text.into() }
    }
}

/// Sorts the edits of one fix, merges its deletions and keeps its comments. `None` if they contradict each other.
pub fn settle(mut edits: Vec<Edit>) -> Option<Vec<Edit>> {
    edits.sort_by(|a, b| {
        (&a.span.source.path, a.span.start, a.span.end).cmp(&(&b.span.source.path, b.span.start, b.span.end))
    });
    let mut settled: Vec<Edit> = Vec::new();
    for edit in edits {
        let beside =
            |other: &&Edit| other.span.source.path == edit.span.source.path && other.span.end >= edit.span.start;
        if settled.iter().rev().take_while(beside).any(|other| *other == edit) {
            continue;
        }
        match settled.last_mut() {
            Some(last) if last.span.source.path == edit.span.source.path && edit.span.start < last.span.end => {
                if !last.text.is_empty() || !(edit.text.is_empty() || last.span.contains(&edit.span)) {
                    return None;
                }
                last.span.end = last.span.end.max(edit.span.end);
            }
            _ => settled.push(edit),
        }
    }
    rescue_comments(&mut settled);
    Some(settled)
}

/// A comment that an edit removes and none writes again stays where it was, on a line of its own.
fn rescue_comments(edits: &mut Vec<Edit>) {
    let written: String =
        edits.iter().flat_map(|edit| text::comments_in(&edit.text)).flat_map(|it| [it, "\n"]).collect();
    let mut written = text::Comments::of(&written);
    let mut above = Vec::new();
    for edit in edits.iter_mut() {
        // Terraform's own mark on a generated null says nothing without it.
        let is_mark = |comment: &Span| {
            comment.text() == "# sensitive" && comment.source.text[..comment.start].trim_end().ends_with("null")
        };
        let comments = edit.span.comments_within().filter(|comment| !is_mark(comment) && !written.take(comment.text()));
        let lost: String = comments.map(|comment| format!("{}\n", comment.text())).collect();
        if lost.is_empty() {
            continue;
        }
        if edit.span.starts_line() {
            edit.text.insert_str(0, &lost);
        } else {
            above.push(Edit::insert(&edit.span, edit.span.source.line_start(edit.span.start), lost));
        }
    }
    edits.append(&mut above);
}
