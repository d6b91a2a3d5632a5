//! Edits that remove, replace and add the items of a body or list, with their commas and lines.

use super::Edit;
use crate::syntax::{Body, Item, Span};

/// The whole lines of a span that shares them with nothing but a comma and comments.
fn own_lines(span: &Span) -> Option<Span> {
    let source = &span.source;
    let end = span.trailing_comments().last().map_or(span.end, |comment| comment.end);
    let alone = span.starts_line() && matches!(source.text[end..source.line_end(end)].trim(), "" | ",");
    alone.then(|| span.at(source.line_start(span.start)..source.line_end(end)))
}

/// Removes an item or element from between the brackets of `holder`.
pub fn remove(span: &Span, holder: &Span) -> Edit {
    if let Some(lines) = own_lines(span) {
        return Edit::replace(&lines, "");
    }
    let text = &span.source.text;
    let (before, after) =
        (text[..span.start].trim_end_matches([' ', '\t']), text[span.end..].trim_start_matches([' ', '\t']));
    let range = match after.strip_prefix(',').map(|rest| rest.trim_start_matches([' ', '\t'])) {
        Some(rest) if rest.starts_with(['\r', '\n']) => before.len()..text.len() - rest.len(),
        Some(rest) => span.start..text.len() - rest.len(),
        None if before.len() == holder.start + 1 => before.len()..text.len() - after.len(),
        None => before.strip_suffix(',').unwrap_or(before).len()..span.end,
    };
    Edit::replace(&span.at(range), "")
}

/// Removes an item whose comments go elsewhere with it.
pub fn take(span: &Span, holder: &Span) -> Edit {
    remove(&span.with_comments(), holder)
}

/// Puts each brace of a one-line body on a line of its own.
fn open_up(body: &Body) -> Vec<Edit> {
    let (span, inside) = (&body.span, &body.span.text()[1..body.span.text().len() - 1]);
    let trimmed = inside.trim_end_matches([' ', '\t']);
    if trimmed.ends_with('\n') {
        return Vec::new();
    }
    let mut edits = vec![Edit::replace(&span.at(span.start + 1 + trimmed.len()..span.end - 1), "\n")];
    if !trimmed.is_empty() && !inside.contains('\n') {
        edits.push(Edit::replace(&span.at(span.start + 1..span.end - 1 - inside.trim_start().len()), "\n"));
    }
    edits
}

/// Puts whole lines in the place of an item and its comments.
pub fn replace(item: &Item, body: &Body, lines: &str) -> Vec<Edit> {
    let span = item.span.with_comments();
    match own_lines(&span) {
        Some(place) => vec![Edit::replace(&place, lines)],
        None => open_up(body).into_iter().chain([Edit::replace(&span, lines.trim())]).collect(),
    }
}

/// Adds lines of arguments after the body's opening run of plain arguments.
pub fn add_arguments(body: &Body, lines: &str) -> Vec<Edit> {
    let is_plain =
        |item: &&Item| item.value().is_some() && !item.span.text().contains('\n') && item.name() != "depends_on";
    let last = body.items().iter().take_while(is_plain).last().and_then(|item| own_lines(&item.span));
    let first = body.items().first().and_then(|item| own_lines(&item.span.with_comments()));
    match (last, first) {
        (Some(last), _) => vec![Edit::insert(&last, last.end, lines)],
        (None, Some(first)) => vec![Edit::insert(&first, first.start, format!("{lines}\n"))],
        (None, None) => add_at_end(body, lines.to_owned()),
    }
}

/// Adds lines of blocks at the end of the body, but before its meta-arguments.
pub fn add_blocks(body: &Body, lines: &str) -> Vec<Edit> {
    let closing = body.items().iter().rev().take_while(|item| matches!(item.name(), "lifecycle" | "depends_on")).last();
    match closing.and_then(|item| own_lines(&item.span.with_comments())) {
        Some(place) => vec![Edit::insert(&place, place.start, format!("\n{lines}\n"))],
        None => add_at_end(body, format!("\n{lines}")),
    }
}

fn add_at_end(body: &Body, lines: String) -> Vec<Edit> {
    let mut edits = open_up(body);
    let brace = body.span.end - 1;
    let offset = if edits.is_empty() { body.span.source.line_start(brace) } else { brace };
    edits.push(Edit::insert(&body.span, offset, lines));
    edits
}

/// Adds top-level blocks after one.
pub fn add_after(block: &Item, blocks: &str) -> Edit {
    let source = &block.span.source;
    let end = source.line_end(block.span.with_comments().end);
    let ends_line = if source.text[..end].ends_with('\n') { "" } else { "\n" };
    Edit::insert(&block.span, end, format!("{ends_line}\n{blocks}\n"))
}

/// Adds top-level blocks before one.
pub fn add_before(block: &Item, blocks: &str) -> Edit {
    let source = &block.span.source;
    let span = block.span.with_comments();
    // A file's opening comment stays at its top.
    let start = if span.start == source.first_offset() && span.start < block.span.start {
        return add_after(block, blocks);
    } else {
        span.start
    };
    Edit::insert(&span, source.line_start(start), format!("{blocks}\n"))
}
