//! Lays out edited HCL as `terraform fmt` would, in passes that touch only spaces and blank lines.
//!
//! New lines are always laid out. An old line moves only if it followed the rule before, so a file in another
//! style keeps it.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;

use super::Spliced;
use crate::syntax::lexer::{Lexer, Token, first_offset};

/// A line cut where `terraform fmt` pads it. A heredoc belongs to the line that opens it.
#[derive(Default)]
struct Line<'a> {
    start: usize,
    indent: Cow<'a, str>,
    /// What precedes `=`, from `=` on, and the final comment with the line's end.
    cells: [&'a str; 3],
    /// The spaces before the second and third cell, if the line has them.
    gaps: [Option<Cow<'a, str>>; 2],
    /// Whether its value goes on over further lines. Its `=` is then aligned with no other.
    is_open: bool,
    depth: usize,
    /// Brackets opened, less those closed.
    opens: i32,
    /// Its position among the old lines, if it is one.
    old: Option<usize>,
}

/// The laid-out text, and for each of its lines an offset on the old line that it comes from.
pub fn tidy(before: &str, spliced: &Spliced) -> (String, Vec<usize>) {
    let old = lines(before);
    let mut new = lines(&spliced.text);
    for line in &mut new {
        let origin = spliced.origin(line.start).ok();
        line.old = origin.and_then(|origin| old.binary_search_by_key(&origin, |line| line.start).ok());
    }
    drop_stranded_blanks(&mut new, old.len());
    indent(&old, &mut new);
    (0..2).for_each(|column| align(&old, &mut new, column));

    let mut text = spliced.text[..first_offset(&spliced.text)].to_owned();
    let mut origins = Vec::new();
    for line in &new {
        let [first, second] = line.gaps.each_ref().map(|gap| gap.as_deref().unwrap_or_default());
        let from = text.len();
        text.extend([&line.indent, line.cells[0], first, line.cells[1], second, line.cells[2]]);
        let origin = spliced.origin(line.start).unwrap_or_else(|place| place);
        origins.extend(text[from..].split_inclusive('\n').map(|_| origin));
    }
    (text, origins)
}

/// Lays out code that is all new.
pub fn format(code: &str) -> String {
    let mut patch = super::Patch::default();
    patch.add(0..0, code);
    tidy("", &patch.apply("", "\n")).0
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut tokens, mut open) = (Vec::new(), Vec::new(), Vec::new());
    let mut start = first_offset(text);
    for (token, range) in Lexer::new(text).chain([(Token::Newline, text.len()..text.len())]) {
        if token != Token::Newline {
            tokens.push((token, range));
        } else if start < range.end {
            let mut line = cut(text, start..range.end, &tokens);
            line.depth = nest(&mut open, line.opens);
            lines.push(line);
            tokens.clear();
            start = range.end;
        }
    }
    lines
}

fn cut<'a>(text: &'a str, range: std::ops::Range<usize>, tokens: &[(Token, std::ops::Range<usize>)]) -> Line<'a> {
    let change = |(token, _): &(Token, _)| {
        i32::from(matches!(token, Token::Open(_))) - i32::from(matches!(token, Token::Close(_)))
    };
    let equals = tokens.iter().position(|(token, _)| *token == Token::Mark(b'='));
    let equals = equals.filter(|&at| at > 0);
    let comment = match tokens {
        [_, .., (Token::Comment, last)] if !text[last.clone()].starts_with("/*") => Some(tokens.len() - 1),
        _ => None,
    };
    let first = tokens.first().map_or(range.start, |(_, first)| first.start);
    let mut line = Line { start: range.start, indent: text[range.start..first].into(), ..Line::default() };
    line.is_open = equals.is_some_and(|at| tokens[at..].iter().map(change).sum::<i32>() != 0);
    line.opens = tokens.iter().map(change).sum();
    let (mut cell, mut from) = (0, first);
    for (column, at) in [equals, comment].into_iter().enumerate().filter_map(|(column, at)| Some((column, at?))) {
        let gap = tokens[at - 1].1.end..tokens[at].1.start;
        line.cells[cell] = &text[from..gap.start];
        (cell, from) = (column + 1, gap.end);
        line.gaps[column] = Some(text[gap].into());
    }
    line.cells[cell] = &text[from..range.end];
    line
}

