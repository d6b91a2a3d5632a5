//! Keeps a composite literal as gofmt would print it.
//!
//! gofmt sets the values of keys on consecutive lines in one column, and the comments after them in another.
//! A run of such lines ends at a line without a key, at a value of several lines, and where a long key
//! differs much in length from those before it.

use std::ops::Range;

use super::Language;
use crate::edit::Edit;
use crate::program::node::Node;
use crate::syntax::Source;

/// Makes a literal's braces into a file that parses.
const PRELUDE: &str = "var _ = T";
/// Keys up to this length always share a column.
const SHORT_KEY: usize = 40;
/// A longer key starts a new column if it is this many times longer or shorter than the mean so far.
const KEY_RATIO: f64 = 2.5;

/// A line that starts with an element.
struct Row {
    line: usize,
    /// From the line's first token to the end of the `:`, unless the element is no pair or takes several lines.
    key: Option<Range<usize>>,
    value: usize,
    /// The space before a comment that ends the line.
    before_comment: Option<Range<usize>>,
}

/// Adds to the edits the new layout of these literals and of those around them, where it was gofmt's before.
pub(super) fn keep_formatted(touched: &[Node], mut edits: Vec<Edit>) -> Vec<Edit> {
    let around = touched.iter().flat_map(|literal| literal.ancestors()).filter(|node| node.kind() == "literal_value");
    let mut literals: Vec<_> = around.chain(touched.iter().copied()).collect();
    literals.sort_by_key(|literal| (literal.range().len(), literal.start()));
    literals.dedup();
    for literal in literals.into_iter().filter(|literal| formatted(literal.text()) == literal.text()) {
        let is_inside = |edit: &Edit| literal.span().contains(&edit.span);
        let plain = edited(literal, edits.iter().filter(|edit| is_inside(edit)).cloned().collect());
        let laid_out = formatted(&plain);
        if laid_out != plain {
            edits.retain(|edit| !is_inside(edit));
            edits.push(literal.edit(literal.range(), laid_out));
        }
    }
    edits
}

fn edited(literal: Node, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    literal.span().spliced(edits.into_iter().map(|edit| (edit.span.range(), edit.text)))
}

fn formatted(braces: &str) -> String {
    if braces[1..].trim_start() == "}" {
        return "{}".into();
    }
    let source = Source::new("", format!("{PRELUDE}{braces}"));
    let tree = Language::Go.parse(&source.text);
    let Some(literal) = Node::root(&tree, &source).walk().find(|node| node.kind() == "literal_value") else {
        return braces.into();
    };
    let rows = rows(literal);
    let aligned = columns(&source.text, &rows).into_iter().flat_map(|column| align(literal, column));
    edited(literal, aligned.chain(blank_lines_at_end(literal)).collect())
}

/// gofmt keeps a blank line before the closing brace only after a comment.
fn blank_lines_at_end(literal: Node) -> Option<Edit> {
    let tokens: Vec<_> = literal.tokens().collect();
    let [.., comma, brace] = tokens[..] else { return None };
    let blank = literal.source().line_end(comma.end())..literal.source().line_start(brace.start());
    (comma.kind() == "," && !blank.is_empty()).then(|| literal.edit(blank, ""))
}

fn rows(literal: Node) -> Vec<Row> {
    let text = &literal.source().text;
    let mut rows: Vec<Row> = Vec::new();
    let (mut line, mut end) = (0, literal.start());
    for token in literal.tokens() {
        let gap = end..token.start();
        let breaks = text[gap.clone()].matches('\n').count();
        let inner_breaks = token.text().matches('\n').count();
        (line, end) = (line + breaks, token.end());
        if let Some(row) = rows.last_mut().filter(|row| row.line == line) {
            row.before_comment = token.is_comment().then_some(gap);
        } else if let (1.., Some(colon), Some(value)) = (breaks, token.token(":"), token.field("value")) {
            let key = (inner_breaks == 0).then(|| token.start()..colon.end());
            rows.push(Row { line, key, value: value.start(), before_comment: None });
        }
        line += inner_breaks;
    }
    rows
}

fn width(text: &str, range: Range<usize>) -> usize {
    text[range].chars().count()
}

/// The runs of rows that share a column.
fn columns<'r>(text: &str, rows: &'r [Row]) -> Vec<&'r [Row]> {
    let size = |row: &Row| row.key.clone().map(|key| width(text, key) - 1);
    let mut logarithms = Vec::new();
    let share = |above: &Row, row: &Row| {
        let together = size(above).zip(size(row)).is_some_and(|(previous, size)| {
            logarithms.push((previous as f64).ln());
            let ratio = size as f64 / (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
            previous.max(size) <= SHORT_KEY || (1.0 / KEY_RATIO < ratio && ratio < KEY_RATIO)
        });
        let together = together && row.line == above.line + 1;
        if !together {
            logarithms.clear();
        }
        together
    };
    rows.chunk_by(share).collect()
}

fn align(literal: Node, column: &[Row]) -> Vec<Edit> {
    let text = &literal.source().text;
    let pad = |gap: Range<usize>, used: usize, widest: usize| literal.edit(gap, " ".repeat(widest - used + 1));
    let mut edits = Vec::new();
    let widest = column.iter().filter_map(|row| Some(width(text, row.key.clone()?))).max().unwrap_or_default();
    for (row, key) in column.iter().filter_map(|row| Some((row, row.key.clone()?))) {
        if text[key.end..row.value].trim().is_empty() {
            edits.push(pad(key.end..row.value, width(text, key), widest));
        }
    }
    for run in column.chunk_by(|above, row| above.before_comment.is_some() && row.before_comment.is_some()) {
        let gaps =
            run.iter().filter_map(|row| row.before_comment.clone().map(|gap| (width(text, row.value..gap.start), gap)));
        let widest = gaps.clone().map(|(used, _)| used).max().unwrap_or_default();
        edits.extend(gaps.map(|(used, gap)| pad(gap, used, widest)));
    }
    edits
}