/// A line that opens several brackets indents once, until all of them are closed.
fn nest(open: &mut Vec<i32>, opens: i32) -> usize {
    let mut closed = -opens;
    while let Some(last) = open.last_mut().filter(|_| closed > 0) {
        let taken = closed.min(*last);
        (*last, closed) = (*last - taken, closed - taken);
        open.pop_if(|last| *last == 0);
    }
    let depth = open.len();
    open.extend((opens > 0).then_some(opens));
    depth
}

impl Line<'_> {
    fn is_blank(&self) -> bool {
        self.cells[0].trim().is_empty()
    }

    /// How wide it is before the gap of that column.
    fn width(&self, column: usize) -> usize {
        let width = |text: &str| if text.is_ascii() { text.len() } else { text.graphemes(true).count() };
        let assignment =
            self.gaps[0].as_ref().filter(|_| column == 1).map_or(0, |gap| gap.len() + width(self.cells[1]));
        self.indent.len() + width(self.cells[0]) + assignment
    }
}

/// Drops a blank line that an edit left doubled, or at either end of a body.
fn drop_stranded_blanks(lines: &mut Vec<Line>, old_count: usize) {
    let were_adjacent = |a: &Line, b: &Line| a.old.is_some() && a.old.map(|old| old + 1) == b.old;
    let mut kept: Vec<Line> = Vec::with_capacity(lines.len());
    for line in lines.drain(..) {
        let last = kept.last();
        let is_new_pair = last.map_or(line.old != Some(0), |last| !were_adjacent(last, &line));
        if is_new_pair && line.is_blank() && last.is_none_or(|last| last.is_blank() || last.opens > 0) {
            continue;
        }
        if is_new_pair && (line.opens < 0 && line.cells[0].starts_with(['}', ']', ')'])) {
            kept.pop_if(|last| last.is_blank());
        }
        kept.push(line);
    }
    kept.pop_if(|last| last.is_blank() && last.old.map(|old| old + 1) != Some(old_count));
    *lines = kept;
}

fn indent(old: &[Line], new: &mut [Line]) {
    let is_sample = |line: &&Line| line.depth == 1 && !line.indent.is_empty();
    let unit = old.iter().find(is_sample).map_or("  ", |line| &line.indent);
    for line in new.iter_mut().filter(|line| !line.is_blank()) {
        let follows = |old: &Line| old.depth != line.depth && old.indent == unit.repeat(old.depth);
        if line.old.is_none_or(|position| follows(&old[position])) {
            line.indent = unit.repeat(line.depth).into();
        }
    }
}

fn align(old: &[Line], new: &mut [Line], column: usize) {
    let joins = |line: &Line| line.gaps[column].is_some() && !(column == 0 && line.is_open);
    let in_group = |a: &Line, b: &Line| joins(a) && joins(b);
    let widest = |group: &[Line]| group.iter().map(|line| line.width(column)).max().unwrap_or_default();
    let mut was_aligned = Vec::with_capacity(old.len());
    for group in old.chunk_by(in_group) {
        let target = if group[0].gaps[column].is_some() { widest(group) + 1 } else { 0 };
        let fits = |line: &Line| {
            line.gaps[column].as_ref().is_none_or(|gap| !gap.contains('\t') && line.width(column) + gap.len() == target)
        };
        was_aligned.extend(std::iter::repeat_n(group.iter().all(fits), group.len()));
    }
    for group in new.chunk_by_mut(in_group).filter(|group| group[0].gaps[column].is_some()) {
        if group.iter().all(|line| line.old.is_none_or(|position| was_aligned[position])) {
            let target = widest(group) + 1;
            for line in group {
                let wanted = target - line.width(column);
                if line.gaps[column].as_ref().is_some_and(|gap| gap.len() != wanted) {
                    line.gaps[column] = Some(" ".repeat(wanted).into());
                }
            }
        }
    }
}
